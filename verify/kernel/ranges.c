// A comparison with a constant says that some term lies in a range, which may wrap round. One such
// fact often decides another, as each turn of an unrolled loop asks.
#include "verify/kernel/kernel.h"

typedef struct range {
    slot *about; // NULL where the comparison is no such
    uint64_t first, last, mask;
} range;

static range complement(range of) {
    return (range){of.about, of.last + 1, of.first - 1, of.mask};
}

static bool includes(range whole, range part) {
    uint64_t first = (part.first - whole.first) & whole.mask,
             last = (part.last - whole.first) & whole.mask;
    return first <= last && last <= ((whole.last - whole.first) & whole.mask);
}

// Where the comparison holds. That is never everywhere, nor nowhere.
static range range_of(kernel *k, sp_term atom) {
    sp_terms *t = k->c.t;
    bool is_order = atom->kind == SP_T_ULT || atom->kind == SP_T_SLT;
    if ((!is_order && atom->kind != SP_T_EQ) || atom->args[0]->width - 2 > 62)
        return (range){0};
    // Most comparisons are of a byte's masks, of which no range is ever known.
    if (atom->args[1]->kind == SP_T_EXTRACT && atom->args[1]->value &&
        atom->args[1]->args[0]->width == BYTE_BITS)
        return (range){0};
    sp_term a = atom->args[0], b = atom->args[1],
            term = sp_t_is_const(a) ? b
                   : is_order       ? a
                                    : sp_t_sub(t, a, b);
    range it = {.mask = (uint64_t)sp_low_bits(a->width)};
    uint64_t least = atom->kind == SP_T_SLT ? it.mask / 2 + 1 : 0, most = (least - 1) & it.mask;
    if (is_order && (sp_t_is_const(a) ? a->value == most : !sp_t_is_const(b) || b->value == least))
        return it;
    if (is_order) {
        it.first = term == a ? least : (uint64_t)a->value + 1;
        it.last = term == a ? (uint64_t)b->value - 1 : most;
    } else if (sp_t_is_const(a)) {
        it.first = it.last = (uint64_t)a->value;
    }
    sp_i128 offset;
    term = sp_e_split(term, &offset);
    if (!term)
        return it;
    it = (range){NULL, it.first - (uint64_t)offset, it.last - (uint64_t)offset, it.mask};
    sp_term parts[] = {term->kind == SP_T_SUB ? term->args[0] : term,
                       term->kind == SP_T_SUB ? term->args[1] : sp_t_const(t, a->width, 0)};
    bool is_turned = parts[0]->id > parts[1]->id;
    slot *about = sp_k_slot(k, SP_T_CALL(t, "range", SP_BOOL, parts[is_turned], parts[!is_turned]));
    return is_turned ? (range){about, -it.last, -it.first, it.mask}
                     : (range){about, it.first, it.last, it.mask};
}

void sp_k_note_range(kernel *k, state *at, sp_term fact) {
    sp_term atom = fact->kind == SP_T_NOT ? fact->args[0] : fact;
    range it = atom->kind == SP_T_EQ && (atom != fact || sp_t_is_false(atom->args[0]) ||
                                         sp_t_is_false(atom->args[1]))
                   ? (range){0}
                   : range_of(k, atom);
    it = atom == fact ? it : complement(it);
    if (it.about)
        sp_k_add(
            k, at, it.about,
            (entry){
                .kind = RANGE, .fact = fact, .low = (int64_t)it.first, .high = (int64_t)it.last});
}

truth sp_k_in_range(kernel *k, const state *at, sp_term atom) {
    enum { LATEST = 4 };
    range asked = range_of(k, atom);
    const entry *e = asked.about ? sp_k_find_recent(at, asked.about->newest) : NULL;
    for (uint32_t i = 0; e && i < LATEST; i++, e = sp_k_find(at, e->namesake)) {
        range known = {.first = (uint64_t)e->low, .last = (uint64_t)e->high};
        if (!includes(asked, known) && !includes(complement(asked), known))
            continue;
        if (k->transcript)
            SP_PUSH(k->c.arena, k->transcript->used, e);
        return includes(asked, known) ? IS_TRUE : IS_FALSE;
    }
    return UNSURE;
}
