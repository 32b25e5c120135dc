// The elaboration: what each op of one function means, as statements of the core language.
// docs/semantics.md gives the same rules in words. Comments name sections of LLVM's LangRef.
#ifndef SP_VERIFY_SEMANTICS_SEMANTICS_H
#define SP_VERIFY_SEMANTICS_SEMANTICS_H

#include "core/ir/cfg.h"
#include "verify/semantics/core.h"

enum { OUTSIDE, HIDDEN }; // the first origins: the caller's memory, and what no pointer reaches
enum { TOKEN_BITS = 32 }; // of the term that names one event or choice
enum {
    NO_OTHER = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER,
    NO_HIDDEN = SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN,
};

typedef struct origin {
    const origins *alone;
    // Of a global, a byval parameter or a local of the entry block, which is one known object.
    value pointer;
    sp_term size;    // may be NULL
    bool exact_size; // else it is at least that large
    const sp_global *global;
    const sp_value *local[2];
    uint32_t captures[2];          // of a parameter: each side's part of SP_ATTR_NOCAPTURE
    const sp_sym_byte *first_byte; // what all of it holds on entry; NULL where that is unknown
} origin;

// What both functions share: the inputs, and the names of things.
typedef struct context {
    sp_terms *t;
    sp_arena *arena;
    sp_symbolic symbolic;
    uint32_t width; // of pointers
    sp_loosenesses granted;
    // A copy leaves poison in its padding, and not the source's bytes. A pair needs a proof each
    // way once a copy of tgt's has met padding.
    bool loses_padding, tgt_has_padding;
    const sp_properties *rules;
    bool resizes;           // some call is a `realloc`
    bool null_may_be_valid; // in some address space that is used

    uint32_t numbered_space; // one more than that of the pointers that are loaded, or are numbers
    bool mixes_spaces;       // there are several
    origin_sets sets;
    SP_VEC(origin) origins;
    const origins *none, *all;
    const origins *wild;            // may be any object of the caller's, or any global
    const origins *outer;           // those, and the globals
    const origins *stack;           // locals and byval parameters
    const origins *lent;            // noalias parameters
    const origins *exposed;         // a `ptrtoint` somewhere takes their address
    const origins *immutable;       // nothing writes them while the function runs
    const origins *unmatched;       // objects that events of one function alone have made
    const origins *timeless;        // they can be read for as long as the function runs
    const origins *const *promised; // src's `forbidden`

    sp_map globals, names, alias_types, type_names;
    SP_VEC(const struct type_tag *) type_tags; // that either function has
    const sp_sym_byte *undef_byte, *poison_byte, *zero_byte;
} context;

// What a function promises not to do through a pointer.
typedef enum use { USE_READ, USE_WRITE, USE_KEEP, USE_ADDRESS, USE_FREE, USE_RETURN, USES } use;

// One function, and what the elaboration knows of it alone.
typedef struct frame {
    side side;
    const sp_func *func;
    value *fixed;         // by id: constants, globals and locals of the entry block
    uint32_t *origin_of;  // by id. An op that makes objects has this one, and alone the next
    bool *starts_dead;    // by id: a local that has a `life.start` anywhere
    const uint32_t *rank; // by a block's id, in reverse postorder
    const origins *forbidden[USES];
    const origins *dead_on[2]; // return, unwind
    regions dead_bytes;        // on both of those ways out
    const origins *initialized, *read_only;
    bool has_invariant_loads, has_releases, has_types;
    bool publishes; // an atomic may write an address with no release of its own
    const uint32_t *finite_parts;
    sp_map scope_names; // for each scope's number, the sp_scope that it is called in labels
    sp_map scopes_used;
    sp_map types_at;    // the type tags that it uses at each constant offset from a value
    sp_map local_uses;  // by a local's id: see layouts.c
    sp_map total_calls; // one for each speculatable callee
} frame;

// values.c
uint32_t sp_e_new_origin(context *c);
bool sp_e_may_alias(const context *c, const origins *a, const origins *b);
lane *sp_e_new_value(context *c, const sp_type *type);
lane sp_e_defined(context *c, sp_term bits);
lane sp_e_pointer(context *c, sp_term address, sp_term object, const origins *from);
// The unknown function `name` of the token.
value sp_e_unknown(context *c, const char *name, sp_term token, const sp_type *type,
                   const origins *from);
lane sp_e_choose(context *c, sp_term condition, lane then, lane otherwise);
// Whether what is unknown of the other members of a set holds. `named` says what that is.
sp_term sp_e_other_member(context *c, lane it, sp_term named);
sp_term sp_e_ill_defined(context *c, lane it);
void sp_e_require_defined(step *s, lane it);
sp_term sp_e_refines(context *c, lane src, lane tgt);
// Equal only for equal texts, or for equal lists of terms.
sp_term sp_e_name(context *c, const char *text);
sp_term sp_e_pair(context *c, sp_term a, sp_term b);
sp_term sp_e_with_value(context *c, sp_term name, const sp_type *type, value operand);
sp_term sp_e_word(context *c, uint64_t number);

