// A function is a run of statements: a peephole's shape, a single instruction, or a branch or a
// loop around more of them. Each decision is drawn in a statement of its own, as C leaves the order
// of arguments open and a seed must give the same function everywhere.
#include "bridge/machine/writer.h"
#include "core/base/format.h"

enum { SLOT_SIZE = 16, FIRST_COUNTER = 24, DEEPEST = 2 };

static bool has(const sp_mach_writer *w, sp_features feature) {
    return w->features & feature;
}

void sp_write_instr(sp_mach_writer *w, sp_instr instr) {
    instr.line = w->func.code.count + 1;
    if (!sp_encoding_fault(&w->func, &instr))
        SP_PUSH(w->arena, w->func.code, instr);
}

sp_reg sp_draw_data(sp_mach_writer *w) {
    return (sp_reg)sp_choose(w->choices, SP_DATA_REGS);
}

sp_reg sp_draw_temporary(sp_mach_writer *w) {
    return sp_oddly(w) ? sp_draw_data(w) : (sp_reg)(SP_FIRST_TEMPORARY + sp_half_the_time(w));
}

sp_reg sp_draw_pointer(sp_mach_writer *w) {
    return (sp_reg)(SP_FIRST_POINTER + SP_DRAW(w, 0, 0, 0, 1, 1, 2, 3));
}

sp_reg sp_draw_either(sp_mach_writer *w) {
    if (has(w, SP_WITH(FLOATS)) && sp_chance(w->choices, 30))
        return (sp_reg)(SP_INT_REGS + SP_DRAW(w, 0, 1, 8));
    return sp_draw_data(w);
}

uint8_t sp_draw_width(sp_mach_writer *w) {
    return (uint8_t)SP_DRAW(w, 8, 16, 32, 32, 64, 64);
}

int64_t sp_draw_immediate(sp_mach_writer *w) {
    if (sp_chance(w->choices, 65))
        return (int64_t)sp_choose(w->choices, 12) - 2;
    return SP_DRAW(w, 127, 128, 255, -128, 4095, 32767, 32768, -32768, -32769, 65535, 0x12345678,
                   INT32_MAX, INT32_MIN);
}

static sp_address pointer_address(sp_mach_writer *w, uint32_t size) {
    sp_address at = {.base = sp_draw_pointer(w)};
    at.displacement = (int32_t)((size < 8 ? size : 8) * sp_choose(w->choices, 4));
    if (sp_chance(w->choices, 12))
        at.displacement += SP_DRAW(w, -16, -8, 1, 3, 4080, 4088, 4096);
    return at;
}

sp_address sp_draw_slot_address(sp_mach_writer *w, uint32_t size) {
    if (!w->func.slots.count || size > SLOT_SIZE)
        return pointer_address(w, size);
    sp_address at = {.base = SP_NO_REG};
    uint32_t step = size > 8 || sp_chance(w->choices, 90) ? size : 1;
    at.slot = (uint16_t)sp_choose(w->choices, w->func.slots.count);
    at.displacement = (int32_t)(step * sp_choose(w->choices, (SLOT_SIZE - size) / step + 1));
    return at;
}

sp_address sp_draw_address(sp_mach_writer *w, uint32_t size) {
    return (sp_chance(w->choices, 25) ? sp_draw_slot_address : pointer_address)(w, size);
}

void sp_write_access(sp_mach_writer *w, sp_instr access) {
    uint32_t offset = access.at.stepping ? 8 : (uint32_t)access.at.displacement | 8;
    if (has(w, SP_WITH(ALIGNMENT)) && sp_chance(w->choices, 70) && !(offset & 1))
        access.align = offset & -offset;
    if (access.at.base != SP_NO_REG ||
        sp_fits_slot(&w->func, access.at, sp_access_size(&access), access.align))
        sp_write_instr(w, access);
}

