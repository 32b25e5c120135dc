// `storeproof cargo`: runs cargo, with `storeproof rustc` in the place of rustc.
#include <stdlib.h>

#include "bridge/llvm/runs/names.h"
#include "bridge/rust/cargo.h"
#include "cli/cc/compilation.h"
#include "cli/cc/folder.h"
#include "cli/common/output.h"
#include "core/base/format.h"
#include "results/cache.h"

static const char *full_path(sp_arena *arena, const char *path) {
    char *whole = path ? realpath(path, NULL) : NULL;
    const char *kept = sp_strdup(arena, whole ? whole : path);
    free(whole);
    return kept;
}

// Cargo runs rustc in other folders, so each path is given in full.
static sp_words checker_command(sp_arena *arena, const sp_options *options, const char *out) {
    sp_words words = {0};
    SP_PUSH(arena, words, full_path(arena, "/proc/self/exe"));
    for (uint32_t i = 0; i < options->settings.count; i++) {
        const sp_setting *s = &options->settings.at[i];
        const char *value = strcmp(s->name, "llvm") != 0 ? s->value : full_path(arena, s->value);
        if (strcmp(s->name, "out") != 0)
            SP_PUSH(arena, words, sp_format(arena, "--%s%s%s", s->name, *value ? "=" : "", value));
    }
    SP_PUSH(arena, words, sp_format(arena, "--out=%s", out));
    return words;
}

static sp_exit run_cargo(sp_arena *arena, const sp_options *options) {
    sp_error error;
    if (options->target.text || options->target.opt)
        return sp_refuse("cargo checks rustc's own pipeline: choose with --passes");
    if (!sp_are_known_passes(arena, sp_option_text(options, "passes"), &error))
        return sp_complain(&error);
    const char *out = full_path(arena, sp_results_folder(arena, options));
    if (!out)
        return sp_refuse("cargo needs a results folder that can be written to: give --out");
    sp_words checker = checker_command(arena, options, out);
    sp_cargo cargo = {{options->operands.at, options->operands.count, 0},
                      checker,
                      sp_format(arena, "%s/cache", out),
                      sp_format(arena, "%s %s", sp_build_stamp(arena),
                                sp_join(arena, (sp_words){checker.at, checker.count, 0}))};
    sp_cargo_end end;
    if (!sp_cargo_run(&cargo, &end, &error))
        return sp_complain(&error);
    return end == SP_CARGO_REFUTED ? SP_EXIT_FOUND : end ? SP_EXIT_USAGE : SP_EXIT_OK;
}

static sp_exit run(const sp_options *options) {
    sp_arena arena = {0};
    sp_exit status = run_cargo(&arena, options);
    sp_arena_free(&arena);
    return status;
}

const sp_command sp_command_cargo = {
    .name = "cargo",
    .summary = "build as cargo would, and check LLVM's memory passes",
    .usage = "ARGS...",
    .details = "Runs `cargo ARGS...`, and checks each optimized crate as `storeproof rustc` does.\n"
               "The options below go ahead of `cargo`, or in the environment, as for `cc`. Cargo\n"
               "keeps its intermediate files in the results folder, so that no crate is taken\n"
               "unchecked from an earlier build.\n\n"
               "Exit status: 0 nothing harmful is refuted; 1 something is; 2 cargo failed.\n",
    .options = (const sp_option[]){SP_BUILD_OPTIONS, {0}},
    .common = SP_USES_ALL & ~SP_USES_TARGET,
    .max_operands = UINT32_MAX,
    .passes_on = true,
    .is_compiler = true,
    .run = run,
};
