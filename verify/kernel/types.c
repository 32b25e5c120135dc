// Where stores set types, a byte has the type of its last writer, even of one that changed no bit.
// Terms say nothing of that, so these walks compare all the writers that may have been the last.
#include "verify/kernel/kernel.h"

enum { MOST_STEPS = 400 };

typedef struct walk {
    kernel *k;
    const state *at;
    region bytes;
    const labels *scopes;
    bool bits_agree;
    uint32_t steps;
} walk;

static bool has_type(const labels *with) {
    return with && with->tags.access;
}

static const record *below(const record *it) {
    return (const record *)it->link.older;
}

static const record *writer_past(walk *w, const record *memory, const labels *with) {
    const record *it = sp_k_writer(w->k, w->at, memory, w->bytes, with);
    w->steps++;
    return it->is_cell ? writer_past(w, below(it), with) : it;
}

static const record *writer(walk *w, const record *memory) {
    return writer_past(w, memory, w->scopes);
}

static bool spans(region whole, region part) {
    int64_t start, size = sp_k_size(part);
    return whole.object && whole.object == part.object &&
           (!whole.length || (whole.address == part.address && whole.length == part.length) ||
            (size >= 0 && sp_k_distance(whole, part, &start) && start >= 0 &&
             start + size <= sp_k_size(whole)));
}

static bool is_last(const walk *w, const record *it) {
    return it->typing != SOME_BYTES && !it->maybe && !it->guard && spans(it->region, w->bytes);
}

// Whether a read of src's has found the bytes fit for the type, as they are from this writer down.
static bool was_read_as(walk *w, const record *by, const labels *with) {
    int64_t offset;
    const entry *e = w->bytes.length
                         ? sp_k_slot(w->k, sp_e_base(&w->k->c, w->bytes.address, &offset))->newest
                         : NULL;
    for (uint32_t i = 0; i < MOST_STEPS && (e = sp_k_find(w->at, e)); i++, e = e->namesake) {
        const claim *read = e->permit;
        if (read->right == MAY_READ && !read->guard && spans(read->region, w->bytes) &&
            has_type(read->labels) == has_type(with) && sp_e_type_implies(read->labels, with) &&
            sp_k_descends(e->memory, by) &&
            sp_k_descends(by, writer_past(w, e->memory, read->labels)))
            return true;
    }
    return false;
}

static bool is_indeterminate(content it) {
    return it.kind == FILLED && (sp_t_is_true(it.byte->undef) || sp_t_is_true(it.byte->poison));
}

// A write may leave the type as it was, if it makes the bytes indeterminate or puts back what was
// read as its own type. Where the old type is plain to see, only the first is relied on.
static bool may_keep_type(walk *w, const record *src, const record *tgt) {
    return w->bits_agree && sp_k_descends(src, tgt) &&
           ((src->typing == AS_WRITTEN && is_indeterminate(src->content)) ||
            (src->typing >= OWN_TYPE && !(is_last(w, tgt) && has_type(tgt->labels)) &&
             was_read_as(w, tgt, src->labels)));
}

// Whether the type of one record of src's implies all that tgt's bytes may have.
static bool implies_all(walk *w, const record *src, const record *memory) {
    for (const record *it = writer(w, memory); w->steps < MOST_STEPS; it = writer(w, below(it))) {
        if (may_keep_type(w, src, it))
            return true;
        if (it->typing != AS_WRITTEN || !sp_e_type_implies(src->labels, it->labels))
            return false;
        if (is_last(w, it))
            return true;
    }
    return false;
}

// Whether all the types that src's bytes may have imply this one.
static bool all_imply(walk *w, const record *memory, const labels *with) {
    if (!has_type(with))
        return true;
    for (const record *it = writer(w, memory);
         w->steps < MOST_STEPS && sp_e_type_implies(it->labels, with); it = writer(w, below(it)))
        if (is_last(w, it))
            return true;
    return false;
}

static bool write_alike(const record *src, const record *tgt) {
    return src->typing == AS_WRITTEN && tgt->typing == AS_WRITTEN && !src->maybe && !tgt->maybe &&
           src->guard == tgt->guard && spans(src->region, tgt->region) &&
           spans(tgt->region, src->region) && sp_e_type_implies(src->labels, tgt->labels);
}

