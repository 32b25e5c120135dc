// Shows that after's bytes refine before's at a position, by tracing both back along every path:
// through copies to their sources, until they meet in one write or become values to compare.
//
// A goal that comes round a loop unchanged holds by induction on the length of the run.
#include "verify/paired/product.h"

// Writes whose bytes have become goals of their own.
typedef struct exception {
    const access *write;
    const struct exception *next;
} exception;

typedef struct goal {
    content of[2];
    int64_t size;
    sp_byte_range origin; // the bytes of the spans first asked about that rest on it
    bool is_aside;        // its own bytes are not those
    uint32_t position;
    const exception *except; // only while its bytes lie in one place, and within one block
} goal;

typedef struct tracer {
    product *p;
    sp_arena arena;
    SP_VEC(goal) pending;
    sp_map entered;
    range_list failed;
} tracer;

static void give_up(tracer *t, const goal *g) {
    SP_PUSH(t->p->arena, t->failed, g->origin);
}

static goal slice(goal g, int64_t from, int64_t to) {
    EACH_SIDE(s) {
        if (g.of[s].kind == IN_MEMORY)
            g.of[s].span = sp_pair_slice(g.of[s].span, from, to);
        else if (g.of[s].kind == OF_VALUE || g.of[s].kind == OF_CONSTANT)
            g.of[s].offset += from;
    }
    if (!g.is_aside)
        g.origin = (sp_byte_range){g.origin.start + from, g.origin.start + to};
    g.size = to - from;
    return g;
}

// Narrows the goal to the overlap. The rest becomes goals of its own, at the same position.
static void narrow(tracer *t, goal *g, overlap cut) {
    if (cut.from > 0)
        SP_PUSH(&t->arena, t->pending, slice(*g, 0, cut.from));
    if (cut.to < g->size)
        SP_PUSH(&t->arena, t->pending, slice(*g, cut.to, g->size));
    *g = slice(*g, cut.from, cut.to);
}

static bool in_memory(const goal *g) {
    return g->of[BEFORE].kind == IN_MEMORY && g->of[AFTER].kind == IN_MEMORY;
}

static bool is_diagonal(const goal *g) {
    return in_memory(g) && same_place(&g->of[BEFORE].span, &g->of[AFTER].span);
}

static bool lies_within(product *p, const span *piece, const access *in, uint8_t how) {
    overlap found = sp_pair_overlap(p, piece, in, how);
    return found.kind == KNOWN && !found.from && found.to == piece->size;
}

// A memcpy's ranges are apart or the same, so it leaves its source as it was.
static bool is_source_of(product *p, const span *piece, const access *write) {
    return write->op->op == SP_OP_MEMCPY && !sp_is_ordered(write->op) && write->how == WRITES &&
           lies_within(p, piece, write + 1, READS);
}

typedef enum outcome { GOES_ON, HOLDS, FAILS } outcome;

// The shared step does the same to both sides' bytes. Where it surely writes them, they agree.
static outcome cross_together(tracer *t, goal *g, const step *at, const access *only) {
    product *p = t->p;
    EACH_ACCESS(each, at, BEFORE) {
        if (only ? each != only : each->redirected)
            continue;
        overlap cut = {APART, 0, 0};
        if (each->certain && each->how == WRITES)
            cut = sp_pair_overlap(p, &g->of[BEFORE].span, each, WRITES);
        bool returned = each->op->op == SP_OP_CALL && each->op->next->op != SP_OP_CAUGHT;
        uint32_t ranges = returned ? sp_arg_attrs(each->op, each->operand)->initializes_count : 0;
        for (uint32_t i = 0; i < ranges && cut.kind != KNOWN; i++) {
            access written = sp_pair_initialised(p, BEFORE, each, i);
            cut = sp_pair_overlap(p, &g->of[BEFORE].span, &written, WRITES);
        }
        if (cut.kind == KNOWN) {
            narrow(t, g, cut);
            return HOLDS;
        }
    }
    return GOES_ON;
}

