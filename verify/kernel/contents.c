// Bytes as terms. One that a walk could not trace is an unknown function of the memory and its
// place, whose definition the solver gets only when it is asked about that byte.
#include "verify/kernel/kernel.h"

enum { LONGEST_TABLE = 256 };

typedef struct lazy_byte {
    const record *memory;
    const origins *origins;
} lazy_byte;

static bool same_byte(const sp_sym_byte *a, const sp_sym_byte *b) {
    return a->data == b->data && a->undef == b->undef && a->poison == b->poison &&
           a->provenance == b->provenance && a->part == b->part;
}

bool sp_k_same_content(content a, content b) {
    int64_t distance = 0;
    if (a.kind != b.kind || a.kind == FILLED)
        return a.kind == b.kind && same_byte(a.byte, b.byte);
    if (a.kind == IN_MEMORY)
        return a.memory == b.memory && a.from.object == b.from.object && a.from.origins->count &&
               (a.from.address ? sp_k_distance(a.from, b.from, &distance)
                               : !b.from.address && a.from.origins == b.from.origins) &&
               distance + b.offset == a.offset;
    return a.offset == b.offset &&
           (a.kind == OF_CONSTANT ? a.global == b.global
                                  : a.value == b.value && sp_type_equal(a.type, b.type));
}

static sp_sym_byte lazily(kernel *k, const record *memory, region place) {
    context *c = &k->c;
    sp_term number = sp_t_const(c->t, TOKEN_BITS, memory->number);
    sp_term packed = SP_T_CALL(c->t, "byte", BYTE_BITS, number, place.object, place.address);
    void **found = sp_map_slot(c->arena, &k->lazy_bytes, &packed->id, sizeof packed->id);
    lazy_byte *known =
        *found ? *found
               : (*found = sp_memdup(c->arena, &(lazy_byte){memory, c->none}, sizeof *known));
    known->origins = sp_origins_or(&c->sets, known->origins, place.origins);
    return sp_e_unpack_byte(c, packed);
}

static sp_sym_byte listed_byte(kernel *k, content of, uint64_t index) {
    return of.kind == OF_VALUE ? sp_e_byte_of(&k->c, of.type, of.value, index)
                               : sp_e_constant_byte(&k->c, of.global, index);
}

// The index lies within the content.
sp_sym_byte sp_k_byte(kernel *k, const state *at, content of, sp_term index) {
    context *c = &k->c;
    if (of.kind == FILLED)
        return *of.byte;
    index = sp_t_offset(c->t, index, of.offset);
    if (of.kind == IN_MEMORY) {
        region place = {.origins = of.from.origins,
                        .object = of.from.object,
                        .address = sp_t_add(c->t, of.from.address, index),
                        .length = sp_e_word(c, 1)};
        if (!at)
            return lazily(k, of.memory, place);
        content found = sp_k_read(k, at, of.memory, place, NULL).at->content;
        return sp_k_byte(k, NULL, found, sp_e_word(c, 0));
    }
    uint64_t size = of.kind == OF_VALUE ? of.type->size : of.global->size;
    if (sp_t_is_const(index) && index->value < size)
        return listed_byte(k, of, (uint64_t)index->value);
    // Past the end of a long table it is any byte.
    sp_term any = sp_t_var(c->t, "byte", BYTE_BITS);
    sp_sym_byte byte =
        size && size <= LONGEST_TABLE ? listed_byte(k, of, --size) : sp_e_unpack_byte(c, any);
    for (uint64_t i = 0; i < size && i < LONGEST_TABLE; i++)
        byte = sp_sym_choose_byte(&c->symbolic, sp_t_eq(c->t, index, sp_e_word(c, i)),
                                  listed_byte(k, of, i), byte);
    return byte;
}

