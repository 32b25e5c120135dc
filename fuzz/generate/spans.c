// Which bytes the next access touches, and its address. Spans lie at each other's edges: equal,
// adjacent, or one byte short or long.
#include "fuzz/generate/builder.h"

enum { TRIES = 3, RECENT_ADDRESSES = 12 };

static bool fits(const sp_region *region, uint32_t size, sp_intent intent) {
    return region->size >= size && !(intent == SP_TO_WRITE && region->traits & SP_REGION_READ_ONLY);
}

static sp_span clamped(sp_region *region, int32_t offset, uint32_t size) {
    size = sp_smaller(size, region->size);
    return (sp_span){region, sp_smaller(offset < 0 ? 0 : (uint32_t)offset, region->size - size),
                     size};
}

static sp_span anywhere_in(sp_gen *g, sp_region *region, uint32_t size) {
    uint32_t reach = sp_smaller(g->reach, region->size);
    if (size >= reach || sp_gen_chance(g, 25))
        return clamped(region, 0, size);
    uint32_t offset = sp_gen_below(g, reach - size + 1);
    if (sp_gen_chance(g, 65))
        offset -= offset % sp_smaller(size & -size, 8);
    return (sp_span){region, offset, size};
}

sp_span sp_gen_span_near(sp_gen *g, sp_span other, uint32_t size) {
    int32_t start = (int32_t)other.offset, end = start + (int32_t)other.size;
    int32_t edges[] = {start, start, start, end - (int32_t)size, end, start - (int32_t)size};
    int32_t offset = edges[sp_gen_below(g, SP_COUNT_OF(edges))];
    if (sp_gen_chance(g, 25))
        offset += SP_ONE_OF(g->choices, int32_t, 1, -1, 1, -1, 2, -2, 4);
    return clamped(other.region, offset, size);
}

sp_span sp_gen_span_inside(sp_gen *g, sp_span outer, uint32_t size) {
    size = sp_smaller(size, outer.size);
    uint32_t spare = outer.size - size, way = sp_gen_below(g, 3);
    return sp_part(outer, way == 0 ? 0 : way == 1 ? spare : sp_gen_below(g, spare + 1), size);
}

static sp_region *any_region(sp_gen *g, uint32_t size, sp_intent intent) {
    for (uint32_t i = 0; i < TRIES; i++) {
        sp_region *region = g->regions.at[sp_gen_below(g, g->regions.count)];
        if (fits(region, size, intent))
            return region;
    }
    return g->regions.at[0];
}

sp_span sp_gen_span(sp_gen *g, uint32_t size, sp_intent intent) {
    if (fits(g->focus.region, size, intent) && !sp_gen_chance(g, g->depth > 1 ? 30 : 55))
        return sp_gen_span_near(g, g->focus, size);
    return anywhere_in(g, any_region(g, size, intent), size);
}

bool sp_spans_overlap(sp_span a, sp_span b) {
    return a.region == b.region && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

sp_span sp_gen_span_apart(sp_gen *g, sp_span other, uint32_t size, sp_intent intent) {
    sp_span span = other;
    for (uint32_t i = 0; i < TRIES; i++) {
        sp_region *region = any_region(g, size, intent);
        span = anywhere_in(g, region, size);
        if (sp_spans_overlap(span, other))
            span = clamped(region, (int32_t)(other.offset + other.size), size);
        if (!sp_spans_overlap(span, other))
            break;
    }
    return span;
}

sp_span sp_gen_either_span(sp_gen *g, sp_value *pointer, const sp_span spans[2]) {
    const sp_region *a = spans[0].region, *b = spans[1].region;
    uint32_t kept = SP_REGION_READ_ONLY | SP_REGION_NO_CAPTURE | SP_REGION_FAR;
    sp_region region = {.base = pointer,
                        .size = spans[0].size,
                        .align = sp_smaller(sp_span_align(spans[0]), sp_span_align(spans[1])),
                        .traits = SP_REGION_DERIVED | ((a->traits | b->traits) & kept),
                        .fresh = a->fresh || b->fresh ? UINT64_MAX : 0,
                        .tags = a->tags == b->tags ? a->tags : NULL};
    return sp_whole(sp_gen_add_region(g, region));
}

uint32_t sp_span_align(sp_span span) {
    uint32_t both = span.region->align | span.offset;
    return both & -both;
}

static uint64_t byte_mask(sp_span span) {
    return (((uint64_t)1 << span.size) - 1) << span.offset;
}

bool sp_span_is_written(sp_span span) {
    return !(span.region->fresh & byte_mask(span));
}

void sp_gen_touch(sp_gen *g, sp_span span, sp_intent intent) {
    if (intent == SP_TO_WRITE)
        span.region->fresh &= ~byte_mask(span);
    if (span.region != g->slots)
        g->focus = span;
    g->ops++;
}

sp_value *sp_gen_ptradd(sp_gen *g, const sp_region *region, sp_value *pointer, sp_value *offset) {
    sp_value *sum = SP_EMIT(g->place, SP_OP_PTRADD, g->pointer, pointer, offset);
    if (g->module->dialect == SP_DIALECT_LLVM && !(region->traits & SP_REGION_FAR) &&
        sp_gen_chance(g, 50))
        sum->flags = SP_INBOUNDS | SP_NUSW;
    return sum;
}

sp_value *sp_gen_address(sp_gen *g, sp_span span) {
    sp_value *from = span.region->base;
    uint64_t distance = span.region->start + span.offset;
    if (!distance)
        return from;
    uint32_t oldest = g->addresses.count - sp_smaller(g->addresses.count, RECENT_ADDRESSES);
    const sp_address *sibling = NULL;
    for (uint32_t i = oldest; i < g->addresses.count; i++) {
        const sp_address *known = &g->addresses.at[i];
        if (known->region != span.region)
            continue;
        if (known->offset == span.offset && !sp_gen_chance(g, 15))
            return known->pointer;
        sibling = known;
    }
    if (sibling && sp_gen_chance(g, 15)) {
        from = sibling->pointer;
        distance = (uint64_t)span.offset - sibling->offset;
    }
    sp_value *pointer = sp_gen_ptradd(g, span.region, from, sp_gen_number(g, g->offset, distance));
    SP_PUSH(&g->scratch, g->addresses, (sp_address){span.region, span.offset, pointer});
    return pointer;
}
