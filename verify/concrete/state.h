// What the interpreter's files share: values, objects, the world outside, and one run's state.
//
// The world is the input, completed on demand and common to both runs. A machine is one run. Its
// memory is a log of writes for each object, so that after's run can look up what any call of
// before saw, and so that a fill or a copy of any size costs the same.
#ifndef SP_VERIFY_CONCRETE_STATE_H
#define SP_VERIFY_CONCRETE_STATE_H

#include "core/ir/intrinsics.h"
#include "verify/concrete/concrete.h"

typedef struct sp_object sp_object;
typedef struct sp_machine sp_machine;
typedef struct sp_world sp_world;

enum { SP_BEFORE, SP_AFTER };

// No object reaches this far from its offset 0, so sums of offsets and sizes cannot overflow.
#define SP_FAR ((int64_t)1 << 60)

enum {
    SP_IS_POISON = 1 << 0,
    SP_IS_VAGUE = 1 << 1,   // nothing is known of it, not even whether it is poison
    SP_IS_UNDEF = 1 << 2,   // its unknown bits may be uninitialised, rather than fixed
    SP_IS_POINTER = 1 << 3, // it has an object's provenance
    SP_IS_NONZERO = 1 << 4, // whatever its unknown bits are, as the result of `memcmp` may be
    SP_IS_ADRIFT = 1 << 5,  // an offset from an address at which there is no object, such as null
    SP_IS_CAST = 1 << 6,    // an `inttoptr` has made it
    SP_IS_INPUT =
        1 << 9, // the input left it uninitialised, and `bits` is its pick if it picks once
    SP_IS_PICKED = 1 << 10, // one free choice of before's, which `bits` numbers
    // These three are set only in after's run.
    SP_IS_BROUGHT = 1 << 7,       // poison of the input's, and only in the bits of `unknown`
    SP_WAS_POINTER = 1 << 8,      // it comes from a pointer's bytes, which were loaded as a number
    SP_GIVES_NO_ACCESS = 1 << 11, // it was stored with `!captures`
    SP_PROVENANCE = SP_IS_POINTER | SP_IS_ADRIFT | SP_IS_CAST,
    SP_IS_UNUSABLE = SP_IS_POISON | SP_IS_VAGUE,
};

// One lane of a value. With an object, even in an integer, `bits` less the object's address is an
// exact offset, whatever `unknown` says of the address itself.
typedef struct sp_scalar {
    sp_u128 bits, unknown;
    sp_object *object;
    uint32_t origin; // the step that computed it from the input, or 0; see trail.h
    uint16_t param;  // that it is based on, counted from 1
    uint16_t flags;
} sp_scalar;

// One byte. Where it is part of an address, it holds the whole address too.
typedef struct sp_cell {
    sp_object *object;
    uint64_t address;
    uint16_t param, flags;
    uint8_t bits, unknown, poison;
    uint8_t part;
} sp_cell;

typedef struct sp_known_piece {
    sp_piece piece;
    uint32_t origin;
} sp_known_piece;

// Bytes that the world supplies, and decides when they are first read.
typedef struct sp_supply {
    uint64_t key;
    bool no_poison;
    bool is_internal;              // of a global whose pointers no other place holds
    SP_VEC(sp_known_piece) pieces; // sorted and apart
} sp_supply;

typedef enum sp_entry_kind {
    SP_ENTRY_SCALAR,
    SP_ENTRY_CELLS,
    SP_ENTRY_FILL,
    SP_ENTRY_COPY,
    SP_ENTRY_SUPPLY,
} sp_entry_kind;

// One write.
typedef struct sp_entry {
    int64_t start, end;
    sp_byte_range hull; // of this entry and some just ahead of it; see memory.c
    int64_t shift; // where the first byte lies in the scalar, the cells, the source or the supply
    uint32_t time;
    sp_entry_kind kind;
    const sp_value *writer;
    uint32_t width; // of the scalar
    uint16_t param; // that its pointer was based on
    bool is_added;  // by an atomic that before does not have
    union {
        sp_scalar scalar;
        const sp_cell *cells;
        sp_cell fill;
        sp_object *source; // as it was just before this write
        sp_supply *supply;
    };
} sp_entry;

