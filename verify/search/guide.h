// What the search knows of the two functions ahead of running them, and what it keeps as it goes.
#ifndef SP_VERIFY_SEARCH_GUIDE_H
#define SP_VERIFY_SEARCH_GUIDE_H

#include "core/ir/cfg.h"
#include "verify/kernel/kernel.h"
#include "verify/search/search.h"

typedef SP_VEC(const sp_value *) op_list;

// What a pass seems to have known of a phi: that it compares so with a constant, or else not so.
typedef struct hope {
    const sp_value *constant; // NULL for zero
    sp_predicate predicate;
    bool is_set;
} hope;

typedef struct shape {
    const sp_func *func;
    sp_cfg cfg;
    uint32_t *order;          // by value id: its place in reverse postorder
    uint32_t *last_use;       // by value id: the latest such place; UINT32_MAX in another block
    const sp_value **partner; // by value id: the like op of the other function
    const sp_value **firsts;  // by rank: the op at which the block's paths join
    bool *is_header;          // by rank
    const bool **loops;       // by rank: which ranks lie in a header's loop, once that is asked
    const uint64_t
        *reach; // by rank: a row of bits for the ranks that it leads to, once that is asked
    const sp_block **namesakes; // by rank: the other function's block of that name
    // By rank: the header of the loop whose turns are counted from this block, or 0; and where the
    // other function's like loop is counted from.
    uint32_t *cut_of;
    const sp_value **counterpart;
    bool *out_of_step; // by rank: a header of src's whose loop tgt takes in other strides
    bool *needs_facts; // by rank: a header of src's whose counters the proof will have to know
    hope *hopes;       // by value id
    SP_VEC(const sp_value *) ops;
} shape;

// Src's pointer reaches the bytes that tgt keeps at its own.
typedef struct mirror {
    const sp_value *of[2];
} mirror;

typedef struct guide {
    sp_arena arena;
    shape shapes[2];
    correspondence names;
    const sp_value **namesakes[2]; // by a value's id: the other function's of the same name
    SP_VEC(mirror) mirrors;

    bool reshaped;    // tgt is more than src less some writes
    bool keeps_reads; // it has loops, and each load that matters has a partner
    bool promotes;    // tgt has fewer locals
    bool has_names;   // blocks have kept theirs
    bool has_strides; // some loop is out of step
} guide;

// One way to go about it.
typedef struct tactic {
    effort needed;   // for what must be shown
    effort guessed;  // for what may help
    bool facts;      // look for facts at cut points
    bool parted;     // join late, even where tgt has only lost writes
    bool unrolled;   // follow each path by itself, until each loop ends
    bool peeled;     // run each loop's first turn ahead of its cut point
    bool strided;    // let tgt lead from start to end, as it does in loops that are out of step
    bool blunt;      // take a loop to change all that it can, alike on both sides
    bool in_step;    // take no loop to be out of step
    bool by_address; // so that neither side reads past a write at which the other must stop
    const char *name;
} tactic;

typedef SP_VEC(state *) states;

// A state that has come to a cut point, or that shows what may come there.
typedef struct arrival {
    state *state;
    const state *past;   // from which it has come
    const cut *from;     // the earlier try at the cut point that it has gone round from, or NULL
    const lane *entered; // the values that that was entered with
    bool stale;          // it is of an earlier run of the loop, so its terms mean nothing now
} arrival;

typedef SP_VEC(arrival) arrivals;

typedef struct junction {
    cut *cut;
    SP_VEC(sp_term) measures;
    bool is_subtle;          // it takes more than a guess's effort to enter
    SP_VEC(source) lonely;   // of the variables that nothing of the other function's is tied to
    SP_VEC(source) unpaired; // and of those that have no phi of the other's, but something else
} junction;

// The age from which terms and records are of a loop's body.
typedef struct age {
    uint32_t terms, records;
} age;

// From this place in src on, these locals are not read.
typedef struct death {
    uint32_t place;
    const origins *locals;
} death;

