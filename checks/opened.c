#include "checks/opened.h"

#include "bridge/llvm/runs/units.h"
#include "checks/pairs.h"
#include "checks/units.h"
#include "verify/identity.h"

// A function that nothing names any more may go.
static void check_changed_functions(sp_checks *checks, sp_arena *arena, sp_map *changed) {
    sp_pair_files *files = checks->files;
    const sp_module *before = sp_program_module(files->before, false);
    sp_compiled pairs = {0};
    for (uint32_t i = 0; i < before->funcs.count; i++) {
        const char *name = before->funcs.at[i]->name;
        sp_func_pair pair = sp_pair_with(arena, files, before->funcs.at[i], name);
        if (sp_llvm_may_drop(files->before->llvm, files->after->llvm, name) ||
            (!pair.obstacle && sp_identical(pair.before, pair.after)))
            continue;
        sp_add_name(arena, changed, name);
        sp_add_pair(&pairs, pair);
    }
    sp_check_pairs(checks, &pairs);
    sp_arena_free(&pairs.arena);
}

static void check_module_run(sp_checks *checks, sp_arena *arena, const sp_pass_run *run,
                             sp_map *changed) {
    sp_pair_files files = {.target = checks->target}, *whole = checks->files;
    sp_error error;
    checks->files = &files;
    if (sp_read_module_run(arena, run, &files, &error))
        check_changed_functions(checks, arena, changed);
    else
        sp_checks_add_unchecked(checks, run->pass, error.cause, false);
    checks->files = whole;
    sp_program_free(files.before);
    sp_program_free(files.after);
}

static void check_function_runs(sp_checks *checks, const sp_pass_run *runs, uint32_t count) {
    sp_compiled made = {0};
    sp_add_runs(&made, checks->target, runs, count);
    sp_check_units(checks, NULL, &made);
    sp_compiled_free(NULL, &made);
}

static void add_unchanged(sp_checks *checks, const sp_funcs *funcs, const sp_map *changed) {
    for (uint32_t i = 0; i < funcs->count; i++) {
        if (sp_has_name(changed, funcs->at[i]->name))
            continue;
        if (funcs->at[i]->optnone)
            sp_checks_omit(checks, SP_OPTNONE_CLAUSE);
        json_t *record = sp_record_new(funcs->at[i]->name, checks->files->step->name, NULL);
        sp_record_set_result(record, &(sp_result){.verdict = SP_PROVED});
        sp_checks_add(checks, record);
    }
}

void sp_check_opened_step(sp_checks *checks, const sp_funcs *funcs, const sp_pass_runs *runs) {
    sp_arena arena = {0};
    sp_map changed = {0};
    const sp_pass_run *all = runs->pairs.at;
    for (uint32_t i = 0, end; i < runs->pairs.count && !checks->failed; i = end) {
        for (end = i; end < runs->pairs.count && all[end].function; end++)
            sp_add_name(&arena, &changed, all[end].function);
        if (end > i)
            check_function_runs(checks, all + i, end - i);
        else
            check_module_run(checks, &arena, &all[end++], &changed);
    }
    if (checks->files->after && !runs->pipelines)
        sp_checks_add_unchecked(checks, checks->files->step->name,
                                "the target does not show all that its passes do", false);
    else if (checks->files->after && !checks->failed)
        add_unchanged(checks, funcs, &changed);
    sp_arena_free(&arena);
}
