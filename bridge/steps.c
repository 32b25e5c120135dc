#include "bridge/steps.h"

#include <stdarg.h>
#include <stdlib.h>

#include "bridge/compiler.h"
#include "core/base/words.h"
#include "core/text/alone.h"
#include "core/text/text.h"
#include "results/counterexample.h"
#include "results/harm.h"

sp_checker *sp_judging_checker(const sp_judging *judging) {
    if (!*judging->checker)
        *judging->checker = sp_checker_new();
    return *judging->checker;
}

void sp_allow(const sp_judging *judging, double seconds) {
    if (judging->allow)
        judging->allow(judging->context, seconds > 0 ? seconds : 0);
}

sp_result sp_undecided(const char *format, ...) {
    sp_result result = {SP_UNKNOWN, .changed = true};
    va_list args;
    va_start(args, format);
    vsnprintf(result.reason, sizeof result.reason, format, args);
    va_end(args);
    return result;
}

sp_judged sp_judged_pair(sp_module *module, const sp_func *src, const sp_func *tgt,
                         const sp_step *step, const sp_judging *judging, sp_result result) {
    sp_judged judged = {result, .module = module, .src = src, .tgt = tgt};
    const sp_counterexample *found = result.counterexample;
    if (!found)
        return judged;
    judged.facts = json_pack("{ss ss so}", "kind", sp_fault_name(SP_MISCOMPILE), "cause",
                             step->rule ? step->rule : sp_difference_name(found->kind),
                             "counterexample", sp_counterexample_json(found));
    sp_finding_set_harm(judged.facts, found);
    judged.text = sp_counterexample_text(found);
    if (judging->wants_sides) {
        judged.sides[0] = sp_func_text_as(src, step->function);
        judged.sides[1] = sp_func_text_as(tgt, step->function);
        judged.language = "ssa";
    }
    return judged;
}

sp_judged sp_judge_pair(sp_module *module, const sp_func *src, const sp_func *tgt,
                        const sp_step *step, const sp_judging *judging) {
    return sp_judged_pair(module, src, tgt, step, judging,
                          sp_check(sp_judging_checker(judging), src, tgt, &judging->check));
}

void sp_set_sides_alone(sp_judged *judged) {
    judged->sides[0] = sp_func_text_alone(judged->src, judged->src->name);
    judged->sides[1] = sp_func_text_alone(judged->tgt, judged->src->name);
    judged->language = "ssa";
}

void sp_judged_free(sp_judged *judged) {
    sp_result_free(&judged->result);
    json_decref(judged->facts);
    free(judged->text);
    free(judged->sides[0]);
    free(judged->sides[1]);
    sp_module_free(judged->module);
    sp_arena_free(&judged->arena);
    *judged = (sp_judged){0};
}

void sp_compiled_free(const sp_target *target, sp_compiled *made) {
    const sp_source_part *part = made->part ? made->part : &target->compiler->source;
    if (part->release)
        part->release(made);
    sp_arena_free(&made->arena);
    *made = (sp_compiled){0};
}

bool sp_unit_is_named(const sp_unit *unit, const char *function) {
    return !function || !strcmp(function, unit->function) ||
           sp_text_equal(function, unit->short_name);
}

json_t *sp_compiled_fault(const sp_target *target, const sp_compiled *made) {
    if (!sp_target_fault(made->status))
        return NULL;
    return json_pack("{ss ss so so so*}", "kind", sp_target_fault(made->status), "pass",
                     target->compiler->source.culprit, "cause", sp_json_text(made->cause),
                     "summary", sp_json_text(made->cause), "errors",
                     made->errors ? sp_json_text(made->errors) : NULL);
}
