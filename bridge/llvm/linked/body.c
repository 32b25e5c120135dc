// Imports a function's blocks. Those that cannot be reached are left out, and the rest are filled
// in reverse postorder, so that only a phi can name a value that is still to come.
#include "bridge/llvm/linked/import.h"

#include <inttypes.h>

#include "core/ir/internal.h"

static const char *name_of(sp_importer *im, LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? sp_strndup(&im->module->arena, name, length) : NULL;
}

sp_position sp_li_debug_position(sp_importer *im, LLVMValueRef value, sp_position otherwise) {
    uint32_t line = LLVMGetDebugLocLine(value);
    unsigned length = 0;
    const char *file = line ? LLVMGetDebugLocFilename(value, &length) : NULL;
    return length ? (sp_position){sp_li_text(im, file, length), line} : otherwise;
}

static void mark_reached(sp_importer *im, sp_block_import *entry) {
    SP_VEC(sp_block_import *) waiting = {0};
    entry->reached = true;
    SP_PUSH(&im->f->arena, waiting, entry);
    while (waiting.count) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(waiting.at[--waiting.count]->source);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
            sp_block_import *next = sp_li_block(im, LLVMGetSuccessor(last, i));
            if (!next->reached)
                SP_PUSH(&im->f->arena, waiting, next);
            next->reached = true;
        }
    }
}

// Gives the entries of the reachable blocks, by block id, and counts all the instructions.
static sp_block_import **make_blocks(sp_importer *im, uint32_t *instruction_count) {
    sp_function_import *f = im->f;
    uint32_t count = LLVMCountBasicBlocks(f->source);
    sp_block_import *entries = SP_NEW_ARRAY(&f->arena, sp_block_import, count);
    sp_block_import **by_id = SP_NEW_ARRAY(&f->arena, sp_block_import *, count);
    LLVMBasicBlockRef source = LLVMGetFirstBasicBlock(f->source);
    for (uint32_t i = 0, labels = 0; i < count; i++, source = LLVMGetNextBasicBlock(source)) {
        entries[i] = (sp_block_import){.source = source,
                                       .first = *instruction_count,
                                       .label = sp_li_has_label(source) ? ++labels : 0};
        sp_li_put(&f->arena, &f->blocks, source, &entries[i]);
        for (LLVMValueRef at = LLVMGetFirstInstruction(source); at; at = LLVMGetNextInstruction(at))
            ++*instruction_count;
    }
    mark_reached(im, entries);
    for (sp_block_import *entry = entries; entry < entries + count; entry++) {
        if (!entry->reached)
            continue;
        entry->block = sp_add_block(f->func, name_of(im, LLVMBasicBlockAsValue(entry->source)));
        by_id[entry->block->id] = entry;
    }
    SP_EACH_BLOCK(block, f->func) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(by_id[block->id]->source);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
            sp_add_edge(block, sp_li_block(im, LLVMGetSuccessor(last, i))->block);
    }
    return by_id;
}

static const char *clause_text(sp_importer *im, LLVMValueRef clause) {
    if (LLVMIsAGlobalValue(clause)) {
        sp_li_value(im, clause); // so that the module has the global
        return sp_li_format(im, "catch @%s", sp_li_global_name(im, clause));
    }
    bool filters = LLVMGetTypeKind(LLVMTypeOf(clause)) == LLVMArrayTypeKind;
    return sp_li_format(im, "%s %s", filters ? "filter" : "catch",
                        sp_li_take_message(im, LLVMPrintValueToString(clause)));
}

const char *sp_li_clauses(sp_importer *im, LLVMValueRef pad) {
    const char *text = NULL;
    for (unsigned i = 0; i < LLVMGetNumClauses(pad); i++)
        sp_li_append(im, &text, clause_text(im, LLVMGetClause(pad, i)));
    return text;
}

static sp_value *landing(sp_importer *im, LLVMValueRef pad) {
    const char *clauses = sp_li_clauses(im, pad);
    sp_value *op = sp_li_emit(im, SP_OP_LANDING, sp_li_type_of(im, pad), 0, NULL);
    op->text = LLVMIsCleanup(pad) ? "cleanup" : NULL;
    sp_li_append(im, &op->text, clauses);
    return op;
}

