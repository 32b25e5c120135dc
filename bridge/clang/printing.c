// Only the text of a whole module can be read back, and printing that around every run of every
// pass takes hundreds of times as long as compiling. So surveys first find the runs that matter.
// Those are then asked for by their numbers, or in an older Clang by their passes and functions.
#include "bridge/clang/printing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bridge/llvm/llvm.h"
#include "bridge/llvm/watch/classes.h"
#include "bridge/llvm/watch/dumps.h"
#include "bridge/system/disk.h"
#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"

// The first Clang that is known to take lists of numbers.
enum { NUMBERING_CLANG = 22 };
// Without numbers, each run of a pass is printed. This many are a dozen functions'.
enum { MOST_DUMPED_RUNS = 2000 };
// Of the modules of numbered runs: in all, which takes a minute or two; and on the disk at one
// time.
static const uint64_t MOST_DUMPED_BYTES = 2ULL << 30, BATCH_BYTES = 256ULL << 20;
// One word of a command line has room for no more.
enum { BATCH_RUNS = 8192 };

// Most of such a module's text is that, and LLVM's rule is that it does not change the code.
static bool has_debug_info(const sp_printing_clang *c) {
    for (uint32_t i = 0; i < c->arguments->given.count; i++)
        if (sp_starts_with(c->arguments->given.at[i], "-g"))
            return true;
    return false;
}

static void feed(sp_dump_reader *reader, FILE *dumps) {
    char buffer[1 << 16];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, dumps));)
        sp_dumps_feed(reader, buffer, size);
}

// It closes the reader.
static bool read_errors(const sp_printing_clang *c, sp_words options, const char *last,
                        sp_dump_reader *reader, sp_dump_counts *counts) {
    FILE *dumps = tmpfile();
    bool ran = dumps && c->run(c->context, options, last, dumps);
    if (ran)
        feed(reader, dumps);
    *counts = sp_dumps_close(reader, NULL);
    if (dumps)
        fclose(dumps);
    return ran;
}

// A name is NUMBER-MODULE-...-before.ll, and its twin ends in after.ll or invalidated.ll.
static int in_order_of_runs(const void *a, const void *b) {
    char *first, *second;
    uint64_t numbers[] = {strtoull(*(char *const *)a, &first, 10),
                          strtoull(*(char *const *)b, &second, 10)};
    int order = strncmp(first, second, *first ? 1 + strcspn(first + 1, "-") : 0);
    if (!order)
        order = (numbers[0] > numbers[1]) - (numbers[0] < numbers[1]);
    return order ? order : !strstr(first, "-before.ll") - !strstr(second, "-before.ll");
}

// Clang writes files far faster than its standard error, which has no buffer.
static bool read_batch(const sp_printing_clang *c, const char *befores, const char *afters,
                       sp_dump_reader *reader) {
    sp_arena arena = {0};
    sp_error ignored;
    sp_names names = {0};
    const char *folder = sp_disk_temporary(&arena, "storeproof-dumps", &ignored);
    bool ran =
        folder &&
        c->run(c->context,
               SP_WORDS("-print-module-scope", sp_format(&arena, "-ir-dump-directory=%s", folder),
                        sp_format(&arena, "-print-before-pass-number=%s", befores),
                        sp_format(&arena, "-print-after-pass-number=%s", afters)),
               has_debug_info(c) ? "-gline-tables-only" : NULL, NULL) &&
        sp_disk_list(&arena, folder, &names, &ignored) && names.count;
    if (ran)
        qsort((void *)names.at, names.count, sizeof *names.at, in_order_of_runs);
    for (uint32_t i = 0; ran && i < names.count; i++) {
        FILE *dump = fopen(sp_format(&arena, "%s/%s", folder, names.at[i]), "re");
        ran = dump;
        if (dump) {
            feed(reader, dump);
            fclose(dump);
        }
    }
    if (folder)
        sp_disk_remove(folder);
    sp_arena_free(&arena);
    return ran;
}

static int by_number(const void *a, const void *b) {
    uint64_t first = ((const sp_numbered_run *)a)->number;
    uint64_t second = ((const sp_numbered_run *)b)->number;
    return (first > second) - (first < second);
}

// Each source counts its runs from one, and so is printed for the others' numbers too.
static uint64_t bytes_for(const sp_printing_clang *c, sp_numbered_run run) {
    return 2 * run.module_size * c->arguments->sources.count;
}

