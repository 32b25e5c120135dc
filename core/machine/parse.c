// Reads the `.mach` text form, a line at a time. The operands of an instruction are those of its
// row in instructions.def; whether they can be encoded is left to the validity check.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/machine/machine.h"

enum { MAX_SHOWN = 40, MAX_FILE_INSTRUCTIONS = 1 << 22 };

typedef struct word {
    const char *text;
    int length;
} word;

typedef struct parser {
    sp_mach_module *module;
    sp_arena *arena;
    sp_error *error;
    const char *at;
    uint32_t line, instructions;
    bool big_endian;
    sp_mach_func *func;
    sp_map labels, slots; // of `func`: pointers to their indices
} parser;

#define FAIL(p, ...) sp_fail((p)->error, (p)->module->file, (p)->line, __VA_ARGS__)

static char peek(parser *p) {
    p->at += strspn(p->at, " \t\r\f\v");
    if (*p->at == ';')
        p->at += strcspn(p->at, "\n");
    return *p->at;
}

static bool at_line_end(parser *p) {
    return peek(p) == '\n' || !*p->at;
}

static bool take(parser *p, char mark) {
    bool found = peek(p) == mark;
    p->at += found;
    return found;
}

static word peek_word(parser *p) {
    peek(p);
    word w = {p->at, 0};
    while (isalnum((unsigned char)w.text[w.length]) || w.text[w.length] == '_' ||
           w.text[w.length] == '.')
        w.length++;
    return w;
}

static bool take_word(parser *p, const char *text) {
    word w = peek_word(p);
    bool found = (size_t)w.length == strlen(text) && strncmp(w.text, text, strlen(text)) == 0;
    p->at += found ? w.length : 0;
    return found;
}

static bool expected(parser *p, const char *what) {
    if (at_line_end(p))
        return FAIL(p, "expected %s before the end of the %s", what, *p->at ? "line" : "file");
    size_t length = 1 + strcspn(p->at + 1, " \t\r\n,;]");
    return FAIL(p, "expected %s, not `%.*s`", what, length < MAX_SHOWN ? (int)length : MAX_SHOWN,
                p->at);
}

static bool need(parser *p, char mark) {
    return take(p, mark) || expected(p, (char[]){'`', mark, '`', 0});
}

// Leaves the parser at the next line that is not empty.
static void skip_lines(parser *p) {
    while (take(p, '\n'))
        p->line += *p->at != 0;
}

static bool end_line(parser *p) {
    if (!at_line_end(p))
        return expected(p, "the end of the line");
    skip_lines(p);
    return true;
}

bool sp_read_word(const char *text, size_t length, uint64_t *result) {
    const char *end = text + length;
    bool negative = length && *text == '-';
    text += length && (negative || *text == '+');
    bool hex = end - text > 2 && text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    uint64_t base = hex ? 16 : 10, number = 0;
    for (const char *at = hex ? text + 2 : text; at < end; at++) {
        int letter = tolower((unsigned char)*at);
        uint64_t digit = (uint64_t)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        if (!isxdigit(letter) || digit >= base || number > (UINT64_MAX - digit) / base)
            return false;
        number = number * base + digit;
    }
    *result = negative ? -number : number;
    return text < end && (!negative || number <= (uint64_t)1 << 63);
}

static bool read_number(parser *p, int64_t *number) {
    const char *start = p->at;
    bool negative = take(p, '-');
    if (!negative)
        take(p, '+');
    word w = peek_word(p);
    uint64_t size;
    if (!sp_read_word(w.text, (size_t)w.length, &size) || (negative && size > (uint64_t)1 << 63)) {
        p->at = start;
        return expected(p, "a number of at most 64 bits");
    }
    p->at += w.length;
    *number = (int64_t)(negative ? -size : size);
    return true;
}

static bool read_count(parser *p, const char *what, uint32_t most, uint32_t *count) {
    int64_t number = 0;
    if (!read_number(p, &number))
        return false;
    *count = (uint32_t)number;
    return (number >= 1 && number <= most) || FAIL(p, "%s must be from 1 to %u", what, most);
}

static bool read_align(parser *p, uint32_t *align) {
    return need(p, '=') && read_count(p, "an alignment", SP_MAX_MACH_ALIGN, align) &&
           (!(*align & (*align - 1)) || FAIL(p, "an alignment must be a power of two"));
}

