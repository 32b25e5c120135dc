// Branches, loops and exception handlers. A construct is opened, filled by whatever comes next, and
// closed, so that half of a shape can end up inside one.
#include "fuzz/generate/control.h"

struct sp_construct {
    sp_construct *outer;
    sp_pool_mark mark;
    sp_block *head;   // of a branch, the block that ends in it; of a loop, the header
    sp_value *digest; // on entry, which for a loop is a phi

    sp_block *then_end; // once the second arm has begun
    sp_value *then_digest;

    sp_value *counter, *trips; // NULL in a branch
    sp_region *moving;
    sp_value *cursor; // a phi of the moving region's base, or NULL
    uint32_t stride;
    bool tests_first;
};

sp_block *sp_gen_enter_new(sp_gen *g, sp_block *from) {
    g->place = (sp_place){sp_add_block(g->func, NULL), NULL};
    sp_add_edge(from, g->place.block);
    return g->place.block;
}

sp_block *sp_gen_jump(sp_gen *g, sp_block *to) {
    sp_emit(g->place, SP_OP_JUMP, &sp_void_type, 0, NULL);
    if (to)
        sp_add_edge(g->place.block, to);
    return g->place.block;
}

sp_block *sp_gen_branch(sp_gen *g, sp_value *condition) {
    SP_EMIT(g->place, SP_OP_BRANCH, &sp_void_type, condition);
    return g->place.block;
}

sp_value *sp_gen_phi(sp_gen *g, sp_value *first, sp_value *second) {
    return SP_EMIT(g->place, SP_OP_PHI, first->type, first, second);
}

void sp_gen_return(sp_gen *g) {
    const sp_type *type = g->func->result;
    sp_value *result = g->digest;
    if (!result && type->kind != SP_TYPE_VOID)
        result = sp_emit(g->place, SP_OP_CONST, type, 0, NULL);
    sp_emit(g->place, SP_OP_RETURN, &sp_void_type, result != NULL, &result);
}

static sp_construct *open(sp_gen *g, sp_block *head) {
    sp_construct *opened = SP_NEW(&g->scratch, sp_construct);
    *opened =
        (sp_construct){.outer = g->open, .mark = sp_gen_mark(g), .head = head, .digest = g->digest};
    return g->open = opened;
}

sp_construct *sp_gen_open_if(sp_gen *g, sp_value *condition) {
    sp_block *head = sp_gen_branch(g, condition);
    sp_gen_enter_new(g, head);
    return open(g, head);
}

void sp_gen_else(sp_gen *g, sp_construct *branch) {
    sp_gen_close_to(g, branch);
    sp_gen_leave(g, branch->mark);
    branch->then_end = sp_gen_jump(g, NULL);
    branch->then_digest = g->digest;
    g->digest = branch->digest;
    sp_gen_enter_new(g, branch->head);
}

static void close_branch(sp_gen *g, const sp_construct *branch) {
    sp_block *last = sp_gen_jump(g, NULL);
    sp_add_edge(last, sp_gen_enter_new(g, branch->then_end ? branch->then_end : branch->head));
    sp_value *other = branch->then_end ? branch->then_digest : branch->digest;
    if (other && (other != g->digest || sp_gen_chance(g, 30)))
        g->digest = sp_gen_phi(g, other, g->digest);
}

sp_value *sp_gen_either(sp_gen *g, sp_value *condition, sp_value *first, sp_value *second) {
    const sp_construct *branch = sp_gen_open_if(g, condition);
    sp_gen_close_to(g, branch->outer);
    return sp_gen_phi(g, second, first);
}

sp_value *sp_gen_trips(sp_gen *g, uint32_t *most) {
    *most = SP_PICK(g, 2, 2, 3, 4, 4, 8);
    if (sp_gen_chance(g, 50))
        return sp_gen_number(g, g->offset, *most);
    return sp_gen_with_number(g, SP_OP_ADD, sp_gen_bounded(g, *most - 1), 1);
}

// The region of the first turn, with no base yet. It keeps to its outer region on every turn.
static sp_region first_window(sp_gen *g, uint32_t most, sp_span *start, uint32_t *stride) {
    *stride = SP_PICK(g, 1, 1, 2, most <= 4 ? 4 : 2);
    uint32_t travel = *stride * (most - 1);
    *start = sp_gen_span(g, travel + *stride * SP_PICK(g, 1, 2, 2, 3), SP_TO_WRITE);
    const sp_region *outer = start->region;
    uint32_t kept = outer->traits & (SP_REGION_NO_CAPTURE | SP_REGION_FAR);
    return (sp_region){.size = start->size - travel,
                       .align = sp_smaller(sp_span_align(*start), *stride),
                       .traits = kept | SP_REGION_DERIVED,
                       .fresh = outer->fresh ? UINT64_MAX : 0,
                       .tags = outer->tags};
}

