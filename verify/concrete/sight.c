// Values, bytes and objects, as an observer tells them apart.
#include "verify/concrete/sight.h"
#include "verify/concrete/threads.h"

// A search for a difference may be cut short, as missing one claims nothing.
enum { MOST_SPANS = 512, BYTES_PER_SPAN = 24, DEEPEST = 16 };

// An object on each side, with the way by which the observer reaches the left one.
typedef struct pairing {
    sp_object *left, *right;
    int64_t shift;    // from left offsets to right ones
    uint32_t operand; // of the call, or 0
    uint16_t param;
} pairing;

static bool object_differs(sp_view *view, const pairing *pair);

// Two calls of one run are alike if either might refine the other.
static bool is_one_run(const sp_view *view) {
    return view->machine[0] == view->machine[1];
}

// Whether it is a difference that the right has poison, or the same bits with less provenance.
static bool counts_undefined(const sp_view *view) {
    return !is_one_run(view) && !sp_seeks_values(view->machine[1]);
}

// Of these bits on the left, those that may be poison on the right.
static sp_u128 may_turn_poison(const sp_view *view, sp_u128 unknown, uint16_t flags) {
    return (flags & SP_IS_UNDEF) && sp_is_granted(view->machine[1], SP_LOOSE_UNINIT_TO_POISON)
               ? unknown
               : 0;
}

// Whether the right, with these flags, is taken to have the provenance that it was copied from.
static bool keeps_provenance(const sp_view *view, uint16_t flags) {
    return (flags & SP_WAS_POINTER) &&
           (sp_seeks_values(view->machine[1]) ||
            sp_is_granted(view->machine[1], SP_LOOSE_POINTER_AS_INTEGER));
}

static pairing pairing_of(const sp_scalar *left, const sp_scalar *right) {
    int64_t shift = (int64_t)((uint64_t)sp_offset_of(right) - (uint64_t)sp_offset_of(left));
    shift = shift > SP_FAR ? SP_FAR : shift < -SP_FAR ? -SP_FAR : shift;
    return (pairing){left->object, right->object, shift, 0, left->param};
}

static bool overlap_in_partner(const sp_object *a, const sp_object *b, int64_t b_shift) {
    return a->partner_shift < b_shift + b->end && b_shift < a->partner_shift + a->end &&
           !a->state[SP_BEFORE].was_dead && !b->state[SP_BEFORE].was_dead;
}

// Returns false if the observer has seen addresses that rule this pairing out.
static bool remember(const pairing *pair, bool sees_address) {
    sp_object *left = pair->left;
    const sp_object *rival = pair->right->partner;
    if (left->partner && (left->partner != pair->right || left->partner_shift != pair->shift)) {
        if (sees_address && left->address_seen)
            return false;
        left->compared[0] = left->compared[1] = 0;
    }
    if (sees_address && rival && rival != left && rival->address_seen &&
        rival->partner == pair->right && overlap_in_partner(rival, left, pair->shift))
        return false;
    left->partner = pair->right;
    left->partner_shift = pair->shift;
    left->address_seen = sees_address;
    if (sp_is_made(pair->right))
        pair->right->partner = left;
    return true;
}

static bool may_be_same_global(const sp_object *a, const sp_object *b) {
    const sp_global *global = a->state[SP_BEFORE].global;
    return a != b &&
           (a->uncertain || b->uncertain ||
            (sp_is_constant(a) && sp_is_constant(b) && !(global->flags & SP_GLOBAL_FUNCTION)));
}

// A pointer that is made from an address gets its object back if a `ptrtoint` has exposed that.
// Which object on the right a local or a heap block stands for may not be known yet.
static bool is_exposed(const sp_view *view, const sp_object *left) {
    const sp_machine *right = view->machine[1];
    return sp_is_made(left) ? right->exposes_made : left->state[right->side].exposed;
}

// Null may stand for a block that after does not allocate.
static bool may_have_failed(const sp_view *view, const sp_object *left) {
    return left->kind == SP_OBJECT_HEAP &&
           view->machine[1]->plan->allocation_count != view->machine[0]->plan->allocation_count;
}

