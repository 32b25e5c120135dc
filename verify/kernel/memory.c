// Memory is a list of writes. A read walks back through it, past those that are surely elsewhere,
// until each byte has its writer or meets one that may be.
#include <stdlib.h>

#include "verify/kernel/kernel.h"

static extent extent_of(kernel *k, region bytes) {
    extent made = {bytes.origins, bytes.origins, NULL, 0, 0};
    if (sp_k_size(bytes) < 0 || sp_origins_within(bytes.origins, k->c.stack))
        return made;
    made.base = sp_e_base(&k->c, bytes.address, &made.low);
    made.high = made.low + sp_k_size(bytes);
    made.rest = k->c.none;
    return made;
}

static extent joined(kernel *k, extent a, extent b) {
    if (!a.base && b.base)
        return joined(k, b, a);
    a.all = sp_origins_or(&k->c.sets, a.all, b.all);
    a.rest = sp_origins_or(&k->c.sets, a.rest, a.base == b.base ? b.rest : b.all);
    a.low = a.base == b.base && b.low < a.low ? b.low : a.low;
    a.high = a.base == b.base && b.high > a.high ? b.high : a.high;
    return a;
}

const record *sp_k_push(kernel *k, const record *memory, record added) {
    record *made = sp_memdup(k->c.arena, &added, sizeof added);
    sp_k_link(&made->link, (const link *)memory);
    made->number = ++k->records;
    made->spanned = extent_of(k, memory ? made->region : (region){.origins = k->c.all});
    if (memory && made->link.skip != &memory->link)
        made->spanned =
            joined(k, made->spanned,
                   joined(k, memory->spanned, ((const record *)memory->link.skip)->spanned));
    return made;
}

int64_t sp_k_size(region of) {
    sp_i128 size;
    return of.length && !sp_e_split(of.length, &size) && size >= 0 &&
                   sp_e_is_near(size, of.length->width)
               ? (int64_t)size
               : ANY_SIZE;
}

region sp_k_part(kernel *k, region of, int64_t start, int64_t size) {
    if (size != ANY_SIZE) {
        of.address = sp_t_offset(k->c.t, of.address, start);
        of.length = sp_e_word(&k->c, (uint64_t)size);
    }
    return of;
}

bool sp_k_distance(region a, region b, int64_t *distance) {
    sp_i128 from, to;
    if (!a.address || !b.address || a.address->width != b.address->width ||
        sp_e_split(a.address, &from) != sp_e_split(b.address, &to))
        return false;
    sp_i128 apart = sp_sign_extend((sp_u128)to - (sp_u128)from, a.address->width);
    *distance = (int64_t)apart;
    return sp_e_is_near(apart, a.address->width);
}

bool sp_k_coincide(kernel *k, const state *at, region a, region b) {
    return a.length && b.length && a.object == b.object && a.length->width == b.length->width &&
           sp_k_truth(k, at, sp_t_eq(k->c.t, a.length, b.length)) == IS_TRUE &&
           sp_k_truth(k, at, sp_t_eq(k->c.t, a.address, b.address)) == IS_TRUE;
}

bool sp_k_has_grown(kernel *k, const state *at, region whole, region middle,
                    region parts[GROWN_PARTS]) {
    sp_terms *t = k->c.t;
    int64_t ahead;
    if (!whole.length || !middle.length || sp_k_size(middle) >= 0 ||
        (whole.address == middle.address && whole.length == middle.length))
        return false;
    if (sp_k_coincide(k, at, whole, middle)) {
        whole.address = middle.address;
        whole.length = middle.length;
    }
    if (!sp_k_distance(whole, middle, &ahead) || ahead < 0)
        return false;
    int64_t added = sp_k_size((region){.length = sp_t_sub(t, whole.length, middle.length)});
    if (added < ahead)
        return false;
    parts[0] = sp_k_part(k, whole, 0, ahead);
    parts[1] = parts[2] = sp_k_part(k, whole, ahead, added - ahead);
    parts[1].length = middle.length;
    parts[2].address = sp_t_add(t, parts[1].address, middle.length);
    return true;
}

// Whether a's object is known to be larger than the one object that b is in.
static bool is_larger(kernel *k, const state *at, region a, region b) {
    const origin *known = sp_e_known_object(&k->c, b.origins);
    int64_t low, high;
    return known && known->exact_size && a.address &&
           sp_k_span(k, at, a.object, a.address, &low, &high) &&
           (sp_u128)(high - low) > known->size->value;
}

// Whether a few bytes lie just ahead of a range or just past it. The range must not wrap round,
// which none does that src has used or that tgt is shown to.
static bool borders(kernel *k, const state *at, region few, region range) {
    sp_terms *t = k->c.t;
    int64_t size = sp_k_size(few), distance;
    if (size <= 0 || !range.length || range.length->width != few.address->width)
        return false;
    region end = {.address = sp_t_add(t, range.address, range.length)};
    return ((sp_k_distance(few, range, &distance) && distance >= size) ||
            (sp_k_distance(end, few, &distance) && distance >= 0)) &&
           (range.bounded ||
            sp_k_truth(k, at, sp_t_slt(t, range.length, sp_e_word(&k->c, 0))) == IS_FALSE);
}

