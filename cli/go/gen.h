// `storeproof gen --emit go`.
#ifndef SP_CLI_GO_GEN_H
#define SP_CLI_GO_GEN_H

#include "cli/command.h"

sp_exit sp_gen_go(const sp_options *options);

#endif
