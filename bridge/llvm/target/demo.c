// Shows a finding of LLVM's passes with a stock `opt`, and tells which other versions have it.
#include "bridge/llvm/target/demo.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/pipeline.h"
#include "bridge/llvm/stage/filter.h"
#include "bridge/llvm/target/opt.h"
#include "bridge/system/path.h"
#include "bridge/system/shell.h"
#include "core/base/stream.h"
#include "results/harm.h"

enum { OPAQUE_POINTERS_SINCE = 15 };

static const char *passes_of(const sp_demo *demo, sp_demo_mode mode) {
    return mode == SP_DEMO_FAULTY ? strchr(demo->spec.text, ':') + 1
           : mode == SP_DEMO_OFF  ? "verify"
                                  : "default<O2>";
}

static uint32_t major_of(const char *version) {
    return (uint32_t)strtoul(version, NULL, 10);
}

static const char *passes_flag(sp_arena *arena, const sp_demo *demo, const char *version,
                               sp_demo_mode mode) {
    return sp_format(arena, "-passes=%s",
                     sp_llvm_pipeline_to_run(arena, passes_of(demo, mode), major_of(version)));
}

static sp_words command_for(sp_arena *arena, const sp_demo *demo, const char *program,
                            const char *version, sp_demo_mode mode) {
    sp_words argv = {0};
    SP_PUSH(arena, argv, program);
    for (uint32_t i = 0; i < demo->spec.opt_arg_count; i++)
        SP_PUSH(arena, argv, demo->spec.opt_args[i]);
    SP_PUSH(arena, argv, "-S");
    const char *flag = passes_flag(arena, demo, version, mode);
    SP_PUSH(arena, argv, flag);
    return argv;
}

static bool sees_callees(sp_arena *arena, const sp_demo *demo, sp_demo_mode mode) {
    sp_llvm_pipeline pipeline = {0};
    bool sees = !sp_llvm_split_pipeline(arena, passes_of(demo, mode), &pipeline, &(sp_error){0});
    for (uint32_t i = 0; i < pipeline.count; i++)
        sees |= pipeline.at[i].sees_callees;
    return sees;
}

// In the spelling of an older version, or NULL. The caller frees it.
static char *respelt(const char *text, uint32_t version) {
    sp_error ignored;
    sp_program *program =
        sp_program_read("before.ll", text, strlen(text), SP_LANGUAGE_LL, &ignored);
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool written =
        program && sp_llvm_export(out, sp_program_module(program, false),
                                  version < SP_LLVM_OLDEST ? SP_LLVM_OLDEST : version, &ignored);
    char *made = sp_text_close(&stream);
    sp_program_free(program);
    if (written)
        return made;
    free(made);
    return NULL;
}

static sp_presence look(const sp_demo *demo, const char *program, const char *version,
                        sp_demo_mode mode) {
    sp_arena arena = {0};
    const char *text = demo->finding->texts[SP_FILE_BEFORE];
    sp_words argv = command_for(&arena, demo, program, version, mode);
    if (major_of(version) < OPAQUE_POINTERS_SINCE)
        SP_PUSH(&arena, argv, "-opaque-pointers");
    sp_program *input =
        sp_program_read("before.ll", text, strlen(text), SP_LANGUAGE_LL, &(sp_error){0});
    const char *layout = sp_opt_layout_flag(&arena, &demo->spec, major_of(version), input);
    sp_program_free(input);
    if (layout)
        SP_PUSH(&arena, argv, layout);
    bool bodies_used = sees_callees(&arena, demo, mode);
    sp_filtered filtered = sp_run_filter(demo, argv, text, bodies_used);
    char *older = filtered.programs[0] ? NULL : respelt(text, major_of(version));
    if (older)
        filtered = sp_run_filter(demo, argv, older, bodies_used);
    sp_presence has = SP_CANNOT_TELL;
    if (filtered.funcs[0]) {
        sp_runner *runner = sp_runner_new();
        sp_counterexample *found =
            sp_find_harm(demo, runner, &filtered, sp_finding_harm(demo->finding->facts), 0);
        has = found ? SP_PRESENT : SP_ABSENT;
        sp_counterexample_free(found);
        sp_runner_free(runner);
    }
    free(older);
    sp_filtered_free(&filtered);
    sp_arena_free(&arena);
    return has;
}

// Another version's `opt` would be no stand-in, even where there is none of this one.
static const char *stock_opt(sp_arena *arena, const json_t *facts) {
    const char *library = sp_json_member(facts, "llvm");
    const char *numbered = sp_format(arena, "opt-%u", major_of(sp_json_member(facts, "version")));
    const char *beside =
        *library ? sp_format(arena, "%s/../bin/opt", dirname(sp_strdup(arena, library))) : NULL;
    const char *found = SP_FIRST_PROGRAM(arena, beside, numbered);
    return found ? found : "opt";
}

void sp_opt_demonstrate(sp_demo *demo) {
    sp_arena *arena = &demo->arena;
    const json_t *facts = demo->finding->facts;
    const char *version = sp_json_member(facts, "version");
    const char *opt = demo->spec.opt ? demo->spec.opt : stock_opt(arena, facts);
    sp_words argv = command_for(arena, demo, opt, version, SP_DEMO_FAULTY);
    sp_words given = {argv.at + 1, argv.count - 2, 0};
    sp_demo_tool(demo, "OPT", opt);
    demo->title = "LLVM";
    demo->command = sp_format(arena, "%s before.ll", sp_demo_words(demo, argv));
    for (sp_demo_mode mode = 0; mode < SP_DEMO_MODES; mode++)
        demo->words[mode] = sp_shell_word(arena, passes_flag(arena, demo, version, mode));
    demo->compile = sp_format(arena, "%s\"$OPT\" %s \"$@\" <before.ll >after.ll",
                              sp_demo_from_here(demo, given), sp_demo_words(demo, given));
    demo->whole = "`-O2`";
    demo->namesakes = "opt?(-+([0-9]))";
    demo->look = sp_demo_is_miscompile(demo) ? look : NULL;
    sp_stage_filter(demo, argv, opt, sees_callees(arena, demo, SP_DEMO_FAULTY));
}
