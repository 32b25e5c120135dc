// The memory that a program works on: parameters, locals and globals, and the ends of their lives.
#include <stdio.h>

#include "fuzz/generate/builder.h"

sp_region *sp_gen_add_region(sp_gen *g, sp_region region) {
    sp_region *added = sp_memdup(&g->scratch, &region, sizeof region);
    SP_PUSH(&g->scratch, g->regions, added);
    return added;
}

static uint32_t region_align(sp_gen *g) {
    return SP_HAS(g, ALIGNMENT) || SP_HAS(g, ATOMICS) ? SP_PICK(g, 8, 1, 2, 4, 8, 16) : 1;
}

// At the top of the entry block, where it dominates every use.
static sp_value *hoisted(sp_gen *g, sp_op op) {
    sp_place top = {g->last_local->block, g->last_local->next};
    return g->last_local = sp_emit(top, op, g->pointer, 0, NULL);
}

static sp_value *emit_local(sp_gen *g, uint32_t size) {
    sp_value *local;
    if (g->module->dialect == SP_DIALECT_LLVM && SP_MAY(g, LENGTHS, 6)) {
        sp_value *count = sp_gen_with_number(g, SP_OP_ADD, sp_gen_bounded(g, 3), 1);
        local = SP_EMIT(g->place, SP_OP_LOCAL, g->pointer, count);
    } else if (g->open && sp_gen_chance(g, 8)) {
        local = sp_emit(g->place, SP_OP_LOCAL, g->pointer, 0, NULL);
    } else {
        local = hoisted(g, SP_OP_LOCAL);
    }
    local->aux = size;
    return local;
}

sp_region *sp_gen_local(sp_gen *g, uint32_t size) {
    sp_value *local = emit_local(g, size);
    local->align = region_align(g);
    sp_region region = {local, 0, size, (uint32_t)local->align, SP_REGION_LOCAL, UINT64_MAX, NULL};
    region.tags = sp_gen_tags(g);
    if (SP_MAY(g, LIFETIMES, 75)) {
        SP_EMIT(g->place, SP_OP_LIFE_START, &sp_void_type, local);
        region.traits |= SP_REGION_MARKED;
    } else if (SP_MAY(g, MARKERS, 30)) {
        SP_EMIT(g->place, SP_OP_VARDEF, &sp_void_type, local);
    }
    return sp_gen_add_region(g, region);
}

static sp_global *add_global(sp_gen *g, const char *stem, uint32_t size, uint32_t align) {
    char name[32];
    uint32_t number = g->module->globals.count;
    do
        snprintf(name, sizeof name, "%s%u", stem, number++);
    while (sp_module_global(g->module, name) || sp_module_func(g->module, name));
    return sp_module_add_global(g->module, name, size, align);
}

sp_global *sp_gen_callee_global(sp_gen *g) {
    sp_global *global = add_global(g, "callee", 0, 1);
    global->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL;
    return global;
}

sp_value *sp_gen_global_address(sp_gen *g, const sp_global *global) {
    sp_value *address = hoisted(g, SP_OP_GLOBAL);
    address->global = global;
    return address;
}

static sp_region region_of_global(sp_gen *g, const sp_global *global) {
    return (sp_region){.base = sp_gen_global_address(g, global),
                       .size = (uint32_t)global->size,
                       .align = (uint32_t)global->align};
}

static sp_region *constant_region(sp_gen *g, sp_global *global, const uint8_t *data) {
    global->flags = SP_GLOBAL_CONSTANT;
    global->contents =
        sp_memdup(&g->module->arena, &(sp_contents){.data = data}, sizeof(sp_contents));
    sp_region region = region_of_global(g, global);
    region.traits = SP_REGION_READ_ONLY;
    return sp_gen_add_region(g, region);
}

sp_region *sp_gen_string_region(sp_gen *g, uint32_t size) {
    uint8_t *data = SP_NEW_ARRAY(&g->module->arena, uint8_t, size);
    for (uint32_t i = 0; i + 1 < size; i++)
        data[i] = (uint8_t)(sp_gen_chance(g, 10) ? SP_PICK(g, 0, 0xFF, 1) : SP_PICK(g, 'a', 'b'));
    return constant_region(g, add_global(g, "text", size, 1), data);
}

sp_region *sp_gen_constant_region(sp_gen *g, uint32_t size) {
    sp_global *global = add_global(g, "table", size, region_align(g));
    uint8_t *data = SP_NEW_ARRAY(&g->module->arena, uint8_t, size);
    uint32_t first = SP_PICK(g, 0, 1, 0xA0, 0xFF);
    uint32_t step = SP_PICK(g, 0, 0, 1, 37);
    for (uint32_t i = 0; i < size; i++)
        data[i] = (uint8_t)(first + i * step);
    if (sp_gen_chance(g, 20))
        data[sp_gen_below(g, size)] ^= 1;
    return constant_region(g, global, data);
}

