// Commands and lit tests for a reduced input.
#include "bridge/llvm/target/reproducer.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/target/opt.h"
#include "bridge/system/disk.h"
#include "bridge/system/shell.h"
#include "core/base/plain.h"
#include "core/base/stream.h"

static const char *opt_arguments(sp_arena *arena, const sp_target *target) {
    const char *words = "";
    for (uint32_t i = 0; i < target->spec.opt_arg_count; i++)
        words = sp_format(arena, "%s %s", words, sp_shell_word(arena, target->spec.opt_args[i]));
    return sp_format(arena, "%s %s", words,
                     sp_shell_word(arena, sp_opt_passes_flag(arena, target, target->whole.text)));
}

const char *sp_opt_command(sp_arena *arena, const sp_target *target, const char *file) {
    return sp_format(arena, "%s%s -S %s",
                     target->spec.opt ? sp_shell_word(arena, target->spec.opt) : "opt",
                     opt_arguments(arena, target), sp_shell_word(arena, file));
}

// Attribute groups and metadata are numbered anew on output, so a check stops short of them.
static void print_check(FILE *out, const char *kind, const char *line, size_t length) {
    static const char *const tails[] = {" #", " !", ", !", " ;", "[[", "{{"};
    for (size_t i = 0; i < SP_COUNT_OF(tails); i++) {
        const char *tail = memmem(line, length, tails[i], strlen(tails[i]));
        length = tail ? (size_t)(tail - line) : length;
    }
    while (length && line[length - 1] == ' ')
        length--;
    if (length)
        (void)fprintf(out, "; %s: %.*s\n", kind, (int)length, line);
}

static void print_checks(FILE *out, const char *text) {
    bool inside = false;
    for (const char *line = text, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        bool opens = strncmp(line, "define ", strlen("define ")) == 0;
        const char *name = opens ? memchr(line, '@', (size_t)(end - line)) : NULL;
        inside = opens || (inside && *line != '}');
        if (name)
            print_check(out, "CHECK-LABEL", name, strcspn(name, "(") + 1);
        else if (inside)
            print_check(out, "CHECK", line, (size_t)(end - line));
    }
}

// Checks for the input as the same LLVM prints it.
static bool print_unchanged(FILE *out, const sp_target *target, const char *text, sp_error *error) {
    sp_target_spec spec = target->spec;
    spec.text = "llvm:verify";
    sp_target *printer = sp_target_open(&spec, error);
    sp_program *program =
        printer ? sp_program_read("the reduced input", text, strlen(text), SP_LANGUAGE_LL, error)
                : NULL;
    bool printed = false;
    if (program) {
        sp_target_outcome outcome = sp_target_run(printer, &printer->whole, program);
        printed = outcome.after || sp_fail(error, NULL, 0, "%s", outcome.message);
        if (outcome.after)
            print_checks(out, sp_program_text(outcome.after));
        sp_target_outcome_free(&outcome);
    }
    sp_program_free(program);
    sp_target_close(printer);
    return printed;
}

char *sp_lit_test(const sp_target *target, const json_t *facts, const char *input,
                  sp_error *error) {
    sp_arena arena = {0};
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    const char *summary = sp_json_member(facts, "summary");
    bool is_wrong = json_object_get(facts, "counterexample");
    (void)fputs("; RUN: opt", out);
    sp_print_plain(out, opt_arguments(&arena, target));
    (void)fprintf(out, " %s\n\n; With LLVM %s: ",
                  is_wrong ? "-S < %s | FileCheck %s" : "-disable-output < %s", target->version);
    sp_print_plain(out, sp_strndup(&arena, summary, strcspn(summary, "\n")));
    (void)fputs(
        is_wrong
            ? ".\n; The checks expect every instruction to stay. Update them if the fix makes a\n"
              "; right change instead.\n\n"
            : ".\n",
        out);
    bool complete = !is_wrong || print_unchanged(out, target, input, error);
    (void)fprintf(out, "\n%s", input);
    char *text = sp_text_close(&stream);
    sp_arena_free(&arena);
    if (complete)
        return text;
    free(text);
    return NULL;
}
