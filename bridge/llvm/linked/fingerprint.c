// Hashes the text of a function or variable together with all that it refers to.
#include "bridge/llvm/linked/import.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void sp_li_index_definitions(sp_importer *im) {
    if (im->definitions.count)
        return;
    im->printed_lines = sp_li_scan_lines(&im->arena, sp_li_printed_module(im));
    for (const char *line = sp_li_printed_module(im); *line; line = sp_li_next_line(line)) {
        const char *name = line;
        if (sp_starts_with(line, "define ") || sp_starts_with(line, "declare ") ||
            sp_starts_with(line, "attributes "))
            name += strcspn(line, "@#\n");
        if (*name && strchr("@%!#", *name))
            *sp_map_slot(&im->arena, &im->definitions, name, 1 + sp_li_name_length(name + 1)) =
                (void *)line;
    }
}

typedef struct {
    sp_importer *im;
    XXH3_state_t *state;
    SP_VEC(const char *) queue; // definitions, in the order of their first mention
    sp_map places;              // in the queue
    bool outline;               // for sp_li_hash_line
} closure;

// Numbers change with the rest of the module, so a node or group goes in as its place in the queue.
static void hash_reference(closure *c, const char *name, size_t length) {
    sp_arena *arena = &c->im->f->arena;
    const char *definition =
        c->outline && *name == '@' ? NULL : sp_map_get(&c->im->definitions, name, length);
    if (!definition || *name == '@' || *name == '%')
        XXH3_128bits_update(c->state, name, length);
    if (!definition)
        return;
    uint32_t *place = sp_li_get(&c->places, definition);
    if (!place) {
        place = sp_memdup(arena, &c->queue.count, sizeof *place);
        sp_li_put(arena, &c->places, definition, place);
        SP_PUSH(arena, c->queue, definition);
    }
    XXH3_128bits_update(c->state, place, sizeof *place);
}

// How much of the text here is no part of an outline.
static size_t skipped_length(const char *at) {
    if (sp_starts_with(at, " blockaddress("))
        return strcspn(at, ")\n");
    static const char *const words[] = {" unnamed_addr", " local_unnamed_addr", ", align ",
                                        ", !dbg !"};
    for (size_t i = 0; i < SP_COUNT_OF(words); i++)
        if (sp_starts_with(at, words[i]))
            return strlen(words[i]) + strspn(at + strlen(words[i]), "0123456789");
    return 0;
}

static void hash_span(closure *c, const char *at, const char *end) {
    while (at < end) {
        size_t length = *at == '"' ? sp_li_name_length(at) : 1;
        if (c->outline && skipped_length(at)) {
            length = skipped_length(at);
        } else if (*at == ';') {
            length = strcspn(at, "\n");
        } else if (strchr("@%!#", *at)) {
            length += sp_li_name_length(at + 1);
            hash_reference(c, at, length);
        } else {
            XXH3_128bits_update(c->state, at, length);
        }
        at += length;
    }
}

// Of a function that the text refers to, only the first line counts.
static void hash_text(sp_importer *im, const char *start, const char *end, bool outline,
                      uint64_t hash[2]) {
    closure c = {.im = im, .state = XXH3_createState(), .outline = outline};
    XXH3_128bits_reset(c.state);
    const char *layout = outline ? "" : LLVMGetDataLayoutStr(im->source);
    XXH3_128bits_update(c.state, layout, strlen(layout) + 1);
    const char *triple = outline ? "" : LLVMGetTarget(im->source);
    XXH3_128bits_update(c.state, triple, strlen(triple) + 1);
    hash_span(&c, start, end);
    for (uint32_t i = 0; i < c.queue.count; i++)
        hash_span(&c, c.queue.at[i], sp_li_next_line(c.queue.at[i]));
    XXH128_hash_t digest = XXH3_128bits_digest(c.state);
    XXH3_freeState(c.state);
    hash[0] = digest.low64;
    hash[1] = digest.high64;
}

void sp_li_hash_source(sp_importer *im, uint32_t definition, uint64_t hash[2]) {
    sp_li_index_definitions(im);
    if (definition >= im->printed_lines.count)
        abort(); // LLVM prints each definition on a line of its own
    const char *start = im->printed_lines.at[definition].text;
    hash_text(im, start, strstr(start, "\n}\n"), false, hash);
}

// The name, as LLVM spells it, leads to the definition.
void sp_li_hash_variable(sp_importer *im, LLVMValueRef variable, uint64_t hash[2]) {
    sp_li_index_definitions(im);
    char *line = LLVMPrintValueToString(variable);
    hash_text(im, line, line + 1 + sp_li_name_length(line + 1), false, hash);
    LLVMDisposeMessage(line);
}

void sp_li_hash_line(sp_importer *im, const char *line, uint64_t hash[2]) {
    hash_text(im, line, sp_li_next_line(line), true, hash);
}
