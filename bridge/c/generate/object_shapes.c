// New roots: locals, allocated objects, and pointers that reach an object by some way round.
#include "bridge/c/generate/writer.h"

enum { NEW_ROOT_WEIGHT = 16, MOST_SET_ONE_BY_ONE = 8 };

// Unlike an initializer, this leaves the padding unset. NULL where it would take too much. There
// must be a place of the type, for values to come from.
static const char *set_one_by_one(writer *w, const char *name, const sp_c_type *type) {
    const root made = {name, .type = type, .spots = sp_c_spots_of(w->arena, type)};
    const char *text = "";
    if (made.spots.count > MOST_SET_ONE_BY_ONE)
        return NULL;
    for (const sp_c_spot *spot = made.spots.at; spot < made.spots.at + made.spots.count; spot++) {
        if (spot->in_union || sp_c_is_string(spot->type))
            return NULL;
        place to = {&made, spot};
        if (!sp_cg_is_scalar(spot))
            continue;
        const char *value = sp_cg_value(w, to);
        text = TEXT("%s\t%s = %s;", text, sp_cg_exact_name(w, to), value);
    }
    return text;
}

// What follows the declarator, to the end of the line.
static const char *first_value(writer *w, const char *name, const sp_c_type *type) {
    place from = sp_cg_pick(w, (wish){.type = type});
    bool has_variant = type->traits & SP_C_HAS_VARIANT;
    const char *size = sp_cg_size(w, type),
               *steps = from.spot && chance(w, 20) ? set_one_by_one(w, name, type) : NULL;
    if (steps)
        return TEXT(";%s", steps);
    if (from.spot && chance(w, has_variant ? 85 : 50)) {
        if (type->name && (!from.spot->has_bytes || chance(w, 85)))
            return TEXT(" = %s;", sp_cg_name(w, from));
        return TEXT(";\t__builtin_memcpy(&%s, %s, %s);", name, sp_cg_address(w, from), size);
    }
    if (has_variant || chance(w, 15))
        return TEXT(";\t__builtin_memset(&%s, 0, %s);", name, size);
    return TEXT(" = %s;", chance(w, 40) && type->kind > SP_C_COMPLEX
                              ? "{}"
                              : sp_cg_initializer(w, type, chance(w, 50)));
}

static const root *allocated(writer *w, const sp_c_type *type) {
    const char *name = sp_cg_fresh(w, "t"), *size = sp_cg_size(w, type);
    const char *declarator = sp_c_declarator(w->arena, sp_c_pointee(type), TEXT("*%s", name));
    const char *check = TEXT("if (!%s) __builtin_abort();", name);
    if (chance(w, 50))
        LINE("%s = __builtin_calloc(1, %s);\t%s", declarator, size, check);
    else
        LINE("%s = __builtin_malloc(%s);\t%s\t__builtin_memset(%s, 0, %s);", declarator, size,
             check, name, size);
    return sp_cg_add_root(w, (root){type->name ? TEXT("*%s", name) : name, NULL, type,
                                    sp_cg_fresh_object(w), NEW_ROOT_WEIGHT, .is_local = true,
                                    .ending = TEXT("__builtin_free(%s);", name)});
}

const root *sp_cg_local(writer *w, const sp_c_type *type) {
    if (chance(w, 6))
        return allocated(w, type);
    const char *name = sp_cg_fresh(w, "u"), *rest = first_value(w, name, type);
    LINE("%s%s", sp_c_declarator(w->arena, type, name), rest);
    return sp_cg_add_root(
        w, (root){name, NULL, type, sp_cg_fresh_object(w), NEW_ROOT_WEIGHT, .is_local = true});
}

bool sp_cg_can_be_passed(const sp_c_spot *spot) {
    return spot->has_pointer && sp_c_pointee(spot->type)->name;
}

// The same elements under other indices: negative ones, or ones that are known only by their gaps.
static void shifted_array(writer *w, place array) {
    const sp_c_type *type = array.spot->type;
    root made = {sp_cg_fresh(w, "t"), NULL, type, array.root->objects, .weight = NEW_ROOT_WEIGHT};
    const char *address = sp_cg_address(w, array);
    uint32_t start = 1 + below(w, type->count - 1);
    if (type->count > SP_C_MOST_I + 1 && !sp_c_is_string(type) && chance(w, 60)) {
        made.type = sp_c_array_of(w->arena, type->element, type->count - SP_C_MOST_I);
        made.name = *address == '*' ? TEXT("(%s)", address) : address;
        made.shift = " + i";
    } else {
        LINE("%s *%s = %s + %u;", type->element->name, made.name, address, start);
        made.shift = TEXT(" - %u", start);
    }
    sp_cg_add_root(w, made);
}

static void declare_carrier(writer *w, const char *type, const char *name, const char *one,
                            const char *other) {
    switch (below(w, 8)) {
    case 0:
        LINE("%s *%s_of[] = {%s, %s}, *%s = %s_of[d];", type, name, one, other, name, name);
        break;
    case 1:
        LINE(
            "struct { int tag; %s *to; } %s_box = {1, %s}, %s_copy = %s_box;\t%s *%s = %s_copy.to;",
            type, name, one, name, name, type, name, name);
        break;
    case 2:
        LINE("%s *%s;\t__builtin_memcpy(&%s, &(void *){%s}, sizeof %s);", type, name, name, one,
             name);
        break;
    case 3:
        LINE("%s *%s = (void *)(d ? (u64)%s : (u64)%s);", type, name, one, other);
        break;
    case 4:
        LINE("%s *%s = keep(%s);", type, name, one);
        break;
    default:
        LINE("%s *%s = %s ? %s : %s;", type, name, sp_cg_condition(w), one, other);
    }
}

void sp_cg_carrier(writer *w) {
    place one = sp_cg_pick(w, (wish){sp_cg_can_be_passed, .is_written = true});
    if (!one.spot)
        return;
    const sp_c_type *type = one.spot->type;
    if (type->kind == SP_C_ARRAY && type->count > 1 && chance(w, 60)) {
        shifted_array(w, one);
        return;
    }
    place other = sp_cg_twin(w, one, true);
    other = other.spot->has_pointer ? other : one;
    const char *name = sp_cg_fresh(w, "t"), *address = sp_cg_address(w, one);
    declare_carrier(w, sp_c_pointee(type)->name, name, address, sp_cg_address(w, other));
    sp_cg_add_root(w, (root){type->name ? TEXT("*%s", name) : name, NULL, type,
                             one.root->objects | other.root->objects, .weight = NEW_ROOT_WEIGHT});
}

// What scalar replacement matches: aggregates that pass through locals, and are changed on the way.
void sp_cg_copy_chain(writer *w) {
    scope outer = w->scope;
    uint32_t detours = w->detours;
    w->detours /= 4;
    for (uint32_t left = chance(w, 65) ? 1 : 2; left; left--) {
        place like = sp_cg_pick(w, (wish){.fits = sp_cg_is_aggregate});
        sp_cg_local(w, like.spot && chance(w, 40) ? like.spot->type : w->type);
        for (uint32_t accesses = below(w, 4); accesses; accesses--)
            sp_cg_access(w);
        sp_cg_noise(w);
    }
    if (chance(w, 20))
        sp_cg_branches(w);
    sp_cg_close(w, outer, NULL);
    w->detours = detours;
}
