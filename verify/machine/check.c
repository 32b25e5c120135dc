// Chooses the cheapest way to a verdict on machine code: the lockstep prover with no solver, runs,
// the same prover with the solver, and then the general checker on the two lifted functions.
#include "verify/machine/check.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/ir/edit.h"
#include "core/machine/convention.h"
#include "verify/concrete/counterexample.h"
#include "verify/machine/lift.h"
#include "verify/machine/lockstep.h"

enum { FIRST_RUNS = 200, LAST_RUNS = 20000, RUNS_FOR_DEFINED = 16, LARGEST_GENERAL = 1000 };

typedef struct job {
    sp_mach_checker *checker;
    const sp_check_options *options;
    double deadline;
    const sp_func *source; // in place of `before`, for `lower`
    const sp_mach_func *before, *after;
    sp_func *lifted[2];
    sp_mach_search search;
    sp_mach_result result;
} job;

void sp_mach_checker_close(sp_mach_checker *checker) {
    if (checker->solver)
        sp_solver_free(checker->solver);
    sp_checker_free(checker->general);
    *checker = (sp_mach_checker){0};
}

static void conclude(job *j, sp_verdict verdict, const char *reason) {
    j->result.plain.verdict = verdict;
    snprintf(j->result.plain.reason, sizeof j->result.plain.reason, "%.255s", reason);
}

static double share_of_time(const job *j, double share) {
    return sp_cpu_now() + share * (j->deadline - sp_cpu_now());
}

static bool refutes(job *j, sp_mach_difference *difference) {
    j->result.difference = difference;
    if (difference)
        conclude(j, SP_REFUTED, difference->summary);
    return difference;
}

static bool runs_refute(job *j, uint64_t runs) {
    if (j->options->no_runs)
        return false;
    j->search.first += j->search.runs;
    j->search.runs = runs;
    j->search.deadline = share_of_time(j, 0.3);
    return refutes(j, j->source ? sp_find_lowering_difference(j->source, j->after, &j->search)
                                : sp_mach_find_difference(j->before, j->after, &j->search));
}

static sp_lockstep_result walk_in_lockstep(job *j, bool with_solver) {
    if (with_solver && !j->checker->solver)
        j->checker->solver = sp_solver_new();
    sp_lockstep_job walk = {j->source ? j->source : j->lifted[0], j->lifted[1],
                            j->source ? j->after : NULL, with_solver ? j->checker->solver : NULL,
                            share_of_time(j, 0.5)};
    uint64_t asked = with_solver ? sp_solver_queries(walk.solver) : 0;
    sp_lockstep_result walked = sp_prove_in_lockstep(&walk);
    j->result.plain.queries += with_solver ? (uint32_t)(sp_solver_queries(walk.solver) - asked) : 0;
    conclude(j, walked.doubt ? SP_UNKNOWN : SP_PROVED, walked.doubt ? walked.doubt : "");
    if (walked.doubt && walked.line)
        snprintf(j->result.plain.reason, sizeof j->result.plain.reason, "%s, by line %u",
                 walked.doubt, walked.line);
    return walked;
}

static void add_bytes(sp_arena *arena, const job *j, sp_mach_input *input, uint64_t address,
                      sp_piece piece) {
    for (uint32_t i = 0; i < piece.size; i++) {
        uint32_t shift = 8 * (j->after->big_endian ? piece.size - 1 - i : i);
        SP_PUSH(arena, input->bytes,
                (sp_mach_byte){address + i, (uint8_t)(piece.value.bits >> shift)});
    }
}

