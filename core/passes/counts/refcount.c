// refcount: within each block, retains move down and releases move up, which shortens the time for
// which an object is held and brings pairs together. A retain then cancels with a release of the
// same pointer, casts aside, and an allocation with its only release. See core/rules/counts.rules.
#include "core/analysis/liveness.h"
#include "core/passes/run.h"

enum { SINK_RETAIN, HOIST_RELEASE, CANCEL_PAIR, CANCEL_ALLOCATION };
const char *const sp_refcount_rule_names[] = {"sink-retain", "hoist-release", "cancel-pair",
                                              "cancel-allocation", NULL};

// These keep the pass linear.
enum { FARTHEST_MOVE = 256, LONGEST_CHAIN = 16 };

static bool is_cast(const sp_value *value) {
    return (value->op == SP_OP_COPY || value->op == SP_OP_SPACECAST) && !value->unmodelled;
}

static sp_value *stripped(sp_value *pointer, bool of_offsets) {
    for (int i = 0; i < LONGEST_CHAIN; i++, pointer = pointer->args[0])
        if (!is_cast(pointer) &&
            !(of_offsets && pointer->op == SP_OP_PTRADD && !pointer->unmodelled))
            break;
    return pointer;
}

static bool allocates(const sp_value *value) {
    sp_heap_role role = value->op == SP_OP_CALL ? sp_call_effects(value)->heap : SP_HEAP_NONE;
    return (role == SP_HEAP_ALLOC || role == SP_HEAP_ALLOC_ZEROED) && !value->unmodelled &&
           !value->block->func->null_is_valid;
}

static sp_reference_facts reference_to(sp_value *pointer) {
    sp_value *uncast = stripped(pointer, false);
    const sp_value *object = stripped(uncast, true);
    bool is_uncounted = sp_is_modelled(object, SP_OP_LOCAL) || sp_is_modelled(object, SP_OP_GLOBAL);
    return (sp_reference_facts){.id = uncast->id,
                                .object = object->id,
                                .origin = is_uncounted                ? SP_IS_UNCOUNTED
                                          : object->op == SP_OP_PARAM ? SP_IS_FROM_CALLER
                                          : allocates(object)         ? SP_IS_FROM_ALLOCATOR
                                                                      : SP_IS_FROM_ANYWHERE};
}

static sp_counting_op_facts describe(const sp_value *value) {
    const sp_attrs *result = sp_result_attrs(value);
    sp_counting_op_facts op = {.code = value->op,
                               .id = value->id,
                               .special = (value->flags & SP_VOLATILE) || value->ordering ||
                                          value->unmodelled || result->dereferenceable ||
                                          result->dereferenceable_or_null || result->unmodelled};
    if (value->arg_count && sp_has_trait(value, SP_TAKES_MEMORY))
        op.first = op.second = reference_to(value->args[0]);
    if (value->op == SP_OP_MEMCPY || value->op == SP_OP_MEMMOVE)
        op.second = reference_to(value->args[1]);
    return op;
}

// Passing one of these gains nothing.
static bool is_idle(const sp_value *value, const sp_value *moving) {
    return value->op == moving->op || value->type->kind == SP_TYPE_MEMORY ||
           (value->op >= SP_OP_CONST && value->op <= SP_OP_GLOBAL);
}

static void move(sp_run *run, sp_value *value, sp_value *next) {
    sp_touch(run, value);
    sp_unlink(value);
    sp_insert(sp_ahead_of(next), value);
}

static void remove_op(sp_run *run, sp_value *value) {
    sp_touch(run, value);
    sp_unlink(value);
}

static void sink_retain(sp_run *run, sp_value *retain) {
    sp_value *passed = NULL, *at = retain->next;
    for (int i = 0; i < FARTHEST_MOVE && at->next; i++, at = at->next) {
        sp_counting_op_facts op = describe(at);
        if (!SP_ASK(&run->rules, retain_passes, &op))
            break;
        passed = is_idle(at, retain) ? passed : at;
    }
    if (passed)
        move(run, retain, passed->next);
}

static void hoist_release(sp_run *run, sp_value *release) {
    sp_counting_op_facts own = describe(release);
    sp_value *passed = NULL, *at = release->prev;
    for (int i = 0; i < FARTHEST_MOVE && at; i++, at = at->prev) {
        sp_counting_op_facts op = describe(at);
        // Other releases are worth passing on the way to a retain of its own.
        if (at->next != release && SP_ASK(&run->rules, cancel_pair, &op, &own))
            passed = at->next;
        if (!SP_ASK(&run->rules, release_passes, &op, &own.first))
            break;
        passed = is_idle(at, release) ? passed : at;
    }
    if (!passed)
        return;
    release->args[0] = stripped(release->args[0], false);
    move(run, release, passed);
}

static void cancel_pair(sp_run *run, sp_value *release) {
    sp_counting_op_facts own = describe(release);
    sp_value *at = release->prev;
    for (int i = 0; i < FARTHEST_MOVE && at; i++, at = at->prev) {
        sp_counting_op_facts op = describe(at);
        if (SP_ASK(&run->rules, cancel_pair, &op, &own)) {
            remove_op(run, at);
            remove_op(run, release);
            return;
        }
        if (!SP_ASK(&run->rules, retain_passes, &op))
            return;
    }
}

static void cancel_allocation(sp_run *run, sp_value *release, const uint32_t *uses) {
    const uint32_t returns = SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    sp_value *call = stripped(release->args[0], false);
    if (call->op != SP_OP_CALL)
        return;
    sp_counting_op_facts op = describe(release);
    sp_allocation_facts facts = {.allocates = allocates(call),
                                 .returns = (sp_call_effects(call)->flags & returns) == returns,
                                 .uses = uses[call->id],
                                 .nearby = call->block == release->block};
    for (const sp_value *cast = release->args[0]; cast != call; cast = cast->args[0])
        facts.uses += uses[cast->id] - 1;
    if (!SP_ASK(&run->rules, cancel_allocation, &facts, &op))
        return;
    for (sp_value *gone = release; gone != call; gone = gone->args[0])
        remove_op(run, gone);
    remove_op(run, call);
}

typedef SP_VEC(sp_value *) value_list;

static value_list list_ops(sp_run *run, sp_op op) {
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    value_list found = {0};
    for (uint32_t rank = 0; rank < cfg.count; rank++)
        SP_EACH_VALUE(value, cfg.order[rank])
            if (value->op == op && !value->unmodelled)
                SP_PUSH(&run->arena, found, value);
    return found;
}

// All uses of one rule are one rewrite.
static void apply(sp_run *run, value_list ops, void (*attempt)(sp_run *, sp_value *),
                  uint32_t rule) {
    for (uint32_t i = 0; i < ops.count && !run->stopped; i++)
        if (ops.at[i]->block)
            attempt(run, ops.at[i]);
    sp_rewrote_order(run, rule);
}

void sp_run_refcount(sp_run *run) {
    value_list retains = list_ops(run, SP_OP_REF_RETAIN),
               releases = list_ops(run, SP_OP_REF_RELEASE);
    apply(run, releases, cancel_pair, CANCEL_PAIR);
    apply(run, retains, sink_retain, SINK_RETAIN);
    apply(run, releases, hoist_release, HOIST_RELEASE);
    apply(run, releases, cancel_pair, CANCEL_PAIR);
    const uint32_t *uses = sp_use_counts(&run->arena, run->func);
    for (uint32_t i = 0; i < releases.count && !run->stopped; i++)
        if (releases.at[i]->block)
            cancel_allocation(run, releases.at[i], uses);
    sp_rewrote_order(run, CANCEL_ALLOCATION);
}
