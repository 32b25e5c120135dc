// The parent sends a worker one task at a time, and the worker answers in lines of JSON. The kernel
// kills the workers when the parent ends, so Ctrl-C needs no handler.
#include "cli/common/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/arena.h"
#include "fuzz/campaign/counts.h"
#include "fuzz/target/stopwatch.h"

enum { READ_SIZE = 1 << 16 };

typedef struct worker {
    pid_t pid; // 0 where there is no process
    int channel;
    bool busy;
    sp_task task;
    json_t *risk;       // the message that began the present part of the task
    sp_stopwatch watch; // of that part
    uint64_t baseline;  // the parent's resident bytes at the fork
    char *unread;
    size_t unread_size;
} worker;

typedef struct task_state {
    json_t *records; // not yet delivered
    bool done;
} task_state;

typedef struct pool {
    const sp_work *work;
    worker *workers;
    struct pollfd *polls;
    task_state *tasks;
    uint32_t size, started, delivered;
    bool stopped;
} pool;

static void send_line(int channel, json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text || dprintf(channel, "%s\n", text) < 0)
        _exit(EXIT_FAILURE);
    free(text);
    json_decref(message);
}

static double used_seconds(void) {
    return (double)sp_cpu_microseconds() / 1e6;
}

double sp_task_seconds(const sp_task *task) {
    return task->spent + used_seconds() - task->started;
}

void sp_task_limit(const sp_task *task, json_t *fallback, double seconds, uint32_t resume) {
    send_line(task->channel, json_pack("{so sf sf sf sI}", "fallback", fallback, "limit", seconds,
                                       "used", used_seconds(), "spent", sp_task_seconds(task),
                                       "resume", (json_int_t)resume));
}

void sp_task_record(const sp_task *task, json_t *record) {
    send_line(task->channel, json_pack("{so}", "record", record));
}

static _Noreturn void serve(const sp_work *work, int channel, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // Z3 would take Ctrl-C as a request to give up one query.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    sp_task task;
    while (recv(channel, &task, sizeof task, MSG_WAITALL) == sizeof task) {
        task.channel = channel;
        task.started = used_seconds();
        work->run(work->context, &task);
        send_line(channel, json_object());
    }
    _exit(EXIT_SUCCESS);
}

static bool spawn(const pool *p, worker *w) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (!pid)
        serve(p->work, ends[1], parent);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    w->pid = pid;
    w->channel = ends[0];
    w->baseline = sp_resident_bytes(parent);
    return true;
}

// Returns the worker's wait status.
static int retire(worker *w) {
    int status = 0;
    if (w->pid) {
        kill(w->pid, SIGKILL);
        while (waitpid(w->pid, &status, 0) < 0 && errno == EINTR) {
        }
        close(w->channel);
    }
    free(w->unread);
    json_decref(w->risk);
    *w = (worker){0};
    return status;
}

// A worker that cannot be written to has died, which the next poll shows.
static bool assign(const pool *p, worker *w, sp_task task) {
    if (!w->pid && !spawn(p, w))
        return false;
    w->busy = true;
    w->task = task;
    send(w->channel, &task, sizeof task, MSG_NOSIGNAL);
    return true;
}

static void add_record(pool *p, uint32_t index, json_t *record) {
    if (p->work->receive)
        p->work->receive(p->work->context, record);
    if (!p->tasks[index].records)
        p->tasks[index].records = json_array();
    json_array_append_new(p->tasks[index].records, record);
}

// Fails where the task cannot go on, or the worker died before it could say what it was doing.
static bool replace(pool *p, worker *w, sp_loss loss) {
    sp_task task = w->task;
    bool announced = w->risk;
    json_t *record = json_incref(json_object_get(w->risk, "fallback"));
    task.resume = (uint32_t)json_integer_value(json_object_get(w->risk, "resume"));
    double seconds = announced ? sp_stopwatch_read(&w->watch) : 0;
    task.spent = json_number_value(json_object_get(w->risk, "spent")) + seconds;
    int status = retire(w);
    if (json_object_get(record, "seconds"))
        json_object_set_new(record, "seconds", json_real(seconds));
    if (record) {
        p->work->explain(p->work->context, record, loss,
                         WIFSIGNALED(status) ? WTERMSIG(status) : 0);
        add_record(p, task.index, record);
    }
    p->tasks[task.index].done = !task.resume;
    return announced && (!task.resume || assign(p, w, task));
}

