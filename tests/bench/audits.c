// The reports of access-summary and type-puns against the interpreter's traces of generated
// programs.
//
//   audits [RUNS]
#include <inttypes.h>
#include <stdlib.h>

#include "core/text/text.h"
#include "fuzz/audit/audit.h"
#include "fuzz/generate/generate.h"

enum { SEED = 5, TRIES = 4 };

// Goes on until this many runs have been defined.
static bool audit_pass(const char *pass, uint64_t runs, sp_audit *audit) {
    sp_error error;
    sp_pipeline *pipeline = sp_pipeline_parse(pass, &error);
    bool summarises = sp_text_equal(pass, "access-summary"), holds = pipeline != NULL;
    for (uint64_t index = 0; holds && audit->runs < runs; index++) {
        sp_choices choices = sp_choices_of_seed(SEED, index);
        sp_module *module = sp_generate(&(sp_gen_settings){.aim = pass}, &choices, NULL);
        sp_func *func = module->funcs.at[0];
        holds = summarises ? sp_audit_summary(audit, func, &error)
                           : sp_audit_puns(audit, pipeline, func, &error);
        if (!holds)
            sp_print_module(stdout, module);
        sp_module_free(module);
    }
    if (!holds)
        puts(error.cause);
    sp_pipeline_free(pipeline);
    return holds;
}

int main(int argc, char **argv) {
    uint64_t runs = argc > 1 ? strtoull(argv[1], NULL, 10) : 50000;
    sp_audit summary = {.runner = sp_runner_new(), .tries = TRIES}, puns = summary;
    bool holds =
        audit_pass("access-summary", runs, &summary) && audit_pass("type-puns", runs, &puns);
    printf("access-summary %" PRIu64 " runs: %" PRIu64 " accesses within their summaries, %" PRIu64
           " must-writes made\n",
           summary.runs, summary.accesses, summary.must_writes);
    printf("type-puns      %" PRIu64 " runs: %" PRIu64 " loads, %" PRIu64 " puns, of which %" PRIu64
           " were reported as certain\n",
           puns.runs, puns.loads, puns.puns, puns.confirmed);
    sp_runner_free(summary.runner);
    return !holds;
}
