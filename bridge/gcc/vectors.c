// Ops that build values from parts, or take them apart: vectors, complex numbers and runs of bits.
#include "bridge/gcc/importer.h"

typedef SP_VEC(sp_value *) parts;

static void add_lanes(importer *im, parts *list, sp_value *value) {
    if (value->type->kind != SP_TYPE_VECTOR)
        SP_PUSH(im->arena, *list, value);
    for (uint32_t i = 0; value->type->kind == SP_TYPE_VECTOR && i < value->type->count; i++) {
        sp_value *lane = sp_gcc_member(im, value, i);
        SP_PUSH(im->arena, *list, lane);
    }
}

// Lanes that are left out are zero.
static sp_value *build(importer *im, const sp_type *result, parts list) {
    const sp_type *part = sp_type_member(result, 0).type;
    while (list.count < result->count)
        SP_PUSH(im->arena, list, NULL);
    for (uint32_t i = 0; i < result->count; i++)
        list.at[i] =
            list.at[i] ? sp_gcc_reinterpret(im, list.at[i], part) : sp_gcc_constant(im, part, 0);
    return sp_gcc_emit(im, SP_OP_BUILD, result, result->count, list.at);
}

static sp_value *permute(importer *im, const sp_type *result, const typed *args) {
    const sp_value *mask = args[2].value;
    uint32_t count = args[0].value->type->count;
    parts list = {0};
    for (uint32_t i = 0; i < mask->arg_count; i++)
        if (mask->args[i]->op != SP_OP_CONST)
            return NULL;
    for (uint32_t i = 0; mask->op == SP_OP_BUILD && i < mask->arg_count; i++) {
        uint32_t index = (uint32_t)sp_const_bits(mask->args[i]) % (2 * count);
        add_lanes(im, &list, sp_gcc_member(im, args[index / count].value, index % count));
    }
    return list.count ? build(im, result, list) : NULL;
}

// Packs the lanes of two vectors of integers into one, or widens the low or high half of one.
static sp_value *resize_lanes(importer *im, const node *expression, const sp_type *result,
                              const typed *args, uint32_t count) {
    const sp_type *from = args->value->type;
    if (from->kind != SP_TYPE_VECTOR || result->kind != SP_TYPE_VECTOR ||
        from->element->kind != SP_TYPE_INT || result->element->kind != SP_TYPE_INT ||
        from->bits != result->bits)
        return NULL;
    bool is_high = sp_gcc_is(expression, "vec_unpack_hi_expr");
    uint32_t first = count == 1 && is_high != im->module->big_endian ? result->count : 0;
    parts lanes = {0}, list = {0};
    for (uint32_t i = 0; i < count; i++)
        add_lanes(im, &lanes, args[i].value);
    if (lanes.count != (count == 1 ? 2 : 1) * result->count)
        return NULL;
    for (uint32_t i = first; i < first + result->count; i++)
        add_lanes(im, &list,
                  sp_gcc_resize(im, (typed){lanes.at[i], args->kind, NULL}, result->element->bits));
    return build(im, result, list);
}

static uint32_t width_of(const sp_type *of) {
    return of->kind == SP_TYPE_STRUCT ? (uint32_t)of->size * 8 : of->bits;
}

// Positions count from the first byte in memory.
static uint32_t shift_for(importer *im, const sp_type *whole, uint64_t position, uint32_t size) {
    if (position + size > width_of(whole) || width_of(whole) > 128)
        sp_gcc_refuse(im, "bits that lie across the lanes of a wide value");
    return (uint32_t)(im->module->big_endian ? width_of(whole) - position - size : position);
}

static bool is_lanes(const sp_type *whole, uint64_t position, uint32_t size) {
    return whole->kind == SP_TYPE_VECTOR && position % whole->element->bits == 0 &&
           size % whole->element->bits == 0 && position + size <= whole->bits;
}

static sp_value *as_bits(importer *im, sp_value *value) {
    return sp_gcc_reinterpret(im, value, sp_int_type(im->module, width_of(value->type)));
}

