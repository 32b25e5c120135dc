// Lanes, and what it means for one to refine another ("Poison Values", "Undefined Values").
#include <string.h>

#include "verify/semantics/semantics.h"

uint32_t sp_e_new_origin(context *c) {
    uint32_t index = c->origins.count;
    SP_PUSH(c->arena, c->origins, (origin){.alone = sp_one_origin(&c->sets, index)});
    if (index != HIDDEN)
        c->all = sp_origins_or(&c->sets, c->all, c->origins.at[index].alone);
    return index;
}

bool sp_e_may_alias(const context *c, const origins *a, const origins *b) {
    return sp_origins_meet(a, b) || (sp_origins_meet(a, c->wild) && sp_origins_meet(b, c->outer)) ||
           (sp_origins_meet(b, c->wild) && sp_origins_meet(a, c->outer));
}

lane *sp_e_new_value(context *c, const sp_type *type) {
    return SP_NEW_ARRAY(c->arena, lane, type->lane_count);
}

lane sp_e_defined(context *c, sp_term bits) {
    sp_term no = sp_t_bool(c->t, false);
    return (lane){
        .bits = bits, .undef = sp_t_const(c->t, bits->width, 0), .varies = no, .poison = no};
}

lane sp_e_pointer(context *c, sp_term address, sp_term object, const origins *from) {
    lane pointer = sp_e_defined(c, address);
    pointer.object = object;
    pointer.origins = from;
    return pointer;
}

value sp_e_unknown(context *c, const char *name, sp_term token, const sp_type *type,
                   const origins *from) {
    sp_terms *t = c->t;
    lane *lanes = sp_e_new_value(c, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_type *scalar = type->lanes[i].type;
        sp_term index = sp_t_const(t, TOKEN_BITS, i);
        sp_term bits = SP_T_CALL(t, name, scalar->bits, token, index);
        lane *it = &lanes[i];
        *it = scalar->kind == SP_TYPE_PTR
                  ? sp_e_pointer(c, bits, SP_T_CALL(t, "object", SP_PROVENANCE_BITS, token, index),
                                 from)
                  : sp_e_defined(c, bits);
        if (c->rules->has_vague_inputs) {
            it->poison = SP_T_CALL(t, "poison", SP_BOOL, token, index);
            it->undef = SP_T_CALL(t, "undef", scalar->bits, token, index);
            it->varies = sp_t_nonzero(t, it->undef);
        }
    }
    return lanes;
}

lane sp_e_choose(context *c, sp_term condition, lane then, lane otherwise) {
    sp_terms *t = c->t;
    if (sp_t_is_const(condition))
        return condition->value ? then : otherwise;
    lane chosen = {sp_t_ite(t, condition, then.bits, otherwise.bits),
                   sp_t_ite(t, condition, then.undef, otherwise.undef),
                   sp_t_ite(t, condition, then.varies, otherwise.varies),
                   sp_t_ite(t, condition, then.poison, otherwise.poison),
                   then.object ? sp_t_ite(t, condition, then.object, otherwise.object) : NULL,
                   then.object ? sp_origins_or(&c->sets, then.origins, otherwise.origins) : NULL,
                   then.mixed || otherwise.mixed,
                   NULL};
    return sp_e_choose_bytes(c, chosen, condition, then, otherwise);
}

// Where an input's undef may be used twice, all of its uses pick the same, so it has no other
// member.
sp_term sp_e_other_member(context *c, lane it, sp_term named) {
    if (sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE) && !it.mixed)
        return sp_t_bool(c->t, false);
    return sp_t_and(c->t, it.varies,
                    SP_T_CALL(c->t, "of another member", SP_BOOL, named, it.bits, it.undef));
}

sp_term sp_e_ill_defined(context *c, lane it) {
    return sp_t_or(c->t, it.poison, it.varies);
}

void sp_e_require_defined(step *s, lane it) {
    sp_c_require(s, sp_t_not(s->t, sp_e_ill_defined(s->c, it)));
}

sp_term sp_e_refines(context *c, lane src, lane tgt) {
    sp_terms *t = c->t;
    if (src.bits->width != tgt.bits->width || !src.object != !tgt.object)
        return sp_t_bool(t, false);
    sp_term agrees = sp_t_eq(t, src.bits, tgt.bits), all_free = sp_t_bool(t, false);
    if (src.undef != tgt.undef)
        agrees = sp_t_and(t, agrees, sp_t_not(t, tgt.varies));
    if (!sp_t_is_false(src.undef) && !sp_t_is_true(agrees)) {
        sp_term fixed = sp_t_not(t, src.undef);
        all_free = sp_t_is_zero(t, fixed);
        agrees = sp_t_or(
            t, agrees,
            SP_T_ALL(t, sp_t_is_zero(t, sp_t_and(t, tgt.undef, fixed)),
                     sp_t_eq(t, sp_t_and(t, src.bits, fixed), sp_t_and(t, tgt.bits, fixed))));
    }
    if (src.object != tgt.object) {
        sp_term same = sp_t_eq(t, src.object, tgt.object);
        sp_term is_cast = sp_t_and(t, sp_t_eq(t, src.object, sp_e_owner(c, src.bits, false)),
                                   sp_t_eq(t, tgt.object, sp_e_owner(c, tgt.bits, true)));
        agrees =
            sp_t_and(t, agrees, SP_T_ANY(t, same, all_free, is_cast, sp_e_made_of(c, tgt, src)));
    }
    if (src.poison != tgt.poison)
        agrees = sp_t_and(t, agrees, sp_t_not(t, tgt.poison));
    if (sp_grants(c->granted, SP_LOOSE_UNINIT_TO_POISON))
        agrees = sp_t_or(t, agrees, all_free);
    return sp_t_or(t, src.poison, agrees);
}

sp_term sp_e_name(context *c, const char *text) {
    text = text ? text : "";
    void **slot = sp_map_slot(c->arena, &c->names, text, strlen(text));
    if (!*slot)
        *slot = (void *)sp_t_var(c->t, "name", TOKEN_BITS);
    return *slot;
}

sp_term sp_e_pair(context *c, sp_term a, sp_term b) {
    return SP_T_CALL(c->t, "pair", TOKEN_BITS, a, b);
}

sp_term sp_e_with_value(context *c, sp_term name, const sp_type *type, value operand) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        name = SP_T_CALL(c->t, "operand", TOKEN_BITS, name, operand[i].bits, operand[i].undef,
                         operand[i].poison, operand[i].object ? operand[i].object : name);
    return name;
}

sp_term sp_e_word(context *c, uint64_t number) {
    return sp_t_const(c->t, c->width, number);
}
