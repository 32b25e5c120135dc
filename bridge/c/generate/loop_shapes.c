// Loops that store to one place in every turn, and loops that clear, copy or search an array.
#include "bridge/c/generate/writer.h"

// The compiler unrolls a loop whose few turns it can count, so most bounds are `n`.
scope sp_cg_open_loop(writer *w, uint32_t count) {
    const char *name = sp_cg_fresh(w, "j"), *bound;
    uint32_t turns = count ? count : SP_C_MOST_N + 2 * below(w, 2);
    turns -= turns > SP_C_MOST_N + 1 ? below(w, 3) : 0;
    if (chance(w, 15))
        bound = TEXT("%u", turns);
    else if (turns < SP_C_MOST_N)
        bound = turns == 3 ? "i" : TEXT("d + %u", turns - 1);
    else if (turns >= 2 * SP_C_MOST_N && chance(w, 50))
        bound = TEXT("%u * n", turns / SP_C_MOST_N);
    else
        bound = turns == SP_C_MOST_N ? "n" : TEXT("n + %u", turns - SP_C_MOST_N);
    const char *type = chance(w, 65) ? "int" : ONE_OF("long", "short", "__int128");
    scope outer = sp_cg_open(
        w, chance(w, 70)
               ? TEXT("for (%s %s = 0; %s < %s; %s++) {", type, name, name, bound, name)
               : TEXT("for (%s %s = %s - 1; %s >= 0; %s--) {", type, name, bound, name, name));
    w->scope.counters[1] = w->scope.counters[0];
    w->scope.counters[0] = (counter){name, turns - 1};
    return outer;
}

// A jump into its middle makes the loop irreducible.
static void loop_with_two_entries(writer *w) {
    const char *name = sp_cg_fresh(w, "j"), *label = sp_cg_fresh(w, "inside");
    scope outer = sp_cg_open(
        w, TEXT("int %s = 0;\tif (d) goto %s;\tfor (; %s < n; %s++) {", name, label, name, name));
    w->scope.counters[1] = w->scope.counters[0];
    w->scope.counters[0] = (counter){name, SP_C_MOST_N - 1};
    scope first_half = w->scope;
    sp_cg_access(w);
    sp_cg_close(w, first_half, TEXT("%s:;", label));
    sp_cg_access(w);
    sp_cg_close(w, outer, "}");
}

static void invariant_accesses(writer *w) {
    scope outer = sp_cg_open_loop(w, 0);
    for (uint32_t left = 1 + below(w, 3); left; left--) {
        bool is_guarded = chance(w, 30);
        scope loop = is_guarded ? sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w))) : w->scope;
        if (chance(w, 65))
            sp_cg_store(w, sp_cg_pick(w, (wish){sp_cg_is_scalar, .is_written = true}));
        else
            sp_cg_access(w);
        if (is_guarded)
            sp_cg_close(w, loop, "}");
        sp_cg_noise(w);
    }
    sp_cg_close(w, outer, "}");
}

void sp_cg_invariant_loop(writer *w) {
    if (chance(w, 30))
        sp_cg_write(w);
    if (chance(w, 12))
        loop_with_two_entries(w);
    else
        invariant_accesses(w);
    if (chance(w, 40))
        sp_cg_access(w);
}

static bool is_long_array(const sp_c_spot *spot) {
    return spot->type->kind == SP_C_ARRAY && sp_c_usable_count(spot->type) > 1;
}

static const char *swept(writer *w, place array) {
    uint32_t count = sp_c_usable_count(array.spot->type);
    return sp_cg_element(w, array, sp_cg_index(w, count, below(w, count)));
}

// What becomes a call of memset, memcpy or memmove, if the compiler can tell how the two overlap.
static void fill_or_copy(writer *w, place array) {
    const sp_c_type *type = array.spot->type;
    place other = sp_cg_pick(w, (wish){.type = type, .apart_from = array});
    uint32_t shift = sp_c_usable_count(type) > SP_C_MOST_N ? below(w, 2) : 0;
    scope outer = sp_cg_open_loop(w, sp_c_usable_count(type) - shift);
    const char *name = w->scope.counters[0].name, *shifted = shift ? TEXT("%s + 1", name) : name;
    bool is_forward = chance(w, 50);
    const char *to = sp_cg_element(w, array, is_forward ? name : shifted);
    if (sp_cg_is_scalar(array.spot + 1) && chance(w, 45))
        LINE("%s = %s;", to,
             type->element->size == 1 ? sp_cg_word(w) : ONE_OF("0", "0", "-1", "-0.0"));
    else
        LINE("%s = %s;", to,
             sp_cg_element(w, other.spot && chance(w, 70) ? other : array,
                           is_forward ? shifted : name));
    sp_cg_noise(w);
    if (chance(w, 20))
        sp_cg_access(w);
    sp_cg_close(w, outer, "}");
}

