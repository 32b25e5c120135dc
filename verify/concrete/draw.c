// The seed's decisions. Each depends only on the seed and on a key that names the thing decided, so
// changing one decision leaves the others as they were.
#include <math.h>

#include "verify/concrete/world.h"

const sp_style *sp_style_of(uint64_t seed) {
    static const sp_style styles[SP_STYLE_COUNT] = {
        {0},
        {.alias = 90, .wild = 10, .write = 30},
        {.alias = 40, .null = 5, .wild = 30, .write = 60, .unwind = 30},
        {.alias = 70, .wild = 20, .write = 50, .halt = 20},
        {.alias = 10, .null = 20, .wild = 60, .write = 80, .unwind = 5, .free = 15},
        {.alias = 30, .poison = 25, .wild = 20, .write = 20, .unwind = 10},
        {.alias = 100, .wild = 40, .unwind = 10, .halt = 5},
        {.alias = 3, .null = 3, .wild = 10, .write = 40},
    };
    return &styles[seed % SP_STYLE_COUNT];
}

const sp_wish *sp_find_wish(const sp_world *world, uint64_t key) {
    for (uint32_t i = world->wishes.count; i--;)
        if (world->wishes.at[i].key == key)
            return &world->wishes.at[i];
    return NULL;
}

uint64_t sp_draw_bits(const sp_world *world, uint64_t key) {
    sp_random random = {sp_hash_mix(world->input->seed, key)};
    return sp_random_next(&random);
}

bool sp_draw_chance(const sp_world *world, uint64_t key, uint32_t percent) {
    const sp_wish *wish = sp_find_wish(world, key);
    return wish ? wish->bits != 0 : percent && sp_draw_bits(world, key) % 100 < percent;
}

static sp_u128 random_word(sp_random *random) {
    sp_u128 high = sp_random_next(random);
    return high << 64 | sp_random_next(random);
}

static sp_u128 edge_integer(const sp_plan *plan, sp_random *random, uint32_t width) {
    uint32_t kind = sp_random_below(random, 10);
    sp_u128 nudge = (sp_u128)sp_random_below(random, 3) - 1;
    if (kind < 4 && plan->constants.count) {
        uint32_t which = sp_random_below(random, plan->constants.count);
        return sp_const_bits(plan->constants.at[which]) + (kind < 2 ? 0 : nudge);
    }
    switch (kind) {
    case 4:
        return -(sp_u128)sp_random_below(random, 9);
    case 5:
        return (sp_u128)1 << sp_random_below(random, width);
    case 6:
        return ((sp_u128)1 << (width - 1)) + nudge;
    case 7:
        return sp_random_below(random, 70);
    case 8:
        return random_word(random);
    default:
        return nudge;
    }
}

double sp_plain_float(sp_random *random) {
    static const double edges[] = {0, 0, 0, 1, 1, -1, 0.5, 1e9, 0x1p-20, INFINITY, -INFINITY, NAN};
    if (sp_random_percent(random, 25))
        return edges[sp_random_below(random, SP_COUNT_OF(edges))];
    return ((double)sp_random_below(random, 48) - 8) / (1 << sp_random_below(random, 4));
}

// Bit 0 is always set.
static bool has_seed_bit(const sp_world *world, uint32_t bit) {
    return world->input->seed / SP_STYLE_COUNT >> bit & 1;
}

// With some seeds most numbers are zero, which keeps counts short and floating point exact.
static bool is_sparse(const sp_world *world) {
    return has_seed_bit(world, 6) && has_seed_bit(world, 7);
}

static sp_u128 draw_integer(const sp_world *world, sp_random *random, const sp_need *need) {
    uint32_t width = need->type->bits;
    if (!world->input->seed ||
        (is_sparse(world) &&
         sp_random_percent(random, need->type->kind == SP_TYPE_FLOAT ? 97 : 60)))
        return 0;
    if (sp_random_percent(random, world->style->wild))
        return edge_integer(world->plan, random, width);
    if (need->type->kind == SP_TYPE_FLOAT && (need->steers || sp_random_percent(random, 60)))
        return sp_float_bits(sp_plain_float(random), width);
    if (!need->steers)
        return random_word(random);
    return sp_random_below(random, sp_random_percent(random, 70) ? 4 : 20);
}

bool sp_ranges_admit(const sp_attrs *attrs, sp_u128 bits) {
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        sp_value_range range = attrs->ranges[i];
        if (range.low < range.high ? bits >= range.low && bits < range.high
                                   : bits >= range.low || bits < range.high)
            return true;
    }
    return !attrs->range_count;
}

static sp_input_lane data_lane(sp_u128 bits, const sp_need *need) {
    sp_u128 mask = sp_low_bits(need->type->bits);
    bits &= mask;
    if (!sp_ranges_admit(need->attrs, bits)) {
        sp_value_range range = need->attrs->ranges[0];
        bits = (range.low + bits % ((range.high - range.low) & mask)) & mask;
    }
    return (sp_input_lane){.bits = bits};
}

// The style that has poison has uninitialised values instead with every other seed.
static bool draws_undef(const sp_world *world, const sp_need *need) {
    return has_seed_bit(world, 1) && need->type->kind != SP_TYPE_PTR;
}

static sp_input_lane undef_lane(const sp_world *world, sp_random *random, const sp_need *need) {
    sp_input_lane lane = data_lane(draw_integer(world, random, need), need);
    lane.kind = SP_LANE_UNDEF;
    return lane;
}

static sp_input_lane lane_into(const sp_object *object, uint64_t offset) {
    return (sp_input_lane){.kind = SP_LANE_OBJECT, .index = object->index, .bits = offset};
}

