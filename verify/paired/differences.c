// Follows the bytes that only one side has written, forwards along every path, until the two agree
// again. No load, callee, thread or caller may see them on the way.
//
// The memories start equal and shared steps keep them so. So each byte that differs was last
// written by a change, and it is enough to follow each change until its bytes are written again.
#include "verify/paired/product.h"

typedef struct difference {
    span span;
    uint32_t position;
} difference;

typedef struct follower {
    product *p;
    sp_arena arena;
    SP_VEC(difference) pending;
    sp_map entered;
    bool may_split;       // a shared load or copy that sees a difference is split, to carry it on
    const sp_value *seer; // where the walk failed
} follower;

static void push(follower *f, span piece, uint32_t position) {
    SP_PUSH(&f->arena, f->pending, (difference){piece, position});
}

// Goes on with what lies outside the overlap.
static void push_rest(follower *f, const span *piece, overlap cut, uint32_t position) {
    if (cut.from > 0)
        push(f, sp_pair_slice(*piece, 0, cut.from), position);
    if (cut.to < piece->size)
        push(f, sp_pair_slice(*piece, cut.to, piece->size), position);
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

static bool reads(product *p, const span *piece, const access *by) {
    if (by->redirected || sp_pair_overlap(p, piece, by, READS).kind == APART)
        return false;
    overlap unread = initialised(p, piece, by);
    if (unread.kind != KNOWN)
        return true;
    span below = sp_pair_slice(*piece, 0, unread.from);
    span above = sp_pair_slice(*piece, unread.to, piece->size);
    return (unread.from > 0 && reads(p, &below, by)) ||
           (unread.to < piece->size && reads(p, &above, by));
}

static bool is_seen(follower *f, uint32_t index, const span *piece) {
    const step *at = &f->p->steps.at[index];
    bool seen = sp_pair_others_touch(f->p, index, BEFORE, piece, READS) ||
                sp_pair_caller_sees(f->p, index, piece);
    EACH_ACCESS(each, at, BEFORE)
    seen = seen || reads(f->p, piece, each);
    if (seen && !(f->may_split && sp_pair_split(f->p, at)))
        f->seer = at->op[AFTER];
    return f->seer;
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

static bool is_freed(product *p, const step *at, const span *piece) {
    EACH_ACCESS(each, at, BEFORE)
    if (each->everything && each->op->op == SP_OP_CALL &&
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

static void enter(follower *f, const edge *e, span piece) {
    piece = sp_pair_across(piece, e);
    int64_t key[] = {e->to, piece.start, piece.size,
                     piece.loose | piece.stale << 1 | piece.looped << 2};
    void **entered = sp_map_slot(&f->arena, &f->entered, key, sizeof key);
    if (!*entered)
        push(f, piece, f->p->a->blocks[e->to].first);
    *entered = f;
}

// What a caught call initialises is written only on the edge by which it returns.
static void enter_after_call(follower *f, const edge *e, const step *call, span piece) {
    overlap cut = written_on_return(f->p, call, &piece);
    if (cut.kind != KNOWN) {
        enter(f, e, piece);
        return;
    }
    if (cut.from > 0)
        enter_after_call(f, e, call, sp_pair_slice(piece, 0, cut.from));
    if (cut.to < piece.size)
        enter_after_call(f, e, call, sp_pair_slice(piece, cut.to, piece.size));
}

static void leave_block(follower *f, uint32_t index, const span *piece) {
    const block *b = block_of(f->p, index);
    bool caught = op_of(&f->p->steps.at[index])->op == SP_OP_CAUGHT;
    for (uint32_t i = 0; i < b->succs.count; i++) {
        if (caught && !b->succs.at[i].succ)
            enter_after_call(f, &b->succs.at[i], &f->p->steps.at[index - 1], *piece);
        else
            enter(f, &b->succs.at[i], *piece);
    }
}

static void follow_in_block(follower *f, const span *piece, uint32_t index) {
    product *p = f->p;
    for (; sp_pair_work(p); index++) {
        const step *at = &p->steps.at[index];
        const sp_value *op = op_of(at);
        if (is_shared(at) && (is_freed(p, at, piece) || is_seen(f, index, piece)))
            return;
        if (sp_has_trait(op, SP_ENDS_BLOCK)) {
            leave_block(f, index, piece);
            return;
        }
        overlap cut = overwritten(p, at, piece);
        if (cut.kind == KNOWN) {
            push_rest(f, piece, cut, index + 1);
            return;
        }
        if (op->op == SP_OP_CALL && op->next->op != SP_OP_CAUGHT &&
            (cut = written_on_return(p, at, piece)).kind == KNOWN) {
            push_rest(f, piece, cut, index);
            return;
        }
    }
}

// NULL if nothing can see the piece, which differs once the change has run.
static const sp_value *find_seer(product *p, const access *change, span piece, bool may_split) {
    follower f = {.p = p, .may_split = may_split};
    uint32_t claims = p->claims.count;
    if (is_shared(&p->steps.at[change->step]) && sp_pair_caller_sees(p, change->step, &piece))
        return change->op;
    for (push(&f, piece, change->step + 1); f.pending.count && !f.seer;) {
        difference next = f.pending.at[--f.pending.count];
        follow_in_block(&f, &next.span, next.position);
    }
    sp_arena_free(&f.arena);
    if (f.seer && !p->thorough)
        p->claims.count = claims;
    return p->out_of_time ? change->op : f.seer;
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

static bool part_is_unseen(product *p, const access *change, span part) {
    uint32_t position = change->step + 1;
    if (!find_seer(p, change, part, false))
        return true;
    bool caller_sees =
        is_shared(&p->steps.at[change->step]) && sp_pair_caller_sees(p, change->step, &part);
    p->thorough = true;
    bool unseen = (!caller_sees && sp_pair_spans_agree(p, position, part, part)) ||
                  !find_seer(p, change, part, false);
    const sp_value *seer = unseen ? NULL : find_seer(p, change, part, true);
    p->thorough = false;
    return !seer || sp_pair_fail_at(p, change->op, "leaves bytes that may differ for", seer);
}

bool sp_pair_change_is_unseen(product *p, const access *change) {
    span changed = changed_bytes(change);
    bool frees = change->op->op == SP_OP_CALL &&
                 sp_call_effects(change->op)->heap == SP_HEAP_FREE &&
                 sp_call_effects(change->op)->freed_arg == change->operand;
    if (frees || !changed.size || is_on_one_side(p, changed.base) ||
        !find_seer(p, change, changed, false))
        return true;
    if (change->redirected)
        return part_is_unseen(p, change, changed);
    range_list parts = sp_pair_disagreement(p, change->step + 1, changed, changed);
    for (uint32_t i = 0; i < parts.count; i++)
        if (!part_is_unseen(p, change, sp_pair_slice(changed, parts.at[i].start, parts.at[i].end)))
            return false;
    return true;
}
