// What instructions read and write, liveness, and walks over the code.
#include "core/passes/machine/peephole.h"

enum { LIVENESS_STEPS = 512 };

void sp_survey_labels(sp_peephole *run) {
    const sp_mach_func *func = run->func;
    run->places = sp_label_places(&run->arena, func);
    run->ways_in = SP_NEW_ARRAY(&run->arena, uint32_t, func->labels.count);
    run->visits = SP_NEW_ARRAY(&run->arena, uint32_t, func->labels.count);
    for (uint32_t i = 0; i < func->code.count; i++) {
        const sp_instr *instr = &func->code.at[i];
        if (instr->op == SP_M_JUMP || instr->op == SP_M_BRANCH ||
            (instr->op == SP_M_LABEL && (!i || !sp_instr_is(instr - 1, SP_I_ENDS))))
            run->ways_in[instr->label]++;
    }
}

void sp_peeped(sp_peephole *run, uint32_t rule, const sp_instr *at) {
    sp_mach_rewrite rewrite = {run->stage.pass, rule, at->line};
    run->cancelled =
        run->observer && !run->observer->rewrote(run->observer->context, run->func, &rewrite);
    run->stopped = ++run->made == run->stage.allowed || run->cancelled;
}

void sp_remove_instr(sp_instr *instr) {
    *instr = (sp_instr){.op = SP_M_NOP, .line = instr->line};
}

void sp_become_move(sp_instr *instr, sp_mach_op op, uint8_t bits, sp_reg to, sp_reg from) {
    *instr = (sp_instr){.op = op, .bits = bits, .d = to, .a = from, .line = instr->line};
    if (op == SP_M_MOV && to == from)
        sp_remove_instr(instr);
}

uint32_t sp_free_reads(sp_instr *instr, sp_reg *reads[SP_MAX_FREE_READS]) {
    uint32_t count = 0;
    for (const char *letter = sp_mach_ops[instr->op].operands; *letter; letter++) {
        sp_reg *reg = *letter == 'a' && !instr->two_operand   ? &instr->a
                      : *letter == 'b'                        ? &instr->b
                      : *letter == 'c'                        ? &instr->c
                      : *letter == 'm' && !instr->at.stepping ? &instr->at.base
                      : *letter == 'n'                        ? &instr->from.base
                                                              : NULL;
        if (reg && *reg != SP_NO_REG)
            reads[count++] = reg;
    }
    return count;
}

static sp_regs range_of(const sp_instr *instr) {
    return (((sp_regs)1 << instr->count) - 1) << instr->d;
}

static sp_regs stepped_base(const sp_instr *instr) {
    return instr->at.stepping ? sp_reg_bit(instr->at.base) : 0;
}

sp_regs sp_pinned_reads(const sp_instr *instr) {
    // A 32-bit load-multiple keeps the upper halves.
    if (instr->op == SP_M_STOREM || (instr->op == SP_M_LOADM && instr->bits == 32))
        return range_of(instr);
    return instr->listed | stepped_base(instr) | (instr->two_operand ? sp_reg_bit(instr->a) : 0);
}

sp_regs sp_regs_read(const sp_instr *instr) {
    sp_reg *reads[SP_MAX_FREE_READS];
    sp_regs regs = sp_pinned_reads(instr);
    for (uint32_t i = sp_free_reads((sp_instr *)instr, reads); i--;)
        regs |= sp_reg_bit(*reads[i]);
    return regs;
}

sp_regs sp_regs_written(const sp_instr *instr) {
    if (instr->op == SP_M_CALL || instr->op == SP_M_LOADM)
        return instr->op == SP_M_CALL ? SP_CALL_CLOBBERED : range_of(instr);
    bool has_target = *sp_mach_ops[instr->op].operands == 'd';
    return stepped_base(instr) | (has_target ? sp_reg_bit(instr->d) : 0);
}

static sp_instr *target_of(const sp_peephole *run, const sp_instr *instr) {
    bool leaps = instr->op == SP_M_JUMP || instr->op == SP_M_BRANCH;
    return leaps ? &run->func->code.at[run->places[instr->label]] : NULL;
}

