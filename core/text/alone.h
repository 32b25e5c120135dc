// A function apart from the rest of its module.
#ifndef SP_CORE_TEXT_ALONE_H
#define SP_CORE_TEXT_ALONE_H

#include "core/ir/ir.h"

// As sp_func_text_as, with only the globals that the function reaches. The caller frees it.
char *sp_func_text_alone(const sp_func *func, const char *name);

#endif
