// `storeproof passes`: lists the core's passes.
#include "bridge/system/disk.h"
#include "cli/common/output.h"
#include "core/passes/machine/pipeline.h"

static void print_json(const sp_pass *pass) {
    json_t *rules = json_array();
    for (const char *const *rule = pass->rules; *rule; rule++)
        json_array_append_new(rules, sp_json_text(*rule));
    json_t *line =
        json_pack("{ss ss so}", "pass", pass->name, "summary", pass->summary, "rules", rules);
    sp_print_json(stdout, line);
    json_decref(line);
}

static sp_exit run_passes(const sp_options *options) {
    const sp_pass *pass;
    for (uint32_t i = 0; (pass = sp_listed_pass(i)); i++) {
        if (options->json)
            print_json(pass);
        else
            printf("%-14s %s\n", pass->name, pass->summary);
    }
    return SP_EXIT_OK;
}

const sp_command sp_command_passes = {
    .name = "passes",
    .summary = "list the core's passes",
    .usage = "",
    .details =
        "Prints a line for each pass, name first. With --json, it has the pass's rules.\n"
        "`lower` and the peepholes after it are for machine code, and `peepholes` runs those.\n"
        "In a pipeline, `all` stands for every memory pass, and `default` for\n" SP_DEFAULT_PIPELINE
        ".\n"
        "`late` stands for the passes on control flow, reference counts and instrumentation.\n",
    .common = SP_USES_JSON,
    .run = run_passes,
};
