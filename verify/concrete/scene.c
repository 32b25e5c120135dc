// Tells a run's objects, stops and input as a scene. The sights are in scene_sights.c.
#include <inttypes.h>
#include <string.h>

#include "verify/concrete/scene_teller.h"

enum { MOST_STOPS = 256, LARGEST_INITIALIZER = 4096, WORD = 8 };

void sp_tell_obstacle(sp_teller *t, const char *why) {
    t->scene.obstacle = t->scene.obstacle ? t->scene.obstacle : why;
}

uint32_t sp_word_count(const sp_type *type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->lane_count; i++)
        count += type->lanes[i].type->bits > 64 ? 2 : 1;
    return count;
}

uint32_t sp_first_word(const sp_value *call, uint32_t operand) {
    uint32_t word = 0;
    for (uint32_t i = 1; i < operand; i++)
        word += sp_word_count(call->args[i]->type);
    return word;
}

static uint32_t add_base(sp_teller *t, sp_object *object, sp_base base) {
    if (object)
        base.name = sp_object_words(t->arena, t->machine->world, object);
    SP_PUSH(t->arena, t->scene.bases, base);
    SP_PUSH(t->arena, t->objects, object);
    return t->objects.count - 1;
}

static uint32_t base_of(const sp_teller *t, const sp_object *object, uint32_t stop) {
    for (uint32_t i = 1; i < t->objects.count; i++)
        if (t->objects.at[i] == object && t->scene.bases.at[i].stop <= stop &&
            (t->scene.bases.at[i].kind == SP_BASE_OBJECT) == !sp_is_made(object))
            return i;
    return 0;
}

static uint32_t world_base(sp_teller *t, sp_object *object) {
    uint32_t base = base_of(t, object, 0);
    return base ? base
                : add_base(t, object,
                           (sp_base){SP_BASE_OBJECT, .global = object->first,
                                     .address = object->address, .start = object->start,
                                     .end = object->end,
                                     .is_written = object->state[SP_BEFORE].log.count});
}

static sp_datum from_base(const sp_teller *t, uint32_t base, int64_t offset) {
    return (sp_datum){(uint64_t)offset - (uint64_t)t->scene.bases.at[base].offset,
                      base ? UINT64_MAX : 0, base};
}

static uint32_t handed(sp_teller *t, uint32_t stop, uint32_t word, const sp_scalar *pointer) {
    for (uint32_t i = 1; i < t->objects.count; i++) {
        const sp_base *base = &t->scene.bases.at[i];
        if (base->kind == SP_BASE_HANDED && base->stop == stop && base->word == word)
            return i;
    }
    return add_base(
        t, pointer->object,
        (sp_base){SP_BASE_HANDED, .offset = sp_offset_of(pointer), .stop = stop, .word = word});
}

sp_datum sp_tell_operand(sp_teller *t, uint32_t stop, uint32_t operand, int64_t offset) {
    const sp_call *call = t->calls.at[stop];
    if (call->op->op != SP_OP_CALL || !operand)
        return sp_tell_place(t, stop, call->args[operand]->object, offset);
    uint32_t base = handed(t, stop, sp_first_word(call->op, operand), call->args[operand]);
    // A `byval` argument is a copy, and so does not tell where the object is.
    if (sp_arg_attrs(call->op, operand)->flags & SP_ATTR_BYVAL)
        t->objects.at[base] = NULL;
    return from_base(t, base, offset);
}

static uint32_t time_of(const sp_teller *t, uint32_t stop) {
    return t->calls.at[stop] ? t->calls.at[stop]->time : t->machine->time;
}

static uint32_t learn_from_words(sp_teller *t, uint32_t stop, const sp_object *object) {
    const sp_call *call = t->calls.at[stop];
    const sp_machine *machine = t->machine;
    if (!call)
        return machine->result && machine->result->object == object
                   ? handed(t, stop, 0, machine->result)
                   : 0;
    for (uint32_t i = 1; call->op->op == SP_OP_CALL && i < call->op->arg_count; i++)
        if (call->op->args[i]->type->kind == SP_TYPE_PTR && call->args[i]->object == object &&
            !(sp_arg_attrs(call->op, i)->flags & SP_ATTR_BYVAL))
            return handed(t, stop, sp_first_word(call->op, i), call->args[i]);
    return 0;
}

