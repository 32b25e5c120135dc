#include "bridge/llvm/runs/units.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/runs/lone_pass.h"
#include "bridge/llvm/watch/printed.h"
#include "core/base/words.h"
#include "verify/concrete/counterexample.h"

// What the process that judges the runs has read of the last one.
typedef struct reader {
    const sp_target *target;
    sp_pair_files files;
    sp_target_step step;
    const char *last_text; // of `after`, which may be the next `before`
} reader;

typedef struct own_unit {
    const sp_pass_run *run;
    reader *reader;
} own_unit;

// Where the two sides are kept under these names, a position without debug information is right.
static const char *const side_names[] = {"before.ll", "after.ll"};

static bool is_source(const char *file) {
    return file && *file && strcmp(file, side_names[0]) != 0 && strcmp(file, side_names[1]) != 0;
}

static sp_program *read_text(const char *name, const char *text, sp_error *error) {
    return sp_program_read(name, text, strlen(text), SP_LANGUAGE_LL, error);
}

static void forget(reader *r) {
    sp_program_free(r->files.before);
    sp_program_free(r->files.after);
    sp_pair_files_free(&r->files);
}

static bool read_run(reader *r, const sp_pass_run *run, sp_error *error) {
    bool goes_on = run->before == r->last_text && !run->on_call_graph;
    sp_program *before = goes_on ? r->files.after : NULL;
    if (before) {
        r->files.after = NULL;
        sp_program_rename(before, side_names[0]);
    }
    forget(r);
    before = before ? before : read_text(side_names[0], run->before, error);
    r->files = (sp_pair_files){before, before ? read_text(side_names[1], run->after, error) : NULL,
                               true, r->target, .step = &r->step};
    r->step = sp_plain_pass(&r->files.arena, run->pass);
    r->last_text = run->after;
    if (before && r->files.after && run->on_call_graph)
        sp_llvm_adopt_facts(before->llvm, r->files.after->llvm);
    return r->files.after;
}

bool sp_read_module_run(sp_arena *arena, const sp_pass_run *run, sp_pair_files *files,
                        sp_error *error) {
    if (!run->before)
        return sp_fail(error, NULL, 0, "what %s changed beyond one function", run->pass);
    sp_error why;
    files->before = read_text(sp_format(arena, "<before %s>", run->pass), run->before, &why);
    if (files->before)
        files->after = read_text(sp_format(arena, "<after %s>", run->pass), run->after, &why);
    if (!files->before || !files->after)
        return sp_fail(error, NULL, 0, "the IR around %s cannot be read: %s", run->pass, why.cause);
    sp_llvm_adopt_facts(files->before->llvm, files->after->llvm);
    sp_target_step step = sp_plain_pass(arena, run->pass);
    files->step = sp_memdup(arena, &step, sizeof step);
    files->sees_callees = true;
    return true;
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const sp_pass_run *run = ((const own_unit *)unit->own)->run;
    (void)coarse;
    sp_arena arena = {0};
    sp_step step = {run->function,
                    run->pass,
                    .changes_memory = run->changes_memory,
                    .own = unit->own,
                    .demangled = run->demangled,
                    .source = run->source};
    if (run->before)
        step.position.file =
            sp_printed_position(&arena, run->before, run->function, &step.position.line);
    visit(context, &step);
    sp_arena_free(&arena);
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    const sp_pass_run *run = ((const own_unit *)step->own)->run;
    reader *r = ((const own_unit *)step->own)->reader;
    sp_error error;
    (void)target;
    if (!run->before)
        return (sp_judged){.result =
                               sp_undecided("the compiler does not show what this pass changed")};
    if (!read_run(r, run, &error))
        return (sp_judged){.result =
                               sp_undecided("the compiler's IR cannot be read: %s", error.cause)};
    const sp_func *before = sp_func_in(r->files.before, false, run->function);
    if (!before || !sp_func_in(r->files.after, false, run->function))
        return (sp_judged){.result = sp_undecided("it was lost")};
    sp_func_pair pair = sp_pair_with(&r->files.arena, &r->files, before, run->function);
    if (!pair.obstacle && run->on_call_graph && !strcmp(run->pass, "inline"))
        pair.obstacle = "not modelled: inlining";
    sp_judged judged = sp_judge_in_files(&pair, judging);
    judged.alone = r->step.target; // stands if the search for a better one crashes
    const sp_counterexample *found = judged.result.counterexample;
    if (found && !r->target && is_source(found->fault.position.file))
        judged.position = found->fault.position;
    if (found && !judged.sides[0]) {
        judged.sides[0] = strdup(run->before);
        judged.sides[1] = strdup(run->after);
        judged.language = "ll";
    }
    return judged;
}

static void follow_up(const sp_step *step, const sp_judging *judging, sp_judged *judged) {
    reader *r = ((const own_unit *)step->own)->reader;
    const sp_counterexample *found = judged->result.counterexample;
    if (!judged->files)
        return;
    if (judging->wants_pass || (found && found->harm != SP_HARM_TOLERATED))
        r->step = sp_find_lone_pass(judged, judging->check.timeout);
    judged->alone = r->step.target;
}

// Such a line is `!7 = !DILocation(...)` or `!7 = distinct !DISubprogram(...)`.
static bool is_debug_node(const char *line) {
    const char *node = line + strspn(line, "!0123456789");
    return *line == '!' &&
           (sp_starts_with(node, " = !DI") || sp_starts_with(node, " = distinct !DI"));
}

// Source positions are no part of it, so that an edit elsewhere in the file costs no check.
static const char *text_of_step(sp_arena *arena, const sp_step *step) {
    const sp_pass_run *run = ((const own_unit *)step->own)->run;
    if (!run->before)
        return NULL;
    const char *parts[] = {sp_llvm_version(), run->before, run->after};
    char *text = sp_alloc(arena, 1, strlen(parts[0]) + strlen(parts[1]) + strlen(parts[2]) + 4);
    char *end = text;
    for (size_t i = 0; i < SP_COUNT_OF(parts); i++) {
        for (const char *line = parts[i], *next; *line; line = next) {
            next = strchrnul(line, '\n');
            next += *next != 0;
            if (!is_debug_node(line))
                end = mempcpy(end, line, (size_t)(next - line));
        }
        *end++ = '\f';
    }
    return text;
}

static void release(sp_compiled *made) {
    forget(made->own);
}

void sp_add_runs(sp_compiled *made, const sp_target *target, const sp_pass_run *runs,
                 uint32_t count) {
    static const sp_source_part part = {.each_step = each_step,
                                        .judge = judge,
                                        .release = release,
                                        .text_of_step = text_of_step,
                                        .keeps_only_proofs = true,
                                        .times_itself = true,
                                        .follow_up = follow_up};
    made->part = &part;
    made->own = sp_memdup(&made->arena, &(reader){.target = target}, sizeof(reader));
    for (const sp_pass_run *run = runs; count--; run++) {
        own_unit own = {run, made->own};
        sp_unit unit = {run->function, .is_step = true,
                        .own = sp_memdup(&made->arena, &own, sizeof own),
                        .size = run->before ? strlen(run->before) : 0,
                        .is_rationed = run->before && !run->is_named &&
                                       !sp_lists(SP_WATCH_MEMORY_PASSES, run->pass)};
        SP_PUSH(&made->arena, made->units, unit);
    }
}
