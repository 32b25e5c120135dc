// Where objects lie. An object's address and size are unknown functions of its number.
#include "core/ir/spaces.h"
#include "verify/symbolic/symbolic.h"

bool sp_sym_has_objects(const sp_symbolic *s, const sp_type *pointer) {
    return pointer->bits == s->module->pointer_bits && !sp_null_is_valid_in(pointer->space);
}

sp_term sp_sym_tag(sp_symbolic *s, sp_term provenance) {
    return sp_t_extract(s->t, provenance, SP_OBJECT_BITS, SP_TAG_BITS);
}

static sp_term base_of(sp_symbolic *s, sp_term object) {
    return SP_T_CALL(s->t, "base", s->module->pointer_bits, object);
}

// No object is as large as half of the address space.
static sp_term unknown_size(sp_symbolic *s, sp_term object) {
    uint32_t width = s->module->pointer_bits;
    return sp_t_zext(s->t, SP_T_CALL(s->t, "size", width - 1, object), width);
}

static void add_axioms(sp_symbolic *s, sp_term object, sp_term size) {
    sp_terms *t = s->t;
    sp_term base = base_of(s, object);
    sp_term nothing = sp_t_is_zero(t, object);
    SP_PUSH(&t->arena, s->axioms, sp_t_ule(t, base, sp_t_not(t, size)));
    SP_PUSH(&t->arena, s->axioms, sp_t_implies(t, nothing, sp_t_is_zero(t, size)));
    if (!s->null_is_valid)
        SP_PUSH(&t->arena, s->axioms, sp_t_eq(t, nothing, sp_t_is_zero(t, base)));
    *sp_map_slot(&t->arena, &s->sizes, &object->id, sizeof object->id) = (void *)size;
}

static sp_term size_of(sp_symbolic *s, sp_term object) {
    sp_term size = sp_map_get(&s->sizes, &object->id, sizeof object->id);
    if (!size)
        add_axioms(s, object, size = unknown_size(s, object));
    return size;
}

sp_term sp_sym_target(sp_symbolic *s, sp_sym_lane pointer) {
    sp_terms *t = s->t;
    sp_term own = sp_t_extract(t, pointer.provenance, 0, SP_OBJECT_BITS);
    sp_term lost = sp_t_is_zero(t, own);
    if (!s->null_is_valid)
        lost = sp_t_and(t, lost, sp_t_nonzero(t, pointer.bits));
    return sp_t_ite(t, lost, SP_T_CALL(t, "owner", SP_OBJECT_BITS, pointer.bits), own);
}

sp_term sp_sym_inside(sp_symbolic *s, sp_term object, sp_term address, sp_term length) {
    sp_terms *t = s->t;
    sp_term size = size_of(s, object);
    sp_term offset = sp_t_sub(t, address, base_of(s, object));
    // The offset is compared first, so the sum cannot wrap.
    return SP_T_ALL(t, sp_t_sle(t, sp_t_const(t, length->width, 0), length),
                    sp_t_sle(t, sp_t_const(t, offset->width, 0), offset),
                    sp_t_ule(t, sp_t_add(t, offset, length), size));
}
