// The generator's state, and the pieces that shapes are made of.
//
// Memory is handed out as spans of regions, which are windows of bytes that the program may touch.
// That keeps programs mostly defined. Each access moves the focus, and most spans are drawn next to
// it, which keeps them dense.
//
// C leaves the order of a call's arguments open. So that every compiler builds the same generator,
// no expression holds two calls that choose or emit.
#ifndef SP_FUZZ_GENERATE_BUILDER_H
#define SP_FUZZ_GENERATE_BUILDER_H

#include "core/ir/edit.h"
#include "fuzz/generate/generate.h"

enum { SP_MAX_SPAN = 32, SP_POINTEE_SIZE = 8, SP_MAX_NESTING = 3, SP_MOST_PARAMS = 8 };

enum {
    SP_REGION_READ_ONLY = 1 << 0,
    SP_REGION_NO_CAPTURE = 1 << 1,
    SP_REGION_LOCAL = 1 << 2,   // the base is a `local` op
    SP_REGION_MARKED = 1 << 3,  // its life has a start marker
    SP_REGION_HEAP = 1 << 4,    // the base is an allocation
    SP_REGION_FOREIGN = 1 << 5, // it is the caller's memory, so it has whatever size is needed
    SP_REGION_FAR = 1 << 6,     // the base may lie outside the object
    SP_REGION_DERIVED = 1 << 7, // it may share bytes with any other region
};

typedef struct sp_region {
    sp_value *base;
    uint64_t start; // where the window begins, from the base. It wraps
    uint32_t size;
    uint32_t align; // of the window's first byte
    uint32_t traits;
    uint64_t fresh;      // a bit for each byte that was never written
    const sp_tags *tags; // that its accesses may carry
} sp_region;

typedef struct sp_span {
    sp_region *region;
    uint32_t offset, size;
} sp_span;

typedef struct sp_address {
    const sp_region *region;
    uint32_t offset;
    sp_value *pointer;
} sp_address;

// How much of each pool dominates some point.
typedef struct sp_pool_mark {
    uint32_t values, regions, addresses;
} sp_pool_mark;

typedef enum sp_intent { SP_TO_READ, SP_TO_WRITE } sp_intent;

typedef struct sp_gen {
    sp_arena scratch;
    sp_choices *choices;
    sp_module *module;
    sp_func *func;
    sp_place place;
    sp_features features;
    uint32_t llvm_version;
    bool no_poison_constants;
    bool fixed_frame;     // the function was there before: its signature stays
    bool whole_atomics;   // a volatile load or store is of a scalar that is aligned to its size
    bool for_llvm_passes; // it is aimed at a pass that has shapes only for LLVM

    uint32_t reach;     // most spans lie within this many bytes of their window's start
    uint32_t noise;     // percent of the gaps within shapes that are filled
    uint32_t oddity;    // percent of accesses that are volatile, and so on, given the feature
    uint32_t ops, goal; // memory ops
    uint32_t depth;     // of shapes within shapes

    SP_VEC(sp_value *) values;   // that are neither pointers nor likely to be uninitialised
    SP_VEC(sp_region *) regions; // the first is writable, and has SP_MAX_SPAN bytes
    SP_VEC(sp_address) addresses;
    SP_VEC(struct sp_callee *) callees;
    sp_span focus;
    sp_region *slots;          // holds only pointers, each to SP_POINTEE_SIZE writable bytes
    sp_value *digest;          // of what was loaded so far: the result. NULL in a void function
    sp_value *last_local;      // at the top of the entry block
    struct sp_construct *open; // the innermost branch or loop
    const sp_tags *tag_sets;

    const sp_type *ints[SP_WORD_BITS + 1];
    const sp_type *pointer, *offset;
    uint16_t weights[SP_MAX_SHAPES], gap_weights[SP_MAX_SHAPES]; // running sums
    bool aimed[SP_MAX_SHAPES], used[SP_MAX_SHAPES];
} sp_gen;

#define SP_HAS(g, feature) (((g)->features & SP_WITH(feature)) != 0)
#define SP_PICK(g, ...) SP_ONE_OF((g)->choices, uint32_t, __VA_ARGS__)
// True with this chance in a program that has the feature.
#define SP_MAY(g, feature, percent) (SP_HAS(g, feature) && sp_gen_chance(g, percent))

static inline uint32_t sp_gen_below(sp_gen *g, uint32_t limit) {
    return limit > 1 ? sp_choose(g->choices, limit) : 0;
}

static inline bool sp_gen_chance(sp_gen *g, uint32_t percent) {
    return sp_chance(g->choices, percent);
}

static inline bool sp_gen_since(const sp_gen *g, uint32_t llvm_version) {
    return !g->llvm_version || g->llvm_version >= llvm_version;
}

