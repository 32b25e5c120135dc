// What the parts of the exact encoder share. An sp_encoder holds one attempt at one pair: before
// is run first, then after, which borrows before's objects and callees. The result is a list of
// facts (before is defined) and of obligations (after agrees).
#ifndef SP_VERIFY_EXACT_ENCODER_H
#define SP_VERIFY_EXACT_ENCODER_H

#include "verify/exact/exact.h"
#include "verify/smt/formula.h"
#include "verify/symbolic/symbolic.h"

enum {
    SP_X_BEFORE,
    SP_X_AFTER,
    // Objects with this bit are made: locals, heap blocks, and byval and noalias parameters. The
    // rest are foreign: none (zero), the globals, and the memory of the caller and the callees.
    SP_X_MADE = 1 << (SP_OBJECT_BITS - 1),
    SP_X_TAGS = 1 << SP_TAG_BITS,
    SP_X_COUNT_BITS = 16,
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
    uint32_t *turns;    // by value id: how often it has been run before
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
    SP_VEC(sp_x_tagged) unordered; // before's accesses that are unordered atomics
    uint32_t changes;
    sp_map memo;

    sp_x_terms axioms; // of objects
    sp_x_terms facts;  // before is defined
    sp_x_obligations obligations;
    // A local of after that was passed where before passes another.
    const sp_value *stand_in, *stood_for;

    const char *gap; // what is not modelled, so that no proof counts
    bool stopped;    // the encoding is unfinished, for the reason in `gap`
};

// ledger.c
// Slots for what is computed once. The key is a few ids.
typedef enum sp_x_memo {
    SP_X_MEMO_OBJECT,
    SP_X_MEMO_CANDIDATES,
    SP_X_MEMO_AXIOMS,
    SP_X_MEMO_NEVER_WILD,
    SP_X_MEMO_BYTE,
    SP_X_MEMO_OUTSIDE,
    SP_X_MEMO_ALIVE,
    SP_X_MEMO_WROTE,
    SP_X_MEMO_RECORDED,
    SP_X_MEMO_EXCLUDED,
    SP_X_MEMO_TWIN,
    SP_X_MEMO_LOAD,
    SP_X_MEMO_OWNER,
    SP_X_MEMO_PROMISE,
    SP_X_MEMO_ACCESS,
    SP_X_MEMO_OBLIGED,
} sp_x_memo;

typedef struct sp_x_key {
    const void *a, *b, *c;
    uint32_t kind, number;
} sp_x_key;

const void *sp_x_recall(const sp_encoder *x, sp_x_key key);
const void *sp_x_remember(sp_encoder *x, sp_x_key key, const void *value);
void sp_x_gap(sp_encoder *x, const char *reason);
void sp_x_stop(sp_encoder *x, const char *reason);
// Stops the encoding where it has grown too large or taken too long.
bool sp_x_exhausted(sp_encoder *x);
// The current op is undefined where this holds: a fact for before, an obligation for after.
void sp_x_undefined(sp_x_side *side, sp_term condition);
void sp_x_oblige(sp_encoder *x, sp_x_obligations *list, sp_x_obligation obligation);
// The axioms and facts so far.
sp_term sp_x_assumptions(sp_encoder *x);
// Whether the first guard plainly implies the second.
bool sp_x_guard_implies(sp_term guard, sp_term implied);

// objects.c
uint32_t sp_x_new_object(sp_encoder *x, sp_x_object_kind kind, const sp_value *op, uint64_t align);
// One of any size, which both sides have.
uint32_t sp_x_new_noalias(sp_encoder *x, const sp_value *op);
void sp_x_set_size(sp_x_side *side, uint32_t object, sp_term size);
sp_term sp_x_largest_size(sp_encoder *x);
sp_sym_lane sp_x_pointer_to(sp_x_side *side, uint32_t object);
sp_term sp_x_object_of(sp_encoder *x, sp_term provenance);
// Gives a pointer without an object, as it is made, a root of its own.
sp_sym_value sp_x_rooted(sp_x_side *side, const sp_type *type, sp_sym_value value);
// Lets the result of a `ptradd` keep the object that its pointer has taken, if it has none.
sp_sym_value sp_x_advanced(sp_x_side *side, sp_sym_lane pointer, sp_sym_lane result);
sp_term sp_x_target(sp_x_side *side, sp_sym_lane pointer);
sp_term sp_x_same_object(sp_encoder *x, sp_term a, sp_term b);
sp_term sp_x_is_object(sp_encoder *x, sp_term object, uint32_t made);
sp_term sp_x_is_foreign(sp_encoder *x, sp_term object);
// A local or a byval parameter.
sp_term sp_x_is_on_stack(sp_encoder *x, sp_term object);
sp_term sp_x_is_kind(sp_encoder *x, sp_term object, sp_x_object_kind kind);
sp_term sp_x_read_only(sp_encoder *x, sp_term object);
sp_term sp_x_base(sp_encoder *x, sp_term object);
sp_term sp_x_size(sp_x_side *side, sp_term object);

