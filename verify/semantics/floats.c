// Floating point and its kin, one lane at a time ("Floating-Point Semantics", "Fast-Math Flags").
// Signs and constants are exact. The rest is an unknown function, under one name for the ops that
// give the same.
#include <float.h>
#include <math.h>
#include <string.h>

#include "verify/semantics/opaque.h"

static const char LANE_BY_LANE[] =
    " fadd fsub fmul fdiv frem fneg fcmp fpext fptrunc sitofp uitofp fptosi fptoui fma fmuladd "
    "sqrt "
    "fabs copysign floor ceil trunc rint nearbyint round roundeven minnum maxnum minimum maximum "
    "sadd ssub uadd usub scmp ucmp ",
                  GIVE_POISON[] = " nnan ninf nneg ";

// The bits of a predicate's number say when it holds.
static const char *const PREDICATES[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8, ALWAYS = 15, MOST_OPERANDS = 3 };

typedef struct formula {
    const char *name, *rest; // the flags that leave a choice, and the scalar types
    uint32_t predicate, count;
    lane operands[MOST_OPERANDS];
    sp_term negated; // a bit that flips the result's highest
} formula;

static bool is(const formula *f, const char *names) {
    return sp_e_is_listed(f->name, strlen(f->name), names);
}

static formula read_text(context *c, const sp_value *op) {
    const char *word =
        op->text + (strncmp(op->text, "llvm.", strlen("llvm.")) ? 0 : strlen("llvm."));
    char *rest = SP_NEW_ARRAY(c->arena, char, strlen(word) + 2);
    formula f = {sp_strndup(c->arena, word, strcspn(word, " .")), rest, .count = op->arg_count};
    for (word += strlen(f.name); *(word += strspn(word, " ."));) {
        // An intrinsic's name has `v4f32` for a vector, and an instruction's `<4 x float>`.
        word += *word == 'v' ? 1 + strspn(word + 1, "0123456789") : 0;
        size_t length = strcspn(word, " .");
        bool stays = *word != '<' && !sp_e_is_listed(word, length, " x ") &&
                     !sp_e_is_listed(word, length, GIVE_POISON);
        for (uint32_t i = 0; i <= ALWAYS && is(&f, " fcmp "); i++)
            if (length == strlen(PREDICATES[i]) && !strncmp(word, PREDICATES[i], length)) {
                f.predicate = i;
                stays = false;
            }
        if (stays)
            rest = mempcpy(stpcpy(rest, " "), word, length - (word[length - 1] == '>'));
        word += length;
    }
    return f;
}

static sp_term sign_of(sp_terms *t, sp_term bits) {
    return sp_t_extract(t, bits, bits->width - 1, 1);
}

static sp_term with_sign(sp_terms *t, sp_term bits, sp_term sign) {
    return bits->width == 1 ? sign
                            : sp_t_concat(t, sign, sp_t_extract(t, bits, 0, bits->width - 1));
}

// A target may flush a subnormal number, and may choose a NaN's bits.
static bool is_ordinary(double number, uint32_t width) {
    return FLT_EVAL_METHOD == 0 && (width == 32 || width == 64) &&
           (number == 0 || (fabs(number) > (width == 32 ? FLT_MIN : DBL_MIN) &&
                            fabs(number) <= (width == 32 ? FLT_MAX : DBL_MAX)));
}

static bool decode(lane it, double *number) {
    uint64_t word = (uint64_t)it.bits->value;
    float narrow;
    memcpy(&narrow, &(uint32_t){(uint32_t)word}, sizeof narrow);
    memcpy(number, &word, sizeof word);
    *number = it.bits->width == 32 ? narrow : *number;
    return sp_t_is_const(it.bits) && sp_t_is_false(it.varies) &&
           is_ordinary(*number, it.bits->width);
}

// To round twice, first to a double, changes no sum, product or quotient of floats.
static sp_term encode(sp_terms *t, double number, uint32_t width) {
    uint64_t word;
    uint32_t narrow;
    if (!is_ordinary(number, width))
        return NULL;
    memcpy(&word, &number, sizeof word);
    memcpy(&narrow, &(float){width == 32 ? (float)number : 0}, sizeof narrow);
    return sp_t_const(t, width, width == 32 ? narrow : word);
}

