// Between two synchronisations the other threads leave each byte to the function, or withhold it.
// Before must be free of races, so they leave it all that it touches: from the acquire ahead of an
// access to the release behind it. They may write the rest, which shows in three ways:
//
//   - at an acquire, a script writes bytes that before does not hold;
//   - an input names bytes that are contended, so that a plain load of them gives no value;
//   - after writes a byte that before does not.
#include "verify/concrete/threads.h"

static bool overlaps(sp_byte_range range, int64_t start, int64_t end) {
    return range.start < range.end && range.start < end && start < range.end;
}

// From such an event on, another thread may use what the function wrote earlier.
static bool hands_over(const sp_call *call) {
    if (call->op->op != SP_OP_CALL)
        return !(call->flags & SP_FN_NO_READ_OTHER);
    return !call->op->tags && !(call->flags & (SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER |
                                               SP_FN_NO_WRITE_HIDDEN | SP_FN_NOSYNC));
}

// An acquire that other threads can surely take part in.
static bool takes_over(const sp_call *call) {
    return call->op->op != SP_OP_CALL && !(call->flags & SP_FN_NO_WRITE_OTHER) &&
           (call->op->op == SP_OP_FENCE ||
            (call->args[0]->object && !call->args[0]->object->is_private &&
             !sp_is_constant(call->args[0]->object)));
}

void sp_hold(sp_machine *machine, const sp_access *access, bool plainly) {
    sp_object *object = access->object;
    if (machine->before || !machine->plan->has_atomics)
        return;
    if (object->held_in != machine->hand_overs)
        object->held = object->held_plainly = (sp_byte_range){0};
    object->held_in = machine->hand_overs;
    sp_widen(&object->held, access);
    if (plainly)
        sp_widen(&object->held_plainly, access);
}

void sp_hold_all(sp_machine *machine) {
    machine->holds_all = true;
}

static sp_byte_range held(const sp_machine *machine, const sp_object *object, bool plainly) {
    if (object->held_in != machine->hand_overs)
        return (sp_byte_range){0};
    return plainly ? object->held_plainly : object->held;
}

void sp_cut_to_unheld(const sp_machine *machine, sp_object *object, int64_t start, sp_deed *deed) {
    bool is_own_place = deed->to.kind == SP_LANE_OPERAND;
    sp_byte_range range = held(machine, object, is_own_place);
    int64_t end = start + (int64_t)(deed->size < SP_FAR ? deed->size : 0);
    if (machine->holds_all && !is_own_place) {
        deed->size = 0;
    } else if (overlaps(range, start, end)) {
        bool has_tail = !is_own_place && range.end < end && sp_object_holds(object, range.end, 0);
        deed->size = has_tail ? (uint64_t)(end - range.end) : 0;
        deed->to.bits = (uint64_t)deed->to.bits + (uint64_t)(range.end - start);
        deed->start = range.end;
    }
}

static bool can_be_contended(const sp_object *object) {
    return !object->is_private && !object->is_unobserved && !sp_is_constant(object);
}

static void begin_contention(sp_machine *machine) {
    sp_world *world = machine->world;
    const sp_contention *c = &world->input->contention;
    if (machine->holds_all || (c->object < world->objects.count &&
                               overlaps(held(machine, world->objects.at[c->object], true),
                                        c->offset, c->offset + c->size)))
        sp_stop_unsure(machine, "before races with the thread that contends");
}

void sp_pass_event(sp_machine *machine, const sp_call *event) {
    const sp_value *op = event->op;
    bool publishes = op->op != SP_OP_LOAD && op->op != SP_OP_FENCE && op->ordering &&
                     !sp_is_on_own_local(event->args[0]);
    machine->added_fence = SP_NOT_ATOMIC;
    if (sp_acquires(op) && (op->op == SP_OP_CMPXCHG || !(event->flags & SP_FN_NO_WRITE_OTHER)))
        machine->last_acquire = machine->events.count;
    // A fence hands over only by way of a later atomic write.
    if (op->op == SP_OP_FENCE) {
        machine->is_fenced |= hands_over(event);
    } else if (hands_over(event) || (machine->is_fenced && publishes)) {
        machine->hand_overs++;
        machine->is_fenced = machine->holds_all = false;
    } else if (op->op == SP_OP_CALL) {
        sp_hold_all(machine);
    }
    const sp_contention *c = &machine->world->input->contention;
    if (!machine->before && c->size && c->since == machine->events.count &&
        !machine->world->terms.alone)
        begin_contention(machine);
}

