// Holds the fast encoding, the plain one and concrete runs against each other on random pairs, and
// against Alive2 where ALIVE_TV names it. Exits with 1 on a contradiction among our own three.
//
//   differential [SUITE [COUNT [FIRST]]]     without arguments, a sample of each suite
//   differential SUITE show INDEX            one pair, shrunk while the opinions on it stay
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/llvm/export.h"
#include "bridge/system/child.h"
#include "core/base/clock.h"
#include "tests/support/pairs.h"
#include "verify/check.h"

enum { SAMPLE = 100, MOST_REASONS = 64, HANG_SECONDS = 120 };
enum { MOST_STRETCH = 20, SHOW_TIMEOUT = 5 };
static const double CPU_TIMEOUT = 0.25; // seconds for each judge; Alive2 has twice that

typedef struct suite {
    const char *name, *pairs;
    sp_gen_settings settings;
    bool thorough, peer;
} suite;

#define LOOPS_AND_CALLS (SP_WITH(LOOPS) | SP_WITH(CALLS))
#define BEYOND_ALIVE2                                                                              \
    (SP_WITH(LOOPS) | SP_WITH(TAGS) | SP_WITH(VOLATILE) | SP_WITH(ATOMICS) | SP_WITH(UNWINDING))

static const suite suites[] = {
    {"pairing", "of 8 memory ops", {.size = 8}, .thorough = false},
    {"induction",
     "with loops and calls",
     {.size = 8, .required = LOOPS_AND_CALLS},
     .thorough = false},
    {"provers", "of about 5 memory ops, with models", {.size = 4}, .thorough = true},
    {"loops",
     "with loops and calls, and with models",
     {.size = 4, .required = LOOPS_AND_CALLS},
     .thorough = true},
    {"alive2",
     "of about 3 memory ops without loops",
     {.size = 2, .banned = BEYOND_ALIVE2, .pointer_bits = 64, .llvm_version = SP_LLVM_NEWEST},
     .thorough = true,
     .peer = true},
};

typedef struct reason {
    char text[96];
    uint64_t count, example;
} reason;

// Shared with the process that does the work, so that a crash or a hang costs one pair.
typedef struct tally {
    uint64_t next, pairs, looping, undefined, proved, refuted, contradictions, crashes;
    uint64_t by_model, missed_by_runs;
    uint64_t peer[SP_VERDICTS][SP_VERDICTS]; // ours, then the peer's

    reason reasons[MOST_REASONS];
} tally;

static judges judges_for(const suite *chosen, double timeout) {
    return new_judges(timeout, chosen->thorough);
}

static void print_opinions(uint64_t index, const pair *made, const opinions *said) {
    printf("pair %" PRIu64 " (%s): %s; runs %s, %s model refutes. %s\n", index, made->origin,
           said->proved ? "proved" : said->reason, said->runs_refute ? "refute" : "agree",
           said->model_refutes ? "a" : "no", said->difference);
    fflush(stdout);
}

// Reasons that differ only in their numbers are one.
static void count_reason(tally *sums, const char *text, uint64_t index) {
    char key[sizeof sums->reasons[0].text] = "";
    for (size_t length = 0; *text && length + 1 < sizeof key; text++)
        if (*text < '0' || *text > '9')
            key[length++] = *text;
    for (reason *known = sums->reasons; known < sums->reasons + MOST_REASONS; known++) {
        if (!known->count) {
            memcpy(known->text, key, sizeof key);
            known->example = index;
        }
        if (!strcmp(known->text, key)) {
            known->count++;
            return;
        }
    }
}

static sp_verdict our_verdict(const opinions *said) {
    return any_refutes(said) ? SP_REFUTED : said->proved ? SP_PROVED : SP_UNKNOWN;
}

static bool write_llvm(const char *path, const sp_func *func) {
    FILE *file = fopen(path, "w");
    sp_error error;
    bool written = file && sp_llvm_export_funcs(file, &func, 1, SP_LLVM_NEWEST, &error);
    return file && !fclose(file) && written;
}