static sp_region *focus_on(sp_gen *g, sp_region region, uint32_t size) {
    g->focus = (sp_span){sp_gen_add_region(g, region), 0, size};
    return g->focus.region;
}

sp_region *sp_gen_moving_region(sp_gen *g, sp_value *counter, uint32_t most) {
    sp_span start;
    uint32_t stride;
    sp_region region = first_window(g, most, &start, &stride);
    sp_value *offset = counter;
    if (sp_gen_chance(g, 30)) {
        sp_value *last = sp_gen_number(g, g->offset, most - 1);
        offset = SP_EMIT(g->place, SP_OP_SUB, g->offset, last, counter);
    }
    if (stride > 1)
        offset = sp_gen_with_number(g, SP_OP_SHL, offset, stride / 2);
    region.base = sp_gen_ptradd(g, &region, sp_gen_address(g, start), offset);
    return focus_on(g, region, stride);
}

void sp_gen_open_loop(sp_gen *g) {
    uint32_t most, stride = 0;
    sp_value *trips = sp_gen_trips(g, &most);
    sp_value *zero = sp_gen_number(g, g->offset, 0);
    sp_region carried = {0};
    if (sp_gen_chance(g, 30)) {
        sp_span start;
        carried = first_window(g, most, &start, &stride);
        carried.base = sp_gen_address(g, start);
    }
    sp_block *header = sp_gen_enter_new(g, sp_gen_jump(g, NULL));
    if (g->digest)
        g->digest = sp_gen_phi(g, g->digest, NULL);
    sp_construct *loop = open(g, header);
    loop->trips = trips;
    loop->stride = stride;
    loop->counter = sp_gen_phi(g, zero, NULL);
    if (carried.base)
        loop->cursor = carried.base = sp_gen_phi(g, carried.base, NULL);
    loop->tests_first = sp_gen_chance(g, 35);
    if (loop->tests_first)
        sp_gen_enter_new(g, sp_gen_branch(g, sp_gen_compare(g, SP_ULT, loop->counter, trips)));
    SP_PUSH(&g->scratch, g->values, loop->counter);
    if (carried.base)
        loop->moving = focus_on(g, carried, stride);
    else if (sp_gen_chance(g, 65))
        loop->moving = sp_gen_moving_region(g, loop->counter, most);
}

static void close_loop(sp_gen *g, const sp_construct *loop) {
    sp_value *next = loop->counter->args[1] = sp_gen_with_number(g, SP_OP_ADD, loop->counter, 1);
    if (loop->cursor) {
        sp_value *stride = sp_gen_number(g, g->offset, loop->stride);
        loop->cursor->args[1] = sp_gen_ptradd(g, loop->moving, loop->cursor, stride);
    }
    if (loop->digest)
        loop->digest->args[1] = g->digest;
    if (loop->tests_first) {
        sp_gen_jump(g, loop->head);
        sp_gen_enter_new(g, loop->head);
        g->digest = loop->digest;
        return;
    }
    sp_predicate goes_on = sp_gen_chance(g, 40) ? SP_NE : SP_ULT;
    sp_block *latch = sp_gen_branch(g, sp_gen_compare(g, goes_on, next, loop->trips));
    sp_add_edge(latch, loop->head);
    sp_gen_enter_new(g, latch);
    // The last turn's address outlives the loop.
    if (loop->moving && sp_gen_chance(g, 50))
        focus_on(g, *loop->moving, 1);
}

void sp_gen_close_to(sp_gen *g, const sp_construct *outer) {
    while (g->open != outer) {
        const sp_construct *closed = g->open;
        sp_gen_leave(g, closed->mark);
        g->open = closed->outer;
        (closed->counter ? close_loop : close_branch)(g, closed);
    }
}

static sp_value *landing(sp_gen *g) {
    uint64_t width = g->pointer->size;
    sp_field fields[] = {{g->pointer, 0}, {sp_gen_int(g, 32), width}};
    const sp_type *exception = sp_type_struct(&g->module->arena, fields, 2, 2 * width);
    sp_value *caught = sp_emit(g->place, SP_OP_LANDING, exception, 0, NULL);
    caught->text = "cleanup";
    return caught;
}

void sp_gen_catch(sp_gen *g) {
    sp_emit(g->place, SP_OP_CAUGHT, &sp_void_type, 0, NULL);
    sp_block *caller = g->place.block, *returned = sp_gen_enter_new(g, caller);
    sp_gen_enter_new(g, caller);
    sp_value *exception = landing(g), *digest = g->digest;
    sp_pool_mark mark = sp_gen_mark(g);
    for (uint32_t left = sp_gen_below(g, 3); left--;)
        sp_gen_small_statement(g, g->focus);
    sp_gen_leave(g, mark);
    if (sp_gen_chance(g, 50))
        sp_gen_return(g);
    else
        SP_EMIT(g->place, SP_OP_UNWIND, &sp_void_type, exception);
    g->digest = digest;
    g->place = (sp_place){returned, NULL};
}
