// Writes report.md, the text of an issue. Whatever is not our own wording goes into a code span or
// a fenced block that it cannot close, so a name can be no link, mention or markup.
#include <stdlib.h>
#include <string.h>

#include "bridge/filing/papers.h"
#include "bridge/system/shell.h"
#include "core/base/plain.h"
#include "core/base/stream.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"

typedef struct writer {
    sp_arena arena;
    FILE *out;
    const sp_demo *demo;
    const json_t *facts;
} writer;

static const char *fact(const writer *w, const char *key) {
    return sp_json_member(w->facts, key);
}

static const char *fence_for(writer *w, const char *text, size_t least) {
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = strspn(at, "`") < least ? least : strspn(at, "`") + 1;
    return memset(sp_alloc(&w->arena, least + 1, 1), '`', least);
}

static const char *span(writer *w, const char *text) {
    sp_text_stream stream;
    sp_print_plain(sp_text_open(&stream), *text ? text : " ");
    char *plain = sp_text_close(&stream);
    for (char *at = plain; (at = strchr(at, '\n'));)
        *at = ' ';
    const char *fence = fence_for(w, plain, 1), *pad = fence[1] ? " " : "";
    const char *whole = sp_format(&w->arena, "%s%s%s%s%s", fence, pad, plain, pad, fence);
    free(plain);
    return whole;
}

static void block(writer *w, const char *language, const char *text) {
    const char *fence = fence_for(w, text, 3);
    size_t length = strlen(text);
    fprintf(w->out, "%s%s\n", fence, strcmp(language, "ll") != 0 ? language : "llvm");
    sp_print_plain(w->out, text);
    fprintf(w->out, "%s%s\n\n", length && text[length - 1] == '\n' ? "" : "\n", fence);
}

static const char *compiler_words(writer *w) {
    const char *title = w->demo->title;
    return span(w, sp_format(&w->arena, "%s%s%s", title ? title : "", title ? " " : "",
                             fact(w, "version")));
}

static void write_lead(writer *w) {
    static const char *const verbs[] = {[SP_MISCOMPILE] = "miscompiles",
                                        [SP_CRASH] = "crashes on",
                                        [SP_HANG] = "does not end on",
                                        [SP_INVALID] = "makes invalid code of"};
    static const char *const harms[SP_HARMS] = {
        [SP_HARM_VALUE] = "The compiled code gives other bytes, results or events.",
        [SP_HARM_UNDEFINED] = "The compiled code has undefined behaviour or poison that is new.",
        [SP_HARM_RACE] = "The compiled code differs only when another thread runs.",
        [SP_HARM_TOLERATED] = "The compiler is known to do this, so it may not be worth filing."};
    sp_fault_kind kind = SP_MISCOMPILE;
    while (kind < SP_INVALID && strcmp(sp_fault_name(kind), fact(w, "kind")) != 0)
        kind++;
    bool is_named = *fact(w, "function") && strcmp(fact(w, "function"), "*") != 0;
    fprintf(w->out, "# %s %s %s\n\n", *fact(w, "pass") ? span(w, fact(w, "pass")) : "The optimizer",
            verbs[kind], is_named ? span(w, fact(w, "function")) : "a function");
    block(w, "text", fact(w, "summary"));
    if (kind == SP_MISCOMPILE)
        fprintf(w->out, "%s ", harms[sp_finding_harm(w->facts)]);
    fprintf(w->out, "The harm is `%s`", sp_harm_name(sp_finding_harm(w->facts)));
    if (*fact(w, "looseness"))
        fprintf(w->out, ", by the looseness %s", span(w, fact(w, "looseness")));
    if (*fact(w, "rule"))
        fprintf(w->out, ", and the rule at fault is %s", span(w, fact(w, "rule")));
    if (*fact(w, "version"))
        fprintf(w->out, ". It was found in %s", compiler_words(w));
    if (*fact(w, "arch"))
        fprintf(w->out, " for %s", span(w, fact(w, "arch")));
    fputs(".\n\n", w->out);
}

static const char *file_name(writer *w, sp_finding_file file) {
    return sp_finding_path(&w->arena, "", w->facts, file) + 1;
}

static void write_program(writer *w, const char *lead, sp_finding_file file) {
    const char *text = w->demo->finding->texts[file], *name = file_name(w, file);
    if (!text)
        return;
    bool is_large = strnlen(text, SP_LARGEST_QUOTED) == SP_LARGEST_QUOTED;
    fprintf(w->out, "%s `%s`%s\n\n", lead, name, is_large ? ", which is too long to quote." : ":");
    if (!is_large)
        block(w, strchr(name, '.') + 1, text);
}

static const char *own_command(writer *w) {
    const char *target = w->demo->spec.text;
    return sp_format(&w->arena, "storeproof check %s %s", file_name(w, SP_FILE_BEFORE),
                     target ? sp_format(&w->arena, "--target %s", sp_shell_word(&w->arena, target))
                            : file_name(w, SP_FILE_AFTER));
}