static void take_message(pool *p, worker *w, json_t *message) {
    json_t *record = json_object_get(message, "record");
    if (record) {
        add_record(p, w->task.index, json_incref(record));
        json_decref(message);
        return;
    }
    json_decref(w->risk);
    w->risk = message;
    w->watch = sp_stopwatch_start(w->pid, json_number_value(json_object_get(message, "used")));
    if (!json_object_get(message, "fallback")) {
        p->tasks[w->task.index].done = true;
        w->busy = false;
        json_decref(w->risk);
        w->risk = NULL;
    }
}

static bool listen_to(pool *p, worker *w) {
    char *buffer = realloc(w->unread, w->unread_size + READ_SIZE);
    if (!buffer)
        return false;
    w->unread = buffer;
    ssize_t count = read(w->channel, buffer + w->unread_size, READ_SIZE);
    if (count <= 0)
        return replace(p, w, SP_LOST_CRASH);
    char *line = buffer, *from = buffer + w->unread_size, *end = from + count;
    for (char *stop; (stop = memchr(from, '\n', (size_t)(end - from))); line = from = stop + 1)
        take_message(p, w, json_loadb(line, (size_t)(stop - line), 0, NULL));
    w->unread_size = (size_t)(end - line);
    memmove(buffer, line, w->unread_size);
    return true;
}

static bool enforce_limits(pool *p, worker *w) {
    if (!w->risk || !sp_stopwatch_is_due(&w->watch))
        return true;
    if (sp_stopwatch_read(&w->watch) > json_number_value(json_object_get(w->risk, "limit")))
        return replace(p, w, SP_LOST_TIME);
    return sp_resident_bytes(w->pid) <= w->baseline + p->work->memory ||
           replace(p, w, SP_LOST_MEMORY);
}

static bool watch(pool *p) {
    for (uint32_t i = 0; i < p->size; i++) {
        worker *w = &p->workers[i];
        if (!w->busy && p->started < p->work->count &&
            !assign(p, w, (sp_task){.index = p->started++}))
            return false;
        p->polls[i] = (struct pollfd){.fd = w->busy ? w->channel : -1, .events = POLLIN};
    }
    poll(p->polls, p->size, SP_STOPWATCH_MS);
    // What a worker has said comes first: it may have ended in time while we were held up.
    for (uint32_t i = 0; i < p->size; i++)
        if (!(p->polls[i].revents ? listen_to : enforce_limits)(p, &p->workers[i]))
            return false;
    return true;
}

static void deliver(pool *p) {
    for (; p->delivered < p->work->count && !p->stopped; p->delivered++) {
        task_state *task = &p->tasks[p->delivered];
        for (size_t i = 0; i < json_array_size(task->records) && !p->stopped; i++)
            p->stopped = !p->work->deliver(p->work->context, json_array_get(task->records, i));
        json_decref(task->records);
        task->records = NULL;
        if (!task->done)
            return;
    }
}

bool sp_work_run(const sp_work *work, sp_error *error) {
    sp_arena arena = {0};
    pool p = {.work = work, .size = work->jobs < work->count ? work->jobs : work->count};
    p.workers = SP_NEW_ARRAY(&arena, worker, p.size);
    p.polls = SP_NEW_ARRAY(&arena, struct pollfd, p.size);
    p.tasks = SP_NEW_ARRAY(&arena, task_state, work->count);
    bool running = true;
    while (running && !p.stopped && p.delivered < work->count) {
        running = watch(&p);
        if (!running)
            sp_fail(error, NULL, 0, "cannot start a worker process: %s", strerror(errno));
        deliver(&p);
    }
    for (uint32_t i = 0; i < p.size; i++)
        retire(&p.workers[i]);
    for (uint32_t i = 0; i < work->count; i++)
        json_decref(p.tasks[i].records);
    sp_arena_free(&arena);
    return running;
}
