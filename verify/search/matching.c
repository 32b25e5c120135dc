// Guesses which blocks and ops of the two functions go together, as a diff would.
#include <stdlib.h>
#include <string.h>

#include "verify/search/guide.h"

// Ops are matched by all of their operands first, then by their address, and then by their kind.
enum { EXACTLY, BY_ADDRESS, BY_KIND, LEVELS };

typedef struct listing {
    SP_VEC(const sp_value *) ops;
    uint64_t *keys[LEVELS];
    uint32_t *starts; // by a block's rank
} listing;

static uint64_t hash_text(const char *text) {
    return text ? sp_hash_bytes(text, strlen(text)) : 0;
}

// Numbers stand in for names, and shift when a value goes.
const char *sp_s_lasting(const char *name) {
    return name && name[strspn(name, "0123456789")] ? name : NULL;
}

static const char *own_name(const sp_value *op) {
    return sp_s_lasting(op->name);
}

uint64_t sp_s_kind_of(const sp_value *op) {
    uint64_t hash = sp_hash_mix(op->op == SP_OP_MEMMOVE || op->op == SP_OP_FILL ? SP_OP_MEMCPY
                                : op->op == SP_OP_SWITCH                        ? SP_OP_BRANCH
                                                                                : op->op,
                                op->type->size);
    if (op->op == SP_OP_STORE)
        return sp_hash_mix(hash, op->args[1]->type->size);
    if (op->op == SP_OP_CALL && sp_call_effects(op)->heap == SP_HEAP_ALLOC_ZEROED)
        return sp_hash_mix(hash, hash_text("malloc"));
    if (op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL)
        return sp_hash_mix(hash, hash_text(op->args[0]->global->name));
    return hash;
}

static uint64_t hash_of(const sp_value *op, const uint64_t *hashes) {
    uint64_t hash = sp_hash_mix(sp_s_kind_of(op), op->aux);
    if (op->op == SP_OP_CONST)
        return sp_hash_mix(hash, (uint64_t)sp_const_bits(op));
    if (op->op == SP_OP_GLOBAL || op->op == SP_OP_LOCAL)
        return sp_hash_mix(hash,
                           hash_text(op->op == SP_OP_GLOBAL ? op->global->name : own_name(op)));
    if (op->op == SP_OP_COPY || op->op == SP_OP_NILCHECK)
        return hashes[op->args[0]->id];
    for (uint32_t i = 0; op->op != SP_OP_PHI && op->op != SP_OP_CALL && i < op->arg_count; i++)
        hash = sp_hash_mix(hash, op->args[i]->op == SP_OP_PARAM ? op->args[i]->aux
                                                                : hashes[op->args[i]->id]);
    return hash;
}

typedef struct ordered_block {
    uint32_t key, rank;
} ordered_block;

static int by_key(const void *a, const void *b) {
    const ordered_block *x = a, *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key)
                            : (x->rank > y->rank) - (x->rank < y->rank);
}

// Tgt's blocks go in the order of their namesakes, each with the new ones that follow it.
static op_list in_order_of_src(guide *g, side which, bool by_names) {
    const shape *of = &g->shapes[which];
    ordered_block *blocks = SP_NEW_ARRAY(&g->arena, ordered_block, of->cfg.count);
    for (uint32_t rank = 1; rank < of->cfg.count; rank++) {
        const sp_block *block = of->cfg.order[rank], *namesake = of->namesakes[rank];
        blocks[rank] =
            (ordered_block){namesake && by_names ? g->shapes[SRC].cfg.rank[namesake->id] : 0, rank};
        for (uint32_t i = 0; by_names && !namesake && i < block->preds.count; i++) {
            uint32_t pred = of->cfg.rank[block->preds.at[i]->id];
            if (pred < rank && blocks[pred].key > blocks[rank].key)
                blocks[rank].key = blocks[pred].key;
        }
    }
    qsort(blocks, of->cfg.count, sizeof *blocks, by_key);
    op_list ops = {0};
    for (uint32_t i = 0; i < of->cfg.count; i++)
        SP_EACH_VALUE(op, of->cfg.order[blocks[i].rank])
            SP_PUSH(&g->arena, ops, op);
    return ops;
}

// A name that both functions have stands for its value, however that is computed.
static const uint64_t *hash_values(guide *g, side which) {
    const shape *of = &g->shapes[which], *src = &g->shapes[SRC];
    uint64_t *hashes = SP_NEW_ARRAY(&g->arena, uint64_t, of->func->value_limit);
    for (uint32_t i = 0; i < of->func->params.count; i++)
        hashes[of->func->params.at[i]->id] = i;
    for (uint32_t i = 0; i < src->ops.count; i++) {
        const sp_value *op = src->ops.at[i], *namesake = g->namesakes[SRC][op->id];
        if (namesake && own_name(op) && op->op != SP_OP_COPY && op->op != SP_OP_NILCHECK)
            hashes[(which == SRC ? op : namesake)->id] = hash_text(op->name);
    }
    for (uint32_t i = 0; i < of->ops.count; i++)
        if (!hashes[of->ops.at[i]->id])
            hashes[of->ops.at[i]->id] = hash_of(of->ops.at[i], hashes);
    return hashes;
}