static sp_input_lane fresh_pointer(sp_world *world, uint64_t key, const sp_need *need) {
    sp_object *object = sp_world_add_object(world, key, need->type->bits);
    // With zeros in an address, some of its bytes differ from a number's only by their provenance.
    if (world->terms.values_only && object->width == 64 && has_seed_bit(world, 2))
        object->address += UINT64_C(0x0101010140) & -world->plan->align;
    return lane_into(object, 0);
}

static bool can_share(const sp_object *object, const sp_need *need) {
    return !object->is_private && !object->sole_holder && !need->is_alone &&
           !sp_is_constant(object) && !object->uncertain && object->width == need->type->bits &&
           !(need->attrs->flags & SP_ATTR_NOALIAS);
}

// Mostly one that keeps the function's accesses aligned, and near enough for them to overlap.
static uint64_t shared_offset(const sp_world *world, sp_random *random, const sp_need *need) {
    if (sp_random_percent(random, 35))
        return 0;
    uint64_t grain = world->plan->align;
    while (grain > 1 && sp_random_percent(random, 30))
        grain /= 2;
    grain = grain < need->attrs->align ? need->attrs->align : grain;
    uint32_t reach = sp_random_percent(random, 60) || grain > 8 ? 3 : 32 / (uint32_t)grain;
    uint64_t distance = grain * (1 + sp_random_below(random, reach));
    return sp_random_percent(random, 50) ? distance : -distance;
}

static sp_input_lane shared_pointer(sp_world *world, sp_random *random, uint64_t key,
                                    const sp_need *need) {
    const sp_plan *plan = world->plan;
    sp_object *object = NULL;
    if (plan->variables.count && need->type->bits == world->module->pointer_bits &&
        sp_random_percent(random, 35)) {
        uint32_t which = sp_random_below(random, plan->variables.count);
        object = sp_world_global(world, plan->variables.at[which], need->type->bits);
    } else if (world->objects.count) {
        object = world->objects.at[sp_random_below(random, world->objects.count)];
    }
    if (!object || !can_share(object, need))
        return fresh_pointer(world, key, need);
    uint64_t offset = shared_offset(world, random, need);
    if (object->kind == SP_OBJECT_GLOBAL)
        return lane_into(object, offset < (uint64_t)object->end ? offset : 0);
    if (need->attrs->dereferenceable || !need->steers || !sp_random_percent(random, 10))
        return lane_into(object, offset);
    // The same address, by way of another object.
    sp_object *stranger = sp_world_add_object(world, key, need->type->bits);
    return lane_into(stranger, object->address - stranger->address);
}

static sp_input_lane wished_lane(sp_world *world, const sp_wish *wish, const sp_need *need) {
    if (wish->kind == SP_WISH_FLOAT) {
        sp_random random = {wish->bits};
        return data_lane(sp_float_bits(sp_plain_float(&random), need->type->bits), need);
    }
    if (wish->kind == SP_WISH_DATA ||
        (need->type->kind != SP_TYPE_PTR && need->type->bits != world->module->pointer_bits))
        return data_lane((sp_u128)sp_sign_extend(wish->bits, 64), need);
    for (uint32_t i = 0; wish->kind == SP_WISH_INTO && i < world->objects.count; i++) {
        const sp_object *object = world->objects.at[i];
        if (object->key == wish->object && !object->is_private && !object->sole_holder &&
            !need->is_alone)
            return lane_into(object, wish->bits);
    }
    return fresh_pointer(world, wish->key, need);
}

sp_input_lane sp_draw_lane(sp_world *world, uint64_t key, const sp_need *need) {
    const sp_wish *wish = sp_find_wish(world, key);
    if (wish)
        return wished_lane(world, wish, need);
    sp_random random = {sp_draw_bits(world, key)};
    const sp_attrs *attrs = need->attrs;
    bool must_point = sp_attrs_dereferenceable(attrs);
    if (sp_random_percent(&random, world->style->poison * (draws_undef(world, need) ? 2U : 1U)) &&
        !need->no_poison && !must_point && !(attrs->flags & SP_ATTR_NOUNDEF) &&
        sp_properties_of(world->module)->has_vague_inputs &&
        (need->type->kind != SP_TYPE_PTR || sp_random_percent(&random, 20)))
        return draws_undef(world, need) ? undef_lane(world, &random, need)
                                        : (sp_input_lane){.kind = SP_LANE_POISON};
    if (need->type->kind != SP_TYPE_PTR)
        return data_lane(draw_integer(world, &random, need), need);
    if (sp_random_percent(&random, world->style->null) && !must_point &&
        !(attrs->flags & SP_ATTR_NONNULL))
        return (sp_input_lane){0};
    if (sp_random_percent(&random, world->style->alias))
        return shared_pointer(world, &random, key, need);
    return fresh_pointer(world, key, need);
}

sp_u128 sp_draw_choice(sp_machine *machine, const sp_value *op, uint32_t lane) {
    sp_world *world = machine->world;
    sp_choice choice = {sp_current_site(machine, op), lane, 0};
    if (world->input->seed) {
        sp_random random = {sp_draw_bits(world, sp_hash_mix(sp_site_key(choice.site), lane))};
        choice.bits = sp_random_percent(&random, 70) ? random_word(&random) : 0;
    }
    for (uint32_t i = 0; i < world->input->choices.count; i++) {
        const sp_choice *given = &world->input->choices.at[i];
        if (given->site.op == op->op && given->site.index == choice.site.index &&
            given->site.turn == choice.site.turn && given->lane == lane)
            choice.bits = given->bits;
    }
    SP_PUSH(world->arena, world->choices, choice);
    machine->steps += world->input->choices.count / 64;
    return choice.bits;
}
