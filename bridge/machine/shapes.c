// What each peephole looks for. Now and then a shape misses narrowly, in one of the ways that would
// make the rewrite wrong.
#include "bridge/machine/writer.h"

static void write_move(sp_mach_writer *w, sp_mach_op op, uint8_t bits, sp_reg to, sp_reg from) {
    sp_write_instr(w, (sp_instr){op, op == SP_M_MOV ? 0 : bits, .d = to, .a = from});
}

static void write_extension(sp_mach_writer *w, sp_reg to, sp_reg from) {
    sp_mach_op op = (sp_mach_op)SP_DRAW(w, SP_M_ZEXT, SP_M_ZEXT, SP_M_SEXT);
    write_move(w, op, (uint8_t)SP_DRAW(w, 8, 16, 32, 32), to, from);
}

// Past the end of one slot lies the next.
static sp_address moved(const sp_mach_writer *w, sp_address at, int32_t by) {
    at.displacement += by;
    if (at.base == SP_NO_REG && at.slot + 1U < w->func.slots.count &&
        at.displacement >= (int32_t)w->func.slots.at[at.slot].size)
        at.displacement -= (int32_t)w->func.slots.at[at.slot++].size;
    return at;
}

static void zero_run(sp_mach_writer *w) {
    sp_address at = sp_draw_address(w, 8);
    bool backwards = sp_chance(w->choices, 35);
    at = moved(w, at, backwards ? 8 : 0);
    for (uint32_t left = 2 + sp_choose(w->choices, 3); left; left--) {
        sp_instr zero = {.op = (sp_mach_op)SP_DRAW(w, SP_M_STORE, SP_M_STORE, SP_M_STORE,
                                                   SP_M_CLEAR, SP_M_XORBLOCK)};
        zero.bits = zero.op == SP_M_STORE ? sp_draw_width(w) : 0;
        zero.b = zero.op == SP_M_STORE ? SP_NO_REG : 0;
        zero.count = zero.op == SP_M_STORE ? 0 : (uint32_t)SP_DRAW(w, 3, 4, 8, 8, 16, 16, 248);
        int32_t size = (int32_t)sp_access_size(&zero);
        zero.at = backwards ? moved(w, at, -size) : at;
        if (zero.op == SP_M_XORBLOCK)
            zero.from = moved(w, zero.at, sp_oddly(w) && at.base != SP_NO_REG ? 8 : 0);
        sp_write_access(w, zero);
        at = moved(w, at, (backwards ? -size : size) + (sp_oddly(w) ? SP_DRAW(w, -4, -1, 1) : 0));
        if (sp_half_the_time(w))
            sp_write_gap(w, at.base, at.base);
    }
}

static void transfer_run(sp_mach_writer *w) {
    sp_mach_op op = (sp_mach_op)SP_DRAW(w, SP_M_LOAD, SP_M_STORE);
    uint8_t bits = (uint8_t)SP_DRAW(w, 64, 64, 64, 32, 32, 16);
    sp_address at = sp_draw_address(w, 8);
    uint32_t count = 2 + sp_choose(w->choices, 2), first = sp_choose(w->choices, 4);
    if (sp_oddly(w) && sp_half_the_time(w) && at.base != SP_NO_REG)
        first = at.base - sp_choose(w->choices, 2);
    bool backwards = sp_chance(w->choices, 25);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t nth = backwards ? count - 1 - i : i;
        int32_t slip = sp_oddly(w) ? SP_DRAW(w, 0, 0, 8) : 0;
        if (first + nth < SP_FIRST_POINTER + SP_POINTER_REGS)
            sp_write_transfer(w, op, bits, (sp_reg)(first + nth),
                              moved(w, at, (int32_t)(nth * bits / 8) + slip));
    }
}

