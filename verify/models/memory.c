// Objects, their bounds and their bytes.
#include <string.h>

#include "core/base/clock.h"
#include "verify/models/encoding.h"

enum { BYTE = 8, MOST_TERMS = 200000, LONGEST_TABLE = 256, INPUT_OFFSET_BITS = 12 };

bool sp_m_exhausted(encoding *e) {
    e->stopped = e->stopped || e->t->count > MOST_TERMS || sp_cpu_now() > e->deadline;
    return e->stopped;
}

sp_term sp_m_word(encoding *e, uint64_t number) {
    return sp_t_const(e->t, e->width, number);
}

static sp_term number_term(encoding *e, uint32_t number) {
    return sp_t_const(e->t, SP_PROVENANCE_BITS, number);
}

sp_term sp_m_base_of(encoding *e, sp_term number) {
    return sp_t_concat(e->t, sp_t_zext(e->t, number, e->width - e->slot_bits),
                       sp_t_const(e->t, e->slot_bits, 0));
}

pointer sp_m_start_of(encoding *e, uint32_t number) {
    sp_term provenance = number_term(e, number);
    return sp_sym_defined(&e->symbolic, sp_m_base_of(e, provenance), provenance);
}

pointer sp_m_past(encoding *e, pointer start, sp_term offset) {
    start.bits = sp_t_add(e->t, start.bits, offset);
    return start;
}

pointer sp_m_new_object(encoding *e, object added, bool is_made) {
    uint32_t *count = is_made ? &e->made_count : &e->outer_count;
    e->stopped |= *count == FIRST_MADE;
    if (e->stopped)
        return sp_m_start_of(e, 0);
    uint32_t number = (is_made ? FIRST_MADE : 0) + (*count)++;
    e->objects[number] = added;
    return sp_m_start_of(e, number);
}

pointer sp_m_global(encoding *e, const sp_global *global) {
    for (uint32_t i = 0; i < e->outer_count; i++)
        if (e->objects[i].global && !strcmp(e->objects[i].global->name, global->name))
            return sp_m_start_of(e, i);
    bool varies = !(global->flags & (SP_GLOBAL_CONSTANT | SP_GLOBAL_FUNCTION));
    bool is_open = varies && !(global->flags & (SP_GLOBAL_INTERNAL | SP_GLOBAL_UNCERTAIN));
    sp_term size = global->size ? sp_m_word(e, global->size) : NULL;
    return sp_m_new_object(e, (object){global, size, is_open, varies}, false);
}

static sp_term owner_of(encoding *e, sp_term address) {
    sp_term number = sp_t_extract(e->t, address, e->slot_bits, NUMBER_BITS - 1);
    return sp_t_zext(e->t, number, SP_PROVENANCE_BITS);
}

pointer sp_m_rooted(encoding *e, pointer bare) {
    if (bare.provenance && bare.bits->width == e->width)
        bare.provenance = sp_t_ite(e->t, sp_t_is_zero(e->t, bare.provenance),
                                   owner_of(e, bare.bits), bare.provenance);
    return bare;
}

sp_term sp_m_is_possible(encoding *e, sp_term address) {
    sp_terms *t = e->t;
    if (address->width != e->width)
        return sp_t_is_zero(t, address);
    sp_term number = owner_of(e, address), shared = sp_t_bool(t, false);
    for (uint32_t i = 0; i < e->outer_count; i++)
        if (e->objects[i].is_shared)
            shared = sp_t_or(t, shared, sp_t_eq(t, number, number_term(e, i)));
    uint32_t low = e->slot_bits - 2 < INPUT_OFFSET_BITS ? e->slot_bits - 2 : INPUT_OFFSET_BITS;
    sp_term near = sp_t_eq(t, sp_t_extract(t, address, low, e->width - low),
                           sp_t_extract(t, sp_m_base_of(e, number), low, e->width - low));
    return sp_t_or(t, sp_t_is_zero(t, address), sp_t_and(t, shared, near));
}

sp_term sp_m_is_made(encoding *e, pointer it) {
    return sp_t_nonzero(e->t, sp_t_extract(e->t, it.provenance, NUMBER_BITS - 1, 1));
}

static sp_term size_of(encoding *e, pointer it) {
    sp_term size = sp_m_word(e, (uint64_t)1 << (e->slot_bits - 2));
    uint32_t end = sp_t_is_false(sp_m_is_made(e, it)) ? e->outer_count : FIRST_MADE + e->made_count;
    for (uint32_t i = 0; i < end; i++)
        if (e->objects[i].size)
            size = sp_t_ite(e->t, sp_t_eq(e->t, it.provenance, number_term(e, i)),
                            e->objects[i].size, size);
    return size;
}

sp_term sp_m_inside(encoding *e, pointer start, sp_term length) {
    sp_terms *t = e->t;
    if (start.bits->width != e->width)
        return sp_t_bool(t, false);
    sp_term size = size_of(e, start);
    sp_term offset = sp_t_sub(t, start.bits, sp_m_base_of(e, start.provenance));
    return sp_t_and(t, sp_t_ule(t, length, size), sp_t_ule(t, offset, sp_t_sub(t, size, length)));
}