static bool unread_from(sp_peephole *run, const sp_instr *at, sp_reg reg, uint32_t *steps);

static bool unread_past(sp_peephole *run, const sp_instr *at, sp_reg reg, uint32_t *steps) {
    const sp_instr *target = target_of(run, at);
    return (!target || unread_from(run, target, reg, steps)) &&
           (sp_instr_is(at, SP_I_ENDS) || unread_from(run, at + 1, reg, steps));
}

// A search that runs out of steps takes the register to be read.
static bool unread_from(sp_peephole *run, const sp_instr *at, sp_reg reg, uint32_t *steps) {
    for (; ++*steps < LIVENESS_STEPS && !sp_reads_reg(at, reg); at++) {
        if (sp_writes_reg(at, reg) ||
            (at->op == SP_M_LABEL && run->visits[at->label] == run->searches))
            return true;
        if (at->op == SP_M_LABEL)
            run->visits[at->label] = run->searches;
        else if (sp_instr_is(at, SP_I_CONTROL))
            return unread_past(run, at, reg, steps);
    }
    return false;
}

bool sp_dead_after(sp_peephole *run, const sp_instr *instr, sp_reg reg) {
    run->searches++;
    return unread_past(run, instr, reg, &(uint32_t){0});
}

bool sp_last_use(sp_peephole *run, const sp_instr *instr, sp_reg reg) {
    return sp_writes_reg(instr, reg) || sp_dead_after(run, instr, reg);
}

sp_instr *sp_next_in_block(const sp_peephole *run, const sp_instr *start, sp_instr *at) {
    const sp_instr *end = run->func->code.at + run->func->code.count;
    if (sp_instr_is(at, SP_I_CONTROL))
        return NULL;
    while (++at < end && at - start <= SP_WINDOW)
        if (at->op != SP_M_NOP)
            return at->op == SP_M_LABEL ? NULL : at;
    return NULL;
}

sp_instr *sp_previous_in_block(const sp_peephole *run, const sp_instr *start, sp_instr *at) {
    while (at > run->func->code.at && start - at < SP_WINDOW)
        if ((--at)->op != SP_M_NOP)
            return sp_instr_is(at, SP_I_CONTROL) ? NULL : at;
    return NULL;
}

static bool touches(const sp_instr *instr, sp_regs regs) {
    return (sp_regs_read(instr) | sp_regs_written(instr)) & regs;
}

sp_instr *sp_next_touching(const sp_peephole *run, sp_instr *start, sp_regs regs) {
    sp_instr *at = sp_next_in_block(run, start, start);
    while (at && !touches(at, regs))
        at = sp_next_in_block(run, start, at);
    return at;
}

sp_instr *sp_previous_touching(const sp_peephole *run, sp_instr *start, sp_regs regs) {
    sp_instr *at = sp_previous_in_block(run, start, start);
    while (at && !touches(at, regs))
        at = sp_previous_in_block(run, start, at);
    return at;
}

bool sp_written_between(const sp_instr *first, const sp_instr *last, sp_regs regs) {
    for (const sp_instr *at = first + 1; at < last; at++)
        if (sp_regs_written(at) & regs)
            return true;
    return false;
}

bool sp_is_merge_point(const sp_peephole *run, const sp_instr *label) {
    return run->ways_in[label->label] > 1;
}

sp_instr *sp_descend(const sp_peephole *run, sp_descent *descent, bool onwards) {
    sp_instr *last = descent->last;
    if (onwards && target_of(run, last))
        descent->pending[descent->count++] = target_of(run, last);
    if (onwards && !sp_instr_is(last, SP_I_ENDS))
        descent->pending[descent->count++] = last + 1;
    while (descent->count && ++descent->steps < SP_WINDOW) {
        sp_instr *next = descent->pending[--descent->count];
        // Only code that nothing reaches can come round to the start with no merge.
        if (next != descent->start && (next->op != SP_M_LABEL || !descent->stops_at(run, next)))
            return descent->last = next;
    }
    return NULL;
}
