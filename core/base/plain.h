// Prints text from an input or a target so that it cannot steer the terminal.
#ifndef SP_CORE_BASE_PLAIN_H
#define SP_CORE_BASE_PLAIN_H

#include <stdio.h>

// Control characters, but for newline and tab, are written as `\1b`.
void sp_print_plain(FILE *out, const char *text);

#endif
