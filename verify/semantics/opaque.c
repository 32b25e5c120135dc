// Ops whose results are not computed: floating point ("Floating-Point Semantics", "Fast-Math
// Flags") and whatever else a name stands for. Each is an unknown function of its operands.
#include <string.h>

#include "verify/semantics/semantics.h"

// Each list has a space around every word.
static const char LANE_BY_LANE[] =
    " fadd fsub fmul fdiv frem fneg fcmp fpext fptrunc sitofp uitofp fptosi fptoui ",
                  COMMUTE[] = " fadd fmul ", GIVE_POISON[] = " nnan ninf nneg ",
                  LEAVE_A_CHOICE[] = " nsz reassoc arcp contract afn fmuladd minnum maxnum fmin "
                                     "fmax powi lround llround lrint llrint ",
                  MAKE_NO_NAN[] = " nnan fneg fabs copysign sitofp uitofp select ";

static bool is_listed(const char *word, size_t length, const char *list) {
    for (const char *at = list; length && (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool starts_with_one_of(const char *name, const char *list) {
    return is_listed(name, strcspn(name, " "), list);
}

static bool has_one_of(const char *name, const char *list) {
    for (const char *word = name; *word; word += strcspn(word, " ."), word += strspn(word, " ."))
        if (is_listed(word, strcspn(word, " ."), list))
            return true;
    return false;
}

// Whether the result may differ on equal operands: by the sign of a zero, by a fast-math flag, or
// in the bits of a NaN ("Behavior of Floating-Point NaN values").
static bool makes_choice(const context *c, const char *name, const sp_type *type) {
    if (!c->is_llvm || starts_with_one_of(name, " fcmp "))
        return false;
    bool gives_float = false;
    for (uint32_t i = 0; i < type->lane_count; i++)
        gives_float |= type->lanes[i].type->kind == SP_TYPE_FLOAT;
    return has_one_of(name, LEAVE_A_CHOICE) ||
           (gives_float && !sp_grants(c->granted, SP_LOOSE_NAN_BITS) &&
            !has_one_of(name, MAKE_NO_NAN));
}

static lane *unknown_result(step *s, sp_term token, const sp_type *type, sp_term varies) {
    context *c = s->c;
    lane *lanes = (lane *)sp_e_unknown(c, "opaque", token, type, s->escapes->readable);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lanes[i].undef =
            sp_t_ite(c->t, varies, lanes[i].undef, sp_t_const(c->t, lanes[i].bits->width, 0));
        lanes[i].varies = sp_t_and(c->t, varies, lanes[i].varies);
        lanes[i].mixed = !sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE);
    }
    return lanes;
}

// The name of the op on one lane, without the flags that only give poison.
static const char *scalar_name(context *c, const char *name) {
    char *plain = sp_strdup(c->arena, name), *end = plain;
    for (const char *word = name; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (*word != '<' && !is_listed(word, length, " x ") &&
            !is_listed(word, length, GIVE_POISON)) {
            end = mempcpy(end, word, length - (word[length - 1] == '>'));
            *end++ = word[length] ? ' ' : 0;
        }
        word += length;
    }
    return plain;
}

static lane arithmetic(step *s, const value *args, uint32_t index, const char *plain) {
    context *c = s->c;
    const sp_value *op = s->op;
    const sp_type *type = op->type->lanes[index].type;
    sp_term token = sp_e_name(c, plain), varies = sp_t_bool(c->t, false), poison = varies;
    bool swapped = op->arg_count == 2 && starts_with_one_of(plain, COMMUTE) &&
                   args[0][index].bits->id > args[1][index].bits->id;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        lane it = args[swapped ? !i : i][index];
        token = SP_T_CALL(c->t, "set", TOKEN_BITS, token, it.bits, it.undef);
        varies = sp_t_or(c->t, varies, it.varies);
        poison = sp_t_or(c->t, poison, it.poison);
    }
    // Of these, only a conversion to an integer gives poison by itself.
    if (starts_with_one_of(plain, " fptosi fptoui "))
        poison = sp_t_or(c->t, poison, SP_T_CALL(c->t, "breaks", SP_BOOL, token, token));
    for (const char *word = op->text; *word; word += strcspn(word, " "), word += strspn(word, " "))
        if (is_listed(word, strcspn(word, " "), GIVE_POISON))
            poison =
                sp_t_or(c->t, poison,
                        SP_T_CALL(c->t, "breaks", SP_BOOL, token,
                                  sp_e_name(c, sp_strndup(c->arena, word, strcspn(word, " ")))));
    if (makes_choice(c, plain, type))
        token = sp_e_pair(c, token, sp_c_choose(s, token));
    lane result = *unknown_result(s, token, type, varies);
    result.poison = poison;
    return result;
}

static bool is_arithmetic(const context *c, const sp_value *op) {
    bool is = c->is_llvm && op->op == SP_OP_OPAQUE && !op->unmodelled && op->text &&
              starts_with_one_of(op->text, LANE_BY_LANE) && !sp_type_has_pointer(op->type);
    for (uint32_t i = 0; is && i < op->arg_count; i++)
        is = op->args[i]->type->lane_count == op->type->lane_count &&
             !sp_type_has_pointer(op->args[i]->type);
    return is;
}

value sp_e_opaque(step *s, const value *args, uint32_t count, const char *name) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (is_arithmetic(c, op)) {
        const char *plain = scalar_name(c, name);
        lane *lanes = sp_e_new_value(c, op->type);
        for (uint32_t i = 0; i < op->type->lane_count; i++)
            lanes[i] = arithmetic(s, args, i, plain);
        return lanes;
    }
    sp_term token = sp_e_pair(c, sp_e_name(c, name), sp_e_name(c, op->unmodelled));
    token = sp_e_pair(
        c, token,
        sp_t_const(c->t, 128, (sp_u128)op->aux << 64 | (uint64_t)op->flags << 32 | op->op));
    sp_term varies = sp_t_bool(c->t, op->unmodelled);
    for (uint32_t i = 0; i < count; i++) {
        const sp_type *type = op->op == SP_OP_PHI ? op->type : op->args[i]->type;
        token = sp_e_with_value(c, token, type, args[i]);
        sp_e_escape_value(s, type, args[i]);
        for (uint32_t j = 0; j < type->lane_count; j++)
            varies = sp_t_or(c->t, varies, args[i][j].varies);
    }
    if (makes_choice(c, name ? name : "", op->type))
        token = sp_e_pair(c, token, sp_c_choose(s, token));
    return unknown_result(s, token, op->type, varies);
}
