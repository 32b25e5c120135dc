// Generates programs, or mutates those of a corpus.
#include "fuzz/campaign/supply.h"

#include <inttypes.h>
#include <stdio.h>

#include "fuzz/mutate/mutate.h"

enum { MAX_STACKED = 6, CROSSOVER_PERCENT = 25 };

static const sp_seed_file *any_file(const sp_supply *supply, sp_choices *choices) {
    return &supply->corpus.at[sp_choose(choices, supply->corpus.count)];
}

static const sp_func *any_func(const sp_seed_file *file, sp_choices *choices) {
    return file->at[sp_choose(choices, file->count)];
}

static sp_func *mutant_of(const sp_supply *supply, const sp_seed_file *file, sp_choices *choices) {
    sp_func *mutant = sp_func_clone(any_func(file, choices));
    if (sp_chance(choices, CROSSOVER_PERCENT))
        sp_crossover(mutant, any_func(any_file(supply, choices), choices), choices);
    for (uint32_t left = 1 + sp_choose(choices, MAX_STACKED); left; left--)
        sp_mutate(mutant, SP_MUTATE_ANY, &supply->settings, choices);
    return mutant;
}

void sp_supply_group(const sp_supply *supply, uint64_t first, uint64_t count, sp_group *group,
                     sp_gen_stats *stats) {
    uint64_t base = first - first % supply->group_size;
    sp_choices choices = sp_choices_of_seed(supply->seed, base);
    bool mutate = supply->corpus.count && base / supply->group_size % 2 == 0;
    const sp_seed_file *file = mutate ? any_file(supply, &choices) : NULL;
    group->module = mutate ? NULL : sp_gen_module(&supply->settings, &choices);
    group->count = 0;
    // Earlier programs of the group are made too, as later ones may use their globals.
    for (uint64_t index = base;
         (index < first || index - first < count) && index < base + supply->group_size; index++) {
        char *name = group->names[group->count];
        snprintf(name, sizeof group->names[0], "f%" PRIu64, index);
        sp_func *func = mutate ? mutant_of(supply, file, &choices)
                               : sp_gen_func(group->module, name, &supply->settings, &choices,
                                             index < first ? NULL : stats);
        if (mutate)
            func->name = name;
        if (index >= first)
            group->funcs[group->count++] = func;
        else if (mutate)
            sp_func_free(func);
    }
}

void sp_group_free(sp_group *group) {
    for (uint32_t i = 0; !group->module && i < group->count; i++)
        sp_func_free(group->funcs[i]);
    sp_module_free(group->module);
}