// The first of Alive2's lines that give a reason goes to `why`, unless that is NULL.
static sp_verdict ask_peer(const pair *made, double timeout, char *why, size_t size) {
    char folder[] = "/tmp/storeproof-peer-XXXXXX", before[64], after[64];
    if (!mkdtemp(folder))
        return SP_UNKNOWN;
    snprintf(before, sizeof before, "%s/before.ll", folder);
    snprintf(after, sizeof after, "%s/after.ll", folder);
    const char *argv[] = {getenv("ALIVE_TV"), "--disable-undef-input", before, after, NULL};
    sp_verdict verdict = SP_UNKNOWN;
    if (write_llvm(before, made->before) && write_llvm(after, made->after)) {
        sp_child_result ran = sp_child_run(&(sp_child){.argv = argv, .timeout = 2 * timeout});
        if (strstr(ran.output, "  1 correct transformations"))
            verdict = SP_PROVED;
        if (strstr(ran.output, "  1 incorrect transformations"))
            verdict = SP_REFUTED;
        const char *error = strstr(ran.output, "ERROR: ");
        if (why && error)
            snprintf(why, size, "%.*s", (int)strcspn(error, "\n"), error);
        free(ran.output);
    }
    unlink(before);
    unlink(after);
    rmdir(folder);
    return verdict;
}

static void compare_with_peer(tally *sums, const pair *made, const opinions *said, double timeout) {
    char why[128] = "";
    sp_verdict ours = our_verdict(said), theirs = ask_peer(made, timeout, why, sizeof why);
    sums->peer[ours][theirs]++;
    if (ours != theirs && ours != SP_UNKNOWN && theirs != SP_UNKNOWN) {
        printf("Alive2 says %s (%s) of ", sp_verdict_name(theirs), why);
        print_opinions(sums->next, made, said);
    }
}

static void count_pair(tally *sums, uint64_t index, const pair *made, const opinions *said) {
    sums->pairs++;
    sums->looping += has_loop(made->before);
    sums->undefined += !said->before_defined;
    sums->proved += said->proved;
    sums->refuted += any_refutes(said);
    sums->missed_by_runs += any_refutes(said) && !said->runs_refute;
    sums->by_model += said->model_refutes;

    if (our_verdict(said) == SP_UNKNOWN)
        count_reason(sums, said->reason, index);
    if (contradictory(made, said)) {
        sums->contradictions++;
        print_opinions(index, made, said);
    }
}

static double cpu_seconds(void) {
    struct tms used;
    times(&used);
    return (double)(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime) /
           (double)sysconf(_SC_CLK_TCK);
}

// Deadlines are on the wall clock, so they stretch by as much as a busy machine has slowed us.
static void pace(judges *with, double *wall, double *cpu) {
    double now = sp_now(), used = cpu_seconds();
    if (used < *cpu + CPU_TIMEOUT)
        return;
    with->timeout = CPU_TIMEOUT * fmin((now - *wall) / (used - *cpu), MOST_STRETCH);
    *wall = now;
    *cpu = used;
}

// Shared with the process that does the work, so either may get the signal.
static volatile sig_atomic_t *interrupted;

// The pairs so far are still reported.
static void interrupt(int signal) {
    *interrupted = signal;
}

static void work(tally *sums, const suite *chosen, uint64_t end) {
    pair_source source = open_pairs(chosen->settings, 1, true);
    judges with = judges_for(chosen, CPU_TIMEOUT);
    for (double wall = sp_now(), cpu = cpu_seconds(); sums->next < end && !*interrupted;
         sums->next++) {
        alarm(HANG_SECONDS);
        pace(&with, &wall, &cpu);
        pair made = make_pair(&source, sums->next);
        opinions said = judge_pair(&with, &made);
        count_pair(sums, sums->next, &made, &said);
        if (chosen->peer)
            compare_with_peer(sums, &made, &said, with.timeout);
        free_pair(&made);
    }
}

static int by_falling_count(const void *a, const void *b) {
    uint64_t first = ((const reason *)a)->count, second = ((const reason *)b)->count;
    return (first < second) - (first > second);
}

static void print_verdicts(const char *judge, const uint64_t *counts) {
    printf("  %-22s", judge);
    for (int verdict = SP_VERDICTS; verdict--;)
        printf(" %6" PRIu64 " %s", counts[verdict], sp_verdict_name((sp_verdict)verdict));
    printf("\n");
}

