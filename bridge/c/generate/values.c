// Expressions, none of which has an effect or can overflow. GCC computes in the very width of a
// wide bit-field and Clang in its declared type, so a field is converted first wherever that could
// show.
#include <inttypes.h>

#include "bridge/c/generate/writer.h"

const char *sp_cg_constant(writer *w, uint32_t bits) {
    uint64_t any = sp_random_next(&w->random), all = UINT64_MAX >> (bits < 64 ? 64 - bits : 0);
    uint64_t byte = any & 0xff;
    const uint64_t choices[] = {any,
                                any,
                                any,
                                w->usual_bits,
                                w->usual_bits,
                                0,
                                1,
                                any % 8,
                                all,
                                all / 2 + 1,
                                byte * (UINT64_MAX / 0xff),
                                byte << (any >> 8) % ((bits < 64 ? bits + 7 : 64) / 8) * 8};
    uint64_t value = choices[below(w, SP_COUNT_OF(choices))] & all;
    if (bits > 1 && chance(w, 8))
        return ONE_OF("-1", "-1", "-2");
    if (bits > 64 && chance(w, 50))
        return TEXT("((u128)%#" PRIx64 " << %u | %#" PRIx64 ")", sp_random_next(&w->random),
                    bits - 64, value);
    return TEXT(value > 9 ? "%#" PRIx64 : "%" PRIu64, value);
}

uint32_t sp_cg_length(writer *w, uint32_t most) {
    uint32_t length = chance(w, 50) ? w->usual_length : w->usual_length + below(w, 3) - 1;
    return length <= most && chance(w, 70) ? length : below(w, most + 1);
}

const char *sp_cg_letters(writer *w, uint32_t count) {
    const char *text = "";
    for (; count; count--)
        text = TEXT("%s%s", text, chance(w, 4) ? "\\0" : ONE_OF("a", "a", "b", "b", "e", "z"));
    return TEXT("\"%s\"", text);
}

static const char *loaded_word(writer *w) {
    place from = sp_cg_pick(w, (wish){.fits = sp_cg_is_integer});
    return from.spot ? TEXT("(u64)%s", sp_cg_name(w, from)) : "y";
}

const char *sp_cg_word(writer *w) {
    if (w->scope.values.count && chance(w, 50))
        return TEXT("(u64)%s", w->scope.values.at[below(w, w->scope.values.count)]);
    if (w->scope.counters[0].name && chance(w, 20))
        return TEXT("(u64)%s", w->scope.counters[0].name);
    return chance(w, 25) ? loaded_word(w) : ONE_OF("x", "x", "y");
}

// C also forbids assigning an object straight to one that it overlaps in part.
const char *sp_cg_operand(writer *w, place from, const sp_c_spot *to) {
    const sp_c_spot *spot = from.spot;
    bool is_safe = (spot->bits == 8 * spot->type->size ||
                    (spot->bits >= to->bits && to->type->kind != SP_C_BOOL)) &&
                   (!spot->in_union || (spot->type == to->type && spot->bits == to->bits &&
                                        spot->offset == to->offset));
    const char *name = sp_cg_name(w, from);
    return is_safe ? name : TEXT("(%s)%s", to->bits > 64 ? "u128" : "u64", name);
}

static const char *computed(writer *w, uint32_t bits) {
    const char *word = sp_cg_word(w);
    if (bits > 64 && chance(w, 50))
        return TEXT("((u128)%s << %u | y)", word, bits - 64);
    switch (below(w, 12)) {
    case 0:
        return TEXT("(%s >> %u)", word, chance(w, 70) ? 8 * below(w, 8) : below(w, 64));
    case 1: {
        const char *sign = ONE_OF("+", "^", "|", "&", "-");
        return TEXT("(%s %s %s)", word, sign, sp_cg_constant(w, bits < 64 ? bits : 64));
    }
    case 2:
        return TEXT("(%s)%s", sp_cg_any_integer(w)->name, word);
    case 3:
        return chance(w, 50) ? "d" : TEXT("(%s %s y)", word, ONE_OF("<", "=="));
    default:
        return word;
    }
}