static inline bool sp_is_power_of_two(uint64_t n) {
    return n && !(n & (n - 1));
}

static inline uint32_t sp_smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline sp_span sp_part(sp_span span, uint32_t offset, uint32_t size) {
    return (sp_span){span.region, span.offset + offset, size};
}

static inline sp_span sp_whole(sp_region *region) {
    return (sp_span){region, 0, region->size};
}

// types.c
const sp_type *sp_gen_int(sp_gen *g, uint32_t bits);
// The size of one load or store.
uint32_t sp_gen_access_size(sp_gen *g);
// The size of a fill, a copy or a temporary.
uint32_t sp_gen_block_size(sp_gen *g);
bool sp_gen_is_access_size(const sp_gen *g, uint32_t size);
// These three give a type that is stored in `size` bytes.
const sp_type *sp_gen_type(sp_gen *g, uint32_t size);
const sp_type *sp_gen_vector_type(sp_gen *g, uint32_t size);
const sp_type *sp_gen_aggregate_type(sp_gen *g, uint32_t size);

// values.c
sp_u128 sp_gen_edge_bits(sp_choices *choices, uint32_t width);
sp_value *sp_gen_number(sp_gen *g, const sp_type *type, sp_u128 bits);
sp_value *sp_gen_constant(sp_gen *g, const sp_type *type);
// A parameter, or where there can be none, a constant.
sp_value *sp_gen_input(sp_gen *g, const sp_type *type);
sp_value *sp_gen_value(sp_gen *g, const sp_type *type);
sp_value *sp_gen_resize(sp_gen *g, sp_value *integer, const sp_type *type);
sp_value *sp_gen_with_number(sp_gen *g, sp_op op, sp_value *left, sp_u128 right);
sp_value *sp_gen_arithmetic(sp_gen *g, const sp_type *type);
// Some op on two integers that loses little of either.
sp_value *sp_gen_combine(sp_gen *g, sp_value *left, sp_value *right);
sp_value *sp_gen_compare(sp_gen *g, sp_predicate predicate, sp_value *left, sp_value *right);
sp_value *sp_gen_condition(sp_gen *g);
// An offset that the caller decides, from 0 to `most`.
sp_value *sp_gen_bounded(sp_gen *g, uint32_t most);
// Makes the value matter: it joins the result, or is stored. One that may be uninitialised is not
// `clean`.
void sp_gen_observe(sp_gen *g, sp_value *value, bool clean);

// regions.c
sp_region *sp_gen_add_region(sp_gen *g, sp_region region);
void sp_gen_first_regions(sp_gen *g);
// A new local, uninitialised.
sp_region *sp_gen_local(sp_gen *g, uint32_t size);
sp_region *sp_gen_constant_region(sp_gen *g, uint32_t size);
// A constant with a zero at its end, and sometimes one before.
sp_region *sp_gen_string_region(sp_gen *g, uint32_t size);
// These two are of a new object of `size` bytes, however many of them the window holds. The first
// is a parameter that may be `noalias`, or NULL where there can be no more.
sp_region *sp_gen_array_param(sp_gen *g, uint32_t size);
sp_region *sp_gen_variable(sp_gen *g, uint32_t size);
sp_region *sp_gen_slots(sp_gen *g);
sp_global *sp_gen_callee_global(sp_gen *g);
sp_value *sp_gen_global_address(sp_gen *g, const sp_global *global);
sp_pool_mark sp_gen_mark(const sp_gen *g);
// Forgets the regions from `count` on, and mostly ends their lives.
void sp_gen_release(sp_gen *g, uint32_t count);
// Forgets all that was made since the mark, on leaving the code that it dominates.
void sp_gen_leave(sp_gen *g, sp_pool_mark mark);

// spans.c
sp_span sp_gen_span(sp_gen *g, uint32_t size, sp_intent intent);
// Prefers a span that shares no byte with `other`.
sp_span sp_gen_span_apart(sp_gen *g, sp_span other, uint32_t size, sp_intent intent);
// In the same region, and mostly with an edge at or next to one of `other`'s. It may be smaller
// than asked.
sp_span sp_gen_span_near(sp_gen *g, sp_span other, uint32_t size);
// A part of `outer`, of at most `size` bytes.
sp_span sp_gen_span_inside(sp_gen *g, sp_span outer, uint32_t size);
// The bytes behind a pointer that is the address of one of two spans of one size.
sp_span sp_gen_either_span(sp_gen *g, sp_value *pointer, const sp_span spans[2]);
bool sp_spans_overlap(sp_span a, sp_span b);
uint32_t sp_span_align(sp_span span);
bool sp_span_is_written(sp_span span);
sp_value *sp_gen_ptradd(sp_gen *g, const sp_region *region, sp_value *pointer, sp_value *offset);
sp_value *sp_gen_address(sp_gen *g, sp_span span);

