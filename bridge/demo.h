// How a finding is shown with the stock compiler alone. A row gives the commands, and bridge/filing
// makes reproduce.sh and report.md of them.
//
// The commands are lines of POSIX sh. They run in a temporary folder that holds before.EXT and
// `files`, and whatever comes from a user must be quoted in them.
#ifndef SP_BRIDGE_DEMO_H
#define SP_BRIDGE_DEMO_H

#include "bridge/target.h"
#include "results/finding.h"

typedef enum sp_demo_mode {
    SP_DEMO_FAULTY,
    SP_DEMO_OFF,   // without the pass
    SP_DEMO_WHOLE, // with all of the optimizer in its place
    SP_DEMO_MODES
} sp_demo_mode;

typedef enum sp_presence { SP_CANNOT_TELL, SP_ABSENT, SP_PRESENT } sp_presence;

typedef struct sp_named_text {
    const char *name, *text;
} sp_named_text;

// A row may leave any of its part NULL. Without `compile` there is no script.
typedef struct sp_demo {
    sp_arena arena;
    const sp_finding *finding;
    sp_target_spec spec; // that runs the pass at fault
    uint32_t attempt;    // from 0; the next is made while `can_retry` and nothing is shown
    bool only_words;     // no script will be made, so nothing need be run

    const char *title;   // ahead of its version, such as "LLVM"
    const char *command; // for the report: runs the pass on before.EXT
    // The script's variables and their programs. The first is the compiler.
    SP_VEC(sp_named_text) tools;
    SP_VEC(sp_named_text) files;
    const char *input; // in the place of the finding's `before`
    // The words that are "$@" in `compile`. It is one simple command, and alone shows a crash.
    const char *words[SP_DEMO_MODES], *compile;
    const char *verify;   // fails where the compiler's output is not valid
    const char *link;     // makes ./program, unless `compile` does
    const char *run;      // by default ./program
    const char *filter;   // of what that prints
    const char *expected; // by default what it prints under SP_DEMO_OFF
    const char *obstacle; // why running cannot show a miscompilation
    const char *remark;   // a sentence for the report
    bool can_retry;
    bool off_may_fail; // so a run without optimization says nothing of the script

    // Names all of the optimizer, in Markdown. Without words for it, that is what `compile` runs.
    const char *whole;
    const char *namesakes;    // a pattern for other versions of the compiler on PATH
    const char *version_word; // that makes one tell its version; by default --version
    // Whether this program miscompiles the input too, told without the script.
    sp_presence (*look)(const struct sp_demo *demo, const char *program, const char *version,
                        sp_demo_mode mode);
} sp_demo;

// Whether the finding is a miscompilation, and not a crash, a hang or invalid output.
bool sp_demo_is_miscompile(const sp_demo *demo);
// A relative path is made absolute.
void sp_demo_tool(sp_demo *demo, const char *variable, const char *program);
void sp_demo_file(sp_demo *demo, const char *name, const char *text);
// Quoted, with spaces between them.
const char *sp_demo_words(sp_demo *demo, sp_words words);
// Where the words name a file by a relative path: what makes a command run in this folder. Else "".
const char *sp_demo_from_here(sp_demo *demo, sp_words words);

#endif
