// Has the solver confirm what overlap.c has claimed, for every byte and in wrapping arithmetic.
#include "verify/paired/product.h"

enum { CLAIMS_PER_QUERY = 16 };

// As it stands, so that no folding of ours decides it.
static sp_term lies_in(product *p, sp_term probe, int64_t start, int64_t size, const char *length) {
    sp_terms *t = &p->terms;
    uint32_t width = probe->width;
    sp_term limit = size == OPEN ? sp_t_zext(t, sp_t_var(t, length, width - 1), width)
                                 : sp_t_const(t, width, (uint64_t)size);
    sp_term offset = sp_t_offset(t, probe, (int64_t)(0 - (uint64_t)start));
    return sp_t_node(t, SP_T_ULT, SP_BOOL, 0, 2, (sp_term[]){offset, limit});
}

// The probe is any byte of the first span, by its distance from the start.
static sp_term is_broken(product *p, const claim *c, sp_term any) {
    sp_terms *t = &p->terms;
    uint32_t bits =
        c->size == OPEN ? any->width : 64 - (uint32_t)__builtin_clzll((uint64_t)c->size);
    sp_term probe = sp_t_zext(t, sp_t_zext(t, any, bits), (uint32_t)c->width);
    sp_term in_both[] = {lies_in(p, probe, 0, c->size, "length"),
                         lies_in(p, probe, c->distance, c->other_size, "other length")};
    sp_term claimed = c->from == c->to ? sp_t_bool(t, false)
                                       : lies_in(p, probe, c->from, c->to - c->from, "part");
    return sp_t_xor(t, sp_t_node(t, SP_T_AND, SP_BOOL, 0, 2, in_both), claimed);
}

// Bits that no claim uses would only slow the solver.
static uint32_t probe_width(const product *p) {
    uint32_t width = 1;
    for (uint32_t i = 0; i < p->claims.count; i++) {
        const claim *c = &p->claims.at[i];
        while (c->size == OPEN ? width < c->width : c->size >> width)
            width++;
    }
    return width;
}

bool sp_pair_confirm_claims(product *p) {
    sp_terms *t = &p->terms;
    sp_map noted = {0};
    sp_term probe = sp_t_var(t, "probe", probe_width(p)), broken = sp_t_bool(t, false);
    uint32_t batched = 0;
    for (uint32_t i = 0; i < p->claims.count; i++) {
        const claim *c = &p->claims.at[i];
        void **seen = sp_map_slot(p->arena, &noted, c, sizeof *c);
        if (!*seen) {
            broken = sp_t_or(t, broken, is_broken(p, c, probe));
            batched++;
        }
        *seen = p;
        if (batched == CLAIMS_PER_QUERY || (batched && i + 1 == p->claims.count)) {
            if (sp_pair_ask(p, broken, true) != SP_UNSAT)
                return sp_pair_fail(p, NULL, "the solver did not confirm how accesses overlap");
            broken = sp_t_bool(t, false);
            batched = 0;
        }
    }
    return true;
}
