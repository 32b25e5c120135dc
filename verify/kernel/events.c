// Events. The world does the same for both sides, provided that tgt shows it nothing but what
// refines what src shows it.
#include "verify/kernel/kernel.h"

// An operand for which tgt passes other memory than src, where the callee cannot tell.
typedef struct move {
    const way *way;
    region of[2];
} move;

typedef struct meeting {
    kernel *k;
    state *at;
    step steps[2];
    event events[2];
    SP_VEC(move) moves;
    SP_VEC(region)
    retained; // holes that a release does not give up, since src is yet to write them
} meeting;

static const move *move_of(const meeting *m, const way *it) {
    for (uint32_t i = 0; i < m->moves.count; i++)
        if (m->moves.at[i].way == it)
            return &m->moves.at[i];
    return NULL;
}

static region region_of(const meeting *m, const way *it, side which) {
    return move_of(m, it) ? move_of(m, it)->of[which] : it->region;
}

// A tail call has no stack of tgt's, and a callee may give up the lock that guards shared bytes.
static bool is_out_of_reach(const meeting *m, const way *it, const origins *of) {
    const context *c = &m->k->c;
    const event *src = &m->events[SRC];
    return (m->at->at[TGT]->flags & SP_TAIL && sp_origins_meet(of, c->stack)) ||
           (it->how && src->syncs && sp_e_may_alias(c, src->shared, of) &&
            !sp_origins_within(of, c->immutable));
}

// The callee may use all of src's object, and count on its alignment.
static bool move_operand(meeting *m, uint32_t operand) {
    kernel *k = m->k;
    context *c = &k->c;
    const event *src = &m->events[SRC];
    const way *it = src->ways.at, *end = it + src->ways.count;
    while (it < end && (it->operand != operand || !it->blind))
        it++;
    if (it == end || m->events[TGT].types[operand]->kind != SP_TYPE_PTR ||
        m->events[TGT].operands[operand]->bits->width != c->width)
        return false;
    lane from = *src->operands[operand], to = *m->events[TGT].operands[operand];
    const origin *known = sp_e_known_object(c, from.origins);
    region place = it->region;
    int64_t offset = 0;
    uint64_t align = 1;
    if (!it->copied) {
        // Only the bits of the two ranges are compared, and not the types that stores have set.
        if (is_out_of_reach(m, it, to.origins) || (it->how && sp_k_some_type(k)))
            return false;
        if (!known || !known->exact_size || known->pointer->object != from.object ||
            !sp_k_distance(sp_e_region(*known->pointer, NULL), sp_e_region(from, NULL), &offset))
            return false;
        if (place.length)
            offset = 0;
        else
            place = sp_e_region(*known->pointer, known->size);
        align = known->local[SRC] ? known->local[SRC]->align
                : known->global   ? known->global->align
                                  : UINT32_MAX + UINT64_C(1);
        // It can tell null from the rest.
        sp_c_require(&m->steps[TGT], sp_t_and(c->t, sp_t_not(c->t, sp_e_ill_defined(c, to)),
                                              sp_t_nonzero(c->t, to.bits)));
        to.bits = sp_t_offset(c->t, to.bits, -offset);
        if (it->how)
            sp_e_access(&m->steps[TGT], to, place.length, it->region.length ? 1 : align,
                        (claim){.right = it->how & WRITES ? MAY_WRITE : MAY_READ,
                                .labels = m->events[TGT].labels});
    }
    SP_PUSH(c->arena, m->moves, (move){it, {place, sp_e_region(to, place.length)}});
    return true;
}

