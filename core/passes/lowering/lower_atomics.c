// lower-atomics: turns each atomic or volatile load, store and update into the intrinsic of its
// width, with its ordering. A float travels as an integer. A pointer stays one, since an integer
// would lose its object. An access that no intrinsic can do is an error in the input.
#include <inttypes.h>

#include "core/base/format.h"
#include "core/ir/intrinsics.h"
#include "core/passes/run.h"

enum { USE_INTRINSIC };
const char *const sp_lower_atomics_rule_names[] = {"use-intrinsic", NULL};

// SP_OP_COUNT where the op needs none.
static sp_op intrinsic_for(const sp_value *access) {
    static const sp_op intrinsics[] = {SP_OP_ATOMIC_LOAD, SP_OP_ATOMIC_STORE, SP_OP_ATOMIC_RMW,
                                       SP_OP_ATOMIC_CAS};
    bool is_special = access->ordering || (access->flags & SP_VOLATILE);
    for (size_t i = 0; is_special && i < SP_COUNT_OF(intrinsics); i++)
        if (sp_plain_op(intrinsics[i]) == access->op)
            return intrinsics[i];
    return SP_OP_COUNT;
}

static const char *obstacle(sp_arena *arena, const sp_value *access) {
    const sp_type *type = sp_accessed_type(access);
    uint64_t align = access->align ? access->align : 1;
    if (!sp_type_is_scalar(type))
        return "it is not of a scalar";
    if (!sp_fits_intrinsic(type))
        return sp_format(arena, "its size is %u bits, and not 8, 16, 32 or 64", type->bits);
    if (align < type->size)
        return sp_format(arena, "its alignment is %" PRIu64 ", and its size %" PRIu64, align,
                         type->size);
    bool computes = access->op == SP_OP_CMPXCHG ||
                    (access->op == SP_OP_RMW && !sp_text_equal(access->text, "xchg"));
    return computes && type->kind == SP_TYPE_FLOAT ? "it computes on a float" : NULL;
}

static bool refuses(sp_run *run, const sp_value *access) {
    const char *why = obstacle(&run->arena, access);
    if (why)
        sp_make_remark(run,
                       (sp_remark){.value = access,
                                   .text = sp_format(&run->arena, "the %s %s has no intrinsic: %s",
                                                     access->ordering ? "atomic" : "volatile",
                                                     sp_ops[access->op].name, why),
                                   .refuses = true});
    return why != NULL;
}

static const sp_type *integer_for(const sp_value *access, const sp_type *real) {
    return sp_int_type(access->block->func->module, real->bits);
}

// The access's uses go to a cast of its result.
static void give_integer(sp_value *access, sp_value **casts) {
    const sp_type *real = access->type;
    access->type = integer_for(access, real);
    access->attrs = NULL;
    casts[access->id] = SP_EMIT(sp_ahead_of(access->next), SP_OP_BITCAST, real, access);
    casts[access->id]->position = access->position;
}

static void lower(sp_run *run, sp_value *access) {
    sp_value *stored = access->arg_count > 1 ? access->args[1] : NULL;
    sp_touch(run, access);
    if (stored && stored->type->kind == SP_TYPE_FLOAT)
        access->args[1] =
            SP_EMIT(sp_ahead_of(access), SP_OP_BITCAST, integer_for(access, stored->type), stored);
    access->op = intrinsic_for(access);
    access->align = 0;
}

static void use_casts(sp_func *func, sp_value *const *casts, uint32_t limit) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(user, block) {
            for (uint32_t i = 0; i < user->arg_count && user->type->kind != SP_TYPE_MEMORY; i++) {
                sp_value *cast = user->args[i]->id < limit ? casts[user->args[i]->id] : NULL;
                user->args[i] = cast && cast != user ? cast : user->args[i];
            }
        }
    }
}

void sp_run_lower_atomics(sp_run *run) {
    uint32_t limit = run->func->value_limit;
    SP_VEC(sp_value *) accesses = {0};
    bool refused = false;
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            if (intrinsic_for(value) == SP_OP_COUNT)
                continue;
            SP_PUSH(&run->arena, accesses, value);
            refused |= refuses(run, value);
        }
    }
    if (refused)
        return;
    run->leaves = sp_has_only_intrinsics;
    sp_value **casts = SP_NEW_ARRAY(&run->arena, sp_value *, limit);
    for (uint32_t i = 0; i < accesses.count; i++)
        lower(run, accesses.at[i]);
    // Results change type only now, as one may be another's operand.
    for (uint32_t i = 0; i < accesses.count; i++)
        if (accesses.at[i]->type->kind == SP_TYPE_FLOAT)
            give_integer(accesses.at[i], casts);
    use_casts(run->func, casts, limit);
    sp_rewrote_order(run, USE_INTRINSIC);
}
