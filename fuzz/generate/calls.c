// Calls of unknown functions with random promises, and of the allocator. A callee has one signature
// and one set of promises, and may be called again.
#include "fuzz/generate/builder.h"

enum { MOST_OPERANDS = 4 };

typedef struct sp_callee {
    sp_value *address;
    sp_call_role role;
    const sp_type *result;
    uint32_t pointee_size; // of the first pointer, or 0 where there is none
    uint32_t span_traits;  // that the first pointer's region may have
    uint64_t align;        // that the first pointer must have
    bool second_pointer, number;
    const sp_effects *effects;
    const sp_attrs *arg_attrs;
} sp_callee;

enum {
    ONLY_ARGS = (SP_FN_NO_READ | SP_FN_NO_WRITE) & ~(SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG),
    // LLVM before 21 has no errno of its own: it counts as other memory.
    ONLY_HIDDEN =
        (SP_FN_NO_READ | SP_FN_NO_WRITE) & ~(SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN),
    NO_MEMORY = SP_FN_NO_READ | SP_FN_NO_WRITE,
    RETURNS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
    RESTRICTING = SP_REGION_READ_ONLY | SP_REGION_NO_CAPTURE,
};

static uint32_t draw_effects(sp_gen *g, sp_call_role role) {
    uint32_t flags = g->func->effects.flags & SP_FN_NOUNWIND;
    if (role == SP_CALL_NEVER_RETURNS)
        flags |= SP_FN_NORETURN;
    // Passes move data across a call only if it promises something, whatever the program's
    // features.
    if (g->module->dialect == SP_DIALECT_GO && role != SP_CALL_FILLS)
        return flags;
    if (!SP_HAS(g, ATTRIBUTES) && !sp_gen_chance(g, role == SP_CALL_ANY ? 30 : 70))
        return flags;
    if (role == SP_CALL_FILLS)
        flags |= SP_PICK(g, 0, ONLY_ARGS, ONLY_ARGS, ONLY_ARGS, ONLY_ARGS | SP_FN_NO_READ,
                         SP_FN_NO_READ);
    else
        flags |= SP_PICK(g, 0, 0, ONLY_ARGS, ONLY_ARGS | SP_FN_NO_WRITE, SP_FN_NO_WRITE,
                         SP_FN_NO_READ, ONLY_HIDDEN, ONLY_ARGS & ONLY_HIDDEN, NO_MEMORY);
    if (role != SP_CALL_NEVER_RETURNS)
        flags |= SP_PICK(g, 0, SP_FN_NOUNWIND, SP_FN_WILLRETURN, RETURNS, RETURNS);
    return flags | SP_PICK(g, 0, 0, SP_FN_NOFREE, SP_FN_NOFREE | SP_FN_NOSYNC);
}

static uint32_t draw_capture(sp_gen *g, sp_call_role role) {
    enum {
        ONLY_RETURNS =
            SP_ATTR_NOCAPTURE & ~(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS),
        ONLY_ADDRESS = SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_RETURNS_NO_ACCESS,
    };
    if (sp_gen_since(g, 21) && SP_MAY(g, ATTRIBUTES, 15))
        return SP_PICK(g, ONLY_RETURNS, ONLY_ADDRESS, SP_ATTR_KEEPS_NO_WRITE);
    if (role == SP_CALL_RETURNS_POINTER)
        return 0;
    return sp_gen_chance(g, SP_HAS(g, ESCAPES)    ? 45
                            : role == SP_CALL_ANY ? 65
                                                  : 85)
               ? SP_ATTR_NOCAPTURE
               : 0;
}

static void promise_to_fill(sp_gen *g, sp_attrs *attrs, uint32_t size) {
    if (sp_gen_chance(g, 30))
        attrs->flags |= SP_ATTR_NO_READ;
    if (sp_gen_since(g, 18) && SP_MAY(g, ATTRIBUTES, 15))
        attrs->flags |= SP_ATTR_DEAD_ON_UNWIND;
    if (sp_gen_since(g, 20) && SP_MAY(g, ATTRIBUTES, 35)) {
        sp_byte_range *range = SP_NEW(&g->module->arena, sp_byte_range);
        range->start = sp_gen_chance(g, 25) ? sp_gen_below(g, size) : 0;
        range->end = size;
        attrs->initializes = range;
        attrs->initializes_count = 1;
    }
}

