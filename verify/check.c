// Chooses the cheapest way to a verdict: a few concrete runs, a quick search for a proof, more
// runs, a thorough search, and then a directed search and the solver's for a counterexample.
// Without a proof it tries again with the compiler's loosenesses granted, and past a lesser harm it
// looks for a worse. Most pairs are right, so what only a wrong one needs comes late and gets
// little time.
#include "verify/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "verify/bounds.h"
#include "verify/derived/derived.h"
#include "verify/identity.h"
#include "verify/models/models.h"
#include "verify/proof.h"

enum {
    FIRST_RUNS = 3,
    RUNS_FOR_DEFINED = 24,
    FEWEST_SHORT_RUNS = 48,
    MOST_SHORT_RUNS = 400,
    SHORT_SEARCH_VALUES = 40000, // runs times the function's size
    RUNS_FOR_EACH_SECOND = 5000,
    LARGEST_RUN_FIRST = 8000,
    LARGEST_SMALL = 120,
    LARGEST_ENCODED = 400,
    LARGEST_BOUND = 8,
    LARGEST_VACUITY_CHECK = 120
};

static const char ALWAYS_UNDEFINED[] = "before is undefined on every input";
static const char TIME_RAN_OUT[] = "time ran out";

// Shares of the time that is left. All searches for a proof have the first together.
static const double PROOF_SHARE = 0.4, QUICK_SHARE = 0.8, SEARCH_SHARE = 0.15, BRIEF_SHARE = 0.03;
// In a large function, a proof without the loosenesses may take this many times as long as the one
// with them.
static const double STRICT_FACTOR = 3;

struct sp_checker {
    sp_solver *solver;
    sp_runner *runner;
};

typedef struct job {
    sp_checker *checker;
    const sp_func *before, *after;
    const sp_check_options *options;
    double deadline, proof_deadline;
    sp_restated restated; // what the provers get, if the pair has ops that they do not know
    uint64_t searches;
    bool before_defined;    // some run has shown it
    bool may_try_harder[2]; // without the loosenesses, and with them
    bool tried_otherwise;
    double last_proof_took;
    sp_scripts *scripts; // may be NULL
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
    static const char *const names[] = {"unknown", "bounded", "refuted", "proved"};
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
    if (!found || sp_harms_have(harms_found(j), found->harm) ||
        (j->options->admits && !j->options->admits(j->options->context, found))) {
        sp_counterexample_free(found);
        return;
    }
    sp_counterexample_free(j->result.counterexample);
    j->result.counterexample = found;
    j->result.otherwise_proved &= found->harm == SP_HARM_TOLERATED;
    conclude(j, SP_REFUTED, found->summary);
}

static bool search_refutes(job *j, uint32_t runs) {
    if (j->options->no_runs)
        return false;
    sp_search_options options = {runs,
                                 share_of_time(j, SEARCH_SHARE),
                                 .seed = j->searches++,
                                 .ignored = harms_found(j),
                                 .admits = j->options->admits,
                                 .context = j->options->context};
    sp_comparison found = sp_search(j->checker->runner, j->before, j->after, &options);
    j->before_defined |= found.before_defined;
    refute(j, found.counterexample);
    return j->result.counterexample;
}

static bool short_search_refutes(job *j) {
    uint32_t runs = FEWEST_SHORT_RUNS + SHORT_SEARCH_VALUES / (j->before->value_limit + 1);
    return search_refutes(j, runs < MOST_SHORT_RUNS ? runs : MOST_SHORT_RUNS);
}

static bool long_search_refutes(job *j) {
    double runs = (double)RUNS_FOR_EACH_SECOND * j->options->timeout;
    return search_refutes(j, runs < UINT32_MAX ? (uint32_t)runs + 1 : UINT32_MAX);
}

static const sp_func *for_solver(const job *j, bool is_after) {
    const sp_func *restated = is_after ? j->restated.after : j->restated.before;
    return restated ? restated : is_after ? j->after : j->before;
}

// Returns whether the pair can be given to the solver.
static bool restate(job *j) {
    sp_restated *restated = &j->restated;
    if (!restated->before && !restated->obstacle &&
        (sp_has_derived_ops(j->before) || sp_has_derived_ops(j->after))) {
        sp_query settings = {.deadline = share_of_time(j, PROOF_SHARE),
                             .no_cache = j->options->no_cache};
        *restated = sp_restate(j->checker->solver, &settings, j->before, j->after);
    }
    if (restated->obstacle && !j->result.counterexample)
        conclude(j, SP_UNKNOWN, restated->obstacle);
    return !restated->obstacle;
}

