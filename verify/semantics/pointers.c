// Objects' bounds ("Allocated Objects"), what a pointer may be used for ("Pointer Aliasing Rules"),
// and who else can reach an object ("Pointer Capture").
#include "verify/semantics/semantics.h"

sp_term sp_e_split(sp_term address, sp_i128 *offset) {
    bool is_sum = address->kind == SP_T_ADD && sp_t_is_const(address->args[1]);
    sp_term constant = is_sum ? address->args[1] : sp_t_is_const(address) ? address : NULL;
    *offset = constant ? sp_sign_extend(constant->value, address->width) : 0;
    return is_sum ? address->args[0] : constant ? NULL : address;
}

// Offsets this small can be added up, and compared, without wrapping.
bool sp_e_is_near(sp_i128 offset, uint32_t width) {
    sp_i128 limit = (sp_i128)1 << (width > 64 ? 60 : width > 4 ? width - 4 : 0);
    return -limit <= offset && offset < limit;
}

sp_term sp_e_base(context *c, sp_term address, int64_t *offset) {
    sp_i128 whole;
    sp_term base = sp_e_split(address, &whole);
    uint32_t width = address->width > 64 ? 61 : address->width > 4 ? address->width - 3 : 1;
    *offset = (int64_t)sp_sign_extend((sp_u128)whole, width);
    return base && *offset == whole ? base : sp_t_offset(c->t, address, -*offset);
}

sp_term sp_e_owner(context *c, sp_term address, bool is_cast) {
    return sp_t_ite(c->t, sp_t_is_zero(c->t, address), sp_t_const(c->t, SP_PROVENANCE_BITS, 0),
                    SP_T_CALL(c->t,
                              is_cast && c->rules->casts_pick_objects ? "exposed owner" : "owner",
                              SP_PROVENANCE_BITS, address));
}

const origin *sp_e_known_object(const context *c, const origins *from) {
    uint32_t only = sp_only_origin(from);
    return only != NO_ORIGIN && c->origins.at[only].pointer ? &c->origins.at[only] : NULL;
}

// One fact for each low bit of the base, so that those of other offsets follow with no solver.
sp_term sp_e_aligned(context *c, sp_term address, uint64_t align) {
    sp_terms *t = c->t;
    int64_t offset;
    sp_term base = sp_e_base(c, address, &offset), all = sp_t_bool(t, true);
    for (uint32_t bit = 0; bit < address->width && UINT64_C(1) << bit < align; bit++) {
        sp_term clear = sp_t_is_zero(t, sp_t_extract(t, base, bit, 1));
        all = sp_t_and(t, all, -(uint64_t)offset >> bit & 1 ? sp_t_not(t, clear) : clear);
    }
    return all;
}

static sp_term start_of(context *c, sp_term object) {
    return SP_T_CALL(c->t, "start", c->width, object);
}

// No object takes half of the address space.
sp_term sp_e_size_of(context *c, sp_term object) {
    return sp_t_zext(c->t, SP_T_CALL(c->t, "size", c->width - 1, object), c->width);
}

sp_term sp_e_object_fits(context *c, sp_term object) {
    sp_terms *t = c->t;
    sp_term start = start_of(c, object), size = sp_e_size_of(c, object);
    return sp_t_and(t, sp_t_ule(t, start, sp_t_not(t, size)),
                    SP_T_ANY(t, sp_t_bool(t, c->null_may_be_valid), sp_t_nonzero(t, start),
                             sp_t_is_zero(t, size)));
}

// A pointer of one origin may still be null, or have been made from poison.
static const origin *surely_into(const context *c, const origins *from, sp_term object) {
    const origin *known = sp_e_known_object(c, from);
    return known && known->pointer->object == object && known->exact_size ? known : NULL;
}

sp_term sp_e_inside(context *c, region bytes) {
    sp_terms *t = c->t;
    const origin *known = surely_into(c, bytes.origins, bytes.object);
    sp_term size = known ? known->size : sp_e_size_of(c, bytes.object);
    sp_term offset =
        sp_t_sub(t, bytes.address, known ? known->pointer->bits : start_of(c, bytes.object));
    return sp_t_and(t, sp_t_ule(t, bytes.length, size),
                    sp_t_ule(t, offset, sp_t_sub(t, size, bytes.length)));
}

sp_term sp_e_disjoint(context *c, region a, region b) {
    sp_terms *t = c->t;
    sp_term ahead = sp_t_sub(t, b.address, a.address);
    return sp_t_and(t, sp_t_ule(t, a.length, ahead),
                    sp_t_or(t, sp_t_is_zero(t, b.length),
                            sp_t_and(t, sp_t_nonzero(t, ahead),
                                     sp_t_ule(t, ahead, sp_t_sub(t, sp_e_word(c, 0), b.length)))));
}

// Whether the address is in the pointer's object, or at its end.
sp_term sp_e_within(context *c, lane pointer, sp_term address) {
    if (address->width == c->width && surely_into(c, pointer.origins, pointer.object))
        return sp_e_inside(
            c, (region){pointer.origins, pointer.object, address, sp_e_word(c, 0), false});
    return SP_T_CALL(c->t, "within", SP_BOOL, pointer.object, address);
}

bool sp_e_is_within(const context *c, sp_term atom) {
    return atom->kind == SP_T_APPLY && atom->arg_count == 2 && atom->width == SP_BOOL &&
           atom->args[0]->width == SP_PROVENANCE_BITS && atom->args[1]->width == c->width &&
           atom == SP_T_CALL(c->t, "within", SP_BOOL, atom->args[0], atom->args[1]);
}

