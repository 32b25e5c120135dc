// The tree codes that compute. One that has no rule here is an unknown function of its operands.
#include "bridge/gcc/importer.h"
#include "core/base/words.h"

static const struct {
    const char *code;
    sp_op op[2]; // unsigned, signed
    const char *of_floats;
    bool may_overflow;
} binary[] = {
    {"plus_expr", {SP_OP_ADD, SP_OP_ADD}, "fadd", true},
    {"minus_expr", {SP_OP_SUB, SP_OP_SUB}, "fsub", true},
    {"mult_expr", {SP_OP_MUL, SP_OP_MUL}, "fmul", true},
    {"bit_and_expr", {SP_OP_AND, SP_OP_AND}, NULL, false},
    {"bit_ior_expr", {SP_OP_OR, SP_OP_OR}, NULL, false},
    {"bit_xor_expr", {SP_OP_XOR, SP_OP_XOR}, NULL, false},
    {"trunc_div_expr", {SP_OP_UDIV, SP_OP_SDIV}, NULL, false},
    {"exact_div_expr", {SP_OP_UDIV, SP_OP_SDIV}, NULL, false},
    {"trunc_mod_expr", {SP_OP_UREM, SP_OP_SREM}, NULL, false},
    {"rdiv_expr", {SP_OP_OPAQUE, SP_OP_OPAQUE}, "fdiv", false},
    {"min_expr", {SP_OP_UMIN, SP_OP_SMIN}, NULL, false},
    {"max_expr", {SP_OP_UMAX, SP_OP_SMAX}, NULL, false},
};

static const struct {
    const char *code, *of_floats;
    sp_predicate predicate[2];
} comparisons[] = {
    {"eq_expr", "fcmp oeq", {SP_EQ, SP_EQ}},      {"ne_expr", "fcmp une", {SP_NE, SP_NE}},
    {"lt_expr", "fcmp olt", {SP_ULT, SP_SLT}},    {"le_expr", "fcmp ole", {SP_ULE, SP_SLE}},
    {"gt_expr", "fcmp ogt", {SP_UGT, SP_SGT}},    {"ge_expr", "fcmp oge", {SP_UGE, SP_SGE}},
    {"unlt_expr", "fcmp ult", {SP_ULT, SP_SLT}},  {"unle_expr", "fcmp ule", {SP_ULE, SP_SLE}},
    {"ungt_expr", "fcmp ugt", {SP_UGT, SP_SGT}},  {"unge_expr", "fcmp uge", {SP_UGE, SP_SGE}},
    {"uneq_expr", "fcmp ueq", {SP_EQ, SP_EQ}},    {"ltgt_expr", "fcmp one", {SP_NE, SP_NE}},
    {"ordered_expr", "fcmp ord", {SP_EQ, SP_EQ}}, {"unordered_expr", "fcmp uno", {SP_NE, SP_NE}},
};

typedef struct formula {
    const char *code;
    type result;
    const typed *args;
    uint32_t count;
} formula;

static sp_value *named(importer *im, const char *name, const sp_type *result, const typed *args,
                       uint32_t count) {
    sp_value *made = sp_gcc_emit(im, SP_OP_OPAQUE, result, count, NULL);
    for (uint32_t i = 0; i < count; i++)
        made->args[i] = args[i].value;
    made->text = name;
    return made;
}

// Our types have no sign, so the name has it.
sp_value *sp_gcc_opaque(importer *im, const char *name, const sp_type *result, const typed *args,
                        uint32_t count) {
    char *signs = SP_NEW_ARRAY(im->arena, char, count + 1);
    for (uint32_t i = 0; i < count; i++)
        signs[i] = is_signed(args[i].kind) ? 's' : 'u';
    return named(im, sp_format(im->arena, "gcc:%s:%s", name, signs), result, args, count);
}

