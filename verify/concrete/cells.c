// Values as bytes, and bytes as values.
#include "verify/concrete/machine.h"

enum { CARRIED = SP_IS_INPUT | SP_IS_VAGUE | SP_IS_UNDEF | SP_WAS_POINTER };

sp_cell sp_scalar_cell(const sp_scalar *scalar, uint32_t width, uint32_t index, bool big_endian) {
    if (sp_is_own_poison(scalar->flags))
        return sp_poison_cell();
    uint32_t shift = 8 * (big_endian ? (width + 7) / 8 - 1 - index : index);
    uint8_t spare = (uint8_t)(~sp_low_bits(width) >> shift);
    if (scalar->flags & SP_IS_BROUGHT)
        return (sp_cell){.bits = (uint8_t)(scalar->bits >> shift),
                         .unknown = spare,
                         .poison = (uint8_t)(scalar->unknown >> shift),
                         .flags = (scalar->flags & (SP_IS_BROUGHT | SP_WAS_POINTER)) |
                                  (spare ? SP_IS_UNDEF : 0)};
    return (sp_cell){.object = scalar->object,
                     .address = (uint64_t)scalar->bits,
                     .param = scalar->param,
                     .bits = (uint8_t)(scalar->bits >> shift),
                     .unknown = (uint8_t)(scalar->unknown >> shift) | spare,
                     .part = (uint8_t)index,
                     .flags = (uint16_t)(scalar->flags | (spare ? SP_IS_UNDEF : 0))};
}

static bool is_whole_address(const sp_cell *cells, uint32_t width) {
    if (!cells->object || cells->object->width != width)
        return false;
    for (uint32_t i = 0; i < width / 8; i++)
        if (cells[i].object != cells->object || cells[i].address != cells->address ||
            cells[i].part != i || cells[i].param != cells->param || cells[i].flags != cells->flags)
            return false;
    return true;
}

// Uninitialised bits next to the input's poison count as poison, as there is only one mask.
static sp_scalar with_brought_poison(sp_scalar rest, sp_u128 poison) {
    if (rest.unknown & ~poison) // a lane cannot tell its poison from its uninitialised bits
        return sp_vague();
    sp_scalar scalar = sp_partly_poison(rest.bits, poison);
    scalar.flags |= rest.flags & SP_WAS_POINTER;
    return scalar;
}

sp_scalar sp_cells_scalar(const sp_cell *cells, const sp_type *type, bool big_endian) {
    sp_scalar scalar = {0};
    sp_u128 poison = 0;
    uint32_t size = (uint32_t)type->size;
    for (uint32_t i = 0; i < size; i++) {
        if (cells[i].poison && !(cells[i].flags & SP_IS_BROUGHT))
            return sp_poison();
        uint32_t shift = 8 * (big_endian ? size - 1 - i : i);
        scalar.bits |= (sp_u128)cells[i].bits << shift;
        scalar.unknown |= (sp_u128)cells[i].unknown << shift;
        poison |= (sp_u128)cells[i].poison << shift;
        scalar.flags |= cells[i].flags & (SP_IS_VAGUE | SP_WAS_POINTER |
                                          (cells[i].unknown ? SP_IS_UNDEF | SP_IS_INPUT : 0));
    }
    if (scalar.flags & SP_IS_VAGUE)
        return sp_vague();
    scalar.bits &= sp_low_bits(type->bits);
    scalar.unknown &= sp_low_bits(type->bits);
    if (poison & sp_low_bits(type->bits))
        return with_brought_poison(scalar, poison & sp_low_bits(type->bits));
    if (is_whole_address(cells, type->bits)) {
        scalar.object = cells->object;
        scalar.param = cells->param;
        scalar.flags = type->kind == SP_TYPE_PTR ? cells->flags : scalar.flags & SP_WAS_POINTER;
    }
    return scalar;
}

// The byte of a unit that holds this bit of it.
static uint32_t byte_of(const sp_lane *layout, uint32_t bit, bool big_endian) {
    return big_endian ? (layout->unit_bits + 7) / 8 - 1 - bit / 8 : bit / 8;
}

void sp_unit_to_cells(const sp_lane *layout, const sp_scalar *lanes, sp_cell *cells,
                      bool big_endian) {
    uint32_t width = layout->type->bits;
    for (uint32_t i = 0; i < (layout->unit_bits + 7) / 8; i++)
        cells[i] = (sp_cell){0};
    for (uint32_t i = 0; i < layout->unit_bits / width; i++) {
        bool is_brought = lanes[i].flags & SP_IS_BROUGHT;
        sp_u128 unknown = is_brought ? 0 : lanes[i].unknown;
        sp_u128 poison = is_brought ? lanes[i].unknown : -(sp_u128)(lanes[i].flags & SP_IS_POISON);
        for (uint32_t bit = 0; bit < width; bit++) {
            uint32_t place = sp_lane_shift(&layout[i], big_endian) + bit;
            sp_cell *cell = &cells[byte_of(layout, place, big_endian)];
            cell->bits |= (uint8_t)((lanes[i].bits >> bit & 1) << place % 8);
            cell->unknown |= (uint8_t)((unknown >> bit & 1) << place % 8);
            cell->poison |= (uint8_t)((poison >> bit & 1) << place % 8);
            cell->flags |= lanes[i].flags & (CARRIED | SP_IS_BROUGHT);
        }
    }
    if (layout->unit_bits % 8) {
        sp_cell *last = &cells[byte_of(layout, layout->unit_bits, big_endian)];
        last->unknown |= (uint8_t)(UINT8_MAX << layout->unit_bits % 8);
        last->flags |= SP_IS_UNDEF;
    }
}

void sp_cells_to_unit(const sp_lane *layout, const sp_cell *cells, sp_scalar *lanes,
                      bool big_endian) {
    uint32_t width = layout->type->bits;
    for (uint32_t i = 0; i < layout->unit_bits / width; i++) {
        sp_scalar lane = {0};
        sp_u128 brought = 0;
        for (uint32_t bit = 0; bit < width; bit++) {
            uint32_t place = sp_lane_shift(&layout[i], big_endian) + bit;
            const sp_cell *cell = &cells[byte_of(layout, place, big_endian)];
            lane.bits |= (sp_u128)(cell->bits >> place % 8 & 1) << bit;
            lane.unknown |= (sp_u128)(cell->unknown >> place % 8 & 1) << bit;
            if (cell->flags & SP_IS_BROUGHT)
                brought |= (sp_u128)(cell->poison >> place % 8 & 1) << bit;
            else if (cell->poison >> place % 8 & 1)
                lane.flags |= SP_IS_POISON;
            lane.flags |= cell->flags & CARRIED;
        }
        if (lane.flags & SP_IS_UNUSABLE)
            lane = lane.flags & SP_IS_POISON ? sp_poison() : sp_vague();
        else if (brought)
            lane = with_brought_poison(lane, brought);
        lanes[i] = lane;
    }
}
