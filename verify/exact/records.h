// What the exact encoder keeps. An sp_encoder holds one attempt at one pair: before is run first,
// then after, which borrows before's objects and callees. The result is a list of facts (before is
// defined) and of obligations (after agrees).
#ifndef SP_VERIFY_EXACT_RECORDS_H
#define SP_VERIFY_EXACT_RECORDS_H

#include "verify/exact/exact.h"
#include "verify/exact/values.h"

enum {
    SP_X_BEFORE,
    SP_X_AFTER,
    // Objects with this bit are made: locals, heap blocks, and byval and noalias parameters. The
    // rest are foreign: none (zero), the globals, and the memory of the caller and the callees.
    SP_X_MADE = 1 << (SP_OBJECT_BITS - 1),
    SP_X_TAGS = 1 << SP_TAG_BITS,
    SP_X_COUNT_BITS = 16,
    // The promises that a comparison of a pointer breaks.
    SP_X_HIDES_ADDRESS = SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_KEEPS_NO_NULLNESS,
};

typedef struct sp_encoder sp_encoder;
typedef struct sp_x_call sp_x_call;
typedef const struct sp_x_change *sp_x_memory; // NULL on entry
typedef SP_VEC(sp_term) sp_x_terms;

typedef struct sp_x_place {
    sp_term object, address;
    bool untouched; // it may be assumed that no short change covers it
} sp_x_place;

typedef enum sp_x_object_kind { SP_X_LOCAL, SP_X_HEAP, SP_X_BYVAL, SP_X_NOALIAS } sp_x_object_kind;

typedef struct sp_x_object {
    sp_x_object_kind kind;
    sp_term number, base;
    sp_term size[2]; // by side; NULL where the side has no such object
    sp_term fails;   // of a heap block: the allocation gives null
    uint64_t align;
    bool is_result;     // a callee's `noalias` result, which the caller sees only if it escapes
    bool steady;        // it is alive from entry to exit, wherever it exists
    bool never_written; // by anyone: a noalias parameter that is also readonly
    const sp_value *op; // that makes it
    uint32_t step;      // among before's, if it is before's local or heap block
} sp_x_object;

typedef enum sp_x_change_kind {
    SP_X_STORE,
    SP_X_FILL,
    SP_X_COPY,
    SP_X_LIFE, // a whole object begins or ends
    SP_X_CALL,
    SP_X_JOIN, // `older` where the guard holds, else `source`
} sp_x_change_kind;

// A memory state is its last change. Bytes are found by walking back from it.
typedef struct sp_x_change {
    sp_x_change_kind kind;
    sp_x_memory older, source;
    sp_term guard;
    sp_x_place to, from;
    sp_term length, tag;
    const sp_sym_byte *bytes; // all of a store's; the one of a fill or a life
    bool alive, is_atomic;
    bool has_joins; // this change or an older one is a join
    const sp_x_call *call;
    // In the plain encoding: all changes since `under` as one array of the solver's.
    sp_term array;
    sp_x_memory under;
} sp_x_change;

// Of each made object, whether it has escaped. Objects past the count have not. Never changed.
typedef struct sp_x_escapes {
    uint32_t count;
    const sp_term *at;
    const sp_term *writable; // others may write it too
} sp_x_escapes;

typedef struct sp_x_state {
    sp_term reach;
    sp_x_memory memory;
    sp_term events;        // how many have happened
    uint32_t fewest, most; // bounds on `events`
    sp_term hidden;        // `events` when memory that the module cannot name last changed
    sp_term thrown;        // `events` at the last call, which names its exception
} sp_x_state;

// Where it holds, a call does what the model does.
typedef struct sp_x_link {
    sp_term when;
    const sp_x_call *model;
} sp_x_link;

// One execution of an op in which the world outside acts: a call, a volatile access, an ordered
// atomic, or an op on memory that is not modelled.
struct sp_x_call {
    const sp_value *op;
    const sp_sym_value *args;
    uint32_t side, number;
    sp_x_state state; // as it begins
    uint32_t effects; // SP_FN_ flags
    bool is_event, synchronizes, is_matched;
    sp_x_place own;              // the bytes that a volatile or ordered op finds
    sp_term own_length;          // NULL where there are none
    sp_x_escapes visible, known; // what it can reach without its arguments, and what it can name
    SP_VEC(sp_x_link) links;     // the first that holds, or else the last
    sp_sym_value result;         // before the attributes of the call apply
    sp_term unwinds, never_returns;
};

