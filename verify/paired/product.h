// Both functions as one program. Its steps are shared, or belong to one side. Its values are nodes,
// and equal nodes hold equal values for as long as every earlier obligation holds.
//
// A position is the index of the step that comes next. Steps are in reverse postorder.
#ifndef SP_VERIFY_PAIRED_PRODUCT_H
#define SP_VERIFY_PAIRED_PRODUCT_H

#include "verify/paired/alignment.h"
#include "verify/paired/paired.h"
#include "verify/symbolic/symbolic.h"

#define NO_STEP UINT32_MAX
// The size of a span whose length is a node.
#define OPEN ((int64_t)1 << 59)

enum { READS = 1, WRITES = 2 };

typedef struct node node;
typedef struct access access;
typedef SP_VEC(node *) node_list;
typedef SP_VEC(const access *) access_list;

struct node {
    const sp_value *op;    // what it computes; of a leaf, before's where both have it
    const sp_value *of[2]; // of a leaf, which is anything but a pure op
    node **args;           // of a pure op
    uint32_t id;
    uint32_t step;  // of a leaf, or NO_STEP if it exists from the start
    uint32_t depth; // it is the same throughout the blocks of this rank and above
    // Where a pointer is well defined, it is `offset` bytes from `base`, and in `stem`'s object.
    node *base, *stem;
    int64_t offset;

    node *chain; // in the hash table
    const node *refined_by, *not_refined_by;
    node_list roots;
    uint32_t visit;
    bool initialised; // known to have no uninitialised bit
    struct escape *escape[2];
    const uint8_t *life;      // by block: the states on entry
    SP_VEC(uint32_t) markers; // of a local: its lifetime steps
    access_list witnesses;    // of a stem: before's certain accesses
    sp_sym_value term[2];     // by product.frozen
    sp_term fact;             // of a phi
};

// Some bytes, and what is known of them.
typedef struct span {
    node *base;
    int64_t start, size;
    node *length;         // where the size is OPEN
    node *pointer;        // a well defined one with this base; may be NULL
    int64_t whole;        // the size of a certain access that holds them, or 0
    int64_t room;         // their object is at least this large
    const access *tagged; // before's access that holds them, if it has tags
    bool loose;           // they may be anywhere in the object
    bool stale;           // the stem has moved on to another object
    bool looped;          // a retreating edge lies between here and `tagged`
    bool written;
} span;

struct access {
    span span;
    const sp_value *op;
    uint32_t step, operand;
    uint64_t align;
    uint8_t how;     // READS and WRITES
    bool certain;    // it touches each of its bytes
    bool everything; // a marker or a free: it is of the whole object
    bool redirected; // the step is shared, but the other side's access is elsewhere
    bool unproved;   // it is after's, and has no twin that shows it defined
};

typedef struct step {
    const sp_value *op[2];
    link *link;
    node *result; // where it is a leaf
    access *accesses[2];
    uint32_t access_count[2];
    uint32_t block;
    uint32_t segment; // once a step of a segment runs, all of its later ones do
} step;

// Of two spans with one base: the bytes of the first that lie in the second.
typedef struct claim {
    int64_t width, size, distance, other_size, from, to;
} claim;

typedef struct replacement {
    node *of[2];
    uint32_t position;
} replacement;

typedef struct product {
    alignment *a;
    sp_arena *arena;
    sp_solver *solver;
    const sp_paired_options *options;
    sp_paired_result *result;
    sp_terms terms;
    sp_symbolic symbolic;

    SP_VEC(step) steps;
    node **node_of[2];     // by value id
    uint32_t *position[2]; // by value id
    node **table;
    uint32_t table_mask, node_count, visit;
    node_list locals;    // and byval parameters
    access_list changes; // the writes that only one side makes there
    SP_VEC(uint32_t) scope_steps;
    struct users *users[2];
    struct scope_names *scope_names;
    uint32_t *block_visit;
    SP_VEC(claim) claims;
    SP_VEC(replacement) replaced;
    sp_map bytes;

    const edge *taking; // by which the block in question is left, if that is known
    bool thorough;      // the solver is asked whether spans with unlike bases are apart
    bool frozen;        // terms describe a run that picks each uninitialised value once and for all
    bool nested;        // within the search for a byte's term
    bool retry;         // the alignment has changed, so this product is void
    uint32_t work, facts_used;
    uint32_t lane_depth;
    bool has_atomic, has_unordered, has_release, out_of_time;
} product;

