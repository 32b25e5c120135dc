// The collected address spaces are views of the plain one, so their pointers are restated as plain
// ones, and casts as copies. A phi and its plain twin then compute the same, and become one.
#include "core/ir/spaces.h"
#include "core/ir/compare.h"
#include "verify/derived/steps.h"

enum { MOST_PAIRS = 64, MOST_PHIS_COMPARED = 32, LONGEST_COPY_CHAIN = 64 };

static const sp_type *plain_type(sp_func *func, const sp_type *type) {
    bool is_view = type->kind == SP_TYPE_PTR && sp_is_collected_space(type->space) &&
                   type->bits == func->module->pointer_bits;
    return is_view ? sp_type_scalar(&func->arena, SP_TYPE_PTR, type->bits, 0) : type;
}

static const sp_value *uncopied(const sp_value *value) {
    for (int i = 0; i < LONGEST_COPY_CHAIN && value->op == SP_OP_COPY && !value->unmodelled; i++)
        value = value->args[0];
    return value;
}

typedef struct assumptions {
    const sp_value *pairs[MOST_PAIRS][2];
    uint32_t count;
} assumptions;

// By induction over a run: a pair that is met again was equal when it was last computed.
static bool are_equal(assumptions *assumed, const sp_value *a, const sp_value *b) {
    a = uncopied(a);
    b = uncopied(b);
    for (uint32_t i = 0; i < assumed->count; i++)
        if (assumed->pairs[i][0] == a && assumed->pairs[i][1] == b)
            return true;
    bool follows_operands = a->op == SP_OP_PHI || a->op == SP_OP_PTRADD || a->op == SP_OP_SELECT;
    if (a == b || !follows_operands || a->unmodelled || a->block != b->block ||
        a->flags != b->flags || !sp_same_operation(a, b) || assumed->count == MOST_PAIRS)
        return a == b;
    assumed->pairs[assumed->count][0] = a;
    assumed->pairs[assumed->count++][1] = b;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (!are_equal(assumed, a->args[i], b->args[i]))
            return false;
    return true;
}

static void merge_with_twin(sp_value *phi, sp_value *body) {
    sp_value *twin = phi->prev;
    for (int tried = 0; twin && tried < MOST_PHIS_COMPARED; twin = twin->prev, tried++) {
        assumptions assumed;
        assumed.count = 0;
        if (!are_equal(&assumed, twin, phi))
            continue;
        sp_unlink(phi);
        sp_insert(sp_ahead_of(body), phi);
        sp_become_copy(phi, twin);
        return;
    }
}

uint64_t sp_spaces_handed_on(const sp_func *func) {
    uint64_t hash = 0;
    SP_EACH_OP(op, func) {
        for (uint32_t i = 0; (op->op == SP_OP_CALL || !op->next) && i <= op->arg_count; i++) {
            const sp_type *type = i < op->arg_count ? op->args[i]->type : op->type;
            if (type->kind == SP_TYPE_PTR && sp_is_collected_space(type->space))
                hash = sp_hash_mix(sp_hash_mix(hash, i), type->space);
        }
    }
    return hash;
}

void sp_restate_spaces(sp_func *func) {
    func->result = plain_type(func, func->result);
    for (uint32_t i = 0; i < func->params.count; i++)
        func->params.at[i]->type = plain_type(func, func->params.at[i]->type);
    SP_EACH_OP(op, func) {
        op->type = plain_type(func, op->type);
        op->op = op->op == SP_OP_SPACECAST && !op->unmodelled ? SP_OP_COPY : op->op;
    }
    SP_EACH_BLOCK(block, func) {
        sp_value *body = block->first;
        while (body->op == SP_OP_PHI)
            body = body->next;
        SP_EACH_VALUE(phi, block)
            if (phi->op == SP_OP_PHI && phi->type->kind == SP_TYPE_PTR)
                merge_with_twin(phi, body);
    }
}