// Under -ffast-math, GCC may give another result than IEEE does.
static sp_value *of_floats(importer *im, const formula *f, const char *name,
                           const sp_type *result) {
    return (sp_gcc_has_flag(im, "fast_math") ? sp_gcc_opaque : named)(im, name, result, f->args,
                                                                      f->count);
}

static bool is(const formula *f, const char *codes) {
    return sp_among_words(codes, f->code, strlen(f->code));
}

static sp_value *overflowing(importer *im, const formula *f, sp_value *made) {
    if (f->result.kind == 't')
        sp_gcc_refuse(im, "arithmetic that traps, as under -ftrapv");
    made->flags = f->result.kind == 's' ? SP_NSW : 0;
    return made;
}

static sp_value *as_integer(importer *im, typed operand) {
    const sp_type *word = sp_int_type(im->module, im->module->pointer_bits);
    return operand.kind == 'p'
               ? sp_gcc_reinterpret(im, operand.value,
                                    sp_gcc_lanes_like(im, word, operand.value->type))
               : operand.value;
}

static sp_value *convert(importer *im, typed from, const sp_type *to) {
    if (sp_type_equal(from.value->type, to))
        return from.value;
    from.value = as_integer(im, from);
    return sp_gcc_reinterpret(im, sp_gcc_resize(im, from, sp_gcc_lane(to)->bits), to);
}

static sp_value *compare(importer *im, const formula *f) {
    for (size_t i = 0; f->count == 2 && i < SP_COUNT_OF(comparisons); i++) {
        if (strcmp(f->code, comparisons[i].code) != 0)
            continue;
        typed a = f->args[0], b = f->args[1];
        const sp_type *lanes = sp_gcc_lanes_like(im, sp_int_type(im->module, 1), a.value->type);
        if (a.value->type->kind == SP_TYPE_STRUCT || lanes->lane_count != f->result.ir->lane_count)
            return NULL;
        typed truth = {a.kind == 'f'
                           ? of_floats(im, f, comparisons[i].of_floats, lanes)
                           : sp_gcc_compare(im, comparisons[i].predicate[is_signed(a.kind)],
                                            a.value, convert(im, b, a.value->type)),
                       f->result.kind, NULL};
        return sp_gcc_resize(im, truth, sp_gcc_lane(f->result.ir)->bits);
    }
    return NULL;
}

// An amount that does not fit the value's width must not become one that is in range.
static sp_value *shift_amount(importer *im, typed amount, const sp_type *shifted) {
    uint32_t width = sp_gcc_lane(shifted)->bits;
    const sp_type *own = amount.value->type;
    if (amount.value->op == SP_OP_CONST) {
        sp_u128 bits = sp_const_bits(amount.value);
        return sp_gcc_constant(im, shifted, bits < width ? bits : width);
    }
    if (sp_gcc_lane(own)->bits > width)
        amount.value = EMIT(im, SP_OP_UMIN, own, amount.value, sp_gcc_constant(im, own, width));
    sp_value *fitted = sp_gcc_resize(im, (typed){amount.value, 'u', NULL}, width);
    if (fitted->type->kind == shifted->kind)
        return fitted;
    sp_value *all = sp_gcc_emit(im, SP_OP_BUILD, shifted, shifted->count, NULL);
    for (uint32_t i = 0; i < shifted->count; i++)
        all->args[i] = fitted;
    return all;
}

static sp_value *shift(importer *im, const formula *f) {
    const sp_type *of = f->result.ir;
    sp_value *value = f->args[0].value, *amount = shift_amount(im, f->args[1], of);
    if (is(f, "lrotate_expr rrotate_expr"))
        return EMIT(im, *f->code == 'l' ? SP_OP_FSHL : SP_OP_FSHR, of, value, value, amount);
    sp_op op = *f->code == 'l' ? SP_OP_SHL : is_signed(f->result.kind) ? SP_OP_ASHR : SP_OP_LSHR;
    return EMIT(im, op, of, value, amount);
}