// The pointer that lies whole at this offset, as its first byte has it; or a cell with no object.
static sp_cell pointer_at(sp_teller *t, sp_object *object, int64_t offset, uint32_t time) {
    sp_cell first = sp_read_cell(t->machine, object, offset, time);
    for (int64_t i = 0; first.object && i < WORD; i++) {
        sp_cell cell = sp_read_cell(t->machine, object, offset + i, time);
        if (cell.object != first.object || cell.address != first.address || cell.part != i ||
            cell.poison)
            return (sp_cell){0};
    }
    return first;
}

static uint32_t learn_from_memory(sp_teller *t, uint32_t stop, sp_object *object) {
    const sp_world *world = t->machine->world;
    for (uint32_t i = 0; i < world->objects.count + t->machine->made.count; i++) {
        sp_object *holder = i < world->objects.count
                                ? world->objects.at[i]
                                : t->machine->made.at[i - world->objects.count];
        const sp_object_state *state = &holder->state[SP_BEFORE];
        for (uint32_t j = 0; j < state->log.count; j++) {
            const sp_entry *entry = &state->log.at[j];
            if (entry->kind != SP_ENTRY_SCALAR || entry->scalar.object != object)
                continue;
            sp_cell cell = pointer_at(t, holder, entry->start, time_of(t, stop));
            if (cell.object != object || (sp_is_made(holder) && !base_of(t, holder, stop)))
                continue;
            sp_datum where = sp_tell_place(t, stop, holder, entry->start);
            return add_base(t, object,
                            (sp_base){SP_BASE_LEFT, .offset = sp_offset_in(object, cell.address),
                                      .stop = stop, .where = where});
        }
    }
    return 0;
}

sp_datum sp_tell_place(sp_teller *t, uint32_t stop, sp_object *object, int64_t offset) {
    if (!object || !sp_is_made(object))
        return from_base(t, object ? world_base(t, object) : 0, offset);
    uint32_t base = base_of(t, object, stop);
    for (uint32_t i = 0; !base && i <= stop; i++) {
        base = learn_from_words(t, i, object);
        if (!base && (!t->calls.at[i] || t->calls.at[i]->op->op == SP_OP_CALL))
            base = learn_from_memory(t, i, object);
    }
    return from_base(t, base, offset);
}

sp_datum sp_tell_scalar(sp_teller *t, uint32_t stop, const sp_scalar *scalar, uint32_t width,
                        uint32_t word) {
    if (scalar->flags & SP_IS_UNUSABLE)
        return (sp_datum){0};
    if (scalar->object && width == 64 && !(scalar->flags & SP_IS_UNDEF))
        return sp_tell_place(t, stop, scalar->object, sp_offset_of(scalar));
    sp_u128 known = ~scalar->unknown & sp_low_bits(width);
    return (sp_datum){(uint64_t)((scalar->bits & known) >> 64 * word),
                      (uint64_t)(known >> 64 * word), 0};
}

static sp_bytes byte_at(sp_teller *t, uint32_t stop, uint32_t time, sp_object *object,
                        int64_t offset, sp_datum at) {
    sp_cell cell = sp_read_cell(t->machine, object, offset, time);
    if (cell.object && pointer_at(t, object, offset - cell.part, time).object) {
        at.bits -= cell.part;
        return (sp_bytes){
            at, WORD, sp_tell_place(t, stop, cell.object, sp_offset_in(cell.object, cell.address))};
    }
    uint8_t known = cell.flags & SP_IS_VAGUE ? 0 : (uint8_t)~(cell.unknown | cell.poison);
    return (sp_bytes){at, 1, {cell.bits & known, known, 0}};
}

sp_bytes sp_tell_byte(sp_teller *t, uint32_t stop, sp_object *object, int64_t offset, sp_datum at) {
    return byte_at(t, stop, time_of(t, stop), object, offset, at);
}

