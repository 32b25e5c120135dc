// Lists of ranges of bytes.
#include <stdlib.h>

#include "verify/paired/product.h"

bool sp_pair_ranges_hold(const range_list *ranges, sp_byte_range range) {
    for (uint32_t i = 0; i < ranges->count; i++)
        if (ranges->at[i].start <= range.start && range.end <= ranges->at[i].end)
            return true;
    return false;
}

static int lower_first(const void *x, const void *y) {
    int64_t first = ((const sp_byte_range *)x)->start, second = ((const sp_byte_range *)y)->start;
    return (first > second) - (first < second);
}

range_list sp_pair_joined(range_list ranges) {
    if (!ranges.count)
        return ranges;
    qsort(ranges.at, ranges.count, sizeof *ranges.at, lower_first);
    uint32_t last = 0;
    for (uint32_t i = 1; i < ranges.count; i++) {
        if (ranges.at[i].start > ranges.at[last].end)
            ranges.at[++last] = ranges.at[i];
        else if (ranges.at[i].end > ranges.at[last].end)
            ranges.at[last].end = ranges.at[i].end;
    }
    ranges.count = last + 1;
    return ranges;
}
