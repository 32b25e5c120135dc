// The world's objects and bytes: read from an input, completed on demand, and written out again.
#include "verify/concrete/world.h"

#include <stdlib.h>
#include <string.h>

#include "verify/concrete/trail.h"

enum { LARGEST_PIECE = 16 };

void sp_world_reject(sp_world *world, const char *why) {
    if (!world->impossible)
        world->impossible = why;
}

// The distance between the addresses that the world picks.
static uint64_t spacing(uint32_t width) {
    return (uint64_t)1 << (width * 5 / 8);
}

static bool is_taken(const sp_world *world, uint64_t address, uint64_t reach) {
    for (uint32_t i = 0; i < world->input->objects.count; i++) {
        const sp_input_object *given = &world->input->objects.at[i];
        uint64_t first = given->address + (uint64_t)given->start;
        if (given->address && first < address + reach && address - reach <= first + given->size)
            return true;
    }
    return false;
}

static uint64_t pick_address(sp_world *world, uint32_t width) {
    uint64_t step = spacing(width);
    uint64_t address = step * ++world->addresses_picked;
    for (uint32_t i = 0; i < 2 * world->input->objects.count && is_taken(world, address, step / 2);
         i++)
        address = step * ++world->addresses_picked;
    return address;
}

static sp_object *append_object(sp_world *world, uint64_t key, uint32_t width) {
    sp_object *object = SP_NEW(world->arena, sp_object);
    object->index = world->objects.count;
    object->width = width;
    object->key = key;
    object->supply.key = key;
    SP_PUSH(world->arena, world->objects, object);
    return object;
}

sp_object *sp_world_add_object(sp_world *world, uint64_t key, uint32_t width) {
    sp_object *object = append_object(world, key, width);
    const sp_wish *skew = sp_find_wish(world, sp_key(key, SP_TOPIC_SKEW, 0));
    object->address = pick_address(world, width) + (skew ? skew->bits : 0);
    object->fitted = !world->settled;
    return object;
}

static void make_global(sp_world *world, sp_object *object, const sp_global *global) {
    object->kind = SP_OBJECT_GLOBAL;
    object->global = global->name;
    object->start = 0;
    object->is_block = true;
    if (!(global->flags & SP_GLOBAL_EXTERNAL) || (uint64_t)object->end < global->size)
        object->end = global->size < SP_FAR ? (int64_t)global->size : SP_FAR;
    object->fitted = object->fitted && (global->flags & SP_GLOBAL_EXTERNAL);
    object->read_only = global->flags & (SP_GLOBAL_CONSTANT | SP_GLOBAL_FUNCTION);
    object->uncertain = global->flags & SP_GLOBAL_UNCERTAIN;
    const sp_plan *rival = world->plan->rival;
    const sp_global *own = sp_module_global(world->module, global->name);
    const sp_global *other = rival ? sp_module_global(rival->func->module, global->name) : own;
    object->first = global;
    object->is_private = object->supply.is_internal =
        !object->read_only && ((global->flags | (other ? other->flags : 0)) & SP_GLOBAL_INTERNAL);
    object->is_unobserved = !sp_global_ends_observed(own, other);
    object->is_one_sided = (global->flags & SP_GLOBAL_TRACKED) && !(own && other);
    object->state[SP_BEFORE].global = object->state[SP_AFTER].global = global;
    void **slot = sp_map_slot(world->arena, &world->globals, global->name, strlen(global->name));
    if (*slot)
        sp_world_reject(world, "the input lists a global twice");
    *slot = object;
}

sp_object *sp_world_global(sp_world *world, const sp_global *global, uint32_t width) {
    size_t length = strlen(global->name);
    sp_object *object = sp_map_get(&world->globals, global->name, length);
    if (!object) {
        object = sp_world_add_object(world, sp_hash_bytes(global->name, length), width);
        const sp_global *own = sp_module_global(world->module, global->name);
        make_global(world, object, own ? own : global);
    }
    if (global->align && object->address % global->align)
        sp_world_reject(world, "the input misaligns a global");
    return object;
}

sp_object *sp_world_first_page(sp_world *world, uint32_t width) {
    world->uses_first_page = true;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        sp_object *object = world->objects.at[i];
        if (!(object->address + (uint64_t)object->start))
            return object->width == width ? object : NULL;
    }
    if (world->settled)
        return NULL;
    // An input cannot give 0 as an address, so offset 0 is the page's end.
    sp_object *page = append_object(world, SP_TOPIC_OBJECT, width);
    page->address = SP_FIRST_PAGE;
    page->start = -SP_FIRST_PAGE;
    return page;
}

static bool is_near(int64_t offset) {
    return offset > -SP_FAR && offset < SP_FAR;
}

void sp_supply_load(sp_world *world, sp_supply *supply, sp_pieces pieces) {
    if (!pieces.count)
        return;
    pieces = sp_pieces_copy(world->arena, pieces);
    for (uint32_t i = 0; i < pieces.count; i++) {
        const sp_piece *piece = &pieces.at[i];
        if (!piece->size || piece->part + piece->size > LARGEST_PIECE || !is_near(piece->offset))
            sp_world_reject(world, "the input has bytes of an impossible size or offset");
        else
            SP_PUSH(world->arena, supply->pieces, (sp_known_piece){.piece = *piece});
    }
}

