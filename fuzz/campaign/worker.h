// What a campaign's worker does with an order. It sends what it finds. Its counts do not travel:
// they are in its shared state, where they survive a crash.
#ifndef SP_FUZZ_CAMPAIGN_WORKER_H
#define SP_FUZZ_CAMPAIGN_WORKER_H

#include "fuzz/campaign/examine.h"

// A zeroed one is new.
typedef struct sp_worker_age {
    double born;
    long settled_kilobytes;
} sp_worker_age;

// In the worker. Returns false once it is to be replaced.
bool sp_carry_out(const sp_job *job, sp_worker_state *state, const sp_order *order, int channel,
                  sp_worker_age *age);
// In the supervisor: the finding that a message holds. The caller frees it.
sp_finding sp_finding_of_message(const json_t *message);

#endif
