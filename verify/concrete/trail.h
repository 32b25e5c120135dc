// A trail records how a run's values came from the input, and which way its branches went, so that
// the search can work out what to change to send it another way. No verdict rests on it.
#ifndef SP_VERIFY_CONCRETE_TRAIL_H
#define SP_VERIFY_CONCRETE_TRAIL_H

#include "verify/concrete/state.h"

enum { SP_LONGEST_TRAIL = 1 << 16 };

typedef struct sp_traced {
    uint64_t bits;
    sp_object *object;
    uint32_t origin;
} sp_traced;

// An op on values of which some came from the input; or, without an op, one of the world's
// decisions. A value's origin is its step's index plus one.
typedef struct sp_trail_step {
    const sp_value *op;
    const sp_type *type;
    uint64_t key;
    sp_traced args[3];
} sp_trail_step;

// A terminator that has run, or an op that has ended the run.
typedef struct sp_fork {
    const sp_value *op;
    sp_traced on;
    uint32_t taken;
    uint64_t act; // of a `caught`: the key of its call's script
} sp_fork;

typedef struct sp_trail {
    SP_VEC(sp_trail_step) steps;
    SP_VEC(sp_fork) forks;
} sp_trail;

static inline sp_traced sp_traced_of(const sp_scalar *scalar) {
    return (sp_traced){(uint64_t)scalar->bits, scalar->object, scalar->origin};
}

// Returns the decision's origin.
static inline uint32_t sp_trail_draw(sp_world *world, uint64_t key, const sp_type *type) {
    if (!world->trail)
        return 0;
    SP_PUSH(world->arena, world->trail->steps, (sp_trail_step){.type = type, .key = key});
    return world->trail->steps.count;
}

// Returns the origin of the op's result. `args` has three elements.
static inline uint32_t sp_trail_op(const sp_machine *machine, const sp_value *op,
                                   const sp_scalar *args) {
    sp_trail *trail = machine->world->trail;
    if (!trail || trail->steps.count > SP_LONGEST_TRAIL ||
        !(args[0].origin | args[1].origin | args[2].origin))
        return 0;
    SP_PUSH(machine->arena, trail->steps,
            (sp_trail_step){
                .op = op,
                .type = op->type,
                .args = {sp_traced_of(args), sp_traced_of(args + 1), sp_traced_of(args + 2)}});
    return trail->steps.count;
}

#endif
