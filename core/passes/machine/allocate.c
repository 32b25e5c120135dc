// Values are numbered in reverse postorder. A value's interval runs from its definition to its last
// use, and on to the end of each loop that it is live in. A phi's covers the ends of all its
// predecessors, where it is written. Two that share even one number get different homes, so an op
// never overwrites its own operands.
#include "core/passes/machine/allocate.h"

#include <stdlib.h>

#include "core/base/format.h"

static const sp_regs integer_homes = (sp_regs)0xFFF << 16, float_homes = (sp_regs)0x7F << 40;

typedef struct interval {
    const sp_value *value;
    uint32_t start, end;
} interval;

typedef struct allocator {
    sp_arena *arena;
    const sp_cfg *cfg;
    sp_mach_func *lowered;
    interval *intervals;     // by id, and then by start
    uint32_t *starts, *ends; // of blocks, by rank
    uint32_t free_from[SP_REGS];
    SP_VEC(uint32_t) slot_free_from;
    uint16_t first_slot;
} allocator;

bool sp_is_remade(const sp_value *value) {
    return value->op == SP_OP_CONST || value->op == SP_OP_UNDEF || value->op == SP_OP_POISON ||
           value->op == SP_OP_GLOBAL || value->op == SP_OP_LOCAL;
}

const sp_value *sp_pointer_named(const sp_value *access, int32_t *displacement) {
    const sp_value *pointer = access->args[0];
    *displacement = 0;
    // A narrower pointer wraps where the machine's addresses do not.
    if (access->op == SP_OP_FILL || pointer->op != SP_OP_PTRADD || pointer->type->bits != 64 ||
        pointer->args[1]->op != SP_OP_CONST)
        return pointer;
    int64_t offset = (int64_t)(uint64_t)sp_const_bits(pointer->args[1]);
    if (!sp_fits_signed(offset, SP_DISPLACEMENT_BITS - 1))
        return pointer;
    *displacement = (int32_t)offset;
    return pointer->args[0];
}

static void cover(allocator *a, const sp_value *value, uint32_t number) {
    interval *span = &a->intervals[value->id];
    if (!span->value)
        *span = (interval){value, number, number};
    span->start = number < span->start ? number : span->start;
    span->end = number > span->end ? number : span->end;
}

static void cover_phi(allocator *a, const sp_value *phi) {
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        uint32_t rank = a->cfg->rank[phi->block->preds.at[i]->id];
        if (rank == SP_UNREACHED)
            continue;
        cover(a, phi, a->ends[rank]);
        cover(a, phi->args[i], a->ends[rank]);
    }
}

static void cover_uses(allocator *a) {
    uint32_t number = 1;
    for (uint32_t rank = 0; rank < a->cfg->count; rank++) {
        a->starts[rank] = number;
        SP_EACH_VALUE(value, a->cfg->order[rank]) {
            cover(a, value, number);
            for (uint32_t i = 0; value->op != SP_OP_PHI && i < value->arg_count; i++)
                cover(a, value->args[i], number);
            if (value->op == SP_OP_LOAD || value->op == SP_OP_STORE)
                cover(a, sp_pointer_named(value, &(int32_t){0}), number);
            a->ends[rank] = number++;
        }
    }
    for (uint32_t rank = 0; rank < a->cfg->count; rank++)
        for (const sp_value *phi = a->cfg->order[rank]->first; phi->op == SP_OP_PHI;
             phi = phi->next)
            cover_phi(a, phi);
}

// For each block, the last number from which an edge goes back to it, or 0.
static uint32_t *loop_ends(const allocator *a) {
    uint32_t *ends = SP_NEW_ARRAY(a->arena, uint32_t, a->cfg->count);
    for (uint32_t rank = 0; rank < a->cfg->count; rank++) {
        const sp_block *block = a->cfg->order[rank];
        for (uint32_t i = 0; i < block->succs.count; i++)
            if (a->cfg->rank[block->succs.at[i]->id] <= rank)
                ends[a->cfg->rank[block->succs.at[i]->id]] = a->ends[rank];
    }
    return ends;
}

static void extend_over_loops(const allocator *a, const uint32_t *loops, interval *span) {
    uint32_t rank = span->value->block ? a->cfg->rank[span->value->block->id] : 0;
    while (++rank < a->cfg->count && a->starts[rank] <= span->end)
        span->end = loops[rank] > span->end ? loops[rank] : span->end;
}

static int by_start(const void *left, const void *right) {
    const interval *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value->id > b->value->id) - (a->value->id < b->value->id);
}

static sp_home find_home(allocator *a, const interval *span, const sp_type *lane) {
    bool is_float = lane->kind == SP_TYPE_FLOAT;
    for (sp_regs left = is_float ? float_homes : integer_homes; left; left &= left - 1) {
        sp_reg reg = sp_first_reg(left);
        if (a->free_from[reg] <= span->start) {
            a->free_from[reg] = span->end + 1;
            return (sp_home){reg, 0};
        }
    }
    uint32_t index = 0;
    while (index < a->slot_free_from.count && a->slot_free_from.at[index] > span->start)
        index++;
    if (index == SP_MAX_SLOTS) // the caller finds the frame too large
        return (sp_home){SP_NO_REG, a->first_slot};
    if (index == a->slot_free_from.count) {
        SP_PUSH(a->arena, a->slot_free_from, 0);
        sp_add_slot(
            a->arena, a->lowered,
            (sp_slot){.name = sp_format(a->arena, "spill%u", index), .size = 8, .align = 8});
    }
    a->slot_free_from.at[index] = span->end + 1;
    return (sp_home){SP_NO_REG, (uint16_t)(a->first_slot + index)};
}

sp_home **sp_allocate(sp_arena *arena, const sp_func *func, const sp_cfg *cfg,
                      sp_mach_func *lowered) {
    allocator a = {arena,
                   cfg,
                   lowered,
                   SP_NEW_ARRAY(arena, interval, func->value_limit),
                   SP_NEW_ARRAY(arena, uint32_t, cfg->count),
                   SP_NEW_ARRAY(arena, uint32_t, cfg->count),
                   .first_slot = (uint16_t)lowered->slots.count};
    for (uint32_t i = 0; i < func->params.count; i++)
        cover(&a, func->params.at[i], 0);
    cover_uses(&a);
    const uint32_t *loops = loop_ends(&a);
    uint32_t count = 0;
    for (uint32_t id = 0; id < func->value_limit; id++) {
        interval span = a.intervals[id];
        if (!span.value || sp_is_remade(span.value) || !span.value->type->lane_count)
            continue;
        extend_over_loops(&a, loops, &span);
        a.intervals[count++] = span;
    }
    qsort(a.intervals, count, sizeof *a.intervals, by_start);
    sp_home **homes = SP_NEW_ARRAY(arena, sp_home *, func->value_limit);
    for (const interval *span = a.intervals; span < a.intervals + count; span++) {
        const sp_type *type = span->value->type;
        homes[span->value->id] = SP_NEW_ARRAY(arena, sp_home, type->lane_count);
        for (uint32_t i = 0; i < type->lane_count; i++)
            homes[span->value->id][i] = find_home(&a, span, type->lanes[i].type);
    }
    return homes;
}
