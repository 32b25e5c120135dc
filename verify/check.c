// Chooses the cheapest way to a verdict: a few concrete runs, the paired prover, a longer search,
// and then the exact encoder and a directed search. Without a proof it tries the provers again,
// with the compiler's loosenesses granted, and past a lesser harm it looks for a worse.
#include "verify/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "verify/derived/derived.h"
#include "verify/exact/exact.h"
#include "verify/gate.h"
#include "verify/identity.h"
#include "verify/paired/paired.h"
#include "verify/repeats.h"

enum {
    FIRST_RUNS = 3,
    RUNS_FOR_DEFINED = 24,
    SHORT_SEARCH_RUNS = 400,
    RUNS_FOR_EACH_SECOND = 5000,
    LARGEST_SMALL = 120,
    LARGEST_EXACT = 4000,
    LARGEST_VACUITY_CHECK = 120
};

static const char ALWAYS_UNDEFINED[] = "before is undefined on every input";

// Shares of the time that is left.
static const double PAIRED_SHARE = 0.3, SHORT_SEARCH_SHARE = 0.1, EXACT_SHARE = 0.8,
                    LARGE_SHARE = 0.3, VACUITY_SHARE = 0.03, SETTLED_SHARE = 0.1;

struct sp_checker {
    sp_solver *solver;
    sp_runner *runner;
};

typedef struct job {
    sp_checker *checker;
    const sp_func *before, *after;
    const sp_check_options *options;
    double deadline;
    sp_restated restated; // what the provers get, if the pair has ops that they do not know
    uint64_t searches;
    bool before_defined; // some run has shown it
    bool may_try_harder, doubtful, exact_gave_up;
    bool vetoed; // the gate has refused a proof, and would refuse any other
    sp_result result;
} job;

sp_checker *sp_checker_new(void) {
    sp_checker *checker = malloc(sizeof *checker);
    if (!checker)
        abort();
    *checker = (sp_checker){sp_solver_new(), sp_runner_new()};
    return checker;
}

void sp_checker_free(sp_checker *checker) {
    if (!checker)
        return;
    sp_solver_free(checker->solver);
    sp_runner_free(checker->runner);
    free(checker);
}

const char *sp_verdict_name(sp_verdict verdict) {
    static const char *const names[] = {"proved", "refuted", "bounded", "unknown"};
    return names[verdict];
}

void sp_result_free(sp_result *result) {
    sp_counterexample_free(result->counterexample);
    result->counterexample = NULL;
}

static void conclude(job *j, sp_verdict verdict, const char *reason) {
    j->result.verdict = verdict;
    snprintf(j->result.reason, sizeof j->result.reason, "%.*s", (int)sizeof j->result.reason - 1,
             reason);
}

static double share_of_time(const job *j, double share) {
    double now = sp_cpu_now();
    return now + share * (j->deadline - now);
}

static sp_harms harms_found(const job *j) {
    return j->result.counterexample ? sp_harms_up_to(j->result.counterexample->harm) : 0;
}

// Keeps the worse of it and the one that stands. NULL is ignored.
static void refute(job *j, sp_counterexample *found) {
    if (!found || sp_harms_have(harms_found(j), found->harm)) {
        sp_counterexample_free(found);
        return;
    }
    sp_counterexample_free(j->result.counterexample);
    j->result.counterexample = found;
    j->result.otherwise_proved &= found->harm == SP_HARM_TOLERATED;
    conclude(j, SP_REFUTED, found->summary);
}

static bool search_refutes(job *j, uint32_t runs, double share) {
    if (j->options->no_runs)
        return false;
    sp_search_options options = {runs, share_of_time(j, share), .seed = j->searches++,
                                 .ignored = harms_found(j)};
    sp_comparison found = sp_search(j->checker->runner, j->before, j->after, &options);
    j->before_defined |= found.before_defined;
    refute(j, found.counterexample);
    return j->result.counterexample;
}

// Every proof comes through here.
static bool accept(job *j, sp_loosenesses granted, const char *reason) {
    sp_veto veto = sp_gate(j->before, j->after, granted);
    if (granted)
        return j->result.otherwise_proved = veto.passes;
    j->vetoed = !veto.passes;
    conclude(j, veto.passes ? SP_PROVED : SP_UNKNOWN, veto.passes ? reason : veto.reason);
    return veto.passes;
}

// The pair as the provers get it.
typedef struct prepared {
    const sp_func *before, *after;
    sp_func *clones[2];
} prepared;

static prepared prepare(const job *j, sp_loosenesses granted) {
    prepared pair = {.before = j->restated.before ? j->restated.before : j->before,
                     .after = j->restated.after ? j->restated.after : j->after};
    if (sp_separate_choices(pair.before, pair.after, granted, pair.clones)) {
        pair.before = pair.clones[0];
        pair.after = pair.clones[1];
    }
    return pair;
}