// Each turn deals with the bytes of the newest writer of one side, or of both.
static bool types_refine(walk *w, const record *src, const record *tgt) {
    while ((src = writer(w, src)) != (tgt = writer(w, tgt))) {
        if (w->steps >= MOST_STEPS)
            return false;
        if (write_alike(src, tgt)) {
            if (is_last(w, src))
                return true;
            src = below(src);
            tgt = below(tgt);
        } else if (sp_k_descends(tgt, src) || (is_last(w, tgt) && !sp_k_descends(src, tgt))) {
            if (tgt->typing != AS_WRITTEN || !all_imply(w, src, tgt->labels))
                return false;
            if (is_last(w, tgt))
                return true;
            tgt = below(tgt);
        } else {
            if (!implies_all(w, src, tgt))
                return false;
            if (is_last(w, src))
                return true;
            src = below(src);
        }
    }
    return true;
}

static bool types_count(const kernel *k) {
    return k->c.rules->stores_set_types && k->c.type_tags.count;
}

bool sp_k_keeps_types(kernel *k, const state *at, region bytes, const labels *scopes) {
    return !types_count(k) || types_refine(&(walk){k, at, bytes, scopes, .bits_agree = true},
                                           at->memory[SRC], at->memory[TGT]);
}

bool sp_k_has_type(kernel *k, const state *at, region bytes, const labels *with) {
    return types_count(k) && all_imply(&(walk){k, at, .bytes = bytes}, at->memory[SRC], with);
}

void sp_k_type_hole(kernel *k, const state *at, region bytes, record *made) {
    if (!types_count(k))
        return;
    walk w = {k, at, .bytes = bytes};
    const record *by = writer(&w, at->memory[SRC]);
    if (!made->labels && has_type(by->labels) && all_imply(&w, by, by->labels)) {
        sp_tags type = {by->labels->tags.base, by->labels->tags.access, by->labels->tags.offset,
                        .scope_count = 0};
        made->labels = sp_memdup(k->c.arena, &(labels){.tags = type}, sizeof(labels));
    }
    if (by->typing >= OWN_TYPE && is_last(&w, by) && sp_e_type_implies(made->labels, by->labels) &&
        sp_e_type_implies(by->labels, made->labels))
        made->typing = OWN_TYPE;
    else if (all_imply(&w, by, made->labels))
        made->typing = ALL_BYTES;
}

bool sp_k_fits_type(kernel *k, const state *at, region bytes, const labels *with) {
    if (!types_count(k) || !has_type(with) || at->memory[SRC] == at->memory[TGT])
        return true;
    walk w = {k, at, bytes, .scopes = sp_e_binding_writes(&k->c, with)};
    const record *src = writer_past(&w, at->memory[SRC], with);
    if (sp_k_descends(at->memory[TGT], src))
        src = sp_k_common(at->memory[SRC], at->memory[TGT]);
    for (const record *it = writer(&w, at->memory[TGT]); w.steps < MOST_STEPS;
         it = writer(&w, below(it))) {
        if (types_refine(&w, src, it) || was_read_as(&w, it, with))
            return true;
        if (it->typing != AS_WRITTEN || it->labels == sp_k_some_type(k) ||
            (it->labels && sp_types_exclude(&it->labels->tags, &with->tags)))
            return false;
        if (is_last(&w, it))
            return true;
    }
    return false;
}

// Tgt need not make such a write, so no read may take one of tgt's older records for the last.
void sp_k_note_written(step *s, region to, content written) {
    if (types_count(s->kernel) && s->frame->side == SRC && is_indeterminate(written))
        sp_c_barrier(s, to.origins, OUTDATES, NULL);
}

// A root of its own implies no other type, follows from none, and excludes none.
const labels *sp_k_some_type(const kernel *k) {
    static const sp_alias_type root = {.name = "some type"};
    static const labels some = {.tags = {.base = &root, .access = &root}};
    return types_count(k) ? &some : NULL;
}
