// Translates an SSA function to the register machine: its blocks, edges, calls and returns. The
// graph keeps its branches and its merge points, and the moves for phis go on the edges.
#include "core/passes/machine/lower.h"

#include "core/base/format.h"
#include "core/passes/machine/pipeline.h"

typedef struct move {
    sp_home to, from;
    const sp_value *remade; // the source, where it has no home
    bool done;
} move;

typedef SP_VEC(move) moves;

static bool same_home(sp_home a, sp_home b) {
    return a.reg == b.reg && a.slot == b.slot;
}

// Makes the move once all that read its target are made. Where that comes round to the move
// itself, its source waits in a scratch register. Only one cycle is open at a time.
static void make_move(sp_lowering *l, moves *all, move *m, bool *begun) {
    begun[m - all->at] = true;
    for (move *other = all->at; other < all->at + all->count; other++) {
        if (other == m || other->done || other->remade || !same_home(other->from, m->to))
            continue;
        if (begun[other - all->at]) {
            sp_move_home(l, (sp_home){SP_SCRATCH, 0}, other->from);
            other->from = (sp_home){SP_SCRATCH, 0};
        } else {
            make_move(l, all, other, begun);
        }
    }
    sp_move_home(l, m->to, m->remade ? (sp_home){sp_fetch(l, m->remade, 0, 1), 0} : m->from);
    m->done = true;
}

static moves moves_on(sp_lowering *l, const sp_block *block, uint32_t succ) {
    moves all = {0};
    uint32_t edge = sp_edge_index(block, succ);
    for (const sp_value *phi = block->succs.at[succ]->first; phi->op == SP_OP_PHI;
         phi = phi->next) {
        const sp_value *source = phi->args[edge];
        for (uint32_t i = 0; i < phi->type->lane_count; i++) {
            move m = {.to = l->homes[phi->id][i]};
            if (sp_is_remade(source))
                m.remade = source;
            else
                m.from = l->homes[source->id][i];
            SP_PUSH(l->arena, all, m);
        }
    }
    return all;
}