static sp_attrs draw_pointer_attrs(sp_gen *g, const sp_callee *callee, sp_span span) {
    sp_call_role role = callee->role;
    if (role == SP_CALL_BYVAL)
        return (sp_attrs){.flags = SP_ATTR_BYVAL,
                          .pointee_size = span.size,
                          .align = sp_gen_claimed_align(g, span)};
    if (g->module->dialect == SP_DIALECT_GO && role != SP_CALL_FILLS)
        return sp_no_attrs;
    sp_attrs attrs = sp_gen_pointer_attrs(g, span);
    if (role == SP_CALL_FILLS && g->module->dialect == SP_DIALECT_LLVM &&
        SP_MAY(g, ALIGNMENT, 50)) {
        attrs.align = sp_span_align(span);
        attrs.flags |= SP_ATTR_NOUNDEF;
    }
    attrs.flags |= draw_capture(g, role);
    if (span.region->traits & SP_REGION_NO_CAPTURE)
        attrs.flags |= SP_ATTR_NOCAPTURE;
    if (SP_MAY(g, ATTRIBUTES, role == SP_CALL_READS ? 70 : 15))
        attrs.flags |= SP_ATTR_NOALIAS;
    if (role == SP_CALL_READS || (span.region->traits & SP_REGION_READ_ONLY) ||
        (role != SP_CALL_FILLS && SP_MAY(g, ATTRIBUTES, 25)))
        attrs.flags |= SP_ATTR_NO_WRITE;
    else if (!(callee->effects->flags & SP_FN_NO_WRITE_ARG) && sp_gen_chance(g, 60))
        promise_to_fill(g, &attrs, span.size);
    if (role == SP_CALL_RETURNS_POINTER && !(attrs.flags & SP_ATTR_RETURNS_NO_ACCESS) &&
        SP_MAY(g, ATTRIBUTES, 20))
        attrs.flags |= SP_ATTR_RETURNED;
    return attrs;
}

static sp_callee *new_callee(sp_gen *g, sp_call_role role, sp_span span) {
    sp_arena *arena = &g->module->arena;
    sp_callee *callee = SP_NEW(&g->scratch, sp_callee);
    *callee = (sp_callee){.role = role, .result = &sp_void_type, .pointee_size = span.size};
    callee->address = sp_gen_global_address(g, sp_gen_callee_global(g));
    if (role == SP_CALL_RETURNS_POINTER)
        callee->result = g->pointer;
    else if (role != SP_CALL_NEVER_RETURNS && sp_gen_chance(g, 35))
        callee->result = sp_gen_int(g, 32);
    callee->effects =
        sp_memdup(arena, &(sp_effects){.flags = draw_effects(g, role)}, sizeof(sp_effects));
    callee->number = sp_gen_chance(g, 20);
    if (span.region) {
        sp_attrs *attrs = SP_NEW_ARRAY(arena, sp_attrs, MOST_OPERANDS);
        attrs[1] = draw_pointer_attrs(g, callee, span);
        callee->arg_attrs = attrs;
        callee->align = attrs[1].align;
        callee->span_traits = span.region->traits & RESTRICTING;
        callee->second_pointer = sp_gen_chance(g, 15);
    }
    SP_PUSH(&g->scratch, g->callees, callee);
    return callee;
}

static const sp_callee *callee_for(sp_gen *g, sp_call_role role, sp_span span) {
    uint32_t traits = span.region ? span.region->traits & RESTRICTING : 0;
    for (uint32_t i = g->callees.count; i--;) {
        const sp_callee *known = g->callees.at[i];
        if (known->role == role && known->pointee_size == span.size &&
            known->span_traits == traits && (!span.region || known->align <= sp_span_align(span)) &&
            sp_gen_chance(g, 50))
            return known;
    }
    return new_callee(g, role, span);
}

static sp_value *second_pointer(sp_gen *g) {
    sp_span span = sp_gen_span(g, 1, SP_TO_WRITE);
    return span.region->traits & SP_REGION_NO_CAPTURE ? sp_gen_constant(g, g->pointer)
                                                      : sp_gen_address(g, span);
}

// Only scopes: a callee's accesses have no one type.
static const sp_tags *call_tags(sp_gen *g, sp_span span) {
    const sp_tags *tags = span.region ? span.region->tags : NULL;
    return tags && !tags->access && sp_gen_chance(g, 70) ? tags : NULL;
}