// bytes.c
sp_sym_byte sp_e_byte_of(context *c, const sp_type *type, value stored, uint64_t offset);
value sp_e_from_bytes(context *c, const sp_type *type, const sp_sym_byte *bytes,
                      const origins *from);
// A byte of memory, from a term of BYTE_BITS that holds all of its fields.
enum { BYTE_BITS = 3 * 8 + SP_PROVENANCE_BITS + SP_PART_BITS };
sp_sym_byte sp_e_unpack_byte(context *c, sp_term packed);
sp_term sp_e_packs_byte(context *c, sp_term packed, sp_sym_byte byte);
sp_sym_byte sp_e_constant_byte(context *c, const sp_global *global, uint64_t offset);
sp_term sp_e_byte_refines(context *c, sp_sym_byte src, sp_sym_byte tgt);

// loose_bytes.c. Each gives its first lane the bytes that it is made of, where it may keep them.
lane sp_e_keep_bytes(context *c, lane loaded, const sp_lane *shape, const sp_sym_byte *unit);
lane sp_e_choose_bytes(context *c, lane chosen, sp_term condition, lane then, lane otherwise);
lane sp_e_move_bytes(context *c, const sp_value *op, const lane *args, lane result,
                     sp_term own_poison);
lane sp_e_cast_bytes(context *c, lane result, uint32_t start, const sp_type *from, value source);
sp_term sp_e_made_of(context *c, lane pointer, lane other);

// pointers.c
// An address as a term and a constant. The term is NULL for a constant address.
sp_term sp_e_split(sp_term address, sp_i128 *offset);
bool sp_e_is_near(sp_i128 offset, uint32_t width);
// The same with a constant that is near, and always a term.
sp_term sp_e_base(context *c, sp_term address, int64_t *offset);
// The object that a pointer without one takes. One that is loaded from an integer's bytes may be
// given any, but one from 'inttoptr' is known to reach the object at its address.
sp_term sp_e_owner(context *c, sp_term address, bool is_cast);
// The one known object that the pointer is into, or NULL.
const origin *sp_e_known_object(const context *c, const origins *from);
sp_term sp_e_aligned(context *c, sp_term address, uint64_t align);
sp_term sp_e_disjoint(context *c, region a, region b);
sp_term sp_e_size_of(context *c, sp_term object);
sp_term sp_e_within(context *c, lane pointer, sp_term address);
bool sp_e_is_within(const context *c, sp_term atom);
sp_term sp_e_inside(context *c, region bytes);
// What is true of the bounds of any object.
sp_term sp_e_object_fits(context *c, sp_term object);
void sp_e_tell_apart(step *s, lane a, lane b);
void sp_e_use(step *s, lane pointer, use how, bool by_callee);
void sp_e_look_at(step *s, lane pointer, bool exposes);
bool sp_e_is_private(const step *s, const origins *of);
void sp_e_escape(step *s, const origins *of, bool for_writing);
void sp_e_give_away(step *s, lane pointer, bool as_result);
void sp_e_escape_value(step *s, const sp_type *type, value escaping);
void sp_e_escape_contents(step *s, const origins *of);
void sp_e_hold(step *s, const origins *holder, const origins *held);

// pure.c
value sp_e_constant(context *c, const sp_value *op);
value sp_e_compute(step *s, const value *args);
value sp_e_freeze(step *s, value operand);

// opaque.c
value sp_e_opaque(step *s, const value *args, uint32_t count, const char *name);

// attributes.c
value sp_e_promised(step *s, const sp_type *type, value given, const sp_attrs *attrs, bool lasting);
// Requires each of the bits of what the caller or the callee that `token` names does.
void sp_e_promise_bits(step *s, sp_term token, uint32_t which, uint64_t bits);
void sp_e_promise_pointer(step *s, sp_term token, uint32_t which, const sp_attrs *attrs,
                          uint32_t flags);
// Whether a pointer's attributes promise something of certain bytes behind it.
bool sp_e_counts_bytes(const sp_attrs *attrs);

void sp_e_promise_role(step *s, sp_term token, const sp_effects *effects);
sp_term sp_e_passing(context *c, sp_term name, const sp_attrs *attrs);

// labels.c
const labels *sp_e_labels(step *s, sp_term place);
// Those that it claims of the bytes at its operand, which is 1 for what a copy reads.
const labels *sp_e_access_labels(step *s, uint32_t operand, sp_term place);
const labels *sp_e_field_labels(step *s, const sp_tagged_field *field);
bool sp_e_type_implies(const labels *strong, const labels *weak);
bool sp_e_labels_imply(const labels *strong, const labels *weak);
bool sp_e_labels_mention(const labels *with, const labels *scopes);
bool sp_e_is_invariant(const sp_value *op);
// Notes the scopes that the op's tags name.
void sp_e_note_scopes(context *c, frame *f, const sp_value *op);
bool sp_e_scopes_are_used(const frame *by, const labels *scopes);

