// Shapes for the passes that change control flow. Each is mostly as its pass wants it, and
// sometimes off in a way that must stop the pass.
#include "fuzz/generate/control.h"

static void small_arm(sp_gen *g) {
    sp_pool_mark mark = sp_gen_mark(g);
    sp_gen_small_statement(g, g->focus);
    sp_gen_leave(g, mark);
}

static sp_value *truth(sp_gen *g, bool value) {
    return sp_gen_number(g, sp_gen_int(g, 1), value);
}

// `a && b` or `a || b` as a front end writes it: a phi of both, and then a branch on that.
void sp_shape_short_circuit(sp_gen *g) {
    sp_value *first = sp_gen_condition(g), *other = sp_gen_input(g, g->offset);
    bool is_or = sp_gen_chance(g, 50);
    sp_value *known = sp_gen_chance(g, 20) ? truth(g, is_or) : first;
    sp_block *head = sp_gen_branch(g, first), *join = sp_add_block(g->func, NULL);
    if (is_or)
        sp_add_edge(head, join);
    sp_gen_enter_new(g, head);
    if (!is_or)
        sp_add_edge(head, join);
    sp_pool_mark mark = sp_gen_mark(g);
    if (sp_gen_chance(g, 40))
        sp_gen_store(g, sp_gen_span(g, 1, SP_TO_WRITE), sp_gen_constant(g, sp_gen_int(g, 8)));
    sp_value *second = sp_gen_condition(g), *constant = sp_gen_constant(g, g->offset);
    sp_gen_leave(g, mark);
    sp_gen_jump(g, join);
    g->place = (sp_place){join, NULL};
    sp_value *both = sp_gen_phi(g, known, second);
    sp_value *carried = sp_gen_chance(g, 35) ? sp_gen_phi(g, other, constant) : NULL;
    sp_value *condition = sp_gen_chance(g, 25) ? sp_gen_with_number(g, SP_OP_XOR, both, 1) : both;
    if (carried) {
        sp_value *chosen = sp_gen_chance(g, 75) ? NULL : carried;
        sp_gen_enter_new(g, sp_gen_branch(g, condition));
        sp_value *digest = g->digest;
        g->digest = NULL;
        sp_gen_store(g, sp_gen_span(g, 1, SP_TO_WRITE), sp_gen_constant(g, sp_gen_int(g, 8)));
        sp_gen_leave(g, mark);
        g->digest = digest;
        sp_block *arm = sp_gen_jump(g, NULL);
        sp_add_edge(arm, sp_gen_enter_new(g, join));
        sp_value *merged = sp_gen_phi(g, carried, other);
        sp_gen_observe(g, chosen ? chosen : merged, true);
        return;
    }
    sp_construct *branch = sp_gen_open_if(g, condition);
    small_arm(g);
    if (sp_gen_chance(g, 40)) {
        sp_gen_else(g, branch);
        small_arm(g);
    }
}

// Nested choices of a value, whose inner join has nothing but its phi.
void sp_shape_nested_choice(sp_gen *g) {
    const sp_type *type = sp_gen_int(g, SP_PICK(g, 8, 32, 64));
    sp_value *values[3];
    for (size_t i = 0; i < SP_COUNT_OF(values); i++)
        values[i] = sp_gen_chance(g, 60) ? sp_gen_constant(g, type) : sp_gen_input(g, type);
    sp_value *inner_test = sp_gen_condition(g), *outer_test = sp_gen_condition(g);
    sp_block *head = sp_gen_branch(g, outer_test);
    sp_gen_enter_new(g, head);
    sp_value *digest = g->digest;
    g->digest = NULL;
    sp_value *inner = sp_gen_either(g, inner_test, values[0], values[1]);
    g->digest = digest;
    sp_block *inner_join = sp_gen_jump(g, NULL);
    sp_add_edge(inner_join, sp_gen_enter_new(g, head));
    sp_value *outer = sp_gen_phi(g, values[2], inner);
    if (sp_gen_chance(g, 30))
        sp_gen_open_loop(g);
    sp_gen_observe(g, outer, true);
}

