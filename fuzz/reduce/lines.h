// Reduces source in any language with brackets, by its lines: it takes out runs of statements and
// declarations, and opens up blocks. All else it leaves to the compiler.
#ifndef SP_FUZZ_REDUCE_LINES_H
#define SP_FUZZ_REDUCE_LINES_H

#include <stdint.h>

#include "fuzz/reduce/text.h"

typedef struct sp_line_syntax {
    const char *directive; // starts a line that belongs to the next declaration; may be NULL
    // The line, counted from 1, of a declaration that the compiler refuses as unused; or 0. That
    // line then goes too. May be NULL.
    uint32_t (*unused_line)(const char *complaint);
} sp_line_syntax;

// `text` must have the fault. The caller frees the result.
char *sp_reduce_lines(const char *text, const sp_text_oracle *oracle);
char *sp_reduce_lines_of(const sp_line_syntax *syntax, const char *text,
                         const sp_text_oracle *oracle);

#endif
