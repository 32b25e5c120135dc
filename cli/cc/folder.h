#ifndef SP_CLI_CC_FOLDER_H
#define SP_CLI_CC_FOLDER_H

#include "cli/common/options.h"

// Makes the folder for a build's results. NULL where there is none that can be written to.
const char *sp_results_folder(sp_arena *arena, const sp_options *options);

#endif
