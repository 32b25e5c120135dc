// Reads the files that commands are given.
#ifndef SP_CLI_COMMON_INPUT_H
#define SP_CLI_COMMON_INPUT_H

#include "bridge/compiler.h"
#include "bridge/input/source.h"
#include "cli/common/options.h"
#include "fuzz/triage/known.h"

// A `.ssa`, `.ll` or `.bc` file, or with `-` standard input. Under any other name the contents
// tell the language. sp_program_module gives its functions. NULL on an error.
sp_program *sp_load_program(const char *path, sp_error *error);
// The same, or a file in another language that storeproof itself reads.
sp_program *sp_load_any_program(const char *path, sp_error *error);
// A text file as it is. The caller frees it. NULL on an error.
char *sp_load_text(const char *path, sp_error *error);
// Parses what sp_load_text gave for this path. It is for one of many files: it returns even where
// LLVM's reader crashes, which otherwise ends the command.
sp_program *sp_program_of_text(const char *path, const char *text, sp_error *error);
// The input of a compiler, which may be NULL. Source in its own language has only a text. The
// caller frees any program, which then owns the text.
bool sp_load_input(sp_arena *arena, const char *path, const sp_compiler *row, sp_program **program,
                   const char **text, sp_error *error);
// Loads each --known.
bool sp_load_known(const sp_options *options, sp_known *known, sp_error *error);

#endif
