// Chooses what a scene looks at: the one thing that two runs differ in, or all that one run is sure
// to show.
#include "verify/concrete/scene_teller.h"
#include "verify/concrete/sight.h"
#include "verify/concrete/watch.h"

enum { RUN_STEPS = 20000, LARGEST_OBJECT = 1 << 14, MOST_SIGHTS = 1 << 15 };

static const char *const unseen = "the difference lies where a caller cannot look";

static const sp_call *call_at(const sp_machine *machine, const sp_value *op, uint32_t time,
                              uint32_t events_matched) {
    if (events_matched < machine->events.count && machine->events.at[events_matched]->op == op)
        return machine->events.at[events_matched];
    for (uint32_t i = 0; i < machine->quiet_calls.count; i++)
        if (machine->quiet_calls.at[i]->op == op && machine->quiet_calls.at[i]->time == time)
            return machine->quiet_calls.at[i];
    return NULL;
}

// A callee finds its argument's bytes wherever after has put them.
static sp_sight sight_of_byte(sp_teller *t, uint32_t stop, const sp_mismatch *mismatch) {
    const sp_call *call = t->calls.at[stop];
    sp_object *object = mismatch->object[SP_BEFORE];
    int64_t offset = mismatch->offset[SP_BEFORE];
    bool is_handed = call && mismatch->operand && call->args[mismatch->operand]->object == object;
    sp_datum at = is_handed ? sp_tell_operand(t, stop, mismatch->operand, offset)
                            : sp_tell_place(t, stop, object, offset);
    if (!at.known)
        sp_tell_obstacle(t, unseen);
    return (sp_sight){stop, .bytes = sp_tell_byte(t, stop, object, offset, at)};
}

// Where before hands over a local, all that is certain is how it lies to other pointers.
static bool relate_pointer(sp_teller *t, const sp_machine *after, const sp_scalar pair[2],
                           uint32_t operand, sp_sight *sight) {
    const sp_scalar *left = &pair[SP_BEFORE], *right = &pair[SP_AFTER];
    if (!right->object || !sp_is_made(right->object)) {
        sight->is_other = true;
        sight->bytes.value = sp_tell_scalar(t, sight->stop, right, 64, 0);
        return true;
    }
    for (uint32_t stop = 0, event = 0; stop <= sight->stop && t->calls.at[stop]; stop++) {
        const sp_call *a = t->calls.at[stop];
        const sp_call *b = a->is_event ? after->events.at[event++] : NULL;
        for (uint32_t i = 1; b && a->op->op == SP_OP_CALL && i < a->op->arg_count; i++) {
            if ((stop == sight->stop && i == operand) ||
                a->op->args[i]->type->kind != SP_TYPE_PTR || !a->args[i]->object ||
                (sp_arg_attrs(a->op, i)->flags & SP_ATTR_BYVAL))
                continue;
            bool was_same = a->args[i]->object == left->object;
            bool is_same = b->args[i]->object == right->object;
            uint64_t was = (uint64_t)(left->bits - a->args[i]->bits);
            uint64_t is = (uint64_t)(right->bits - b->args[i]->bits);
            if (was_same ? is_same && was == is : !is_same)
                continue;
            sight->is_other = !was_same;
            sight->bytes.value = sp_tell_operand(t, stop, i, sp_offset_of(a->args[i]));
            sight->bytes.value.bits += was_same ? was : is;
            return true;
        }
    }
    return false;
}

// Of a volatile store: the first byte of the lane that has a bit in `wrong`.
static sp_bytes stored_bytes(sp_teller *t, uint32_t stop, const sp_lane *lane,
                             const sp_scalar *value, sp_u128 wrong) {
    const sp_call *call = t->calls.at[stop];
    uint32_t size = (uint32_t)lane->type->size, byte = 0;
    sp_datum at = sp_tell_operand(t, stop, 0, sp_offset_of(call->args[0]));
    if (!at.known || call->op->op != SP_OP_STORE)
        sp_tell_obstacle(t, unseen);
    at.bits += lane->offset + lane->index * size;
    if (value->object)
        return (sp_bytes){at, size, sp_tell_scalar(t, stop, value, lane->type->bits, 0)};
    while (byte + 1 < size && !(uint8_t)(wrong >> 8 * byte))
        byte++;
    at.bits += t->machine->big_endian ? size - 1 - byte : byte;
    uint8_t known = (uint8_t)((~value->unknown & sp_low_bits(lane->type->bits)) >> 8 * byte);
    return (sp_bytes){at, 1, {(uint8_t)(value->bits >> 8 * byte) & known, known, 0}};
}