static const char *fresh_value(writer *w, const sp_c_type *type, uint32_t bits, bool is_constant) {
    is_constant = is_constant || chance(w, 55);
    switch (type->kind) {
    case SP_C_BOOL:
        return is_constant ? ONE_OF("0", "1") : ONE_OF("d", "!d", "(x & 1)", "(x < y)");
    case SP_C_INTEGER:
        return is_constant ? sp_cg_constant(w, bits) : computed(w, bits);
    case SP_C_REAL:
        return is_constant ? ONE_OF("0.0", "0.0", "-0.0", "1.0", "-2.5") : ONE_OF("i", "(int)x");
    case SP_C_COMPLEX:
        return is_constant ? ONE_OF("0", "1 + 2i", "3i", "4") : ONE_OF("i", "i + 1i");
    default:
        return NULL;
    }
}

static const char *initial(writer *w, const sp_c_type *type, uint32_t width, bool is_constant) {
    const char *value = fresh_value(w, type, width ? width : 8 * type->size, is_constant);
    return value ? value : sp_cg_initializer(w, type, is_constant);
}

static const char *initializer(writer *w, const sp_c_type *type, bool is_constant, bool is_long) {
    if (sp_c_is_string(type))
        return sp_cg_letters(w, sp_cg_length(w, type->count - 1));
    if (type->kind <= SP_C_COMPLEX)
        return TEXT("{%s}", initial(w, type, 0, is_constant));
    const char *list = "";
    uint32_t share = chance(w, 50) ? 100 : 40, only = below(w, type->members.count);
    for (uint32_t i = 0; i < type->count && i < 8 && (!i || chance(w, 50 + share / 2)); i++)
        list = TEXT("%s, %s", list, initial(w, type->element, 0, is_constant));
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sp_c_member *member = &type->members.at[i];
        if (member->name && (type->kind == SP_C_UNION ? i == only : chance(w, share)))
            list = TEXT("%s,%c.%s = %s", list, is_long ? '\n' : ' ', member->name,
                        initial(w, member->type, member->width, is_constant));
    }
    return strchr(list, '\n') ? TEXT("{%s,\n}", list + 1) : TEXT("{%s}", *list ? list + 2 : "");
}

const char *sp_cg_initializer(writer *w, const sp_c_type *type, bool is_constant) {
    return initializer(w, type, is_constant, false);
}

const char *sp_cg_long_initializer(writer *w, const sp_c_type *type, bool is_constant) {
    return initializer(w, type, is_constant, true);
}

const char *sp_cg_value(writer *w, place to) {
    const sp_c_type *type = to.spot->type;
    if (type->traits & SP_C_HAS_VARIANT || chance(w, sp_cg_is_scalar(to.spot) ? 20 : 45)) {
        place from = sp_cg_twin(w, to, false);
        return sp_cg_is_integer(to.spot) ? sp_cg_operand(w, from, to.spot) : sp_cg_name(w, from);
    }
    const char *value = fresh_value(w, type, to.spot->bits, false);
    if (value)
        return value;
    return TEXT("(%s)%s", type->name,
                chance(w, 55) ? "{}" : sp_cg_initializer(w, type, chance(w, 50)));
}

static bool is_whole(const sp_c_spot *spot) {
    return !spot->up;
}

const char *sp_cg_condition(writer *w) {
    uint32_t form = below(w, 10);
    if (!form && !w->restricts) {
        place one = sp_cg_pick(w, (wish){.fits = is_whole}), other = sp_cg_twin(w, one, false);
        const char *address = sp_cg_address(w, one), *sign = ONE_OF("==", "!=");
        return TEXT("%s %s %s", address, sign,
                    sp_cg_address(w, other.spot->has_pointer ? other : one));
    }
    if (form > 3)
        return ONE_OF("c", "!c", "d", "d", "x < y", "x & 1", "i == 1", "n > 2");
    const char *word = form == 1 ? sp_cg_word(w) : loaded_word(w);
    return TEXT("%s %s", word, ONE_OF("== 0", "!= 0", "== 1", "& 1", "< y", "== x"));
}
