// Puts each claim to the solver, and then tests the claims themselves: that their premises can
// hold, that each clause of a side condition matters to one, and that nothing is left out of them.
#include "verify/rules/prove.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "verify/rules/example.h"
#include "verify/rules/small.h"

// One fault can refute many obligations, and each program takes seconds to find.
enum { MAX_PROGRAMS = 2, EXAMPLE_SIZE = 3, MAX_VALUES = 4096 };
// From this size on, each rule must fire on some small program.
enum { SIZE_FOR_EACH_RULE = 3 };
// The search needs only refutations, which come quickly or not at all.
static const double search_seconds = 20, search_seconds_each = 0.1;

typedef enum question { CAN_FAIL, HOW_IT_FAILS, CAN_APPLY } question;

typedef struct prover {
    const sp_prove_options *options;
    sp_claims claims;
    sp_solver *solver;
    sp_checker *checker;
    sp_map necessary; // the clauses that have been tried, by their labels
    uint32_t programs;
    bool refuted, stopped;
} prover;

const char *sp_obligation_kind_name(sp_obligation_kind kind) {
    static const char *const names[] = {"sound", "possible", "needed", "covered", "small"};
    return names[kind];
}

static uint64_t bit_of(const sp_pass *pass) {
    return (uint64_t)1 << sp_listed_index(pass);
}

// The claim's chosen passes, in its own order. Returns how many.
static uint32_t passes_of(const prover *p, const sp_claim *claim, const sp_pass **passes) {
    uint32_t count = 0;
    char name[64];
    int length;
    for (const char *at = claim->passes; sscanf(at, "%63s%n", name, &length) == 1; at += length) {
        const sp_pass *pass = sp_listed_pass_named(name);
        if (pass && (p->options->passes & bit_of(pass)) && count < SP_MAX_PASSES)
            passes[count++] = pass;
    }
    return count;
}

// Its `pass` is NULL where no chosen pass rests on the claim.
static sp_obligation about(const prover *p, const sp_claim *claim, sp_obligation_kind kind) {
    const sp_pass *passes[SP_MAX_PASSES];
    sp_obligation obligation = {
        .kind = kind, .rule = claim->rule, .title = claim->title, .seconds = sp_cpu_now()};
    for (uint32_t i = passes_of(p, claim, passes); i--;) {
        obligation.pass = passes[i];
        obligation.passes |= bit_of(passes[i]);
    }
    return obligation;
}

// `seconds` comes in as the time when the work began.
static void report(prover *p, sp_obligation *obligation, sp_term query) {
    char *script = NULL;
    size_t size;
    FILE *out = query && p->options->want_scripts ? open_memstream(&script, &size) : NULL;
    if (out) {
        sp_write_smtlib(p->solver, out, query);
        fclose(out);
    }
    obligation->script = script;
    obligation->seconds = sp_cpu_now() - obligation->seconds;
    p->refuted |= obligation->verdict == SP_REFUTED;
    p->stopped = !p->options->report(p->options->context, obligation) ||
                 (p->options->first_failure && obligation->program);
    free(script);
}

// The encoder is left with the query that gave the answer.
static sp_answer ask_on(prover *p, sp_encoder *encoder, const sp_claim *claim, sp_op op, question q,
                        bool widest) {
    sp_query query = {.deadline = sp_cpu_now() + p->options->timeout,
                      .want_model = q == HOW_IT_FAILS};
    for (bool integers = !sp_claim_clause(claim, "bitwise");; integers = false) {
        sp_encoder_free(encoder);
        *encoder = (sp_encoder){.integers = integers, .widest = widest};
        sp_encode_claim(encoder, claim, op);
        query.formula = q == CAN_APPLY ? encoder->premise : encoder->failure;
        sp_answer answer = sp_t_is_false(query.formula) ? SP_UNSAT : sp_solve(p->solver, &query);
        if (answer != SP_SAT || !encoder->loose)
            return answer;
    }
}

// Where `sat` is expected, the easiest machine is tried first.
static sp_answer ask(prover *p, sp_encoder *encoder, const sp_claim *claim, sp_op op, question q) {
    if (q != CAN_FAIL && ask_on(p, encoder, claim, op, q, true) == SP_SAT)
        return SP_SAT;
    return ask_on(p, encoder, claim, op, q, false);
}

