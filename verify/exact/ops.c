// Runs one op that is neither a phi nor a terminator.
#include "verify/exact/encoder.h"

static bool is_plain_pointer(const sp_type *type) {
    return type->kind == SP_TYPE_PTR && !type->space;
}

static sp_term leaves_object(void *context, sp_sym_lane pointer, sp_term result) {
    sp_x_side *side = context;
    sp_encoder *x = side->x;
    sp_term object = sp_x_target(side, pointer), none = sp_x_word(x, 0);
    return sp_t_not(x->t, sp_t_and(x->t, sp_x_inside(side, sp_x_at(object, pointer.bits), none),
                                   sp_x_inside(side, sp_x_at(object, result), none)));
}

static void note_pointer_uses(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    bool exposes = op->op == SP_OP_PTRTOINT || op->op == SP_OP_OPAQUE || op->unmodelled;
    if (!exposes && op->op != SP_OP_CMP)
        return;
    uint32_t kept = exposes ? 0 : ~(uint32_t)SP_X_HIDES_ADDRESS;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        if (exposes)
            sp_x_escape_value(side, op->args[i]->type, args[i]);
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++)
            if (args[i][lane].provenance)
                sp_x_use_pointer(side, args[i][lane].provenance, kept);
    }
    for (uint32_t lane = 0; !exposes && lane < op->type->lane_count; lane++)
        if (args[0][lane].provenance && !op->args[0]->type->lanes[lane].type->space)
            sp_x_compare_pointers(side, args[0][lane], args[1][lane]);
}

static sp_sym_value run_pure(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    side->symbolic.leaves_object = leaves_object;
    side->symbolic.context = side;
    note_pointer_uses(side, args);
    sp_x_undefined(side, sp_x_traps(&side->symbolic, op, args));
    sp_sym_value value = sp_x_pure(&side->symbolic, op, args);
    if (op->op == SP_OP_PTRADD && is_plain_pointer(op->type))
        value = sp_x_advanced(side, *args[0], *value);
    if (op->op == SP_OP_INTTOPTR)
        value = sp_x_rooted(side, op->type, value);
    if ((op->op == SP_OP_OPAQUE || op->unmodelled) && sp_type_has_pointer(op->type))
        value = sp_x_nameable_value(side->x, op->type, value, side->escaped);
    return sp_x_promised(side, op->type, value, sp_result_attrs(op));
}

static sp_sym_value run_global(sp_x_side *side) {
    sp_sym_lane *pointer = sp_sym_new_value(&side->symbolic, side->op->type);
    *pointer = sp_x_global(side->x, side->op->global);
    if (pointer->bits->width != side->op->type->bits)
        sp_x_stop(side->x, "memory in other address spaces is not modelled");
    return pointer;
}

static const sp_sym_value *with_arg_attrs(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    if (!op->arg_attrs)
        return args;
    sp_sym_value *passed = SP_NEW_ARRAY(&side->x->t->arena, sp_sym_value, op->arg_count);
    for (uint32_t i = 0; i < op->arg_count; i++)
        passed[i] = sp_x_promised(side, op->args[i]->type, args[i], sp_arg_attrs(op, i));
    return passed;
}

// An allocator whose size is not stated, or that gets a pool to work in, is an ordinary callee.
static bool is_plain_heap_call(const sp_x_side *side) {
    const sp_value *op = side->op;
    const sp_effects *effects = sp_call_effects(op);
    if (sp_x_is_opaque(op) || effects->heap == SP_HEAP_NONE ||
        (effects->freed_arg && !is_plain_pointer(op->args[effects->freed_arg]->type)))
        return false;
    for (uint32_t i = 1; i < op->arg_count && !(effects->flags & SP_FN_LIBRARY); i++)
        if (i != effects->freed_arg && sp_type_has_pointer(op->args[i]->type))
            return false;
    if (effects->heap == SP_HEAP_FREE)
        return effects->freed_arg && !op->type->lane_count;
    return effects->size_arg && is_plain_pointer(op->type);
}

static sp_sym_value run_call(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound) {
    const sp_value *op = side->op;
    bool is_heap = op->op == SP_OP_CALL && is_plain_heap_call(side);
    sp_sym_value result =
        is_heap ? sp_x_run_heap(side, args, unwound) : sp_x_run_call(side, args, unwound);
    if (is_heap && sp_call_effects(op)->flags & SP_FN_NORETURN)
        sp_x_undefined(side, sp_x_true(side->x));
    return result ? sp_x_promised(side, op->type, result, sp_result_attrs(op)) : NULL;
}

static sp_sym_value run_landing(sp_x_side *side) {
    const sp_value *op = side->op;
    sp_sym_value value = sp_x_exception(side, op->type, op->text, side->now.thrown, side->escaped);
    SP_PUSH(&side->x->t->arena, side->steps,
            (sp_x_step){.op = op, .reach = side->now.reach, .value = value});
    return value;
}

static sp_sym_value run_nil_check(sp_x_side *side, sp_sym_value pointer) {
    sp_encoder *x = side->x;
    sp_term is_null = sp_t_is_zero(x->t, pointer->bits);
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *pointer));
    sp_x_leave(side, SP_X_PANIC, is_null, NULL);
    side->now.reach = sp_x_unless(x, side->now.reach, is_null);
    return pointer;
}

static void run_marker(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    sp_terms *t = side->x->t;
    if (op->op == SP_OP_ASSUME)
        sp_x_undefined(side, sp_t_or(t, sp_x_ill_defined(&side->symbolic, *args[0]),
                                     sp_t_is_zero(t, args[0]->bits)));
    else if (op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END)
        sp_x_run_marker(side, *args[0]);
    else if (op->op == SP_OP_SCOPE)
        sp_x_note_tags(side, (sp_x_tagged){.op = op, .reach = side->now.reach});
}

sp_sym_value sp_x_run_op(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound) {
    const sp_value *op = side->op;
    if (sp_x_is_pure(op))
        return run_pure(side, args);
    args = with_arg_attrs(side, args);
    if (op->op == SP_OP_CALL || op->op == SP_OP_FENCE ||
        (sp_x_is_opaque(op) && (sp_has_trait(op, SP_TAKES_MEMORY) || op->op == SP_OP_ASSUME)))
        return run_call(side, args, unwound);
    switch (op->op) {
    case SP_OP_GLOBAL:
        return run_global(side);
    case SP_OP_LOCAL:
        return sp_x_run_local(side, args);
    case SP_OP_FREEZE:
        return sp_x_run_freeze(side, args[0]);
    case SP_OP_LANDING:
        return run_landing(side);
    case SP_OP_NILCHECK:
        return run_nil_check(side, args[0]);
    default:
        if (op->op >= SP_OP_LOAD && op->op <= SP_OP_CMPXCHG)
            return sp_x_run_access(side, args);
        run_marker(side, args);
        return NULL;
    }
}