static inline bool is_shared(const step *s) {
    return s->op[BEFORE] && s->op[AFTER];
}

static inline const sp_value *op_of(const step *s) {
    return s->op[BEFORE] ? s->op[BEFORE] : s->op[AFTER];
}

static inline node *operand(const product *p, side s, const sp_value *op, uint32_t index) {
    return p->node_of[s][op->args[index]->id];
}

static inline const block *block_of(const product *p, uint32_t step_index) {
    return &p->a->blocks[p->steps.at[step_index].block];
}

static inline bool step_dominates(const product *p, uint32_t first, uint32_t second) {
    return first <= second &&
           sp_rank_dominates(&p->a->cfg, p->steps.at[first].block, p->steps.at[second].block);
}

static inline bool is_on_stack(const node *root) {
    return root->op->op == SP_OP_LOCAL ||
           (root->op->op == SP_OP_PARAM && (sp_result_attrs(root->op)->flags & SP_ATTR_BYVAL));
}

static inline bool is_free(const access *a) {
    return a->op->op == SP_OP_CALL && sp_call_effects(a->op)->heap == SP_HEAP_FREE &&
           sp_call_effects(a->op)->freed_arg == a->operand;
}

static inline bool may_access_null(const product *p, const sp_type *pointer) {
    return p->a->func[BEFORE]->null_is_valid || pointer->space;
}

// Cuts an offset to the pointer's width.
static inline int64_t wrapped(const node *pointer, uint64_t offset) {
    return (int64_t)sp_sign_extend(offset, pointer->op->type->bits);
}

static inline bool same_place(const span *x, const span *y) {
    return x->base == y->base && x->start == y->start;
}

#define EACH_ACCESS(name, at, s)                                                                   \
    for (access *name = (at)->accesses[s];                                                         \
         name && name < (at)->accesses[s] + (at)->access_count[s]; name++)

// prove.c
// Records why there is no proof, unless a reason stands already. Returns false.
bool sp_pair_fail(product *p, const sp_value *op, const char *why);
bool sp_pair_fail_at(product *p, const sp_value *op, const char *why, const sp_value *other);
// Counts a piece of work. False once time has run out.
bool sp_pair_work(product *p);
// Gives up a link, which voids this product. False where its ops cannot stand alone.
bool sp_pair_split(product *p, const step *at);

// nodes.c
node *sp_pair_leaf(product *p, const sp_value *before, const sp_value *after, uint32_t step_index);
node *sp_pair_pure(product *p, side s, const sp_value *op);
// Whether `after` is `before` but for promises that it drops.
bool sp_pair_refines(node *before, const node *after);
bool sp_pair_same_but_operands(const node *before, const node *after);
bool sp_pair_constant(const node *n, int64_t *value);

// steps.c
bool sp_pair_build(product *p);

// sharing.c
// Whether the ops are one, but for their operands, alignments and tags.
bool sp_pair_same_op(const sp_value *before, const sp_value *after);
bool sp_pair_may_stand_alone(side s, const sp_value *op);
bool sp_pair_operands_agree(product *p, uint32_t step_index);

// accesses.c
// False for an op on memory that it does not know.
bool sp_pair_list_accesses(product *p, uint32_t step_index);

// origins.c
typedef enum root_kind { ROOT_OWN, ROOT_GLOBAL, ROOT_PARAM, ROOT_FOREIGN } root_kind;
const node_list *sp_pair_roots(product *p, node *pointer);
root_kind sp_pair_root_kind(const node *root);
// The root's exact size, or -1.
int64_t sp_pair_root_size(const node *root);
bool sp_pair_is_immutable(const node *root);
bool sp_pair_roots_may_meet(product *p, node *x, node *y);

