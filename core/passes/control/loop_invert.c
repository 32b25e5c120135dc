// loop-invert: where a counter only counts the turns, from `start` up to `limit`, a counter from
// `limit` down to `start` does as well. With a start of zero that frees the limit's register, and
// the subtraction sets the flags. The two counters always add up to `start + limit`.
#include "core/analysis/liveness.h"
#include "core/analysis/loops.h"
#include "core/passes/run.h"

enum { COUNT_DOWN };
const char *const sp_loop_invert_rule_names[] = {"count-down", NULL};

static bool only_counts(const sp_exit_test *test, const uint32_t *uses) {
    return uses[test->counter->id] + uses[test->next->id] == 3 && uses[test->compare->id] == 1;
}

// Inequality holds in wrapping arithmetic for any step. An order needs the two counters to meet
// their bounds exactly, and so a test of the next value needs a first turn that is within them.
static bool keeps_its_turns(const sp_exit_test *test) {
    if (test->goes_on == SP_NE)
        return sp_sign_extend(test->step, test->counter->type->bits) > 0;
    return (test->goes_on == SP_ULT || test->goes_on == SP_SLT) && test->step == 1 &&
           test->counter->type->bits > 1 && (!test->tests_next || test->starts_below);
}

// The counters add up to the bounds only if each bound is one number, which `undef` need not be.
static bool is_settled(const sp_value *bound) {
    return sp_is_modelled(bound, SP_OP_CONST) || sp_is_modelled(bound, SP_OP_FREEZE) ||
           sp_result_attrs(bound)->flags & SP_ATTR_NOUNDEF;
}

// Every use gets the one frozen number, so that a guard ahead of the loop still speaks of its
// limit.
static sp_value *freeze(sp_run *run, sp_value *limit, sp_place ahead, const uint32_t *uses) {
    sp_value *after = limit->block ? limit->next : run->func->blocks.at[0]->first->next;
    while (after->op == SP_OP_PHI)
        after = after->next;
    bool is_shared = uses[limit->id] > 1 && after->op != SP_OP_CAUGHT;
    sp_value *frozen =
        SP_EMIT(is_shared ? sp_ahead_of(after) : ahead, SP_OP_FREEZE, limit->type, limit);
    if (is_shared)
        SP_EACH_BLOCK(block, run->func)
            SP_EACH_VALUE(user, block)
                for (uint32_t i = 0; i < user->arg_count; i++)
                    user->args[i] =
                        user != frozen && user->args[i] == limit ? frozen : user->args[i];
    return frozen;
}

static void count_down(sp_run *run, const sp_loop *loop, const sp_exit_test *test,
                       const uint32_t *uses) {
    sp_value *counter = test->counter, *next = test->next, *compare = test->compare;
    sp_touch(run, counter);
    sp_touch(run, next);
    sp_touch(run, compare);
    sp_place ahead = sp_end_of(loop->head->preds.at[loop->entry]);
    sp_value *limit = test->limit;
    counter->args[loop->entry] = sp_is_modelled(limit, SP_OP_CONST) ? sp_emit_again(ahead, limit)
                                 : is_settled(limit) ? limit
                                                     : freeze(run, limit, ahead, uses);
    next->op = SP_OP_SUB;
    next->args[0] = counter;
    next->args[1] = sp_emit_const(sp_ahead_of(next), counter->type, test->step);
    sp_predicate goes_on = sp_swapped(test->goes_on);
    compare->aux = test->stays ? sp_negated(goes_on) : goes_on;
    compare->args[0] = test->tests_next ? next : counter;
    compare->args[1] = test->start;
    next->flags = compare->flags = 0;
}

// No value gains a use, so the counts of uses stay safe for every counter.
void sp_run_loop_invert(sp_run *run) {
    sp_loops loops = sp_loops_of(&run->arena, run->func);
    const uint32_t *uses = sp_use_counts(&run->arena, run->func);
    for (uint32_t i = 0; i < loops.all.count && !run->stopped; i++) {
        sp_exit_test test;
        if (!sp_find_exit_test(&loops, loops.all.at[i], &test) || !only_counts(&test, uses) ||
            !keeps_its_turns(&test) || !is_settled(test.start))
            continue;
        count_down(run, loops.all.at[i], &test, uses);
        sp_rewrote(run, COUNT_DOWN);
    }
}
