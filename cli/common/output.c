#include "cli/common/output.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "core/base/stream.h"

sp_exit sp_complain(const sp_error *error) {
    fflush(stdout);
    sp_print_plain(stderr, error->file[0] ? error->file : "storeproof");
    if (error->file[0] && error->line)
        fprintf(stderr, ":%u", error->line);
    fputs(": ", stderr);
    sp_print_coloured(stderr, "error", 0);
    fputs(": ", stderr);
    sp_print_plain(stderr, error->cause);
    size_t length = strlen(error->cause);
    if (!length || error->cause[length - 1] != '\n')
        fputc('\n', stderr);
    return SP_EXIT_USAGE;
}

sp_exit sp_refuse(const char *format, ...) {
    sp_error error = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(error.cause, sizeof error.cause, format, args);
    va_end(args);
    return sp_complain(&error);
}

void sp_warn(const char *format, ...) {
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fflush(stdout);
    // In one write, so that the lines of compilers that run side by side do not mix.
    sp_text_stream line;
    sp_print_plain(sp_text_open(&line), text);
    fprintf(stderr, "storeproof: warning: %s\n", sp_text_close(&line));
    free(line.text);
}

static volatile sig_atomic_t lost_reader;

static void note_lost_reader(int signal) {
    (void)signal;
    lost_reader = 1;
}

// Unlike SIG_IGN, a handler does not pass to the programs that we run.
void sp_outlive_readers(void) {
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = note_lost_reader, .sa_flags = SA_RESTART},
              NULL);
}

bool sp_has_lost_reader(void) {
    return lost_reader;
}

void sp_print_json(FILE *out, const json_t *json) {
    json_dumpf(json, out, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    fflush(out);
}

bool sp_write_file(const char *path, const char *text, sp_error *error) {
    if (!strcmp(path, "-"))
        return fputs(text, stdout) >= 0 || sp_fail(error, NULL, 0, "cannot write the output");
    return sp_disk_replace(path, text, error);
}