// escape.c
// The argument's flags, without any promise about the result that `returned` belies.
uint32_t sp_pair_capture_flags(const sp_value *call, uint32_t operand_index);
// What the callee may keep of an argument: READS, WRITES or neither.
uint8_t sp_pair_kept_by(const sp_value *call, uint32_t operand_index);
// Whether what runs at `user` can have a pointer to the root, for this kind of access, from
// a step before `position` in its block or an earlier one.
bool sp_pair_escaped(product *p, node *root, const step *user, uint32_t position, uint8_t how);
bool sp_pair_escapes(product *p, node *root);
// Whether no other thread can ever reach what the pointer points to.
bool sp_pair_is_private(product *p, node *pointer);
bool sp_pair_shows_address(product *p, node *root, side s);

// overlap.c
typedef struct overlap {
    enum { APART, UNSURE, KNOWN } kind;
    int64_t from, to; // where KNOWN: the bytes of the piece that are touched; the rest are not
} overlap;
overlap sp_pair_overlap(product *p, const span *piece, const access *by, uint8_t how);
bool sp_pair_tags_apart(const product *p, const span *piece, uint32_t step_index,
                        const sp_tags *tags, uint8_t how);
span sp_pair_slice(span whole, int64_t from, int64_t to);
// The span as it must be seen on the other side of an edge.
span sp_pair_across(span piece, const edge *e);

// reach.c
// Whether a callee or another thread can touch the piece here, by no operand of the step.
bool sp_pair_others_touch(product *p, uint32_t step_index, side s, const span *piece, uint8_t how);
bool sp_pair_touches(product *p, uint32_t step_index, side s, const span *piece, uint8_t how);
// Whether the step can leave the function, and the caller then see the piece.
bool sp_pair_caller_sees(product *p, uint32_t step_index, const span *piece);

// paths.c
typedef bool disturbs_fn(product *p, uint32_t step_index, const span *piece, uint32_t detail);
// Whether nothing disturbs the piece from the last time at `from`, which dominates `to`, to `to`.
bool sp_pair_undisturbed(product *p, uint32_t from, uint32_t to, span piece, disturbs_fn *disturbs,
                         uint32_t detail);
// The earliest dominating position since which this side has not written the piece.
uint32_t sp_pair_unwritten_since(product *p, side s, uint32_t position, const span *piece);

// forwarding.c
// Finds loads that only before makes, of values that it has already. True if there are any.
bool sp_pair_forward_loads(product *p);
// What was found in an earlier product rested on its sharing, so it is shown again.
bool sp_pair_forwarding_holds(product *p);

// replacing.c
// True if there are any. It looks only once for an alignment.
bool sp_pair_find_replacements(product *p);
bool sp_pair_replacements_hold(product *p);

// differences.c
bool sp_pair_change_is_unseen(product *p, const access *change);

// contents.c
typedef struct content {
    enum { IN_MEMORY, OF_VALUE, FILLED, OF_CONSTANT, UNINITIALISED, POISONED } kind;
    span span;      // in memory
    node *source;   // the value, the byte or the global; NULL fills with zero
    int64_t offset; // in the value or the global
} content;
// What a certain write leaves in a part of its bytes. False if that is not known.
bool sp_pair_written(product *p, side s, const access *write, const span *part, content *left);
// One of the ranges that a shared call's argument `initializes`.
access sp_pair_initialised(const product *p, side s, const access *passed, uint32_t which);
// What a span holds where its object comes to be, at this step or with NO_STEP at the start.
bool sp_pair_newborn(product *p, side s, uint32_t step_index, const span *piece, content *held);
content sp_pair_in_memory(span piece);

// ranges.c
typedef SP_VEC(sp_byte_range) range_list;
// Whether one of them holds all of the range.
bool sp_pair_ranges_hold(const range_list *ranges, sp_byte_range range);
// Sorted and apart, in the same array.
range_list sp_pair_joined(range_list ranges);

