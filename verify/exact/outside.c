// What the world outside decides: globals, pointer arguments, the bytes found on entry, and those
// that callees write. All are unknown functions that both sides share.
#include <stdio.h>
#include <string.h>

#include "verify/exact/encoder.h"

enum { MOST_GLOBALS = SP_X_MADE / 2, LARGEST_TABLE = 512, BYTE = 8 };

static sp_symbolic *symbolic(sp_encoder *x) {
    return &x->sides[SP_X_BEFORE].symbolic;
}

const sp_global *sp_x_global_of(const sp_encoder *x, sp_term object) {
    if (!sp_t_is_const(object) || object->value - 1 >= x->globals.count)
        return NULL;
    return x->globals.at[object->value - 1];
}

static void declare_global(sp_encoder *x, const sp_global *global, sp_term object) {
    sp_terms *t = x->t;
    // The compiler places a global, so the alignment that after asks for is the one that it has.
    const sp_global *placed = sp_module_global(x->sides[SP_X_AFTER].func->module, global->name);
    uint64_t align = (placed ? placed : global)->align;
    if (global->size > sp_x_largest_size(x)->value || align > sp_x_largest_size(x)->value / 2)
        sp_x_stop(x, "a global is too large for the address space");
    sp_term size = sp_x_size(&x->sides[SP_X_BEFORE], object), stated = sp_x_word(x, global->size);
    sp_term constant = SP_T_CALL(t, "read only", SP_BOOL, object);
    sp_term axiom = SP_T_ALL(
        t, sp_x_aligned(x, sp_x_base(x, object), align),
        global->flags & SP_GLOBAL_EXTERNAL ? sp_t_ule(t, stated, size) : sp_t_eq(t, stated, size),
        sp_t_eq(t, constant, sp_x_read_only(x, object)), SP_T_CALL(t, "alive", SP_BOOL, object),
        sp_t_not(t, SP_T_CALL(t, "freeable", SP_BOOL, object)));
    SP_PUSH(&t->arena, x->axioms, axiom);
}

static sp_sym_lane uncertain_global(sp_encoder *x, const sp_global *global, uint32_t width) {
    sp_terms *t = x->t;
    sp_term name = sp_t_apply(t, global->name, 1, 1, (sp_term[]){sp_x_true(x)});
    size_t size = strlen(global->name) + 2;
    char *function = sp_alloc(&t->arena, size, 1);
    snprintf(function, size, "@%s", global->name);
    sp_term object = SP_T_CALL(t, function, SP_OBJECT_BITS - 1, name, name);
    return sp_sym_defined(symbolic(x), SP_T_CALL(t, function, width, name),
                          sp_t_zext(t, object, SP_PROVENANCE_BITS));
}

sp_sym_lane sp_x_global(sp_encoder *x, const sp_global *global) {
    if (global->flags & SP_GLOBAL_UNCERTAIN || global->space)
        return uncertain_global(x, global, x->width);
    uint32_t index = 0;
    while (index < x->globals.count && strcmp(x->globals.at[index]->name, global->name) != 0)
        index++;
    sp_term object = sp_t_const(x->t, SP_OBJECT_BITS, index + 1);
    if (index == MOST_GLOBALS) {
        sp_x_stop(x, "there are too many globals");
    } else if (index == x->globals.count) {
        SP_PUSH(&x->t->arena, x->globals, global);
        declare_global(x, global, object);
    }
    return sp_sym_defined(symbolic(x), sp_x_base(x, object),
                          sp_t_zext(x->t, object, SP_PROVENANCE_BITS));
}

static sp_term foreign_part(sp_encoder *x, sp_term provenance) {
    return sp_t_zext(x->t, sp_t_extract(x->t, provenance, 0, SP_OBJECT_BITS - 1), SP_OBJECT_BITS);
}

