// What a compiler with a language of its own makes of a program, and what the checker makes of
// that.
#ifndef SP_BRIDGE_STEPS_H
#define SP_BRIDGE_STEPS_H

#include <jansson.h>

#include "bridge/target.h"
#include "verify/check.h"

// For reading a step and importing it, which is no part of its timeout.
#define SP_READING_SECONDS 60.0

// A part of a compilation that one worker checks: a function, or one step of it.
typedef struct sp_unit {
    const char *function;
    const char *short_name; // by which it may be asked for too; may be NULL
    bool is_step;
    uint32_t program; // in a file that was assembled from several
    const void *own;
    // Of a step, for a build that shares out its time: the bytes of its text, or 0.
    size_t size;
    bool is_rationed; // it gets a share of that time, and not a limit of its own
} sp_unit;

// A zeroed one is empty.
typedef struct sp_compiled {
    sp_arena arena;
    sp_target_status status;
    sp_error error;             // where it is rejected
    const char *cause, *errors; // of a crash or a hang: a few words; what it printed, or NULL
    SP_VEC(sp_unit) units;
    void *own;
    const struct sp_source_part *part; // that shows and judges the units; NULL for the target's
} sp_compiled;

// One change by one pass.
typedef struct sp_step {
    const char *function, *pass, *rule, *package; // all but the first may be NULL
    sp_position position;
    bool changes_memory;
    bool is_routine; // its pass changes nearly every function, so a build gives it less time
    bool is_coarse;  // it stands for several, which are worth a look if it is not proved
    const void *own;
    bool is_last; // of its unit, where that is known, so it may take all the time that is left
    const char *demangled;  // the function; may be NULL
    const char *source;     // the file that was compiled; may be NULL
    sp_position definition; // of the function, for a step that has no position
} sp_step;

typedef bool sp_step_visitor(void *context, const sp_step *step);

typedef struct sp_judging {
    sp_checker **checker; // made when it is first needed
    sp_check_options check;
    bool only_runs;   // leave out the proof
    bool doubts;      // put a proof to a run as well, where that is cheap
    bool wants_sides; // of a fault
    // In a build: what a step may take once the quick search has failed; 0 for all that is left.
    double patience;
    bool wants_pass; // that does the same alone, whatever the verdict
    // Hears that what follows should end within these seconds. May be NULL.
    void (*allow)(void *context, double seconds);
    void *context;
} sp_judging;

// It owns its members.
typedef struct sp_judged {
    sp_result result;     // it lacks its counterexample where that is not of our IR
    bool is_tested;       // it has been run, which is all that can be done
    bool is_incomparable; // its `src` and `tgt` cannot be given to the checker
    bool is_refused;      // the pass cannot take the function
    // NULL unless it is a fault: its "kind" and "cause", and any "counterexample", "harm" and more.
    json_t *facts;
    char *text;           // the fault, for people; may be NULL
    sp_position position; // of the fault, where that is not the step's
    // Of a fault, where they are wanted: its two sides as files, and the extension of the first.
    char *sides[2];
    const char *language;
    const char *alone;   // a target that takes the first side, and has the fault too; may be NULL
    const char *assumes; // what a proof rests on that is not checked; may be NULL
    // Where the step was imported to our IR.
    sp_module *module;
    const sp_func *src, *tgt;    // the first is NULL where they cannot be compared
    struct sp_pair_files *files; // that those two are in; may be NULL, and is borrowed
    sp_arena arena;              // for what any of this points to
} sp_judged;

// Checks two functions of the module, which it takes over.
sp_judged sp_judge_pair(sp_module *module, const sp_func *src, const sp_func *tgt,
                        const sp_step *step, const sp_judging *judging);
// The same with a result that the row has got in its own way, and which it takes over too.
sp_judged sp_judged_pair(sp_module *module, const sp_func *src, const sp_func *tgt,
                         const sp_step *step, const sp_judging *judging, sp_result result);
// Gives it its two functions as `sides`, each with only the globals that it needs.
void sp_set_sides_alone(sp_judged *judged);
sp_checker *sp_judging_checker(const sp_judging *judging);
void sp_allow(const sp_judging *judging, double seconds);
// An `unknown`.
__attribute__((format(printf, 1, 2))) sp_result sp_undecided(const char *format, ...);
void sp_judged_free(sp_judged *judged);

// `target` may be NULL where it has a `part`.
void sp_compiled_free(const sp_target *target, sp_compiled *made);
// NULL names any.
bool sp_unit_is_named(const sp_unit *unit, const char *function);
// The facts of a crash or a hang; NULL for any other end.
json_t *sp_compiled_fault(const sp_target *target, const sp_compiled *made);

// What running a program shows.
typedef struct sp_shown_run {
    const char *obstacle;          // why it cannot be run or compared, or NULL
    const char *optimized, *plain; // its two outputs
    const char *plain_flags;       // that turn optimization off
    bool differ;
} sp_shown_run;

#endif
