// What attributes promise about a value ("Parameter Attributes"), and about code that is not here.
#include "verify/semantics/semantics.h"

// Whether one of the ranges has all numbers from `least` to `most`.
static sp_term in_ranges(sp_terms *t, sp_term least, sp_term most, const sp_attrs *attrs) {
    sp_term any = sp_t_bool(t, false);
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        sp_term low = sp_t_const(t, most->width, attrs->ranges[i].low);
        sp_term high = sp_t_const(t, most->width, attrs->ranges[i].high);
        sp_term last = sp_t_sub(t, most, low);
        any = sp_t_or(t, any,
                      sp_t_and(t, sp_t_ule(t, sp_t_sub(t, least, low), last),
                               sp_t_ult(t, last, sp_t_sub(t, high, low))));
    }
    return any;
}

// Another member of the lane's set may break it too.
static sp_term broken(context *c, lane it, sp_term holds, sp_term which) {
    return sp_t_or(c->t, sp_t_not(c->t, holds), sp_e_other_member(c, it, which));
}

// `nonnull`, `align` and `range` give poison.
static sp_term makes_poison(context *c, lane it, const sp_attrs *attrs) {
    sp_terms *t = c->t;
    sp_term any = sp_t_bool(t, false);
    if (it.object && attrs->flags & SP_ATTR_NONNULL)
        any = broken(c, it, sp_t_nonzero(t, it.bits), sp_t_const(t, 64, 0));
    if (it.object && attrs->align > 1)
        any = sp_t_or(
            t, any,
            broken(c, it, sp_e_aligned(c, it.bits, attrs->align), sp_t_const(t, 64, attrs->align)));
    if (it.object || !attrs->range_count)
        return any;
    sp_term which = sp_e_name(c, "range");
    for (uint32_t i = 0; i < attrs->range_count; i++)
        which = sp_e_pair(c, sp_e_pair(c, which, sp_t_const(t, SP_WORD_BITS, attrs->ranges[i].low)),
                          sp_t_const(t, SP_WORD_BITS, attrs->ranges[i].high));
    sp_term all_in = in_ranges(t, sp_t_and(t, it.bits, sp_t_not(t, it.undef)),
                               sp_t_or(t, it.bits, it.undef), attrs);
    return sp_t_or(t, sp_t_not(t, in_ranges(t, it.bits, it.bits, attrs)),
                   sp_t_and(t, sp_e_other_member(c, it, which), sp_t_not(t, all_in)));
}

// `dereferenceable` and its kin. As LLVM assumes, that of a parameter lasts.
static void claim_bytes(step *s, lane pointer, const sp_attrs *attrs, bool lasting) {
    uint64_t sizes[] = {sp_attrs_dereferenceable(attrs), attrs->dereferenceable_or_null};
    for (size_t or_null = 0; or_null < SP_COUNT_OF(sizes); or_null++) {
        if (!sizes[or_null])
            continue;
        if (pointer.bits->width < 64 && sizes[or_null] >> (pointer.bits->width - 1))
            sp_c_stop(s, "more bytes are dereferenceable than an object can have");
        claim bytes = {
            .region = sp_e_region(pointer, sp_t_const(s->t, pointer.bits->width, sizes[or_null])),
            .guard = or_null ? sp_t_nonzero(s->t, pointer.bits) : NULL,
            .lasting = lasting};
        const origin *known = sp_e_known_object(s->c, pointer.origins);
        if (known && known->exact_size && known->pointer->object == pointer.object)
            bytes.evident = sp_e_inside(s->c, bytes.region);
        sp_c_claim(s, bytes);
        if (lasting && attrs->flags & SP_ATTR_WRITABLE)
            sp_c_claim(s,
                       (claim){.region = bytes.region, .right = MAY_WRITE, .guard = bytes.guard});
    }
}

