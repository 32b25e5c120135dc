// What the two kinds of scene share: the stops of before's run, and its values as data.
#ifndef SP_VERIFY_CONCRETE_SCENE_TELLER_H
#define SP_VERIFY_CONCRETE_SCENE_TELLER_H

#include "verify/concrete/scene.h"
#include "verify/concrete/show.h"

typedef struct sp_teller {
    sp_arena *arena;
    sp_machine *machine;
    sp_scene scene;
    SP_VEC(const sp_call *) calls; // for each stop; NULL for the end
    SP_VEC(sp_object *) objects;   // for each base; NULL for a global that the run has not used
} sp_teller;

// Of the runner's last run of before. The stops end with `last`, or if that is NULL as the run
// does.
void sp_tell_stops(sp_teller *t, sp_arena *arena, sp_runner *runner, const sp_call *last);
// The input is decided as it is read, so this comes after the sights.
sp_scene sp_tell_rest(sp_teller *t);
// The first obstacle stands.
void sp_tell_obstacle(sp_teller *t, const char *why);

// The place as this stop can name it. None of it is known where it cannot.
sp_datum sp_tell_place(sp_teller *t, uint32_t stop, sp_object *object, int64_t offset);
// The pointer that is an operand of the stop's call, moved to this offset of its object.
sp_datum sp_tell_operand(sp_teller *t, uint32_t stop, uint32_t operand, int64_t offset);
// One word of a lane.
sp_datum sp_tell_scalar(sp_teller *t, uint32_t stop, const sp_scalar *scalar, uint32_t width,
                        uint32_t word);
// The byte as the stop finds it, or the whole pointer that it is a part of. `at` is its place.
sp_bytes sp_tell_byte(sp_teller *t, uint32_t stop, sp_object *object, int64_t offset, sp_datum at);
// Where an operand's words begin among those of a call's arguments.
uint32_t sp_first_word(const sp_value *call, uint32_t operand);

#endif
