// Worker processes, as their supervisor sees them. A worker takes an order, sends what it finds,
// and says when it is done. It writes no files, so it can be killed at any moment.
#ifndef SP_FUZZ_CAMPAIGN_CREW_H
#define SP_FUZZ_CAMPAIGN_CREW_H

#include <limits.h>
#include <sys/types.h>

#include "fuzz/campaign/examine.h"
#include "fuzz/target/stopwatch.h"

typedef enum sp_order_kind {
    SP_ORDER_SUPPLY,
    SP_ORDER_SEED_FILE,
    SP_ORDER_CRASH_FILE
} sp_order_kind;

typedef struct sp_order {
    sp_order_kind kind;
    uint64_t first; // among the supply's programs, or the file's functions
    uint32_t count;
    uint32_t file;       // in the supply's corpus
    bool guarded;        // the target took the last worker down
    char path[PATH_MAX]; // of an engine's crash file
} sp_order;

typedef struct sp_worker {
    pid_t pid; // 0 where none is running
    int socket;
    bool busy;
    sp_order order;
    sp_desk *desk; // shared with the process, and handed on to the next
    sp_stopwatch watch;
    double watched; // the start of the activity that the watch is on
} sp_worker;

typedef enum sp_news {
    SP_NEWS_FINDING,
    SP_NEWS_DONE,
    SP_NEWS_RETIRED, // done, and the process has ended to give its memory back
    SP_NEWS_DIED,
} sp_news;

bool sp_worker_init(sp_worker *worker, sp_error *error);
// Starts a process where none is running.
bool sp_worker_give(sp_worker *worker, const sp_order *order, const sp_job *job, sp_error *error);
// Waits for the worker's next word. Fills in `finding` for SP_NEWS_FINDING.
sp_news sp_worker_hear(sp_worker *worker, sp_finding *finding);
// How long it has been at its present activity, as an sp_stopwatch counts. Ask several times a
// second.
double sp_worker_lingered(sp_worker *worker);
// Ends the process, if any. Returns the signal that it had died of, or 0.
int sp_worker_stop(sp_worker *worker);
void sp_worker_free(sp_worker *worker);

// Makes this process end with its parent, whose id was read before the fork.
void sp_end_with_parent(pid_t parent);

#endif
