// Values in memory ("Memory Representation", 'load' and 'store'). Each bit there is data, undef or
// poison, and a byte may be one part of a pointer.

#include "verify/semantics/semantics.h"

enum { BYTE = 8 };

// A pointer that has only the object at its address is stored as data, and gets it back by a load.
static sp_term stored_object(context *c, lane pointer) {
    sp_term none = sp_t_const(c->t, SP_PROVENANCE_BITS, 0);
    return sp_t_ite(c->t, sp_t_eq(c->t, pointer.object, sp_e_owner(c, pointer.bits, false)), none,
                    pointer.object);
}

sp_sym_byte sp_e_byte_of(context *c, const sp_type *type, value stored, uint64_t offset) {
    uint32_t first = 0;
    while (type->kind == SP_TYPE_ARRAY || type->kind == SP_TYPE_STRUCT) {
        uint32_t member = type->count;
        while (member && sp_type_member(type, member - 1).offset > offset)
            member--;
        if (!member)
            return *c->undef_byte;
        first += sp_type_first_lane(type, member - 1);
        offset -= sp_type_member(type, member - 1).offset;
        type = sp_type_member(type, member - 1).type;
    }
    uint32_t size = type->lanes[0].type->bits / BYTE, at = size ? (uint32_t)(offset / size) : 0;
    if (size && at < type->lane_count && stored[first + at].bytes)
        return stored[first + at]
            .bytes[c->symbolic.module->big_endian ? size - 1 - offset % size : offset % size];
    sp_sym_lane one, *lanes = type->lane_count > 1 ? sp_sym_new_value(&c->symbolic, type) : &one;
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lane it = stored[first + i];
        // Parts of a set that are picked anew can make a value outside it.
        if (it.mixed && it.bits->width > 1)
            it.undef =
                sp_t_ite(c->t, it.varies,
                         sp_t_or(c->t, it.undef,
                                 SP_T_CALL(c->t, "in parts", it.bits->width, it.bits, it.undef)),
                         it.undef);
        lanes[i] = (sp_sym_lane){.bits = it.bits,
                                 .undef = it.undef,
                                 .poison = it.poison,
                                 .provenance = it.object ? stored_object(c, it) : NULL};
    }
    sp_sym_byte byte = sp_sym_byte_of(&c->symbolic, type, lanes, offset);
    // 'load' of a width such as i1 needs a store of that type, so no plain data can stand for one.
    if (c->rules->odd_loads_are_typed && type->lanes->unit_bits % BYTE &&
        offset * BYTE < type->lanes->unit_bits)
        byte.provenance = sp_t_const(c->t, SP_PROVENANCE_BITS, type->lanes->unit_bits);
    return byte;
}

value sp_e_from_bytes(context *c, const sp_type *type, const sp_sym_byte *bytes,
                      const origins *from) {
    sp_terms *t = c->t;
    sp_sym_value read = sp_sym_from_bytes(&c->symbolic, type, bytes);
    lane *lanes = sp_e_new_value(c, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_sym_lane it = read[i];
        lanes[i] = (lane){it.bits, it.undef, sp_t_nonzero(t, it.undef), it.poison, NULL, NULL,
                          false,   NULL};
        // As a constant `undef`, it is no input's.
        lanes[i].mixed =
            sp_t_is_true(lanes[i].varies) && sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE);
        lanes[i] = sp_e_keep_bytes(c, lanes[i], &type->lanes[i], bytes + type->lanes[i].offset);
        if (!it.provenance)
            continue;
        lanes[i].object = sp_t_ite(t, sp_t_is_zero(t, it.provenance), sp_e_owner(c, it.bits, false),
                                   it.provenance);
        lanes[i].origins = from;
    }
    return lanes;
}

static sp_sym_byte fields_of(sp_terms *t, sp_term packed) {
    return (sp_sym_byte){.data = sp_t_extract(t, packed, 0, BYTE),
                         .undef = sp_t_extract(t, packed, BYTE, BYTE),
                         .poison = sp_t_extract(t, packed, 2 * BYTE, BYTE),
                         .provenance = sp_t_extract(t, packed, 3 * BYTE, SP_PROVENANCE_BITS),
                         .part =
                             sp_t_extract(t, packed, 3 * BYTE + SP_PROVENANCE_BITS, SP_PART_BITS)};
}

