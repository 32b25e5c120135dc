#include "tests/support/llvm_reach.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "fuzz/campaign/footprint.h"
#include "fuzz/campaign/supply.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"
#include "verify/identity.h"

enum { RUNS = 8, SECONDS = 120 };

typedef struct meter {
    const sp_target *target;
    sp_runner *runner;
    llvm_reach group;
    double last;
} meter;

static void lap(meter *m, int stage) {
    double now = sp_cpu_now();
    m->group.seconds[stage] += now - m->last;
    m->last = now;
}

static void compare(meter *m, const sp_module *before, const sp_module *after,
                    const sp_group *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        const sp_func *old = sp_module_func(before, group->names[i]);
        const sp_func *new = sp_module_func(after, group->names[i]);
        if (!new || !sp_comparable(old, new, &(sp_error){0}) || sp_identical(old, new))
            continue;
        sp_search_options options = {.runs = RUNS, .seed = i, .rough = true};
        sp_comparison runs = sp_search(m->runner, old, new, &options);
        sp_counterexample_free(runs.counterexample);
        m->group.run++;
        m->group.defined += runs.before_defined;
        lap(m, RUNNING);
        sp_arena arena = {0};
        m->group.changed += !new->unsupported && sp_footprint_of(&arena, old, new).count;
        sp_arena_free(&arena);
        m->last = sp_cpu_now();
    }
}

static void optimize(meter *m, sp_program *before, const sp_group *group) {
    sp_target_outcome outcome = sp_target_run(m->target, &m->target->whole, before);
    lap(m, OPTIMIZING);
    if (outcome.after) {
        bool bodies_used = m->target->whole.sees_callees;
        before->without_lines = outcome.after->without_lines = true; // as in a campaign
        const sp_module *old = sp_program_module(before, bodies_used);
        const sp_module *new = sp_program_module(outcome.after, bodies_used);
        lap(m, IMPORTING);
        compare(m, old, new, group);
    }
    sp_target_outcome_free(&outcome);
}

static void measure_group(meter *m, const sp_supply *supply, uint64_t first) {
    sp_group group;
    sp_error error;
    m->group = (llvm_reach){.programs = LLVM_REACH_GROUP};
    m->last = sp_cpu_now();
    sp_supply_group(supply, first, LLVM_REACH_GROUP, &group, NULL);
    lap(m, GENERATING);
    char *text =
        sp_target_source(m->target, (const sp_func *const *)group.funcs, group.count, &error);
    lap(m, WRITING);
    sp_program *before =
        text ? sp_program_read("before.ll", text, strlen(text), SP_LANGUAGE_LL, &error) : NULL;
    lap(m, PARSING);
    if (before)
        optimize(m, before, &group);
    else
        fprintf(stderr, "refused: %s\n", error.cause);
    m->group.refused = before ? 0 : group.count;
    sp_program_free(before);
    free(text);
    sp_group_free(&group);
}

void add_llvm_reach(llvm_reach *total, const llvm_reach *more) {
    total->programs += more->programs;
    total->changed += more->changed;
    total->run += more->run;
    total->defined += more->defined;
    total->refused += more->refused;
    for (int stage = 0; stage < STAGES; stage++)
        total->seconds[stage] += more->seconds[stage];
}

typedef struct progress {
    llvm_reach reach;
    uint32_t next;
} progress;

static void measure_rest(const sp_lineup *lineup, uint64_t seed, uint32_t programs, progress *p) {
    sp_target_spec spec = {*lineup->target ? lineup->target : "llvm:memory", .timeout = SECONDS};
    sp_target *target = sp_target_open(&spec, &(sp_error){0});
    if (!target)
        abort();
    sp_supply supply = {sp_settings_for(target->llvm_version, lineup->aim), seed,
                        .group_size = LLVM_REACH_GROUP};
    supply.settings.size = lineup->size;
    meter m = {target, .runner = sp_runner_new()};
    alarm(SECONDS);
    while (p->next < programs) {
        p->next += LLVM_REACH_GROUP;
        measure_group(&m, &supply, p->next - LLVM_REACH_GROUP);
        add_llvm_reach(&p->reach, &m.group);
    }
}

void measure_llvm_reach(const sp_lineup *lineup, uint64_t seed, uint32_t programs,
                        llvm_reach *reach) {
    progress *p = mmap(NULL, sizeof *p, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED)
        abort();
    for (uint32_t begun = UINT32_MAX; p->next < programs && p->next != begun;) {
        begun = p->next;
        fflush(stdout);
        pid_t child = fork();
        if (!child) {
            measure_rest(lineup, seed, programs, p);
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
    add_llvm_reach(reach, &p->reach);
    munmap(p, sizeof *p);
}