// The contended bytes of the access, counted from its start.
static sp_byte_range contended(const sp_machine *machine, const sp_access *access) {
    const sp_contention *c = &machine->world->input->contention;
    if (!c->size || machine->world->terms.alone || access->object->index != c->object ||
        !can_be_contended(access->object) || machine->events.count < c->since ||
        machine->last_acquire > c->since)
        return (sp_byte_range){0};
    return (sp_byte_range){c->offset - access->start, c->offset + c->size - access->start};
}

bool sp_check_contention(sp_machine *machine, const sp_access *access) {
    const sp_value *op = machine->at;
    if (!overlaps(contended(machine, access), 0, (int64_t)access->size) ||
        (sp_plain_op(op->op) == SP_OP_LOAD && !(op->flags & SP_VOLATILE)))
        return true;
    return sp_stop_unsure(machine, "the access races with the thread that contends");
}

void sp_blur_contended(sp_machine *machine, const sp_value *load, const sp_access *access) {
    if (machine->before && machine->before->plan->has_atomics && can_be_contended(access->object) &&
        access->size <= UINT8_MAX &&
        sp_draw_bits(machine->world, machine->steps) % ++machine->plain_loads == 0)
        machine->suspect = (sp_contention){access->object->index, machine->events.count,
                                           access->start, (uint8_t)access->size};
    sp_byte_range range = contended(machine, access);
    // What before reads in a race too is as an input's uninitialised bits, but not the stale ones.
    bool is_input = machine->before && machine->before->reads_in_race;
    for (uint32_t i = 0; range.start < range.end && i < load->type->lane_count; i++) {
        const sp_lane *layout = &load->type->lanes[i];
        sp_scalar *lane = sp_lanes_of(machine, load) + i;
        int64_t size = (int64_t)layout->type->size;
        int64_t first = (int64_t)layout->offset + (int64_t)layout->index * layout->type->bits / 8;
        for (int64_t at = 0; at < size && !(lane->flags & SP_IS_UNUSABLE); at++) {
            if (!overlaps(range, first + at, first + at + 1))
                continue;
            sp_u128 byte = (sp_u128)UINT8_MAX << 8 * (machine->big_endian ? size - 1 - at : at);
            byte &= sp_low_bits(layout->type->bits);
            machine->reads_in_race = true;
            *lane = (sp_scalar){.bits = lane->bits ^ (is_input ? byte : 0),
                                .unknown = lane->unknown | byte,
                                .flags = SP_IS_UNDEF | (is_input ? SP_IS_INPUT : 0)};
        }
    }
}

bool sp_is_kept_back(const sp_machine *before, const sp_call *release, const sp_object *object,
                     int64_t offset) {
    uint32_t until = before->time;
    for (uint32_t i = before->events.count; i-- && before->events.at[i] != release;)
        if (!(before->events.at[i]->flags & (SP_FN_NO_WRITE_OTHER | SP_FN_NOSYNC)))
            until = before->events.at[i]->time;
    const sp_object_state *state = &object->state[SP_BEFORE];
    uint32_t place = state->log.count;
    for (const sp_entry *entry; (entry = sp_earlier_write(state, offset, &place));)
        if (entry->time > release->time &&
            (entry->writer == release->op ? entry->kind != SP_ENTRY_SUPPLY
                                          : entry->time <= until && !entry->writer->ordering))
            return true;
    return false;
}

