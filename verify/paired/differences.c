// Follows the bytes that only one side has written, forwards along every path, until the two agree
// again. No load, callee, thread or caller may see them on the way.
//
// The memories start equal and shared steps keep them so. So each byte that differs was last
// written by a change, and it is enough to follow each change until its bytes are written again.
#include "verify/paired/product.h"

typedef struct difference {
    span span;
    sp_byte_range origin; // where its bytes lie in the span first asked about
    uint32_t position;
} difference;

typedef struct follower {
    product *p;
    sp_arena arena;
    SP_VEC(difference) pending;
    sp_map entered;
    bool follows_phis; // bytes are named anew by a phi that takes a pointer to them
    bool may_split;    // a shared load or copy that sees a difference is split, to carry it on
    range_list seen;
    const sp_value *seer; // the first
} follower;

static difference slice(difference d, int64_t from, int64_t to) {
    if (d.span.size != OPEN)
        d.origin = (sp_byte_range){d.origin.start + from, d.origin.start + to};
    d.span = sp_pair_slice(d.span, from, to);
    return d;
}

// Goes on with what lies outside the overlap.
static void push_rest(follower *f, difference d, overlap cut, uint32_t position) {
    d.position = position;
    if (cut.from > 0)
        SP_PUSH(&f->arena, f->pending, slice(d, 0, cut.from));
    if (cut.to < d.span.size)
        SP_PUSH(&f->arena, f->pending, slice(d, cut.to, d.span.size));
}

// The first of the ranges that the callee writes before it reads, if the piece has bytes in one.
static overlap initialised(product *p, const span *piece, const access *passed) {
    const sp_attrs *attrs = sp_arg_attrs(passed->op, passed->operand);
    for (uint32_t i = 0; passed->op->op == SP_OP_CALL && i < attrs->initializes_count; i++) {
        access written = sp_pair_initialised(p, BEFORE, passed, i);
        overlap found = sp_pair_overlap(p, piece, &written, WRITES);
        if (found.kind == KNOWN)
            return found;
    }
    return (overlap){APART, 0, 0};
}

// Some of the piece's bytes that the access may read, if there are any.
static overlap read_by(product *p, const span *piece, const access *by) {
    overlap read = by->redirected ? (overlap){APART, 0, 0} : sp_pair_overlap(p, piece, by, READS);
    overlap unread = read.kind == APART ? read : initialised(p, piece, by);
    if (unread.kind != KNOWN)
        return read;
    sp_byte_range rest[] = {{0, unread.from}, {unread.to, piece->size}};
    for (size_t i = 0; i < SP_COUNT_OF(rest); i++) {
        span part = sp_pair_slice(*piece, rest[i].start, rest[i].end);
        read = rest[i].start < rest[i].end ? read_by(p, &part, by) : (overlap){APART, 0, 0};
        if (read.kind != APART)
            return (overlap){read.kind, rest[i].start + read.from, rest[i].start + read.to};
    }
    return (overlap){APART, 0, 0};
}

static bool is_seen(follower *f, const difference *d, uint32_t index) {
    const step *at = &f->p->steps.at[index];
    overlap seen = {APART, 0, 0};
    if (sp_pair_others_touch(f->p, index, BEFORE, &d->span, READS) ||
        sp_pair_caller_sees(f->p, index, &d->span))
        seen = (overlap){UNSURE, 0, d->span.size};
    EACH_ACCESS(each, at, BEFORE)
        seen = seen.kind == APART ? read_by(f->p, &d->span, each) : seen;
    if (seen.kind == APART || (f->may_split && sp_pair_split(f->p, at)))
        return false;
    f->seer = f->seer ? f->seer : at->op[AFTER];
    SP_PUSH(f->p->arena, f->seen, slice(*d, seen.from, seen.to).origin);
    push_rest(f, *d, seen, index);
    return true;
}

// The part that the step writes on both sides, or that it takes over as a change of its own.
static overlap overwritten(product *p, const step *at, const span *piece) {
    EACH_ACCESS(each, at, at->op[BEFORE] ? BEFORE : AFTER) {
        overlap found = each->certain && each->how == WRITES
                            ? sp_pair_overlap(p, piece, each, WRITES)
                            : (overlap){APART, 0, 0};
        if (found.kind == KNOWN)
            return found;
    }
    return (overlap){APART, 0, 0};
}

