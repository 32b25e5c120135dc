// The exit status rests on this run's counts: what an earlier one checked says nothing of the
// target as it is now.
#include "cli/fuzz/outcome.h"

#include <inttypes.h>

#include "results/harm.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    interrupted = signal;
}

// Unlike SIG_IGN, a handler is not handed on to the target.
static void carry_on(int signal) {
    (void)signal;
}

const volatile sig_atomic_t *sp_catch_interrupts(const sp_options *options) {
    struct sigaction action = {.sa_handler = interrupt}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // as under nohup
        sigaction(SIGHUP, &action, NULL);
    bool ends = sp_option_text(options, "time") || sp_option_text(options, "runs") ||
                sp_option_text(options, "first");
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = ends ? carry_on : interrupt}, NULL);
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
    return &interrupted;
}

void sp_print_finding(FILE *out, const sp_folder *folder, const json_t *facts) {
    sp_arena arena = {0};
    const char *change = sp_json_member(facts, "change");
    // Only a compiler's own findings have a `run`.
    bool is_unshown = sp_finding_harm(facts) == SP_HARM_VALUE && json_object_get(facts, "run") &&
                      !json_is_true(json_object_get(facts, "shown"));
    const char *harm =
        json_object_get(facts, "counterexample")
            ? sp_format(&arena, " (%s%s%s%s)", sp_harm_name(sp_finding_harm(facts)),
                        *change ? "; " : "", change, is_unshown ? "; not shown by running" : "")
            : "";
    sp_print_coloured(out, sp_json_member(facts, "kind"), 0);
    sp_print_plain(out, sp_format(&arena, " in %s: %s%s\n    %s/findings/%s\n",
                                  sp_json_member(facts, "pass"), sp_json_member(facts, "cause"),
                                  harm, folder->path, sp_json_member(facts, "name")));
    sp_arena_free(&arena);
}

void sp_print_findings(const sp_folder *folder, const sp_known *known) {
    const char *name;
    const json_t *facts;
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        json_object_foreach(folder->findings, name, facts) {
            if (sp_finding_harm(facts) == harm && !sp_known_name(known, facts))
                sp_print_finding(stdout, folder, facts);
        }
}

void sp_print_harms(const sp_standing *standing) {
    const char *lead = "findings by harm:";
    for (sp_harm harm = 0; harm < SP_HARMS; harm++) {
        if (!standing->harms[harm])
            continue;
        printf("%s %u %s", lead, standing->harms[harm], sp_harm_name(harm));
        lead = ",";
    }
    if (standing->findings)
        putchar('\n');
}

// Why the run shows nothing of the target, or NULL.
static const char *failure_of(const sp_standing *standing) {
    const sp_counts *c = &standing->counts;
    if (c->programs && c->rejected == c->programs)
        return "nothing was checked, as the target took no program";
    if (standing->target_gone)
        return "the campaign has stopped, as the target takes no program any more";
    if (c->proved + c->refuted + c->tested + c->crashes + c->hangs + c->invalid)
        return NULL;
    if (!c->programs)
        return c->unsettled ? "nothing was checked, as the target did not answer in time"
                            : "nothing was checked, as the campaign ended first";
    if (c->changed)
        return "nothing was decided";
    return c->as_baseline + c->inherited ? NULL
                                         : "nothing was checked, as the target changed nothing";
}

static const char *add_clause(sp_arena *arena, const char *line, uint64_t count, const char *what) {
    return count ? sp_format(arena, "%s%s%" PRIu64 " %s", line, *line ? "; " : "", count, what)
                 : line;
}

static const char *gaps_of(sp_arena *arena, const sp_standing *standing) {
    const sp_counts *c = &standing->counts;
    const char *line = add_clause(arena, "", c->unsettled,
                                  "failed, but could not be pinned on one function and reduced");
    line = add_clause(arena, line, c->tested, "only tested");
    line = add_clause(arena, line, c->bounded, "bounded");
    line = add_clause(arena, line, c->unknown, "unknown");
    line = add_clause(arena, line, c->refuted_tolerated, "refuted by a tolerated looseness");
    if (!standing->failing) {
        line = add_clause(arena, line,
                          c->refuted - c->refuted_tolerated + c->crashes + c->hangs + c->invalid,
                          "with a fault that is known, or that --fail-on leaves out");
        line = add_clause(arena, line, c->unreduced, "taken for repeats without being reduced");
    }
    line = add_clause(arena, line, c->as_baseline + c->inherited, "left to the baseline");
    line = add_clause(arena, line, standing->untried, "of the corpus not tried");
    return add_clause(arena, line, c->rejected,
                      *standing->refusal ? sp_format(arena, "refused (%s)", standing->refusal)
                                         : "refused or lost");
}

sp_exit sp_conclude_campaign(const sp_standing *standing) {
    const sp_counts *c = &standing->counts;
    sp_arena arena = {0};
    const char *failure = failure_of(standing), *gaps = gaps_of(&arena, standing);
    const char *lead = failure ? failure
                       : !c->changed && c->as_baseline + c->inherited && !standing->failing
                           ? "no program told the target from its baseline"
                           : "not every program is proved";
    if (failure || *gaps)
        sp_warn("%s%s%s", lead, *gaps ? ": " : "", gaps);
    sp_arena_free(&arena);
    return standing->failing         ? SP_EXIT_FOUND
           : failure || c->unsettled ? SP_EXIT_UNDECIDED
                                     : SP_EXIT_OK;
}
