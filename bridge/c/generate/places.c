// Chooses places, mostly near one another, and spells them in many ways.
#include "bridge/c/generate/writer.h"

bool sp_cg_is_scalar(const sp_c_spot *spot) {
    return spot->type->kind <= SP_C_REAL;
}

bool sp_cg_is_integer(const sp_c_spot *spot) {
    return spot->type->kind <= SP_C_BOOL;
}

bool sp_cg_is_aggregate(const sp_c_spot *spot) {
    return !sp_cg_is_scalar(spot);
}

bool sp_cg_is_dense(const sp_c_spot *spot) {
    return spot->has_bytes && !(spot->type->traits & ~(uint32_t)SP_C_HAS_REVERSED);
}

// Nothing can be done with an array as a whole but by its address.
bool sp_cg_is_usable(const writer *w, const sp_c_spot *spot) {
    return (spot->when == SP_C_ALWAYS || spot->when == w->scope.when) &&
           (spot->has_bytes || spot->type->kind != SP_C_ARRAY);
}

bool sp_cg_are_apart(place one, place other) {
    const sp_c_spot *a = one.spot, *b = other.spot;
    return !(one.root->objects & other.root->objects) ||
           (one.root == other.root && !a->in_array && !b->in_array &&
            (a->offset + a->bits <= b->offset || b->offset + b->bits <= a->offset));
}

static uint32_t weight_of(const writer *w, const wish *wanted, place at) {
    const sp_c_spot *spot = at.spot;
    if (!sp_cg_is_usable(w, spot) || (wanted->fits && !wanted->fits(spot)) ||
        (wanted->type && !sp_c_same_type(wanted->type, spot->type)) ||
        (wanted->apart_from.spot && !sp_cg_are_apart(wanted->apart_from, at)))
        return 0;
    uint32_t focus = w->focus % (8 * at.root->type->size), end = spot->offset + spot->bits;
    uint32_t distance = focus < spot->offset ? spot->offset - focus
                        : focus < end        ? 0
                                             : focus + 1 - end;
    return !distance ? 40 : distance <= 32 ? 16 : distance <= 128 ? 4 : 1;
}

static place pick_in(writer *w, const wish *wanted, const root *in) {
    place at = {in, in->spots.at};
    uint32_t total = 0;
    for (uint32_t i = 0; i < in->spots.count; i++)
        total += weight_of(w, wanted, (place){in, at.spot + i});
    if (!total)
        return (place){0};
    for (uint32_t drawn = below(w, total); drawn >= weight_of(w, wanted, at); at.spot++)
        drawn -= weight_of(w, wanted, at);
    return at;
}

// Of the roots that are put to it in turn, the last that it accepts is drawn by weight.
static bool takes_over(writer *w, const root *in, uint32_t *total) {
    *total += in->weight;
    return below(w, *total) < in->weight;
}

place sp_cg_pick(writer *w, wish wanted) {
    place chosen = {0};
    for (uint32_t i = 0, total = 0; i < w->scope.roots.count; i++) {
        const root *in = w->scope.roots.at[i];
        if ((wanted.in && in != wanted.in) || (wanted.is_written && in->is_constant))
            continue;
        place at = pick_in(w, &wanted, in);
        if (at.spot && takes_over(w, in, &total))
            chosen = at;
    }
    return chosen;
}

place sp_cg_twin(writer *w, place of, bool is_written) {
    place chosen = {0};
    for (uint32_t i = 0, total = 0; i < w->scope.roots.count; i++) {
        const root *in = w->scope.roots.at[i];
        if (in != of.root && sp_c_same_type(in->type, of.root->type) &&
            !(is_written && in->is_constant) && takes_over(w, in, &total))
            chosen = (place){in, in->spots.at + (of.spot - of.root->spots.at)};
    }
    if (!chosen.spot || chance(w, sp_cg_is_scalar(of.spot) ? 20 : 45))
        chosen = sp_cg_pick(w, (wish){.is_written = is_written, .type = of.spot->type});
    return chosen.spot ? chosen : of;
}

