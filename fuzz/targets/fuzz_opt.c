// Fuzz target: LLVM's own passes, in this process, against the interpreter. The engine sees the
// edges of LLVM and of its plugins where those were built with coverage, and in any case what each
// pass did to the program's accesses.
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "fuzz/campaign/footprint.h"
#include "fuzz/campaign/symptom.h"
#include "fuzz/campaign/turn.h"
#include "fuzz/targets/llvm_encoding.h"
#include "fuzz/targets/signals.h"

enum { RUNS = 8, SYMPTOMS = 1 << 12, USAGE = 2 };
static const double PROOF_SECONDS = 0.025, TIMEOUT_SECONDS = 10;

static sp_arena arena;
static sp_context context;
static sp_scoreboard *scores;
static const char *crashes; // the campaign's folder for them, or NULL
static uint64_t failures[SYMPTOMS];

// A copy of this program that is named fuzz_opt-PASS runs that pass.
static const char *target_for(const char *program) {
    const char *passes = getenv(SP_PASSES_VARIABLE), *dash = strchr(program, '-');
    for (uint32_t i = 1; !passes && dash && i <= sp_llvm_memory_lineups.pass_count; i++) {
        sp_lineup lineup = sp_llvm_memory_lineups.numbered(i, SP_LLVM_NEWEST);
        if (!strcmp(lineup.aim, dash + 1))
            return sp_strdup(&arena, lineup.target);
    }
    passes = passes ? passes : dash ? dash + 1 : SP_WATCH_MEMORY;
    return sp_format(&arena, "%s%s", sp_starts_with(passes, SP_LLVM_PREFIX) ? "" : SP_LLVM_PREFIX,
                     passes);
}

// NULL for the one that storeproof was built for.
static const char *library_for(const char *folder) {
    const char *given = getenv(SP_LIBRARY_VARIABLE);
    const char *beside = sp_format(&arena, "%s/lib/libLLVM.so", folder);
    return given && *given ? given : !given && sp_disk_exists(beside) ? beside : NULL;
}

static sp_words arguments_of(const char *lines) {
    sp_words words = {0};
    for (char *rest = sp_strdup(&arena, lines); rest && *rest;)
        SP_PUSH(&arena, words, strsep(&rest, "\n"));
    return words;
}

// Engines take the coverage only of what is loaded by the time that this returns.
// NOLINTNEXTLINE(readability-non-const-parameter): the engines declare it
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count;
    char *path = sp_strdup(&arena, **arguments), *slash = strrchr(path, '/');
    const char *target = target_for(slash ? slash + 1 : path);
    sp_words args = arguments_of(getenv(SP_ARGUMENTS_VARIABLE));
    sp_context_settings settings = {{target, NULL, args.at, args.count, .timeout = TIMEOUT_SECONDS},
                                    .check.timeout = PROOF_SECONDS};
    sp_error error;
    if (!sp_llvm_choose(library_for(dirname(path)), &error) ||
        !sp_context_open(&context, &settings, &error)) {
        fprintf(stderr, "fuzz_opt: error: %s\n", error.cause);
        _exit(USAGE);
    }
    sp_harness_encoding = sp_llvm_encoding(target);
    scores = sp_harness_scoreboard();
    crashes = getenv(SP_CRASHES_VARIABLE);
    return 0;
}

static uint64_t kind_of(const sp_value *op) {
    return op ? sp_hash_mix(op->op, sp_is_ordered(op)) : 0;
}

static const sp_value *neighbour(const sp_value *op, bool later) {
    do
        op = later ? op->next : op->prev;
    while (op && !op->mem);
    return op;
}

// Each change counts by what it is of, and by what stands next to it. Returns a hash of the kinds.
static uint64_t cover(const char *pass, const sp_pair *pair) {
    sp_arena scratch = {0};
    sp_footprint changes = sp_footprint_of(&scratch, pair->before, pair->after);
    uint64_t name = sp_hash_bytes(pass, strlen(pass)), kinds = 0;
    for (uint32_t i = 0; i < changes.count; i++) {
        const sp_value *op = changes.at[i].op;
        const sp_type *type = op->op == SP_OP_STORE ? op->args[1]->type : op->type;
        uint64_t change = sp_hash_mix(sp_hash_mix(name, changes.at[i].kind), kind_of(op));
        uint64_t form = sp_hash_mix(type->kind, (type->bits % 8 ? 1U : 0) | (op->tags ? 2U : 0));
        sp_harness_cover(sp_hash_mix(change, form));
        sp_harness_cover(sp_hash_mix(change + 1, kind_of(neighbour(op, false))));
        sp_harness_cover(sp_hash_mix(change + 2, kind_of(neighbour(op, true))));
        kinds |= UINT64_C(1) << change % 64;
    }
    sp_arena_free(&scratch);
    return kinds;
}

