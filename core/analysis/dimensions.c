// Recovers the dimensions of an array from the strides at which loops walk it. Each stride that the
// next smaller one divides becomes a dimension, and each term of the offset goes to the largest
// stride that divides it. So the reference always adds up to the offset, whatever the true shape.
#include <stdlib.h>

#include "core/analysis/summary.h"

static uint64_t magnitude(uint64_t factor) {
    return (int64_t)factor < 0 ? -factor : factor;
}

// The term keeps its loop.
static bool divide(sp_monomial *term, const sp_monomial *stride) {
    if (magnitude(term->factor) % stride->factor || !sp_remove_symbols(term, stride))
        return false;
    uint64_t quotient = magnitude(term->factor) / stride->factor;
    term->factor = (int64_t)term->factor < 0 ? -quotient : quotient;
    return true;
}

static int by_stride(const void *a, const void *b) {
    const sp_monomial *x = a, *y = b;
    if (x->symbol_count != y->symbol_count)
        return x->symbol_count < y->symbol_count ? -1 : 1;
    return (magnitude(x->factor) > magnitude(y->factor)) -
           (magnitude(x->factor) < magnitude(y->factor));
}

static bool constant_part(const sp_affine *sum, const sp_loop *loop, int64_t *constant,
                          int64_t *step) {
    for (const sp_monomial *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->symbol_count || (term->loop && term->loop != loop) ||
            magnitude(term->factor) >> 31)
            return false;
        *(term->loop ? step : constant) = (int64_t)term->factor;
    }
    return true;
}

// How far the term can get from zero, or UINT64_MAX. Only the shape that is printed rests on it.
static uint64_t reach_of(const sp_monomial *term, const sp_access_summary *nest) {
    const sp_turns *turns = &nest->domain[term->loop->depth - 1];
    int64_t first = 0, step = 0, limit = 0, unused = 0;
    if (!turns->counted || magnitude(term->factor) >> 31 ||
        !constant_part(&turns->value, term->loop, &first, &step) ||
        !constant_part(&turns->limit, NULL, &limit, &unused) || !step)
        return UINT64_MAX;
    bool includes_limit = turns->holds == SP_ULE || turns->holds == SP_SLE ||
                          turns->holds == SP_UGE || turns->holds == SP_SGE;
    uint64_t distance = magnitude((uint64_t)(limit - first)) + includes_limit;
    return distance ? (distance - 1) / magnitude((uint64_t)step) * magnitude(term->factor) : 0;
}

// A stride that is a number is a dimension only if the walks below it stay within one row.
static uint32_t find_strides(const sp_affine *offset, uint64_t unit, const sp_access_summary *nest,
                             sp_monomial *strides) {
    sp_affine sorted = *offset;
    qsort(sorted.terms, sorted.count, sizeof *sorted.terms, by_stride);
    uint32_t count = 1;
    sp_u128 below = 0;
    strides[0] = (sp_monomial){.factor = unit};
    for (const sp_monomial *term = sorted.terms; term < sorted.terms + sorted.count; term++) {
        if (!term->loop)
            continue;
        sp_monomial stride = *term;
        stride.loop = NULL;
        stride.factor = magnitude(term->factor);
        sp_monomial extent = stride;
        bool is_row =
            count < SP_MOST_DIMENSIONS && divide(&extent, &strides[count - 1]) &&
            (extent.symbol_count || (extent.factor > 1 && below && below < stride.factor));
        if (is_row)
            strides[count++] = stride;
        below += reach_of(term, nest);
    }
    return count;
}

// A number is spread over the rows as its digits are.
static bool place_term(sp_monomial term, const sp_monomial *strides, sp_reference *found) {
    bool placed = true;
    for (uint32_t d = 0; d < found->count && term.factor; d++) {
        const sp_monomial *stride = &strides[found->count - 1 - d];
        sp_monomial part = term;
        uint64_t rest =
            term.loop || term.symbol_count ? 0 : magnitude(term.factor) % stride->factor;
        part.factor -= (int64_t)term.factor < 0 ? -rest : rest;
        uint64_t taken = part.factor;
        if (!divide(&part, stride))
            continue;
        placed &= sp_affine_add(&found->subscripts[d], part);
        term.factor -= taken;
    }
    return placed && !term.factor;
}

void sp_find_dimensions(const sp_affine *offset, uint64_t size, const sp_access_summary *nest,
                        sp_reference *found) {
    uint64_t unit = size ? size : 1;
    for (uint32_t i = 0; i < offset->count; i++)
        unit = magnitude(offset->terms[i].factor) % unit ? 1 : unit;
    sp_monomial strides[SP_MOST_DIMENSIONS];
    *found = (sp_reference){.count = find_strides(offset, unit, nest, strides), .unit = unit};
    for (uint32_t d = 1; d < found->count; d++) {
        found->extents[d] = strides[found->count - d];
        divide(&found->extents[d], &strides[found->count - d - 1]);
    }
    bool placed = true;
    for (uint32_t i = 0; i < offset->count; i++)
        placed &= place_term(offset->terms[i], strides, found);
    found->count = placed ? found->count : 0;
}
