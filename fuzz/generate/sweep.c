#include "fuzz/generate/sweep.h"

enum { WRAPPING_LIMIT = 256, LATEST_START = 3 };

static sp_value *draw_turns(sp_gen *g, const sp_type *type, bool is_long, uint32_t *most) {
    if (sp_gen_chance(g, 35)) {
        *most = is_long ? SP_PICK(g, 4, 7, 8, 16, 17, 19, 32, 33) : SP_PICK(g, 2, 3, 4, 5, 8);
        return sp_gen_number(g, type, *most);
    }
    uint32_t least = is_long ? SP_PICK(g, 1, 3, 7, 8, 15, 16) : SP_PICK(g, 1, 1, 2);
    uint32_t spread = is_long ? 31 : SP_PICK(g, 3, 7);
    sp_op bound = sp_gen_chance(g, 25) ? SP_OP_UMIN : SP_OP_AND;
    *most = least + spread;
    sp_value *more = sp_gen_with_number(g, bound, sp_gen_input(g, type), spread);
    return sp_gen_with_number(g, SP_OP_ADD, more, least);
}

sp_bounds sp_gen_bounds(sp_gen *g, bool is_long) {
    sp_bounds b = {.wraps = sp_gen_chance(g, 4)};
    uint32_t bits = b.wraps ? 8 : sp_gen_chance(g, 30) ? SP_PICK(g, 32, 32, 16, 8) : 0;
    const sp_type *type = bits ? sp_gen_int(g, bits) : g->offset;
    b.descends = sp_gen_chance(g, 20);
    b.tests_first = sp_gen_chance(g, 15);
    b.end = draw_turns(g, type, is_long, &b.limit);
    if (!b.wraps && !sp_gen_chance(g, 15)) {
        b.first = sp_gen_number(g, type, 0);
        return b;
    }
    b.first = sp_gen_input(g, type);
    if (b.wraps)
        b.first = sp_gen_with_number(g, SP_OP_ADD, b.first, WRAPPING_LIMIT - SP_PICK(g, 2, 5, 12));
    else
        b.first = sp_gen_with_number(g, SP_OP_AND, b.first, LATEST_START);
    b.end = SP_EMIT(g->place, SP_OP_ADD, type, b.first, b.end);
    b.limit = b.wraps ? WRAPPING_LIMIT : b.limit + LATEST_START;
    return b;
}

// Ends the block with the test of whether there is another turn. The caller adds the edges.
static sp_block *test_counter(sp_gen *g, const sp_bounds *b, sp_value *counter) {
    sp_predicate goes_on = b->wraps      ? SP_NE
                           : b->descends ? SP_PICK(g, SP_NE, SP_UGT, SP_SGT)
                                         : SP_PICK(g, SP_NE, SP_ULT, SP_SLT);
    return sp_gen_branch(g, sp_gen_compare(g, goes_on, counter, b->descends ? b->first : b->end));
}

static sp_value *step(sp_gen *g, const sp_bounds *b, sp_value *counter, int distance) {
    sp_value *next = sp_gen_with_number(g, SP_OP_ADD, counter, (sp_u128)distance);
    if (!b->wraps && sp_gen_chance(g, 80))
        next->flags = distance > 0 && sp_gen_chance(g, 70) ? SP_NSW | SP_NUW : SP_NSW;
    return next;
}

static sp_value *as_offset(sp_gen *g, const sp_bounds *b, sp_value *counter) {
    return b->wraps ? SP_EMIT(g->place, SP_OP_ZEXT, g->offset, counter)
                    : sp_gen_resize(g, counter, g->offset);
}

