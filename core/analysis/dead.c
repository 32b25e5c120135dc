// Keeps the ranges of each base apart and in order, and offers the rules the neighbours that an op
// could affect.
#include "core/analysis/dead.h"

typedef struct sp_dead_base {
    sp_base_facts facts;
    sp_range_node *ranges;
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

static sp_range_facts facts_of(const dead_base *base, const sp_range_node *node) {
    return (sp_range_facts){base->facts, (uint64_t)node->lo, (uint64_t)node->hi};
}

static void drop(sp_dead *dead, dead_base *base, sp_range_node *node) {
    base->ranges = sp_ranges_remove(base->ranges, node);
    node->above = dead->spare;
    dead->spare = node;
}

static void forget(sp_dead *dead, dead_base *base) {
    while (base->ranges)
        drop(dead, base, base->ranges);
}

static void insert(sp_dead *dead, dead_base *base, const sp_range_facts *range) {
    sp_range_node *node, *after;
    sp_ranges_around(base->ranges, (int64_t)range->lo, &node, &after);
    if ((int64_t)range->lo >= (int64_t)range->hi || (node && node->lo == (int64_t)range->lo))
        return;
    node = dead->spare ? dead->spare : SP_NEW(dead->arena, sp_range_node);
    dead->spare = node->above;
    *node = (sp_range_node){.lo = (int64_t)range->lo, .hi = (int64_t)range->hi};
    base->ranges = sp_ranges_add(base->ranges, node);
}

void sp_dead_clear(sp_dead *dead) {
    for (uint32_t i = 0; i < dead->bases.count; i++) {
        dead->bases.at[i]->listed = false;
        forget(dead, dead->bases.at[i]);
    }
    dead->bases.count = 0;
}

static bool absorb(sp_dead *dead, dead_base *base, sp_range_facts *range, sp_range_node *node) {
    if (!node)
        return false;
    sp_range_facts neighbour = facts_of(base, node);
    if (!SP_ASK(dead->objects->rules, touch, range, &neighbour))
        return false;
    SP_ASK_RECORD(range, dead->objects->rules, hull, range, &neighbour);
    drop(dead, base, node);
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
    sp_range_node *at, *after;
    do
        sp_ranges_around(base->ranges, (int64_t)range.lo, &at, &after);
    while (absorb(dead, base, &range, at) || absorb(dead, base, &range, after));
    insert(dead, base, &range);
}

bool sp_dead_find(const sp_dead *dead, const sp_base_facts *base, uint64_t offset,
                  sp_range_facts *range) {
    const dead_base *found = base_at(dead, base->id);
    sp_range_node *at = NULL, *after;
    if (found)
        sp_ranges_around(found->ranges, (int64_t)offset, &at, &after);
    if (at)
        *range = facts_of(found, at);
    return at != NULL;
}

// The ranges that a read meets are next to each other, so this starts from the highest of them.
static void cut(sp_dead *dead, dead_base *base, const sp_place_facts *read) {
    const sp_rules *rules = dead->objects->rules;
    for (int64_t next = (int64_t)(read->offset + read->size - 1);;) {
        sp_range_node *node, *after;
        sp_ranges_around(base->ranges, next, &node, &after);
        if (!node)
            return;
        sp_range_facts range = facts_of(base, node), half;
        if (SP_ASK(rules, misses, &range, read))
            return;
        drop(dead, base, node);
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
        base->listed = base->ranges && i + SP_DEAD_LIMIT >= dead->bases.count &&
                       SP_ASK(dead->objects->rules, survives, op, &base->facts);
        if (base->listed)
            dead->bases.at[kept++] = base;
        else
            forget(dead, base);
    }
    dead->bases.count = kept;
}

// An op that neither reads nor sees can end only the ranges of the base that it defines.
static void step_over_definition(sp_dead *dead, const sp_op_facts *op) {
    dead_base *base = base_at(dead, op->id);
    if (base && !SP_ASK(dead->objects->rules, survives, op, &base->facts))
        forget(dead, base);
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

static void list_ranges(const sp_dead *dead, const dead_base *base, const sp_range_node *node,
                        sp_range_list *list) {
    for (; node && list->count < SP_DEAD_LIMIT; node = node->above) {
        list_ranges(dead, base, node->below, list);
        if (list->count < SP_DEAD_LIMIT)
            SP_PUSH(dead->arena, *list, facts_of(base, node));
    }
}

void sp_dead_list(const sp_dead *dead, sp_range_list *list) {
    list->count = 0;
    for (uint32_t i = dead->bases.count; i-- && list->count < SP_DEAD_LIMIT;)
        list_ranges(dead, dead->bases.at[i], dead->bases.at[i]->ranges, list);
}
