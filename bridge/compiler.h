// A row of the table of compilers: all that is particular to one. To add a compiler, define its row
// and list it in compilers.def. docs/adding-a-compiler.md shows how.
//
// A compiler either filters IR, so that storeproof can write its input and read its output, or
// takes programs in a language of its own and shows their steps. A row fills in one of the two
// parts.
#ifndef SP_BRIDGE_COMPILER_H
#define SP_BRIDGE_COMPILER_H

#include <jansson.h>

#include "bridge/demo.h"
#include "bridge/steps.h"
#include "bridge/system/child.h"
#include "bridge/target.h"
#include "bridge/tools.h"
#include "fuzz/reduce/text.h"

// One run of a filter of IR.
typedef struct sp_filter_job {
    const sp_target *target;
    const sp_target_step *step;
    sp_program *before;
    void *watcher; // the row's own, from its `watch`
    char output_name[128];
} sp_filter_job;

typedef struct sp_rewritten {
    sp_target_status status;
    sp_func *after; // which the caller frees; may be NULL unless it ran
    bool changed;
    uint64_t rewrites; // where they are counted
} sp_rewritten;

// How libFuzzer and AFL++ run a target.
typedef struct sp_engine_fit {
    const char *testing, *proving; // the fuzz targets without the solver, and with it
    const char *passes;            // as those take them
    const char *library;           // that they are to load, or NULL
    double prove_percent;          // by default; 0 for that of any campaign
} sp_engine_fit;

typedef struct sp_ir_part {
    // One of these two. The first runs in this process, and with `in_place` may change `before`.
    sp_target_outcome (*apply)(const sp_filter_job *job, bool in_place);
    sp_child_result (*start)(const sp_filter_job *job, sp_child child);
    // With `start`: whether a run that exited with an error has refused its input, and not crashed.
    bool (*refuses)(const sp_filter_job *job, const sp_child_result *result);
    // The rest may be NULL. This is sp_target_watch, for a row whose steps can be `watched`.
    sp_target_outcome (*watch)(sp_filter_job job, sp_pass_runs *runs);
    // For passes on our own IR, which need no text. Their `apply` is sp_filter_rewrite.
    sp_rewritten (*rewrite)(const sp_target *target, const sp_func *func,
                            const sp_observer *observer, sp_error *error);
    // For passes that name each rewrite: a unit that the row's `each_step` and `judge` take.
    sp_unit (*unit_of)(const sp_target *target, sp_arena *arena, const sp_func *func);
    // And the same rewrites one at a time, up to the first for which the visitor returns false.
    bool (*each_rewrite)(const sp_target *target, const sp_func *func, sp_rewrite_visitor *visit,
                         void *context, sp_error *error);
    // Fails where libFuzzer and AFL++ cannot run this target after all.
    bool (*fits_engines)(const sp_target *target, sp_engine_fit *fit, sp_error *error);
    // A step that must come first, since the compiler changes this program merely by reading it.
    const sp_target_step *(*reading)(const sp_target *target, sp_program *program);
    // The shell command that runs the target on a file, without storeproof.
    const char *(*command)(sp_arena *arena, const sp_target *target, const char *file);
    // A reduced input as a test for the compiler's own suite. The caller frees it. NULL on an
    // error.
    char *(*test_of)(const sp_target *target, const json_t *facts, const char *text,
                     sp_error *error);
    bool verifies_output;  // so output that we cannot read is no fault of its own
    bool keeps_signatures; // it may not drop a function or change how that is called
} sp_ir_part;