bool sp_k_apart(kernel *k, const state *at, region a, region b) {
    int64_t distance, sizes[] = {sp_k_size(a), sp_k_size(b)};
    if (!sp_e_may_alias(&k->c, a.origins, b.origins) || !sizes[0] || !sizes[1])
        return true;
    sp_i128 offsets[2];
    // A constant distance that is not near is far more than any constant length.
    if (sizes[0] > 0 && sizes[1] > 0 &&
        sp_e_split(a.address, &offsets[0]) == sp_e_split(b.address, &offsets[1]) &&
        !sp_k_distance(a, b, &distance))
        return true;
    if (sizes[0] > 0 && sizes[1] > 0 && sp_k_distance(a, b, &distance))
        return distance >= sizes[0] || -distance >= sizes[1];
    if (sizes[0] < 0 ? borders(k, at, b, a) : sizes[1] < 0 && borders(k, at, a, b))
        return true;
    return !k->by_address && a.object != b.object &&
           (is_larger(k, at, a, b) || is_larger(k, at, b, a));
}

// Where stores set types, tgt's record stands for a write of src's with as strong a type, until
// src may have made the bytes indeterminate.
static bool type_lasts(kernel *k, const state *at, const record *from, const labels *with) {
    uint64_t ends =
        k->c.rules->stores_set_types ? OUTDATES : sp_e_ends_of(&k->c, with, true) & RETYPES;
    return !sp_k_barred(k, from->since, at->barriers, from->region.origins, ends, NULL);
}

// Src reads through tgt's records. With a false tag it could seem undefined, and nothing be paid.
// A write of src's may have changed the type of such a record's bytes, and have left none of its
// own. So both type tags must be true at once, be that then or now.
bool sp_k_excluded(kernel *k, const state *at, const record *by, const labels *with) {
    if (k->by_address || !with || !by->labels || !sp_k_descends(at->barriers, by->since) ||
        at->owes_tags)
        return false;
    const sp_tags *a = &by->labels->tags, *b = &with->tags;
    return (sp_types_exclude(a, b) &&
            (!sp_k_descends(at->memory[TGT], by) || type_lasts(k, at, by, by->labels) ||
             type_lasts(k, at, by, with))) ||
           (sp_scopes_exclude(a, b) &&
            !sp_k_barred(k, by->since, at->barriers, k->c.none, RESCOPES, with));
}

// The solver is asked only about the holes, since both sides pass or stop at the rest alike.
static bool shown_apart(kernel *k, const state *at, const record *it, region of) {
    return k->parts_holes && k->effort && it->region.length && of.length &&
           !sp_k_descends(at->memory[TGT], it) &&
           sp_k_holds(k, at, sp_e_disjoint(&k->c, it->region, of));
}

static bool passes(kernel *k, const state *at, const record *it, region of, const labels *with) {
    int64_t distance;
    if (!it->link.older)
        return false;
    if (it->is_cell)
        return it->region.object != of.object || it->region.address != of.address ||
               it->region.length != of.length || !sp_e_labels_imply(with, it->labels) ||
               !sp_k_labels_last(k, at->barriers, it->since, of.origins, it->labels);
    if (sp_k_apart(k, at, it->region, of) ||
        (it->guard && sp_k_truth(k, at, it->guard) == IS_FALSE))
        return true;
    // Tags that plainly contradict the addresses are not believed.
    bool overlaps = sp_k_distance(of, it->region, &distance) &&
                    (!distance || (sp_k_size(of) > 0 && sp_k_size(it->region) > 0));
    return !overlaps && (sp_k_excluded(k, at, it, with) || shown_apart(k, at, it, of));
}

const record *sp_k_writer(kernel *k, const state *at, const record *memory, region of,
                          const labels *with) {
    bool is_constant = sp_origins_within(of.origins, k->c.immutable);
    extent read = extent_of(k, of);
    while (memory->link.older) {
        extent span = memory->spanned;
        bool is_beside = span.base == read.base && (span.high <= read.low || read.high <= span.low);
        if (memory->link.skip &&
            (is_constant || !sp_e_may_alias(&k->c, is_beside ? span.rest : span.all, of.origins)))
            memory = (const record *)memory->link.skip;
        else if (is_constant || passes(k, at, memory, of, with))
            memory = (const record *)memory->link.older;
        else
            break;
    }
    return memory;
}

typedef struct reading {
    kernel *k;
    const state *at;
    region of;
    pieces found;
    SP_VEC(sp_byte_range) gaps; // that are yet to be found, in no order
} reading;

static content in_memory(const record *memory, region of, int64_t offset) {
    of.length = NULL;
    return (content){.kind = IN_MEMORY, .memory = memory, .from = of, .offset = offset};
}

