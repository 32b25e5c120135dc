#include "verify/machine/interpret.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/bits.h"
#include "core/base/format.h"

enum { MOST_PAGES = 1 << 18 };

sp_mach_state sp_mach_start(sp_arena *arena, const sp_mach_func *func, const sp_mach_input *input,
                            uint64_t most_steps) {
    sp_mach_state state = {
        arena,
        func,
        input,
        .places = sp_label_places(arena, func),
        .at = func->code.at,
        .most_steps = most_steps,
        .reach = func->frames[true].size ? SP_SHARED_FRAME + func->frames[true].size : 0};
    memcpy(state.regs, input->regs, sizeof state.regs);
    return state;
}

uint64_t sp_symbol_address(const char *name) {
    uint64_t hash = sp_hash_bytes(name, strlen(name));
    return (hash | (uint64_t)1 << 31) % (SP_ADDRESS_LIMIT / 2) >> 20 << 20;
}

const char *sp_address_words(sp_arena *arena, const sp_mach_func *func, uint64_t address) {
    for (uint32_t i = 0; i < func->slots.count; i++) {
        const sp_slot *slot = &func->slots.at[i];
        uint64_t into =
            address - (slot->shared ? SP_SHARED_FRAME : SP_PRIVATE_FRAME) - slot->offset;
        if (into < slot->size)
            return sp_format(arena, "[%%%s+%" PRIu64 "]", slot->name, into);
    }
    return sp_format(arena, "[0x%" PRIx64 "]", address);
}

// How far up a value of `size` bytes the one at this offset lies, in bits.
static uint32_t shift_of_byte(const sp_mach_state *s, uint32_t offset, uint32_t size) {
    return 8 * (s->func->big_endian ? size - 1 - offset : offset);
}

static void fill_page(const sp_mach_state *s, sp_page *page) {
    uint64_t word = 0;
    for (uint32_t i = 0; i < SP_PAGE_BYTES; i++) {
        word = i % 8 ? word : sp_drawn_word(s->input->memory_seed, page->address + i);
        page->initial[i] = (uint8_t)(word >> shift_of_byte(s, i % 8, 8));
        if (s->initial_byte)
            page->initial[i] = s->initial_byte(s->context, page->address + i);
    }
    for (uint32_t i = 0; i < s->input->bytes.count; i++) {
        sp_mach_byte given = s->input->bytes.at[i];
        if (given.address - page->address < SP_PAGE_BYTES)
            page->initial[given.address - page->address] = given.value;
    }
    memcpy(page->bytes, page->initial, SP_PAGE_BYTES);
}

sp_page *sp_mach_page(sp_mach_state *s, uint64_t address) {
    address -= address % SP_PAGE_BYTES;
    if (s->pages.count && s->pages.at[s->pages.count - 1]->address == address)
        return s->pages.at[s->pages.count - 1];
    void **known = sp_map_slot(s->arena, &s->pages_by_address, &address, sizeof address);
    if (!*known) {
        sp_page *page = *known = SP_NEW(s->arena, sp_page);
        page->address = address;
        fill_page(s, page);
        SP_PUSH(s->arena, s->pages, page);
    }
    return *known;
}

static void note_reach(sp_mach_state *s, uint64_t end) {
    if (end <= SP_ADDRESS_LIMIT && end > s->reach) {
        s->reach = end;
        s->reacher = s->at;
    }
}

uint64_t sp_mach_load(sp_mach_state *s, uint64_t address, uint32_t size) {
    uint64_t value = 0;
    sp_page *page = NULL;
    for (uint32_t i = 0; i < size; i++) {
        uint64_t into = (address + i) % SP_PAGE_BYTES;
        page = page && into ? page : sp_mach_page(s, address + i);
        page->read_first |= (uint64_t)1 << into & ~page->written;
        value |= (uint64_t)page->bytes[into] << shift_of_byte(s, i, size);
    }
    note_reach(s, address + size);
    return value;
}