static bool operands_agree(meeting *m) {
    const event *src = &m->events[SRC], *tgt = &m->events[TGT];
    const sp_value *op = m->at->at[TGT];
    if (src->name != tgt->name || src->order & ~(tgt->order | tgt->fenced) ||
        src->operand_count != tgt->operand_count || !sp_type_equal(src->result, tgt->result))
        return sp_k_fail(m->k, op, "src does something else at this point");
    if (src->may_unwind && tgt->may_unwind && !sp_text_equal(src->catches, tgt->catches))
        return sp_k_fail(m->k, op, "it catches other exceptions than in src");
    for (uint32_t i = 0; i < src->operand_count; i++) {
        if (!sp_type_equal(src->types[i], tgt->types[i]))
            return sp_k_fail(m->k, op, "an operand has another type than in src");
        bool elsewhere = src->types[i]->kind == SP_TYPE_PTR &&
                         src->operands[i]->origins != tgt->operands[i]->origins;
        if (!(elsewhere && move_operand(m, i)) &&
            !sp_k_refines(m->k, m->at, src->types[i], src->operands[i], tgt->operands[i]) &&
            (elsewhere || !move_operand(m, i)))
            return sp_k_fail(m->k, op, "an operand is not shown to be src's");
    }
    return true;
}

static region overwritten_part(kernel *k, const meeting *m, const way *it, uint32_t index,
                               side which) {
    sp_byte_range range = it->overwritten[index];
    region start =
        sp_e_region(*m->events[move_of(m, it) ? which : SRC].operands[it->operand], NULL);
    return sp_k_part(k, start, range.start, range.end - range.start);
}

static bool moved_bytes_agree(meeting *m, const move *it) {
    kernel *k = m->k;
    const state *at = m->at;
    int64_t size = sp_k_size(it->of[SRC]), done = 0, start = 0;
    if (!it->way->how || size == ANY_SIZE)
        return !it->way->how ||
               sp_k_agree(k, at, at->memory[SRC], it->of[SRC], at->memory[TGT], it->of[TGT]);
    // What it surely writes first does not count.
    for (uint32_t i = 0, count = it->way->overwritten_count; i <= count; i++) {
        region skipped = i < count ? overwritten_part(k, m, it->way, i, SRC)
                                   : sp_k_part(k, it->of[SRC], size, 0);
        if (!sp_k_distance(it->of[SRC], skipped, &start))
            return false;
        start = start < size ? start : size;
        if (start > done &&
            !sp_k_agree(k, at, at->memory[SRC], sp_k_part(k, it->of[SRC], done, start - done),
                        at->memory[TGT], sp_k_part(k, it->of[TGT], done, start - done)))
            return false;
        done = start + sp_k_size(skipped) > done ? start + sp_k_size(skipped) : done;
    }
    return true;
}

// Unless it is a copy, no other way may meet a moved operand's bytes where either writes.
static bool moves_hold(meeting *m) {
    const event *src = &m->events[SRC];
    for (const move *it = m->moves.at; it < m->moves.at + m->moves.count; it++) {
        for (const way *other = src->ways.at;
             other < src->ways.at + src->ways.count && !it->way->copied; other++) {
            bool clashes = other != it->way && !other->copied && it->way->how && other->how &&
                           (it->way->how | other->how) & WRITES;
            for (side which = SRC; clashes && which <= TGT; which++)
                if (!sp_k_apart(m->k, m->at, it->of[which], region_of(m, other, which)) &&
                    !sp_origins_within(it->of[which].origins, m->k->c.immutable))
                    return sp_k_fail(
                        m->k, m->at->at[TGT],
                        "the callee may have a second way to the memory that it now gets");
        }
        if (!moved_bytes_agree(m, it))
            return sp_k_fail(m->k, m->at->at[TGT],
                             "the callee gets other memory, which is not shown to hold the same");
    }
    return true;
}

