// Variants of a function, by which the kernel shows less than a proof of the pair: `bounded`, and
// that a proof is vacuous. Each is a clone, which the caller frees.
#ifndef SP_VERIFY_BOUNDS_H
#define SP_VERIFY_BOUNDS_H

#include "core/ir/ir.h"

// It is undefined once it has gone back round its loops more than this often in all, so whatever
// refines it refines the function on shorter runs. NULL where it has no loop.
sp_func *sp_with_bound(const sp_func *func, uint32_t iterations);
// It is undefined at once, so it refines only a function that is undefined on every input.
sp_func *sp_without_body(const sp_func *func);

#endif
