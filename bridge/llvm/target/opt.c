// Runs `opt`, and asks it for its version and whether it knows the passes.
#include "bridge/llvm/target/opt.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/pipeline.h"
#include "core/base/format.h"

// A debug build can take seconds just to start, whatever the timeout for a function.
enum { PROBE_SECONDS = 30 };
enum { INFERS_LAYOUT_SINCE = 18 };

const char *sp_opt_passes_flag(sp_arena *arena, const sp_target *target, const char *passes) {
    return sp_format(arena, "-passes=%s",
                     sp_llvm_pipeline_to_run(arena, passes, target->llvm_version));
}

bool sp_opt_is_given(const sp_target_spec *spec, const char *setting) {
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        if (strstr(spec->opt_args[i], setting))
            return true;
    return false;
}

const char *sp_opt_layout_flag(sp_arena *arena, const sp_target_spec *spec, uint32_t version,
                               const sp_program *input) {
    const char *layout = input && input->llvm ? sp_llvm_unstated_layout(input->llvm) : NULL;
    if (!layout || version >= INFERS_LAYOUT_SINCE || sp_opt_is_given(spec, "layout") ||
        !(*layout || sp_opt_is_given(spec, "triple")))
        return NULL;
    return sp_format(arena, "-data-layout=%s", *layout ? layout : "e");
}

sp_child_result sp_opt_run(const sp_target *target, const char *passes, sp_words more,
                           sp_child child) {
    sp_arena arena = {0};
    const sp_target_spec *spec = &target->spec;
    sp_words argv = {0};
    SP_PUSH(&arena, argv, spec->opt);
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        SP_PUSH(&arena, argv, spec->opt_args[i]);
    for (uint32_t i = 0; i < more.count; i++)
        SP_PUSH(&arena, argv, more.at[i]);
    SP_PUSH(&arena, argv, "-S");
    const char *flag = sp_opt_passes_flag(&arena, target, passes);
    SP_PUSH(&arena, argv, flag);
    SP_PUSH(&arena, argv, NULL);
    child.argv = argv.at;
    sp_child_result result = sp_child_run(&child);
    sp_arena_free(&arena);
    return result;
}

const char *sp_llvm_version_of(sp_arena *arena, const char *program, uint32_t oldest,
                               sp_error *error) {
    static const char lead[] = "LLVM version ";
    sp_child_result result = sp_child_run(&(sp_child){
        .argv = (const char *[]){program, "--version", NULL}, .timeout = PROBE_SECONDS});
    const char *version = strstr(result.output, lead);
    version = version ? version + strlen(lead) : "";
    version = sp_strndup(arena, version, strcspn(version, " \r\n"));
    free(result.output);
    unsigned long major = strtoul(version, NULL, 10);
    if (!major)
        sp_fail(error, NULL, 0, "--opt %s does not give an LLVM version%s%.*s", program,
                result.errors[0] ? ": " : "", (int)strcspn(result.errors, "\n"), result.errors);
    else if (major < oldest)
        sp_fail(error, NULL, 0, "--opt %s is LLVM %s, and the oldest supported is %u", program,
                version, oldest);
    return major < oldest ? NULL : version;
}

bool sp_opt_probe(sp_target *target, sp_error *error) {
    const char *version =
        sp_llvm_version_of(&target->arena, target->spec.opt, SP_LLVM_OLDEST, error);
    if (!version)
        return false;
    unsigned long major = strtoul(version, NULL, 10);
    target->version = version;
    target->llvm_version = major < SP_LLVM_NEWEST ? (uint32_t)major : SP_LLVM_NEWEST;
    sp_child child = {.input = SP_PROBE_MODULE,
                      .input_size = strlen(SP_PROBE_MODULE),
                      .timeout = target->spec.timeout + 1};
    sp_child_result result = sp_opt_run(target, target->whole.text, (sp_words){0}, child);
    free(result.output);
    // A crash or a hang is a fault to report with a real input, and no reason to refuse.
    if (result.end != SP_CHILD_EXITED || !result.code)
        return true;
    return sp_fail(error, NULL, 0, "%s refuses these passes or arguments: %.*s", target->spec.opt,
                   (int)strcspn(result.errors, "\n"), result.errors);
}
