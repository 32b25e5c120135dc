// Chooses what the world does at an op: what the input's script says, and else what the seed does.
#include "core/base/random.h"
#include "verify/concrete/machine.h"
#include "verify/concrete/trail.h"

enum { USUAL_WRITE_PERCENT = 75, JUMP_PERCENT = 25, UNNAMED_TRIES = 2, WIDE_WRITE = 1024 };

static sp_deed *new_deed(sp_machine *machine, sp_input_lane to, uint64_t size, uint64_t key) {
    sp_deed *deed = SP_NEW(machine->arena, sp_deed);
    deed->to = to;
    deed->size = size;
    deed->supply.key = key;
    return deed;
}

static void load_script(sp_machine *machine, sp_act *act, const sp_script *script) {
    act->given = true;
    act->ending = script->ending;
    act->fails = script->fails;
    act->frees = script->frees;
    for (uint32_t i = 0; i < script->result.count; i++)
        SP_PUSH(machine->arena, act->result, script->result.at[i]);
    for (uint32_t i = 0; i < script->writes.count; i++) {
        const sp_write *write = &script->writes.at[i];
        sp_deed *deed = new_deed(machine, write->to, write->size, sp_hash_mix(act->key, i));
        sp_supply_load(machine->world, &deed->supply, write->bytes);
        SP_PUSH(machine->arena, act->deeds, deed);
    }
}

// In some runs every allocation fails, so that their order cannot matter.
static bool is_starved(const sp_world *world) {
    return sp_draw_chance(world, sp_key(0, SP_TOPIC_FAILS, 0), world->style->free);
}

sp_act *sp_begin_act(sp_machine *machine, const sp_value *op) {
    sp_world *world = machine->world;
    sp_act *act = SP_NEW(machine->arena, sp_act);
    act->op = op;
    act->site = sp_current_site(machine, op);
    act->key = sp_hash_mix(sp_site_key(act->site), (uint64_t)machine->side);
    act->after_only = machine->before;
    if (act->after_only)
        return act;
    SP_PUSH(machine->arena, world->acts, act);
    const sp_script *script = sp_map_get(&world->given_scripts, &act->site, sizeof act->site);
    if (script)
        load_script(machine, act, script);
    else
        act->fails = sp_draw_chance(world, sp_key(act->key, SP_TOPIC_FAILS, 0), 0) ||
                     (op->op == SP_OP_CALL && sp_call_effects(op)->heap && is_starved(world));
    return act;
}

static bool can_pass_landing(const sp_call *call) {
    return call->op->next->op == SP_OP_CAUGHT && sp_may_unwind_out(call->op);
}

static sp_ending draw_ending(const sp_machine *machine, const sp_call *call) {
    const sp_world *world = machine->world;
    uint64_t key = sp_key(call->act->key, SP_TOPIC_ENDING, 0);
    const sp_wish *wish = sp_find_wish(world, key);
    uint64_t roll = sp_draw_bits(world, key) % 100;
    if (!wish && !machine->before && sp_may_jump_back(machine, call) &&
        sp_draw_chance(world, key + 1, JUMP_PERCENT))
        return SP_JUMPS_BACK;
    bool unwinds = wish ? wish->bits == SP_UNWINDS : roll < world->style->unwind;
    bool halts = wish ? wish->bits == SP_NEVER_RETURNS : 99 - roll < world->style->halt;
    bool must_leave = (call->flags & SP_FN_NORETURN) || call->act->after_only;
    if (sp_may_unwind(call) && (unwinds || (must_leave && !sp_may_halt(call))))
        return !wish && roll % 3 == 0 && can_pass_landing(call) ? SP_UNWINDS_OUT : SP_UNWINDS;
    return sp_may_halt(call) && (halts || must_leave) ? SP_NEVER_RETURNS : SP_RETURNS;
}

static sp_input_lane through_operand(uint32_t operand, int64_t offset) {
    return (sp_input_lane){.kind = SP_LANE_OPERAND, .index = operand, .bits = (uint64_t)offset};
}

static sp_input_lane into_object(const sp_object *object) {
    return sp_is_made(object) ? (sp_input_lane){.kind = SP_LANE_MADE, .made = object->site}
                              : (sp_input_lane){.kind = SP_LANE_OBJECT, .index = object->index};
}