static sp_sight sight_of_value(sp_teller *t, uint32_t stop, const sp_machine *after,
                               const sp_mismatch *mismatch) {
    const sp_call *call = t->calls.at[stop];
    const sp_scalar *left = &mismatch->scalar[SP_BEFORE], *right = &mismatch->scalar[SP_AFTER];
    const sp_type *type = call ? call->op->args[mismatch->operand]->type : t->machine->result_type;
    const sp_scalar *lanes = call ? call->args[mismatch->operand] : t->machine->result;
    const sp_call *twin = call && call->is_event ? after->events.at[after->matched_events] : NULL;
    const sp_scalar *others = !call ? after->result : twin ? twin->args[mismatch->operand] : NULL;
    sp_sight sight = {stop, .word = call ? sp_first_word(call->op, mismatch->operand) : 0};
    uint32_t lane = 0;
    while (lane + 1 < type->lane_count && !(sp_same_scalar(&lanes[lane], left) &&
                                            (!others || sp_same_scalar(&others[lane], right))))
        sight.word += sp_word_count(type->lanes[lane++].type);
    sp_u128 wrong = ((left->bits ^ right->bits) | right->unknown) & ~left->unknown;
    if (call && !mismatch->operand)
        sp_tell_obstacle(t, "a volatile access goes to another place");
    else if (call && call->op->op != SP_OP_CALL)
        return (sp_sight){stop, .bytes = stored_bytes(t, stop, &type->lanes[lane], left, wrong)};
    if (left->object && sp_is_made(left->object)) {
        if (!relate_pointer(t, after, mismatch->scalar, mismatch->operand, &sight))
            sp_tell_obstacle(t, unseen);
        return sight;
    }
    uint32_t word = mismatch->type->bits > 64 && !(uint64_t)wrong;
    sight.word += word;
    sight.bytes.value = sp_tell_scalar(t, stop, left, mismatch->type->bits, word);
    return sight;
}

typedef struct access_log {
    sp_arena *arena;
    SP_VEC(sp_watched_access) accesses;
    bool is_doubtful;
} access_log;

static bool has_spare_bits(const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (type->lanes[i].unit_bits % 8)
            return true;
    return false;
}

// A back end takes the spare bits of an `i1` or an `i20` to be as its own store leaves them. The
// interpreter sees to that only for a scalar that the input brings.
static void note_access(void *context, sp_machine *machine, const sp_watched_access *access) {
    access_log *log = context;
    const sp_value *op = access->op;
    for (uint64_t i = 0; op->op == SP_OP_LOAD && has_spare_bits(op->type) && i < access->size;
         i++) {
        int64_t offset = sp_offset_in(access->object, access->address + i);
        sp_span span = sp_find_span(machine, access->object, offset, machine->time);
        log->is_doubtful |=
            span.writer ? span.writer->op != SP_OP_STORE ||
                              !sp_type_equal(span.writer->args[1]->type, op->type) ||
                              (sp_type_is_scalar(op->type) ? span.index != (int64_t)i
                                                           : span.writer->args[0] != op->args[0])
                        : !span.supply || !sp_type_is_scalar(op->type);
    }
    if (!sp_is_made(access->object))
        SP_PUSH(log->arena, log->accesses, *access);
}

static void ignore_edge(void *context, sp_machine *machine, const sp_block *block, uint32_t succ) {
    (void)context, (void)machine, (void)block, (void)succ;
}

// Real code mostly leaves zeros where after has uninitialised bits. If before never touches that
// byte, the caller is free to have set them.
static void set_loose_bits(sp_scene *scene, sp_arena *arena, const sp_mismatch *mismatch,
                           const access_log *log) {
    const sp_object *object = mismatch->object[SP_BEFORE];
    sp_bytes *seen = &scene->sights.at->bytes;
    if (scene->bases.at[seen->at.base].kind != SP_BASE_OBJECT || seen->size != 1 ||
        mismatch->writer[SP_BEFORE] || sp_is_constant(object) ||
        (object->first && !sp_global_starts_free(object->first)))
        return;
    uint64_t address = object->address + (uint64_t)mismatch->offset[SP_BEFORE];
    for (uint32_t i = 0; i < log->accesses.count; i++)
        if (address - log->accesses.at[i].address < log->accesses.at[i].size)
            return;
    seen->value.bits |= mismatch->cell[SP_AFTER].unknown;
    SP_PUSH(arena, scene->entry, *seen);
}

