// The table of instructions, and what all users of a function ask of it.
#include "core/machine/machine.h"

#include <stdlib.h>
#include <string.h>

const sp_mach_op_info sp_mach_ops[SP_MACH_OP_COUNT] = {
#define SP_INSTRUCTION(name, ...) {__VA_ARGS__},
#include "core/machine/instructions.def"
#undef SP_INSTRUCTION
};

const char *const sp_condition_names[] = {"eq",  "ne",  "ult", "ule", "ugt", "uge",
                                          "slt", "sle", "sgt", "sge", NULL};

bool sp_has_operand(const sp_instr *instr, char letter) {
    return strchr(sp_mach_ops[instr->op].operands, letter) != NULL;
}

uint32_t sp_access_size(const sp_instr *instr) {
    if (sp_instr_is(instr, SP_I_BLOCK))
        return instr->count;
    return instr->bits / 8U * (sp_instr_is(instr, SP_I_STEPS) ? 1 : instr->count);
}

int64_t sp_displacement(const sp_mach_func *func, sp_address address) {
    int64_t origin = address.base == SP_NO_REG ? func->slots.at[address.slot].offset : 0;
    return origin + address.displacement;
}

bool sp_fits_slot(const sp_mach_func *func, sp_address address, uint32_t size, uint32_t align) {
    const sp_slot *slot = &func->slots.at[address.slot];
    return address.displacement >= 0 && (int64_t)address.displacement + size <= slot->size &&
           align <= slot->align && (!align || (uint32_t)address.displacement % align == 0);
}

uint16_t sp_add_slot(sp_arena *arena, sp_mach_func *func, sp_slot slot) {
    sp_frame *frame = &func->frames[slot.shared];
    uint64_t offset = (frame->size + slot.align - 1) / slot.align * slot.align;
    slot.offset = (uint32_t)offset;
    *frame = (sp_frame){offset + slot.size, slot.align > frame->align ? slot.align : frame->align};
    SP_PUSH(arena, func->slots, slot);
    return (uint16_t)(func->slots.count - 1);
}

uint32_t sp_add_label(sp_arena *arena, sp_mach_func *func, const char *name) {
    SP_PUSH(arena, func->labels, name);
    return func->labels.count - 1;
}

uint32_t *sp_label_places(sp_arena *arena, const sp_mach_func *func) {
    uint32_t *places = SP_NEW_ARRAY(arena, uint32_t, func->labels.count);
    for (uint32_t i = 0; i < func->code.count; i++)
        if (func->code.at[i].op == SP_M_LABEL)
            places[func->code.at[i].label] = i;
    return places;
}

sp_mach_func sp_mach_copy(sp_arena *arena, const sp_mach_func *func) {
    sp_mach_func copy = *func;
    copy.code.at = sp_memdup(arena, func->code.at, func->code.count * sizeof(sp_instr));
    copy.code.capacity = copy.code.count;
    return copy;
}

void sp_drop_nops(sp_mach_func *func) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < func->code.count; i++)
        if (func->code.at[i].op != SP_M_NOP)
            func->code.at[kept++] = func->code.at[i];
    func->code.count = kept;
}

uint32_t sp_instruction_count(const sp_mach_func *func) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < func->code.count; i++)
        count += func->code.at[i].op > SP_M_LABEL;
    return count;
}

sp_mach_func *sp_mach_func_named(const sp_mach_module *module, const char *name) {
    return sp_map_get(&module->funcs_by_name, name, strlen(name));
}

void sp_mach_module_free(sp_mach_module *module) {
    if (!module)
        return;
    sp_arena arena = module->arena;
    sp_arena_free(&arena);
}