void sp_write_transfer(sp_mach_writer *w, sp_mach_op op, uint8_t bits, sp_reg reg, sp_address at) {
    bool stores = op == SP_M_STORE;
    sp_write_access(w,
                    (sp_instr){op, bits, .d = stores ? 0 : reg, .b = stores ? reg : 0, .at = at});
}

static void write_any_transfer(sp_mach_writer *w, sp_mach_op op, sp_reg reg) {
    uint8_t bits = sp_is_float_reg(reg) ? (uint8_t)SP_DRAW(w, 32, 64) : sp_draw_width(w);
    sp_address at = sp_draw_address(w, bits / 8U);
    if (at.base != SP_NO_REG && sp_chance(w->choices, 6)) {
        at.stepping = (uint8_t)SP_DRAW(w, SP_PRE_STEP, SP_POST_STEP);
        at.displacement = SP_DRAW(w, 8, -8, 16);
    }
    sp_write_transfer(w, op, bits, reg, at);
}

static void draw_flexible(sp_mach_writer *w, sp_instr *instr) {
    instr->b = sp_chance(w->choices, 60) ? sp_draw_data(w) : SP_NO_REG;
    instr->immediate = instr->b == SP_NO_REG ? sp_draw_immediate(w) : 0;
}

sp_instr sp_draw_arithmetic(sp_mach_writer *w, sp_reg target) {
    sp_instr instr = {.d = target};
    uint32_t choices = sp_chance(w->choices, 75) ? SP_M_XOR : SP_M_SMAX;
    instr.op = SP_M_ADD + sp_choose(w->choices, choices - SP_M_ADD + 1);
    instr.bits = sp_draw_width(w);
    instr.two_operand = sp_half_the_time(w);
    instr.a = instr.two_operand ? target : sp_draw_data(w);
    draw_flexible(w, &instr);
    if (sp_instr_is(&instr, SP_I_DIVIDES) && instr.b == SP_NO_REG)
        instr.immediate |= 1;
    if (!instr.two_operand && instr.b != SP_NO_REG && sp_instr_is(&instr, SP_I_SHIFTABLE) &&
        sp_chance(w->choices, 15)) {
        instr.shift = (uint8_t)SP_DRAW(w, SP_M_SHL, SP_M_LSHR, SP_M_ASHR);
        instr.immediate = sp_choose(w->choices, instr.bits);
    }
    return instr;
}

static sp_instr draw_comparison(sp_mach_writer *w, sp_mach_op op) {
    sp_instr instr = {.op = op, .bits = sp_draw_width(w)};
    instr.condition = (uint8_t)sp_choose(w->choices, SP_SGE + 1);
    instr.a = sp_draw_data(w);
    draw_flexible(w, &instr);
    return instr;
}

// Pointers stay aligned to 8 where accesses promise alignments.
static void write_pointer(sp_mach_writer *w, sp_reg reg) {
    sp_address at = sp_draw_address(w, 8);
    at.displacement &= has(w, SP_WITH(ALIGNMENT)) ? -8 : -1;
    if (sp_half_the_time(w))
        sp_write_instr(w, (sp_instr){SP_M_ADD, 64, .two_operand = true, .d = reg, .a = reg,
                                     .b = SP_NO_REG, .immediate = SP_DRAW(w, 8, -8, 16)});
    else if (sp_half_the_time(w))
        sp_write_instr(w, (sp_instr){SP_M_MOV, .d = reg, .a = sp_draw_pointer(w)});
    else if (sp_chance(w->choices, 85))
        sp_write_instr(w, (sp_instr){SP_M_LEA, .d = reg, .at = at});
    else
        sp_write_instr(w, (sp_instr){SP_M_SYMBOL, .d = reg, .symbol = "table"});
}

