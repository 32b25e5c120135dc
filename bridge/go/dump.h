// What the exporter writes: Go's SSA before and after a pass, in Go's own terms.
//
// A file is lines of fields that tabs part. It starts with `storeproof-go 1` and ends with `done`.
// Between them stand pairs:
//
//   pair    package function pass file line arch pointer-size big-endian entry-block
//   file    name                               numbered from 0
//   var     name size traits pointer-offsets   numbered from 0
//   word    symbol offset target               a read-only symbol holds the address of another
//   before  and later `after`, each followed by its blocks, and each block by its values
//   b       id kind auxint aux file line list  list: how many controls and successors, the
//                                              controls, and each successor with the edge's index
//   v       id op auxint aux file line args shape traits
//   end
//
// An aux is empty, `n` with a variable and an offset, `g` with a symbol, `t` with a type's size,
// `f` with a field's offset, `s` with a string's length and its bytes in hexadecimal (or `#` and
// their hash), or `x` with any other text. A shape is a letter, a size and perhaps a capital, or
// `(` and several of those. After an `a` come its leaves, each as `@`, an offset and a shape, and
// then `;`.
#ifndef SP_BRIDGE_GO_DUMP_H
#define SP_BRIDGE_GO_DUMP_H

#include <string.h>

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/ir/ir.h"

typedef struct sp_go_var {
    uint32_t index;
    const char *name;
    int64_t size;
    // p parameter, s passed on the stack, r result, d slot of an open-coded defer, 0 of an ABI0
    // function, m has more pointers than are listed
    const char *traits;
    SP_VEC(int64_t) pointers; // the offsets that the collector scans
} sp_go_var;

typedef struct sp_go_shape {
    char kind;    // m memory, v void, i bits, p pointer, a several of the last two
    int64_t size; // in bytes; for a pointer, of what it points to, or 0
    // M: it is moved as a whole, and never taken apart. P: it points to one word that the collector
    // scans. S: it points to no such word. N: it points outside the heap. Else zero.
    char mark;
    int64_t offset; // of a leaf
    SP_VEC(struct sp_go_shape) leaves;
} sp_go_shape;

typedef struct sp_go_block sp_go_block;
typedef struct sp_go_value sp_go_value;
typedef SP_VEC(sp_go_value *) sp_go_values;

struct sp_go_value {
    uint32_t id;
    const char *op;
    int64_t aux_int;
    const char *aux;
    const sp_go_var *var; // that the aux names, or NULL
    int64_t var_offset;
    sp_position position;
    sp_go_values args; // NULL for an invalid value
    bool is_tuple;
    SP_VEC(sp_go_shape) shapes; // one, or a tuple's members
    // c call, s side effects, n nil check; and r reads, w writes, a takes the address of its
    // symbol; b its aux type has pointers, so that a write of it may get a barrier; o the compiler
    // may know what its symbol holds
    const char *traits;
    sp_go_block *block;

    // Set by sp_go_schedule.
    bool live;
    uint32_t
        depth; // how many of its block's memory states come before its own, or the one it takes
};

typedef struct sp_go_edge {
    sp_go_block *to;
    uint32_t index; // which operand of the phis there
} sp_go_edge;

struct sp_go_block {
    uint32_t id;
    const char *kind, *aux;
    int64_t aux_int;
    sp_position position;
    sp_go_values controls, values;
    SP_VEC(sp_go_edge) succs;

    // Set by sp_go_schedule.
    bool reached;
    sp_go_values order; // its live values that take memory, but for phis, in order of execution
    SP_VEC(sp_go_block *) preds;
    const sp_go_value *last_memory;
};

typedef struct sp_go_side {
    SP_VEC(sp_go_block *) blocks; // once scheduled: the reachable ones, in reverse postorder
    sp_go_block *entry;
    sp_go_value **by_id;
    uint32_t value_limit, block_limit;
} sp_go_side;

enum { SP_GO_BEFORE, SP_GO_AFTER };

typedef struct sp_go_head {
    const char *package, *function, *pass, *arch;
    sp_position position;
    uint32_t pointer_size, entry;
    bool big_endian;
} sp_go_head;

typedef struct sp_go_word {
    const char *symbol, *target;
    int64_t offset;
} sp_go_word;

typedef struct sp_go_pair {
    sp_go_head head;
    SP_VEC(sp_go_var *) vars;
    SP_VEC(sp_go_word) words;
    sp_go_side sides[2];
    bool is_scheduled;
} sp_go_pair;

// Where a pair lies in a file.
typedef struct sp_go_entry {
    sp_go_head head;
    const char *path;
    uint64_t start, size;
    const char *shown_as; // another name for the function's source file; may be NULL
} sp_go_entry;

typedef SP_VEC(sp_go_entry) sp_go_index;

// Appends the file's pairs. Fails on a file that is cut short, or of another version.
bool sp_go_index_file(sp_arena *arena, const char *path, sp_go_index *index, sp_error *error);
// As the exporter wrote it. NULL where it cannot be read.
char *sp_go_pair_text(sp_arena *arena, const sp_go_entry *entry);
// NULL on an error.
sp_go_pair *sp_go_read_pair(sp_arena *arena, const sp_go_entry *entry, sp_error *error);

// As Go prints it, but for types: `v7 = Store {8} v3 v5 v1`.
const char *sp_go_value_text(sp_arena *arena, const sp_go_value *value);
// Whether the two, either of which may be NULL, have the same op, operands, aux and shape.
bool sp_go_same_value(const sp_go_value *a, const sp_go_value *b);

static inline sp_go_value *sp_go_value_at(const sp_go_side *side, uint32_t id) {
    return id < side->value_limit ? side->by_id[id] : NULL;
}

static inline bool sp_go_is(const sp_go_value *value, const char *op) {
    return !strcmp(value->op, op);
}

static inline bool sp_go_has(const char *traits, char trait) {
    return strchr(traits, trait);
}

static inline bool sp_go_is_memory(const sp_go_value *value) {
    return value->shapes.count && value->shapes.at[value->shapes.count - 1].kind == 'm';
}

#endif
