// Checks a pair with scalable vectors for each small `vscale`. That can refute it, and never
// proves.
#ifndef SP_CLI_CHECK_SCALABLE_H
#define SP_CLI_CHECK_SCALABLE_H

#include "cli/check/checks.h"

bool sp_has_scalable_vectors(sp_func_pair pair, sp_pair_files files);
// As sp_check_pair. The finding of a refutation holds the files for its `vscale`.
sp_result sp_check_scalable(sp_checking *checking, const sp_task *task, json_t *record,
                            sp_func_pair pair, sp_pair_files files);
void sp_free_fixed_files(sp_checking *checking);

#endif
