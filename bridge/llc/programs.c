#include "bridge/llc/programs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "fuzz/generate/generate.h"
#include "fuzz/reduce/reduce.h"

enum { NODES_A_PART = 1000 };

// The caller frees it. NULL where LLVM's IR cannot express them.
static char *text_of(const sp_func *const *funcs, uint32_t count, uint32_t version) {
    sp_text_stream stream;
    bool written =
        sp_llvm_export_funcs(sp_text_open(&stream), funcs, count, version, &(sp_error){0});
    char *text = sp_text_close(&stream);
    if (written)
        return text;
    free(text);
    return NULL;
}

// Half are aimed at what only a back end does, and the rest at passes whose work it repeats.
const char *sp_llc_generate(sp_arena *arena, const sp_llc *llc, uint64_t seed, uint64_t index) {
    static const char *const aims[] = {"memcombine",     "memcombine",
                                       "dse,memcpyopt",  "gvn",
                                       "slp-vectorizer", "vector-combine",
                                       "mldst-motion",   "mergeicmps,expand-memcmp",
                                       "licm",           NULL};
    sp_choices choices = sp_choices_of_seed(seed, index);
    bool is_too_old = llc->major < SP_LLVM_OLDEST;
    sp_gen_settings settings = {.banned = SP_WITH(HEAP) | SP_WITH(UNWINDING) |
                                          (is_too_old ? SP_WITH(CALLS) | SP_WITH(ATTRIBUTES) : 0),
                                .dialect = SP_GEN_LLVM,
                                .llvm_version = SP_LLVM_OLDEST,
                                .no_poison_constants = true};
    settings.size = SP_ONE_OF(&choices, uint32_t, 3, 4, 6, 8, 12, 16);
    settings.aim = sp_chance(&choices, 50) ? "llc" : aims[sp_choose(&choices, SP_COUNT_OF(aims))];
    // Two bytes that lie far apart make an object too large to run on.
    settings.banned |= sp_chance(&choices, 80) ? SP_WITH(FAR_OFFSETS) : 0;
    sp_module *module = sp_module_new(SP_DIALECT_LLVM, llc->machine->is_big_endian, 64);
    const sp_func *func = sp_gen_func(module, "f", &settings, &choices, NULL);
    char *text = text_of(&func, 1, SP_LLVM_OLDEST);
    const char *kept = sp_strdup(arena, text ? text : "");
    free(text);
    sp_module_free(module);
    return kept;
}

// These aims call no other function of the C library, which llc knows by its name.
static bool is_shared(const char *name, size_t length) {
    return sp_starts_with(name, "llvm.") || sp_among_words("memcmp bcmp", name, length);
}

static void write_line(FILE *out, const char *line, uint32_t part) {
    while (*line && *line != '\n') {
        size_t length = strcspn(line, "@!\"\n");
        if (!length && *line == '"')
            length = 2 + strcspn(line + 1, "\"");
        if (!length && *line == '!' && isdigit((unsigned char)line[1])) {
            fprintf(out, "!%lu", strtoul(line + 1, (char **)&line, 10) + part * NODES_A_PART);
            continue;
        }
        bool is_symbol = !length && *line == '@';
        length = is_symbol ? strcspn(line, " ,()]}>\n") : length ? length : 1;
        fwrite(line, 1, length, out);
        if (is_symbol && !is_shared(line + 1, length - 1))
            fprintf(out, ".%u", part);
        line += length;
    }
    fputc('\n', out);
}

const char *sp_llc_assemble(sp_arena *arena, const char *const *parts, uint32_t count) {
    if (count == 1)
        return *parts;
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    sp_map declared = {0};
    for (uint32_t part = 0; part < count; part++) {
        for (const char *line = parts[part]; *line; line = strchr(line, '\n') + 1) {
            const char *name = sp_starts_with(line, "declare") ? strchr(line, '@') + 1 : NULL;
            size_t length = name ? strcspn(name, "(") : 0;
            void **seen = name && is_shared(name, length)
                              ? sp_map_slot(arena, &declared, name, length)
                              : NULL;
            if (!sp_starts_with(line, "target ") && !(seen && *seen))
                write_line(out, line, part);
            if (seen)
                *seen = out;
        }
    }
    char *text = sp_text_close(&stream);
    const char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}

uint32_t sp_llc_part_of(const char *function) {
    return sp_starts_with(function, "f.") ? (uint32_t)strtoul(function + 2, NULL, 10) : 0;
}

typedef struct reduction {
    const sp_text_oracle *oracle;
    const char *name; // that the oracle knows the function by
} reduction;

// The caller frees it.
static char *text_alone(const reduction *r, const sp_func *func) {
    sp_func *named = sp_func_clone(func);
    named->name = r->name;
    char *text = text_of((const sp_func *[]){named}, 1, SP_LLVM_OLDEST);
    sp_func_free(named);
    return text;
}

static uint32_t first_failing(void *context, const sp_func *const *candidates, uint32_t count) {
    const reduction *r = context;
    for (uint32_t i = 0; i < count; i++) {
        char *text = text_alone(r, candidates[i]);
        bool fails = text && r->oracle->fails(r->oracle->context, text);
        free(text);
        if (fails)
            return i;
    }
    return count;
}

static void screen(void *context, const sp_func *const *candidates, uint32_t count, bool *marks) {
    const reduction *r = context;
    const char *names[SP_MAX_CANDIDATES];
    char *text = text_of(candidates, count, SP_LLVM_OLDEST);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = candidates[i]->name;
        marks[i] = true;
    }
    if (text)
        r->oracle->screen(r->oracle->context, text, names, count, marks);
    free(text);
}

// As for LLVM's passes, a fault that does not survive the trip through our IR is reduced as text.
char *sp_llc_reduce(const char *text, const sp_text_oracle *oracle) {
    sp_program *program =
        sp_program_read("before.ll", text, strlen(text), SP_LANGUAGE_LL, &(sp_error){0});
    const sp_module *module = program ? sp_program_module(program, false) : NULL;
    char *reduced = NULL;
    for (uint32_t i = 0; module && !reduced && i < module->funcs.count; i++) {
        const sp_func *func = module->funcs.at[i];
        reduction r = {oracle, func->name};
        if (first_failing(&r, &func, 1))
            continue;
        sp_func *small = sp_reduce(func, &(sp_oracle){first_failing, oracle->screen ? screen : NULL,
                                                      &r, oracle->deadline});
        char *whole = text_alone(&r, small);
        // Its first lines are our own data layout, which llc would replace.
        reduced = whole ? strdup(strstr(whole, "\n\n") + 2) : NULL;
        free(whole);
        sp_func_free(small);
    }
    sp_program_free(program);
    return reduced ? reduced : sp_reduce_text(text, oracle);
}
