// The parts of the exact encoder, file by file, from the ledger up to the solver.
#ifndef SP_VERIFY_EXACT_ENCODER_H
#define SP_VERIFY_EXACT_ENCODER_H

#include "verify/exact/records.h"
#include "verify/smt/formula.h"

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
    SP_X_MEMO_ON_PATH,
    SP_X_MEMO_OBLIGED,
    SP_X_MEMO_MASK,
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
sp_term sp_x_same_object(sp_encoder *x, sp_term a, sp_term b);
sp_term sp_x_is_object(sp_encoder *x, sp_term object, uint32_t made);
sp_term sp_x_is_foreign(sp_encoder *x, sp_term object);
// A local or a byval parameter.
sp_term sp_x_is_on_stack(sp_encoder *x, sp_term object);
sp_term sp_x_is_kind(sp_encoder *x, sp_term object, sp_x_object_kind kind);
sp_term sp_x_read_only(sp_encoder *x, sp_term object);
sp_term sp_x_base(sp_encoder *x, sp_term object);
sp_term sp_x_size(sp_x_side *side, sp_term object);

// owners.c
// Gives a pointer without an object, as it is made, a root of its own.
sp_sym_value sp_x_rooted(sp_x_side *side, const sp_type *type, sp_sym_value value);
// Lets the result of a `ptradd` keep the object that its pointer has taken, if it has none.
sp_sym_value sp_x_advanced(sp_x_side *side, sp_sym_lane pointer, sp_sym_lane result);
// The object that a pointer reaches: its own, or else the owner of its address.
sp_term sp_x_target(sp_x_side *side, sp_sym_lane pointer);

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

// addresses.c
// The current op compares the two.
void sp_x_compare_pointers(sp_x_side *side, sp_sym_lane a, sp_sym_lane b);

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
// That bytes of the formula are one where its tests say that their places are. This always holds.
sp_term sp_x_coinciding_bytes(sp_encoder *x, sp_term formula);
sp_sym_byte sp_x_initial_byte(sp_encoder *x, sp_x_place place);
// Whether the call writes the byte, if it may, and what. With no call, the byte on entry.
const sp_x_outside_byte *sp_x_outside(sp_encoder *x, const sp_x_call *call, sp_x_place place);

// memory.c
// A store, fill or copy of a few bytes.
bool sp_x_is_short(sp_x_memory change);
void sp_x_change_memory(sp_x_side *side, sp_x_change change);
sp_x_memory sp_x_join_memory(sp_encoder *x, sp_term guard, sp_x_memory then, sp_x_memory otherwise);
sp_sym_byte sp_x_read(sp_encoder *x, sp_x_memory memory, sp_x_place place);

// paths.c
// A state that is the same wherever the guard holds.
sp_x_memory sp_x_on_path(sp_encoder *x, sp_x_memory memory, sp_term guard);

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
void sp_x_hold_copy(sp_x_side *side, sp_term to, sp_x_place from, sp_term length);

// access.c
// Checks the access, and gives its first byte. A length of zero needs nothing.
sp_x_place sp_x_access(sp_x_side *side, sp_sym_lane pointer, sp_term length, uint64_t align,
                       bool writes);
sp_sym_value sp_x_run_access(sp_x_side *side, const sp_sym_value *args);

// aliasing.c
void sp_x_note_tags(sp_x_side *side, sp_x_tagged access);
// Where it holds, the bytes, or with no length the whole object, may take another type.
void sp_x_forget_types(sp_x_side *side, sp_term when, sp_x_place place, sp_term length);
// The callee may give another type to what it can write.
void sp_x_let_retype(sp_x_side *side, const sp_x_call *call);

// races.c
// Where the guard holds, after must not have written a shared byte that before left alone.
void sp_x_compare_writes(sp_encoder *x, const sp_value *op, sp_x_memory before, sp_x_memory after,
                         sp_x_escapes shared, sp_term guard);

// lifetime.c
sp_sym_value sp_x_run_local(sp_x_side *side, const sp_sym_value *args);
void sp_x_run_marker(sp_x_side *side, sp_sym_lane pointer);
sp_sym_value sp_x_run_freeze(sp_x_side *side, sp_sym_value value);
// A free choice of the current op, which its twin makes too. Without a twin, before picks zero.
sp_term sp_x_choice(sp_x_side *side, uint32_t lane, uint32_t width);
// Of the current op, or NULL.
const sp_value *sp_x_twin_of(const sp_x_side *side);
// The object of the current op: its twin's, if that has made one.
uint32_t sp_x_make_object(sp_x_side *side, sp_x_object_kind kind, uint64_t align, sp_term size);
// Begins or ends the object's life, and fills it with the byte. The last two may be NULL.
void sp_x_set_life(sp_x_side *side, sp_term object, bool alive, sp_term guard,
                   const sp_sym_byte *byte);
// The product of a size and a count, or all ones where it overflows.
sp_term sp_x_total_size(sp_encoder *x, sp_term a, sp_term b);

// heap.c
sp_sym_value sp_x_run_heap(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound);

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
sp_term sp_x_has_tag(sp_encoder *x, sp_term provenance, uint32_t tag);

// initializes.c
// Whether the byte is one that the tag's parameter `initializes`, and has not yet.
sp_term sp_x_awaits_value(sp_x_side *side, sp_x_memory memory, uint32_t tag, sp_x_place place);
// The same now, of the parameter that the pointer is based on.
sp_term sp_x_awaits_through(sp_x_side *side, sp_sym_lane pointer, sp_x_place place);
// The same as the call begins, of any parameter.
sp_term sp_x_awaits_at_call(sp_encoder *x, const sp_x_call *call, sp_x_place place);
void sp_x_check_early_access(sp_x_side *side, sp_sym_lane pointer, sp_x_tagged access);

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

// Looks for a run within the bound that breaks an obligation.
sp_x_decision sp_x_decide(sp_encoder *x, sp_runner *runner);
// Whether little work shows that the condition cannot hold while before is defined.
bool sp_x_impossible(sp_encoder *x, sp_term condition);
// Whether one small question rules the formula out. Only a tiny one is asked with its sums.
bool sp_x_evidently_impossible(sp_encoder *x, sp_term formula);
// Whether the formula can hold: asked briefly, and then until the deadline.
sp_answer sp_x_solve(sp_encoder *x, sp_term formula, double deadline, bool want_model);

// unseen.c
// What after may have changed that the encoding does not compare, or NULL.
const char *sp_x_unseen_change(const sp_func *before, const sp_func *after);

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
