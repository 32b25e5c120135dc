// Makes whole C files from generated parts, for GCC and Clang on 64-bit machines.
//
// Part N becomes the function `f_N`, or `f` if it is the only one. Its parameters are pointers and
// integers, and it returns a 64-bit integer or nothing. The file declares just what is in use, and
// includes no header. It is free of errors, but not of warnings.
#ifndef SP_BRIDGE_C_PROGRAM_H
#define SP_BRIDGE_C_PROGRAM_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_c_program {
    const char *const *parts; // from sp_c_generate, less any lines that a reducer took
    uint32_t count;
    // `main` calls each function on these numbered inputs, and prints a line for each call: its
    // result, and each value in the memory that it can reach. With none there is no `main`, and the
    // opaque functions that parts call are only declared.
    uint32_t first_input, inputs;
    // Each line is then a JSON object, from which the call can be made again in an interpreter:
    //   {"function": "f_3", "arguments": [{"object": "a", "offset": 8}, "0x2a"],
    //    "before": {"a": "00ff...", "g_3": "..."}, "result": "0x7", "after": {"a": ...}}
    // An object is a global of that name, or memory of the caller's, aligned as its type needs. Its
    // bytes include padding, whose value after the call means nothing.
    bool as_bytes;
} sp_c_program;

const char *sp_c_program_text(sp_arena *arena, const sp_c_program *program);
// The same with no `main`, as a row's `assemble`.
const char *sp_c_assemble(sp_arena *arena, const char *const *parts, uint32_t count);
// The part that a function or its clone belongs to, by a name such as "f_12" or "help3_12.isra.0".
// It is 0 in a file of one part, and UINT32_MAX for what belongs to none, such as `main`.
uint32_t sp_c_part_of(const char *function);

#endif