// How freely an op may write: a plain write excludes other threads, and an atomic one is seen.
static sp_ordering licence_of(const sp_entry *entry) {
    sp_ordering ordering = entry->writer->ordering;
    return entry->is_added || ordering == SP_UNORDERED ? SP_UNORDERED
           : ordering                                  ? SP_SEQ_CST
                                                       : SP_NOT_ATOMIC;
}

// Of before's run: from a hand-over to the next acquire, or with NULL to the end.
typedef struct period {
    uint32_t since;
    const sp_call *acquire;
} period;

static bool is_within(const sp_entry *entry, period when) {
    return entry->time > when.since && (!when.acquire || entry->time <= when.acquire->time ||
                                        entry->writer == when.acquire->op);
}

// The end of a range from `offset` on that after may write so, or `offset` if it may not.
static int64_t writable_until(const sp_machine *before, const sp_object *object, int64_t offset,
                              period when, sp_ordering licence) {
    const sp_object_state *state = &object->state[SP_BEFORE];
    uint32_t place = state->log.count;
    for (const sp_entry *entry; (entry = sp_earlier_write(state, offset, &place));)
        if ((is_within(entry, when) || entry->writer->op == SP_OP_PARAM) &&
            licence_of(entry) <= licence)
            return entry->end;
    for (uint32_t i = 0; i < before->func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(before->func->params.at[i]);
        const sp_scalar *pointer = sp_lanes_of(before, before->func->params.at[i]);
        if ((attrs->flags & (SP_ATTR_WRITABLE | SP_ATTR_SRET)) && pointer->object == object &&
            (uint64_t)(offset - sp_offset_of(pointer)) < sp_attrs_dereferenceable(attrs))
            return sp_offset_of(pointer) + (int64_t)sp_attrs_dereferenceable(attrs);
    }
    return offset;
}

static bool invents_write(sp_machine *after, sp_object *object, const sp_entry *entry,
                          period when) {
    // A callee's writes are the script's, and show as bytes that differ.
    if (entry->kind == SP_ENTRY_SUPPLY || entry->writer->op == SP_OP_CALL ||
        sp_plain_op(entry->writer->op) == SP_OP_LOAD)
        return false;
    for (int64_t offset = entry->start, next; offset < entry->end; offset = next) {
        next = writable_until(after->before, object, offset, when, licence_of(entry));
        if (next == offset) {
            bool is_atomic =
                writable_until(after->before, object, offset, when, SP_SEQ_CST) > offset;
            after->mismatch = (sp_mismatch){.found = true,
                                            .kind = SP_AFTER_WRITES,
                                            .why = is_atomic ? "writes only atomically"
                                                             : "leaves to other threads",
                                            .at = {NULL, entry->writer},
                                            .writer = {NULL, entry->writer},
                                            .object = {object, object},
                                            .offset = {offset, offset}};
            return true;
        }
    }
    return false;
}

static bool has_invented_write(sp_machine *after, sp_object *object) {
    const sp_machine *before = after->before;
    const sp_object_state *state = &object->state[SP_AFTER];
    bool syncs = !(before->func->effects.flags & (SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER));
    period when = {0};
    for (uint32_t i = 0, event = 0, next = 0; i < state->log.count; i++) {
        const sp_entry *entry = &state->log.at[i];
        for (; event < after->events.count && after->events.at[event]->time < entry->time; event++)
            if (syncs && hands_over(before->events.at[event]))
                when.since = before->events.at[event]->time;
        while (next < before->events.count &&
               (next < event || !takes_over(before->events.at[next])))
            next++;
        when.acquire = next < before->events.count ? before->events.at[next] : NULL;
        if (invents_write(after, object, entry, when))
            return true;
    }
    return false;
}

void sp_find_invented_write(sp_machine *after) {
    for (uint32_t i = 0; i < after->world->objects.count; i++) {
        sp_object *object = after->world->objects.at[i];
        if ((!object->is_private || object->read_only) && !object->is_unobserved &&
            has_invented_write(after, object))
            return;
    }
}