// The redirected argument, if any, through which the callee reaches both of the goal's spans alike.
static const access *linking_argument(tracer *t, goal *g, const step *at) {
    for (uint32_t i = 0; in_memory(g) && i < at->access_count[BEFORE]; i++) {
        const access *pair[] = {&at->accesses[BEFORE][i], &at->accesses[AFTER][i]};
        if (!pair[BEFORE]->redirected || !(pair[BEFORE]->how & WRITES))
            continue;
        uint64_t distance[2];
        bool based = g->size != OPEN && !g->of[BEFORE].span.loose;
        EACH_SIDE(s) {
            based &= g->of[s].span.base == pair[s]->span.base;
            distance[s] = (uint64_t)g->of[s].span.start - (uint64_t)pair[s]->span.start;
        }
        overlap cut = sp_pair_overlap(t->p, &g->of[BEFORE].span, pair[BEFORE], WRITES);
        if (based && distance[BEFORE] == distance[AFTER] && cut.kind == KNOWN) {
            narrow(t, g, cut);
            return pair[BEFORE];
        }
    }
    return NULL;
}

static bool meets_redirected_write(product *p, const goal *g, const step *at) {
    EACH_SIDE(s)
        EACH_ACCESS(each, at, s)
            if (each->redirected && sp_pair_overlap(p, &g->of[s].span, each, WRITES).kind != APART)
                return true;
    return false;
}

// Narrows the goal until each of the side's writes touches all of it or none.
static void narrow_to_writes(tracer *t, goal *g, const step *at, side s) {
    EACH_ACCESS(each, at, s) {
        overlap cut = sp_pair_overlap(t->p, &g->of[s].span, each, WRITES);
        if (cut.kind == KNOWN)
            narrow(t, g, cut);
    }
}

static bool cross_side(tracer *t, goal *g, uint32_t index, side s) {
    product *p = t->p;
    span piece = g->of[s].span;
    content left;
    if (sp_pair_newborn(p, s, index, &piece, &left)) {
        g->of[s] = left;
        return true;
    }
    EACH_ACCESS(each, &p->steps.at[index], s) {
        overlap found = sp_pair_overlap(p, &piece, each, WRITES);
        if (found.kind == KNOWN && sp_pair_written(p, s, each, &piece, &left))
            g->of[s] = left;
        else if (found.kind != APART && !is_source_of(p, &piece, each))
            return false;
    }
    return !sp_pair_others_touch(p, index, s, &piece, WRITES);
}

static bool has_no_padding(const sp_type *type, int64_t start, int64_t end) {
    for (uint32_t i = 0; i < type->lane_count && start < end; i++) {
        const sp_lane *lane = &type->lanes[i];
        int64_t unit_end = (int64_t)(lane->offset + lane->unit_bits / 8);
        if (lane->unit_bits % 8 == 0 && (int64_t)lane->offset <= start && start < unit_end)
            start = unit_end;
    }
    return start >= end;
}

// Loading and storing can only make bytes less defined, so before's may be taken as they were read.
// Not so padding, which turns from poison to uninitialised. After's may too, where it is granted
// that a value keeps its bytes.
static void undo_load(goal *g, const step *at, side s) {
    content *held = &g->of[s];
    const sp_value *load = at->op[s];
    if (held->kind == OF_VALUE && held->source == at->result && load && load->op == SP_OP_LOAD &&
        sp_pair_may_stand_alone(s, load) && at->accesses[s]->certain &&
        (s == BEFORE ||
         sp_attrs_imply(&(sp_attrs){.flags = SP_ATTR_NOUNDEF}, sp_result_attrs(load))) &&
        has_no_padding(load->type, held->offset, held->offset + g->size))
        *held = sp_pair_in_memory(
            sp_pair_slice(at->accesses[s]->span, held->offset, held->offset + g->size));
}

// Such bytes may turn out never to have been written. After's are then free to be the worst.
static bool may_hold_nothing(const content *before) {
    return before->kind == UNINITIALISED || before->kind == POISONED ||
           (before->kind == IN_MEMORY && before->span.base->stem->op->op == SP_OP_LOCAL);
}

static bool is_new(tracer *t, const goal *g);

static bool is_excepted(product *p, const goal *g, const access *write) {
    for (const exception *each = g->except; each; each = each->next)
        if (write->span.base == each->write->span.base &&
            lies_within(p, &write->span, each->write, WRITES))
            return true;
    return false;
}

