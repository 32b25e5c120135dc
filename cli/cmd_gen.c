// `storeproof gen`: prints random functions, or how often they reach each feature, shape and rule.
#include <inttypes.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/machine/generate.h"
#include "cli/common/output.h"
#include "cli/go/gen.h"
#include "cli/machine/machine.h"
#include "core/text/text.h"
#include "fuzz/generate/reach.h"

// A file is built in memory before it is printed.
enum { MOST_PRINTED_OPS = 1000000, LARGEST_SIZE = 100000, DEFAULT_SAMPLE = 10000 };

typedef struct request {
    sp_gen_settings settings;
    uint64_t seed, count;
    bool stats, llvm, mach;
} request;

static bool add_feature(const char *name, size_t length, sp_features *set, sp_error *error) {
    for (sp_feature feature = 0; feature < SP_FEATURE_COUNT; feature++) {
        const char *known = sp_feature_name(feature);
        if (strlen(known) == length && !strncmp(known, name, length)) {
            *set |= (sp_features)1 << feature;
            return true;
        }
    }
    return sp_fail(error, NULL, 0, "no feature is named \"%.*s\"; `gen --stats` lists them",
                   (int)length, name);
}

static bool read_features(const sp_options *options, const char *option, sp_features *set,
                          sp_error *error) {
    sp_arena arena = {0};
    sp_texts lists = sp_option_texts(&arena, options, option);
    bool known = true;
    for (uint32_t i = 0; i < lists.count; i++) {
        for (const char *name = lists.at[i]; known && name;) {
            size_t length = strcspn(name, ",");
            known = add_feature(name, length, set, error);
            name = name[length] ? name + length + 1 : NULL;
        }
    }
    sp_arena_free(&arena);
    return known;
}

static bool read_machine(const sp_options *options, request *wanted, sp_error *error) {
    uint32_t emit = 0, dialect = 0, order = 0, bits = 0;
    uint64_t version = 0;
    if (!sp_option_choice(options, "emit", "ssa|llvm|go|mach", &emit, error) ||
        !sp_option_choice(options, "dialect", "either|llvm|go", &dialect, error) ||
        !sp_option_choice(options, "byte-order", "either|little|big", &order, error) ||
        !sp_option_choice(options, "pointer-bits", "either|32|64", &bits, error) ||
        !sp_option_number(options, "llvm-version", SP_LLVM_OLDEST, SP_LLVM_NEWEST, &version, error))
        return false;
    const char *aim = wanted->settings.aim;
    wanted->llvm = emit == 1;
    wanted->mach = emit == 3 || (!sp_option_text(options, "emit") && sp_names_mach_pass(aim) &&
                                 !sp_names_pass(aim, SP_LOWER->name));
    wanted->settings.dialect = dialect;
    wanted->settings.order = order;
    wanted->settings.pointer_bits = 32 * bits;
    wanted->settings.llvm_version = wanted->llvm && !version ? SP_LLVM_NEWEST : (uint32_t)version;
    if (wanted->settings.llvm_version && dialect == SP_GEN_GO)
        return sp_fail(error, NULL, 0, "LLVM cannot express the go dialect");
    return true;
}

static bool read_request(const sp_options *options, request *wanted, sp_error *error) {
    sp_gen_settings *settings = &wanted->settings;
    uint64_t size = SP_DEFAULT_SIZE;
    wanted->stats = sp_option_text(options, "stats") != NULL;
    wanted->count = wanted->stats ? DEFAULT_SAMPLE : 1;
    settings->aim = sp_option_text(options, "passes");
    if (!sp_option_number(options, "seed", 0, UINT64_MAX, &wanted->seed, error) ||
        !sp_option_number(options, "count", 1, UINT32_MAX, &wanted->count, error) ||
        !sp_option_number(options, "size", 1, LARGEST_SIZE, &size, error) ||
        !read_features(options, "with", &settings->required, error) ||
        !read_features(options, "without", &settings->banned, error) ||
        !read_machine(options, wanted, error))
        return false;
    settings->size = (uint32_t)size;
    sp_features both = settings->required & settings->banned;
    if (both)
        return sp_fail(error, NULL, 0, "--with and --without both name %s",
                       sp_feature_name((sp_feature)__builtin_ctz(both)));
    if (!wanted->stats && wanted->count * size > MOST_PRINTED_OPS)
        return sp_fail(error, NULL, 0, "--count times --size is at most %d for one file",
                       MOST_PRINTED_OPS);
    if (!wanted->stats && options->json)
        return sp_fail(error, NULL, 0, "--json needs --stats");
    return true;
}

static sp_exit print_programs(const request *wanted) {
    sp_choices choices = sp_choices_of_seed(wanted->seed, 0);
    sp_module *module = sp_gen_module(&wanted->settings, &choices);
    for (uint64_t index = 0; index < wanted->count; index++) {
        char name[32] = "f";
        if (index) {
            snprintf(name, sizeof name, "f%" PRIu64, index);
            choices = sp_choices_of_seed(wanted->seed, index);
        }
        if (wanted->settings.aim && sp_names_pass(wanted->settings.aim, SP_LOWER->name))
            sp_gen_lowerable(module, name, &wanted->settings, &choices);
        else
            sp_gen_func(module, name, &wanted->settings, &choices, NULL);
    }
    sp_error error;
    bool printed = true;
    if (wanted->llvm)
        printed = sp_llvm_export(stdout, module, wanted->settings.llvm_version, &error);
    else
        sp_print_module(stdout, module);
    sp_module_free(module);
    return printed ? SP_EXIT_OK : sp_complain(&error);
}

