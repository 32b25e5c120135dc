// Runs tasks in forked workers under hard limits of time and memory, and hands over their records
// in the order of the tasks, however many workers there are.
#ifndef SP_BRIDGE_SYSTEM_TASKS_H
#define SP_BRIDGE_SYSTEM_TASKS_H

#include <jansson.h>

#include "bridge/system/pool.h"
#include "core/base/error.h"

typedef struct sp_task {
    uint32_t index;
    uint32_t resume; // 0, or what the last try gave to sp_task_limit before it was lost
    double spent;    // seconds, by the earlier tries
    double started;  // the worker's processor time when this try began
    int channel;
} sp_task;

typedef struct sp_work {
    uint32_t count, jobs;
    uint64_t memory; // bytes by which a worker may outgrow its parent
    void *context;
    // In a worker, whose changes to the context last for its later tasks.
    void (*run)(void *context, sp_task *task);
    // In the parent: completes a fallback record. `signal` is 0 where none ended the worker. If the
    // record has "seconds", they are those of the lost part by then.
    void (*explain)(void *context, json_t *record, sp_loss loss, int signal);
    // In the parent. Returning false ends the work.
    bool (*deliver)(void *context, json_t *record);
    // In the parent, as soon as a record comes, while earlier tasks may hold up its delivery. May
    // be NULL.
    void (*receive)(void *context, json_t *record);
} sp_work;

// Fails only where no worker can be started.
bool sp_work_run(const sp_work *work, sp_error *error);

// Begins a part of the task that may hang or die, and lasts until the next. If it dies or takes
// longer, as an sp_stopwatch counts, `fallback` stands for its record, and the task is run again
// with `resume`, unless that is 0. A task calls this first. The functions take over the reference.
void sp_task_limit(const sp_task *task, json_t *fallback, double seconds, uint32_t resume);
void sp_task_record(const sp_task *task, json_t *record);
// The processor time that all of its tries have taken so far.
double sp_task_seconds(const sp_task *task);

#endif