sp_term sp_k_define_byte(kernel *k, const state *at, sp_term packed) {
    context *c = &k->c;
    sp_terms *t = c->t;
    const lazy_byte *known = sp_map_get(&k->lazy_bytes, &packed->id, sizeof packed->id);
    const origin *object = known ? sp_e_known_object(c, known->origins) : NULL;
    if (object && object->global && object->global->contents &&
        object->pointer->object == packed->args[1]) {
        sp_term offset = sp_t_sub(t, packed->args[2], object->pointer->bits);
        sp_sym_byte listed =
            sp_k_byte(k, at, (content){.kind = OF_CONSTANT, .global = object->global}, offset);
        return sp_t_implies(t, sp_t_ult(t, offset, object->size),
                            sp_e_packs_byte(c, packed, listed));
    }
    if (!known || !known->memory->link.older ||
        (known->memory->maybe && known->memory->change == TO_ANYTHING &&
         !known->memory->region.length))
        return NULL;
    const record *it = known->memory;
    region place = {
        .origins = known->origins, .object = packed->args[1], .address = packed->args[2]};
    sp_term index =
        it->region.length ? sp_t_sub(t, place.address, it->region.address) : sp_e_word(c, 0);
    sp_term written = it->guard ? it->guard : sp_t_bool(t, !it->is_cell);
    if (it->region.length)
        written = sp_t_and(t, written, sp_t_ult(t, index, it->region.length));
    // A dead local may have the address of a live one.
    if (it->region.object && !it->maybe &&
        (!it->region.length || sp_origins_within(known->origins, c->stack)))
        written = sp_t_and(t, written, sp_t_eq(t, it->region.object, place.object));
    content older = {.kind = IN_MEMORY, .memory = (const record *)it->link.older, .from = place};
    sp_sym_byte old = sp_k_byte(k, at, older, sp_e_word(c, 0));
    sp_term is_old = sp_e_packs_byte(c, packed, old);
    if (!it->maybe)
        return sp_t_ite(t, written,
                        sp_e_packs_byte(c, packed, sp_k_byte(k, at, it->content, index)), is_old);
    // A race leaves a byte less defined, and its end leaves it more so.
    sp_sym_byte now = sp_e_unpack_byte(c, packed);
    if (c->rules->has_vague_inputs && it->change != TO_ANYTHING)
        written = sp_t_and(t, written,
                           it->change == TO_UNDEF ? sp_e_byte_refines(c, now, old)
                                                  : sp_e_byte_refines(c, old, now));
    return sp_t_or(t, written, is_old);
}

// Two live objects have no address in common. But `initializes` is true of one pointer alone.
sp_term sp_k_relate_bytes(kernel *k, sp_term a, sp_term b) {
    const lazy_byte *x = sp_map_get(&k->lazy_bytes, &a->id, sizeof a->id),
                    *y = sp_map_get(&k->lazy_bytes, &b->id, sizeof b->id);
    if (!x || !y || x->memory != y->memory || a->args[1] == b->args[1] ||
        !sp_origins_meet(x->origins, k->c.outer) || !sp_origins_meet(y->origins, k->c.outer) ||
        !sp_e_may_alias(&k->c, x->origins, y->origins) || k->frames[TGT].initialized->count)
        return NULL;
    return sp_t_implies(k->c.t, sp_t_eq(k->c.t, a->args[2], b->args[2]), sp_t_eq(k->c.t, a, b));
}

// Where stores set types, a tag is true of tgt's bytes only if they have src's last writer.
static bool has_types_of_src(kernel *k, const state *at, region bytes, const labels *with) {
    return !k->c.rules->stores_set_types || at->memory[SRC] == at->memory[TGT] ||
           (sp_k_descends(at->memory[SRC], at->memory[TGT]) &&
            sp_k_descends(at->memory[TGT], sp_k_writer(k, at, at->memory[SRC], bytes, with)));
}

// Where src has just accessed the same bytes, its tags tell tgt's read what lies elsewhere too.
static pieces read_pieces(step *s, region from, const labels *with) {
    if (s->frame->side == TGT) {
        sp_c_require(s, sp_t_bool(s->t, sp_k_fits_type(s->kernel, s->state, from, with)));
        const labels *known = sp_k_labels_of(s->kernel, s->state, from);
        with = known && (!s->c->rules->stores_set_types || sp_e_type_implies(known, with)) ? known
                                                                                           : with;
        if (with && !has_types_of_src(s->kernel, s->state, from, with))
            with = sp_e_binding_writes(s->c, with);
    }
    return sp_k_read(s->kernel, s->state, s->state->memory[s->frame->side], from, with);
}

