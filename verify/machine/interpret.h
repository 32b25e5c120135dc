// The direct interpreter of machine code. It shares no code with the lifting, so each is a second
// opinion on the other, and it replays every counterexample. It needs only libc.
#ifndef SP_VERIFY_MACHINE_INTERPRET_H
#define SP_VERIFY_MACHINE_INTERPRET_H

#include "core/machine/machine.h"

// Where the private slots lie for the interpreter. No register can address them.
#define SP_PRIVATE_FRAME ((uint64_t)1 << 62)
#define SP_ADDRESS_LIMIT ((uint64_t)1 << SP_ADDRESS_BITS)

enum {
    SP_SHARED_FRAME = 0x80000, // where the shared slots lie in a run
    SP_FIRST_BUFFER = 0x10000, // where drawn pointers mostly point
    SP_PAGE_BYTES = 64,
};

typedef struct sp_mach_byte {
    uint64_t address;
    uint8_t value;
} sp_mach_byte;

// All that the world decides. A zeroed one has zeros everywhere, and callees that only leave zeros.
typedef struct sp_mach_input {
    uint64_t regs[SP_REGS];
    SP_VEC(sp_mach_byte) bytes;
    uint64_t memory_seed; // decides the other bytes
    uint64_t callee_seed; // decides what callees leave and write
} sp_mach_input;

typedef struct sp_page {
    uint64_t address;
    uint64_t written, read_first; // a bit for each byte
    uint8_t bytes[SP_PAGE_BYTES], initial[SP_PAGE_BYTES];
    uint32_t writers[SP_PAGE_BYTES]; // places in the code
} sp_page;

// The callee leaves `value` + n in the nth register that it may change, unless `value` is 0. It
// writes `value`, as 8 bytes, at each of the addresses.
typedef struct sp_mach_call {
    const sp_instr *instr;
    uint64_t value;
    SP_VEC(uint64_t) addresses;
} sp_mach_call;

typedef enum sp_mach_stop {
    SP_AT_CALL, // which is not made yet
    SP_AT_RETURN,
    SP_AT_UNDEFINED,
    SP_AT_LIMIT, // of steps, or of 16 MiB of memory
} sp_mach_stop;

typedef struct sp_mach_state {
    sp_arena *arena;
    const sp_mach_func *func;
    const sp_mach_input *input;
    FILE *trace; // gets a line for each step; may be NULL
    // If not NULL, it stands in for `memory_seed`.
    uint8_t (*initial_byte)(void *context, uint64_t address);
    void *context;

    const uint32_t *places;
    const sp_instr *at;
    uint64_t steps, most_steps;
    uint64_t regs[SP_REGS];
    const sp_instr *writers[SP_REGS];
    const char *why; // it is undefined
    sp_map pages_by_address;
    SP_VEC(sp_page *) pages;
    SP_VEC(sp_mach_call) calls;
    uint64_t reach;          // the end of the highest bytes that it has touched
    const sp_instr *reacher; // that touched them
} sp_mach_state;

// The function must be valid. The state lies in the arena.
sp_mach_state sp_mach_start(sp_arena *arena, const sp_mach_func *func, const sp_mach_input *input,
                            uint64_t most_steps);
sp_mach_stop sp_mach_advance(sp_mach_state *state);
// After SP_AT_CALL.
void sp_mach_make_call(sp_mach_state *state);
// The same for a callee that has done its work, and leaves its result in all that it may change.
void sp_mach_leave_call(sp_mach_state *state, uint64_t result);
// Makes all calls, and runs the routines that it knows.
sp_mach_stop sp_mach_finish(sp_mach_state *state);

// Of 1 to 8 bytes.
uint64_t sp_mach_load(sp_mach_state *state, uint64_t address, uint32_t size);
void sp_mach_store(sp_mach_state *state, uint64_t address, uint32_t size, uint64_t value);
// The page that holds the address.
sp_page *sp_mach_page(sp_mach_state *state, uint64_t address);
// A multiple of 2^20, which is the same in every run.
uint64_t sp_symbol_address(const char *name);
// Such as `[0x10008]` or `[%spill+4]`.
const char *sp_address_words(sp_arena *arena, const sp_mach_func *func, uint64_t address);

// routines.c
// After SP_AT_CALL: makes the call for real if it is a fill, a copy, a scalar access, a fence, or a
// nil check that passes. Returns false, and does nothing, for any other.
bool sp_mach_run_routine(sp_mach_state *state);

// draw.c
// The registers that the function takes addresses from.
sp_regs sp_pointer_regs(const sp_mach_func *func);
// An input on which those point near each other, the same for the same seed.
sp_mach_input sp_draw_mach_input(sp_regs pointers, uint64_t seed);
// The eight bytes at an aligned address, as a load sees them.
uint64_t sp_drawn_word(uint64_t memory_seed, uint64_t address);

#endif
