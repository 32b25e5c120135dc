// How a run of a campaign stands, whatever its target.
#ifndef SP_FUZZ_CAMPAIGN_STANDING_H
#define SP_FUZZ_CAMPAIGN_STANDING_H

#include "fuzz/triage/known.h"
#include "results/counts.h"

typedef struct sp_standing {
    sp_counts counts; // of this run
    double seconds;
    uint32_t findings;           // in the folder, without the known ones
    uint32_t harms[SP_HARMS];    // those, by harm
    uint32_t failing;            // those of them that fail the campaign
    uint32_t known;              // known faults that the folder has, or that this run has met
    uint64_t untried;            // functions of the corpus that the run did not get to
    bool target_gone;            // it has come to refuse every program
    char refusal[SP_TALLY_TEXT]; // the last reason for which it refused one
} sp_standing;

// Fills in `findings`, `harms` and `failing` from a folder's facts by name.
void sp_count_findings(sp_standing *standing, json_t *findings, const sp_known *known,
                       sp_harms fail_on);
// Sets the members "findings", "failing" and "harms" of `object`.
void sp_findings_to_json(const sp_standing *standing, json_t *object);

#endif
