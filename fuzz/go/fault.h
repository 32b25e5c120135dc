// Finds the compiler's fault on a Go file, and reduces the file to a program that shows it.
#ifndef SP_FUZZ_GO_FAULT_H
#define SP_FUZZ_GO_FAULT_H

#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/tally.h"
#include "fuzz/go/bench.h"
#include "verify/check.h"

typedef struct sp_go_lab {
    sp_go_bench bench;
    sp_check_options check;
    json_t *(*describe)(const struct sp_counterexample *counterexample);
    sp_checker *checker; // made when it is first needed
    bool never_runs;     // a program, since it is not the user's own
    sp_tally *tally;     // gets the verdict of each pair; may be NULL
} sp_go_lab;

void sp_go_lab_close(sp_go_lab *lab);

// Checks one pair. Where it is refuted, `*facts` is new, with the members of a finding.json that
// tell of the fault: "kind", "pass", "cause", "function", "summary" and more. Otherwise it is NULL.
sp_verdict sp_go_judge_pair(sp_go_lab *lab, const sp_go_entry *entry, json_t **facts);
// The same facts for a crash or a hang, and NULL for any other end.
json_t *sp_go_judge_end(const sp_go_compilation *compilation);

typedef struct sp_go_judgement {
    json_t *facts;      // of the first fault with the worst harm; may be NULL
    sp_verdict verdict; // the worst
    uint32_t pairs;     // that were judged
    const char *errors; // where the compiler refuses the file; else NULL
} sp_go_judgement;

// With `like`, only a fault of that pass, cause and harm counts. With `function`, only one in
// there.
sp_go_judgement sp_go_judge_file(sp_arena *arena, sp_go_lab *lab, const char *source,
                                 const json_t *like, const char *function);
// The same for the function that a finding is about.
sp_go_judgement sp_go_judge_stored(sp_arena *arena, sp_go_lab *lab, const sp_finding *finding,
                                   const json_t *like);

// These two fill in a finding whose "before" is the reduced program. Its facts tell in "shown" and
// "run" whether running that shows the fault. They fail where the fault does not happen again.
bool sp_go_reduce_body(sp_go_lab *lab, const char *body, const json_t *like, double deadline,
                       sp_finding *finding);
// If the file's output shows the fault, so does the result's.
bool sp_go_reduce_file(sp_go_lab *lab, const char *source, const json_t *like, double deadline,
                       sp_finding *finding);

#endif
