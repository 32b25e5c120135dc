// The bytes of an input, as people save them, made ready for a parser.
#ifndef SP_FUZZ_TARGET_SOURCE_H
#define SP_FUZZ_TARGET_SOURCE_H

#include <stdio.h>

#include "fuzz/target/program.h"

// All of the stream, terminated. The caller frees it. NULL on an error, or past the limit.
char *sp_read_stream(FILE *in, const char *name, size_t *size, sp_error *error);
// Refuses what is empty, binary or UTF-16, and says which. The text is terminated.
bool sp_check_text(const char *name, const char *text, size_t size, sp_error *error);
// The size of the one that the text starts with, or 0.
size_t sp_byte_order_mark(const char *text);

// In either case of letters. `extension` has no dot.
bool sp_has_extension(const char *path, const char *extension);

typedef struct sp_source {
    const char *data; // within what was given, past a byte order mark
    size_t size;
    sp_language language; // by the name's extension, or else by the contents
} sp_source;

// The data is terminated.
bool sp_source_of(const char *name, const char *data, size_t size, sp_source *source,
                  sp_error *error);

#endif
