#include "cli/common/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/compiler.h"
#include "cli/command.h"
#include "core/base/format.h"

enum { DEFAULT_TIMEOUT = 10, DEFAULT_MEMORY_MIB = 2048, MAX_JOBS = 256, MAX_SECONDS = 1000000000 };
// getopt_long gives this plus the index of a long option.
enum { FIRST_LONG = 256 };

const sp_option sp_common_options[] = {
    {"target", "T",
     "core[:PASSES], llvm:PASSES, llc:TRIPLE, go, clang, gcc, cmd:COMMAND or cmd-ll:COMMAND", 0,
     SP_USES_TARGET},
    {"opt", "PATH", "run llvm:PASSES with this opt, of LLVM 16 or later; or use this llc or Clang",
     0, SP_USES_TARGET},
    {"gcc", "PATH", "run the target gcc with this GCC, 12 or later", 0, SP_USES_TARGET},
    {"opt-arg", "ARG", "give that compiler an argument, or LLVM a plugin; may be repeated", 0,
     SP_USES_TARGET},
    {"llvm", "LIBRARY", "read IR and run llvm:PASSES with this libLLVM, of 22 or later", 0,
     SP_USES_LLVM},
    {"timeout", "SECONDS", "the time for each function (default 10)", 0, SP_USES_TIMEOUT},
    {"jobs", "N", "work in N processes (default: one for each processor)", 'j', SP_USES_JOBS},
    {"function", "NAME", "only this function", 0, SP_USES_FUNCTION},
    {"equivalent", NULL, "check refinement in both directions", 0, SP_USES_CHECKER},
    {"encoding", "fast|plain", "of machine code (default fast)", 0, SP_USES_CHECKER},
    {"memory", "MIB", "the memory for each check (default 2048)", 0, SP_USES_CHECKER},
    {"fail-on", "HARMS", "fail only on these: value, undefined, race, tolerated", 0,
     SP_USES_FAIL_ON},
    {"out", "DIR", "keep findings in DIR/findings", 0, SP_USES_OUT},
    {"json", NULL, "print one JSON object a line", 0, SP_USES_JSON},
    {"help", NULL, "show this help", 'h', SP_USES_ALL},
    {"version", NULL, "show the versions of storeproof, Z3 and LLVM", 0, 0},
    {0},
};

typedef struct option_table {
    SP_VEC(const sp_option *) known;
    SP_VEC(struct option) longs;
    SP_VEC(char) shorts;
} option_table;

static bool is_known(const option_table *table, const char *name) {
    for (uint32_t i = 0; i < table->known.count; i++)
        if (!strcmp(table->known.at[i]->name, name))
            return true;
    return false;
}

static void add_options(sp_arena *arena, option_table *table, const sp_option *option) {
    for (; option && option->name; option++) {
        if (is_known(table, option->name))
            continue;
        int argument = option->value ? required_argument : no_argument;
        int code = FIRST_LONG + (int)table->known.count;
        SP_PUSH(arena, table->longs, (struct option){option->name, argument, NULL, code});
        SP_PUSH(arena, table->known, option);
        if (option->letter)
            SP_PUSH(arena, table->shorts, option->letter);
        if (option->letter && option->value)
            SP_PUSH(arena, table->shorts, ':');
    }
}

// Until the command is known, the compilers' options may come.
static option_table table_for(sp_arena *arena, const sp_command *const *commands,
                              const sp_command *own) {
    option_table table = {0};
    // Stop at each operand, and tell a missing value from an unknown option.
    SP_PUSH(arena, table.shorts, '+');
    SP_PUSH(arena, table.shorts, ':');
    for (; *commands; commands++)
        if (own ? *commands == own : (*commands)->is_compiler)
            add_options(arena, &table, (*commands)->options);
    add_options(arena, &table, sp_common_options);
    SP_PUSH(arena, table.longs, (struct option){0});
    SP_PUSH(arena, table.shorts, 0);
    return table;
}

static bool take_option(int argc, char **argv, const option_table *table, sp_options *options,
                        sp_error *error) {
    const char *word = argv[optind];
    int code = getopt_long(argc, argv, table->shorts.at, table->longs.at, NULL);
    for (uint32_t i = 0; i < table->known.count; i++) {
        const sp_option *option = table->known.at[i];
        if (code == FIRST_LONG + (int)i || code == option->letter) {
            SP_PUSH(&options->arena, options->settings,
                    (sp_setting){option->name, option->value ? optarg : "", NULL});
            return true;
        }
    }
    if (code == ':')
        return sp_fail(error, NULL, 0, "%s needs a value", word);
    if (optopt >= FIRST_LONG)
        return sp_fail(error, NULL, 0, "%.*s takes no value", (int)strcspn(word, "="), word);
    return sp_fail(error, NULL, 0, "unknown option %s", word);
}

