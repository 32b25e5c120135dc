// Writes a scene as a program in C: a caller, the callees, and the globals that the function uses.
// The program prints the scene's sight, or where it has none, the events and the way out.
#ifndef SP_BRIDGE_LLVM_STAGE_CALLER_H
#define SP_BRIDGE_LLVM_STAGE_CALLER_H

#include "verify/concrete/scene.h"

// Compiled code is to call this at each volatile access: after a store, and ahead of any other. Its
// i32 is the index in SP_VOLATILE_KINDS.
#define SP_VOLATILE_HOOK "storeproof_volatile"
#define SP_VOLATILE_KINDS {"load", "store", "access"}

// And this, with a local and its size, where the life of that starts.
#define SP_LIFE_HOOK "storeproof_soil"

// For a program that is to run on guarded memory, with `stage.c` in the place of a
// C library. Its objects lie at the scene's addresses.
typedef struct sp_staging {
    const char *setup, *check; // statements ahead of the call, and behind it
} sp_staging;

typedef struct sp_caller {
    const char *obstacle; // or NULL, and then:
    const char *text;
    const char *glue; // in LLVM's IR, for what C cannot say; or NULL
    const char *expected;
    bool hooks_volatile, hooks_lives;
    bool keeps_calls; // one that only reads does not return
    bool needs_cxx_library;
} sp_caller;

// The scene has at most one sight, and no stop past it matters. `staging` may be NULL.
sp_caller sp_write_caller(sp_arena *arena, const sp_scene *scene, const sp_staging *staging);
// The pointer as an expression of that program.
const char *sp_caller_pointer(sp_arena *arena, const sp_scene *scene, sp_datum pointer);

#endif
