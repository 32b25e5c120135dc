// One run of a campaign: hands out programs, keeps findings, and survives its workers.
#ifndef SP_FUZZ_CAMPAIGN_CAMPAIGN_H
#define SP_FUZZ_CAMPAIGN_CAMPAIGN_H

#include <signal.h>

#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/examine.h"
#include "fuzz/campaign/standing.h"
#include "results/folder.h"

typedef struct sp_listener {
    void (*progress)(void *context, const sp_standing *standing); // several times a second
    void (*found)(void *context, const json_t *facts);            // a new cause
    void (*warn)(void *context, const char *message);
    void *context;
} sp_listener;

typedef struct sp_campaign {
    sp_job job;
    sp_folder *folder;
    const sp_known *known;
    sp_engine *engine; // NULL for the built-in one
    uint32_t jobs;
    double seconds;     // 0 for no limit
    uint64_t runs;      // 0 for no limit
    uint64_t memory;    // bytes by which a worker may outgrow the supervisor
    bool stop_at_first; // new finding that fails the campaign
    const volatile sig_atomic_t *interrupted;
    sp_listener listener;
} sp_campaign;

// Fills in `standing` and `reach` even where it fails, as it does when the disk is full.
bool sp_campaign_run(const sp_campaign *campaign, sp_standing *standing, sp_reach *reach,
                     sp_error *error);

// Different on each call and each machine.
uint64_t sp_fresh_number(void);

#endif