static const char *counted_index(writer *w, counter by, uint32_t count) {
    uint32_t spare = count - 1 - by.most, base = below(w, 1 + (spare < 3 ? spare : 3));
    if (chance(w, 15))
        return TEXT("%u - %s", base + by.most, by.name);
    if (2 * by.most + base < count && chance(w, 15))
        return TEXT("2 * %s + %u", by.name, base);
    return base ? TEXT("%s + %u", by.name, base) : by.name;
}

const char *sp_cg_index(writer *w, uint32_t count, uint32_t usual) {
    const counter known[] = {
        w->scope.counters[chance(w, 15)], w->scope.counters[1], {"i", SP_C_MOST_I}, {"d", 1}};
    const char *index = TEXT("%u", usual);
    for (size_t i = SP_COUNT_OF(known); i--;)
        if (known[i].name && known[i].most < count && chance(w, i < 2 ? 90 : 70))
            index = counted_index(w, known[i], count);
    if (chance(w, 8))
        index = TEXT("%s %% %u", ONE_OF("x", "y"), count);
    if (chance(w, 12)) {
        const char *type = ONE_OF("__int128", "u128", "long", "u64", "unsigned", "short");
        return TEXT(strchr(index, ' ') ? "(%s)(%s)" : "(%s)%s", type, index);
    }
    return index;
}

static const char *indexed(writer *w, const char *whole, place array, const char *index) {
    if (!array.spot->up && array.root->shift) // an index may be unsigned
        index = TEXT(index[strspn(index, "0123456789")] ? "(long)(%s)%s" : "%s%s", index,
                     array.root->shift);
    return sp_c_element_of(w->arena, whole, array.spot->type, index);
}

static const char *spelt(writer *w, place at, uint32_t variation) {
    if (!at.spot->up)
        return at.root->name;
    place parent = {at.root, at.spot - at.spot->up};
    const sp_c_type *type = parent.spot->type;
    const char *whole = spelt(w, parent, variation);
    if (at.spot->member)
        return sp_c_member_of(w->arena, whole, at.spot->member);
    return indexed(w, whole, parent,
                   type->kind != SP_C_COMPLEX && chance(w, variation)
                       ? sp_cg_index(w, sp_c_usable_count(type), at.spot->index)
                       : TEXT("%u", at.spot->index));
}

const char *sp_cg_exact_name(writer *w, place at) {
    return spelt(w, at, 0);
}

const char *sp_cg_element(writer *w, place array, const char *index) {
    return indexed(w, spelt(w, array, w->variation), array, index);
}

const char *sp_cg_address(writer *w, place at) {
    const char *name = spelt(w, at, w->variation);
    if (!at.spot->up && at.root->shift)
        return TEXT("(%s%s)", name, at.root->shift);
    return at.spot->type->kind == SP_C_ARRAY ? name : *name == '*' ? name + 1 : TEXT("&%s", name);
}

// Through a pointer of its own, an access has its own type for alias analysis, and no path.
const char *sp_cg_name(writer *w, place at) {
    const sp_c_type *type = at.spot->type;
    if (!at.spot->has_pointer || !at.spot->up || !type->name || !chance(w, w->detours))
        return spelt(w, at, w->variation);
    const char *name = sp_cg_fresh(w, "a"), *address = sp_cg_address(w, at);
    bool is_volatile = sp_cg_is_scalar(at.spot) && chance(w, 6);
    LINE("%s%s%s *%s = %s;", at.root->is_constant ? "const " : "", is_volatile ? "volatile " : "",
         type->name, name, address);
    return TEXT("*%s", name);
}

const char *sp_cg_size(writer *w, const sp_c_type *type) {
    if (type->kind >= SP_C_STRUCT)
        return TEXT("sizeof(%s)", type->name);
    const sp_c_type *inmost = type;
    while (inmost->kind == SP_C_ARRAY)
        inmost = inmost->element;
    return inmost->kind >= SP_C_STRUCT ? TEXT("%u * %s", type->count, sp_cg_size(w, type->element))
                                       : TEXT("%u", type->size);
}
