// The `.ssa` text form, which docs/ir.md describes. Printing and parsing round-trip.
#ifndef SP_CORE_TEXT_TEXT_H
#define SP_CORE_TEXT_TEXT_H

#include <stdio.h>

#include "core/base/error.h"
#include "core/ir/ir.h"

enum { SP_TEXT_VERSION = 1, SP_MAX_NESTING = 256 };

// Returns a module whose functions are all valid, or NULL. `file` names the text in errors.
sp_module *sp_parse(const char *file, const char *text, size_t size, sp_error *error);

// These leave out the memory states, which follow from the order of the ops, and write unnamed
// constants where they are used.
void sp_print_module(FILE *out, const sp_module *module);
// A whole file with these functions, of one module, in place of the module's own.
void sp_print_funcs(FILE *out, const sp_func *const *funcs, uint32_t count);
// A whole file that holds the function under this name. The caller frees it.
char *sp_func_text_as(const sp_func *func, const char *name);
// As sp_print_module, with every memory state named.
void sp_print_module_with_memory(FILE *out, const sp_module *module);
void sp_print_type(FILE *out, const sp_type *type);

#endif
