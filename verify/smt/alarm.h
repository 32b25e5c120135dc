// Calls a function, from another thread, once this thread has used so much processor time.
#ifndef SP_VERIFY_SMT_ALARM_H
#define SP_VERIFY_SMT_ALARM_H

#include <pthread.h>
#include <stdbool.h>

typedef struct sp_alarm {
    double deadline; // of sp_cpu_now
    // It is called again every few milliseconds, since the first call may come too early.
    void (*ring)(void *context);
    void *context;

    clockid_t clock;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    bool stopped;
} sp_alarm;

// Takes an alarm of which only the first three fields are set. False where no thread can start.
bool sp_alarm_start(sp_alarm *alarm);
// Once this returns, the function is not running and is not called again.
void sp_alarm_stop(sp_alarm *alarm);

#endif
