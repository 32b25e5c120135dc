// Turns a difference between two runs into a counterexample that a person can read.
#include <string.h>

#include "verify/concrete/scene.h"
#include "verify/concrete/show.h"

typedef struct explainer {
    sp_runner *runner;
    const sp_world *world;
    const sp_mismatch *mismatch;
    sp_counterexample *out;
    sp_arena *arena;
} explainer;

const char *sp_difference_name(sp_difference kind) {
    static const char *const names[] = {
        [SP_DIFFERENT_RESULT] = "result",     [SP_DIFFERENT_EXIT] = "exit",
        [SP_DIFFERENT_EVENT] = "event",       [SP_DIFFERENT_ARGUMENT] = "argument",
        [SP_DIFFERENT_BYTE] = "byte",         [SP_AFTER_UNDEFINED] = "undefined",
        [SP_AFTER_WRITES] = "invented-write", [SP_AFTER_LOOPS] = "endless",
        [SP_DIFFERENT_COUNT] = "count",
    };
    return names[kind];
}

void sp_counterexample_free(sp_counterexample *counterexample) {
    if (!counterexample)
        return;
    sp_arena arena = counterexample->arena;
    sp_arena_free(&arena);
}

static sp_mention mention(sp_arena *arena, const sp_value *op) {
    if (!op)
        return (sp_mention){0};
    return (sp_mention){sp_op_words(arena, op),
                        op->block ? sp_strdup(arena, op->block->name) : NULL,
                        {sp_strdup(arena, op->position.file), op->position.line}};
}

static const char *observer(const explainer *e) {
    const sp_value *at = e->mismatch->at[SP_BEFORE];
    sp_run_end end = e->runner->machines[SP_BEFORE].end;
    if (e->mismatch->on_exit)
        return end == SP_RUN_RETURNED  ? "the caller, on return,"
               : end == SP_RUN_UNWOUND ? "the caller, on unwinding,"
                                       : "the caller, after the panic,";
    if (at->op != SP_OP_CALL && !(at->flags & SP_VOLATILE))
        return sp_format(e->arena, "another thread, at the %s,", sp_op_words(e->arena, at));
    return sp_format(e->arena, "the %s", sp_op_words(e->arena, at));
}

static const char *value_words(const explainer *e, int side) {
    const sp_mismatch *mismatch = e->mismatch;
    const sp_machine *machine = &e->runner->machines[side];
    switch (mismatch->kind) {
    case SP_DIFFERENT_BYTE:
        return side && mismatch->why ? mismatch->why
                                     : sp_cell_words(e->arena, e->world, &mismatch->cell[side]);
    case SP_DIFFERENT_RESULT:
    case SP_DIFFERENT_ARGUMENT:
        return !side && mismatch->why
                   ? mismatch->why
                   : sp_scalar_words(e->arena, e->world, &mismatch->scalar[side], mismatch->type);
    case SP_DIFFERENT_EVENT:
        return mismatch->at[side] ? sp_op_words(e->arena, mismatch->at[side]) : "no further event";
    case SP_DIFFERENT_COUNT:
        return sp_number_words(e->arena, mismatch->count[side], 64);
    case SP_AFTER_WRITES:
        return side ? "writes it" : "does not write it so";
    default:
        return side && mismatch->kind == SP_AFTER_LOOPS ? "loops forever"
                                                        : sp_ending_words(machine->end);
    }
}

static const char *article(const char *op) {
    return *op == 'a' ? "an" : "a";
}

static const char *summary(const explainer *e) {
    const sp_mismatch *mismatch = e->mismatch;
    const sp_counterexample *out = e->out;
    const char *before = out->before.value;
    const char *after = out->after.value;
    switch (mismatch->kind) {
    case SP_DIFFERENT_BYTE:
        return sp_format(e->arena, "%s sees byte %s as %s before, but as %s after", observer(e),
                         out->place, before, after);
    case SP_DIFFERENT_COUNT:
        return sp_format(
            e->arena, "%s sees the reference count of %s as %s before, but as %s after",
            observer(e), sp_object_words(e->arena, e->world, mismatch->object[SP_BEFORE]), before,
            after);
    case SP_DIFFERENT_RESULT:
        return sp_format(e->arena, "the result is %s before, but %s after", before, after);
    case SP_DIFFERENT_ARGUMENT:
        return sp_format(e->arena, "the %s is given %s before, but %s after", out->before.at.op,
                         before, after);
    case SP_DIFFERENT_EVENT:
        if (!mismatch->at[SP_BEFORE])
            return sp_format(e->arena, "after adds %s %s%s", article(after), after,
                             mismatch->why + strcspn(mismatch->why, ","));
        return sp_format(e->arena, "before has %s %s, and after %s", article(before), before,
                         mismatch->why);
    case SP_AFTER_UNDEFINED:
        return sp_format(e->arena, "before is defined, but after's %s is not: %s", out->after.at.op,
                         mismatch->why);
    case SP_AFTER_WRITES:
        return sp_format(e->arena, "after writes byte %s, which before %s", out->place,
                         mismatch->why);
    default:
        return sp_format(e->arena, "before %s, but after %s", before, after);
    }
}

static bool is_changed(const explainer *e, int side, const sp_value *op) {
    return op && (e->runner->plans[side].marks[op->id] & SP_MARK_CHANGED);
}

