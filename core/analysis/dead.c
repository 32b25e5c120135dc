// Keeps the ranges of each base apart and in order, and offers the rules the neighbours that an op
// could affect.
#include "core/analysis/dead.h"

typedef struct sp_dead_base {
    sp_base_facts facts;
    sp_ranges ranges;
    bool listed; // in dead->bases
} dead_base;

sp_dead sp_dead_new(sp_arena *arena, const sp_objects *objects) {
    return (sp_dead){.arena = arena,
                     .objects = objects,
                     .by_id = SP_NEW_ARRAY(arena, dead_base *, objects->limit)};
}

static dead_base *base_at(const sp_dead *dead, uint64_t id) {
    return id < dead->objects->limit ? dead->by_id[id] : NULL;
}

static sp_range_facts facts_of(const dead_base *base, const sp_span *span) {
    return (sp_range_facts){base->facts, (uint64_t)span->lo, (uint64_t)span->hi};
}

static void insert(sp_dead *dead, dead_base *base, const sp_range_facts *range) {
    sp_span span = {(int64_t)range->lo, (int64_t)range->hi};
    if (span.lo < span.hi)
        sp_ranges_add(dead->arena, &base->ranges, span);
}

void sp_dead_clear(sp_dead *dead) {
    for (uint32_t i = 0; i < dead->bases.count; i++) {
        dead->bases.at[i]->listed = false;
        dead->bases.at[i]->ranges.count = 0;
    }
    dead->bases.count = 0;
}

static bool absorb(sp_dead *dead, dead_base *base, sp_range_facts *range, const sp_span *span) {
    if (!span)
        return false;
    sp_range_facts neighbour = facts_of(base, span);
    if (!SP_ASK(dead->objects->rules, touch, range, &neighbour))
        return false;
    SP_ASK_RECORD(range, dead->objects->rules, hull, range, &neighbour);
    sp_ranges_remove(&base->ranges, span->lo);
    return true;
}

void sp_dead_add(sp_dead *dead, sp_range_facts range) {
    if (range.base.id >= dead->objects->limit)
        return;
    dead_base *base = dead->by_id[range.base.id];
    if (!base)
        base = dead->by_id[range.base.id] = SP_NEW(dead->arena, dead_base);
    if (!base->listed)
        SP_PUSH(dead->arena, dead->bases, base);
    base->listed = true;
    base->facts = range.base;
    sp_neighbours near;
    do
        near = sp_ranges_around(&base->ranges, (int64_t)range.lo);
    while (absorb(dead, base, &range, near.at) || absorb(dead, base, &range, near.after));
    insert(dead, base, &range);
}

bool sp_dead_find(const sp_dead *dead, const sp_base_facts *base, uint64_t offset,
                  sp_range_facts *range) {
    const dead_base *found = base_at(dead, base->id);
    const sp_span *at = found ? sp_ranges_around(&found->ranges, (int64_t)offset).at : NULL;
    if (at)
        *range = facts_of(found, at);
    return at != NULL;
}

// The ranges that a read meets are next to each other, so this starts from the highest of them.
static void cut(sp_dead *dead, dead_base *base, const sp_place_facts *read) {
    const sp_rules *rules = dead->objects->rules;
    for (int64_t next = (int64_t)(read->offset + read->size - 1);;) {
        const sp_span *span = sp_ranges_around(&base->ranges, next).at;
        if (!span)
            return;
        sp_range_facts range = facts_of(base, span), half;
        if (SP_ASK(rules, misses, &range, read))
            return;
        sp_ranges_remove(&base->ranges, span->lo);
        SP_ASK_RECORD(&half, rules, before_read, &range, read);
        insert(dead, base, &half);
        SP_ASK_RECORD(&half, rules, after_read, &range, read);
        insert(dead, base, &half);
        if ((int64_t)range.lo == INT64_MIN)
            return;
        next = (int64_t)range.lo - 1;
    }
}

static void keep_survivors(sp_dead *dead, const sp_op_facts *op) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < dead->bases.count; i++) {
        dead_base *base = dead->bases.at[i];
        base->listed = base->ranges.count && i + SP_DEAD_LIMIT >= dead->bases.count &&
                       SP_ASK(dead->objects->rules, survives, op, &base->facts);
        if (base->listed)
            dead->bases.at[kept++] = base;
        else
            base->ranges.count = 0;
    }
    dead->bases.count = kept;
}

// An op that neither reads nor sees can end only the ranges of the base that it defines.
static void step_over_definition(sp_dead *dead, const sp_op_facts *op) {
    dead_base *base = base_at(dead, op->id);
    if (base && !SP_ASK(dead->objects->rules, survives, op, &base->facts))
        base->ranges.count = 0;
}

void sp_dead_step(sp_dead *dead, const sp_op_facts *op) {
    if (SP_ASK(dead->objects->rules, kills, op)) {
        sp_range_facts range;
        SP_ASK_RECORD(&range, dead->objects->rules, span, &op->to);
        sp_dead_add(dead, range);
    }
    if (op->does & (SP_IS_READS | SP_IS_SEES))
        keep_survivors(dead, op);
    else
        step_over_definition(dead, op);
    dead_base *read = op->does & SP_IS_READS ? base_at(dead, op->from.base.id) : NULL;
    if (read)
        cut(dead, read, &op->from);
}

void sp_dead_step_inert(sp_dead *dead, const sp_value *value) {
    if (base_at(dead, value->id))
        step_over_definition(dead, &(sp_op_facts){.code = value->op, .id = value->id});
}

static void list_ranges(const sp_dead *dead, const dead_base *base, sp_range_list *list) {
    for (uint32_t i = 0; i < base->ranges.count && list->count < SP_DEAD_LIMIT; i++) {
        const sp_span_page *page = &base->ranges.at[i];
        for (uint32_t j = 0; j < page->spans.count && list->count < SP_DEAD_LIMIT; j++)
            SP_PUSH(dead->arena, *list, facts_of(base, &page->spans.at[j]));
    }
}

void sp_dead_list(const sp_dead *dead, sp_range_list *list) {
    list->count = 0;
    for (uint32_t i = dead->bases.count; i-- && list->count < SP_DEAD_LIMIT;)
        list_ranges(dead, dead->bases.at[i], list);
}
