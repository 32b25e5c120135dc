// Chooses the instructions for ops, a lane at a time. The code is plain, with two-operand
// arithmetic and a move ahead of it, and the peepholes tidy it.
#include "core/passes/machine/lower.h"

static const sp_reg result_scratch = SP_SCRATCH + SP_SCRATCH_COUNT - 1;

void sp_put(sp_lowering *l, sp_instr instr) {
    instr.line = l->line;
    // One past the limit shows that it was passed.
    if (l->out->code.count <= SP_MAX_INSTRUCTIONS)
        SP_PUSH(l->arena, l->out->code, instr);
}

void sp_move_home(sp_lowering *l, sp_home to, sp_home from) {
    if (to.reg == from.reg && to.slot == from.slot)
        return;
    if (from.reg == SP_NO_REG) {
        sp_address at = {.base = SP_NO_REG, .slot = from.slot};
        from = (sp_home){to.reg == SP_NO_REG ? result_scratch : to.reg, 0};
        sp_put(l, (sp_instr){SP_M_LOAD, 64, .d = from.reg, .at = at, .align = 8});
    }
    sp_address at = {.base = SP_NO_REG, .slot = to.slot};
    bool crosses = sp_is_float_reg(to.reg) != sp_is_float_reg(from.reg);
    if (to.reg == SP_NO_REG)
        sp_put(l, (sp_instr){SP_M_STORE, 64, .b = from.reg, .at = at, .align = 8});
    else if (to.reg != from.reg)
        sp_put(l, (sp_instr){crosses ? SP_M_CROSS : SP_M_MOV, .d = to.reg, .a = from.reg});
}

static uint64_t constant_of(const sp_value *value) {
    return value->op == SP_OP_CONST ? (uint64_t)sp_const_bits(value) : 0;
}

void sp_fetch_into(sp_lowering *l, sp_reg reg, const sp_value *value, uint32_t lane) {
    if (!sp_is_remade(value)) {
        sp_move_home(l, (sp_home){reg, 0}, l->homes[value->id][lane]);
        return;
    }
    if (value->op == SP_OP_GLOBAL)
        sp_put(l, (sp_instr){SP_M_SYMBOL, .d = reg, .symbol = value->global->name});
    else if (value->op == SP_OP_LOCAL)
        sp_put(l, (sp_instr){SP_M_LEA, .d = reg, .at = {SP_NO_REG, .slot = l->locals[value->id]}});
    else
        sp_put(l, (sp_instr){SP_M_CONST, .d = reg, .immediate = (int64_t)constant_of(value)});
    if ((value->op == SP_OP_GLOBAL || value->op == SP_OP_LOCAL) && value->type->bits < 64)
        sp_put(l, (sp_instr){SP_M_ZEXT, (uint8_t)value->type->bits, .d = reg, .a = reg});
}

sp_reg sp_fetch(sp_lowering *l, const sp_value *value, uint32_t lane, uint32_t scratch) {
    if (!sp_is_remade(value) && l->homes[value->id][lane].reg < SP_INT_REGS)
        return l->homes[value->id][lane].reg;
    sp_fetch_into(l, (sp_reg)(SP_SCRATCH + scratch), value, lane);
    return (sp_reg)(SP_SCRATCH + scratch);
}

void sp_fetch_flexible(sp_lowering *l, sp_instr *instr, const sp_value *value, uint32_t lane,
                       uint32_t room) {
    int64_t number = (int64_t)sp_sign_extend(constant_of(value), instr->bits);
    bool fits = value->op == SP_OP_CONST && sp_fits_signed(number, room);
    instr->b = fits ? SP_NO_REG : sp_fetch(l, value, lane, 1);
    instr->immediate = fits ? number : 0;
}

static uint8_t bits_of(const sp_value *value, uint32_t lane) {
    return (uint8_t)value->type->lanes[lane].type->bits;
}

// The integer register to compute a lane in.
static sp_reg workplace(const sp_lowering *l, const sp_value *value, uint32_t lane) {
    sp_reg home = l->homes[value->id][lane].reg;
    return home < SP_INT_REGS ? home : result_scratch;
}

// The register holds the lane, and is zero from bit `clean` up.
static void settle(sp_lowering *l, const sp_value *value, uint32_t lane, sp_reg reg,
                   uint32_t clean) {
    if (bits_of(value, lane) < clean) {
        sp_reg work = workplace(l, value, lane);
        sp_put(l, (sp_instr){SP_M_ZEXT, bits_of(value, lane), .d = work, .a = reg});
        reg = work;
    }
    sp_move_home(l, l->homes[value->id][lane], (sp_home){reg, 0});
}

void sp_receive(sp_lowering *l, const sp_value *value, uint32_t lane, sp_reg from) {
    if (sp_is_float_reg(from) && bits_of(value, lane) < 64) {
        sp_move_home(l, (sp_home){result_scratch, 0}, (sp_home){from, 0});
        from = result_scratch;
    }
    settle(l, value, lane, from, 64);
}

static void copy_lane(sp_lowering *l, const sp_value *to, uint32_t lane, const sp_value *from,
                      uint32_t from_lane) {
    settle(l, to, lane, sp_fetch(l, from, from_lane, 0), bits_of(from, from_lane));
}

static uint8_t working_bits(uint8_t bits) {
    return sp_is_machine_width(bits) ? bits : 64;
}

