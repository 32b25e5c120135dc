// What the plugin writes: a log of nested lists, such as `(assign 6 (def _5 u8) (ref ...))`. A list
// starts with a word that says what it is. Numbers are decimal, and `#` starts bytes in hex.
//
//   pair      (pair POINTER_BITS little|big SIDE SIDE (callee UID DECLARATIONS FUNCTION)...
//                   (set NUMBER HELD...)... [(printed #BEFORE #AFTER)])
//   side      (side (declarations (local ...) (global ...) (contents ...) ...) FUNCTION)
//   function  (function TYPE (flags ...) (param #NAME TYPE PLACE)... BLOCK...)
//   block     (block LABEL HANDLER (phi DEF LABEL OPERAND ...)... STATEMENT...)
//   statement (KIND LINE ...), or (file #NAME) for the lines that follow
//   type      void, ptr, f64, (vector TYPE N), (complex TYPE SIZE), (aggregate SIZE ALIGN
//   PADDING...),
//             or an integer: u8, and signed s8, w8 or t8 where overflow is undefined, wraps or
//             traps
//   operand   _5, an SSA name; l12 or g12, the address of a local or global; (const TYPE BITS);
//             (address OPERAND STEP...); (TREE_CODE TYPE OPERAND...); or memory:
//             (ref TYPE ADDRESS ITS_ALIGNMENT BITS STEP... PROMISE...)
//   step      (offset BYTES BITS) or (index OPERAND LOW STRIDE COUNT LIKELY_COUNT)
//
// Each record of the log is a list on one line, whose last number counts the bytes that follow.
#ifndef SP_BRIDGE_GCC_DUMP_H
#define SP_BRIDGE_GCC_DUMP_H

#include <stdio.h>

#include "core/base/error.h"
#include "core/ir/ir.h"

// A word, or a list with that word at its head.
typedef struct sp_gcc_node {
    const char *word;
    const struct sp_gcc_node *first, *next;
    bool is_list;
} sp_gcc_node;

// It changes the text, and points into it. NULL where that is no whole list.
const sp_gcc_node *sp_gcc_parse(sp_arena *arena, char *text);
// Counts from 0, past the head. Never NULL: past the end it is an empty word.
const sp_gcc_node *sp_gcc_nth(const sp_gcc_node *list, uint32_t index);
// The first with this word, among the node and those that follow it. Either may be NULL.
const sp_gcc_node *sp_gcc_find(const sp_gcc_node *from, const char *word);
bool sp_gcc_is(const sp_gcc_node *node, const char *word);
// Passes over a letter in front, as in `u32`.
int64_t sp_gcc_number(const sp_gcc_node *node);
sp_u128 sp_gcc_bits(const sp_gcc_node *node);
// They end with a zero that `size`, which may be NULL, does not count.
char *sp_gcc_bytes(sp_arena *arena, const sp_gcc_node *node, size_t *size);
// Of two nodes and all that follow them.
bool sp_gcc_same_nodes(const sp_gcc_node *a, const sp_gcc_node *b);

#define SP_GCC_EACH(name, from) for (const sp_gcc_node *name = (from); name; name = name->next)

// One run of a pass that changed a function.
typedef struct sp_gcc_run {
    const char *function, *pass;
    const char *instance; // such as "tree-dse2"
    sp_position position;
    bool changes_memory;
    int file; // the log, and the pair's place in it
    int64_t offset;
    size_t size;
    const char *demangled; // NULL unless it is of C++
} sp_gcc_run;

typedef struct sp_gcc_log {
    SP_VEC(sp_gcc_run) runs;
    uint32_t units;           // that were compiled to their end
    uint64_t unchanged;       // runs that left their function, or its accesses, as they were
    double seconds;           // that the plugin took
    sp_map passes, functions; // that were seen, by name
} sp_gcc_log;

// A record that is cut short, as by a crash, ends it.
sp_gcc_log sp_gcc_read_log(sp_arena *arena, FILE *file);
// NULL where it cannot be read.
char *sp_gcc_run_text(sp_arena *arena, const sp_gcc_run *run);

#endif
