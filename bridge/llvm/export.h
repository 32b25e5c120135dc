// Writes our IR as LLVM's text. It needs no LLVM.
#ifndef SP_BRIDGE_LLVM_EXPORT_H
#define SP_BRIDGE_LLVM_EXPORT_H

#include <stdio.h>

#include "core/base/error.h"
#include "core/ir/ir.h"

enum { SP_LLVM_OLDEST = 16, SP_LLVM_NEWEST = 22 };

// `version` is the major version of the LLVM that will read the text: promises that it cannot
// spell are left out. Fails, having written nothing, on what LLVM's IR cannot express.
bool sp_llvm_export(FILE *out, const sp_module *module, uint32_t version, sp_error *error);
// A whole file with these functions, of one module, in place of the module's own.
bool sp_llvm_export_funcs(FILE *out, const sp_func *const *funcs, uint32_t count, uint32_t version,
                          sp_error *error);

#endif