sp_region *sp_gen_variable(sp_gen *g, uint32_t size) {
    sp_region region = region_of_global(g, add_global(g, "g", size, region_align(g)));
    region.size = sp_smaller(size, SP_MAX_SPAN);
    region.tags = sp_gen_tags(g);
    return sp_gen_add_region(g, region);
}

sp_region *sp_gen_array_param(sp_gen *g, uint32_t size) {
    if (g->fixed_frame || g->func->params.count >= SP_MOST_PARAMS)
        return NULL;
    sp_region region = {.size = SP_MAX_SPAN, .align = region_align(g), .traits = SP_REGION_FOREIGN};
    region.tags = sp_gen_tags(g);
    sp_attrs *attrs = SP_NEW(&g->module->arena, sp_attrs);
    attrs->flags = sp_gen_chance(g, 50) ? SP_ATTR_NOALIAS : 0;
    attrs->dereferenceable = sp_gen_chance(g, size > SP_MAX_SPAN ? 35 : 75) ? size : 0;
    attrs->align = region.align > 1 && sp_gen_chance(g, 60) ? region.align : 0;
    region.base = sp_add_param(g->func, NULL, g->pointer, attrs);
    return sp_gen_add_region(g, region);
}

sp_region *sp_gen_slots(sp_gen *g) {
    if (g->slots)
        return g->slots;
    uint32_t width = (uint32_t)g->pointer->size;
    sp_region region = {.size = 2 * width, .align = width};
    if (g->fixed_frame || SP_MAY(g, GLOBALS, 50))
        region = region_of_global(g, add_global(g, "slots", region.size, width));
    else
        region.base = sp_add_param(g->func, "slots", g->pointer, NULL);
    return g->slots = sp_memdup(&g->scratch, &region, sizeof region);
}

// The window straddles an offset at which narrow arithmetic on offsets goes wrong.
static uint64_t far_start(sp_gen *g) {
    uint32_t power = SP_PICK(g, 0, 0, 7, 8, 15, 15, 16, 16, 31, 32, 63);
    uint64_t edge = power ? (uint64_t)1 << sp_smaller(power, g->module->pointer_bits - 1) : 0;
    if (sp_gen_chance(g, 30))
        edge = -edge;
    return edge - SP_PICK(g, 8, 8, 4, 16);
}

static void add_param_region(sp_gen *g, const char *name, uint32_t size) {
    sp_region region = {.size = size, .align = region_align(g), .traits = SP_REGION_FOREIGN};
    if (SP_MAY(g, FAR_OFFSETS, 60)) {
        region.start = far_start(g);
        region.traits |= SP_REGION_FAR;
        region.align = sp_smaller(region.align, 4);
    }
    region.tags = sp_gen_tags(g);
    const sp_attrs *attrs = sp_gen_param_attrs(g, &region);
    region.base = sp_add_param(g->func, name, g->pointer, attrs);
    sp_gen_add_region(g, region);
}

void sp_gen_first_regions(sp_gen *g) {
    static const char *const names[] = {"p", "q", "r"};
    uint32_t params = SP_HAS(g, ALIASING) ? SP_PICK(g, 2, 2, 3) : 1;
    for (uint32_t i = 0; i < params; i++)
        add_param_region(g, names[i], i ? SP_PICK(g, 32, 16, 32) : SP_MAX_SPAN);
    g->focus = (sp_span){g->regions.at[0], 0, 4};
    if (SP_HAS(g, GLOBALS))
        sp_gen_variable(g, SP_PICK(g, 8, 16, 32));
    for (uint32_t i = SP_HAS(g, LOCALS) ? SP_PICK(g, 1, 0, 1, 2) : 0; i--;) {
        sp_region *local = sp_gen_local(g, SP_PICK(g, 8, 4, 8, 16, 16));
        if (sp_gen_chance(g, 70))
            sp_gen_write(g, sp_whole(local));
    }
}

sp_pool_mark sp_gen_mark(const sp_gen *g) {
    return (sp_pool_mark){g->values.count, g->regions.count, g->addresses.count};
}

void sp_gen_release(sp_gen *g, uint32_t count) {
    while (g->regions.count > count) {
        const sp_region *region = g->regions.at[--g->regions.count];
        if ((region->traits & SP_REGION_MARKED) && sp_gen_chance(g, 80))
            SP_EMIT(g->place, SP_OP_LIFE_END, &sp_void_type, region->base);
        if ((region->traits & SP_REGION_HEAP) && sp_gen_chance(g, 60))
            sp_gen_free(g, region);
        if (g->focus.region == region)
            g->focus = (sp_span){g->regions.at[0], 0, 4};
    }
}

void sp_gen_leave(sp_gen *g, sp_pool_mark mark) {
    sp_gen_release(g, mark.regions);
    g->values.count = mark.values;
    g->addresses.count = mark.addresses;
}
