#include "cli/check/opened.h"

#include "cli/check/runs.h"
#include "verify/identity.h"

static bool is_asked_for(const sp_report *report, const char *function) {
    return !report->options->function || !strcmp(report->options->function, function);
}

// A function that nothing names any more may go.
static void check_changed_functions(sp_report *report, sp_arena *arena, sp_map *changed) {
    const sp_module *before = sp_program_module(report->before, false);
    const sp_module *after = sp_program_module(report->after, false);
    SP_VEC(sp_func_pair) pairs = {0};
    for (uint32_t i = 0; i < before->funcs.count; i++) {
        const char *name = before->funcs.at[i]->name;
        sp_func_pair pair = sp_pair_with_output(arena, before->funcs.at[i], after);
        if (!is_asked_for(report, name) ||
            sp_llvm_may_drop(report->before->llvm, report->after->llvm, name) ||
            (!pair.obstacle && sp_identical(pair.before, pair.after)))
            continue;
        sp_add_name(arena, changed, name);
        SP_PUSH(arena, pairs, pair);
    }
    sp_check_pairs(report, pairs.at, pairs.count, true);
}

static sp_program *read_side(sp_arena *arena, const char *side, const sp_pass_run *run,
                             const char *text, sp_error *error) {
    return sp_program_read(sp_format(arena, "<%s %s>", side, run->pass), text, strlen(text),
                           SP_LANGUAGE_LL, error);
}

static void check_module_run(sp_report *report, sp_arena *arena, const sp_pass_run *run,
                             sp_map *changed) {
    sp_error error;
    sp_program *before = run->before ? read_side(arena, "before", run, run->before, &error) : NULL;
    sp_program *after = before ? read_side(arena, "after", run, run->after, &error) : NULL;
    const sp_target_step *whole = report->step;
    sp_program *input = report->before, *output = report->after;
    if (after) {
        report->step = &(sp_target_step){run->pass, sp_format(arena, "llvm:%s", run->pass),
                                         run->pass, .sees_callees = true};
        sp_llvm_adopt_facts(before->llvm, after->llvm);
        report->before = before;
        report->after = after;
        check_changed_functions(report, arena, changed);
    } else {
        sp_report_unchecked(
            report, run->pass,
            run->before
                ? sp_format(arena, "the IR around %s cannot be read: %s", run->pass, error.cause)
                : sp_format(arena, "what %s changed beyond one function", run->pass),
            false);
    }
    report->step = whole;
    report->before = input;
    report->after = output;
    sp_program_free(before);
    sp_program_free(after);
}

static void report_unchanged(sp_report *report, const sp_funcs *funcs, const sp_map *changed) {
    for (uint32_t i = 0; i < funcs->count; i++) {
        if (sp_has_name(changed, funcs->at[i]->name))
            continue;
        if (funcs->at[i]->optnone)
            sp_report_omit(report, SP_OPTNONE_CLAUSE);
        json_t *record = sp_record_new(funcs->at[i]->name, report->step->name, NULL);
        sp_record_set_result(record, &(sp_result){.verdict = SP_PROVED});
        sp_report_add(report, record);
        json_decref(record);
    }
}

void sp_check_opened_step(sp_report *report, const sp_funcs *funcs, const sp_pass_runs *runs) {
    sp_arena arena = {0};
    sp_map changed = {0};
    const sp_pass_run *all = runs->pairs.at;
    for (uint32_t i = 0, end; i < runs->pairs.count && !report->failed; i = end) {
        for (end = i; end < runs->pairs.count && all[end].function; end++)
            sp_add_name(&arena, &changed, all[end].function);
        if (end > i)
            sp_check_runs(report, all + i, end - i, 0);
        else
            check_module_run(report, &arena, &all[end++], &changed);
    }
    if (report->after && !runs->pipelines)
        sp_report_unchecked(report, report->step->name,
                            "the target does not show all that its passes do", false);
    else if (report->after && !report->failed)
        report_unchanged(report, funcs, &changed);
    sp_arena_free(&arena);
}
