// Accesses that some paths share: on both arms of a branch, on one arm and behind it, or ahead of
// a branch that needs them only on one side.
#include "fuzz/generate/control.h"

typedef enum step_kind { LOADS, STORES, WRITES, CALLS } step_kind;

// What both arms do, each in its own way.
typedef struct step {
    step_kind kind;
    sp_span span;
    const sp_type *type;
    sp_value *value;     // to store; may be NULL
    sp_value *loaded[2]; // by arm
} step;

static step draw_step(sp_gen *g) {
    step s = {.kind = SP_MAY(g, CALLS, 12) ? CALLS : SP_PICK(g, LOADS, STORES, STORES, LOADS)};
    if (s.kind == STORES && sp_gen_chance(g, 15))
        s.kind = WRITES;
    s.span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    s.type = sp_gen_type(g, s.span.size);
    if (s.kind == STORES && sp_gen_chance(g, 40))
        s.value = sp_gen_value(g, s.type);
    if (sp_gen_chance(g, 70))
        sp_gen_address(g, s.span);
    return s;
}

static void take_step(sp_gen *g, step *s, int arm) {
    sp_span span = s->span;
    if (arm && sp_gen_chance(g, 15))
        span = sp_gen_span(g, span.size, SP_TO_WRITE);
    span = sp_gen_on_path(g, span);
    if (s->kind == LOADS) {
        s->loaded[arm] = sp_gen_load(g, span, s->type);
    } else if (s->kind == STORES) {
        const sp_type *type = sp_gen_chance(g, 12) ? sp_gen_type(g, span.size) : s->type;
        sp_gen_store(g, span, s->value ? s->value : sp_gen_value(g, type));
    } else if (s->kind == WRITES) {
        sp_gen_write(g, span);
    } else {
        sp_gen_call(g, SP_CALL_ANY, span);
    }
}

void sp_shape_twin_arms(sp_gen *g) {
    enum { MOST_STEPS = 3 };
    step steps[MOST_STEPS] = {0};
    uint32_t count = SP_PICK(g, 1, 1, 2, MOST_STEPS);
    for (uint32_t i = 0; i < count; i++)
        steps[i] = draw_step(g);
    const sp_construct *outer = g->open;
    sp_construct *branch = sp_gen_open_if(g, sp_gen_condition(g));
    for (int arm = 0; arm < 2; arm++) {
        if (arm)
            sp_gen_else(g, branch);
        uint32_t gap = sp_gen_below(g, count + 1), first = sp_gen_chance(g, 10);
        for (uint32_t i = 0; i <= count; i++) {
            if (i == gap)
                sp_gen_obstacle(g, steps[i < count ? i : 0].span);
            if (i < count)
                take_step(g, &steps[(first + i) % count], arm);
        }
    }
    sp_gen_close_to(g, outer);
    for (uint32_t i = 0; i < count; i++)
        if (steps[i].kind == LOADS)
            steps[i].value = sp_gen_phi(g, steps[i].loaded[0], steps[i].loaded[1]);
    for (uint32_t i = 0; i < count; i++)
        if (steps[i].kind == LOADS)
            sp_gen_observe(g, steps[i].value, sp_span_is_written(steps[i].span));
}

static void make_available(sp_gen *g, sp_span span, const sp_type *type) {
    uint32_t way = sp_gen_below(g, 10);
    span = sp_gen_on_path(g, span);
    if (way < 5)
        sp_gen_store(g, span, sp_gen_value(g, type));
    else if (way < 8)
        sp_gen_observe(g, sp_gen_load(g, span, type), sp_span_is_written(span));
    else
        sp_gen_write(g, sp_gen_span_near(g, span, sp_gen_access_size(g)));
}

// The bytes that a load finds are known on one way to it, and its address may differ by the way.
void sp_shape_partly_available(sp_gen *g) {
    sp_span spans[2];
    spans[0] = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    bool chosen = SP_MAY(g, ALIASING, 35);
    spans[1] = chosen ? sp_gen_span_apart(g, spans[0], spans[0].size, SP_TO_WRITE) : spans[0];
    const sp_type *type = sp_gen_type(g, spans[0].size);
    sp_value *addresses[2];
    for (int i = 0; i < 2; i++)
        addresses[i] = sp_gen_address(g, spans[i]);
    const sp_construct *outer = g->open;
    sp_construct *branch = sp_gen_open_if(g, sp_gen_condition(g));
    make_available(g, spans[0], type);
    sp_gen_obstacle(g, spans[0]);
    sp_gen_else(g, branch);
    if (sp_gen_chance(g, 35))
        make_available(g, spans[1], type);
    else
        sp_gen_obstacle(g, spans[1]);
    sp_gen_close_to(g, outer);
    sp_span span = spans[0];
    if (chosen)
        span = sp_gen_either_span(g, sp_gen_phi(g, addresses[0], addresses[1]), spans);
    sp_gen_obstacle(g, span);
    sp_value *loaded = sp_gen_load(g, sp_gen_on_path(g, span), type);
    bool clean = sp_span_is_written(spans[0]) && sp_span_is_written(spans[1]) &&
                 !((spans[0].region->traits | spans[1].region->traits) & SP_REGION_LOCAL);
    sp_gen_observe(g, loaded, clean);
    if (!clean || type->kind != SP_TYPE_INT || sp_gen_chance(g, 40))
        return;
    sp_gen_open_if(g,
                   sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_ULT), loaded, sp_gen_constant(g, type)));
    sp_gen_small_statement(g, span);
}

