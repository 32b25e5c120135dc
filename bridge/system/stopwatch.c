#include "bridge/system/stopwatch.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"

// The fields of /proc/PID/stat, as proc(5) numbers them: utime, stime, cutime and cstime.
enum { STATE_FIELD = 3, FIRST_TIME_FIELD = 14, LAST_TIME_FIELD = 17 };

// A longer gap between two readings says that the reader was held up, and nothing of the process.
static const double LONGEST_GAP = 4 * SP_STOPWATCH_MS / 1000.0;

typedef struct usage {
    unsigned long long ticks;
    bool awake;
} usage;

// The caller frees it. NULL where the thread has ended, or the file is empty.
static char *read_thread_file(long pid, long thread, const char *name) {
    char path[96], *text = NULL;
    size_t size = 0;
    if (thread)
        snprintf(path, sizeof path, "/proc/%ld/task/%ld/%s", pid, thread, name);
    else
        snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    FILE *in = fopen(path, "re");
    if (!in)
        return NULL;
    bool read = getdelim(&text, &size, '\0', in) > 0;
    fclose(in);
    if (!read)
        free(text);
    return read ? text : NULL;
}

// With no thread, of the whole process and of the children that it has waited for.
static usage read_stat(long pid, long thread) {
    usage found = {0};
    char *text = read_thread_file(pid, thread, "stat");
    char *rest = text ? strrchr(text, ')') : NULL; // the name before it may hold anything
    for (int field = STATE_FIELD - 1; rest && field <= LAST_TIME_FIELD; field++) {
        const char *word = strsep(&rest, " ");
        if (field == STATE_FIELD)
            found.awake = *word == 'R' || *word == 'D';
        if (field >= FIRST_TIME_FIELD)
            found.ticks += strtoull(word, NULL, 10);
    }
    free(text);
    return found;
}

static void add_process(usage *total, long pid) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%ld/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    total->ticks += read_stat(pid, 0).ticks;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (!thread)
            continue;
        total->awake = total->awake || read_stat(pid, thread).awake;
        char *children = read_thread_file(pid, thread, "children"), *rest = children;
        for (long child; rest && (child = strtol(rest, &rest, 10));)
            add_process(total, child);
        free(children);
    }
    closedir(threads);
}

sp_stopwatch sp_stopwatch_start(pid_t pid, double used_before) {
    return (sp_stopwatch){.pid = pid, .used_before = used_before, .read_at = sp_now()};
}

bool sp_stopwatch_is_due(const sp_stopwatch *watch) {
    return (sp_now() - watch->read_at) * 1000 >= (double)SP_STOPWATCH_MS;
}

double sp_stopwatch_read(sp_stopwatch *watch) {
    usage total = {0};
    add_process(&total, watch->pid);
    double now = sp_now();
    if (!total.awake)
        watch->asleep += fmin(now - watch->read_at, LONGEST_GAP);
    watch->read_at = now;
    double used = (double)total.ticks / (double)sysconf(_SC_CLK_TCK);
    return fmax(used - watch->used_before, 0) + watch->asleep;
}

uint64_t sp_cpu_microseconds(void) {
    return (uint64_t)((sp_read_clock(CLOCK_PROCESS_CPUTIME_ID) + sp_children_seconds()) * 1e6);
}

uint64_t sp_resident_bytes(pid_t pid) {
    char path[32], line[128] = "";
    snprintf(path, sizeof path, "/proc/%d/statm", (int)pid);
    FILE *in = fopen(path, "re");
    const char *second = in && fgets(line, sizeof line, in) ? strchr(line, ' ') : NULL;
    if (in)
        fclose(in);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
