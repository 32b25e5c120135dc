// Removes runs of instructions, longest first, and then simplifies each that is left, until neither
// helps. Slots that nothing names go last.
#include "bridge/machine/shrink.h"

#include <string.h>

#include "core/base/clock.h"

typedef struct shrinker {
    const sp_mach_oracle *oracle;
    sp_mach_func best, candidate; // each has room for the first function's code
    bool improved;
} shrinker;

static void begin(shrinker *s) {
    sp_instr *room = s->candidate.code.at;
    s->candidate = s->best;
    s->candidate.code.at = memcpy(room, s->best.code.at, s->best.code.count * sizeof *room);
}

static bool is_late(const shrinker *s) {
    return sp_now() > s->oracle->deadline;
}

static bool keep_if_failing(shrinker *s) {
    sp_error ignored;
    sp_drop_nops(&s->candidate);
    if (is_late(s) || !sp_mach_validate(&s->candidate, &ignored) ||
        !s->oracle->fails(s->oracle->context, &s->candidate))
        return false;
    sp_mach_func old = s->best;
    s->best = s->candidate;
    s->candidate = old;
    return s->improved = true;
}

// Labels stay in a longer run, as a branch outside it may need them.
static void remove_runs(shrinker *s, uint32_t length) {
    for (uint32_t first = 0; first < s->best.code.count && !is_late(s);) {
        bool removed = false;
        begin(s);
        for (uint32_t i = first; i < first + length && i < s->best.code.count; i++) {
            sp_instr *instr = &s->candidate.code.at[i];
            if (length > 1 && (instr->op == SP_M_LABEL || i + 1 == s->best.code.count))
                continue;
            instr->op = SP_M_NOP;
            removed = true;
        }
        first += removed && keep_if_failing(s) ? 0 : length;
    }
}

// The nth simpler form. Returns false where that does not apply.
static bool simplify(sp_instr *instr, uint32_t n) {
    sp_instr old = *instr;
    switch (n) {
    case 0:
        *instr = old.op == SP_M_BRANCH ? (sp_instr){SP_M_JUMP, .label = old.label, .line = old.line}
                                       : old;
        return old.op == SP_M_BRANCH;
    case 1:
        instr->align = 0;
        return old.align;
    case 2:
        instr->immediate = 0;
        return old.immediate;
    case 3:
        instr->immediate = 1;
        return old.immediate > 1 || old.immediate < 0;
    case 4:
        instr->at.displacement = 0;
        instr->at.stepping = SP_NO_STEP;
        return old.at.displacement;
    case 5:
        instr->shift = SP_M_NOP;
        instr->immediate = 0;
        return old.shift;
    default:
        instr->listed &= ~sp_reg_bit((sp_reg)(n - 6));
        return instr->listed != old.listed;
    }
}

static void simplify_each(shrinker *s) {
    for (uint32_t i = 0; i < s->best.code.count && !is_late(s); i++) {
        for (uint32_t n = 0; n < 6 + SP_REGS; n++) {
            sp_instr simpler = s->best.code.at[i];
            if (!simplify(&simpler, n))
                continue;
            begin(s);
            s->candidate.code.at[i] = simpler;
            keep_if_failing(s);
        }
    }
}

// Returns whether the address does without the slot.
static bool renumber(const sp_instr *instr, char operand, sp_address *address, uint32_t dropped) {
    if (!sp_has_operand(instr, operand) || address->base != SP_NO_REG || address->slot < dropped)
        return true;
    return address->slot-- != dropped;
}

static void drop_slot(sp_arena *arena, shrinker *s, uint32_t dropped) {
    sp_mach_func *func = &s->candidate;
    begin(s);
    for (sp_instr *instr = func->code.at; instr < func->code.at + func->code.count; instr++)
        if (!renumber(instr, 'm', &instr->at, dropped) ||
            !renumber(instr, 'n', &instr->from, dropped))
            return;
    memset(&func->slots, 0, sizeof func->slots);
    memset(func->frames, 0, sizeof func->frames);
    for (uint32_t i = 0; i < s->best.slots.count; i++)
        if (i != dropped)
            sp_add_slot(arena, func, s->best.slots.at[i]);
    keep_if_failing(s);
}

sp_mach_func sp_shrink_mach(sp_arena *arena, const sp_mach_func *func,
                            const sp_mach_oracle *oracle) {
    shrinker s = {oracle, sp_mach_copy(arena, func), sp_mach_copy(arena, func), true};
    while (s.improved && !is_late(&s)) {
        s.improved = false;
        for (uint32_t length = s.best.code.count; length; length /= 2)
            remove_runs(&s, length);
        simplify_each(&s);
    }
    for (uint32_t slot = s.best.slots.count; slot-- && !is_late(&s);)
        drop_slot(arena, &s, slot);
    return s.best;
}
