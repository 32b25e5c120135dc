// Sizes and types of accesses.
#include "fuzz/generate/builder.h"

enum { LARGEST_ACCESS = 16 };

const sp_type *sp_gen_int(sp_gen *g, uint32_t bits) {
    if (bits > SP_WORD_BITS)
        return sp_int_type(g->module, bits);
    if (!g->ints[bits])
        g->ints[bits] = sp_int_type(g->module, bits);
    return g->ints[bits];
}

uint32_t sp_gen_access_size(sp_gen *g) {
    if (SP_MAY(g, ODD_WIDTHS, 20))
        return SP_PICK(g, 3, 3, 5, 6, 7, 12, 16);
    return SP_PICK(g, 1, 1, 2, 2, 4, 4, 4, 8, 8);
}

uint32_t sp_gen_block_size(sp_gen *g) {
    if (sp_gen_chance(g, 25))
        return 1 + sp_gen_below(g, SP_MAX_SPAN);
    return SP_PICK(g, 8, 4, 8, 12, 16, 16, 24, 32);
}

bool sp_gen_is_access_size(const sp_gen *g, uint32_t size) {
    return SP_HAS(g, ODD_WIDTHS) ? size <= LARGEST_ACCESS : size <= 8 && sp_is_power_of_two(size);
}

// A power of two that divides `size`, at most `most`.
static uint32_t unit_of(sp_gen *g, uint32_t size, uint32_t most) {
    uint32_t unit = sp_smaller(SP_PICK(g, 1, 2, 4, 4, 8), most);
    while (size % unit)
        unit /= 2;
    return unit;
}

static const sp_type *scalar_type(sp_gen *g, uint32_t size) {
    if ((size == 4 || size == 8) && SP_MAY(g, FLOATS, 25))
        return sp_scalar_type(g->module, SP_TYPE_FLOAT, 8 * size, 0);
    return sp_gen_int(g, 8 * size);
}

// A unit that leaves at least two members where the size allows, and not too many.
static uint32_t member_size(sp_gen *g, uint32_t size) {
    uint32_t unit = unit_of(g, size, 8);
    if (unit == size && size > 1)
        return unit / 2;
    while (size / unit > 8 && size % (2 * unit) == 0)
        unit *= 2;
    return unit;
}

const sp_type *sp_gen_vector_type(sp_gen *g, uint32_t size) {
    sp_arena *arena = &g->module->arena;
    if (size <= 3 && SP_MAY(g, ODD_WIDTHS, 60)) {
        uint32_t bits = SP_PICK(g, 1, 1, 2, 3, 4, 7);
        return sp_type_vector(arena, sp_gen_int(g, bits), 8 * size / bits);
    }
    uint32_t unit = member_size(g, size);
    return sp_type_vector(arena, scalar_type(g, unit), size / unit);
}

// Laid out as a C compiler would, so with padding where a small field precedes a larger one.
static const sp_type *struct_type(sp_gen *g, uint32_t size) {
    sp_field fields[SP_MAX_SPAN];
    uint32_t align = sp_smaller(member_size(g, size), 4), count = 0;
    uint32_t widest = sp_gen_below(g, size / align) * align;
    for (uint32_t offset = 0; offset < size; offset += align) {
        uint32_t field = offset == widest || sp_gen_chance(g, 60) ? align : (align + 1) / 2;
        fields[count++] = (sp_field){scalar_type(g, field), offset};
        bool padded = offset + align == widest || offset + align == size;
        if (field < align && !(padded && sp_gen_chance(g, 70)))
            fields[count++] = (sp_field){sp_gen_int(g, 8 * field), offset + field};
    }
    return sp_type_struct(&g->module->arena, fields, count, size);
}

const sp_type *sp_gen_aggregate_type(sp_gen *g, uint32_t size) {
    if (sp_gen_chance(g, 55))
        return struct_type(g, size);
    uint32_t unit = member_size(g, size);
    bool nested = unit > 1 && sp_gen_chance(g, 15);
    const sp_type *element = nested ? struct_type(g, unit) : scalar_type(g, unit);
    return sp_type_array(&g->module->arena, element, size / unit, unit);
}

const sp_type *sp_gen_type(sp_gen *g, uint32_t size) {
    if (SP_MAY(g, VECTORS, 12))
        return sp_gen_vector_type(g, size);
    if (SP_MAY(g, AGGREGATES, 10))
        return sp_gen_aggregate_type(g, size);
    if (size == g->pointer->size && SP_MAY(g, ESCAPES, 12))
        return g->pointer;
    if (SP_MAY(g, ODD_WIDTHS, 15))
        return sp_gen_int(g, 8 * size - SP_PICK(g, 7, 7, 4, 1));
    return scalar_type(g, size);
}