// An access that alias tags or `noalias` make promises about.
typedef struct sp_touch {
    int64_t start, end;
    const sp_tags *tags;
    const sp_value *op;
    uint32_t scopes_begun, outer_turns, time;
    uint16_t param;
    uint32_t parallel_in; // the run of a block that it was in, if it promises to be parallel; or 0
    bool writes, is_invariant;
} sp_touch;

// What the accesses of an invariant group have found or left.
typedef struct sp_grouped {
    const sp_value *pointer;
    sp_u128 address;
    sp_scalar value;
    uint64_t size;
} sp_grouped;

// What after has shown an observer in place of a free choice of before's.
typedef struct sp_pick {
    sp_u128 number, bits;
} sp_pick;

// A reference count, from the time when this many calls had been made.
typedef struct sp_count {
    uint32_t calls;
    uint64_t value;
} sp_count;

// An object as one run has it.
typedef struct sp_object_state {
    SP_VEC(sp_entry) log;
    SP_VEC(sp_touch) touches;
    SP_VEC(sp_count) counts; // empty until it is retained or released
    const sp_global *global;
    uint64_t align;       // the largest that an access has claimed
    uint32_t escaped_at;  // the number of the first call that may have kept a pointer to it, or 0
    uint32_t writable_at; // the first that may write through such a pointer, or 0
    bool dead, was_dead, is_popped;
    bool has_noalias; // a `noalias` parameter points to it
    bool exposed;     // a `ptrtoint` has taken its address
} sp_object_state;

typedef enum sp_object_kind {
    SP_OBJECT_GIVEN, // the caller's, or a callee's
    SP_OBJECT_GLOBAL,
    SP_OBJECT_LOCAL, // or a `byval` copy
    SP_OBJECT_HEAP,
} sp_object_kind;

struct sp_object {
    sp_object_kind kind;
    uint32_t index; // among the world's objects, or the machine's
    uint32_t width; // of a pointer to it
    uint32_t space; // the address space, other than 0, that a cast has put it in
    uint64_t key;
    uint64_t address;
    uint64_t align; // all that a cautious run knows of a local's or a heap block's address
    int64_t start, end;
    const char *global;
    const sp_value *maker; // of a local or a heap block, or the owner of a given object
    sp_site site;
    uint16_t owner;      // the `noalias` parameter
    uint32_t references; // on entry; 0 until a run needs to know
    bool is_private;
    bool fitted; // it grows as before needs
    bool read_only;
    bool needs_writing;
    bool named;                   // the world has handed out a pointer to it
    bool is_block;                // it has been freed, so it starts at offset 0
    bool uncertain;               // it may be another global
    bool is_one_sided;            // a global that the optimizer has split, made or removed
    bool is_unobserved;           // a global whose bytes the optimizer may know that nothing reads
    const sp_global *first;       // before's declaration, or else after's
    const sp_supply *sole_holder; // of all pointers to it, or NULL
    bool promised_to_last;        // a parameter or a result that points to it is `dereferenceable`
    sp_supply supply;
    sp_object_state state[2];

    // The bytes that before has touched since its `held_in`th hand-over; see races.c.
    sp_byte_range held, held_plainly;
    uint32_t held_in;

    // What it stands for in the other run, once a callee has seen both.
    sp_object *partner;
    int64_t partner_shift;
    bool address_seen;
    uint32_t compared[2]; // entries of each side that events have compared
    uint32_t visit;
};

typedef struct sp_deed {
    sp_input_lane to;
    uint64_t size;
    sp_supply supply;
    sp_object *cut_to; // a fitted object: the write ends where that turns out to end
    int64_t start;     // in that object
} sp_deed;

// A script, as the runs use it.
typedef struct sp_act {
    const sp_value *op;
    sp_site site;
    uint64_t key;
    sp_ending ending;
    bool fails;
    bool given;             // by the input, rather than by the seed
    bool after_only;        // of a call that before does not make
    bool returns_operand;   // as a `returned` attribute says, whatever `result` holds
    struct sp_act *landing; // where its unwinding was caught
    sp_input_lanes result, frees;
    SP_VEC(uint32_t) origins; // of the result's lanes
    SP_VEC(sp_deed *) deeds;
} sp_act;