static void spill_and_reload(sp_mach_writer *w) {
    sp_reg stored = sp_draw_either(w);
    uint8_t bits = (uint8_t)SP_DRAW(w, 64, 64, 32, 16);
    sp_address at = sp_draw_slot_address(w, bits / 8U);
    sp_write_transfer(w, SP_M_STORE, bits, stored, at);
    sp_write_gap(w, stored, SP_FIRST_POINTER);
    uint8_t loaded = sp_half_the_time(w) ? bits : sp_draw_width(w);
    if (sp_oddly(w))
        sp_write_transfer(w, SP_M_STORE, 8, sp_draw_data(w), moved(w, at, 1));
    at.displacement += sp_half_the_time(w) ? (bits - loaded) / 8 : 0;
    sp_reg target = sp_is_float_reg(stored) && sp_half_the_time(w) ? stored : sp_draw_either(w);
    sp_write_transfer(w, (sp_mach_op)SP_DRAW(w, SP_M_LOAD, SP_M_LOAD, SP_M_LOADS), loaded, target,
                      at);
}

static void move_then_uses(sp_mach_writer *w) {
    bool pointers = sp_chance(w->choices, 20);
    sp_reg from = pointers ? sp_draw_pointer(w) : sp_draw_either(w);
    sp_reg to = pointers                ? sp_draw_pointer(w)
                : sp_is_float_reg(from) ? SP_INT_REGS + 1
                                        : sp_draw_temporary(w);
    write_move(w, !pointers && sp_oddly(w) ? SP_M_ZEXT : SP_M_MOV, 32, to, from);
    sp_write_gap(w, to, from);
    if (!pointers && sp_oddly(w))
        sp_write_instr(w, sp_draw_arithmetic(w, to));
    sp_write_use(w, to);
}

static void result_then_move(sp_mach_writer *w) {
    sp_reg from = sp_draw_temporary(w), to = sp_draw_data(w);
    sp_write_definition(w, from);
    sp_write_gap(w, from, to);
    if (sp_half_the_time(w))
        sp_write_instr(w, sp_draw_arithmetic(w, from));
    write_move(w, sp_oddly(w) ? SP_M_SEXT : SP_M_MOV, 32, to, from);
}

static void repeated_constant(sp_mach_writer *w) {
    sp_instr constant = {SP_M_CONST, .d = sp_draw_either(w)};
    constant.immediate = sp_draw_immediate(w);
    sp_write_instr(w, constant);
    sp_write_use(w, constant.d);
    sp_write_gap(w, constant.d, constant.d);
    constant.d = sp_half_the_time(w) ? constant.d : sp_draw_either(w);
    constant.immediate += sp_oddly(w) && sp_half_the_time(w) ? (int64_t)1 << 32 : 0;
    sp_write_instr(w, constant);
}

static void value_then_narrow_move(sp_mach_writer *w) {
    sp_reg held = sp_draw_temporary(w), to = sp_draw_data(w);
    uint8_t bits = sp_draw_width(w);
    uint32_t kind = sp_choose(w->choices, 4);
    if (kind == 0) {
        sp_write_instr(w, (sp_instr){SP_M_CONST, .d = held, .immediate = sp_draw_immediate(w)});
    } else if (kind == 1) {
        sp_mach_op op = (sp_mach_op)SP_DRAW(w, SP_M_LOAD, SP_M_LOADS);
        sp_write_transfer(w, op, bits, held, sp_draw_address(w, bits / 8U));
    } else {
        write_extension(w, held, sp_draw_data(w));
    }
    sp_write_gap(w, held, to);
    bits = sp_oddly(w) ? sp_draw_width(w) : bits;
    if (sp_chance(w->choices, 40))
        sp_write_transfer(w, SP_M_STORE, bits, held, sp_draw_address(w, bits / 8U));
    else
        write_move(w, bits == 64 ? SP_M_MOV : (sp_mach_op)SP_DRAW(w, SP_M_ZEXT, SP_M_SEXT), bits,
                   to, held);
    if (sp_oddly(w))
        sp_write_use(w, held);
}

static void narrow_result_then_extension(sp_mach_writer *w) {
    sp_reg held = sp_draw_data(w);
    sp_write_definition(w, held);
    sp_write_gap(w, held, held);
    write_extension(w, sp_half_the_time(w) ? held : sp_draw_data(w), held);
}

