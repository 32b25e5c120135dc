// Memory as a graph of changes. A byte is read by walking back from a state until a change
// certainly covers it, so only the bytes that someone looks at become terms.
//
// A short change counts as so many writes of one byte. A write whose test has come up already is
// overwritten, and is left out; writes at one root are put in order of address. So two memories
// that differ only in dead or merged stores mostly give the very same term.
//
// The plain encoding does none of this. It puts each run of short changes into one array of the
// solver's, and leaves finding the byte to its theory of arrays.
#include "verify/exact/encoder.h"

enum {
    BYTE = 8,
    LONGEST_SHORT_CHANGE = 64,
    // An array's element: a bit that says it is present, then the byte's fields.
    PACKED_BITS = 1 + 3 * BYTE + SP_PROVENANCE_BITS + SP_PART_BITS,
};

// The byte, if the test holds and no newer one does.
typedef struct alternative {
    sp_term test;
    sp_sym_byte byte;
    sp_x_place written; // of a short change; else its object is NULL
} alternative;

typedef struct search {
    sp_encoder *x;
    sp_x_place place;
    sp_arena scratch;
    SP_VEC(alternative) found; // newest first
    sp_map tests;
    bool settled; // the last test is true
} search;

static sp_sym_byte choose(sp_encoder *x, sp_term condition, sp_sym_byte a, sp_sym_byte b) {
    return sp_sym_choose_byte(&x->sides[SP_X_BEFORE].symbolic, condition, a, b);
}

bool sp_x_is_short(sp_x_memory change) {
    return change->kind <= SP_X_COPY && change->length && sp_t_is_const(change->length) &&
           change->length->value <= LONGEST_SHORT_CHANGE;
}

static sp_sym_byte nth_byte(sp_encoder *x, sp_x_memory change, uint64_t index) {
    if (change->kind == SP_X_COPY)
        return sp_x_read(x, change->source, sp_x_further(x, change->from, index));
    return change->bytes[change->kind == SP_X_STORE ? index : 0];
}

static sp_term pack(sp_terms *t, sp_sym_byte byte) {
    sp_term fields[] = {byte.data, byte.undef, byte.poison, byte.provenance, byte.part};
    sp_term packed = sp_t_const(t, 1, 1);
    for (size_t i = 0; i < SP_COUNT_OF(fields); i++)
        packed = sp_t_concat(t, fields[i], packed);
    return packed;
}

static sp_term unpack(sp_terms *t, sp_term packed, sp_sym_byte *byte) {
    *byte = (sp_sym_byte){sp_t_extract(t, packed, 1, BYTE), sp_t_extract(t, packed, 1 + BYTE, BYTE),
                          sp_t_extract(t, packed, 1 + 2 * BYTE, BYTE),
                          sp_t_extract(t, packed, 1 + 3 * BYTE, SP_PROVENANCE_BITS),
                          sp_t_extract(t, packed, PACKED_BITS - SP_PART_BITS, SP_PART_BITS)};
    return sp_t_nonzero(t, sp_t_extract(t, packed, 0, 1));
}

static sp_term index_of(sp_encoder *x, sp_x_place place) {
    return sp_t_concat(x->t, place.object, place.address);
}

static void put_in_array(sp_encoder *x, sp_x_change *change) {
    if (!sp_x_is_short(change) || !sp_t_is_true(change->guard))
        return;
    bool continues = change->older && change->older->array;
    sp_term array = continues ? change->older->array
                              : sp_t_array_zero(x->t, SP_OBJECT_BITS + x->width, PACKED_BITS);
    for (uint64_t i = 0; i < change->length->value; i++)
        array = sp_t_array_store(x->t, array, index_of(x, sp_x_further(x, change->to, i)),
                                 pack(x->t, nth_byte(x, change, i)));
    change->array = array;
    change->under = continues ? change->older->under : change->older;
}

static sp_x_memory keep(sp_encoder *x, sp_x_change *change) {
    change->has_joins = change->kind == SP_X_JOIN || (change->older && change->older->has_joins);
    x->changes++;
    return sp_memdup(&x->t->arena, change, sizeof *change);
}

void sp_x_change_memory(sp_x_side *side, sp_x_change change) {
    sp_encoder *x = side->x;
    if (!change.guard)
        change.guard = sp_x_true(x);
    if (sp_t_is_false(change.guard) || (change.length && sp_t_is_false(change.length)))
        return;
    change.older = side->now.memory;
    if (x->options->arrays)
        put_in_array(x, &change);
    side->now.memory = keep(x, &change);
}

sp_x_memory sp_x_join_memory(sp_encoder *x, sp_term guard, sp_x_memory then,
                             sp_x_memory otherwise) {
    if (then == otherwise)
        return then;
    return keep(
        x, &(sp_x_change){.kind = SP_X_JOIN, .guard = guard, .older = then, .source = otherwise});
}

