// Shapes that span blocks: arms of branches, ways out of the function, and loops.
#include "fuzz/generate/control.h"

static void fill_arm(sp_gen *g) {
    if (sp_gen_chance(g, 55))
        sp_gen_small_statement(g, g->focus);
    else
        sp_gen_statement(g);
    if (sp_gen_chance(g, 35))
        sp_gen_small_statement(g, g->focus);
}

// An arm whose values are forgotten after it.
static void fill_closed_arm(sp_gen *g) {
    sp_pool_mark mark = sp_gen_mark(g);
    fill_arm(g);
    sp_gen_leave(g, mark);
}

void sp_shape_branch(sp_gen *g) {
    sp_construct *branch = sp_gen_open_if(g, sp_gen_condition(g));
    fill_arm(g);
    if (sp_gen_chance(g, 50)) {
        sp_gen_else(g, branch);
        fill_arm(g);
    }
}

// One span is written before, on the arms of, and after a branch, each mostly.
void sp_shape_write_on_each_arm(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    const sp_construct *outer = g->open;
    if (sp_gen_chance(g, 80))
        sp_gen_write(g, span);
    sp_construct *branch = sp_gen_open_if(g, sp_gen_condition(g));
    sp_gen_gap(g, span);
    sp_gen_write(g, span);
    if (sp_gen_chance(g, 75)) {
        sp_gen_else(g, branch);
        sp_gen_gap(g, span);
        sp_gen_write(g, sp_gen_chance(g, 25) ? sp_gen_span_near(g, span, span.size) : span);
    }
    sp_gen_close_to(g, outer);
    if (sp_gen_chance(g, 30))
        sp_gen_write(g, span);
}

// Stores a value on an arm where memory is known to hold it, or known not to.
void sp_shape_guarded_store(sp_gen *g) {
    bool pointers = SP_MAY(g, ESCAPES, 50);
    sp_span span = pointers ? sp_part(sp_whole(sp_gen_slots(g)), 0, (uint32_t)g->pointer->size)
                            : sp_gen_span(g, SP_PICK(g, 4, 1, 8), SP_TO_WRITE);
    sp_span pointee = sp_gen_span(g, SP_POINTEE_SIZE, SP_TO_WRITE);
    if (!sp_span_is_written(span) || (pointers && pointee.region->traits & SP_REGION_NO_CAPTURE))
        return;
    sp_value *value =
        pointers ? sp_gen_address(g, pointee) : sp_gen_input(g, sp_gen_int(g, 8 * span.size));
    sp_value *found = sp_gen_load(g, span, value->type);
    sp_value *test = sp_gen_compare(g, sp_gen_chance(g, 40) ? SP_NE : SP_EQ, found, value);
    sp_gen_gap(g, pointers ? pointee : span);
    sp_construct *branch = sp_gen_open_if(g, test);
    if (sp_gen_chance(g, 35))
        sp_gen_else(g, branch);
    sp_gen_gap(g, pointers ? pointee : span);
    sp_gen_store(g, span, value);
}

