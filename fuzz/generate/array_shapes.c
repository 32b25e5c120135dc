// Shapes for the analyses: nests of loops over arrays, and bytes that are read as another type.
#include "fuzz/generate/control.h"

enum { MOST_TURNS = 3 };

typedef struct level {
    sp_block *head;
    sp_value *counter, *limit;
    bool tests_first;
} level;

static level open_level(sp_gen *g, sp_value *limit) {
    sp_value *zero = sp_gen_number(g, limit->type, 0);
    level l = {.head = sp_gen_enter_new(g, sp_gen_jump(g, NULL)), .limit = limit};
    l.counter = sp_gen_phi(g, zero, NULL);
    l.tests_first = sp_gen_chance(g, 60);
    if (l.tests_first)
        sp_gen_enter_new(
            g, sp_gen_branch(g, sp_gen_compare(g, SP_PICK(g, SP_ULT, SP_SLT), l.counter, limit)));
    return l;
}

static void close_level(sp_gen *g, const level *l) {
    sp_value *next = l->counter->args[1] = sp_gen_with_number(g, SP_OP_ADD, l->counter, 1);
    next->flags =
        g->module->dialect == SP_DIALECT_LLVM && sp_gen_chance(g, 60) ? SP_NSW | SP_NUW : 0;
    if (l->tests_first) {
        sp_gen_jump(g, l->head);
        sp_gen_enter_new(g, l->head);
        return;
    }
    sp_block *latch = sp_gen_branch(g, sp_gen_compare(g, SP_ULT, next, l->limit));
    sp_add_edge(latch, l->head);
    sp_gen_enter_new(g, latch);
}

static sp_value *draw_limit(sp_gen *g, const sp_type *type) {
    if (sp_gen_chance(g, 50))
        return sp_gen_number(g, type, SP_PICK(g, 2, MOST_TURNS));
    return sp_gen_with_number(g, SP_OP_AND, sp_gen_input(g, type), MOST_TURNS);
}

// A narrow counter is extended first, and its index is sometimes not affine.
static sp_value *element_index(sp_gen *g, const level levels[2], sp_value *row_length) {
    sp_value *row = sp_gen_resize(g, levels[0].counter, g->offset);
    sp_value *column = sp_gen_resize(g, levels[1].counter, g->offset);
    uint32_t way = sp_gen_below(g, 10);
    sp_value *first = SP_EMIT(g->place, SP_OP_MUL, g->offset, row, way == 9 ? column : row_length);
    return SP_EMIT(g->place, way == 8 ? SP_OP_XOR : SP_OP_ADD, g->offset, first, column);
}

// a[i][j], in rows whose length is a number or an input.
void sp_shape_loop_nest(sp_gen *g) {
    const sp_type *counts = sp_gen_chance(g, 35) ? sp_gen_int(g, 16) : g->offset;
    uint32_t unit = SP_PICK(g, 1, 2);
    sp_span array = sp_gen_span(g, 16 * unit, SP_TO_WRITE);
    const sp_type *type = sp_gen_int(g, 8 * unit);
    sp_value *base = sp_gen_address(g, array), *value = sp_gen_value(g, type);
    sp_value *rows = draw_limit(g, counts), *columns = draw_limit(g, counts);
    sp_value *row_length = sp_gen_resize(g, columns, g->offset), *digest = g->digest;
    sp_pool_mark mark = sp_gen_mark(g);
    g->digest = NULL;
    level outer_loop = open_level(g, rows);
    level inner_loop = open_level(g, sp_gen_chance(g, 20) ? outer_loop.counter : columns);
    const level levels[] = {outer_loop, inner_loop};
    sp_value *index = element_index(g, levels, row_length);
    sp_value *offset = sp_gen_with_number(g, SP_OP_MUL, index, unit);
    sp_value *element = sp_gen_ptradd(g, array.region, base, offset);
    const sp_construct *outer = g->open;
    if (sp_gen_chance(g, 25))
        sp_gen_open_if(g, sp_gen_condition(g));
    if (sp_gen_chance(g, 40))
        value = SP_EMIT(g->place, SP_OP_LOAD, type, element);
    SP_EMIT(g->place, SP_OP_STORE, &sp_void_type, element, value);
    g->ops += 2;
    sp_gen_close_to(g, outer);
    sp_gen_leave(g, mark);
    close_level(g, &levels[1]);
    close_level(g, &levels[0]);
    g->digest = digest;
}

// A store, and mostly a load of some of its bytes as another type.
void sp_shape_punned_load(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 8, 2), SP_TO_WRITE);
    const sp_type *stored = sp_gen_type(g, span.size);
    sp_gen_store(g, span, sp_gen_value(g, stored));
    sp_gen_gap(g, span);
    sp_span read = sp_gen_chance(g, 50) ? span : sp_gen_span_inside(g, span, span.size / 2);
    const sp_type *loaded = read.size == 4 && sp_gen_chance(g, 50)
                                ? sp_scalar_type(g->module, SP_TYPE_FLOAT, 32, 0)
                                : sp_gen_type(g, read.size);
    sp_gen_observe(g, sp_gen_load(g, read, loaded), false);
}
