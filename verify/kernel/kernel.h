// The kernel: a proof that tgt refines src is a graph of states, which only these moves can extend.
//
// A state stands for the pairs of concrete states that its terms can take where its facts hold. A
// move closes a state, or justifies it by others. Once all that the first state leads to is
// justified, every run of tgt is matched by one of src. docs/proofs.md has the argument.
//
// The search may read these structs. It makes the moves, and changes nothing else but `effort`,
// `written_off`, `most_pieces`, `only_counts`, `parts_holes`, `keeps_poison`, and a cut point's
// invariant ahead of its seal.
#ifndef SP_VERIFY_KERNEL_KERNEL_H
#define SP_VERIFY_KERNEL_KERNEL_H

#include <setjmp.h>

#include "verify/semantics/semantics.h"
#include "verify/smt/solver.h"

// Lists grow at the front and share their tails, so a state is cheap to copy.
typedef struct link {
    const struct link *older, *skip;
    uint32_t depth;
} link;

// All entries that were ever made about one register, fact or address, newest first.
typedef struct slot {
    const struct entry *newest;
    const sp_value *op; // of a register that is a value's
    const sp_type *type;
    side side;
    uint32_t mark;
    uint32_t shallowest; // the least depth of its entries, which no shorter history can hold
} slot;

// What may end or begin the truth of claims.
typedef struct barrier {
    link link;
    const origins *origins;
    uint64_t kinds;
    uint64_t spanned; // the kinds from this one up to its skip
    const labels *scopes;
} barrier;

typedef struct entry {
    link link;
    const struct entry *namesake;
    slot *slot;
    enum { BINDING, FACT, RANGE, PERMIT } kind;
    value value;                 // of a binding; NULL where the register is forgotten
    sp_term fact;                // which may be a negation
    bool is_required;            // by an op, and no condition of the path
    const claim *permit;         // a claim that src has made
    const barrier *since;        // the latest barrier when it was made
    const struct record *memory; // and src's memory then
    int64_t low,
        high; // the offsets from its base that permits so far span in its object; or a range
} entry;

// Where some writes lie: between two offsets from one base, or in the `rest`.
typedef struct extent {
    const origins *all, *rest;
    sp_term base; // may be NULL
    int64_t low, high;
} extent;

// Where stores set types, which bytes of a record have the type in its labels.
typedef enum typing {
    SOME_BYTES, // those that it does write, or that differ, have it or a narrower one
    ALL_BYTES,  // all of a hole's do
    OWN_TYPE,   // all of a hole's have that very type
    AS_WRITTEN, // it is a write of the function's, with just that type
} typing;

// A write. Memory is a list of them, over one that stands for the contents on entry.
typedef struct record {
    link link;
    region region;
    content content;
    sp_term guard; // may be NULL
    bool maybe;    // it writes any of the bytes, as `change` says, in place of `content`
    bool is_cell;  // it writes nothing, but says what a load of just these bytes with such labels
                   // gives
    change change;
    typing typing;
    const labels *labels; // of a hole: those of src's latest write of each byte that differs
    const barrier *since;
    uint32_t number;
    extent spanned; // of the records from this one up to its skip
} record;

// What tgt needs to be defined. Src may show it later, so long as it surely gets there.
typedef struct debt {
    const sp_value *op;
    sp_term condition;
    const claim *claim; // in place of a condition
    const barrier *since;
    uint32_t age; // its terms have lower ids
} debt;

typedef struct debts {
    uint32_t count;
    const debt *const *at;
} debts;

// How hard a question is tried.
typedef enum effort { BY_FOLDING, BY_LOCAL_QUERY, BY_SMALL_QUERY, BY_ANY_QUERY } effort;

typedef struct state {
    const sp_value *at[2];
    const entry *history;
    const record *memory[2];
    const record *aligned[2]; // the memories as they were last aligned, and how hard that was tried
    effort aligned_by;
    bool kept_poison; // and whether it had `keeps_poison`
    const barrier *barriers;
    debts owed;
    bool owes_tags; // of more than a load
    escapes escapes;
    uint32_t cut;      // the number of the latest cut point
    uint32_t moved[2]; // and of the latest ahead of each side's last step
    uint32_t strayed;  // and of the latest ahead of src's last edge into another finite part

    enum { OPEN, CLOSED, JUSTIFIED, STUCK } status;
    SP_VEC(struct state *) next; // that justify it
    bool is_cut, seen;
} state;

