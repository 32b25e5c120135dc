// The child runs in a process group of its own, led by a guard that holds one end of a pipe. When
// our end closes, however this process ends, the guard kills the group. So no handler is needed,
// and even SIGKILL leaves nothing behind.
#include "bridge/system/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/system/stopwatch.h"
#include "bridge/system/text.h"
#include "core/base/clock.h"

enum { OUTPUT, ERRORS, STATUS, CHANNELS };
enum { NOT_FOUND = 127 };

// In a file, so that a child that does not read its input cannot block us.
static int input_file(const sp_child *child) {
    int file = memfd_create("input", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && done < child->input_size;) {
        ssize_t count = pwrite(file, child->input + done, child->input_size - done, (off_t)done);
        if (count < 0) {
            close(file);
            return -1;
        }
        done += (size_t)count;
    }
    return file;
}

static _Noreturn void become_child(const sp_child *child) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!child->argv) {
        int status = child->body(child->context);
        _exit(fflush(stdout) ? EXIT_FAILURE : status);
    }
    execvp(child->argv[0], (char *const *)child->argv);
    dprintf(STDERR_FILENO, "%s: %s\n", child->argv[0], strerror(errno));
    _exit(NOT_FOUND);
}

static void on_child_end(int signal) {
    (void)signal;
}

// Starts the child, and reports its wait status on `line`, whose closing ends the group.
static _Noreturn void become_guard(const sp_child *child, int input, int ends[CHANNELS][2]) {
    setpgid(0, 0);
    sigset_t all, but_child;
    sigfillset(&all);
    but_child = all;
    sigdelset(&but_child, SIGCHLD);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child_end}, NULL);
    dup2(input, STDIN_FILENO);
    dup2(ends[OUTPUT][1], STDOUT_FILENO);
    dup2(ends[ERRORS][1], STDERR_FILENO);
    int line = dup2(ends[STATUS][1], STDERR_FILENO + 1);
    closefrom(line + 1);
    pid_t pid = fork();
    if (!pid) {
        close(line);
        become_child(child);
    }
    int status = W_EXITCODE(NOT_FOUND, 0);
    bool wanted = true;
    while (wanted && pid > 0 && !waitpid(pid, &status, WNOHANG))
        wanted = ppoll(&(struct pollfd){.fd = line}, 1, NULL, &but_child) < 0;
    if (!wanted) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    bool told = wanted && write(line, &status, sizeof status) > 0;
    kill(0, SIGKILL);
    _exit(!told);
}

typedef struct collector {
    const sp_child *child;
    struct pollfd polls[CHANNELS];
    FILE *output;
    size_t output_size, errors_size;
    bool ended;
    int status;
} collector;

static void read_channel(collector *c, int channel, sp_child_result *result) {
    char buffer[1 << 16];
    ssize_t count = read(c->polls[channel].fd, buffer, sizeof buffer);
    size_t size = count > 0 ? (size_t)count : 0;
    if (!size) {
        c->polls[channel].fd = -1;
    } else if (channel == OUTPUT) {
        c->output_size += fwrite(buffer, 1, size, c->output);
    } else if (channel == ERRORS) {
        if (c->child->hear)
            c->child->hear(c->child->context, buffer, size);
        size_t room = sizeof result->errors - 1 - c->errors_size;
        memcpy(result->errors + c->errors_size, buffer, size < room ? size : room);
        c->errors_size += size < room ? size : room;
    } else {
        memcpy(&c->status, buffer, sizeof c->status);
        c->ended = true;
    }
}

// Reads until the child has ended and its pipes are empty. A child that uses several processors at
// once, as a build does, has its time on the wall's clock at least.
static void collect(collector *c, pid_t guard, double seconds, sp_child_result *result) {
    sp_stopwatch watch = sp_stopwatch_start(guard, 0);
    double earliest_end = sp_now() + seconds;
    bool late = false;
    while (c->output_size <= SP_MAX_INPUT_BYTES) {
        bool over = c->polls[STATUS].fd < 0;
        int ready = poll(c->polls, CHANNELS, over || late ? 0 : SP_STOPWATCH_MS);
        for (int i = 0; i < CHANNELS && ready > 0; i++)
            if (c->polls[i].revents)
                read_channel(c, i, result);
        if ((over && !ready) || (late && !c->ended && !over))
            break;
        if (sp_stopwatch_is_due(&watch))
            late = sp_stopwatch_read(&watch) > seconds && sp_now() > earliest_end;
    }
    if (c->output_size > SP_MAX_INPUT_BYTES) {
        result->end = SP_CHILD_FLOODED;
    } else if (c->ended) {
        result->end = WIFEXITED(c->status) ? SP_CHILD_EXITED : SP_CHILD_SIGNALLED;
        result->code = WIFEXITED(c->status) ? WEXITSTATUS(c->status) : WTERMSIG(c->status);
    } else {
        // Without a status before the deadline, the child has killed its own group.
        result->end = c->polls[STATUS].fd < 0 ? SP_CHILD_SIGNALLED : SP_CHILD_TIMED_OUT;
        result->code = SIGKILL;
    }
}

static void close_all(int ends[CHANNELS][2], int side) {
    for (int i = 0; i < CHANNELS; i++)
        if (ends[i][side] >= 0)
            close(ends[i][side]);
}

sp_child_result sp_child_run(const sp_child *child) {
    sp_child_result result = {.end = SP_CHILD_NOT_STARTED};
    int ends[CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}}, input = input_file(child);
    bool ready = input >= 0;
    for (int i = 0; i < CHANNELS; i++)
        ready = ready && !pipe2(ends[i], O_CLOEXEC);
    fflush(stdout);
    pid_t guard = ready ? fork() : -1;
    if (!guard)
        become_guard(child, input, ends);
    result.code = errno;
    if (input >= 0)
        close(input);
    close_all(ends, 1);
    collector c = {child, .output = open_memstream(&result.output, &result.output_size)};
    if (!c.output)
        abort();
    for (int i = 0; i < CHANNELS; i++)
        c.polls[i] = (struct pollfd){.fd = ends[i][0], .events = POLLIN};
    if (guard > 0)
        collect(&c, guard, child->timeout, &result);
    close_all(ends, 0);
    while (guard > 0 && waitpid(guard, NULL, 0) < 0 && errno == EINTR) {
    }
    fclose(c.output);
    return result;
}