static bool watch_by_numbers(const sp_printing_clang *c, sp_dump_counts *survey) {
    sp_numbered_run *wanted = survey->wanted.at;
    uint32_t count = survey->wanted.count;
    if (count)
        qsort(wanted, count, sizeof *wanted, by_number);
    sp_dump_reader *reader = sp_dumps_open(&c->result->runs, c->clang->passes);
    bool ran = true;
    for (uint32_t next = 0; ran && next < count;) {
        sp_text_stream befores, afters;
        sp_text_open(&befores);
        sp_text_open(&afters);
        uint64_t bytes = 0;
        for (uint32_t first = next;
             next < count && (next == first || wanted[next].number == wanted[next - 1].number ||
                              (bytes < BATCH_BYTES && next - first < BATCH_RUNS));
             next++) {
            const char *comma = next == first ? "" : ",";
            if (next == first || !wanted[next].follows || c->arguments->sources.count > 1)
                fprintf(befores.out, "%s%" PRIu64, comma, wanted[next].number);
            fprintf(afters.out, "%s%" PRIu64, comma, wanted[next].number);
            bytes += bytes_for(c, wanted[next]);
        }
        ran = read_batch(c, sp_text_close(&befores), sp_text_close(&afters), reader);
        free(befores.text);
        free(afters.text);
    }
    return sp_dumps_close(reader, NULL).changes >= count && ran;
}

// Whether the runs can be asked for by number, at a cost that the user has not ruled out.
// The real compilation has so many `runs`.
static bool find_numbers(const sp_printing_clang *c, uint64_t runs, sp_dump_counts *survey) {
    const char *version = c->result->version;
    if ((version ? strtoul(version, NULL, 10) : sp_llvm_built_for()) < NUMBERING_CLANG ||
        !read_errors(c, SP_WORDS(SP_SURVEY_OPTIONS), has_debug_info(c) ? "-g0" : NULL,
                     sp_dumps_survey(&c->result->runs, c->clang->passes), survey) ||
        survey->runs != runs)
        return false;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < survey->wanted.count; i++)
        bytes += bytes_for(c, survey->wanted.at[i]);
    return !c->clang->may_narrow || bytes <= MOST_DUMPED_BYTES;
}

// `survey` is of the passes that `filter` names.
static bool watch_by_names(const sp_printing_clang *c, const char *filter,
                           const sp_dump_counts *survey) {
    sp_pass_runs *runs = &c->result->runs;
    const char *watched = c->clang->passes;
    if (sp_watches_any_pass(watched) && c->clang->may_narrow && survey->runs > MOST_DUMPED_RUNS)
        watched = c->result->narrowed = SP_WATCH_MEMORY_PASSES;
    bool is_wide = sp_watches_any_pass(watched);
    if (is_wide ? runs->functions.count <= runs->optnone.count : !survey->changes)
        return true;
    const char *const usual[] = {SP_DUMP_OPTIONS};
    sp_words options = {0};
    for (size_t i = 0; i < SP_COUNT_OF(usual); i++)
        SP_PUSH(&runs->arena, options, usual[i]);
    if (!is_wide)
        SP_PUSH(&runs->arena, options, filter);
    for (uint32_t i = 0; !is_wide && i < survey->changed.count; i++)
        SP_PUSH(&runs->arena, options,
                sp_format(&runs->arena, "-filter-print-funcs=%s", survey->changed.at[i]));
    sp_dump_counts dumped;
    return read_errors(c, options, NULL, sp_dumps_open(runs, watched), &dumped) &&
           dumped.changes >= survey->changes;
}

static bool watch(const sp_printing_clang *c) {
    sp_pass_runs *runs = &c->result->runs;
    bool is_wide = sp_watches_any_pass(c->clang->passes);
    const char *filter = sp_format(
        &runs->arena, "-filter-passes=%s",
        sp_passes_and_classes(&runs->arena, is_wide ? SP_WATCH_MEMORY_PASSES : c->clang->passes));
    sp_dump_counts survey, numbered;
    if (!read_errors(c, SP_WORDS("-print-changed=quiet", filter), NULL, sp_dumps_open(runs, NULL),
                     &survey) ||
        !runs->passes.count)
        return false;
    // Nothing is asked at `-O0`, unless a wrapper has made that another level.
    if (!c->arguments->optimizes && !sp_has_name(&runs->passes, "simplifycfg")) {
        *runs = (sp_pass_runs){.arena = runs->arena};
        return true;
    }
    return is_wide && find_numbers(c, survey.runs, &numbered) ? watch_by_numbers(c, &numbered)
                                                              : watch_by_names(c, filter, &survey);
}

bool sp_watch_by_dumps(const sp_printing_clang *c) {
    double earlier = sp_cpu_now() + sp_children_seconds();
    bool watched = watch(c);
    c->result->runs.pipelines = watched ? c->arguments->sources.count : 0;
    c->result->runs.dump_seconds = sp_cpu_now() + sp_children_seconds() - earlier;
    return watched;
}
