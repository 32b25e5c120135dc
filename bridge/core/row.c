// storeproof's own passes, which name each of their rewrites.
#include <inttypes.h>

#include "bridge/compiler.h"
#include "bridge/core/rewrites.h"
#include "bridge/core/tools.h"
#include "core/base/format.h"
#include "core/base/version.h"
#include "core/base/words.h"
#include "fuzz/audit/audit.h"

#define PREFIX "core:"

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, "core") || sp_starts_with(spec->text, PREFIX);
}

static bool open_core(sp_target *target, sp_error *error) {
    const char *colon = strchr(target->spec.text, ':');
    const char *passes = colon ? colon + 1 : SP_DEFAULT_PIPELINE;
    target->version = SP_VERSION;
    target->aim = target->whole.text = passes;
    for (char *rest = strchr(passes, ',') ? sp_strdup(&target->arena, passes) : NULL; rest;) {
        const char *part = sp_format(&target->arena, PREFIX "%s", strsep(&rest, ","));
        SP_PUSH(&target->arena, target->parts, part);
    }
    target->own = sp_pipeline_parse(passes, error);
    target->only_reports = true;
    for (uint32_t i = 0; target->own && sp_pipeline_pass(target->own, i); i++) {
        target->has_reports |= sp_stage_reports(target->own, i);
        target->only_reports &= sp_stage_reports(target->own, i);
    }
    return target->own;
}

static void close_core(sp_target *target) {
    sp_pipeline_free(target->own);
}

static sp_rewritten rewrite(const sp_target *target, const sp_func *func,
                            const sp_observer *observer, sp_error *error) {
    static const sp_target_status statuses[] = {[SP_CORE_REFUSED] = SP_TARGET_REJECTED,
                                                [SP_CORE_FAILED] = SP_TARGET_INVALID};
    sp_func *after = sp_func_clone(func);
    sp_core_counts made = {0};
    sp_core_end end = sp_run_audited(target->own, after, observer, &made, error);
    return (sp_rewritten){statuses[end], after, made.rewrites || made.reports, made.rewrites};
}

static bool each_rewrite(const sp_target *target, const sp_func *func, sp_rewrite_visitor *visit,
                         void *context, sp_error *error) {
    return sp_each_rewrite(target->own, func, visit, context, error);
}

static bool fits_engines(const sp_target *target, sp_engine_fit *fit, sp_error *error) {
    (void)error;
    *fit = (sp_engine_fit){"fuzz_passes", "fuzz_proofs", .passes = target->whole.text};
    return true;
}

// A function on its way through the passes: its unit, and each of its steps.
typedef struct walk {
    const sp_target *target;
    const sp_func *before, *after;
    sp_rewritten trial; // of a first run, which tells a fault of the passes from the checker's
    sp_error error;
    uint64_t left; // rewrites after this one
    sp_step_visitor *visit;
    void *context;
} walk;

static sp_unit unit_of(const sp_target *target, sp_arena *arena, const sp_func *func) {
    return (sp_unit){func->name,
                     .own = sp_memdup(arena, &(walk){target, .before = func}, sizeof(walk))};
}

static bool show_rewrite(void *context, const sp_func *before, const sp_func *after,
                         const sp_rewrite *made) {
    walk *w = context;
    w->before = before, w->after = after;
    return w->visit(w->context,
                    &(sp_step){before->name, made->pass->name, made->rule,
                               .position = made->position, .own = w, .is_last = !--w->left});
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    (void)coarse;
    walk w = *(const walk *)unit->own;
    w.visit = visit, w.context = context;
    w.trial = rewrite(w.target, w.before, NULL, &w.error);
    w.left = w.trial.rewrites;
    sp_func_free(w.trial.after);
    if (w.trial.status)
        visit(context,
              &(sp_step){unit->function, .position = {w.error.file, w.error.line}, .own = &w});
    else if (w.left)
        sp_each_rewrite(w.target->own, w.before, show_rewrite, &w, &w.error);
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    const walk *w = step->own;
    sp_judging plain = *judging;
    plain.wants_sides = false; // they would hold all of the module's globals
    if (!w->trial.status && judging->check.timeout > 0) {
        sp_judged judged = sp_judge_pair(NULL, w->before, w->after, step, &plain);
        if (judged.facts && judging->wants_sides)
            sp_set_sides_alone(&judged);
        return judged;
    }
    sp_judged judged = {.result = w->trial.status ? sp_undecided("%s", w->error.cause)
                                                  : sp_undecided("time ran out with %" PRIu64
                                                                 " more rewrites to check",
                                                                 w->left + 1)};
    if (sp_target_fault(w->trial.status))
        judged.facts = json_pack("{ss}", "kind", sp_target_fault(w->trial.status));
    return judged;
}

static const sp_tools tools = {sp_core_print, sp_core_measure, sp_core_optimize, sp_core_interpret,
                               .replay = sp_core_replay};

const sp_compiler sp_core_compiler = {
    "core, core:PASSES",
    claims,
    open_core,
    close_core,
    .pass_prefix = PREFIX,
    .ir = {sp_filter_rewrite, .rewrite = rewrite, .unit_of = unit_of, .each_rewrite = each_rewrite,
           .fits_engines = fits_engines},
    .source = {.each_step = each_step, .judge = judge},
    .tools = &tools,
};
