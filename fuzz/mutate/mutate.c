// Draws mutations from the table in mutations.def until one applies.
#include "fuzz/mutate/mutator.h"

static const struct {
    const char *name;
    bool (*apply)(sp_mutator *m);
    uint32_t kind, weight;
} mutations[] = {
#define SP_MUTATION(name, kind, weight) {#name, sp_mutate_##name, SP_MUTATE_##kind, weight},
#include "fuzz/mutate/mutations.def"
#undef SP_MUTATION
};

enum { MUTATION_COUNT = SP_COUNT_OF(mutations) };

const char *sp_mutation_name(uint32_t index) {
    return index < MUTATION_COUNT ? mutations[index].name : NULL;
}

const char *sp_mutate(sp_func *func, uint32_t kinds, const sp_gen_settings *settings,
                      sp_choices *choices) {
    if (func->unsupported)
        return NULL;
    uint32_t weights[MUTATION_COUNT], total = 0;
    for (uint32_t i = 0; i < MUTATION_COUNT; i++)
        total += weights[i] = mutations[i].kind & kinds ? mutations[i].weight : 0;
    sp_mutator m;
    sp_mutator_begin(&m, func, settings, choices);
    const char *applied = NULL;
    while (total && !applied) {
        uint32_t drawn = sp_choose(choices, total), index = 0;
        for (; drawn >= weights[index]; index++)
            drawn -= weights[index];
        if (mutations[index].apply(&m))
            applied = mutations[index].name;
        total -= weights[index];
        weights[index] = 0;
    }
    sp_mutator_end(&m, applied != NULL);
    return applied;
}