// A part of a region, and what it holds.
typedef struct piece {
    int64_t start, size; // the size is ANY_SIZE for all of a region whose length is no constant
    content content;
    const labels *labels; // of its writer
} piece;

typedef SP_VEC(piece) pieces;
#define ANY_SIZE INT64_C(-1)

// Of a local. One of tgt's is newborn until src's begins too.
typedef enum life_stage { DEAD, ALIVE, NEWBORN, LIFE_STAGES } life_stage;
enum { LIFE_BITS = 2 };

// For a second solver. Nothing in a proof depends on it.
typedef struct transcript {
    SP_VEC(sp_term) unsatisfiable; // for each goal shown, its negation and its premises
    SP_VEC(const entry *) used;    // the facts that propagation has looked at for the latest goal
    SP_VEC(sp_term) spanned;       // and the bounds that it has taken from permits
    sp_term unshown;               // the latest goal that was not shown, and where
    state stuck;
} transcript;

typedef struct kernel {
    sp_terms terms;
    context c;
    frame frames[2];
    sp_solver *solver;
    sp_query settings; // the deadline, and whether to cache
    effort effort;
    transcript *transcript;     // may be NULL
    bool by_address;            // neither alias tags nor the sizes of objects set two regions apart
    const origins *written_off; // src's bytes in these are taken to be anything; may be NULL

    uint32_t most_pieces; // a hole of more is taken to hold anything; 0 for no limit
    bool keeps_poison;    // src's stays a hole, since tgt may yet write poison there too
    bool only_counts;     // a query leaves out what memory holds, and is not asked bit by bit
    bool parts_holes;     // a read asks the solver whether it misses a hole

    state *first;
    value *inputs;
    slot *registers[2], *lives[2], thrown;
    const sp_type *life_type, *choice_type;
    lane stages[LIFE_STAGES];
    SP_VEC(slot *) about; // by a term's id
    sp_map choices, lazy_bytes;
    SP_VEC(struct note) notes; // by a term's id
    uint32_t records, cuts, marks, stamp;
    bool kills; // some barrier does
    jmp_buf *stop;

    const char *why; // the latest move failed
    const sp_value *where;
    bool endless; // for want of a measure
} kernel;

// A hole: src's bytes may differ from tgt's there. With no `content`, they may be anything.
typedef struct hole {
    region region;
    const content *content; // IN_MEMORY with no memory is what tgt has there
    const labels *labels;
    const barrier *since;
} hole;

typedef struct binding {
    slot *slot;
    value value; // NULL forgets it
} binding;

// What holds at a cut point, over its variables. It adds to a past that all arrivals share.
typedef struct invariant {
    SP_VEC(binding) bindings;
    SP_VEC(sp_term) facts;
    SP_VEC(claim) permits;
    SP_VEC(hole) changed; // what tgt may have written since
    SP_VEC(hole) cells;   // what loads of it give, each OF_VALUE
    SP_VEC(hole) holes;
    SP_VEC(uint32_t) typed;   // which holes have their labels' type in all bytes; by rising index
    SP_VEC(barrier) barriers; // each that has passed since has no more origins or kinds than one
    escapes escapes;
    debts owed;
    uint32_t moved[2], strayed;
    sp_term measure; // may be NULL. It falls on each way round on which one side stands still
} invariant;

// Where a variable gets its value.
typedef struct source {
    slot *slot;
    uint32_t lane;
} source;

typedef struct cut {
    invariant invariant, sealed;
    state past; // only its places, history, tgt's memory and barriers
    uint32_t number, first_term, last_record;
    SP_VEC(lane) variables;
    SP_VEC(source) sources;
    state *state; // once it is sealed
} cut;

// proof.c
typedef struct scope_pair {
    sp_scope tgt, src;
} scope_pair;

// Which of the functions' names stand for one thing.
typedef struct correspondence {
    SP_VEC(const sp_value *) locals; // in pairs: src's, then tgt's
    SP_VEC(scope_pair) scopes;
} correspondence;