// Null reaches nothing, so GCC's sums that start from it are numbers made into pointers.
static sp_value *advance(importer *im, sp_value *pointer, sp_value *offset) {
    if (pointer->op == SP_OP_CONST && !sp_const_bits(pointer))
        return EMIT(im, SP_OP_INTTOPTR, pointer->type, offset);
    sp_value *made = EMIT(im, SP_OP_PTRADD, pointer->type, pointer, offset);
    made->flags = im->reading.to_refute && im->is_before ? SP_INBOUNDS : 0;
    return made;
}

static sp_value *of_pointers(importer *im, const formula *f) {
    typed a = f->args[0], b = f->args[1];
    if (is(f, "pointer_plus_expr"))
        return advance(im, a.value, sp_gcc_resize(im, b, im->module->pointer_bits));
    if (is(f, "min_expr max_expr"))
        return EMIT(im, SP_OP_SELECT, f->result.ir,
                    sp_gcc_compare(im, is(f, "min_expr") ? SP_ULT : SP_UGT, a.value, b.value),
                    a.value, b.value);
    if (!is(f, "pointer_diff_expr bit_and_expr"))
        return NULL;
    sp_value *x = as_integer(im, a), *y = as_integer(im, b);
    if (is(f, "pointer_diff_expr"))
        return convert(im, (typed){EMIT(im, SP_OP_SUB, x->type, x, y), 's', NULL}, f->result.ir);
    sp_value *masked = EMIT(im, SP_OP_AND, x->type, x, y);
    return EMIT(im, SP_OP_PTRADD, a.value->type, a.value, EMIT(im, SP_OP_SUB, x->type, masked, x));
}

static sp_value *of_one(importer *im, const formula *f) {
    const sp_type *to = f->result.ir;
    typed a = f->args[0];
    bool is_float = a.kind == 'f';
    if (is(f, "paren_expr non_lvalue_expr"))
        return a.value;
    if (is(f, "nop_expr convert_expr") && !is_float)
        return f->result.kind == 'f' ? NULL : convert(im, a, to);
    if (is(f, "nop_expr convert_expr") && f->result.kind == 'f')
        return to->bits == a.value->type->bits
                   ? a.value
                   : of_floats(im, f, to->bits > a.value->type->bits ? "fpext" : "fptrunc", to);
    if (is(f, "float_expr"))
        return of_floats(im, f, is_signed(a.kind) ? "sitofp" : "uitofp", to);
    if (is(f, "fix_trunc_expr"))
        return of_floats(im, f, is_signed(f->result.kind) ? "fptosi" : "fptoui", to);
    if (is_float && is(f, "negate_expr abs_expr"))
        return of_floats(im, f, is(f, "abs_expr") ? "llvm.fabs.f" : "fneg", to);
    if (is_float || a.kind == 'p')
        return NULL;
    if (is(f, "negate_expr"))
        return overflowing(im, f, EMIT(im, SP_OP_SUB, to, sp_gcc_constant(im, to, 0), a.value));
    if (is(f, "abs_expr absu_expr"))
        return is_signed(a.kind) ? overflowing(im, f, EMIT(im, SP_OP_ABS, to, a.value)) : a.value;
    return is(f, "bit_not_expr")
               ? EMIT(im, SP_OP_XOR, to, a.value, sp_gcc_constant(im, to, ~(sp_u128)0))
               : NULL;
}