// Any bits will do for poison.
static sp_datum tell_lane(sp_teller *t, uint32_t stop, const sp_input_lane *lane, uint32_t word) {
    const sp_world *world = t->machine->world;
    const sp_call *call = t->calls.at[stop];
    int64_t offset = (int64_t)lane->bits;
    sp_datum datum = {(uint64_t)(lane->bits >> 64 * word), UINT64_MAX, 0};
    if (lane->kind == SP_LANE_OBJECT && lane->index < world->objects.count)
        datum = sp_tell_place(t, stop, world->objects.at[lane->index], offset);
    else if (lane->kind == SP_LANE_MADE)
        datum = sp_tell_place(t, stop, sp_made_at(t->machine, lane->made), offset);
    else if (lane->kind == SP_LANE_OPERAND && call->args[lane->index]->object)
        datum = sp_tell_operand(
            t, stop, lane->index,
            (int64_t)((uint64_t)sp_offset_of(call->args[lane->index]) + (uint64_t)offset));
    else if (lane->kind == SP_LANE_OPERAND)
        datum.bits += (uint64_t)call->args[lane->index]->bits;
    if (!datum.known)
        sp_tell_obstacle(t, "a callee uses a local whose address it is not given");
    return datum;
}

static void tell_lanes(sp_teller *t, uint32_t stop, const sp_type *type, const sp_input_lane *lanes,
                       sp_data *words) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        uint32_t bits = type->lanes[i].type->bits;
        for (uint32_t word = 0; word <= (bits > 64); word++) {
            sp_datum datum = tell_lane(t, stop, &lanes[i], word);
            datum.bits &= datum.base ? UINT64_MAX : (uint64_t)(sp_low_bits(bits) >> 64 * word);
            SP_PUSH(t->arena, *words, datum);
        }
    }
}

static void tell_supply(sp_teller *t, uint32_t stop, const sp_supply *supply, sp_datum to,
                        sp_byte_range within, sp_bytes_list *list) {
    bool big_endian = t->machine->big_endian;
    for (uint32_t i = 0; i < supply->pieces.count; i++) {
        const sp_piece *piece = &supply->pieces.at[i].piece;
        if (piece->offset + piece->size <= within.start || piece->offset >= within.end)
            continue;
        if (piece->offset < within.start || piece->offset + piece->size > within.end ||
            (sp_is_pointer_lane(piece->value.kind) && piece->size != WORD))
            sp_tell_obstacle(t, "its input has only a part of a value");
        for (uint32_t word = 0; word * WORD < piece->size; word++) {
            uint32_t left = piece->size - word * WORD, size = left < WORD ? left : WORD;
            sp_bytes bytes = {to, size, tell_lane(t, stop, &piece->value, word)};
            bytes.at.bits += (uint64_t)piece->offset + (big_endian ? left - size : word * WORD);
            bytes.value.bits &= (uint64_t)sp_low_bits(8 * size);
            SP_PUSH(t->arena, *list, bytes);
        }
    }
}

static void tell_script(sp_teller *t, uint32_t index) {
    const sp_call *call = t->calls.at[index];
    const sp_act *act = call->act;
    sp_stop_point *stop = &t->scene.stops.at[index];
    if (act->ending == SP_JUMPS_BACK)
        sp_tell_obstacle(t, "a callee jumps back to a setjmp");
    for (uint32_t i = 0; i < act->deeds.count && act->ending != SP_NEVER_RETURNS; i++) {
        const sp_deed *deed = act->deeds.at[i];
        if (deed->supply.pieces.count)
            tell_supply(t, index, &deed->supply, tell_lane(t, index, &deed->to, 0),
                        (sp_byte_range){0, (int64_t)deed->size}, &stop->writes);
    }
    if (act->ending != SP_RETURNS || call->op->op != SP_OP_CALL)
        return;
    for (uint32_t i = 1; act->returns_operand && i < call->op->arg_count; i++) {
        if (!(sp_arg_attrs(call->op, i)->flags & SP_ATTR_RETURNED))
            continue;
        for (uint32_t word = 0; word < sp_word_count(call->op->type); word++) {
            sp_base given = {SP_BASE_HANDED, "an argument", .stop = index,
                             .word = sp_first_word(call->op, i) + word};
            sp_datum same = {0, UINT64_MAX, add_base(t, NULL, given)};
            SP_PUSH(t->arena, stop->result, same);
        }
        return;
    }
    if (act->result.count >= call->op->type->lane_count)
        tell_lanes(t, index, call->op->type, act->result.at, &stop->result);
}