static void load_object(sp_world *world, const sp_input_object *given) {
    uint32_t width = world->module->pointer_bits < 64 ? world->module->pointer_bits : 64;
    sp_object *object =
        append_object(world, sp_key(0, SP_TOPIC_OBJECT, world->objects.count), width);
    object->address = given->address ? given->address : pick_address(world, width) + given->skew;
    object->fitted = given->fitted;
    object->references = given->references;
    if (!given->fitted && (!is_near(given->start) || given->size >= SP_FAR)) {
        sp_world_reject(world, "the input has an object that is too large");
    } else if (!given->fitted) {
        object->start = given->start;
        object->end = given->start + (int64_t)given->size;
        object->read_only = given->read_only;
    }
    sp_supply_load(world, &object->supply, given->bytes);
    const sp_global *global = given->global ? sp_module_global(world->module, given->global) : NULL;
    if (global)
        make_global(world, object, global);
}

void sp_world_begin(sp_world *world, sp_arena *arena, const sp_plan *plan, const sp_input *input) {
    *world = (sp_world){.arena = arena,
                        .input = input,
                        .plan = plan,
                        .module = plan->func->module,
                        .style = sp_style_of(input->seed)};
    if (!is_near(input->contention.offset))
        sp_world_reject(world, "the input has bytes of an impossible size or offset");
    for (uint32_t i = 0; i < input->objects.count; i++)
        load_object(world, &input->objects.at[i]);
    for (uint32_t i = 0; i < input->scripts.count; i++) {
        sp_script *script = &input->scripts.at[i];
        *sp_map_slot(arena, &world->given_scripts, &script->site, sizeof script->site) = script;
    }
}

bool sp_object_holds(sp_object *object, int64_t start, uint64_t size) {
    if (size >= SP_FAR || !is_near(start))
        return false;
    int64_t end = start + (int64_t)size;
    if (start >= object->start && end <= object->end)
        return true;
    int64_t reach = (int64_t)spacing(object->width) / 2 - 1;
    if (!object->fitted || start < (object->is_block ? 0 : -reach) || end > reach)
        return false;
    object->start = start < object->start ? start : object->start;
    object->end = end > object->end ? end : object->end;
    return true;
}

void sp_world_settle(sp_world *world) {
    world->settled = true;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        sp_object *object = world->objects.at[i];
        if (object->fitted && object->kind == SP_OBJECT_GIVEN)
            object->read_only = !object->needs_writing;
        object->fitted = false;
    }
    sp_world_cut_writes(world);
}

void sp_world_cut_writes(sp_world *world) {
    for (uint32_t i = 0; i < world->acts.count; i++)
        for (uint32_t j = 0; j < world->acts.at[i]->deeds.count; j++) {
            sp_deed *deed = world->acts.at[i]->deeds.at[j];
            if (deed->cut_to && deed->size > (uint64_t)(deed->cut_to->end - deed->start))
                deed->size = (uint64_t)(deed->cut_to->end - deed->start);
            deed->cut_to = NULL;
        }
}

typedef struct extent {
    sp_i128 first, end;
} extent;

static int by_address(const void *a, const void *b) {
    sp_i128 left = ((const extent *)a)->first;
    sp_i128 right = ((const extent *)b)->first;
    return (left > right) - (left < right);
}

void sp_world_check_layout(sp_world *world, const sp_machine *machine) {
    uint32_t total = world->objects.count + machine->made.count;
    extent *extents = SP_NEW_ARRAY(world->arena, extent, total);
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
        const sp_object *object = i < world->objects.count
                                      ? world->objects.at[i]
                                      : machine->made.at[i - world->objects.count];
        extent span = {(sp_i128)object->address + object->start,
                       (sp_i128)object->address + object->end};
        if (span.first < !world->uses_first_page || span.end >> object->width ||
            (span.end - span.first) >> (object->width - 1))
            sp_world_reject(world, "an object does not fit in the address space");
        if (span.first < span.end)
            extents[count++] = span;
    }
    qsort(extents, count, sizeof *extents, by_address);
    for (uint32_t i = 1; i < count; i++)
        if (extents[i].first < extents[i - 1].end)
            sp_world_reject(world, "two objects overlap");
}

