// The validity check: types, SSA form and the memory chain. Everything else relies on it.
#ifndef SP_CORE_IR_VALIDATE_H
#define SP_CORE_IR_VALIDATE_H

#include "core/base/error.h"
#include "core/ir/ir.h"

// The error gives the position of the value at fault.
bool sp_validate(const sp_func *func, sp_error *error);

// What is wrong with the op's types, flags and attributes, or NULL. Its operands must be set.
const char *sp_op_fault(const sp_value *value);
// The same for the attributes of a value of this type.
const char *sp_attrs_fault(const sp_attrs *attrs, const sp_type *type);

// The operand's letter in ops.def, or 0 where the op cannot have so many.
char sp_operand_letter(sp_op op, uint32_t operand);
// How many successors the block of an op with this many operands must have.
uint32_t sp_succ_count(sp_op op, uint32_t arg_count);

#endif