// The quick search's reason would hide that a longer --timeout may help.
static void blame_time(job *j) {
    char both[sizeof TIME_RAN_OUT + sizeof j->result.reason + 2];
    snprintf(both, sizeof both, "%s; %s", TIME_RAN_OUT, j->result.reason);
    conclude(j, SP_UNKNOWN, both);
}

static bool proves(job *j, bool thorough, sp_loosenesses granted) {
    if (!restate(j) || (thorough && !j->may_try_harder[granted != 0]))
        return false;
    double start = sp_cpu_now();
    sp_proof_options options = {.deadline = j->proof_deadline,
                                .no_cache = j->options->no_cache,
                                .thorough = thorough,
                                .no_solver = j->options->no_solver,
                                .granted = granted | sp_properties_of(j->after->module)->inherent,
                                .scripts = j->scripts};
    sp_proof proof = {.proved = j->restated.proved && !sp_unmodelled_change(j->before, j->after)};
    if (!proof.proved)
        proof =
            sp_find_proof(j->checker->solver, for_solver(j, false), for_solver(j, true), &options);
    j->may_try_harder[granted != 0] = proof.may_try_harder;
    j->last_proof_took = sp_cpu_now() - start;
    if (granted)
        j->result.otherwise_proved = proof.proved;
    else if (proof.proved || !thorough)
        conclude(j, proof.proved ? SP_PROVED : SP_UNKNOWN, proof.reason);
    return proof.proved;
}

static bool has_time_to_prove(const job *j) {
    return sp_cpu_now() < j->proof_deadline;
}

static bool proves_otherwise(job *j) {
    sp_loosenesses granted = j->after->module->loosenesses;
    j->tried_otherwise = true;
    return granted && has_time_to_prove(j) &&
           (proves(j, false, granted) ||
            (!j->options->quick && has_time_to_prove(j) && proves(j, true, granted)));
}

// What is not proved with the loosenesses seldom is without them, so that search goes first.
static void prove_thoroughly(job *j) {
    if (proves_otherwise(j) && !j->options->quick) {
        double most = share_of_time(j, PROOF_SHARE);
        double brief = share_of_time(j, BRIEF_SHARE) + STRICT_FACTOR * j->last_proof_took;
        j->proof_deadline = j->before->value_limit > LARGEST_SMALL && brief < most ? brief : most;
    }
    if (j->options->quick || (has_time_to_prove(j) && proves(j, true, 0)))
        return;
    if (!has_time_to_prove(j) && !strstr(j->result.reason, TIME_RAN_OUT))
        blame_time(j);
}

static bool model_refutes(job *j) {
    uint32_t size = j->options->no_runs ? 0 : j->before->value_limit;
    sp_model_options options = {share_of_time(j, size > LARGEST_SMALL ? BRIEF_SHARE : SEARCH_SHARE),
                                harms_found(j)};
    if (size <= LARGEST_ENCODED)
        refute(j, sp_refute_by_model(j->checker->solver, j->checker->runner, j->before, j->after,
                                     &options));
    return j->result.counterexample;
}

// A proof about a function that is never defined says nothing, so the verdict points that out.
static void note_vacuity(job *j) {
    if (j->before_defined || j->options->no_runs || j->options->no_vacuity_check ||
        j->before->value_limit > LARGEST_VACUITY_CHECK || search_refutes(j, RUNS_FOR_DEFINED) ||
        j->before_defined || sp_has_derived_ops(j->before))
        return;
    sp_proof_options options = {share_of_time(j, BRIEF_SHARE), j->options->no_cache,
                                .thorough = true};
    sp_func *nothing = sp_without_body(j->before);
    if (sp_find_proof(j->checker->solver, j->before, nothing, &options).proved)
        conclude(j, SP_PROVED, ALWAYS_UNDEFINED);
    sp_func_free(nothing);
}

// A bound that no run keeps to would hold, and say nothing.
static bool has_defined_run(job *j, const sp_func *func) {
    sp_search_options options = {RUNS_FOR_DEFINED, .deadline = share_of_time(j, BRIEF_SHARE)};
    sp_comparison runs = sp_search(j->checker->runner, func, func, &options);
    sp_counterexample_free(runs.counterexample);
    return runs.before_defined;
}

