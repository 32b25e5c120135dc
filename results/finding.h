// A finding: one fault of a target, as it is kept in DIR/findings/NAME. docs/json.md gives the
// format.
#ifndef SP_RESULTS_FINDING_H
#define SP_RESULTS_FINDING_H

#include "bridge/input/program.h"
#include "bridge/system/disk.h"

enum { SP_FINDING_FORMAT = 1 };

typedef enum sp_fault_kind {
    SP_NO_FAULT,
    SP_MISCOMPILE,
    SP_CRASH,
    SP_HANG,
    SP_INVALID
} sp_fault_kind;

// As in finding.json.
const char *sp_fault_name(sp_fault_kind kind);

// SP_NO_FAULT for NULL, and for facts with no such "kind".
sp_fault_kind sp_finding_kind(const json_t *facts);

// The input as found, the reduced input, and what the target makes of that.
typedef enum sp_finding_file {
    SP_FILE_INPUT,
    SP_FILE_BEFORE,
    SP_FILE_AFTER,
    SP_FINDING_FILES
} sp_finding_file;

// What is written for the compiler's maintainers: report.md, and reproduce.sh.
typedef enum sp_paper { SP_PAPER_REPORT, SP_PAPER_SCRIPT, SP_PAPERS } sp_paper;

extern const char *const sp_paper_names[SP_PAPERS];

// It owns its members. A zeroed one is empty.
typedef struct sp_finding {
    json_t *facts;                 // finding.json
    char *texts[SP_FINDING_FILES]; // NULL where there is none, as after a crash
    // A file that has each of the texts, and is linked in their place. May be NULL, and is
    // borrowed.
    const char *original;
    char *papers[SP_PAPERS]; // NULL where there is none
} sp_finding;

void sp_finding_free(sp_finding *finding);

// Sets the member "name" from "kind", "pass", "harm", "cause" and "change", so that two findings
// have the same name exactly where they are the same fault, on any machine. Facts without a harm
// get `value`.
void sp_finding_christen(json_t *facts);
// Whether the two have the same kind, pass, harm and looseness.
bool sp_findings_are_alike(const json_t *a, const json_t *b);
// The one of `stored`, which are facts by name and have their harms, that is the same fault as this
// one, or NULL. All that a pass does by one looseness is one fault.
const json_t *sp_finding_among(const json_t *facts, const json_t *stored);
// Gives the finding the name and cause under which `stored` has it, if any, and never leaves it the
// name of another fault there.
void sp_finding_adopt_name(json_t *facts, const json_t *stored);
// The path of one of the finding's files, in its folder.
char *sp_finding_path(sp_arena *arena, const char *folder, const json_t *facts,
                      sp_finding_file file);
// Whether it holds a whole program for a compiler, and not the two sides of a step.
bool sp_finding_is_source(const json_t *facts);
// The shell command that shows the finding in this folder.
char *sp_finding_replay(sp_arena *arena, const char *folder, const json_t *facts);
// Whether `a` shows the cause better than `b`: by running, or else in fewer instructions.
bool sp_finding_is_smaller(const json_t *a, const json_t *b);

// Sets "llvm", where the finding's IR was read with another library than storeproof's own.
void sp_finding_note_llvm(json_t *facts);
// Chooses the library that the finding was made with, before its passes run again. Fails where
// another is open, or where no run of this user's has recorded it.
bool sp_finding_choose_llvm(const json_t *facts, sp_error *error);
// The same if it can be done, where the files are only to be read.
void sp_finding_prefer_llvm(const json_t *facts);

bool sp_finding_read(const char *folder, sp_finding *finding, sp_error *error);
// Whether that file of a finding read from this folder is there and is valid, as one that has been
// cut short is not.
bool sp_finding_parses(const char *folder, const sp_finding *finding, sp_finding_file file,
                       sp_error *error);
// The functions that the counterexample is for, as stored. False where they are not IR that can be
// read. Free both programs whatever the result.
bool sp_finding_pair(const sp_finding *finding, sp_program *programs[2], const sp_func *funcs[2]);
// Makes the folder, which is not atomic: write it aside, and publish it.
bool sp_finding_write(const char *folder, const sp_finding *finding, sp_error *error);
// The folders of the findings at `path`, which is a campaign, its findings folder, or one finding.
bool sp_finding_folders(sp_arena *arena, const char *path, sp_names *folders, sp_error *error);

#endif