// The registers and bytes of a counterexample to the lifted pair. It is only a suggestion.
static sp_mach_input input_like(sp_arena *arena, const job *j, const sp_input *lifted) {
    sp_mach_input input = {0};
    const sp_input_lane *args = lifted->args.at;
    if (!args)
        return input;
    for (uint32_t i = SP_LIFTED_REGS; i < lifted->args.count; i++) {
        if (i < SP_LIFTED_CELLS)
            input.regs[i - SP_LIFTED_REGS] = (uint64_t)args[i].bits;
        else
            add_bytes(arena, j, &input, SP_PRIVATE_FRAME + 8 * (i - SP_LIFTED_CELLS),
                      (sp_piece){.value = args[i], .size = 8});
    }
    if (args->kind != SP_LANE_OBJECT)
        return input;
    const sp_pieces *pieces = &lifted->objects.at[args->index].bytes;
    for (uint32_t i = 0; i < pieces->count; i++)
        add_bytes(arena, j, &input, (uint64_t)pieces->at[i].offset - (uint64_t)args->bits,
                  pieces->at[i]);
    return input;
}

// The general checker may put memory anywhere, so pointers that lie outside it are drawn anew.
static sp_mach_difference *replay_suggestion(const job *j, const sp_input *lifted) {
    sp_arena arena = {0};
    sp_mach_input input = input_like(&arena, j, lifted);
    sp_regs pointers = sp_pointer_regs(j->before);
    sp_mach_difference *difference = sp_mach_replay_plainly(j->before, j->after, &input);
    for (uint64_t seed = 1; !difference && seed <= RUNS_FOR_DEFINED; seed++) {
        sp_mach_input drawn = sp_draw_mach_input(pointers, seed);
        for (sp_regs left = pointers; left; left &= left - 1)
            input.regs[sp_first_reg(left)] = drawn.regs[sp_first_reg(left)];
        input.memory_seed = drawn.memory_seed;
        difference = sp_mach_replay_plainly(j->before, j->after, &input);
    }
    sp_arena_free(&arena);
    return difference;
}

static bool general_checker_decides(job *j) {
    sp_error ignored;
    if (!j->before || j->options->quick || j->before->code.count > LARGEST_GENERAL ||
        !sp_comparable(j->lifted[0], j->lifted[1], &ignored))
        return false;
    if (!j->checker->general)
        j->checker->general = sp_checker_new();
    sp_thread_memory(j->lifted[0]);
    sp_thread_memory(j->lifted[1]);
    sp_check_options options = *j->options;
    options.equivalent = false;
    options.timeout = share_of_time(j, 0.8) - sp_cpu_now();
    sp_result result = sp_check(j->checker->general, j->lifted[0], j->lifted[1], &options);
    j->result.plain.queries += result.queries;
    if (result.verdict == SP_PROVED || result.verdict == SP_BOUNDED || !*j->result.plain.reason)
        conclude(j, result.verdict == SP_REFUTED ? SP_UNKNOWN : result.verdict, result.reason);
    if (result.counterexample)
        refutes(j, replay_suggestion(j, &result.counterexample->input));
    sp_result_free(&result);
    return j->result.plain.verdict >= SP_REFUTED;
}

static void decide(job *j) {
    sp_lockstep_result walked = {.doubt = "not tried"};
    if (j->source || j->options->encoding != SP_ENCODING_PLAIN)
        walked = walk_in_lockstep(j, false);
    if (!walked.doubt || runs_refute(j, FIRST_RUNS) ||
        (walked.solver_may_help && !walk_in_lockstep(j, true).doubt))
        return;
    if (!general_checker_decides(j) && !j->options->quick)
        runs_refute(j, LAST_RUNS);
}

// A proof about a function that is never defined says nothing, so the verdict points that out.
static void note_vacuity(job *j) {
    if (j->source || j->result.plain.verdict != SP_PROVED || j->options->no_vacuity_check ||
        j->options->no_runs || *j->result.plain.reason)
        return;
    for (uint32_t i = 0; i < RUNS_FOR_DEFINED && !j->search.defined; i++)
        if (runs_refute(j, i ? RUNS_FOR_DEFINED : 1))
            return;
    if (!j->search.defined)
        conclude(j, SP_PROVED, "no run of before was seen to return");
}