typedef struct table {
    uint64_t total;
    bool json;
} table;

// `rule` may be NULL.
static void print_row(table rows, const char *kind, const char *name, const char *rule,
                      uint64_t programs) {
    if (!rows.json) {
        printf("%-8s%6.2f%%  %s%s%s\n", rule ? "rule" : kind,
               100.0 * (double)programs / (double)rows.total, name, rule ? " " : "",
               rule ? rule : "");
        return;
    }
    json_t *row = json_pack("{ss ss* sI sI}", kind, name, "rule", rule, "programs",
                            (json_int_t)programs, "of", (json_int_t)rows.total);
    sp_print_json(stdout, row);
    json_decref(row);
}

static bool lists_pass(const char *passes, const char *name) {
    return sp_names_pass(passes, name) ||
           (sp_names_pass(passes, "default") && sp_names_pass(SP_DEFAULT_PIPELINE, name));
}

static void print_reach(const sp_pass_reach *reach, const char *passes, bool json) {
    const sp_gen_stats *stats = &reach->generated;
    table rows = {stats->programs, json};
    if (!json)
        printf("%" PRIu64 " programs, with %.1f memory ops on average\n", stats->programs,
               (double)stats->memory_ops / (double)stats->programs);
    for (sp_feature i = 0; i < SP_FEATURE_COUNT; i++)
        print_row(rows, "feature", sp_feature_name(i), NULL, stats->features[i]);
    for (uint32_t i = 0; sp_shape_name(i); i++)
        print_row(rows, "shape", sp_shape_name(i), NULL, stats->shapes[i]);
    for (uint32_t i = 0; i < sp_pass_count; i++) {
        const sp_pass *pass = &sp_passes[i];
        if (!lists_pass(passes ? passes : "default", pass->name))
            continue;
        print_row(rows, "pass", pass->name, NULL, reach->passes[i]);
        for (uint32_t rule = 0; pass->rules[rule]; rule++)
            print_row(rows, "pass", pass->name, pass->rules[rule], reach->rules[i][rule]);
    }
}

static sp_exit print_stats(const request *wanted, bool json) {
    sp_error error;
    sp_pass_reach reach = {0};
    sp_pipeline *pipeline = sp_pipeline_parse(wanted->settings.aim, &error);
    bool measured = pipeline && sp_measure_reach(&wanted->settings, pipeline, wanted->seed,
                                                 wanted->count, &reach, &error);
    sp_pipeline_free(pipeline);
    if (!measured)
        return sp_complain(&error);
    print_reach(&reach, wanted->settings.aim, json);
    return SP_EXIT_OK;
}

static sp_exit run(const sp_options *options) {
    if (sp_text_equal(sp_option_text(options, "emit"), "go"))
        return sp_gen_go(options);
    request wanted = {0};
    sp_error error;
    if (!read_request(options, &wanted, &error))
        return sp_complain(&error);
    if (wanted.mach || (wanted.stats && sp_names_mach_pass(wanted.settings.aim)))
        return sp_gen_machine(options, &wanted.settings, wanted.seed, wanted.count);
    return wanted.stats ? print_stats(&wanted, options->json) : print_programs(&wanted);
}

static const sp_option own_options[] = {
    {.name = "seed", .value = "N", .help = "the same seed gives the same functions (default 0)"},
    {.name = "count", .value = "N", .help = "how many functions (default 1; 10000 with --stats)"},
    {.name = "size", .value = "N", .help = "about how many memory ops each has (default 20)"},
    {.name = "emit", .value = "ssa|llvm|go|mach", .help = "the language to print (default ssa)"},
    {.name = "passes", .value = "A,B", .help = "favour the shapes that these passes rewrite"},
    {.name = "with", .value = "FEATURES", .help = "turn these on in every function"},
    {.name = "without", .value = "FEATURES", .help = "never turn these on"},
    {.name = "dialect", .value = "llvm|go", .help = "by default the seed decides"},
    {.name = "byte-order", .value = "little|big", .help = "by default the seed decides"},
    {.name = "pointer-bits", .value = "32|64", .help = "by default the seed decides"},
    {.name = "llvm-version", .value = "N", .help = "use only what this LLVM reads (default 22)"},
    {.name = "stats", .help = "print how many functions reach each feature, shape and rule"},
    {0},
};

const sp_command sp_command_gen = {
    .name = "gen",
    .summary = "print random functions",
    .usage = "[--seed N] [--count N] [--emit ssa|llvm|go|mach]\n--stats [--passes A,B]",
    .details = "The functions are valid, mostly defined, and dense in overlapping stores.\n"
               "With --stats they go through the core's passes instead of being printed.\n",
    .options = own_options,
    .common = SP_USES_JSON,
    .run = run,
};