// ranges.c
// The term without its constant offset; NULL for a constant.
sp_term sp_x_root(sp_term address);
sp_i128 sp_x_offset(sp_term address);
// The address that is as far from `to` as the given one is from `from`.
sp_term sp_x_carried(sp_encoder *x, sp_term address, sp_term from, sp_term to);
sp_term sp_x_in_range(sp_encoder *x, sp_term address, sp_term start, sp_term length);
sp_term sp_x_covers(sp_encoder *x, sp_x_place start, sp_term length, sp_x_place place);
sp_term sp_x_overlap(sp_encoder *x, sp_x_place a, sp_term a_length, sp_x_place b, sp_term b_length);
sp_term sp_x_inside(sp_x_side *side, sp_x_place place, sp_term length);
sp_term sp_x_aligned(sp_encoder *x, sp_term address, uint64_t align);
// Records that the objects of two pointers that are compared lie apart.
void sp_x_keep_apart(sp_x_side *side, sp_sym_lane a, sp_sym_lane b);

// outside.c
sp_sym_lane sp_x_global(sp_encoder *x, const sp_global *global);
// NULL unless the object is plainly a global.
const sp_global *sp_x_global_of(const sp_encoder *x, sp_term object);
// A pointer argument, which has an object unless it is null.
sp_sym_lane sp_x_input_pointer(sp_encoder *x, sp_sym_lane unknown, const sp_type *type,
                               uint32_t tag);
// Makes any provenance one of a foreign object or of one that is known.
sp_term sp_x_nameable(sp_encoder *x, sp_term provenance, sp_x_escapes known);
sp_sym_value sp_x_nameable_value(sp_encoder *x, const sp_type *type, sp_sym_value value,
                                 sp_x_escapes known);
sp_sym_byte sp_x_initial_byte(sp_encoder *x, sp_x_place place);
// Whether the call writes the byte, if it may, and what. With no call, the byte on entry.
const sp_x_outside_byte *sp_x_outside(sp_encoder *x, const sp_x_call *call, sp_x_place place);

// memory.c
// A store, fill or copy of a few bytes.
bool sp_x_is_short(sp_x_memory change);
void sp_x_change_memory(sp_x_side *side, sp_x_change change);
sp_x_memory sp_x_join_memory(sp_encoder *x, sp_term guard, sp_x_memory then, sp_x_memory otherwise);
sp_sym_byte sp_x_read(sp_encoder *x, sp_x_memory memory, sp_x_place place);

// history.c
sp_term sp_x_alive(sp_encoder *x, sp_x_memory memory, sp_term object);
typedef enum sp_x_writes {
    SP_X_SINCE_SYNC, // any, since other threads last could have synchronized with the byte
    SP_X_PLAINLY,    // the same, but only those that are not atomic
    SP_X_LAST_BY,    // the last was through a pointer with the tag
    SP_X_ANY_BY,     // some were through a pointer with the tag
} sp_x_writes;
sp_term sp_x_wrote(sp_encoder *x, sp_x_memory memory, sp_x_place place, sp_x_writes which,
                   uint32_t tag);

// escape.c
sp_term sp_x_has_escaped(sp_encoder *x, sp_x_escapes escapes, sp_term object);
// Foreign, or escaped.
sp_term sp_x_is_shared(sp_encoder *x, sp_x_escapes escapes, sp_term object);
sp_x_escapes sp_x_with_object(sp_encoder *x, sp_x_escapes escapes, sp_term object, sp_term when);
void sp_x_escape(sp_x_side *side, sp_term object);
void sp_x_escape_for_reading(sp_x_side *side, sp_term object);
void sp_x_escape_value(sp_x_side *side, const sp_type *type, sp_sym_value value);
// The pointers that lie in the object escape.
void sp_x_spill(sp_x_side *side, sp_term holder);
void sp_x_hold(sp_x_side *side, sp_term holder, sp_term held);
void sp_x_hold_copy(sp_x_side *side, sp_term to, sp_term from);

