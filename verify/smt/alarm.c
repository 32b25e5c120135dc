// A thread uses at most a second of processor time in a second, so it is safe to sleep for the
// time that is left and then look again. A POSIX timer would need a signal and a global handler.
#include "verify/smt/alarm.h"

#include <signal.h>

#include "core/base/clock.h"

static const double SHORTEST_SLEEP = 0.002, LONGEST_SLEEP = 3600;

static void *watch(void *argument) {
    sp_alarm *alarm = argument;
    pthread_mutex_lock(&alarm->mutex);
    while (!alarm->stopped) {
        double left = alarm->deadline - sp_read_clock(alarm->clock);
        if (left <= 0)
            alarm->ring(alarm->context);
        double until = sp_now() + SHORTEST_SLEEP;
        if (left > 0)
            until += left < LONGEST_SLEEP ? left : LONGEST_SLEEP;
        struct timespec wake = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
        pthread_cond_clockwait(&alarm->wake, &alarm->mutex, CLOCK_MONOTONIC, &wake);
    }
    pthread_mutex_unlock(&alarm->mutex);
    return NULL;
}

bool sp_alarm_start(sp_alarm *alarm) {
    alarm->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    alarm->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    // The program's signals must go to its own threads.
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool started = !pthread_getcpuclockid(pthread_self(), &alarm->clock) &&
                   !pthread_create(&alarm->thread, NULL, watch, alarm);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return started;
}

void sp_alarm_stop(sp_alarm *alarm) {
    pthread_mutex_lock(&alarm->mutex);
    alarm->stopped = true;
    pthread_cond_signal(&alarm->wake);
    pthread_mutex_unlock(&alarm->mutex);
    pthread_join(alarm->thread, NULL);
    pthread_cond_destroy(&alarm->wake);
    pthread_mutex_destroy(&alarm->mutex);
}