static void add_stop(sp_teller *t, const sp_call *call) {
    sp_stop_point stop = {.name = "the end", .is_event = true};
    SP_PUSH(t->arena, t->calls, call);
    if (call) {
        const sp_scalar *at = call->args[0];
        stop = (sp_stop_point){call->op, sp_op_words(t->arena, call->op),
                               .is_event = call->is_event, .ending = call->act->ending};
        if (call->op->op == SP_OP_CALL)
            stop.at = sp_tell_place(t, 0, at->object, sp_offset_of(at));
    } else if (t->machine->end != SP_RUN_RETURNED) {
        stop.ending = t->machine->end == SP_RUN_UNWOUND ? SP_UNWINDS : SP_NEVER_RETURNS;
    }
    sp_base *callee = &t->scene.bases.at[stop.at.base];
    if (call && call->op->op == SP_OP_CALL && !callee->call)
        callee->call = call->op;
    SP_PUSH(t->arena, t->scene.stops, stop);
}

void sp_tell_stops(sp_teller *t, sp_arena *arena, sp_runner *runner, const sp_call *last) {
    sp_machine *machine = &runner->machines[SP_BEFORE];
    *t = (sp_teller){arena, machine, .scene.func = machine->func};
    add_base(t, NULL, (sp_base){.name = ""});
    if (machine->func->module->pointer_bits != 64)
        sp_tell_obstacle(t, "its pointers are not 64 bits wide");
    const sp_call *call = NULL;
    uint32_t event = 0, quiet = 0;
    do {
        const sp_call *a = event < machine->events.count ? machine->events.at[event] : NULL;
        const sp_call *b =
            quiet < machine->quiet_calls.count ? machine->quiet_calls.at[quiet] : NULL;
        call = a && (!b || a->number < b->number) ? a : b;
        ++*(call == a ? &event : &quiet);
        if (t->calls.count == MOST_STOPS) {
            sp_tell_obstacle(t, "it makes too many calls and volatile accesses");
            return;
        }
        add_stop(t, call);
    } while (call && call != last);
    for (uint32_t i = 0; i < machine->allocations.count; i++)
        if (machine->allocations.at[i]->act->fails)
            sp_tell_obstacle(t, "an allocation has to fail");
}

// Where the caller cannot choose a variable's bytes, it still has to put them there.
static void tell_initializer(sp_teller *t, sp_object *object) {
    if (object->end > LARGEST_INITIALIZER)
        sp_tell_obstacle(t, "a variable's initializer is too large");
    for (int64_t offset = 0; offset < object->end && !t->scene.obstacle;) {
        sp_bytes bytes = byte_at(t, 0, 0, object, offset, sp_tell_place(t, 0, object, offset));
        if (bytes.value.bits || bytes.value.base)
            SP_PUSH(t->arena, t->scene.entry, bytes);
        offset += bytes.size;
    }
}

static uint32_t add_global(sp_teller *t, const sp_global *global) {
    for (uint32_t i = 1; i < t->scene.bases.count; i++)
        if (t->scene.bases.at[i].global && !strcmp(t->scene.bases.at[i].global->name, global->name))
            return i;
    return add_base(t, NULL,
                    (sp_base){SP_BASE_OBJECT, sp_format(t->arena, "@%s", global->name),
                              .global = global, .end = (int64_t)global->size});
}

