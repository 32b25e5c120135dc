// What the search refutes alone, with no solver, and in how much time.
//
//   refute [-r RUNS] [-s SEED] [-v] [FOLDER...]
//
// Each folder has an index.tsv of files and expected verdicts. It fails if a right pair is refuted
// with a harm that is not tolerated. With -v it prints each refutation and each miss.
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/common/input.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"

typedef struct bench {
    sp_runner *runner;
    uint32_t most_runs;
    uint64_t seed, runs;
    bool verbose;
    uint32_t pairs[2], refuted[2]; // of right pairs, and of wrong ones
    uint32_t defined;
    uint32_t harms[SP_HARMS + 1]; // last, the pairs that are not refuted
} bench;

static sp_module *load(const char *folder, const char *name, sp_program **program) {
    char path[8192];
    sp_error error;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    *program = sp_load_program(path, &error);
    return *program ? sp_program_module(*program, false) : NULL;
}

static const char *search_modules(bench *b, const sp_module *first, const sp_module *second,
                                  char *summary, size_t size, sp_harm *harm) {
    bool defined = false;
    for (uint32_t i = 0; i < first->funcs.count && *harm != SP_HARM_VALUE; i++) {
        const sp_func *before = first->funcs.at[i];
        const sp_func *after = second                         ? sp_module_func(second, before->name)
                               : !strcmp(before->name, "src") ? sp_module_func(first, "tgt")
                                                              : NULL;
        sp_error error;
        if (!after || !sp_comparable(before, after, &error))
            continue;
        sp_search_options options = {
            .runs = b->most_runs, .seed = b->seed, .ignored = sp_harms_up_to(*harm)};
        sp_comparison found = sp_search(b->runner, before, after, &options);
        b->runs += found.runs;
        defined |= found.before_defined;
        if (found.counterexample) {
            *harm = found.counterexample->harm;
            (void)snprintf(summary, size, "%s: %s",
                           *harm == SP_HARM_TOLERATED
                               ? sp_looseness_name(found.counterexample->looseness)
                               : sp_harm_name(*harm),
                           found.counterexample->summary);
        }
        sp_counterexample_free(found.counterexample);
    }
    b->defined += defined;
    return *summary ? summary : defined ? "not refuted" : "no run is defined";
}

static void run_row(bench *b, const char *folder, char *row) {
    char *rest = row;
    char *second = strsep(&rest, "\t");
    const char *first = strsep(&second, " ");
    bool is_wrong = rest && !strncmp(rest, "refuted", strlen("refuted"));
    sp_program *programs[2] = {NULL, NULL};
    const sp_module *before = load(folder, first, &programs[0]);
    const sp_module *after = second ? load(folder, second, &programs[1]) : NULL;
    char summary[256] = "";
    sp_harm harm = SP_HARMS;
    uint64_t runs = b->runs;
    clock_t start = clock();
    const char *outcome =
        before ? search_modules(b, before, after, summary, sizeof summary, &harm) : "unreadable";
    bool refuted = harm < (is_wrong ? SP_HARMS : SP_HARM_TOLERATED);
    b->harms[harm]++;
    b->pairs[is_wrong]++;
    b->refuted[is_wrong] += refuted;
    const char *label = refuted && !is_wrong ? "FALSE ALARM" : *summary ? "refuted" : "missed";
    if ((refuted && !is_wrong) || (b->verbose && (is_wrong || *summary)))
        printf("%s %s %llu runs %.3f s: %s\n", label, second ? second : first,
               (unsigned long long)(b->runs - runs), (double)(clock() - start) / CLOCKS_PER_SEC,
               outcome);
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
}

static bool run_folder(bench b, const char *folder) {
    char row[4096];
    (void)snprintf(row, sizeof row, "%s/index.tsv", folder);
    FILE *index = fopen(row, "r");
    if (!index) {
        perror(row);
        return false;
    }
    clock_t start = clock();
    for (bool is_header = true; fgets(row, sizeof row, index); is_header = false)
        if (!is_header)
            run_row(&b, folder, row);
    (void)fclose(index);
    printf("%s: refuted %u of %u wrong pairs and %u of %u right ones; %u have a defined run; "
           "%llu runs in %.1f s of CPU\n",
           folder, b.refuted[1], b.pairs[1], b.refuted[0], b.pairs[0], b.defined,
           (unsigned long long)b.runs, (double)(clock() - start) / CLOCKS_PER_SEC);
    for (sp_harm harm = SP_HARM_VALUE; harm < SP_HARMS; harm++)
        printf("  %s: %u%s", sp_harm_name(harm), b.harms[harm], harm + 1 < SP_HARMS ? "" : "\n");
    return !b.refuted[0];
}

int main(int argc, char **argv) {
    bench b = {.runner = sp_runner_new(), .most_runs = 2000};
    for (int option; (option = getopt(argc, argv, "r:s:v")) != -1;) {
        if (option == '?')
            return 2;
        b.most_runs = option == 'r' ? (uint32_t)strtoul(optarg, NULL, 0) : b.most_runs;
        b.seed = option == 's' ? strtoull(optarg, NULL, 0) : b.seed;
        b.verbose |= option == 'v';
    }
    bool sound = optind < argc || run_folder(b, "tests/cases/semantics");
    for (int i = optind; i < argc; i++)
        sound &= run_folder(b, argv[i]);
    sp_runner_free(b.runner);
    return !sound;
}
