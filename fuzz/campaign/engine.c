// libFuzzer ends at each crash and is started again; AFL++ goes on by itself. Either way the crash
// files stay in the folder, and each run examines them all, so none is lost to a kill.
#include "fuzz/campaign/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "bridge/system/pool.h"
#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "core/ir/edit.h"
#include "core/text/text.h"
#include "fuzz/campaign/scoreboard.h"

enum { LONGEST_INPUT = 16384, EXEC_FAILED = 127, MAX_IDLE_STARTS = 3 };
static const double STOP_SECONDS = 2;

struct sp_engine {
    sp_engine_plan plan;
    sp_arena arena;
    const char *home; // DIR/libfuzzer or DIR/afl
    sp_scoreboard *scores;
    pid_t *pids; // for each job; 0 where it is not running
    uint64_t starts;
    uint64_t inputs_at_last_end;
    uint32_t idle_starts;
    sp_map crashes_seen;
};

const char *sp_engine_name(sp_engine_kind kind) {
    return kind == SP_ENGINE_AFL ? "afl" : "libfuzzer";
}

bool sp_engine_fit_of(const sp_target *target, sp_engine_fit *fit, sp_error *error) {
    const sp_ir_part *row = &target->compiler->ir;
    return row->fits_engines
               ? row->fits_engines(target, fit, error)
               : sp_fail(
                     error, NULL, 0,
                     "libFuzzer and AFL++ run the core and LLVM's library: use --engine builtin "
                     "for other targets");
}

const char *sp_engine_target(const sp_engine_plan *plan) {
    return plan->prove_percent > 0 ? plan->fit.proving : plan->fit.testing;
}

static char *seed_path(sp_arena *arena, const sp_engine *engine, const char *text, size_t size) {
    return sp_format(arena, "%s/corpus/seed-%016" PRIx64, engine->home, sp_hash_bytes(text, size));
}

static bool write_seed(sp_engine *engine, const char *text, sp_error *error) {
    sp_arena arena = {0};
    const char *staging = sp_format(&arena, "%s/.seed", engine->home);
    const char *path = seed_path(&arena, engine, text, strlen(text));
    bool written = sp_disk_exists(path) ||
                   (sp_disk_write(staging, text, error) && sp_disk_publish(staging, path, error));
    sp_arena_free(&arena);
    return written;
}

static bool write_func(sp_engine *engine, const sp_func *func, sp_error *error) {
    sp_text_stream stream;
    sp_print_funcs(sp_text_open(&stream), &func, 1);
    char *text = sp_text_close(&stream);
    bool written = stream.size > LONGEST_INPUT || write_seed(engine, text, error);
    free(text);
    return written;
}

// AFL++ does not start without an input that passes, so there is an empty function too.
static bool write_seeds(sp_engine *engine, sp_error *error) {
    sp_module *module = sp_module_new(SP_DIALECT_LLVM, false, 64);
    sp_func *empty = sp_module_add_func(module, "f", &sp_void_type);
    sp_emit((sp_place){sp_add_block(empty, "entry"), NULL}, SP_OP_RETURN, &sp_void_type, 0, NULL);
    sp_thread_memory(empty);
    bool written = write_func(engine, empty, error);
    sp_module_free(module);
    const sp_supply *supply = engine->plan.supply;
    for (uint32_t file = 0; file < supply->corpus.count; file++)
        for (uint32_t i = 0; written && i < supply->corpus.at[file].count; i++)
            written = write_func(engine, supply->corpus.at[file].at[i], error);
    return written;
}

