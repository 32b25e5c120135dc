// Both functions as terms over one input, each on all of its paths at once.
//
// Every object has a number and a fixed address, and a pointer's provenance is that number. An
// observation is a call that is an event, or an exit. One free observation is watched, and in it
// one free operand and one free byte, so the two sides are compared by a handful of terms.
#ifndef SP_VERIFY_MODELS_ENCODING_H
#define SP_VERIFY_MODELS_ENCODING_H

#include "verify/models/models.h"
#include "verify/symbolic/symbolic.h"

enum {
    // Objects are none, then the caller's, then globals and `noalias` parameters, and from
    // FIRST_MADE on the locals and heap blocks.
    CALLERS_OBJECTS = 16,
    FIRST_MADE = 128,
    NUMBER_BITS = 8,
    COUNT_BITS = 12,
    FILLED_BY_CALLEE = 64, // the most bytes of a local
};

typedef sp_sym_lane pointer;

typedef struct object {
    const sp_global *global;
    sp_term size;   // NULL for as much as src needs
    bool is_shared; // a pointer of the input's may point into it
    bool is_seen;   // callees and the caller can read it
} object;

// Memory is a list of writes in the order of the blocks. Each holds only on its own paths.
typedef struct change {
    const struct change *older;
    enum { STORED, FILLED, COPIED, BY_CALLEE } kind;
    sp_term guard, length;
    pointer to, from;
    const sp_sym_byte *bytes; // all of a store's, or the one of a fill
    sp_term event;            // with the operand, it names a callee's write
    uint32_t operand;         // through which a callee writes, or 0
} change;

// The paths to a place, and how many observations lie on the one that is taken.
typedef struct path {
    sp_term reach, events;
} path;

// One execution of a call of src's.
typedef struct call {
    const sp_value *op;
    sp_term reach, unwinds;
    sp_sym_value result;
    const change *writes, *older; // its writes are those between the two
} call;

// What the watched observation is shown.
typedef struct sight {
    sp_term happens, name;
    sp_sym_lane operand, byte;
} sight;

typedef struct encoding {
    sp_terms *t;
    sp_arena *arena;
    sp_symbolic symbolic;
    double deadline;
    uint32_t bound;      // on the passes through a loop
    uint32_t width;      // of a pointer
    uint32_t slot_bits;  // of an address, below the number of its object
    bool stopped;        // time or room has run out
    sp_term assumed;     // the input is a possible one
    sp_term kept_near;   // each argument points into its object, and not just to it by some offset
    sp_term kept_apart;  // no two arguments share an object
    sp_sym_value *input; // the arguments

    object objects[1 << NUMBER_BITS];
    uint32_t outer_count, made_count;
    sp_term watched_event, watched_operand, watched_offset;
    pointer watched_byte;

    sp_map bytes;                  // that have been read, by memory and address
    SP_VEC(pointer) initial_bytes; // where the memory on entry is read
    SP_VEC(pointer) pointer_cells; // and where it holds a pointer
    SP_VEC(call) calls;
} encoding;

typedef struct side {
    encoding *e;
    const sp_func *func;
    bool is_src;
    const sp_value *op; // being run
    path now;
    const change *memory;
    uint32_t write_count;
    sp_sym_value *params;

    sp_term undefined;
    sp_term cut;            // the run goes past the bound
    sp_term touched, wrote; // the watched byte
    sight sight;
} side;

// values.c
// An unknown function of the terms, the same on both sides. With none, new variables.
sp_sym_lane *sp_m_unknown(sp_symbolic *s, const char *name, const sp_type *type, uint32_t count,
                          const sp_term *args);
sp_sym_value sp_m_opaque(sp_symbolic *s, const sp_value *op, const sp_sym_value *args,
                         sp_term version);
sp_sym_lane sp_m_choose(sp_terms *t, sp_term condition, sp_sym_lane then, sp_sym_lane otherwise);
sp_sym_value sp_m_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                               sp_sym_value then, sp_sym_value otherwise);
sp_term sp_m_ill_defined(sp_terms *t, sp_sym_lane lane);
sp_term sp_m_misaligned(sp_terms *t, sp_term address, uint64_t align);
sp_sym_value sp_m_pure(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);
sp_term sp_m_traps(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);

// memory.c
// Stops the encoding where it has grown too large or taken too long.
bool sp_m_exhausted(encoding *e);
sp_term sp_m_word(encoding *e, uint64_t number);
sp_term sp_m_base_of(encoding *e, sp_term number);
pointer sp_m_start_of(encoding *e, uint32_t number);
pointer sp_m_past(encoding *e, pointer start, sp_term offset);
pointer sp_m_new_object(encoding *e, object added, bool is_made);
pointer sp_m_global(encoding *e, const sp_global *global);
// Gives a pointer without an object the one at its address.
pointer sp_m_rooted(encoding *e, pointer bare);
// Whether the caller or a callee can come up with the address.
sp_term sp_m_is_possible(encoding *e, sp_term address);
sp_term sp_m_is_made(encoding *e, pointer it);
sp_term sp_m_inside(encoding *e, pointer start, sp_term length);
sp_term sp_m_covers(encoding *e, pointer start, sp_term length, pointer byte);
sp_term sp_m_initial_data(encoding *e, sp_term address);
// As it lies in memory on entry.
sp_term sp_m_initial_address(encoding *e, pointer cell);
sp_term sp_m_callees_data(encoding *e, const change *write, sp_term offset);
sp_sym_byte sp_m_read(encoding *e, const change *memory, pointer at);
void sp_m_write(side *s, change added);

// ops.c
// The current op is undefined where this holds.
void sp_m_undefined(side *s, sp_term condition);
// Applies the attributes that constrain a value.
sp_sym_value sp_m_promised(side *s, const sp_type *type, sp_sym_value value, const sp_attrs *attrs);
void sp_m_fill_object(side *s, pointer start, sp_sym_byte byte);
// Runs the current op, which is no phi and no terminator. `unwound` gets a call's other way on.
sp_sym_value sp_m_run_op(side *s, const sp_sym_value *args, path *unwound);

// events.c
// Makes the arguments, and the objects that they may point into.
void sp_m_begin(encoding *e, const sp_func *src, const sp_func *tgt);
// Where `when` holds, the current op is an observation that is shown these operands.
void sp_m_observe(side *s, sp_term when, uint32_t count, const sp_sym_value *args);
sp_sym_value sp_m_run_call(side *s, const sp_sym_value *args, path *unwound);

// unroll.c
side sp_m_run(encoding *e, const sp_func *func, bool is_src);

// inputs.c
// The input that the solver's last model describes. It lives as long as the terms.
sp_input sp_m_input_of_model(encoding *e, sp_solver *solver, const sp_func *src);

static inline sp_term sp_m_unless(sp_terms *t, sp_term condition, sp_term exception) {
    return sp_t_and(t, condition, sp_t_not(t, exception));
}

#endif