const sp_sym_byte *sp_c_read(step *s, region from, const labels *with, const sp_type *type,
                             value *whole) {
    kernel *k = s->kernel;
    pieces parts = read_pieces(s, from, with);
    content first = parts.count ? parts.at->content : (content){0};
    if (parts.count == 1 && first.kind == OF_VALUE && !first.offset &&
        sp_type_equal(first.type, type)) {
        *whole = first.value;
        return NULL;
    }
    sp_sym_byte *bytes = SP_NEW_ARRAY(s->c->arena, sp_sym_byte, type->size);
    for (const piece *it = parts.at; it < parts.at + parts.count; it++)
        for (int64_t i = 0; i < it->size; i++)
            bytes[it->start + i] = sp_k_byte(k, NULL, it->content, sp_e_word(s->c, (uint64_t)i));
    return bytes;
}

sp_term sp_c_version(step *s, region of) {
    return sp_t_const(s->t, TOKEN_BITS,
                      sp_k_writer(s->kernel, s->state, s->state->memory[TGT], of, NULL)->number);
}

bool sp_c_owns(step *s, region bytes) {
    kernel *k = s->kernel;
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    bool owns =
        bytes.length && sp_k_permitted(k, s->state, &(claim){.region = bytes, .right = MAY_WRITE},
                                       s->state->barriers);
    k->effort = allowed;
    return owns;
}

// The records of a cut point are not `bounded`.
bool sp_c_has_written(step *s, region bytes) {
    const record *by = sp_k_writer(s->kernel, s->state, s->state->memory[TGT], bytes, NULL);
    return by->region.bounded && !by->maybe && !by->guard &&
           sp_k_contains(s->kernel, s->state, by->region, bytes);
}

content sp_c_contents(step *s, region from) {
    from.length = NULL;
    return (content){.kind = IN_MEMORY, .memory = s->state->memory[s->frame->side], .from = from};
}

void sp_c_write(step *s, region to, content written, const labels *with, sp_term guard) {
    const record **memory = &s->state->memory[s->frame->side];
    if (!sp_k_size(to) || (guard && sp_t_is_false(guard)))
        return;
    sp_k_note_written(s, to, written);
    *memory = sp_k_push(s->kernel, *memory,
                        (record){.region = to,
                                 .content = written,
                                 .typing = AS_WRITTEN,
                                 .labels = with,
                                 .since = s->state->barriers,
                                 .guard = guard && !sp_t_is_true(guard) ? guard : NULL});
}

const origins *sp_c_copy(step *s, region to, region from, const labels *written,
                         const labels *read) {
    const record **memory = &s->state->memory[s->frame->side];
    pieces parts = read_pieces(s, from, read);
    for (const piece *it = parts.at; it < parts.at + parts.count; it++)
        sp_k_note_written(s, to, it->content);
    *memory = sp_k_write_pieces(
        s->kernel, *memory,
        (record){
            .region = to, .typing = AS_WRITTEN, .labels = written, .since = s->state->barriers},
        parts);
    const origins *copied = s->c->none;
    for (const piece *it = parts.at; it < parts.at + parts.count; it++) {
        content held = it->content;
        if (held.kind == IN_MEMORY ||
            (held.kind == FILLED && !sp_t_is_false(held.byte->provenance)))
            return NULL;
        for (uint32_t i = 0; held.kind == OF_VALUE && i < held.type->lane_count; i++)
            if (held.value[i].object)
                copied = sp_origins_or(&s->c->sets, copied, held.value[i].origins);
    }
    return copied;
}

value sp_k_peek(kernel *k, const state *at, side which, region of, const labels *with,
                const sp_type *type) {
    state copy = *at;
    step s = sp_k_step_of(k, &copy, which);
    value whole = NULL;
    const sp_sym_byte *bytes =
        sp_c_read(&s, sp_k_part(k, of, 0, (int64_t)type->size), with, type, &whole);
    return whole ? whole
                 : sp_e_from_bytes(
                       &k->c, type, bytes,
                       sp_origins_or(&k->c.sets, at->escapes.readable, at->escapes.stored));
}