static bool map_scoreboard(sp_engine *engine, sp_error *error) {
    const char *path = sp_format(&engine->arena, "%s/scoreboard", engine->home);
    unlink(path);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int cause = fd < 0 ? errno : posix_fallocate(fd, 0, sizeof(sp_scoreboard));
    void *shared = MAP_FAILED;
    if (!cause)
        shared = mmap(NULL, sizeof(sp_scoreboard), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    cause = cause ? cause : errno;
    if (fd >= 0)
        close(fd);
    if (shared == MAP_FAILED)
        return sp_fail(error, path, 0, "cannot write: %s", strerror(cause));
    engine->scores = shared;
    return true;
}

sp_engine *sp_engine_new(const sp_engine_plan *plan, sp_error *error) {
    sp_arena arena = {0};
    sp_engine *engine = SP_NEW(&arena, sp_engine);
    *engine = (sp_engine){.plan = *plan, .arena = arena};
    sp_arena *own = &engine->arena;
    engine->home = sp_format(own, "%s/%s", plan->folder, sp_engine_name(plan->kind));
    engine->pids = SP_NEW_ARRAY(own, pid_t, plan->jobs);
    if (sp_disk_make_folder(sp_format(own, "%s/corpus", engine->home), error) &&
        sp_disk_make_folder(sp_format(own, "%s/work", engine->home), error) &&
        write_seeds(engine, error) && map_scoreboard(engine, error))
        return engine;
    sp_engine_free(engine);
    return NULL;
}

void sp_engine_free(sp_engine *engine) {
    if (!engine)
        return;
    sp_engine_stop(engine);
    if (engine->scores)
        munmap(engine->scores, sizeof(sp_scoreboard));
    sp_arena arena = engine->arena;
    sp_arena_free(&arena);
}

static void exec_libfuzzer(sp_engine *engine, char *binary, unsigned seed) {
    sp_arena *arena = &engine->arena;
    execl(binary, binary, sp_format(arena, "-seed=%u", seed),
          sp_format(arena, "-max_len=%d", LONGEST_INPUT), "-len_control=0",
          sp_format(arena, "-timeout=%.0f", ceil(engine->plan.timeout)),
          sp_format(arena, "-artifact_prefix=%s/work/", engine->home),
          sp_format(arena, "%s/corpus", engine->home), (char *)NULL);
}

static void exec_afl(sp_engine *engine, char *binary, unsigned seed, uint32_t job) {
    // Besides the mutator: run unattended, resume, and leave the machine's settings alone.
    static const char *const switches[] = {"AFL_CUSTOM_MUTATOR_ONLY",
                                           "AFL_DISABLE_TRIM",
                                           "AFL_NO_UI",
                                           "AFL_AUTORESUME",
                                           "AFL_SKIP_CPUFREQ",
                                           "AFL_NO_AFFINITY",
                                           "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"};
    sp_arena *arena = &engine->arena;
    for (size_t i = 0; i < SP_COUNT_OF(switches); i++)
        setenv(switches[i], "1", 1);
    // It refuses most settings of these, and has its own.
    unsetenv("ASAN_OPTIONS");
    unsetenv("LSAN_OPTIONS");
    unsetenv("MSAN_OPTIONS");
    setenv("AFL_CUSTOM_MUTATOR_LIBRARY",
           sp_format(arena, "%s/afl_mutator.so", engine->plan.binaries), 1);
    execlp("afl-fuzz", "afl-fuzz", "-i", sp_format(arena, "%s/corpus", engine->home), "-o",
           sp_format(arena, "%s/work", engine->home), job ? "-S" : "-M",
           sp_format(arena, "job%u", job), "-s", sp_format(arena, "%u", seed), "-t",
           sp_format(arena, "%.0f", ceil(engine->plan.timeout * 1000)), "--", binary, (char *)NULL);
}

static char *log_path(sp_engine *engine, uint32_t job) {
    return sp_format(&engine->arena, "%s/job%u.log", engine->home, job);
}

static void describe_target(sp_engine *engine) {
    const sp_engine_fit *fit = &engine->plan.fit;
    const sp_target_spec *spec = &engine->plan.target->spec;
    const char *arguments = "";
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        arguments = sp_format(&engine->arena, "%s%s\n", arguments, spec->opt_args[i]);
    setenv(SP_ARGUMENTS_VARIABLE, arguments, 1);
    setenv(SP_LIBRARY_VARIABLE, fit->library ? fit->library : "", 1);
    setenv(SP_PASSES_VARIABLE, fit->passes, 1);
    setenv(SP_CRASHES_VARIABLE, sp_format(&engine->arena, "%s/work", engine->home), 1);
}

// In the child.
static void become_engine(sp_engine *engine, uint32_t job) {
    const sp_engine_plan *plan = &engine->plan;
    sp_arena *arena = &engine->arena;
    setpgid(0, 0);
    int log = open(log_path(engine, job), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        return;
    describe_target(engine);
    setenv(SP_PROVE_VARIABLE, sp_format(arena, "%g", plan->prove_percent), 1);
    setenv(SP_SCOREBOARD_VARIABLE, sp_format(arena, "%s/scoreboard", engine->home), 1);
    char *binary = sp_format(arena, "%s/%s", plan->binaries, sp_engine_target(plan));
    // For libFuzzer, 0 is no seed.
    unsigned seed = (unsigned)(sp_hash_mix(plan->supply->seed, engine->starts) >> 33) | 1;
    if (plan->kind == SP_ENGINE_AFL)
        exec_afl(engine, binary, seed, job);
    else
        exec_libfuzzer(engine, binary, seed);
    fprintf(stderr, "cannot run the engine: %s\n", strerror(errno));
}

static uint64_t inputs_run(const sp_engine *engine) {
    sp_counts counts = {0};
    sp_engine_add_counts(engine, &counts);
    return counts.programs;
}

bool sp_engine_tend(sp_engine *engine, sp_error *error) {
    for (uint32_t job = 0; job < engine->plan.jobs; job++) {
        pid_t *pid = &engine->pids[job], parent = getpid();
        if (*pid && waitpid(*pid, NULL, WNOHANG) == 0)
            continue;
        if (*pid) {
            bool idle = inputs_run(engine) == engine->inputs_at_last_end;
            engine->idle_starts = idle ? engine->idle_starts + 1 : 0;
            engine->inputs_at_last_end = inputs_run(engine);
            *pid = 0;
        }
        if (engine->idle_starts >= MAX_IDLE_STARTS * engine->plan.jobs)
            return sp_fail(error, log_path(engine, job), 0,
                           "the engine ends without running an input; this log says why");
        engine->starts++;
        pid_t child = fork();
        if (child == 0) {
            sp_end_with_parent(parent);
            become_engine(engine, job);
            _exit(EXEC_FAILED);
        }
        if (child < 0)
            return sp_fail(error, NULL, 0, "cannot start the engine: %s", strerror(errno));
        *pid = child;
    }
    return true;
}

void sp_engine_stop(sp_engine *engine) {
    double deadline = sp_now() + STOP_SECONDS;
    for (uint32_t job = 0; job < engine->plan.jobs; job++)
        if (engine->pids[job])
            kill(engine->pids[job], SIGTERM);
    for (uint32_t job = 0; job < engine->plan.jobs; job++) {
        pid_t pid = engine->pids[job];
        while (pid && waitpid(pid, NULL, WNOHANG) == 0) {
            if (sp_now() > deadline)
                kill(pid, SIGKILL);
            usleep(10000);
        }
        engine->pids[job] = 0;
    }
}

static bool is_crash_file(const char *name) {
    static const char *const starts[] = {"crash-", "timeout-", "oom-", "id:"};
    for (size_t i = 0; i < SP_COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

// libFuzzer would never get past a seed that fails.
static void withdraw_seed(sp_arena *arena, const sp_engine *engine, const char *crash_file) {
    FILE *in = fopen(crash_file, "re");
    if (!in)
        return;
    char *text = sp_alloc(arena, LONGEST_INPUT, 1);
    unlink(seed_path(arena, engine, text, fread(text, 1, LONGEST_INPUT, in)));
    fclose(in);
}

static bool next_crash_in(sp_engine *engine, const char *folder, char *path, size_t size) {
    sp_arena arena = {0};
    sp_names names = {0};
    sp_error ignored; // the engine may not have made the folder yet
    sp_disk_list(&arena, folder, &names, &ignored);
    bool found = false;
    for (uint32_t i = 0; !found && i < names.count; i++) {
        snprintf(path, size, "%s/%s", folder, names.at[i]);
        found =
            is_crash_file(names.at[i]) && !sp_map_get(&engine->crashes_seen, path, strlen(path));
    }
    if (found) {
        *sp_map_slot(&engine->arena, &engine->crashes_seen, path, strlen(path)) = engine;
        withdraw_seed(&arena, engine, path);
    }
    sp_arena_free(&arena);
    return found;
}

bool sp_engine_next_crash(sp_engine *engine, char *path, size_t size) {
    sp_arena arena = {0};
    bool found = next_crash_in(engine, sp_format(&arena, "%s/work", engine->home), path, size);
    for (uint32_t i = 0; engine->plan.kind == SP_ENGINE_AFL && i < 2 * engine->plan.jobs; i++)
        found = found || next_crash_in(engine,
                                       sp_format(&arena, "%s/work/job%u/%s", engine->home, i / 2,
                                                 i % 2 ? "hangs" : "crashes"),
                                       path, size);
    sp_arena_free(&arena);
    return found;
}

uint32_t sp_engine_corpus_size(const sp_engine *engine) {
    sp_arena arena = {0};
    sp_names names = {0};
    sp_error ignored; // the engine may not have made the folder yet
    const char *folder = engine->plan.kind == SP_ENGINE_AFL ? "work/job0/queue" : "corpus";
    sp_disk_list(&arena, sp_format(&arena, "%s/%s", engine->home, folder), &names, &ignored);
    sp_arena_free(&arena);
    return names.count;
}

void sp_engine_add_counts(const sp_engine *engine, sp_counts *counts) {
    const sp_scoreboard *scores = engine->scores;
    sp_counts more = {.tested = scores->tested,
                      .proved = scores->proved,
                      .bounded = scores->bounded,
                      .unknown = scores->unknown,
                      .rejected = scores->rejected,
                      .rewrites = scores->rewrites};
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        more.refuted += *sp_counts_of_harm(&more, harm) = scores->repeats[harm];
    more.unreduced = more.refuted;
    more.changed = more.tested + more.proved + more.bounded + more.unknown + more.refuted;
    more.programs = more.changed + more.rejected + scores->unchanged;
    sp_counts_add(counts, &more);
}