sp_scene sp_scene_of_difference(sp_arena *arena, sp_runner *runner, const sp_func *before,
                                const sp_func *after, const sp_input *input) {
    sp_runner_load(runner, before, after);
    access_log log = {.arena = arena};
    sp_attempt trial = {.input = input,
                        .steps = SP_REPLAY_STEPS,
                        .may_halt_early = true,
                        .watcher = &(sp_watcher){note_access, ignore_edge, NULL, &log}};
    if (!sp_rank(runner, trial, SP_HARM_VALUE))
        return (sp_scene){before, .obstacle = "the input shows no wrong value"};
    const sp_machine *second = &runner->machines[SP_AFTER];
    const sp_mismatch *mismatch = second->cause.found ? &second->cause : &second->mismatch;
    bool is_byte = mismatch->kind == SP_DIFFERENT_BYTE;
    bool is_seen =
        is_byte || mismatch->kind == SP_DIFFERENT_RESULT || mismatch->kind == SP_DIFFERENT_ARGUMENT;
    const sp_call *last = is_seen && !mismatch->on_exit
                              ? call_at(second->before, mismatch->at[SP_BEFORE],
                                        mismatch->time[SP_BEFORE], second->matched_events)
                              : NULL;
    sp_teller t;
    sp_tell_stops(&t, arena, runner, last);
    if (is_seen && !mismatch->on_exit && !last)
        sp_tell_obstacle(&t, unseen);
    if (is_seen && !t.scene.obstacle) {
        uint32_t stop = t.calls.count - 1;
        sp_sight sight = is_byte ? sight_of_byte(&t, stop, mismatch)
                                 : sight_of_value(&t, stop, second, mismatch);
        if (!sight.bytes.value.known)
            sp_tell_obstacle(&t, unseen);
        SP_PUSH(arena, t.scene.sights, sight);
    }
    sp_scene scene = sp_tell_rest(&t);
    scene.sees_uninitialised =
        is_byte ? mismatch->cell[SP_AFTER].unknown : is_seen && mismatch->scalar[SP_AFTER].unknown;
    if (is_byte && scene.sees_uninitialised && !scene.obstacle)
        set_loose_bits(&scene, arena, mismatch, &log);
    return scene;
}

// The bytes that the run writes at some time, as far as the stop may read them.
static void look_at(sp_teller *t, uint32_t stop, sp_object *object, uint32_t operand) {
    const sp_call *call = t->calls.at[stop];
    sp_view view = {{t->machine, t->machine}, {call, call}, .mismatch = NULL};
    int64_t start = object->start, end = object->end;
    uint64_t extent = operand ? sp_operand_extent(call, operand) : SP_FAR;
    if (extent != SP_FAR) {
        start = sp_offset_of(call->args[operand]);
        end = start + (int64_t)extent < end ? start + (int64_t)extent : end;
    }
    if (end - start > LARGEST_OBJECT || t->scene.sights.count > MOST_SIGHTS)
        sp_tell_obstacle(t, "it uses too much memory");
    if (t->scene.obstacle || (!object->state[SP_BEFORE].log.count && extent == SP_FAR))
        return;
    sp_datum zero =
        operand ? sp_tell_operand(t, stop, operand, 0) : sp_tell_place(t, stop, object, 0);
    uint16_t param = operand ? call->args[operand]->param : object->owner;
    bool is_dead = !call && sp_is_discarded(t->machine, object);
    for (int64_t offset = start; zero.known && offset < end; offset++) {
        if ((extent == SP_FAR && !sp_find_span(t->machine, object, offset, UINT32_MAX).writer) ||
            !sp_callee_may_read(&view, object, operand, param, offset))
            continue;
        sp_datum at = {zero.bits + (uint64_t)offset, zero.known, zero.base};
        sp_sight sight = {stop, .bytes = sp_tell_byte(t, stop, object, offset, at)};
        // Its neighbours may be out of the stop's reach.
        if (sight.bytes.size > 1 && (call || is_dead) &&
            (is_dead || sight.bytes.at.bits != at.bits || offset + sight.bytes.size > end ||
             !sp_callee_may_read(&view, object, operand, param, offset + sight.bytes.size - 1)))
            sight.bytes = (sp_bytes){at, .size = 1};
        sight.bytes.value.known &= is_dead ? 0 : UINT64_MAX;
        offset += (int64_t)(sight.bytes.at.bits + sight.bytes.size - at.bits) - 1;
        if (sight.bytes.value.known || !call)
            SP_PUSH(t->arena, t->scene.sights, sight);
    }
}

