#include "bridge/llvm/lit.h"

#include <ctype.h>
#include <string.h>

#include "bridge/llvm/pipeline.h"
#include "bridge/llvm/shell_words.h"
#include "core/base/format.h"
#include "core/base/map.h"
#include "core/base/words.h"

enum { MOST_WORDS = 500 };

// Options that only say what to print or write, or that LLVM has outgrown.
static const char idle_options[] =
    "S f o disable-output stats stats-json time-passes enable-new-pm opaque-pointers basic-aa "
    "basicaa tbaa scoped-noalias-aa analyze debug debug-only debug-pass debug-pass-manager "
    "info-output-file preserve-ll-uselistorder preserve-bc-uselistorder";
static const char *const idle_starts[] = {"verify", "print", "pass-remarks",
                                          "dot-",   "view-", "check-debugify"};
// The only ones whose value may be other than a number or a truth value. Others may name files to
// write or code to run.
static const char named_values[] = "aa-pipeline data-layout mtriple march mcpu mattr target-abi "
                                   "vector-library disable-builtin debug-counter";

typedef struct reader {
    sp_arena *arena;
    sp_lit_runs runs;
    sp_map seen;
    sp_lit_run run;       // what the pipe at hand has done so far
    bool holds_test;      // the pipe at hand carries the test's IR
    uint32_t passed_over; // the first line that may optimize in a way that is not followed
} reader;

typedef SP_VEC(const char *) word_list;

static bool is_among(const char *words, const char *word) {
    return sp_among_words(words, word, strlen(word));
}

static bool only_looks(const char *name) {
    for (size_t i = 0; i < SP_COUNT_OF(idle_starts); i++)
        if (sp_starts_with(name, idle_starts[i]))
            return true;
    return false;
}

static void add_passes(reader *r, const char *text) {
    sp_llvm_pipeline pipeline = {0};
    sp_error error;
    if (*text && !sp_llvm_split_pipeline(r->arena, text, &pipeline, &error))
        r->run.obstacle = sp_strdup(r->arena, error.cause);
    SP_VEC(char) joined = {0};
    for (const char *at = r->run.passes; at && *at; at++)
        SP_PUSH(r->arena, joined, *at);
    for (uint32_t i = 0; i < pipeline.count; i++) {
        if (only_looks(pipeline.at[i].name) || !strcmp(pipeline.at[i].name, "require"))
            continue;
        if (joined.count)
            SP_PUSH(r->arena, joined, ',');
        for (const char *at = pipeline.at[i].text; *at; at++)
            SP_PUSH(r->arena, joined, *at);
    }
    r->run.passes = joined.count ? sp_strndup(r->arena, joined.at, joined.count) : NULL;
}

static bool is_plain_value(const char *value) {
    return !value[strspn(value, "0123456789-.")] || is_among("true false True False", value);
}

static void take_option(reader *r, const char *name, const char *value) {
    if (is_among("passes p", name))
        add_passes(r, value ? value : "");
    else if (is_among("O0 O1 O2 O3 Os Oz", name))
        add_passes(r, sp_format(r->arena, "default<%s>", name));
    else if (is_among(idle_options, name) || only_looks(name))
        return;
    else if (!value && sp_llvm_is_function_pass(name))
        add_passes(r, name); // as tests for LLVM 15 and older spell it
    else if (!*name || sp_starts_with(name, "load") || sp_starts_with(name, "time-trace") ||
             strstr(name, "file") || strstr(name, "dump") ||
             (value && !is_plain_value(value) && !is_among(named_values, name)))
        r->run.obstacle = sp_format(r->arena, "opt's option -%s is not passed on", name);
    else
        SP_PUSH(r->arena, r->run.arguments,
                sp_format(r->arena, "-%s%s%s", name, value ? "=" : "", value ? value : ""));
}

static bool is_value(const word_list *words, uint32_t i) {
    return i < words->count && !strchr("-<>", *words->at[i]) && strcmp(words->at[i], "%s") != 0 &&
           !(i + 1 < words->count && *words->at[i + 1] == '>' && isdigit(*words->at[i] & 0x7f));
}

