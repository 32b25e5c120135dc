// Gives a pair of GIMPLE functions their meaning in our IR. docs/gcc.md says what that is.
#ifndef SP_BRIDGE_GCC_IMPORT_H
#define SP_BRIDGE_GCC_IMPORT_H

#include "bridge/gcc/dump.h"

// GCC knows more than its statements say, and a pass may have used any of it.
typedef struct sp_gcc_reading {
    bool facts;     // the value ranges of SSA names, which after's must bear out
    bool bodies;    // callees that have a summary are inlined, so that nothing rests on it
    bool summaries; // those of the other callees are believed, and so are `restrict` parameters
    // Before promises all that GCC may have assumed, and more. So a counterexample to this pair is
    // one to GCC's, and a proof means nothing.
    bool to_refute;
    const char *pass; // for its habits; may be NULL
} sp_gcc_reading;

typedef struct sp_gcc_import {
    sp_module *module;          // the caller frees it
    sp_func *before, *after;    // either may be `unsupported`
    bool has_facts, has_bodies; // so that another reading would differ
    const char *summarized;     // the first callee that is left with a summary; may be NULL
    const char *restricted;     // a `restrict` parameter; may be NULL
    const char *doubt;          // why no counterexample counts; may be NULL
    bool has_records;           // it accesses structs or arrays through pointers
    bool is_lopsided;           // not all bodies fit, so the two sides may have inlined other calls
    bool may_race;              // GCC was allowed to invent stores
} sp_gcc_import;

// The module points into the arena, and into the pair's text.
sp_gcc_import sp_gcc_import_pair(sp_arena *arena, const sp_gcc_node *pair, sp_position position,
                                 sp_gcc_reading reading);
// An SSA name of which after says what before did not, or NULL.
const char *sp_gcc_new_fact(sp_arena *arena, const sp_gcc_node *pair);

#endif
