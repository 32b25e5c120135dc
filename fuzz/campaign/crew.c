// Both ends of the socket between the supervisor and a worker. A message is a header and, for a
// finding, its texts. Counts do not travel: they are on the desk, where they survive a crash.
#include "fuzz/campaign/crew.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"

// A worker is replaced when it is this old or has grown this much, so that memory stays flat
// whatever the target and the solver keep.
static const double LIFE_SECONDS = 60;
static const long GROWTH_KILOBYTES = 48L * 1024;
// Nearly all activities end sooner, and are not worth a look at /proc.
static const double UNWATCHED_SECONDS = 0.1;

enum { FACTS = SP_FINDING_FILES, PARTS };

typedef struct header {
    uint64_t news;
    uint64_t sizes[PARTS]; // with the final zero byte; 0 where the part is missing
} header;

static bool send_all(int socket, const void *data, size_t size) {
    for (const char *at = data; size;) {
        ssize_t sent = send(socket, at, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size) {
    for (char *at = data; size;) {
        ssize_t got = recv(socket, at, size, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        at += got > 0 ? got : 0;
        size -= got > 0 ? (size_t)got : 0;
    }
    return true;
}

static void send_finding(void *context, const sp_finding *finding) {
    const int *socket = context;
    char *parts[PARTS] = {[FACTS] = json_dumps(finding->facts, JSON_COMPACT)};
    memcpy((void *)parts, (const void *)finding->texts, sizeof finding->texts);
    header head = {.news = SP_NEWS_FINDING};
    for (int i = 0; i < PARTS; i++)
        head.sizes[i] = parts[i] ? strlen(parts[i]) + 1 : 0;
    send_all(*socket, &head, sizeof head);
    for (int i = 0; i < PARTS; i++)
        send_all(*socket, parts[i], head.sizes[i]);
    free(parts[FACTS]);
}

static void carry_out(sp_examiner *examiner, const sp_order *order) {
    examiner->job->lab->guarded = order->guarded;
    if (order->kind == SP_ORDER_SUPPLY)
        sp_examine_supply(examiner, order->first, order->count);
    else if (order->kind == SP_ORDER_SEED_FILE)
        sp_examine_seeds(examiner, order->file, (uint32_t)order->first, order->count);
    else
        sp_examine_crash_file(examiner, order->path);
}

static long peak_kilobytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void work(int socket, const sp_job *job, sp_desk *desk) {
    sp_examiner examiner = {.job = job, .desk = desk, .found = send_finding, .context = &socket};
    job->lab->pulse = &desk->pulse;
    double born = sp_now();
    long settled = 0;
    sp_order order;
    for (header head = {0}; head.news != SP_NEWS_RETIRED;) {
        if (!receive_all(socket, &order, sizeof order))
            return;
        carry_out(&examiner, &order);
        settled = settled ? settled : peak_kilobytes();
        bool worn = sp_now() - born > LIFE_SECONDS || peak_kilobytes() - settled > GROWTH_KILOBYTES;
        head.news = worn ? SP_NEWS_RETIRED : SP_NEWS_DONE;
        send_all(socket, &head, sizeof head);
    }
}

void sp_end_with_parent(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
}

static bool start(sp_worker *worker, const sp_job *job, sp_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sp_fail(error, NULL, 0, "cannot start a worker: %s", strerror(errno));
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        sp_end_with_parent(parent);
        setpgid(0, 0); // the terminal's Ctrl-C is for the supervisor
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(ends[0]);
        sp_silence_errors();
        work(ends[1], job, worker->desk);
        _exit(EXIT_SUCCESS);
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return sp_fail(error, NULL, 0, "cannot start a worker: %s", strerror(cause));
    }
    worker->pid = pid;
    worker->socket = ends[0];
    return true;
}

bool sp_worker_init(sp_worker *worker, sp_error *error) {
    void *desk =
        mmap(NULL, sizeof(sp_desk), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *worker = (sp_worker){.desk = desk == MAP_FAILED ? NULL : desk};
    return worker->desk || sp_fail(error, NULL, 0, "cannot start a worker: %s", strerror(errno));
}

bool sp_worker_give(sp_worker *worker, const sp_order *order, const sp_job *job, sp_error *error) {
    if (!worker->pid && !start(worker, job, error))
        return false;
    worker->order = *order;
    worker->busy = true;
    worker->desk->done = 0;
    sp_pulse_set(&worker->desk->pulse, SP_MAKING, SP_PATIENCE_SECONDS);
    send_all(worker->socket, order, sizeof *order); // a dead worker shows when it is heard
    return true;
}

sp_news sp_worker_hear(sp_worker *worker, sp_finding *finding) {
    header head;
    if (!receive_all(worker->socket, &head, sizeof head))
        return SP_NEWS_DIED;
    if (head.news != SP_NEWS_FINDING)
        return (sp_news)head.news;
    char *parts[PARTS] = {0};
    bool whole = true;
    for (int i = 0; whole && i < PARTS; i++) {
        parts[i] = head.sizes[i] ? malloc(head.sizes[i]) : NULL;
        whole =
            !head.sizes[i] || (parts[i] && receive_all(worker->socket, parts[i], head.sizes[i]));
    }
    memcpy((void *)finding->texts, (const void *)parts, sizeof finding->texts);
    finding->facts = whole && parts[FACTS] ? json_loads(parts[FACTS], 0, NULL) : NULL;
    free(parts[FACTS]);
    if (finding->facts)
        return SP_NEWS_FINDING;
    sp_finding_free(finding);
    return SP_NEWS_DIED;
}

double sp_worker_lingered(sp_worker *worker) {
    double since = worker->desk->pulse.since;
    if (sp_now() - since < UNWATCHED_SECONDS)
        return 0;
    if (since != worker->watched) {
        worker->watched = since;
        worker->watch = sp_stopwatch_start(worker->pid, 0);
        worker->watch.used_before = sp_stopwatch_read(&worker->watch);
    }
    return sp_stopwatch_read(&worker->watch);
}

int sp_worker_stop(sp_worker *worker) {
    if (!worker->pid)
        return 0;
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        ;
    close(worker->socket);
    worker->pid = 0;
    return WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL ? WTERMSIG(status) : 0;
}

void sp_worker_free(sp_worker *worker) {
    sp_worker_stop(worker);
    if (worker->desk)
        munmap(worker->desk, sizeof(sp_desk));
}