const sp_known_piece *sp_supply_piece(sp_world *world, sp_supply *supply, int64_t offset,
                                      const sp_need *need) {
    uint32_t low = 0;
    for (uint32_t high = supply->pieces.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const sp_piece *piece = &supply->pieces.at[middle].piece;
        if (piece->offset + piece->size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t room =
        low < supply->pieces.count ? supply->pieces.at[low].piece.offset - offset : SP_FAR;
    if (room <= 0)
        return &supply->pieces.at[low];

    static const sp_type byte = {.kind = SP_TYPE_INT, .bits = 8, .size = 1};
    uint64_t key = sp_key(supply->key, SP_TOPIC_BYTES, (uint64_t)offset);
    // Single bytes may be poison, and so may lie next to others that are not.
    if (need && need->type->kind != SP_TYPE_PTR && world->style->poison &&
        sp_draw_chance(world, sp_key(key, SP_TOPIC_SHAPE, 0), 40))
        need = NULL;
    sp_need own = need && (int64_t)need->type->size <= room
                      ? *need
                      : (sp_need){.type = &byte, .attrs = &sp_no_attrs};
    // Bytes that are first read as a number may be a pointer's all the same.
    if (own.type->kind == SP_TYPE_INT && !own.steers && world->plan->loaded_pointer &&
        own.type->bits == world->plan->loaded_pointer->bits &&
        sp_draw_chance(world, sp_key(key, SP_TOPIC_SHAPE, 1), world->style->alias / 4))
        own = (sp_need){.type = world->plan->loaded_pointer, .attrs = &sp_no_attrs};
    own.no_poison |= supply->no_poison;
    own.is_alone = supply->is_internal;
    sp_known_piece known = {{sp_draw_lane(world, key, &own), offset, (uint8_t)own.type->size, 0},
                            sp_trail_draw(world, key, own.type)};
    SP_PUSH(world->arena, supply->pieces, known);
    sp_known_piece *place = &supply->pieces.at[low];
    memmove(place + 1, place, (supply->pieces.count - 1 - low) * sizeof *place);
    *place = known;
    return place;
}

sp_scalar sp_public_scalar(sp_world *world, const sp_input_lane *lane, uint32_t width) {
    if (lane->kind == SP_LANE_DATA)
        return (sp_scalar){.bits = lane->bits & sp_low_bits(width)};
    if (lane->kind == SP_LANE_POISON && sp_properties_of(world->module)->has_vague_inputs)
        return (sp_scalar){.flags = SP_IS_POISON};
    if (lane->kind == SP_LANE_UNDEF && sp_properties_of(world->module)->has_vague_inputs)
        return (sp_scalar){.bits = lane->bits & sp_low_bits(width),
                           .unknown = sp_low_bits(width),
                           .flags = SP_IS_UNDEF | SP_IS_INPUT};
    sp_object *object = lane->kind == SP_LANE_OBJECT && lane->index < world->objects.count
                            ? world->objects.at[lane->index]
                            : NULL;
    if (!object || object->is_private || object->sole_holder || object->width != width) {
        sp_world_reject(world, "the input has a value that the world cannot know");
        return (sp_scalar){.flags = SP_IS_VAGUE};
    }
    object->named = true;
    return (sp_scalar){.bits = (object->address + lane->bits) & sp_low_bits(width),
                       .object = object,
                       .flags = SP_IS_POINTER};
}

static sp_pieces export_pieces(sp_arena *arena, const sp_supply *supply) {
    sp_pieces pieces = {0};
    for (uint32_t i = 0; i < supply->pieces.count; i++)
        SP_PUSH(arena, pieces, supply->pieces.at[i].piece);
    return pieces;
}

static sp_script export_script(sp_arena *arena, const sp_act *act) {
    sp_script script = {act->site, act->ending, act->fails, act->result, {0}, act->frees};
    for (uint32_t i = 0; i < act->deeds.count; i++) {
        const sp_deed *deed = act->deeds.at[i];
        if (deed->size)
            SP_PUSH(arena, script.writes,
                    (sp_write){deed->to, deed->size, export_pieces(arena, &deed->supply)});
    }
    return script;
}

bool sp_needs_script(const sp_world *world, const sp_act *act) {
    if (world->input->seed || act->ending || act->fails || act->deeds.count || act->frees.count)
        return true;
    for (uint32_t i = 0; i < act->result.count && i < act->op->type->lane_count; i++)
        if (act->result.at[i].kind != SP_LANE_DATA || act->result.at[i].bits ||
            act->op->type->lanes[i].type->kind == SP_TYPE_PTR)
            return true;
    return false;
}

sp_input sp_world_export(sp_arena *arena, const sp_world *world) {
    sp_input input = {
        .seed = world->input->seed, .args = world->args, .contention = world->input->contention};
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const sp_object *object = world->objects.at[i];
        SP_PUSH(world->arena, input.objects,
                (sp_input_object){.global = object->global,
                                  .address = object->address,
                                  .start = object->start,
                                  .size = (uint64_t)(object->end - object->start),
                                  .read_only = object->read_only,
                                  .references = object->references,
                                  .bytes = export_pieces(world->arena, &object->supply)});
    }
    for (uint32_t i = 0; i < world->acts.count; i++)
        if (sp_needs_script(world, world->acts.at[i]))
            SP_PUSH(world->arena, input.scripts, export_script(world->arena, world->acts.at[i]));
    input.choices.at = world->choices.at;
    input.choices.count = world->choices.count;
    return sp_input_copy(arena, &input);
}