static sp_instr draw_computation(sp_mach_writer *w, sp_mach_op op, sp_reg reg) {
    sp_instr instr = op == SP_M_SET || op == SP_M_SELECT ? draw_comparison(w, op) : (sp_instr){0};
    instr.op = op;
    instr.d = reg;
    if (op == SP_M_CONST) {
        instr.immediate = sp_oddly(w) ? (int64_t)sp_choose_word(w->choices) : sp_draw_immediate(w);
    } else if (op == SP_M_MOV) {
        instr.a = sp_draw_either(w);
        instr.op = sp_is_float_reg(reg) == sp_is_float_reg(instr.a) ? SP_M_MOV : SP_M_CROSS;
    } else if (op == SP_M_SELECT) {
        instr.bits = instr.condition = 0;
        instr.c = sp_draw_data(w);
    } else if (op != SP_M_SET) {
        instr.bits = (uint8_t)(op == SP_M_BSWAP ? SP_DRAW(w, 16, 32, 64)
                                                : SP_DRAW(w, 8, 16, 32, 8, 16, 32, 1, 24));
        instr.a = sp_draw_data(w);
    }
    return instr;
}

void sp_write_definition(sp_mach_writer *w, sp_reg reg) {
    sp_mach_op op =
        (sp_mach_op)(sp_is_float_reg(reg)
                         ? SP_DRAW(w, SP_M_CONST, SP_M_MOV, SP_M_LOAD)
                         : SP_DRAW(w, SP_M_CONST, SP_M_MOV, SP_M_LOAD, SP_M_LOADS, SP_M_ZEXT,
                                   SP_M_SEXT, SP_M_BSWAP, SP_M_SET, SP_M_SELECT, SP_M_ADD, SP_M_ADD,
                                   SP_M_ADD, SP_M_ADD));
    if (reg >= SP_FIRST_POINTER && reg < SP_INT_REGS)
        write_pointer(w, reg);
    else if (op == SP_M_LOAD || op == SP_M_LOADS)
        write_any_transfer(w, op, reg);
    else
        sp_write_instr(w,
                       op == SP_M_ADD ? sp_draw_arithmetic(w, reg) : draw_computation(w, op, reg));
}

void sp_write_use(sp_mach_writer *w, sp_reg reg) {
    if (reg >= SP_FIRST_POINTER && reg < SP_INT_REGS) {
        sp_mach_op op = (sp_mach_op)SP_DRAW(w, SP_M_LOAD, SP_M_STORE);
        sp_write_transfer(w, op, 64, sp_draw_data(w), (sp_address){.base = reg, .displacement = 8});
    } else if (sp_is_float_reg(reg) || sp_half_the_time(w)) {
        write_any_transfer(w, SP_M_STORE, reg);
    } else {
        sp_instr user = sp_draw_arithmetic(w, sp_draw_data(w));
        *(user.two_operand || sp_half_the_time(w) ? &user.b : &user.a) = reg;
        user.immediate = user.b == SP_NO_REG || user.shift ? user.immediate : 0;
        sp_write_instr(w, user);
    }
}

static void write_call(sp_mach_writer *w) {
    sp_regs listed = sp_choose(w->choices, 8);
    listed |= sp_half_the_time(w) ? sp_reg_bit(sp_draw_pointer(w)) : 0;
    sp_write_instr(
        w, (sp_instr){SP_M_CALL, .listed = listed, .symbol = sp_half_the_time(w) ? "g" : "h"});
}

static void write_wide_access(sp_mach_writer *w) {
    sp_instr access = {
        .op = (sp_mach_op)SP_DRAW(w, SP_M_LOADM, SP_M_STOREM, SP_M_CLEAR, SP_M_XORBLOCK)};
    if (sp_instr_is(&access, SP_I_BLOCK)) {
        access.count = (uint32_t)SP_DRAW(w, 1, 3, 8, 13, 16, 24);
    } else {
        access.bits = (uint8_t)SP_DRAW(w, 32, 64);
        access.count = (uint32_t)SP_DRAW(w, 2, 2, 3);
        access.d = (sp_reg)sp_choose(w->choices, 4);
    }
    access.at = sp_draw_address(w, sp_access_size(&access));
    if (access.op == SP_M_XORBLOCK)
        access.from = sp_draw_address(w, access.count);
    sp_write_access(w, access);
}

