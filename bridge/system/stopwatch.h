// Measures the time that another process and its descendants spend, in a way that the machine's
// load does not change: their processor time, and the time for which all of them sleep. What they
// spend waiting for a processor or a disk does not count.
#ifndef SP_BRIDGE_SYSTEM_STOPWATCH_H
#define SP_BRIDGE_SYSTEM_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>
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

// Processor time of this process and of the children that it has waited for.
uint64_t sp_cpu_microseconds(void);
// 0 where the process is gone.
uint64_t sp_resident_bytes(pid_t pid);

#endif