// The left one has provenance, and neither is poison or uninitialised.
static bool addresses_differ(const sp_view *view, const sp_scalar *left, const sp_scalar *right) {
    sp_object *object = left->object;
    bool is_copy = keeps_provenance(view, right->flags);
    bool has_object = (right->flags & SP_IS_POINTER) ||
                      (right->object && (is_copy || sp_seeks_values(view->machine[1])));
    if (!sp_is_made(object)) {
        if (has_object && may_be_same_global(object, right->object))
            return false;
        if (left->bits != right->bits)
            return true;
        if (!left->bits || sp_seeks_values(view->machine[1]))
            return false;
        return has_object ? right->object != object
                          : !is_one_run(view) && !is_copy && !is_exposed(view, object);
    }
    if (is_one_run(view) || (!view->call[0] && object->kind == SP_OBJECT_LOCAL))
        return false;
    if (!has_object)
        return right->bits ? !is_copy && !is_exposed(view, object) : !may_have_failed(view, object);
    if (!sp_is_made(right->object))
        return !sp_is_constant(right->object);
    pairing pair = pairing_of(left, right);
    return view->remembers && !remember(&pair, true);
}

static bool pointees_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right) {
    if (!view->follows || !left->object->is_private || !right->object || view->depth == DEEPEST ||
        (!view->call[0] && left->object->kind == SP_OBJECT_LOCAL))
        return false;
    pairing pair = pairing_of(left, right);
    view->depth++;
    bool differs = object_differs(view, &pair);
    view->depth--;
    return differs;
}

static bool pointers_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right) {
    return addresses_differ(view, left, right) || pointees_differ(view, left, right);
}

// A callee that is given an address as a number can reach the object too.
static bool exposed_objects_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right) {
    if (!left->object || !right->object || !view->call[0] || !view->remembers ||
        sp_is_made(left->object) != sp_is_made(right->object))
        return false;
    pairing pair = pairing_of(left, right);
    if (sp_is_made(left->object) && !left->object->partner)
        remember(&pair, false);
    return pointees_differ(view, left, right);
}

static bool picks_anew(sp_machine *after, const sp_scalar *left, const sp_scalar *right) {
    for (uint32_t i = 0; i < after->picks.count; i++)
        if (after->picks.at[i].number == left->bits)
            return after->picks.at[i].bits != right->bits;
    SP_PUSH(after->arena, after->picks, (sp_pick){left->bits, right->bits});
    return false;
}

static bool scalars_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right,
                           uint32_t width) {
    if ((left->flags & SP_IS_UNUSABLE) || (right->flags & SP_IS_VAGUE))
        return false;
    if (right->flags & SP_IS_POISON) {
        sp_u128 poison = right->flags & SP_IS_BROUGHT ? right->unknown : sp_low_bits(width);
        return counts_undefined(view) &&
               ((poison & ~may_turn_poison(view, left->unknown, left->flags)) ||
                ((left->bits ^ right->bits) & ~left->unknown));
    }
    if (is_one_run(view) && right->unknown)
        return false;
    sp_scalar picked = {.bits = right->bits};
    if (right->unknown && !left->unknown && sp_picks_once(view->machine[1], right->flags))
        right = &picked;
    if (left->flags & SP_IS_POINTER)
        return right->unknown || pointers_differ(view, left, right);
    if (exposed_objects_differ(view, left, right))
        return true;
    // A freeze gives one value, for which uninitialised bits cannot stand.
    if (right->unknown && !(left->flags & SP_IS_UNDEF) && counts_undefined(view))
        return true;
    if ((left->flags & SP_IS_PICKED) && !right->unknown && view->remembers && !is_one_run(view))
        return picks_anew(view->machine[1], left, right);
    if ((left->flags & SP_IS_NONZERO) && !right->bits)
        return true;
    return ((left->bits ^ right->bits) | right->unknown) & ~left->unknown;
}

static bool note_scalars(sp_view *view, const sp_type *type, const sp_scalar *left,
                         const sp_scalar *right) {
    if (!view->mismatch->found)
        *view->mismatch = (sp_mismatch){.found = true,
                                        .kind = SP_DIFFERENT_ARGUMENT,
                                        .type = type,
                                        .time = {view->time[0], view->time[1]},
                                        .scalar = {*left, *right}};
    return true;
}