static void release(prepared *pair) {
    sp_func_free(pair->clones[0]);
    sp_func_free(pair->clones[1]);
}

// Returns whether that settles what the provers can say.
static bool restating_settles(job *j, sp_loosenesses granted) {
    sp_restated *restated = &j->restated;
    if (!restated->before && !restated->obstacle &&
        (sp_has_derived_ops(j->before) || sp_has_derived_ops(j->after))) {
        sp_query settings = {.deadline = share_of_time(j, PAIRED_SHARE),
                             .no_cache = j->options->no_cache};
        *restated = sp_restate(j->checker->solver, &settings, j->before, j->after);
    }
    if (restated->proved && (granted || !j->result.counterexample))
        accept(j, granted, "");
    else if (restated->obstacle && !j->result.counterexample)
        conclude(j, SP_UNKNOWN, restated->obstacle);
    return restated->proved || restated->obstacle;
}

static bool is_proved(const job *j, sp_loosenesses granted) {
    return granted ? j->result.otherwise_proved : j->result.verdict == SP_PROVED;
}

// A counterexample to a restated pair counts only once it has been replayed on the real one.
static void replay_on_real_pair(const job *j, sp_exact_result *exact) {
    sp_counterexample *restated = exact->counterexample;
    exact->counterexample =
        sp_replay(j->checker->runner, j->before, j->after, &restated->input).counterexample;
    sp_counterexample_free(restated);
    if (exact->counterexample)
        return;
    exact->verdict = SP_UNKNOWN;
    snprintf(exact->reason, sizeof exact->reason, "the solver's input shows no certain difference");
}

static bool pairing_proves(job *j, bool thorough, sp_loosenesses granted) {
    if (restating_settles(j, granted))
        return is_proved(j, granted);
    sp_paired_options options = {share_of_time(j, j->options->quick ? 1 : PAIRED_SHARE),
                                 j->options->no_cache, thorough, granted};
    prepared pair = prepare(j, granted);
    sp_paired_result paired =
        sp_paired_prove(j->checker->solver, pair.before, pair.after, &options);
    release(&pair);
    j->may_try_harder = paired.may_try_harder && !paired.proved;
    j->doubtful = paired.doubtful;
    if (!paired.proved && !granted)
        conclude(j, SP_UNKNOWN, paired.reason);
    return paired.proved && accept(j, granted, "");
}

static bool pairing_proves_otherwise(job *j) {
    sp_loosenesses granted = j->after->module->loosenesses;
    return granted && j->options->encoding != SP_ENCODING_PLAIN &&
           (pairing_proves(j, false, granted) ||
            (j->may_try_harder && !j->options->quick && pairing_proves(j, true, granted)));
}

static sp_exact_result ask_exact(job *j, double share, sp_loosenesses granted) {
    if (j->restated.has_stand_ins)
        return (sp_exact_result){
            SP_UNKNOWN,
            .reason = "not modelled in this encoding: bounds checks and reference counts"};
    sp_exact_options options = {share_of_time(j, share), j->options->encoding == SP_ENCODING_PLAIN,
                                j->options->no_cache,    .known_defined = j->before_defined,
                                .granted = granted,      .ignored = harms_found(j)};
    prepared pair = prepare(j, granted);
    sp_exact_result exact =
        sp_exact_check(j->checker->solver, j->checker->runner, pair.before, pair.after, &options);
    if (exact.counterexample && pair.before != j->before)
        replay_on_real_pair(j, &exact);
    release(&pair);
    if (exact.verdict == SP_PROVED && !exact.before_undefined && sp_may_break_invariance(j->after))
        return (sp_exact_result){SP_UNKNOWN, .reason = "not modelled: writes to invariant memory"};
    return exact;
}

static void encode_exactly(job *j, double share, sp_loosenesses granted) {
    if (restating_settles(j, granted))
        return;
    sp_exact_result exact = ask_exact(j, share, granted);
    j->exact_gave_up = exact.out_of_time || exact.verdict == SP_BOUNDED;
    refute(j, exact.counterexample);
    if (exact.verdict == SP_PROVED) {
        if (!j->doubtful && (granted || !j->result.counterexample))
            accept(j, granted, exact.before_undefined ? ALWAYS_UNDEFINED : "");
    } else if (!granted && !j->result.counterexample) {
        char both[2 * sizeof exact.reason + 2];
        snprintf(both, sizeof both, "%s; %s", exact.reason, j->result.reason);
        conclude(j, exact.verdict, j->result.reason[0] ? both : exact.reason);
    }
}

