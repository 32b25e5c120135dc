#include "core/ir/attrs.h"

#include <string.h>

const sp_attrs sp_no_attrs = {0};
const sp_effects sp_no_effects = {0};

bool sp_text_equal(const char *a, const char *b) {
    return a == b || (a && b && !strcmp(a, b));
}

static bool absent_or_same(const void *strong, uint32_t strong_count, const void *weak,
                           uint32_t weak_count, size_t size) {
    return !weak_count || (weak_count == strong_count && !memcmp(strong, weak, weak_count * size));
}

bool sp_attrs_imply(const sp_attrs *strong, const sp_attrs *weak) {
    if (strong == weak)
        return true;
    uint32_t changed = strong->flags ^ weak->flags;
    if ((changed & (weak->flags | SP_ATTR_BYVAL | SP_ATTR_SRET)) ||
        strong->pointee_size != weak->pointee_size || !sp_text_equal(strong->abi, weak->abi))
        return false;
    // The callee may rely on the alignment of its copy.
    if ((weak->flags & SP_ATTR_BYVAL) && weak->align != strong->align)
        return false;
    return (weak->align <= 1 || weak->align <= strong->align) &&
           weak->dereferenceable <= strong->dereferenceable &&
           weak->dead_bytes <= strong->dead_bytes &&
           (weak->dereferenceable_or_null <= strong->dereferenceable_or_null ||
            weak->dereferenceable_or_null <= strong->dereferenceable) &&
           (!weak->extent_arg || weak->extent_arg == strong->extent_arg) &&
           absent_or_same(strong->ranges, strong->range_count, weak->ranges, weak->range_count,
                          sizeof *weak->ranges) &&
           absent_or_same(strong->initializes, strong->initializes_count, weak->initializes,
                          weak->initializes_count, sizeof *weak->initializes) &&
           (!weak->unmodelled || sp_text_equal(strong->unmodelled, weak->unmodelled));
}

bool sp_effects_imply(const sp_effects *strong, const sp_effects *weak) {
    return !(weak->flags & ~strong->flags) && strong->heap == weak->heap &&
           strong->size_arg == weak->size_arg && strong->count_arg == weak->count_arg &&
           strong->align_arg == weak->align_arg && strong->freed_arg == weak->freed_arg &&
           sp_text_equal(strong->family, weak->family);
}

uint64_t sp_attrs_dereferenceable(const sp_attrs *attrs) {
    return attrs->dereferenceable > attrs->pointee_size ? attrs->dereferenceable
                                                        : attrs->pointee_size;
}
