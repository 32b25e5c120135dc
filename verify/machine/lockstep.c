// Both functions run on the same inputs, a stretch at a time, down every path. At each stop they
// must agree: on the way that a branch goes, and on the registers and memory of a call or a return.
// Whatever after's stretch needs to be defined, before's must need too.
//
// A path ends at a merge point, where the memories must agree and the phis of both sides are put in
// classes. Phis are in one class if they get equal terms on every edge. The class is then that
// term, if all edges give the same, and otherwise one new unknown. Back edges can split classes, so
// the whole walk is repeated until none does. The last round is an induction on the length of a
// run.
#include "verify/machine/lockstep.h"

#include <string.h>

#include "verify/machine/lift.h"
#include "verify/machine/stretch.h"

enum { BEFORE, AFTER, SIDES };

// A lane of a phi.
typedef struct member {
    const sp_value *phi;
    uint32_t side, lane;
    uint32_t leader; // the first member of its class
    bool varies;
    sp_term first, incoming; // on this round's first edge, and on the latest
} member;

typedef struct merge {
    const sp_block *blocks[SIDES];
    SP_VEC(member) members;
    uint32_t reached, walked; // in these rounds
} merge;

typedef struct pair {
    sp_cursor sides[SIDES];
} pair;

typedef struct obligation {
    sp_term truth;
    const char *doubt;
    uint32_t line;
} obligation;

typedef struct prover {
    const sp_lockstep_job *job;
    sp_stage stage;
    sp_terms *t;
    sp_actor actors[SIDES];
    merge **merges[SIDES]; // by block id
    SP_VEC(pair) paths;
    SP_VEC(obligation) obligations;
    uint32_t round, waiting, line;
    bool unsettled;
    sp_lockstep_result result;
} prover;

static void doubt(prover *p, const char *what) {
    if (!p->result.doubt)
        p->result = (sp_lockstep_result){what, p->line, false};
}

static void require_equal(prover *p, sp_term a, sp_term b, const char *what) {
    if (a != b)
        SP_PUSH(&p->t->arena, p->obligations, (obligation){sp_t_eq(p->t, a, b), what, p->line});
}

static sp_term unknown(prover *p, const char *name) {
    return sp_t_var(p->t, name, 64);
}

// The search goes on from its last find, as both sides mostly keep one order.
static bool is_touched(const sp_actor *before, sp_flat_touch needed, uint32_t *next) {
    uint32_t count = before->touches.count;
    for (uint32_t missed = 0; missed < count; *next = (*next + 1) % count, missed++) {
        sp_flat_touch own = before->touches.at[*next];
        if (own.span.base != needed.span.base || own.span.start > needed.span.start ||
            own.span.end <= needed.span.start || own.writes < needed.writes)
            continue;
        if (own.span.end >= needed.span.end)
            return true;
        needed.span.start = own.span.end;
        missed = 0;
    }
    return false;
}

static bool is_promised(const sp_actor *before, sp_flat_promise needed, uint32_t *next) {
    uint32_t count = before->promises.count;
    for (uint32_t missed = 0; missed < count; *next = (*next + 1) % count, missed++) {
        sp_flat_promise own = before->promises.at[*next];
        if (own.span.base == needed.span.base && own.align >= needed.align &&
            (uint64_t)(own.span.start - needed.span.start) % needed.align == 0)
            return true;
    }
    return false;
}

static bool is_divisor(const sp_actor *before, sp_term divisor) {
    for (uint32_t i = 0; i < before->divisors.count; i++)
        if (before->divisors.at[i] == divisor)
            return true;
    return sp_t_is_const(divisor) && !sp_t_is_false(divisor);
}

static void require_defined(prover *p) {
    const sp_actor *before = &p->actors[BEFORE], *after = &p->actors[AFTER];
    for (uint32_t i = 0, next = 0; i < after->touches.count && !p->result.doubt; i++)
        if (!is_touched(before, after->touches.at[i], &next))
            doubt(p, "after may touch bytes that before does not");
    for (uint32_t i = 0, next = 0; i < after->promises.count && !p->result.doubt; i++)
        if (!is_promised(before, after->promises.at[i], &next))
            doubt(p, "after promises an alignment that before does not");
    for (uint32_t i = 0; i < after->divisors.count && !p->result.doubt; i++)
        if (!is_divisor(before, after->divisors.at[i]))
            doubt(p, "after may divide by zero");
}

static merge *new_merge(prover *p, const sp_halt halts[SIDES]) {
    merge *m = SP_NEW(&p->t->arena, merge);
    for (uint32_t side = 0; side < SIDES; side++) {
        m->blocks[side] = halts[side].block;
        p->merges[side][halts[side].block->id] = m;
        for (const sp_value *phi = halts[side].block->first; phi->op == SP_OP_PHI; phi = phi->next)
            for (uint32_t lane = 0; lane < phi->type->lane_count; lane++)
                SP_PUSH(&p->t->arena, m->members, (member){.phi = phi, .side = side, .lane = lane});
    }
    return m;
}