// Null is based on no parameter.
static sp_term with_tag(sp_encoder *x, sp_term tag, sp_term object) {
    sp_term none = sp_t_const(x->t, SP_TAG_BITS, 0);
    return sp_t_concat(x->t, sp_t_ite(x->t, sp_t_is_zero(x->t, object), none, tag), object);
}

sp_sym_lane sp_x_input_pointer(sp_encoder *x, sp_sym_lane unknown, const sp_type *type,
                               uint32_t tag) {
    sp_terms *t = x->t;
    sp_term object = foreign_part(x, unknown.provenance);
    unknown.provenance = with_tag(x, sp_t_const(t, SP_TAG_BITS, tag), object);
    if (type->space || x->sides[SP_X_BEFORE].func->null_is_valid)
        return unknown;
    SP_PUSH(&t->arena, x->axioms,
            sp_t_eq(t, sp_t_is_zero(t, object), sp_t_is_zero(t, unknown.bits)));
    sp_x_remember(x, (sp_x_key){.kind = SP_X_MEMO_NEVER_WILD, .a = object}, object);
    return unknown;
}

sp_term sp_x_nameable(sp_encoder *x, sp_term provenance, sp_x_escapes known) {
    sp_terms *t = x->t;
    sp_term any = sp_t_extract(t, provenance, 0, SP_OBJECT_BITS), object = foreign_part(x, any);
    for (uint32_t i = 0; i < known.count; i++) {
        sp_term number = x->objects.at[i].number;
        if (!sp_t_is_false(known.at[i]))
            object = sp_t_ite(t, sp_t_and(t, known.at[i], sp_t_eq(t, any, number)), number, object);
    }
    sp_term tag = x->tag_count ? sp_t_extract(t, provenance, SP_OBJECT_BITS, SP_TAG_BITS)
                               : sp_t_const(t, SP_TAG_BITS, 0);
    return with_tag(x, tag, object);
}

sp_sym_value sp_x_nameable_value(sp_encoder *x, const sp_type *type, sp_sym_value value,
                                 sp_x_escapes known) {
    sp_sym_lane *lanes = sp_sym_new_value(symbolic(x), type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lanes[i] = value[i];
        if (lanes[i].provenance)
            lanes[i].provenance = sp_x_nameable(x, lanes[i].provenance, known);
    }
    return lanes;
}

static sp_sym_byte relocated_byte(sp_encoder *x, const sp_relocation *relocation, uint64_t offset) {
    sp_sym_lane target = sp_x_global(x, relocation->target);
    uint32_t size = x->width / BYTE, place = (uint32_t)(offset - relocation->offset);
    uint32_t rank = symbolic(x)->module->big_endian ? size - 1 - place : place;
    sp_term address = sp_t_offset(x->t, target.bits, relocation->addend);
    sp_sym_byte byte =
        sp_sym_data_byte(symbolic(x), sp_t_extract(x->t, address, rank * BYTE, BYTE));
    byte.provenance = target.provenance;
    byte.part = sp_t_const(x->t, SP_PART_BITS, rank);
    return byte;
}

static sp_sym_byte constant_byte(sp_encoder *x, const sp_contents *contents, uint64_t offset) {
    for (uint32_t i = 0; i < contents->relocation_count; i++)
        if (offset - contents->relocations[i].offset < x->width / BYTE)
            return relocated_byte(x, &contents->relocations[i], offset);
    sp_sym_byte byte = sp_sym_data_byte(
        symbolic(x), sp_t_const(x->t, BYTE, contents->data ? contents->data[offset] : 0));
    byte.undef = sp_t_const(x->t, BYTE, contents->undef ? contents->undef[offset] : 0);
    byte.poison = sp_t_const(x->t, BYTE, contents->poison ? contents->poison[offset] : 0);
    return byte;
}