// Addresses alone would tell. Provenances often do so with no solver.
sp_term sp_m_covers(encoding *e, pointer start, sp_term length, pointer byte) {
    sp_terms *t = e->t;
    if (sp_t_is_false(sp_t_eq(t, sp_m_is_made(e, start), sp_m_is_made(e, byte))) ||
        sp_t_is_false(sp_t_eq(t, start.provenance, byte.provenance)))
        return sp_t_bool(t, false);
    return sp_t_ult(t, sp_t_sub(t, byte.bits, start.bits), length);
}

sp_term sp_m_initial_data(encoding *e, sp_term address) {
    return SP_T_CALL(e->t, "initial byte", BYTE, address);
}

sp_term sp_m_initial_address(encoding *e, pointer cell) {
    sp_term bits = sp_m_initial_data(e, cell.bits);
    for (int64_t i = 1; bits->width < e->width; i++) {
        sp_term next = sp_m_initial_data(e, sp_t_offset(e->t, cell.bits, i));
        bits = e->symbolic.module->big_endian ? sp_t_concat(e->t, bits, next)
                                              : sp_t_concat(e->t, next, bits);
    }
    return bits;
}

sp_term sp_m_callees_data(encoding *e, const change *write, sp_term offset) {
    return SP_T_CALL(e->t, "callee's byte", BYTE, write->event, offset);
}

static sp_term constant_data(encoding *e, const sp_global *global, sp_term offset) {
    const uint8_t *data = global->contents->data;
    bool is_known = sp_t_is_const(offset) && offset->value < global->size;
    sp_term byte = sp_t_const(e->t, BYTE, data && is_known ? data[offset->value] : 0);
    for (uint64_t i = 0; data && !is_known && i < global->size && i < LONGEST_TABLE; i++)
        byte = sp_t_ite(e->t, sp_t_eq(e->t, offset, sp_m_word(e, i)),
                        sp_t_const(e->t, BYTE, data[i]), byte);
    return byte;
}

static sp_sym_byte initial_byte(encoding *e, pointer at) {
    sp_symbolic *s = &e->symbolic;
    const sp_global *global = sp_t_is_const(at.provenance) && at.provenance->value < FIRST_MADE
                                  ? e->objects[at.provenance->value].global
                                  : NULL;
    if (global && global->contents)
        return sp_sym_data_byte(
            s, constant_data(e, global, sp_t_sub(e->t, at.bits, sp_m_base_of(e, at.provenance))));
    sp_term is_made = sp_m_is_made(e, at);
    if (!sp_t_is_true(is_made))
        SP_PUSH(e->arena, e->initial_bytes, at);
    return sp_sym_choose_byte(s, is_made, sp_sym_undef_byte(s),
                              sp_sym_data_byte(s, sp_m_initial_data(e, at.bits)));
}

static sp_sym_byte written_byte(encoding *e, const change *write, pointer at) {
    sp_term offset = sp_t_sub(e->t, at.bits, write->to.bits);
    if (write->kind == COPIED)
        return sp_m_read(e, write->older, sp_m_past(e, write->from, offset));
    if (write->kind == BY_CALLEE)
        return sp_sym_data_byte(&e->symbolic, sp_m_callees_data(e, write, offset));
    sp_sym_byte byte = write->bytes[0];
    for (uint64_t i = 1; write->kind == STORED && i < write->length->value; i++)
        byte = sp_sym_choose_byte(&e->symbolic, sp_t_eq(e->t, offset, sp_m_word(e, i)),
                                  write->bytes[i], byte);
    return byte;
}

sp_sym_byte sp_m_read(encoding *e, const change *memory, pointer at) {
    sp_term hit = NULL;
    for (; memory; memory = memory->older) {
        hit = sp_t_and(e->t, memory->guard, sp_m_covers(e, memory->to, memory->length, at));
        if (!sp_t_is_false(hit))
            break;
    }
    const void *key[] = {memory, at.bits, at.provenance};
    const sp_sym_byte *known = sp_map_get(&e->bytes, (const void *)key, sizeof key);
    e->stopped |= e->t->count > MOST_TERMS;
    if (known || e->stopped)
        return known ? *known : sp_sym_undef_byte(&e->symbolic);
    sp_sym_byte byte = memory ? written_byte(e, memory, at) : initial_byte(e, at);
    if (memory && !sp_t_is_true(hit))
        byte = sp_sym_choose_byte(&e->symbolic, hit, byte, sp_m_read(e, memory->older, at));
    *sp_map_slot(e->arena, &e->bytes, (const void *)key, sizeof key) =
        sp_memdup(e->arena, &byte, sizeof byte);
    return byte;
}

void sp_m_write(side *s, change added) {
    // A read recurses through the writes.
    enum { MOST_WRITES = 2000 };
    s->e->stopped |= ++s->write_count > MOST_WRITES;
    added.older = s->memory;
    added.guard = added.guard ? sp_t_and(s->e->t, s->now.reach, added.guard) : s->now.reach;
    s->memory = sp_memdup(s->e->arena, &added, sizeof added);
}