static sp_verdict verdict_of(sp_answer answer, sp_answer wanted) {
    return answer == wanted ? SP_PROVED : answer == SP_NO_ANSWER ? SP_UNKNOWN : SP_REFUTED;
}

// Lists the inputs that are not zero in the solver's model.
static void write_values(prover *p, const sp_encoder *encoder, char text[MAX_VALUES]) {
    size_t length = 0;
    text[0] = '\0';
    for (uint32_t i = 0; i < encoder->inputs.count && length < MAX_VALUES; i++) {
        const char *name = encoder->inputs.at[i].name, *field = strrchr(name, '.');
        int64_t value = (int64_t)sp_model_value(p->solver, encoder->inputs.at[i].term);
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, value);
        bool is_op = field && strcmp(field, ".code") == 0 && value >= 0 && value < SP_OP_COUNT;
        if (value)
            length +=
                (size_t)snprintf(text + length, MAX_VALUES - length, "%s%s=%s", length ? " " : "",
                                 name, is_op ? sp_ops[value].name : number);
    }
}

static bool start_trial(prover *p, const sp_pass *pass, sp_trial *trial, sp_error *error) {
    *trial = (sp_trial){.checker = p->checker, .timeout = p->options->timeout};
    if (sp_is_mach_pass(pass))
        trial->machine = sp_mach_pipeline_parse(pass->name, error);
    else
        trial->pipeline = sp_pipeline_parse(pass->name, error);
    return trial->pipeline || trial->machine;
}

static void end_trial(sp_trial *trial) {
    sp_pipeline_free((sp_pipeline *)trial->pipeline);
    sp_mach_pipeline_free(trial->machine);
    sp_mach_checker_close(&trial->machine_checker);
}

// The claim's own example in the solver's model, or with `encoder` NULL a small program.
static char *refuted_program(prover *p, const sp_claim *claim, sp_encoder *encoder) {
    const sp_pass *passes[SP_MAX_PASSES];
    uint32_t count = passes_of(p, claim, passes);
    sp_trial trial = {0};
    sp_error error;
    for (uint32_t i = 0; i < count && !trial.failed; i++) {
        free(trial.program);
        if (!start_trial(p, passes[i], &trial, &error))
            break;
        trial.deadline = sp_cpu_now() + search_seconds;
        trial.timeout = encoder ? trial.timeout : search_seconds_each;
        sp_module *example =
            encoder && trial.pipeline ? sp_example_of(p->solver, encoder, claim) : NULL;
        if (example)
            sp_try_program(&trial, example->funcs.at[0]);
        if (!encoder)
            sp_try_small_programs(&trial, passes[i], EXAMPLE_SIZE, &error);
        sp_module_free(example);
        end_trial(&trial);
    }
    if (trial.failed)
        return trial.program;
    free(trial.program);
    return NULL;
}

static void prove_sound(prover *p, const sp_claim *claim, sp_encoder *encoder, sp_op op,
                        bool *searched) {
    sp_obligation obligation = about(p, claim, SP_SOUND);
    char values[MAX_VALUES], reason[128], *program = NULL;
    obligation.op = op == SP_ANY_OP ? NULL : sp_ops[op].name;
    obligation.verdict = verdict_of(ask(p, encoder, claim, op, CAN_FAIL), SP_UNSAT);
    bool wanted = obligation.verdict == SP_REFUTED && p->programs < MAX_PROGRAMS;
    if (obligation.verdict == SP_REFUTED && ask(p, encoder, claim, op, HOW_IT_FAILS) == SP_SAT &&
        (!wanted ||
         sp_find_plain_model(p->solver, encoder, claim, sp_cpu_now() + p->options->timeout))) {
        write_values(p, encoder, values);
        obligation.values = values;
        program = wanted ? refuted_program(p, claim, encoder) : NULL;
    }
    if (wanted && !program && !*searched) {
        *searched = true;
        program = refuted_program(p, claim, NULL);
    }
    if (encoder->gap) {
        snprintf(reason, sizeof reason, "the table `%.60s` has no row for this op", encoder->gap);
        obligation.verdict = SP_REFUTED;
        obligation.reason = reason;
    }
    p->programs += program != NULL;
    obligation.program = program;
    report(p, &obligation, encoder->failure);
    free(program);
}