// Freeing null does nothing, and leaves the bytes that it may reach.
static bool surely_frees(const product *p, const access *freed) {
    const node *pointer = freed->span.base;
    return !may_access_null(p, pointer->op->type) ||
           (sp_result_attrs(pointer->op)->flags & SP_ATTR_NONNULL) ||
           (pointer->op->op == SP_OP_CALL && sp_pair_root_kind(pointer) == ROOT_OWN);
}

static bool is_freed(product *p, const step *at, const span *piece) {
    EACH_ACCESS(each, at, BEFORE)
        if (each->everything && each->op->op == SP_OP_CALL && surely_frees(p, each) &&
            sp_pair_overlap(p, piece, each, WRITES).kind == KNOWN)
            return true;
    return false;
}

static overlap written_on_return(product *p, const step *call, const span *piece) {
    if (is_shared(call)) {
        EACH_ACCESS(each, call, BEFORE) {
            overlap found = initialised(p, piece, each);
            if (found.kind == KNOWN && !each->redirected)
                return found;
        }
    }
    return (overlap){APART, 0, 0};
}

// Where a shared phi takes a pointer with the piece's base, the piece lies as far from the phi.
static span through_phi(const product *p, const edge *e, span piece) {
    const block *to = &p->a->blocks[e->to];
    span named = piece;
    for (uint32_t index = to->first; op_of(&p->steps.at[index])->op == SP_OP_PHI; index++) {
        const step *at = &p->steps.at[index];
        if (!is_shared(at) || !at->result || at->result->op->type->kind != SP_TYPE_PTR)
            continue;
        const node *input = operand(p, BEFORE, at->op[BEFORE], e->operand[BEFORE]);
        // The phi's objects are found from after's inputs, and any pointer refines a poison one.
        if (operand(p, AFTER, at->op[AFTER], e->operand[AFTER])->stem != input->stem)
            continue;
        if (input->base != piece.base || (named.base != piece.base && input->offset != piece.start))
            continue;
        named.base = at->result;
        named.start = wrapped(input, (uint64_t)piece.start - (uint64_t)input->offset);
        named.pointer = NULL;
    }
    return named;
}

static void enter(follower *f, const edge *e, difference d) {
    if (f->follows_phis && !is_retreating(e) && !d.span.loose && !d.span.stale)
        d.span = through_phi(f->p, e, d.span);
    d.span = sp_pair_across(d.span, e);
    d.position = f->p->a->blocks[e->to].first;
    int64_t key[] = {e->to,         d.origin.start,  d.origin.end,    d.span.loose, d.span.stale,
                     d.span.looped, !d.span.pointer, d.span.base->id, d.span.start};
    void **entered = sp_map_slot(&f->arena, &f->entered, key, sizeof key);
    if (!*entered)
        SP_PUSH(&f->arena, f->pending, d);
    *entered = f;
}

// What a caught call initialises is written only on the edge by which it returns.
static void enter_after_call(follower *f, const edge *e, const step *call, difference d) {
    overlap cut = written_on_return(f->p, call, &d.span);
    if (cut.kind != KNOWN) {
        enter(f, e, d);
        return;
    }
    if (cut.from > 0)
        enter_after_call(f, e, call, slice(d, 0, cut.from));
    if (cut.to < d.span.size)
        enter_after_call(f, e, call, slice(d, cut.to, d.span.size));
}

static void leave_block(follower *f, uint32_t index, const difference *d) {
    const block *b = block_of(f->p, index);
    bool caught = op_of(&f->p->steps.at[index])->op == SP_OP_CAUGHT;
    for (uint32_t i = 0; i < b->succs.count; i++) {
        if (caught && !b->succs.at[i].succ)
            enter_after_call(f, &b->succs.at[i], &f->p->steps.at[index - 1], *d);
        else
            enter(f, &b->succs.at[i], *d);
    }
}

