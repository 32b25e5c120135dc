#include <stdlib.h>
#include <string.h>

#include "core/ir/ir.h"

sp_module *sp_module_new(sp_dialect dialect, bool big_endian, uint32_t pointer_bits) {
    sp_arena arena = {0};
    sp_module *module = SP_NEW(&arena, sp_module);
    *module = (sp_module){
        .arena = arena, .dialect = dialect, .big_endian = big_endian, .pointer_bits = pointer_bits};
    return module;
}

void sp_module_free(sp_module *module) {
    if (!module)
        return;
    for (uint32_t i = 0; i < module->funcs.count; i++)
        sp_arena_free(&module->funcs.at[i]->arena);
    sp_arena arena = module->arena;
    sp_arena_free(&arena);
}

sp_global *sp_module_add_global(sp_module *module, const char *name, uint64_t size,
                                uint64_t align) {
    sp_global *global = SP_NEW(&module->arena, sp_global);
    *global = (sp_global){.name = sp_strdup(&module->arena, name), .size = size, .align = align};
    SP_PUSH(&module->arena, module->globals, global);
    *sp_map_slot(&module->arena, &module->globals_by_name, name, strlen(name)) = global;
    return global;
}

sp_func *sp_module_add_func(sp_module *module, const char *name, const sp_type *result) {
    sp_func *func = SP_NEW(&module->arena, sp_func);
    *func = (sp_func){.module = module, .name = sp_strdup(&module->arena, name), .result = result};
    SP_PUSH(&module->arena, module->funcs, func);
    *sp_map_slot(&module->arena, &module->funcs_by_name, name, strlen(name)) = func;
    return func;
}

sp_global *sp_module_global(const sp_module *module, const char *name) {
    return sp_map_get(&module->globals_by_name, name, strlen(name));
}

sp_func *sp_module_func(const sp_module *module, const char *name) {
    return sp_map_get(&module->funcs_by_name, name, strlen(name));
}

const sp_type *sp_scalar_type(sp_module *module, sp_type_kind kind, uint32_t bits, uint32_t space) {
    uint32_t key[] = {kind, bits, space};
    void **slot = sp_map_slot(&module->arena, &module->scalar_types, key, sizeof key);
    if (!*slot)
        *slot = (void *)sp_type_scalar(&module->arena, kind, bits, space);
    return *slot;
}

const sp_type *sp_int_type(sp_module *module, uint32_t bits) {
    return sp_scalar_type(module, SP_TYPE_INT, bits, 0);
}

const sp_type *sp_ptr_type(sp_module *module) {
    return sp_scalar_type(module, SP_TYPE_PTR, module->pointer_bits, 0);
}

static bool may_bear_module_fact(const sp_value *op) {
    if (op->op == SP_OP_GLOBAL)
        return (op->global->flags & SP_GLOBAL_MODULE_FACTS) ||
               (op->global->contents && op->global->contents->relocation_count);
    return (op->op == SP_OP_CALL && op->unmodelled) || (op->op == SP_OP_OPAQUE && !op->arg_count);
}

bool sp_rests_on_module(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (may_bear_module_fact(op))
                return true;
    return false;
}