static sp_value *of_two(importer *im, const formula *f) {
    const sp_type *to = f->result.ir;
    typed a = f->args[0], b = f->args[1];
    if (a.kind == 'p')
        return of_pointers(im, f);
    if (is(f, "lshift_expr rshift_expr lrotate_expr rrotate_expr"))
        return shift(im, f);
    if (is(f, "widen_mult_expr") && a.value->type->lane_count == to->lane_count) {
        sp_value *wide = convert(im, a, to);
        return EMIT(im, SP_OP_MUL, to, wide, convert(im, b, to));
    }
    for (size_t i = 0; i < SP_COUNT_OF(binary); i++) {
        if (strcmp(f->code, binary[i].code) != 0)
            continue;
        if (a.kind == 'f')
            return binary[i].of_floats ? of_floats(im, f, binary[i].of_floats, to) : NULL;
        sp_value *made = EMIT(im, binary[i].op[is_signed(f->result.kind)], to, a.value, b.value);
        made->flags =
            is(f, "exact_div_expr") && im->reading.to_refute && im->is_before ? SP_EXACT : 0;
        if (is(f, "exact_div_expr") && !im->reading.to_refute && to->kind == SP_TYPE_INT) {
            sp_value *fits = sp_gcc_opaque(im, "divides", sp_int_type(im->module, 1), f->args, 2);
            made =
                EMIT(im, SP_OP_SELECT, to, fits, made, sp_gcc_emit(im, SP_OP_POISON, to, 0, NULL));
        }
        return binary[i].may_overflow ? overflowing(im, f, made) : made;
    }
    return NULL;
}

static sp_value *choose(importer *im, const formula *f) {
    sp_value *mask = f->args[0].value;
    if (sp_gcc_lane(mask->type)->bits > 1)
        mask = sp_gcc_compare(im, SP_NE, mask, sp_gcc_constant(im, mask->type, 0));
    return EMIT(im, SP_OP_SELECT, f->result.ir, mask, f->args[1].value, f->args[2].value);
}

static sp_value *by_rule(importer *im, const node *expression, const formula *f);

// GCC lowers these to the same op on each part. A product or a quotient may become a call.
static sp_value *of_complex(importer *im, const node *expression, const formula *f) {
    if (is(f, "paren_expr"))
        return f->args->value;
    if (!is(f, "plus_expr minus_expr negate_expr"))
        return NULL;
    sp_value *halves[2];
    for (uint32_t half = 0; half < 2; half++) {
        typed args[2];
        for (uint32_t i = 0; i < f->count; i++)
            args[i] = (typed){sp_gcc_member(im, f->args[i].value, half), f->args[i].kind, NULL};
        formula part = {f->code, {args->value->type, f->result.kind, NULL}, args, f->count};
        halves[half] = by_rule(im, expression, &part);
    }
    return EMIT(im, SP_OP_BUILD, f->result.ir, halves[0], halves[1]);
}

static sp_value *by_rule(importer *im, const node *expression, const formula *f) {
    sp_value *made = sp_gcc_rearrange(im, expression, f->result.ir, f->args, f->count);
    if (made || !f->count)
        return made;
    if (f->count == 3)
        return is(f, "cond_expr vec_cond_expr") ? choose(im, f) : NULL;
    if (f->args->value->type->kind == SP_TYPE_STRUCT)
        return f->count <= 2 ? of_complex(im, expression, f) : NULL;
    made = compare(im, f);
    return made ? made : f->count == 1 ? of_one(im, f) : f->count == 2 ? of_two(im, f) : NULL;
}

typed sp_gcc_compute(importer *im, const node *expression) {
    formula f = {expression->word, .result = sp_gcc_type(im, NTH(expression, 0))};
    if (!f.result.ir || !f.result.ir->lane_count)
        sp_gcc_refuse(im, sp_format(im->arena, "%s of an aggregate", f.code));
    SP_VEC(typed) args = {0};
    SP_GCC_EACH(it, NTH(expression, 0)->next) {
        typed operand = sp_gcc_value(im, it);
        SP_PUSH(im->arena, args, operand);
    }
    f.args = args.at;
    f.count = args.count;
    sp_value *made = by_rule(im, expression, &f);
    if (!made)
        made = sp_gcc_opaque(im, sp_format(im->arena, "%s:%c", f.code, f.result.kind), f.result.ir,
                             f.args, f.count);
    return (typed){made, f.result.kind, NULL};
}
