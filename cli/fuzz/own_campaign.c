#include "cli/fuzz/own_campaign.h"

#include <inttypes.h>

#include "cli/fuzz/folder.h"
#include "core/base/clock.h"
#include "fuzz/campaign/campaign.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    interrupted = signal;
}

static bool read_options(sp_own_campaign *c) {
    static const char *const for_ssa[] = {"corpus", "baseline"};
    const sp_options *options = c->options;
    for (size_t i = 0; i < SP_COUNT_OF(for_ssa); i++)
        if (sp_option_text(options, for_ssa[i]))
            return sp_fail(&c->error, NULL, 0, "--%s does not apply to target %s", for_ssa[i],
                           options->target.text);
    sp_texts known = sp_option_texts(&c->arena, options, "known");
    for (uint32_t i = 0; i < known.count; i++)
        if (!sp_index_findings(c->known, known.at[i], &c->error))
            return false;
    return sp_option_choice(options, "engine", "builtin", &(uint32_t){0}, &c->error) &&
           sp_option_seconds(options, "time", &c->seconds, &c->error) &&
           sp_option_number(options, "runs", 1, INT64_MAX, &c->end, &c->error) &&
           sp_option_number(options, "seed", 0, INT64_MAX, &c->sitting.seed, &c->error);
}

bool sp_plan_own_campaign(sp_own_campaign *c, const sp_options *options, const char *unit) {
    *c = (sp_own_campaign){options,
                           .folder.lock = -1,
                           .known = json_object(),
                           .sitting = {.id = sp_fresh_number(), .target = options->target.text},
                           .end = INT64_MAX,
                           .next_line = 2};
    c->sitting.history = sp_history_new(unit, NULL);
    return read_options(c);
}

bool sp_open_own_campaign(sp_own_campaign *c, const char *version) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART | (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
    if (!sp_open_campaign_folder(&c->arena, c->options, c->sitting.target, &c->folder,
                                 &c->temporary, &c->sitting.seed, &c->error))
        return false;
    c->sitting.version = version;
    c->sitting.next = sp_ledger_next(c->folder.ledger, c->sitting.target, c->sitting.seed);
    c->end += c->sitting.next;
    c->began = sp_now();
    return true;
}

void sp_close_own_campaign(sp_own_campaign *c) {
    if (c->temporary && !json_object_size(c->folder.findings))
        sp_disk_remove(c->temporary);
    sp_folder_close(&c->folder);
    sp_history_free(c->sitting.history);
    json_decref(c->known);
    sp_arena_free(&c->arena);
}

bool sp_own_campaign_is_interrupted(void) {
    return interrupted;
}

bool sp_own_campaign_is_over(const sp_own_campaign *c) {
    return interrupted || c->failed || (c->seconds > 0 && sp_now() - c->began >= c->seconds);
}

void sp_save_own_campaign(sp_own_campaign *c) {
    if (c->failed)
        return;
    c->sitting.seconds = sp_now() - c->began;
    sp_ledger_record(c->folder.ledger, &c->sitting);
    c->failed = !sp_folder_save_ledger(&c->folder, &c->error);
}

void sp_show_own_progress(sp_own_campaign *c) {
    const sp_counts *n = &c->sitting.counts;
    double seconds = sp_now() - c->began;
    sp_history_sample(c->sitting.history, seconds, n, 0);
    if (seconds < c->next_line)
        return;
    c->next_line = seconds + (seconds < 300 ? seconds / 5 + 2 : 60);
    fprintf(stderr,
            "%4.0f s  %" PRIu64 " programs, %" PRIu64 " changed, %" PRIu64 " proved, %" PRIu64
            " refuted\n",
            seconds, n->programs, n->changed, n->proved, n->refuted);
}

void sp_print_own_finding(FILE *out, sp_own_campaign *c, const json_t *facts) {
    bool unshown = json_is_false(json_object_get(facts, "shown"));
    sp_print_plain(out, sp_format(&c->arena, "%s in %s: %s%s\n    %s/findings/%s\n",
                                  sp_json_member(facts, "kind"), sp_json_member(facts, "pass"),
                                  sp_json_member(facts, "cause"),
                                  unshown ? " (not shown by running)" : "", c->folder.path,
                                  sp_json_member(facts, "name")));
}

static void print_totals(const sp_own_campaign *c, const sp_counts *n, int findings) {
    json_t *line =
        json_pack("{so sI si sf}", "target", sp_json_text(c->sitting.target), "seed",
                  (json_int_t)c->sitting.seed, "findings", findings, "seconds", c->sitting.seconds);
    sp_counts_to_json(n, line);
    if (c->options->json) {
        sp_print_json(stdout, line);
    } else {
        printf("%" PRIu64 " programs, %" PRIu64 " changed, %d finding%s: %" PRIu64
               " proved, %" PRIu64 " refuted, %" PRIu64 " bounded, %" PRIu64 " unknown",
               n->programs, n->changed, findings, findings == 1 ? "" : "s", n->proved, n->refuted,
               n->bounded, n->unknown);
        if (n->tested)
            printf(", %" PRIu64 " only tested", n->tested);
        putchar('\n');
    }
    json_decref(line);
}

sp_exit sp_summarise_own_campaign(sp_own_campaign *c) {
    sp_counts n = sp_ledger_counts(c->folder.ledger);
    int findings = 0;
    const char *name;
    const json_t *facts;
    json_object_foreach(c->folder.findings, name, facts) {
        findings += !json_object_get(c->known, name);
        if (!c->options->json && !json_object_get(c->known, name))
            sp_print_own_finding(stdout, c, facts);
    }
    print_totals(c, &n, findings);
    if (n.rejected)
        fprintf(stderr, "storeproof: warning: %" PRIu64 " programs were refused or lost\n",
                n.rejected);
    if (c->failed)
        return sp_complain(&c->error);
    return findings                          ? SP_EXIT_FOUND
           : n.proved + n.refuted + n.tested ? SP_EXIT_OK
                                             : SP_EXIT_UNDECIDED;
}