// A proof about a function that is never defined says nothing, so the verdict points that out.
static void note_vacuity(job *j) {
    if (j->before_defined || j->options->no_runs || j->options->no_vacuity_check ||
        j->before->value_limit > LARGEST_VACUITY_CHECK ||
        search_refutes(j, RUNS_FOR_DEFINED, SHORT_SEARCH_SHARE) || j->before_defined)
        return;
    sp_exact_options options = {.deadline = share_of_time(j, VACUITY_SHARE),
                                .no_cache = j->options->no_cache};
    if (!sp_has_derived_ops(j->before) &&
        sp_exact_always_undefined(j->checker->solver, j->before, &options))
        conclude(j, SP_PROVED, ALWAYS_UNDEFINED);
}

static bool fits_exact(const job *j) {
    return j->before->value_limit <= LARGEST_EXACT || j->options->no_runs ||
           j->options->encoding == SP_ENCODING_PLAIN;
}

static void encode_both_ways(job *j, double share) {
    sp_loosenesses granted = j->after->module->loosenesses;
    encode_exactly(j, share, 0);
    if (granted && j->result.verdict == SP_UNKNOWN && !j->result.otherwise_proved &&
        !j->exact_gave_up)
        encode_exactly(j, share, granted);
}

static uint32_t most_runs(const job *j) {
    double runs = (double)RUNS_FOR_EACH_SECOND * j->options->timeout;
    return runs < UINT32_MAX ? (uint32_t)runs + 1 : UINT32_MAX;
}

// Runs find a fault in a large function sooner than the solver does, and neither gets all of the
// time, since what is still open by then mostly stays so.
static void fall_back(job *j) {
    bool is_large = j->before->value_limit > LARGEST_SMALL && !j->options->no_runs;
    if (pairing_proves_otherwise(j)) {
        // Nothing worse than a tolerated difference is left to find.
        j->deadline = share_of_time(j, is_large ? SETTLED_SHARE : LARGE_SHARE);
        if (fits_exact(j) && !j->vetoed)
            encode_exactly(j, 1, 0);
    } else if (j->vetoed) {
        search_refutes(j, most_runs(j), SETTLED_SHARE);
    } else if (is_large) {
        if (!search_refutes(j, most_runs(j), LARGE_SHARE) && fits_exact(j))
            encode_both_ways(j, LARGE_SHARE);
    } else {
        encode_both_ways(j, j->options->no_runs ? 1 : EXACT_SHARE);
        if (j->result.verdict == SP_BOUNDED || j->result.verdict == SP_UNKNOWN)
            search_refutes(j, j->result.otherwise_proved ? SHORT_SEARCH_RUNS : most_runs(j), 1);
    }
}

static void decide(job *j) {
    if (j->options->encoding == SP_ENCODING_PLAIN) {
        encode_both_ways(j, 1);
    } else if (j->options->quick) {
        if (!search_refutes(j, FIRST_RUNS, SHORT_SEARCH_SHARE) && !pairing_proves(j, false, 0))
            pairing_proves_otherwise(j);
    } else if (!search_refutes(j, FIRST_RUNS, SHORT_SEARCH_SHARE) && !pairing_proves(j, false, 0) &&
               !search_refutes(j, SHORT_SEARCH_RUNS, SHORT_SEARCH_SHARE) &&
               !(j->may_try_harder && pairing_proves(j, true, 0))) {
        fall_back(j);
    } else if (j->result.verdict == SP_PROVED) {
        note_vacuity(j);
    }
}

// Whether no harm can be worse than the one that has been found.
static bool is_worst(const job *j) {
    return j->result.otherwise_proved || j->result.counterexample->harm == SP_HARM_VALUE;
}

static void look_for_worse(job *j) {
    if (!is_worst(j) && j->options->encoding != SP_ENCODING_PLAIN)
        search_refutes(j, SHORT_SEARCH_RUNS, SHORT_SEARCH_SHARE);
    if (!is_worst(j) && j->result.counterexample->harm == SP_HARM_TOLERATED)
        pairing_proves_otherwise(j);
    if (j->options->quick)
        return;
    // Only a tolerated harm lets a build pass, so only that is worth all of the time.
    for (sp_harms asked = 0; !is_worst(j) && asked != harms_found(j) && fits_exact(j);) {
        asked = harms_found(j);
        bool passes = j->result.counterexample->harm == SP_HARM_TOLERATED;
        bool is_small = j->before->value_limit <= LARGEST_SMALL;
        encode_exactly(j,
                       !passes    ? SETTLED_SHARE
                       : is_small ? EXACT_SHARE
                                  : LARGE_SHARE,
                       passes ? j->after->module->loosenesses : 0);
    }
    if (!is_worst(j) && j->result.counterexample->harm == SP_HARM_TOLERATED &&
        j->options->encoding != SP_ENCODING_PLAIN)
        search_refutes(j, most_runs(j), LARGE_SHARE);
}

