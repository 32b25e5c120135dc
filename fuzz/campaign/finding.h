// A finding: one fault of a target, as it is kept in DIR/findings/NAME. docs/json.md gives the
// format.
#ifndef SP_FUZZ_CAMPAIGN_FINDING_H
#define SP_FUZZ_CAMPAIGN_FINDING_H

#include "fuzz/campaign/disk.h"

enum { SP_FINDING_FORMAT = 1 };

// The input as found, the reduced input, and what the target makes of that.
typedef enum sp_finding_file {
    SP_FILE_INPUT,
    SP_FILE_BEFORE,
    SP_FILE_AFTER,
    SP_FINDING_FILES
} sp_finding_file;

// It owns its members. A zeroed one is empty.
typedef struct sp_finding {
    json_t *facts;                 // finding.json
    char *texts[SP_FINDING_FILES]; // NULL where there is none, as after a crash
} sp_finding;

void sp_finding_free(sp_finding *finding);

// Sets the member "name" from "kind", "pass" and "cause". Two findings have the same name exactly
// where they have the same cause, on any machine.
void sp_finding_christen(json_t *facts);
// A stored finding may have as its cause what this one has as its "trigger". Where `stored` lists
// one by that name, this one takes its name and cause.
void sp_finding_adopt_name(json_t *facts, const json_t *stored);
// The path of one of the finding's files, in its folder.
char *sp_finding_path(sp_arena *arena, const char *folder, const json_t *facts,
                      sp_finding_file file);
// The shell command that shows the finding in this folder.
char *sp_finding_replay(sp_arena *arena, const char *folder, const json_t *facts);
// Whether `a` shows the cause better than `b`.
bool sp_finding_is_smaller(const json_t *a, const json_t *b);

bool sp_finding_read(const char *folder, sp_finding *finding, sp_error *error);
// Whether that file of a finding read from this folder is there and is valid, as one that has been
// cut short is not.
bool sp_finding_parses(const char *folder, const sp_finding *finding, sp_finding_file file,
                       sp_error *error);
// Makes the folder, which is not atomic: write it aside, and publish it.
bool sp_finding_write(const char *folder, const sp_finding *finding, sp_error *error);
// The folders of the findings at `path`, which is a campaign, its findings folder, or one finding.
bool sp_finding_folders(sp_arena *arena, const char *path, sp_names *folders, sp_error *error);

#endif