// access.c
// Checks the access, and gives its first byte. A length of zero needs nothing.
sp_x_place sp_x_access(sp_x_side *side, sp_sym_lane pointer, sp_term length, uint64_t align,
                       bool writes);
// Reads with what the function's `initializes` parameters make of it.
sp_sym_value sp_x_load(sp_x_side *side, sp_sym_lane pointer, const sp_type *type);
sp_sym_value sp_x_run_access(sp_x_side *side, const sp_sym_value *args);

// aliasing.c
void sp_x_note_tags(sp_x_side *side, sp_x_tagged access);
void sp_x_note_atomicity(sp_x_side *side, sp_x_tagged access);

// lifetime.c
sp_sym_value sp_x_run_local(sp_x_side *side, const sp_sym_value *args);
void sp_x_run_marker(sp_x_side *side, sp_sym_lane pointer);
sp_sym_value sp_x_run_heap(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound);
sp_sym_value sp_x_run_freeze(sp_x_side *side, sp_sym_value value);
// A free choice of the current op, which its twin makes too. Without a twin, before picks zero.
sp_term sp_x_choice(sp_x_side *side, uint32_t lane, uint32_t width);

// calls.c
// Runs the current op's dealings with the world, and leaves the run on the path where it returns.
// `unwound` gets the other path if the op is a call whose exception is caught.
sp_sym_value sp_x_run_call(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound);
void sp_x_unwind(sp_x_side *side, sp_term when, sp_x_state *unwound);
sp_sym_value sp_x_exception(sp_x_side *side, const sp_type *type, const char *clauses,
                            sp_term thrown, sp_x_escapes known);

// reach.c
sp_term sp_x_may_read(sp_encoder *x, const sp_x_call *call, sp_x_place place);
sp_term sp_x_may_write(sp_encoder *x, const sp_x_call *call, sp_x_place place);
sp_term sp_x_frees(sp_encoder *x, const sp_x_call *model, sp_term object);
// Whether `call` passes other memory in place of the stack object that its model passes.
sp_term sp_x_moved(sp_encoder *x, const sp_x_call *model, const sp_x_call *call, uint32_t arg);
// The call's byte that stands for the model's.
sp_x_place sp_x_moved_place(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                            sp_x_place place);
// Whether the call writes the byte, and what, if `byte` is not NULL.
sp_term sp_x_call_writes(sp_encoder *x, const sp_x_call *call, sp_x_place place, sp_sym_byte *byte);

// matching.c
// Finds what the call repeats or refines, and decides whether it is an event.
void sp_x_link_call(sp_x_side *side, sp_x_call *call);

// agreement.c
// Whether `call` could refine `model`, by what is known without running them.
bool sp_x_like_calls(const sp_x_call *model, const sp_x_call *call);
// Lists the ways in which `call`, where `guard` holds, shows its callee something else.
void sp_x_call_differences(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                           sp_term guard, sp_x_obligations *list);
sp_term sp_x_value_differs(sp_encoder *x, const sp_type *type, sp_sym_value before,
                           sp_sym_value after);
sp_term sp_x_byte_differs(sp_encoder *x, sp_sym_byte before, sp_sym_byte after);
// Where the guard holds, after must not have written a shared byte that before left alone.
void sp_x_compare_writes(sp_encoder *x, const sp_value *op, sp_x_memory before, sp_x_memory after,
                         sp_x_escapes shared, sp_term guard);

// probes.c
// What must hold of every byte that exists in `before`.
typedef struct sp_x_byte_rule {
    const char *what;
    const sp_value *op;
    uint32_t side; // that `before` is of
    sp_x_memory before, after;
    sp_term (*broken)(const void *context, sp_x_place place);
    const void *context;
} sp_x_byte_rule;

// The nth part of the probe: the foreign objects, and then each made one.
sp_x_place sp_x_probe(sp_encoder *x, uint32_t part);
void sp_x_oblige_bytes(sp_encoder *x, sp_x_obligations *list, const sp_x_byte_rule *rule,
                       uint32_t part);

// exits.c
void sp_x_leave(sp_x_side *side, sp_x_exit_kind kind, sp_term when, const sp_sym_value *values);
void sp_x_compare_exits(sp_encoder *x);