sp_sweep sp_gen_open_sweep(sp_gen *g, sp_bounds bounds) {
    sp_sweep s = {bounds, .digest = g->digest, .outer = g->open, .mark = sp_gen_mark(g)};
    g->digest = NULL;
    g->ops += 2;
    s.head = sp_gen_enter_new(g, sp_gen_jump(g, NULL));
    s.exit = sp_add_block(g->func, NULL);
    s.counter = sp_gen_phi(g, bounds.descends ? bounds.end : bounds.first, NULL);
    if (bounds.tests_first) {
        sp_gen_enter_new(g, test_counter(g, &bounds, s.counter));
        sp_add_edge(s.head, s.exit);
    }
    if (bounds.descends)
        s.counter->args[1] = step(g, &bounds, s.counter, -1);
    s.index = as_offset(g, &bounds, bounds.descends ? s.counter->args[1] : s.counter);
    SP_PUSH(&g->scratch, g->values, s.index);
    return s;
}

sp_value *sp_gen_carried(const sp_sweep *sweep, sp_value *initial) {
    return SP_EMIT(sp_ahead_of(sweep->counter), SP_OP_PHI, initial->type, initial, NULL);
}

void sp_gen_break(sp_gen *g, sp_sweep *sweep, sp_value *condition) {
    sp_block *block = sp_gen_branch(g, condition);
    sp_add_edge(block, sweep->exit);
    sp_gen_enter_new(g, block);
    sweep->breaks = true;
}

void sp_gen_close_sweep(sp_gen *g, const sp_sweep *sweep) {
    const sp_bounds *b = &sweep->bounds;
    sp_gen_close_to(g, sweep->outer);
    sp_gen_leave(g, sweep->mark);
    if (!b->descends)
        sweep->counter->args[1] = step(g, b, sweep->counter, 1);
    if (b->tests_first) {
        sp_gen_jump(g, sweep->head);
    } else {
        sp_block *latch = test_counter(g, b, sweep->counter->args[1]);
        sp_add_edge(latch, sweep->head);
        sp_add_edge(latch, sweep->exit);
    }
    g->place = (sp_place){sweep->exit, NULL};
    g->digest = sweep->digest;
}

sp_value *sp_gen_final(const sp_sweep *sweep, sp_value *carried) {
    return sweep->breaks || sweep->bounds.tests_first ? carried : carried->args[1];
}

// The caller's memory has any size that is needed.
static sp_region *foreign_region(sp_gen *g) {
    uint32_t first = sp_gen_below(g, g->regions.count);
    for (uint32_t i = 0; i < g->regions.count; i++) {
        sp_region *region = g->regions.at[(first + i) % g->regions.count];
        if ((region->traits & SP_REGION_FOREIGN) && region->size == SP_MAX_SPAN &&
            !(region->traits & (SP_REGION_FAR | SP_REGION_READ_ONLY)))
            return region;
    }
    return NULL;
}

sp_array sp_gen_array(sp_gen *g, uint32_t count, uint32_t stride) {
    sp_array array = {NULL, (count + SP_MOST_AHEAD) * stride + SP_MAX_SPAN, stride};
    sp_region *shared = foreign_region(g);
    if (shared && SP_MAY(g, LOCALS, 12)) {
        array.region = sp_gen_local(g, SP_MAX_SPAN);
        array.region->base->aux = array.size;
        sp_value *length = sp_gen_number(g, g->offset, array.size);
        sp_gen_copy(g, sp_whole(array.region), sp_whole(shared), length);
    } else if (!SP_MAY(g, GLOBALS, 30)) {
        array.region = !shared || sp_gen_chance(g, 65) ? sp_gen_array_param(g, array.size) : NULL;
        array.region = array.region ? array.region : shared;
    }
    if (!array.region)
        array.region = sp_gen_variable(g, array.size);
    return array;
}

void sp_gen_publish(sp_gen *g, sp_array array) {
    sp_region *shared = array.region->traits & SP_REGION_LOCAL ? foreign_region(g) : NULL;
    if (!shared)
        return;
    sp_value *length = sp_gen_number(g, g->offset, array.size);
    sp_gen_copy(g, sp_whole(shared), sp_whole(array.region), length);
}

