// `check --lit PATH...`: checks LLVM's lit tests, each under the passes of its `RUN` lines.
#ifndef SP_CLI_CHECK_LIT_H
#define SP_CLI_CHECK_LIT_H

#include "cli/command.h"

sp_exit sp_check_lit(const sp_options *options);

#endif