// A call, a volatile access or an ordered atomic that has run.
typedef struct sp_call {
    const sp_value *op;
    sp_scalar **args; // the lanes of each operand
    sp_act *act;
    uint32_t number;        // counted from 1
    uint32_t time;          // writes up to this one came before it
    uint32_t hidden_writes; // events so far that may have changed the callees' own state
    uint64_t size;          // of an access or an allocation
    uint32_t flags;         // as in sp_effects, with what the caller's own promises add
    bool is_event;
} sp_call;

// What the runs need to know of a function, worked out once.
typedef struct sp_plan {
    const sp_func *func;
    const struct sp_plan *rival; // the other function's; NULL where there is only one
    uint32_t *slot;              // by value id: its first lane
    uint32_t *index;             // by value id: as in a site
    uint32_t *marks;             // by value id
    sp_scalar *lanes, *spare;
    uint64_t align;                     // the largest that an access claims
    uint32_t allocation_count;          // of calls that allocate
    uint32_t ordered_count;             // of volatile accesses, ordered atomics and fences
    uint32_t fence_count, update_count; // of `rmw` and `cmpxchg`
    uint64_t library_calls, opaque_ops; // hashes of their names, in any order
    bool is_after, must_progress, has_odd_loads, has_poison, has_atomics, has_type_tags,
        has_versioned_scopes, has_invariants;
    const sp_type *loaded_pointer; // the type of one, or NULL
    SP_VEC(const sp_value *) constants;
    SP_VEC(const sp_global *) variables;
    const char *refusal; // why it cannot run at all, or NULL
} sp_plan;

enum {
    SP_MARK_STEERS = 1 << 0,       // it flows into an address, a length or a comparison
    SP_MARK_STARTS_DEAD = 1 << 1,  // a local with a `life.start`
    SP_MARK_NOT_MODELLED = 1 << 2, // no run gets past it
    SP_MARK_CHANGED = 1 << 3,      // the other function lacks it; see sp_mark_changes
    SP_MARK_GOAL = 1 << 4,         // it ends a block of before that differs in after
    SP_MARK_FLOAT = 1 << 5,        // an opaque op that may be plain floating point
    SP_MARK_IDLE = 1 << 6,         // a call that does nothing, and whose result is not known
    SP_MARK_SIZED = 1 << 7,        // a call that promises the size of the object that it returns
    SP_MARK_INVARIANT = 1 << 8,    // a load of bytes that never change
    SP_MARK_GROUPED = 1 << 9,      // an access that finds what the others through its pointer do
    SP_MARK_OUTER_TURN = 1 << 10,  // it ends the head of a loop that holds another
    SP_MARK_PARALLEL = 1 << 11,    // an access that no other turn of its loop depends on
    SP_MARK_WIDE = 1 << 12,        // it takes or gives an integer that no lane can hold
    SP_MARK_CAPTURES = 1 << 13,    // a store that limits the use of the pointer that it leaves
    SP_MARK_POPS = 1 << 14,        // a `life.end` that no `life.start` undoes
    SP_MARK_STARTS_LIST = 1 << 15, // `va_start`
    SP_MARK_WAITS = 1 << 16,       // a call that releases, and then waits for another thread
};

// Overrides one of the seed's decisions, which keys name.
typedef enum sp_wish_kind {
    SP_WISH_DATA,
    SP_WISH_FLOAT, // a plain one, drawn with `bits` as the seed
    SP_WISH_FRESH, // a pointer to an object of its own
    SP_WISH_INTO,
} sp_wish_kind;

typedef struct sp_wish {
    uint64_t key;
    sp_wish_kind kind;
    uint64_t bits;   // the data, or the offset
    uint64_t object; // the key of the object to point into
} sp_wish;

typedef SP_VEC(sp_wish) sp_wishes;