// Returns whether a class has split, or has turned out to vary.
static bool refine_classes(prover *p, merge *m) {
    member *all = m->members.at;
    uint32_t *old = SP_NEW_ARRAY(&p->t->arena, uint32_t, m->members.count);
    bool changed = false;
    for (uint32_t i = 0; i < m->members.count; i++) {
        uint32_t leader = old[i] = all[i].leader;
        while (old[leader] != old[i] || all[leader].incoming != all[i].incoming)
            leader++;
        all[i].first = m->reached == p->round ? all[i].first : all[i].incoming;
        bool varies = all[i].varies || all[i].incoming != all[i].first;
        changed |= leader != old[i] || varies != all[i].varies;
        all[i].leader = leader;
        all[i].varies = varies;
    }
    return changed;
}

static void arrive(prover *p, const sp_halt halts[SIDES]) {
    merge *m = p->merges[BEFORE][halts[BEFORE].block->id];
    if (m != p->merges[AFTER][halts[AFTER].block->id]) {
        doubt(p, "the two merge their paths differently");
        return;
    }
    m = m ? m : new_merge(p, halts);
    for (uint32_t i = 0; i < m->members.count; i++) {
        member *own = &m->members.at[i];
        const sp_value *source = own->phi->args[halts[own->side].pred];
        own->incoming = p->actors[own->side].values[source->id][own->lane];
    }
    p->unsettled |= refine_classes(p, m) && m->walked == p->round;
    p->waiting += m->reached != p->round;
    m->reached = p->round;
}

static void start_path(prover *p, const sp_block *const blocks[SIDES]) {
    sp_flat memory = sp_flat_of(p->t, p->job->after->module->big_endian, unknown(p, "memory"));
    pair path;
    for (uint32_t side = 0; side < SIDES; side++)
        path.sides[side] = (sp_cursor){blocks[side]->first, SP_NO_EDGE, 0, memory};
    SP_PUSH(&p->t->arena, p->paths, path);
}

static void leave_merge(prover *p, merge *m) {
    m->walked = p->round;
    p->waiting--;
    for (uint32_t i = 0; i < m->members.count; i++) {
        const member *own = &m->members.at[i], *leader = &m->members.at[own->leader];
        sp_lanes_for(&p->actors[own->side], own->phi)[own->lane] =
            !own->varies    ? own->first
            : own == leader ? unknown(p, "phi")
                            : p->actors[leader->side].values[leader->phi->id][leader->lane];
    }
    start_path(p, m->blocks);
}

// `lower` jumps over the arm where the condition holds.
static void take_branch(prover *p, pair *path, const sp_halt halts[SIDES]) {
    sp_term own = halts[BEFORE].condition, straight = halts[AFTER].condition;
    sp_term opposite = sp_t_not(p->t, straight);
    bool crossed = own == opposite || (own != straight && p->job->lowered);
    require_equal(p, own, crossed ? opposite : straight, "a branch may go another way");
    pair other = *path;
    for (uint32_t side = 0; side < SIDES; side++) {
        bool holds = side == BEFORE || !crossed;
        other.sides[side].memory = sp_flat_copy(&path->sides[side].memory);
        sp_take_arm(&path->sides[side], holds);
        sp_take_arm(&other.sides[side], !holds);
    }
    SP_PUSH(&p->t->arena, p->paths, other);
}

static void compare_lists(prover *p, const sp_halt halts[SIDES]) {
    if (halts[BEFORE].listed != halts[AFTER].listed ||
        (halts[BEFORE].kind == SP_HALT_CALL &&
         strcmp(halts[BEFORE].callee, halts[AFTER].callee) != 0)) {
        doubt(p, "the callee, or the list of registers, differs");
        return;
    }
    for (sp_regs left = halts[BEFORE].listed; left; left &= left - 1)
        require_equal(p, halts[BEFORE].regs[sp_first_reg(left)],
                      halts[AFTER].regs[sp_first_reg(left)], "a listed register may differ");
}

static void make_call(prover *p, pair *path) {
    sp_term regs[SP_REGS] = {0}, memory = unknown(p, "memory");
    for (sp_regs left = SP_CALL_CLOBBERED; left; left &= left - 1)
        regs[sp_first_reg(left)] = unknown(p, "result");
    for (uint32_t side = 0; side < SIDES; side++)
        sp_leave_call(&p->actors[side], &path->sides[side], regs, memory);
}

