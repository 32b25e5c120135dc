// Objects: their numbers, addresses and sizes, and which of them a pointer can name. The shape of
// a term often shows that it cannot name an object, and the test then folds to false.
#include "verify/exact/encoder.h"

enum { FOREIGN = 1, CANDIDATE_BITS = 63 };

// A margin below half of the address space, so that small offsets never wrap.
sp_term sp_x_largest_size(sp_encoder *x) {
    uint64_t half = UINT64_C(1) << (x->width - 1);
    return sp_x_word(x, half - (half >> 12) - 1);
}

static void assume(sp_encoder *x, sp_term axiom) {
    if (!sp_t_is_true(axiom))
        SP_PUSH(&x->t->arena, x->axioms, axiom);
}

uint32_t sp_x_new_object(sp_encoder *x, sp_x_object_kind kind, const sp_value *op, uint64_t align) {
    sp_terms *t = x->t;
    uint32_t zeros = align > 1 ? (uint32_t)__builtin_ctzll(align) : 0;
    if (x->objects.count == SP_X_MADE || zeros + 2 > x->width) {
        sp_x_stop(x, "there are too many objects, or one is aligned too far");
        zeros = 0;
    }
    sp_term base = sp_t_var(t, "base", x->width - zeros);
    sp_x_object object = {.kind = kind,
                          .number = sp_t_const(t, SP_OBJECT_BITS, SP_X_MADE | x->objects.count),
                          .base = zeros ? sp_t_concat(t, base, sp_t_const(t, zeros, 0)) : base,
                          .align = UINT64_C(1) << zeros,
                          .op = op};
    if (kind != SP_X_NOALIAS || !x->sides[SP_X_BEFORE].func->null_is_valid)
        assume(x, sp_t_nonzero(t, base));
    SP_PUSH(&t->arena, x->objects, object);
    return x->objects.count - 1;
}

// The size is cut to the largest, so that no size makes the axioms contradict each other.
void sp_x_set_size(sp_x_side *side, uint32_t object, sp_term size) {
    sp_encoder *x = side->x;
    sp_term largest = sp_x_largest_size(x);
    size = sp_t_ite(x->t, sp_t_ult(x->t, largest, size), largest, size);
    x->objects.at[object].size[side->index] = size;
    assume(x, sp_t_ule(x->t, x->objects.at[object].base, sp_t_not(x->t, size)));
}

uint32_t sp_x_new_noalias(sp_encoder *x, const sp_value *op) {
    uint32_t object = sp_x_new_object(x, SP_X_NOALIAS, op, 1);
    sp_term size = sp_t_var(x->t, "size", x->width);
    assume(x, sp_t_ule(x->t, size, sp_x_largest_size(x)));
    assume(x, sp_t_ule(x->t, x->objects.at[object].base, sp_t_not(x->t, size)));
    x->objects.at[object].size[SP_X_BEFORE] = x->objects.at[object].size[SP_X_AFTER] = size;
    return object;
}

sp_sym_lane sp_x_pointer_to(sp_x_side *side, uint32_t object) {
    const sp_x_object *made = &side->x->objects.at[object];
    return sp_sym_defined(&side->symbolic, made->base,
                          sp_t_zext(side->x->t, made->number, SP_PROVENANCE_BITS));
}

sp_term sp_x_object_of(sp_encoder *x, sp_term provenance) {
    if (provenance->kind != SP_T_ITE)
        return sp_t_extract(x->t, provenance, 0, SP_OBJECT_BITS);
    sp_x_key key = {.kind = SP_X_MEMO_OBJECT, .a = provenance};
    sp_term known = sp_x_recall(x, key);
    if (known)
        return known;
    sp_term then = sp_x_object_of(x, provenance->args[1]);
    sp_term otherwise = sp_x_object_of(x, provenance->args[2]);
    return sp_x_remember(x, key, sp_t_ite(x->t, provenance->args[0], then, otherwise));
}

static uint64_t candidate(uint32_t made) {
    return UINT64_C(2) << made % CANDIDATE_BITS;
}

// A set that has at least the objects that the term can name.
static uint64_t candidates(sp_encoder *x, sp_term object) {
    if (sp_t_is_const(object))
        return object->value & SP_X_MADE ? candidate((uint32_t)object->value - SP_X_MADE) : FOREIGN;
    if (object->kind != SP_T_ITE)
        return sp_t_is_false(sp_t_extract(x->t, object, SP_OBJECT_BITS - 1, 1)) ? FOREIGN
                                                                                : UINT64_MAX;
    sp_x_key key = {.kind = SP_X_MEMO_CANDIDATES, .a = object};
    const uint64_t *known = sp_x_recall(x, key);
    if (known)
        return *known;
    uint64_t set = candidates(x, object->args[1]) | candidates(x, object->args[2]);
    sp_x_remember(x, key, sp_memdup(&x->t->arena, &set, sizeof set));
    return set;
}

