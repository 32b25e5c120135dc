// Loads, stores, fills, copies and atomic updates: when they are defined, and what they do to
// memory. What makes one an event is in calls.c.
#include "verify/exact/encoder.h"

enum { BYTE = 8, LARGEST_VALUE = 2048, MOST_SHARING_TRIES = 3 };

static sp_term tag_of(sp_encoder *x, sp_term provenance) {
    return sp_t_extract(x->t, provenance, SP_OBJECT_BITS, SP_TAG_BITS);
}

static void undefined_if(sp_x_side *side, sp_term when, sp_term condition) {
    sp_x_undefined(side, sp_t_and(side->x->t, when, condition));
}

static sp_x_place access_if(sp_x_side *side, sp_term when, sp_sym_lane pointer, sp_term length,
                            uint64_t align, bool writes) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_x_place place = sp_x_at(sp_x_target(side, pointer), pointer.bits);
    when = sp_t_and(t, when, sp_t_nonzero(t, length));
    sp_term usable = sp_x_alive(x, side->now.memory, place.object);
    if (!writes)
        usable = sp_t_or(t, usable, sp_x_is_kind(x, place.object, SP_X_LOCAL));
    undefined_if(side, when, sp_x_ill_defined(&side->symbolic, pointer));
    // A volatile access may go to an address that is in no object, even to null.
    sp_term in_object =
        side->op->flags & SP_VOLATILE ? sp_t_and(t, when, sp_t_nonzero(t, place.object)) : when;
    undefined_if(side, in_object, sp_t_not(t, sp_x_inside(side, place, length)));
    undefined_if(side, when, sp_t_not(t, sp_x_aligned(x, place.address, align)));
    undefined_if(side, in_object, sp_t_not(t, usable));
    undefined_if(side, when, sp_x_forbidden(side, pointer, writes));
    if (writes)
        undefined_if(side, in_object, sp_x_read_only(x, place.object));
    if (side->op->flags & SP_TAIL && side->op->op != SP_OP_CALL)
        undefined_if(side, when, sp_x_is_on_stack(x, place.object));
    if (side->op->flags & SP_VOLATILE) {
        sp_x_escape(side, place.object);
        sp_x_use_pointer(side, pointer.provenance, ~(uint32_t)SP_ATTR_NOCAPTURE);
    }
    sp_x_tagged access = {side->op,
                          side->now.reach,
                          place,
                          length,
                          writes ? sp_x_false(x) : when,
                          writes ? when : sp_x_false(x),
                          NULL};
    sp_x_check_early_access(side, pointer, access);
    side->x->has_unordered |= side->index == SP_X_BEFORE && side->op->ordering == SP_UNORDERED;
    if (side->op->op != SP_OP_CALL)
        sp_x_note_tags(side, access);
    return place;
}

sp_x_place sp_x_access(sp_x_side *side, sp_sym_lane pointer, sp_term length, uint64_t align,
                       bool writes) {
    return access_if(side, sp_x_true(side->x), pointer, length, align, writes);
}

static bool reads_pointer_as_data(const sp_type *type, const sp_sym_byte *bytes) {
    if (type->kind == SP_TYPE_PTR)
        return false;
    for (uint64_t i = 0; i < type->size; i++)
        if (!sp_t_is_false(bytes[i].provenance))
            return true;
    return false;
}

typedef struct past_load {
    const struct past_load *older;
    const sp_type *type;
    sp_term reach;
    sp_sym_value value;
} past_load;

static sp_term lanes_differ(sp_encoder *x, const sp_type *type, sp_sym_value a, sp_sym_value b) {
    sp_terms *t = x->t;
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < type->lane_count; i++)
        any = SP_T_ANY(t, any, sp_t_ne(t, a[i].bits, b[i].bits), sp_t_ne(t, a[i].undef, b[i].undef),
                       sp_t_ne(t, a[i].poison, b[i].poison),
                       a[i].provenance ? sp_t_ne(t, a[i].provenance, b[i].provenance)
                                       : sp_x_false(x));
    return any;
}

