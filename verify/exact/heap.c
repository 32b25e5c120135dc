// Calls that make, resize and free heap blocks.
#include "verify/exact/encoder.h"

static sp_term from_allocator(sp_x_side *side, sp_term object) {
    sp_encoder *x = side->x;
    const char *family = sp_call_effects(side->op)->family;
    sp_term callers =
        sp_t_or(x->t, sp_x_is_foreign(x, object), sp_x_is_kind(x, object, SP_X_NOALIAS));
    sp_term name = sp_t_const(x->t, 1, 0);
    sp_term any = SP_T_ALL(x->t, callers, SP_T_CALL(x->t, "freeable", SP_BOOL, object),
                           SP_T_CALL(x->t, family ? family : "", SP_BOOL, object, name));
    for (uint32_t i = 0; i < x->objects.count; i++) {
        if (x->objects.at[i].kind != SP_X_HEAP)
            continue;
        // One that names no family may be of any.
        const char *made_by = sp_call_effects(x->objects.at[i].op)->family;
        sp_term fits = made_by && family ? sp_t_bool(x->t, sp_text_equal(made_by, family))
                                         : SP_T_CALL(x->t, family ? family : "", SP_BOOL,
                                                     x->objects.at[i].number, name);
        if (!made_by && !family)
            fits = sp_x_true(x);
        any = sp_t_or(x->t, any, sp_t_and(x->t, fits, sp_x_is_object(x, object, i)));
    }
    return any;
}

// The block that the pointer frees, which for null is no object.
static sp_term check_freed(sp_x_side *side, sp_sym_lane pointer) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term object = sp_x_target(side, pointer), is_null = sp_t_is_zero(t, pointer.bits);
    sp_term is_block = SP_T_ALL(
        t, sp_t_eq(t, pointer.bits, sp_x_base(x, object)), sp_x_alive(x, side->now.memory, object),
        from_allocator(side, object), sp_t_not(t, sp_x_forbidden(side, pointer, true)));
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, pointer));
    sp_x_undefined(side, sp_t_not(t, sp_t_or(t, is_null, is_block)));
    sp_x_use_pointer(side, pointer.provenance, ~(uint32_t)SP_ATTR_NOFREE);
    sp_x_use_effects(side, ~(uint32_t)SP_FN_NOFREE);
    return object;
}

static sp_term size_operand(sp_x_side *side, const sp_sym_value *args, uint32_t operand) {
    sp_encoder *x = side->x;
    if (!operand)
        return sp_x_word(x, 1);
    if (args[operand]->bits->width > x->width)
        sp_x_stop(x, "a size that is wider than a pointer is not modelled");
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *args[operand]));
    return sp_t_zext(x->t, args[operand]->bits, x->width);
}

// The alignment that an allocator promises, by its operand or by the attribute of its result.
static uint64_t block_alignment(const sp_value *call) {
    uint64_t align = sp_result_attrs(call)->align;
    uint32_t operand = sp_call_effects(call)->align_arg;
    if (!operand || call->args[operand]->op != SP_OP_CONST)
        return align;
    sp_u128 asked = sp_const_bits(call->args[operand]);
    return asked > align && asked <= UINT32_MAX && !(asked & (asked - 1)) ? (uint64_t)asked : align;
}

static bool must_fail(sp_encoder *x, const sp_value *call, sp_term size) {
    uint32_t operand = sp_call_effects(call)->align_arg;
    sp_u128 align =
        operand && call->args[operand]->op == SP_OP_CONST ? sp_const_bits(call->args[operand]) : 1;
    return !align || align & (align - 1) || align > UINT32_MAX ||
           sp_t_is_true(sp_t_ult(x->t, sp_x_largest_size(x), size));
}

static uint32_t allocate(sp_x_side *side, const sp_sym_value *args) {
    sp_encoder *x = side->x;
    const sp_value *op = side->op, *twin = sp_x_twin_of(side);
    const sp_effects *effects = sp_call_effects(op);
    if (effects->align_arg && op->args[effects->align_arg]->op != SP_OP_CONST)
        sp_x_gap(x, "an allocation with a variable alignment is not modelled");
    sp_term size = size_operand(side, args, effects->size_arg);
    if (effects->count_arg)
        size = sp_x_total_size(x, size, size_operand(side, args, effects->count_arg));
    if (must_fail(x, op, size))
        sp_x_gap(x, "an allocation that must fail is not modelled");
    // After may not claim more alignment than before's allocator gives, nor rely on less.
    if (twin && block_alignment(twin) != block_alignment(op))
        sp_x_gap(x, "an allocation changes its alignment");
    uint32_t object = sp_x_make_object(side, SP_X_HEAP, block_alignment(op), size);
    sp_x_object *block = &x->objects.at[object];
    // An allocator whose result is promised not to be null unwinds or stops in place of failing.
    // Only before can vouch for that.
    const sp_value *old = side->index == SP_X_AFTER ? twin : op;
    const sp_attrs *promised = old ? sp_result_attrs(old) : &sp_no_attrs;
    block->fails =
        promised->flags & SP_ATTR_NONNULL ? sp_x_false(x) : sp_x_choice(side, 0, SP_BOOL);
    SP_PUSH(&x->t->arena, side->steps,
            (sp_x_step){.op = op, .reach = side->now.reach, .fails = block->fails});
    sp_sym_byte byte = effects->heap == SP_HEAP_ALLOC_ZEROED
                           ? sp_sym_data_byte(&side->symbolic, sp_t_const(x->t, 8, 0))
                           : sp_sym_undef_byte(&side->symbolic);
    sp_x_set_life(side, block->number, true, NULL, &byte);
    return object;
}

