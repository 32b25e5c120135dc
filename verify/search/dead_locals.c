// Finds from where on the bytes of src's locals no longer matter, so that no time goes on
// comparing them.
#include <stdlib.h>

#include "verify/search/guide.h"

static bool is_copy(const sp_value *op) {
    return op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

static bool is_local(const sp_value *op) {
    return op->op == SP_OP_LOCAL && sp_e_is_fixed(op);
}

// Whether nothing is read through the operand, and it goes no further.
static bool only_writes(const shape *of, const sp_value *op, uint32_t operand) {
    if (op->op == SP_OP_LOAD)
        return !of->last_use[op->id] && !sp_e_is_event(op);
    return !operand && !sp_e_is_event(op) &&
           (is_copy(op) || op->op == SP_OP_STORE || op->op == SP_OP_FILL ||
            op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END || op->op == SP_OP_VARDEF ||
            op->op == SP_OP_PTRADD || op->op == SP_OP_COPY || op->op == SP_OP_NILCHECK);
}

// Whether the op reads through the operand, and keeps no pointer, as a volatile one may.
static bool only_reads(const sp_value *op, uint32_t operand) {
    if (op->op == SP_OP_CALL)
        return (sp_arg_attrs(op, operand)->flags & SP_ATTR_NOCAPTURE) == SP_ATTR_NOCAPTURE;
    return (op->op == SP_OP_LOAD || is_copy(op)) && !(op->flags & SP_VOLATILE);
}

// By rank: the place after the last op of the outermost loop around the block, or 0.
static const uint32_t *ends_of_loops(search *s, const shape *of) {
    uint32_t *ends = SP_NEW_ARRAY(s->arena, uint32_t, of->cfg.count);
    for (uint32_t rank = of->cfg.count, header = rank, end = 0; rank--;) {
        const sp_block *block = of->cfg.order[rank];
        end = rank < header ? 0 : end;
        for (uint32_t i = 0; i < block->succs.count; i++) {
            uint32_t to = of->cfg.rank[block->succs.at[i]->id];
            if (to <= rank && !end)
                end = of->order[block->last->id] + 1;
            header = to <= rank && to < header ? to : header;
        }
        ends[rank] = end;
    }
    return ends;
}

// By id: the place after the last read of a local. A copy into one that is never read is no read.
static const uint32_t *find_last_reads(search *s, const shape *of) {
    const uint32_t *ends = ends_of_loops(s, of);
    uint32_t *last = SP_NEW_ARRAY(s->arena, uint32_t, of->func->value_limit);
    op_list *copies = SP_NEW_ARRAY(s->arena, op_list, of->func->value_limit), reads = {0};
    for (uint32_t i = 0; i < of->ops.count; i++) {
        const sp_value *op = of->ops.at[i];
        const sp_value *to = is_copy(op) && !sp_e_is_event(op) ? sp_s_underlying(op->args[0]) : op;
        op_list *list = is_local(to) ? &copies[to->id] : &reads;
        SP_PUSH(s->arena, *list, op);
    }
    while (reads.count) {
        const sp_value *op = reads.at[--reads.count];
        for (uint32_t i = 0; i < op->arg_count; i++) {
            const sp_value *local =
                op->args[i]->type->kind == SP_TYPE_PTR ? sp_s_underlying(op->args[i]) : NULL;
            if (!local || !is_local(local) || only_writes(of, op, i) || sp_s_errs(s))
                continue;
            uint32_t end = ends[sp_s_rank(of, op)];
            end = !only_reads(op, i) ? UINT32_MAX : end ? end : of->order[op->id] + 1;
            last[local->id] = end > last[local->id] ? end : last[local->id];
            for (op_list *more = &copies[local->id]; more->count;) {
                const sp_value *copy = more->at[--more->count];
                SP_PUSH(s->arena, reads, copy);
            }
        }
    }
    return last;
}

static int by_place(const void *a, const void *b) {
    const death *x = a, *y = b;
    return (x->place > y->place) - (x->place < y->place);
}

void sp_s_find_dead_locals(search *s) {
    const shape *of = &s->guide->shapes[SRC];
    const uint32_t *last = find_last_reads(s, of);
    context *c = &s->k->c;
    SP_EACH_VALUE(op, of->func->blocks.at[0])
        if (is_local(op) && last[op->id] != UINT32_MAX)
            SP_PUSH(
                s->arena, s->deaths,
                (death){last[op->id], c->origins.at[s->k->frames[SRC].origin_of[op->id]].alone});
    if (s->deaths.count)
        qsort(s->deaths.at, s->deaths.count, sizeof(death), by_place);
    for (uint32_t i = 1; i < s->deaths.count; i++)
        s->deaths.at[i].locals =
            sp_origins_or(&c->sets, s->deaths.at[i].locals, s->deaths.at[i - 1].locals);
}

void sp_s_write_off(search *s, const state *at) {
    uint32_t place = at->at[SRC]->block ? s->guide->shapes[SRC].order[at->at[SRC]->id] : UINT32_MAX,
             low = 0;
    for (uint32_t high = s->deaths.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (s->deaths.at[middle].place <= place)
            low = middle + 1;
        else
            high = middle;
    }
    s->k->written_off = low ? s->deaths.at[low - 1].locals : NULL;
}