// Where a load of after gives just what one of before does, it takes that one's terms. All that
// is computed from it is then shared too, and one small query does the work of many large ones.
static sp_sym_value share_load(sp_x_side *side, sp_x_place place, const sp_type *type,
                               sp_sym_value value) {
    sp_encoder *x = side->x;
    sp_x_key key = {place.object, place.address, NULL, SP_X_MEMO_LOAD, 0};
    const past_load *loads = sp_x_recall(x, key);
    if (side->index == SP_X_BEFORE) {
        past_load load = {loads, type, side->now.reach, value};
        sp_x_remember(x, key, sp_memdup(&x->t->arena, &load, sizeof load));
        return value;
    }
    for (const past_load *load = loads; load; load = load->older)
        if (sp_type_equal(load->type, type) &&
            sp_t_is_false(lanes_differ(x, type, load->value, value)))
            return value;
    uint32_t tries = 0;
    for (const past_load *load = loads; load && tries < MOST_SHARING_TRIES; load = load->older) {
        if (!sp_type_equal(load->type, type) || load->reach != side->now.reach)
            continue;
        tries++;
        if (sp_x_impossible(x,
                            sp_t_and(x->t, load->reach, lanes_differ(x, type, load->value, value))))
            return load->value;
    }
    return value;
}

// Reads with what the function's `initializes` parameters make of it.
static sp_sym_value read_value(sp_x_side *side, sp_sym_lane pointer, const sp_type *type) {
    sp_encoder *x = side->x;
    sp_symbolic *s = &side->symbolic;
    sp_x_place start = sp_x_at(sp_x_target(side, pointer), pointer.bits);
    sp_sym_byte *bytes = SP_NEW_ARRAY(&x->t->arena, sp_sym_byte, type->size);
    for (uint64_t i = 0; i < type->size; i++) {
        sp_x_place place = sp_x_further(x, start, i);
        bytes[i] = sp_sym_choose_byte(s, sp_x_awaits_through(side, pointer, place),
                                      sp_sym_poison_byte(s), sp_x_read(x, side->now.memory, place));
    }
    if (reads_pointer_as_data(type, bytes))
        sp_x_spill(side, start.object);
    sp_sym_value value =
        share_load(side, start, type, sp_x_rooted(side, type, sp_sym_from_bytes(s, type, bytes)));
    for (uint32_t i = 0; i < type->lane_count; i++) {
        if (!value[i].provenance)
            continue;
        SP_PUSH(&x->t->arena, x->pointers_read, value[i].bits);
        SP_PUSH(&x->t->arena, x->pointers_read, value[i].provenance);
    }
    return value;
}

static void store_if(sp_x_side *side, sp_term when, sp_sym_lane pointer, const sp_type *type,
                     sp_sym_value value) {
    sp_encoder *x = side->x;
    sp_x_place place = sp_x_at(sp_x_target(side, pointer), pointer.bits);
    sp_sym_byte *bytes = SP_NEW_ARRAY(&x->t->arena, sp_sym_byte, type->size);
    for (uint64_t i = 0; i < type->size; i++)
        bytes[i] = sp_sym_byte_of(&side->symbolic, type, value, i);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        if (!value[i].provenance)
            continue;
        sp_x_hold(side, place.object, sp_x_object_of(x, value[i].provenance));
        sp_x_use_pointer(side, value[i].provenance, 0);
    }
    sp_x_change_memory(side, (sp_x_change){.kind = SP_X_STORE,
                                           .guard = when,
                                           .to = place,
                                           .length = sp_x_word(x, type->size),
                                           .tag = tag_of(side->x, pointer.provenance),
                                           .is_atomic = side->op->ordering,
                                           .bytes = bytes});
}

// A release shows the objects whose addresses it stores itself.
static void publish(sp_x_side *side, const sp_sym_value *args) {
    uint32_t stored = side->op->arg_count - 1;
    for (uint32_t i = 0; i < side->op->args[stored]->type->lane_count; i++)
        if (args[stored][i].provenance)
            sp_x_hold(side, sp_x_target(side, *args[0]),
                      sp_x_object_of(side->x, args[stored][i].provenance));
}

static void meet_world(sp_x_side *side, const sp_sym_value *args) {
    if (side->op->ordering >= SP_RELEASE && side->op->op != SP_OP_LOAD)
        publish(side, args);
    if (sp_is_ordered(side->op))
        sp_x_run_call(side, args, NULL);
}

static sp_sym_value run_load(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    sp_x_access(side, *args[0], sp_x_word(side->x, op->type->size), op->align, false);
    meet_world(side, args);
    return sp_x_promised(side, op->type, read_value(side, *args[0], op->type), sp_result_attrs(op));
}

static void run_store(sp_x_side *side, const sp_sym_value *args) {
    const sp_type *type = side->op->args[1]->type;
    sp_x_access(side, *args[0], sp_x_word(side->x, type->size), side->op->align, true);
    meet_world(side, args);
    store_if(side, NULL, *args[0], type, args[1]);
}

