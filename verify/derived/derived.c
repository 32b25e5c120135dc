// First come the steps that keep the meaning, then those that settle a difference, and last the
// stand-ins for whatever is left.
#include "core/ir/accesses.h"
#include "core/ir/validate.h"
#include "verify/derived/steps.h"
#include "verify/identity.h"

bool sp_has_derived_ops(const sp_func *func) {
    SP_EACH_OP(op, func)
        if (sp_has_trait(op, SP_DERIVED))
            return true;
    return false;
}

bool sp_derived_has(const sp_func *func, sp_op op) {
    SP_EACH_OP(value, func)
        if (value->op == op)
            return true;
    return false;
}

uint32_t *sp_derived_uses(sp_func *func) {
    uint32_t *uses = SP_NEW_ARRAY(&func->arena, uint32_t, func->value_limit);
    SP_EACH_OP(op, func)
        for (uint32_t i = 0; i < op->arg_count && op->type->kind != SP_TYPE_MEMORY; i++)
            uses[op->args[i]->id]++;
    return uses;
}

// Only what cannot be undefined goes, so after may lose it too.
void sp_derived_drop_unused(sp_func *func) {
    const uint32_t matters = SP_TRAPS | SP_KEPT | SP_TAKES_MEMORY | SP_ENDS_BLOCK;
    uint32_t *uses = sp_derived_uses(func);
    for (uint32_t b = func->blocks.count; b--;) {
        SP_EACH_VALUE_BACKWARDS(op, func->blocks.at[b]) {
            if (uses[op->id] || sp_has_trait(op, matters) || op->unmodelled || op->attrs ||
                op->op == SP_OP_LOCAL || op->type->kind == SP_TYPE_MEMORY)
                continue;
            for (uint32_t i = 0; i < op->arg_count; i++)
                uses[op->args[i]->id]--;
            sp_unlink(op);
        }
    }
}

// A float is a bit pattern, so an access of its integer is the same event.
static void access_as_integer(sp_value *access) {
    sp_func *func = access->block->func;
    const sp_type *real = sp_accessed_type(access);
    const sp_type *integer = sp_type_scalar(&func->arena, SP_TYPE_INT, real->bits, 0);
    if (access->arg_count > 1)
        access->args[1] = SP_EMIT(sp_ahead_of(access), SP_OP_BITCAST, integer, access->args[1]);
    if (access->type->kind == SP_TYPE_VOID)
        return;
    sp_value *moved =
        sp_emit(sp_ahead_of(access), access->op, integer, access->arg_count, access->args);
    moved->flags = access->flags;
    moved->align = access->align;
    moved->ordering = access->ordering;
    moved->attrs = access->attrs;
    moved->tags = access->tags;
    moved->text = access->text;
    sp_become_copy(access, moved);
    access->op = SP_OP_BITCAST;
}

static bool moves_float(const sp_value *op) {
    bool moves = op->op == SP_OP_LOAD || op->op == SP_OP_STORE ||
                 (op->op == SP_OP_RMW && sp_text_equal(op->text, "xchg"));
    return moves && (op->ordering || (op->flags & SP_VOLATILE)) && !op->unmodelled &&
           !sp_result_attrs(op)->unmodelled && sp_accessed_type(op)->kind == SP_TYPE_FLOAT;
}

static void restate_intrinsics(sp_func *func) {
    SP_EACH_OP(op, func) {
        if (sp_is_intrinsic(op))
            sp_make_plain(op);
        else if (moves_float(op))
            access_as_integer(op);
    }
}

static bool checks_for(const sp_value *check, const sp_value *access) {
    sp_extent extents[SP_MOST_EXTENTS];
    for (uint32_t i = sp_extents_of(access, extents); i--;)
        if (sp_can_be_checked(access) && sp_checks_extent(check, access, &extents[i]))
            return true;
    return false;
}

// If after is defined without a check, then so is the access right behind it, and the check passes.
// Which checks before has too is guessed from their ids: a poor guess only loses the proof.
static void drop_new_checks(const sp_func *before, sp_func *after) {
    bool *is_old = SP_NEW_ARRAY(&after->arena, bool, after->value_limit);
    SP_EACH_OP(op, before) {
        if (op->op == SP_OP_BOUNDSCHECK && before->module != after->module)
            return;
        if (op->op == SP_OP_BOUNDSCHECK && op->id < after->value_limit)
            is_old[op->id] = true;
    }
    SP_EACH_BLOCK(block, after) {
        const sp_value *next = block->last;
        SP_EACH_VALUE_BACKWARDS(op, block) {
            if (op->op == SP_OP_BOUNDSCHECK && !is_old[op->id] && checks_for(op, next))
                sp_unlink(op);
            else if (sp_has_trait(op, SP_TAKES_MEMORY) || op->unmodelled)
                next = op;
        }
    }
}

static void tidy(sp_func *func) {
    sp_derived_drop_unused(func);
    sp_thread_memory(func);
}

static bool has_casts(const sp_func *before, const sp_func *after) {
    return sp_derived_has(before, SP_OP_SPACECAST) || sp_derived_has(after, SP_OP_SPACECAST);
}

static void restate_exactly(sp_func *const funcs[2]) {
    bool mixes_spaces = has_casts(funcs[0], funcs[1]);
    drop_new_checks(funcs[0], funcs[1]);
    for (int side = 0; side < 2; side++) {
        restate_intrinsics(funcs[side]);
        sp_restate_yields(funcs[side]);
        if (mixes_spaces)
            sp_restate_spaces(funcs[side]);
        tidy(funcs[side]);
    }
    bool has_counts = sp_derived_counts(funcs[0]) || sp_derived_counts(funcs[1]);
    for (int side = 1; has_counts && side >= 0; side--) {
        sp_drop_idle_counts(funcs[side], side ? NULL : funcs[1]);
        tidy(funcs[side]);
    }
}

static bool is_ready(const sp_func *func) {
    return !sp_has_derived_ops(func) && sp_validate(func, &(sp_error){0});
}

sp_restated sp_restate(sp_solver *solver, const sp_query *settings, const sp_func *before,
                       const sp_func *after) {
    if (sp_spaces_handed_on(before) != sp_spaces_handed_on(after))
        return (sp_restated){.obstacle = "a pointer is handed on in another address space"};
    if (after->null_is_valid && has_casts(before, after))
        return (sp_restated){.obstacle = "not modelled: a collected pointer where null is valid"};
    sp_restated out = {.before = sp_func_clone(before), .after = sp_func_clone(after)};
    restate_exactly((sp_func *[]){out.before, out.after});
    out.proved = sp_identical(out.before, out.after) ||
                 ((sp_derived_counts(out.before) || sp_derived_counts(out.after)) &&
                  sp_counts_agree(solver, settings, out.before, out.after));
    if (out.proved)
        return out;
    out.has_stand_ins = sp_has_derived_ops(out.before) || sp_has_derived_ops(out.after);
    if (out.has_stand_ins && !sp_use_stand_ins(out.before, out.after))
        out.obstacle = "the function's attributes have changed";
    else if (!is_ready(out.before) || !is_ready(out.after))
        out.obstacle = "not modelled: this use of a collected pointer, a yield or a count";
    if (out.obstacle)
        sp_restated_free(&out);
    return out;
}

void sp_restated_free(sp_restated *restated) {
    sp_func_free(restated->before);
    sp_func_free(restated->after);
    restated->before = restated->after = NULL;
}
