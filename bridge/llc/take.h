// A take: one function of an image on one input, with all that its run is held to.
#ifndef SP_BRIDGE_LLC_TAKE_H
#define SP_BRIDGE_LLC_TAKE_H

#include "bridge/llc/image.h"
#include "verify/concrete/scene.h"

// An object's bytes and their neighbours, with a letter of runtime/protocol.h for each.
typedef struct sp_guard {
    sp_datum at, page;
    uint64_t pages_size;
    const char *uses;
} sp_guard;

// A volatile access that must be seen.
typedef struct sp_due {
    const sp_scene_access *access;
    sp_datum at;
    uint64_t size;
    uint32_t kind, most;
} sp_due;

typedef struct sp_take {
    sp_scene scene; // its obstacle is the take's
    SP_VEC(sp_guard) guards;
    SP_VEC(sp_due) due;
    bool can_watch;
} sp_take;

// The same for the same image and number. It leaves the run in the runner.
sp_take sp_plan_take(sp_arena *arena, sp_runner *runner, const sp_llc *llc, const sp_image *image,
                     const sp_func *func, uint32_t number);
// The address that a pointer into an object has in the take.
uint64_t sp_take_address(const sp_take *take, sp_datum pointer);
// Adds the take to the player's script.
void sp_write_take(FILE *out, const sp_image *image, const sp_take *take, uint32_t number,
                   bool watches);

#endif