static void judge(job *j) {
    decide(j);
    if (j->result.counterexample) {
        look_for_worse(j);
    } else if (j->result.verdict != SP_PROVED) {
        // The gate's reason is the plainest, and rules out a bounded proof too.
        sp_veto veto = sp_gate(j->before, j->after, 0);
        if (!veto.passes)
            conclude(j, SP_UNKNOWN, veto.reason);
    }
}

static bool has_stray_attributes(const sp_value *op) {
    bool is_ranged = op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
    bool is_masked = op->op == SP_OP_MASKED_LOAD || op->op == SP_OP_MASKED_STORE;
    return op->op != SP_OP_CALL &&
           ((op->attrs && op->op != SP_OP_LOAD) || (op->arg_attrs && !is_ranged && !is_masked));
}

// The text form lets any op have attributes, but only some give them a meaning.
static const char *unsupported_in(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (has_stray_attributes(op))
                return "attributes on an op that is no load, call, fill or copy";
    return func->unsupported;
}

static sp_result check_one_way(sp_checker *checker, const sp_func *before, const sp_func *after,
                               const sp_check_options *options, double deadline) {
    job j = {checker, before, after, options, deadline, .result = {.verdict = SP_UNKNOWN}};
    const char *unsupported = unsupported_in(before);
    unsupported = unsupported ? unsupported : unsupported_in(after);
    const char *changed = unsupported ? NULL : sp_changed_global(before, after);
    if (unsupported)
        snprintf(j.result.reason, sizeof j.result.reason, "not modelled: %s", unsupported);
    else if (changed)
        snprintf(j.result.reason, sizeof j.result.reason, "the global @%s has changed", changed);
    else
        judge(&j);
    j.result.otherwise_proved &= j.result.verdict != SP_PROVED;
    sp_restated_free(&j.restated);
    j.result.changed = true;
    return j.result;
}

static int severity(const sp_result *result) {
    return result->counterexample ? SP_UNKNOWN + SP_HARMS - (int)result->counterexample->harm
                                  : (int)result->verdict;
}

static bool holds_if_granted(const sp_result *result) {
    return result->verdict == SP_PROVED || result->otherwise_proved;
}

static sp_result check_both_ways(sp_checker *checker, const sp_func *before, const sp_func *after,
                                 const sp_check_options *options, double start) {
    sp_result forth = check_one_way(checker, before, after, options, start + options->timeout / 2);
    if (forth.counterexample && forth.counterexample->harm == SP_HARM_VALUE)
        return forth;
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the other direction
    sp_result back = check_one_way(checker, after, before, options, start + options->timeout);
    back.reversed = true;
    bool back_is_worse = severity(&back) > severity(&forth);
    sp_result worse = back_is_worse ? back : forth;
    worse.otherwise_proved =
        worse.verdict != SP_PROVED && holds_if_granted(&forth) && holds_if_granted(&back);
    sp_result_free(back_is_worse ? &forth : &back);
    return worse;
}

sp_result sp_check(sp_checker *checker, const sp_func *before, const sp_func *after,
                   const sp_check_options *options) {
    double start = sp_cpu_now();
    uint64_t queries = sp_solver_queries(checker->solver);
    sp_result result = {.verdict = SP_PROVED};
    if (!sp_identical(before, after))
        result = options->equivalent
                     ? check_both_ways(checker, before, after, options, start)
                     : check_one_way(checker, before, after, options, start + options->timeout);
    result.seconds = sp_cpu_now() - start;
    result.queries = (uint32_t)(sp_solver_queries(checker->solver) - queries);
    return result;
}

bool sp_comparable(const sp_func *before, const sp_func *after, sp_error *error) {
    const sp_module *old = before->module, *new = after->module;
    const char *differing = NULL;
    if (old->dialect != new->dialect)
        differing = "dialect";
    else if (old->big_endian != new->big_endian)
        differing = "byte order";
    else if (old->pointer_bits != new->pointer_bits)
        differing = "pointer width";
    else if (before->unsupported || after->unsupported)
        return true;
    else if (!sp_type_equal(before->result, after->result))
        differing = "result type";
    else if (before->params.count != after->params.count)
        differing = "number of parameters";
    for (uint32_t i = 0; !differing && i < before->params.count; i++)
        if (!sp_type_equal(before->params.at[i]->type, after->params.at[i]->type))
            differing = "parameter types";
    return !differing ||
           sp_fail(error, after->position.file ? after->position.file : new->file,
                   after->position.line, "@%s cannot be compared with @%s: they differ in %s",
                   after->name, before->name, differing);
}