// Live objects do not overlap, but for constants that the linker may merge.
void sp_e_tell_apart(step *s, lane a, lane b) {
    context *c = s->c;
    const origin *objects[] = {surely_into(c, a.origins, a.object),
                               surely_into(c, b.origins, b.object)};
    if (!objects[0] || !objects[1] || objects[0] == objects[1] || a.bits->width != c->width ||
        (objects[0]->global && objects[1]->global &&
         (objects[0]->global->flags | objects[1]->global->flags) & SP_GLOBAL_UNNAMED_ADDR))
        return;
    sp_term both = sp_t_bool(s->t, true);
    for (int i = 0; i < 2; i++) {
        lane it = i ? b : a;
        both = sp_t_and(s->t, both, sp_e_inside(c, sp_e_region(it, sp_e_word(c, 1))));
        if (!objects[i]->global)
            both = sp_t_and(s->t, both, sp_c_alive(s, sp_only_origin(it.origins)));
    }
    sp_c_know(s, sp_t_implies(s->t, both, sp_t_ne(s->t, a.bits, b.bits)));
}

// One set of `forbidden` serves several promises, and to keep one is not to keep another.
static uint32_t promises_against(const step *s, uint32_t index, use how) {
    static const uint32_t effects[USES] = {[USE_READ] = SP_FN_NO_READ_OTHER | SP_FN_NO_READ_ERRNO,
                                           [USE_WRITE] =
                                               SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_ERRNO};
    return index == OUTSIDE || s->c->origins.at[index].global
               ? s->frame->func->effects.flags & effects[how]
           : effects[how] || how == USE_FREE ? 0
                                             : s->c->origins.at[index].captures[s->frame->side];
}

// Which parameter a pointer is based on is not known, only that src keeps its promises. So a use of
// tgt's is allowed where src makes the same use of the same object.
void sp_e_use(step *s, lane pointer, use how, bool by_callee) {
    if (!sp_origins_meet(pointer.origins, s->frame->forbidden[how]))
        return;
    const origins *doubtful =
        sp_origins_and(&s->c->sets, pointer.origins, s->frame->forbidden[how]);
    EACH_ORIGIN(index, doubtful) {
        for (uint64_t each = (uint64_t)promises_against(s, index, how) << 1 | 1; each;
             each &= each - 1) {
            sp_term which =
                sp_t_const(s->t, 64,
                           ((uint64_t)index << 8 | (uint64_t)__builtin_ctzll(each)) << 8 |
                               how << 1 | by_callee);
            sp_c_require(s, SP_T_CALL(s->t, "allowed", SP_BOOL, which,
                                      pointer.object ? pointer.object : which));
        }
    }
}

// To look at an address captures it only if the function's behaviour depends on that, and tgt's is
// one of src's. So tgt may do it wherever src has made the same promise.
void sp_e_look_at(step *s, lane pointer, bool exposes) {
    bool may = s->frame->side == TGT;
    for (use how = 0; may && how < USES; how++)
        may = sp_origins_within(
            sp_origins_and(&s->c->sets, pointer.origins, s->frame->forbidden[how]),
            s->c->promised[how]);
    EACH_ORIGIN(index, pointer.origins) {
        const uint32_t *captures = s->c->origins.at[index].captures;
        may &= !(captures[TGT] & ~captures[SRC]);
    }
    if (!may && !exposes)
        sp_e_use(s, pointer, USE_ADDRESS, false);
    if (exposes && !(may && sp_origins_within(pointer.origins, s->c->outer)))
        sp_e_escape(s, pointer.origins, true);
}

bool sp_e_is_private(const step *s, const origins *of) {
    return !sp_origins_meet(of, s->escapes->readable) && !sp_origins_meet(of, s->c->outer);
}

// Whoever gets a pointer can do anything with it later.
static void use_in_every_way(step *s, const origins *of) {
    for (use how = 0; how < USES; how++)
        sp_e_use(s, (lane){.origins = of}, how, true);
}

void sp_e_escape(step *s, const origins *of, bool for_writing) {
    origin_sets *sets = &s->c->sets;
    sp_e_escape_contents(s, of);
    use_in_every_way(s, of);
    s->escapes->readable = sp_origins_or(sets, s->escapes->readable, of);
    if (for_writing)
        s->escapes->writable = sp_origins_or(sets, s->escapes->writable, of);
}

// At an exit. `captures(ret: ...)` lets a parameter be the result.
void sp_e_give_away(step *s, lane pointer, bool as_result) {
    sp_e_escape_contents(s, pointer.origins);
    sp_e_use(s, pointer, as_result ? USE_RETURN : USE_KEEP, false);
    s->escapes->readable = sp_origins_or(&s->c->sets, s->escapes->readable, pointer.origins);
}

void sp_e_escape_value(step *s, const sp_type *type, value escaping) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (escaping[i].object)
            sp_e_escape(s, escaping[i].origins, true);
}

void sp_e_escape_contents(step *s, const origins *of) {
    if (!sp_origins_meet(of, s->escapes->holders))
        return;
    const origins *stored = s->escapes->stored;
    s->escapes->stored = s->escapes->holders = s->c->none;
    sp_e_escape(s, stored, true);
}

void sp_e_hold(step *s, const origins *holder, const origins *held) {
    origin_sets *sets = &s->c->sets;
    // It is counted now, since the holder gets out once for both functions.
    use_in_every_way(s, held);
    if (!sp_e_is_private(s, holder)) {
        sp_e_use(s, (lane){.origins = held}, USE_KEEP, false);
        sp_e_escape(s, held, true);
    } else if (!sp_origins_within(held, s->escapes->writable)) {
        s->escapes->holders = sp_origins_or(sets, s->escapes->holders, holder);
        s->escapes->stored = sp_origins_or(sets, s->escapes->stored, held);
    }
}
