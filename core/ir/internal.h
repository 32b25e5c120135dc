// Functions that only their own module calls, as the importer marks them.
#ifndef SP_CORE_IR_INTERNAL_H
#define SP_CORE_IR_INTERNAL_H

#include "core/ir/ir.h"

// The `unmodelled` of a call whose callee's body the optimizer may have used.
#define SP_CALLEES_BODY "the callee's body"
// The text of an opaque condition that such a function assumes, where its callers may be known.
#define SP_KNOWN_CALLERS "what the callers of an internal function pass and use"

// NULL unless the op calls one that the module defines.
static inline const sp_func *sp_internal_callee(const sp_value *op) {
    const sp_global *callee =
        op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL ? op->args[0]->global : NULL;
    return callee && (callee->flags & SP_GLOBAL_INTERNAL)
               ? sp_module_func(op->block->func->module, callee->name)
               : NULL;
}

// Whether it is that condition or its assumption, which say nothing in a given caller.
static inline bool sp_is_about_callers(const sp_value *op) {
    const sp_value *condition = op->op == SP_OP_ASSUME ? op->args[0] : op;
    return condition->op == SP_OP_OPAQUE && sp_text_equal(condition->text, SP_KNOWN_CALLERS);
}

#endif
