// Runs an SSA function on terms, over flat memory, from one stop to the next. A stop is a branch,
// a merge point, a call or an end. The function is lifted machine code, or the input of `lower`.
//
// Every lane is a term of 64 bits: its value, zero-extended. A pointer is its address. Where the
// input of `lower` has poison or an uninitialised bit, any value refines it, and this takes one.
#ifndef SP_VERIFY_MACHINE_STRETCH_H
#define SP_VERIFY_MACHINE_STRETCH_H

#include "core/machine/convention.h"
#include "verify/machine/flat.h"
#include "verify/symbolic/symbolic.h"

// What the two sides have in common.
typedef struct sp_stage {
    sp_terms terms;
    sp_symbolic symbolic;
    sp_map symbols; // their addresses, by name
    double deadline;
    uint32_t work;
    bool late;
} sp_stage;

typedef struct sp_flat_touch {
    sp_flat_span span;
    bool writes;
} sp_flat_touch;

typedef struct sp_flat_promise {
    sp_flat_span span;
    uint64_t align;
} sp_flat_promise;

typedef struct sp_actor {
    sp_stage *stage;
    const sp_func *func;
    bool is_lifted;
    sp_cfg cfg;
    uint32_t *ways_in; // by block id
    sp_term **values;  // their lanes, by id

    // What the last stretch needs, to be defined.
    SP_VEC(sp_flat_touch) touches;
    SP_VEC(sp_flat_promise) promises;
    SP_VEC(sp_term) divisors;
} sp_actor;

enum { SP_NO_EDGE = -1 };

typedef struct sp_cursor {
    const sp_value *at; // NULL past a panic
    int32_t edge;       // that the terminator `at` is known to take, or SP_NO_EDGE
    uint32_t passed;    // the cases of a switch that it is known not to take
    sp_flat memory;
} sp_cursor;

typedef enum sp_halt_kind {
    SP_HALT_BRANCH,
    SP_HALT_MERGE,
    SP_HALT_CALL,
    SP_HALT_RETURN,
    SP_HALT_UNDEFINED,
} sp_halt_kind;

typedef struct sp_halt {
    sp_halt_kind kind;
    sp_term condition;     // of a branch
    const sp_block *block; // of a merge, with the index of the edge among its preds
    uint32_t pred;
    const char *callee;
    sp_regs listed; // of a call or a return, with what each holds
    sp_term regs[SP_REGS];
} sp_halt;

sp_actor sp_actor_of(sp_stage *stage, const sp_func *func, bool is_lifted);
// The lanes of a value, to read or to set.
sp_term *sp_lanes_for(sp_actor *actor, const sp_value *value);
// The low bits of a term of 64, zero-extended.
sp_term sp_low_part(sp_terms *t, sp_term word, uint32_t bits);
// Sets a value that arrives in registers, by the convention.
void sp_take_from_registers(sp_actor *actor, const sp_value *value, const sp_term regs[SP_REGS],
                            sp_regs *taken);

// Leaves the cursor at the stop.
void sp_run_stretch(sp_actor *actor, sp_cursor *cursor, sp_halt *halt);
// Moves the cursor on from a branch, whose condition holds or does not.
void sp_take_arm(sp_cursor *cursor, bool holds);
// Moves it on from a call, which leaves these registers and this memory.
void sp_leave_call(sp_actor *actor, sp_cursor *cursor, const sp_term regs[SP_REGS], sp_term memory);

#endif