static void look_at_words(sp_teller *t, uint32_t stop, uint32_t word, const sp_type *type,
                          const sp_scalar *lanes) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        uint32_t bits = type->lanes[i].type->bits;
        for (uint32_t half = 0; half <= (bits > 64); half++, word++) {
            sp_sight sight = {stop, word,
                              .bytes.value = sp_tell_scalar(t, stop, &lanes[i], bits, half)};
            if (sight.bytes.value.known)
                SP_PUSH(t->arena, t->scene.sights, sight);
        }
    }
}

static void look_from_call(sp_teller *t, uint32_t stop) {
    const sp_call *call = t->calls.at[stop];
    const sp_machine *machine = t->machine;
    for (uint32_t i = 1; i < call->op->arg_count; i++) {
        const sp_type *type = call->op->args[i]->type;
        if (!(sp_arg_attrs(call->op, i)->flags & SP_ATTR_BYVAL))
            look_at_words(t, stop, sp_first_word(call->op, i), type, call->args[i]);
        if (type->kind == SP_TYPE_PTR && sp_points_inside(call->args[i], false) &&
            !(sp_operand_flags(machine, call, i) & SP_ATTR_NO_READ))
            look_at(t, stop, call->args[i]->object, i);
    }
    if (call->flags & SP_FN_NO_READ_OTHER)
        return;
    for (uint32_t i = 0; i < machine->world->objects.count; i++)
        if (!machine->world->objects.at[i]->is_private)
            look_at(t, stop, machine->world->objects.at[i], 0);
    for (uint32_t i = 0; i < machine->made.count; i++) {
        uint32_t escaped_at = machine->made.at[i]->state[SP_BEFORE].escaped_at;
        if (escaped_at && escaped_at < call->number)
            look_at(t, stop, machine->made.at[i], 0);
    }
}

static void tell_accesses(sp_teller *t, const access_log *log) {
    if (log->is_doubtful)
        sp_tell_obstacle(t, "it loads an odd width from bytes that were not stored as one");
    for (uint32_t i = 0; i < log->accesses.count && !t->scene.obstacle; i++) {
        const sp_watched_access *access = &log->accesses.at[i];
        sp_datum at =
            sp_tell_place(t, 0, access->object, sp_offset_in(access->object, access->address));
        SP_PUSH(t->arena, t->scene.accesses,
                (sp_scene_access){access->op, at, access->size, access->writes});
    }
    for (uint32_t i = 0; i < t->machine->made.count; i++)
        t->scene.made_size += (uint64_t)t->machine->made.at[i]->end;
}

sp_scene sp_scene_of_run(sp_arena *arena, sp_runner *runner, const sp_func *func,
                         const sp_input *input) {
    sp_runner_load(runner, func, NULL);
    access_log log = {.arena = arena};
    sp_attempt trial = {.input = input,
                        .steps = RUN_STEPS + (uint64_t)func->value_limit,
                        .terms.alone = true,
                        .watcher = &(sp_watcher){note_access, ignore_edge, NULL, &log}};
    sp_run_before(runner, &trial);
    sp_machine *machine = &runner->machines[SP_BEFORE];
    sp_world *world = &runner->world;
    sp_world_settle(world);
    sp_world_check_layout(world, machine);
    if (machine->end != SP_RUN_RETURNED || world->impossible)
        return (sp_scene){func, .obstacle = world->impossible ? world->impossible
                                            : machine->why    ? machine->why
                                                              : "it does not return"};
    sp_teller t;
    sp_tell_stops(&t, arena, runner, NULL);
    tell_accesses(&t, &log);
    uint32_t end = t.calls.count - 1;
    for (uint32_t stop = 0; stop < end && !t.scene.obstacle; stop++)
        if (t.calls.at[stop]->op->op == SP_OP_CALL)
            look_from_call(&t, stop);
    if (machine->result && !t.scene.obstacle)
        look_at_words(&t, end, 0, machine->result_type, machine->result);
    for (uint32_t i = 0; i < world->objects.count && !t.scene.obstacle; i++)
        look_at(&t, end, world->objects.at[i], 0);
    return sp_tell_rest(&t);
}
