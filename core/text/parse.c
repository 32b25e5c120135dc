// Reads a module: its header, globals, alias types and functions.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/reader.h"

// A constant may point to a global that is declared further down.
typedef struct pending_relocation {
    sp_relocation *relocation;
    sp_token target;
} pending_relocation;

typedef struct alias_node {
    sp_alias_type type;
    uint32_t depth;
} alias_node;

typedef struct declarations {
    SP_VEC(pending_relocation) relocations;
    sp_map alias_nodes; // by contents
} declarations;

static void read_header(sp_reader *reader) {
    sp_module *module = reader->module;
    while (sp_accept(reader, '\n')) {
    }
    uint32_t line = reader->token.line;
    if (!sp_accept_word(reader, "ssa"))
        sp_expected(reader, "the header `ssa 1`");
    uint64_t version = sp_read_number(reader, UINT32_MAX);
    if (version != SP_TEXT_VERSION)
        sp_reject(reader, line, "format version %u is not known: this build reads version %d",
                  (uint32_t)version, SP_TEXT_VERSION);
    while (!sp_at_line_end(reader)) {
        if (sp_accept_word(reader, "go"))
            module->dialect = SP_DIALECT_GO;
        else if (sp_accept_word(reader, "gcc"))
            module->dialect = SP_DIALECT_GCC;
        else if (sp_accept_word(reader, "big"))
            module->big_endian = true;
        else if (sp_accept_key(reader, "ptr"))
            module->pointer_bits = (uint32_t)sp_read_number(reader, 64);
        else if (sp_accept_key(reader, "triple"))
            module->triple = sp_keep(reader, sp_expect(reader, SP_TOKEN_STRING, "a string"));
        else if (sp_accept_key(reader, "features"))
            module->features = sp_keep(reader, sp_expect(reader, SP_TOKEN_STRING, "a string"));
        else if (!sp_accept_word(reader, "llvm") && !sp_accept_word(reader, "little"))
            sp_expected(reader, "`llvm`, `go`, `gcc`, `little`, `big` or `ptr=`");
    }
    if (!module->pointer_bits || module->pointer_bits % 8)
        sp_reject(reader, line, "a pointer must be whole bytes");
}

static const uint8_t *read_bytes(sp_reader *reader, uint64_t size) {
    sp_token hex = sp_expect(reader, SP_TOKEN_STRING, "hex digits in quotes");
    if (hex.size % 2 || hex.size / 2 != size) {
        sp_reject(reader, hex.line, "expected two hex digits for each byte of the `size=` ahead");
        return NULL;
    }
    uint8_t *bytes = SP_NEW_ARRAY(&reader->module->arena, uint8_t, size);
    for (uint64_t i = 0; i < size; i++) {
        char digits[] = {hex.text[2 * i], hex.text[2 * i + 1], 0};
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
            sp_reject(reader, hex.line, "expected only hex digits in the quotes");
        bytes[i] = (uint8_t)strtol(digits, NULL, 16);
    }
    return bytes;
}

static void read_relocations(sp_reader *reader, declarations *seen, uint64_t size,
                             sp_contents *contents) {
    SP_VEC(sp_relocation) list = {0};
    uint32_t first = seen->relocations.count, width = reader->module->pointer_bits / 8;
    for (uint64_t end = 0; sp_next_item(reader, list.count);) {
        sp_relocation relocation = {.offset = sp_read_number(reader, INT64_MAX)};
        sp_expect_mark(reader, ':');
        sp_token target = sp_expect(reader, '@', "a global");
        if (reader->token.kind == SP_TOKEN_WORD)
            relocation.addend = sp_read_signed(reader);
        if (relocation.offset < end || relocation.offset + width > size)
            sp_reject(reader, target.line, "pointers must lie in the global, in order and apart");
        end = relocation.offset + width;
        SP_PUSH(&reader->module->arena, list, relocation);
        SP_PUSH(&reader->scratch, seen->relocations, (pending_relocation){.target = target});
    }
    for (uint32_t i = 0; i < list.count; i++)
        seen->relocations.at[first + i].relocation = &list.at[i];
    contents->relocations = list.at;
    contents->relocation_count = list.count;
}

static void read_contents(sp_reader *reader, declarations *seen, sp_global *global) {
    sp_contents *contents = SP_NEW(&reader->module->arena, sp_contents);
    *(global->flags & SP_GLOBAL_TRACKED ? &global->initial : &global->contents) = contents;
    while (!sp_at_line_end(reader)) {
        if (sp_accept_key(reader, "data"))
            contents->data = read_bytes(reader, global->size);
        else if (sp_accept_key(reader, "undef"))
            contents->undef = read_bytes(reader, global->size);
        else if (sp_accept_key(reader, "poison"))
            contents->poison = read_bytes(reader, global->size);
        else if (sp_accept_key(reader, "pointers"))
            read_relocations(reader, seen, global->size, contents);
        else if (!sp_accept_word(reader, "zero"))
            sp_expected(reader, "a property of a global, with its contents last");
    }
}

