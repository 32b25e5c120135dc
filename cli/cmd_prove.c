// `storeproof prove`: reports the obligations of verify/rules, and sums them up for each pass.
#include <inttypes.h>
#include <stdlib.h>

#include "bridge/system/disk.h"
#include "cli/common/output.h"
#include "verify/rules/prove.h"

enum { DEFAULT_SIZE = 3, MAX_SIZE = 8 };
static const double default_seconds = 60;

typedef struct tally {
    uint32_t as_expected[SP_SMALL], refuted, unknown;
    uint64_t programs, changed;
} tally;

typedef struct listing {
    const sp_options *options;
    const char *smt2; // the folder, or NULL
    tally total, passes[SP_MAX_PASSES];
    uint32_t scripts;
    bool broken; // a script could not be written
} listing;

static void count(tally *t, const sp_obligation *obligation) {
    t->refuted += obligation->verdict == SP_REFUTED;
    t->unknown += obligation->verdict == SP_UNKNOWN;
    t->programs += obligation->programs;
    t->changed += obligation->changed;
    if (obligation->verdict == SP_PROVED)
        t->as_expected[obligation->kind]++;
}

static void set_text(json_t *line, const char *key, const char *text) {
    if (text)
        json_object_set_new(line, key, sp_json_text(text));
}

static void print_json(const sp_obligation *o, const char *script) {
    json_t *line = json_pack("{ss ss ss ss ss sf}", "pass", o->pass->name, "rule", o->rule, "kind",
                             sp_obligation_kind_name(o->kind), "claim", o->title, "verdict",
                             sp_verdict_name(o->verdict), "seconds", o->seconds);
    set_text(line, "op", o->op);
    set_text(line, "reason", o->reason);
    set_text(line, "counterexample", o->values);
    set_text(line, "program", o->program);
    set_text(line, "smt2", script);
    if (o->kind == SP_SMALL)
        json_object_update_new(line, json_pack("{si sI sI}", "size", (int)o->size, "programs",
                                               (json_int_t)o->programs, "changed",
                                               (json_int_t)o->changed));
    sp_print_json(stdout, line);
    json_decref(line);
}

static void print_failure(const sp_obligation *o) {
    printf("%s: %s: %s: %s", sp_verdict_name(o->verdict), o->pass->name, o->rule, o->title);
    printf(o->op ? " (over %s)\n" : "%.0s\n", o->op ? o->op : "");
    if (o->reason)
        printf("  %s\n", o->reason);
    if (o->values)
        printf("  with %s, and all else 0\n", o->values);
    if (o->program)
        printf("  To see it, give this program to `storeproof check`:\n\n%s\n", o->program);
    fflush(stdout);
}

// The path, or NULL on an error.
static const char *write_script(listing *l, sp_arena *arena, const sp_obligation *o) {
    const char *path = sp_format(arena, "%s/%04u-%s-%s-%s.smt2", l->smt2, ++l->scripts,
                                 o->pass->name, o->rule, sp_obligation_kind_name(o->kind));
    const char *text = sp_format(arena, "; expect: %s\n; %s: %s: %s%s%s\n%s",
                                 o->kind == SP_SOUND ? "unsat" : "sat", o->pass->name, o->rule,
                                 o->title, o->op ? ", over " : "", o->op ? o->op : "", o->script);
    sp_error error;
    l->broken = !sp_write_file(path, text, &error);
    if (l->broken)
        sp_complain(&error);
    return l->broken ? NULL : path;
}

static bool report(void *context, const sp_obligation *obligation) {
    listing *l = context;
    sp_arena arena = {0};
    const char *script = obligation->script ? write_script(l, &arena, obligation) : NULL;
    count(&l->total, obligation);
    for (uint32_t i = 0; sp_listed_pass(i); i++)
        if (obligation->passes >> i & 1)
            count(&l->passes[i], obligation);
    if (l->options->json)
        print_json(obligation, script);
    else if (obligation->verdict == SP_REFUTED || obligation->verdict == SP_UNKNOWN)
        print_failure(obligation);
    sp_arena_free(&arena);
    return !l->broken;
}