static bool sees(meeting *m, const way *it, const record *gap) {
    kernel *k = m->k;
    int64_t distance;
    // As for a load, tags are not believed where the addresses tell.
    if (!(it->how & READS) || move_of(m, it) ||
        (!sp_k_distance(it->region, gap->region, &distance) &&
         sp_k_excluded(k, m->at, gap, it->labels)) ||
        sp_k_apart(k, m->at, it->region, gap->region))
        return false;
    const sp_value *op = m->at->at[TGT];
    for (uint32_t i = 0; i < it->overwritten_count; i++)
        if ((op->op != SP_OP_CALL ||
             sp_arg_attrs(op, it->operand)->initializes_count == it->overwritten_count) &&
            sp_k_contains(k, m->at, overwritten_part(k, m, it, i, SRC), gap->region))
            return false;
    return !it->region.length || sp_origins_meet(gap->region.origins, k->frames[TGT].initialized) ||
           !sp_k_agree(k, m->at, m->at->memory[SRC], it->region, m->at->memory[TGT], it->region) ||
           !sp_k_keeps_types(k, m->at, it->region, NULL);
}

static bool is_apart_from_operands(const meeting *m, region bytes) {
    const event *src = &m->events[SRC];
    for (const way *it = src->ways.at; it < src->ways.at + src->ways.count; it++)
        if (it->operand != NO_OPERAND && !sp_k_apart(m->k, m->at, it->region, bytes))
            return false;
    return true;
}

// Tgt has made a write ahead of a release that src is yet to make.
static bool is_early(meeting *m, region bytes) {
    return bytes.length && is_apart_from_operands(m, bytes) &&
           sp_c_has_written(&m->steps[TGT], bytes) && !sp_c_owns(&m->steps[SRC], bytes);
}

static bool is_discarded(meeting *m, region bytes) {
    const event *src = &m->events[SRC];
    for (uint32_t i = 0; i < src->discarded.count; i++)
        if (sp_k_contains(m->k, m->at, src->discarded.at[i], bytes))
            return true;
    return sp_origins_within(bytes.origins, src->unseen);
}

static bool holes_are_hidden(meeting *m, bool may_retain) {
    const event *src = &m->events[SRC];
    const state *at = m->at;
    for (const record *gap = at->memory[SRC]; gap != at->memory[TGT];
         gap = (const record *)gap->link.older) {
        if (is_discarded(m, gap->region))
            continue;
        for (const way *it = src->ways.at; it < src->ways.at + src->ways.count; it++) {
            if (!sees(m, it, gap))
                continue;
            if (!may_retain || it->change != TO_UNDEF || !is_early(m, gap->region))
                return sp_k_fail(m->k, at->at[TGT], "it sees bytes that are not shown to be src's");
            SP_PUSH(m->k->c.arena, m->retained, gap->region);
            m->retained.at[m->retained.count - 1].bounded = false;
        }
    }
    return true;
}

// The solver is spared until a hole stands in the way.
static bool memory_agrees(meeting *m) {
    kernel *k = m->k;
    effort allowed = k->effort;
    bool hidden = false;
    for (k->effort = BY_FOLDING; !hidden && k->effort <= allowed; k->effort++) {
        sp_k_align(k, m->at);
        hidden = holes_are_hidden(m, k->effort == allowed);
    }
    k->effort = allowed;
    return hidden && moves_hold(m);
}

static sp_term with_type(context *c, sp_term token, const sp_type *type) {
    token = sp_e_pair(c, token, sp_t_const(c->t, 64, (uint64_t)type->lane_count << 8 | type->kind));
    for (const sp_lane *it = type->lanes; it < type->lanes + type->lane_count; it++)
        token = sp_e_pair(c, token,
                          sp_t_const(c->t, 128,
                                     (sp_u128)it->type->bits << 64 |
                                         (uint64_t)it->type->space << 8 | it->type->kind));
    return token;
}

