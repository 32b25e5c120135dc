// The reducer: shrinks a function for as long as an oracle says that it still has its fault.
#ifndef SP_FUZZ_REDUCE_REDUCE_H
#define SP_FUZZ_REDUCE_REDUCE_H

#include "core/ir/ir.h"

enum { SP_MAX_CANDIDATES = 128 };

// Candidates are valid, of one module, and have different names.
typedef struct sp_oracle {
    // The index of the first candidate that has the fault, which the reducer takes; or `count`.
    uint32_t (*first_failing)(void *context, const sp_func *const *candidates, uint32_t count);
    // Marks each candidate that may have the fault. Give it where many candidates cost little more
    // than one, as with a process to start. With NULL, they come one at a time.
    void (*screen)(void *context, const sp_func *const *candidates, uint32_t count, bool *marks);
    void *context;
    double deadline; // a reading of sp_now(); 0 for none
} sp_oracle;

// `func` must have the fault. Returns a clone with the same name, which the caller frees.
sp_func *sp_reduce(const sp_func *func, const sp_oracle *oracle);
// A clone without the op that has this id, which the caller frees. NULL where that cannot go.
sp_func *sp_without_op(const sp_func *func, uint32_t id);

#endif
