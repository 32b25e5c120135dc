// The world outside a function: its input, and the decisions that complete it.
#ifndef SP_VERIFY_CONCRETE_WORLD_H
#define SP_VERIFY_CONCRETE_WORLD_H

#include "core/base/random.h"
#include "verify/concrete/state.h"

// How often, in percent, the seed decides each thing. A seed's low bits pick its style.
typedef struct sp_style {
    uint8_t alias, null, poison, wild, write, unwind, halt, free;
} sp_style;

enum { SP_STYLE_COUNT = 8, SP_FIRST_PAGE = 4096 };

// Keeps the keys of unlike decisions about one thing apart.
typedef enum sp_topic {
    SP_TOPIC_ARGUMENT = 1,
    SP_TOPIC_OBJECT,
    SP_TOPIC_SKEW,
    SP_TOPIC_BYTES,
    SP_TOPIC_RESULT,
    SP_TOPIC_ENDING,
    SP_TOPIC_FAILS,
    SP_TOPIC_WRITES,
    SP_TOPIC_FREES,
    SP_TOPIC_SHAPE,
} sp_topic;

static inline uint64_t sp_key(uint64_t owner, sp_topic topic, uint64_t which) {
    return sp_hash_mix(sp_hash_mix(owner, topic), which);
}

static inline uint64_t sp_site_key(sp_site site) {
    return sp_hash_mix(sp_hash_mix(site.op, site.index), site.turn);
}

// What a decided lane is for.
typedef struct sp_need {
    const sp_type *type;
    const sp_attrs *attrs;
    bool steers;
    bool no_poison;
    bool is_alone; // a pointer that shares its object with no other
} sp_need;

// plan.c
void sp_plan_func(sp_arena *arena, sp_plan *plan, const sp_func *func, bool is_after);

static inline bool sp_is_versioned(const sp_tags *tags) {
    for (uint32_t i = 0; tags && i < tags->scope_count; i++)
        if (tags->scopes[i].domain & SP_VERSIONED_DOMAIN)
            return true;
    return false;
}

// unmodelled.c: `text` may be NULL.
uint32_t sp_mark_unmodelled(const char *text, bool in_after);

// spelt.c: of an access in an access group.
bool sp_may_be_parallel(const sp_value *access);
bool sp_is_surely_parallel(const sp_value *access);

// library.c
bool sp_runs_as_in_c(const sp_value *call, const char *callee);

// floats.c
sp_u128 sp_float_bits(long double number, uint32_t width);
bool sp_may_be_float_op(const sp_value *op);

// changes.c: marks the ops that only one function has, by their looks. It is a hint.
void sp_mark_changes(sp_arena *arena, sp_plan *before, sp_plan *after);

// world.c
void sp_world_begin(sp_world *world, sp_arena *arena, const sp_plan *plan, const sp_input *input);
void sp_world_reject(sp_world *world, const char *why);
sp_object *sp_world_add_object(sp_world *world, uint64_t key, uint32_t width);
sp_object *sp_world_global(sp_world *world, const sp_global *global, uint32_t width);
// The object at address 0, for where null is valid. NULL if before has run without one.
sp_object *sp_world_first_page(sp_world *world, uint32_t width);
// Whether the range lies in the object, which grows to hold it if it is fitted.
bool sp_object_holds(sp_object *object, int64_t start, uint64_t size);
// Ends each callee's wide write where its object has turned out to end.
void sp_world_cut_writes(sp_world *world);
// Fixes the sizes that the runs have fitted.
void sp_world_settle(sp_world *world);
// Rejects the input if objects of the world, or of the machine, overlap.
void sp_world_check_layout(sp_world *world, const sp_machine *machine);
// False where the seed 0 does just the same, as it does for most calls in a long loop.
bool sp_needs_script(const sp_world *world, const sp_act *act);
sp_input sp_world_export(sp_arena *arena, const sp_world *world);
void sp_supply_load(sp_world *world, sp_supply *supply, sp_pieces pieces);
// The piece that holds the byte. If it is undecided and so are the bytes that `need` takes from
// there, they become one piece. `need` may be NULL.
const sp_known_piece *sp_supply_piece(sp_world *world, sp_supply *supply, int64_t offset,
                                      const sp_need *need);
// Of a lane that is data, poison or a pointer into an object that is not private.
sp_scalar sp_public_scalar(sp_world *world, const sp_input_lane *lane, uint32_t width);

// draw.c
const sp_style *sp_style_of(uint64_t seed);
// Whether each call gives the same result at every turn, which can keep a loop going for long.
static inline bool sp_repeats_results(uint64_t seed) {
    return (seed / SP_STYLE_COUNT >> 3) % 8 == 7;
}
const sp_wish *sp_find_wish(const sp_world *world, uint64_t key);
uint64_t sp_draw_bits(const sp_world *world, uint64_t key);
bool sp_draw_chance(const sp_world *world, uint64_t key, uint32_t percent);
sp_input_lane sp_draw_lane(sp_world *world, uint64_t key, const sp_need *need);
bool sp_ranges_admit(const sp_attrs *attrs, sp_u128 bits);
// Mostly a short number of moderate size, so that arithmetic on it stays exact.
double sp_plain_float(sp_random *random);
// What a run that is not cautious takes for poison or uninitialised bits. Lanes count through all
// of the op's operands.
sp_u128 sp_draw_choice(sp_machine *machine, const sp_value *op, uint32_t lane);

#endif