// Takes a zeroed kernel with its solver, settings, `c.granted` and `c.loses_padding`. NULL where
// there can be no proof.
state *sp_k_begin(kernel *k, const sp_func *src, const sp_func *tgt, const correspondence *names);
void sp_k_free(kernel *k);
// Whether the graph is complete. Nothing else makes a proof.
bool sp_k_proved(kernel *k);
// A copy, which justifies the state. So a state can be tried again in another way.
state *sp_k_fork(kernel *k, state *from);
// A copy that justifies nothing.
state *sp_k_copy(kernel *k, const state *from);
// Runs one op that is no event, or one event that the other side need not have. Afterwards the
// state has moved on, or is closed, or is justified by one state for each way that the op can go.
bool sp_k_step(kernel *k, state *at, side which);
// Gives src's register a value that refines its own, such as tgt's.
bool sp_k_narrow(kernel *k, state *at, const sp_value *src, value narrow);
// Makes a fact of what can be shown. If that is `false`, the state is closed.
bool sp_k_learn(kernel *k, state *at, sp_term fact);
// Pays what debts it can, and returns whether none is left.
bool sp_k_settle(kernel *k, state *at);
// Justifies a state by the one in which the condition holds, and the one in which it does not.
void sp_k_split(kernel *k, state *at, sp_term condition);

// Both sides take their next events, or leave, together.
bool sp_k_meet(kernel *k, state *at);
// The same for two events, of which src takes its second first.
bool sp_k_cross(kernel *k, state *at);
// The rest of this file's functions are for the kernel's own use.
bool sp_k_reopen(kernel *k, state *at);
state *sp_k_branch(kernel *k, state *from);
void sp_k_go(step *s, outcome to);

// statements.c
void sp_k_set_debts(state *at, debts owed);

// events.c
bool sp_k_both_events(kernel *k, state *at);
bool sp_k_crossed_events(kernel *k, state *at);
bool sp_k_lone_event(kernel *k, state *at, side which);

// align.c
// Makes src's memory tgt's, under a record for each range that is not shown to agree.
void sp_k_align(kernel *k, state *at);
// Whether tgt's bytes refine src's.
bool sp_k_agree(kernel *k, const state *at, const record *src, region of_src, const record *tgt,
                region of_tgt);
bool sp_k_contents_agree(kernel *k, const state *at, content src, content tgt, sp_term length);
bool sp_k_contains(kernel *k, const state *at, region whole, region part);

// cuts.c
// The past gives the places, and the history, memory of tgt's and barriers that arrivals extend.
cut *sp_k_open_cut(kernel *k, const state *past);
// A lane like this one, with a variable for its bits and for each field that is NULL. It has an
// object only if it has origins.
lane sp_k_variable(kernel *k, cut *of, source from, lane like);
// What the variables are in the state, or NULL.
const lane *sp_k_sources(kernel *k, const cut *of, const state *at);
state *sp_k_seal(kernel *k, cut *of);
// Justifies the state by the cut point.
bool sp_k_enter(kernel *k, state *at, const cut *into);
sp_term sp_k_instance(kernel *k, const cut *of, const lane *values, sp_term term);

// history.c
const link *sp_k_link(link *added, const link *older);
bool sp_k_descends(const void *list, const void *tail);
const void *sp_k_common(const void *a, const void *b);
entry *sp_k_add(kernel *k, state *at, slot *about, entry added);
// The newest entry from `first` on that is in the state's history.
const entry *sp_k_find_recent(const state *at, const entry *first);
const entry *sp_k_find(const state *at, const entry *first);
slot *sp_k_slot(kernel *k, sp_term about);
slot *sp_k_register(kernel *k, side which, const sp_value *op);
// NULL where it has none.
value sp_k_value(kernel *k, const state *at, side which, const sp_value *op);
value sp_k_bound(const state *at, const slot *in);
void sp_k_bind(kernel *k, state *at, slot *in, value to);
bool sp_k_fail(kernel *k, const sp_value *where, const char *why);

// facts.c
typedef enum truth { UNSURE, IS_TRUE, IS_FALSE } truth;
// What the facts say, with no solver.
truth sp_k_truth(kernel *k, const state *at, sp_term term);

// False where that contradicts the facts.
bool sp_k_assume(kernel *k, state *at, sp_term fact);
bool sp_k_assume_required(kernel *k, state *at, sp_term fact);
bool sp_k_holds(kernel *k, const state *at, sp_term goal);
bool sp_k_refines(kernel *k, const state *at, const sp_type *type, value src, value tgt);
struct note {
    uint32_t stamp, visit, substituted; // when its truth, image and instance were found
    truth truth;
    sp_term image, stand_in, instance;
    const origins *origins; // of all pointers that have had it for their object
};
struct note *sp_k_note(kernel *k, sp_term of);