// NULL where the result is no known constant.
static sp_term fold(sp_terms *t, const formula *f, uint32_t width) {
    lane first = f->operands[0];
    double a, b;
    sp_i128 whole = is(f, " sitofp ") ? sp_sign_extend(first.bits->value, first.bits->width)
                                      : (sp_i128)first.bits->value;
    if (is(f, " sitofp uitofp ") && sp_t_is_const(first.bits) && sp_t_is_false(first.varies) &&
        first.bits->width <= 64 && sp_e_is_near(whole, DBL_MANT_DIG))
        return encode(t, (double)whole, width);
    if (!decode(first, &a) || !decode(f->operands[f->count > 1], &b))
        return NULL;
    if (is(f, " fcmp "))
        return sp_t_const(t, width, (f->predicate & (a < b ? LESS : a > b ? GREATER : EQUAL)) != 0);
    if (is(f, " fptosi fptoui ") && a >= 0 && a <= INT32_MAX && width >= 32)
        return sp_t_const(t, width, (uint32_t)a);
    return is(f, " fpext fptrunc ")    ? encode(t, a, width)
           : is(f, " fadd ")           ? encode(t, a + b, width)
           : is(f, " fmul ")           ? encode(t, a * b, width)
           : is(f, " fdiv ") && b != 0 ? encode(t, a / b, width)
                                       : NULL;
}

static void normalize(sp_terms *t, formula *f) {
    lane *a = &f->operands[0], *b = &f->operands[1];
    double divisor;
    int exponent;
    if (is(f, " fsub ")) {
        f->name = "fadd";
        b->bits = with_sign(t, b->bits, sp_t_not(t, sign_of(t, b->bits)));
    }
    if (is(f, " fdiv ") && decode(*b, &divisor) && fabs(frexp(divisor, &exponent)) == 0.5 &&
        encode(t, 1 / divisor, b->bits->width)) {
        f->name = "fmul";
        b->bits = encode(t, 1 / divisor, b->bits->width);
    }
    for (lane *it = a; is(f, " fmul fdiv ") && it <= b; it++) {
        f->negated = sp_t_xor(t, f->negated, sign_of(t, it->bits));
        it->bits = with_sign(t, it->bits, sp_t_const(t, 1, 0));
    }
    if (f->predicate & UNORDERED) {
        f->predicate ^= ALWAYS;
        f->negated = sp_t_ones(t, 1);
    }
    uint32_t order = f->predicate & (GREATER | LESS);
    if (order == GREATER ||
        (is(f, " fadd fmul fma fmuladd fcmp ") && order != LESS && a->bits->id > b->bits->id)) {
        f->predicate ^= order == GREATER ? GREATER | LESS : 0;
        lane first = *a;
        *a = *b;
        *b = first;
    }
}

// The operand that the op gives back, but for the bits of a NaN; or NULL.
static const lane *kept_operand(const formula *f) {
    double other;
    for (uint32_t i = 0; i < 2 && is(f, " fadd fmul "); i++)
        if (decode(f->operands[!i], &other) &&
            (is(f, " fmul ") ? other == 1 : other == 0 && signbit(other)))
            return &f->operands[i];
    return NULL;
}

static sp_term name_of(context *c, const formula *f) {
    sp_term token = SP_T_CALL(c->t, "formula", TOKEN_BITS, sp_e_name(c, f->name),
                              sp_e_name(c, f->rest), sp_t_const(c->t, TOKEN_BITS, f->predicate));
    for (const lane *it = f->operands; it < f->operands + f->count; it++)
        token = SP_T_CALL(c->t, "set", TOKEN_BITS, token, it->bits, it->undef);
    return token;
}