sp_sym_byte sp_e_unpack_byte(context *c, sp_term packed) {
    sp_sym_byte byte = fields_of(c->t, packed);
    if (!c->rules->has_vague_inputs)
        byte.undef = byte.poison = c->zero_byte->undef;
    return byte;
}

sp_term sp_e_packs_byte(context *c, sp_term packed, sp_sym_byte byte) {
    sp_terms *t = c->t;
    sp_sym_byte own = fields_of(t, packed);
    // An unpacked byte has no masks then, so it may have any bits in their place.
    if (!c->rules->has_vague_inputs) {
        sp_term open = sp_t_or(t, byte.undef, byte.poison);
        byte.data =
            sp_t_or(t, sp_t_and(t, byte.data, sp_t_not(t, open)), sp_t_and(t, own.data, open));
        own.undef = own.poison = byte.undef = byte.poison = open;
    }
    return SP_T_ALL(t, sp_t_eq(t, own.data, byte.data), sp_t_eq(t, own.undef, byte.undef),
                    sp_t_eq(t, own.poison, byte.poison),
                    sp_t_eq(t, own.provenance, byte.provenance), sp_t_eq(t, own.part, byte.part));
}

sp_sym_byte sp_e_constant_byte(context *c, const sp_global *global, uint64_t offset) {
    const sp_contents *held = global->contents;
    for (uint32_t i = 0; i < held->relocation_count; i++) {
        const sp_relocation *at = &held->relocations[i];
        if (offset - at->offset >= c->width / BYTE)
            continue;
        lane *pointer = sp_memdup(c->arena, sp_e_global(c, at->target), sizeof *pointer);
        pointer->bits = sp_t_offset(c->t, sp_t_zext(c->t, pointer->bits, c->width), at->addend);
        return sp_e_byte_of(c, sp_type_scalar(c->arena, SP_TYPE_PTR, c->width, 0), pointer,
                            offset - at->offset);
    }
    sp_sym_byte byte = *c->zero_byte;
    byte.data = sp_t_const(c->t, BYTE, held->data ? held->data[offset] : 0);
    byte.undef = sp_t_const(c->t, BYTE, held->undef ? held->undef[offset] : 0);
    byte.poison = sp_t_const(c->t, BYTE, held->poison ? held->poison[offset] : 0);
    return byte;
}

// Data is refined by a pointer's part with the same bits, but not the reverse.
sp_term sp_e_byte_refines(context *c, sp_sym_byte src, sp_sym_byte tgt) {
    sp_terms *t = c->t;
    // Most bytes are all poison or have none. Saying so first spares the solver.
    sp_term all_poison = sp_t_bool(t, false);
    if (src.poison->kind == SP_T_ITE && sp_t_is_true(src.poison->args[1]) &&
        sp_t_is_false(src.poison->args[2])) {
        all_poison = src.poison->args[0];
        src.poison = src.poison->args[2];
    }
    bool loose = sp_grants(c->granted, SP_LOOSE_UNINIT_TO_POISON);
    sp_term fixed = sp_t_not(t, sp_t_or(t, src.poison, src.undef));
    sp_term never_poison = loose ? fixed : sp_t_not(t, src.poison);
    sp_term same_pointer =
        sp_t_and(t, sp_t_eq(t, src.provenance, tgt.provenance), sp_t_eq(t, src.part, tgt.part));
    sp_term agrees = SP_T_ALL(
        t,
        sp_t_or(t, sp_t_is_zero(t, tgt.poison),
                sp_t_or(t, sp_t_eq(t, src.poison, tgt.poison),
                        sp_t_is_zero(t, sp_t_and(t, tgt.poison, never_poison)))),
        sp_t_or(t, sp_t_eq(t, src.undef, tgt.undef),
                sp_t_is_zero(t, sp_t_and(t, tgt.undef, fixed))),
        sp_t_eq(t, sp_t_and(t, src.data, fixed), sp_t_and(t, tgt.data, fixed)),
        SP_T_ANY(t, same_pointer, sp_t_is_zero(t, src.provenance), sp_t_is_zero(t, fixed)));
    return sp_t_or(t, all_poison, agrees);
}
