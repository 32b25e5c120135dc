// Our IR has only bytes, where a front end writes typed locals and indexes, and some passes match
// only those. Each spelling here is imported as the ops that it came from.
#include "bridge/llvm/export/writer.h"

#include <inttypes.h>

// NULL for a use that any type allows.
static const sp_type *accessed_as(const sp_value *user, uint32_t operand) {
    if (user->op == SP_OP_LIFE_START || user->op == SP_OP_LIFE_END)
        return NULL;
    return operand                   ? &sp_void_type
           : user->op == SP_OP_LOAD  ? user->type
           : user->op == SP_OP_STORE ? user->args[1]->type
                                     : &sp_void_type;
}

static void note_use(sp_exporter *ex, const sp_value *user, uint32_t operand) {
    const sp_value *used = user->args[operand];
    ex->uses[used->id]++;
    const sp_type *type = used->op == SP_OP_LOCAL ? accessed_as(user, operand) : NULL;
    const sp_type **held = &ex->held[used->id];
    if (type)
        *held = !*held || sp_type_equal(*held, type) ? type : &sp_void_type;
}

void sp_le_survey(sp_exporter *ex, const sp_func *func) {
    ex->held = SP_NEW_ARRAY(&ex->arena, const sp_type *, func->value_limit);
    ex->uses = SP_NEW_ARRAY(&ex->arena, uint32_t, func->value_limit);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            for (uint32_t i = 0; i < value->arg_count; i++)
                note_use(ex, value, i);
}

const char *sp_le_local_type(sp_exporter *ex, const sp_value *local) {
    const sp_type *held = ex->held[local->id];
    bool fits = held && (sp_type_is_scalar(held) || held->kind == SP_TYPE_VECTOR) &&
                sp_le_stride(held) == local->aux;
    return fits ? sp_le_type(ex, held) : sp_le_text(ex, "[%" PRIu64 " x i8]", local->aux);
}

bool sp_le_is_scaled_index(const sp_exporter *ex, const sp_value *op) {
    enum { LARGEST_ELEMENT = 1 << 12 };
    const sp_value *address = op->next;
    if (op->op != SP_OP_MUL || op->name || op->unmodelled || ex->uses[op->id] != 1 ||
        address->op != SP_OP_PTRADD || address->args[1] != op || op->type->kind != SP_TYPE_INT ||
        op->args[1]->op != SP_OP_CONST || op->args[0]->op == SP_OP_CONST)
        return false;
    // Before LLVM 19 an address has no flag but `inbounds`.
    if (ex->version < 19 && address->flags && address->flags != (SP_INBOUNDS | SP_NUSW))
        return false;
    sp_u128 scale = sp_const_bits(op->args[1]);
    uint32_t implied = (address->flags & SP_NUW) | (address->flags & SP_NUSW ? SP_NSW : 0U);
    return scale > 1 && scale <= LARGEST_ELEMENT && op->type->bits > 16 && op->flags == implied;
}

const char *sp_le_indexed(sp_exporter *ex, const sp_value *ptradd) {
    const sp_value *index = ptradd->args[1];
    uint32_t scale = 1;
    if (sp_le_is_scaled_index(ex, index)) {
        scale = (uint32_t)sp_const_bits(index->args[1]);
        index = index->args[0];
    }
    const char *element = scale <= 8 && !(scale & (scale - 1)) ? sp_le_text(ex, "i%u", 8 * scale)
                                                               : sp_le_text(ex, "[%u x i8]", scale);
    const char *base = sp_le_typed(ex, ptradd->args[0]);
    return sp_le_text(ex, "%s, %s, %s", element, base, sp_le_typed(ex, index));
}

// Other machines have rules of their own for address spaces and calls.
const char *sp_le_triple(const sp_module *module) {
    static const char machines[] = " x86_64 i386 i686 aarch64 aarch64_be arm64 armv7 armebv7"
                                   " powerpc powerpc64 powerpc64le riscv32 riscv64 s390x ";
    const char *triple = module->triple;
    return triple && sp_among_words(machines, triple, strcspn(triple, "-")) &&
                   !strstr(triple, "windows")
               ? triple
               : NULL;
}
