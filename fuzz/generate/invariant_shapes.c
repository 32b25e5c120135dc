// Loops that touch the same bytes on every turn.
#include "fuzz/generate/sweep.h"

// Work that moves on with the loop, and may or may not meet the cell.
static void write_element(sp_gen *g, const sp_sweep *sweep, sp_array array, sp_value *value) {
    sp_span element = sp_gen_cursor(g, sweep, array, 0, array.stride);
    sp_gen_store(g, element, value ? value : sp_gen_value(g, sp_gen_int(g, 8 * element.size)));
}

static sp_value *turn_test(sp_gen *g, const sp_sweep *sweep) {
    if (sp_gen_chance(g, 40))
        return sp_gen_condition(g);
    sp_value *turn = sp_gen_number(g, g->offset, sp_gen_below(g, 4));
    return sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE, SP_UGT), sweep->index, turn);
}

// Each access of the cell may be on a path of its own, and the loop may be left between them.
static void maybe_branch(sp_gen *g, sp_sweep *sweep) {
    if (!SP_MAY(g, BRANCHES, 45))
        return;
    if (g->open == sweep->outer && sp_gen_chance(g, 30))
        sp_gen_break(g, sweep, turn_test(g, sweep));
    else
        sp_gen_open_if(g, turn_test(g, sweep));
}

static sp_span any_cell(sp_gen *g, uint32_t size) {
    if (SP_MAY(g, LOCALS, 20)) {
        sp_span own = sp_whole(sp_gen_local(g, size));
        sp_gen_write(g, own);
        return own;
    }
    sp_region *param = sp_gen_chance(g, 25) ? sp_gen_array_param(g, SP_MAX_SPAN) : NULL;
    return param ? sp_part(sp_whole(param), 0, size) : sp_gen_span(g, size, SP_TO_WRITE);
}

// `*cell += x`, or only one half of that.
void sp_shape_updated_cell(sp_gen *g) {
    sp_span cell = any_cell(g, sp_gen_access_size(g));
    const sp_type *type = sp_gen_type(g, cell.size);
    sp_bounds bounds = sp_gen_bounds(g, false);
    sp_array array =
        sp_gen_chance(g, 40) ? sp_gen_array(g, bounds.limit, cell.size) : (sp_array){0};
    sp_gen_address(g, cell);
    sp_sweep sweep = sp_gen_open_sweep(g, bounds);
    for (uint32_t left = SP_PICK(g, 1, 1, 2); left--;) {
        maybe_branch(g, &sweep);
        sp_value *value = NULL;
        if (sp_gen_chance(g, 70))
            value = sp_gen_load(g, sp_gen_on_path(g, cell), type);
        if (array.region)
            write_element(g, &sweep, array, value);
        sp_gen_obstacle(g, cell);
        maybe_branch(g, &sweep);
        sp_value *other = sp_gen_value(g, type);
        value = value && type->kind == SP_TYPE_INT ? sp_gen_combine(g, value, other) : other;
        sp_gen_store(g, sp_gen_on_path(g, cell), value);
        sp_gen_close_to(g, sweep.outer);
    }
    sp_gen_close_sweep(g, &sweep);
    if ((cell.region->traits & SP_REGION_LOCAL) || sp_gen_chance(g, 30))
        sp_gen_read(g, cell);
    if (array.region)
        sp_gen_publish(g, array);
}

// A load, a write or a call that need be made only once, ahead of the loop or behind it.
void sp_shape_invariant_op(sp_gen *g) {
    sp_span cell = any_cell(g, sp_gen_access_size(g));
    sp_bounds bounds = sp_gen_bounds(g, false);
    sp_array array = sp_gen_array(g, bounds.limit, cell.size);
    sp_sweep sweep = sp_gen_open_sweep(g, bounds);
    sp_gen_obstacle(g, cell);
    maybe_branch(g, &sweep);
    sp_value *loaded = NULL;
    if (SP_MAY(g, CALLS, 35))
        sp_gen_call(g, sp_gen_chance(g, 50) ? SP_CALL_READS : SP_CALL_ANY, cell);
    else if (sp_gen_chance(g, 30))
        sp_gen_write(g, cell);
    else
        loaded = sp_gen_load(g, cell, sp_gen_type(g, cell.size));
    bool outlives = loaded && g->open == sweep.outer && !sweep.breaks && !bounds.tests_first &&
                    sp_gen_chance(g, 25);
    write_element(g, &sweep, array, outlives ? NULL : loaded);
    sp_gen_obstacle(g, cell);
    sp_gen_close_sweep(g, &sweep);
    if (outlives)
        sp_gen_observe(g, loaded, sp_span_is_written(cell));
    sp_gen_publish(g, array);
}

// A branch on a flag in memory, which only one of its arms may change.
void sp_shape_flagged_loop(sp_gen *g) {
    sp_span flag = any_cell(g, SP_PICK(g, 1, 4));
    const sp_type *type = sp_gen_int(g, 8 * flag.size);
    sp_bounds bounds = sp_gen_bounds(g, false);
    bounds.tests_first = false;
    sp_array array = sp_gen_array(g, bounds.limit, flag.size);
    sp_gen_address(g, flag);
    sp_sweep sweep = sp_gen_open_sweep(g, bounds);
    if (sp_gen_chance(g, 50))
        sp_gen_obstacle(g, flag);
    sp_value *loaded = sp_gen_load(g, flag, type);
    sp_value *bound = sp_gen_number(g, type, sp_gen_below(g, 3));
    sp_construct *branch =
        sp_gen_open_if(g, sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE, SP_UGT), loaded, bound));
    write_element(g, &sweep, array, NULL);
    if (sp_gen_chance(g, 60))
        sp_gen_small_statement(g, flag);
    sp_gen_else(g, branch);
    sp_gen_obstacle(g, flag);
    sp_gen_close_sweep(g, &sweep);
    sp_gen_publish(g, array);
}
