// Measures the time that another process and its descendants spend, in a way that the machine's
// load does not change: their processor time, and the time for which all of them sleep. What they
// spend waiting for a processor or a disk does not count.
#ifndef SP_FUZZ_TARGET_STOPWATCH_H
#define SP_FUZZ_TARGET_STOPWATCH_H

#include <stdbool.h>
#include <sys/types.h>

// Sleep is sampled, so read the watch about this often.
enum { SP_STOPWATCH_MS = 25 };

typedef struct sp_stopwatch {
    pid_t pid;
    double used_before; // the processor time that does not count
    double read_at, asleep;
} sp_stopwatch;

sp_stopwatch sp_stopwatch_start(pid_t pid, double used_before);
// Whether it is time for the next reading.
bool sp_stopwatch_is_due(const sp_stopwatch *watch);
// Seconds since the start.
double sp_stopwatch_read(sp_stopwatch *watch);

#endif