bool sp_values_differ(sp_view *view, const sp_type *type, const sp_scalar *left,
                      const sp_scalar *right) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (scalars_differ(view, &left[i], &right[i], type->lanes[i].type->bits))
            return note_scalars(view, type->lanes[i].type, &left[i], &right[i]);
    return false;
}

bool sp_operands_differ(sp_view *view, const sp_value *value, const sp_scalar *left,
                        const sp_scalar *right) {
    if (sp_values_differ(view, value->type, left, right))
        return true;
    if (is_one_run(view) || !sp_is_no_member(view->machine[0], value, left, right))
        return false;
    note_scalars(view, value->type, left, right);
    view->mismatch->why = "always another number";
    return true;
}

static sp_scalar whole_pointer(const sp_cell *cell) {
    return (sp_scalar){
        .bits = cell->address, .object = cell->object, .param = cell->param, .flags = cell->flags};
}

// A part of a pointer on the left, and known data on the right.
static bool bare_byte_differs(const sp_view *view, const sp_cell *left, const sp_cell *right) {
    bool may_point = keeps_provenance(view, right->flags) ||
                     ((right->flags & SP_IS_CAST) && is_exposed(view, left->object));
    if (!sp_is_made(left->object))
        return left->bits != right->bits || (left->address && !may_point && counts_undefined(view));
    return !may_point && (right->bits || !may_have_failed(view, left->object));
}

static bool cells_differ(sp_view *view, const sp_cell *left, const sp_cell *right) {
    if ((left->flags | right->flags) & SP_IS_VAGUE)
        return false;
    uint8_t open = sp_picks_once(view->machine[1], right->flags) ? 0 : right->unknown;
    uint8_t loose = right->unknown | right->poison;
    uint8_t fixed = (uint8_t)~(left->unknown | left->poison);
    if (is_one_run(view))
        return (left->bits ^ right->bits) & fixed & ~loose;
    if ((right->poison & ~left->poison & ~may_turn_poison(view, left->unknown, left->flags)) &&
        counts_undefined(view))
        return true;
    if (!(left->flags & SP_IS_POINTER))
        return ((left->bits ^ right->bits) | open) & fixed & ~right->poison;
    if (right->poison || (!view->call[0] && left->object->kind == SP_OBJECT_LOCAL))
        return false;
    bool is_address = right->object && sp_is_made(left->object) &&
                      (keeps_provenance(view, right->flags) || sp_seeks_values(view->machine[1]));
    if (!(right->flags & SP_IS_POINTER) && !is_address)
        return loose || bare_byte_differs(view, left, right);
    sp_scalar pointers[2] = {whole_pointer(left), whole_pointer(right)};
    // Parts of two pointers into one object are the same where their bits are.
    if (left->object == right->object && !left->object->is_private)
        return left->bits != right->bits;
    return left->part != right->part || pointers_differ(view, &pointers[0], &pointers[1]);
}

static bool is_initialized_by(const sp_call *call, uint32_t operand, int64_t offset) {
    const sp_attrs *attrs = sp_arg_attrs(call->op, operand);
    int64_t at = (int64_t)((uint64_t)offset - (uint64_t)sp_offset_of(call->args[operand]));
    for (uint32_t i = 0; i < attrs->initializes_count; i++)
        if (at >= attrs->initializes[i].start && at < attrs->initializes[i].end)
            return true;
    return (attrs->flags & SP_ATTR_SRET) && (uint64_t)at < attrs->pointee_size;
}

bool sp_callee_may_read(const sp_view *view, const sp_object *object, uint32_t operand,
                        uint16_t param, int64_t offset) {
    const sp_call *call = view->call[0];
    if (!call)
        return true;
    const sp_value *op = call->op;
    if (sp_releases(op) && !is_one_run(view) &&
        sp_is_kept_back(view->machine[0], call, object, offset))
        return false;
    bool is_copied = operand && (sp_arg_attrs(op, operand)->flags & SP_ATTR_BYVAL);
    if (((op->flags & SP_TAIL) && object->kind == SP_OBJECT_LOCAL && !is_copied) ||
        !sp_func_may_touch(view->machine[0], object, param, false) ||
        sp_tags_forbid_read(view->machine[0], object, offset, op->tags))
        return false;
    for (uint32_t i = 1; op->op == SP_OP_CALL && op->arg_attrs && i < op->arg_count; i++)
        if (op->args[i]->type->kind == SP_TYPE_PTR && call->args[i]->object == object &&
            (i == operand || (op->arg_attrs[i].flags & (SP_ATTR_NOALIAS | SP_ATTR_SRET))) &&
            is_initialized_by(call, i, offset))
            return false;
    return true;
}

