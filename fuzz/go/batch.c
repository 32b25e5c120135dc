// A batch is one Go file, whose functions are told apart by their numbers.
#include "fuzz/go/batch.h"

#include <stdlib.h>

#include "fuzz/campaign/harm.h"
#include "fuzz/go/generate.h"
#include "fuzz/go/program.h"

typedef struct batch {
    sp_go_lab *lab;
    sp_counts *counts;
    json_t *suspects;
} batch;

static void suspect(const batch *b, json_t *facts, uint64_t index) {
    if (!facts)
        return;
    json_object_set_new(facts, "program", json_integer((json_int_t)index));
    json_array_append_new(b->suspects, facts);
}

static void judge_pairs(const batch *b, const sp_go_index *pairs, uint64_t first, uint32_t count) {
    uint64_t *tallies[] = {[SP_PROVED] = &b->counts->proved,
                           [SP_REFUTED] = &b->counts->refuted,
                           [SP_BOUNDED] = &b->counts->bounded,
                           [SP_UNKNOWN] = &b->counts->unknown};
    uint32_t verdicts[SP_GO_BATCH] = {0}; // a bit for each that a function's pairs got
    sp_harms harms[SP_GO_BATCH] = {0};
    for (uint32_t i = 0; i < pairs->count; i++) {
        // Closures are named after their function. Helpers are the same in every batch.
        const char *name = pairs->at[i].head.function;
        char *end = NULL;
        unsigned long number = *name == 'f' ? strtoul(name + 1, &end, 10) : count;
        if (number >= count || (*end && *end != '.'))
            continue;
        json_t *facts;
        verdicts[number] |= 1U << sp_go_judge_pair(b->lab, &pairs->at[i], &facts);
        harms[number] |= facts ? 1U << sp_finding_harm(facts) : 0;
        suspect(b, facts, first + number);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!verdicts[i])
            continue;
        b->counts->changed++;
        if (harms[i])
            ++*sp_counts_of_harm(b->counts, (sp_harm)__builtin_ctz(harms[i]));
        ++*tallies[verdicts[i] & 1U << SP_REFUTED ? SP_REFUTED : __builtin_ctz(verdicts[i])];
    }
}

// A file that fails is halved until the functions at fault stand alone.
static void run_part(const batch *b, const char *const *bodies, uint64_t first, uint32_t count) {
    sp_arena arena = {0};
    char *text = sp_go_program_text(&(sp_go_program){.bodies = bodies, .count = count});
    sp_go_compilation made = sp_go_compile(&arena, &b->lab->bench, text);
    free(text);
    if (made.status == SP_GO_COMPILED) {
        uint64_t began = sp_cpu_microseconds();
        judge_pairs(b, &made.pairs, first, count);
        b->counts->solver_microseconds += sp_cpu_microseconds() - began;
    } else if (count > 1) {
        run_part(b, bodies, first, count / 2);
        run_part(b, bodies + count / 2, first + count / 2, count - count / 2);
    } else {
        b->counts->rejected += made.status == SP_GO_REFUSED;
        b->counts->crashes += made.status == SP_GO_CRASHED;
        b->counts->hangs += made.status == SP_GO_HUNG;
        suspect(b, sp_go_judge_end(&made), first);
    }
    sp_arena_free(&arena);
}

void sp_go_run_batch(sp_go_lab *lab, uint64_t seed, uint64_t first, uint32_t count,
                     sp_counts *counts, json_t *suspects) {
    sp_arena arena = {0};
    uint64_t began = sp_cpu_microseconds() - counts->solver_microseconds;
    const char *bodies[SP_GO_BATCH];
    for (uint32_t i = 0; i < count; i++)
        bodies[i] = sp_go_generate(&arena, seed, first + i);
    run_part(&(batch){lab, counts, suspects}, bodies, first, count);
    counts->programs += count;
    counts->run_microseconds += sp_cpu_microseconds() - counts->solver_microseconds - began;
    sp_arena_free(&arena);
}
