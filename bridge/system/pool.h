// Forked worker processes. Each takes one order at a time, and answers in JSON. A worker writes no
// files, so it can be killed at any moment. The kernel kills it when its parent ends.
#ifndef SP_BRIDGE_SYSTEM_POOL_H
#define SP_BRIDGE_SYSTEM_POOL_H

#include <jansson.h>
#include <sys/types.h>

#include "core/base/error.h"

typedef enum sp_loss { SP_LOST_TIME, SP_LOST_MEMORY, SP_LOST_CRASH } sp_loss;

// A worker is known by its slot, which its successor inherits.
typedef struct sp_pool_plan {
    uint32_t size;
    size_t order_size;
    uint64_t memory; // bytes by which a worker may outgrow its parent
    void *context;
    // In a worker, whose changes to the context last. Returning false retires it.
    bool (*serve)(void *context, uint32_t slot, void *order, int channel);
    // The rest are in the parent, and returning false from one ends sp_pool_wait.
    bool (*hear)(void *context, uint32_t slot, json_t *message);
    bool (*done)(void *context, uint32_t slot);
    // Asked at each wait, of a busy worker that has nothing to say.
    bool (*is_late)(void *context, uint32_t slot);
    // The worker is gone. `signal` is 0 where none ended it.
    bool (*lost)(void *context, uint32_t slot, sp_loss loss, int signal);
} sp_pool_plan;

typedef struct sp_pool sp_pool;

// It starts no process yet.
sp_pool *sp_pool_new(const sp_pool_plan *plan);
// Kills the workers.
void sp_pool_free(sp_pool *pool);

// To a slot that is not busy. Fails where no process can be started.
bool sp_pool_give(sp_pool *pool, uint32_t slot, const void *order, sp_error *error);
bool sp_pool_is_busy(const sp_pool *pool, uint32_t slot);
pid_t sp_pool_pid(const sp_pool *pool, uint32_t slot);
// Whether some worker has said something that is yet to be heard.
bool sp_pool_has_news(sp_pool *pool);
// Waits at most so long for news, passes it on, and enforces the limits.
bool sp_pool_wait(sp_pool *pool, int milliseconds);

// In a worker. It takes over the message, which must be an object.
void sp_pool_send(int channel, json_t *message);
// Makes this process end with its parent, whose id was read before the fork.
void sp_end_with_parent(pid_t parent);

#endif