static void write_crash_file(sp_bytes input) {
    sp_arena scratch = {0};
    const char *staging = sp_format(&scratch, "%s/.crash-%d", crashes, (int)getpid());
    const char *path =
        sp_format(&scratch, "%s/crash-%016" PRIx64, crashes, sp_hash_bytes(input.data, input.size));
    FILE *out = fopen(staging, "we");
    bool written = out && fwrite(input.data, 1, input.size, out) == input.size;
    if (!out || fclose(out) || !written || rename(staging, path))
        sp_harness_fail("fuzz_opt", "cannot write a crash file");
    sp_arena_free(&scratch);
}

// LLVM has faults that show every second. To end at each would leave no time for the others, so a
// campaign gets the first failure of each kind, the fourth, the sixteenth and so on.
static atomic_ullong *tell_campaign(sp_bytes input, const sp_trial *trial, const sp_fault *fault,
                                    uint64_t kinds) {
    sp_harm harm = sp_fault_harm(fault);
    uint64_t symptom = sp_symptom_hash(trial, fault, trial->subject->pass);
    uint64_t count =
        ++failures[sp_hash_mix(symptom, harm == SP_HARM_TOLERATED ? 0 : kinds) % SYMPTOMS];
    bool is_due = !(count & (count - 1)) && __builtin_ctzll(count) % 2 == 0;
    if (harm == SP_HARM_TOLERATED ? count > 1 : !is_due)
        return &scores->repeats[harm];
    write_crash_file(input);
    return NULL;
}

static _Noreturn void crash(sp_trial *trial, const sp_fault *fault) {
    const sp_counterexample *found = fault->counterexample;
    const char *output = sp_trial_output(trial);
    fprintf(stderr, "Before:\n%s\nAfter %s:\n%s\n%s\n", sp_program_text(trial->before),
            trial->subject->text, output ? output : "", found ? found->summary : trial->message);
    sp_harness_fail(trial->subject->pass,
                    found ? sp_harm_name(found->harm) : sp_fault_name(fault->kind));
}

// The worst outcome of a program's passes so far.
typedef struct outcome {
    bool has_failed;
    atomic_ullong *score; // NULL once it has a crash file
    sp_verdict verdict;
} outcome;

static void judge(sp_context *ctx, sp_bytes input, sp_trial *trial, bool proves, outcome *so_far) {
    const sp_pair *pair = trial->end == SP_TARGET_RAN ? &trial->pairs[0] : NULL;
    if (pair && !pair->changed)
        return;
    uint64_t kinds = pair && pair->after ? cover(trial->subject->pass, pair) : 0;
    sp_fault fault =
        sp_judge(ctx, trial, 0, &(sp_effort){.runs = RUNS, .solver = proves, .quick = true});
    if (fault.kind && !crashes && sp_fault_harm(&fault) != SP_HARM_TOLERATED)
        crash(trial, &fault);
    if (fault.kind && crashes) {
        atomic_ullong *score = tell_campaign(input, trial, &fault, kinds);
        so_far->score = so_far->score ? score : NULL;
        so_far->has_failed = true;
    } else if (!so_far->has_failed && fault.verdict <= so_far->verdict) {
        so_far->verdict = fault.verdict;
        so_far->score = !proves                       ? &scores->tested
                        : fault.verdict == SP_PROVED  ? &scores->proved
                        : fault.verdict == SP_BOUNDED ? &scores->bounded
                                                      : &scores->unknown;
    }
    sp_fault_free(&fault);
}

// Runs the passes from the nth on, one at a time, so that each answers for its own changes.
static void run_passes(sp_context *ctx, sp_bytes input, const sp_func *func, uint32_t index,
                       bool proves, outcome *so_far) {
    sp_trial trial;
    sp_try(ctx, ctx->passes.count ? &ctx->passes.at[index] : &ctx->whole, &func, 1, NULL, &trial);
    if (trial.end != SP_TARGET_REJECTED)
        judge(ctx, input, &trial, proves, so_far);
    else if (!index)
        so_far->score = &scores->rejected;
    if (trial.end == SP_TARGET_RAN && trial.pairs[0].after && index + 1 < ctx->passes.count)
        run_passes(ctx, input, trial.pairs[0].after, index + 1, proves, so_far);
    sp_trial_free(&trial);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_module *module = sp_decode_program(&sp_harness_encoding, data, size);
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        const sp_func *func = module->funcs.at[i];
        outcome so_far = {.score = &scores->unchanged, .verdict = SP_PROVED};
        sp_turn turn;
        sp_turn_begin(&turn, &context, sp_lineup_of(&sp_harness_encoding, func));
        run_passes(turn.ctx, (sp_bytes){data, size}, func, 0, sp_harness_proves(func, 0), &so_far);
        sp_turn_end(&turn);
        if (so_far.score)
            ++*so_far.score;
    }
    sp_module_free(module);
    return 0;
}
