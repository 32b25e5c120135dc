// Calls, and all that is modelled as one: panics that deferred functions can see, and the
// ops that touch memory in a way that we do not know.
#include "bridge/go/importer.h"

void sp_go_pass(importer *m, call_plan *plan, sp_value *arg, uint32_t flags) {
    if (!plan->args.count) { // the callee's place
        SP_PUSH(m->arena, plan->args, NULL);
        SP_PUSH(m->arena, plan->attrs, sp_no_attrs);
    }
    SP_PUSH(m->arena, plan->args, arg);
    SP_PUSH(m->arena, plan->attrs, (sp_attrs){.flags = arg->type == m->pointer ? flags : 0});
}

sp_value *sp_go_emit_call(importer *m, call_plan *plan) {
    sp_value *callee = sp_go_global(m, plan->callee, 0, SP_GLOBAL_FUNCTION);
    if (!plan->args.count)
        SP_PUSH(m->arena, plan->args, NULL);
    plan->args.at[0] = callee;
    sp_value *call = sp_go_emit(m, SP_OP_CALL, plan->type ? plan->type : &sp_void_type,
                                plan->args.count, plan->args.at);
    sp_effects effects = {.flags = plan->effects | SP_FN_NOFREE};
    call->effects = sp_memdup(m->arena, &effects, sizeof effects);
    call->arg_attrs = plan->attrs.at;
    return call;
}

// A tail call leaves its stack arguments, and its results, in our own.
static void pass_own_arguments(importer *m, call_plan *plan) {
    for (uint32_t i = 0; i < m->pair->vars.count; i++)
        if (m->vars[i] && strpbrk(m->pair->vars.at[i]->traits, "sr"))
            sp_go_pass(m, plan, m->vars[i], SP_ATTR_NOCAPTURE);
}

static void pass_leaves(importer *m, call_plan *plan, sp_value *operand) {
    for (uint32_t i = 0; i < sp_go_leaf_count(operand); i++) {
        sp_value *leaf = sp_go_leaf(m, operand, i);
        if (leaf->type->kind == SP_TYPE_STRUCT)
            pass_leaves(m, plan, leaf);
        else
            sp_go_pass(m, plan, leaf, 0);
    }
}

// Where a pass forwards a word, an integer may come to stand for a pointer, or the reverse.
static void pass_as_before(importer *m, call_plan *plan, const sp_value *old) {
    for (uint32_t i = 1; old && i < plan->args.count && i < old->arg_count; i++)
        if (old->args[i]->type->size == plan->args.at[i]->type->size)
            plan->args.at[i] = sp_go_coerce(m, plan->args.at[i], old->args[i]->type);
}

sp_value *sp_go_call(importer *m, const sp_go_value *value) {
    sp_value *replaced = sp_go_replaced_call(m, value);
    if (replaced)
        return replaced;
    sp_go_note_unknown(m, value);
    call_plan plan = {.type = sp_go_type_of(m, value)};
    plan.callee =
        *value->aux == 'g' ? sp_format(m->arena, "%s()", value->aux + 1) : sp_go_op_name(m, value);
    for (uint32_t i = 0; i < sp_go_operand_count(value); i++)
        pass_leaves(m, &plan, sp_go_operand(m, value, i, NULL));
    if (m->rewrites && m->which == SP_GO_AFTER &&
        value->id < m->pair->sides[SP_GO_BEFORE].value_limit)
        pass_as_before(m, &plan, m->old_calls[value->id]);
    if (m->area && !strstr(value->op, "Panic"))
        sp_go_pass(m, &plan, m->area, SP_ATTR_NOCAPTURE);
    if (strcasestr(value->op, "tail"))
        pass_own_arguments(m, &plan);
    sp_go_emit_scans(m, value);
    sp_value *call = sp_go_emit_call(m, &plan);
    if (m->which == SP_GO_BEFORE)
        m->old_calls[value->id] = call;
    return sp_go_known_result(m, value, call);
}

static sp_value *opaque(importer *m, const sp_go_value *value, const call_plan *plan) {
    if (plan->type->kind == SP_TYPE_VOID)
        return NULL;
    uint32_t count = plan->args.count ? plan->args.count - 1 : 0;
    sp_value *result =
        sp_go_emit(m, SP_OP_OPAQUE, plan->type, count, count ? plan->args.at + 1 : NULL);
    result->text = sp_go_op_name(m, value);
    return result;
}

// With no memory operand it is a pure function. With one it may read all that a callee can, and if
// it makes a state it is an event, unless Go's op table says that it only writes its variable.
sp_value *sp_go_unknown_op(importer *m, const sp_go_value *value) {
    sp_go_note_unknown(m, value);
    call_plan plan = {sp_go_op_name(m, value), .type = sp_go_type_of(m, value)};
    bool writes_var =
        value->var && !value->is_tuple && sp_go_is_memory(value) && !strcmp(value->traits, "w");
    bool var_passed = false;
    for (uint32_t i = 0; i < sp_go_operand_count(value); i++) {
        if (value->var && sp_go_is_stack_pointer(value->args.at[i])) {
            sp_go_pass(m, &plan, m->vars[value->var->index],
                       sp_go_has(value->traits, 'a') ? 0 : SP_ATTR_NOCAPTURE);
            var_passed = true;
        } else {
            sp_value *operand = sp_go_operand(m, value, i, NULL);
            bool only_stored = writes_var && operand->type == m->pointer;
            sp_go_pass(m, &plan, only_stored ? sp_go_coerce(m, operand, m->word) : operand, 0);
        }
    }
    if (value->var && !var_passed)
        sp_go_pass(m, &plan, m->vars[value->var->index], 0);
    if (!sp_go_memory_arg(value) && !sp_go_is_memory(value) && !sp_go_has(value->traits, 's'))
        return opaque(m, value, &plan);
    if (writes_var)
        plan.effects = ENDS | WRITES_ONLY_ARGS | READS_ONLY_ARGS;
    else if (!sp_go_is_memory(value) && !sp_go_has(value->traits, 's'))
        plan.effects = ENDS | SP_FN_NO_WRITE;
    return sp_go_emit_call(m, &plan);
}

// A bare `nilcheck` shows memory only to the caller. Deferred functions see the frame as well, so
// where there are some the panic is a call.
sp_value *sp_go_nil_check(importer *m, const sp_go_value *value) {
    sp_value *pointer = sp_go_operand(m, value, 0, m->pointer);
    if (m->rewrites && sp_go_is_never_nil(value->args.at[0]))
        return pointer;
    if (!m->defers) {
        EMIT(m, NILCHECK, m->pointer, pointer);
        return pointer;
    }
    sp_value *is_nil = sp_go_compare(m, SP_EQ, pointer, sp_go_constant(m, m->pointer, 0));
    EMIT(m, BRANCH, &sp_void_type, is_nil);
    sp_block *from = m->place.block;
    sp_block *panics = sp_add_block(m->func, sp_format(m->arena, "v%u.nil", value->id));
    sp_block *goes_on = sp_add_block(m->func, sp_format(m->arena, "v%u.ok", value->id));
    sp_add_edge(from, panics);
    sp_add_edge(from, goes_on);
    m->place.block = panics;
    sp_go_emit_call(m, &(call_plan){.callee = "runtime.panicmem()"});
    sp_go_emit(m, SP_OP_PANIC, &sp_void_type, 0, NULL);
    m->place.block = goes_on;
    return pointer;
}
