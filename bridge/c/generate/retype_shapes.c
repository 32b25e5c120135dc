// Allocated memory that changes its effective type, often with no change to its bits.
//
// A load names the pointer that its store declared, so it cannot outlive that store. It is made
// only for the values of `c` under which no store of another type may have come between. `h` and
// `k` are apart if `c` is 0, and the compiler does not know it.
#include "bridge/c/generate/writer.h"

enum { KINDS = 3, MOST_WITNESSES = 8, UNLESS_C = 1, IF_C = 2, EITHER_WAY = 3 };

typedef struct cell {
    char base;      // 'h' or 'k'
    uint32_t index; // or ANY_INDEX, for `d`
    const sp_c_type *type;
} cell;

enum { ANY_INDEX = 2 };

typedef struct witness {
    cell cell;
    const char *name;
    uint32_t cases; // in which it may be read
} witness;

typedef struct heap {
    const sp_c_type *types[KINDS]; // all of one size
    const char *usual;             // the value of most stores
    witness witnesses[MOST_WITNESSES];
    uint32_t count;
} heap;

static cell any_cell(writer *w, const heap *of) {
    cell made = {.base = chance(w, 55) ? 'h' : 'k'};
    made.index = chance(w, 65) ? 0 : 1 + below(w, 2);
    made.type = of->types[below(w, KINDS)];
    return made;
}

static const char *pointer_to(writer *w, cell at) {
    if (!at.index)
        return TEXT("(%s *)%c", at.type->name, at.base);
    return TEXT("((%s *)%c + %s)", at.type->name, at.base, at.index == ANY_INDEX ? "d" : "1");
}

static const char *value_for(writer *w, const heap *of, const sp_c_type *type) {
    const char *value = chance(w, 70) ? of->usual : ONE_OF("0", "1", "2", "(int)y");
    if (type->kind != SP_C_STRUCT)
        return value;
    if (chance(w, 25))
        return TEXT("(%s)%s", type->name, sp_cg_initializer(w, type, true));
    return TEXT("(%s){%s}", type->name, *value == '0' ? "" : value);
}

static void note_store(heap *in, cell to, uint32_t cases) {
    for (witness *at = in->witnesses; at < in->witnesses + in->count; at++)
        if (at->cell.type != to.type &&
            (at->cell.index == to.index || at->cell.index == ANY_INDEX || to.index == ANY_INDEX))
            at->cases &= ~(cases & (at->cell.base == to.base ? EITHER_WAY : IF_C));
}

static const char *store_text(writer *w, heap *in, cell to, uint32_t cases) {
    note_store(in, to, cases);
    return TEXT("*%s = %s;", pointer_to(w, to), value_for(w, in, to.type));
}

static void witnessed_store(writer *w, heap *in, cell to, const char *value) {
    const char *name = sp_cg_fresh(w, "a");
    note_store(in, to, EITHER_WAY);
    LINE("%s *%s = %s;\t*%s = %s;", to.type->name, name, pointer_to(w, to), name, value);
    if (in->count < MOST_WITNESSES)
        in->witnesses[in->count++] = (witness){to, name, EITHER_WAY};
}

// Under `c` it is mostly of the type that is there, which keeps that readable.
static void store_by_cases(writer *w, heap *in) {
    cell to = any_cell(w, in), other = to;
    other.type = in->types[below(w, KINDS)];
    to.type = chance(w, 70) ? in->witnesses[below(w, in->count)].cell.type : to.type;
    const char *one = store_text(w, in, to, IF_C), *two = store_text(w, in, other, UNLESS_C);
    if (chance(w, 50))
        LINE("if (c) %s\telse %s", one, two);
    else
        LINE("if (!c) %s\telse %s", two, one);
}