typedef struct search {
    kernel *k;
    guide *guide;
    sp_arena *arena;
    tactic tactic;
    const sp_proof_options *options;
    sp_map lessons;   // by a loop's head: its arrivals so far
    sp_map widenings; // by a term and a width: tgt's latest `zext`
    SP_VEC(death) deaths;
    age start;
    uint64_t steps, most_steps, dice;
    uint32_t failed_meetings;
    bool failed, out_of_time, gave_up;
    const char *why;
    const sp_value *where;
} search;

// shapes.c
void sp_s_survey(guide *g, const sp_func *src, const sp_func *tgt);
uint32_t sp_s_rank(const shape *of, const sp_value *op);
bool sp_s_in_loop(guide *g, side which, uint32_t header, const sp_value *op);
// Whether b may follow a, with no loop going round in between.
bool sp_s_leads_to(guide *g, side which, const sp_value *a, const sp_value *b);
// Whether a stands in the header of a loop that b is in.
bool sp_s_shares_loop(guide *g, side which, const sp_value *a, const sp_value *b);
// Whether the value may be used from the place on.
bool sp_s_is_live(const shape *of, const sp_value *value, const sp_value *place);
// Whether it touches memory or the world, or makes a choice.
bool sp_s_acts(const sp_value *op);
// The value that the pointer is an offset from.
const sp_value *sp_s_underlying(const sp_value *pointer);

// dead_locals.c
void sp_s_find_dead_locals(search *s);
// Tells the kernel which locals src is done with.
void sp_s_write_off(search *s, const state *at);

// matching.c
// The name, unless it is a number, which a pass may give to another.
const char *sp_s_lasting(const char *name);
void sp_s_match(guide *g);
// Equal for ops that could stand for each other.
uint64_t sp_s_kind_of(const sp_value *op);

// objects.c
void sp_s_pair_objects(guide *g);
// Stops taking the local for one object on both sides. False if it was not.
bool sp_s_unpair(guide *g, const sp_value *local);

// walk.c
void sp_s_walk(search *s, state *first);
bool sp_s_fail(search *s);
// True now and then, where the search is told to make wrong moves.
bool sp_s_errs(search *s);

// nests.c
void sp_s_pair_loops(guide *g);
// Whether the loops differ in number, in their counters, or in where they are tested.
bool sp_s_loops_differ(guide *g);

// waits.c
void sp_s_place_waits(guide *g);

// hopes.c
void sp_s_find_hopes(guide *g);

// invariants.c
// A cheap test ahead of a guess that tgt's value refines src's: it leaves out undef. What passes is
// likely true, so the kernel's effort is raised. With no type, each value is one lane.
bool sp_s_may_refine(search *s, const state *at, const sp_type *type, value src, value tgt);
// `loop` is NULL where paths only join. The first arrival is the entry to a loop.
junction sp_s_generalize(search *s, arrivals list, const age *loop, uint32_t measure);

// What invariants.c, holes.c and facts.c work on.
typedef struct merging {
    search *s;
    kernel *k;
    arrivals list;
    const age *loop;
    bool counts; // facts about its counters are sought
    junction j;
    invariant *inv;
    const lane **values; // for each arrival; NULL for a stale one
} merging;

static inline bool sp_s_is_blunt(const merging *m) {
    return m->loop && m->s->tactic.blunt;
}

bool sp_s_is_rigid(const merging *m, sp_term term);
// holes.c
void sp_s_guess_memory(merging *m);
// What a region of the cut point is in one arrival.
region sp_s_region_in(merging *m, uint32_t at, region of);
// lonely.c
void sp_s_tie_lonely(merging *m);
// derivations.c
void sp_s_derive_registers(merging *m);
// hopes.c
void sp_s_try_hopes(merging *m);
// reductions.c
void sp_s_tie_reductions(merging *m);
// facts.c
void sp_s_guess_facts(merging *m);

#endif
