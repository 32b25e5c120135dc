// What a subcommand is, and what it is given. To add one, write cli/cmd_NAME.c and add a row to
// commands.def.
#ifndef SP_CLI_COMMAND_H
#define SP_CLI_COMMAND_H

#include "cli/common/options.h"

typedef enum sp_exit {
    SP_EXIT_OK,
    SP_EXIT_FOUND,     // something is refuted, or a target has a fault
    SP_EXIT_USAGE,     // bad usage or input
    SP_EXIT_UNDECIDED, // nothing is refuted, but something is bounded or unknown
} sp_exit;

typedef struct sp_command {
    const char *name;
    const char *summary; // one short line
    const char *usage;   // what follows the name; a line for each form
    const char *details; // whole lines for `--help`; may be NULL
    // Its own options, ended by a NULL name; may be NULL. One may stand in for a common option.
    const sp_option *options;
    uint32_t common; // SP_USES bits: the common options that its `--help` lists
    uint32_t min_operands, max_operands;
    bool passes_on; // from its first operand on, all words are operands: another program's
    // It stands in for a compiler. All words after its name are operands, so its own options come
    // before the name, or from the environment.
    bool is_compiler;
    sp_exit (*run)(const sp_options *options);
} sp_command;

#define SP_COMMAND(name) extern const sp_command sp_command_##name;
#include "cli/commands.def"
#undef SP_COMMAND

// In the order of `--help`, and ended by NULL.
extern const sp_command *const sp_commands[];
// The options that its `--help` lists, its own first; NULL past the last. With no command, all of
// the common ones.
const sp_option *sp_command_option(const sp_command *command, uint32_t index);

#endif
