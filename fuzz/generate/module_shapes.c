// What a pass on the whole module knows all about: internal variables, and internal functions.
#include "fuzz/generate/control.h"
#include "fuzz/generate/grow.h"

// The interpreter runs only through a callee that promises nothing, and has no local.
static const sp_features not_in_helpers =
    SP_WITH(ATTRIBUTES) | SP_WITH(LOCALS) | SP_WITH(LIFETIMES) | SP_WITH(TAGS) | SP_WITH(HEAP) |
    SP_WITH(UNWINDING) | SP_WITH(FAR_OFFSETS) | SP_WITH(ESCAPES) | SP_WITH(GLOBALS);

static sp_region *internal_variable(sp_gen *g) {
    for (uint32_t i = 0; i < g->regions.count; i++) {
        const sp_value *base = g->regions.at[i]->base;
        if (base->op == SP_OP_GLOBAL && (base->global->flags & SP_GLOBAL_INTERNAL) &&
            sp_gen_chance(g, 60))
            return g->regions.at[i];
    }
    sp_region *region = sp_gen_variable(g, SP_PICK(g, 1, 4, 4, 8, 16));
    sp_module_global(g->module, region->base->global->name)->flags |= SP_GLOBAL_INTERNAL;
    return region;
}

// A `static` variable that is set, perhaps only on one path, and read.
void sp_shape_static_variable(sp_gen *g) {
    sp_span whole = sp_whole(internal_variable(g));
    sp_span part = sp_gen_span_inside(g, whole, sp_gen_access_size(g));
    const sp_construct *outer = g->open;
    if (sp_gen_chance(g, 40))
        sp_gen_read(g, part);
    if (SP_MAY(g, BRANCHES, 50))
        sp_gen_open_if(g, sp_gen_condition(g));
    if (sp_gen_chance(g, 85))
        sp_gen_write(g, part);
    sp_gen_close_to(g, outer);
    sp_gen_obstacle(g, part);
    sp_gen_read(g, sp_gen_chance(g, 30) ? sp_gen_span_near(g, part, part.size) : part);
}

static void fill_helper(sp_gen *own, const sp_region *shared, uint32_t align) {
    own->place = (sp_place){sp_add_block(own->func, NULL), NULL};
    own->last_local = sp_emit(own->place, SP_OP_START, &sp_void_type, 0, NULL);
    own->digest = sp_gen_number(own, own->func->result, 0);
    sp_value *pointer = sp_add_param(own->func, NULL, own->pointer, NULL);
    sp_region *given =
        sp_gen_add_region(own, (sp_region){.base = pointer, .size = SP_MAX_SPAN, .align = align});
    own->focus = (sp_span){given, 0, 4};
    if (shared) {
        sp_region same = *shared;
        same.base = sp_gen_global_address(own, shared->base->global);
        same.tags = NULL;
        own->focus = sp_whole(sp_gen_add_region(own, same));
    }
    // One that only reads its argument can have the values passed instead.
    bool only_reads = sp_gen_chance(own, 50);
    own->depth = 1;
    for (uint32_t left = SP_PICK(own, 1, 2, 3); left--;) {
        if (!only_reads) {
            sp_gen_small_statement(own, own->focus);
            continue;
        }
        const sp_construct *outer = own->open;
        if (SP_MAY(own, BRANCHES, 25))
            sp_gen_open_if(own, sp_gen_condition(own));
        sp_span span = sp_gen_span_inside(own, sp_whole(given), SP_PICK(own, 1, 2, 4, 8));
        sp_gen_observe(own, sp_gen_load(own, span, sp_gen_int(own, 8 * span.size)), true);
        sp_gen_close_to(own, outer);
        if (shared)
            sp_gen_obstacle(own, sp_whole(own->regions.at[1]));
    }
    sp_gen_return(own);
    sp_thread_memory(own->func);
}

static const sp_func *new_helper(sp_gen *g, sp_global *symbol, const sp_region *shared,
                                 uint32_t align) {
    sp_gen own;
    sp_gen_settings settings = {.banned = not_in_helpers | ~g->features,
                                .required = g->features,
                                .llvm_version = g->llvm_version,
                                .no_poison_constants = g->no_poison_constants};
    sp_gen_begin(&own, g->module, &settings, g->choices);
    sp_gen_weigh_shapes(&own);
    own.func = sp_module_add_func(g->module, symbol->name, sp_gen_int(g, 64));
    symbol->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_INTERNAL;
    fill_helper(&own, shared, align);
    sp_arena_free(&own.scratch);
    return own.func;
}

// A `static` function that is called once or twice, between accesses of what it may touch.
void sp_shape_static_function(sp_gen *g) {
    // A function that was read in shares its module with others, which is not to grow.
    if (g->fixed_frame) {
        sp_shape_static_variable(g);
        return;
    }
    sp_region *shared = sp_gen_chance(g, 50) ? internal_variable(g) : NULL;
    sp_span given = sp_gen_span(g, SP_MAX_SPAN, SP_TO_WRITE);
    if (SP_MAY(g, LOCALS, 40)) {
        given = sp_whole(sp_gen_local(g, SP_MAX_SPAN));
        sp_gen_write(g, given);
    }
    sp_global *symbol = sp_gen_callee_global(g);
    const sp_func *helper = new_helper(g, symbol, shared, sp_span_align(given));
    sp_span watched = sp_gen_span_inside(g, shared ? sp_whole(shared) : given, SP_PICK(g, 1, 4, 8));
    for (uint32_t left = SP_PICK(g, 1, 1, 2); left--;) {
        sp_value *args[1 + SP_MOST_PARAMS] = {sp_gen_global_address(g, symbol)};
        sp_gen_write(g, watched);
        args[1] = sp_gen_address(g, given);
        for (uint32_t i = 1; i < helper->params.count; i++)
            args[i + 1] = sp_gen_value(g, helper->params.at[i]->type);
        sp_value *call =
            sp_emit(g->place, SP_OP_CALL, helper->result, helper->params.count + 1, args);
        g->ops += 2;
        sp_gen_observe(g, call, true);
    }
    (sp_gen_chance(g, 60) ? sp_gen_read : sp_gen_write)(g, watched);
}