// The LangRef does not say that a poison or uninitialised mask lane is undefined. So before picks
// its bits, and after may have such a lane only where before has the very same.
static void check_mask(sp_x_side *side, sp_sym_lane mask) {
    sp_encoder *x = side->x;
    sp_term ill_defined = sp_x_ill_defined(&side->symbolic, mask);
    sp_x_key key = {mask.bits, ill_defined, side->now.reach, SP_X_MEMO_MASK, side->op->op};
    if (side->index == SP_X_BEFORE)
        sp_x_remember(x, key, x);
    else if (!sp_x_recall(x, key))
        sp_x_undefined(side, ill_defined);
}

static sp_sym_value run_masked(sp_x_side *side, const sp_sym_value *args) {
    sp_encoder *x = side->x;
    const sp_value *op = side->op;
    bool writes = op->op == SP_OP_MASKED_STORE;
    const sp_type *type = writes ? op->args[1]->type : op->type, *element = type->lanes[0].type;
    uint32_t mask_operand = writes ? 2 : 1;
    sp_sym_lane *lanes = sp_sym_new_value(&side->symbolic, type);
    if (element->bits % BYTE || op->args[mask_operand]->type->lane_count != type->lane_count)
        sp_x_stop(x, "a masked access to lanes that are not whole bytes is not modelled");
    for (uint32_t i = 0; i < type->lane_count && !x->stopped; i++) {
        sp_sym_lane mask = args[mask_operand][i], pointer = *args[0];
        sp_term on = sp_t_nonzero(x->t, mask.bits);
        check_mask(side, mask);
        undefined_if(side, on, sp_t_not(x->t, sp_x_aligned(x, pointer.bits, op->align)));
        pointer.bits = sp_t_add(x->t, pointer.bits, sp_x_word(x, i * element->size));
        access_if(side, on, pointer, sp_x_word(x, element->size), 1, writes);
        if (writes)
            store_if(side, on, pointer, element, &args[1][i]);
        else
            lanes[i] =
                sp_x_choose(&side->symbolic, on, *read_value(side, pointer, element), args[2][i]);
    }
    return writes || x->stopped ? NULL : sp_x_promised(side, type, lanes, sp_result_attrs(op));
}

// An operand of a fill or copy may carry any attribute that an argument can. Those about its value
// are applied already.
static void check_operand_promises(sp_x_side *side, const sp_sym_value *args, uint32_t operand) {
    if (sp_arg_attrs(side->op, operand)->flags & (operand ? SP_ATTR_NO_READ : SP_ATTR_NO_WRITE))
        sp_x_undefined(side, sp_t_nonzero(side->x->t, args[2]->bits));
}

static void run_fill(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    sp_term length = args[2]->bits;
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *args[2]));
    check_operand_promises(side, args, 0);
    sp_x_place to = sp_x_access(side, *args[0], length, op->align, true);
    meet_world(side, args);
    sp_sym_byte byte = sp_sym_byte_of(&side->symbolic, op->args[1]->type, args[1], 0);
    sp_x_change_memory(side,
                       (sp_x_change){.kind = SP_X_FILL,
                                     .to = to,
                                     .length = length,
                                     .tag = tag_of(side->x, args[0]->provenance),
                                     .bytes = sp_memdup(&side->x->t->arena, &byte, sizeof byte)});
}

static void run_copy(sp_x_side *side, const sp_sym_value *args) {
    sp_encoder *x = side->x;
    const sp_value *op = side->op;
    sp_term length = args[2]->bits;
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *args[2]));
    check_operand_promises(side, args, 0);
    check_operand_promises(side, args, 1);
    sp_x_place from = sp_x_access(side, *args[1], length, op->source_align, false);
    sp_x_place to = sp_x_access(side, *args[0], length, op->align, true);
    if (op->op == SP_OP_MEMCPY)
        sp_x_undefined(side,
                       sp_x_unless(x, sp_x_overlap(x, to, length, from, length),
                                   sp_x_in_range(x, to.address, from.address, sp_x_word(x, 1))));
    meet_world(side, args);
    sp_x_hold_copy(side, to.object, from, length);
    sp_x_change_memory(side, (sp_x_change){.kind = SP_X_COPY,
                                           .to = to,
                                           .from = from,
                                           .source = side->now.memory,
                                           .length = length,
                                           .tag = tag_of(side->x, args[0]->provenance)});
}