static sp_value *switch_on(sp_importer *im, LLVMValueRef instruction) {
    uint32_t count = LLVMGetNumSuccessors(instruction);
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    args[0] = sp_li_operand(im, instruction, 0);
    for (uint32_t i = 1; i < count; i++)
        args[i] = sp_li_value(im, LLVMGetSwitchCaseValue(instruction, i));
    return sp_li_emit(im, SP_OP_SWITCH, &sp_void_type, count, args);
}

// Which target an address leads to is an unknown function of it, the same for the same list.
static sp_value *computed_jump(sp_importer *im, LLVMValueRef instruction) {
    uint32_t count = LLVMGetNumSuccessors(instruction);
    if (!count)
        return sp_li_emit(im, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    const sp_type *type = sp_int_type(im->module, 32);
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    args[0] = SP_LI_EMIT(im, SP_OP_OPAQUE, type, sp_li_operand(im, instruction, 0));
    uint64_t targets = 0;
    for (uint32_t i = 0; i < count; i++) {
        targets = sp_hash_mix(targets, sp_li_block(im, LLVMGetSuccessor(instruction, i))->label);
        args[i] = i ? sp_li_number(im, type, i) : args[0];
    }
    args[0]->text = sp_li_format(im, "indirectbr %016" PRIx64, targets);
    return sp_li_emit(im, SP_OP_SWITCH, &sp_void_type, count, args);
}

// `operand` may be NULL.
static sp_value *end_with(sp_importer *im, sp_op op, LLVMValueRef operand) {
    sp_value *value = operand ? sp_li_value(im, operand) : NULL;
    return sp_li_emit(im, op, &sp_void_type, value != NULL, &value);
}

static sp_value *phi(sp_importer *im, LLVMValueRef instruction) {
    SP_PUSH(&im->f->arena, im->f->phis, instruction);
    sp_value *value = sp_li_emit(im, SP_OP_PHI, sp_li_type_of(im, instruction),
                                 im->f->place.block->preds.count, NULL);
    value->unmodelled = sp_li_fast_math(im, instruction);
    return value;
}

// From LLVM 23 on, `br` is two opcodes, and no header names all three.
bool sp_li_is_branch(LLVMValueRef instruction, unsigned successors) {
    enum { BR = 2, UNCONDITIONAL_BR = 70, CONDITIONAL_BR = 71 };
    unsigned opcode = LLVMGetInstructionOpcode(instruction);
    return (opcode == BR || opcode == UNCONDITIONAL_BR || opcode == CONDITIONAL_BR) &&
           LLVMGetNumSuccessors(instruction) == successors;
}

static sp_value *translate(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (sp_li_is_branch(instruction, 1))
        return end_with(im, SP_OP_JUMP, NULL);
    if (sp_li_is_branch(instruction, 2))
        return end_with(im, SP_OP_BRANCH, LLVMGetCondition(instruction));
    if (sp_li_moves_bytes(im, instruction, opcode))
        return sp_li_bytes(im, instruction, opcode);
    switch (opcode) {
    case LLVMPHI:
        return phi(im, instruction);
    case LLVMAlloca:
    case LLVMLoad:
    case LLVMStore:
    case LLVMFence:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return sp_li_memory(im, instruction, opcode);
    case LLVMCall:
    case LLVMInvoke:
        return sp_li_call(im, instruction);
    case LLVMVAArg:
        return sp_li_va_arg(im, instruction);
    case LLVMLandingPad:
        return landing(im, instruction);
    case LLVMSwitch:
        return switch_on(im, instruction);
    case LLVMIndirectBr:
        return computed_jump(im, instruction);
    case LLVMRet:
    case LLVMResume:
        return end_with(im, opcode == LLVMRet ? SP_OP_RETURN : SP_OP_UNWIND,
                        LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL);
    case LLVMUnreachable:
        return end_with(im, SP_OP_UNREACHABLE, NULL);
    default:
        return sp_li_pure(im, instruction, opcode);
    }
}

// An instruction may become no op of its own, and a pure op cannot carry what is not modelled
// without hiding its meaning from the ops that it is made of. Both get an op to carry it.
static sp_value *with_metadata(sp_importer *im, LLVMValueRef instruction, sp_value *value,
                               bool is_own) {
    bool acts = is_own && (sp_has_trait(value, SP_TAKES_MEMORY | SP_ENDS_BLOCK | SP_KEPT) ||
                           value->op == SP_OP_PHI || value->op == SP_OP_LOCAL);
    sp_value stand_in = {.op = SP_OP_COPY};
    const char *unmodelled = sp_li_add_metadata(im, instruction, acts ? value : &stand_in);
    if (!acts)
        return sp_li_blur(im, value, unmodelled);
    sp_li_append(im, &value->unmodelled, unmodelled);
    return value;
}

static void import_instruction(sp_importer *im, LLVMValueRef instruction) {
    sp_function_import *f = im->f;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    uint32_t first_id = f->func->value_limit;
    sp_value *value = translate(im, instruction, opcode);
    bool is_own = value->id >= first_id && value == f->place.block->last;
    value = with_metadata(im, instruction, value, is_own);
    if (is_own && value->type->kind != SP_TYPE_VOID)
        value->name = name_of(im, instruction);
    if (value->type->kind != SP_TYPE_VOID)
        sp_li_put(&f->arena, &f->values, instruction, value);
    if (opcode == LLVMInvoke)
        end_with(im, SP_OP_CAUGHT, NULL);
    if (LLVMIsATerminatorInst(instruction))
        sp_li_add_loop_promises(im, instruction, f->place.block->last);
}

static void fill_phi(sp_importer *im, LLVMValueRef source) {
    for (unsigned i = 0; i < LLVMCountIncoming(source); i++)
        sp_li_block(im, LLVMGetIncomingBlock(source, i))->brings = LLVMGetIncomingValue(source, i);
    sp_value *value = sp_li_value(im, source);
    im->f->position = value->position;
    for (uint32_t i = 0; i < value->arg_count; i++)
        value->args[i] =
            sp_li_value(im, im->f->blocks_by_id[value->block->preds.at[i]->id]->brings);
}

// An assumption of unknown truth: it is the same on both sides, and no counterexample gets past it.
static void assume_hidden_fact(sp_importer *im, const char *fact) {
    sp_function_import *f = im->f;
    f->place = sp_ahead_of(f->constants_end);
    f->position = f->func->position;
    sp_value *holds = sp_li_emit(im, SP_OP_OPAQUE, sp_int_type(im->module, 1), 0, NULL);
    holds->text = fact;
    SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type, holds);
}

