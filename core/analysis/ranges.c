// A treap whose priorities are hashes of the starts, so it is balanced and the same on every run.
#include "core/analysis/ranges.h"

#include "core/base/map.h"

static uint64_t priority(const sp_range_node *range) {
    return sp_hash_mix(sp_hash_mix(0, (uint64_t)range->lo), 0);
}

void sp_ranges_around(sp_range_node *set, int64_t offset, sp_range_node **at,
                      sp_range_node **after) {
    *at = *after = NULL;
    for (; set; set = set->lo <= offset ? set->above : set->below)
        *(set->lo <= offset ? at : after) = set;
}

sp_range_node *sp_ranges_add(sp_range_node *set, sp_range_node *range) {
    sp_range_node **link = &set, **below = &range->below, **above = &range->above;
    uint64_t rank = priority(range);
    while (*link && priority(*link) > rank)
        link = range->lo < (*link)->lo ? &(*link)->below : &(*link)->above;
    for (sp_range_node *rest = *link; rest;) {
        if (rest->lo <= range->lo) {
            *below = rest;
            below = &rest->above;
            rest = rest->above;
        } else {
            *above = rest;
            above = &rest->below;
            rest = rest->below;
        }
    }
    *below = *above = NULL;
    *link = range;
    return set;
}

sp_range_node *sp_ranges_remove(sp_range_node *set, const sp_range_node *range) {
    sp_range_node **link = &set, *below = range->below, *above = range->above;
    while (*link != range)
        link = range->lo < (*link)->lo ? &(*link)->below : &(*link)->above;
    while (below && above) {
        if (priority(below) > priority(above)) {
            *link = below;
            link = &below->above;
            below = below->above;
        } else {
            *link = above;
            link = &above->below;
            above = above->below;
        }
    }
    *link = below ? below : above;
    return set;
}
