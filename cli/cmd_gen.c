// `storeproof gen`: prints random functions, or how often they reach each feature, shape and rule.
#include <inttypes.h>
#include <string.h>

#include "bridge/compiler.h"
#include "bridge/llvm/export.h"
#include "cli/common/output.h"
#include "core/base/words.h"

#define LANGUAGES "ssa|llvm|go|c|mach"

// A file is built in memory before it is printed.
enum { MOST_PRINTED_OPS = 1000000, LARGEST_SIZE = 100000, DEFAULT_SAMPLE = 10000 };

// Of source, which a compiler is to take.
enum { MOST_FUNCTIONS = 10000 };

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
    sp_words lists = sp_option_texts(&arena, options, option);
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

static bool read_machine(const sp_options *options, sp_gen_request *sample, sp_error *error) {
    uint32_t dialect = 0, order = 0, bits = 0;
    uint64_t version = sp_text_equal(sample->language, "llvm") ? SP_LLVM_NEWEST : 0;
    if (!sp_option_choice(options, "dialect", "either|llvm|go", &dialect, error) ||
        !sp_option_choice(options, "byte-order", "either|little|big", &order, error) ||
        !sp_option_choice(options, "pointer-bits", "either|32|64", &bits, error) ||
        !sp_option_number(options, "llvm-version", SP_LLVM_OLDEST, SP_LLVM_NEWEST, &version, error))
        return false;
    sample->settings.dialect = dialect;
    sample->settings.order = order;
    sample->settings.pointer_bits = 32 * bits;
    sample->settings.llvm_version = (uint32_t)version;
    return !version || dialect != SP_GEN_GO ||
           sp_fail(error, NULL, 0, "LLVM cannot express the go dialect");
}

static bool read_settings(const sp_options *options, bool stats, sp_gen_request *sample,
                          sp_error *error) {
    sp_gen_settings *settings = &sample->settings;
    uint64_t size = SP_DEFAULT_SIZE;
    settings->aim = sp_option_text(options, "passes");
    if (!sp_option_number(options, "size", 1, LARGEST_SIZE, &size, error) ||
        !read_features(options, "with", &settings->required, error) ||
        !read_features(options, "without", &settings->banned, error) ||
        !read_machine(options, sample, error))
        return false;
    settings->size = (uint32_t)size;
    sp_features both = settings->required & settings->banned;
    if (both)
        return sp_fail(error, NULL, 0, "--with and --without both name %s",
                       sp_feature_name((sp_feature)__builtin_ctz(both)));
    if (!stats && sample->count * size > MOST_PRINTED_OPS)
        return sp_fail(error, NULL, 0, "--count times --size is at most %d for one file",
                       MOST_PRINTED_OPS);
    return stats || !options->json || sp_fail(error, NULL, 0, "--json needs --stats");
}

static void print_share(const sp_share *row, uint64_t total, bool json) {
    json_t *line = json_pack("{ss ss* sI sI}", row->kind, row->name, "rule", row->rule, "programs",
                             (json_int_t)row->programs, "of", (json_int_t)total);
    if (json)
        sp_print_json(stdout, line);
    else
        printf("%-8s%6.2f%%  %s%s%s\n", row->rule ? "rule" : row->kind,
               100.0 * (double)row->programs / (double)total, row->name, row->rule ? " " : "",
               row->rule ? row->rule : "");
    json_decref(line);
}

static bool print_stats(const sp_tools *tools, const sp_gen_request *sample, bool json,
                        sp_error *error) {
    sp_shares shares = {0};
    bool measured = tools->measure(sample, &shares, error);
    if (measured && shares.memory_ops && !json)
        printf("%" PRIu64 " programs, with %.1f memory ops on average\n", sample->count,
               (double)shares.memory_ops / (double)sample->count);
    for (uint32_t i = 0; measured && i < shares.rows.count; i++)
        print_share(&shares.rows.at[i], sample->count, json);
    sp_arena_free(&shares.arena);
    return measured;
}

static sp_exit print_source(const sp_options *options, const sp_source_part *row,
                            const sp_gen_request *sample) {
    static const char *const for_ir[] = {"size",    "passes",     "with",         "without",
                                         "dialect", "byte-order", "pointer-bits", "llvm-version",
                                         "stats",   "json"};
    for (size_t i = 0; i < SP_COUNT_OF(for_ir); i++)
        if (sp_option_text(options, for_ir[i]))
            return sp_refuse("--%s does not apply to --emit %s", for_ir[i], sample->language);
    sp_arena arena = {0};
    fputs(row->sample(&arena, sample->seed, (uint32_t)sample->count), stdout);
    sp_arena_free(&arena);
    return SP_EXIT_OK;
}

// NULL where the language is none of a compiler's own.
static const sp_source_part *row_that_writes(const char *language) {
    for (const sp_compiler *const *row = sp_compilers; *row; row++)
        if ((*row)->source.sample && sp_text_equal(language, (*row)->source.extension))
            return &(*row)->source;
    return NULL;
}

static sp_exit run(const sp_options *options) {
    bool stats = sp_option_text(options, "stats");
    sp_gen_request sample = {.count = stats ? DEFAULT_SAMPLE : 1,
                             .language = sp_option_text(options, "emit")};
    const sp_source_part *row = row_that_writes(sample.language);
    sp_error error;
    if (!sp_option_number(options, "seed", 0, UINT64_MAX, &sample.seed, &error) ||
        !sp_option_number(options, "count", 1, row ? MOST_FUNCTIONS : UINT32_MAX, &sample.count,
                          &error))
        return sp_complain(&error);
    if (row)
        return print_source(options, row, &sample);
    if (!sp_option_choice(options, "emit", LANGUAGES, &(uint32_t){0}, &error) ||
        !read_settings(options, stats, &sample, &error))
        return sp_complain(&error);
    const sp_tools *tools = sp_tools_for(sample.settings.aim, sample.language);
    bool printed = stats ? print_stats(tools, &sample, options->json, &error)
                         : tools->print(&sample, stdout, &error);
    return printed ? SP_EXIT_OK : sp_complain(&error);
}

static const sp_option own_options[] = {
    {.name = "seed", .value = "N", .help = "the same seed gives the same functions (default 0)"},
    {.name = "count", .value = "N", .help = "how many functions (default 1; 10000 with --stats)"},
    {.name = "size", .value = "N", .help = "about how many memory ops each has (default 20)"},
    {.name = "emit", .value = LANGUAGES, .help = "the language to print (default ssa)"},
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
    .usage = "[--seed N] [--count N] [--emit " LANGUAGES "]\n--stats [--passes A,B]",
    .details = "The functions are valid, mostly defined, and dense in overlapping stores.\n"
               "With --stats they go through the core's passes instead of being printed.\n",
    .options = own_options,
    .common = SP_USES_JSON,
    .run = run,
};
