// Finds the fault that a file shows in a target, and shrinks the file around it. This is all that
// `recheck` and `reduce` do, whatever the compiler.
#ifndef SP_FUZZ_TRIAGE_DIAGNOSIS_H
#define SP_FUZZ_TRIAGE_DIAGNOSIS_H

#include "fuzz/triage/fault.h"
#include "results/finding.h"

typedef struct sp_case {
    sp_context *ctx;
    const char *file, *text;
    const char *function;        // may be NULL
    const json_t *stored;        // the facts of the finding that it is; may be NULL
    const sp_finding *as_stored; // that finding, if the target is its own; else NULL
    // For a reduction.
    const char *reduced_file; // its name in messages
    double deadline;
    bool is_trusted; // so it may be built and run
} sp_case;

// It owns its members. A zeroed one is empty.
typedef struct sp_diagnosis {
    sp_verdict verdict; // the worst
    char reason[256];   // for that verdict, or the fault's summary
    bool ran;           // the target did, on all that was asked
    bool changed;
    bool otherwise_proved;
    // Of the worst fault. Its facts are NULL where there is none.
    sp_finding finding;
    char *text;               // for people; may be NULL
    char alone[128];          // a target that has the fault on the finding's `before`; or empty
    const sp_target *culprit; // of a reduction: runs the pass at fault
    uint32_t size;            // of the input, before a reduction
    uint32_t steps, proved, tested;
} sp_diagnosis;

// These two fail where the target refuses the file, or the file lacks the function. The second
// prefers the stored fault to a worse one, and leaves one of another kind or harm unreduced.
bool sp_diagnose(const sp_case *c, sp_diagnosis *found, sp_error *error);
bool sp_reduce_case(const sp_case *c, sp_diagnosis *found, sp_error *error);
void sp_diagnosis_free(sp_diagnosis *found);

// Whether the fault is of another kind or harm than the stored one, which may be NULL. If so, it is
// dropped, and the reason says that.
bool sp_drop_other_fault(const json_t *stored, sp_diagnosis *found);

// The same two for a filter of IR.
void sp_diagnose_ir(const sp_case *c, sp_diagnosis *found);
bool sp_reduce_ir(const sp_case *c, sp_diagnosis *found, sp_error *error);
void sp_take_ir_fault(const sp_fault *fault, sp_diagnosis *found);

#endif