static sp_mach_result run_job(job j) {
    double start = sp_cpu_now();
    sp_module *module = sp_lifting_module(j.after->big_endian);
    j.result.plain = (sp_result){.verdict = SP_UNKNOWN, .changed = true};
    j.lifted[0] = j.source ? NULL : sp_lift(module, "before", j.before);
    j.lifted[1] = sp_lift(module, "after", j.after);
    if ((j.source || j.lifted[0]) && j.lifted[1])
        decide(&j);
    else if (!runs_refute(&j, FIRST_RUNS))
        conclude(&j, SP_UNKNOWN, "it has too many blocks and slots to lift");
    note_vacuity(&j);
    sp_module_free(module);
    j.result.plain.seconds = sp_cpu_now() - start;
    return j.result;
}

static bool same_address(sp_address a, sp_address b) {
    return a.base == b.base && a.stepping == b.stepping && a.slot == b.slot &&
           a.displacement == b.displacement;
}

static bool same_instr(const sp_instr *a, const sp_instr *b) {
    return a->op == b->op && a->bits == b->bits && a->condition == b->condition &&
           a->two_operand == b->two_operand && a->d == b->d && a->a == b->a && a->b == b->b &&
           a->c == b->c && a->shift == b->shift && a->immediate == b->immediate &&
           same_address(a->at, b->at) && same_address(a->from, b->from) && a->count == b->count &&
           a->align == b->align && a->label == b->label && a->listed == b->listed &&
           sp_text_equal(a->symbol, b->symbol);
}

static bool same_code(const sp_mach_func *a, const sp_mach_func *b) {
    bool same = a->code.count == b->code.count;
    for (uint32_t i = 0; same && i < a->code.count; i++)
        same = same_instr(&a->code.at[i], &b->code.at[i]);
    return same;
}

sp_mach_result sp_mach_check(sp_mach_checker *checker, const sp_mach_func *before,
                             const sp_mach_func *after, const sp_check_options *options) {
    if (same_code(before, after))
        return (sp_mach_result){.plain.verdict = SP_PROVED};
    double seconds = options->equivalent ? options->timeout / 2 : options->timeout;
    job j = {checker, options, sp_cpu_now() + seconds, .before = before, .after = after};
    sp_mach_result forth = run_job(j);
    if (!options->equivalent || forth.difference)
        return forth;
    j = (job){checker, options, j.deadline + seconds, .before = after, .after = before};
    sp_mach_result back = run_job(j);
    back.plain.reversed = true;
    back.plain.seconds = forth.plain.seconds += back.plain.seconds;
    return back.difference || back.plain.verdict < forth.plain.verdict ? back : forth;
}

sp_mach_result sp_check_lowering(sp_mach_checker *checker, const sp_func *source,
                                 const sp_mach_func *lowered, const sp_check_options *options) {
    job j = {checker, options, sp_cpu_now() + options->timeout, source, .after = lowered};
    sp_arena arena = {0};
    sp_cfg cfg = sp_cfg_of(&arena, source);
    sp_error error;
    bool has_form = sp_can_lower(source, &cfg, &error);
    sp_arena_free(&arena);
    if (has_form)
        return run_job(j);
    j.result.plain.changed = true;
    conclude(&j, SP_UNKNOWN, error.cause);
    return j.result;
}

bool sp_mach_comparable(const sp_mach_func *before, const sp_mach_func *after, sp_error *error) {
    bool same = before->slots.count == after->slots.count;
    for (uint32_t i = 0; same && i < before->slots.count; i++) {
        const sp_slot *a = &before->slots.at[i], *b = &after->slots.at[i];
        same = a->size == b->size && a->align == b->align && a->shared == b->shared;
    }
    return (same && before->big_endian == after->big_endian) ||
           sp_fail(error, after->file, after->line,
                   "@%s cannot be compared with @%s: they differ in %s", after->name, before->name,
                   same ? "byte order" : "their slots");
}