const sp_x_outside_byte *sp_x_outside(sp_encoder *x, const sp_x_call *call, sp_x_place place) {
    sp_x_key key = {call, place.object, place.address, SP_X_MEMO_OUTSIDE, 0};
    const sp_x_outside_byte *known = sp_x_recall(x, key);
    if (known)
        return known;
    char name[32] = "initial byte";
    if (call)
        snprintf(name, sizeof name, "byte of call %u", call->number);
    sp_term args[] = {place.object, place.address};
    sp_sym_byte byte = sp_x_unknown_byte(symbolic(x), name, place.object, place.address);
    byte.provenance = call ? sp_x_nameable(x, byte.provenance, call->known)
                           : sp_t_zext(x->t, foreign_part(x, byte.provenance), SP_PROVENANCE_BITS);
    sp_x_outside_byte found = {call, place, byte.data->args[0],
                               call ? sp_t_apply(x->t, name, SP_BOOL, 2, args) : NULL, byte};
    SP_PUSH(&x->t->arena, x->outside, found);
    return sp_x_remember(x, key, sp_memdup(&x->t->arena, &found, sizeof found));
}

sp_term sp_x_coinciding_bytes(sp_encoder *x, sp_term formula) {
    enum { MOST_BYTES = 128 };
    sp_formula parts = {0};
    sp_formula_add(&parts, formula);
    SP_VEC(sp_x_outside_byte) seen = {0};
    sp_term all = sp_x_true(x);
    for (uint32_t i = 0; i < x->outside.count && seen.count < MOST_BYTES; i++) {
        sp_x_outside_byte a = x->outside.at[i];
        if (!sp_x_is_listed(&parts, a.raw))
            continue;
        for (const sp_x_outside_byte *b = seen.at; b && b < seen.at + seen.count; b++) {
            sp_term same = a.call == b->call ? sp_x_covers(x, a.place, sp_x_word(x, 1), b->place)
                                             : sp_x_false(x);
            if (sp_t_is_false(same) || !sp_x_is_listed(&parts, same))
                continue;
            sp_term alike = a.call ? sp_t_eq(x->t, a.written, b->written) : sp_x_true(x);
            all = sp_t_and(
                x->t, all,
                sp_t_implies(x->t, same, sp_t_and(x->t, alike, sp_t_eq(x->t, a.raw, b->raw))));
        }
        SP_PUSH(&parts.arena, seen, a);
    }
    sp_arena_free(&parts.arena);
    return all;
}

// A constant's contents are used only where the pointer plainly names it. Elsewhere its bytes are
// unknown, which includes what they are.
static sp_sym_byte initial_byte(sp_encoder *x, sp_x_place place, uint32_t depth) {
    sp_term object = place.object;
    if (object->kind == SP_T_ITE && depth && sp_x_global_of(x, object->args[1]))
        return sp_sym_choose_byte(
            symbolic(x), object->args[0],
            initial_byte(x, sp_x_at(object->args[1], place.address), 0),
            initial_byte(x, sp_x_at(object->args[2], place.address), depth - 1));
    const sp_global *global = sp_x_global_of(x, object);
    if (!global || !global->contents || !global->size)
        return sp_x_outside(x, NULL, place)->byte;
    sp_term offset = sp_t_sub(x->t, place.address, sp_x_base(x, object));
    if (sp_t_is_const(offset) && offset->value < global->size)
        return constant_byte(x, global->contents, (uint64_t)offset->value);
    if (global->size > LARGEST_TABLE || global->flags & SP_GLOBAL_EXTERNAL)
        return sp_x_outside(x, NULL, place)->byte;
    sp_sym_byte byte = constant_byte(x, global->contents, 0);
    for (uint64_t i = 1; i < global->size; i++)
        byte = sp_sym_choose_byte(symbolic(x), sp_t_eq(x->t, offset, sp_x_word(x, i)),
                                  constant_byte(x, global->contents, i), byte);
    return byte;
}

sp_sym_byte sp_x_initial_byte(sp_encoder *x, sp_x_place place) {
    enum { DEPTH = 4 };
    return initial_byte(x, place, DEPTH);
}