// The first changed op that has run, and with `writes` only one that makes memory.
static const sp_value *first_change(const explainer *e, int side, bool writes) {
    const sp_machine *machine = &e->runner->machines[side];
    SP_EACH_BLOCK(block, machine->func)
        SP_EACH_VALUE(op, block)
            if (is_changed(e, side, op) && machine->turns[op->id] &&
                (!writes || sp_makes_memory(op)))
                return op;
    return NULL;
}

static const sp_value *find_fault(const explainer *e, int *side) {
    const sp_mismatch *mismatch = e->mismatch;
    *side = mismatch->kind != SP_DIFFERENT_EVENT || !mismatch->at[SP_BEFORE];
    if (mismatch->kind == SP_DIFFERENT_EVENT || mismatch->kind == SP_AFTER_WRITES ||
        (mismatch->kind == SP_AFTER_UNDEFINED && is_changed(e, SP_AFTER, mismatch->at[SP_AFTER])))
        return mismatch->at[*side];
    for (*side = SP_BEFORE; *side <= SP_AFTER; ++*side)
        if (is_changed(e, *side, mismatch->writer[*side]))
            return mismatch->writer[*side];
    for (int writes = 1; writes >= 0; writes--)
        for (*side = SP_BEFORE; *side <= SP_AFTER; ++*side)
            if (first_change(e, *side, writes))
                return first_change(e, *side, writes);
    *side = mismatch->writer[SP_BEFORE] ? SP_BEFORE : SP_AFTER;
    return mismatch->writer[*side] ? mismatch->writer[*side] : mismatch->at[SP_AFTER];
}

static void note_arguments(const explainer *e) {
    const sp_machine *before = &e->runner->machines[SP_BEFORE];
    sp_argument_note *notes = SP_NEW_ARRAY(e->arena, sp_argument_note, e->world->args.count);
    e->out->arguments = notes;
    for (uint32_t i = 0; i < before->func->params.count; i++) {
        const sp_value *param = before->func->params.at[i];
        const char *name = sp_value_name(e->arena, param);
        for (uint32_t lane = 0; lane < param->type->lane_count; lane++, notes++) {
            const sp_type *type = param->type->lanes[lane].type;
            notes->name =
                sp_type_is_scalar(param->type) ? name : sp_format(e->arena, "%s[%u]", name, lane);
            notes->is_pointer = type->kind == SP_TYPE_PTR;
            notes->width = type->bits;
            if (param->type->kind == SP_TYPE_PTR) {
                notes->start = before->reached[i].start;
                notes->end = before->reached[i].end;
            }
        }
    }
}

static void name_things(const explainer *e) {
    const sp_world *world = e->world;
    const sp_machine *before = &e->runner->machines[SP_BEFORE];
    const char **objects = SP_NEW_ARRAY(e->arena, const char *, world->objects.count);
    for (uint32_t i = 0; i < world->objects.count; i++)
        objects[i] = sp_object_words(e->arena, world, world->objects.at[i]);
    const char **made = SP_NEW_ARRAY(e->arena, const char *, before->made.count);
    for (uint32_t i = 0; i < before->made.count; i++)
        if (before->made.at[i]->state[SP_BEFORE].escaped_at) {
            made[e->out->made.count] = sp_object_words(e->arena, world, before->made.at[i]);
            SP_PUSH(e->arena, e->out->made, before->made.at[i]->site);
        }
    sp_mention *scripted = SP_NEW_ARRAY(e->arena, sp_mention, world->acts.count);
    for (uint32_t i = 0, count = 0; i < world->acts.count; i++)
        if (sp_needs_script(world, world->acts.at[i]))
            scripted[count++] = mention(e->arena, world->acts.at[i]->op);
    e->out->object_names = objects;
    e->out->made_names = made;
    e->out->scripted = scripted;
}

static sp_account account(const explainer *e, int side) {
    return (sp_account){sp_strdup(e->arena, value_words(e, side)),
                        mention(e->arena, e->mismatch->at[side]),
                        mention(e->arena, e->mismatch->writer[side])};
}

static sp_counterexample *begin(void) {
    sp_arena first = {0};
    sp_counterexample *out = SP_NEW(&first, sp_counterexample);
    out->arena = first;
    return out;
}

static sp_counterexample *with_input(const explainer *e) {
    note_arguments(e);
    name_things(e);
    e->out->input = sp_world_export(e->arena, e->world);
    return e->out;
}

sp_counterexample *sp_scene_input(sp_runner *runner) {
    sp_counterexample *out = begin();
    return with_input(&(explainer){runner, &runner->world, NULL, out, &out->arena});
}

sp_counterexample *sp_explain(sp_runner *runner) {
    sp_counterexample *out = begin();
    const sp_machine *after = &runner->machines[SP_AFTER];
    // A quiet call that sees other bytes is the root of whatever follows from it.
    const sp_mismatch *mismatch = after->cause.found ? &after->cause : &after->mismatch;
    explainer e = {runner, &runner->world, mismatch, out, &out->arena};
    sp_runner_mark_changes(runner);
    out->kind = mismatch->kind;
    out->harm = runner->harm;
    out->looseness = runner->looseness;
    if (mismatch->object[SP_BEFORE] && mismatch->kind != SP_DIFFERENT_COUNT)
        out->place = sp_place_words(e.arena, e.world, mismatch->object[SP_BEFORE],
                                    mismatch->offset[SP_BEFORE]);
    out->before = account(&e, SP_BEFORE);
    out->after = account(&e, SP_AFTER);
    out->summary = summary(&e);
    int side = SP_BEFORE;
    out->fault = mention(e.arena, find_fault(&e, &side));
    out->fault_in_after = side == SP_AFTER;
    return with_input(&e);
}
