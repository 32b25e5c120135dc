// A pointer without an object, such as one made from an integer, reaches the object that owns its
// address. The owner is an unknown function of the address's root, and a `ptradd` passes it on.
#include "verify/exact/encoder.h"

enum { CHOICE_DEPTH = 6 };

static sp_x_key owner_key(sp_term root) {
    return (sp_x_key){.kind = SP_X_MEMO_OWNER, .a = root};
}

// A foreign object, or one that has escaped by now.
static sp_term present_owner(sp_encoder *x, sp_term root) {
    sp_term none = sp_t_const(x->t, SP_OBJECT_BITS, 0);
    sp_term any =
        sp_t_zext(x->t, SP_T_CALL(x->t, "owner", SP_OBJECT_BITS, root), SP_PROVENANCE_BITS);
    // What before has exposed stays within reach in after, which may drop an unused ptrtoint.
    sp_term object = sp_x_object_of(x, sp_x_nameable(x, any, x->sides[SP_X_BEFORE].escaped));
    if (!x->sides[SP_X_BEFORE].func->null_is_valid)
        object = sp_t_ite(x->t, sp_t_is_zero(x->t, root), none, object);
    return object;
}

// It is one object at all constant offsets from a root. A constant address is looked up each time.
static sp_term owner(sp_encoder *x, sp_term address) {
    sp_term root = sp_x_root(address);
    if (!root)
        return present_owner(x, address);
    sp_term known = sp_x_recall(x, owner_key(root));
    return known ? known : sp_x_remember(x, owner_key(root), present_owner(x, root));
}

sp_sym_value sp_x_rooted(sp_x_side *side, const sp_type *type, sp_sym_value value) {
    sp_encoder *x = side->x;
    sp_sym_lane *lanes = sp_memdup(&x->t->arena, value, type->lane_count * sizeof *lanes);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_term bits = lanes[i].bits;
        if (!lanes[i].provenance || !sp_t_is_false(lanes[i].provenance))
            continue;
        // A sum of integers is not the pointer that a `ptradd` of the same two would make.
        if (bits->kind == SP_T_ADD)
            bits = lanes[i].bits =
                sp_t_node(x->t, SP_T_OR, bits->width, 0, 2, (sp_term[]){bits, bits});
        sp_term known = side->index == SP_X_BEFORE ? sp_x_recall(x, owner_key(bits)) : NULL;
        if (known && known != present_owner(x, bits))
            sp_x_gap(x, "one integer is made a pointer before and after an object escapes");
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
        sp_term object = owner(x, pointer.bits);
        sp_term taken = new ? sp_x_recall(x, owner_key(new)) : NULL;
        // Another pointer may have this address too: a constant, or the same sum from another
        // start.
        if (!old || (taken && taken != object)) {
            sp_term args[] = {result.bits, sp_t_or(x->t, result.bits, pointer.bits)};
            new = result.bits = sp_t_node(x->t, SP_T_AND, x->width, 0, 2, args);
        }
        if (new && !sp_x_recall(x, owner_key(new)))
            sp_x_remember(x, owner_key(new), object);
    }
    return sp_memdup(&x->t->arena, &result, sizeof result);
}

sp_term sp_x_target(sp_x_side *side, sp_sym_lane pointer) {
    sp_encoder *x = side->x;
    sp_term object = sp_x_object_of(x, pointer.provenance);
    if (never_wild(x, object, CHOICE_DEPTH))
        return object;
    return sp_t_ite(x->t, sp_t_is_zero(x->t, object), owner(x, pointer.bits), object);
}