static void move_block(sp_x_side *side, sp_sym_lane old_pointer, sp_term old, uint32_t object) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_x_object block = x->objects.at[object];
    sp_term size = block.size[side->index], old_size = sp_x_size(side, old);
    sp_term had_one = sp_t_nonzero(t, old_pointer.bits);
    sp_x_use_pointer(side, old_pointer.provenance, ~(uint32_t)SP_ATTR_NO_READ);
    sp_x_hold_copy(side, block.number, sp_x_at(old, old_pointer.bits), old_size);
    sp_x_change_memory(
        side, (sp_x_change){.kind = SP_X_COPY,
                            .guard = had_one,
                            .to = sp_x_at(block.number, block.base),
                            .from = sp_x_at(old, old_pointer.bits),
                            .source = side->now.memory,
                            .length = sp_t_ite(t, sp_t_ult(t, size, old_size), size, old_size),
                            .tag = sp_t_const(t, SP_TAG_BITS, 0)});
    // A request for no bytes may free the block and give null.
    sp_term frees = sp_t_or(t, sp_t_not(t, block.fails), sp_t_is_zero(t, size));
    sp_x_set_life(side, old, false, sp_t_and(t, had_one, frees), NULL);
}

// Any other operand, such as the size of a sized delete, must suit the block in some way.
static void check_other_operands(sp_x_side *side, const sp_sym_value *args) {
    sp_terms *t = side->x->t;
    const sp_value *op = side->op;
    const sp_effects *effects = sp_call_effects(op);
    sp_term block = args[effects->freed_arg ? effects->freed_arg : effects->size_arg]->bits;
    for (uint32_t i = 1; i < op->arg_count; i++) {
        if (i == effects->size_arg || i == effects->count_arg || i == effects->freed_arg)
            continue;
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++) {
            sp_term suits =
                SP_T_CALL(t, "suits the block", SP_BOOL,
                          sp_t_const(t, 64, (uint64_t)i << 32 | lane), block, args[i][lane].bits);
            sp_x_undefined(
                side, sp_t_implies(t, suits, sp_x_ill_defined(&side->symbolic, args[i][lane])));
        }
    }
}

// With no family stated, a block that one function frees may be none of another's.
static void check_deallocator(sp_x_side *side, const sp_sym_value *args) {
    const sp_effects *effects = sp_call_effects(side->op);
    if (effects->freed_arg && !effects->family)
        sp_x_undefined(
            side, sp_t_not(side->x->t, SP_T_CALL(side->x->t, "takes the block", SP_BOOL,
                                                 args[0]->bits, args[effects->freed_arg]->bits)));
}

// `new` and `delete` may run the user's code, such as a handler, unless their attributes say not.
static bool runs_other_code(const sp_effects *effects) {
    uint32_t own_memory = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER;
    return (effects->flags & own_memory) != own_memory;
}

// The interpreter has no script for what that code does, so it is no step of an input.
static void run_other_code(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound) {
    uint32_t steps = side->steps.count;
    sp_x_run_call(side, args, unwound);
    side->steps.count = steps;
}

// An allocator's exception is named apart from those of events.
static void throw_or_return(sp_x_side *side, sp_x_state *unwound) {
    sp_encoder *x = side->x;
    if (sp_call_effects(side->op)->flags & SP_FN_NOUNWIND)
        return;
    side->now.thrown = sp_t_not(x->t, side->now.events);
    sp_x_unwind(side, sp_x_choice(side, 1, SP_BOOL), unwound);
}

sp_sym_value sp_x_run_heap(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound) {
    sp_encoder *x = side->x;
    const sp_effects *effects = sp_call_effects(side->op);
    sp_x_use_effects(side,
                     effects->flags | SP_FN_NOUNWIND | SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG);
    check_other_operands(side, args);
    check_deallocator(side, args);
    sp_sym_lane freed = *args[effects->freed_arg];
    sp_term old = effects->freed_arg ? check_freed(side, freed) : NULL;
    if (effects->heap == SP_HEAP_FREE) {
        sp_x_set_life(side, old, false, sp_t_nonzero(x->t, freed.bits), NULL);
        if (runs_other_code(effects))
            run_other_code(side, args, unwound);
        return NULL;
    }
    if (runs_other_code(effects))
        run_other_code(side, args, unwound);
    else
        throw_or_return(side, unwound);
    uint32_t object = allocate(side, args);
    if (old)
        move_block(side, freed, old, object);
    sp_sym_lane null =
        sp_sym_defined(&side->symbolic, sp_x_word(x, 0), sp_t_const(x->t, SP_PROVENANCE_BITS, 0));
    sp_sym_lane *result = sp_sym_new_value(&side->symbolic, side->op->type);
    *result = sp_x_choose(&side->symbolic, x->objects.at[object].fails, null,
                          sp_x_pointer_to(side, object));
    // The null of a failure reaches no object at any offset, unless null is valid.
    sp_term target = sp_x_object_of(x, result->provenance);
    if (!x->sides[SP_X_BEFORE].func->null_is_valid)
        sp_x_remember(x, (sp_x_key){.kind = SP_X_MEMO_NEVER_WILD, .a = target}, target);
    return result;
}
