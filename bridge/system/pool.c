// A message is a line of JSON. The line `[true]` ends an order, and `[false]` also the worker.
#include "bridge/system/pool.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/system/stopwatch.h"
#include "core/base/arena.h"
#include "core/base/clock.h"

enum { READ_SIZE = 1 << 16 };

typedef struct worker {
    pid_t pid; // 0 where there is no process
    int channel;
    bool busy;
    uint64_t baseline; // the parent's resident bytes at the fork
    double weighed;
    char *unread;
    size_t unread_size;
} worker;

struct sp_pool {
    sp_arena arena;
    sp_pool_plan plan;
    worker *workers;
    struct pollfd *polls;
};

sp_pool *sp_pool_new(const sp_pool_plan *plan) {
    sp_arena arena = {0};
    sp_pool *pool = SP_NEW(&arena, sp_pool);
    pool->plan = *plan;
    pool->workers = SP_NEW_ARRAY(&arena, worker, plan->size);
    pool->polls = SP_NEW_ARRAY(&arena, struct pollfd, plan->size);
    pool->arena = arena;
    return pool;
}

void sp_pool_send(int channel, json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text || dprintf(channel, "%s\n", text) < 0)
        _exit(EXIT_FAILURE);
    free(text);
    json_decref(message);
}

void sp_end_with_parent(pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
        _exit(EXIT_FAILURE);
}

static _Noreturn void serve(sp_pool *pool, uint32_t slot, int channel, pid_t parent) {
    const sp_pool_plan *plan = &pool->plan;
    sp_end_with_parent(parent);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // Ctrl-C is for the parent. Z3 would take it as a request to give up one query.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    void *order = sp_alloc(&pool->arena, 1, plan->order_size);
    for (bool stays = true; stays && recv(channel, order, plan->order_size, MSG_WAITALL) ==
                                         (ssize_t)plan->order_size;) {
        stays = plan->serve(plan->context, slot, order, channel);
        sp_pool_send(channel, json_pack("[b]", stays));
    }
    _exit(EXIT_SUCCESS);
}

static bool spawn(sp_pool *pool, uint32_t slot) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (!pid)
        serve(pool, slot, ends[1], parent);
    int cause = errno;
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        pool->workers[slot] =
            (worker){pid, ends[0], .baseline = sp_resident_bytes(parent), .weighed = sp_now()};
    errno = cause;
    return pid > 0;
}

// Returns the signal that had ended it, or 0.
static int retire(worker *w) {
    int status = 0;
    if (w->pid) {
        kill(w->pid, SIGKILL);
        while (waitpid(w->pid, &status, 0) < 0 && errno == EINTR) {
        }
        close(w->channel);
    }
    free(w->unread);
    *w = (worker){0};
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

void sp_pool_free(sp_pool *pool) {
    for (uint32_t i = 0; i < pool->plan.size; i++)
        retire(&pool->workers[i]);
    sp_arena arena = pool->arena;
    sp_arena_free(&arena);
}

// A worker that cannot be written to has died, which the next wait shows.
bool sp_pool_give(sp_pool *pool, uint32_t slot, const void *order, sp_error *error) {
    worker *w = &pool->workers[slot];
    if (!w->pid && !spawn(pool, slot))
        return sp_fail(error, NULL, 0, "cannot start a worker process: %s", strerror(errno));
    w->busy = true;
    send(w->channel, order, pool->plan.order_size, MSG_NOSIGNAL);
    return true;
}

bool sp_pool_is_busy(const sp_pool *pool, uint32_t slot) {
    return pool->workers[slot].busy;
}

pid_t sp_pool_pid(const sp_pool *pool, uint32_t slot) {
    return pool->workers[slot].pid;
}

static bool lose(sp_pool *pool, uint32_t slot, sp_loss loss) {
    int signal = retire(&pool->workers[slot]);
    return pool->plan.lost(pool->plan.context, slot, loss, signal);
}

static bool listen_to(sp_pool *pool, uint32_t slot) {
    const sp_pool_plan *plan = &pool->plan;
    worker *w = &pool->workers[slot];
    char *buffer = realloc(w->unread, w->unread_size + READ_SIZE);
    if (!buffer)
        abort();
    w->unread = buffer;
    ssize_t count = read(w->channel, buffer + w->unread_size, READ_SIZE);
    if (count <= 0)
        return lose(pool, slot, SP_LOST_CRASH);
    char *line = buffer, *from = buffer + w->unread_size, *end = from + count;
    bool goes_on = true, stays = true;
    for (char *stop; goes_on && (stop = memchr(from, '\n', (size_t)(end - from)));
         line = from = stop + 1) {
        json_t *message = json_loadb(line, (size_t)(stop - line), 0, NULL);
        w->busy = !json_is_array(message);
        stays = !json_is_false(json_array_get(message, 0));
        goes_on = !w->busy || plan->hear(plan->context, slot, message);
        json_decref(message);
    }
    w->unread_size = (size_t)(end - line);
    memmove(buffer, line, w->unread_size);
    if (!stays)
        retire(w);
    return goes_on && (w->busy || plan->done(plan->context, slot));
}

static bool enforce_limits(sp_pool *pool, uint32_t slot) {
    worker *w = &pool->workers[slot];
    if (!w->busy)
        return true;
    if (pool->plan.is_late(pool->plan.context, slot))
        return lose(pool, slot, SP_LOST_TIME);
    if ((sp_now() - w->weighed) * 1000 < (double)SP_STOPWATCH_MS)
        return true;
    w->weighed = sp_now();
    return sp_resident_bytes(w->pid) <= w->baseline + pool->plan.memory ||
           lose(pool, slot, SP_LOST_MEMORY);
}

static int poll_workers(sp_pool *pool, int milliseconds) {
    for (uint32_t i = 0; i < pool->plan.size; i++) {
        const worker *w = &pool->workers[i];
        pool->polls[i] = (struct pollfd){.fd = w->busy ? w->channel : -1, .events = POLLIN};
    }
    return poll(pool->polls, pool->plan.size, milliseconds);
}

bool sp_pool_has_news(sp_pool *pool) {
    return poll_workers(pool, 0) != 0;
}

// What a worker has said comes first: it may have ended in time while we were held up.
bool sp_pool_wait(sp_pool *pool, int milliseconds) {
    if (poll_workers(pool, milliseconds) < 0)
        return true;
    for (uint32_t i = 0; i < pool->plan.size; i++)
        if (!(pool->polls[i].revents ? listen_to : enforce_limits)(pool, i))
            return false;
    return true;
}
