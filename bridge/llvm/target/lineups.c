// A pass alone meets inputs that -O2 would have tidied away. After others, it meets their output,
// and analyses that they claim to have kept up to date.
#include "bridge/llvm/target/lineups.h"

#include <stdio.h>
#include <string.h>

#include "fuzz/generate/choices.h"

enum { WHOLE_PERCENT = 4, ALONE_PERCENT = 60, SET_UP_PERCENT = 35, MOST_PASSES = 4 };

typedef struct memory_pass {
    const char *name;
    uint32_t weight, since;
    const char *setups, *spellings;
} memory_pass;

static const memory_pass passes[] = {
#define PASS(...) {__VA_ARGS__},
#include "bridge/llvm/target/memory_passes.def"
#undef PASS
};

static void append(char *list, size_t room, const char *first, const char *word) {
    size_t length = strlen(list);
    snprintf(list + length, room - length, "%s%.*s", length ? "," : first, (int)strcspn(word, " "),
             word);
}

static void add_step(sp_lineup *lineup, const char *spelling) {
    append(lineup->target, sizeof lineup->target, "llvm:", spelling);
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

static void add_pass(sp_lineup *lineup, const memory_pass *pass, sp_choices *choices) {
    for (const char *setup = pass->setups; setup && *setup; setup = next_word(setup))
        if (sp_chance(choices, SET_UP_PERCENT))
            add_step(lineup, setup);
    const char *spelling = pass->spellings;
    while (next_word(spelling) && sp_chance(choices, 30))
        spelling = next_word(spelling);
    add_step(lineup, spelling);
    append(lineup->aim, sizeof lineup->aim, "", pass->name);
}

static sp_lineup numbered(uint64_t number, uint32_t version) {
    sp_lineup lineup = {0};
    sp_choices choices = sp_choices_of_seed(number, 0);
    if (number > SP_COUNT_OF(passes) && !sp_chance(&choices, WHOLE_PERCENT)) {
        bool alone = sp_chance(&choices, ALONE_PERCENT);
        for (uint32_t left = alone ? 1 : 2 + sp_choose(&choices, MOST_PASSES - 1); left--;)
            add_pass(&lineup, any_pass(&choices, version), &choices);
        lineup.size = SP_ONE_OF(&choices, uint32_t, 8, 12, 12, 20);
    } else if (number && number <= SP_COUNT_OF(passes) && passes[number - 1].since <= version) {
        add_step(&lineup, passes[number - 1].spellings);
        append(lineup.aim, sizeof lineup.aim, "", passes[number - 1].name);
    } else {
        strcpy(lineup.aim, "memory");
    }
    return lineup;
}

const sp_lineups sp_llvm_memory_lineups = {numbered, SP_COUNT_OF(passes)};