static sp_value *take_bits(importer *im, const sp_type *result, sp_value *whole, uint32_t size,
                           uint64_t position) {
    if (is_lanes(whole->type, position, size)) {
        uint32_t width = whole->type->element->bits;
        parts list = {0};
        for (uint32_t i = 0; i < size / width; i++)
            add_lanes(im, &list, sp_gcc_member(im, whole, (uint32_t)(position / width) + i));
        sp_value *part =
            list.count == 1
                ? list.at[0]
                : build(im, sp_type_vector(&im->module->arena, whole->type->element, list.count),
                        list);
        return sp_gcc_reinterpret(im, part, result);
    }
    uint32_t shift = shift_for(im, whole->type, position, size);
    sp_value *bits = as_bits(im, whole);
    if (shift)
        bits = EMIT(im, SP_OP_LSHR, bits->type, bits, sp_gcc_constant(im, bits->type, shift));
    return sp_gcc_reinterpret(im, sp_gcc_resize(im, (typed){bits, 'u', NULL}, size), result);
}

static sp_value *put_bits(importer *im, sp_value *whole, sp_value *part, uint64_t position) {
    const sp_type *of = whole->type;
    uint32_t size = width_of(part->type);
    if (is_lanes(of, position, size) && size == of->element->bits) {
        sp_value *made =
            EMIT(im, SP_OP_INSERT, of, whole, sp_gcc_reinterpret(im, part, of->element));
        made->aux = position / size;
        return made;
    }
    uint32_t shift = shift_for(im, of, position, size);
    return sp_gcc_reinterpret(im, sp_gcc_splice(im, as_bits(im, whole), as_bits(im, part), shift),
                              of);
}

sp_value *sp_gcc_splice(importer *im, sp_value *whole, sp_value *part, uint32_t shift) {
    const sp_type *of = whole->type;
    sp_value *rest = sp_gcc_constant(im, of, ~(sp_low_bits(part->type->bits) << shift));
    part = sp_gcc_resize(im, (typed){part, 'u', NULL}, of->bits);
    if (shift)
        part = EMIT(im, SP_OP_SHL, of, part, sp_gcc_constant(im, of, shift));
    return EMIT(im, SP_OP_OR, of, EMIT(im, SP_OP_AND, of, whole, rest), part);
}

sp_value *sp_gcc_rearrange(importer *im, const node *expression, const sp_type *result,
                           const typed *args, uint32_t count) {
    if (sp_gcc_is(expression, "constructor") || sp_gcc_is(expression, "vector_cst") ||
        sp_gcc_is(expression, "complex_cst") || sp_gcc_is(expression, "complex_expr")) {
        parts list = {0};
        for (uint32_t i = 0; i < count; i++)
            add_lanes(im, &list, args[i].value);
        return result->count ? build(im, result, list) : sp_gcc_constant(im, result, 0);
    }
    if (count == 1 && sp_gcc_is(expression, "view_convert_expr"))
        return sp_gcc_reinterpret(im, args->value, result);
    if (count == 1 &&
        (sp_gcc_is(expression, "realpart_expr") || sp_gcc_is(expression, "imagpart_expr")))
        return sp_gcc_member(im, args->value, *expression->word == 'i');
    if ((count == 2 && sp_gcc_is(expression, "vec_pack_trunc_expr")) ||
        (count == 1 && (sp_gcc_is(expression, "vec_unpack_lo_expr") ||
                        sp_gcc_is(expression, "vec_unpack_hi_expr"))))
        return resize_lanes(im, expression, result, args, count);
    if (count != 3)
        return NULL;
    if (sp_gcc_is(expression, "vec_perm_expr"))
        return permute(im, result, args);
    if (sp_gcc_is(expression, "bit_insert_expr"))
        return put_bits(im, args[0].value, args[1].value, (uint64_t)sp_const_bits(args[2].value));
    if (!sp_gcc_is(expression, "bit_field_ref"))
        return NULL;
    return take_bits(im, result, args->value, (uint32_t)sp_const_bits(args[1].value),
                     (uint64_t)sp_const_bits(args[2].value));
}