// Where it is not known which of the goal's bytes one side writes, all that it writes must agree.
// The goal goes on for its other bytes.
static bool sets_aside(tracer *t, goal *g, const step *at) {
    side s = at->op[BEFORE] ? BEFORE : AFTER;
    const access *write = at->accesses[s];
    if (is_shared(at) || !is_diagonal(g) || !write || !write->certain || write->everything ||
        write->how != WRITES ||
        sp_pair_overlap(t->p, &g->of[s].span, write, WRITES).kind != UNSURE ||
        is_source_of(t->p, &g->of[s].span, write) ||
        (s == AFTER && !g->except && may_hold_nothing(&g->of[BEFORE])))
        return false;
    if (is_excepted(t->p, g, write))
        return true;
    content bytes = {IN_MEMORY, .span = write->span};
    goal aside = {{bytes, bytes}, write->span.size, g->origin, true, g->position, NULL};
    if (is_new(t, &aside))
        SP_PUSH(&t->arena, t->pending, aside);
    g->except = sp_memdup(&t->arena, &(exception){write, g->except}, sizeof(exception));
    return true;
}

static outcome cross(tracer *t, goal *g, uint32_t index) {
    const step *at = &t->p->steps.at[index];
    if (is_shared(at)) {
        const access *linking = linking_argument(t, g, at);
        if (linking)
            return cross_together(t, g, at, linking);
        bool born = is_diagonal(g) && at->result == g->of[BEFORE].span.base->stem &&
                    !g->of[BEFORE].span.stale && sp_pair_root_kind(at->result) == ROOT_OWN;
        if (born && op_of(at)->op == SP_OP_CALL)
            return HOLDS;
        if (is_diagonal(g) && !born && !meets_redirected_write(t->p, g, at))
            return cross_together(t, g, at, NULL);
    }
    if (sets_aside(t, g, at))
        return GOES_ON;
    EACH_SIDE(s)
        if (g->of[s].kind == IN_MEMORY)
            narrow_to_writes(t, g, at, s);
    span place = g->of[BEFORE].span;
    EACH_SIDE(s) {
        if (g->of[s].kind != IN_MEMORY || !at->op[s] || cross_side(t, g, index, s))
            continue;
        if (s == BEFORE || !may_hold_nothing(&g->of[BEFORE]))
            return FAILS;
        g->of[AFTER] = (content){.kind = POISONED};
    }
    if (g->of[AFTER].kind == IN_MEMORY || g->of[AFTER].kind == OF_CONSTANT)
        undo_load(g, at, BEFORE);
    if (t->p->symbolic.keeps_bytes && g->of[BEFORE].kind != OF_VALUE)
        undo_load(g, at, AFTER);
    if (!is_diagonal(g) || !same_place(&place, &g->of[BEFORE].span))
        g->except = NULL;
    return GOES_ON;
}

// What an earlier shared step has surely read agreed there, or the sharing is void in any case.
static outcome by_shared_read(tracer *t, goal *g, const step *at) {
    if (!is_shared(at) || !is_diagonal(g))
        return GOES_ON;
    EACH_ACCESS(each, at, BEFORE) {
        if (!each->certain || each->how != READS || each->redirected)
            continue;
        overlap cut = sp_pair_overlap(t->p, &g->of[BEFORE].span, each, READS);
        if (cut.kind == KNOWN) {
            narrow(t, g, cut);
            return HOLDS;
        }
    }
    return GOES_ON;
}

static bool are_the_same(const content of[2]) {
    if (of[BEFORE].kind != of[AFTER].kind || of[BEFORE].offset != of[AFTER].offset)
        return false;
    return of[BEFORE].source == of[AFTER].source ||
           (of[BEFORE].source && of[AFTER].source &&
            sp_pair_refines(of[BEFORE].source, of[AFTER].source));
}

static outcome settle(product *p, const goal *g) {
    bool has_poison = p->symbolic.module->dialect == SP_DIALECT_LLVM;
    bool takes_any = !has_poison || sp_grants(p->options->granted, SP_LOOSE_UNINIT_TO_POISON);
    if (g->of[BEFORE].kind == POISONED || (g->of[BEFORE].kind == UNINITIALISED && takes_any))
        return HOLDS;
    if (g->of[BEFORE].kind == IN_MEMORY || g->of[AFTER].kind == IN_MEMORY)
        return GOES_ON;
    if (g->of[AFTER].kind == POISONED)
        return FAILS;
    return are_the_same(g->of) || sp_pair_same_lanes(p, g->of, g->size) ||
                   (!p->nested && sp_pair_bytes_refine(p, g->position, g->of, g->size))
               ? HOLDS
               : FAILS;
}

static outcome settle_at_start(product *p, goal *g) {
    bool same_memory = is_diagonal(g);
    EACH_SIDE(s) {
        content held;
        if (g->of[s].kind == IN_MEMORY && sp_pair_newborn(p, s, NO_STEP, &g->of[s].span, &held))
            g->of[s] = held;
    }
    outcome found = settle(p, g);
    return found != GOES_ON ? found : same_memory && in_memory(g) ? HOLDS : FAILS;
}

