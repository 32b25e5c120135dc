// The table of subcommands, and the options that each takes.
#include "cli/command.h"

const sp_command *const sp_commands[] = {
#define SP_COMMAND(name) &sp_command_##name,
#include "cli/commands.def"
#undef SP_COMMAND
    NULL,
};

const sp_option *sp_command_option(const sp_command *command, uint32_t index) {
    for (const sp_option *own = command ? command->options : NULL; own && own->name; own++)
        if (!index--)
            return own;
    for (const sp_option *option = sp_common_options; option->name; option++) {
        bool is_used =
            !command || (option->group & command->common) || option->group == SP_USES_ALL;
        if (is_used && !index--)
            return option;
    }
    return NULL;
}
