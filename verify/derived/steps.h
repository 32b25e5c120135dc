// The steps of restating. Each edits a clone, and leaves its memory states to be derived anew.
#ifndef SP_VERIFY_DERIVED_STEPS_H
#define SP_VERIFY_DERIVED_STEPS_H

#include "core/ir/edit.h"
#include "verify/derived/derived.h"

#define SP_EACH_OP(name, func)                                                                     \
    SP_EACH_BLOCK(name##_block, func)                                                              \
        SP_EACH_VALUE(name, name##_block)

// derived.c
bool sp_derived_has(const sp_func *func, sp_op op);
// By value id, in the function's arena.
uint32_t *sp_derived_uses(sp_func *func);
void sp_derived_drop_unused(sp_func *func);

// yields.c
void sp_restate_yields(sp_func *func);

// spaces.c
void sp_restate_spaces(sp_func *func);
// A hash of the collected address spaces in which calls and the caller are handed pointers.
uint64_t sp_spaces_handed_on(const sp_func *func);

// counts.c
bool sp_derived_counts(const sp_func *func);
// Drops the retains and releases that do nothing, and blocks that are only released.
// `after` is NULL where `func` is after itself, which comes first.
void sp_drop_idle_counts(sp_func *func, const sp_func *after);
// Whether the two are one but for where they retain and release, and after's way refines before's.
bool sp_counts_agree(sp_solver *solver, const sp_query *settings, const sp_func *before,
                     const sp_func *after);

// stand_ins.c
// False where the functions' promises do not allow it.
bool sp_use_stand_ins(sp_func *before, sp_func *after);

#endif