sp_term sp_x_same_object(sp_encoder *x, sp_term a, sp_term b) {
    return candidates(x, a) & candidates(x, b) ? sp_t_eq(x->t, a, b) : sp_x_false(x);
}

sp_term sp_x_is_object(sp_encoder *x, sp_term object, uint32_t made) {
    return sp_x_same_object(x, object, x->objects.at[made].number);
}

sp_term sp_x_is_foreign(sp_encoder *x, sp_term object) {
    uint64_t set = candidates(x, object);
    if (set == FOREIGN || !(set & FOREIGN))
        return sp_t_bool(x->t, set == FOREIGN);
    return sp_t_is_zero(x->t, sp_t_extract(x->t, object, SP_OBJECT_BITS - 1, 1));
}

sp_term sp_x_is_kind(sp_encoder *x, sp_term object, sp_x_object_kind kind) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < x->objects.count; i++)
        if (x->objects.at[i].kind == kind)
            any = sp_t_or(x->t, any, sp_x_is_object(x, object, i));
    return any;
}

sp_term sp_x_is_on_stack(sp_encoder *x, sp_term object) {
    return sp_t_or(x->t, sp_x_is_kind(x, object, SP_X_LOCAL), sp_x_is_kind(x, object, SP_X_BYVAL));
}

sp_term sp_x_read_only(sp_encoder *x, sp_term object) {
    const sp_global *global = sp_x_global_of(x, object);
    if (global)
        return sp_t_bool(x->t, global->flags & (SP_GLOBAL_CONSTANT | SP_GLOBAL_FUNCTION));
    sp_term callers =
        sp_t_or(x->t, sp_x_is_foreign(x, object), sp_x_is_kind(x, object, SP_X_NOALIAS));
    return sp_t_and(x->t, callers, SP_T_CALL(x->t, "read only", SP_BOOL, object));
}

static void mention(sp_encoder *x, sp_term object, sp_term base, sp_term size) {
    sp_terms *t = x->t;
    sp_x_key key = {.kind = SP_X_MEMO_AXIOMS, .a = object};
    if (sp_x_recall(x, key))
        return;
    sp_x_remember(x, key, object);
    SP_PUSH(&t->arena, x->foreign, object);
    sp_term nothing = sp_t_is_zero(t, object);
    assume(x, sp_t_ule(t, size, sp_x_largest_size(x)));
    assume(x, sp_t_ule(t, base, sp_t_not(t, size)));
    assume(x, sp_t_implies(t, nothing, sp_t_and(t, sp_t_is_zero(t, size), sp_t_is_zero(t, base))));
    if (!x->sides[SP_X_BEFORE].func->null_is_valid)
        assume(x, sp_t_or(t, nothing, sp_t_nonzero(t, base)));
}

static sp_term foreign_size(sp_encoder *x, sp_term object) {
    return sp_t_zext(x->t, SP_T_CALL(x->t, "size", x->width - 1, object), x->width);
}

// No object at all has neither an address nor a size, which the solver need not be asked.
static bool may_be_outside(sp_encoder *x, sp_term object) {
    return candidates(x, object) & FOREIGN && !sp_t_is_false(object);
}

sp_term sp_x_base(sp_encoder *x, sp_term object) {
    sp_term base = NULL;
    if (may_be_outside(x, object)) {
        base = SP_T_CALL(x->t, "base", x->width, object);
        mention(x, object, base, foreign_size(x, object));
    }
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_term is = sp_x_is_object(x, object, i);
        if (!sp_t_is_false(is))
            base = base ? sp_t_ite(x->t, is, x->objects.at[i].base, base) : x->objects.at[i].base;
    }
    return base ? base : sp_x_word(x, 0);
}

sp_term sp_x_size(sp_x_side *side, sp_term object) {
    sp_encoder *x = side->x;
    sp_term size = may_be_outside(x, object) ? foreign_size(x, object) : NULL;
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_term is = sp_x_is_object(x, object, i), own = x->objects.at[i].size[side->index];
        if (sp_t_is_false(is))
            continue;
        if (!own)
            own = sp_x_word(x, 0);
        size = size ? sp_t_ite(x->t, is, own, size) : own;
    }
    return size ? size : sp_x_word(x, 0);
}
