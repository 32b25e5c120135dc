// The optimizer under test: a row of the table of compilers, opened with some passes and options.
#ifndef SP_BRIDGE_TARGET_H
#define SP_BRIDGE_TARGET_H

#include "bridge/input/program.h"
#include "bridge/lineup.h"
#include "bridge/llvm/watch/runs.h"
#include "core/passes/passes.h"

// Its strings must outlive the target.
typedef struct sp_target_spec {
    const char *text; // such as "core", "llvm:dse,gvn" or "cmd:sed 3d"
    const char *opt;  // may be NULL
    const char *const *opt_args;
    uint32_t opt_arg_count;
    double timeout; // seconds for one run in a process of its own
    bool isolated;  // run even the core and our own LLVM in a child, which costs a parse
    // The rest may be left out.
    const char *passes;         // of --passes
    const char *toolchain;      // of a baseline, in place of the one on PATH
    const char *culprit, *arch; // the pass that a finding blames, and the machine that it is for
    const char *language;       // the extension of the input, where that is known
    uint32_t jobs;
    bool is_written_for; // storeproof will write its input, and must know what it can read
    bool is_fuzzed;
    // Of a compiler that is not in the table, such as a pass of the library's caller.
    const struct sp_compiler *row;
    void *own;
} sp_target_spec;

// One pass of an LLVM pipeline. The core's pipeline and a command are each one step.
typedef struct sp_target_step {
    const char *name;   // such as "licm"; NULL for the core and for a command
    const char *target; // opens a target that runs this step alone
    const char *text;   // the same without its prefix: passes, or a command
    bool sees_callees;  // give this as `bodies_used` for both sides
    // Of a step that sp_target_watch can open, such as `default<O2>`: what to watch. Else NULL.
    const char *watched;
} sp_target_step;

typedef SP_VEC(sp_target_step) sp_target_steps;

typedef struct sp_target {
    sp_arena arena;
    sp_target_spec spec;
    const struct sp_compiler *compiler;
    void *own;                 // the row's
    const char *title;         // for people, such as "LLVM 19.1.7"; may be NULL
    const char *arch;          // that it compiles for, where that matters; may be NULL
    const char *omission;      // what of --passes it cannot show; may be NULL
    const char *aim;           // the passes that generated programs are to set off; may be NULL
    const char *reads;         // the extensions of the files that it takes as they are, with commas
    bool is_one_way;           // its output is in another language, so --equivalent has no meaning
    bool lists_every_function; // as a unit, though it runs in a process of its own
    sp_language language;      // that it writes
    const char *extension;     // such as "ssa" or "ll"
    const char *version;       // such as "19.1.7"; "" for a command
    uint32_t llvm_version;     // the major version to write `.ll` for; 0 where it reads `.ssa`
    bool in_process;           // so its crash or hang is the caller's
    bool has_reports, only_reports; // of analyses among its passes
    sp_target_step whole;           // all of the steps in one run
    sp_target_steps steps;
    // The same, with `default<O2>` and its kin spelt out. Run one by one, these do nearly what the
    // real pipeline does, which finishes each function before it inlines it.
    sp_target_steps passes;
    sp_words
        parts; // where it has no such steps: a target for each of its passes, if it has several
    const sp_lineups *lineups; // of one that stands for many pipelines in a campaign; else NULL
    bool takes_plugin;         // so a step is watched by that, and not through what `opt` prints
} sp_target;

#define SP_TARGET_NAMES_ITS_PASSES                                                                 \
    "--passes is for --target go: other targets name theirs, as in llvm:dse"

// Fails at once on an unknown pass, or an `opt` that does not run. NULL on an error.
sp_target *sp_target_open(const sp_target_spec *spec, sp_error *error);
// For a target from the command line, whose findings are to be kept.
void sp_trust_target(const sp_target_spec *spec);
// A target that runs only this one of its steps or passes. It must be closed first.
sp_target *sp_target_narrow(const sp_target *target, const sp_target_step *step);
// NULL is ignored.
void sp_target_close(sp_target *target);

// Functions of one module as a file in the target's language. The caller frees it. NULL where that
// language cannot express them.
char *sp_target_source(const sp_target *target, const sp_func *const *funcs, uint32_t count,
                       sp_error *error);
// The same, parsed and ready to run.
sp_program *sp_target_program(const sp_target *target, const sp_func *const *funcs, uint32_t count,
                              sp_error *error);

typedef enum sp_target_status {
    SP_TARGET_RAN,
    SP_TARGET_CRASHED,
    SP_TARGET_HUNG,
    SP_TARGET_INVALID,    // its output is not valid IR
    SP_TARGET_UNREADABLE, // it accepts its output, but we cannot read it
    SP_TARGET_REJECTED,   // it refuses the input, or cannot be started
} sp_target_status;

// It owns its members.
typedef struct sp_target_outcome {
    sp_target_status status;
    sp_program *after;  // where it ran
    char *output;       // text that is invalid or unreadable; may be NULL
    char message[4096]; // a line on what went wrong, then the start of its standard error
} sp_target_outcome;

// `before` must be in the target's language. A child is killed, with all that it started, at the
// timeout or when this process ends.
sp_target_outcome sp_target_run(const sp_target *target, const sp_target_step *step,
                                sp_program *before);
// The same for a step that is `watched`, always in a child. It adds what each pass did to `runs`,
// as far as it came.
sp_target_outcome sp_target_watch(const sp_target *target, const sp_target_step *step,
                                  sp_program *before, sp_pass_runs *runs);
void sp_target_outcome_free(sp_target_outcome *outcome);
// "crash", "hang" or "invalid", or NULL for a status that is no fault of the target.
const char *sp_target_fault(sp_target_status status);

#endif