// Stores that could do without their branches, given an access of the same bytes nearby.
void sp_shape_conditional_stores(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    const sp_type *type = sp_gen_type(g, span.size);
    sp_value *values[2], *conditions[2];
    for (int i = 0; i < 2; i++) {
        values[i] = sp_gen_value(g, type);
        conditions[i] = sp_gen_condition(g);
    }
    sp_gen_address(g, span);
    uint32_t count = SP_PICK(g, 1, 1, 2);
    if (count == 1 || sp_gen_chance(g, 20))
        make_available(g, span, type);
    const sp_construct *outer = g->open;
    for (uint32_t i = 0; i < count; i++) {
        sp_gen_obstacle(g, span);
        sp_gen_open_if(g, conditions[i]);
        sp_gen_store(g, sp_gen_on_path(g, span), values[i]);
        if (sp_gen_chance(g, 30))
            sp_gen_obstacle(g, span);
        sp_gen_close_to(g, outer);
    }
}

// A value from memory that only one arm needs.
void sp_shape_late_use(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_READ);
    sp_value *condition = sp_gen_condition(g);
    sp_value *value = SP_MAY(g, CALLS, 15) ? sp_gen_call(g, SP_CALL_READS, span) : NULL;
    if (!value || value->type->kind == SP_TYPE_VOID)
        value = sp_gen_load(g, span, sp_gen_type(g, span.size));
    sp_gen_obstacle(g, span);
    sp_gen_open_if(g, condition);
    sp_gen_obstacle(g, span);
    sp_gen_observe(g, value, sp_span_is_written(span));
}

// A load that is made on one arm, though it could be made on both.
void sp_shape_guarded_load(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_READ);
    const sp_type *type = sp_gen_type(g, span.size);
    sp_value *otherwise = sp_gen_value(g, type);
    if (sp_gen_chance(g, 40))
        sp_gen_read(g, span);
    sp_gen_obstacle(g, span);
    const sp_construct *outer = g->open;
    sp_gen_open_if(g, sp_gen_condition(g));
    sp_value *loaded = sp_gen_load(g, sp_gen_on_path(g, span), type);
    sp_gen_close_to(g, outer);
    sp_gen_observe(g, sp_gen_phi(g, otherwise, loaded), sp_span_is_written(span));
}

static sp_span record(sp_gen *g) {
    sp_region *region = SP_MAY(g, GLOBALS, 30) ? NULL : sp_gen_array_param(g, SP_MAX_SPAN);
    return sp_whole(region ? region : sp_gen_variable(g, SP_MAX_SPAN));
}

// `a.x == b.x && a.y == b.y`, as a chain of blocks.
void sp_shape_compared_fields(sp_gen *g) {
    enum { MOST_FIELDS = 4 };
    sp_span sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = record(g);
    // So that the first fields are often equal.
    if (sp_gen_chance(g, 40))
        sp_gen_copy(g, sp_part(sides[0], 0, 6), sp_part(sides[1], 0, 6), NULL);
    uint32_t count = SP_PICK(g, 2, 2, 3, MOST_FIELDS), offset = SP_PICK(g, 0, 0, 4);
    sp_value *results[MOST_FIELDS], *digest = g->digest;
    sp_value *differs = sp_gen_number(g, sp_gen_int(g, 1), 0);
    sp_block *join = sp_add_block(g->func, NULL);
    sp_pool_mark mark = sp_gen_mark(g);
    g->digest = NULL;
    sp_gen_enter_new(g, sp_gen_jump(g, NULL));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = i ? SP_PICK(g, 1, 2, 4, 4) : SP_PICK(g, 1, 2, 4, 8);
        const sp_type *type = sp_gen_type(g, size);
        type = type->kind == SP_TYPE_INT || type == g->pointer ? type : sp_gen_int(g, 8 * size);
        sp_value *loaded[2];
        for (int side = 0; side < 2; side++)
            loaded[side] = sp_gen_load(g, sp_part(sides[side], offset, size), type);
        if (sp_gen_chance(g, i ? 20 : 70))
            sp_gen_obstacle(g, sp_part(sides[i % 2], offset, size));
        sp_gen_leave(g, mark);
        offset += size + sp_gen_chance(g, 10);
        sp_value *equal = sp_gen_compare(g, SP_EQ, loaded[0], loaded[1]);
        results[i] = i + 1 < count ? differs : equal;
        sp_block *block = i + 1 < count ? sp_gen_branch(g, equal) : sp_gen_jump(g, NULL);
        if (i + 1 < count)
            sp_gen_enter_new(g, block);
        sp_add_edge(block, join);
    }
    g->place = (sp_place){join, NULL};
    g->digest = digest;
    sp_gen_observe(g, sp_emit(g->place, SP_OP_PHI, differs->type, count, results), true);
}
