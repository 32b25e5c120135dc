// A pass alone meets inputs that -O2 would have tidied away. After others, it meets their output,
// and analyses that they claim to have kept up to date.
#include "bridge/llvm/target/lineups.h"

#include <stdio.h>
#include <string.h>

#include "core/base/words.h"
#include "fuzz/generate/choices.h"

enum {
    WHOLE_PERCENT = 4,
    ALONE_PERCENT = 60,
    SET_UP_PERCENT = 35,
    MOST_PASSES = 4,
    MOST_SETUPS = 4
};

typedef struct memory_pass {
    const char *name;
    uint32_t weight, since;
    const char *setups, *spellings;
} memory_pass;

// Each ends at a space.
typedef struct steps {
    uint32_t count;
    const char *at[MOST_PASSES * (MOST_SETUPS + 1)];
} steps;

static const memory_pass passes[] = {
#define PASS(...) {__VA_ARGS__},
#include "bridge/llvm/target/memory_passes.def"
#undef PASS
};

static void add_aim(sp_lineup *lineup, const char *name) {
    size_t length = strlen(lineup->aim);
    snprintf(lineup->aim + length, sizeof lineup->aim - length, "%s%s", length ? "," : "", name);
}

static bool is_on_module(const char *step) {
    return sp_starts_with(step, "module(") || sp_starts_with(step, "cgscc(") ||
           sp_starts_with(step, "require<");
}

// LLVM takes all of a list for passes of the first one's kind.
static void spell(sp_lineup *lineup, const steps *list) {
    bool is_mixed = false;
    for (uint32_t i = 0; i < list->count; i++)
        is_mixed |= is_on_module(list->at[i]);
    for (uint32_t i = 0; i < list->count; i++) {
        const char *step = list->at[i];
        size_t length = strlen(lineup->target);
        bool wraps = is_mixed && !is_on_module(step);
        snprintf(lineup->target + length, sizeof lineup->target - length, "%s%s%.*s%s",
                 i ? "," : "llvm:", wraps ? "function(" : "", (int)strcspn(step, " "), step,
                 wraps ? ")" : "");
    }
}

// NULL past the last.
static const char *next_word(const char *word) {
    const char *space = strchr(word, ' ');
    return space ? space + 1 : NULL;
}

static const memory_pass *any_pass(sp_choices *choices, uint32_t version) {
    uint32_t sums[SP_COUNT_OF(passes)], sum = 0, index = 0;
    for (size_t i = 0; i < SP_COUNT_OF(passes); i++)
        sums[i] = sum += passes[i].since <= version ? passes[i].weight : 0;
    for (uint32_t drawn = sp_choose(choices, sum); sums[index] <= drawn;)
        index++;
    return &passes[index];
}

static void add_pass(sp_lineup *lineup, steps *list, const memory_pass *pass, sp_choices *choices) {
    for (const char *setup = pass->setups; setup && *setup; setup = next_word(setup))
        if (sp_chance(choices, SET_UP_PERCENT))
            list->at[list->count++] = setup;
    const char *spelling = pass->spellings;
    while (next_word(spelling) && sp_chance(choices, 30))
        spelling = next_word(spelling);
    list->at[list->count++] = spelling;
    add_aim(lineup, pass->name);
}

static sp_lineup numbered(uint64_t number, uint32_t version) {
    sp_lineup lineup = {0};
    steps list = {0};
    sp_choices choices = sp_choices_of_seed(number, 0);
    if (number > SP_COUNT_OF(passes) && !sp_chance(&choices, WHOLE_PERCENT)) {
        bool alone = sp_chance(&choices, ALONE_PERCENT);
        for (uint32_t left = alone ? 1 : 2 + sp_choose(&choices, MOST_PASSES - 1); left--;)
            add_pass(&lineup, &list, any_pass(&choices, version), &choices);
        lineup.size = SP_ONE_OF(&choices, uint32_t, 8, 12, 12, 20);
    } else if (number && number <= SP_COUNT_OF(passes) && passes[number - 1].since <= version) {
        list.at[list.count++] = passes[number - 1].spellings;
        add_aim(&lineup, passes[number - 1].name);
    } else {
        add_aim(&lineup, "memory");
    }
    spell(&lineup, &list);
    return lineup;
}

const sp_lineups sp_llvm_memory_lineups = {numbered, SP_COUNT_OF(passes)};
