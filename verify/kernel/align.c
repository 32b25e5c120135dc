// Where tgt's bytes refine src's, src may as well have tgt's: whatever it then does, it could have
// done before. So src's memory is kept as tgt's, under a record for each hole in which they may
// differ, and both sides read the same terms from all the rest.
#include <stdlib.h>

#include "verify/kernel/kernel.h"

// Longer ranges are compared at one free index.
enum { MOST_BYTES = 64, MOST_CONSTANT_BYTES = 1 << 16 };

static bool bytes_agree(kernel *k, const state *at, content src, content tgt, sp_term index,
                        sp_term when) {
    sp_term goal =
        sp_e_byte_refines(&k->c, sp_k_byte(k, at, src, index), sp_k_byte(k, at, tgt, index));
    return sp_k_holds(k, at, when ? sp_t_implies(k->c.t, when, goal) : goal);
}

static bool values_agree(kernel *k, const state *at, content src, content tgt) {
    if (src.kind != OF_VALUE || tgt.kind != OF_VALUE || src.offset != tgt.offset ||
        !sp_type_equal(src.type, tgt.type))
        return false;
    return sp_k_refines(k, at, src.type, src.value, tgt.value);
}

bool sp_k_contents_agree(kernel *k, const state *at, content src, content tgt, sp_term length) {
    context *c = &k->c;
    if (sp_k_same_content(src, tgt) ||
        (src.kind == FILLED && src.byte == c->poison_byte && c->rules->has_poison) ||
        values_agree(k, at, src, tgt))
        return true;
    int64_t size = sp_k_size((region){.length = length});
    bool tabled = src.kind != IN_MEMORY && tgt.kind != IN_MEMORY;
    if (src.kind == FILLED && tgt.kind == FILLED)
        size = 1;
    if ((src.kind == IN_MEMORY && !src.from.address) ||
        (tgt.kind == IN_MEMORY && !tgt.from.address)) {
        // All of an object: any byte will do in place of undef, where there is no poison.
        bool is_free =
            src.kind == FILLED && (src.byte == c->undef_byte || src.byte == c->poison_byte);
        return is_free &&
               (!c->rules->has_poison || sp_grants(c->granted, SP_LOOSE_UNINIT_TO_POISON));
    }
    if (size == ANY_SIZE || size > (tabled ? MOST_CONSTANT_BYTES : MOST_BYTES) ||
        (!tabled && size > 1 && src.kind != OF_VALUE && tgt.kind != OF_VALUE)) {
        sp_term index = sp_t_var(c->t, "index", c->width);
        return bytes_agree(k, at, src, tgt, index, length ? sp_t_ult(c->t, index, length) : NULL);
    }
    sp_term all = sp_t_bool(c->t, true);
    for (int64_t i = 0; i < size && !sp_t_is_false(all); i++) {
        sp_term index = sp_e_word(c, (uint64_t)i);
        sp_term goal =
            sp_e_byte_refines(c, sp_k_byte(k, at, src, index), sp_k_byte(k, at, tgt, index));
        effort allowed = k->effort;
        k->effort = BY_FOLDING;
        bool shown = sp_k_holds(k, at, goal);
        k->effort = allowed;
        if (!shown && allowed == BY_FOLDING)
            return false;
        all = shown ? all : sp_t_and(c->t, all, goal);
    }
    return sp_k_holds(k, at, all);
}

static content further(content of, int64_t by) {
    of.offset += of.kind == FILLED ? 0 : by;
    return of;
}

// `initializes`: tgt must write such bytes too, even if they hold the same.
static bool is_unwritten(kernel *k, const state *at, region place, piece tgt) {
    int64_t distance;
    return sp_origins_meet(place.origins, k->frames[TGT].initialized) &&
           tgt.content.kind == IN_MEMORY && sp_k_descends(at->memory[SRC], tgt.content.memory) &&
           (!place.address || (sp_k_distance(place, tgt.content.from, &distance) &&
                               distance + tgt.content.offset == tgt.start));
}

// Others can tell which type the bytes were last written as.
static bool keeps_type(kernel *k, const state *at, region bytes, const labels *with, piece src,
                       piece tgt) {
    return k->c.rules->stores_set_types ? sp_k_keeps_types(k, at, bytes, with)
                                        : sp_e_type_implies(src.labels, tgt.labels);
}

static bool is_poison(const kernel *k, content it) {
    return it.kind == FILLED && it.byte == k->c.poison_byte;
}