sp_value *sp_gen_call(sp_gen *g, sp_call_role role, sp_span span) {
    const sp_callee *callee = callee_for(g, role, span);
    sp_value *args[MOST_OPERANDS] = {callee->address};
    uint32_t count = 1;
    if (span.region)
        args[count++] = sp_gen_address(g, span);
    if (callee->second_pointer)
        args[count++] = second_pointer(g);
    if (callee->number)
        args[count++] = sp_gen_value(g, sp_gen_int(g, 32));
    sp_value *call = sp_emit(g->place, SP_OP_CALL, callee->result, count, args);
    call->effects = callee->effects;
    call->arg_attrs = callee->arg_attrs;
    call->tags = callee->second_pointer ? NULL : call_tags(g, span);
    if (span.region)
        sp_gen_touch(g, span, SP_TO_READ);
    else
        g->ops++;
    if (!(callee->effects->flags & SP_FN_NOUNWIND) && SP_MAY(g, UNWINDING, 50))
        sp_gen_catch(g);
    else if (!callee->second_pointer)
        call->flags =
            sp_gen_tail_flag(g, role == SP_CALL_BYVAL ? (sp_span){0} : span, (sp_span){0});
    if (callee->result->kind == SP_TYPE_INT && sp_gen_chance(g, 70))
        sp_gen_observe(g, call, true);
    return call;
}

static sp_value *library_function(sp_gen *g, const char *name) {
    sp_global *global = sp_module_global(g->module, name);
    if (!global) {
        global = sp_module_add_global(g->module, name, 0, 1);
        global->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL;
    }
    return sp_gen_global_address(g, global);
}

sp_value *sp_gen_library_call(sp_gen *g, const char *name, bool writes, const sp_type *result,
                              uint32_t count, sp_value **args) {
    enum { KNOWN = SP_FN_LIBRARY | SP_FN_NOFREE | SP_FN_NOUNWIND | ONLY_ARGS };
    static const sp_effects kinds[] = {{.flags = KNOWN | SP_FN_NO_WRITE | RETURNS},
                                       {.flags = KNOWN | RETURNS},
                                       {.flags = SP_FN_LIBRARY | SP_FN_NOUNWIND}};
    args[0] = library_function(g, name);
    sp_value *call = sp_emit(g->place, SP_OP_CALL, result, count, args);
    // A checked function, whose name is reserved, may end the program.
    call->effects = &kinds[*name == '_' ? 2 : writes];
    g->ops += 2;
    return call;
}

enum { ALLOCATES = SP_FN_LIBRARY | RETURNS | ONLY_HIDDEN };

sp_region *sp_gen_allocate(sp_gen *g, uint32_t size, bool zeroed) {
    static const sp_attrs fresh = {.flags = SP_ATTR_NOALIAS};
    static const sp_effects kinds[] = {
        {.flags = ALLOCATES, .heap = SP_HEAP_ALLOC, .size_arg = 1, .family = "malloc"},
        {ALLOCATES, SP_HEAP_ALLOC_ZEROED, .size_arg = 1, .count_arg = 2, .family = "malloc"},
    };
    sp_value *args[3] = {library_function(g, zeroed ? "calloc" : "malloc")};
    args[1] = sp_gen_number(g, g->offset, zeroed ? 1 : size);
    if (zeroed)
        args[2] = sp_gen_number(g, g->offset, size);
    sp_value *call = sp_emit(g->place, SP_OP_CALL, g->pointer, zeroed ? 3 : 2, args);
    call->effects = &kinds[zeroed];
    call->attrs = &fresh;
    g->ops++;
    sp_region region = {call, 0, size, 1, SP_REGION_HEAP, zeroed ? 0 : UINT64_MAX, NULL};
    return sp_gen_add_region(g, region);
}

void sp_gen_free(sp_gen *g, const sp_region *region) {
    static const sp_attrs operands[2] = {{0}, {.flags = SP_ATTR_NOCAPTURE}};
    static const sp_effects frees = {.flags = SP_FN_LIBRARY | RETURNS | (ONLY_HIDDEN & ONLY_ARGS),
                                     .heap = SP_HEAP_FREE,
                                     .freed_arg = 1,
                                     .family = "malloc"};
    sp_value *callee = library_function(g, "free");
    sp_value *call = SP_EMIT(g->place, SP_OP_CALL, &sp_void_type, callee, region->base);
    call->effects = &frees;
    call->arg_attrs = operands;
}
