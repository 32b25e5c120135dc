// What single passes take for granted, beyond what GIMPLE says.
#ifndef SP_BRIDGE_GCC_HABITS_H
#define SP_BRIDGE_GCC_HABITS_H

#include <stdbool.h>

typedef enum sp_gcc_habit {
    SP_GCC_LOADS_ANY_TYPE,
    SP_GCC_COPIES_ANY_TYPE,
    SP_GCC_STORES_BOOLS_BACK,
    SP_GCC_HOISTS_OVERFLOW,
    SP_GCC_WORKS_OUT_TEXT,
    SP_GCC_KNOWS_CALLERS,
    SP_GCC_LOADS_NEIGHBOURS,
    SP_GCC_HABITS
} sp_gcc_habit;

// `pass` may be NULL.
bool sp_gcc_has_habit(const char *pass, sp_gcc_habit habit);

#endif
