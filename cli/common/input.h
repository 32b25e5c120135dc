// Reads the files that commands are given.
#ifndef SP_CLI_COMMON_INPUT_H
#define SP_CLI_COMMON_INPUT_H

#include "bridge/input/source.h"

// A `.ssa`, `.ll` or `.bc` file, or with `-` standard input. Under any other name the contents
// tell the language. sp_program_module gives its functions. NULL on an error.
sp_program *sp_load_program(const char *path, sp_error *error);
// The same, or a `.mach` file, whose functions are in `mach`.
sp_program *sp_load_any_program(const char *path, sp_error *error);
// A text file as it is. The caller frees it. NULL on an error.
char *sp_load_text(const char *path, sp_error *error);
// These parse what sp_load_text gave for this path. The first is for one of many files: it returns
// even where LLVM's reader crashes, which otherwise ends the command.
sp_program *sp_program_of_text(const char *path, const char *text, sp_error *error);
sp_program *sp_any_program_of_text(const char *path, const char *text, sp_error *error);

// The text, past its byte order mark if it has one.
const char *sp_past_byte_order_mark(const char *text);

#endif