void sp_mach_store(sp_mach_state *s, uint64_t address, uint32_t size, uint64_t value) {
    sp_page *page = NULL;
    for (uint32_t i = 0; i < size; i++) {
        uint64_t into = (address + i) % SP_PAGE_BYTES;
        page = page && into ? page : sp_mach_page(s, address + i);
        page->written |= (uint64_t)1 << into;
        page->bytes[into] = (uint8_t)(value >> shift_of_byte(s, i, size));
        page->writers[into] = (uint32_t)(s->at - s->func->code.at);
    }
    note_reach(s, address + size);
    if (s->trace)
        fprintf(s->trace, "  %s = 0x%" PRIx64, sp_address_words(s->arena, s->func, address),
                value & (uint64_t)sp_low_bits(8 * size));
}

static void set(sp_mach_state *s, uint32_t reg, uint64_t value) {
    s->regs[reg] = value;
    s->writers[reg] = s->at;
    if (s->trace && s->at->op != SP_M_CALL)
        fprintf(s->trace, "  %s = 0x%" PRIx64, sp_reg_name((sp_reg)reg).text, value);
}

static uint64_t cut(uint64_t value, uint32_t bits) {
    return value & (uint64_t)sp_low_bits(bits);
}

static int64_t as_signed(uint64_t value, uint32_t bits) {
    return (int64_t)sp_sign_extend(value, bits);
}

static bool holds(sp_predicate condition, uint64_t a, uint64_t b, uint32_t bits) {
    bool less = condition >= SP_SLT ? as_signed(a, bits) < as_signed(b, bits) : a < b;
    switch (condition) {
    case SP_EQ:
    case SP_NE:
        return (a == b) == (condition == SP_EQ);
    case SP_ULT:
    case SP_SLT:
        return less;
    case SP_ULE:
    case SP_SLE:
        return less || a == b;
    case SP_UGT:
    case SP_SGT:
        return !less && a != b;
    default:
        return !less;
    }
}

// The operands are cut to the width, and a divisor is not zero.
static uint64_t compute(sp_mach_op op, uint64_t a, uint64_t b, uint32_t bits) {
    sp_i128 x = as_signed(a, bits), y = as_signed(b, bits);
    switch (op) {
    case SP_M_ADD:
        return a + b;
    case SP_M_SUB:
        return a - b;
    case SP_M_AND:
        return a & b;
    case SP_M_OR:
        return a | b;
    case SP_M_XOR:
        return a ^ b;
    case SP_M_MUL:
        return a * b;
    case SP_M_UDIV:
    case SP_M_UREM:
        return !b ? 0 : op == SP_M_UDIV ? a / b : a % b;
    case SP_M_SDIV:
    case SP_M_SREM:
        return !y ? 0 : (uint64_t)(op == SP_M_SDIV ? x / y : x % y);
    case SP_M_SHL:
        return b < bits ? a << b : 0;
    case SP_M_LSHR:
        return b < bits ? a >> b : 0;
    case SP_M_ASHR:
        return (uint64_t)(x >> (b < bits ? b : bits));
    case SP_M_UMIN:
    case SP_M_UMAX:
        return (a < b) == (op == SP_M_UMIN) ? a : b;
    default:
        return (x < y) == (op == SP_M_SMIN) ? a : b;
    }
}

static uint64_t flexible(const sp_mach_state *s, uint32_t bits) {
    const sp_instr *in = s->at;
    uint64_t value = cut(in->b == SP_NO_REG ? (uint64_t)in->immediate : s->regs[in->b], bits);
    return in->shift ? cut(compute(in->shift, value, (uint64_t)in->immediate, bits), bits) : value;
}

static uint64_t address_of(const sp_mach_state *s, sp_address at) {
    uint64_t base = at.base != SP_NO_REG                ? s->regs[at.base]
                    : s->func->slots.at[at.slot].shared ? SP_SHARED_FRAME
                                                        : SP_PRIVATE_FRAME;
    return base + (at.stepping == SP_POST_STEP ? 0 : (uint64_t)sp_displacement(s->func, at));
}