// The kernel proves the pair for runs of before that keep to a bound, which rises while time lasts.
static void prove_short_runs(job *j) {
    sp_proof_options options = {share_of_time(j, BRIEF_SHARE), j->options->no_cache,
                                .thorough = true, .unrolled = true};
    uint32_t shown = 0;
    for (uint32_t bound = 1, holds = restate(j); holds && bound <= LARGEST_BOUND; bound *= 2) {
        sp_func *cut = sp_with_bound(for_solver(j, false), bound);
        holds = cut && sp_find_proof(j->checker->solver, cut, for_solver(j, true), &options).proved;
        shown = holds && (shown || has_defined_run(j, cut)) ? bound : shown;
        sp_func_free(cut);
    }
    char reason[2 * sizeof j->result.reason];
    snprintf(reason, sizeof reason, "no difference within %u iteration%s of its loops in all; %s",
             shown, shown > 1 ? "s" : "", j->result.reason);
    if (shown)
        conclude(j, SP_BOUNDED, reason);
}

static void decide(job *j) {
    bool quick = j->options->quick;
    // One run of a huge function can take longer than its proof.
    bool runs_first = j->before->value_limit <= LARGEST_RUN_FIRST;
    if ((runs_first && search_refutes(j, FIRST_RUNS)) ||
        (!proves(j, false, 0) && !quick && runs_first && short_search_refutes(j)))
        return;
    if (j->result.verdict != SP_PROVED)
        prove_thoroughly(j);
    if (j->options->no_solver && j->result.verdict != SP_PROVED && !j->result.otherwise_proved)
        short_search_refutes(j);
    if (quick || (j->result.otherwise_proved && j->result.verdict != SP_PROVED))
        return;
    if (j->result.verdict == SP_PROVED)
        note_vacuity(j);
    else if (!long_search_refutes(j) && !model_refutes(j))
        prove_short_runs(j);
}

// Whether no harm can be worse than the one that has been found.
static bool is_worst(const job *j) {
    return j->result.otherwise_proved || j->result.counterexample->harm == SP_HARM_VALUE;
}

// Only a tolerated harm lets a build pass, so only that is worth the long search.
static bool is_open(const job *j) {
    return !is_worst(j) && j->result.counterexample->harm == SP_HARM_TOLERATED;
}

static void look_for_worse(job *j) {
    if (!is_worst(j))
        short_search_refutes(j);
    if (is_open(j) && !j->tried_otherwise)
        proves_otherwise(j);
    if (is_open(j) && !j->options->quick)
        long_search_refutes(j);
    if (!is_worst(j) && !j->options->quick)
        model_refutes(j);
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
    j.proof_deadline = share_of_time(&j, !options->quick      ? PROOF_SHARE
                                         : options->no_solver ? QUICK_SHARE
                                                              : 1);
    const char *unsupported = unsupported_in(before);
    unsupported = unsupported ? unsupported : unsupported_in(after);
    const char *changed = unsupported ? NULL : sp_changed_global(before, after);
    if (unsupported)
        snprintf(j.result.reason, sizeof j.result.reason, "not modelled: %s", unsupported);
    else if (changed)
        snprintf(j.result.reason, sizeof j.result.reason, "the global @%s has changed", changed);
    else
        decide(&j);
    if (j.result.counterexample)
        look_for_worse(&j);
    j.result.otherwise_proved &= j.result.verdict != SP_PROVED;
    sp_restated_free(&j.restated);
    j.result.changed = true;
    return j.result;
}

static int severity(const sp_result *result) {
    int unproved = SP_PROVED - (int)result->verdict, harms = SP_HARMS;
    return result->counterexample ? SP_PROVED + harms - (int)result->counterexample->harm
                                  : unproved;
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

bool sp_transcribe(sp_checker *checker, const sp_func *before, const sp_func *after,
                   const sp_check_options *options, sp_loosenesses granted, sp_scripts *scripts) {
    job j = {checker, before, after, options, sp_cpu_now() + options->timeout, .scripts = scripts};
    j.proof_deadline = j.deadline;
    bool proved = !unsupported_in(before) && !unsupported_in(after) &&
                  (proves(&j, false, granted) || (!options->quick && proves(&j, true, granted)));
    sp_restated_free(&j.restated);
    return proved;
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
