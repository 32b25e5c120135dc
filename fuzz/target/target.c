// Opens a target from its text, and writes programs for it.
#include "fuzz/target/target.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/pipeline.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/text/text.h"
#include "fuzz/target/opt.h"
#include "fuzz/target/version.h"
#include "fuzz/target/watch.h"

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool open_core(sp_target *target, const char *passes, sp_error *error) {
    target->kind = SP_TARGET_CORE;
    target->version = SP_VERSION;
    target->whole.text = passes;
    target->pipeline = sp_pipeline_parse(passes, error);
    return target->pipeline;
}

static bool open_command(sp_target *target, sp_target_kind kind, const char *command,
                         sp_error *error) {
    target->kind = kind;
    target->whole.text = command;
    if (!command[strspn(command, " \t")])
        return sp_fail(error, NULL, 0, "target `%s` needs a command", target->spec.text);
    if (kind == SP_TARGET_CMD)
        return true;
    target->llvm_version = SP_LLVM_NEWEST;
    return sp_llvm_available(error);
}

static bool probe_own_llvm(sp_target *target, sp_error *error) {
    target->version = sp_llvm_version();
    target->llvm_version = SP_LLVM_NEWEST;
    sp_llvm *empty = sp_llvm_read("", "\n", 1, error);
    bool known = empty && sp_llvm_run(empty, target->whole.text, error) != SP_LLVM_BAD_PIPELINE;
    sp_llvm_free(empty);
    return known;
}

static sp_target_step step_of(sp_arena *arena, const sp_llvm_pass *pass) {
    return (sp_target_step){pass->name, sp_format(arena, "llvm:%s", pass->text), pass->text,
                            pass->sees_callees, pass->watched};
}

// A pipeline that cannot be spelt out stays whole.
static void add_passes(sp_target *target, const sp_target_step *step) {
    sp_llvm_pipeline parts = {0};
    const char *spelt = step->watched && !sp_llvm_is_function_pass(step->name)
                            ? sp_spell_pipeline(&target->arena, target, step->text)
                            : NULL;
    if (!spelt || !sp_llvm_split_spelt_pipeline(&target->arena, spelt, &parts)) {
        SP_PUSH(&target->arena, target->passes, *step);
        return;
    }
    for (uint32_t i = 0; i < parts.count; i++)
        SP_PUSH(&target->arena, target->passes, step_of(&target->arena, &parts.at[i]));
}

// What `opt` prints is too slow to be worth it for a single pass.
static void open_pipelines(sp_target *target) {
    bool asked = false;
    for (uint32_t i = 0; i < target->steps.count; i++) {
        sp_target_step *step = &target->steps.at[i];
        if (step->watched && !asked)
            target->takes_plugin = sp_takes_plugin(target);
        asked |= step->watched != NULL;
        if (!target->takes_plugin &&
            (target->kind != SP_TARGET_OPT || sp_llvm_is_function_pass(step->name)))
            step->watched = NULL;
        add_passes(target, step);
    }
}

static bool open_llvm(sp_target *target, const char *passes, sp_error *error) {
    sp_llvm_pipeline pipeline = {0};
    if (!sp_llvm_available(error) ||
        !sp_llvm_split_pipeline(&target->arena, passes, &pipeline, error))
        return false;
    for (uint32_t i = 0; i < pipeline.count; i++) {
        SP_PUSH(&target->arena, target->steps, step_of(&target->arena, &pipeline.at[i]));
        target->whole.sees_callees |= pipeline.at[i].sees_callees;
    }
    target->whole.name = pipeline.count == 1 ? pipeline.at[0].name : passes;
    target->whole.text = passes;
    target->kind = target->spec.opt ? SP_TARGET_OPT : SP_TARGET_LLVM;
    if (!(target->spec.opt ? sp_opt_probe : probe_own_llvm)(target, error))
        return false;
    open_pipelines(target);
    return true;
}

static bool open_kind(sp_target *target, sp_error *error) {
    const char *text = target->spec.text, *passes = after_prefix(text, "llvm:");
    if (target->spec.opt_arg_count && !target->spec.opt)
        return sp_fail(error, NULL, 0, "--opt-arg needs --opt");
    if (passes)
        return open_llvm(target, passes, error);
    if (target->spec.opt)
        return sp_fail(error, NULL, 0, "--opt needs a target of the form llvm:PASSES");
    if (!strcmp(text, "core"))
        return open_core(target, SP_DEFAULT_PIPELINE, error);
    if (after_prefix(text, "core:"))
        return open_core(target, after_prefix(text, "core:"), error);
    if (after_prefix(text, "cmd:"))
        return open_command(target, SP_TARGET_CMD, after_prefix(text, "cmd:"), error);
    if (after_prefix(text, "cmd-ll:"))
        return open_command(target, SP_TARGET_CMD_LL, after_prefix(text, "cmd-ll:"), error);
    return sp_fail(error, NULL, 0,
                   "unknown target `%s`: use core, core:PASSES, llvm:PASSES, cmd:COMMAND or "
                   "cmd-ll:COMMAND",
                   text);
}

sp_target *sp_target_open(const sp_target_spec *spec, sp_error *error) {
    sp_arena arena = {0};
    sp_target *target = SP_NEW(&arena, sp_target);
    *target = (sp_target){.arena = arena, .spec = *spec, .version = "", .whole.target = spec->text};
    if (!open_kind(target, error)) {
        sp_target_close(target);
        return NULL;
    }
    if (!target->steps.count)
        SP_PUSH(&target->arena, target->steps, target->whole);
    target->language = target->llvm_version ? SP_LANGUAGE_LL : SP_LANGUAGE_SSA;
    target->extension = target->llvm_version ? "ll" : "ssa";
    target->in_process = target->kind <= SP_TARGET_LLVM && !spec->isolated;
    return target;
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
    sp_pipeline_free(target->pipeline);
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