// The pieces of src's that tgt's are not shown to refine. With `all` false it stops at the first.
static pieces disagreement(kernel *k, const state *at, pieces src, pieces tgt, region place,
                           const labels *with, bool all) {
    pieces left = {0};
    for (uint32_t i = 0, j = 0; i < src.count && j < tgt.count && (all || !left.count);) {
        piece a = src.at[i], b = tgt.at[j];
        int64_t start = a.start > b.start ? a.start : b.start;
        int64_t end = a.start + a.size < b.start + b.size ? a.start + a.size : b.start + b.size;
        piece part = {start, a.size == ANY_SIZE ? ANY_SIZE : end - start,
                      further(a.content, start - a.start), NULL};
        if ((all && (!keeps_type(k, at, sp_k_part(k, place, start, part.size), with, a, b) ||
                     is_unwritten(k, at, place, b) ||
                     (k->keeps_poison && is_poison(k, a.content) && !is_poison(k, b.content)))) ||
            !sp_k_contents_agree(k, at, part.content, further(b.content, start - b.start),
                                 a.size == ANY_SIZE ? place.length
                                                    : sp_e_word(&k->c, (uint64_t)part.size))) {
            piece *last = left.count ? &left.at[left.count - 1] : NULL;
            if (last && last->start + last->size == start &&
                sp_k_same_content(further(last->content, last->size), part.content))
                last->size += part.size;
            else
                SP_PUSH(k->c.arena, left, part);
        }
        i += a.start + a.size == end;
        j += b.start + b.size == end;
    }
    return left;
}

bool sp_k_agree(kernel *k, const state *at, const record *src, region of_src, const record *tgt,
                region of_tgt) {
    return of_src.length && of_src.length == of_tgt.length &&
           !disagreement(k, at, sp_k_read(k, at, src, of_src, NULL),
                         sp_k_read(k, at, tgt, of_tgt, NULL), of_src, NULL, false)
                .count;
}

bool sp_k_contains(kernel *k, const state *at, region whole, region part) {
    sp_terms *t = k->c.t;
    if (!sp_origins_within(part.origins, whole.origins) || (whole.object && !part.object))
        return false;
    const origin *known = sp_e_known_object(&k->c, whole.origins);
    if (!whole.object || (known && known->exact_size && whole.address == known->pointer->bits &&
                          whole.length == known->size && whole.object == known->pointer->object))
        return true;
    if (whole.object != part.object && !sp_k_holds(k, at, sp_t_eq(t, whole.object, part.object)))
        return false;
    if (!whole.length || !part.length || sp_k_coincide(k, at, whole, part))
        return !whole.length || part.length;
    sp_term offset = sp_t_sub(t, part.address, whole.address);
    return sp_k_holds(
        k, at,
        sp_t_or(t, sp_t_is_zero(t, part.length),
                sp_t_and(t, sp_t_ule(t, part.length, whole.length),
                         sp_t_ule(t, offset, sp_t_sub(t, whole.length, part.length)))));
}

// A region that one side has written since their memories parted.
typedef struct suspect {
    record like;
    bool is_tagged;
    uint32_t base; // its id, for sorting
    int64_t start, size;
} suspect;

typedef SP_VEC(suspect) suspects;

static void add_suspect(kernel *k, suspects *list, const record *it, side by) {
    suspect added = {
        .like = {.region = it->region, .labels = by == SRC ? it->labels : NULL, .since = it->since},
        .is_tagged = it->labels};
    const origin *known = sp_e_known_object(&k->c, it->region.origins);
    if (k->written_off && it->region.origins->count &&
        sp_origins_within(it->region.origins, k->written_off))
        added.like = (record){.region.origins = k->written_off};
    else if (!it->region.length && known && known->exact_size)
        added.like.region = sp_e_region(*known->pointer, known->size);
    region place = added.like.region;
    sp_term base = place.address ? sp_e_base(&k->c, place.address, &added.start) : place.object;
    added.base = base ? base->id : 0;
    added.size = sp_k_size(place);
    added.like.number = it->number;
    SP_PUSH(k->c.arena, *list, added);
}

// Whether tgt's record writes the same bytes as src's, with what refines src's.
static bool writes_alike(kernel *k, const state *at, const record *src, const record *tgt) {
    content a = src->content, b = tgt->content;
    region to = src->region;
    if (src->maybe || tgt->maybe || src->guard != tgt->guard || !to.object ||
        to.object != tgt->region.object || to.address != tgt->region.address ||
        to.length != tgt->region.length || !sp_e_type_implies(src->labels, tgt->labels) ||
        (k->c.rules->stores_set_types && src->typing == SOME_BYTES))
        return false;
    if (a.kind != IN_MEMORY || b.kind != IN_MEMORY || a.offset || b.offset || !a.from.address ||
        !b.from.address)
        return sp_k_same_content(a, b) || values_agree(k, at, a, b);
    a.from.length = b.from.length = to.length;
    return sp_k_agree(k, at, a.memory, a.from, b.memory, b.from);
}