// False where the goal names a value that the loop defines anew. Bytes at one place on both sides
// can do without it: the goal is then of all that the place could be.
static bool carry_over(goal *g, const edge *e) {
    bool diagonal = is_diagonal(g);
    EACH_SIDE(s) {
        content *c = &g->of[s];
        if (c->kind != IN_MEMORY) {
            if (is_retreating(e) && c->source && c->source->depth > e->to)
                return false;
            continue;
        }
        span across = sp_pair_across(c->span, e);
        if (across.loose && !diagonal)
            return false;
        across.start = c->span.start;
        across.size = c->span.size;
        c->span = across;
    }
    return true;
}

static bool is_new(tracer *t, const goal *g) {
    enum { SHARED = 5, WORDS = 10 };
    uint64_t key[SHARED + 2 * WORDS] = {g->position, (uint64_t)g->size, (uint64_t)g->origin.start,
                                        (uint64_t)g->origin.end, g->is_aside};
    EACH_SIDE(s) {
        const content *c = &g->of[s];
        uint64_t words[WORDS] = {c->kind | (uint64_t)c->span.looped << 8 |
                                     (uint64_t)c->span.loose << 9 | (uint64_t)c->span.stale << 10,
                                 (uintptr_t)c->source,
                                 (uint64_t)c->offset,
                                 (uintptr_t)c->span.base,
                                 (uint64_t)c->span.start,
                                 (uintptr_t)c->span.length,
                                 (uintptr_t)c->span.pointer,
                                 (uint64_t)c->span.whole,
                                 (uint64_t)c->span.room,
                                 (uintptr_t)c->span.tagged};
        for (size_t i = 0; i < WORDS; i++)
            key[SHARED + (size_t)s * WORDS + i] = words[i];
    }
    void **entered = sp_map_slot(&t->arena, &t->entered, key, sizeof key);
    bool fresh = !*entered;
    *entered = t;
    return fresh;
}

static outcome enter_preds(tracer *t, const goal *g, const block *b) {
    for (uint32_t i = 0; i < b->preds.count; i++) {
        goal earlier = *g;
        earlier.except = NULL;
        if (!carry_over(&earlier, &b->preds.at[i]))
            return FAILS;
        earlier.position = t->p->a->blocks[b->preds.at[i].from].end - 1;
        if (is_new(t, &earlier))
            SP_PUSH(&t->arena, t->pending, earlier);
    }
    return HOLDS;
}

static outcome trace_in_block(tracer *t, goal *g) {
    const block *b = block_of(t->p, g->position);
    for (uint32_t start = g->position;; g->position--) {
        outcome found = sp_pair_work(t->p) ? settle(t->p, g) : FAILS;
        if (found == GOES_ON && g->position < start)
            found = by_shared_read(t, g, &t->p->steps.at[g->position]);
        if (found != GOES_ON)
            return found;
        if (g->position == b->first)
            return b->preds.count ? enter_preds(t, g, b) : settle_at_start(t->p, g);
        found = cross(t, g, g->position - 1);
        if (found != GOES_ON)
            return found;
    }
}

range_list sp_pair_disagreement(product *p, uint32_t position, span before, span after) {
    tracer t = {.p = p};
    goal g = {{sp_pair_in_memory(before), sp_pair_in_memory(after)},
              before.size,
              .origin = {0, before.size},
              .position = position};
    if (g.size)
        SP_PUSH(&t.arena, t.pending, g);
    while (t.pending.count) {
        g = t.pending.at[--t.pending.count];
        if (!sp_pair_ranges_hold(&t.failed, g.origin) && trace_in_block(&t, &g) == FAILS)
            give_up(&t, &g);
    }
    sp_arena_free(&t.arena);
    return sp_pair_joined(t.failed);
}

bool sp_pair_spans_agree(product *p, uint32_t position, span before, span after) {
    range_list parts = sp_pair_disagreement(p, position, before, after);
    for (uint32_t i = 0; i < parts.count; i++) {
        sp_byte_range part = parts.at[i];
        content held[] = {sp_pair_in_memory(sp_pair_slice(before, part.start, part.end)),
                          sp_pair_in_memory(sp_pair_slice(after, part.start, part.end))};
        if (!sp_pair_bytes_refine(p, position, held, part.end - part.start))
            return false;
    }
    return true;
}
