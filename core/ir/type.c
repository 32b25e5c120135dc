#include "core/ir/type.h"

const sp_type sp_void_type = {.kind = SP_TYPE_VOID};
const sp_type sp_memory_type = {.kind = SP_TYPE_MEMORY};

const sp_type *sp_type_scalar(sp_arena *arena, sp_type_kind kind, uint32_t bits, uint32_t space) {
    sp_type *type = SP_NEW(arena, sp_type);
    sp_lane *lane = SP_NEW(arena, sp_lane);
    *lane = (sp_lane){.type = type, .unit_bits = bits};
    *type = (sp_type){.kind = kind,
                      .bits = bits,
                      .space = space,
                      .size = (bits + 7) / 8,
                      .lane_count = 1,
                      .lanes = lane};
    return type;
}

const sp_type *sp_type_vector(sp_arena *arena, const sp_type *element, uint32_t count) {
    if (count > SP_MAX_LANES)
        return NULL;
    uint32_t bits = element->bits * count;
    sp_lane *lanes = SP_NEW_ARRAY(arena, sp_lane, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (sp_lane){.type = element, .unit_bits = bits, .index = i};
    sp_type *type = SP_NEW(arena, sp_type);
    *type = (sp_type){.kind = SP_TYPE_VECTOR,
                      .bits = bits,
                      .count = count,
                      .element = element,
                      .size = (bits + 7) / 8,
                      .lane_count = count,
                      .lanes = lanes};
    return type;
}

static const sp_type *with_member_lanes(sp_arena *arena, sp_type shape) {
    uint64_t lane_count = 0;
    for (uint32_t i = 0; i < shape.count && lane_count <= SP_MAX_LANES; i++)
        lane_count += sp_type_member(&shape, i).type->lane_count;
    if (lane_count > SP_MAX_LANES)
        return NULL;
    sp_lane *lanes = SP_NEW_ARRAY(arena, sp_lane, lane_count);
    for (uint32_t i = 0; i < shape.count; i++) {
        sp_field member = sp_type_member(&shape, i);
        for (uint32_t j = 0; j < member.type->lane_count; j++) {
            lanes[shape.lane_count] = member.type->lanes[j];
            lanes[shape.lane_count++].offset += member.offset;
        }
    }
    shape.lanes = lanes;
    return sp_memdup(arena, &shape, sizeof shape);
}

const sp_type *sp_type_array(sp_arena *arena, const sp_type *element, uint32_t count,
                             uint64_t stride) {
    if (count > SP_MAX_LANES)
        return NULL;
    return with_member_lanes(arena, (sp_type){.kind = SP_TYPE_ARRAY,
                                              .count = count,
                                              .element = element,
                                              .size = stride * count});
}

const sp_type *sp_type_struct(sp_arena *arena, const sp_field *fields, uint32_t count,
                              uint64_t size) {
    fields = sp_memdup(arena, fields, count * sizeof *fields);
    return with_member_lanes(
        arena, (sp_type){.kind = SP_TYPE_STRUCT, .count = count, .fields = fields, .size = size});
}

bool sp_type_equal(const sp_type *a, const sp_type *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->bits != b->bits || a->space != b->space || a->count != b->count ||
        a->size != b->size)
        return false;
    if (a->element)
        return sp_type_equal(a->element, b->element);
    for (uint32_t i = 0; i < a->count; i++)
        if (a->fields[i].offset != b->fields[i].offset ||
            !sp_type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

sp_field sp_type_member(const sp_type *type, uint32_t index) {
    if (type->kind == SP_TYPE_STRUCT)
        return type->fields[index];
    if (type->kind == SP_TYPE_ARRAY)
        return (sp_field){type->element, type->size / type->count * index};
    return (sp_field){type->element, (uint64_t)type->element->bits * index / 8};
}

uint32_t sp_type_first_lane(const sp_type *type, uint32_t member) {
    if (type->element)
        return member * type->element->lane_count;
    uint32_t lane = 0;
    for (uint32_t i = 0; i < member; i++)
        lane += type->fields[i].type->lane_count;
    return lane;
}

bool sp_type_has_pointer(const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (type->lanes[i].type->kind == SP_TYPE_PTR)
            return true;
    return false;
}