static void print_tally(tally *sums, const suite *chosen) {
    printf("%s: %" PRIu64 " pairs %s: %" PRIu64 " contradictions, %" PRIu64 " crashes or hangs\n",
           chosen->name, sums->pairs, chosen->pairs, sums->contradictions, sums->crashes);
    printf("  %" PRIu64 " proved, %" PRIu64 " refuted (%" PRIu64 " by a model, %" PRIu64
           " by that alone); %" PRIu64 " have a loop, %" PRIu64 " no defined run\n",
           sums->proved, sums->refuted, sums->by_model, sums->missed_by_runs, sums->looping,
           sums->undefined);
    if (chosen->peer) {
        print_verdicts("Alive2, of our proved", sums->peer[SP_PROVED]);
        print_verdicts("Alive2, of our refuted", sums->peer[SP_REFUTED]);
        print_verdicts("Alive2, of the others", sums->peer[SP_UNKNOWN]);
    }
    qsort(sums->reasons, MOST_REASONS, sizeof(reason), by_falling_count);
    for (const reason *common = sums->reasons; common < sums->reasons + 8 && common->count;
         common++)
        printf("  %6" PRIu64 " undecided, such as pair %" PRIu64 ": %s\n", common->count,
               common->example, common->text);
}

static bool run_suite(const suite *chosen, uint64_t first, uint64_t count) {
    if (chosen->peer && !getenv("ALIVE_TV")) {
        printf("%s: skipped, as ALIVE_TV is not set\n", chosen->name);
        return true;
    }
    tally *sums =
        mmap(NULL, sizeof *sums, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (sums == MAP_FAILED)
        return false;
    for (sums->next = first; sums->next < first + count; sums->next++) {
        fflush(stdout);
        pid_t worker = fork();
        if (!worker) {
            work(sums, chosen, first + count);
            _exit(0);
        }
        int status = 1;
        if (worker < 0 || (waitpid(worker, &status, 0) == worker && !status))
            break;
        printf("pair %" PRIu64 ": %s\n", sums->next, strsignal(WTERMSIG(status)));
        sums->crashes++;
    }
    print_tally(sums, chosen);
    bool clean = sums->pairs == count && !sums->contradictions;
    munmap(sums, sizeof *sums);
    return clean;
}

typedef struct kept_opinions {
    judges with;
    opinions first;
    bool peer;
    sp_verdict of_peer;
} kept_opinions;

static bool opinions_stay(void *context, const pair *candidate) {
    const kept_opinions *kept = context;
    opinions said = judge_pair(&kept->with, candidate);
    return said.proved == kept->first.proved && any_refutes(&said) == any_refutes(&kept->first) &&
           (said.before_defined || !kept->first.before_defined) &&
           (!kept->peer || ask_peer(candidate, SHOW_TIMEOUT, NULL, 0) == kept->of_peer);
}

static void show(const suite *chosen, uint64_t index) {
    pair_source source = open_pairs(chosen->settings, 1, true);
    pair made = make_pair(&source, index);
    kept_opinions kept = {.with = judges_for(chosen, SHOW_TIMEOUT),
                          .peer = chosen->peer && getenv("ALIVE_TV")};
    if (!getenv("UNSHRUNK")) {
        kept.first = judge_pair(&kept.with, &made);
        kept.of_peer = kept.peer ? ask_peer(&made, SHOW_TIMEOUT, NULL, 0) : SP_UNKNOWN;
        shrink_pair(&made, opinions_stay, &kept);
    }
    print_pair(stdout, &made);
    printf("; ");
    fflush(stdout);
    opinions said = judge_pair(&kept.with, &made);
    print_opinions(index, &made, &said);
    free_pair(&made);
    close_pairs(&source);
    free_judges(&kept.with);
}

int main(int argc, char **argv) {
    interrupted =
        mmap(NULL, sizeof *interrupted, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (interrupted == MAP_FAILED)
        abort();
    signal(SIGTERM, interrupt);
    bool clean = true, known = argc == 1;
    for (const suite *each = suites; each < suites + SP_COUNT_OF(suites); each++) {
        if (argc > 1 && strcmp(argv[1], each->name) != 0)
            continue;
        known = true;
        uint64_t first = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
        if (argc > 3 && !strcmp(argv[2], "show"))
            show(each, first);
        else
            clean =
                run_suite(each, first, argc > 2 ? strtoull(argv[2], NULL, 10) : SAMPLE) && clean;
    }
    if (!known)
        fputs("usage: differential [SUITE [COUNT [FIRST] | show INDEX]]\n", stderr);
    return known ? !clean : 2;
}