static listing list_ops(guide *g, side which, bool by_names) {
    const shape *of = &g->shapes[which];
    listing list = {.starts = SP_NEW_ARRAY(&g->arena, uint32_t, of->cfg.count + 1)};
    const uint64_t *hashes = hash_values(g, which);
    op_list ops = in_order_of_src(g, which, by_names);
    for (int level = 0; level < LEVELS; level++)
        list.keys[level] = SP_NEW_ARRAY(&g->arena, uint64_t, ops.count);
    for (uint32_t i = 0; i < ops.count; i++) {
        const sp_value *op = ops.at[i];
        if (op == op->block->first)
            list.starts[sp_s_rank(of, op)] = list.ops.count;
        if (!sp_s_acts(op) && op->op != SP_OP_BRANCH && op->op != SP_OP_SWITCH &&
            (op->op != SP_OP_PHI || op->type->kind == SP_TYPE_MEMORY))
            continue;
        uint32_t at = list.ops.count;
        list.keys[BY_KIND][at] = sp_s_kind_of(op);
        list.keys[EXACTLY][at] = sp_hash_mix(sp_s_kind_of(op), hashes[op->id]);
        list.keys[BY_ADDRESS][at] = sp_hash_mix(
            sp_s_kind_of(op), op->arg_count && op->op != SP_OP_PHI && op->op != SP_OP_CALL
                                  ? hashes[op->args[0]->id]
                                  : 0);
        SP_PUSH(&g->arena, list.ops, op);
    }
    list.starts[of->cfg.count] = list.ops.count;
    return list;
}

typedef struct range {
    uint32_t from[2], to[2];
} range;

// For each key, where it next stands in the range.
typedef struct finder {
    sp_map first;
    uint32_t *next;
    uint32_t from;
} finder;

static finder make_finder(sp_arena *arena, const uint64_t *keys, uint32_t from, uint32_t to) {
    finder f = {.next = SP_NEW_ARRAY(arena, uint32_t, to - from), .from = from};
    for (uint32_t i = to; i-- > from;) {
        void **first = sp_map_slot(arena, &f.first, &keys[i], sizeof *keys);
        uint32_t *place =
            *first ? *first : (*first = sp_memdup(arena, &(uint32_t){UINT32_MAX}, sizeof *place));
        f.next[i - from] = *place;
        *place = i;
    }
    return f;
}

static uint32_t distance_to(finder *f, uint64_t key, uint32_t from) {
    uint32_t *place = sp_map_get(&f->first, &key, sizeof key);
    while (place && *place < from)
        *place = f->next[*place - f->from];
    return place && *place != UINT32_MAX ? *place - from : UINT32_MAX;
}

static bool is_to_local(const sp_value *store) {
    return sp_s_underlying(store->args[0])->op == SP_OP_LOCAL;
}

// A tagged store that leaves a local stands for part of a later copy, and needs that copy's permit.
static void pair_ops(guide *g, const listing *lists, uint32_t i, uint32_t j) {
    const sp_value *src = lists[SRC].ops.at[i], *tgt = lists[TGT].ops.at[j];
    if (src->op == SP_OP_STORE && tgt->op == SP_OP_STORE && tgt->tags && is_to_local(src) &&
        !is_to_local(tgt))
        return;
    g->shapes[SRC].partner[src->id] = tgt;
    g->shapes[TGT].partner[tgt->id] = src;
}