// layouts.c
typedef SP_VEC(sp_tagged_field) layout;
// The fields in a copy's first `length` bytes, and as fields without a type the padding there. It
// is empty where the tags, which may be NULL, list no fields.
layout sp_e_layout(context *c, const sp_tags *tags, uint64_t length);
// Whether the op's `unmodelled`, which is not NULL, promises no more than its layout.
bool sp_e_layout_says_all(const sp_value *op);
void sp_e_note_local_uses(step *s);
// Whether the operand is in a local of which all alias tags and padding are evidently true.
bool sp_e_is_closed(const step *s, uint32_t operand);

// retyping.c
// The value that a pointer is a constant offset from. Adds that to `offset`.
const sp_value *sp_e_constant_base(const sp_value *pointer, uint64_t *offset);
void sp_e_note_types(step *s);
// The kinds of barrier that a write by the op raises. Tags are true or not of src's run, so one of
// tgt's raises none.
uint64_t sp_e_retyped_by(const step *s, const labels *with);
// The kinds of barrier that the labels do not last past, to a later moment or to an earlier one.
uint64_t sp_e_ends_of(const context *c, const labels *with, bool onwards);
// What of the labels says anything of writes. NULL where nothing does.
const labels *sp_e_binding_writes(context *c, const labels *with);

// accesses.c
region sp_e_region(lane pointer, sp_term length);
// `touches` says whether any byte is accessed there.
void sp_e_require_address(step *s, lane pointer, sp_term touches, uint64_t align);
region sp_e_access(step *s, lane pointer, sp_term length, uint64_t align, claim how);
// `guard` may be NULL.
value sp_e_load(step *s, lane pointer, const sp_type *type, uint64_t align, sp_term guard);
value sp_e_run_access(step *s, const value *args);
// Ends or begins the life of an object, which then holds `fill`.
void sp_e_renew(step *s, lane pointer, const sp_sym_byte *fill, uint32_t barrier);

// strings.c
// Runs a call of src's, and gives its result. NULL where it is no such call.
value sp_e_run_string(step *s, const value *args);

// atomics.c
// Which of ACQUIRES, RELEASES and IN_TOTAL_ORDER the op's ordering gives.
uint32_t sp_e_order(const sp_value *op);
void sp_e_describe_ordered(step *s, event *e);
// Each runs an atomic as no event, if it can: in one of the ways that it may go, and in a way that
// covers them all.
bool sp_e_merge(step *s);
bool sp_e_relax(step *s);

// effects.c
bool sp_e_is_event(const sp_value *op);

// events.c
void sp_e_add_way(step *s, event *e, way it);
void sp_e_add_world(step *s, event *e, const origins *of, uint32_t how, change to);
event sp_e_event(step *s);

// promises.c
void sp_e_promise_total(step *s);
// What the op promises of the event that `token` names, and what that does to the objects' state.
void sp_e_enter_event(step *s, const event *e, sp_term token);

// results.c
// `alone` says that the other function has no such event.
value sp_e_event_result(step *s, const event *e, sp_term token, bool alone);
void sp_e_leave_event(step *s, const event *e, value result);
typedef enum ending { RETURNS, IS_CAUGHT, PASSES_BY } ending;
outcome sp_e_event_outcome(const step *s, ending how);

// frames.c
// `locals` lists pairs of src's and tgt's locals that are to be one object.
bool sp_e_begin(context *c, frame frames[2], const sp_value *const *locals, uint32_t count,
                value **inputs);
bool sp_e_is_fixed(const sp_value *op);
value sp_e_fixed(context *c, frame *f, const sp_value *op);
value sp_e_global(context *c, const sp_global *global);
// What must be the same for both functions.
sp_term sp_e_interface(context *c, const sp_func *func);
void sp_e_enter(step *s, const value *inputs);
bool sp_e_is_exit(const sp_value *op);
event sp_e_exit(step *s);
value sp_e_exception(step *s, const sp_type *type);
extern const sp_value sp_e_unwinding, sp_e_panicking;

// ops.c
// Whether the op has no flag or attribute that the rules here do not know of.
bool sp_e_is_known(const sp_value *op);
// Runs an op that is no event and no exit. It has no outcomes if it goes on to the next op.
outcomes sp_e_run(step *s);
// Sets the phis, and returns the first op after them.
const sp_value *sp_e_take_edge(step *s, const sp_block *from, uint32_t edge);
// The first op from here on that does anything.
const sp_value *sp_e_skip(const sp_value *op);

// progress.c
extern const char sp_e_progress_mark[];
// By block id: a number for each part that the function may not stay in for ever, and 0 elsewhere.
const uint32_t *sp_e_finite_parts(context *c, const frame *f, const sp_cfg *cfg);

#endif