static void sweep_step(writer *w, place array) {
    const sp_c_type *element = array.spot->type->element;
    place first = {array.root, array.spot + 1};
    uint32_t variation = w->variation;
    if (!element->name || (first.spot->inner && chance(w, 30))) {
        place inner = {array.root, first.spot + 1 + below(w, first.spot->inner)};
        w->variation = 95;
        sp_cg_store(w, sp_cg_is_usable(w, inner.spot) ? inner : first);
        w->variation = variation;
        return;
    }
    const char *to = swept(w, array);
    if (chance(w, 15)) // one side stands still
        LINE("%s = %s;", sp_cg_name(w, sp_cg_twin(w, first, true)), to);
    else if (chance(w, 55))
        LINE("%s = %s;", to, swept(w, chance(w, 25) ? array : sp_cg_twin(w, array, false)));
    else if (sp_cg_is_scalar(first.spot) && chance(w, 50))
        LINE("%s = %s;", to, ONE_OF("0", "0", "-1"));
    else
        LINE("%s = %s;", to, sp_cg_value(w, first));
}

// The line puts the value that it looks for at the end, so the search stops.
static void search(writer *w, place array) {
    const char *name = sp_cg_fresh(w, "j"), *wanted = ONE_OF("0", "0", "1");
    uint32_t variation = w->variation;
    w->variation = 0;
    const char *last = sp_cg_element(w, array, TEXT("%u", sp_c_usable_count(array.spot->type) - 1));
    const char *each = sp_cg_element(w, array, name);
    w->variation = variation;
    LINE("%s = %s;\t%s %s = 0;\twhile (%s != %s) %s++;", last, wanted, ONE_OF("int", "u64"), name,
         each, wanted, name);
    sp_cg_use(w, name);
}

// Its pointer is a root, and so nothing in the loop changes that.
static void walk(writer *w, place array) {
    const sp_c_type *type = array.spot->type;
    const char *name = sp_cg_fresh(w, "t"), *start = sp_cg_address(w, array);
    uint32_t count = sp_c_usable_count(type);
    const char *bound =
        count < SP_C_MOST_N ? TEXT("%u", count) : TEXT("n + %u", count - SP_C_MOST_N);
    scope outer = sp_cg_open(w, TEXT("for (%s *%s = %s; %s < %s + (%s); %s++) {",
                                     type->element->name, name, start, name, start, bound, name));
    const root *each = sp_cg_add_root(
        w, (root){TEXT("*%s", name), NULL, type->element, array.root->objects, .weight = 16});
    sp_cg_store(w, sp_cg_pick(w, (wish){.in = each}));
    if (chance(w, 40))
        sp_cg_access(w);
    sp_cg_close(w, outer, "}");
}

static void several_steps(writer *w, place array) {
    scope outer = sp_cg_open_loop(w, sp_c_usable_count(array.spot->type));
    for (uint32_t left = 1 + below(w, 3); left; left--) {
        sweep_step(w, array);
        sp_cg_noise(w);
        array = sp_cg_pick(w, (wish){is_long_array, .is_written = true});
    }
    sp_cg_close(w, outer, "}");
}

void sp_cg_sweep(writer *w) {
    place array = sp_cg_pick(w, (wish){is_long_array, .is_written = true});
    if (!array.spot) {
        invariant_accesses(w);
        return;
    }
    bool is_nested = chance(w, 20);
    scope outer = is_nested ? sp_cg_open_loop(w, 2 + below(w, 3)) : w->scope;
    if (is_nested && chance(w, 60))
        sweep_step(w, array);
    uint32_t form = below(w, 12);
    if (form == 0 && sp_cg_is_integer(array.spot + 1))
        search(w, array);
    else if (form == 1 && sp_cg_can_be_passed(array.spot))
        walk(w, array);
    else if (form < 8 && array.spot->type->element->name)
        fill_or_copy(w, array);
    else
        several_steps(w, array);
    if (is_nested)
        sp_cg_close(w, outer, "}");
    if (chance(w, 30))
        sp_cg_access(w);
}
