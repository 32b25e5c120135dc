// The validity check: each instruction has an encoding, each label that is used is placed once, and
// no path runs off the end. It runs on every input and after every pass.
#include "core/machine/machine.h"

static const char *width_fault(const sp_instr *instr) {
    uint32_t bits = instr->bits;
    switch (sp_mach_ops[instr->op].widths) {
    case 'w':
        return bits == 8 || bits == 16 || bits == 32 || bits == 64
                   ? NULL
                   : "the width must be 8, 16, 32 or 64";
    case 'x':
        return bits >= 1 && bits < 64 ? NULL : "the width must be from 1 to 63";
    case 'm':
        return bits == 32 || bits == 64 ? NULL : "the width must be 32 or 64";
    default:
        return NULL;
    }
}

static const char *register_fault(const sp_instr *instr, sp_reg reg) {
    if (reg >= SP_REGS)
        return "there is no such register";
    if (!sp_is_float_reg(reg))
        return NULL;
    if (!sp_instr_is(instr, SP_I_FLOATS))
        return "this instruction takes no float register";
    return sp_instr_is(instr, SP_I_ACCESSES) && instr->bits < 32
               ? "a float register is loaded and stored as 32 or 64 bits"
               : NULL;
}

static const char *immediate_fault(const sp_instr *instr) {
    if (instr->op == SP_M_STORE)
        return sp_fits_signed(instr->immediate, SP_STORED_BITS)
                   ? NULL
                   : "a stored immediate must fit in 16 signed bits";
    if (instr->two_operand || sp_instr_is(instr, SP_I_COMPARES))
        return sp_fits_signed(instr->immediate, SP_SHORT_FORM_BITS)
                   ? NULL
                   : "the immediate must fit in 32 signed bits";
    return sp_fits_signed(instr->immediate, SP_LONG_FORM_BITS)
               ? NULL
               : "the immediate of a three-operand form must fit in 16 signed bits";
}

static const char *flexible_fault(const sp_instr *instr) {
    if (instr->shift &&
        (instr->two_operand || !sp_instr_is(instr, SP_I_SHIFTABLE) || instr->b == SP_NO_REG))
        return "only the three-operand add, sub, and, or and xor take a shifted register";
    if (instr->shift && (instr->immediate < 0 || instr->immediate >= instr->bits))
        return "an operand's shift must be from 0 to below the width";
    return instr->b == SP_NO_REG ? immediate_fault(instr) : register_fault(instr, instr->b);
}

static const char *stepping_fault(const sp_instr *instr, sp_address address) {
    if (!sp_instr_is(instr, SP_I_STEPS) || address.base == SP_NO_REG)
        return "only a single load or store through a register can increment its base";
    if (address.base == (instr->op == SP_M_STORE ? instr->b : instr->d))
        return "a base that is incremented cannot be the register that is loaded or stored";
    return address.displacement < -SP_MAX_STEP || address.displacement > SP_MAX_STEP
               ? "an increment must be from -4095 to 4095"
               : NULL;
}

static const char *address_fault(const sp_mach_func *func, const sp_instr *instr,
                                 sp_address address) {
    bool names_slot = address.base == SP_NO_REG;
    if (names_slot ? address.slot >= func->slots.count : address.base >= SP_INT_REGS)
        return "a base must be an integer register or a slot";
    if (address.stepping)
        return stepping_fault(instr, address);
    if (instr->op == SP_M_LEA && names_slot)
        return func->slots.at[address.slot].shared ? NULL : "only a `shared` slot has an address";
    int64_t displacement = sp_displacement(func, address);
    if (sp_instr_is(instr, SP_I_BLOCK) && (displacement < 0 || displacement >= SP_BLOCK_REACH))
        return "a block's displacement must be from 0 to 4095";
    return sp_fits_signed(displacement, SP_DISPLACEMENT_BITS)
               ? NULL
               : "the displacement must fit in 20 signed bits";
}

static const char *operand_fault(const sp_mach_func *func, const sp_instr *instr, char letter) {
    switch (letter) {
    case 'd':
        return register_fault(instr, instr->d);
    case 'a':
        return register_fault(instr, instr->a);
    case 'c':
        return register_fault(instr, instr->c);
    case 'b':
        return flexible_fault(instr);
    case 'm':
    case 'n':
        return address_fault(func, instr, letter == 'm' ? instr->at : instr->from);
    case 'l':
        return instr->count >= 1 && instr->count <= SP_MAX_BLOCK
                   ? NULL
                   : "a block's length must be from 1 to 256";
    case 'g':
        return instr->count >= 2 && instr->count <= SP_INT_REGS &&
                       instr->d + instr->count <= SP_INT_REGS
                   ? NULL
                   : "a range must be two or more integer registers, in rising order";
    case 't':
        return instr->label < func->labels.count ? NULL : "there is no such label";
    default:
        return NULL;
    }
}

const char *sp_encoding_fault(const sp_mach_func *func, const sp_instr *instr) {
    const char *fault = width_fault(instr);
    for (const char *letter = sp_mach_ops[instr->op].operands; *letter && !fault; letter++)
        fault = operand_fault(func, instr, *letter);
    if (fault)
        return fault;
    bool crosses = sp_is_float_reg(instr->d) != sp_is_float_reg(instr->a);
    if (instr->op == SP_M_MOV && crosses)
        return "`mov` stays within a class of registers: use `cross`";
    if (instr->op == SP_M_CROSS && !crosses)
        return "`cross` needs one integer and one float register";
    if (instr->two_operand && (instr->a != instr->d || !sp_instr_is(instr, SP_I_ARITHMETIC)))
        return "a two-operand form is arithmetic that reads the register that it writes";
    if (instr->align && !sp_instr_is(instr, SP_I_ACCESSES))
        return "only an access has an alignment";
    return instr->align & (instr->align - 1) || instr->align > SP_MAX_MACH_ALIGN
               ? "an alignment must be a power of two, at most 4096"
               : NULL;
}

static bool check_labels(const sp_mach_func *func, bool *placed, sp_error *error) {
    const sp_instr *end = func->code.at + func->code.count;
    for (const sp_instr *instr = func->code.at; instr < end; instr++) {
        if (instr->op != SP_M_LABEL)
            continue;
        if (placed[instr->label])
            return sp_fail(error, func->file, instr->line, "the label `%s` is placed twice",
                           func->labels.at[instr->label]);
        placed[instr->label] = true;
    }
    for (const sp_instr *instr = func->code.at; instr < end; instr++)
        if ((instr->op == SP_M_JUMP || instr->op == SP_M_BRANCH) && !placed[instr->label])
            return sp_fail(error, func->file, instr->line, "there is no label `%s`",
                           func->labels.at[instr->label]);
    return true;
}

bool sp_mach_validate(const sp_mach_func *func, sp_error *error) {
    const sp_instr *last = NULL;
    for (uint32_t i = 0; i < func->code.count; i++) {
        const sp_instr *instr = &func->code.at[i];
        const char *fault = sp_encoding_fault(func, instr);
        if (fault)
            return sp_fail(error, func->file, instr->line, "%s: %s", sp_mach_ops[instr->op].name,
                           fault);
        last = instr->op == SP_M_NOP ? last : instr;
    }
    if (!last || !sp_instr_is(last, SP_I_ENDS))
        return sp_fail(error, func->file, last ? last->line : func->line,
                       "@%s runs off its end: finish it with `ret`, `jump` or `trap`", func->name);
    sp_arena arena = {0};
    bool valid = check_labels(func, SP_NEW_ARRAY(&arena, bool, func->labels.count), error);
    sp_arena_free(&arena);
    return valid;
}
