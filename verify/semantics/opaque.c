// Ops whose results are not computed. Each is an unknown function of its operands.
#include "verify/semantics/opaque.h"

#include <string.h>

static const char LEAVE_A_CHOICE[] = " nsz reassoc arcp contract afn fmuladd minnum maxnum fmin "
                                     "fmax powi lround llround lrint llrint ",
                  MAKE_NO_NAN[] = " nnan fneg fabs copysign sitofp uitofp select ";

bool sp_e_is_listed(const char *word, size_t length, const char *list) {
    for (const char *at = list; length && (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool has_one_of(const char *name, const char *list) {
    for (const char *word = name; *word; word += strcspn(word, " ."), word += strspn(word, " ."))
        if (sp_e_is_listed(word, strcspn(word, " ."), list))
            return true;
    return false;
}

bool sp_e_makes_choice(const context *c, const char *name, const sp_type *type) {
    if (!c->rules->floats_choose || sp_e_is_listed(name, strcspn(name, " "), " fcmp "))
        return false;
    bool gives_float = false;
    for (uint32_t i = 0; i < type->lane_count; i++)
        gives_float |= type->lanes[i].type->kind == SP_TYPE_FLOAT;
    return has_one_of(name, LEAVE_A_CHOICE) ||
           (gives_float && !sp_grants(c->granted, SP_LOOSE_NAN_BITS) &&
            !has_one_of(name, MAKE_NO_NAN));
}

lane *sp_e_unknown_result(step *s, sp_term token, const sp_type *type, sp_term varies) {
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

value sp_e_opaque(step *s, const value *args, uint32_t count, const char *name) {
    context *c = s->c;
    const sp_value *op = s->op;
    value lanes = sp_e_lane_by_lane(s, args);
    if (lanes)
        return lanes;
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
    if (sp_e_makes_choice(c, name ? name : "", op->type))
        token = sp_e_pair(c, token, sp_c_choose(s, token));
    return sp_e_unknown_result(s, token, op->type, varies);
}
