#include "cli/fuzz/own_campaign.h"

#include <inttypes.h>

#include "cli/fuzz/folder.h"
#include "core/base/clock.h"
#include "fuzz/campaign/campaign.h"

static bool read_options(sp_own_campaign *c) {
    static const char *const for_ssa[] = {"corpus", "baseline"};
    const sp_options *options = c->options;
    for (size_t i = 0; i < SP_COUNT_OF(for_ssa); i++)
        if (sp_option_text(options, for_ssa[i]))
            return sp_fail(&c->error, NULL, 0, "--%s does not apply to target %s", for_ssa[i],
                           options->target.text);
    return sp_load_known(options, &c->known, &c->error) &&
           sp_option_choice(options, "engine", "builtin", &(uint32_t){0}, &c->error) &&
           sp_option_seconds(options, "time", &c->seconds, &c->error) &&
           sp_option_number(options, "runs", 1, INT64_MAX, &c->end, &c->error) &&
           sp_option_number(options, "seed", 0, INT64_MAX, &c->sitting.seed, &c->error);
}

bool sp_plan_own_campaign(sp_own_campaign *c, const sp_options *options, const char *unit) {
    *c = (sp_own_campaign){options, .folder.lock = -1,
                           .sitting = {.id = sp_fresh_number(), .target = options->target.text},
                           .end = INT64_MAX, .next_line = 2};
    c->sitting.history = sp_history_new(unit, NULL);
    return read_options(c);
}

bool sp_open_own_campaign(sp_own_campaign *c, const char *version) {
    c->interrupted = sp_catch_interrupts(c->options, SA_RESTART | (int)SA_RESETHAND);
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
    sp_known_free(&c->known);
    sp_arena_free(&c->arena);
}

bool sp_own_campaign_is_over(const sp_own_campaign *c) {
    return *c->interrupted || c->failed || (c->seconds > 0 && sp_now() - c->began >= c->seconds);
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

static void print_totals(const sp_own_campaign *c, const sp_counts *n,
                         const sp_standing *standing) {
    json_t *line = json_pack("{so sI sf}", "target", sp_json_text(c->sitting.target), "seed",
                             (json_int_t)c->sitting.seed, "seconds", c->sitting.seconds);
    uint32_t findings = standing->findings;
    sp_findings_to_json(standing, line);
    sp_counts_to_json(n, line);
    if (c->options->json) {
        sp_print_json(stdout, line);
    } else {
        sp_print_findings(&c->folder, &c->known);
        sp_print_harms(standing);
        printf("%" PRIu64 " programs, %" PRIu64 " changed, %u finding%s: %" PRIu64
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
    sp_standing standing = {.counts = c->sitting.counts};
    sp_count_findings(&standing, c->folder.findings, &c->known, c->options->fail_on);
    sp_exit status = c->failed ? sp_complain(&c->error) : sp_conclude_campaign(&standing);
    print_totals(c, &n, &standing);
    return status;
}