// Equal for events of one name that are shown the same.
static sp_term token_of(step *s, side which, const event *e) {
    kernel *k = s->kernel;
    const state *at = s->state;
    context *c = s->c;
    if (!e->repeatable)
        return sp_t_var(c->t, "event", TOKEN_BITS);
    sp_term token = with_type(c, e->name, e->result), varies = sp_t_bool(c->t, false);
    for (uint32_t i = 0; i < e->operand_count; i++) {
        token = sp_e_with_value(c, with_type(c, token, e->types[i]), e->types[i], e->operands[i]);
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            varies = sp_t_or(c->t, varies, e->operands[i][j].varies);
    }
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++) {
        uint32_t number =
            it->how ? sp_k_writer(k, at, at->memory[which], it->region, NULL)->number : 0;
        token = sp_e_pair(c, token, sp_t_const(c->t, TOKEN_BITS, number));
    }
    // Each call picks its own bits for an undef.
    if (sp_t_is_false(varies) || sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE))
        return token;
    return sp_t_ite(c->t, varies, sp_e_pair(c, token, sp_c_choose(s, token)), token);
}

// Src's operands may be poison, or other memory, so the callee is run on tgt's.
static sp_term shared_token(meeting *m) {
    event shown = m->events[SRC];
    shown.operands = m->events[TGT].operands;
    if (m->moves.count)
        shown.ways.at = sp_memdup(m->k->c.arena, shown.ways.at, shown.ways.count * sizeof(way));
    for (const move *it = m->moves.at; it < m->moves.at + m->moves.count; it++)
        shown.ways.at[it->way - m->events[SRC].ways.at].region = it->of[TGT];
    return token_of(&m->steps[TGT], TGT, &shown);
}

static record havoc(const state *at, const way *it) {
    return (record){.region = it->region,
                    .maybe = true,
                    .change = it->change,
                    .labels = it->labels,
                    .since = at->barriers};
}

// Gives both sides tgt's new memory, and lays src's holes over it.
static void share(meeting *m, const record *memory) {
    kernel *k = m->k;
    state *at = m->at;
    if (memory == at->memory[TGT])
        return;
    SP_VEC(const record *) holes = {0};
    for (const record *gap = at->memory[SRC]; gap != at->memory[TGT];
         gap = (const record *)gap->link.older)
        SP_PUSH(k->c.arena, holes, gap);
    const record *changes = memory;
    uint64_t retyped = sp_e_retyped_by(&m->steps[SRC], m->events[SRC].labels);
    while (holes.count) {
        record again = *holes.at[--holes.count];
        // Src keeps its own bytes where nothing is written, or only by an end of a race on them.
        const labels *with =
            again.labels ? sp_e_binding_writes(&k->c, sp_k_labels_of(k, at, again.region)) : NULL;
        with = sp_e_ends_of(&k->c, with, true) & retyped ? NULL : with;
        if (!sp_k_descends(at->memory[TGT], sp_k_writer(k, at, changes, again.region, with)) &&
            !(m->events[SRC].order == ACQUIRES && is_apart_from_operands(m, again.region) &&
              sp_c_owns(&m->steps[SRC], again.region)))
            again = (record){.region = again.region,
                             .maybe = true,
                             .labels = again.labels,
                             .since = again.since};
        memory = sp_k_push(k, memory, again);
    }
    at->aligned[SRC] = at->memory[SRC] = memory;
    at->aligned[TGT] = at->memory[TGT] = changes;
}

static void let_world_write(meeting *m) {
    kernel *k = m->k;
    state *at = m->at;
    const event *src = &m->events[SRC];
    const record *memory = at->memory[TGT];
    for (const way *it = src->ways.at; it < src->ways.at + src->ways.count; it++)
        if (it->how & WRITES && !move_of(m, it))
            memory = sp_k_push(k, memory, havoc(at, it));
    for (const region *it = m->retained.at; it < m->retained.at + m->retained.count; it++)
        memory = sp_k_write_pieces(k, memory, (record){.region = *it},
                                   sp_k_read(k, at, at->memory[TGT], *it, NULL));
    share(m, memory);
}

static void write_both(meeting *m, region src, region tgt) {
    content any = {
        .kind = IN_MEMORY, .memory = sp_k_push(m->k, NULL, (record){.maybe = true}), .from = src};
    any.from.length = NULL;
    any.from.origins = m->k->c.origins.at[HIDDEN].alone;
    sp_c_write(&m->steps[SRC], src, any, sp_k_some_type(m->k), NULL);
    sp_c_write(&m->steps[TGT], tgt, any, sp_k_some_type(m->k), NULL);
}

