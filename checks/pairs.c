#include "checks/pairs.h"

#include <string.h>

#include "checks/excuses.h"
#include "checks/units.h"
#include "core/base/words.h"

void sp_check_pairs(sp_checks *checks, const sp_compiled *pairs) {
    const sp_pair_files *files = checks->files;
    sp_check_units(checks, NULL, pairs);
    if (checks->plan.function || checks->failed || files->before == files->after ||
        !files->before->llvm || !files->after->llvm)
        return;
    sp_arena arena = {0};
    sp_llvm_changes changes =
        sp_llvm_module_changes(&arena, files->before->llvm, files->after->llvm);
    const bool *inherited = sp_excuse_changes(&arena, checks, &changes);
    for (uint32_t i = 0; i < changes.count; i++)
        sp_checks_add_unchecked(checks, files->step ? files->step->name : NULL,
                                changes.at[i].reason, inherited[i]);
    sp_arena_free(&arena);
}

static bool add_pair(sp_given *g, const char *name, const char *twin, sp_error *error) {
    if (g->target)
        return g->target->compiler->tools->add_step(
            &g->pairs, &(sp_named_pair){{g->files.before, g->files.after}, {name, twin}}, error);
    const sp_func *before = sp_func_in(g->files.before, false, name);
    const sp_func *after = sp_func_in(g->files.after, false, twin);
    if (!after)
        return sp_fail(error, before->position.file ? before->position.file : before->module->file,
                       before->position.line, "there is no @%s in %s to check @%s against", twin,
                       g->files.after->file, name);
    sp_add_pair(&g->pairs, (sp_func_pair){before, after, NULL, &g->files});
    return sp_comparable(before, after, error);
}

bool sp_pair_up(sp_given *g, const char *function, sp_error *error) {
    sp_arena *arena = &g->pairs.arena;
    sp_names names = {0};
    if (!sp_select_names(arena, g->files.before, function, &names, error))
        return false;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *twin =
            g->files.before == g->files.after ? sp_twin_name(arena, names.at[i]) : names.at[i];
        if (twin && !add_pair(g, names.at[i], twin, error))
            return false;
    }
    if (g->pairs.units.count)
        return true;
    const sp_func *first = g->target ? NULL : sp_func_in(g->files.before, false, names.at[0]);
    return sp_fail(error, g->files.before->file, first ? first->position.line : 0,
                   "there is no @src to check against @tgt: add them, or give a second file or "
                   "--target");
}

// Of two files in LLVM's IR, sp_check_pairs tells of these, and knows which are internal.
static void note_unpaired(sp_checks *checks, sp_given *g) {
    sp_arena *arena = &g->pairs.arena;
    bool is_one_file = g->files.before == g->files.after;
    sp_names names[2] = {0};
    sp_map had = {0};
    if (!is_one_file && g->files.before->llvm && g->files.after->llvm)
        return;
    for (int side = 0; side < 2; side++)
        sp_select_names(arena, side ? g->files.after : g->files.before, NULL, &names[side],
                        &(sp_error){0});
    for (uint32_t i = 0; i < names[0].count; i++)
        sp_add_name(arena, &had, names[0].at[i]);
    for (uint32_t i = 0; i < names[1].count; i++) {
        const char *name = names[1].at[i];
        const char *source = sp_starts_with(name, "tgt") ? sp_format(arena, "src%s", name + 3) : "";
        if (!sp_has_name(&had, name))
            sp_checks_omit(checks, "@%s, which only %s defines", name, g->files.after->file);
        else if (is_one_file && sp_twin_name(arena, source) && !sp_has_name(&had, source))
            sp_checks_omit(checks, "@%s, since there is no @%s", name, source);
    }
}

void sp_check_given(sp_checks *checks, sp_given *g) {
    g->files.sees_callees = true;
    checks->source = g->files.before->file;
    checks->files = &g->files;
    if (g->target)
        sp_check_units(checks, g->target, &g->pairs);
    else
        sp_check_pairs(checks, &g->pairs);
    if (!checks->plan.function)
        note_unpaired(checks, g);
}

bool sp_is_all_optnone(const sp_given *g) {
    for (uint32_t i = 0; i < g->pairs.units.count; i++)
        if (g->target || !sp_is_skipped_as_optnone(*(const sp_func_pair *)g->pairs.units.at[i].own))
            return false;
    return g->pairs.units.count;
}
