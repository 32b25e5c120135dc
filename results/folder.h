// A campaign's folder, open for writing: locked, and changed only by atomic steps.
#ifndef SP_RESULTS_FOLDER_H
#define SP_RESULTS_FOLDER_H

#include "results/finding.h"
#include "results/ledger.h"

typedef struct sp_folder {
    const char *path;
    int lock;
    json_t *ledger;
    json_t *findings; // the facts of each, by name
} sp_folder;

// Makes the folder if need be. Fails, changing nothing, where another process has it open or it is
// damaged. `path` is not copied.
bool sp_folder_open(sp_folder *folder, const char *path, sp_error *error);
void sp_folder_close(sp_folder *folder);

// Writes the finding, unless its cause is there already with as small an input. It sets the
// finding's "replay", which depends on where that lies.
bool sp_folder_keep(sp_folder *folder, const sp_finding *finding, sp_error *error);
bool sp_folder_save_ledger(sp_folder *folder, sp_error *error);
// Adds the findings and the ledger of the campaign at `path`, which may be running.
bool sp_folder_merge(sp_folder *folder, const char *path, sp_error *error);

// These two are for any number of processes at once, beside a campaign or not. They take no lock
// and read no other finding. The first makes the folder, and fails where it cannot be written to.
bool sp_folder_prepare(const char *path, sp_error *error);
// Writes the finding, in the place of one with its cause. It sets "replay", and may change "name".
// It is not flushed, which would take far longer than a check does to find it again.
bool sp_folder_add(const char *path, const sp_finding *finding, sp_error *error);

// Adds to `findings` the facts of each finding at `path`, by name.
bool sp_index_findings(json_t *findings, const char *path, sp_error *error);

#endif
