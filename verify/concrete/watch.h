// Follows one run from outside, access by access, to hold an analysis to what really happens.
#ifndef SP_VERIFY_CONCRETE_WATCH_H
#define SP_VERIFY_CONCRETE_WATCH_H

#include "verify/concrete/concrete.h"

struct sp_machine;
struct sp_object;

// An access that is about to be made: an op's own, or a write of the callee that it calls.
typedef struct sp_watched_access {
    const sp_value *op;
    struct sp_object *object;
    uint64_t address, size;
    bool writes;
} sp_watched_access;

typedef struct sp_watcher {
    void (*accesses)(void *context, struct sp_machine *machine, const sp_watched_access *access);
    // By this successor, whose phis are not set yet.
    void (*leaves)(void *context, struct sp_machine *machine, const sp_block *block, uint32_t succ);
    void (*returns)(void *context, struct sp_machine *machine); // may be NULL
    void *context;
} sp_watcher;

// A run of `func` on the input that the seed gives. It is cautious, so an end below
// SP_RUN_UNDEFINED shows that the function has kept all its promises.
sp_run_end sp_run_watched(sp_runner *runner, const sp_func *func, uint64_t seed,
                          const sp_watcher *watcher);

// These three are for a watcher's functions. The first is false unless the scalar's bits are known.
bool sp_watched_bits(const struct sp_machine *machine, const sp_value *scalar, uint64_t *bits);
const struct sp_object *sp_watched_object(const struct sp_machine *machine,
                                          const sp_value *pointer);
// The op that last wrote the access's nth byte, or NULL.
const sp_value *sp_watched_writer(struct sp_machine *machine, const sp_watched_access *access,
                                  uint64_t index);

#endif
