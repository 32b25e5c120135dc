// Counts, by name and by depth in loops, the ops whose result is not fixed by their operands, and
// tells them apart.
#include "verify/repeats.h"

#include <string.h>

#include "verify/prints.h"

enum { DEPTHS = 8 }; // deeper loops count as the last

typedef struct tally {
    int surplus[DEPTHS]; // after's ops in at least so many loops, less before's
    uint32_t in_after;
} tally;

// A phi keeps its flags as a meaning that is not modelled.
static const char *name_of(const sp_value *op) {
    return op->op == SP_OP_OPAQUE ? op->text : op->op == SP_OP_PHI ? op->unmodelled : NULL;
}

static bool has_word(const char *name, const char *const *words, size_t count) {
    for (const char *word = name; *word; word += strspn(word, " .")) {
        size_t length = strcspn(word, " .");
        for (size_t i = 0; i < count; i++)
            if (strlen(words[i]) == length && !strncmp(word, words[i], length))
                return true;
        word += length;
    }
    return false;
}

static bool gives_float(const sp_value *op) {
    for (uint32_t i = 0; i < op->type->lane_count; i++)
        if (op->type->lanes[i].type->kind == SP_TYPE_FLOAT)
            return true;
    return false;
}

static bool makes_choice(const sp_value *op, sp_loosenesses granted) {
    static const char *const loose[] = {"nsz",     "reassoc", "arcp",    "contract", "afn",
                                        "fmuladd", "minnum",  "maxnum",  "fmin",     "fmax",
                                        "powi",    "lround",  "llround", "lrint",    "llrint"};
    static const char *const make_no_nan[] = {"nnan",   "fneg",   "fabs",  "copysign",
                                              "sitofp", "uitofp", "select"};
    const char *name = name_of(op);
    if (!name || !strncmp(name, "fcmp ", strlen("fcmp ")))
        return false;
    return has_word(name, loose, SP_COUNT_OF(loose)) ||
           (op->op == SP_OP_OPAQUE && op->block->func->module->dialect == SP_DIALECT_LLVM &&
            !sp_grants(granted, SP_LOOSE_NAN_BITS) && gives_float(op) &&
            !has_word(name, make_no_nan, SP_COUNT_OF(make_no_nan)));
}

static uint32_t choices_in(const sp_func *func, sp_loosenesses granted) {
    uint32_t count = 0;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            count += makes_choice(op, granted);
    return count;
}

// By rank. A head's loop is the head and the later blocks that lead back to it.
static uint32_t *loop_depths(sp_arena *arena, const sp_cfg *cfg) {
    uint32_t *depths = SP_NEW_ARRAY(arena, uint32_t, cfg->count);
    uint32_t *last_head = SP_NEW_ARRAY(arena, uint32_t, cfg->count);
    uint32_t *stack = SP_NEW_ARRAY(arena, uint32_t, cfg->count + 1);
    for (uint32_t head = 1; head < cfg->count; head++) {
        stack[0] = head;
        for (uint32_t pending = 1; pending;) {
            const sp_block *block = cfg->order[stack[--pending]];
            for (uint32_t i = 0; i < block->preds.count; i++) {
                uint32_t pred = cfg->rank[block->preds.at[i]->id];
                if (pred == SP_UNREACHED || pred < head || last_head[pred] == head)
                    continue;
                last_head[pred] = head;
                depths[pred]++;
                stack[pending++] = pred;
            }
        }
    }
    return depths;
}

static bool *find_used(sp_arena *arena, const sp_func *func) {
    bool *used = SP_NEW_ARRAY(arena, bool, func->value_limit);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            for (uint32_t i = 0; i < op->arg_count; i++)
                used[op->args[i]->id] = true;
    return used;
}