// A block's label is its rank.
static void take_edge(sp_lowering *l, const sp_block *block, uint32_t succ) {
    moves all = moves_on(l, block, succ);
    bool *begun = SP_NEW_ARRAY(l->arena, bool, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        if (!all.at[i].done)
            make_move(l, &all, &all.at[i], begun);
    sp_put(l, (sp_instr){SP_M_JUMP, .label = l->cfg.rank[block->succs.at[succ]->id]});
}

// Takes the edge unless `skip`, a branch, jumps over it.
static void take_edge_unless(sp_lowering *l, const sp_block *block, uint32_t succ, sp_instr skip) {
    skip.label = sp_add_label(l->arena, l->out, sp_format(l->arena, "e%u", l->out->labels.count));
    sp_put(l, skip);
    take_edge(l, block, succ);
    sp_put(l, (sp_instr){SP_M_LABEL, .label = skip.label});
}

// Passes the operands from `first` on, and returns their registers.
static sp_regs pass_operands(sp_lowering *l, const sp_value *value, uint32_t first) {
    sp_regs taken = 0;
    for (uint32_t i = first; i < value->arg_count; i++) {
        const sp_type *type = value->args[i]->type;
        for (uint32_t lane = 0; lane < type->lane_count; lane++)
            sp_fetch_into(l, sp_pass_lane(&taken, type->lanes[lane].type), value->args[i], lane);
    }
    return taken;
}

static void receive_value(sp_lowering *l, const sp_value *value, sp_regs *taken) {
    for (uint32_t i = 0; i < value->type->lane_count; i++)
        sp_receive(l, value, i, sp_pass_lane(taken, value->type->lanes[i].type));
}

static void lower_terminator(sp_lowering *l, const sp_value *end) {
    const sp_block *block = end->block;
    if (end->op == SP_OP_RETURN) {
        sp_regs results = pass_operands(l, end, 0);
        sp_put(l, (sp_instr){SP_M_RET, .listed = results});
    } else if (end->op == SP_OP_BRANCH) {
        sp_reg condition = sp_fetch(l, end->args[0], 0, 0);
        take_edge_unless(l, block, 0,
                         (sp_instr){SP_M_BRANCH, 64, SP_EQ, .a = condition, .b = SP_NO_REG});
        take_edge(l, block, 1);
    } else if (block->succs.count) {
        for (uint32_t i = 1; i < block->succs.count; i++) {
            sp_instr skip = {SP_M_BRANCH, 64, SP_NE, .a = sp_fetch(l, end->args[0], 0, 0)};
            sp_fetch_flexible(l, &skip, end->args[i], 0, SP_SHORT_FORM_BITS);
            take_edge_unless(l, block, i, skip);
        }
        take_edge(l, block, 0);
    } else {
        sp_put(l, (sp_instr){.op = SP_M_TRAP});
    }
}

static void lower_value(sp_lowering *l, const sp_value *value) {
    if (value->op == SP_OP_PHI || sp_is_remade(value) || sp_leaves_no_code(value))
        return;
    l->line = value->position.line ? value->position.line : l->line;
    sp_callee callee = sp_callee_for(l->arena, value);
    if (callee.name) {
        sp_regs arguments = pass_operands(l, value, callee.first);
        sp_put(l, (sp_instr){SP_M_CALL, .listed = arguments, .symbol = callee.name});
        receive_value(l, value, &(sp_regs){0});
    }
    if (sp_has_trait(value, SP_ENDS_BLOCK))
        lower_terminator(l, value);
    else if (!callee.name)
        sp_lower_op(l, value);
}

static void begin_block(sp_lowering *l, uint32_t rank) {
    sp_mach_func *out = l->out;
    const sp_instr *last = out->code.count ? &out->code.at[out->code.count - 1] : NULL;
    if (last && last->op == SP_M_JUMP && last->label == rank)
        out->code.count--;
    if (rank)
        sp_put(l, (sp_instr){SP_M_LABEL, .label = rank});
}

static bool is_within_limits(const sp_mach_func *out) {
    return out->slots.count < SP_MAX_SLOTS && out->frames[true].size <= SP_MAX_SHARED_FRAME &&
           out->code.count < SP_MAX_INSTRUCTIONS;
}

static void declare_blocks_and_locals(sp_lowering *l) {
    for (uint32_t rank = 0; rank < l->cfg.count; rank++) {
        sp_add_label(l->arena, l->out, sp_format(l->arena, "b%u", rank));
        SP_EACH_VALUE(value, l->cfg.order[rank]) {
            if (value->op != SP_OP_LOCAL || !is_within_limits(l->out))
                continue;
            sp_slot slot = {sp_format(l->arena, "local%u", l->out->slots.count),
                            value->aux ? (uint32_t)value->aux : 1,
                            value->align ? (uint32_t)value->align : 1, .shared = true};
            l->locals[value->id] = sp_add_slot(l->arena, l->out, slot);
        }
    }
}

bool sp_lower(sp_arena *arena, const sp_func *func, sp_mach_func *lowered, sp_error *error) {
    sp_lowering l = {arena, sp_cfg_of(arena, func), lowered,
                     .locals = SP_NEW_ARRAY(arena, uint16_t, func->value_limit),
                     .line = func->position.line};
    if (!sp_can_lower(func, &l.cfg, error))
        return false;
    *lowered =
        (sp_mach_func){func->name, func->position.file ? func->position.file : func->module->file,
                       func->position.line, .big_endian = func->module->big_endian};
    declare_blocks_and_locals(&l);
    l.homes = sp_allocate(arena, func, &l.cfg, lowered);
    sp_regs taken = 0;
    for (uint32_t i = 0; i < func->params.count; i++)
        receive_value(&l, func->params.at[i], &taken);
    for (uint32_t rank = 0; rank < l.cfg.count && is_within_limits(lowered); rank++) {
        begin_block(&l, rank);
        SP_EACH_VALUE(value, l.cfg.order[rank]) {
            lower_value(&l, value);
        }
    }
    return is_within_limits(lowered) ||
           sp_fail(error, lowered->file, lowered->line,
                   "cannot lower @%s: it needs more than %d instructions, %d slots or a frame of "
                   "1 GiB",
                   func->name, SP_MAX_INSTRUCTIONS, SP_MAX_SLOTS);
}