static void add_globals_of(sp_teller *t, const sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(op, block) {
            if (op->unmodelled && strstr(op->unmodelled, "inline assembly"))
                sp_tell_obstacle(t, "it has inline assembly");
            if (op->op == SP_OP_GLOBAL)
                add_global(t, op->global);
            if (op->op != SP_OP_CALL || op->args[0]->op != SP_OP_GLOBAL)
                continue;
            const sp_effects *effects = sp_call_effects(op);
            uint32_t index = add_global(t, op->args[0]->global);
            sp_base *callee = &t->scene.bases.at[index];
            bool has_run = func != t->machine->func || t->machine->turns[op->id];
            callee->is_library |=
                !callee->call &&
                (effects->heap || ((effects->flags & SP_FN_LIBRARY) &&
                                   (has_run || sp_runs_as_in_c(op, callee->global->name))));
        }
    }
}

static void tell_objects(sp_teller *t) {
    const sp_world *world = t->machine->world;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        sp_object *object = world->objects.at[i];
        sp_datum at = sp_tell_place(t, 0, object, 0);
        if (!object->first || sp_global_starts_free(object->first))
            tell_supply(t, 0, &object->supply, at, (sp_byte_range){object->start, object->end},
                        &t->scene.entry);
        else if (!(object->first->flags & SP_GLOBAL_CONSTANT))
            tell_initializer(t, object);
    }
    add_globals_of(t, t->machine->func);
    if (world->plan->rival)
        add_globals_of(t, world->plan->rival->func);
    for (uint32_t i = 1; i < t->scene.bases.count; i++) {
        const sp_global *global = t->scene.bases.at[i].global;
        for (uint32_t j = 0; global && global->contents && j < global->contents->relocation_count;
             j++)
            add_global(t, global->contents->relocations[j].target);
    }
}

sp_scene sp_tell_rest(sp_teller *t) {
    const sp_func *func = t->machine->func;
    if (t->scene.obstacle)
        return t->scene;
    for (uint32_t i = 0; i < t->calls.count && t->calls.at[i]; i++)
        tell_script(t, i);
    const sp_input_lane *lanes = t->machine->world->args.at;
    for (uint32_t i = 0; i < func->params.count; i++) {
        tell_lanes(t, 0, func->params.at[i]->type, lanes, &t->scene.args);
        lanes += func->params.at[i]->type->lane_count;
    }
    tell_objects(t);
    if (t->machine->world->impossible)
        sp_tell_obstacle(t, t->machine->world->impossible);
    return t->scene;
}

const char *sp_datum_words(sp_arena *arena, const sp_scene *scene, sp_datum pointer) {
    const sp_base *base = &scene->bases.at[pointer.base];
    int64_t offset = (int64_t)(pointer.bits + (uint64_t)base->offset);
    return offset ? sp_format(arena, "%s%+" PRId64, base->name, offset) : base->name;
}

// Which of the values has the word, counted from 1, and which word of it that is.
static const char *word_words(sp_arena *arena, const sp_scene *scene, const sp_sight *sight) {
    const sp_value *call = scene->stops.at[sight->stop].op;
    uint32_t operand = 1;
    while (call && sp_first_word(call, operand + 1) <= sight->word)
        operand++;
    const char *whole = call ? sp_format(arena, "argument %u", operand) : "the result";
    return sp_word_count(call ? call->args[operand]->type : scene->func->result) == 1
               ? whole
               : sp_format(arena, "part %u of %s",
                           sight->word - (call ? sp_first_word(call, operand) : 0), whole);
}

const char *sp_sight_words(sp_arena *arena, const sp_scene *scene, const sp_sight *sight) {
    const sp_stop_point *stop = &scene->stops.at[sight->stop];
    uint32_t size = sight->bytes.size;
    const char *when = stop->op                     ? sp_format(arena, "at the %s", stop->name)
                       : stop->ending == SP_RETURNS ? "on return"
                                                    : "on unwinding";
    if (!size)
        return sp_format(arena, "%s, %s", when, word_words(arena, scene, sight));
    return sp_format(arena, "%s, %s %s", when,
                     size == 1                 ? "byte"
                     : sight->bytes.value.base ? "the pointer at"
                                               : "the value at",
                     sp_datum_words(arena, scene, sight->bytes.at));
}
