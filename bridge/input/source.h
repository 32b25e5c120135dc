// The bytes of an input, as people save them, made ready for a parser.
#ifndef SP_BRIDGE_INPUT_SOURCE_H
#define SP_BRIDGE_INPUT_SOURCE_H

#include <stdio.h>

#include "bridge/input/program.h"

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
// Both that and sp_program_read.
sp_program *sp_program_parse(const char *name, const char *data, size_t size, sp_error *error);

#endif