// Of two like ops in a row, a pass that removes one removes the first.
static void match(guide *g, const listing *lists, range r, int level, int levels) {
    if (level == levels || r.from[SRC] == r.to[SRC] || r.from[TGT] == r.to[TGT] ||
        !lists[SRC].ops.at || !lists[TGT].ops.at)
        return;
    const uint64_t *a = lists[SRC].keys[level], *b = lists[TGT].keys[level];
    while (r.from[SRC] < r.to[SRC] && r.from[TGT] < r.to[TGT] &&
           a[r.to[SRC] - 1] == b[r.to[TGT] - 1])
        pair_ops(g, lists, --r.to[SRC], --r.to[TGT]);
    finder in[] = {make_finder(&g->arena, a, r.from[SRC], r.to[SRC]),
                   make_finder(&g->arena, b, r.from[TGT], r.to[TGT])};
    range gap = r;
    for (uint32_t i = r.from[SRC], j = r.from[TGT]; i < r.to[SRC] && j < r.to[TGT];) {
        if (a[i] == b[j]) {
            match(g, lists, (range){{gap.from[SRC], gap.from[TGT]}, {i, j}}, level + 1, levels);
            pair_ops(g, lists, i++, j++);
            gap = (range){{i, j}, {r.to[SRC], r.to[TGT]}};
            continue;
        }
        // Take the shortest way back into step. Passes remove more than they add.
        enum { WINDOW = 12, ADDED = 3 };
        uint32_t best = UINT32_MAX, skips[2] = {1, 1};
        for (uint32_t n = 0; n < WINDOW && n < best; n++) {
            uint32_t in_tgt = i + n < r.to[SRC] ? distance_to(&in[TGT], a[i + n], j) : UINT32_MAX;
            uint32_t in_src = j + n < r.to[TGT] ? distance_to(&in[SRC], b[j + n], i) : UINT32_MAX;
            if (in_src != UINT32_MAX && in_src + ADDED * n < best)
                best = (skips[SRC] = in_src) + ADDED * (skips[TGT] = n);
            if (in_tgt != UINT32_MAX && ADDED * in_tgt + n < best)
                best = (skips[SRC] = n) + ADDED * (skips[TGT] = in_tgt);
        }
        i += skips[SRC];
        j += skips[TGT];
    }
    match(g, lists, gap, level + 1, levels);
}

// For the rank of each of src's blocks, that of tgt's. NULL unless the two graphs are the same.
static uint32_t *pair_blocks(guide *g) {
    const sp_cfg *src = &g->shapes[SRC].cfg, *tgt = &g->shapes[TGT].cfg;
    if (src->count != tgt->count)
        return NULL;
    uint32_t *ranks = SP_NEW_ARRAY(&g->arena, uint32_t, src->count);
    for (uint32_t rank = 0; rank < src->count; rank++) {
        const sp_block *a = src->order[rank], *b = tgt->order[ranks[rank]];
        if (a->succs.count != b->succs.count || a->preds.count != b->preds.count)
            return NULL;
        // A branch may have been turned round.
        bool turned = a->succs.count == 2 && sp_s_lasting(a->succs.at[0]->name) &&
                      sp_text_equal(a->succs.at[0]->name, b->succs.at[1]->name);
        for (uint32_t i = 0; i < a->succs.count; i++) {
            uint32_t *known = &ranks[src->rank[a->succs.at[i]->id]];
            uint32_t other = tgt->rank[b->succs.at[turned ? !i : i]->id];
            if (*known && *known != other)
                return NULL;
            *known = other;
        }
    }
    return ranks;
}

// The blocks that have kept their names cut both lists into stretches. Ops that are just alike
// within one are paired first, since a longer diff is easily led astray. Then come the gaps.
static void match_between_namesakes(guide *g, const listing *lists) {
    const shape *src = &g->shapes[SRC], *tgt = &g->shapes[TGT];
    const uint32_t ends[] = {lists[SRC].ops.count, lists[TGT].ops.count};
    range r = {0};
    for (uint32_t rank = 1; rank < src->cfg.count; rank++) {
        if (!src->namesakes[rank] || !tgt->cfg.rank[src->namesakes[rank]->id])
            continue;
        r = (range){
            {r.to[SRC], r.to[TGT]},
            {lists[SRC].starts[rank], lists[TGT].starts[tgt->cfg.rank[src->namesakes[rank]->id]]}};
        match(g, lists, r, EXACTLY, BY_ADDRESS);
    }
    if (r.to[SRC])
        match(g, lists, (range){{r.to[SRC], r.to[TGT]}, {ends[SRC], ends[TGT]}}, EXACTLY,
              BY_ADDRESS);
    for (r = (range){0}; r.from[SRC] < ends[SRC];
         r = (range){{r.to[SRC] + 1, r.to[TGT] + 1}, {0}}) {
        for (side which = SRC; which <= TGT; which++)
            for (r.to[which] = r.from[which];
                 r.to[which] < ends[which] &&
                 !g->shapes[which].partner[lists[which].ops.at[r.to[which]]->id];)
                r.to[which]++;
        match(g, lists, r, EXACTLY, LEVELS);
    }
}

