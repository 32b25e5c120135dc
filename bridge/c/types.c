#include "bridge/c/types.h"

#include <string.h>

#include "core/base/format.h"

enum { CHAR, UNSIGNED_CHAR, SHORT, INT, LONG, FLOAT, DOUBLE };

#define INTEGER(name, size, is_signed) {name, SP_C_INTEGER, size, size, is_signed, .count = 0}
#define SEVERAL(name, kind, size, align, element, count)                                           \
    {name, kind, size, align, false, &basic_types[element], count, .traits = 0}

static const sp_c_type basic_types[] = {
    [CHAR] = INTEGER("char", 1, true),
    [UNSIGNED_CHAR] = INTEGER("unsigned char", 1, false),
    [SHORT] = INTEGER("short", 2, true),
    [INT] = INTEGER("int", 4, true),
    [LONG] = INTEGER("long", 8, true),
    [FLOAT] = {"float", SP_C_REAL, 4, .align = 4},
    [DOUBLE] = {"double", SP_C_REAL, 8, .align = 8},
    INTEGER("signed char", 1, true),
    INTEGER("unsigned short", 2, false),
    INTEGER("unsigned", 4, false),
    INTEGER("unsigned long", 8, false),
    INTEGER("long long", 8, true),
    INTEGER("__int128", 16, true),
    INTEGER("u128", 16, false),
    {"_Bool", SP_C_BOOL, 1, 1, .traits = SP_C_HAS_BAD_BITS},
    SEVERAL("_Complex int", SP_C_COMPLEX, 8, 4, INT, 2),
    SEVERAL("_Complex float", SP_C_COMPLEX, 8, 4, FLOAT, 2),
    SEVERAL("_Complex double", SP_C_COMPLEX, 16, 8, DOUBLE, 2),
    SEVERAL("v4qi", SP_C_VECTOR, 4, 4, UNSIGNED_CHAR, 4),
    SEVERAL("v8qi", SP_C_VECTOR, 8, 8, UNSIGNED_CHAR, 8),
    SEVERAL("v4hi", SP_C_VECTOR, 8, 8, SHORT, 4),
    SEVERAL("v4si", SP_C_VECTOR, 16, 16, INT, 4),
    SEVERAL("v2di", SP_C_VECTOR, 16, 16, LONG, 2),
    SEVERAL("v4sf", SP_C_VECTOR, 16, 16, FLOAT, 4),
};

const sp_c_type *sp_c_basic_type(const char *name) {
    for (size_t i = 0; i < SP_COUNT_OF(basic_types); i++)
        if (!strcmp(name, basic_types[i].name))
            return &basic_types[i];
    return NULL;
}

bool sp_c_is_string(const sp_c_type *type) {
    return type->element == &basic_types[CHAR];
}

uint32_t sp_c_usable_count(const sp_c_type *type) {
    return type->count - sp_c_is_string(type);
}

const sp_c_type *sp_c_array_of(sp_arena *arena, const sp_c_type *element, uint32_t count) {
    sp_c_type *array = SP_NEW(arena, sp_c_type);
    *array = (sp_c_type){NULL,           SP_C_ARRAY,         element->size * count,
                         element->align, .element = element, count,
                         element->traits};
    array->traits |= sp_c_is_string(array) ? SP_C_HAS_BAD_BITS : 0;
    return array;
}

static uint32_t rounded_up(uint32_t number, uint32_t unit) {
    return (number + unit - 1) / unit * unit;
}

static uint32_t bits_of(const sp_c_member *member) {
    return member->width ? member->width : 8 * member->type->size;
}

static uint32_t traits_of(const sp_c_type *record) {
    uint32_t traits = record->is_reversed ? SP_C_HAS_REVERSED : 0, filled = 0;
    for (uint32_t i = 0; i < record->members.count; i++) {
        traits |= record->members.at[i].type->traits;
        filled += record->members.at[i].name ? bits_of(&record->members.at[i]) : 0;
    }
    if (record->kind == SP_C_VARIANT)
        return traits | SP_C_HAS_VARIANT | SP_C_HAS_PADDING;
    return traits | (filled < 8 * record->size ? SP_C_HAS_PADDING : 0);
}

