// Reads the text of a module as LLVM prints it, of any version, line by line.
#ifndef SP_BRIDGE_LLVM_WATCH_PRINTED_H
#define SP_BRIDGE_LLVM_WATCH_PRINTED_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_printed_state {
    bool in_body;
} sp_printed_state;

// Whether the next line is of the module, and not something else that was printed in between.
bool sp_printed_keeps(sp_printed_state *state, const char *line);
const char *sp_printed_source(sp_arena *arena, const char *module);
// From its `define` on, or NULL.
const char *sp_printed_body(const char *module, const char *function);
// The file and line that its debug information gives the function. NULL where it has none.
const char *sp_printed_position(sp_arena *arena, const char *module, const char *function,
                                uint32_t *line);
// A hash of the body's loads and stores, and of their places among blocks and calls.
uint64_t sp_printed_accesses(const char *body);
// The function with what it refers to, marked as SP_LLVM_EXCERPT. Another function that the module
// defines gets a body that stands for its own, if the pass may have learnt more from that than its
// attributes say. NULL where it cannot be cut out.
const char *sp_printed_excerpt(sp_arena *arena, const char *module, const char *function,
                               bool sees_bodies);

#endif
