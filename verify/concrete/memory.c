// Memory as a log of writes for each object. A read walks the log backwards from any point in time,
// through copies, down to the object's first contents.
#include "verify/concrete/machine.h"
#include "verify/concrete/trail.h"

// Looking at this many entries costs about as much as running an op.
enum { ENTRIES_PER_STEP = 32 };

// As in a Fenwick tree, the hull of the nth entry spans as many entries as n's lowest bit says. So
// a walk skips most of what a loop has written elsewhere.
static uint32_t hull_length(uint32_t count) {
    return count & -count;
}

static bool spans(int64_t start, int64_t end, int64_t offset, int64_t *length) {
    if (start > offset && start - offset < *length)
        *length = start - offset;
    return start <= offset && offset < end;
}

// Narrows `length` to the bytes that no entry on the way has written, and counts its `looks`.
static inline const sp_entry *walk_back(const sp_object_state *state, int64_t offset,
                                        uint32_t *place, int64_t *length, uint32_t *looks) {
    while (*place) {
        const sp_entry *entry = &state->log.at[*place - 1];
        ++*looks;
        bool may_hold = spans(entry->hull.start, entry->hull.end, offset, length);
        *place -= may_hold ? 1 : hull_length(*place);
        if (may_hold && spans(entry->start, entry->end, offset, length))
            return entry;
    }
    return NULL;
}

const sp_entry *sp_earlier_write(const sp_object_state *state, int64_t offset, uint32_t *place) {
    return walk_back(state, offset, place, &(int64_t){0}, &(uint32_t){0});
}

