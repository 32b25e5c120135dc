// A pointer without an object, such as one made from an integer, reaches the object that owns its
// address. The owner is an unknown function of the address's root, and a `ptradd` passes it on.
#include "verify/exact/encoder.h"

enum { CHOICE_DEPTH = 6 };

// A pointer without an object reaches one object at all constant offsets from its root.
static sp_term owner(sp_x_side *side, sp_term address) {
    sp_encoder *x = side->x;
    sp_term root = sp_x_root(address);
    if (!root)
        root = address;
    sp_x_key key = {.kind = SP_X_MEMO_OWNER, .a = root};
    sp_term known = sp_x_recall(x, key);
    if (known)
        return known;
    sp_term none = sp_t_const(x->t, SP_OBJECT_BITS, 0);
    sp_term any =
        sp_t_zext(x->t, SP_T_CALL(x->t, "owner", SP_OBJECT_BITS, root), SP_PROVENANCE_BITS);
    // What before has exposed stays within reach in after, which may drop an unused ptrtoint.
    sp_term object = sp_x_object_of(x, sp_x_nameable(x, any, x->sides[SP_X_BEFORE].escaped));
    if (!x->sides[SP_X_BEFORE].func->null_is_valid)
        object = sp_t_ite(x->t, sp_t_is_zero(x->t, root), none, object);
    // Only a constant address can be used before the object that lies there has been exposed.
    return sp_t_is_const(root) ? object : sp_x_remember(x, key, object);
}

sp_sym_value sp_x_rooted(sp_x_side *side, const sp_type *type, sp_sym_value value) {
    sp_terms *t = side->x->t;
    sp_sym_lane *lanes = sp_memdup(&t->arena, value, type->lane_count * sizeof *lanes);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_term bits = lanes[i].bits, root = sp_x_root(bits);
        if (lanes[i].provenance && sp_t_is_false(lanes[i].provenance) && root && root != bits)
            lanes[i].bits = sp_t_node(t, SP_T_OR, bits->width, 0, 2, (sp_term[]){bits, bits});
    }
    return lanes;
}

static bool never_wild(sp_encoder *x, sp_term object, uint32_t depth) {
    if (sp_t_is_false(sp_x_is_foreign(x, object)) || (sp_t_is_const(object) && object->value) ||
        sp_x_recall(x, (sp_x_key){.kind = SP_X_MEMO_NEVER_WILD, .a = object}))
        return true;
    return object->kind == SP_T_ITE && depth && never_wild(x, object->args[1], depth - 1) &&
           never_wild(x, object->args[2], depth - 1);
}

sp_sym_value sp_x_advanced(sp_x_side *side, sp_sym_lane pointer, sp_sym_lane result) {
    sp_encoder *x = side->x;
    sp_term old = sp_x_root(pointer.bits), new = sp_x_root(result.bits);
    bool from_null = sp_t_is_false(pointer.bits) && !sp_t_is_false(result.bits);
    if ((old != new || from_null) &&
        !never_wild(x, sp_x_object_of(x, pointer.provenance), CHOICE_DEPTH)) {
        // An offset from a constant is not the pointer that the same number would make.
        if (!old) {
            sp_term args[] = {result.bits, sp_t_or(x->t, result.bits, pointer.bits)};
            new = result.bits = sp_t_node(x->t, SP_T_AND, x->width, 0, 2, args);
        }
        sp_x_key key = {.kind = SP_X_MEMO_OWNER, .a = new};
        if (new && !sp_x_recall(x, key))
            sp_x_remember(x, key, owner(side, pointer.bits));
    }
    return sp_memdup(&x->t->arena, &result, sizeof result);
}

sp_term sp_x_target(sp_x_side *side, sp_sym_lane pointer) {
    sp_encoder *x = side->x;
    sp_term object = sp_x_object_of(x, pointer.provenance);
    if (never_wild(x, object, CHOICE_DEPTH))
        return object;
    return sp_t_ite(x->t, sp_t_is_zero(x->t, object), owner(side, pointer.bits), object);
}