// promises.c
void sp_x_enter(sp_encoder *x);
void sp_x_take_params(sp_x_side *side);
// Applies the attributes that constrain a value.
sp_sym_value sp_x_promised(sp_x_side *side, const sp_type *type, sp_sym_value value,
                           const sp_attrs *attrs);
// Whether the function's attributes forbid this access.
sp_term sp_x_forbidden(sp_x_side *side, sp_sym_lane pointer, bool writes);
// The current op uses the pointer in a way that keeps only these SP_ATTR_ promises.
void sp_x_use_pointer(sp_x_side *side, sp_term provenance, uint32_t kept);
// A callee gets the pointer with these SP_ATTR_ promises, and what it does counts as the
// function's.
void sp_x_lend_pointer(sp_x_side *side, sp_sym_lane pointer, uint32_t kept);
// The current op keeps only these SP_FN_ promises.
void sp_x_use_effects(sp_x_side *side, uint32_t kept);
// Whether the byte is one that the tag's parameter `initializes`, and has not yet.
sp_term sp_x_awaits_value(sp_x_side *side, sp_x_memory memory, uint32_t tag, sp_x_place place);
sp_term sp_x_has_tag(sp_encoder *x, sp_term provenance, uint32_t tag);

// ops.c
// Runs the current op, which is no phi and no terminator.
sp_sym_value sp_x_run_op(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound);

// unroll.c
void sp_x_run(sp_x_side *side);

// twins.c
sp_x_twins sp_x_find_twins(sp_arena *arena, const sp_func *before, const sp_func *after);
// Pairs the two, and parts each from its former twin. False where they cannot be twins.
bool sp_x_make_twins(sp_x_twins *twins, const sp_value *before, const sp_value *after);
bool sp_x_has_markers(const sp_value *local);

// decide.c
typedef struct sp_x_decision {
    const sp_x_obligation *open; // the first that may not hold, or NULL
    bool out_of_time;
    sp_comparison replay;
} sp_x_decision;

// Proves the obligations for runs within the bound, or looks for a counterexample.
sp_x_decision sp_x_decide(sp_encoder *x, sp_runner *runner);
// Whether little work shows that the condition cannot hold while before is defined.
bool sp_x_impossible(sp_encoder *x, sp_term condition);
sp_answer sp_x_solve(sp_encoder *x, sp_term formula, double deadline, bool want_model);

// coarsen.c
// The formula must have no arrays.
sp_term sp_x_coarsen(sp_terms *into, sp_term formula);

// witness.c
// Looks for a model of the formula that the interpreter confirms.
sp_comparison sp_x_confirm(sp_encoder *x, sp_runner *runner, sp_term formula);

// model.c
// The input that the solver's last model describes. It lives as long as the terms.
sp_input sp_x_input_of_model(sp_encoder *x, const sp_formula *parts);

static inline bool sp_x_is_listed(const sp_formula *parts, sp_term term) {
    return term->id < parts->places.count && parts->places.at[term->id];
}

// It has a meaning that is not modelled, and not just a promise.
static inline bool sp_x_is_opaque(const sp_value *op) {
    return op->unmodelled && !sp_is_only_promise(op->unmodelled);
}

static inline sp_term sp_x_true(sp_encoder *x) {
    return sp_t_bool(x->t, true);
}

static inline sp_term sp_x_false(sp_encoder *x) {
    return sp_t_bool(x->t, false);
}

// An address or a length.
static inline sp_term sp_x_word(sp_encoder *x, uint64_t value) {
    return sp_t_const(x->t, x->width, value);
}

static inline sp_term sp_x_unless(sp_encoder *x, sp_term condition, sp_term exception) {
    return sp_t_and(x->t, condition, sp_t_not(x->t, exception));
}

static inline sp_x_place sp_x_at(sp_term object, sp_term address) {
    return (sp_x_place){object, address, false};
}

static inline sp_x_place sp_x_further(sp_encoder *x, sp_x_place place, uint64_t by) {
    return sp_x_at(place.object, sp_t_add(x->t, place.address, sp_x_word(x, by)));
}

static inline const sp_attrs *sp_x_tag_attrs(const sp_x_side *side, uint32_t tag) {
    return sp_result_attrs(side->func->params.at[side->x->param_of_tag[tag]]);
}

#endif
