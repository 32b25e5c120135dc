#include "cli/common/input.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "core/base/format.h"

static const char *name_of(const char *path) {
    return strcmp(path, "-") ? path : "<stdin>";
}

// The caller frees the result. NULL on an error.
static char *read_file(const char *path, size_t *size, sp_error *error) {
    FILE *in = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!in) {
        sp_fail(error, path, 0, "cannot open: %s", strerror(errno));
        return NULL;
    }
    char *data = sp_read_stream(in, name_of(path), size, error);
    if (in != stdin)
        fclose(in);
    return data;
}

#define READER_FAILED                                                                              \
    "LLVM's reader crashed or hung on this file: it is damaged, or nests too deeply"

// LLVM's readers can crash or spin on damaged input. For as long as one runs, that is an input
// error like any other. A signal handler can get its message in no other way than this.
static char last_words[1200];
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGTRAP, SIGFPE, SIGPROF};

static void refuse_damaged_input(int signal) {
    (void)signal;
    ssize_t written = write(STDERR_FILENO, last_words, strlen(last_words));
    (void)written;
    _exit(SP_EXIT_USAGE);
}

static sp_program *read_guarded(const char *name, const char *data, size_t size,
                                sp_language language, sp_error *error) {
    static char handler_stack[1 << 16];
    snprintf(last_words, sizeof last_words, "%.1000s: error: " READER_FAILED "\n", name);
    struct sigaction saved[SP_COUNT_OF(fatal_signals)];
    struct sigaction guard = {.sa_handler = refuse_damaged_input, .sa_flags = SA_ONSTACK};
    stack_t saved_stack;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &saved_stack);
    for (size_t i = 0; i < SP_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &guard, &saved[i]);
    // Of processor time: three seconds, and one for each MiB.
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 3 + (time_t)(size >> 20)}, NULL);
    sp_program *program = sp_program_read(name, data, size, language, error);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (size_t i = 0; i < SP_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &saved[i], NULL);
    sigaltstack(&saved_stack, NULL);
    return program;
}

#define CXX_ADVICE "it is C++ source: check it with `storeproof c++ -O2 -c`"

// Such a file is taken for LLVM's text, whose reader has nothing useful to say of it.
static void explain_source_code(const char *path, sp_error *error) {
    static const struct {
        const char *extension, *advice;
    } advice[] = {{"c", "it is C source: check it with `storeproof cc -O2 -c`"},
                  {"cc", CXX_ADVICE},
                  {"cpp", CXX_ADVICE},
                  {"cxx", CXX_ADVICE},
                  {"rs", "it is Rust source: check it with `storeproof rustc -O`"}};
    for (const sp_compiler *const *row = sp_compilers; *row; row++)
        if ((*row)->source.language && sp_has_extension(path, (*row)->source.extension))
            sp_fail(error, path, 0, "it is %s source, which needs --target %s",
                    (*row)->source.language, (*row)->forms);
    for (size_t i = 0; i < SP_COUNT_OF(advice); i++)
        if (sp_has_extension(path, advice[i].extension))
            sp_fail(error, path, 0, "%s", advice[i].advice);
}

static sp_program *parse(const char *path, const char *data, size_t size, sp_error *error) {
    sp_source source;
    if (!sp_source_of(name_of(path), data, size, &source, error))
        return NULL;
    bool is_llvm = source.language == SP_LANGUAGE_LL || source.language == SP_LANGUAGE_BC;
    sp_program *program = (is_llvm ? read_guarded : sp_program_read)(
        name_of(path), source.data, source.size, source.language, error);
    if (!program)
        explain_source_code(path, error);
    return program;
}

sp_program *sp_load_any_program(const char *path, sp_error *error) {
    size_t size = 0;
    char *data = read_file(path, &size, error);
    sp_program *program = data ? parse(path, data, size, error) : NULL;
    free(data);
    return program;
}

sp_program *sp_load_program(const char *path, sp_error *error) {
    return sp_only_ir(sp_load_any_program(path, error), error);
}

char *sp_load_text(const char *path, sp_error *error) {
    size_t size = 0;
    char *text = read_file(path, &size, error);
    if (text && sp_check_text(name_of(path), text, size, error))
        return text;
    free(text);
    return NULL;
}

static bool reader_survives(const char *path, const char *text, sp_error *error) {
    pid_t trial = fork();
    if (!trial) {
        close(STDERR_FILENO);
        parse(path, text, strlen(text), error);
        _exit(0);
    }
    int status = 0;
    while (trial > 0 && waitpid(trial, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status || sp_fail(error, name_of(path), 0, READER_FAILED);
}

sp_program *sp_program_of_text(const char *path, const char *text, sp_error *error) {
    return reader_survives(path, text, error)
               ? sp_only_ir(parse(path, text, strlen(text), error), error)
               : NULL;
}

bool sp_load_input(sp_arena *arena, const char *path, const sp_compiler *row, sp_program **program,
                   const char **text, sp_error *error) {
    bool is_own = row && row->source.extension;
    char *own = is_own ? sp_load_text(path, error) : NULL;
    *program = is_own ? NULL : sp_load_any_program(path, error);
    *text = *program ? sp_program_text(*program) : sp_strdup(arena, own);
    free(own);
    return *text;
}

bool sp_load_known(const sp_options *options, sp_known *known, sp_error *error) {
    sp_arena arena = {0};
    sp_words paths = sp_option_texts(&arena, options, "known");
    bool read = true;
    for (uint32_t i = 0; read && i < paths.count; i++)
        read = sp_known_add(known, paths.at[i], error);
    sp_arena_free(&arena);
    return read;
}
