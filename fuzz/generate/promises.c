// Attributes, alignment and alias tags that the program can keep.
//
// Tags go by region: each has a type and a side of one scope pair, so accesses that exclude each
// other are in different regions.
#include "fuzz/generate/builder.h"

enum { TAG_TYPES = 4, TAG_SIDES = 3, TAG_SETS = TAG_TYPES * TAG_SIDES };

// Static, so that each is one object in every module.
static const sp_alias_type root = {.name = "types"};
static const sp_alias_type any_type = {"char", 1, .members = &(const sp_alias_member){&root, 0}};
static const sp_alias_member under_any = {&any_type, 0};
static const sp_alias_type int_type = {"int", 1, .members = &under_any},
                           real_type = {"real", 1, .members = &under_any};
static const sp_scope sides[] = {{1, 1}, {2, 1}};

static const sp_tags *make_tag_sets(sp_arena *arena) {
    const sp_alias_type *types[TAG_TYPES] = {NULL, &int_type, &real_type, &any_type};
    sp_tags *sets = SP_NEW_ARRAY(arena, sp_tags, TAG_SETS);
    for (uint32_t i = 0; i < TAG_SETS; i++) {
        uint32_t side = i / TAG_TYPES;
        if (side)
            sets[i] = (sp_tags){.scope_count = 1,
                                .noalias_count = 1,
                                .scopes = &sides[side - 1],
                                .noalias = &sides[2 - side]};
        sets[i].base = sets[i].access = types[i % TAG_TYPES];
    }
    return sets;
}

const sp_tags *sp_gen_tags(sp_gen *g) {
    // A function that was read in has type trees and scope numbers of its own.
    if (!SP_HAS(g, TAGS) || g->fixed_frame)
        return NULL;
    if (!g->tag_sets)
        g->tag_sets = make_tag_sets(&g->module->arena);
    return &g->tag_sets[SP_PICK(g, 1, 2, 1, 2, 3, 4, 8, 4, 8, 5, 10, 6)];
}

// As a field of a struct, or as another type.
static const sp_tags *other_tags(sp_gen *g, const sp_tags *usual) {
    static const sp_alias_member fields[] = {{&int_type, 0}, {&int_type, 4}, {&real_type, 8}};
    static const sp_alias_type record = {"record", SP_COUNT_OF(fields), .members = fields};
    if (sp_gen_chance(g, 60))
        return sp_gen_chance(g, 15) ? NULL : sp_gen_tags(g);
    const sp_alias_member *field = &fields[usual->access == &real_type ? 2 : sp_gen_below(g, 2)];
    sp_tags tags = {.base = &record, .access = field->type, .offset = field->offset};
    return sp_memdup(&g->module->arena, &tags, sizeof tags);
}

sp_span sp_gen_on_path(sp_gen *g, sp_span span) {
    if (g->fixed_frame || !span.region->tags || !sp_gen_chance(g, 35))
        return span;
    sp_region same = {.base = sp_gen_address(g, span),
                      .size = span.size,
                      .align = sp_span_align(span),
                      .traits = span.region->traits &
                                (SP_REGION_READ_ONLY | SP_REGION_NO_CAPTURE | SP_REGION_FAR),
                      .fresh = sp_span_is_written(span) ? 0 : UINT64_MAX};
    same.traits |= SP_REGION_DERIVED;
    same.tags = other_tags(g, span.region->tags);
    return sp_whole(sp_gen_add_region(g, same));
}

const sp_attrs *sp_gen_value_promises(sp_gen *g, const sp_type *type) {
    static const sp_attrs nonnull = {.flags = SP_ATTR_NONNULL};
    if (type->kind == SP_TYPE_PTR)
        return &nonnull;
    if (type->kind != SP_TYPE_INT || type->bits < 8 || type->bits > 64)
        return NULL;
    sp_u128 half = (sp_u128)1 << (type->bits - 1);
    sp_value_range range = SP_ONE_OF(g->choices, sp_value_range, {0, half}, {1, 0}, {0, 2},
                                     {half + 1, half}, {half / 2 * 3, half});
    sp_attrs attrs = {.range_count = 1,
                      .ranges = sp_memdup(&g->module->arena, &range, sizeof range)};
    return sp_memdup(&g->module->arena, &attrs, sizeof attrs);
}