// Before is counted first. Returns the name of which after is then the first to have too many.
static const char *count(sp_arena *arena, sp_map *tallies, const sp_func *func, bool is_after,
                         sp_loosenesses granted) {
    sp_cfg cfg = sp_cfg_of(arena, func);
    const uint32_t *depths = loop_depths(arena, &cfg);
    const bool *used = find_used(arena, func);
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        SP_EACH_VALUE(op, cfg.order[rank]) {
            if (!used[op->id] || !makes_choice(op, granted))
                continue;
            void **slot = sp_map_slot(arena, tallies, name_of(op), strlen(name_of(op)));
            tally *of_name = *slot = *slot ? *slot : SP_NEW(arena, tally);
            of_name->in_after += is_after;
            for (uint32_t depth = 0; depth <= depths[rank] && depth < DEPTHS; depth++) {
                of_name->surplus[depth] += is_after ? 1 : -1;
                if (of_name->surplus[depth] > 0 && (depth || of_name->in_after > 1))
                    return name_of(op);
            }
        }
    }
    return NULL;
}

const char *sp_repeated_choice(const sp_func *before, const sp_func *after,
                               sp_loosenesses granted) {
    if (!choices_in(after, granted))
        return NULL;
    sp_arena arena = {0};
    sp_map tallies = {0};
    count(&arena, &tallies, before, false, granted);
    const char *name = count(&arena, &tallies, after, true, granted);
    sp_arena_free(&arena);
    return name;
}

typedef enum likeness { IN_PLACE, BY_PRINT, BY_NAME, LIKENESSES } likeness;

// After's ops that are alike, in order.
typedef struct queue {
    SP_VEC(sp_value *) ops;
    uint32_t next;
} queue;

typedef struct matcher {
    sp_arena arena;
    sp_map queues;
    sp_prints prints[2];
    bool *taken; // by after's value id
} matcher;

static queue *queue_of(matcher *m, const sp_value *op, bool is_after, likeness how) {
    const sp_prints *prints = &m->prints[is_after];
    uint64_t key[] = {how, sp_hash_bytes(name_of(op), strlen(name_of(op))),
                      how == BY_NAME ? 0 : prints->of[op->id],
                      how == IN_PLACE ? prints->cfg.rank[op->block->id] : 0};
    void **slot = sp_map_slot(&m->arena, &m->queues, key, sizeof key);
    return *slot = *slot ? *slot : SP_NEW(&m->arena, queue);
}

// An op's number goes into `aux`, of which these ops make no other use.
static void match(matcher *m, sp_value *op, likeness how) {
    queue *like = queue_of(m, op, false, how);
    while (like->next < like->ops.count && m->taken[like->ops.at[like->next]->id])
        like->next++;
    if (like->next < like->ops.count) {
        m->taken[like->ops.at[like->next]->id] = true;
        op->aux = like->ops.at[like->next]->aux;
    } else if (how != IN_PLACE && like->ops.count) {
        op->aux = like->ops.at[0]->aux; // the two have been merged
    }
}

// Before may pick as it likes at each op, so any numbering of its ops is sound.
bool sp_separate_choices(const sp_func *before, const sp_func *after, sp_loosenesses granted,
                         sp_func *clones[2]) {
    if (choices_in(after, granted) < 2)
        return false;
    clones[0] = sp_func_clone(before);
    clones[1] = sp_func_clone(after);
    matcher m = {0};
    m.taken = SP_NEW_ARRAY(&m.arena, bool, after->value_limit);
    for (int i = 0; i < 2; i++)
        m.prints[i] = sp_prints_of(&m.arena, clones[i]);
    SP_EACH_REACHED(op, &m.prints[1]) {
        for (likeness how = 0; how < LIKENESSES && makes_choice(op, granted); how++) {
            queue *like = queue_of(&m, op, true, how);
            SP_PUSH(&m.arena, like->ops, op);
            op->aux = like->ops.count;
        }
    }
    for (likeness how = 0; how < LIKENESSES; how++)
        SP_EACH_REACHED(op, &m.prints[0])
    if (!op->aux && makes_choice(op, granted))
        match(&m, op, how);
    sp_arena_free(&m.arena);
    return true;
}
