// LLVM's text as a list of lines, each one whole instruction, label or top-level entity. It knows
// just enough of the syntax to make edits, and leaves it to LLVM's parser to reject the bad ones.
#ifndef SP_FUZZ_REDUCE_LISTING_H
#define SP_FUZZ_REDUCE_LISTING_H

#include <stdbool.h>

#include "core/base/arena.h"

// A NULL line has been removed. Lines are immutable, so copies of a listing share them.
typedef SP_VEC(const char *) sp_listing;

// Without comments, and with a name for every numbered value and block.
sp_listing sp_listing_of(sp_arena *arena, const char *text);
// The caller frees it.
char *sp_listing_text(sp_listing listing);

// The end of the token at `at`: a name with its sigil, a word, a string, or one character.
const char *sp_token_end(const char *at);
// The line with `replacement` for the characters from `start` up to `end`.
const char *sp_splice(sp_arena *arena, const char *line, const char *start, const char *end,
                      const char *replacement);
const char *sp_replace_token(sp_arena *arena, const char *line, const char *token,
                             const char *replacement);
bool sp_begins(const char *line, const char *prefix);
bool sp_is_label(const char *line);
bool sp_is_terminator(const char *line);
// The line that closes the function which holds this line, or which it opens.
uint32_t sp_function_end(sp_listing listing, uint32_t line);

// Removes a function's unreachable blocks and their phi entries, and joins chains of blocks.
void sp_tidy_blocks(sp_arena *arena, sp_listing listing, uint32_t header);
// Removes the declarations, globals, types, attributes and metadata that no function needs.
void sp_drop_unused_entities(sp_arena *arena, sp_listing listing);

#endif