static bool is_new_test(search *s, sp_term test) {
    if (s->settled || sp_t_is_false(test))
        return false;
    void **seen = sp_map_slot(&s->scratch, &s->tests, &test->id, sizeof test->id);
    bool is_new = !*seen;
    *seen = s;
    return is_new;
}

// Writes at one root are apart, so their order is free.
static bool belongs_before(sp_x_place a, sp_x_place b) {
    return a.object && a.object == b.object && sp_x_root(a.address) == sp_x_root(b.address) &&
           sp_x_offset(a.address) < sp_x_offset(b.address);
}

static void add(search *s, alternative found) {
    SP_PUSH(&s->scratch, s->found, found);
    s->settled = sp_t_is_true(found.test);
    uint32_t at = s->found.count - 1;
    for (; !s->settled && at && belongs_before(found.written, s->found.at[at - 1].written); at--)
        s->found.at[at] = s->found.at[at - 1];
    s->found.at[at] = found;
}

static void look_at_bytes(search *s, sp_x_memory change) {
    sp_encoder *x = s->x;
    if (sp_t_is_false(sp_x_covers(x, change->to, change->length, s->place)))
        return;
    for (uint64_t i = 0; i < change->length->value; i++) {
        sp_x_place written = sp_x_further(x, change->to, i);
        sp_term test =
            sp_t_and(x->t, change->guard, sp_x_covers(x, written, sp_x_word(x, 1), s->place));
        if (is_new_test(s, test))
            add(s, (alternative){test, nth_byte(x, change, i), written});
    }
}

static void look_at_range(search *s, sp_x_memory change) {
    sp_encoder *x = s->x;
    sp_term covers = change->kind == SP_X_LIFE
                         ? sp_x_same_object(x, change->to.object, s->place.object)
                         : sp_x_covers(x, change->to, change->length, s->place);
    sp_term test = sp_t_and(x->t, change->guard, covers);
    if (change->kind != SP_X_COPY) {
        if (change->bytes && is_new_test(s, test))
            add(s, (alternative){.test = test, .byte = *change->bytes});
    } else if (is_new_test(s, test)) {
        sp_term source =
            sp_x_carried(x, s->place.address, change->to.address, change->from.address);
        add(s, (alternative){
                   .test = test,
                   .byte = sp_x_read(x, change->source, sp_x_at(change->from.object, source))});
    }
}

static void look_at(search *s, sp_x_memory change) {
    sp_encoder *x = s->x;
    alternative found = {.test = sp_x_false(x)};
    if (change->array) {
        sp_term element = sp_t_array_select(x->t, change->array, index_of(x, s->place));
        found.test = unpack(x->t, element, &found.byte);
    } else if (change->kind == SP_X_JOIN) {
        found.test = sp_x_true(x);
        found.byte = sp_x_read(x, change->older, s->place);
        found.byte = choose(x, change->guard, found.byte, sp_x_read(x, change->source, s->place));
    } else if (change->kind == SP_X_CALL) {
        found.test = sp_x_call_writes(x, change->call, s->place, &found.byte);
    } else if (sp_x_is_short(change) ? !s->place.untouched : change->kind == SP_X_STORE) {
        look_at_bytes(s, change);
    } else if (!sp_x_is_short(change)) {
        look_at_range(s, change);
    }
    if (!sp_t_is_false(found.test))
        add(s, found);
}

static sp_sym_byte byte_on_entry(sp_encoder *x, sp_x_place place) {
    sp_term unborn = sp_t_or(x->t, sp_x_is_kind(x, place.object, SP_X_LOCAL),
                             sp_x_is_kind(x, place.object, SP_X_HEAP));
    if (sp_t_is_true(unborn))
        return sp_sym_undef_byte(&x->sides[SP_X_BEFORE].symbolic);
    return sp_x_initial_byte(x, place);
}

sp_sym_byte sp_x_read(sp_encoder *x, sp_x_memory memory, sp_x_place place) {
    // A write to a constant is undefined, which is checked where it happens.
    if (sp_x_global_of(x, place.object) && sp_t_is_true(sp_x_read_only(x, place.object)))
        memory = NULL;
    sp_x_key key = {memory, place.object, place.address, SP_X_MEMO_BYTE, place.untouched};
    const sp_sym_byte *known = sp_x_recall(x, key);
    if (known)
        return *known;
    search s = {.x = x, .place = place};
    for (; memory && !s.settled && !sp_x_exhausted(x);
         memory = memory->array ? memory->under : memory->older)
        look_at(&s, memory);
    sp_sym_byte byte = s.settled ? s.found.at[--s.found.count].byte : byte_on_entry(x, place);
    for (uint32_t i = s.found.count; i--;)
        byte = choose(x, s.found.at[i].test, s.found.at[i].byte, byte);
    sp_arena_free(&s.scratch);
    sp_x_remember(x, key, sp_memdup(&x->t->arena, &byte, sizeof byte));
    return byte;
}