static bool take_operand(const char *word, const sp_command *const *commands, sp_options *options,
                         sp_error *error) {
    if (options->command) {
        SP_PUSH(&options->arena, options->operands, word);
        return true;
    }
    if (!strcmp(word, "help")) {
        SP_PUSH(&options->arena, options->settings, (sp_setting){"help", "", NULL});
        return true;
    }
    while (*commands && strcmp((*commands)->name, word) != 0)
        commands++;
    options->command = *commands;
    return *commands || sp_fail(error, NULL, 0, "unknown command `%s`", word);
}

// `-` is a file, and `-5` is a number.
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

static bool take_words(int argc, char **argv, const sp_command *const *commands,
                       sp_options *options, sp_error *error) {
    option_table table = table_for(&options->arena, commands, NULL);
    bool only_operands = false;
    for (optind = 1; optind < argc;) {
        const sp_command *command = options->command;
        if (!only_operands && !strcmp(argv[optind], "--")) {
            only_operands = true;
            optind++;
        } else if (!only_operands && is_option(argv[optind])) {
            if (!take_option(argc, argv, &table, options, error))
                return false;
        } else if (!take_operand(argv[optind++], commands, options, error)) {
            return false;
        }
        only_operands |= options->operands.count && options->command->passes_on;
        if (options->command == command)
            continue;
        table = table_for(&options->arena, commands, options->command);
        // Clang's own --help is there under Clang's name.
        bool wants_help = optind == argc - 1 && !strcmp(argv[optind], "--help");
        only_operands |= options->command->is_compiler && !wants_help;
    }
    return true;
}

static bool is_listed(const sp_option *option, const char *name) {
    while (option && option->name && strcmp(option->name, name) != 0)
        option++;
    return option && option->name;
}

static bool check_early_options(const sp_options *options, sp_error *error) {
    for (uint32_t i = 0; i < options->settings.count; i++) {
        const char *name = options->settings.at[i].name;
        if (!is_listed(sp_common_options, name) && !is_listed(options->command->options, name))
            return sp_fail(error, NULL, 0, "unknown option --%s", name);
    }
    return true;
}

