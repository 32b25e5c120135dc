// Guesses which locals and alias scopes of the two functions go together, from the ops that do.
#include <stdlib.h>
#include <string.h>

#include "verify/search/guide.h"

typedef struct vote {
    const sp_value *of[2];
    uint64_t weight;
} vote;

typedef struct election {
    sp_map by_pair;
    SP_VEC(vote *) votes;
} election;

static void cast(guide *g, election *e, const sp_value *src, const sp_value *tgt, uint64_t weight) {
    const sp_value *key[] = {src, tgt};
    void **found = sp_map_slot(&g->arena, &e->by_pair, (const void *)key, sizeof key);
    if (!*found) {
        *found = sp_memdup(&g->arena, &(vote){{src, tgt}, 0}, sizeof(vote));
        SP_PUSH(&g->arena, e->votes, *found);
    }
    ((vote *)*found)->weight += weight;
}

static int by_weight(const void *a, const void *b) {
    const vote *x = *(vote *const *)a, *y = *(vote *const *)b;
    if (x->weight != y->weight)
        return x->weight < y->weight ? 1 : -1;
    return x->of[SRC]->id != y->of[SRC]->id
               ? (x->of[SRC]->id > y->of[SRC]->id ? 1 : -1)
               : (x->of[TGT]->id > y->of[TGT]->id) - (x->of[TGT]->id < y->of[TGT]->id);
}

static bool is_local(const sp_value *op) {
    return op->op == SP_OP_LOCAL && sp_e_is_fixed(op);
}

// Operands that are computed alike are followed down to the locals in them. A phi has its own vote.
static void vote_on(guide *g, election *e, const sp_value *src, const sp_value *tgt,
                    uint64_t weight, uint32_t depth) {
    if (src->type->kind == SP_TYPE_PTR) {
        src = sp_s_underlying(src);
        tgt = sp_s_underlying(tgt);
    }
    if (is_local(src) && is_local(tgt))
        cast(g, e, src, tgt, weight);
    for (uint32_t i = 0; depth && src->op == tgt->op && src->op != SP_OP_PHI &&
                         src->arg_count == tgt->arg_count && !sp_s_acts(src) && i < src->arg_count;
         i++)
        vote_on(g, e, src->args[i], tgt->args[i], weight, depth - 1);
}

static void pair_locals(guide *g) {
    enum { CAPTURED = 1000, NAMED = 100, USED = 4 };
    election e = {0};
    SP_VEC(const sp_value *) locals[2] = {0};
    for (side which = SRC; which <= TGT; which++)
        SP_EACH_VALUE(op, g->shapes[which].func->blocks.at[0])
            if (is_local(op))
                SP_PUSH(&g->arena, locals[which], op);
    g->promotes = locals[TGT].count < locals[SRC].count;
    for (uint32_t i = 0; i < locals[SRC].count; i++) {
        const sp_value *op = locals[SRC].at[i];
        if (locals[SRC].count == locals[TGT].count)
            cast(g, &e, op, locals[TGT].at[i], NAMED);
        if (g->namesakes[SRC][op->id] && is_local(g->namesakes[SRC][op->id]))
            cast(g, &e, op, g->namesakes[SRC][op->id], NAMED + 1);
    }
    for (uint32_t i = 0; i < g->shapes[SRC].ops.count; i++) {
        const sp_value *src = g->shapes[SRC].ops.at[i], *tgt = g->shapes[SRC].partner[src->id];
        for (uint32_t j = 0; tgt && src->arg_count == tgt->arg_count && j < src->arg_count; j++) {
            bool hidden =
                src->op == SP_OP_CALL
                    ? (sp_arg_attrs(src, j)->flags & SP_ATTR_NOCAPTURE) == SP_ATTR_NOCAPTURE ||
                          sp_arg_attrs(src, j)->flags & SP_ATTR_BYVAL
                    : src->op != SP_OP_STORE || !j;
            vote_on(g, &e, src->args[j], tgt->args[j], hidden ? USED : CAPTURED, 3);
        }
    }
    if (e.votes.count)
        qsort((void *)e.votes.at, e.votes.count, sizeof(vote *), by_weight);
    for (uint32_t i = 0; i < e.votes.count; i++) {
        const sp_value *src = e.votes.at[i]->of[SRC], *tgt = e.votes.at[i]->of[TGT];
        if (g->shapes[SRC].partner[src->id] || g->shapes[TGT].partner[tgt->id] ||
            src->aux != tgt->aux || (src->align > 1 && src->align > tgt->align))
            continue;
        g->shapes[SRC].partner[src->id] = tgt;
        g->shapes[TGT].partner[tgt->id] = src;
        SP_PUSH(&g->arena, g->names.locals, src);
        SP_PUSH(&g->arena, g->names.locals, tgt);
    }
}

bool sp_s_unpair(guide *g, const sp_value *local) {
    for (uint32_t i = 0; i < g->names.locals.count; i++) {
        if (g->names.locals.at[i] != local)
            continue;
        g->names.locals.count -= 2;
        memmove((void *)&g->names.locals.at[i & ~1U],
                (void *)&g->names.locals.at[g->names.locals.count], 2 * sizeof local);
        return true;
    }
    return false;
}