// What a trial counts as a difference. Zeroed, it counts all. See harm.c.
typedef struct sp_terms {
    bool values_only; // after may break its promises, and give poison
    bool alone;       // no other thread runs
    sp_loosenesses granted;
} sp_terms;

struct sp_world {
    sp_terms terms;
    sp_arena *arena;
    const sp_input *input;
    const sp_plan *plan; // before's
    const sp_module *module;
    const struct sp_style *style;
    sp_wishes wishes;
    struct sp_trail *trail; // NULL unless the search is steering
    sp_input_lanes args;
    SP_VEC(sp_scalar) arg_scalars;
    SP_VEC(sp_object *) objects;
    SP_VEC(sp_act *) acts; // that before has used
    SP_VEC(sp_choice) choices;
    sp_map given_scripts, globals;
    uint32_t addresses_picked, visits;
    bool settled; // before has run, and no object grows any more
    bool uses_first_page;
    const char *impossible; // why no caller or callee could bring this input about
};

// A place that holds a pointer to a private object.
typedef struct sp_holder {
    sp_object *object;
    int64_t offset;
} sp_holder;

// How two runs differ. The arrays have an element for each side.
typedef struct sp_mismatch {
    bool found;
    sp_difference kind;
    const char *why;
    const sp_value *at[2], *writer[2];
    sp_object *object[2];
    int64_t offset[2];
    uint32_t time[2]; // at which the bytes or the scalars were seen
    sp_cell cell[2];
    sp_scalar scalar[2];
    const sp_type *type; // of the scalars
    uint32_t operand;
    uint64_t count[2];
    bool on_exit;
} sp_mismatch;

// A `setjmp` that has returned, and the run as it was then.
typedef struct sp_jump_target {
    const sp_call *call;
    uint32_t time;
    const sp_scalar *lanes;
} sp_jump_target;

struct sp_machine {
    sp_world *world;
    sp_arena *arena;
    const sp_plan *plan;
    const sp_func *func;
    int side;
    bool cautious, big_endian;
    FILE *trace;
    const struct sp_watcher *watcher; // may be NULL
    sp_machine *before;               // in after's run
    sp_mismatch mismatch;
    sp_mismatch cause; // why a call that is no event behaved otherwise than in before

    bool stopped;
    sp_run_end end;
    const char *why;
    const sp_value *at;
    uint64_t steps, step_limit;
    uint32_t *turns;        // by value id
    sp_byte_range *reached; // by parameter: the offsets that accesses based on it have spanned
    bool unwinding;         // the last call did, and a `caught` follows
    bool endless;           // it ran too long, and certainly never ends
    bool may_misalign;      // a call that it took for a quiet one may be before's next event
    bool lacks_declaration; // it has called a named function through a pointer
    bool has_bare_promise;  // a `noalias` or dead-on-exit pointer has no object, as null has none
    bool makes_nan;
    bool has_retyped;  // it has used some bytes as one type, and then as another
    bool exposes_made; // a `ptrtoint` has taken the address of a local or a heap block
    sp_act *last_act;  // of the last call
    const sp_scalar *result;
    const sp_type *result_type;

    uint32_t time;
    uint64_t next_address;
    SP_VEC(sp_object *) made;
    SP_VEC(sp_holder) holders;
    SP_VEC(sp_call *) events, quiet_calls;
    SP_VEC(sp_call *) allocations;
    SP_VEC(const sp_tags *) scopes_begun;
    SP_VEC(sp_grouped) grouped;
    sp_map field_tags; // for each field of a copy that has run
    uint32_t outer_turns, blocks_run;
    uint32_t block_entered;   // `blocks_run` when it last came from another block
    const sp_object *varargs; // the list that `va_start` has filled
    uint32_t pick_count;
    SP_VEC(sp_pick) picks;
    uint32_t call_count, hidden_writes;
    uint32_t matched_events; // in after's run: those that agree with before's
    uint16_t accessed_param; // that the last access was based on

    sp_jump_target jump_target;
    bool jumps_back;        // the last call did
    bool uses_target_state; // a call has, which the run cannot tell from other hidden memory