typedef enum sp_x_exit_kind { SP_X_RETURN, SP_X_UNWIND, SP_X_PANIC, SP_X_HALT } sp_x_exit_kind;

typedef struct sp_x_exit {
    sp_x_exit_kind kind;
    const sp_value *op;
    const sp_sym_value *values; // the operands of a terminator; NULL for any other op
    sp_x_state state;
    sp_x_escapes escaped;
} sp_x_exit;

// An execution of an op that an input can name.
typedef struct sp_x_step {
    const sp_value *op;
    sp_term reach;
    const sp_x_call *call;
    sp_sym_value value; // a freeze's choice, or a landing's exception
    sp_term fails;
} sp_x_step;

// An access that is compared with others, or the start of a scope.
typedef struct sp_x_tagged {
    const sp_value *op;
    sp_term reach;
    sp_x_place place; // unused for a call
    sp_term length;
    sp_term reads, writes;
    sp_term retyped; // its bytes have since been written or begun anew; NULL for false
} sp_x_tagged;

// A pointer to `held` may lie in `holder`.
typedef struct sp_x_holding {
    uint32_t holder, held;
    sp_term when;
} sp_x_holding;

typedef struct sp_x_side {
    sp_encoder *x;
    uint32_t index; // SP_X_BEFORE or SP_X_AFTER
    const sp_func *func;
    sp_symbolic symbolic;
    sp_x_state now;
    const sp_value *op; // being run
    const sp_sym_value *args;
    uint32_t *turns; // by value id: how often it has been run before
    sp_sym_value *params;
    sp_term cut; // the run goes past the bound
    sp_x_escapes escaped;
    SP_VEC(sp_x_holding) holdings;
    SP_VEC(sp_x_call *) calls;
    SP_VEC(sp_x_exit) exits;
    SP_VEC(sp_x_step) steps;
    SP_VEC(sp_x_tagged) tagged;
} sp_x_side;

typedef struct sp_x_obligation {
    const char *what; // goes wrong, such as "the result differs"
    const sp_value *op;
    sp_term broken;  // must not hold
    sp_term context; // may be assumed too, but is costly and seldom needed; may be NULL
    bool is_undefined;
} sp_x_obligation;

typedef SP_VEC(sp_x_obligation) sp_x_obligations;

// A byte that the world outside decides: the caller's on entry, or one that a callee writes.
typedef struct sp_x_outside_byte {
    const sp_x_call *call; // NULL on entry
    sp_x_place place;
    sp_term raw, written;
    sp_sym_byte byte;
} sp_x_outside_byte;

// An op of after that is to make the same choices as an op of before.
typedef struct sp_x_twins {
    const sp_value **of[2]; // by side, then by value id
} sp_x_twins;

struct sp_encoder {
    sp_terms *t;
    sp_solver *solver;
    const sp_exact_options *options;
    // After is assumed to be defined, and its poison to agree, for a search for other bits.
    bool only_values;
    uint32_t width; // of a pointer
    uint32_t bound; // on the passes through a loop
    const sp_x_twins *twins;
    sp_x_side sides[2];
    sp_x_place probe;     // any byte of any object
    sp_sym_value *inputs; // the arguments, before any attribute applies

    SP_VEC(sp_x_object) objects;
    SP_VEC(const sp_global *) globals; // global n is object n + 1
    sp_x_terms foreign;                // the object terms whose bounds matter
    uint32_t tag_count, param_of_tag[SP_X_TAGS];
    sp_x_terms pointers_read; // the bits and the provenance of each pointer that is loaded
    SP_VEC(sp_x_outside_byte) outside;
    sp_x_terms early_writes; // before's volatile and atomic ones, to a probe that awaits its value
    bool has_unordered;      // before has such an access
    uint32_t changes, ticks;
    sp_map memo;

    sp_x_terms axioms; // of objects
    sp_x_terms facts;  // before is defined
    sp_x_obligations obligations;
    // A local of after that was passed where before passes another.
    const sp_value *stand_in, *stood_for;

    const char *gap; // what is not modelled, so that finding nothing says nothing
    bool stopped;    // the encoding is unfinished, for the reason in `gap`
};

#endif
