// Finds programs on PATH.
#ifndef SP_BRIDGE_SYSTEM_PATH_H
#define SP_BRIDGE_SYSTEM_PATH_H

#include "bridge/system/disk.h"

// The file that this name or path would run, with its links resolved. NULL where there is none.
const char *sp_find_program(sp_arena *arena, const char *program);
// The first of the programs that can be run, or NULL. Any may be NULL.
const char *sp_first_program(sp_arena *arena, const char *const *programs, size_t count);
#define SP_FIRST_PROGRAM(arena, ...)                                                               \
    sp_first_program(arena, (const char *[]){__VA_ARGS__},                                         \
                     SP_COUNT_OF(((const char *[]){__VA_ARGS__})))
// The path of each program whose name fits the extended pattern. No two are the same file.
sp_names sp_programs_like(sp_arena *arena, const char *pattern);

#endif
