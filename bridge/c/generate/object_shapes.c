// New roots: locals, allocated objects, and pointers that reach an object by some way round.
#include "bridge/c/generate/writer.h"

enum { NEW_ROOT_WEIGHT = 16, MOST_SPOTS_SET = 14 };

static const char *settings(writer *w, place to);

static const char *settings_by_case(writer *w, place to) {
    const sp_c_spot *unless = to.spot + 1;
    sp_c_when known = w->scope.when;
    w->scope.when = SP_C_IF_C;
    const char *one = settings(w, (place){to.root, unless + unless->inner + 1});
    w->scope.when = SP_C_UNLESS_C;
    const char *other = settings(w, (place){to.root, unless});
    w->scope.when = known;
    return TEXT("\tif (c) {%s\t} else {%s\t}", one, other);
}

// Stores that give an unset place its value piece by piece. Unlike an initializer, they leave its
// padding unset. There must be another place of its type, for values to come from.
static const char *settings(writer *w, place to) {
    const sp_c_type *type = to.spot->type;
    if (type->kind == SP_C_VARIANT)
        return settings_by_case(w, to);
    if (sp_cg_is_scalar(to.spot) || type->kind == SP_C_UNION ||
        (to.spot->up && type->name && chance(w, 45))) {
        const char *value = sp_cg_value(w, to);
        return TEXT("\t%s = %s;", sp_cg_exact_name(w, to), value);
    }
    const char *text =
        sp_c_is_string(type) ? TEXT("\t%s[%u] = 0;", sp_cg_exact_name(w, to), type->count - 1) : "";
    for (const sp_c_spot *inner = to.spot + 1; inner <= to.spot + to.spot->inner;
         inner += inner->inner + 1)
        text = TEXT("%s%s", text, settings(w, (place){to.root, inner}));
    return text;
}

// What follows the declarator, to the end of the line.
static const char *first_value(writer *w, const char *name, const sp_c_type *type) {
    place from = sp_cg_pick(w, (wish){.type = type});
    bool has_variant = type->traits & SP_C_HAS_VARIANT;
    const char *size = sp_cg_size(w, type);
    const root made = {name, .type = type, .spots = sp_c_spots_of(w->arena, type)};
    if (from.spot && made.spots.count <= MOST_SPOTS_SET && chance(w, has_variant ? 60 : 15))
        return TEXT(";%s", settings(w, (place){&made, made.spots.at}));
    if (from.spot && chance(w, has_variant ? 85 : 50)) {
        if (type->name && (!from.spot->has_bytes || chance(w, 85)))
            return TEXT(" = %s;", sp_cg_name(w, from));
        return TEXT(";\t__builtin_memcpy(&%s, %s, %s);", name, sp_cg_address(w, from), size);
    }
    if (has_variant || chance(w, 15))
        return TEXT(";\t__builtin_memset(&%s, 0, %s);", name, size);
    return TEXT(" = %s;", chance(w, 40) && type->kind > SP_C_COMPLEX
                              ? "{}"
                              : sp_cg_long_initializer(w, type, chance(w, 50)));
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
    sp_c_spots spots = sp_c_spots_of(w->arena, type);
    const sp_c_spot *piece = &spots.at[below(w, spots.count)];
    while (piece->up && piece->type->kind < SP_C_STRUCT)
        piece -= piece->up;
    if (piece->up &&
        chance(w, type->traits & SP_C_HAS_VARIANT ? 70 : 20)) // which it may be made from
        sp_cg_local(w, piece->type);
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
    switch (below(w, 11)) {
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
    case 5:
        LINE("%s *%s = %s(%s, %s, d);", type, name,
             sp_cg_define(w, "void *", "void *a, void *b, _Bool d", "\treturn d ? a : b;\t}"), one,
             other);
        break;
    case 6:
        LINE("void *%s_slot;\t%s(&%s_slot, %s);\t%s *%s = %s_slot;", name,
             sp_cg_define(w, "void ", "void **to, void *a", "\t*to = a;\t}"), name, one, type, name,
             name);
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