sp_value *sp_gen_scaled(sp_gen *g, sp_value *base, sp_value *index, uint32_t stride) {
    bool in_bounds = sp_gen_chance(g, 85);
    if (stride > 1) {
        if (sp_is_power_of_two(stride) && sp_gen_chance(g, 15))
            index = sp_gen_with_number(g, SP_OP_SHL, index, (sp_u128)__builtin_ctz(stride));
        else
            index = sp_gen_with_number(g, SP_OP_MUL, index, stride);
        index->flags = in_bounds ? SP_NSW : 0;
    }
    sp_value *address = SP_EMIT(g->place, SP_OP_PTRADD, g->pointer, base, index);
    address->flags = in_bounds ? SP_INBOUNDS | SP_NUSW : 0;
    return address;
}

sp_span sp_gen_element(sp_gen *g, sp_array array, sp_value *address, uint32_t size) {
    const sp_region *outer = array.region;
    uint32_t window = size > array.stride ? size : array.stride;
    sp_region region = {.base = address,
                        .size = sp_smaller(2 * window, SP_MAX_SPAN),
                        .align = sp_span_align((sp_span){array.region, array.stride, 0}),
                        .traits = SP_REGION_DERIVED |
                                  (outer->traits & (SP_REGION_NO_CAPTURE | SP_REGION_READ_ONLY)),
                        .tags = outer->tags};
    return g->focus = (sp_span){sp_gen_add_region(g, region), 0, size};
}

// A pointer that is stepped on its own, as in `*p++`.
static sp_value *walking_pointer(sp_gen *g, const sp_sweep *sweep, sp_array array, uint32_t ahead) {
    sp_place body = g->place;
    g->place = sp_ahead_of(sweep->head->preds.at[0]->last);
    sp_value *first = sp_gen_scaled(g, array.region->base,
                                    sp_gen_number(g, g->offset, (sp_u128)ahead * array.stride), 1);
    g->place = body;
    sp_value *pointer = sp_gen_carried(sweep, first);
    pointer->args[1] = sp_gen_scaled(g, pointer, sp_gen_number(g, g->offset, array.stride), 1);
    return pointer;
}

static sp_value *index_ahead(sp_gen *g, const sp_sweep *sweep, uint32_t ahead) {
    const sp_bounds *b = &sweep->bounds;
    if (!ahead)
        return sweep->index;
    if (b->descends || sp_gen_chance(g, 60))
        return step(g, b, sweep->index, (int)ahead);
    return as_offset(g, b, step(g, b, sweep->counter, (int)ahead));
}

static sp_value *cursor_address(sp_gen *g, const sp_sweep *sweep, sp_array array, uint32_t ahead) {
    uint32_t way = sp_gen_below(g, 100);
    if (way >= 88 && !sweep->bounds.descends && g->open == sweep->outer)
        return walking_pointer(g, sweep, array, ahead);
    sp_value *base = array.region->base, *index;
    if (way < 25 && ahead) {
        sp_value *distance = sp_gen_number(g, g->offset, (sp_u128)ahead * array.stride);
        return sp_gen_scaled(g, sp_gen_scaled(g, base, sweep->index, array.stride), distance, 1);
    }
    index = index_ahead(g, sweep, ahead);
    if (way >= 84 && way < 88) {
        sp_value *last = sp_gen_number(g, g->offset, sweep->bounds.limit + SP_MOST_AHEAD - 1);
        index = SP_EMIT(g->place, SP_OP_SUB, g->offset, last, index);
    } else if (way >= 81 && way < 84) {
        sp_place body = g->place;
        g->place = sp_ahead_of(sweep->head->preds.at[0]->last);
        sp_value *input = sp_gen_input(g, g->offset);
        sp_value *stride = sp_gen_with_number(g, SP_OP_AND, input, 1);
        g->place = body;
        index = SP_EMIT(g->place, SP_OP_MUL, g->offset, index, stride);
    }
    return sp_gen_scaled(g, base, index, array.stride);
}

sp_span sp_gen_cursor(sp_gen *g, const sp_sweep *sweep, sp_array array, uint32_t ahead,
                      uint32_t size) {
    return sp_gen_element(g, array, cursor_address(g, sweep, array, ahead), size);
}