sp_reg sp_reg_named(const char *text, size_t length) {
    uint64_t number;
    if (length < 2 || length > 3 || (*text != 'r' && *text != 'f') ||
        !isdigit((unsigned char)text[1]) || !sp_read_word(text + 1, length - 1, &number))
        return SP_NO_REG;
    number += *text == 'f' ? SP_INT_REGS : 0;
    return number < (*text == 'f' ? SP_REGS : SP_INT_REGS) ? (sp_reg)number : SP_NO_REG;
}

static bool read_register(parser *p, sp_reg *reg) {
    word w = peek_word(p);
    *reg = sp_reg_named(w.text, (size_t)w.length);
    if (*reg == SP_NO_REG)
        return expected(p, "a register (r0 to r31, or f0 to f15)");
    p->at += w.length;
    return true;
}

static bool read_name(parser *p, const char *what, word *name) {
    *name = peek_word(p);
    p->at += name->length;
    return name->length || expected(p, what);
}

static bool read_quoted(parser *p, const char **symbol) {
    size_t length = strcspn(p->at, "\"\n");
    if (p->at[length] != '"')
        return FAIL(p, "the name has no closing quote");
    char *name = SP_NEW_ARRAY(p->arena, char, length + 1);
    *symbol = name;
    for (; *p->at != '"'; p->at++) {
        uint64_t byte = (unsigned char)*p->at;
        if (byte == '\\') {
            if (!isxdigit((unsigned char)p->at[1]) ||
                !sp_read_word((char[]){'0', 'x', p->at[1], p->at[2]}, 4, &byte) || !byte)
                return FAIL(p, "expected two hexadecimal digits, other than 00, after `\\`");
            p->at += 2;
        }
        *name++ = (char)byte;
    }
    p->at++;
    return true;
}

static bool read_symbol(parser *p, const char **symbol) {
    word name;
    if (!take(p, '@'))
        return expected(p, "a name that starts with `@`");
    if (take(p, '"'))
        return read_quoted(p, symbol);
    bool named = read_name(p, "a name", &name);
    *symbol = sp_strndup(p->arena, name.text, (size_t)name.length);
    return named;
}

static bool read_label(parser *p, uint32_t *label) {
    word name;
    if (!read_name(p, "a label", &name))
        return false;
    void **known = sp_map_slot(p->arena, &p->labels, name.text, (size_t)name.length);
    if (!*known) {
        *label =
            sp_add_label(p->arena, p->func, sp_strndup(p->arena, name.text, (size_t)name.length));
        *known = sp_memdup(p->arena, label, sizeof *label);
    }
    *label = *(uint32_t *)*known;
    return true;
}

static bool read_base(parser *p, sp_address *address) {
    word name;
    if (!take(p, '%'))
        return read_register(p, &address->base);
    if (!read_name(p, "a slot's name", &name))
        return false;
    const uint16_t *slot = sp_map_get(&p->slots, name.text, (size_t)name.length);
    if (!slot)
        return FAIL(p, "no slot %%%.*s is declared above", name.length, name.text);
    *address = (sp_address){.base = SP_NO_REG, .slot = *slot};
    return true;
}

static bool at_sign(parser *p) {
    return peek(p) == '+' || *p->at == '-';
}

static bool read_address(parser *p, sp_address *address) {
    int64_t displacement = 0;
    if (!need(p, '[') || !read_base(p, address))
        return false;
    bool displaced = at_sign(p);
    if ((displaced && !read_number(p, &displacement)) || !need(p, ']'))
        return false;
    address->stepping = take(p, '!')               ? SP_PRE_STEP
                        : !displaced && at_sign(p) ? SP_POST_STEP
                                                   : SP_NO_STEP;
    if (address->stepping == SP_POST_STEP && !read_number(p, &displacement))
        return false;
    address->displacement = (int32_t)displacement;
    return sp_fits_signed(displacement, 32) || FAIL(p, "the displacement is too large");
}

static bool read_flexible(parser *p, sp_instr *instr) {
    instr->b = SP_NO_REG;
    if (at_sign(p) || isdigit((unsigned char)*p->at))
        return read_number(p, &instr->immediate);
    if (!read_register(p, &instr->b))
        return false;
    for (sp_mach_op op = SP_M_SHL; op <= SP_M_ASHR && !instr->shift; op++)
        instr->shift = take_word(p, sp_mach_ops[op].name) ? (uint8_t)op : SP_M_NOP;
    return !instr->shift || read_number(p, &instr->immediate);
}

