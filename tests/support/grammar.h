// Writes random text from a grammar. tests/support/programs.grammar explains the notation.
//
// Each choice depends only on the seed and on its place in the derivation. So the two sides of a
// pair come out alike but where the grammar tells them apart, and one choice can be made anew.
#ifndef SP_TESTS_SUPPORT_GRAMMAR_H
#define SP_TESTS_SUPPORT_GRAMMAR_H

#include "core/base/map.h"

typedef struct grammar {
    sp_arena arena;
    sp_map rules;
} grammar;

typedef struct draft {
    const grammar *grammar;
    sp_arena *arena;
    char side;       // '-' or '+'
    uint64_t redone; // one of another draft's `choices`, to make in another way; or 0
    SP_VEC(uint64_t) choices, instances;
    SP_VEC(char) text, in_scope; // the second has blanks for the scopes that have ended
} draft;

grammar read_grammar(const char *path);
// As it is.
void add_text(draft *to, const char *text, size_t length);
// A line in the grammar's notation, such as "$Statement".
void add_derived(draft *to, const char *line, uint64_t seed);
// Terminated, and in the draft's arena.
const char *text_of(draft *whole);

#endif