// promises.c
const sp_attrs *sp_gen_param_attrs(sp_gen *g, sp_region *region);
const sp_tags *sp_gen_tags(sp_gen *g);
// The span for an access that only some paths make. It may have other tags there, as a member of a
// union has.
sp_span sp_gen_on_path(sp_gen *g, sp_span span);
// What a front end may know of a loaded value, from its type. May be NULL.
const sp_attrs *sp_gen_value_promises(sp_gen *g, const sp_type *type);
// For a call, fill or copy that touches these spans, each of which may have no region.
uint32_t sp_gen_tail_flag(sp_gen *g, sp_span first, sp_span second);
sp_attrs sp_gen_pointer_attrs(sp_gen *g, sp_span span);
uint64_t sp_gen_claimed_align(sp_gen *g, sp_span span);

// accesses.c
// Counts an op on these bytes, and moves the focus there.
void sp_gen_touch(sp_gen *g, sp_span span, sp_intent intent);
sp_value *sp_gen_load(sp_gen *g, sp_span span, const sp_type *type);
sp_value *sp_gen_store(sp_gen *g, sp_span span, sp_value *value);
// A NULL length is the span's size, or sometimes a variable up to that.
sp_value *sp_gen_fill(sp_gen *g, sp_span span, sp_value *byte, sp_value *length);
sp_value *sp_gen_copy(sp_gen *g, sp_span to, sp_span from, sp_value *length);
// These three use whichever ops the program has.
void sp_gen_write(sp_gen *g, sp_span span);
void sp_gen_read(sp_gen *g, sp_span span);
void sp_gen_transfer(sp_gen *g, sp_span to, sp_span from);

// calls.c
typedef enum sp_call_role {
    SP_CALL_ANY,
    SP_CALL_FILLS, // it may write its argument
    SP_CALL_READS, // it does not
    SP_CALL_BYVAL,
    SP_CALL_RETURNS_POINTER,
    SP_CALL_NEVER_RETURNS,
} sp_call_role;
// A span with no region passes no pointer.
sp_value *sp_gen_call(sp_gen *g, sp_call_role role, sp_span span);
// Of a function that touches only its arguments. The first of `args` is set to the callee.
sp_value *sp_gen_library_call(sp_gen *g, const char *name, bool writes, const sp_type *result,
                              uint32_t count, sp_value **args);
sp_region *sp_gen_allocate(sp_gen *g, uint32_t size, bool zeroed);
void sp_gen_free(sp_gen *g, const sp_region *region);

// control.c. What a shape leaves open is closed after it.
typedef struct sp_construct sp_construct;
sp_construct *sp_gen_open_if(sp_gen *g, sp_value *condition);
void sp_gen_else(sp_gen *g, sp_construct *branch);
void sp_gen_open_loop(sp_gen *g);
// A phi of two values, behind a branch with nothing else in it.
sp_value *sp_gen_either(sp_gen *g, sp_value *condition, sp_value *first, sp_value *second);
// Closes all that was opened inside `outer`, which may be NULL.
void sp_gen_close_to(sp_gen *g, const sp_construct *outer);
// Follows a call with a handler for its exceptions.
void sp_gen_catch(sp_gen *g);
void sp_gen_return(sp_gen *g);

// machines.c
// An empty module for a real machine, or NULL where no pass that is aimed at asks for one.
sp_module *sp_gen_real_machine(const sp_gen_settings *settings, sp_choices *choices);

// shapes.c
// Whether `aim`, which may be NULL, names one of the passes, which have spaces between them.
bool sp_gen_aims_at(const char *passes, const char *aim);
void sp_gen_weigh_shapes(sp_gen *g);
// Marks the shapes for these passes, and returns the features that they need.
sp_features sp_gen_take_aim(sp_gen *g, const char *aim);
// The features of one marked shape, of which there must be some.
sp_features sp_gen_lead_features(sp_gen *g);
// Adds one shape.
void sp_gen_statement(sp_gen *g);
// Adds at most one small shape near the span.
void sp_gen_small_statement(sp_gen *g, sp_span span);
// Between two steps of a shape: sometimes adds what may come in the way of a rewrite of the span.
void sp_gen_gap(sp_gen *g, sp_span span);
// The same, but it leaves no branch or loop open.
void sp_gen_obstacle(sp_gen *g, sp_span span);

#define SP_SHAPE(name, ...) void sp_shape_##name(sp_gen *g);
#include "fuzz/generate/shapes.def"
#undef SP_SHAPE

#endif
