// The command line. Common options may come before the subcommand or after it.
#ifndef SP_CLI_COMMON_OPTIONS_H
#define SP_CLI_COMMON_OPTIONS_H

#include "bridge/target.h"
#include "verify/check.h"

typedef struct sp_option {
    const char *name;  // without dashes
    const char *value; // what `--help` calls its value, such as "N"; NULL where it takes none
    const char *help;
    char letter;    // its short form, or 0
    uint32_t group; // of a common option: its SP_USES bit
} sp_option;

enum {
    SP_USES_TARGET = 1 << 0, // --target, --opt and --opt-arg
    SP_USES_TIMEOUT = 1 << 1,
    SP_USES_JOBS = 1 << 2,
    SP_USES_FUNCTION = 1 << 3,
    SP_USES_CHECKER = 1 << 4, // --equivalent, --encoding and --memory
    SP_USES_OUT = 1 << 5,
    SP_USES_JSON = 1 << 6,
    SP_USES_FAIL_ON = 1 << 7,
    SP_USES_LLVM = 1 << 8,
    SP_USES_ALL = (1 << 9) - 1,
};

extern const sp_option sp_common_options[];

typedef struct sp_setting {
    const char *name, *value;
    const char *variable; // of the environment, where it came from there
} sp_setting;

typedef struct sp_options {
    sp_arena arena;
    const struct sp_command *command; // NULL only with --help or --version
    sp_words operands;
    SP_VEC(sp_setting) settings; // every option given, in order
    sp_check_options check;
    sp_target_spec target;      // `text` is NULL without --target
    uint32_t jobs;              // by default, the processors that we may use
    uint64_t memory;            // bytes that one check may take
    const char *function, *out; // may be NULL
    bool json;
    bool has_fail_on;
    sp_harms fail_on; // as --fail-on gives them, or else all that are not tolerated
} sp_options;

// `commands` ends with NULL. Free the arena whatever the result.
bool sp_parse_options(int argc, char **argv, const struct sp_command *const *commands,
                      sp_options *options, sp_error *error);

// The last value of an option, common or not: "" if it takes none, and NULL if it was not given.
const char *sp_option_text(const sp_options *options, const char *name);
// Every value of an option that may be repeated.
sp_words sp_option_texts(sp_arena *arena, const sp_options *options, const char *name);
// These leave the result alone where the option was not given.
bool sp_option_number(const sp_options *options, const char *name, uint64_t min, uint64_t max,
                      uint64_t *number, sp_error *error);
bool sp_option_seconds(const sp_options *options, const char *name, double *seconds,
                       sp_error *error);
// `choices` is like "fast|plain", and the result is an index into it.
bool sp_option_choice(const sp_options *options, const char *name, const char *choices,
                      uint32_t *choice, sp_error *error);

#endif
