// Forms that a valid function need not have, and that a late pass promises to leave it in. These
// checks share no code with how the passes get there.
#ifndef SP_CORE_IR_FORMS_H
#define SP_CORE_IR_FORMS_H

#include "core/base/error.h"
#include "core/ir/ir.h"

// The error gives the position of the op that breaks the form.
typedef bool sp_form(const sp_func *func, sp_error *error);

// Nothing overwrites the flags between a comparison and a branch or select on it.
sp_form sp_keeps_one_flags_value;
// No cycle avoids every yield check, and each check yields when that is due.
sp_form sp_yields_in_every_loop;
// No load, store or update is atomic or volatile, but for intrinsics.
sp_form sp_has_only_intrinsics;
// Each access follows a check of exactly its bytes.
sp_form sp_checks_every_access;

// The machine has one flags register. A scalar comparison leaves its result there, where a branch
// or a select reads it. Any other use takes a copy that was made at once.
static inline bool sp_is_flags_value(const sp_value *value) {
    return (value->op == SP_OP_CMP || value->op == SP_OP_OVERFLOWS) &&
           value->type->kind == SP_TYPE_INT && !value->unmodelled;
}

static inline bool sp_reads_flags(const sp_value *value) {
    return (value->op == SP_OP_BRANCH || value->op == SP_OP_SELECT) &&
           sp_is_flags_value(value->args[0]);
}

// All but the ops that only move data do, as on x86.
bool sp_overwrites_flags(const sp_value *value);

#endif
