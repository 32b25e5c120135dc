// Situations are hashed into slots, so their count is a little below the true one.
#include "fuzz/campaign/reach.h"

void sp_reach_add(sp_reach *total, const sp_reach *more) {
    total->generator.programs += more->generator.programs;
    total->generator.memory_ops += more->generator.memory_ops;
    for (int i = 0; i < SP_FEATURE_COUNT; i++)
        total->generator.features[i] += more->generator.features[i];
    for (int i = 0; i < SP_MAX_SHAPES; i++)
        total->generator.shapes[i] += more->generator.shapes[i];
    for (int i = 0; i < SP_RULE_SLOTS; i++)
        total->rules[i] += more->rules[i];
    for (int i = 0; i < SP_SITUATION_SLOTS; i++)
        total->situations[i] |= more->situations[i];
}

uint32_t sp_reach_situations(const sp_reach *reach) {
    uint32_t count = 0;
    for (int i = 0; i < SP_SITUATION_SLOTS; i++)
        count += reach->situations[i];
    return count;
}

bool sp_reach_rewrite(void *context, const sp_func *before, const sp_func *after,
                      const sp_rewrite *rewrite) {
    (void)after;
    sp_reach *reach = context;
    reach->rules[sp_rule_slot(rewrite)]++;
    reach->situations[sp_situation(before, rewrite) % SP_SITUATION_SLOTS] = true;
    return true;
}

static void count_memory_ops(const sp_func *func, int step, int counts[SP_OP_COUNT][2]) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->mem || value->op == SP_OP_LOCAL)
                counts[value->op][sp_is_ordered(value)] += step;
}

void sp_reach_change(sp_reach *reach, const sp_func *before, const sp_func *after) {
    int gained[SP_OP_COUNT][2] = {{0}};
    count_memory_ops(before, -1, gained);
    count_memory_ops(after, 1, gained);
    uint64_t hash = 0;
    for (int op = 0; op < SP_OP_COUNT; op++)
        for (int ordered = 0; ordered < 2; ordered++)
            hash = sp_hash_mix(hash, gained[op][ordered] > 0 ? 2 : gained[op][ordered] < 0);
    reach->situations[hash % SP_SITUATION_SLOTS] = true;
}

void sp_reach_tally_rest(const sp_reach *reach, sp_tally *tally) {
    for (uint32_t pass = 0; pass < sp_pass_count; pass++) {
        uint64_t rest = 0;
        for (uint32_t rule = 0; rule < SP_MAX_PASS_RULES; rule++)
            rest += reach->rules[pass * SP_MAX_PASS_RULES + rule];
        if (!rest)
            continue;
        uint64_t *outcomes = sp_tally_pass(tally, sp_passes[pass].name);
        for (sp_verdict verdict = SP_UNKNOWN; verdict <= SP_PROVED; verdict++)
            rest -= outcomes[verdict] < rest ? outcomes[verdict] : rest;
        outcomes[SP_ONLY_TESTED] = rest;
    }
}
