// The GIMPLE that a GCC's passes leave, for the benchmarks that take it apart.
#ifndef SP_TESTS_SUPPORT_GIMPLE_H
#define SP_TESTS_SUPPORT_GIMPLE_H

#include "bridge/gcc/dump.h"
#include "bridge/gcc/target/toolchain.h"

// That of STOREPROOF_GCC, or else `gcc`. It watches these passes. Where it has no headers for
// plugins, the process says that it is skipped, and ends.
sp_gcc gimple_compiler(sp_arena *arena, sp_gcc_passes passes);
// The options that add its runs to the log, and leave out the back end.
sp_words gimple_options(sp_arena *arena, const sp_gcc *gcc, FILE *log);
// Ends the process where the log cannot be read.
const sp_gcc_node *gimple_pair(sp_arena *arena, const sp_gcc_run *run);
_Noreturn void gimple_give_up(const char *what, const char *why);

#endif
