#ifndef SP_CORE_BASE_CLOCK_H
#define SP_CORE_BASE_CLOCK_H

#include <time.h>

// Seconds on a clock that never steps back. Deadlines are readings of it.
static inline double sp_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