static void follow_in_block(follower *f, const difference *d) {
    product *p = f->p;
    for (uint32_t index = d->position; sp_pair_work(p); index++) {
        const step *at = &p->steps.at[index];
        const sp_value *op = op_of(at);
        if (is_shared(at) && (is_freed(p, at, &d->span) || is_seen(f, d, index)))
            return;
        if (sp_has_trait(op, SP_ENDS_BLOCK)) {
            leave_block(f, index, d);
            return;
        }
        overlap cut = overwritten(p, at, &d->span);
        if (cut.kind == KNOWN) {
            push_rest(f, *d, cut, index + 1);
            return;
        }
        if (op->op == SP_OP_CALL && op->next->op != SP_OP_CAUGHT)
            cut = written_on_return(p, at, &d->span);
        if (cut.kind == KNOWN) {
            push_rest(f, *d, cut, index);
            return;
        }
    }
}

typedef enum manner { PLAINLY, THROUGH_PHIS, SPLITTING } manner;

typedef struct sighting {
    range_list parts;
    const sp_value *seer; // NULL if nothing sees any
} sighting;

// What can be seen of a piece that differs once the change has run.
static sighting look_for(product *p, const access *change, span piece, manner how) {
    follower f = {.p = p, .follows_phis = how == THROUGH_PHIS, .may_split = how == SPLITTING};
    difference whole = {piece, {0, piece.size}, change->step + 1};
    SP_PUSH(&f.arena, f.pending, whole);
    while (f.pending.count) {
        difference next = f.pending.at[--f.pending.count];
        if (!sp_pair_ranges_hold(&f.seen, next.origin))
            follow_in_block(&f, &next);
    }
    sp_arena_free(&f.arena);
    return (sighting){sp_pair_joined(f.seen), f.seer};
}

// A shared step cannot name an object that one side lacks.
static bool is_on_one_side(product *p, node *base) {
    const node_list *roots = sp_pair_roots(p, base);
    for (uint32_t i = 0; i < roots->count; i++)
        if (sp_pair_root_kind(roots->at[i]) != ROOT_OWN ||
            (roots->at[i]->of[BEFORE] && roots->at[i]->of[AFTER]))
            return false;
    return true;
}

static span changed_bytes(const access *change) {
    span changed = change->span;
    changed.written = true;
    // The bytes of a whole local can then be told apart.
    int64_t size = changed.loose ? sp_pair_root_size(changed.base->stem) : -1;
    if (size > 0)
        return (span){changed.base->stem, 0, size, .tagged = changed.tagged, .written = true};
    return changed;
}

// The slower ways: the solver compares the bytes, or tells their readers apart.
static bool is_harmless(product *p, const access *change, span part) {
    if (!look_for(p, change, part, PLAINLY).seer || !look_for(p, change, part, THROUGH_PHIS).seer)
        return true;
    bool was_thorough = p->thorough;
    p->thorough = true;
    bool harmless = sp_pair_spans_agree(p, change->step + 1, part, part);
    const sp_value *seer = harmless ? NULL : look_for(p, change, part, SPLITTING).seer;
    p->thorough = was_thorough;
    return !seer || sp_pair_fail_at(p, change->op, "leaves bytes that may differ for", seer);
}

bool sp_pair_change_is_unseen(product *p, const access *change) {
    span changed = changed_bytes(change);
    if (is_free(change) || !changed.size || is_on_one_side(p, changed.base))
        return true;
    if (change->redirected && sp_pair_caller_sees(p, change->step, &changed))
        return sp_pair_fail(p, change->op, "may unwind with other bytes written");
    range_list seen = look_for(p, change, changed, PLAINLY).parts;
    if (seen.count && change->op == p->steps.at[change->step].op[BEFORE] &&
        !sp_pair_keeps_type(p, change))
        return false;
    for (uint32_t i = 0; i < seen.count; i++) {
        span part = sp_pair_slice(changed, seen.at[i].start, seen.at[i].end);
        range_list left = sp_pair_disagreement(p, change->step + 1, part, part);
        for (uint32_t j = 0; j < left.count; j++)
            if (!is_harmless(p, change, sp_pair_slice(part, left.at[j].start, left.at[j].end)))
                return false;
    }
    return true;
}