value sp_e_promised(step *s, const sp_type *type, value given, const sp_attrs *attrs,
                    bool lasting) {
    context *c = s->c;
    sp_terms *t = c->t;
    if (attrs == &sp_no_attrs || !type->lane_count)
        return given;
    bool noundef = attrs->flags & SP_ATTR_NOUNDEF || sp_attrs_dereferenceable(attrs) ||
                   attrs->dereferenceable_or_null;
    lane *lanes = sp_memdup(c->arena, given, type->lane_count * sizeof *given);
    for (lane *it = lanes; it < lanes + type->lane_count; it++) {
        // One that is not modelled may be undefined, as `byref` is, or give poison, as `nofpclass`.
        if (attrs->unmodelled) {
            sp_term token = sp_e_with_value(c, sp_e_name(c, attrs->unmodelled),
                                            type->lanes[it - lanes].type, it);
            sp_c_require(s, SP_T_CALL(t, "kept", SP_BOOL, token));
            it->poison = sp_t_or(t, it->poison, SP_T_CALL(t, "broken", SP_BOOL, token));
        }
        it->poison = sp_t_or(t, it->poison, makes_poison(c, *it, attrs));
        it->bytes = it->poison == given[it - lanes].poison ? it->bytes : NULL;
        if (!noundef)
            continue;
        sp_e_require_defined(s, *it);
        *it = sp_e_pointer(c, it->bits, it->object, it->origins);
        it->bytes = given[it - lanes].bytes;
    }
    if (type->kind == SP_TYPE_PTR)
        claim_bytes(s, *lanes, attrs, lasting);
    return lanes;
}

void sp_e_promise_bits(step *s, sp_term token, uint32_t which, uint64_t bits) {
    sp_terms *t = s->t;
    if (!bits)
        return;
    sp_term kept = SP_T_CALL(t, "keeps", 64, token, sp_t_const(t, TOKEN_BITS, which));
    // One at a time, so that tgt needs no solver to promise less than src.
    for (; bits; bits &= bits - 1)
        sp_c_require(s, sp_t_nonzero(t, sp_t_extract(t, kept, (uint32_t)__builtin_ctzll(bits), 1)));
}

bool sp_e_counts_bytes(const sp_attrs *attrs) {
    return attrs->initializes_count || attrs->extent_arg || attrs->dead_bytes;
}

void sp_e_promise_pointer(step *s, sp_term token, uint32_t which, const sp_attrs *attrs,
                          uint32_t flags) {
    context *c = s->c;
    sp_e_promise_bits(s, token, which, flags & ~(uint32_t)(SP_ATTR_NOUNDEF | SP_ATTR_NONNULL));
    if (!sp_e_counts_bytes(attrs))
        return;
    token = sp_e_pair(c, token, sp_t_const(c->t, TOKEN_BITS, which));
    if (attrs->dead_bytes)
        sp_c_require(s, sp_t_ule(c->t, sp_t_const(c->t, 64, attrs->dead_bytes),
                                 SP_T_CALL(c->t, "dead bytes", 64, token)));
    if (attrs->extent_arg)
        sp_e_promise_bits(s, token, attrs->extent_arg, 1);
    for (uint32_t i = 0; i < attrs->initializes_count; i++) {
        sp_byte_range range = attrs->initializes[i];
        sp_term both =
            sp_t_const(c->t, 128, (sp_u128)(uint64_t)range.start << 64 | (uint64_t)range.end);
        sp_e_promise_bits(s, sp_e_pair(c, token, both), 0, 1);
    }
}

void sp_e_promise_role(step *s, sp_term token, const sp_effects *effects) {
    uint32_t operands = effects->size_arg << 24 | effects->count_arg << 16 |
                        effects->align_arg << 8 | effects->freed_arg;
    if (effects->heap)
        sp_e_promise_bits(s, sp_e_pair(s->c, token, sp_e_name(s->c, effects->family)), operands,
                          1U << effects->heap);
}

// "Calling Conventions": these attributes say how a value is passed, so they can neither come nor
// go.
sp_term sp_e_passing(context *c, sp_term name, const sp_attrs *attrs) {
    uint32_t flags = attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_SRET);
    sp_u128 align = flags & SP_ATTR_BYVAL ? attrs->align : 0;
    if (!flags && !attrs->abi)
        return sp_e_pair(c, name, name);
    return SP_T_CALL(c->t, "passes", TOKEN_BITS, name, sp_t_const(c->t, TOKEN_BITS, flags),
                     sp_t_const(c->t, 128, align << 64 | attrs->pointee_size),
                     sp_e_name(c, attrs->abi));
}