static void match_ops(guide *g) {
    const uint32_t *ranks = pair_blocks(g);
    listing lists[] = {list_ops(g, SRC, false), list_ops(g, TGT, !ranks)};
    const uint32_t *src = lists[SRC].starts, *tgt = lists[TGT].starts;
    if (!ranks)
        match_between_namesakes(g, lists);
    for (uint32_t i = 0; ranks && i < g->shapes[SRC].cfg.count; i++)
        match(g, lists, (range){{src[i], tgt[ranks[i]]}, {src[i + 1], tgt[ranks[i] + 1]}}, EXACTLY,
              LEVELS);
    // Blocks without names are known by their place in the graph.
    for (uint32_t i = 0; ranks && i < g->shapes[SRC].cfg.count; i++) {
        g->shapes[SRC].namesakes[i] = g->shapes[TGT].cfg.order[ranks[i]];
        g->shapes[TGT].namesakes[ranks[i]] = g->shapes[SRC].cfg.order[i];
    }
    g->reshaped = !ranks;
    for (side which = SRC; which <= TGT; which++) {
        for (uint32_t i = 0; i < lists[which].ops.count; i++) {
            const sp_value *op = lists[which].ops.at[i];
            g->reshaped |=
                !g->shapes[which].partner[op->id] &&
                (which == TGT || (op->type->lane_count && g->shapes[SRC].last_use[op->id]));
        }
    }
}

// A clone keeps the ids, and a pass keeps the names.
static void find_namesakes(guide *g) {
    const shape *src = &g->shapes[SRC], *tgt = &g->shapes[TGT];
    bool by_id =
        src->func->module == tgt->func->module && !strcmp(src->func->name, tgt->func->name);
    sp_map named = {0};
    const sp_value **found = g->namesakes[SRC] =
        SP_NEW_ARRAY(&g->arena, const sp_value *, src->func->value_limit);
    g->namesakes[TGT] = SP_NEW_ARRAY(&g->arena, const sp_value *, tgt->func->value_limit);
    for (uint32_t i = 0; i < tgt->ops.count; i++) {
        const sp_value *op = tgt->ops.at[i];
        if (by_id && op->id < src->func->value_limit)
            found[op->id] = op;
        else if (!by_id && own_name(op))
            *sp_map_slot(&g->arena, &named, op->name, strlen(op->name)) = (void *)op;
    }
    for (uint32_t i = 0; i < src->ops.count; i++) {
        const sp_value *op = src->ops.at[i];
        if (named.count && own_name(op))
            found[op->id] = sp_map_get(&named, op->name, strlen(op->name));
        if (found[op->id])
            g->namesakes[TGT][found[op->id]->id] = op;
    }
}

static void find_blocks_by_name(guide *g) {
    shape *src = &g->shapes[SRC], *tgt = &g->shapes[TGT];
    sp_map named = {0};
    for (shape *of = src; of <= tgt; of++) {
        for (uint32_t rank = 0; rank < of->cfg.count; rank++) {
            const sp_block *block = of->cfg.order[rank];
            void **first = sp_s_lasting(block->name)
                               ? sp_map_slot(&g->arena, &named, block->name, strlen(block->name))
                               : NULL;
            if (first && of == src)
                *first = (void *)block;
            if (!first || !*first || of == src)
                continue;
            g->has_names |= rank > 0;
            tgt->namesakes[rank] = *first;
            src->namesakes[src->cfg.rank[tgt->namesakes[rank]->id]] = block;
        }
    }
}

// Whether tgt has an op that only computes, other than an address, which src has not.
static bool computes_anew(guide *g) {
    sp_map had = {0};
    for (side which = SRC; which <= TGT; which++) {
        const uint64_t *hashes = hash_values(g, which);
        for (uint32_t i = 0; i < g->shapes[which].ops.count; i++) {
            const sp_value *op = g->shapes[which].ops.at[i];
            if (!sp_has_trait(op, SP_LANEWISE) || op->op == SP_OP_PTRADD)
                continue;
            uint64_t key = sp_hash_mix(hash_of(op, hashes), op->flags);
            if (which == SRC)
                *sp_map_slot(&g->arena, &had, &key, sizeof key) = g;
            else if (!sp_map_get(&had, &key, sizeof key))
                return true;
        }
    }
    return false;
}

// Whether each load without a partner only feeds what has none either.
static bool keeps_reads(guide *g, side which) {
    const shape *of = &g->shapes[which];
    bool *matters = SP_NEW_ARRAY(&g->arena, bool, of->func->value_limit);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = of->ops.count; i--;) {
            const sp_value *op = of->ops.at[i];
            if (op->op == SP_OP_LOAD && matters[op->id] && !of->partner[op->id])
                return false;
            for (uint32_t j = 0; j < op->arg_count; j++)
                matters[op->args[j]->id] |=
                    op->args[j]->type->lane_count && (matters[op->id] || of->partner[op->id]);
        }
    }
    return true;
}

void sp_s_match(guide *g) {
    find_namesakes(g);
    find_blocks_by_name(g);
    match_ops(g);
    g->keeps_reads = g->shapes[SRC].cfg.has_cycle && keeps_reads(g, SRC) && keeps_reads(g, TGT);
    g->reshaped = g->reshaped || (sp_properties_of(g->shapes[SRC].func->module)->has_vague_inputs &&
                                  computes_anew(g));
}
