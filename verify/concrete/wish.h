// Works backwards along a trail, from a value that a run should have had to decisions of the world
// that might give it. These are guesses: the next run shows what they do.
#ifndef SP_VERIFY_CONCRETE_WISH_H
#define SP_VERIFY_CONCRETE_WISH_H

#include "core/base/random.h"
#include "verify/concrete/trail.h"

enum { SP_MOST_WISHES = 96 };

// An input in few bytes: a seed, and the decisions that differ from the seed's.
typedef struct sp_recipe {
    uint64_t seed;
    uint32_t count;
    sp_wish wishes[SP_MOST_WISHES];
} sp_recipe;

typedef struct sp_wisher {
    const sp_trail *trail;
    sp_random *random;
    sp_recipe *recipe;
    uint32_t fuel; // steps that it may still look at
} sp_wisher;

void sp_recipe_copy(sp_recipe *to, const sp_recipe *from);
// These return whether they have changed the recipe.
bool sp_add_wish(sp_recipe *recipe, sp_wish wish);
bool sp_wish_value(sp_wisher *wisher, sp_traced value, uint64_t bits);
// Makes one of the value's sources plain: a small number, or a pointer to an object of its own.
bool sp_wish_plainer(sp_wisher *wisher, sp_traced value, bool needs_object);

#endif