static void leave_function(sp_gen *g) {
    if (SP_MAY(g, MARKERS, 50)) {
        sp_emit(g->place, SP_OP_PANIC, &sp_void_type, 0, NULL);
    } else if (SP_MAY(g, CALLS, 40)) {
        sp_gen_call(g, SP_CALL_NEVER_RETURNS, (sp_span){0});
        sp_emit(g->place, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    } else {
        sp_gen_return(g);
    }
}

void sp_shape_early_exit(sp_gen *g) {
    bool never = sp_gen_chance(g, 6);
    sp_block *head =
        sp_gen_branch(g, never ? sp_gen_number(g, sp_gen_int(g, 1), 0) : sp_gen_condition(g));
    sp_value *digest = g->digest;
    sp_gen_enter_new(g, head);
    sp_pool_mark mark = sp_gen_mark(g);
    if (sp_gen_chance(g, 60))
        fill_arm(g);
    sp_gen_release(g, mark.regions);
    leave_function(g);
    sp_gen_leave(g, mark);
    g->digest = digest;
    sp_gen_enter_new(g, head);
    if (!sp_gen_chance(g, 8))
        return;
    // A block that nothing reaches.
    sp_place live = g->place;
    g->place = (sp_place){sp_add_block(g->func, NULL), NULL};
    sp_emit(g->place, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    g->place = live;
}

void sp_shape_multiway(sp_gen *g) {
    enum { WAYS = 3 };
    sp_value *args[WAYS] = {sp_gen_input(g, sp_gen_int(g, 8))}, *digests[WAYS], *digest = g->digest;
    for (uint32_t i = 1; i < WAYS; i++)
        args[i] = sp_gen_number(g, args[0]->type, i - 1);
    sp_emit(g->place, SP_OP_SWITCH, &sp_void_type, WAYS, args);
    sp_block *head = g->place.block, *ends[WAYS];
    for (uint32_t i = 0; i < WAYS; i++) {
        g->digest = digest;
        sp_gen_enter_new(g, head);
        fill_closed_arm(g);
        digests[i] = g->digest;
        ends[i] = sp_gen_jump(g, NULL);
    }
    sp_block *join = sp_gen_enter_new(g, ends[0]);
    for (uint32_t i = 1; i < WAYS; i++)
        sp_add_edge(ends[i], join);
    if (digest)
        g->digest = sp_emit(g->place, SP_OP_PHI, digest->type, WAYS, digests);
}

// Writes on each turn, reads nearby, and mostly writes or reads there again after the loop.
void sp_shape_loop(sp_gen *g) {
    const sp_construct *outer = g->open;
    sp_gen_open_loop(g);
    for (uint32_t left = SP_PICK(g, 1, 2, 2, 3); left--;) {
        if (sp_gen_chance(g, 40))
            fill_arm(g);
        else
            sp_shape_write(g);
    }
    sp_gen_close_to(g, outer);
    if (sp_gen_chance(g, 70))
        sp_gen_small_statement(g, g->focus);
}

typedef struct half {
    sp_block *first;
    sp_value *counter, *digest; // phis
} half;

// One half of a cycle that is entered at either.
static void fill_half(sp_gen *g, half *h, sp_value *zero, sp_value *digest, uint32_t most) {
    sp_pool_mark mark = sp_gen_mark(g);
    g->place = (sp_place){h->first, NULL};
    h->counter = sp_gen_phi(g, zero, NULL);
    g->digest = h->digest = digest ? sp_gen_phi(g, digest, NULL) : NULL;
    if (sp_gen_chance(g, 60))
        sp_gen_moving_region(g, h->counter, most);
    sp_shape_write(g);
    fill_arm(g);
    sp_gen_leave(g, mark);
}

static void feed(half *h, sp_value *counter, sp_value *digest) {
    h->counter->args[1] = counter;
    if (h->digest)
        h->digest->args[1] = digest;
}

void sp_shape_two_entry_loop(sp_gen *g) {
    uint32_t most;
    sp_value *trips = sp_gen_trips(g, &most), *digest = g->digest;
    sp_value *zero = sp_gen_number(g, g->offset, 0);
    sp_block *head = sp_gen_branch(g, sp_gen_condition(g));
    half a = {.first = sp_gen_enter_new(g, head)};
    half b = {.first = sp_gen_enter_new(g, head)};

    fill_half(g, &a, zero, digest, most);
    sp_value *halfway = g->digest;
    sp_gen_jump(g, b.first);

    fill_half(g, &b, zero, digest, most);
    feed(&b, a.counter, halfway);
    sp_value *next = sp_gen_with_number(g, SP_OP_ADD, b.counter, 1);
    feed(&a, next, g->digest);
    sp_block *latch = sp_gen_branch(g, sp_gen_compare(g, SP_ULT, next, trips));
    sp_add_edge(latch, a.first);
    sp_gen_enter_new(g, latch);
}
