// Memory is printed member by member, so padding never shows.
#include "bridge/c/driver.h"

#include "bridge/c/inputs.h"
#include "core/base/format.h"
#include "core/base/stream.h"

static void print_value(FILE *out, sp_arena *arena, const char *value, const sp_c_type *type,
                        uint32_t depth);

static void print_members(FILE *out, sp_arena *arena, const char *value, const sp_c_type *type,
                          uint32_t depth) {
    for (uint32_t i = 0; i < type->members.count && !(i && type->kind == SP_C_UNION); i++) {
        const sp_c_member *member = &type->members.at[i];
        if (type->kind == SP_C_VARIANT)
            fputs(i ? "} else {\n" : "if (!c) {\n", out);
        if (member->name)
            print_value(out, arena, sp_c_member_of(arena, value, member->name), member->type,
                        depth);
    }
    fputs(type->kind == SP_C_VARIANT ? "}\n" : "", out);
}

static void print_value(FILE *out, sp_arena *arena, const char *value, const sp_c_type *type,
                        uint32_t depth) {
    const char *counter = sp_format(arena, "j%u", depth);
    switch (type->kind) {
    case SP_C_INTEGER:
    case SP_C_BOOL:
        if (type->size > 8)
            fprintf(out, "put((u128)%s >> 64);\n", value);
        fprintf(out, "put(%s);\n", value);
        break;
    case SP_C_REAL:
        fprintf(out, "__builtin_printf(\" %%a\", %s);\n", value);
        break;
    case SP_C_COMPLEX:
        print_value(out, arena, sp_c_element_of(arena, value, type, "0"), type->element, depth);
        print_value(out, arena, sp_c_element_of(arena, value, type, "1"), type->element, depth);
        break;
    case SP_C_VECTOR:
    case SP_C_ARRAY:
        fprintf(out, "for (int %s = 0; %s < %u; %s++) {\n", counter, counter, type->count, counter);
        print_value(out, arena, sp_c_element_of(arena, value, type, counter), type->element,
                    depth + 1);
        fputs("}\n", out);
        break;
    default:
        print_members(out, arena, value, type, depth);
    }
}

static void print_trial(FILE *out, sp_arena *arena, const sp_c_part *part) {
    const char *call = sp_format(arena, "f$(%s)", sp_c_parameters(arena, part, false));
    fprintf(out, "\nstatic void try$(%s) {\n", sp_c_parameters(arena, part, true));
    fputs("__builtin_printf(\"f$:\");\n", out);
    fprintf(out, part->has_result ? "put(%s);\n" : "%s;\n", call);
    for (uint32_t i = 0; i < part->declarations.count; i++) {
        const sp_c_declaration *at = &part->declarations.at[i];
        if (at->role == SP_C_POINTER && at->type->kind != SP_C_ARRAY)
            print_value(out, arena, sp_format(arena, "*%s", at->name), at->type, 0);
        else if (at->role == SP_C_POINTER || at->role == SP_C_GLOBAL)
            print_value(out, arena, at->name, at->type, 0);
    }
    for (uint32_t i = 0; i < part->inputs.count; i++)
        if (!part->inputs.at[i]->most)
            fprintf(out, "dump(\" \", %s, %d);\n", part->inputs.at[i]->name, SP_C_CELL_BYTES);
    fputs("__builtin_printf(\"\\n\");\n}\n", out);
}

static const char *arguments_of(sp_arena *arena, const sp_c_call *call) {
    const char *list = "";
    for (uint32_t i = 0; i < call->arguments.count; i++)
        list = sp_format(arena, "%s%s%s", list, i ? ", " : "", call->arguments.at[i].text);
    return list;
}

#define QUOTED(text) "\\\"" text "\\\""

static void print_objects(FILE *out, const sp_c_call *call, const char *key) {
    fprintf(out, "__builtin_printf(\", " QUOTED("%s") ": {\");\n", key);
    for (uint32_t i = 0; i < call->objects.count; i++) {
        const sp_c_object *object = &call->objects.at[i];
        fprintf(out, "dump(\"%s" QUOTED("%s") ": \\\"\", %s, %s);\n", i ? "\\\", " : "",
                object->name, object->address, object->size);
    }
    fprintf(out, "__builtin_printf(\"%s}\");\n", call->objects.count ? "\\\"" : "");
}

static void print_as_bytes(FILE *out, sp_arena *arena, const sp_c_part *part,
                           const sp_c_call *call) {
    fputs("__builtin_printf(\"{" QUOTED("function") ": " QUOTED("f$") ", " //
          QUOTED("arguments") ": [\");\n",
          out);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        const sp_c_argument *argument = &call->arguments.at[i];
        fprintf(out, "__builtin_printf(\"%s", i ? ", " : "");
        if (argument->object)
            fprintf(out,
                    "{" QUOTED("object") ": " QUOTED("%s") ", " //
                    QUOTED("offset") ": %%td}\", (char *)%s - (char *)%s);\n",
                    argument->object, argument->text, argument->base);
        else
            fprintf(out, QUOTED("0x%%llx") "\", (u64)%s);\n", argument->text);
    }
    fputs("__builtin_printf(\"]\");\n", out);
    print_objects(out, call, "before");
    fprintf(out,
            part->has_result ? "__builtin_printf(\", " QUOTED("result") ": " //
                QUOTED("0x%%llx") "\", f$(%s));\n"
                             : "f$(%s);\n",
            arguments_of(arena, call));
    print_objects(out, call, "after");
    fputs("__builtin_printf(\"}\\n\");\n", out);
}

const char *sp_c_driver(sp_arena *arena, const sp_c_program *program, const sp_c_part *part) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool has_several = program->inputs > 1;
    if (!program->as_bytes)
        print_trial(out, arena, part);
    fputs("\nint main$(void) {\n", out);
    for (uint32_t i = 0; i < program->inputs; i++) {
        sp_arena scratch = {0};
        sp_c_call call = sp_c_draw_call(&scratch, part, program->first_input + i);
        fprintf(out, "%s%s", has_several ? "{\n" : "", call.setup);
        if (program->as_bytes)
            print_as_bytes(out, &scratch, part, &call);
        else
            fprintf(out, "try$(%s);\n", arguments_of(&scratch, &call));
        // A crash must not lose the lines before it.
        fputs(has_several ? "fflush(0);\n}\n" : "", out);
        sp_arena_free(&scratch);
    }
    fputs("return 0;\n}\n", out);
    char *text = sp_text_close(&stream);
    const char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}