static bool read_range(parser *p, sp_instr *instr) {
    sp_reg last = 0;
    bool read = read_register(p, &instr->d) && need(p, '-') && read_register(p, &last);
    instr->count = last < instr->d ? 0 : last - instr->d + 1U;
    return read;
}

static bool read_list(parser *p, sp_regs *listed) {
    do {
        sp_reg reg;
        if (!read_register(p, &reg))
            return false;
        *listed |= sp_reg_bit(reg);
    } while (take(p, ','));
    return true;
}

static bool read_operand(parser *p, sp_instr *instr, char letter) {
    switch (letter) {
    case 'b':
        return read_flexible(p, instr);
    case 'k':
        return read_number(p, &instr->immediate);
    case 'l':
        return read_count(p, "a block's length", SP_MAX_BLOCK, &instr->count);
    case 'm':
    case 'n':
        return read_address(p, letter == 'm' ? &instr->at : &instr->from);
    case 'g':
        return read_range(p, instr);
    case 'r':
        return read_list(p, &instr->listed);
    case 't':
        return read_label(p, &instr->label);
    case 's':
        return read_symbol(p, &instr->symbol);
    default:
        return read_register(p, letter == 'd' ? &instr->d : letter == 'a' ? &instr->a : &instr->c);
    }
}

static bool read_condition(parser *p, word rest, sp_instr *instr) {
    for (uint8_t i = 0; sp_condition_names[i] && rest.length; i++) {
        size_t length = strlen(sp_condition_names[i]);
        instr->condition = i;
        if (*rest.text == '.' && (size_t)rest.length == length + 1 &&
            strncmp(rest.text + 1, sp_condition_names[i], length) == 0)
            return true;
    }
    const char *name = sp_mach_ops[instr->op].name;
    return FAIL(p,
                "`%s` needs a condition, as in `%s64.eq`: eq, ne, or u or s with lt, le, gt or ge",
                name, name);
}

// A name, then maybe a width, then maybe a condition.
static bool read_mnemonic(parser *p, sp_instr *instr) {
    word w = peek_word(p);
    size_t letters = strspn(w.text, "abcdefghijklmnopqrstuvwxyz");
    size_t digits = strspn(w.text + letters, "0123456789");
    word rest = {w.text + letters + digits, w.length - (int)(letters + digits)};
    while (instr->op < SP_MACH_OP_COUNT &&
           (strlen(sp_mach_ops[instr->op].name) != letters ||
            strncmp(sp_mach_ops[instr->op].name, w.text, letters) != 0))
        instr->op++;
    if (!letters || instr->op == SP_MACH_OP_COUNT ||
        (rest.length && !sp_instr_is(instr, SP_I_COMPARES)))
        return expected(p, "an instruction");
    const sp_mach_op_info *info = &sp_mach_ops[instr->op];
    if (!digits != (info->widths == '-'))
        return digits ? FAIL(p, "`%s` has no width", info->name)
                      : FAIL(p, "`%s` needs a width in bits, as in `%s32`", info->name, info->name);
    instr->bits = digits <= 2 ? (uint8_t)strtoul(digits ? w.text + letters : "0", NULL, 10) : 0;
    p->at += w.length;
    return !(info->traits & SP_I_COMPARES) || read_condition(p, rest, instr);
}

static bool read_instruction(parser *p, sp_instr *instr) {
    if (!read_mnemonic(p, instr))
        return false;
    const char *operands = sp_mach_ops[instr->op].operands;
    for (const char *letter = operands; *letter; letter++) {
        if (*letter == 'r' && at_line_end(p))
            break;
        if (letter != operands && !need(p, ','))
            return false;
        // With no comma to come, this is the last operand.
        if (*letter == 'a' && sp_instr_is(instr, SP_I_ARITHMETIC) &&
            p->at[strcspn(p->at, ",;\n")] != ',') {
            instr->two_operand = true;
            instr->a = instr->d;
            letter++;
        }
        if (!read_operand(p, instr, *letter))
            return false;
    }
    return !take_word(p, "align") || read_align(p, &instr->align);
}