static void write_noise(sp_mach_writer *w) {
    uint32_t kind = sp_choose(w->choices, 20);
    if (kind < 2 && has(w, SP_WITH(CALLS)))
        write_call(w);
    else if (kind == 2)
        write_wide_access(w);
    else if (kind < 8)
        write_any_transfer(w, SP_M_STORE, sp_draw_either(w));
    else
        sp_write_definition(w, kind == 8 ? sp_draw_pointer(w) : sp_draw_either(w));
}

static uint32_t new_label(sp_mach_writer *w) {
    return sp_add_label(w->arena, &w->func, sp_format(w->arena, "L%u", w->func.labels.count));
}

static void place_label(sp_mach_writer *w, uint32_t label) {
    sp_write_instr(w, (sp_instr){SP_M_LABEL, .label = label});
}

// Returns its label, which is yet to be placed.
static uint32_t write_branch(sp_mach_writer *w) {
    sp_instr branch = draw_comparison(w, SP_M_BRANCH);
    branch.label = new_label(w);
    branch.immediate = sp_fits_signed(branch.immediate, 8) ? branch.immediate : 0;
    sp_write_instr(w, branch);
    return branch.label;
}

static void close_skip(sp_mach_writer *w) {
    if (w->skipping)
        place_label(w, w->skip);
    w->skipping = false;
}

void sp_write_gap(sp_mach_writer *w, sp_reg one, sp_reg other) {
    close_skip(w);
    sp_reg reg = sp_half_the_time(w) ? one : other;
    if (!sp_oddly(w) || reg == SP_NO_REG) {
        if (sp_chance(w->choices, 20))
            write_noise(w);
    } else if (has(w, SP_WITH(BRANCHES)) && sp_chance(w->choices, 30)) {
        uint32_t label = write_branch(w);
        sp_write_use(w, reg);
        sp_write_instr(w, (sp_instr){SP_M_RET, .listed = w->live_out});
        place_label(w, label);
    } else {
        (sp_half_the_time(w) ? sp_write_definition : sp_write_use)(w, reg);
    }
}

typedef struct plan {
    uint32_t aimed[32], aimed_count, shape_count;
} plan;

static void write_statements(sp_mach_writer *w, const plan *shapes, uint32_t count);

static void write_choice(sp_mach_writer *w, const plan *shapes) {
    uint32_t label = write_branch(w);
    write_statements(w, shapes, 1);
    if (sp_half_the_time(w)) {
        uint32_t end = new_label(w);
        sp_write_instr(w, (sp_instr){SP_M_JUMP, .label = end});
        place_label(w, label);
        write_statements(w, shapes, 1);
        label = end;
    }
    place_label(w, label);
}

// It runs up to four times. A branch into its middle makes it irreducible.
static void write_loop(sp_mach_writer *w, const plan *shapes) {
    sp_reg counter = (sp_reg)(FIRST_COUNTER + w->depth - 1);
    sp_write_instr(w, (sp_instr){SP_M_AND, 64, .d = counter, .a = sp_draw_data(w), .b = SP_NO_REG,
                                 .immediate = 3});
    bool has_side_door = sp_chance(w->choices, 15);
    uint32_t middle = has_side_door ? write_branch(w) : 0, head = new_label(w);
    place_label(w, head);
    write_statements(w, shapes, 1);
    if (has_side_door)
        place_label(w, middle);
    write_statements(w, shapes, sp_choose(w->choices, 3));
    sp_write_instr(w, (sp_instr){SP_M_SUB, 64, .two_operand = true, .d = counter, .a = counter,
                                 .b = SP_NO_REG, .immediate = 1});
    sp_write_instr(
        w, (sp_instr){SP_M_BRANCH, 64, SP_SGE, .a = counter, .b = SP_NO_REG, .label = head});
}