static const char *access_fault(const sp_mach_state *s, sp_address at, uint32_t align) {
    uint32_t size = sp_access_size(s->at);
    uint64_t address = address_of(s, at);
    if (at.base == SP_NO_REG && !sp_fits_slot(s->func, at, size, 1))
        return "the access leaves its slot";
    if (at.base != SP_NO_REG && address > SP_ADDRESS_LIMIT - size)
        return "the address lies outside memory";
    bool aligned = at.base == SP_NO_REG ? sp_fits_slot(s->func, at, size, align)
                                        : !align || address % align == 0;
    return aligned ? NULL : "the address is not aligned as promised";
}

static void run_block(sp_mach_state *s, uint64_t address) {
    const sp_instr *in = s->at;
    uint8_t bytes[SP_MAX_BLOCK] = {0};
    FILE *trace = s->trace;
    for (uint32_t i = 0; in->op == SP_M_XORBLOCK && i < in->count; i++)
        bytes[i] = (uint8_t)(sp_mach_load(s, address + i, 1) ^
                             sp_mach_load(s, address_of(s, in->from) + i, 1));
    s->trace = NULL;
    for (uint32_t i = 0; i < in->count; i++)
        sp_mach_store(s, address + i, 1, bytes[i]);
    s->trace = trace;
    if (trace)
        fprintf(trace, "  %u bytes from %s", in->count,
                sp_address_words(s->arena, s->func, address));
}

static void run_access(sp_mach_state *s) {
    const sp_instr *in = s->at;
    s->why = access_fault(s, in->at, in->align);
    if (!s->why && in->op == SP_M_XORBLOCK)
        s->why = access_fault(s, in->from, 1);
    if (s->why)
        return;
    uint64_t address = address_of(s, in->at);
    uint32_t each = in->bits / 8U;
    if (sp_instr_is(in, SP_I_BLOCK))
        run_block(s, address);
    else if (in->op == SP_M_STORE)
        sp_mach_store(s, address, each, flexible(s, 64));
    else if (in->op == SP_M_LOAD)
        set(s, in->d, sp_mach_load(s, address, each));
    else if (in->op == SP_M_LOADS)
        set(s, in->d, (uint64_t)as_signed(sp_mach_load(s, address, each), in->bits));
    for (uint32_t i = 0; in->op == SP_M_STOREM && i < in->count; i++)
        sp_mach_store(s, address + i * each, each, s->regs[in->d + i]);
    for (uint32_t i = 0; in->op == SP_M_LOADM && i < in->count; i++) {
        uint64_t kept = s->regs[in->d + i] - cut(s->regs[in->d + i], in->bits);
        set(s, in->d + i, kept | sp_mach_load(s, address + i * each, each));
    }
    if (in->at.stepping)
        set(s, in->at.base, s->regs[in->at.base] + (uint64_t)(int64_t)in->at.displacement);
}

static uint64_t result_of(sp_mach_state *s) {
    const sp_instr *in = s->at;
    uint64_t a = s->regs[in->a], low = cut(a, in->bits);
    switch (in->op) {
    case SP_M_CONST:
        return (uint64_t)in->immediate;
    case SP_M_MOV:
    case SP_M_CROSS:
        return a;
    case SP_M_ZEXT:
        return low;
    case SP_M_SEXT:
        return (uint64_t)as_signed(a, in->bits);
    case SP_M_LEA:
        return address_of(s, in->at);
    case SP_M_SYMBOL:
        return sp_symbol_address(in->symbol);
    case SP_M_BSWAP:
        return __builtin_bswap64(low) >> (64 - in->bits) % 64;
    case SP_M_SET:
        return holds(in->condition, low, flexible(s, in->bits), in->bits);
    case SP_M_SELECT:
        return s->regs[in->c] ? a : flexible(s, 64);
    default:
        if (sp_instr_is(in, SP_I_DIVIDES) && !flexible(s, in->bits))
            s->why = "it divides by zero";
        return cut(compute(in->op, low, flexible(s, in->bits), in->bits), in->bits);
    }
}