static bool may_see(const sp_view *view, const pairing *pair, int64_t offset) {
    return sp_callee_may_read(view, pair->left, pair->operand, pair->param, offset);
}

static bool is_gone(const sp_view *view, const sp_object *object, int64_t offset) {
    return offset < object->start || offset >= object->end ||
           (!view->call[0] && object->kind == SP_OBJECT_LOCAL);
}

static bool byte_differs(sp_view *view, const pairing *pair, const sp_span *spans, int64_t start,
                         int64_t index) {
    int64_t offset = start + index;
    sp_cell left = sp_span_cell(view->machine[0], &spans[0], index);
    bool gone = pair->left != pair->right && is_gone(view, pair->right, offset + pair->shift);
    if (gone && ((left.flags & SP_IS_UNDEF) || pair->right->fitted))
        return false;
    sp_cell right = gone ? sp_poison_cell() : sp_span_cell(view->machine[1], &spans[1], index);
    bool may_bind = left.flags & SP_IS_POINTER;
    if ((may_bind && !may_see(view, pair, offset)) || !cells_differ(view, &left, &right) ||
        (!may_bind && !may_see(view, pair, offset)))
        return false;
    if (!view->mismatch->found)
        *view->mismatch = (sp_mismatch){.found = true,
                                        .kind = SP_DIFFERENT_BYTE,
                                        .why = gone ? "out of bounds" : NULL,
                                        .writer = {spans[0].writer, gone ? NULL : spans[1].writer},
                                        .object = {pair->left, pair->right},
                                        .offset = {offset, offset + pair->shift},
                                        .time = {view->time[0], view->time[1]},
                                        .cell = {left, right}};
    return true;
}

// Spares the common cases a look at each byte.
static bool plainly_agree(const sp_span *spans) {
    const sp_entry *left = spans[0].entry;
    const sp_entry *right = spans[1].entry;
    if (spans[0].supply || spans[1].supply)
        return spans[0].supply == spans[1].supply && spans[0].index == spans[1].index;
    if (left && left->kind == SP_ENTRY_FILL && left->fill.poison == UINT8_MAX)
        return true;
    if (!left || !right)
        return !left && !right && spans[0].object == spans[1].object &&
               spans[0].index == spans[1].index;
    return left->kind == SP_ENTRY_SCALAR && right->kind == SP_ENTRY_SCALAR &&
           spans[0].index == spans[1].index && left->width == right->width &&
           left->scalar.bits == right->scalar.bits && left->scalar.flags == right->scalar.flags &&
           left->scalar.object == right->scalar.object && !right->scalar.unknown &&
           !(left->scalar.object && left->scalar.object->is_private);
}

static bool is_uniform(const sp_span *span) {
    return !span->supply &&
           (span->entry ? span->entry->kind == SP_ENTRY_FILL : sp_is_made(span->object));
}

static bool range_differs(sp_view *view, const pairing *pair, int64_t start, int64_t end) {
    start = start > pair->left->start ? start : pair->left->start;
    end = end < pair->left->end ? end : pair->left->end;
    for (uint32_t count = 0; start < end && count < MOST_SPANS; count++) {
        sp_span spans[2] = {
            sp_find_span(view->machine[0], pair->left, start, view->time[0]),
            sp_find_span(view->machine[1], pair->right, start + pair->shift, view->time[1])};
        int64_t length = spans[0].length < spans[1].length ? spans[0].length : spans[1].length;
        length = length < end - start ? length : end - start;
        int64_t most = is_uniform(&spans[0]) && is_uniform(&spans[1]) ? 1 : BYTES_PER_SPAN;
        for (int64_t i = plainly_agree(spans) ? length : 0; i < length; i++) {
            i = i < most ? i : length - 1;
            if (byte_differs(view, pair, spans, start, i))
                return true;
        }
        start += length;
        view->machine[1]->steps += !view->remembers;
    }
    return false;
}