void sp_c_add_member(sp_arena *arena, sp_c_type *record, sp_c_member member) {
    uint32_t align = record->is_packed || !member.type->align ? 1 : member.type->align,
             unit = 8 * align;
    member.offset = record->kind == SP_C_STRUCT ? record->end : 0;
    if (!member.width || (!record->is_packed && member.offset % unit + member.width > unit))
        member.offset = rounded_up(member.offset, unit);
    if (member.offset + bits_of(&member) > record->end)
        record->end = member.offset + bits_of(&member);
    if (member.name && align > record->align)
        record->align = align;
    record->size = rounded_up(record->end, 8 * (record->align ? record->align : 1)) / 8;
    SP_PUSH(arena, record->members, member);
    record->traits = traits_of(record);
}

bool sp_c_same_type(const sp_c_type *one, const sp_c_type *other) {
    return one == other || (!one->name && !other->name && one->count == other->count &&
                            sp_c_same_type(one->element, other->element));
}

const char *sp_c_declarator(sp_arena *arena, const sp_c_type *type, const char *name) {
    if (type->name)
        return sp_format(arena, "%s %s", type->name, name);
    const char *format = *name == '*' ? sp_format(arena, "(%s)", name) : name;
    return sp_c_declarator(arena, type->element, sp_format(arena, "%s[%u]", format, type->count));
}

const sp_c_type *sp_c_pointee(const sp_c_type *type) {
    return type->kind == SP_C_ARRAY ? type->element : type;
}

const char *sp_c_member_of(sp_arena *arena, const char *whole, const char *member) {
    return *whole == '*' ? sp_format(arena, "%s->%s", whole + 1, member)
                         : sp_format(arena, "%s.%s", whole, member);
}

const char *sp_c_element_of(sp_arena *arena, const char *whole, const sp_c_type *type,
                            const char *index) {
    if (type->kind == SP_C_COMPLEX)
        return sp_format(arena, "__%s__ %s", *index == '0' ? "real" : "imag", whole);
    return *whole == '*' ? sp_format(arena, "(%s)[%s]", whole, index)
                         : sp_format(arena, "%s[%s]", whole, index);
}

static void add_spots(sp_arena *arena, sp_c_spots *spots, sp_c_spot spot) {
    const sp_c_type *type = spot.type;
    uint32_t place = spots->count;
    SP_PUSH(arena, *spots, spot);
    for (uint32_t i = 0; i < sp_c_usable_count(type); i++) {
        sp_c_spot element = spot;
        element.type = type->element;
        element.member = NULL;
        element.index = i;
        element.up = spots->count - place;
        element.bits = 8 * type->element->size;
        element.offset += i * element.bits;
        element.in_array = true;
        element.has_bytes &= type->kind == SP_C_ARRAY;
        element.has_pointer &= type->kind == SP_C_ARRAY;
        add_spots(arena, spots, element);
    }
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sp_c_member *member = &type->members.at[i];
        sp_c_spot inner = spot;
        inner.type = member->type;
        inner.member = member->name;
        inner.up = spots->count - place;
        inner.bits = bits_of(member);
        inner.offset += member->offset;
        inner.when = type->kind != SP_C_VARIANT ? spot.when : i ? SP_C_IF_C : SP_C_UNLESS_C;
        inner.in_union |= type->kind != SP_C_STRUCT;
        inner.has_bytes &= !member->width && !type->is_reversed;
        inner.has_pointer &= inner.has_bytes && !inner.in_union && !type->is_packed;
        if (member->name)
            add_spots(arena, spots, inner);
    }
    spots->at[place].inner = spots->count - place - 1;
}

sp_c_spots sp_c_spots_of(sp_arena *arena, const sp_c_type *type) {
    sp_c_spots spots = {0};
    add_spots(arena, &spots,
              (sp_c_spot){type, .bits = 8 * type->size, .has_bytes = true, .has_pointer = true});
    return spots;
}

const char *sp_c_path(sp_arena *arena, const char *whole, const sp_c_spot *spot) {
    if (!spot->up)
        return whole;
    const sp_c_spot *parent = spot - spot->up;
    whole = sp_c_path(arena, whole, parent);
    return spot->member
               ? sp_c_member_of(arena, whole, spot->member)
               : sp_c_element_of(arena, whole, parent->type, sp_format(arena, "%u", spot->index));
}
