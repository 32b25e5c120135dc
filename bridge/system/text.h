// Reads text as people save it, within the limit on size.
#ifndef SP_BRIDGE_SYSTEM_TEXT_H
#define SP_BRIDGE_SYSTEM_TEXT_H

#include <stdio.h>

#include "core/base/error.h"

enum { SP_MAX_INPUT_BYTES = 256 << 20 };

// All of the stream, terminated. The caller frees it. NULL on an error, or past the limit.
char *sp_read_stream(FILE *in, const char *name, size_t *size, sp_error *error);
// Refuses what is empty, binary or UTF-16, and says which. The text is terminated.
bool sp_check_text(const char *name, const char *text, size_t size, sp_error *error);
// The size of the one that the text starts with, or 0.
size_t sp_byte_order_mark(const char *text);

#endif