// A copy's bytes are looked up again, since a part of them may be known better than the whole.
static void add_piece(reading *r, int64_t start, int64_t size, content held, const labels *with) {
    if (held.kind != IN_MEMORY || size == ANY_SIZE) {
        SP_PUSH(r->k->c.arena, r->found, (piece){start, size, held, with});
        return;
    }
    pieces parts =
        sp_k_read(r->k, r->at, held.memory, sp_k_part(r->k, held.from, held.offset, size), NULL);
    for (uint32_t i = 0; i < parts.count; i++)
        SP_PUSH(r->k->c.arena, r->found,
                (piece){start + parts.at[i].start, parts.at[i].size, parts.at[i].content, with});
}

// What a range holds where the walk can go no further.
static content stopped_at(reading *r, const record *it, int64_t start, int64_t size) {
    const origin *known = sp_e_known_object(&r->k->c, r->of.origins);
    int64_t offset;
    if (it->link.older) {
        bool is_whole = !it->maybe && !it->guard && it->region.object &&
                        it->region.object == r->of.object && it->content.kind == FILLED &&
                        (!it->region.length ||
                         (known && known->exact_size && it->region.length == known->size &&
                          it->region.address == known->pointer->bits));
        return is_whole ? it->content : in_memory(it, r->of, start);
    }
    if (it->maybe || !known)
        return in_memory(it, r->of, start);
    if (known->first_byte)
        return (content){.kind = FILLED, .byte = known->first_byte};
    if (known->global && known->global->contents && size > 0 &&
        sp_k_distance(sp_e_region(*known->pointer, NULL), r->of, &offset) && offset + start >= 0 &&
        (uint64_t)(offset + start + size) <= known->global->size)
        return (content){.kind = OF_CONSTANT, .global = known->global, .offset = offset + start};
    return in_memory(it, r->of, start);
}

// Gives the record the gaps' bytes from `from` to `to`.
static void fill_gaps(reading *r, const record *it, int64_t from, int64_t to, bool is_certain) {
    for (uint32_t i = r->gaps.count; i--;) {
        sp_byte_range gap = r->gaps.at[i];
        int64_t start = gap.start > from ? gap.start : from, end = gap.end < to ? gap.end : to;
        if (start >= end)
            continue;
        content held = it->content;
        held.offset += held.kind == FILLED ? 0 : start - from;
        if (is_certain)
            add_piece(r, start, end - start, held, it->labels);
        else
            SP_PUSH(r->k->c.arena, r->found,
                    (piece){start, end - start, stopped_at(r, it, start, end - start), NULL});
        r->gaps.at[i] = r->gaps.at[--r->gaps.count];
        if (gap.start < start)
            SP_PUSH(r->k->c.arena, r->gaps, (sp_byte_range){gap.start, start});
        if (end < gap.end)
            SP_PUSH(r->k->c.arena, r->gaps, (sp_byte_range){end, gap.end});
    }
}

static bool is_certain(kernel *k, const state *at, const record *it, region of) {
    return it->link.older && !it->maybe && it->region.object == of.object &&
           (!it->guard || sp_k_truth(k, at, it->guard) == IS_TRUE);
}

static int by_start(const void *a, const void *b) {
    const piece *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

pieces sp_k_read(kernel *k, const state *at, const record *memory, region of, const labels *with) {
    reading r = {.k = k, .at = at, .of = of};
    int64_t size = sp_k_size(of), distance;
    if (size == ANY_SIZE) {
        const record *it = sp_k_writer(k, at, memory, of, with);
        bool same = is_certain(k, at, it, of) && of.length && it->region.address == of.address &&
                    it->region.length == of.length;
        add_piece(&r, 0, ANY_SIZE, same ? it->content : stopped_at(&r, it, 0, ANY_SIZE),
                  same ? it->labels : NULL);
        return r.found;
    }
    if (size)
        SP_PUSH(k->c.arena, r.gaps, (sp_byte_range){0, size});
    for (; r.gaps.count; memory = (const record *)memory->link.older) {
        region rest = r.gaps.count > 1 || !r.found.count
                          ? of
                          : sp_k_part(k, of, r.gaps.at->start, r.gaps.at->end - r.gaps.at->start);
        memory = sp_k_writer(k, at, memory, rest, with);
        int64_t length = sp_k_size(memory->region);
        if (length > 0 && sp_k_distance(of, memory->region, &distance))
            fill_gaps(&r, memory, distance, distance + length, is_certain(k, at, memory, of));
        else
            fill_gaps(&r, memory, 0, size, false);
    }
    if (r.found.count > 1)
        qsort(r.found.at, r.found.count, sizeof *r.found.at, by_start);
    return r.found;
}

const record *sp_k_write_pieces(kernel *k, const record *memory, record like, pieces parts) {
    region whole = like.region;
    for (const piece *it = parts.at; it < parts.at + parts.count; it++) {
        like.region = sp_k_part(k, whole, it->start, it->size);
        like.content = it->content;
        // Bytes in memory are found by their index, which a whole object has none of.
        like.maybe = !whole.length && it->content.kind != FILLED;
        memory = sp_k_push(k, memory, like);
    }
    return memory;
}