static void prove_possible(prover *p, const sp_claim *claim) {
    sp_obligation obligation = about(p, claim, SP_POSSIBLE);
    sp_encoder encoder = {0};
    obligation.verdict = verdict_of(ask(p, &encoder, claim, SP_ANY_OP, CAN_APPLY), SP_SAT);
    obligation.reason = obligation.verdict == SP_REFUTED ? "its premises cannot hold" : NULL;
    report(p, &obligation, encoder.premise);
    sp_encoder_free(&encoder);
}

static void prove_claim(prover *p, const sp_claim *claim) {
    bool each = sp_claim_clause(claim, "each") != NULL, searched = false;
    for (uint32_t op = 0; op < (each ? SP_OP_COUNT : 1) && !p->stopped; op++) {
        sp_encoder encoder = {0};
        prove_sound(p, claim, &encoder, each ? op : SP_ANY_OP, &searched);
        sp_encoder_free(&encoder);
    }
    if (!p->stopped)
        prove_possible(p, claim);
}

// Looks for a claim that is false without the clause, starting from the one that it was met in.
// It goes round twice, first on the easiest machine.
static void prove_needed(prover *p, uint32_t first, const sp_clause *clause) {
    sp_obligation obligation = about(p, &p->claims.all.at[first], SP_NEEDED);
    char title[160], values[MAX_VALUES];
    snprintf(title, sizeof title, "%.70s needs %.70s", clause->owner->name->text,
             clause->label->text);
    obligation.title = title;
    obligation.verdict = SP_REFUTED;
    sp_encoder encoder = {0};
    uint32_t count = p->claims.all.count;
    for (uint32_t i = 0; i < 2 * count && obligation.verdict != SP_PROVED; i++) {
        const sp_claim *claim = &p->claims.all.at[(first + i) % count];
        if (!sp_claim_needs(claim, clause->label))
            continue;
        sp_claim weaker = sp_claim_without(&p->claims, claim, clause->label);
        sp_answer answer = ask_on(p, &encoder, &weaker, SP_ANY_OP, HOW_IT_FAILS, i < count);
        obligation.verdict = answer == SP_UNSAT ? obligation.verdict : verdict_of(answer, SP_SAT);
    }
    if (obligation.verdict == SP_PROVED) {
        write_values(p, &encoder, values);
        obligation.values = values;
    } else if (obligation.verdict == SP_REFUTED) {
        obligation.reason = "every claim holds without it: remove it, or mark it `prefer`";
    }
    report(p, &obligation, encoder.failure);
    sp_encoder_free(&encoder);
}

static void prove_clauses_needed(prover *p, uint32_t index) {
    const sp_expansion *expansion = &p->claims.all.at[index].expansion;
    for (uint32_t i = 0; i < expansion->needed.count && !p->stopped; i++) {
        const sp_clause *clause = &expansion->needed.at[i];
        void **tried = sp_map_slot(&p->claims.definitions.language.arena, &p->necessary,
                                   (const void *)&clause->label, sizeof(void *));
        if (*tried)
            continue;
        *tried = p;
        prove_needed(p, index, clause);
    }
}

static bool is_claimed(const prover *p, const sp_pass *pass, const char *rule) {
    for (uint32_t i = 0; i < p->claims.all.count; i++) {
        const sp_claim *claim = &p->claims.all.at[i];
        if (sp_lists(claim->passes, pass->name) && (!rule || strcmp(claim->rule, rule) == 0))
            return true;
    }
    return false;
}

static void report_cover(prover *p, const sp_pass *pass, const char *rule, const char *title,
                         const char *missing) {
    sp_obligation obligation = {.kind = SP_COVERED,
                                .pass = pass,
                                .passes = bit_of(pass),
                                .rule = rule,
                                .title = title,
                                .verdict = missing ? SP_REFUTED : SP_PROVED,
                                .seconds = sp_cpu_now(),
                                .reason = missing};
    if (!p->stopped)
        report(p, &obligation, NULL);
}

