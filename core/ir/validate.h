// The validity check: types, SSA form and the memory chain. Everything else relies on it.
#ifndef SP_CORE_IR_VALIDATE_H
#define SP_CORE_IR_VALIDATE_H

#include "core/base/error.h"
#include "core/ir/ir.h"

// The error gives the position of the value at fault.
bool sp_validate(const sp_func *func, sp_error *error);

#endif
