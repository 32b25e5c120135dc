// Writes the `.mach` text form. Printing and parsing round-trip.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/stream.h"
#include "core/machine/machine.h"

sp_reg_text sp_reg_name(sp_reg reg) {
    sp_reg_text name;
    snprintf(name.text, sizeof name.text, "%c%d", sp_is_float_reg(reg) ? 'f' : 'r',
             reg % SP_INT_REGS);
    return name;
}

static void print_symbol(FILE *out, const char *name) {
    bool plain = *name;
    for (const char *at = name; *at; at++)
        plain &= isalnum((unsigned char)*at) || *at == '_' || *at == '.';
    fputs(plain ? "@" : "@\"", out);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            fprintf(out, "\\%02x", *at);
        else
            fputc(*at, out);
    }
    fputs(plain ? "" : "\"", out);
}

static void print_number(FILE *out, int64_t number) {
    if (sp_fits_signed(number, 20))
        fprintf(out, "%" PRId64, number);
    else if (number < 0 && sp_fits_signed(number, 33))
        fprintf(out, "-0x%" PRIx64, (uint64_t)-number);
    else
        fprintf(out, "0x%" PRIx64, (uint64_t)number);
}

static void print_address(FILE *out, const sp_mach_func *func, sp_address address) {
    if (address.base == SP_NO_REG)
        fprintf(out, "[%%%s", func->slots.at[address.slot].name);
    else
        fprintf(out, "[%s", sp_reg_name(address.base).text);
    if (address.stepping == SP_POST_STEP) {
        fprintf(out, "]%+d", address.displacement);
        return;
    }
    if (address.displacement)
        fprintf(out, "%+d", address.displacement);
    fputs(address.stepping ? "]!" : "]", out);
}

static void print_flexible(FILE *out, const sp_instr *instr) {
    if (instr->b != SP_NO_REG)
        fputs(sp_reg_name(instr->b).text, out);
    if (instr->shift)
        fprintf(out, " %s ", sp_mach_ops[instr->shift].name);
    if (instr->shift || instr->b == SP_NO_REG)
        print_number(out, instr->immediate);
}

static void print_operand(FILE *out, const sp_mach_func *func, const sp_instr *instr, char letter) {
    switch (letter) {
    case 'b':
        print_flexible(out, instr);
        break;
    case 'k':
    case 'l':
        print_number(out, letter == 'k' ? instr->immediate : instr->count);
        break;
    case 'm':
    case 'n':
        print_address(out, func, letter == 'm' ? instr->at : instr->from);
        break;
    case 'g':
        fprintf(out, "%s-%s", sp_reg_name(instr->d).text,
                sp_reg_name((sp_reg)(instr->d + instr->count - 1)).text);
        break;
    case 'r':
        for (sp_regs left = instr->listed; left; left &= left - 1)
            fprintf(out, "%s%s", left == instr->listed ? "" : ", ",
                    sp_reg_name(sp_first_reg(left)).text);
        break;
    case 't':
        fputs(func->labels.at[instr->label], out);
        break;
    case 's':
        print_symbol(out, instr->symbol);
        break;
    default:
        fputs(sp_reg_name(letter == 'd'   ? instr->d
                          : letter == 'a' ? instr->a
                                          : instr->c)
                  .text,
              out);
    }
}

void sp_print_instr(FILE *out, const sp_mach_func *func, const sp_instr *instr) {
    const sp_mach_op_info *info = &sp_mach_ops[instr->op];
    if (instr->op == SP_M_LABEL) {
        fprintf(out, "%s:", func->labels.at[instr->label]);
        return;
    }
    fputs(info->name, out);
    if (info->widths != '-')
        fprintf(out, "%u", instr->bits);
    if (info->traits & SP_I_COMPARES)
        fprintf(out, ".%s", sp_condition_names[instr->condition]);
    for (const char *letter = info->operands; *letter; letter++) {
        if ((*letter == 'a' && instr->two_operand) || (*letter == 'r' && !instr->listed))
            continue;
        fputs(letter == info->operands ? " " : ", ", out);
        print_operand(out, func, instr, *letter);
    }
    if (instr->align > 1)
        fprintf(out, " align=%u", instr->align);
}

void sp_print_mach_header(FILE *out, bool big_endian) {
    fprintf(out, "mach %d %s\n", SP_MACH_VERSION, big_endian ? "big" : "little");
}

void sp_print_mach_func(FILE *out, const sp_mach_func *func) {
    fputs("\nfunc ", out);
    print_symbol(out, func->name);
    fputs(" {\n", out);
    for (uint32_t i = 0; i < func->slots.count; i++) {
        const sp_slot *slot = &func->slots.at[i];
        fprintf(out, "  slot %%%s size=%u align=%u%s\n", slot->name, slot->size, slot->align,
                slot->shared ? " shared" : "");
    }
    for (uint32_t i = 0; i < func->code.count; i++) {
        const sp_instr *instr = &func->code.at[i];
        if (instr->op == SP_M_NOP)
            continue;
        fputs(instr->op == SP_M_LABEL ? "" : "  ", out);
        sp_print_instr(out, func, instr);
        fputc('\n', out);
    }
    fputs("}\n", out);
}

const char *sp_instr_text(sp_arena *arena, const sp_mach_func *func, const sp_instr *instr) {
    sp_text_stream stream;
    sp_print_instr(sp_text_open(&stream), func, instr);
    char *text = sp_text_close(&stream);
    const char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}

char *sp_mach_text(const sp_mach_func *funcs, uint32_t count) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    sp_print_mach_header(out, funcs->big_endian);
    for (uint32_t i = 0; i < count; i++)
        sp_print_mach_func(out, &funcs[i]);
    return sp_text_close(&stream);
}
