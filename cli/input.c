#include "cli/input.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/command.h"

typedef struct contents {
    char *bytes;
    size_t size;
} contents;

static bool read_stream(FILE *in, const char *name, contents *read, sp_error *error) {
    struct stat status;
    bool too_large = !fstat(fileno(in), &status) && status.st_size > SP_MAX_INPUT_BYTES;
    FILE *copy = open_memstream(&read->bytes, &read->size);
    if (!copy)
        return sp_fail(error, name, 0, "cannot read: %s", strerror(errno));
    char buffer[1 << 16];
    for (size_t total = 0; !too_large && !feof(in) && !ferror(in);) {
        total += fwrite(buffer, 1, fread(buffer, 1, sizeof buffer, in), copy);
        too_large = total > SP_MAX_INPUT_BYTES;
    }
    int cause = errno;
    if (fclose(copy) || ferror(in))
        return sp_fail(error, name, 0, "cannot read: %s", strerror(cause));
    return !too_large ||
           sp_fail(error, name, 0, "larger than the limit, %d MiB", SP_MAX_INPUT_BYTES >> 20);
}

static bool read_file(const char *path, const char *name, contents *read, sp_error *error) {
    if (!strcmp(path, "-"))
        return read_stream(stdin, name, read, error);
    FILE *in = fopen(path, "re");
    if (!in)
        return sp_fail(error, name, 0, "cannot open: %s", strerror(errno));
    bool whole = read_stream(in, name, read, error);
    fclose(in);
    return whole;
}

static const char *name_of(const char *path) {
    return strcmp(path, "-") ? path : "<stdin>";
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

bool sp_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot + 1, extension);
}

static bool is_bitcode(const char *bytes) {
    return starts_with(bytes, "BC\xc0\xde") || starts_with(bytes, "\xde\xc0\x17\x0b");
}

static sp_language language_of(const char *path, const char *text) {
    if (sp_has_extension(path, "ssa"))
        return SP_LANGUAGE_SSA;
    if (sp_has_extension(path, "ll"))
        return SP_LANGUAGE_LL;
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n"))
        text = strchrnul(text, '\n');
    return starts_with(text, "ssa") || starts_with(text, "func") || starts_with(text, "global")
               ? SP_LANGUAGE_SSA
               : SP_LANGUAGE_LL;
}

static bool check_text(const char *name, const char *text, size_t size, sp_error *error) {
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return sp_fail(error, name, 1, "the file is UTF-16: save it as UTF-8");
    if (strspn(text, " \t\r\n") == size)
        return sp_fail(error, name, 1, "the file is empty");
    uint32_t line = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        line++;
    if (strlen(text) < size)
        return sp_fail(error, name, line, "the file is binary, and not LLVM bitcode");
    if (line == 1 && strchr(text, '\r') && strchr(text, '\r')[1])
        return sp_fail(error, name, 1, "lines end in a bare carriage return: use LF or CRLF");
    return true;
}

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
    snprintf(last_words, sizeof last_words,
             "%.1000s: error: LLVM's reader crashed or hung on this file: it is damaged\n", name);
    struct sigaction saved[SP_COUNT_OF(fatal_signals)];
    struct sigaction guard = {.sa_handler = refuse_damaged_input, .sa_flags = SA_ONSTACK};
    stack_t saved_stack;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &saved_stack);
    for (size_t i = 0; i < SP_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &guard, &saved[i]);
    // Of processor time: five seconds, and one for each MiB.
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 5 + (time_t)(size >> 20)}, NULL);
    sp_program *program = sp_program_read(name, data, size, language, error);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (size_t i = 0; i < SP_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &saved[i], NULL);
    sigaltstack(&saved_stack, NULL);
    return program;
}

static sp_program *parse(const char *path, const char *name, contents read, sp_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (is_bitcode(read.bytes))
        return read_guarded(name, read.bytes, read.size, SP_LANGUAGE_BC, error);
    size_t skipped = starts_with(read.bytes, byte_order_mark) ? strlen(byte_order_mark) : 0;
    const char *text = read.bytes + skipped;
    size_t size = read.size - skipped;
    if (!check_text(name, text, size, error))
        return NULL;
    sp_language language = language_of(path, text);
    return (language == SP_LANGUAGE_SSA ? sp_program_read : read_guarded)(name, text, size,
                                                                          language, error);
}

sp_program *sp_load_program(const char *path, sp_error *error) {
    const char *name = name_of(path);
    contents read = {0};
    bool whole = read_file(path, name, &read, error) && read.bytes;
    sp_program *program = whole ? parse(path, name, read, error) : NULL;
    free(read.bytes);
    return program;
}

char *sp_load_text(const char *path, sp_error *error) {
    const char *name = name_of(path);
    contents read = {0};
    if (read_file(path, name, &read, error) && read.bytes &&
        check_text(name, read.bytes, read.size, error))
        return read.bytes;
    free(read.bytes);
    return NULL;
}

sp_program *sp_program_of_text(const char *path, const char *text, sp_error *error) {
    return parse(path, name_of(path), (contents){(char *)text, strlen(text)}, error);
}

bool sp_select_funcs(sp_arena *arena, const sp_module *module, const char *name, sp_funcs *funcs,
                     sp_error *error) {
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (!name || !strcmp(name, module->funcs.at[i]->name))
            SP_PUSH(arena, *funcs, module->funcs.at[i]);
    if (funcs->count)
        return true;
    return name ? sp_fail(error, module->file, 0, "there is no function @%s", name)
                : sp_fail(error, module->file, 0, "no function is defined");
}