typedef struct scope_naming {
    sp_map scopes[2], domains[2]; // by number: the other function's
} scope_naming;

static void name_scope(guide *g, scope_naming *n, sp_scope src, sp_scope tgt) {
    const uint32_t *domains[] = {sp_map_get(&n->domains[SRC], &src.domain, sizeof src.domain),
                                 sp_map_get(&n->domains[TGT], &tgt.domain, sizeof tgt.domain)};
    if (sp_map_get(&n->scopes[SRC], &src.id, sizeof src.id) ||
        sp_map_get(&n->scopes[TGT], &tgt.id, sizeof tgt.id) ||
        (domains[SRC] && *domains[SRC] != tgt.domain) ||
        (domains[TGT] && *domains[TGT] != src.domain))
        return;
    sp_scope *both = sp_memdup(&g->arena, (sp_scope[]){src, tgt}, 2 * sizeof src);
    for (side which = SRC; which <= TGT; which++) {
        *sp_map_slot(&g->arena, &n->scopes[which], &both[which].id, sizeof src.id) = both;
        *sp_map_slot(&g->arena, &n->domains[which], &both[which].domain, sizeof src.id) =
            &both[!which].domain;
    }
    SP_PUSH(&g->arena, g->names.scopes, (scope_pair){tgt, src});
}

// Like ops list their scopes in the same order.
static void name_alike(guide *g, scope_naming *n, const sp_tags *src, const sp_tags *tgt) {
    for (uint32_t i = 0; src->scope_count == tgt->scope_count && i < tgt->scope_count; i++)
        name_scope(g, n, src->scopes[i], tgt->scopes[i]);
    for (uint32_t i = 0; src->noalias_count == tgt->noalias_count && i < tgt->noalias_count; i++)
        name_scope(g, n, src->noalias[i], tgt->noalias[i]);
}

static void name_anew(guide *g, scope_naming *n, const sp_tags *tgt) {
    enum { UNUSED = 1U << 30 };
    for (uint32_t i = 0; i < tgt->scope_count + tgt->noalias_count; i++) {
        sp_scope own = i < tgt->scope_count ? tgt->scopes[i] : tgt->noalias[i - tgt->scope_count];
        const uint32_t *domain = sp_map_get(&n->domains[TGT], &own.domain, sizeof own.domain);
        name_scope(g, n, (sp_scope){own.id | UNUSED, domain ? *domain : own.domain | UNUSED}, own);
    }
}

static void pair_scopes(guide *g) {
    enum { BY_SAME_LISTS, BY_PARTNERS, BY_NUMBERS, ANEW, ROUNDS };
    scope_naming n = {0};
    const shape *tgt = &g->shapes[TGT];
    bool is_clone = tgt->func->module == g->shapes[SRC].func->module;
    for (int round = is_clone ? BY_NUMBERS : BY_SAME_LISTS; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < tgt->ops.count; i++) {
            const sp_value *op = tgt->ops.at[i],
                           *like = round < BY_NUMBERS ? tgt->partner[op->id] : op;
            const sp_tags *a = like ? like->tags : NULL, *b = op->tags;
            if (!a || !b)
                continue;
            if (round == ANEW)
                name_anew(g, &n, b);
            else if (round != BY_SAME_LISTS || op->op == SP_OP_SCOPE ||
                     (a->scope_count == b->scope_count && a->noalias_count == b->noalias_count))
                name_alike(g, &n, a, b);
            if (round == BY_NUMBERS)
                name_alike(g, &n, sp_source_tags(a), sp_source_tags(b));
        }
    }
}

// Where like ops get other pointers, or a copy has gone, tgt keeps the bytes elsewhere.
static void find_mirrors(guide *g) {
    const shape *of = &g->shapes[SRC];
    sp_map seen = {0};
    for (uint32_t i = 0; i < of->ops.count; i++) {
        const sp_value *src = of->ops.at[i], *tgt = of->partner[src->id];
        for (uint32_t j = 0;
             tgt && sp_s_acts(src) && src->arg_count == tgt->arg_count && j < src->arg_count; j++) {
            mirror it = {{src->args[j], tgt->args[j]}};
            const sp_value *roots[] = {sp_s_underlying(it.of[SRC]), sp_s_underlying(it.of[TGT])};
            if (it.of[TGT]->type->kind != SP_TYPE_PTR || !is_local(roots[SRC]) ||
                of->partner[roots[SRC]->id] == roots[TGT] ||
                sp_map_get(&seen, (const void *)roots, sizeof roots))
                continue;
            *sp_map_slot(&g->arena, &seen, (const void *)roots, sizeof roots) = g;
            SP_PUSH(&g->arena, g->mirrors, it);
        }
    }
}

void sp_s_pair_objects(guide *g) {
    pair_locals(g);
    pair_scopes(g);
    find_mirrors(g);
}
