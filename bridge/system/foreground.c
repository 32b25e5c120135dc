#include "bridge/system/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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

// Returns only where it fails. The compiler must not outlive us, and write code that nobody checks.
static void become_compiler(const sp_foreground *process, const sigset_t *mask, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) || getppid() != parent)
        return;
    for (int i = 0; i < (int)SP_COUNT_OF(process->streams); i++)
        if (process->streams[i] && dup2(fileno(process->streams[i]), i) < 0)
            return;
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvpe(process->argv[0], (char *const *)process->argv, (char *const *)process->envp);
}

// Returns an errno.
static int start(const sp_foreground *process, const sigset_t *mask, pid_t *pid) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return errno;
    pid_t parent = getpid();
    *pid = fork();
    if (!*pid) {
        become_compiler(process, mask, parent);
        _exit(write(ends[1], &errno, sizeof errno) < 0);
    }
    int cause = *pid < 0 ? errno : 0;
    close(ends[1]);
    if (read(ends[0], &cause, sizeof cause) > 0)
        waitpid(*pid, NULL, 0);
    close(ends[0]);
    return cause;
}

bool sp_foreground_run(const sp_foreground *process, int *status, sp_error *error) {
    sigset_t awaited = awaited_signals(), usual;
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    pid_t pid = 0;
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
    return !cause ||
           sp_fail(error, NULL, 0, "cannot run %s: %s", process->argv[0], strerror(cause));
}

const char *const *sp_without_ccache(sp_arena *arena) {
    SP_VEC(const char *) variables = {0};
    SP_PUSH(arena, variables, "CCACHE_DISABLE=1");
    for (char **variable = environ; *variable; variable++)
        SP_PUSH(arena, variables, *variable);
    SP_PUSH(arena, variables, NULL);
    return variables.at;
}