static void compute_lane(sp_lowering *l, const sp_value *value, uint32_t lane) {
    sp_value *const *args = value->args;
    sp_instr instr = {
        .bits = working_bits(bits_of(args[0], args[0]->type->lane_count > lane ? lane : 0)),
        .d = workplace(l, value, lane)};
    uint32_t clean = instr.bits;
    if (value->op == SP_OP_SELECT) {
        instr.op = SP_M_SELECT;
        instr.c = sp_fetch(l, args[0], args[0]->type->kind == SP_TYPE_VECTOR ? lane : 0, 2);
        instr.a = sp_fetch(l, args[1], lane, 0);
        instr.b = sp_fetch(l, args[2], lane, 1);
        clean = 0;
    } else if (value->op == SP_OP_CMP) {
        instr.op = SP_M_SET;
        instr.condition = (uint8_t)value->aux;
        instr.a = sp_fetch(l, args[0], lane, 0);
        sp_fetch_flexible(l, &instr, args[1], lane, SP_SHORT_FORM_BITS);
        clean = 1;
    } else if (value->op == SP_OP_SEXT || value->op == SP_OP_BSWAP) {
        instr.op = value->op == SP_OP_SEXT ? SP_M_SEXT : SP_M_BSWAP;
        instr.bits = bits_of(args[0], lane);
        instr.a = sp_fetch(l, args[0], lane, 0);
        clean = value->op == SP_OP_SEXT ? 64 : clean;
    } else {
        instr.op = sp_arithmetic_for(value->op);
        instr.two_operand = true;
        instr.a = instr.d;
        sp_fetch_into(l, instr.d, args[0], lane);
        sp_fetch_flexible(l, &instr, args[1], lane, SP_SHORT_FORM_BITS);
    }
    sp_put(l, instr);
    settle(l, value, lane, instr.d, clean);
}

// An access of `size` bytes, `offset` into the value that the op loads or stores.
static void aim(sp_lowering *l, const sp_value *access, uint64_t offset, sp_instr *instr) {
    uint64_t align = (access->align ? access->align : 1) | offset | SP_MAX_MACH_ALIGN;
    instr->align = (uint32_t)(align & -align);
    const sp_value *base = sp_pointer_named(access, &instr->at.displacement);
    instr->at.displacement += (int32_t)offset;
    if (base->op == SP_OP_LOCAL && base->type->bits == 64) {
        instr->at.base = SP_NO_REG;
        instr->at.slot = l->locals[base->id];
        if (sp_fits_slot(l->out, instr->at, sp_access_size(instr), instr->align) &&
            !sp_encoding_fault(l->out, instr))
            return;
    }
    instr->at.slot = 0;
    instr->at.base = sp_fetch(l, base, 0, 0);
}

static void lower_access(sp_lowering *l, const sp_value *access) {
    bool loads = access->op == SP_OP_LOAD;
    const sp_value *data = loads ? access : access->args[1];
    for (uint32_t i = 0; i < data->type->lane_count; i++) {
        sp_instr instr = {.op = loads ? SP_M_LOAD : SP_M_STORE,
                          .bits = (uint8_t)((bits_of(data, i) + 7) / 8 * 8)};
        sp_reg home = sp_is_remade(data) ? SP_NO_REG : l->homes[data->id][i].reg;
        bool is_float = sp_is_float_reg(home) && instr.bits >= 32 && instr.bits == bits_of(data, i);
        if (loads)
            instr.d = is_float ? home : workplace(l, access, i);
        else if (is_float)
            instr.b = home;
        else
            sp_fetch_flexible(l, &instr, data, i, SP_STORED_BITS);
        aim(l, access, sp_lane_offset(&data->type->lanes[i]), &instr);
        sp_put(l, instr);
        if (loads)
            settle(l, access, i, instr.d, instr.bits);
    }
}

// The lanes of `to` from `first` on are those of `from` from `skipped` on.
static void copy_lanes(sp_lowering *l, const sp_value *to, uint32_t first, const sp_value *from,
                       uint32_t skipped) {
    for (uint32_t i = 0; first + i < to->type->lane_count && skipped + i < from->type->lane_count;
         i++)
        copy_lane(l, to, first + i, from, skipped + i);
}

void sp_lower_op(sp_lowering *l, const sp_value *value) {
    sp_value *const *args = value->args;
    sp_instr clear = {.op = SP_M_CLEAR};
    switch (value->op) {
    case SP_OP_LOAD:
    case SP_OP_STORE:
        lower_access(l, value);
        break;
    case SP_OP_FILL:
        clear.count = (uint32_t)constant_of(args[2]);
        aim(l, value, 0, &clear);
        sp_put(l, clear);
        break;
    case SP_OP_BUILD:
        for (uint32_t i = 0; i < value->arg_count; i++)
            copy_lanes(l, value, sp_type_first_lane(value->type, i), args[i], 0);
        break;
    case SP_OP_EXTRACT:
        copy_lanes(l, value, 0, args[0], sp_type_first_lane(args[0]->type, (uint32_t)value->aux));
        break;
    case SP_OP_INSERT:
        copy_lanes(l, value, 0, args[0], 0);
        copy_lanes(l, value, sp_type_first_lane(value->type, (uint32_t)value->aux), args[1], 0);
        break;
    case SP_OP_COPY:
    case SP_OP_FREEZE:
    case SP_OP_BITCAST:
    case SP_OP_ZEXT:
    case SP_OP_TRUNC:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
        copy_lanes(l, value, 0, args[0], 0);
        break;
    default:
        for (uint32_t i = 0; i < value->type->lane_count; i++)
            compute_lane(l, value, i);
    }
}
