#include "bridge/compiler.h"

const sp_compiler *const sp_compilers[] = {
#define SP_COMPILER(name) &sp_##name##_compiler,
#include "bridge/compilers.def"
#undef SP_COMPILER
    NULL};