static void go_on(kernel *k, state *at, side which, outcome to) {
    step s = sp_k_step_of(k, at, which);
    sp_k_go(&s, to);
}

static void end_event(meeting *m, sp_term token, ending how) {
    kernel *k = m->k;
    const event *src = &m->events[SRC];
    meeting on = *m;
    state *at = on.at = sp_k_branch(k, m->at);
    for (side which = SRC; which <= TGT; which++)
        on.steps[which] = sp_k_step_of(k, at, which);
    if (how != RETURNS) {
        // It may not have got as far as overwriting them.
        for (const move *it = m->moves.at; it < m->moves.at + m->moves.count; it++)
            for (side which = SRC; which <= TGT && it->way->overwritten_count; which++)
                at->memory[which] = sp_k_push(k, at->memory[which],
                                              (record){.region = it->of[which], .maybe = true});
        lane thrown = sp_e_defined(&k->c, token);
        sp_k_bind(k, at, &k->thrown, sp_memdup(k->c.arena, &thrown, sizeof thrown));
    } else {
        for (const way *it = src->ways.at; it < src->ways.at + src->ways.count; it++)
            for (uint32_t i = 0;
                 i < it->overwritten_count && !move_of(m, it) && at->memory[SRC] != at->memory[TGT];
                 i++)
                write_both(&on, overwritten_part(k, m, it, i, SRC),
                           overwritten_part(k, m, it, i, TGT));
        if (src->repeatable)
            sp_c_require(&on.steps[SRC], SP_T_CALL(k->c.t, "returns", SP_BOOL, token));
        value result = sp_e_event_result(&on.steps[SRC], src, token, false);
        for (side which = SRC; which <= TGT; which++)
            sp_e_leave_event(&on.steps[which], &m->events[which], result);
        effort allowed = k->effort;
        k->effort = BY_FOLDING;
        sp_k_align(k, at);
        k->effort = allowed;
    }
    for (side which = SRC; which <= TGT; which++)
        go_on(k, at, which, sp_e_event_outcome(&on.steps[which], how));
}

bool sp_k_both_events(kernel *k, state *at) {
    meeting m = {.k = k, .at = at};
    bool leaves = sp_e_is_exit(at->at[SRC]);
    for (side which = SRC; which <= TGT; which++) {
        if (leaves ? !sp_e_is_exit(at->at[which]) : !sp_e_is_event(at->at[which]))
            return sp_k_fail(k, at->at[TGT], "src does something else at this point");
        m.steps[which] = sp_k_step_of(k, at, which);
        m.events[which] = (leaves ? sp_e_exit : sp_e_event)(&m.steps[which]);
        if (at->status == CLOSED)
            return true;
    }
    const event *src = &m.events[SRC];
    if (!operands_agree(&m) || !memory_agrees(&m))
        return false;
    sp_term token = shared_token(&m);
    let_world_write(&m);
    for (const move *it = m.moves.at; it < m.moves.at + m.moves.count; it++)
        if (it->way->how & WRITES)
            write_both(&m, it->of[SRC], it->of[TGT]);
    for (side which = SRC; which <= TGT && !leaves; which++)
        sp_e_enter_event(&m.steps[which], &m.events[which], token);
    // A thread that touches them races with the write, which src must make ahead of any acquire.
    for (uint32_t i = 0; i < m.retained.count; i++)
        sp_c_claim(&m.steps[TGT], (claim){.region = m.retained.at[i], .right = MAY_WRITE});
    // Src may get no further, so nothing that it does later can pay a debt.
    if ((leaves || src->may_halt || src->may_unwind || !src->may_return) && !sp_k_settle(k, at))
        return false;
    if (src->may_return)
        end_event(&m, token, RETURNS);
    if (src->may_unwind)
        end_event(&m, token, IS_CAUGHT);
    if (src->may_unwind && src->catches && sp_may_unwind_out(at->at[SRC]))
        end_event(&m, token, PASSES_BY);
    at->status = at->next.count ? JUSTIFIED : CLOSED;
    return true;
}

