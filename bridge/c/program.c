#include "bridge/c/program.h"

#include <ctype.h>

#include "bridge/c/driver.h"
#include "bridge/source/text.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"

#define VECTOR(name, element, size)                                                                \
    {name, "typedef " element " " name " __attribute__((vector_size(" size ")));", NULL}
#define OVERLAY(name, type)                                                                        \
    {name, "typedef " type " " name " __attribute__((may_alias, aligned(1)));", NULL}

// What all parts share. Each uses only those before it.
static const struct {
    const char *name, *text;
    const char *body; // of a function
} provided[] = {
    {"u64", "typedef unsigned long long u64;", NULL},
    {"u128", "typedef unsigned __int128 u128;", NULL},
    VECTOR("v4qi", "unsigned char", "4"),
    VECTOR("v8qi", "unsigned char", "8"),
    VECTOR("v4hi", "short", "8"),
    VECTOR("v4si", "int", "16"),
    VECTOR("v2di", "long", "16"),
    VECTOR("v4sf", "float", "16"),
    OVERLAY("any8", "unsigned char"),
    OVERLAY("any16", "unsigned short"),
    OVERLAY("any32", "unsigned"),
    OVERLAY("any64", "u64"),
    {"NOIPA",
     "#if __has_attribute(noipa)\n#define NOIPA __attribute__((noipa))\n#else\n"
     "#define NOIPA __attribute__((weak))\n#endif",
     NULL},
    {"REVERSED",
     "#if __has_attribute(scalar_storage_order)\n"
     "#define REVERSED __attribute__((scalar_storage_order(\"big-endian\")))\n#else\n"
     "#define REVERSED\n#endif",
     NULL},
    {"keep", "NOIPA void *keep(void *pointer)", "return pointer;\n"},
    {"look", "NOIPA u64 look(const void *bytes, int size)",
     "u64 sum = 0;\nwhile (size--) {\nsum = sum * 31 + ((const unsigned char *)bytes)[size];\n}\n"
     "return sum;\n"},
    {"touch", "NOIPA void touch(void *bytes, int size)",
     "while (size--) {\n((unsigned char *)bytes)[size]++;\n}\n"},
    {"put", "NOIPA void put(u64 value)", "__builtin_printf(\" %llx\", value);\n"},
    {"dump", "NOIPA void dump(const char *lead, const void *bytes, int size)",
     "__builtin_printf(\"%s\", lead);\nfor (int j = 0; j < size; j++) {\n"
     "__builtin_printf(\"%02x\", ((const unsigned char *)bytes)[j]);\n}\n"},
    {"fflush", "int fflush(void *);", NULL},
};

static void print_numbered(FILE *out, const char *text, const sp_c_program *program,
                           uint32_t number) {
    for (const char *mark; (mark = strchr(text, '$')); text = mark + 1) {
        fwrite(text, 1, (size_t)(mark - text), out);
        if (program->count > 1)
            fprintf(out, "_%u", number);
    }
    fputs(text, out);
}

static const char *definitions(sp_arena *arena, const sp_c_part *part) {
    const char *text = part->is_whole ? "" : "#error a declaration is missing\n";
    for (uint32_t i = 0; i < part->declarations.count; i++)
        if (part->declarations.at[i].role != SP_C_POINTER)
            text = sp_format(arena, "%s\n%s", text, part->declarations.at[i].text);
    return sp_format(arena, "%s\nNOIPA %s f$(%s) {\n%s%s%s}\n", text,
                     part->has_result ? "u64" : "void", sp_c_parameters(arena, part, true),
                     part->has_result ? "u64 r = 0;\n" : "", part->body,
                     part->has_result ? "return r;\n" : "");
}

static void print_main(FILE *out, sp_arena *arena, const sp_c_program *program,
                       const sp_c_part *parts) {
    if (program->count > 1 || program->inputs > 1)
        fputs("\n#pragma GCC optimize(\"O0\")\n#pragma clang optimize off\n", out);
    for (uint32_t i = 0; i < program->count; i++)
        print_numbered(out, sp_c_driver(arena, program, &parts[i]), program, i);
    if (program->count == 1)
        return;
    fputs("\nint main(void) {\n", out);
    for (uint32_t i = 0; i < program->count; i++)
        print_numbered(out, "main$();\n", program, i);
    fputs("}\n", out);
}

static const char *provisions(sp_arena *arena, const char *rest, bool with_bodies) {
    const char *text = "";
    for (size_t i = SP_COUNT_OF(provided); i--;) {
        if (!sp_source_uses(text, provided[i].name) && !sp_source_uses(rest, provided[i].name))
            continue;
        if (provided[i].body && with_bodies)
            text = sp_format(arena, "\n%s {\n%s}\n%s", provided[i].text, provided[i].body, text);
        else if (provided[i].body)
            text = sp_format(arena, "%s;\n%s", provided[i].text + strlen("NOIPA "), text);
        else
            text = sp_format(arena, "%s\n%s", provided[i].text, text);
    }
    return text;
}

const char *sp_c_program_text(sp_arena *arena, const sp_c_program *program) {
    sp_arena scratch = {0};
    sp_c_part *parts = SP_NEW_ARRAY(&scratch, sp_c_part, program->count);
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    for (uint32_t i = 0; i < program->count; i++) {
        parts[i] = sp_c_read_part(&scratch, program->parts[i]);
        print_numbered(out, definitions(&scratch, &parts[i]), program, i);
    }
    if (program->inputs)
        print_main(out, &scratch, program, parts);
    char *rest = sp_text_close(&stream);
    out = sp_text_open(&stream);
    sp_source_indent(out, provisions(&scratch, rest, program->inputs), 0, "    ");
    sp_source_indent(out, rest, 0, "    ");
    char *whole = sp_text_close(&stream);
    const char *kept = sp_strdup(arena, whole);
    free(whole);
    free(rest);
    sp_arena_free(&scratch);
    return kept;
}

const char *sp_c_assemble(sp_arena *arena, const char *const *parts, uint32_t count) {
    return sp_c_program_text(arena, &(sp_c_program){parts, .count = count});
}

uint32_t sp_c_part_of(const char *function) {
    const char *rest = sp_starts_with(function, "help") ? function + strlen("help")
                       : *function == 'f'               ? function + 1
                                                        : NULL;
    if (!rest)
        return UINT32_MAX;
    rest += strspn(rest, "0123456789");
    if (*rest == '_' && isdigit((unsigned char)rest[1]))
        return (uint32_t)strtoul(rest + 1, NULL, 10);
    return !*rest || *rest == '.' ? 0 : UINT32_MAX;
}
