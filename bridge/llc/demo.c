// The take that went wrong is written out as a caller in C, which runs on the player's own stage.
#include "bridge/llc/demo.h"

#include <inttypes.h>
#include <string.h>

#include "bridge/llc/trial.h"
#include "bridge/llvm/stage/caller.h"
#include "bridge/llvm/stage/filter.h"
#include "core/base/words.h"
#include "results/harm.h"

enum { LLC_SECONDS = 60, LETTERS_A_LINE = 64 };

static bool try_finding(sp_llc_trial *trial, sp_llc *llc, const sp_demo *demo) {
    const char *function = json_string_value(json_object_get(demo->finding->facts, "function"));
    sp_trial_plan plan = {"before.ll", demo->finding->texts[SP_FILE_BEFORE], LLC_SECONDS,
                          .function = function};
    sp_error ignored;
    *trial = (sp_llc_trial){0};
    return sp_llc_build_player(llc, &ignored) && sp_llc_try(trial, llc, &plan, &ignored) &&
           trial->tried.count == 1;
}

static sp_presence look(const sp_demo *demo, const char *program, const char *version,
                        sp_demo_mode mode) {
    (void)version, (void)mode;
    sp_arena arena = {0};
    sp_target_spec spec = demo->spec;
    spec.opt = program;
    sp_llc llc;
    sp_llc_trial trial = {0};
    sp_presence has = SP_CANNOT_TELL;
    if (sp_llc_open(&llc, &arena, &spec, &(sp_error){0}) && try_finding(&trial, &llc, demo)) {
        const sp_tried *tried = trial.tried.at;
        has = tried->fault.outcome ? SP_PRESENT : tried->agreed ? SP_ABSENT : SP_CANNOT_TELL;
    }
    sp_llc_trial_free(&trial);
    sp_arena_free(&arena);
    return has;
}

static const char *setup_for(sp_arena *arena, const sp_take *take, bool watches) {
    const char *text = "";
    for (const sp_guard *g = take->guards.at; g != take->guards.at + take->guards.count; g++) {
        size_t size = strlen(g->uses);
        text = sp_format(arena, "%s    guard(%s, %zu, (uint64_t)(%s), %" PRIu64 ",", text,
                         sp_caller_pointer(arena, &take->scene, g->at), size,
                         sp_caller_pointer(arena, &take->scene, g->page), g->pages_size);
        for (size_t i = 0; i < size; i += LETTERS_A_LINE)
            text = sp_format(arena, "%s\n          \"%.*s\"", text, LETTERS_A_LINE, g->uses + i);
        text = sp_format(arena, "%s);\n", text);
    }
    static const char *const kinds[] = {"SP_LOADS", "SP_LOADS_AND_MAY_STORE", "SP_STORES"};
    for (const sp_due *due = take->due.at; watches && due != take->due.at + take->due.count; due++)
        text = sp_format(arena, "%s    expect_volatile(%s, %" PRIu64 ", %s, %u);\n", text,
                         sp_caller_pointer(arena, &take->scene, due->at), due->size,
                         kinds[due->kind], due->most);
    return sp_format(arena, "%s    begin(%d);\n", text, watches);
}