// One line clears the memory as a larger type, and then fills the cells that loads may read.
static void recycle(writer *w, heap *in) {
    cell to = in->witnesses[below(w, in->count)].cell;
    const char *wide = sp_cg_row_type(w, to.type->size * (2 + below(w, 3)))->name;
    const char *line = TEXT("*(%s *)%c = (%s){};", wide, to.base, wide);
    for (to.index = 0; to.index < ANY_INDEX; to.index++) {
        note_store(in, to, EITHER_WAY);
        const char *value = to.type->kind == SP_C_STRUCT
                                ? TEXT("(%s)%s", to.type->name, sp_cg_initializer(w, to.type, true))
                                : sp_cg_constant(w, 8 * to.type->size);
        line = TEXT("%s\t*%s = %s;", line, pointer_to(w, to), value);
    }
    sp_cg_line(w, line);
}

static const char *loaded(writer *w, const witness *from) {
    const sp_c_type *type = from->cell.type;
    const char *value = TEXT("*%s", from->name);
    if (type->kind == SP_C_STRUCT) {
        const sp_c_member *member = &type->members.at[below(w, type->members.count)];
        value = sp_c_member_of(w->arena, value, member->name);
        type = member->type;
    }
    return type->kind == SP_C_REAL ? TEXT("(%s > 0)", value) : value;
}

static void load(writer *w, heap *in) {
    const witness *from = &in->witnesses[below(w, in->count)];
    if (from->cases == EITHER_WAY && chance(w, 25)) { // and back, as another type
        cell to = from->cell;
        to.type = in->types[below(w, KINDS)];
        const char *value = sp_cg_hold(w, "long", loaded(w, from));
        witnessed_store(w, in, to,
                        to.type->kind == SP_C_STRUCT ? TEXT("(%s){%s}", to.type->name, value)
                                                     : value);
    } else if (from->cases == EITHER_WAY) {
        sp_cg_use(w, loaded(w, from));
    } else if (from->cases) {
        sp_cg_use(w, TEXT("(%sc ? (u64)%s : 0)", from->cases == IF_C ? "" : "!", loaded(w, from)));
    }
}

static void some_stores(writer *w, heap *in) {
    for (uint32_t left = 1 + below(w, 3); left; left--) {
        if (chance(w, 25))
            store_by_cases(w, in);
        else
            sp_cg_line(w, store_text(w, in, any_cell(w, in), EITHER_WAY));
    }
}

static void stores_of_helper(writer *w) {
    if (chance(w, 50))
        recycle(w, w->heap);
    else
        some_stores(w, w->heap);
}

static void step(writer *w, heap *in) {
    uint32_t form = below(w, 12);
    cell to = any_cell(w, in);
    if (form < 2) {
        witnessed_store(w, in, to, value_for(w, in, to.type));
    } else if (form < 5) {
        store_by_cases(w, in);
    } else if (form == 5) {
        scope outer = sp_cg_open_loop(w, 0);
        some_stores(w, in);
        sp_cg_close(w, outer, "}");
    } else if (form < 8) {
        w->heap = in;
        sp_cg_outline(w, stores_of_helper);
        w->heap = NULL;
    } else if (form == 8) {
        recycle(w, in);
    } else if (form == 9) {
        sp_cg_line(w, store_text(w, in, to, EITHER_WAY));
    } else {
        load(w, in);
    }
}

void sp_cg_retyping(writer *w) {
    heap made = {.usual = ONE_OF("0", "0", "1", "x")};
    uint32_t size = chance(w, 70) ? 8 : 4;
    bool are_twins = size == 8 && chance(w, 50); // which differ in nothing but their alias sets
    for (uint32_t i = 0; i < KINDS; i++)
        made.types[i] = are_twins && i < 2 ? sp_c_basic_type(i ? "long" : "long long")
                                           : sp_cg_dense_type(w, size, chance(w, 50));
    cell first = any_cell(w, &made);
    witnessed_store(
        w, &made, first,
        chance(w, 50) || first.type->kind == SP_C_STRUCT ? value_for(w, &made, first.type) : "7");
    for (uint32_t left = 1 + below(w, 4); left; left--)
        step(w, &made);
    for (uint32_t left = 1 + below(w, 2); left; left--)
        load(w, &made);
}
