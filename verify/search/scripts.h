// Writes what a kernel has shown as SMT-LIB.
#ifndef SP_VERIFY_SEARCH_SCRIPTS_H
#define SP_VERIFY_SEARCH_SCRIPTS_H

#include "verify/kernel/kernel.h"
#include "verify/search/search.h"

// The kernel has a transcript, and has ended its attempt. A proof that cannot be written whole is
// withdrawn.
void sp_s_write_scripts(kernel *k, sp_scripts *to, sp_proof *proof);

#endif
