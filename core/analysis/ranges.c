// A sorted list of sorted pages, so that a search touches few cache lines and a change moves few.
// The pages past the list's count keep their memory, to be used again.
#include "core/analysis/ranges.h"

#include <string.h>

enum { PAGE_SPANS = 128 };

// The last page that starts at or ahead of the offset, or else the first. The set has one.
static sp_span_page *page_for(const sp_ranges *set, int64_t offset) {
    sp_span_page *page = set->at;
    for (uint32_t left = set->count; left > 1; left -= left / 2)
        page += page[left / 2].first <= offset ? left / 2 : 0;
    return page;
}

// How many of the page's ranges start at or ahead of the offset.
static uint32_t rank_in(const sp_span_page *page, int64_t offset) {
    const sp_span *span = page->spans.at;
    for (uint32_t left = page->spans.count; left > 1; left -= left / 2)
        span += span[left / 2].lo <= offset ? left / 2 : 0;
    return (uint32_t)(span - page->spans.at) + (span->lo <= offset);
}

sp_neighbours sp_ranges_around(const sp_ranges *set, int64_t offset) {
    if (!set->count)
        return (sp_neighbours){0};
    const sp_span_page *page = page_for(set, offset);
    uint32_t rank = rank_in(page, offset);
    return (sp_neighbours){.at = rank ? &page->spans.at[rank - 1] : NULL,
                           .after = rank < page->spans.count          ? &page->spans.at[rank]
                                    : page + 1 < set->at + set->count ? page[1].spans.at
                                                                      : NULL};
}

static sp_span_page *open_page(sp_arena *arena, sp_ranges *set, uint32_t index) {
    sp_span_page spare = set->count < set->capacity ? set->at[set->count] : (sp_span_page){0};
    spare.spans.count = 0;
    SP_PUSH(arena, *set, spare);
    memmove(&set->at[index + 1], &set->at[index], (set->count - 1 - index) * sizeof spare);
    set->at[index] = spare;
    return &set->at[index];
}

static void split_page(sp_arena *arena, sp_ranges *set, uint32_t index) {
    sp_span_page *upper = open_page(arena, set, index + 1), *lower = upper - 1;
    if (upper->spans.capacity < PAGE_SPANS) {
        upper->spans.at = SP_NEW_ARRAY(arena, sp_span, PAGE_SPANS);
        upper->spans.capacity = PAGE_SPANS;
    }
    upper->spans.count = lower->spans.count = PAGE_SPANS / 2;
    memcpy(upper->spans.at, lower->spans.at + PAGE_SPANS / 2, PAGE_SPANS / 2 * sizeof(sp_span));
    upper->first = upper->spans.at[0].lo;
}

void sp_ranges_add(sp_arena *arena, sp_ranges *set, sp_span span) {
    sp_span_page *page = set->count ? page_for(set, span.lo) : open_page(arena, set, 0);
    uint32_t rank = page->spans.count ? rank_in(page, span.lo) : 0;
    if (rank && page->spans.at[rank - 1].lo == span.lo) {
        page->spans.at[rank - 1] = span;
        return;
    }
    SP_PUSH(arena, page->spans, span);
    memmove(&page->spans.at[rank + 1], &page->spans.at[rank],
            (page->spans.count - 1 - rank) * sizeof span);
    page->spans.at[rank] = span;
    page->first = page->spans.at[0].lo;
    if (page->spans.count == PAGE_SPANS)
        split_page(arena, set, (uint32_t)(page - set->at));
}

void sp_ranges_remove(sp_ranges *set, int64_t lo) {
    sp_span_page *page = page_for(set, lo);
    uint32_t rank = rank_in(page, lo);
    memmove(&page->spans.at[rank - 1], &page->spans.at[rank],
            (page->spans.count-- - rank) * sizeof(sp_span));
    page->first = page->spans.at[0].lo;
    if (page->spans.count)
        return;
    sp_span_page spare = *page;
    memmove(page, page + 1, (size_t)(set->at + --set->count - page) * sizeof spare);
    set->at[set->count] = spare;
}