typedef struct sp_source_part {
    // Of a file, which is never changed. `file` names it in positions and errors.
    void (*compile)(const sp_target *target, const char *file, const char *text, sp_compiled *made);
    // Shows the unit's steps in order, until the visitor returns false. With `coarse`, a step may
    // stand for several.
    void (*each_step)(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context);
    // Imports the step and checks it, for which sp_judge_pair does most.
    sp_judged (*judge)(const sp_target *target, const sp_step *step, const sp_judging *judging);
    // The same program for the same seed and index. With `assemble` it is only a part of a file.
    const char *(*generate)(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index);
    // The reducer, such as sp_reduce_lines. The caller frees the result.
    char *(*reduce)(const char *text, const sp_text_oracle *oracle);

    // The rest may be NULL. Before any fork: readies it for this file, or for generated ones.
    bool (*prepare)(const sp_target *target, const char *text, sp_error *error);
    void (*release)(sp_compiled *made);
    // All that decides the step's verdict, by which a build remembers its proof. It may give NULL.
    const char *(*text_of_step)(sp_arena *arena, const sp_step *step);
    // A quicker way to compile what `generate` gives.
    void (*draw)(const sp_target *target, uint64_t seed, uint64_t index, sp_compiled *made);
    // Makes one file of many generated parts, whose units then tell their `program`.
    const char *(*assemble)(sp_arena *arena, const char *const *parts, uint32_t count);
    // Turns a reduced part, and the part that it came from, into programs that can be run.
    void (*complete)(const sp_target *target, sp_arena *arena, const char **reduced,
                     const char **input);
    // Builds the program with and without optimization, and runs it.
    sp_shown_run (*run)(const sp_target *target, sp_arena *arena, const char *text);

    // Once a fault is reduced: refines its "pass" and "cause", where that is too slow for `judge`.
    void (*blame)(const sp_target *target, const char *text, json_t *facts);

    // Of its language, where a finding holds the whole source. NULL where that holds a step's
    // sides.
    const char *extension;
    const char *culprit;     // the pass that a crash or a hang is blamed on
    double campaign_seconds; // for a step, by default
    double campaign_percent; // of programs that a campaign gives to the solver; by default all

    // These may be left out too. With the first, a file of this extension is told of the target.
    const char *language; // such as "Go"
    // What `gen --emit EXTENSION` prints: so many generated parts, as one program that can be run.
    const char *(*sample)(sp_arena *arena, uint64_t seed, uint32_t count);
    bool has_own_prover;    // whose obligations cannot be written down
    bool keeps_only_proofs; // in a build's cache, since what is undecided had only a share of the
                            // time
    bool times_itself;      // its `judge` calls sp_allow once it has read the step
    // Once a verdict that is no proof stands: adds the `sides` and `alone`, where that takes time.
    void (*follow_up)(const sp_step *step, const sp_judging *judging, sp_judged *judged);
} sp_source_part;

typedef struct sp_compiler {
    const char *forms; // of its targets, such as "cmd:COMMAND"; NULL where another row names them
    bool (*claims)(const sp_target_spec *spec);
    // Fills in the target, whose `spec` is set. It is closed whatever the result.
    bool (*open)(sp_target *target, sp_error *error);
    void (*close)(sp_target *target); // may be NULL
    // Turns a spec into that of the baseline at this path. May be NULL.
    bool (*baseline)(sp_arena *arena, const char *path, sp_target_spec *spec, sp_error *error);
    const char *pass_prefix; // with a pass's name it makes a target that runs that alone; or NULL
    bool takes_opt, takes_passes; // --opt and --opt-arg; --passes
    const char *option; // that names its program as --opt does, for one that has a default; or NULL
    bool runs_input;    // as real code, which a finding alone must not get done
    bool is_command;    // its target is one, which a finding alone must not get run
    // Says how one of its findings is shown without storeproof. May be NULL.
    void (*demonstrate)(sp_demo *demo);
    sp_ir_part ir;
    sp_source_part source;
    const sp_tools *tools; // of one that is built in
} sp_compiler;

#define SP_COMPILER(name) extern const sp_compiler sp_##name##_compiler;
#include "bridge/compilers.def"
#undef SP_COMPILER

// It ends with NULL.
extern const sp_compiler *const sp_compilers[];
// NULL where none claims it.
const sp_compiler *sp_compiler_for(const sp_target_spec *spec);

static inline bool sp_shows_steps(const sp_compiler *compiler) {
    return compiler && compiler->source.compile;
}

static inline bool sp_names_rewrites(const sp_target *target) {
    return target->compiler->ir.each_rewrite;
}

// For the rows of filters. The first takes over the text.
sp_target_outcome sp_filter_read(const sp_filter_job *job, char *text, size_t size);
sp_target_outcome sp_filter_rewrite(const sp_filter_job *job, bool in_place);
sp_target_outcome sp_filter_run_in_child(const sp_filter_job *job);
__attribute__((format(printf, 2, 3))) sp_target_outcome sp_filter_failure(sp_target_status status,
                                                                          const char *format, ...);

#endif