static void print_pass(const sp_pass *pass, const tally *t, uint32_t size) {
    printf("%s\n", pass->name);
    if (pass->kind != SP_PASS_REWRITES) {
        printf("  nothing to prove: it %s\n",
               pass->kind == SP_PASS_REPORTS ? "changes nothing" : "is meant to be wrong");
        return;
    }
    if (t->refuted || t->unknown) {
        printf("  NOT PROVED: %u obligations refuted, %u undecided\n", t->refuted, t->unknown);
        return;
    }
    if (t->as_expected[SP_SOUND]) {
        printf("  proved for all programs:");
        for (const char *const *rule = pass->rules; *rule; rule++)
            printf(" %s,", *rule);
        printf(" with any analysis beneath (obligations: %u)\n", t->as_expected[SP_SOUND]);
    } else {
        printf("  proved for all programs: nothing\n");
    }
    if (size)
        printf("  checked up to %u statements: the compiled pass, on %" PRIu64
               " programs, of which it changes %" PRIu64 "\n",
               size, t->programs, t->changed);
    printf("  trusted%s: %s\n", size ? " on larger programs" : "",
           t->as_expected[SP_SOUND] ? "the code that gathers facts, iterates and edits"
                                    : "the whole pass");
}

static void print_summary(const listing *l, const sp_prove_options *options) {
    const tally *t = &l->total;
    if (options->first_failure && t->refuted)
        return;
    for (uint32_t i = 0; sp_listed_pass(i); i++)
        if (options->passes >> i & 1)
            print_pass(sp_listed_pass(i), &l->passes[i], options->size);
    printf("\n%u obligations proved, %u refuted, %u undecided. The premises of %u claims can hold, "
           "and\n%u clauses of side conditions are each shown to be needed.\n"
           "Trusted throughout: the models in verify/rules/*model.proof, the solver, and the C "
           "compiler.\n",
           t->as_expected[SP_SOUND], t->refuted, t->unknown, t->as_expected[SP_POSSIBLE],
           t->as_expected[SP_NEEDED]);
}

static bool choose_passes(const sp_options *options, uint64_t *chosen, sp_error *error) {
    *chosen = 0;
    for (uint32_t i = 0; !options->operands.count && sp_listed_pass(i); i++)
        *chosen |= (uint64_t)1 << i;
    for (uint32_t i = 0; i < options->operands.count; i++) {
        const sp_pass *pass = sp_listed_pass_named(options->operands.at[i]);
        if (!pass)
            return sp_fail(error, NULL, 0, "there is no pass `%s`; `storeproof passes` lists them",
                           options->operands.at[i]);
        *chosen |= (uint64_t)1 << sp_listed_index(pass);
    }
    return true;
}

static sp_exit run_prove(const sp_options *options) {
    listing l = {.options = options, .smt2 = sp_option_text(options, "smt2")};
    sp_prove_options prove = {.timeout = sp_option_text(options, "timeout") ? options->check.timeout
                                                                            : default_seconds,
                              .want_scripts = l.smt2 != NULL,
                              .first_failure = sp_option_text(options, "first") != NULL,
                              .report = report,
                              .context = &l};
    uint64_t size = DEFAULT_SIZE;
    sp_error error;
    if (!choose_passes(options, &prove.passes, &error) ||
        !sp_option_number(options, "size", 0, MAX_SIZE, &size, &error) ||
        (l.smt2 && !sp_disk_make_folder(l.smt2, &error)))
        return sp_complain(&error);
    prove.size = (uint32_t)size;
    if (!sp_prove(&prove, &error))
        return sp_complain(&error);
    if (l.broken)
        return SP_EXIT_USAGE;
    if (!options->json)
        print_summary(&l, &prove);
    return l.total.refuted ? SP_EXIT_FOUND : l.total.unknown ? SP_EXIT_UNDECIDED : SP_EXIT_OK;
}

static const sp_option own_options[] = {
    {.name = "smt2", .value = "DIR", .help = "write each query there as SMT-LIB"},
    {.name = "size",
     .value = "N",
     .help = "check the compiled passes on programs of up to N statements (default 3)"},
    {.name = "first", .help = "stop at the first failure that comes with a program"},
    {0},
};

const sp_command sp_command_prove = {
    .name = "prove",
    .summary = "prove the core's rules sound for all programs",
    .usage = "[PASS...] [--smt2 DIR]",
    .details = "Proves the rules and walks of the passes, or of all, from the definitions that\n"
               "they run. Then checks each compiled pass on every small program.\n"
               "Here --timeout is for each obligation, and is 60 by default.\n\n"
               "Exit status: 0 every obligation is as it should be; 1 one is refuted;\n"
               "2 bad usage, or a definition cannot be read; 3 one is undecided.\n",
    .options = own_options,
    .common = SP_USES_TIMEOUT | SP_USES_JSON,
    .max_operands = UINT32_MAX,
    .run = run_prove,
};
