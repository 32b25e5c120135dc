// What the writers of whole programs share, for languages with braces.
#ifndef SP_BRIDGE_SOURCE_TEXT_H
#define SP_BRIDGE_SOURCE_TEXT_H

#include <stdbool.h>
#include <stdio.h>

bool sp_is_name_letter(char c);
// The next use of the name at or after `from`, but as a field. NULL where there is none.
const char *sp_source_find(const char *text, const char *from, const char *name);
bool sp_source_uses(const char *text, const char *name);
// Prints lines, each with a `unit` for `depth` and for each brace that is open.
void sp_source_indent(FILE *out, const char *lines, int depth, const char *unit);

#endif