static sp_sym_value updated(sp_x_side *side, sp_sym_value old, sp_sym_value operand) {
    static const struct {
        const char *text;
        sp_op op;
    } known[] = {{"add", SP_OP_ADD},  {"sub", SP_OP_SUB},   {"and", SP_OP_AND},
                 {"or", SP_OP_OR},    {"xor", SP_OP_XOR},   {"max", SP_OP_SMAX},
                 {"min", SP_OP_SMIN}, {"umax", SP_OP_UMAX}, {"umin", SP_OP_UMIN}};
    const sp_value *op = side->op;
    if (sp_text_equal(op->text, "xchg"))
        return operand;
    sp_value *operands[] = {op->args[1], op->args[1]};
    sp_value pure = {
        .op = SP_OP_OPAQUE, .type = op->type, .arg_count = 2, .args = operands, .text = op->text};
    for (size_t i = 0; i < SP_COUNT_OF(known); i++)
        if (sp_text_equal(op->text, known[i].text))
            pure.op = known[i].op;
    return sp_x_pure(&side->symbolic, &pure, (sp_sym_value[]){old, operand});
}

static sp_sym_value run_update(sp_x_side *side, const sp_sym_value *args) {
    const sp_value *op = side->op;
    sp_x_access(side, *args[0], sp_x_word(side->x, op->type->size), op->align, true);
    sp_x_undefined(side, sp_x_forbidden(side, *args[0], false));
    meet_world(side, args);
    sp_sym_value old = read_value(side, *args[0], op->type);
    store_if(side, NULL, *args[0], op->type, updated(side, old, args[1]));
    return old;
}

static sp_sym_value run_exchange(sp_x_side *side, const sp_sym_value *args) {
    sp_encoder *x = side->x;
    sp_symbolic *s = &side->symbolic;
    const sp_value *op = side->op;
    const sp_type *type = op->args[1]->type;
    if (type->lane_count != 1 || op->type->lane_count != 2) {
        sp_x_stop(x, "this form of cmpxchg is not modelled");
        return NULL;
    }
    sp_x_access(side, *args[0], sp_x_word(x, type->size), op->align, true);
    sp_x_undefined(side, sp_x_forbidden(side, *args[0], false));
    meet_world(side, args);
    sp_sym_lane *lanes = sp_sym_new_value(s, op->type);
    lanes[0] = *read_value(side, *args[0], type);
    sp_x_undefined(side,
                   sp_t_or(x->t, sp_x_ill_defined(s, lanes[0]), sp_x_ill_defined(s, *args[1])));
    sp_term swaps = sp_t_eq(x->t, lanes[0].bits, args[1]->bits);
    if (args[1]->provenance)
        sp_x_use_pointer(side, args[1]->provenance, ~(uint32_t)SP_X_HIDES_ADDRESS);
    if (op->flags & SP_WEAK) {
        sp_term fails = SP_T_CALL(x->t, "weak exchange fails", SP_BOOL, side->now.events);
        side->steps.at[side->steps.count - 1].fails = fails;
        swaps = sp_x_unless(x, swaps, fails);
    }
    store_if(side, swaps, *args[0], type, args[2]);
    lanes[1] = sp_sym_defined(s, sp_t_mask(x->t, swaps, 1), NULL);
    return lanes;
}

static bool is_modelled(sp_x_side *side) {
    const sp_value *op = side->op;
    bool copies = op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
    if (op->args[0]->type->space || (copies && op->args[1]->type->space))
        sp_x_stop(side->x, "memory in other address spaces is not modelled");
    if (op->type->size > LARGEST_VALUE ||
        (op->arg_count > 1 && op->args[1]->type->size > LARGEST_VALUE))
        sp_x_stop(side->x, "a value is too large to encode exactly");
    return !side->x->stopped;
}

sp_sym_value sp_x_run_access(sp_x_side *side, const sp_sym_value *args) {
    if (!is_modelled(side))
        return NULL;
    side->args = args;
    switch (side->op->op) {
    case SP_OP_LOAD:
        return run_load(side, args);
    case SP_OP_STORE:
        run_store(side, args);
        return NULL;
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
        return run_masked(side, args);
    case SP_OP_FILL:
        run_fill(side, args);
        return NULL;
    case SP_OP_RMW:
        return run_update(side, args);
    case SP_OP_CMPXCHG:
        return run_exchange(side, args);
    default:
        run_copy(side, args);
        return NULL;
    }
}