    // Values that are computed from uninitialised bits; see undef.c.
    bool uses_undef;
    bool *varies; // by value id; NULL until one does
    uint32_t redraws;

    // Other threads; see races.c and atomics.c.
    uint32_t hand_overs;
    uint32_t last_acquire; // the number of events up to and with it
    bool holds_all, is_fenced;
    sp_ordering added_fence;     // since the last event
    const sp_value *adds_atomic; // the op that is running, if before has none for it
    const sp_call *hoisted;      // before's event, which after has had too early
    sp_contention suspect;       // one of after's plain loads, for the search to contend for
    uint32_t plain_loads;
    bool reads_in_race; // a plain load has met the contended bytes
};

static inline sp_scalar *sp_lanes_of(const sp_machine *machine, const sp_value *value) {
    return machine->plan->lanes + machine->plan->slot[value->id];
}

static inline sp_scalar *sp_operand(const sp_machine *machine, const sp_value *op, uint32_t index) {
    return sp_lanes_of(machine, op->args[index]);
}

static inline bool sp_is_known(const sp_scalar *scalar) {
    return !scalar->unknown && !(scalar->flags & SP_IS_UNUSABLE);
}

static inline bool sp_is_null(const sp_scalar *scalar) {
    return sp_is_known(scalar) && !scalar->bits;
}

static inline bool sp_same_scalar(const sp_scalar *a, const sp_scalar *b) {
    return a->bits == b->bits && a->unknown == b->unknown && a->object == b->object &&
           a->flags == b->flags && a->param == b->param && !(a->flags & SP_IS_VAGUE);
}

static inline int64_t sp_offset_in(const sp_object *object, sp_u128 address) {
    uint32_t spare = 64 - object->width;
    return (int64_t)(((uint64_t)address - object->address) << spare) >> spare;
}

static inline int64_t sp_offset_of(const sp_scalar *pointer) {
    return sp_offset_in(pointer->object, pointer->bits);
}

// The function chooses its address.
static inline bool sp_is_made(const sp_object *object) {
    return object->kind >= SP_OBJECT_LOCAL;
}

static inline bool sp_is_constant(const sp_object *object) {
    return object->kind == SP_OBJECT_GLOBAL && object->read_only;
}

static inline sp_site sp_current_site(const sp_machine *machine, const sp_value *op) {
    return (sp_site){sp_plain_op(op->op), machine->plan->index[op->id], machine->turns[op->id]};
}

// The attributes of the parameter that a pointer is based on.
static inline const sp_attrs *sp_base_attrs(const sp_machine *machine, uint16_t param) {
    return param ? sp_result_attrs(machine->func->params.at[param - 1]) : &sp_no_attrs;
}

// Ends the run, unless it has ended already. These all return false.
static inline bool sp_stop(sp_machine *machine, sp_run_end end, const char *why) {
    if (!machine->stopped) {
        machine->stopped = true;
        machine->end = end;
        machine->why = why;
    }
    return false;
}

static inline bool sp_stop_undefined(sp_machine *machine, const char *why) {
    return sp_stop(machine, SP_RUN_UNDEFINED, why);
}

static inline bool sp_stop_unsure(sp_machine *machine, const char *why) {
    return sp_stop(machine, SP_RUN_UNSURE, why);
}

// Whether this is after's run, and may bend the rules in this way.
static inline bool sp_is_granted(const sp_machine *machine, sp_looseness looseness) {
    return machine->before && sp_grants(machine->world->terms.granted, looseness);
}

static inline bool sp_seeks_values(const sp_machine *machine) {
    return machine->before && machine->world->terms.values_only;
}

// For undefined behaviour that has a plain meaning to go on with, which may show a worse harm.
static inline bool sp_break_promise(sp_machine *machine, const char *why) {
    return sp_seeks_values(machine) || sp_stop_undefined(machine, why);
}

// For what may or may not be undefined, and has no plain meaning to go on with.
static inline bool sp_stop_doubtful(sp_machine *machine, const char *why) {
    return sp_stop(machine, machine->cautious ? SP_RUN_UNDEFINED : SP_RUN_UNSURE, why);
}

#endif