bool sp_bytes_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right, uint64_t size) {
    pairing pair = pairing_of(left, right);
    return range_differs(view, &pair, sp_offset_of(left), sp_offset_of(left) + (int64_t)size);
}

// Ranges that have been compared, by a hash of their start. Both sides write mostly the same ones,
// and a loop writes them many times.
typedef struct recent_ranges {
    sp_byte_range at[16];
} recent_ranges;

static bool is_new_range(recent_ranges *recent, int64_t start, int64_t end) {
    sp_byte_range *slot = &recent->at[sp_hash_mix(0, (uint64_t)start) % SP_COUNT_OF(recent->at)];
    bool is_new = slot->start != start || slot->end != end;
    if (is_new)
        *slot = (sp_byte_range){start, end};
    return is_new;
}

// Looks at the ranges that one side has written since `*done`, and moves that on.
static bool writes_differ(sp_view *view, const pairing *pair, int side, uint32_t *done,
                          recent_ranges *recent) {
    const sp_object_state *state =
        &(side ? pair->right : pair->left)->state[view->machine[side]->side];
    int64_t shift = side ? pair->shift : 0;
    uint32_t since = is_one_run(view) ? view->time[0] : 0;
    for (; *done < state->log.count && state->log.at[*done].time <= view->time[side]; ++*done) {
        const sp_entry *entry = &state->log.at[*done];
        int64_t start = entry->start - shift, end = entry->end - shift;
        if (entry->time > since && is_new_range(recent, start, end) &&
            range_differs(view, pair, start, end))
            return true;
    }
    return false;
}

// Only the caller, and a callee whose call is an event, can look at a count.
static bool counts_differ(sp_view *view, const pairing *pair) {
    sp_object *const objects[] = {pair->left, pair->right};
    const sp_call *const *calls = view->call;
    bool are_blocks = pair->left->kind == SP_OBJECT_HEAP && pair->right->kind == SP_OBJECT_HEAP;
    if (!(pair->left->state[0].counts.count | pair->right->state[1].counts.count) ||
        !view->remembers || is_one_run(view) || (calls[0] && calls[0]->op->op != SP_OP_CALL) ||
        (pair->left != pair->right && !are_blocks))
        return false;
    sp_mismatch found = {
        .found = true, .kind = SP_DIFFERENT_COUNT, .object = {pair->left, pair->right}};
    for (int side = 0; side < 2; side++)
        found.count[side] =
            sp_count_at(view->machine[side], objects[side], calls[side] ? calls[side]->number : 0);
    if (found.count[0] != found.count[1] && !view->mismatch->found)
        *view->mismatch = found;
    return found.count[0] != found.count[1];
}

static bool object_differs(sp_view *view, const pairing *pair) {
    sp_object *left = pair->left;
    bool is_same = left == pair->right && !pair->shift;
    bool is_usual = is_same || (left->partner == pair->right && left->partner_shift == pair->shift);
    if (left->visit == view->visit && (is_usual || view->depth))
        return false;
    if (counts_differ(view, pair))
        return true;
    // Bytes that one argument hides, another way may show.
    if (!pair->operand || !sp_arg_attrs(view->call[0]->op, pair->operand)->initializes_count)
        left->visit = view->visit;
    uint32_t from_start[2] = {0, 0};
    bool resumes = is_usual && view->remembers && view->call[0] && left->visit == view->visit;
    uint32_t *done = resumes ? left->compared : from_start;
    if (!is_same && !done[0] && range_differs(view, pair, left->start, left->end))
        return true;
    if (!is_same && !resumes)
        return false;
    recent_ranges recent = {0};
    return writes_differ(view, pair, 0, &done[0], &recent) ||
           writes_differ(view, pair, 1, &done[1], &recent);
}

