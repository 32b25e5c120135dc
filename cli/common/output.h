// Errors, JSON lines and output files, the same for every subcommand.
#ifndef SP_CLI_COMMON_OUTPUT_H
#define SP_CLI_COMMON_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/common/colour.h"
#include "core/base/plain.h"

// These two print to standard error, and return SP_EXIT_USAGE.
sp_exit sp_complain(const sp_error *error);
__attribute__((format(printf, 1, 2))) sp_exit sp_refuse(const char *format, ...);
// For what goes wrong without ending the command.
__attribute__((format(printf, 1, 2))) void sp_warn(const char *format, ...);

// One line, flushed. Make strings with sp_json_text, which copes with any bytes.
void sp_print_json(FILE *out, const json_t *json);
// As sp_disk_replace, but `-` is standard output.
bool sp_write_file(const char *path, const char *text, sp_error *error);

// From now on a write to a closed pipe fails, and does not end this process.
void sp_outlive_readers(void);
// Whether that has happened.
bool sp_has_lost_reader(void);

#endif
