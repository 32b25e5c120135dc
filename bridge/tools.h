// What `gen`, `opt`, `run`, `check` and `report` do with the files of a compiler that is built in.
#ifndef SP_BRIDGE_TOOLS_H
#define SP_BRIDGE_TOOLS_H

#include "bridge/steps.h"
#include "fuzz/generate/generate.h"

typedef struct sp_gen_request {
    sp_gen_settings settings; // its `aim` is the passes
    uint64_t seed, count;
    const char *language; // as --emit names it; NULL where none is asked for
} sp_gen_request;

// How many programs of a sample reach a "feature", a "shape", or a "pass" or one of its rules.
typedef struct sp_share {
    const char *kind, *name, *rule;
    uint64_t programs;
} sp_share;

// A zeroed one is empty.
typedef struct sp_shares {
    sp_arena arena;
    SP_VEC(sp_share) rows;
    uint64_t memory_ops; // of all programs, where they are counted
} sp_shares;

typedef struct sp_optimizing {
    const char *function; // may be NULL
    FILE *log;            // gets a line for each rewrite; may be NULL
    void (*remarked)(void *context, const sp_func *func, const sp_remark *remark);
    void *context;
} sp_optimizing;

typedef struct sp_interpreting {
    const char *function; // which the program has
    sp_words arguments;
    uint64_t seed, steps;
    FILE *trace, *out; // get each step, and the outcome in words; either may be NULL
} sp_interpreting;

// A function of one program, and what it is compared with in another or the same.
typedef struct sp_named_pair {
    sp_program *programs[2];
    const char *names[2];
} sp_named_pair;

typedef struct sp_replaying {
    sp_named_pair pair;
    const json_t *facts; // of a finding, or a record: its "counterexample" and "reversed"
    const char *file;    // that they are from
    const sp_check_options *check;
    FILE *trace; // gets each step; may be NULL
    bool draws;  // the bytes of memory are wanted
} sp_replaying;

typedef struct sp_tools {
    bool (*print)(const sp_gen_request *sample, FILE *out, sp_error *error);
    bool (*measure)(const sp_gen_request *sample, sp_shares *shares, sp_error *error);
    // It may change the program. Where it ran, the caller frees `text`.
    sp_target_status (*optimize)(const sp_target *target, sp_program *program,
                                 const sp_optimizing *how, char **text, sp_error *error);
    // Gives what `run --json` prints, or NULL on an error.
    json_t *(*interpret)(sp_program *program, const sp_interpreting *how, sp_error *error);
    // Gives NULL on an error, and otherwise an object with a "reason". Where the runs differ, it
    // has:
    //   "counterexample"  as in a finding, with positions in these programs
    //   "text"            the same in words
    //   "where_seen"      as in sp_picture; only if it `draws`, as is the next
    //   "strips"          each with "object", "start", "more_before", "more_after" and "bytes": for
    //                     each, [words, written] of the three rows, and "differs" and "at_issue"
    json_t *(*replay)(const sp_replaying *how, sp_error *error);
    // Adds a given pair as a step, which the row then judges. NULL where pairs are in our IR.
    bool (*add_step)(sp_compiled *made, const sp_named_pair *pair, sp_error *error);
} sp_tools;

// The target of the built-in passes for a file with this extension. Either may be NULL.
sp_target_spec sp_built_in(sp_arena *arena, const char *passes, const char *language);
const sp_tools *sp_tools_for(const char *passes, const char *language);
// The extension that decides who compares the two.
const char *sp_language_of_pair(sp_program *const programs[2]);

#endif
