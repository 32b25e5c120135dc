// Random structs and unions. Each draws its members from just a few sorts, so that neighbours are
// often alike.
#include "bridge/c/generate/writer.h"

enum { MOST_MEMBERS = 7 };

static const sp_c_type *integer_of(writer *w, uint32_t size) {
    return sp_c_basic_type(size == 1   ? ONE_OF("unsigned char", "unsigned char", "signed char")
                           : size == 2 ? ONE_OF("unsigned short", "short")
                           : size == 4 ? ONE_OF("unsigned", "int")
                           : size == 8 ? ONE_OF("unsigned long", "long", "long long")
                                       : ONE_OF("u128", "__int128"));
}

const sp_c_type *sp_cg_any_integer(writer *w) {
    static const uint32_t sizes[] = {1, 1, 1, 1, 1, 2, 2, 2, 4, 4, 4, 4, 8, 8, 8, 16};
    return integer_of(w, sizes[below(w, SP_COUNT_OF(sizes))]);
}

static const sp_c_type *any_scalar(writer *w) {
    return chance(w, 82) ? sp_cg_any_integer(w)
                         : sp_c_basic_type(ONE_OF("_Bool", "_Bool", "float", "double"));
}

static const sp_c_type *any_complex(writer *w) {
    return sp_c_basic_type(ONE_OF("_Complex int", "_Complex float", "_Complex double"));
}

static sp_c_type *new_record(writer *w, sp_c_kind kind) {
    sp_c_type *made = SP_NEW(w->arena, sp_c_type);
    const char *stem = kind == SP_C_STRUCT  ? "struct S"
                       : kind == SP_C_UNION ? "union U"
                                            : "union V";
    *made = (sp_c_type){TEXT("%s$", sp_cg_fresh(w, stem)), .kind = kind};
    return made;
}

static const sp_c_type *finished(writer *w, const sp_c_type *type) {
    SP_PUSH(w->arena, w->records, (record){type, type->kind == SP_C_VARIANT});
    return type;
}

static void add(writer *w, sp_c_type *to, const sp_c_type *type, uint32_t width) {
    sp_c_add_member(w->arena, to,
                    (sp_c_member){TEXT("m%u", to->members.count), type, .width = width});
}

void sp_cg_pin(writer *w, const sp_c_type *type) {
    for (uint32_t i = 0; i < w->records.count; i++)
        w->records.at[i].is_pinned |= w->records.at[i].type == type;
    for (uint32_t i = 0; i < type->members.count; i++)
        sp_cg_pin(w, type->members.at[i].type);
    if (type->element)
        sp_cg_pin(w, type->element);
}

static void add_fields(writer *w, sp_c_type *to) {
    const sp_c_type *base = integer_of(w, 1U << below(w, 5));
    uint32_t most = chance(w, 35) ? 8 : 8 * base->size;
    for (uint32_t left = 1 + below(w, 4); left--;) {
        uint32_t width = 1 + below(w, most);
        if (chance(w, left ? 15 : 50)) // ends with a byte
            width = width - 1 - (to->end + width - 1) % 8 + 8;
        width -= width > 8 * base->size ? 8 : 0;
        if (chance(w, 5))
            add(w, to, sp_c_basic_type("_Bool"), 1);
        else if (to->members.count && chance(w, 6))
            sp_c_add_member(w->arena, to, (sp_c_member){NULL, base, .width = width});
        else
            add(w, to, chance(w, 80) ? base : integer_of(w, base->size), width);
    }
}

const sp_c_type *sp_cg_dense_type(writer *w, uint32_t size, bool is_struct) {
    if (!is_struct && (size == 4 || size == 8) && chance(w, 30))
        return sp_c_basic_type(size == 4 ? "float" : "double");
    if (!is_struct)
        return integer_of(w, size);
    sp_c_type *made = new_record(w, SP_C_STRUCT);
    const sp_c_type *base = chance(w, 30) ? integer_of(w, size) : NULL;
    while (made->end < 8 * size) {
        uint32_t left = 8 * size - made->end, piece = size >> below(w, 3);
        while (!base && made->end / 8 % piece)
            piece /= 2;
        if (base)
            add(w, made, base, made->members.count > 3 ? left : 1 + below(w, left));
        else
            add(w, made, sp_cg_dense_type(w, piece, false), 0);
    }
    sp_cg_pin(w, finished(w, made));
    return made;
}