static void read_global(sp_reader *reader, declarations *seen) {
    sp_token name = sp_expect(reader, '@', "a name, such as @g");
    if (sp_module_global(reader->module, sp_keep(reader, name)))
        sp_reject(reader, name.line, "@%.*s is declared twice", SP_QUOTE(name));
    sp_global *global = sp_module_add_global(reader->module, sp_keep(reader, name), 0, 0);
    while (sp_read_property(reader, sp_global_properties, global)) {
    }
    if (!sp_at_line_end(reader))
        read_contents(reader, seen, global);
    if (global->align & (global->align - 1))
        sp_reject(reader, name.line, "an alignment must be a power of two");
    if (global->size > sp_low_bits(reader->module->pointer_bits - 1))
        sp_reject(reader, name.line, "a global must fit in half of the address space");
    if (global->contents && !(global->flags & SP_GLOBAL_CONSTANT))
        sp_reject(reader, name.line, "only a `constant` global has known contents");
}

static void read_alias(sp_reader *reader, declarations *seen) {
    sp_token name = sp_expect(reader, '!', "a name, such as !0");
    alias_node node = {0};
    if (reader->token.kind == SP_TOKEN_STRING)
        node.type.name = sp_keep(reader, sp_take(reader));
    SP_VEC(sp_alias_member) members = {0};
    node.type.is_path = sp_accept_word(reader, "path");
    bool has_members = reader->token.kind == '(';
    while (has_members && sp_next_item(reader, members.count)) {
        sp_alias_member member = {.type = sp_read_alias_type(reader)};
        if (sp_accept(reader, ':'))
            member.offset = sp_read_number(reader, UINT64_MAX);
        else if (node.type.is_path)
            member.offset = sp_accept_word(reader, "held") ? SP_PATH_HOLDS : SP_PATH_ANYWHERE;
        if (!node.type.is_path && members.count &&
            member.offset < members.at[members.count - 1].offset)
            sp_reject(reader, name.line, "members must be in order of offset");
        if (!reader->failed && ((const alias_node *)member.type)->depth >= node.depth)
            node.depth = ((const alias_node *)member.type)->depth + 1;
        SP_PUSH(&reader->module->arena, members, member);
    }
    if (node.depth > SP_MAX_NESTING)
        sp_reject(reader, name.line, "alias types nest deeper than the limit, %d", SP_MAX_NESTING);
    node.type.member_count = members.count;
    // With the name as a last member, the list is a key that equal nodes share.
    SP_PUSH(&reader->module->arena, members,
            (sp_alias_member){NULL, (uintptr_t)node.type.name * 2 + node.type.is_path});
    node.type.members = members.at;
    void **shared = sp_map_slot(&reader->scratch, &seen->alias_nodes, members.at,
                                members.count * sizeof *members.at);
    if (!*shared)
        *shared = sp_memdup(&reader->module->arena, &node, sizeof node);
    void **named = sp_map_slot(&reader->scratch, &reader->alias_types, name.text, name.size);
    if (*named)
        sp_reject(reader, name.line, "!%.*s is declared twice", SP_QUOTE(name));
    *named = *shared;
}

static void read_declarations(sp_reader *reader) {
    declarations seen = {0};
    for (sp_end_line(reader); reader->token.kind != SP_TOKEN_END; sp_end_line(reader)) {
        if (sp_accept_word(reader, "func"))
            sp_read_func(reader);
        else if (sp_accept_word(reader, "global"))
            read_global(reader, &seen);
        else if (sp_accept_word(reader, "alias"))
            read_alias(reader, &seen);
        else
            sp_expected(reader, "`func`, `global` or `alias`");
    }
    for (uint32_t i = 0; i < seen.relocations.count; i++) {
        pending_relocation pending = seen.relocations.at[i];
        pending.relocation->target =
            sp_module_global(reader->module, sp_keep(reader, pending.target));
        if (!pending.relocation->target)
            sp_reject(reader, pending.target.line, "@%.*s is not declared",
                      SP_QUOTE(pending.target));
    }
}

sp_module *sp_parse(const char *file, const char *text, size_t size, sp_error *error) {
    sp_module *module = sp_module_new(SP_DIALECT_LLVM, false, 64);
    module->file = sp_strdup(&module->arena, file);
    sp_reader reader = {.file = module->file, .error = error, .module = module};
    sp_reader_start(&reader, size ? text : "", size);
    read_header(&reader);
    read_declarations(&reader);
    sp_arena_free(&reader.scratch);
    if (!reader.failed)
        return module;
    sp_module_free(module);
    return NULL;
}