// Comparisons that are used later than the next op, and more than once.
void sp_shape_stale_flags(sp_gen *g) {
    const sp_type *type = sp_gen_int(g, SP_PICK(g, 8, 32));
    sp_value *left = sp_gen_input(g, type), *right = sp_gen_value(g, type), *tests[2];
    for (size_t i = 0; i < SP_COUNT_OF(tests); i++) {
        sp_predicate predicate = (sp_predicate)sp_gen_below(g, SP_SGE + 1);
        tests[i] = sp_gen_compare(g, predicate, left, i ? sp_gen_constant(g, type) : right);
    }
    for (uint32_t uses = SP_PICK(g, 1, 2, 3); uses--;) {
        sp_gen_gap(g, g->focus);
        sp_value *test = tests[sp_gen_below(g, 2)];
        if (SP_MAY(g, BRANCHES, 40) && !SP_HAS(g, POISON)) {
            const sp_construct *outer = g->open;
            sp_gen_open_if(g, test);
            small_arm(g);
            sp_gen_close_to(g, outer);
        } else {
            sp_gen_observe(g, SP_EMIT(g->place, SP_OP_SELECT, type, test, left, right),
                           !SP_HAS(g, POISON));
        }
    }
}

typedef struct count {
    sp_value *start, *limit;
    sp_predicate goes_on;
    bool tests_first, exits_on_true;
} count;

// Returns the block that the test ends, whose edges are still to be added.
static sp_block *test_count(sp_gen *g, const count *c, sp_value *counter) {
    static const sp_predicate stops[] = {
        [SP_NE] = SP_EQ, [SP_ULT] = SP_UGE, [SP_SLT] = SP_SGE, [SP_ULE] = SP_UGT};
    return sp_gen_branch(
        g, sp_gen_compare(g, c->exits_on_true ? stops[c->goes_on] : c->goes_on, counter, c->limit));
}

static void add_edges(sp_block *from, bool swapped, sp_block *first, sp_block *second) {
    sp_add_edge(from, swapped ? second : first);
    sp_add_edge(from, swapped ? first : second);
}

static count draw_count(sp_gen *g) {
    const sp_type *type = sp_gen_int(g, SP_PICK(g, 8, 32, 32, 64));
    uint32_t first = SP_PICK(g, 0, 0, 0, 1);
    count c = {.start = sp_gen_number(g, type, first)};
    c.goes_on = SP_PICK(g, SP_ULT, SP_ULT, SP_SLT, SP_SLT, SP_NE, SP_ULE);
    c.tests_first = sp_gen_chance(g, 60);
    c.exits_on_true = sp_gen_chance(g, 25);
    if (sp_gen_chance(g, 40))
        c.limit = sp_gen_number(g, type, SP_PICK(g, 2, 3, 5));
    else
        c.limit = sp_gen_with_number(g, SP_OP_AND, sp_gen_input(g, type), 7);
    if (c.goes_on == SP_NE && c.limit->op != SP_OP_CONST)
        c.limit = sp_gen_with_number(g, SP_OP_OR, c.limit, 2);
    return c;
}

// A loop whose counter mostly does nothing but count.
void sp_shape_idle_counter(sp_gen *g) {
    count c = draw_count(g);
    if (!c.tests_first && sp_gen_chance(g, 40))
        sp_gen_open_if(g, sp_gen_compare(g, c.goes_on, c.start, c.limit));
    sp_block *head = sp_gen_enter_new(g, sp_gen_jump(g, NULL)), *exit = sp_add_block(g->func, NULL);
    sp_value *digest = g->digest = g->digest ? sp_gen_phi(g, g->digest, NULL) : NULL;
    sp_value *counter = sp_gen_phi(g, c.start, NULL);
    if (c.tests_first) {
        sp_block *body = sp_add_block(g->func, NULL);
        add_edges(test_count(g, &c, counter), c.exits_on_true, body, exit);
        g->place = (sp_place){body, NULL};
    }
    sp_pool_mark mark = sp_gen_mark(g);
    if (sp_gen_chance(g, 12))
        sp_gen_observe(g, counter, true);
    sp_gen_small_statement(g, g->focus);
    // So that the number of turns shows.
    sp_span tally = sp_gen_span(g, 1, SP_TO_WRITE);
    sp_value *turns = sp_gen_load(g, tally, sp_gen_int(g, 8));
    sp_gen_store(g, tally, sp_gen_with_number(g, SP_OP_ADD, turns, 1));
    sp_gen_leave(g, mark);
    sp_value *next = counter->args[1] = sp_gen_with_number(
        g, SP_OP_ADD, counter, c.goes_on != SP_NE && sp_gen_chance(g, 10) ? 2 : 1);
    if (g->module->dialect == SP_DIALECT_LLVM)
        next->flags = SP_PICK(g, 0, 0, SP_NSW, SP_NUW);
    if (digest)
        digest->args[1] = g->digest;
    if (c.tests_first) {
        sp_gen_jump(g, head);
        g->digest = digest;
    } else {
        add_edges(test_count(g, &c, next), c.exits_on_true, head, exit);
    }
    g->place = (sp_place){exit, NULL};
}