static bool pointer_argument_differs(sp_view *view, uint32_t operand) {
    const sp_call *call = view->call[0];
    const sp_scalar *left = call->args[operand];
    const sp_scalar *right = view->call[1]->args[operand];
    const sp_type *type = call->op->args[operand]->type;
    uint32_t flags = sp_operand_flags(view->machine[0], call, operand);
    bool reads = !(flags & SP_ATTR_NO_READ);
    if (!(left->flags & SP_IS_POINTER))
        return !(flags & SP_ATTR_KEEPS_NO_ADDRESS) && sp_values_differ(view, type, left, right);
    if (!(right->flags & SP_IS_POINTER)) {
        bool is_useless = !right->object && !(right->flags & SP_IS_VAGUE) && !is_one_run(view);
        bool matters = !(flags & SP_ATTR_KEEPS_NO_ADDRESS) ||
                       (is_useless && reads && sp_points_inside(left, false));
        return matters && sp_values_differ(view, type, left, right);
    }
    pairing pair = pairing_of(left, right);
    pair.operand = operand;
    if (!(flags & SP_ATTR_KEEPS_NO_ADDRESS) && addresses_differ(view, left, right))
        return note_scalars(view, type, left, right);
    if ((flags & SP_ATTR_KEEPS_NO_ADDRESS) && !(flags & SP_ATTR_KEEPS_NO_ACCESS) && view->remembers)
        remember(&pair, false);
    uint64_t extent = sp_operand_extent(call, operand);
    if (!reads || extent == SP_FAR)
        return reads && object_differs(view, &pair);
    return sp_points_inside(left, false) &&
           range_differs(view, &pair, sp_offset_of(left), sp_offset_of(left) + (int64_t)extent);
}

bool sp_arguments_differ(sp_view *view) {
    const sp_value *op = view->call[0]->op;
    // Values first: they are cheap, and the easier to read.
    for (int pointers = 0; pointers < 2; pointers++)
        for (uint32_t i = 1; i < op->arg_count; i++) {
            const sp_type *type = op->args[i]->type;
            if ((type->kind == SP_TYPE_PTR) == pointers &&
                (pointers ? pointer_argument_differs(view, i)
                          : sp_operands_differ(view, op->args[i], view->call[0]->args[i],
                                               view->call[1]->args[i]))) {
                view->mismatch->operand = i;
                return true;
            }
        }
    return false;
}

bool sp_is_discarded(const sp_machine *machine, const sp_object *object) {
    uint32_t dead = SP_ATTR_DEAD_ON_RETURN;
    if (machine->end == SP_RUN_UNWOUND)
        dead |= SP_ATTR_DEAD_ON_UNWIND;
    for (uint32_t i = 0; i < machine->func->params.count; i++) {
        const sp_value *param = machine->func->params.at[i];
        if ((sp_result_attrs(param)->flags & dead) && sp_lanes_of(machine, param)->object == object)
            return true;
    }
    return false;
}

static bool is_shared(const sp_view *view, const sp_object *object) {
    const sp_call *call = view->call[0];
    uint32_t escaped_at = object->state[view->machine[0]->side].escaped_at;
    if (object->is_unobserved)
        return false;
    // Another thread may run the function that reads such a variable.
    if (call && (view->machine[0]->plan->marks[call->op->id] & SP_MARK_WAITS) && object->first &&
        (object->first->flags & SP_GLOBAL_TRACKED))
        return !(object->first->flags & SP_GLOBAL_PER_THREAD);
    if (call)
        return !object->is_private || (escaped_at && escaped_at < call->number) ||
               sp_reaches_variable(call, object, false);
    if (object->kind == SP_OBJECT_GLOBAL)
        return true;
    return object->kind != SP_OBJECT_LOCAL && (!object->is_private || object->owner || escaped_at);
}

bool sp_shared_memory_differs(sp_view *view) {
    const sp_machine *left = view->machine[0];
    const sp_world *world = left->world;
    for (uint32_t i = 0; !view->call[0] && i < world->objects.count; i++)
        if (sp_is_discarded(left, world->objects.at[i]))
            world->objects.at[i]->visit = view->visit;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        sp_object *object = world->objects.at[i];
        pairing pair = {object, object, 0, 0, object->owner};
        bool has_changed = object->state[0].log.count || object->state[1].log.count ||
                           object->state[0].counts.count || object->state[1].counts.count;
        if (has_changed && is_shared(view, object) &&
            !(object->partner && object->partner != object) && object_differs(view, &pair))
            return true;
    }
    for (uint32_t i = 0; i < left->made.count; i++) {
        sp_object *object = left->made.at[i];
        pairing pair = {object, is_one_run(view) ? object : object->partner,
                        is_one_run(view) ? 0 : object->partner_shift, 0, 0};
        if (pair.right && is_shared(view, object) && object_differs(view, &pair))
            return true;
    }
    return false;
}