static uint32_t count_until(const sp_object_state *state, uint32_t time) {
    uint32_t low = 0, high = state->log.count;
    if (!high || state->log.at[high - 1].time <= time)
        return high;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (state->log.at[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Narrows the span to the bytes that no later entry has written.
static const sp_entry *find_entry(sp_machine *machine, sp_span *span, uint32_t time) {
    const sp_object_state *state = &span->object->state[machine->side];
    uint32_t place = count_until(state, time), looks = 0;
    const sp_entry *found = walk_back(state, span->index, &place, &span->length, &looks);
    if (found && found->end - span->index < span->length)
        span->length = found->end - span->index;
    machine->steps += looks / ENTRIES_PER_STEP;
    return found;
}

// A global that only after has may be a piece of one of before's, and hold what that does.
static bool starts_free(const sp_machine *machine, const sp_object *object) {
    const sp_global *global = object->state[machine->side].global;
    if (object->is_one_sided && machine->before)
        return false;
    return !global || (!global->contents && sp_global_starts_free(object->first));
}

sp_span sp_find_span(sp_machine *machine, sp_object *object, int64_t offset, uint32_t time) {
    sp_span span = {.object = object, .index = offset, .length = SP_FAR};
    while ((span.entry = find_entry(machine, &span, time))) {
        const sp_entry *entry = span.entry;
        span.writer = span.writer ? span.writer : entry->writer;
        span.index += entry->shift - entry->start;
        if (entry->kind != SP_ENTRY_COPY) {
            span.supply = entry->kind == SP_ENTRY_SUPPLY ? entry->supply : NULL;
            return span;
        }
        span.object = entry->source;
        time = entry->time - 1;
    }
    if (!sp_is_made(span.object) && starts_free(machine, span.object))
        span.supply = &span.object->supply;
    return span;
}

static sp_cell constant_cell(sp_machine *machine, const sp_object *object, uint64_t offset) {
    const sp_global *global = object->state[machine->side].global;
    global = global->contents ? global : object->first;
    const sp_contents *contents = global->contents ? global->contents : global->initial;
    if (!contents || offset >= global->size)
        return (sp_cell){.flags = SP_IS_VAGUE};
    for (uint32_t i = 0; i < contents->relocation_count; i++) {
        const sp_relocation *relocation = &contents->relocations[i];
        if (offset - relocation->offset >= object->width / 8)
            continue;
        sp_object *target = sp_world_global(machine->world, relocation->target, object->width);
        target->state[machine->side].global = relocation->target;
        sp_scalar pointer = sp_pointer_to(machine, target, relocation->addend);
        return sp_scalar_cell(&pointer, object->width, (uint32_t)(offset - relocation->offset),
                              machine->big_endian);
    }
    return (sp_cell){.bits = contents->data ? contents->data[offset] : 0,
                     .unknown = contents->undef ? contents->undef[offset] : 0,
                     .poison = contents->poison ? contents->poison[offset] : 0,
                     .flags = contents->undef && contents->undef[offset] ? SP_IS_UNDEF : 0};
}

static uint32_t piece_width(const sp_world *world, const sp_piece *piece) {
    if (piece->value.kind == SP_LANE_OBJECT && piece->value.index < world->objects.count)
        return world->objects.at[piece->value.index]->width;
    return 8U * piece->size;
}

static sp_scalar piece_scalar(sp_machine *machine, const sp_supply *supply, const sp_piece *piece) {
    sp_world *world = machine->world;
    uint32_t width = piece_width(world, piece);
    if (supply->no_poison && piece->value.kind == SP_LANE_POISON)
        sp_world_reject(world, "the input has poison in the function's own sret parameter");
    if (!supply->is_internal || piece->value.kind != SP_LANE_OBJECT ||
        piece->value.index >= world->objects.count)
        return sp_brought(machine, sp_public_scalar(world, &piece->value, width), width);
    sp_object *object = world->objects.at[piece->value.index];
    if (object->named && object->sole_holder != supply)
        sp_world_reject(world, "the input shares the object of a pointer in an internal global");
    object->sole_holder = NULL;
    sp_scalar pointer = sp_public_scalar(world, &piece->value, width);
    object->sole_holder = supply;
    return pointer;
}

static sp_cell supplied_cell(sp_machine *machine, sp_supply *supply, int64_t offset) {
    const sp_piece *piece = &sp_supply_piece(machine->world, supply, offset, NULL)->piece;
    sp_scalar scalar = piece_scalar(machine, supply, piece);
    uint32_t width = piece_width(machine->world, piece);
    uint32_t index = (uint32_t)(offset - piece->offset) + (scalar.object ? piece->part : 0);
    if (index >= width / 8) {
        sp_world_reject(machine->world, "the input has more bytes of a pointer than it takes");
        return sp_poison_cell();
    }
    return sp_scalar_cell(&scalar, width, index, machine->big_endian);
}

sp_cell sp_span_cell(sp_machine *machine, const sp_span *span, int64_t index) {
    const sp_entry *entry = span->entry;
    index += span->index;
    if (span->supply)
        return supplied_cell(machine, span->supply, index);
    if (!entry)
        return sp_is_made(span->object) ? sp_undef_cell()
                                        : constant_cell(machine, span->object, (uint64_t)index);
    if (entry->kind == SP_ENTRY_SCALAR)
        return sp_scalar_cell(&entry->scalar, entry->width, (uint32_t)index, machine->big_endian);
    return entry->kind == SP_ENTRY_FILL ? entry->fill : entry->cells[index];
}

sp_cell sp_read_cell(sp_machine *machine, sp_object *object, int64_t offset, uint32_t time) {
    sp_span span = sp_find_span(machine, object, offset, time);
    return sp_span_cell(machine, &span, 0);
}

static void read_cells(sp_machine *machine, sp_object *object, int64_t start, int64_t size,
                       sp_cell *cells) {
    for (int64_t done = 0; done < size;) {
        sp_span span = sp_find_span(machine, object, start + done, machine->time);
        for (int64_t i = 0; i < span.length && done < size; i++)
            cells[done++] = sp_span_cell(machine, &span, i);
    }
}

// Whether bits beyond the loaded type show that no store of that type has left the bytes. The
// LangRef gives such a load no value. After answers for it only where before has no such loads.
static bool is_foreign(const sp_machine *machine, sp_u128 spare_bits) {
    return spare_bits && sp_properties_of(machine->func->module)->odd_loads_are_typed &&
           (machine->before ? !machine->before->plan->has_odd_loads : machine->cautious);
}

// Most reads find just what one write, or one decision, has put there.
static bool read_whole(sp_machine *machine, const sp_span *span, const sp_need *need,
                       sp_scalar *scalar) {
    const sp_type *type = need->type;
    if (span->length < (int64_t)type->size)
        return false;
    if (span->supply) {
        const sp_known_piece *known =
            sp_supply_piece(machine->world, span->supply, span->index, need);
        const sp_piece *piece = &known->piece;
        if (piece->offset != span->index || piece->size != type->size || piece->part ||
            piece_width(machine->world, piece) != 8 * type->size)
            return false;
        *scalar = piece_scalar(machine, span->supply, piece);
        if (sp_is_known(scalar) && is_foreign(machine, scalar->bits & ~sp_low_bits(type->bits)))
            *scalar = sp_poison();
        scalar->bits &= sp_low_bits(type->bits);
        scalar->unknown &= sp_low_bits(type->bits);
        scalar->origin = known->origin;
        return !scalar->object || scalar->object->width == type->bits;
    }
    const sp_entry *entry = span->entry;
    if (!entry || entry->kind != SP_ENTRY_SCALAR || span->index || entry->width != type->bits)
        return false;
    *scalar = entry->scalar;
    return true;
}

// The origin of a load that takes some bytes of one value from the input.
static uint32_t slice_origin(sp_machine *machine, const sp_span *span, uint32_t size) {
    sp_scalar whole[3] = {0};
    int64_t first = span->index;
    uint32_t total = 0;
    if (span->supply) {
        const sp_known_piece *known = sp_supply_piece(machine->world, span->supply, first, NULL);
        whole[0] = (sp_scalar){.bits = known->piece.value.bits, .origin = known->origin};
        first -= known->piece.offset;
        total = known->piece.size;
    } else if (span->entry && span->entry->kind == SP_ENTRY_SCALAR) {
        whole[0] = span->entry->scalar;
        total = (span->entry->width + 7) / 8;
    }
    if (!whole->origin || total > 8 || machine->at->op != SP_OP_LOAD)
        return 0;
    uint32_t end = (uint32_t)first + size < total ? (uint32_t)first + size : total;
    uint32_t origin = sp_trail_op(machine, machine->at, whole);
    if (!origin)
        return 0;
    machine->world->trail->steps.at[origin - 1].key =
        (uint64_t)sp_low_bits(8 * (end - (uint32_t)first))
        << 8 * (machine->big_endian ? total - end : (uint32_t)first);
    return origin;
}

static sp_scalar read_scalar(sp_machine *machine, sp_object *object, int64_t start,
                             const sp_need *need) {
    sp_span span = sp_find_span(machine, object, start, machine->time);
    machine->steps += span.supply ? span.supply->pieces.count / (256 * ENTRIES_PER_STEP) : 0;
    sp_scalar scalar;
    if (read_whole(machine, &span, need, &scalar)) {
        if (need->type->kind != SP_TYPE_PTR && (scalar.flags & SP_IS_POINTER) && machine->before)
            scalar.flags |= SP_WAS_POINTER;
        if (need->type->kind != SP_TYPE_PTR)
            scalar.flags &= (uint16_t)~SP_PROVENANCE;
        return sp_is_own_poison(scalar.flags) ? sp_brought(machine, scalar, need->type->bits)
                                              : scalar;
    }
    sp_cell cells[SP_WORD_BITS / 8] = {0};
    read_cells(machine, object, start, (int64_t)need->type->size, cells);
    for (uint32_t i = 0; sp_is_granted(machine, SP_LOOSE_POISON_SPREADS) && i < need->type->size;
         i++)
        cells[i].flags |= cells[i].poison ? SP_IS_BROUGHT : 0;
    scalar = sp_cells_scalar(cells, need->type, machine->big_endian);
    const sp_cell *top = &cells[machine->big_endian ? 0 : need->type->size - 1];
    if (need->type->bits % 8 && span.supply &&
        is_foreign(machine, (uint8_t)(top->bits & ~top->unknown) >> need->type->bits % 8))
        return sp_poison();
    for (uint32_t i = 0; machine->before && i < need->type->size; i++)
        if ((cells[i].flags & ~scalar.flags & SP_IS_POINTER) && !sp_is_own_poison(scalar.flags))
            scalar.flags |= SP_WAS_POINTER;
    if (machine->world->trail)
        scalar.origin = slice_origin(machine, &span, (uint32_t)need->type->size);
    return scalar;
}

// Whether the byte, or one that it is a copy of, was poison before it was made uninitialised.
static bool covers_poison(sp_machine *machine, sp_object *object, int64_t offset, uint32_t time,
                          int *writes_left) {
    const sp_object_state *state = &object->state[machine->side];
    uint32_t place = count_until(state, time);
    sp_cell cell = sp_read_cell(machine, object, offset, time);
    const sp_entry *entry;
    while ((cell.flags & SP_IS_UNDEF) && --*writes_left >= 0 &&
           (entry = sp_earlier_write(state, offset, &place))) {
        if (entry->kind == SP_ENTRY_COPY &&
            covers_poison(machine, entry->source, offset + entry->shift - entry->start,
                          entry->time - 1, writes_left))
            return true;
        cell = sp_read_cell(machine, object, offset, entry->time - 1);
    }
    return cell.poison;
}

// LLVM drops a write of uninitialised bytes. Where that is tolerated, before finds the poison that
// after will.
sp_scalar sp_read_scalar(sp_machine *machine, sp_object *object, int64_t start,
                         const sp_need *need) {
    enum { MOST_WRITES = 16 };
    sp_scalar scalar = read_scalar(machine, object, start, need);
    if (scalar.unknown && !machine->before &&
        sp_grants(machine->world->terms.granted, SP_LOOSE_UNINIT_TO_POISON))
        for (int64_t i = 0; i < (int64_t)need->type->size; i++)
            if (covers_poison(machine, object, start + i, machine->time, &(int){MOST_WRITES}))
                return sp_poison();
    return scalar;
}

// Whether the lane shares bytes with its neighbours in a vector.
static bool is_packed(const sp_lane *lane) {
    return lane->type->bits % 8 && lane->unit_bits != lane->type->bits;
}

static int64_t lane_offset(const sp_lane *lane) {
    return (int64_t)(lane->offset + lane->index * lane->type->size);
}

void sp_read_value(sp_machine *machine, sp_object *object, int64_t start, sp_need need,
                   sp_scalar *lanes) {
    const sp_type *type = need.type;
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *lane = &type->lanes[i];
        if (!is_packed(lane)) {
            need.type = lane->type;
            lanes[i] = sp_read_scalar(machine, object, start + lane_offset(lane), &need);
        } else if (!lane->index) {
            uint32_t size = (lane->unit_bits + 7) / 8;
            sp_cell *cells = SP_NEW_ARRAY(machine->arena, sp_cell, size);
            read_cells(machine, object, start + (int64_t)lane->offset, size, cells);
            sp_cells_to_unit(lane, cells, &lanes[i], machine->big_endian);
        }
    }
    machine->steps += type->lane_count / 2;
}

sp_entry *sp_log_write(sp_machine *machine, sp_object *object, int64_t start, uint64_t size,
                       sp_entry_kind kind) {
    sp_object_state *state = &object->state[machine->side];
    sp_byte_range hull = {start, start + (int64_t)size};
    uint32_t count = state->log.count + 1;
    for (uint32_t i = count - 1; i > count - hull_length(count); i -= hull_length(i)) {
        sp_byte_range part = state->log.at[i - 1].hull;
        hull.start = part.start < hull.start ? part.start : hull.start;
        hull.end = part.end > hull.end ? part.end : hull.end;
    }
    // Comparing the runs will look each entry up among the others. Where writes are scattered,
    // that is a long walk, which this one charges for.
    machine->steps++;
    if (machine->cautious && count > 4 * ENTRIES_PER_STEP)
        sp_find_span(machine, object, start - 1, machine->time);
    SP_PUSH(machine->arena, state->log,
            (sp_entry){.start = start,
                       .end = start + (int64_t)size,
                       .hull = hull,
                       .param = machine->accessed_param,
                       .is_added = machine->adds_atomic != NULL,
                       .time = ++machine->time,
                       .kind = kind,
                       .writer = machine->at});
    return &state->log.at[state->log.count - 1];
}

void sp_write_fill(sp_machine *machine, sp_object *object, int64_t start, uint64_t size,
                   sp_cell cell) {
    sp_log_write(machine, object, start, size, SP_ENTRY_FILL)->fill = cell;
}

void sp_discard_bytes(sp_machine *machine, const sp_scalar *pointer, uint64_t size) {
    if (size && sp_points_inside(pointer, true))
        sp_write_fill(machine, pointer->object, sp_offset_of(pointer),
                      size < SP_FAR ? size : SP_FAR, sp_poison_cell());
}

void sp_write_copy(sp_machine *machine, sp_object *to, int64_t start, sp_object *from,
                   int64_t from_start, uint64_t size) {
    sp_entry *entry = sp_log_write(machine, to, start, size, SP_ENTRY_COPY);
    entry->source = from;
    entry->shift = from_start;
    machine->steps += machine->holders.count / 4;
    for (uint32_t i = machine->holders.count; i--;) {
        sp_holder holder = machine->holders.at[i];
        if (holder.object == from && (uint64_t)(holder.offset - from_start) < size)
            SP_PUSH(machine->arena, machine->holders,
                    (sp_holder){to, holder.offset - from_start + start});
    }
}

void sp_write_scalar(sp_machine *machine, sp_object *object, int64_t start, const sp_scalar *scalar,
                     uint32_t width) {
    sp_entry *entry = sp_log_write(machine, object, start, (width + 7) / 8, SP_ENTRY_SCALAR);
    entry->scalar = *scalar;
    entry->width = width;
    if ((scalar->flags & SP_IS_POINTER) && scalar->object->is_private)
        SP_PUSH(machine->arena, machine->holders, (sp_holder){object, start});
}

void sp_write_value(sp_machine *machine, sp_object *object, int64_t start, const sp_type *type,
                    const sp_scalar *lanes) {
    if (type->kind == SP_TYPE_STRUCT || type->kind == SP_TYPE_ARRAY)
        sp_write_fill(machine, object, start, type->size, sp_undef_cell());
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *lane = &type->lanes[i];
        if (!is_packed(lane)) {
            sp_write_scalar(machine, object, start + lane_offset(lane), &lanes[i],
                            lane->type->bits);
        } else if (!lane->index) {
            uint32_t size = (lane->unit_bits + 7) / 8;
            sp_cell *cells = SP_NEW_ARRAY(machine->arena, sp_cell, size);
            sp_unit_to_cells(lane, &lanes[i], cells, machine->big_endian);
            sp_log_write(machine, object, start + (int64_t)lane->offset, size, SP_ENTRY_CELLS)
                ->cells = cells;
        }
    }
    machine->steps += type->lane_count / 2;
}

void sp_end_life(sp_machine *machine, sp_object *object) {
    sp_object_state *state = &object->state[machine->side];
    state->dead = state->was_dead = true;
    state->touches.count = 0;
    sp_write_fill(machine, object, 0, SP_FAR, sp_poison_cell());
}