static void take_options(reader *r, const word_list *words) {
    for (uint32_t i = 1; i < words->count; i++) {
        const char *word = words->at[i];
        if (word[0] != '-' || !word[1])
            continue;
        char *value = sp_strdup(r->arena, word + 1 + (word[1] == '-'));
        const char *name = strsep(&value, "=");
        take_option(r, name, !value && is_value(words, i + 1) ? words->at[++i] : value);
    }
}

static void end_pipe(reader *r) {
    const sp_lit_run *run = &r->run;
    if (run->passes || run->obstacle) {
        const char *key = run->obstacle ? run->obstacle : run->passes;
        uint64_t hash = sp_hash_bytes(key, strlen(key));
        for (uint32_t i = 0; i < run->arguments.count; i++)
            hash = sp_hash_mix(hash,
                               sp_hash_bytes(run->arguments.at[i], strlen(run->arguments.at[i])));
        void **slot = sp_map_slot(r->arena, &r->seen, &hash, sizeof hash);
        if (!*slot)
            SP_PUSH(r->arena, r->runs, *run);
        *slot = r;
    }
    r->run = (sp_lit_run){.line = run->line};
    r->holds_test = false;
}

static bool is_tool(const char *program, const char *tool) {
    const char *name = basename(program);
    name += *name == '%';
    return sp_starts_with(name, tool) &&
           !name[strlen(tool) + strspn(name + strlen(tool), "-0123456789")];
}

static bool may_optimize(const word_list *words) {
    bool names_opt = false, names_passes = false;
    for (uint32_t i = 0; i < words->count; i++) {
        names_opt |= is_tool(words->at[i], "opt");
        names_passes |= strstr(words->at[i], "-passes") || sp_starts_with(words->at[i], "-O");
    }
    return strcmp(words->at[0], "not") != 0 &&
           ((names_opt && names_passes) || sp_starts_with(words->at[0], "%{"));
}

// One program of a pipe. What `not opt` reads is meant to be refused, and counts for nothing.
static void take_command(reader *r, const word_list *words) {
    if (!words->count)
        return;
    const char *program = words->at[0];
    bool is_opt = is_tool(program, "opt");
    if (!is_opt && !is_tool(program, "llvm-as") && !is_tool(program, "llvm-dis") &&
        !is_tool(program, "cat"))
        end_pipe(r);
    else
        for (uint32_t i = 1; i < words->count; i++)
            r->holds_test |= !strcmp(words->at[i], "%s");
    if (is_opt && r->holds_test)
        take_options(r, words);
    else if (!r->passed_over && may_optimize(words))
        r->passed_over = r->run.line;
}

static void take_script(reader *r, const char *script) {
    word_list words = {0};
    uint32_t count = 0;
    for (const char *word; (word = sp_next_shell_word(r->arena, &script, "|&;<>"));) {
        if (++count > MOST_WORDS) {
            r->run.obstacle = "the RUN line is too long";
            break;
        }
        bool joins_streams = words.count && !strcmp(words.at[words.count - 1], ">"); // 2>&1
        if (!is_among("| & ;", word) || joins_streams) {
            SP_PUSH(r->arena, words, word);
            continue;
        }
        take_command(r, &words);
        words.count = 0;
        if (*word != '|' || *script == '|')
            end_pipe(r);
    }
    take_command(r, &words);
    end_pipe(r);
}

sp_lit_runs sp_lit_read(sp_arena *arena, const char *text) {
    static const char keyword[] = "RUN:";
    reader r = {.arena = arena};
    SP_VEC(char) script = {0};
    for (uint32_t number = 1; *text; number++) {
        const char *end = strchrnul(text, '\n');
        const char *at = memmem(text, (size_t)(end - text), keyword, strlen(keyword));
        text = end + (*end != 0);
        if (!at)
            continue;
        if (!script.count)
            r.run.line = number;
        while (isspace((unsigned char)end[-1]))
            end--;
        bool goes_on = end[-1] == '\\';
        for (at += strlen(keyword); at < end - goes_on; at++)
            SP_PUSH(arena, script, *at);
        SP_PUSH(arena, script, goes_on ? ' ' : 0);
        if (!goes_on) {
            take_script(&r, script.at);
            script.count = 0;
        }
    }
    if (r.passed_over)
        SP_PUSH(
            arena, r.runs,
            (sp_lit_run){.line = r.passed_over,
                         .obstacle =
                             "opt is run through a substitution or a condition, or on other text"});
    return r.runs;
}
