// Makes a counterexample's input plainer, one change at a time, while it shows the same kind of
// difference, with the same harm: no seed, idle callees, pointers apart, small objects, and small
// numbers.
#include <string.h>

#include "core/base/clock.h"
#include "verify/concrete/runner.h"

enum { STEP_BUDGET = 1 << 20, STEPS_PER_TRIAL = 200 };

typedef struct simplifier {
    sp_runner *runner;
    sp_arena *arena;
    sp_input *input;
    sp_difference kind;
    sp_harm harm;
    sp_looseness looseness;
    uint64_t steps, run_limit;
    double deadline;
} simplifier;

static bool still_refutes(simplifier *s) {
    if (s->steps > STEP_BUDGET || (s->deadline > 0 && sp_cpu_now() > s->deadline))
        return false;
    const sp_machine *machines = s->runner->machines;
    sp_attempt trial = {.input = s->input, .steps = s->run_limit};
    bool refutes = sp_rank(s->runner, trial, s->harm);
    uint64_t cost = STEPS_PER_TRIAL + 2 * machines[SP_BEFORE].steps + 10 * s->input->objects.count;
    s->steps += cost * (1 + s->harm);
    return refutes && machines[SP_AFTER].mismatch.kind == s->kind && s->runner->harm == s->harm &&
           s->runner->looseness == s->looseness;
}

// Keeps the new bytes at `place` if the input still refutes with them.
static bool try_bytes(simplifier *s, void *place, const void *plainer, size_t size) {
    sp_script saved; // as large as anything that is changed
    memcpy(&saved, place, size);
    memcpy(place, plainer, size);
    if (still_refutes(s))
        return true;
    memcpy(place, &saved, size);
    return false;
}

#define TRY(s, type, place, ...) try_bytes(s, &(place), (type[]){__VA_ARGS__}, sizeof(type))
_Static_assert(sizeof(sp_script) >= sizeof(sp_input_object), "try_bytes saves either");

static void simplify_lane(simplifier *s, sp_input_lane *lane) {
    if (sp_is_pointer_lane(lane->kind)) {
        if (lane->bits)
            TRY(s, sp_u128, lane->bits, 0);
        return;
    }
    sp_u128 lowest = lane->bits & -lane->bits;
    const sp_u128 plainer[] = {0, 1, 2, lowest, lane->bits & UINT8_MAX};
    for (size_t i = 0; i < SP_COUNT_OF(plainer); i++)
        if ((lane->kind == SP_LANE_DATA && lane->bits == plainer[i]) ||
            TRY(s, sp_input_lane, *lane, {.bits = plainer[i]}))
            return;
}

static void simplify_pieces(simplifier *s, sp_pieces *pieces) {
    if (!pieces->count || (!s->input->seed && TRY(s, uint32_t, pieces->count, 0)))
        return;
    for (uint32_t i = 0; i < pieces->count; i++)
        simplify_lane(s, &pieces->at[i].value);
}

static void simplify_script(simplifier *s, sp_script *script) {
    if (script->ending)
        TRY(s, sp_ending, script->ending, SP_RETURNS);
    if (script->frees.count)
        TRY(s, uint32_t, script->frees.count, 0);
    if (script->writes.count && !TRY(s, uint32_t, script->writes.count, 0))
        for (uint32_t i = 0; i < script->writes.count; i++)
            if (!TRY(s, uint64_t, script->writes.at[i].size, 0))
                simplify_pieces(s, &script->writes.at[i].bytes);
    for (uint32_t i = 0; i < script->result.count; i++)
        simplify_lane(s, &script->result.at[i]);
}

// Gives a pointer argument an object of its own.
static void separate(simplifier *s, sp_input_lane *lane) {
    sp_input *input = s->input;
    bool is_shared = input->objects.at[lane->index].global;
    for (const sp_input_lane *other = input->args.at; other < lane; other++)
        is_shared |= other->kind == SP_LANE_OBJECT && other->index == lane->index;
    if (!is_shared)
        return;
    SP_PUSH(s->arena, input->objects, (sp_input_object){.fitted = true});
    if (!TRY(s, sp_input_lane, *lane, {.kind = SP_LANE_OBJECT, .index = input->objects.count - 1}))
        input->objects.count--;
}

static void refit(simplifier *s, sp_input_object *object) {
    sp_input_object plain = {.global = object->global, .fitted = true, .bytes = object->bytes};
    if (TRY(s, sp_input_object, *object, plain))
        return;
    plain.skew = (uint32_t)(object->address % 64);
    if (!TRY(s, sp_input_object, *object, plain))
        TRY(s, bool, object->fitted, true);
}

void sp_simplify_input(sp_runner *runner, sp_arena *arena, sp_input *input, double deadline) {
    simplifier s = {.runner = runner,
                    .arena = arena,
                    .input = input,
                    .kind = runner->machines[SP_AFTER].mismatch.kind,
                    .harm = runner->harm,
                    .looseness = runner->looseness,
                    .run_limit = 2 * runner->machines[SP_BEFORE].steps + STEPS_PER_TRIAL,
                    .deadline = deadline};
    TRY(&s, uint64_t, input->seed, 0);
    if (input->contention.size)
        TRY(&s, uint8_t, input->contention.size, 0);
    if (input->scripts.count && !input->seed)
        TRY(&s, uint32_t, input->scripts.count, 0);
    for (uint32_t i = 0; i < input->objects.count; i++)
        refit(&s, &input->objects.at[i]);
    for (uint32_t i = 0; i < input->args.count; i++) {
        sp_input_lane *lane = &input->args.at[i];
        if (lane->kind == SP_LANE_OBJECT && lane->index < input->objects.count)
            separate(&s, lane);
        simplify_lane(&s, lane);
    }
    for (uint32_t i = 0; i < input->scripts.count; i++)
        simplify_script(&s, &input->scripts.at[i]);
    for (uint32_t i = 0; i < input->objects.count; i++)
        simplify_pieces(&s, &input->objects.at[i].bytes);
    for (uint32_t i = 0; i < input->choices.count; i++)
        if (!TRY(&s, sp_u128, input->choices.at[i].bits, 0))
            TRY(&s, sp_u128, input->choices.at[i].bits, 1);
}