static void begin_trace_line(const sp_mach_state *s) {
    if (s->trace)
        fprintf(s->trace, "%5u  %-36s", s->at->line, sp_instr_text(s->arena, s->func, s->at));
}

// Returns the next instruction.
static const sp_instr *step(sp_mach_state *s) {
    const sp_instr *in = s->at;
    bool leaps = in->op == SP_M_JUMP ||
                 (in->op == SP_M_BRANCH && holds(in->condition, cut(s->regs[in->a], in->bits),
                                                 flexible(s, in->bits), in->bits));
    begin_trace_line(s);
    if (in->op == SP_M_TRAP)
        s->why = "it traps";
    else if (sp_instr_is(in, SP_I_ACCESSES))
        run_access(s);
    else if (!sp_instr_is(in, SP_I_CONTROL))
        set(s, in->d, result_of(s));
    if (s->trace)
        fputs(leaps ? "  taken\n" : "\n", s->trace);
    return s->why ? in : leaps ? &s->func->code.at[s->places[in->label]] : in + 1;
}

sp_mach_stop sp_mach_advance(sp_mach_state *s) {
    for (; !s->why; s->at = step(s)) {
        while (s->at->op <= SP_M_LABEL)
            s->at++;
        if (s->steps == s->most_steps || s->pages.count > MOST_PAGES)
            return SP_AT_LIMIT;
        s->steps++;
        if (s->at->op == SP_M_CALL || s->at->op == SP_M_RET)
            return s->at->op == SP_M_CALL ? SP_AT_CALL : SP_AT_RETURN;
    }
    return SP_AT_UNDEFINED;
}

// A callee writes through its arguments, and where the caller's pointers mostly point.
static void choose_writes(sp_mach_state *s, sp_mach_call *call) {
    for (sp_regs left = s->at->listed & ~SP_FLOAT_REGS; left; left &= left - 1) {
        uint64_t address = s->regs[sp_first_reg(left)];
        if (address >= SP_FIRST_BUFFER && address < SP_ADDRESS_LIMIT / 2)
            SP_PUSH(s->arena, call->addresses, address);
    }
    if (call->value & 1)
        SP_PUSH(s->arena, call->addresses, SP_FIRST_BUFFER);
    if (call->value & 2 && s->func->frames[true].size)
        SP_PUSH(s->arena, call->addresses, SP_SHARED_FRAME);
}

void sp_mach_make_call(sp_mach_state *s) {
    uint64_t seed = s->input->callee_seed;
    sp_mach_call call = {s->at, seed ? sp_hash_mix(seed, s->calls.count) : 0, {0}};
    begin_trace_line(s);
    if (call.value)
        choose_writes(s, &call);
    for (uint32_t i = 0; i < call.addresses.count; i++)
        sp_mach_store(s, call.addresses.at[i], 8, call.value);
    uint64_t value = call.value;
    for (sp_regs left = SP_CALL_CLOBBERED; left; left &= left - 1)
        set(s, sp_first_reg(left), call.value ? value++ : 0);
    if (s->trace)
        fprintf(s->trace, "  r0 = 0x%" PRIx64 "\n", call.value);
    SP_PUSH(s->arena, s->calls, call);
    s->at++;
}

void sp_mach_leave_call(sp_mach_state *s, uint64_t result) {
    begin_trace_line(s);
    for (sp_regs left = SP_CALL_CLOBBERED; left; left &= left - 1)
        set(s, sp_first_reg(left), result);
    if (s->trace)
        fprintf(s->trace, "  r0 = 0x%" PRIx64 "\n", result);
    s->at++;
}

sp_mach_stop sp_mach_finish(sp_mach_state *s) {
    sp_mach_stop stop;
    while ((stop = sp_mach_advance(s)) == SP_AT_CALL)
        if (!sp_mach_run_routine(s))
            sp_mach_make_call(s);
    return stop;
}
