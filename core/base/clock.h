#ifndef SP_CORE_BASE_CLOCK_H
#define SP_CORE_BASE_CLOCK_H

#include <sys/resource.h>
#include <time.h>

static inline double sp_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Seconds on a clock that never steps back, for how long a user waits.
static inline double sp_now(void) {
    return sp_read_clock(CLOCK_MONOTONIC);
}

// Seconds of processor time that this thread has used. A check's deadlines are readings of it, so
// that a verdict does not depend on the machine's load.
static inline double sp_cpu_now(void) {
    return sp_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

// The processor time of the child processes that have ended, and of theirs.
static inline double sp_children_seconds(void) {
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

#endif
