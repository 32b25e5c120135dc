// Calls of unknown functions stand for the bounds checks, retains and releases that are left. The
// real op is one way for such a callee to act, so what holds for every callee holds for it. Each
// call is an event, and is given the same pointer on both sides. So counts move in step.
#include "verify/derived/steps.h"

#define CALLEE(text) {.name = text, .flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL, .align = 1}

enum { BOUNDS, OBJECT, RETAIN, RELEASE, UNOWNED, KEEP, CALLEE_COUNT };
static const sp_global callees[] = {CALLEE("<boundscheck>"), CALLEE("<local>"),
                                    CALLEE("<ref.retain>"),  CALLEE("<ref.release>"),
                                    CALLEE("<ref.unowned>"), CALLEE("<keepalive>")};

enum {
    RETURNS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
    ONLY_HIDDEN = (SP_FN_NO_READ | SP_FN_NO_WRITE) & ~(SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN)
};
static const sp_effects keeps_books = {.flags = RETURNS | ONLY_HIDDEN | SP_FN_NOFREE},
                        may_free = {.flags = RETURNS};

static sp_value *call(sp_place place, uint32_t callee, const sp_type *result, uint32_t count,
                      sp_value *const *operands) {
    sp_func *func = place.block->func;
    const sp_type *pointer =
        sp_type_scalar(&func->arena, SP_TYPE_PTR, func->module->pointer_bits, 0);
    sp_value *address = sp_emit(place, SP_OP_GLOBAL, pointer, 0, NULL);
    address->global = &callees[callee];
    sp_value *made = sp_emit(place, SP_OP_CALL, result ? result : pointer, count + 1, NULL);
    made->args[0] = address;
    for (uint32_t i = 0; i < count; i++)
        made->args[i + 1] = operands[i];
    made->effects = callee == RELEASE ? &may_free : &keeps_books;
    return made;
}

// The callee gives null where the op would panic.
static void replace(sp_value *op, uint32_t callee) {
    bool may_panic = callee == BOUNDS || callee == UNOWNED;
    sp_place place = sp_ahead_of(op);
    sp_value *answer =
        call(place, callee, may_panic ? NULL : &sp_void_type, op->arg_count, op->args);
    if (may_panic)
        SP_EMIT(place, SP_OP_NILCHECK, answer->type, answer);
    sp_unlink(op);
}

// The provers let locals of different sizes stand for each other, but a check can tell them apart.
static void announce(sp_value *local) {
    sp_func *func = local->block->func;
    sp_place place = sp_ahead_of(local->next);
    sp_value *size =
        sp_emit(place, SP_OP_CONST, sp_type_scalar(&func->arena, SP_TYPE_INT, 64, 0), 0, NULL);
    size->words = &local->aux;
    call(place, OBJECT, &sp_void_type, 2 + local->arg_count,
         (sp_value *[]){local, size, local->arg_count ? local->args[0] : NULL});
}

static void replace_all(sp_func *func, bool has_checks, bool has_counts) {
    const uint32_t *uses = sp_derived_uses(func);
    SP_EACH_OP(op, func) {
        if (op->op == SP_OP_LOCAL && has_checks && uses[op->id])
            announce(op);
        else if (op->unmodelled)
            continue;
        else if (op->op == SP_OP_BOUNDSCHECK)
            replace(op, BOUNDS);
        else if (op->op >= SP_OP_REF_RETAIN && op->op <= SP_OP_REF_UNOWNED)
            replace(op, RETAIN + op->op - SP_OP_REF_RETAIN);
        else if (op->op == SP_OP_KEEPALIVE && has_counts && op->args[0]->type->kind == SP_TYPE_PTR)
            replace(op, KEEP);
    }
    // A callee inherits these, and would then be no event.
    func->effects.flags &= ~(uint32_t)(SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN);
    sp_thread_memory(func);
}

bool sp_use_stand_ins(sp_func *before, sp_func *after) {
    for (uint32_t i = 0; i < CALLEE_COUNT; i++)
        if (sp_module_global(before->module, callees[i].name) ||
            sp_module_global(after->module, callees[i].name))
            return false;
    if (!sp_effects_imply(&before->effects, &after->effects))
        return false;
    bool has_checks =
        sp_derived_has(before, SP_OP_BOUNDSCHECK) || sp_derived_has(after, SP_OP_BOUNDSCHECK);
    bool has_counts = sp_derived_counts(before) || sp_derived_counts(after);
    replace_all(before, has_checks, has_counts);
    replace_all(after, has_checks, has_counts);
    return true;
}