// `--keep-going` is STOREPROOF_KEEP_GOING. The command line wins, and an empty variable is unset.
static void take_variable(sp_options *options, const sp_option *option) {
    char *variable = sp_format(&options->arena, "STOREPROOF_%s", option->name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    const char *value = getenv(variable);
    if (!value || !*value || sp_option_text(options, option->name) ||
        (!option->value &&
         (!strcmp(value, "0") || !strcmp(value, "no") || !strcmp(value, "false"))))
        return;
    SP_PUSH(&options->arena, options->settings,
            (sp_setting){option->name, option->value ? value : "", variable});
}

static void take_environment(sp_options *options) {
    for (const sp_option *option = options->command->options; option->name; option++)
        take_variable(options, option);
    for (const sp_option *option = sp_common_options; option->name; option++)
        if (option->group != SP_USES_ALL && (option->group & options->command->common))
            take_variable(options, option);
}

static uint64_t processors(void) {
    cpu_set_t set;
    int count = sched_getaffinity(0, sizeof set, &set) ? 1 : CPU_COUNT(&set);
    return (uint64_t)(count < MAX_JOBS ? count : MAX_JOBS);
}

// Names the option as the user gave it.
static bool fail_value(const sp_options *options, const char *name, const char *needed,
                       sp_error *error) {
    const char *variable = NULL;
    for (uint32_t i = 0; i < options->settings.count; i++)
        if (!strcmp(options->settings.at[i].name, name))
            variable = options->settings.at[i].variable;
    return sp_fail(error, NULL, 0, "%s%s needs %s, not `%s`", variable ? "" : "--",
                   variable ? variable : name, needed, sp_option_text(options, name));
}

static bool read_fail_on(sp_options *options, sp_error *error) {
    const char *text = sp_option_text(options, "fail-on");
    options->has_fail_on = text;
    options->fail_on = text ? 0 : SP_UNTOLERATED_HARMS;
    for (char *rest = text ? sp_format(&options->arena, "%s", text) : NULL; rest;) {
        sp_harm harm = SP_HARM_VALUE;
        if (!sp_harm_named(strsep(&rest, ","), &harm))
            return fail_value(options, "fail-on",
                              "a list of value, undefined, race and tolerated, with commas", error);
        options->fail_on |= 1U << harm;
    }
    return true;
}

static bool read_common(sp_options *options, sp_error *error) {
    uint64_t jobs = processors(), memory = DEFAULT_MEMORY_MIB;
    uint32_t encoding = SP_ENCODING_FAST;
    options->check.timeout = DEFAULT_TIMEOUT;
    if (!sp_option_seconds(options, "timeout", &options->check.timeout, error) ||
        !sp_option_number(options, "jobs", 1, MAX_JOBS, &jobs, error) ||
        !sp_option_number(options, "memory", 1, UINT32_MAX, &memory, error) ||
        !sp_option_choice(options, "encoding", "fast|plain", &encoding, error) ||
        !read_fail_on(options, error))
        return false;
    options->jobs = (uint32_t)jobs;
    options->memory = memory << 20;
    options->check.encoding = (sp_encoding)encoding;
    options->check.equivalent = sp_option_text(options, "equivalent");
    options->json = sp_option_text(options, "json");
    options->out = sp_option_text(options, "out");
    options->function = sp_option_text(options, "function");
    if (options->function && options->function[0] == '@')
        options->function++;
    sp_words opt_args = sp_option_texts(&options->arena, options, "opt-arg");
    options->target = (sp_target_spec){.text = sp_option_text(options, "target"),
                                       .opt = sp_option_text(options, "opt"),
                                       .opt_args = opt_args.at,
                                       .opt_arg_count = opt_args.count,
                                       .timeout = options->check.timeout,
                                       .jobs = options->jobs};
    const sp_compiler *row = options->target.text ? sp_compiler_for(&options->target) : NULL;
    for (const sp_compiler *const *each = sp_compilers; *each; each++) {
        const char *named = (*each)->option ? sp_option_text(options, (*each)->option) : NULL;
        if (named && row && row != *each)
            return sp_fail(error, NULL, 0, "--%s needs the target %s", (*each)->option,
                           (*each)->forms);
        options->target.opt = named && !options->command->is_compiler ? named : options->target.opt;
    }
    return !options->out || options->out[0] || sp_fail(error, NULL, 0, "--out needs a folder");
}

bool sp_parse_options(int argc, char **argv, const sp_command *const *commands, sp_options *options,
                      sp_error *error) {
    *options = (sp_options){0};
    if (!take_words(argc, argv, commands, options, error))
        return false;
    if (sp_option_text(options, "help") || sp_option_text(options, "version"))
        return true;
    const sp_command *command = options->command;
    if (!command)
        return sp_fail(error, NULL, 0, "a command is needed");
    if (options->operands.count < command->min_operands)
        return sp_fail(error, NULL, 0, "too few arguments: usage is %s %.*s", command->name,
                       (int)strcspn(command->usage, "\n"), command->usage);
    if (options->operands.count > command->max_operands)
        return sp_fail(error, NULL, 0, "unexpected argument `%s`",
                       options->operands.at[command->max_operands]);
    if (command->is_compiler)
        take_environment(options);
    return check_early_options(options, error) && read_common(options, error);
}

const char *sp_option_text(const sp_options *options, const char *name) {
    for (uint32_t i = options->settings.count; i--;)
        if (!strcmp(options->settings.at[i].name, name))
            return options->settings.at[i].value;
    return NULL;
}

sp_words sp_option_texts(sp_arena *arena, const sp_options *options, const char *name) {
    sp_words texts = {0};
    for (uint32_t i = 0; i < options->settings.count; i++)
        if (!strcmp(options->settings.at[i].name, name))
            SP_PUSH(arena, texts, options->settings.at[i].value);
    return texts;
}

bool sp_option_number(const sp_options *options, const char *name, uint64_t min, uint64_t max,
                      uint64_t *number, sp_error *error) {
    const char *text = sp_option_text(options, name);
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || value < min || value > max) {
        char needed[80];
        snprintf(needed, sizeof needed, "a whole number from %" PRIu64 " to %" PRIu64, min, max);
        return fail_value(options, name, needed, error);
    }
    *number = value;
    return true;
}

bool sp_option_seconds(const sp_options *options, const char *name, double *seconds,
                       sp_error *error) {
    const char *text = sp_option_text(options, name);
    if (!text)
        return true;
    char *end = NULL;
    double value = strtod(text, &end);
    if (*end || !(value > 0 && value <= (double)MAX_SECONDS)) {
        char needed[80];
        snprintf(needed, sizeof needed, "seconds, above 0 and at most %d", MAX_SECONDS);
        return fail_value(options, name, needed, error);
    }
    *seconds = value;
    return true;
}

bool sp_option_choice(const sp_options *options, const char *name, const char *choices,
                      uint32_t *choice, sp_error *error) {
    const char *text = sp_option_text(options, name);
    if (!text)
        return true;
    uint32_t index = 0;
    for (const char *at = choices; *at; index++) {
        size_t length = strcspn(at, "|");
        if (length == strlen(text) && !strncmp(at, text, length)) {
            *choice = index;
            return true;
        }
        at += length + (at[length] == '|');
    }
    char needed[200];
    snprintf(needed, sizeof needed, "one of %s", choices);
    return fail_value(options, name, needed, error);
}