static void add_link(sp_demo *demo, const sp_llc *llc, const sp_caller *caller, const char *name) {
    sp_arena *arena = &demo->arena;
    const char *text = demo->finding->texts[SP_FILE_BEFORE];
    if (!strstr(text, llc->layout))
        demo->input = sp_with_layout(arena, text, llc->layout);
    sp_demo_tool(demo, "EXTRACT", sp_llvm_tool(arena, "llvm-extract", llc->program, llc->version));
    sp_demo_tool(demo, "CLANG", llc->clang);
    sp_demo_tool(demo, "LLD", llc->linker);
    if (llc->qemu)
        sp_demo_tool(demo, "QEMU", llc->qemu);
    sp_demo_file(demo, "stage.c", sp_llc_stage(arena));
    if (caller->glue)
        sp_demo_file(demo, "glue.ll", caller->glue);
    sp_demo_file(demo, "caller.c", caller->text);
    demo->expected = caller->expected;
    demo->run = llc->qemu ? "\"$QEMU\" ./program" : NULL;
    const char *extraction = sp_extraction(demo, name, "before.ll", "alone.ll");
    if (strstr(sp_demo_words(demo, llc->flags), "-opaque-pointers"))
        extraction = sp_format(arena, "%s -opaque-pointers", extraction);
    demo->compile =
        sp_format(arena, "%s &&\n    \"$LLC\" \"$@\" -filetype=obj <alone.ll >code.o%s", extraction,
                  caller->glue ? " &&\n    \"$LLC\" \"$@\" -filetype=obj <glue.ll >glue.o" : "");
    demo->link = sp_format(
        arena,
        "\"$CLANG\" %s caller.c &&\n"
        "    \"$LLD\" -static --unresolved-symbols=ignore-all -o program caller.o code.o%s",
        sp_demo_words(demo, llc->runtime_flags), caller->glue ? " glue.o" : "");
}

static void add_caller(sp_demo *demo, sp_llc *llc) {
    sp_arena *arena = &demo->arena;
    sp_llc_trial trial;
    demo->obstacle = "the fault did not happen again";
    if (try_finding(&trial, llc, demo) && trial.tried.at->fault.outcome) {
        sp_mishap fault = trial.tried.at->fault;
        sp_runner *runner = sp_runner_new();
        sp_take take =
            sp_plan_take(arena, runner, llc, &trial.image, trial.tried.at->func, fault.number);
        sp_staging staging = {setup_for(arena, &take, fault.was_watched), "    finish();\n"};
        bool is_seen = fault.outcome == SP_WRONG_SIGHT && fault.detail < take.scene.sights.count;
        take.scene.sights.at += is_seen ? fault.detail : 0;
        take.scene.sights.count = is_seen;
        sp_caller caller = sp_write_caller(arena, &take.scene, &staging);
        demo->obstacle = caller.obstacle;
        if (!caller.obstacle)
            add_link(demo, llc, &caller, trial.tried.at->func->name);
        sp_runner_free(runner);
    }
    sp_llc_trial_free(&trial);
}

// Only the flags that choose the machine stay.
static sp_words without_optimization(sp_arena *arena, const sp_llc *llc) {
    static const char kept[] = "mtriple mattr mcpu target-abi opaque-pointers";
    sp_words words = {0};
    for (uint32_t i = 0; i < llc->flags.count; i++) {
        const char *name = llc->flags.at[i] + strspn(llc->flags.at[i], "-");
        bool has_value = strchr(name, '=') || sp_starts_with(name, "opaque");
        if (has_value && sp_among_words(kept, name, strcspn(name, "=")))
            SP_PUSH(arena, words, llc->flags.at[i]);
    }
    SP_PUSH(arena, words, "-O0");
    return words;
}

void sp_llc_demonstrate(sp_demo *demo) {
    sp_arena *arena = &demo->arena;
    sp_llc llc;
    sp_error error;
    demo->title = "LLVM";
    if (!sp_llc_open(&llc, arena, &demo->spec, &error)) {
        demo->obstacle = sp_strdup(arena, error.cause);
        return;
    }
    sp_demo_tool(demo, "LLC", llc.program);
    demo->words[SP_DEMO_FAULTY] = sp_demo_words(demo, llc.flags);
    demo->words[SP_DEMO_OFF] = sp_demo_words(demo, without_optimization(arena, &llc));
    demo->off_may_fail = true;
    demo->command =
        sp_format(arena, "%s %s before.ll -o -", sp_demo_words(demo, SP_WORDS(llc.program)),
                  demo->words[SP_DEMO_FAULTY]);
    demo->compile = "\"$LLC\" \"$@\" -filetype=obj <before.ll >code.o";
    demo->namesakes = "llc?(-+([0-9]))";
    if (!sp_demo_is_miscompile(demo) || demo->only_words)
        return;
    demo->look = look;
    add_caller(demo, &llc);
}