// Puts the write ahead of the listed ones, unless one of them covers it.
static void require_write(sp_machine *machine, sp_act *act, uint32_t operand, sp_byte_range range) {
    for (uint32_t i = 0; i < act->deeds.count; i++) {
        const sp_deed *deed = act->deeds.at[i];
        int64_t start = (int64_t)deed->to.bits;
        if (deed->to.kind == SP_LANE_OPERAND && deed->to.index == operand && start <= range.start &&
            (sp_i128)start + deed->size >= range.end)
            return;
    }
    uint64_t key = sp_key(act->key + operand, SP_TOPIC_BYTES, (uint64_t)range.start);
    sp_deed *deed = new_deed(machine, through_operand(operand, range.start),
                             (uint64_t)range.end - (uint64_t)range.start, key);
    SP_PUSH(machine->arena, act->deeds, deed);
    for (uint32_t i = act->deeds.count - 1; i; i--)
        act->deeds.at[i] = act->deeds.at[i - 1];
    act->deeds.at[0] = deed;
}

static void require_writes(sp_machine *machine, const sp_call *call) {
    for (uint32_t i = 1; call->op->arg_attrs && i < call->op->arg_count; i++) {
        const sp_attrs *attrs = &call->op->arg_attrs[i];
        if ((attrs->flags & SP_ATTR_SRET) && attrs->pointee_size)
            require_write(machine, call->act, i, (sp_byte_range){0, (int64_t)attrs->pointee_size});
        for (uint32_t j = 0; j < attrs->initializes_count && !(attrs->flags & SP_ATTR_BYVAL); j++)
            require_write(machine, call->act, i, attrs->initializes[j]);
    }
}

static sp_object *any_object(const sp_machine *machine, sp_random *random) {
    const sp_world *world = machine->world;
    if (machine->made.count && (!world->objects.count || sp_random_percent(random, 40)))
        return machine->made.at[sp_random_below(random, machine->made.count)];
    return world->objects.count ? world->objects.at[sp_random_below(random, world->objects.count)]
                                : NULL;
}

// A pointer that the callee has kept, or NULL.
static sp_object *kept_object(const sp_machine *machine, const sp_call *call, sp_random *random) {
    if (!machine->made.count || machine->before || (call->flags & SP_FN_NO_READ_OTHER))
        return NULL;
    sp_object *object = machine->made.at[sp_random_below(random, machine->made.count)];
    uint32_t since = object->state[SP_BEFORE].writable_at;
    return since && since <= call->number ? object : NULL;
}

static void add_write(sp_machine *machine, const sp_call *call, sp_input_lane to, sp_object *object,
                      int64_t start, uint64_t most, uint64_t key) {
    sp_random random = {sp_draw_bits(machine->world, sp_key(key, SP_TOPIC_SHAPE, 0))};
    bool is_loose = object->fitted && call->is_event && !call->op->tags;
    if (!most || !sp_object_holds(object, start, 0))
        return;
    uint64_t room = object->fitted ? (is_loose ? WIDE_WRITE : 8) : (uint64_t)(object->end - start);
    uint64_t size = room < most ? room : most;
    if (call->op->op == SP_OP_CALL && size > 1 && sp_random_percent(&random, 15))
        size = 1 + sp_random_below(&random, size < 16 ? (uint32_t)size : 16);
    sp_deed *deed = new_deed(machine, to, size, key);
    deed->cut_to = is_loose ? object : NULL;
    deed->start = start;
    SP_PUSH(machine->arena, call->act->deeds, deed);
    sp_object *kept = kept_object(machine, call, &random);
    if (kept && size >= kept->width / 8 && sp_random_percent(&random, 10) &&
        sp_object_holds(object, start, kept->width / 8))
        SP_PUSH(machine->arena, deed->supply.pieces,
                (sp_known_piece){.piece = {into_object(kept), 0, (uint8_t)(kept->width / 8), 0}});
}

// Real code mostly passes a local that holds nothing yet for the callee to fill.
static bool awaits_filling(const sp_machine *machine, const sp_object *object) {
    const sp_object_state *state = &object->state[machine->side];
    if (!sp_is_made(object) || !machine->world->input->seed)
        return false;
    return !state->log.count || state->log.at[state->log.count - 1].writer->op == SP_OP_LIFE_START;
}

