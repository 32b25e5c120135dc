// Counts, by name and by depth in loops, the ops whose result is not fixed by their operands.
#include "verify/repeats.h"

#include <string.h>

#include "core/ir/cfg.h"

enum { DEPTHS = 8 }; // deeper loops count as the last

typedef struct tally {
    int surplus[DEPTHS]; // after's ops in at least so many loops, less before's
    uint32_t in_after;
} tally;

// A phi keeps its flags as a meaning that is not modelled.
static const char *name_of(const sp_value *op) {
    return op->op == SP_OP_OPAQUE ? op->text : op->op == SP_OP_PHI ? op->unmodelled : NULL;
}

// The bits of a NaN are free in any floating-point op, but LLVM's passes repeat those at will.
static bool makes_choice(const sp_value *op) {
    static const char *const words[] = {"nsz",     "reassoc", "arcp",    "contract", "afn",
                                        "fmuladd", "minnum",  "maxnum",  "fmin",     "fmax",
                                        "powi",    "lround",  "llround", "lrint",    "llrint"};
    const char *name = name_of(op);
    if (!name || !strncmp(name, "fcmp ", strlen("fcmp ")))
        return false;
    for (const char *word = name; *word; word += strspn(word, " .")) {
        size_t length = strcspn(word, " .");
        for (size_t i = 0; i < SP_COUNT_OF(words); i++)
            if (strlen(words[i]) == length && !strncmp(word, words[i], length))
                return true;
        word += length;
    }
    return false;
}

static bool has_choice(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (makes_choice(op))
                return true;
    return false;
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
static const char *count(sp_arena *arena, sp_map *tallies, const sp_func *func, bool is_after) {
    sp_cfg cfg = sp_cfg_of(arena, func);
    const uint32_t *depths = loop_depths(arena, &cfg);
    const bool *used = find_used(arena, func);
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        SP_EACH_VALUE(op, cfg.order[rank]) {
            if (!used[op->id] || !makes_choice(op))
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

const char *sp_repeated_choice(const sp_func *before, const sp_func *after) {
    if (!has_choice(after))
        return NULL;
    sp_arena arena = {0};
    sp_map tallies = {0};
    count(&arena, &tallies, before, false);
    const char *name = count(&arena, &tallies, after, true);
    sp_arena_free(&arena);
    return name;
}