uint64_t sp_gen_claimed_align(sp_gen *g, sp_span span) {
    if (!SP_HAS(g, ALIGNMENT))
        return 1;
    uint32_t align = sp_span_align(span);
    return sp_gen_chance(g, 30) ? sp_smaller(align, SP_PICK(g, 1, 1, 2, 4)) : align;
}

static bool is_foreign(sp_span span) {
    return !span.region || (span.region->traits & SP_REGION_FOREIGN);
}

uint32_t sp_gen_tail_flag(sp_gen *g, sp_span first, sp_span second) {
    return is_foreign(first) && is_foreign(second) && SP_MAY(g, ATTRIBUTES, 20) ? SP_TAIL : 0;
}

sp_attrs sp_gen_pointer_attrs(sp_gen *g, sp_span span) {
    sp_attrs attrs = {0};
    if (!SP_MAY(g, ATTRIBUTES, 35))
        return attrs;
    attrs.flags = sp_gen_below(g, 4) & (SP_ATTR_NOUNDEF | SP_ATTR_NONNULL);
    if (sp_gen_chance(g, 60))
        attrs.dereferenceable = span.size;
    else if (sp_gen_chance(g, 30))
        attrs.dereferenceable_or_null = span.size;
    return attrs;
}

// As a front end marks the place for a result.
static void make_result_slot(sp_gen *g, sp_region *region, sp_attrs *attrs) {
    attrs->flags |= SP_ATTR_NOALIAS;
    attrs->dereferenceable = region->size;
    if (sp_gen_since(g, 18) && sp_gen_chance(g, 80))
        attrs->flags |= SP_ATTR_WRITABLE;
    if (sp_gen_since(g, 18) && sp_gen_chance(g, 40))
        attrs->flags |= SP_ATTR_DEAD_ON_UNWIND;
    if (!g->func->params.count && g->func->result == &sp_void_type && sp_gen_chance(g, 50)) {
        region->traits &= ~(uint32_t)SP_REGION_FOREIGN;
        attrs->flags |= SP_ATTR_SRET;
        attrs->pointee_size = region->size;
    }
}

static void add_loose_promises(sp_gen *g, sp_region *region, sp_attrs *attrs) {
    bool first = !g->func->params.count;
    if (sp_gen_chance(g, 40))
        attrs->flags |= SP_ATTR_NOALIAS;
    if (sp_gen_chance(g, 40))
        attrs->dereferenceable = sp_gen_chance(g, 25) ? region->size / 2 : region->size;
    if (sp_gen_chance(g, 15)) {
        attrs->flags |= SP_ATTR_NOCAPTURE;
        region->traits |= SP_REGION_NO_CAPTURE;
    }
    if (!first && sp_gen_chance(g, 20)) {
        attrs->flags |= SP_ATTR_NO_WRITE;
        region->traits |= SP_REGION_READ_ONLY;
    } else if (!first && sp_gen_since(g, 21) && sp_gen_chance(g, 12)) {
        attrs->flags |= SP_ATTR_DEAD_ON_RETURN;
    }
}

const sp_attrs *sp_gen_param_attrs(sp_gen *g, sp_region *region) {
    if (region->start || !SP_MAY(g, ATTRIBUTES, 80))
        return NULL;
    sp_attrs *attrs = SP_NEW(&g->module->arena, sp_attrs);
    uint32_t way = sp_gen_below(g, 10);
    if (way == 9 && g->func->params.count) {
        *attrs = (sp_attrs){
            .flags = SP_ATTR_BYVAL, .pointee_size = region->size, .align = region->align};
        region->traits &= ~(uint32_t)SP_REGION_FOREIGN;
        return attrs;
    }
    attrs->flags = sp_gen_below(g, 4) & (SP_ATTR_NOUNDEF | SP_ATTR_NONNULL);
    if (region->align > 1 && sp_gen_chance(g, 50))
        attrs->align = region->align;
    if (way >= 6)
        make_result_slot(g, region, attrs);
    else
        add_loose_promises(g, region, attrs);
    return attrs;
}
