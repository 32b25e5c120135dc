// Looks at a register's one use, where that is a move: an extension, a `mov` or a store. An
// extension is needless if the move takes only bits that it left alone. A constant or a load can go
// straight to the move's target.
#include "core/passes/machine/peephole.h"

enum { DROP_EXTENSION, FOLD_CONSTANT, FOLD_LOAD };
const char *const sp_castprop_rule_names[] = {"drop-extension", "fold-constant", "fold-load", NULL};

static bool is_extension(const sp_instr *instr) {
    return instr->op == SP_M_ZEXT || instr->op == SP_M_SEXT;
}

static bool is_move_of(const sp_instr *instr, sp_reg reg) {
    if (instr->op == SP_M_STORE)
        return instr->b == reg && instr->at.base != reg;
    return (instr->op == SP_M_MOV || is_extension(instr)) && instr->a == reg;
}

static uint32_t bits_moved(const sp_instr *move) {
    return move->op == SP_M_MOV ? 64 : move->bits;
}

static bool drop_extension(sp_instr *extension, const sp_instr *move) {
    if (bits_moved(move) > extension->bits)
        return false;
    sp_become_move(extension, SP_M_MOV, 0, extension->d, extension->a);
    return true;
}

static bool fold_constant(sp_instr *constant, sp_instr *move) {
    uint64_t low = (uint64_t)constant->immediate & (uint64_t)sp_low_bits(bits_moved(move));
    int64_t value =
        move->op == SP_M_ZEXT ? (int64_t)low : (int64_t)sp_sign_extend(low, bits_moved(move));
    if (move->op == SP_M_STORE && !sp_fits_signed(value, SP_STORED_BITS))
        return false;
    if (move->op != SP_M_STORE)
        *move = (sp_instr){.op = SP_M_CONST, .d = move->d, .line = move->line};
    move->b = SP_NO_REG;
    move->immediate = value;
    sp_remove_instr(constant);
    return true;
}

// The load stays in its place, so it writes the target early. No move is memory to memory.
static bool fold_load(const sp_peephole *run, sp_instr *load, sp_instr *move) {
    if (move->op == SP_M_STORE || (is_extension(move) && move->bits != load->bits))
        return false;
    sp_instr folded = *load;
    folded.d = move->d;
    folded.op = move->op == SP_M_MOV ? load->op : move->op == SP_M_SEXT ? SP_M_LOADS : SP_M_LOAD;
    const sp_instr *other = sp_next_touching(run, load, sp_reg_bit(move->d));
    if (other != move || sp_encoding_fault(run->func, &folded))
        return false;
    *load = folded;
    sp_remove_instr(move);
    return true;
}

void sp_run_castprop(sp_peephole *run, sp_instr *instr) {
    bool loads = instr->op == SP_M_LOAD || instr->op == SP_M_LOADS;
    if (!loads && instr->op != SP_M_CONST && !is_extension(instr))
        return;
    sp_instr *move = sp_next_touching(run, instr, sp_reg_bit(instr->d));
    if (!move || !is_move_of(move, instr->d) || !sp_last_use(run, move, instr->d))
        return;
    uint32_t rule = loads ? FOLD_LOAD : is_extension(instr) ? DROP_EXTENSION : FOLD_CONSTANT;
    if (rule == FOLD_LOAD        ? fold_load(run, instr, move)
        : rule == DROP_EXTENSION ? drop_extension(instr, move)
                                 : fold_constant(instr, move))
        sp_peeped(run, rule, instr);
}