// Of the ops themselves, only a conversion to an integer gives poison.
static sp_term broken_flags(step *s, const formula *f) {
    context *c = s->c;
    sp_term poison = sp_t_bool(c->t, false);
    for (const char *word = s->op->text; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (sp_e_is_listed(word, length, GIVE_POISON) ||
            sp_e_is_listed(word, length, " fptosi fptoui "))
            poison = sp_t_or(c->t, poison,
                             SP_T_CALL(c->t, "breaks", SP_BOOL, name_of(c, f),
                                       sp_e_name(c, sp_strndup(c->arena, word, length))));
        word += length;
    }
    return poison;
}

// "denormal-fp-math" may flush a subnormal operand, and in some modes drop its sign.
static bool has_mode(const step *s, const char *word) {
    const sp_func *func = s->frame->func;
    return (func->abi && strstr(func->abi, word)) || (func->kept && strstr(func->kept, word));
}

static lane compute(step *s, formula f, const sp_type *type) {
    context *c = s->c;
    sp_terms *t = c->t;
    sp_term varies = sp_t_bool(t, false), poison = varies;
    for (const lane *it = f.operands; it < f.operands + f.count; it++) {
        varies = sp_t_or(t, varies, it->varies);
        poison = sp_t_or(t, poison, it->poison);
    }
    // A pair of doubles has two signs.
    bool has_sign = !strstr(f.rest, "ppc"),
         is_exact = !sp_e_makes_choice(c, s->op->text, &sp_void_type);
    f.negated = sp_t_const(t, 1, 0);
    if (has_sign && !has_mode(s, "positive") && !has_mode(s, "dynamic"))
        normalize(t, &f);
    sp_term folded = is_exact ? fold(t, &f, type->bits) : NULL, token = name_of(c, &f);
    sp_term gives_nan = SP_T_CALL(t, "gives a NaN", SP_BOOL, token);
    if (!folded && sp_e_makes_choice(c, s->op->text, type))
        token = sp_t_ite(t, is_exact ? gives_nan : sp_t_bool(t, true),
                         sp_e_pair(c, token, sp_c_choose(s, token)), token);
    if (!folded && strstr(s->op->text, " nnan"))
        poison = sp_t_or(t, poison, gives_nan);
    lane result = folded ? sp_e_defined(c, folded) : *sp_e_unknown_result(s, token, type, varies);
    const lane *kept = is(&f, " fneg ") ? f.operands
                       : sp_grants(c->granted, SP_LOOSE_NAN_BITS) && !has_mode(s, "denormal")
                           ? kept_operand(&f)
                           : NULL;
    if (kept && has_sign && is_exact && kept->bits->width == type->bits) {
        result = *kept;
        result.bytes = NULL;
        f.negated = is(&f, " fneg ") ? sp_t_ones(t, 1) : f.negated;
    }
    result.bits = with_sign(t, result.bits, sp_t_xor(t, f.negated, sign_of(t, result.bits)));
    result.poison =
        folded && !is(&f, " uitofp ") ? poison : sp_t_or(t, poison, broken_flags(s, &f));
    return result;
}

value sp_e_lane_by_lane(step *s, const value *args) {
    const sp_value *op = s->op;
    bool fits = s->c->rules->floats_are_named && op->op == SP_OP_OPAQUE && !op->unmodelled &&
                op->text && op->arg_count <= MOST_OPERANDS && !sp_type_has_pointer(op->type);
    for (uint32_t i = 0; fits && i < op->arg_count; i++)
        fits = op->args[i]->type->lane_count == op->type->lane_count &&
               !sp_type_has_pointer(op->args[i]->type);
    formula f = fits ? read_text(s->c, op) : (formula){.name = ""};
    if (!is(&f, LANE_BY_LANE) ||
        f.count < (is(&f, " fadd fsub fmul fdiv fcmp fma fmuladd ") ? 2U : 1U))
        return NULL;
    lane *lanes = sp_e_new_value(s->c, op->type);
    for (uint32_t index = 0; index < op->type->lane_count; index++) {
        for (uint32_t i = 0; i < f.count; i++)
            f.operands[i] = args[i][index];
        lanes[index] = compute(s, f, op->type->lanes[index].type);
    }
    return lanes;
}
