// Writes reproduce.sh, and runs it. Whatever comes from a user stands in it only as a quoted word,
// or in a here-document that the shell leaves as it is.
#include <stdlib.h>
#include <string.h>

#include "bridge/filing/papers.h"
#include "bridge/system/child.h"
#include "bridge/system/shell.h"
#include "core/base/stream.h"

enum { SCRIPT_SECONDS = 120, PROGRAM_SECONDS = 10, HANG_SECONDS = 20, LONGEST_OUTPUT = 2000 };

#define EXPECTED "expected:\n"
#define GOT "got:\n"

static const char *const mode_names[SP_DEMO_MODES] = {"on", "off", "whole"};

static void write_file(FILE *out, const char *name, const char *text) {
    char end[32] = "END";
    for (unsigned number = 2; strstr(text, end); number++)
        snprintf(end, sizeof end, "END%u", number);
    size_t length = strlen(text);
    fprintf(out, "cat >%s <<'%s'\n%s%s%s\n\n", name, end, text,
            length && text[length - 1] != '\n' ? "\n" : "", end);
}

static void write_heading(FILE *out, const sp_demo *demo) {
    fprintf(out,
            "#!/bin/sh\n"
            "# Shows the fault that report.md describes. It exits with 1 while the fault shows,\n"
            "# with 0 once it is fixed, and with 2 if it cannot build.\n#\n"
            "#   reproduce.sh          with the pass\n"
            "#   reproduce.sh off      without it\n%s",
            demo->words[SP_DEMO_WHOLE] ? "#   reproduce.sh whole    with all of the optimizer\n"
                                       : "");
    if (demo->tools.count)
        fputs("#\n# Set the variables below to use other programs, such as your own build.\n\n"
              "program() {\n"
              "    command -v -- \"$1\" >/dev/null || { printf 'cannot find %s\\n' \"$1\" >&2; "
              "return 1; }\n"
              "    case $1 in [!/]*/*) printf '%s/' \"$PWD\" ;; esac\n"
              "    printf '%s\\n' \"$1\"\n}\n",
              out);
    sp_arena arena = {0};
    for (const sp_named_text *tool = demo->tools.at; tool != demo->tools.at + demo->tools.count;
         tool++)
        fprintf(out, "[ -n \"${%s-}\" ] || %s=%s\n%s=$(program \"$%s\") || exit 2\n", tool->name,
                tool->name, sp_shell_word(&arena, tool->text), tool->name, tool->name);
    sp_arena_free(&arena);
    fputs("\ncase ${1-on} in\n", out);
    for (sp_demo_mode mode = 0; mode < SP_DEMO_MODES; mode++)
        if (demo->words[mode])
            fprintf(out, "%s) set -- %s ;;\n", mode_names[mode], demo->words[mode]);
    fputs("*) echo 'unknown argument: see the top of this script' >&2; exit 2 ;;\nesac\n\n", out);
}

static void write_files(FILE *out, const sp_demo *demo) {
    const char *input = demo->input ? demo->input : demo->finding->texts[SP_FILE_BEFORE];
    char name[64];
    snprintf(name, sizeof name, "before.%s", demo->spec.language);
    bool is_beside = !demo->input && strnlen(input, SP_LARGEST_QUOTED) == SP_LARGEST_QUOTED;
    fputs("work=$(mktemp -d) || exit 2\ntrap 'rm -rf \"$work\"' EXIT\ntrap 'exit 2' HUP INT TERM\n",
          out);
    if (is_beside)
        fprintf(out, "cp -- \"$(dirname -- \"$0\")/%s\" \"$work\" || exit 2\n", name);
    fputs("cd \"$work\" || exit 2\nwork=$PWD\n\n", out);
    if (!is_beside)
        write_file(out, name, input);
    for (uint32_t i = 0; i < demo->files.count; i++)
        write_file(out, demo->files.at[i].name, demo->files.at[i].text);
}

static void write_run(FILE *out, const sp_demo *demo) {
    fprintf(out, "build() {\n    %s%s%s\n}\n\n", demo->compile, demo->link ? " &&\n    " : "",
            demo->link ? demo->link : "");
    fprintf(out,
            "run() {\n    { (ulimit -c 0; ulimit -t %d; exec %s) </dev/null 2>&1 || echo \"(exit "
            "status $?)\"; } 2>/dev/null%s%s\n}\n\n",
            PROGRAM_SECONDS, demo->run ? demo->run : "./program",
            demo->filter ? " |\n        " : "", demo->filter ? demo->filter : "");
    if (demo->expected)
        write_file(out, "expected", demo->expected);
    else
        fprintf(out, "build %s || exit 2\nrun >expected\n", demo->words[SP_DEMO_OFF]);
    fputs("build \"$@\" || exit 2\nrun >got\n"
          "echo expected:; cat expected\necho got:; cat got\n"
          "cmp -s expected got || exit 1\n",
          out);
}