void sp_li_body(sp_importer *im, const sp_defined_lines *lines, const char *file) {
    sp_function_import *f = im->f;
    uint32_t instruction_count = 0;
    f->blocks_by_id = make_blocks(im, &instruction_count);
    bool lines_fit = lines->instructions.count == instruction_count;
    f->constants_end =
        sp_emit((sp_place){f->func->blocks.at[0], NULL}, SP_OP_UNDEF, &sp_void_type, 0, NULL);
    f->cfg = sp_cfg_of(&f->arena, f->func);
    for (uint32_t i = 0; i < f->cfg.count; i++) {
        const sp_block_import *entry = f->blocks_by_id[f->cfg.order[i]->id];
        f->place = (sp_place){entry->block, NULL};
        uint32_t number = entry->first;
        for (LLVMValueRef at = LLVMGetFirstInstruction(entry->source); at;
             at = LLVMGetNextInstruction(at), number++) {
            sp_position in_text = {file, lines_fit ? lines->instructions.at[number] : lines->line};
            f->position = sp_li_debug_position(im, at, in_text);
            import_instruction(im, at);
        }
    }
    for (uint32_t i = 0; i < f->phis.count; i++)
        (sp_li_moves_bytes(im, f->phis.at[i], LLVMPHI) ? sp_li_fill_byte_phi
                                                       : fill_phi)(im, f->phis.at[i]);
    if (sp_li_callers_may_be_known(im, f->source))
        assume_hidden_fact(im, SP_KNOWN_CALLERS);
    sp_unlink(f->constants_end);
}
