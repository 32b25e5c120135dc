// One run of one peephole over one function, and the questions that several of them ask.
//
// A peephole is offered each instruction in turn. It edits in place, calls sp_peeped after each
// rewrite, and makes no further change once `stopped` is set. It never adds an instruction or
// changes the graph. Every search is bounded, so a pass takes linear time.
#ifndef SP_CORE_PASSES_MACHINE_PEEPHOLE_H
#define SP_CORE_PASSES_MACHINE_PEEPHOLE_H

#include "core/passes/machine/pipeline.h"
#include "core/rules/definitions.h"

enum { SP_WINDOW = 64, SP_MAX_FREE_READS = 3 };

typedef struct sp_peephole {
    sp_mach_func *func;
    sp_rules rules;
    sp_arena arena; // freed when the pass ends
    bool stopped;

    sp_mach_stage stage;
    const sp_mach_observer *observer;
    uint64_t made;
    bool cancelled;
    uint32_t *places, *ways_in, *visits; // by label
    uint32_t searches;
} sp_peephole;

#define SP_PEEPHOLE(identifier, ...)                                                               \
    void sp_run_##identifier(sp_peephole *run, sp_instr *instr);                                   \
    extern const char *const sp_##identifier##_rule_names[];
#include "core/passes/machine/peepholes.def"
#undef SP_PEEPHOLE

void sp_survey_labels(sp_peephole *run);
// `rule` is an index in the pass's rule names, and `at` the instruction to report.
void sp_peeped(sp_peephole *run, uint32_t rule, const sp_instr *at);
void sp_remove_instr(sp_instr *instr);
// A `mov`, `zext` or `sext`. A `mov` of a register to itself is removed.
void sp_become_move(sp_instr *instr, sp_mach_op op, uint8_t bits, sp_reg to, sp_reg from);

// The operands that are only read, and that another register could take. Returns how many.
uint32_t sp_free_reads(sp_instr *instr, sp_reg *reads[SP_MAX_FREE_READS]);
// The others: those that are read and then written, ranges, and the lists of calls and returns.
sp_regs sp_pinned_reads(const sp_instr *instr);
sp_regs sp_regs_read(const sp_instr *instr);
sp_regs sp_regs_written(const sp_instr *instr);

static inline bool sp_reads_reg(const sp_instr *instr, sp_reg reg) {
    return sp_regs_read(instr) & sp_reg_bit(reg);
}

static inline bool sp_writes_reg(const sp_instr *instr, sp_reg reg) {
    return sp_regs_written(instr) & sp_reg_bit(reg);
}

static inline bool sp_touches_reg(const sp_instr *instr, sp_reg reg) {
    return sp_reads_reg(instr, reg) || sp_writes_reg(instr, reg);
}

// Whether no path from the instruction on reads what the register then holds.
bool sp_dead_after(sp_peephole *run, const sp_instr *instr, sp_reg reg);
// The same, of the value that the instruction finds there.
bool sp_last_use(sp_peephole *run, const sp_instr *instr, sp_reg reg);

// The neighbour of `at`, or NULL at the end of the block or SP_WINDOW places from `start`. Going
// forwards, the branch or return that ends the block is the last.
sp_instr *sp_next_in_block(const sp_peephole *run, const sp_instr *start, sp_instr *at);
sp_instr *sp_previous_in_block(const sp_peephole *run, const sp_instr *start, sp_instr *at);
// The nearest in the block, in that direction, that reads or writes one of the registers; or NULL.
sp_instr *sp_next_touching(const sp_peephole *run, sp_instr *start, sp_regs regs);
sp_instr *sp_previous_touching(const sp_peephole *run, sp_instr *start, sp_regs regs);
// Whether an instruction strictly between the two, which are in order, writes one of them.
bool sp_written_between(const sp_instr *first, const sp_instr *last, sp_regs regs);

// A walk over what can only be reached through one instruction: through jumps and down both arms of
// branches, as far as the labels where paths merge.
typedef struct sp_descent {
    const sp_instr *start;
    sp_instr *pending[SP_WINDOW], *last;
    uint32_t count, steps;
    bool (*stops_at)(const sp_peephole *run, const sp_instr *label);
} sp_descent;

bool sp_is_merge_point(const sp_peephole *run, const sp_instr *label);
// The next instruction, or NULL at the end. Without `onwards`, the path ends at the last one.
sp_instr *sp_descend(const sp_peephole *run, sp_descent *descent, bool onwards);

// What the rules in core/rules/machine.rules ask about.
sp_transfer_facts sp_describe_transfer(const sp_peephole *run, const sp_instr *instr);
// Makes the instruction a clear, or a load- or store-multiple.
void sp_become_transfer(const sp_peephole *run, sp_instr *instr, const sp_transfer_facts *facts);

#endif
