// Opens a target from its text, and writes programs for it.
#include "bridge/target.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/compiler.h"
#include "bridge/llvm/export.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/text/text.h"
#include "results/trust.h"

const sp_compiler *sp_compiler_for(const sp_target_spec *spec) {
    if (spec->row)
        return spec->row;
    const sp_compiler *const *row = sp_compilers;
    while (*row && !(spec->text && (*row)->claims(spec)))
        row++;
    return *row;
}

sp_target_spec sp_built_in(sp_arena *arena, const char *passes, const char *language) {
    return (sp_target_spec){passes ? sp_format(arena, "core:%s", passes) : "core",
                            .language = language};
}

const sp_tools *sp_tools_for(const char *passes, const char *language) {
    sp_arena arena = {0};
    sp_target_spec spec = sp_built_in(&arena, passes, language);
    const sp_tools *tools = sp_compiler_for(&spec)->tools;
    sp_arena_free(&arena);
    return tools;
}

const char *sp_language_of_pair(sp_program *const programs[2]) {
    return sp_program_extension(programs[sp_program_is_ir(programs[0])]);
}

static bool open_row(sp_target *target, sp_error *error) {
    const sp_target_spec *spec = &target->spec;
    const sp_compiler *row = target->compiler;
    if (!row) {
        const char *forms = "";
        for (const sp_compiler *const *at = sp_compilers; *at; at++)
            if ((*at)->forms)
                forms =
                    sp_format(&target->arena, "%s%s%s", forms, *forms ? ", " : "", (*at)->forms);
        return sp_fail(error, NULL, 0, "unknown target `%s`: use %s", spec->text, forms);
    }
    if (spec->opt_arg_count && !spec->opt && !row->takes_opt)
        return sp_fail(error, NULL, 0, "--opt-arg needs --opt");
    if (spec->opt && !row->takes_opt)
        return sp_fail(error, NULL, 0,
                       "--opt needs a target of the form llvm:PASSES, llc:TRIPLE or clang");
    if (spec->passes && !row->takes_passes)
        return sp_fail(error, NULL, 0, SP_TARGET_NAMES_ITS_PASSES);
    return !row->open || row->open(target, error);
}

sp_target *sp_target_open(const sp_target_spec *spec, sp_error *error) {
    sp_arena arena = {0};
    sp_target *target = SP_NEW(&arena, sp_target);
    *target = (sp_target){arena,     *spec,         sp_compiler_for(spec),
                          spec->own, .version = "", .whole.target = spec->text};
    if (!open_row(target, error)) {
        sp_target_close(target);
        return NULL;
    }
    if (!target->steps.count)
        SP_PUSH(&target->arena, target->steps, target->whole);
    target->language = target->llvm_version ? SP_LANGUAGE_LL : SP_LANGUAGE_SSA;
    if (!target->extension)
        target->extension = target->compiler->source.extension ? target->compiler->source.extension
                            : target->llvm_version             ? "ll"
                                                               : "ssa";
    target->reads = target->reads ? target->reads : target->extension;
    target->in_process |= target->compiler->ir.apply && !spec->isolated;
    return target;
}

void sp_trust_target(const sp_target_spec *spec) {
    const sp_compiler *row = sp_compiler_for(spec);
    if (row && row->is_command)
        sp_trust(SP_RUNNABLE_COMMAND, &spec->text, 1);
    if (spec->opt)
        sp_trust(SP_RUNNABLE_OPT, &spec->opt, 1);
    if (spec->opt_arg_count)
        sp_trust(SP_RUNNABLE_ARGUMENTS, spec->opt_args, spec->opt_arg_count);
}

sp_target *sp_target_narrow(const sp_target *target, const sp_target_step *step) {
    sp_arena arena = {0};
    sp_target *narrow = sp_memdup(&arena, target, sizeof *target);
    narrow->arena = arena;
    narrow->spec.text = step->target;
    narrow->whole = *step;
    narrow->steps = narrow->passes = (sp_target_steps){&narrow->whole, 1, 1};
    return narrow;
}

void sp_target_close(sp_target *target) {
    if (!target)
        return;
    if (target->compiler && target->compiler->close)
        target->compiler->close(target);
    sp_arena arena = target->arena;
    sp_arena_free(&arena);
}

char *sp_target_source(const sp_target *target, const sp_func *const *funcs, uint32_t count,
                       sp_error *error) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool written = true;
    if (target->language == SP_LANGUAGE_SSA)
        sp_print_funcs(out, funcs, count);
    else
        written = sp_llvm_export_funcs(out, funcs, count, target->llvm_version, error);
    char *text = sp_text_close(&stream);
    if (written)
        return text;
    free(text);
    return NULL;
}

sp_program *sp_target_program(const sp_target *target, const sp_func *const *funcs, uint32_t count,
                              sp_error *error) {
    char *text = sp_target_source(target, funcs, count, error);
    if (!text)
        return NULL;
    const char *file = target->language == SP_LANGUAGE_SSA ? "before.ssa" : "before.ll";
    sp_program *program = sp_program_read(file, text, strlen(text), target->language, error);
    free(text);
    return program;
}