static void write_shape(sp_mach_writer *w, const plan *shapes) {
    uint32_t index = shapes->aimed_count && sp_chance(w->choices, 75)
                         ? shapes->aimed[sp_choose(w->choices, shapes->aimed_count)]
                         : sp_choose(w->choices, shapes->shape_count);
    w->skipping = has(w, SP_WITH(BRANCHES)) && sp_oddly(w);
    w->skip = w->skipping ? write_branch(w) : 0;
    sp_mach_shapes[index].write(w);
    close_skip(w);
}

static void write_statements(sp_mach_writer *w, const plan *shapes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t kind = sp_choose(w->choices, 10);
        bool nests =
            w->depth < DEEPEST && kind < 3 && has(w, kind ? SP_WITH(LOOPS) : SP_WITH(BRANCHES));
        w->depth += nests;
        if (nests)
            (kind ? write_loop : write_choice)(w, shapes);
        else if (kind < 5)
            write_noise(w);
        else
            write_shape(w, shapes);
        w->depth -= nests;
    }
}

static sp_features draw_features(const sp_gen_settings *settings, sp_choices *choices) {
    static const struct {
        sp_features feature;
        uint32_t percent;
    } odds[] = {{SP_WITH(BRANCHES), 55}, {SP_WITH(LOOPS), 35},  {SP_WITH(CALLS), 40},
                {SP_WITH(LOCALS), 75},   {SP_WITH(FLOATS), 35}, {SP_WITH(ALIGNMENT), 50}};
    sp_features drawn = settings->required;
    for (size_t i = 0; i < SP_COUNT_OF(odds); i++)
        drawn |= sp_chance(choices, odds[i].percent) ? odds[i].feature : 0;
    return drawn & ~settings->banned;
}

static void declare_slots_and_results(sp_mach_writer *w) {
    static const char *const names[] = {"a", "b", "c"};
    for (uint32_t i = 0; has(w, SP_WITH(LOCALS)) && i < SP_COUNT_OF(names); i++)
        sp_add_slot(w->arena, &w->func,
                    (sp_slot){names[i], SLOT_SIZE, 8, .shared = sp_chance(w->choices, 35)});
    w->live_out = sp_choose(w->choices, 1 << SP_DATA_REGS) | 1;
    w->live_out |= sp_choose(w->choices, 1 << SP_DATA_REGS);
    w->live_out |= (sp_regs)sp_choose(w->choices, 1 << SP_POINTER_REGS) << SP_FIRST_POINTER;
    w->live_out |= sp_oddly(w) ? sp_reg_bit(SP_FIRST_TEMPORARY) : 0;
    w->live_out |= has(w, SP_WITH(FLOATS)) ? (sp_regs)0x101 << SP_INT_REGS : 0;
}

sp_mach_func sp_gen_mach_func(sp_arena *arena, const char *name, bool big_endian,
                              const sp_gen_settings *settings, sp_choices *choices) {
    sp_mach_writer w = {arena,
                        choices,
                        {.name = name, .big_endian = big_endian},
                        .features = draw_features(settings, choices)};
    w.oddity = (uint32_t)SP_DRAW(&w, 10, 20, 35);
    plan shapes = {0};
    for (; sp_mach_shapes[shapes.shape_count].pass; shapes.shape_count++)
        if (settings->aim && shapes.aimed_count < SP_COUNT_OF(shapes.aimed) &&
            sp_names_pass(settings->aim, sp_mach_shapes[shapes.shape_count].pass))
            shapes.aimed[shapes.aimed_count++] = shapes.shape_count;
    declare_slots_and_results(&w);
    while (w.func.code.count < (settings->size ? settings->size : SP_DEFAULT_SIZE))
        write_statements(&w, &shapes, 1);
    sp_write_instr(&w, (sp_instr){SP_M_RET, .listed = w.live_out});
    return w.func;
}

bool sp_gen_mach_order(const sp_gen_settings *settings, sp_choices *choices) {
    bool big_endian = sp_chance(choices, 50);
    return settings->order ? settings->order == SP_GEN_BIG : big_endian;
}