// Writes that both sides make alike, in the same order, cannot make a difference.
static suspects list_suspects(kernel *k, const state *at) {
    const record *src = at->memory[SRC], *tgt = at->memory[TGT], *common = sp_k_common(src, tgt);
    suspects list = {0};
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    for (; src != common; src = (const record *)src->link.older) {
        if (tgt != common && writes_alike(k, at, src, tgt))
            tgt = (const record *)tgt->link.older;
        else
            add_suspect(k, &list, src, SRC);
    }
    for (; tgt != common; tgt = (const record *)tgt->link.older)
        add_suspect(k, &list, tgt, TGT);
    k->effort = allowed;
    return list;
}

static int in_order(const void *a, const void *b) {
    const suspect *x = a, *y = b;
    if (x->base != y->base)
        return x->base < y->base ? -1 : 1;
    if ((x->size < 0) != (y->size < 0))
        return x->size < 0 ? -1 : 1;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return (x->like.number > y->like.number) - (x->like.number < y->like.number);
}

// Makes one of two that overlap or touch. Labels stay only if they are true of it all.
static bool absorb(kernel *k, suspect *into, const suspect *next) {
    region *place = &into->like.region, other = next->like.region;
    bool same = place->address == other.address && place->length == other.length;
    bool is_tagged = into->is_tagged || next->is_tagged;
    if (into->base != next->base || (!place->object && place->origins != other.origins) ||
        place->object != other.object ||
        (!same &&
         (into->size < 0 || next->size < 0 || next->start > into->start + into->size - is_tagged)))
        return false;
    if (!same && next->start + next->size > into->start + into->size)
        place->length =
            sp_e_word(&k->c, (uint64_t)(into->size = next->start + next->size - into->start));
    place->origins = sp_origins_or(&k->c.sets, place->origins, other.origins);
    place->bounded &= other.bounded;
    into->is_tagged = is_tagged;
    into->like.since = sp_k_common(into->like.since, next->like.since);
    if (!same || !next->like.labels || !sp_e_labels_imply(next->like.labels, into->like.labels))
        into->like.labels = NULL;
    return true;
}

void sp_k_align(kernel *k, state *at) {
    const record *memory = at->memory[TGT];
    if (at->memory[SRC] == at->aligned[SRC] && memory == at->aligned[TGT] &&
        k->effort <= at->aligned_by && (k->keeps_poison || !at->kept_poison))
        return;
    suspects list = list_suspects(k, at);
    if (list.count > 1)
        qsort(list.at, list.count, sizeof *list.at, in_order);
    for (uint32_t i = 0; i < list.count;) {
        suspect it = list.at[i++];
        while (i < list.count && absorb(k, &it, &list.at[i]))
            i++;
        region place = it.like.region;
        if (!place.object) {
            it.like.maybe = true;
            memory = sp_k_push(k, memory, it.like);
            continue;
        }
        const labels *with =
            it.is_tagged ? sp_e_binding_writes(&k->c, sp_k_labels_of(k, at, place)) : NULL;
        pieces left = sp_k_read(k, at, at->memory[SRC], place, with),
               tgt = sp_k_read(k, at, at->memory[TGT], place, with);
        left = disagreement(k, at, left, tgt, place, with, true);
        int64_t differing = 0;
        for (uint32_t j = 0; j < left.count; j++)
            differing += left.at[j].size;
        it.like.maybe = k->most_pieces && left.count > k->most_pieces && differing == it.size;
        if (it.like.maybe)
            memory = sp_k_push(k, memory, it.like);
        for (piece *part = left.at; !it.like.maybe && part < left.at + left.count; part++) {
            record like = it.like;
            sp_k_type_hole(k, at, sp_k_part(k, place, part->start, part->size), &like);
            memory = sp_k_write_pieces(k, memory, like, (pieces){.at = part, .count = 1});
        }
    }
    at->aligned[SRC] = at->memory[SRC] = memory;
    at->aligned[TGT] = at->memory[TGT];
    at->aligned_by = k->effort;
    at->kept_poison = k->keeps_poison;
}
