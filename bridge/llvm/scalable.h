// A module with scalable vectors means, for each value of `vscale`, a module with fixed ones. This
// writes the text of that, and needs no LLVM.
#ifndef SP_BRIDGE_LLVM_SCALABLE_H
#define SP_BRIDGE_LLVM_SCALABLE_H

#include <stdint.h>

// How the types start.
#define SP_LLVM_SCALABLE "<vscale x "

// The caller frees it. Its lines are those of `text`.
char *sp_llvm_fix_vscale(const char *text, uint32_t vscale);

#endif