static void draw_writes(sp_machine *machine, const sp_call *call) {
    sp_world *world = machine->world;
    uint32_t pointless =
        SP_ATTR_DEAD_ON_RETURN | (call->act->ending == SP_RETURNS ? SP_ATTR_SRET : 0);
    for (uint32_t i = 0; i < call->op->arg_count; i++) {
        if (!sp_may_write_through(machine, call, i) ||
            (sp_arg_attrs(call->op, i)->flags & pointless))
            continue;
        sp_object *object = call->args[i]->object;
        uint64_t key = sp_key(call->act->key, SP_TOPIC_WRITES, i);
        uint32_t percent = awaits_filling(machine, object) ? USUAL_WRITE_PERCENT : 0;
        if (sp_draw_chance(world, key, percent + world->style->write))
            add_write(machine, call, through_operand(i, 0), object, sp_offset_of(call->args[i]),
                      sp_operand_extent(call, i), key);
    }
    if ((call->flags & SP_FN_NO_WRITE_OTHER) || call->op->tags)
        return;
    sp_random random = {sp_draw_bits(world, sp_key(call->act->key, SP_TOPIC_SHAPE, 0))};
    for (uint32_t i = 0; i < UNNAMED_TRIES && sp_random_percent(&random, world->style->write);
         i++) {
        sp_object *object = any_object(machine, &random);
        if (object && sp_may_write_unnamed(machine, call, object))
            add_write(machine, call, into_object(object), object, 0, SP_FAR,
                      sp_key(call->act->key, SP_TOPIC_WRITES, object->key));
    }
    for (uint32_t i = 0; i < machine->made.count && i < WIDE_WRITE && world->input->seed; i++) {
        sp_object *object = machine->made.at[i];
        uint64_t key = sp_key(call->act->key, SP_TOPIC_WRITES, object->key + 1);
        if (object->state[machine->side].writable_at && awaits_filling(machine, object) &&
            sp_may_write_unnamed(machine, call, object) && sp_draw_chance(world, key, 50))
            add_write(machine, call, into_object(object), object, 0, SP_FAR, key);
    }
}

static void draw_free(sp_machine *machine, const sp_call *call) {
    uint64_t key = sp_key(call->act->key, SP_TOPIC_FREES, 0);
    if (!sp_may_free(call) || !sp_draw_chance(machine->world, key, machine->world->style->free))
        return;
    uint32_t operand = (uint32_t)(sp_draw_bits(machine->world, key + 1) % call->op->arg_count);
    if (!sp_may_write_through(machine, call, operand) ||
        (sp_operand_flags(machine, call, operand) & (SP_ATTR_NOFREE | SP_ATTR_SRET)))
        return;
    sp_object_kind kind = call->args[operand]->object->kind;
    if (kind == SP_OBJECT_GIVEN || kind == SP_OBJECT_HEAP)
        SP_PUSH(machine->arena, call->act->frees, through_operand(operand, 0));
}

// Compilers move plain accesses past such a load, as they would race with any write that it finds.
static bool is_monotonic_load(const sp_value *op) {
    return op->op == SP_OP_LOAD && op->ordering == SP_MONOTONIC && !(op->flags & SP_VOLATILE);
}

void sp_script_call(sp_machine *machine, sp_call *call) {
    sp_act *act = call->act = sp_begin_act(machine, call->op);
    if (!act->given) {
        act->ending = draw_ending(machine, call);
        if (act->ending != SP_NEVER_RETURNS) {
            draw_writes(machine, call);
            draw_free(machine, call);
        }
    }
    if (is_monotonic_load(call->op))
        act->deeds.count = 0;
    if (act->ending == SP_RETURNS && call->op->op == SP_OP_CALL) {
        require_writes(machine, call);
        sp_script_result(machine, call->op, call, act);
    }
}

// Now and then a pointer result is one that the callee has been given.
static bool draw_handed_back(sp_machine *machine, const sp_call *call, uint64_t key,
                             sp_input_lane *lane) {
    sp_world *world = machine->world;
    sp_random random = {sp_draw_bits(world, sp_key(key, SP_TOPIC_SHAPE, 0))};
    if (sp_find_wish(world, key) || !sp_random_percent(&random, world->style->alias * 2U / 3))
        return false;
    uint32_t operand = 1 + sp_random_below(&random, call->op->arg_count);
    const sp_object *kept = kept_object(machine, call, &random);
    if (sp_may_return_operand(machine, call, operand))
        *lane = through_operand(operand, 0);
    else if (kept)
        *lane = into_object(kept);
    return lane->kind != SP_LANE_DATA;
}

void sp_script_result(sp_machine *machine, const sp_value *op, const sp_call *call, sp_act *act) {
    sp_need need = {.attrs = sp_result_attrs(op),
                    .steers = machine->plan->marks[op->id] & SP_MARK_STEERS,
                    .no_poison = !call};
    bool repeats = !act->after_only && op->type->kind == SP_TYPE_INT &&
                   sp_repeats_results(machine->world->input->seed);
    for (uint32_t i = 0; i < op->type->lane_count; i++) {
        uint64_t key = sp_key(repeats ? act->site.index : act->key, SP_TOPIC_RESULT, i);
        need.type = op->type->lanes[i].type;
        SP_PUSH(machine->arena, act->origins, sp_trail_draw(machine->world, key, need.type));
        if (i < act->result.count)
            continue;
        sp_input_lane lane = {0};
        if (!call || need.type->kind != SP_TYPE_PTR || (need.attrs->flags & SP_ATTR_NOALIAS) ||
            !draw_handed_back(machine, call, key, &lane))
            lane = sp_draw_lane(machine->world, key, &need);
        SP_PUSH(machine->arena, act->result, lane);
    }
}
