// Tells live stores, for the benchmarks that spoil one. The checker has no part in it.
//
// A store counts as live where nothing earlier writes its bytes through the same base, and every
// path from it comes to a call that can read them, or returns them to the caller, before anything
// writes them again. That it can be reached is assumed.
#ifndef SP_TESTS_SUPPORT_LIVENESS_H
#define SP_TESTS_SUPPORT_LIVENESS_H

#include "core/ir/cfg.h"

typedef struct liveness {
    sp_arena arena; // the caller frees it
    const sp_func *func;
    sp_cfg cfg;
} liveness;

liveness liveness_of(const sp_func *func);
bool store_is_live(liveness *s, const sp_value *store);
// The part of that which is about what follows the store.
bool store_is_read(liveness *s, const sp_value *store);
// Whether an earlier op writes the bytes, or with `loads` reads them: then the store may change
// less than it seems to, as when a branch has shown that they hold its constant already.
bool store_has_history(liveness *s, const sp_value *store, bool loads);
// A call later in the block that reads the bytes, and that a line can follow; or NULL.
const sp_value *store_next_reader(liveness *s, const sp_value *store);

#endif