// Whether neither of two ops of src's touches what the other writes.
static bool commute(kernel *k, const state *at, const sp_value *const ops[2]) {
    event events[2];
    for (int i = 0; i < 2; i++) {
        step s = sp_k_step_of(k, sp_k_copy(k, at), SRC);
        s.op = ops[i];
        for (uint32_t j = 0; j < s.op->arg_count; j++)
            if (s.op->args[j] == ops[0])
                return false;
        events[i] = sp_e_is_event(s.op) ? sp_e_event(&s) : (event){0};
        if (!events[i].movable)
            return false;
    }
    for (const way *a = events[0].ways.at; a < events[0].ways.at + events[0].ways.count; a++)
        for (const way *b = events[1].ways.at; b < events[1].ways.at + events[1].ways.count; b++)
            if ((a->how | b->how) & WRITES && !sp_k_apart(k, at, a->region, b->region))
                return false;
    return true;
}

bool sp_k_crossed_events(kernel *k, state *at) {
    const sp_value *first = at->at[SRC];
    const sp_value *ops[] = {first, sp_e_is_event(first) ? sp_e_skip(first->next) : first};
    if (!commute(k, at, ops))
        return sp_k_fail(k, first, "the next call is not shown to be independent of it");
    // Each has one way to end.
    for (int i = 1; i >= 0; i--) {
        at->at[SRC] = ops[i];
        if (!sp_k_both_events(k, at))
            return false;
        if (at->status != JUSTIFIED || at->next.at[0]->status == CLOSED)
            return true;
        at = at->next.at[0];
    }
    at->at[SRC] = sp_e_skip(ops[1]->next);
    return true;
}

bool sp_k_lone_event(kernel *k, state *at, side which) {
    step s = sp_k_step_of(k, at, which);
    if (which == SRC ? sp_e_merge(&s) : sp_e_relax(&s)) {
        sp_k_go(&s, sp_e_event_outcome(&s, RETURNS));
        return true;
    }
    event e = sp_e_event(&s);
    sp_term token = token_of(&s, which, &e);
    bool repeats =
        e.repeatable && sp_k_truth(k, at, SP_T_CALL(k->c.t, "returns", SP_BOOL, token)) == IS_TRUE;
    value folded = which == SRC && !repeats ? sp_e_run_string(&s, e.operands) : NULL;
    if (folded) {
        sp_e_leave_event(&s, &e, folded);
        sp_k_go(&s, sp_e_event_outcome(&s, RETURNS));
        return true;
    }
    // Without src's new scope, tgt would promise more.
    bool binds_tgt =
        which == SRC && s.op->op == SP_OP_SCOPE && sp_e_scopes_are_used(&k->frames[TGT], e.labels);
    if (binds_tgt ||
        !(repeats || (which == SRC ? e.silent : e.optional || (e.silent && e.repeatable))))
        return sp_k_fail(k, s.op, "the other function has nothing like it at this point");
    // An allocator that is left out would have succeeded, and have left no trace.
    for (const way *it = e.ways.at; which == SRC && it < e.ways.at + e.ways.count; it++)
        if (it->how & WRITES && it->operand != NO_OPERAND)
            at->memory[SRC] = sp_k_push(k, at->memory[SRC], havoc(at, it));
    // To synchronise is progress.
    if (which == SRC && e.syncs)
        at->strayed = at->cut;
    sp_e_enter_event(&s, &e, token);
    sp_e_leave_event(&s, &e, sp_e_event_result(&s, &e, token, true));
    sp_k_go(&s, sp_e_event_outcome(&s, RETURNS));
    return true;
}