static void op_beside_move(sp_mach_writer *w) {
    bool move_first = sp_half_the_time(w);
    sp_reg work = move_first ? sp_draw_data(w) : sp_draw_temporary(w), other = sp_draw_data(w);
    sp_instr op = sp_draw_arithmetic(w, work);
    op.two_operand = true;
    op.a = work;
    op.immediate = op.b == SP_NO_REG ? op.immediate : 0;
    op.shift = SP_M_NOP;
    if (move_first) {
        write_move(w, SP_M_MOV, 0, work, other);
        sp_write_gap(w, work, other);
    }
    sp_write_instr(w, op);
    if (!move_first) {
        sp_write_gap(w, other, work);
        write_move(w, SP_M_MOV, 0, other, work);
    }
}

static void shift_then_user(sp_mach_writer *w) {
    sp_instr shift = {.op = (sp_mach_op)SP_DRAW(w, SP_M_SHL, SP_M_LSHR, SP_M_ASHR), .b = SP_NO_REG};
    shift.bits = sp_draw_width(w);
    shift.d = sp_draw_temporary(w);
    shift.two_operand = sp_chance(w->choices, 20);
    shift.a = shift.two_operand ? shift.d : sp_draw_data(w);
    shift.immediate = sp_choose(w->choices, shift.bits + 1U);
    sp_write_instr(w, shift);
    sp_write_gap(w, shift.a, shift.d);
    sp_instr user = {.op = SP_M_ADD + sp_choose(w->choices, SP_M_MUL - SP_M_ADD + 1)};
    user.bits = sp_oddly(w) ? sp_draw_width(w) : shift.bits;
    user.d = sp_draw_data(w);
    user.two_operand = sp_chance(w->choices, 30);
    user.a = user.two_operand ? user.d : sp_draw_data(w);
    user.b = sp_draw_data(w);
    *(user.two_operand || sp_half_the_time(w) ? &user.b : &user.a) = shift.d;
    sp_write_instr(w, user);
}

static void access_beside_add(sp_mach_writer *w) {
    sp_reg base = sp_draw_pointer(w);
    sp_instr add = {(sp_mach_op)SP_DRAW(w, SP_M_ADD, SP_M_ADD, SP_M_SUB), 64, .d = base, .a = base,
                    .b = SP_NO_REG};
    add.two_operand = sp_half_the_time(w);
    add.immediate = w->features & SP_WITH(ALIGNMENT) ? SP_DRAW(w, 8, 8, -8, 16, 4088, 4096)
                                                     : SP_DRAW(w, 1, 4, 8, -2, 4095, -4095, 4096);
    bool add_first = sp_chance(w->choices, 35);
    sp_address at = {.base = base, .displacement = sp_oddly(w) ? (int32_t)add.immediate : 0};
    if (add_first) {
        sp_write_instr(w, add);
        sp_write_gap(w, base, base);
    }
    sp_mach_op op = (sp_mach_op)SP_DRAW(w, SP_M_LOAD, SP_M_LOADS, SP_M_STORE, SP_M_STORE);
    sp_reg data = op == SP_M_STORE && sp_oddly(w) ? base : sp_draw_either(w);
    sp_write_transfer(w, op, sp_draw_width(w), data, at);
    if (!add_first) {
        sp_write_gap(w, base, base);
        sp_write_instr(w, add);
    }
}

static void moves_then_load(sp_mach_writer *w) {
    sp_address at = sp_draw_address(w, 8);
    sp_reg target = sp_draw_data(w);
    sp_write_gap(w, target, at.base);
    for (uint32_t left = 1 + sp_choose(w->choices, 2); left; left--) {
        sp_reg to = sp_draw_data(w);
        if (at.base != SP_NO_REG && sp_oddly(w))
            write_move(w, SP_M_MOV, 0, at.base, sp_draw_pointer(w));
        else
            write_move(w, SP_M_MOV, 0, to, sp_draw_data(w));
    }
    sp_write_transfer(w, SP_M_LOAD, sp_draw_width(w), target, at);
}

const sp_mach_shape sp_mach_shapes[] = {
    {"fuse-clear", zero_run},
    {"fuse-multiple", transfer_run},
    {"load-hit-store", spill_and_reload},
    {"copyprop", move_then_uses},
    {"subprop", result_then_move},
    {"constprop", repeated_constant},
    {"castprop", value_then_narrow_move},
    {"zext-elim", narrow_result_then_extension},
    {"fuse-op-move", op_beside_move},
    {"shiftprop", shift_then_user},
    {"auto-increment", access_beside_add},
    {"pushback", moves_then_load},
    {0},
};