// agreement.c
// The parts of two spans of one size in which after's bytes are not shown to refine before's.
range_list sp_pair_disagreement(product *p, uint32_t position, span before, span after);
bool sp_pair_spans_agree(product *p, uint32_t position, span before, span after);

// encode.c
sp_sym_value sp_pair_term(product *p, node *n);
sp_sym_byte sp_pair_byte(product *p, side s, uint32_t position, const content *held, int64_t index);

// facts.c
sp_term sp_pair_facts(product *p, uint32_t position, node *const about[2]);
// The conditions of the branches from a loop's head to the end of this edge back to it.
sp_term sp_pair_facts_of_turn(product *p, const edge *back);

// counters.c
// `branches` says that the two are conditions of a branch.
bool sp_pair_counters_agree(product *p, node *before, node *after, bool branches);

// undef.c
// False only where no bit of the value can be uninitialised.
bool sp_pair_may_be_undef(product *p, node *n);

// lanes.c
// Whether the bytes of two values, before's and after's, plainly come from the same places.
bool sp_pair_same_lanes(product *p, const content *held, int64_t size);

// ask.c
sp_answer sp_pair_ask(product *p, sp_term formula, bool may_be_hard);
// Whether the solver rules the formula out, given the branches taken to reach the position.
bool sp_pair_impossible(product *p, uint32_t position, sp_term formula, node *about[2]);
bool sp_pair_value_refines(product *p, uint32_t position, node *before, node *after);
bool sp_pair_bytes_refine(product *p, uint32_t position, const content *held, int64_t size);
bool sp_pair_solver_says_apart(product *p, const span *piece, const access *by);

// claims.c
bool sp_pair_confirm_claims(product *p);

// witnesses.c
// Whether before makes the access, earlier or later, whenever this step runs.
bool sp_pair_is_sure(const product *p, const access *witness, uint32_t step_index);
// Before's accesses that between them hold all of after's. With `lasting`, they also show that it
// is allowed where it stands. Empty if there are none.
access_list sp_pair_cover(product *p, const access *new_access, bool lasting);
bool sp_pair_may_share_bytes(const access *witness, const span *wanted);
// Whether its tags bind where the new access stands. They do not outlast their local's lifetime.
bool sp_pair_tags_carry(product *p, const access *witness, const access *new_access);
void sp_pair_borrow_tags(product *p, access *new_access);

// doubts.c
bool sp_pair_is_doubtful(product *p);

// pointers.c
// Whether the access's pointer is neither poison nor uninitialised.
bool sp_pair_well_defined(product *p, const access *new_access);
// An alignment that the access's pointer has, given that it is well defined.
uint64_t sp_pair_known_alignment(const product *p, const access *new_access, side s);
// The bytes from the stem on that are in its object as long as it lives.
int64_t sp_pair_extent(const node *stem, side s);

// defined.c
bool sp_pair_step_is_defined(product *p, uint32_t step_index);

// redirects.c
bool sp_pair_redirects_hold(product *p, uint32_t step_index);

// lifetimes.c
bool sp_pair_lives_in_after(product *p, node *local, uint32_t step_index);
bool sp_pair_has_start(const product *p, const node *local, side s);
bool sp_pair_lifetimes_hold(product *p);
// Whether what are two lifetimes of the local in before may be one in after.
bool sp_pair_joins_lifetimes(product *p, node *local);

// scopes.c
const sp_tags *sp_pair_in_old_names(product *p, const sp_tags *tags);

// initializes.c
bool sp_pair_initializes_holds(product *p);

// invariants.c
bool sp_pair_invariants_hold(product *p);

// types.c
bool sp_pair_types_hold(product *p);
// For a write that only before makes, whose bytes are seen and agree: so must their type.
bool sp_pair_keeps_type(product *p, const access *gone);

// new_tags.c
bool sp_pair_tags_hold(product *p);

#endif