static void write_input(writer *w) {
    bool is_reduced = json_is_true(json_object_get(w->facts, "reduced"));
    fputs("## Input\n\n", w->out);
    write_program(w, is_reduced ? "The reduced input is" : "The input, not yet reduced, is",
                  SP_FILE_BEFORE);
    fputs("## Command\n\n", w->out);
    block(w, "sh", w->demo->command ? w->demo->command : own_command(w));
    write_program(w, "The output is", SP_FILE_AFTER);
}

static void write_replay(writer *w) {
    sp_program *programs[2];
    const sp_func *funcs[2];
    sp_input input;
    sp_error ignored;
    bool reversed = json_is_true(json_object_get(w->facts, "reversed"));
    if (sp_finding_pair(w->demo->finding, programs, funcs) &&
        sp_comparable(funcs[0], funcs[1], &ignored) &&
        sp_input_from_json(&w->arena, json_object_get(w->facts, "counterexample"), NULL, &input,
                           &ignored)) {
        sp_runner *runner = sp_runner_new();
        sp_counterexample *found =
            sp_replay(runner, funcs[reversed], funcs[!reversed], &input).counterexample;
        char *text = found ? sp_counterexample_text(found) : NULL;
        if (text) {
            fputs("An interpreter finds this when it runs both:\n\n", w->out);
            block(w, "text", text);
        }
        free(text);
        sp_counterexample_free(found);
        sp_runner_free(runner);
    }
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
}

static void write_difference(writer *w, bool explains) {
    const json_t *found = json_object_get(w->facts, "counterexample");
    const char *before = sp_json_member(json_object_get(found, "before"), "value");
    const char *after = sp_json_member(json_object_get(found, "after"), "value");
    fputs("## Expected and got\n\n", w->out);
    if (json_object_get(w->facts, "output")) {
        fputs("The program should print:\n\n", w->out);
        block(w, "text", fact(w, "right_output"));
        fputs("It prints:\n\n", w->out);
        block(w, "text", fact(w, "output"));
    } else if (*before) {
        fprintf(w->out, "Expected %s, and got %s.\n\n", span(w, before), span(w, after));
    } else {
        fputs("Expected code that does what the input does, and got this:\n\n", w->out);
        block(w, "text", fact(w, *fact(w, "errors") ? "errors" : "summary"));
    }
    if (found && explains && !sp_finding_is_source(w->facts))
        write_replay(w);
}

static void write_running(writer *w) {
    const sp_demo *demo = w->demo;
    if (!demo->finding->papers[SP_PAPER_SCRIPT]) {
        if (*fact(w, "run"))
            fprintf(w->out, "Running has not shown it: %s.\n\n", span(w, fact(w, "run")));
        return;
    }
    fputs(
        "## Reproducing it\n\n`reproduce.sh` needs only the stock compiler. It exits with 1 while "
        "the fault shows, and with 0 once it is fixed.",
        w->out);
    if (!json_is_true(json_object_get(w->facts, "shown")))
        fputs(" It has not been run yet, so the program's output may not show the fault.", w->out);
    fprintf(w->out, "%s%s\n\n", demo->remark ? " " : "", demo->remark ? demo->remark : "");
    // The last is the one that was made for this finding.
    const sp_named_text *file = demo->files.count ? &demo->files.at[demo->files.count - 1] : NULL;
    if (file && strlen(file->text) < SP_LARGEST_QUOTED) {
        fprintf(w->out, "It links the compiled code with `%s`:\n\n", file->name);
        block(w, strrchr(file->name, '.') + 1, file->text);
    }
}

static void write_versions(writer *w) {
    const json_t *versions = json_object_get(w->facts, "versions"), *entry;
    const json_t *whole = json_object_get(w->facts, "whole");
    size_t i;
    if (!*fact(w, "version"))
        return;
    fprintf(w->out, "## Versions\n\n- %s, where it was found, has it.\n", compiler_words(w));
    json_array_foreach(versions, i, entry) {
        const json_t *has = json_object_get(entry, "has");
        fprintf(w->out, "- %s (%s) %s.\n", span(w, sp_json_member(entry, "version")),
                span(w, basename(sp_json_member(entry, "program"))),
                json_is_true(has)    ? "has it"
                : json_is_false(has) ? "does not show it"
                                     : "cannot take this input");
    }
    if (!json_array_size(versions))
        fputs("- No other version was tried.\n", w->out);
    if (w->demo->whole)
        fprintf(w->out, "\nThe whole of %s %s.\n", w->demo->whole,
                json_is_true(whole)    ? "shows it too"
                : json_is_false(whole) ? "does not show it on this input"
                                       : "was not tried, or failed on this input");
}

char *sp_report_of(const sp_demo *demo, bool explains) {
    sp_text_stream stream;
    writer w = {.out = sp_text_open(&stream), .demo = demo, .facts = demo->finding->facts};
    write_lead(&w);
    write_input(&w);
    write_difference(&w, explains);
    write_running(&w);
    write_versions(&w);
    sp_arena_free(&w.arena);
    return sp_text_close(&stream);
}
