// `storeproof merge`: joins campaigns, keeping the smallest finding of each cause.
#include <inttypes.h>

#include "cli/fuzz/outcome.h"

// Every source is read through before anything is written.
static bool check_source(const char *path, sp_error *error) {
    sp_arena arena = {0};
    const char *ledger_path = sp_format(&arena, "%s/campaign.json", path);
    json_t *findings = json_object(), *ledger = NULL;
    bool sound = sp_index_findings(findings, path, error);
    if (sound && sp_disk_exists(ledger_path))
        sound = (ledger = sp_ledger_read(ledger_path, error)) != NULL;
    else if (sound && !json_object_size(findings))
        sound =
            sp_fail(error, path, 0, "it is no campaign: it has no campaign.json and no findings");
    json_decref(ledger);
    json_decref(findings);
    sp_arena_free(&arena);
    return sound;
}

static void print_summary(const sp_folder *folder, size_t earlier, bool json) {
    sp_counts counts = sp_ledger_counts(folder->ledger);
    size_t findings = json_object_size(folder->findings);
    sp_standing standing = {0};
    sp_count_findings(&standing, folder->findings, &(sp_known){0}, SP_UNTOLERATED_HARMS);
    if (!json) {
        sp_print_harms(&standing);
        printf("%" PRIu64 " programs, %" PRIu64 " changed, %zu finding%s (%zu new)\n",
               counts.programs, counts.changed, findings, findings == 1 ? "" : "s",
               findings - earlier);
        return;
    }
    json_t *line = json_pack("{si}", "new", (int)(findings - earlier));
    sp_findings_to_json(&standing, line);
    sp_counts_to_json(&counts, line);
    sp_print_json(stdout, line);
    json_decref(line);
}

static sp_exit run(const sp_options *options) {
    const sp_words *paths = &options->operands;
    sp_error error;
    for (uint32_t i = 1; i < paths->count; i++)
        if (!check_source(paths->at[i], &error))
            return sp_complain(&error);
    sp_folder folder;
    if (!sp_folder_open(&folder, paths->at[0], &error))
        return sp_complain(&error);
    size_t earlier = json_object_size(folder.findings);
    bool merged = true;
    for (uint32_t i = 1; merged && i < paths->count; i++) {
        sigset_t usual = sp_hold_interrupts();
        merged = sp_folder_merge(&folder, paths->at[i], &error);
        sp_release_interrupts(&usual);
    }
    if (merged)
        print_summary(&folder, earlier, options->json);
    sp_folder_close(&folder);
    return merged ? SP_EXIT_OK : sp_complain(&error);
}

const sp_command sp_command_merge = {
    .name = "merge",
    .summary = "join campaigns",
    .usage = "OUT DIR...",
    .details =
        "Adds the findings and counts of each campaign to OUT, which may be new. Of findings\n"
        "with one cause and harm the smallest stays. Merging a campaign twice counts nothing "
        "twice,\n"
        "and the campaigns may still be running.\n",
    .common = SP_USES_JSON,
    .min_operands = 2,
    .max_operands = UINT32_MAX,
    .run = run,
};