// ranges.c
void sp_k_note_range(kernel *k, state *at, sp_term fact);
truth sp_k_in_range(kernel *k, const state *at, sp_term atom);

// queries.c
bool sp_k_ask(kernel *k, const state *at, sp_term goal);
// The widest query for the goal.
sp_term sp_k_query(kernel *k, const state *at, sp_term goal);
// The term of the same kind over other operands.
sp_term sp_k_rebuild(sp_terms *t, sp_term term, const sp_term *args);

// permits.c
void sp_k_permit(kernel *k, state *at, claim made);
// Notes that the address lies in the object, or at its end.
void sp_k_widen_span(kernel *k, state *at, sp_term object, sp_term address);
bool sp_k_permitted(kernel *k, const state *at, const claim *needed, const barrier *since);
// Those of src's latest access of just these bytes, if they are true still; or NULL.
const labels *sp_k_labels_of(kernel *k, const state *at, region bytes);
// The offsets from the address that surely lie in the object, or at its end. False if none is
// known.
bool sp_k_span(kernel *k, const state *at, sp_term object, sp_term address, int64_t *low,
               int64_t *high);
// Whether a barrier of these kinds lies on the way from one to the other.
bool sp_k_barred(kernel *k, const barrier *from, const barrier *to, const origins *of,
                 uint64_t kinds, const labels *with);
// Whether labels that are true of some bytes at one moment are so at the other.
bool sp_k_labels_last(kernel *k, const barrier *known, const barrier *wanted, const origins *of,
                      const labels *with);

// memory.c
const record *sp_k_push(kernel *k, const record *memory, record added);
// The constant length of a region, or ANY_SIZE.
int64_t sp_k_size(region of);
region sp_k_part(kernel *k, region of, int64_t start, int64_t size);
// Whether b starts a constant number of bytes past a.
bool sp_k_distance(region a, region b, int64_t *distance);
// Whether the facts say that they are the same bytes.
bool sp_k_coincide(kernel *k, const state *at, region a, region b);
// Whether `whole` is `middle`, of no constant length, with some more bytes at its ends. The parts
// follow one another and their lengths add up to its own, so they cover it even if that wraps.
enum { GROWN_PARTS = 3 };
bool sp_k_has_grown(kernel *k, const state *at, region whole, region middle,
                    region parts[GROWN_PARTS]);
bool sp_k_apart(kernel *k, const state *at, region a, region b);
bool sp_k_excluded(kernel *k, const state *at, const record *by, const labels *with);
// The newest record that may have written any of the region.
const record *sp_k_writer(kernel *k, const state *at, const record *memory, region of,
                          const labels *with);
pieces sp_k_read(kernel *k, const state *at, const record *memory, region of, const labels *with);
const record *sp_k_write_pieces(kernel *k, const record *memory, record like, pieces parts);

// types.c, for where stores set types
// Whether tgt's bytes, whose bits refine src's, have no type that src's does not imply.
bool sp_k_keeps_types(kernel *k, const state *at, region bytes, const labels *scopes);
// Whether all of src's bytes have the type, or a narrower one.
bool sp_k_has_type(kernel *k, const state *at, region bytes, const labels *with);
// Gives a hole for these bytes its typing, and their type if it has no labels.
void sp_k_type_hole(kernel *k, const state *at, region bytes, record *made);
// Whether tgt may read its bytes with the labels, provided that src may read its own so.
bool sp_k_fits_type(kernel *k, const state *at, region bytes, const labels *with);
// Comes ahead of each record of a write.
void sp_k_note_written(step *s, region to, content written);
// The labels of what a callee has surely written.
const labels *sp_k_some_type(const kernel *k);

// contents.c
bool sp_k_same_content(content a, content b);
sp_sym_byte sp_k_byte(kernel *k, const state *at, content of, sp_term index);
// What a byte that was read from memory is, by one more record; NULL for any other term.
sp_term sp_k_define_byte(kernel *k, const state *at, sp_term packed);
// What two such terms have to do with each other, or NULL.
sp_term sp_k_relate_bytes(kernel *k, sp_term a, sp_term b);
// The value that a load of the type would give, or NULL.
value sp_k_peek(kernel *k, const state *at, side which, region of, const labels *with,
                const sp_type *type);
step sp_k_step_of(kernel *k, state *at, side which);

#endif
