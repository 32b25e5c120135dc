// A `convergent` call communicates with the other threads that make it ("Convergent Operation
// Semantics"). So it is a difference that this thread makes the call on one side only, if another
// thread makes it on both. That thread is found by changing one argument of this one's input.
#include <string.h>

#include "core/base/format.h"
#include "verify/concrete/runner.h"
#include "verify/concrete/show.h"

enum { MOST_TRIES = 64 };

static bool is_convergent(const sp_value *op) {
    const char *abi = op->op == SP_OP_CALL ? sp_arg_attrs(op, 0)->abi : NULL;
    return abi && strstr(abi, "convergent") && op->args[0]->op == SP_OP_GLOBAL &&
           !(sp_call_effects(op)->flags & SP_FN_SPECULATABLE);
}

// The function's only call of that callee. Calls that may have been merged, or dropped as unused,
// give NULL.
static const sp_value *sole_call(const sp_func *func, const sp_value *like) {
    const sp_value *found = NULL;
    uint32_t count = 0;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL &&
                !strcmp(op->args[0]->global->name, like->args[0]->global->name)) {
                found = op;
                count++;
            }
    return count == 1 && is_convergent(found) && sp_is_used(found) ? found : NULL;
}

static bool is_made(const sp_runner *runner, const sp_value *const *calls, int side) {
    return runner->machines[side].turns[calls[side]->id];
}

static bool both_return(const sp_runner *runner) {
    return runner->machines[SP_BEFORE].end == SP_RUN_RETURNED &&
           runner->machines[SP_AFTER].end == SP_RUN_RETURNED;
}

static bool find_lone_call(const sp_runner *runner, const sp_value **calls) {
    for (int side = SP_BEFORE; side <= SP_AFTER; side++)
        for (uint32_t i = 0; i < runner->machines[side].quiet_calls.count; i++) {
            const sp_value *op = runner->machines[side].quiet_calls.at[i]->op;
            if (!is_convergent(op))
                continue;
            calls[SP_BEFORE] = sole_call(runner->plans[SP_BEFORE].func, op);
            calls[SP_AFTER] = sole_call(runner->plans[SP_AFTER].func, op);
            if (calls[SP_BEFORE] && calls[SP_AFTER] && !is_made(runner, calls, !side))
                return true;
        }
    return false;
}

// Small numbers, and the function's constants and their neighbours.
static sp_u128 candidate(const sp_plan *plan, uint32_t index) {
    return index < 3 ? (sp_u128)index - 1
                     : sp_const_bits(plan->constants.at[index / 3 - 1]) + index % 3 - 1;
}

// Says how the other thread differs, or gives NULL.
static const char *find_partner(sp_runner *runner, sp_arena *arena, const sp_attempt *trial,
                                const sp_value *const *calls) {
    const sp_plan *plan = &runner->plans[SP_BEFORE];
    sp_input input = sp_world_export(arena, &runner->world);
    sp_attempt other = {.input = &input, .steps = trial->steps, .terms = {.alone = true}};
    for (uint32_t i = 0, lane = 0, tries = 0; i < plan->func->params.count; i++) {
        const sp_value *param = plan->func->params.at[i];
        lane += param->type->lane_count;
        // An attribute such as `inreg` may make it the same in all threads.
        if (param->type->kind != SP_TYPE_INT || sp_result_attrs(param)->abi)
            continue;
        sp_input_lane *arg = &input.args.at[lane - 1], own = *arg;
        for (uint32_t n = 0; n < 3 * (plan->constants.count + 1) && tries++ < MOST_TRIES; n++) {
            *arg = (sp_input_lane){.bits = candidate(plan, n) & sp_low_bits(param->type->bits)};
            if (sp_run_before(runner, &other) && !sp_run_after(runner, &other) &&
                both_return(runner) && is_made(runner, calls, 0) && is_made(runner, calls, 1))
                return sp_format(arena, "which a thread with %s = %s notices",
                                 sp_value_name(arena, param),
                                 sp_number_words(arena, arg->bits, param->type->bits));
        }
        *arg = own;
    }
    return NULL;
}

void sp_check_convergence(sp_runner *runner, const sp_attempt *trial) {
    const sp_value *calls[2];
    // By its calling convention, a kernel has the same arguments in all threads.
    if (!runner->plans[SP_BEFORE].func->kept || runner->plans[SP_BEFORE].func->abi ||
        trial->terms.alone || !both_return(runner) || !find_lone_call(runner, calls))
        return;
    sp_arena arena = {0};
    const char *why = find_partner(runner, &arena, trial, calls);
    sp_attempt again = {.input = trial->input,
                        .wishes = trial->wishes,
                        .steps = trial->steps,
                        .terms = trial->terms};
    if (sp_run_before(runner, &again))
        sp_run_second(runner, &again);
    sp_machine *after = &runner->machines[SP_AFTER];
    int side = is_made(runner, calls, SP_AFTER);
    if (why) {
        after->mismatch = (sp_mismatch){
            .found = true,
            .kind = SP_DIFFERENT_EVENT,
            .why = sp_format(after->arena, side ? "adds it, %s" : "drops it, %s", why)};
        after->mismatch.at[side] = calls[side];
    }
    sp_arena_free(&arena);
}
