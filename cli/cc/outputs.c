// We may be killed after the compiler has written a file, and before we have dated it. So a guard
// waits in a process group of its own, which a signal to the build does not reach.
#include "cli/cc/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct sp_output {
    const char *path;
    struct stat old; // zeroed where there was none
    struct timespec written;
    bool is_outdated;
} sp_output;

static void set_date(const char *path, struct timespec date) {
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, date}, 0);
}

void sp_outputs_outdate(sp_outputs *outputs) {
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        sp_output *file = &outputs->files.at[i];
        struct stat now;
        if (stat(file->path, &now) || !S_ISREG(now.st_mode) ||
            (now.st_ino == file->old.st_ino && now.st_ctim.tv_sec == file->old.st_ctim.tv_sec &&
             now.st_ctim.tv_nsec == file->old.st_ctim.tv_nsec))
            continue;
        file->written = now.st_mtim;
        file->is_outdated = true;
        set_date(file->path, (struct timespec){.tv_sec = 1});
    }
}

// The first pipe closes with us. The second closes with the last of the compiler's processes, of
// which a wrapper's may outlive us.
static _Noreturn void keep_guard(sp_outputs *outputs, const int ours[2], const int theirs[2]) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "cc-guard");
    close(ours[1]);
    close(theirs[1]);
    const int awaited[] = {ours[0], theirs[0]};
    for (size_t i = 0; i < SP_COUNT_OF(awaited); i++)
        if (!read(awaited[i], &(char){0}, 1))
            sp_outputs_outdate(outputs);
    _exit(0);
}

bool sp_outputs_guard(sp_arena *arena, sp_words paths, sp_outputs *outputs, sp_error *error) {
    *outputs = (sp_outputs){0};
    for (uint32_t i = 0; i < paths.count; i++) {
        sp_output file = {.path = strcmp(paths.at[i], "-") ? paths.at[i] : "/dev/stdout"};
        stat(file.path, &file.old);
        SP_PUSH(arena, outputs->files, file);
    }
    if (!paths.count)
        return true;
    int ours[2], theirs[2];
    pid_t guard = pipe2(ours, O_CLOEXEC) || pipe(theirs) ? -1 : fork();
    if (guard < 0)
        return sp_fail(error, NULL, 0, "cannot start a process: %s", strerror(errno));
    if (!guard)
        keep_guard(outputs, ours, theirs);
    setpgid(guard, guard);
    close(ours[0]);
    close(theirs[0]);
    outputs->guard = guard;
    outputs->to_guard = ours[1];
    outputs->inherited = theirs[1];
    return true;
}

void sp_outputs_release(sp_outputs *outputs, bool passed) {
    if (!outputs->guard)
        return;
    kill(outputs->guard, SIGKILL);
    waitpid(outputs->guard, NULL, 0);
    close(outputs->to_guard);
    close(outputs->inherited);
    for (uint32_t i = 0; passed && i < outputs->files.count; i++)
        if (outputs->files.at[i].is_outdated)
            set_date(outputs->files.at[i].path, outputs->files.at[i].written);
}
