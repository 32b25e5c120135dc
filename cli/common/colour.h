// Colour for verdicts and errors. It is used only on a terminal, and never where NO_COLOR is set.
#ifndef SP_CLI_COMMON_COLOUR_H
#define SP_CLI_COMMON_COLOUR_H

#include <stdbool.h>
#include <stdio.h>

// Whether the stream is a terminal that can do more than print lines.
bool sp_is_terminal(FILE *out);
// Prints a verdict, a kind of finding or "error", padded to `width`.
void sp_print_coloured(FILE *out, const char *word, int width);

#endif
