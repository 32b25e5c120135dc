#include "bridge/clang/process.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/arena.h"

// The end of a child, and the requests to stop that are not ignored, as under `nohup`.
static sigset_t awaited_signals(void) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < SP_COUNT_OF(stopping); i++) {
        struct sigaction action;
        if (!sigaction(stopping[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&set, stopping[i]);
    }
    return set;
}

// Returns an errno.
static int start(const sp_clang_process *process, const sigset_t *mask, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < (int)SP_COUNT_OF(process->streams); i++)
        if (process->streams[i])
            posix_spawn_file_actions_adddup2(&actions, fileno(process->streams[i]), i);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawnp(pid, process->argv[0], &actions, &attributes,
                             (char *const *)process->argv, (char *const *)process->envp);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool sp_clang_run(const sp_clang_process *process, int *status, sp_error *error) {
    sigset_t awaited = awaited_signals(), usual;
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    pid_t pid;
    int cause = start(process, &usual, &pid), stop = 0;
    while (!cause && !waitpid(pid, status, WNOHANG)) {
        int signal = sigwaitinfo(&awaited, NULL);
        if (signal > 0 && signal != SIGCHLD) {
            stop = signal;
            kill(pid, stop);
        }
    }
    if (stop)
        raise(stop);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return !cause || sp_fail(error, NULL, 0,
                             "cannot run %s: %s. Install it, or name another with "
                             "--clang or STOREPROOF_CLANG",
                             process->argv[0], strerror(cause));
}