// Runs one stretch, and returns whether the path goes on.
static bool advance(prover *p, pair *path) {
    sp_halt halts[SIDES];
    for (uint32_t side = 0; side < SIDES; side++)
        sp_run_stretch(&p->actors[side], &path->sides[side], &halts[side]);
    p->line = path->sides[AFTER].at->position.line;
    sp_halt_kind kind = halts[BEFORE].kind;
    if (p->stage.late)
        doubt(p, "time ran out");
    else if (kind != halts[AFTER].kind && kind != SP_HALT_UNDEFINED)
        doubt(p, "the two differ in their branches, merge points, calls or ends");
    if (p->result.doubt || kind == SP_HALT_UNDEFINED)
        return false;
    require_defined(p);
    if (kind == SP_HALT_BRANCH) {
        take_branch(p, path, halts);
        return true;
    }
    require_equal(p, sp_flat_whole(&path->sides[BEFORE].memory),
                  sp_flat_whole(&path->sides[AFTER].memory), "memory may differ");
    if (kind == SP_HALT_MERGE)
        arrive(p, halts);
    else
        compare_lists(p, halts);
    if (kind == SP_HALT_CALL)
        make_call(p, path);
    return kind == SP_HALT_CALL;
}

static void walk_paths(prover *p) {
    while (p->paths.count && !p->result.doubt) {
        pair path = p->paths.at[--p->paths.count];
        while (advance(p, &path))
            continue;
    }
}

static void walk_round(prover *p) {
    const sp_cfg *cfg = &p->actors[BEFORE].cfg;
    p->round++;
    p->unsettled = false;
    p->obligations.count = 0;
    start_path(p, (const sp_block *[]){p->job->before->blocks.at[0], p->job->after->blocks.at[0]});
    walk_paths(p);
    for (uint32_t rank = 0; p->waiting && !p->result.doubt; rank = (rank + 1) % cfg->count) {
        merge *m = p->merges[BEFORE][cfg->order[rank]->id];
        if (m && m->reached == p->round && m->walked != p->round) {
            leave_merge(p, m);
            walk_paths(p);
        }
    }
}

// The nth local lies in the nth shared slot, which must have room for it.
static void place_locals(prover *p, sp_term frame) {
    sp_actor *source = &p->actors[BEFORE];
    const sp_slot *slot = p->job->lowered->slots.at;
    uint32_t next = 0, count = p->job->lowered->slots.count;
    for (uint32_t rank = 0; rank < source->cfg.count; rank++) {
        SP_EACH_VALUE(local, source->cfg.order[rank]) {
            if (local->op != SP_OP_LOCAL)
                continue;
            while (next < count && !slot[next].shared)
                next++;
            if (next == count || slot[next].size < local->aux || slot[next].align < local->align) {
                doubt(p, "a local has no shared slot of its size and alignment");
                return;
            }
            *sp_lanes_for(source, local) =
                sp_low_part(p->t, sp_t_offset(p->t, frame, slot[next++].offset), local->type->bits);
        }
    }
}

static void bind_inputs(prover *p) {
    const sp_func *before = p->job->before, *after = p->job->after;
    sp_term *inputs = SP_NEW_ARRAY(&p->t->arena, sp_term, after->params.count);
    for (uint32_t i = 0; i < after->params.count; i++) {
        inputs[i] = unknown(p, "input");
        p->actors[AFTER].values[after->params.at[i]->id] = &inputs[i];
        if (!p->job->lowered)
            p->actors[BEFORE].values[before->params.at[i]->id] = &inputs[i];
    }
    if (!p->job->lowered)
        return;
    sp_regs taken = 0;
    for (uint32_t i = 0; i < before->params.count; i++)
        sp_take_from_registers(&p->actors[BEFORE], before->params.at[i], inputs + SP_LIFTED_REGS,
                               &taken);
    place_locals(p, inputs[SP_LIFTED_FRAME]);
}

static void discharge(prover *p) {
    for (uint32_t i = 0; i < p->obligations.count && !p->result.doubt; i++) {
        obligation own = p->obligations.at[i];
        sp_query query = {sp_t_not(p->t, own.truth), p->job->deadline, .small = true};
        if (!p->job->solver || sp_solve(p->job->solver, &query) != SP_UNSAT)
            p->result = (sp_lockstep_result){own.doubt, own.line, !p->job->solver};
    }
}

sp_lockstep_result sp_prove_in_lockstep(const sp_lockstep_job *job) {
    prover p = {.job = job, .stage.deadline = job->deadline, .line = job->after->position.line};
    p.t = &p.stage.terms;
    p.stage.symbolic = (sp_symbolic){.t = p.t, .module = job->after->module};
    p.actors[BEFORE] = sp_actor_of(&p.stage, job->before, !job->lowered);
    p.actors[AFTER] = sp_actor_of(&p.stage, job->after, true);
    for (uint32_t side = 0; side < SIDES; side++)
        p.merges[side] = SP_NEW_ARRAY(&p.t->arena, merge *, p.actors[side].func->block_limit);
    bind_inputs(&p);
    do
        walk_round(&p);
    while (p.unsettled && !p.result.doubt);
    discharge(&p);
    sp_terms_free(p.t);
    return p.result;
}