const sp_c_type *sp_cg_row_type(writer *w, uint32_t size) {
    sp_c_type *made = new_record(w, SP_C_STRUCT);
    const sp_c_type *element = integer_of(w, size % 8 ? 4 : 8U >> below(w, 3));
    add(w, made, sp_c_array_of(w->arena, element, size / element->size), 0);
    sp_cg_pin(w, finished(w, made));
    return made;
}

static const sp_c_type *any_pun(writer *w) {
    sp_c_type *made = new_record(w, SP_C_UNION);
    uint32_t size = 4U << below(w, 3);
    for (uint32_t left = 2 + below(w, 2); left; left--) {
        uint32_t piece = size >> below(w, 3), form = below(w, 10);
        const char *several = size == 4   ? "v4qi"
                              : size == 8 ? ONE_OF("v8qi", "v4hi", "_Complex int", "_Complex float")
                                          : ONE_OF("v4si", "v2di", "v4sf", "_Complex double");
        piece = form == 1 ? 1 : piece;
        add(w, made,
            !form      ? sp_c_basic_type(several)
            : form < 6 ? sp_c_array_of(w->arena, sp_cg_dense_type(w, piece, false), size / piece)
                       : sp_cg_dense_type(w, size, form < 8),
            0);
    }
    return finished(w, made);
}

static const sp_c_type *any_struct(writer *w, sort wanted, bool is_inner);

// One case of a tagged union: the tag, and then a little data, often beyond a gap.
static const sp_c_type *tagged_case(writer *w, const sp_c_type *tag) {
    sp_c_type *made = new_record(w, SP_C_STRUCT);
    add(w, made, tag, 0);
    for (uint32_t left = chance(w, 70) ? 1 : 2; left; left--) {
        uint32_t size = 4U << below(w, 2);
        add(w, made, sp_cg_dense_type(w, size, chance(w, 45)), 0);
    }
    return finished(w, made);
}

static const sp_c_type *any_variant(writer *w) {
    sp_c_type *made = new_record(w, SP_C_VARIANT);
    const sp_c_type *tag = chance(w, 45) ? integer_of(w, 1U << below(w, 2)) : NULL;
    w->in_variant = true;
    for (int i = 0; i < 2; i++)
        add(w, made,
            tag             ? tagged_case(w, tag)
            : chance(w, 90) ? any_struct(w, SCALAR, chance(w, 75))
                            : any_scalar(w),
            0);
    w->in_variant = false;
    return finished(w, made);
}

static const sp_c_type *any_row(writer *w, bool is_inner) {
    const sp_c_type *element = chance(w, 25) ? integer_of(w, 1) : any_scalar(w);
    if (!is_inner && chance(w, 3)) // beyond the sizes that passes track
        return sp_c_array_of(w->arena, element, 256 / element->size + below(w, 9));
    return sp_c_array_of(w->arena, element,
                         is_inner ? 1 + below(w, 4) : 3 + below(w, element->size < 4 ? 14 : 6));
}

static const sp_c_type *of_sort(writer *w, sort wanted, bool is_inner) {
    switch (wanted) {
    case ROW:
        return any_row(w, is_inner);
    case STRING:
        return sp_c_array_of(w->arena, sp_c_basic_type("char"), 3 + below(w, is_inner ? 6 : 22));
    case INNER:
        return any_struct(w, SORTS, true);
    case INNER_ROW: {
        const sp_c_type *element = chance(w, 70) ? any_struct(w, SORTS, true) : any_row(w, true);
        return sp_c_array_of(w->arena, element, 2 + below(w, 4));
    }
    case PUN:
        return any_pun(w);
    case VARIANT:
        return any_variant(w);
    case EXOTIC:
        return chance(w, 40)
                   ? any_complex(w)
                   : sp_c_basic_type(ONE_OF("v4qi", "v8qi", "v4hi", "v4si", "v2di", "v4sf"));
    default:
        return chance(w, 4) ? any_complex(w) : any_scalar(w);
    }
}

