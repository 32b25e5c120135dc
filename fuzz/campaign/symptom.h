// Failures that look alike before they are reduced. The time for reduction is split evenly between
// symptoms, so that a fault that shows every second cannot crowd out one that shows once an hour.
#ifndef SP_FUZZ_CAMPAIGN_SYMPTOM_H
#define SP_FUZZ_CAMPAIGN_SYMPTOM_H

#include "fuzz/triage/fault.h"

enum { SP_SYMPTOM_SLOTS = 512, SP_SYMPTOM_CAUSES = 16 };

typedef struct sp_symptom {
    uint64_t hash; // 0 in a free slot
    uint64_t reductions, microseconds;
    uint32_t needs[SP_SYMPTOM_CAUSES]; // what its reductions have left, as sp_needs_of gives it
    uint32_t needs_count;
} sp_symptom;

// It holds no pointers, so it can lie in shared memory. A zeroed one is empty.
typedef struct sp_symptoms {
    sp_symptom at[SP_SYMPTOM_SLOTS];
} sp_symptoms;

// `pass` is the one at fault, and may be NULL.
uint64_t sp_symptom_hash(const sp_trial *trial, const sp_fault *fault, const char *pass);
sp_symptom *sp_symptom_of(sp_symptoms *symptoms, uint64_t hash);
void sp_symptom_note(sp_symptom *symptom, uint32_t needs, uint64_t microseconds);
// Whether a function with these needs has all that an earlier failure with the symptom needed.
bool sp_could_be_repeat(const sp_symptom *symptom, uint32_t needs);
// Whether it may have more of the microseconds that all symptoms share.
bool sp_symptom_has_time(const sp_symptoms *symptoms, const sp_symptom *symptom, uint64_t share);

#endif