static const char *unclaimed_definition(const prover *p) {
    for (sp_definition each = 0; each < SP_DEFINITION_COUNT; each++) {
        bool used = false;
        for (uint32_t i = 0; i < p->claims.all.count && !used; i++)
            used = sp_claim_uses(&p->claims.all.at[i], sp_definition_name(each));
        if (!used)
            return sp_definition_name(each);
    }
    return NULL;
}

// A pass with no claim at all is only checked on small programs, and is reported as that.
static void check_cover(prover *p) {
    const char *unclaimed = unclaimed_definition(p);
    const sp_pass *pass;
    for (uint32_t i = 0; (pass = sp_listed_pass(i)); i++) {
        if (!(p->options->passes & bit_of(pass)) || !is_claimed(p, pass, NULL))
            continue;
        for (const char *const *rule = pass->rules; *rule; rule++)
            report_cover(p, pass, *rule, "the rule has a claim",
                         is_claimed(p, pass, *rule) ? NULL : "there is none");
        report_cover(p, pass, "definitions", "each one that a pass evaluates is in a claim",
                     unclaimed);
    }
}

// A rule that fires on no small program is not checked by them.
static void note_idle_rule(const sp_pass *pass, sp_trial *trial) {
    for (uint32_t i = 0; pass->rules[i] && !trial->reason[0]; i++) {
        if (trial->fired >> i & 1)
            continue;
        snprintf(trial->reason, sizeof trial->reason,
                 "%s fires on none of them: add statements to verify/rules/small.programs",
                 pass->rules[i]);
    }
}

static bool check_small_programs(prover *p, const sp_pass *pass, sp_error *error) {
    sp_obligation obligation = {.kind = SP_SMALL,
                                .pass = pass,
                                .passes = bit_of(pass),
                                .rule = "compiled",
                                .title = "the compiled pass is right on every small program",
                                .seconds = sp_cpu_now(),
                                .size = p->options->size};
    sp_trial trial;
    bool ran = start_trial(p, pass, &trial, error) &&
               sp_try_small_programs(&trial, pass, obligation.size, error);
    note_idle_rule(pass, &trial);
    bool in_doubt = trial.undecided || (trial.reason[0] && obligation.size >= SIZE_FOR_EACH_RULE);
    obligation.verdict = trial.failed ? SP_REFUTED : in_doubt ? SP_UNKNOWN : SP_BOUNDED;
    obligation.reason = trial.reason[0] ? trial.reason : NULL;
    obligation.program = trial.program;
    obligation.programs = trial.programs;
    obligation.changed = trial.changed;
    if (ran)
        report(p, &obligation, NULL);
    free(trial.program);
    end_trial(&trial);
    return ran;
}

static bool prove_all(prover *p, sp_error *error) {
    for (uint32_t i = 0; i < p->claims.all.count && !p->stopped; i++)
        if (about(p, &p->claims.all.at[i], SP_SOUND).pass)
            prove_claim(p, &p->claims.all.at[i]);
    // A claim that is false anyway would make every clause look needed.
    bool claims_hold = !p->refuted;
    for (uint32_t i = 0; i < p->claims.all.count && claims_hold; i++)
        if (about(p, &p->claims.all.at[i], SP_NEEDED).pass)
            prove_clauses_needed(p, i);
    check_cover(p);
    const sp_pass *pass;
    for (uint32_t i = 0; (pass = sp_listed_pass(i)); i++)
        if (p->options->size && !p->stopped && (p->options->passes & bit_of(pass)) &&
            pass->kind == SP_PASS_REWRITES && !check_small_programs(p, pass, error))
            return false;
    return true;
}

bool sp_prove(const sp_prove_options *options, sp_error *error) {
    prover p = {.options = options, .solver = sp_solver_new(), .checker = sp_checker_new()};
    bool done = sp_claims_read(&p.claims, error) && prove_all(&p, error);
    sp_claims_free(&p.claims);
    sp_checker_free(p.checker);
    sp_solver_free(p.solver);
    return done;
}
