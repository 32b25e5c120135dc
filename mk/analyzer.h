// Tells clang's analyzer, which sees one file at a time, that sp_fail returns false.
#ifndef SP_MK_ANALYZER_H
#define SP_MK_ANALYZER_H

#include "core/base/error.h"

static inline bool sp_never(bool result) {
    (void)result;
    return false;
}

#define sp_fail(...) sp_never(sp_fail(__VA_ARGS__))

#endif
