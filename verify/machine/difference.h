// Differences that the direct interpreter has replayed. Every `refuted` on machine code is one.
#ifndef SP_VERIFY_MACHINE_DIFFERENCE_H
#define SP_VERIFY_MACHINE_DIFFERENCE_H

#include "core/ir/ir.h"
#include "verify/machine/interpret.h"

typedef struct sp_mach_mention {
    const char *text; // the instruction; NULL where there is none
    uint32_t line;
    const char *file; // may be NULL
} sp_mach_mention;

// One function's half of a difference.
typedef struct sp_mach_account {
    const char *value;
    sp_mach_mention at, writer; // what sees the value or is undefined, and what wrote it last
} sp_mach_account;

// It owns all that it points to.
typedef struct sp_mach_difference {
    sp_arena arena;
    const char *kind; // "result", "argument", "byte", "event" or "undefined"
    const char *summary;
    const char *place; // a register or an address; may be NULL
    sp_mach_account before, after;
    sp_mach_input input;
    SP_VEC(const char *) story; // the input in words, a line each
} sp_mach_difference;

// NULL is ignored.
void sp_mach_difference_free(sp_mach_difference *difference);

// difference.c. These give NULL where there is no difference. The functions have the same slots.
sp_mach_difference *sp_mach_replay(const sp_mach_func *before, const sp_mach_func *after,
                                   const sp_mach_input *input, FILE *trace);
// The input of the difference is made as plain as it can be.
sp_mach_difference *sp_mach_replay_plainly(const sp_mach_func *before, const sp_mach_func *after,
                                           const sp_mach_input *input);

typedef struct sp_mach_search {
    uint64_t first, runs; // inputs are numbered
    double deadline;      // a reading of sp_cpu_now()
    bool rough;           // leave the input as it is drawn
    uint64_t defined;     // is added to: the runs on which before was defined and ended
} sp_mach_search;

sp_mach_difference *sp_mach_find_difference(const sp_mach_func *before, const sp_mach_func *after,
                                            sp_mach_search *search);

// For lowering_runs.c.
sp_mach_difference *sp_new_difference(const char *kind, const sp_mach_state *after);
// `text` is not copied.
sp_mach_mention sp_mention_at(sp_mach_difference *d, const char *text, sp_position position);
sp_mach_mention sp_mention_instr(sp_mach_difference *d, const sp_mach_func *func,
                                 const sp_instr *instr);
// The instruction that last wrote a byte, or NULL.
const sp_instr *sp_byte_writer(sp_mach_state *state, uint64_t address);
// Adds the bytes that the run read before it wrote them, where they are not zero.
void sp_list_bytes_read(sp_arena *arena, const sp_mach_state *state, sp_mach_input *input);
void sp_tell_input(sp_mach_difference *d, const sp_mach_state *state);

// lowering_runs.c
// Runs the input of `lower` on the SSA interpreter, and its output on the machine's.
sp_mach_difference *sp_find_lowering_difference(const sp_func *source, const sp_mach_func *lowered,
                                                sp_mach_search *search);

#endif