static sort any_sort(writer *w, bool is_inner) {
    static const sort sorts[] = {SCALAR, SCALAR, SCALAR, SCALAR, FIELDS,    FIELDS, ROW,
                                 ROW,    STRING, INNER,  INNER,  INNER_ROW, PUN,    EXOTIC};
    return sorts[below(w, is_inner ? 8 : SP_COUNT_OF(sorts))];
}

static const sp_c_type *any_struct(writer *w, sort wanted, bool is_inner) {
    sp_c_type *made = new_record(w, SP_C_STRUCT);
    sort sorts[3] = {wanted};
    for (uint32_t i = wanted != SORTS; i < SP_COUNT_OF(sorts); i++)
        sorts[i] = any_sort(w, is_inner);
    made->is_packed = chance(w, 15);
    made->is_reversed = chance(w, 10);
    made->is_reversed &= !w->in_variant;
    for (size_t i = 0; i < SP_COUNT_OF(sorts); i++) // GCC has no unions or vectors in that order
        made->is_reversed &= sorts[i] <= INNER_ROW;
    uint32_t count = is_inner ? 1 + below(w, 3) : 2 + below(w, 4), sure = below(w, count);
    const sp_c_type *last = NULL;
    for (uint32_t i = 0; i < count && (i <= sure || made->members.count < MOST_MEMBERS); i++) {
        sort next = sorts[i == sure ? 0 : below(w, SP_COUNT_OF(sorts))];
        if (next == FIELDS) {
            add_fields(w, made);
            uint32_t letters = chance(w, 15) ? 2 + below(w, 5) : 0; // such as a name among flags
            if (letters)
                add(w, made, sp_c_array_of(w->arena, integer_of(w, 1), letters), 0);
            continue;
        }
        last = last && i != sure && chance(w, 30) ? last : of_sort(w, next, is_inner);
        add(w, made, last, 0);
    }
    return finished(w, made);
}

const sp_c_type *sp_cg_any_type(writer *w, sort wanted) {
    bool stands_alone = wanted == ROW || wanted == STRING || wanted == PUN || wanted == VARIANT;
    if (wanted == INNER_ROW && chance(w, 40)) {
        const sp_c_type *element = any_struct(w, SORTS, true);
        return sp_c_array_of(w->arena, element, 4 + below(w, 3));
    }
    if (stands_alone && chance(w, 15)) { // a mere wrapper
        sp_c_type *made = new_record(w, SP_C_STRUCT);
        add(w, made, of_sort(w, wanted, false), 0);
        return finished(w, made);
    }
    return stands_alone && chance(w, 40) ? of_sort(w, wanted, false) : any_struct(w, wanted, false);
}

static const char *declaration_of(writer *w, const record *of) {
    const sp_c_type *type = of->type;
    const char *name = strchr(type->name, ' ') + 1;
    char gap = of->is_pinned ? '\t' : '\n';
    const char *text = TEXT("@type %s %.*s%s%s%s {", name, (int)(name - type->name), type->name,
                            type->is_packed ? "__attribute__((packed)) " : "",
                            type->is_reversed ? "REVERSED " : "", name);
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sp_c_member *member = &type->members.at[i];
        text = TEXT("%s%c%s%s;", text, gap,
                    sp_c_declarator(w->arena, member->type, member->name ? member->name : ""),
                    member->width ? TEXT(" : %u", member->width) : "");
    }
    return TEXT("%s%c};\n", text, gap);
}

const char *sp_cg_record_declarations(writer *w) {
    const char *text = "";
    for (uint32_t i = 0; i < w->records.count; i++)
        text = TEXT("%s%s", text, declaration_of(w, &w->records.at[i]));
    return text;
}
