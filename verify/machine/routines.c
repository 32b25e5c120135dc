// The routines that `lower` calls for the commonest ops, done for real, as one thread sees them.
#include <stdlib.h>
#include <string.h>

#include "verify/machine/interpret.h"

enum { LONGEST_BLOCK = 1 << 16 };

// What follows the prefix, or NULL.
static const char *past(const char *name, const char *prefix) {
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static bool is_in_memory(uint64_t address, uint64_t size) {
    return size <= LONGEST_BLOCK && address <= SP_ADDRESS_LIMIT - size;
}

static bool run_block(sp_mach_state *s, bool copies) {
    uint64_t to = s->regs[0], from = s->regs[1], size = s->regs[2];
    if (size && (!is_in_memory(to, size) || (copies && !is_in_memory(from, size))))
        return false;
    for (uint64_t done = 0; done < size; done++) {
        uint64_t i = to > from ? size - 1 - done : done;
        sp_mach_store(s, to + i, 1, copies ? sp_mach_load(s, from + i, 1) : from);
    }
    return true;
}

// `type` starts with a scalar, such as `i32.` or `f64`.
static bool run_access(sp_mach_state *s, const char *type, bool stores, uint64_t *result) {
    char *end;
    uint64_t size = *type && strchr("ifp", *type) ? (strtoull(type + 1, &end, 10) + 7) / 8 : 0;
    if (!size || size > 8 || (*end && *end != '.') || !is_in_memory(s->regs[0], size))
        return false;
    if (stores)
        sp_mach_store(s, s->regs[0], (uint32_t)size, s->regs[*type == 'f' ? SP_INT_REGS : 1]);
    else
        *result = sp_mach_load(s, s->regs[0], (uint32_t)size);
    return true;
}

static bool perform(sp_mach_state *s, uint64_t *result) {
    const char *name = s->at->symbol, *loaded = past(name, "sp.load.");
    const char *pointer = past(name, "sp.store.void."),
               *stored = pointer ? strchr(pointer, '.') : NULL;
    if (past(name, "sp.fill.") || past(name, "sp.memcpy.") || past(name, "sp.memmove."))
        return run_block(s, !past(name, "sp.fill."));
    if (loaded || stored)
        return run_access(s, loaded ? loaded : stored + 1, !loaded, result);
    *result = s->regs[0];
    return past(name, "sp.fence.") || (past(name, "sp.nilcheck.") && s->regs[0]);
}

bool sp_mach_run_routine(sp_mach_state *s) {
    FILE *trace = s->trace;
    uint64_t result = 0;
    s->trace = NULL;
    bool done = perform(s, &result);
    s->trace = trace;
    if (done)
        sp_mach_leave_call(s, result);
    return done;
}