static bool read_slot(parser *p) {
    word name;
    sp_slot slot = {.align = 1};
    if (!need(p, '%') || !read_name(p, "a slot's name", &name))
        return false;
    for (bool read = true; !at_line_end(p);) {
        if (take_word(p, "size"))
            read = need(p, '=') && read_count(p, "a slot's size", SP_MAX_SHARED_FRAME, &slot.size);
        else if (take_word(p, "align"))
            read = read_align(p, &slot.align);
        else
            slot.shared = read = take_word(p, "shared") || expected(p, "size=, align= or shared");
        if (!read)
            return false;
    }
    slot.name = sp_strndup(p->arena, name.text, (size_t)name.length);
    void **known = sp_map_slot(p->arena, &p->slots, name.text, (size_t)name.length);
    if (*known || !slot.size)
        return FAIL(p, "the slot %%%s %s", slot.name, *known ? "is declared twice" : "needs size=");
    if (p->func->slots.count == SP_MAX_SLOTS)
        return FAIL(p, "more slots than the limit, %d", SP_MAX_SLOTS);
    uint16_t index = sp_add_slot(p->arena, p->func, slot);
    *known = sp_memdup(p->arena, &index, sizeof index);
    uint32_t most = slot.shared ? SP_MAX_SHARED_FRAME : SP_MAX_PRIVATE_FRAME;
    return p->func->frames[slot.shared].size <= most ||
           FAIL(p, "the %s slots take more than the limit, %u bytes",
                slot.shared ? "shared" : "private", most);
}

static bool read_statement(parser *p) {
    sp_instr instr = {.line = p->line};
    word first = peek_word(p);
    bool is_label = first.length && first.text[first.length] == ':';
    if (!is_label && take_word(p, "slot"))
        return read_slot(p) && end_line(p);
    instr.op = is_label ? SP_M_LABEL : SP_M_NOP;
    if (!(is_label ? read_label(p, &instr.label) && need(p, ':') : read_instruction(p, &instr)))
        return false;
    if (p->func->code.count == SP_MAX_INSTRUCTIONS)
        return FAIL(p, "a function is longer than the limit, %d instructions", SP_MAX_INSTRUCTIONS);
    if (++p->instructions > MAX_FILE_INSTRUCTIONS)
        return FAIL(p, "the file is longer than the limit, %d instructions", MAX_FILE_INSTRUCTIONS);
    SP_PUSH(p->arena, p->func->code, instr);
    return (is_label && !at_line_end(p)) || end_line(p);
}

static bool read_func(parser *p) {
    sp_mach_func *func = p->func = SP_NEW(p->arena, sp_mach_func);
    *func = (sp_mach_func){.file = p->module->file, .line = p->line, .big_endian = p->big_endian};
    p->labels = p->slots = (sp_map){0};
    if (!(take_word(p, "func") || expected(p, "`func`")) || !read_symbol(p, &func->name))
        return false;
    void **known = sp_map_slot(p->arena, &p->module->funcs_by_name, func->name, strlen(func->name));
    if (*known)
        return FAIL(p, "@%s is defined twice", func->name);
    *known = func;
    SP_PUSH(p->arena, p->module->funcs, func);
    bool read = need(p, '{') && end_line(p);
    while (read && !take(p, '}'))
        read = *p->at ? read_statement(p) : FAIL(p, "@%s has no closing `}`", func->name);
    return read && sp_mach_validate(func, p->error) && end_line(p);
}

static bool read_header(parser *p) {
    int64_t version = 0;
    skip_lines(p);
    if (!(take_word(p, "mach") || expected(p, "the header `mach 1`")) || !read_number(p, &version))
        return false;
    if (version != SP_MACH_VERSION)
        return FAIL(p, "this is version %lld of the .mach format, and only %d is known",
                    (long long)version, SP_MACH_VERSION);
    p->big_endian = take_word(p, "big");
    return (p->big_endian || take_word(p, "little") || at_line_end(p) ||
            expected(p, "`little` or `big`")) &&
           end_line(p);
}

sp_mach_module *sp_mach_parse(const char *file, const char *text, sp_error *error) {
    sp_arena arena = {0};
    sp_mach_module *module = SP_NEW(&arena, sp_mach_module);
    module->file = sp_strdup(&arena, file);
    module->arena = arena;
    parser p = {module, &module->arena, error, text, .line = 1};
    bool read = read_header(&p);
    while (read && peek(&p))
        read = read_func(&p);
    if (read && (module->funcs.count || FAIL(&p, "no function is defined")))
        return module;
    sp_mach_module_free(module);
    return NULL;
}
