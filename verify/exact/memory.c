// Memory as a graph of changes. A byte is read by walking back from a state until a change
// certainly covers it, so only the bytes that someone looks at become terms.
//
// The plain encoding puts each run of changes of fixed length into one array of the solver's, and
// leaves finding the byte to its theory of arrays.
#include "verify/exact/encoder.h"

enum {
    BYTE = 8,
    LONGEST_IN_ARRAY = 128,
    // An array's element: a bit that says it is present, then the byte's fields.
    PACKED_BITS = 1 + 3 * BYTE + SP_PROVENANCE_BITS + SP_PART_BITS,
};

static sp_sym_byte choose(sp_encoder *x, sp_term condition, sp_sym_byte a, sp_sym_byte b) {
    return sp_sym_choose_byte(&x->sides[SP_X_BEFORE].symbolic, condition, a, b);
}

// Picks by the low bits of the distance, as the range has been tested already.
static sp_sym_byte stored_byte(sp_encoder *x, sp_x_memory store, sp_term address) {
    sp_terms *t = x->t;
    uint32_t length = (uint32_t)store->length->value;
    sp_term distance = sp_t_sub(t, address, store->to.address);
    if (length == 1 || sp_t_is_const(distance))
        return store->bytes[length == 1 ? 0 : distance->value];
    uint32_t bits = 32 - (uint32_t)__builtin_clz(length - 1);
    sp_term root = sp_x_root(distance), low = sp_t_extract(t, root, 0, bits);
    sp_u128 offset = sp_t_sub(t, distance, root)->value;
    sp_sym_byte byte = store->bytes[0];
    for (uint32_t i = 1; i < length; i++)
        byte = choose(x, sp_t_eq(t, low, sp_t_const(t, bits, i - offset)), store->bytes[i], byte);
    return byte;
}

static sp_sym_byte new_byte(sp_encoder *x, sp_x_memory change, sp_term address) {
    if (change->kind == SP_X_STORE)
        return stored_byte(x, change, address);
    if (change->kind != SP_X_COPY)
        return *change->bytes;
    sp_term distance = sp_t_sub(x->t, address, change->to.address);
    return sp_x_read(
        x, change->source,
        (sp_x_place){change->from.object, sp_t_add(x->t, change->from.address, distance)});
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
    if (change->kind > SP_X_COPY || !sp_t_is_true(change->guard) ||
        !sp_t_is_const(change->length) || change->length->value > LONGEST_IN_ARRAY)
        return;
    bool continues = change->older && change->older->array;
    sp_term array = continues ? change->older->array
                              : sp_t_array_zero(x->t, SP_OBJECT_BITS + x->width, PACKED_BITS);
    for (uint64_t i = 0; i < change->length->value; i++) {
        sp_x_place place = sp_x_further(x, change->to, i);
        array = sp_t_array_store(x->t, array, index_of(x, place),
                                 pack(x->t, new_byte(x, change, place.address)));
    }
    change->array = array;
    change->under = continues ? change->older->under : change->older;
}

static sp_x_memory keep(sp_encoder *x, const sp_x_change *change) {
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

// Whether the change decides the byte. `byte` is set unless the answer is plainly no.
static sp_term decides(sp_encoder *x, sp_x_memory change, sp_x_place place, sp_sym_byte *byte) {
    sp_terms *t = x->t;
    if (change->array)
        return unpack(t, sp_t_array_select(t, change->array, index_of(x, place)), byte);
    if (change->kind == SP_X_CALL)
        return sp_x_call_writes(x, change->call, place, byte);
    if (change->kind == SP_X_JOIN) {
        *byte = sp_x_read(x, change->older, place);
        return change->guard;
    }
    sp_term covers = change->kind == SP_X_LIFE
                         ? sp_x_same_object(x, change->to.object, place.object)
                         : sp_x_covers(x, change->to, change->length, place);
    if (!change->bytes && change->kind == SP_X_LIFE)
        return sp_x_false(x);
    if (!sp_t_is_false(covers))
        *byte = new_byte(x, change, place.address);
    return sp_t_and(t, change->guard, covers);
}

static sp_x_memory underneath(sp_x_memory change) {
    if (change->array)
        return change->under;
    return change->kind == SP_X_JOIN ? change->source : change->older;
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
    for (; memory; memory = underneath(memory)) {
        sp_x_key key = {memory, place.object, place.address, SP_X_MEMO_BYTE, 0};
        const sp_sym_byte *known = sp_x_recall(x, key);
        if (known)
            return *known;
        if (sp_x_exhausted(x))
            break;
        sp_sym_byte byte = {0};
        sp_term decided = decides(x, memory, place, &byte);
        if (sp_t_is_false(decided))
            continue;
        if (!sp_t_is_true(decided))
            byte = choose(x, decided, byte, sp_x_read(x, underneath(memory), place));
        sp_x_remember(x, key, sp_memdup(&x->t->arena, &byte, sizeof byte));
        return byte;
    }
    return byte_on_entry(x, place);
}