// A compiler that refuses the input with the pass off too has not shown the fault.
static void write_failure(FILE *out, const sp_demo *demo) {
    bool hangs = !strcmp(sp_json_member(demo->finding->facts, "kind"), sp_fault_name(SP_HANG));
    fputs("build() {\n    ", out);
    if (hangs)
        fprintf(out, "timeout %d ", HANG_SECONDS);
    fprintf(out,
            "%s%s%s\n}\n\n"
            "build \"$@\" >errors 2>&1 </dev/null && exit 0\nstatus=$?\ncat errors >&2\n"
            "[ $status -eq 124 ] || [ $status -gt 128 ] ||\n"
            "    grep -q -e 'internal compiler error' -e 'LLVM ERROR' errors ||\n"
            "    build %s >/dev/null 2>&1 </dev/null || exit 2\nexit 1\n",
            demo->compile, demo->verify ? " &&\n    " : "", demo->verify ? demo->verify : "",
            demo->words[SP_DEMO_OFF]);
}

char *sp_script_of(const sp_demo *demo) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    write_heading(out, demo);
    write_files(out, demo);
    (sp_demo_is_miscompile(demo) ? write_run : write_failure)(out, demo);
    return sp_text_close(&stream);
}

static const char *start_of(sp_arena *arena, const char *text, size_t length) {
    return sp_strndup(arena, text, length < LONGEST_OUTPUT ? length : LONGEST_OUTPUT);
}

static sp_script_run read_run(sp_arena *arena, const sp_child_result *ran) {
    sp_script_run run = {.status =
                             ran->end == SP_CHILD_EXITED ? ran->code : SP_SCRIPT_CANNOT_BUILD};
    const char *expected = strstr(ran->output, EXPECTED);
    const char *got = expected ? strstr(expected, "\n" GOT) : NULL;
    if (got) {
        expected += strlen(EXPECTED);
        run.expected = start_of(arena, expected, (size_t)(got + 1 - expected));
        got += strlen("\n" GOT);
        run.got = start_of(arena, got, strlen(got));
    }
    run.complaint = ran->end == SP_CHILD_TIMED_OUT
                        ? "that took too long"
                        : sp_strndup(arena, ran->errors, strcspn(ran->errors, "\n"));
    return run;
}

// Each variable is set, so that the script runs as it would where none is.
sp_script_run sp_run_script(sp_demo *demo, const char *script, sp_demo_mode mode,
                            const char *compiler) {
    sp_arena *arena = &demo->arena;
    sp_error error;
    sp_finding copy = {demo->finding->facts,
                       .texts[SP_FILE_BEFORE] = demo->finding->texts[SP_FILE_BEFORE],
                       .papers[SP_PAPER_SCRIPT] = (char *)script};
    const char *folder = sp_disk_temporary(arena, "storeproof-script", &error);
    sp_script_run run = {.status = SP_SCRIPT_CANNOT_BUILD};
    if (folder && sp_finding_write(folder, &copy, &error)) {
        sp_words argv = {0};
        SP_PUSH(arena, argv, "env");
        SP_PUSH(arena, argv, sp_format(arena, "TMPDIR=%s", folder));
        for (uint32_t i = 0; i < demo->tools.count; i++)
            SP_PUSH(
                arena, argv,
                sp_format(arena, "%s=%s", demo->tools.at[i].name, compiler && !i ? compiler : ""));
        SP_PUSH(arena, argv, "sh");
        SP_PUSH(arena, argv, sp_format(arena, "%s/%s", folder, sp_paper_names[SP_PAPER_SCRIPT]));
        SP_PUSH(arena, argv, mode_names[mode]);
        SP_PUSH(arena, argv, NULL);
        sp_child_result ran = sp_child_run(&(sp_child){argv.at, .timeout = SCRIPT_SECONDS});
        run = read_run(arena, &ran);
        free(ran.output);
    } else {
        run.complaint = sp_strdup(arena, error.cause);
    }
    if (folder)
        sp_disk_remove(folder);
    return run;
}
