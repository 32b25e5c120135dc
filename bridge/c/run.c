#include "bridge/c/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "bridge/c/program.h"
#include "bridge/source/running.h"
#include "bridge/system/disk.h"
#include "bridge/system/text.h"

enum { BUILD_SECONDS = 120, RUN_SECONDS = 10, INPUTS_TRIED = 100 };

typedef struct trial {
    sp_arena *arena;
    const sp_c_compiler *compiler;
    const char *text, *folder, *path; // the last of the program
} trial;

sp_words sp_c_command(sp_arena *arena, const sp_c_compiler *compiler, sp_words more) {
    const sp_words lists[] = {SP_WORDS(compiler->program),
                              {(const char **)compiler->flags, compiler->flag_count, 0},
                              more,
                              SP_WORDS("-w", "-x", "c", "-", "-lm", NULL)};
    sp_words argv = {0};
    for (size_t i = 0; i < SP_COUNT_OF(lists); i++)
        for (uint32_t j = 0; j < lists[i].count; j++)
            SP_PUSH(arena, argv, lists[i].at[j]);
    return argv;
}

// As a string literal of C.
static const char *quoted(sp_arena *arena, const char *text) {
    char *literal = sp_alloc(arena, 4 * strlen(text) + 3, 1), *end = stpcpy(literal, "\"");
    for (; *text; text++)
        end += sprintf(end, *text < ' ' || strchr("\"\\", *text) ? "\\%03o" : "%c", *text & 0xff);
    *end = '"';
    return literal;
}

sp_c_compiler sp_c_compiler_for(sp_arena *arena, const sp_target_spec *spec, const char *usual) {
    sp_words flags = {0};
    SP_PUSH(arena, flags, "-O2");
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        SP_PUSH(arena, flags, spec->opt_args[i]);
    return (sp_c_compiler){spec->opt ? spec->opt : usual, flags.at, flags.count};
}

sp_child_result sp_c_compile_as(sp_arena *arena, const sp_c_compiler *compiler, sp_words more,
                                const char *file, const char *text) {
    sp_words words = {0};
    for (uint32_t i = 0; i < more.count; i++)
        SP_PUSH(arena, words, more.at[i]);
    SP_PUSH(arena, words, sp_format(arena, "-iquote%.*s.", (int)(basename(file) - file), file));
    SP_PUSH(arena, words, "-o/dev/null");
    text += sp_byte_order_mark(text);
    const char *source = sp_format(arena, "#line 1 %s\n%s", quoted(arena, file), text);
    sp_child_result ran =
        sp_child_run(&(sp_child){sp_c_command(arena, compiler, words).at, .input = source,
                                 .input_size = strlen(source), .timeout = BUILD_SECONDS});
    free(ran.output);
    ran.output = NULL;
    return ran;
}

static bool build_with(const trial *t, const sp_c_compiler *compiler, sp_words more) {
    sp_words argv = sp_c_command(t->arena, compiler, more);
    sp_child_result built = sp_child_run(&(sp_child){
        argv.at, .input = t->text, .input_size = strlen(t->text), .timeout = BUILD_SECONDS});
    free(built.output);
    return built.end == SP_CHILD_EXITED && !built.code;
}

static int exec_program(void *folder) {
    setenv("ASAN_OPTIONS", "detect_leaks=0:symbolize=0", 1);
    unsetenv("UBSAN_OPTIONS");
    if (!chdir(folder))
        execl("./program", "./program", (char *)NULL);
    return 127;
}

static sp_child_result start(const trial *t) {
    return sp_child_run(
        &(sp_child){.body = exec_program, .context = (void *)t->folder, .timeout = RUN_SECONDS});
}

static bool build(const void *context, bool plain) {
    const trial *t = context;
    return build_with(t, t->compiler,
                      plain ? SP_WORDS("-O0", "-o", t->path) : SP_WORDS("-o", t->path));
}

static const char *behaviour(const void *context) {
    const trial *t = context;
    sp_child_result ran = start(t);
    for (size_t i = 0; i < ran.output_size; i++)
        ran.output[i] = ran.output[i] ? ran.output[i] : '?';
    const char *text = sp_behaviour(t->arena, ran.output, &ran);
    free(ran.output);
    return text;
}

static const char *report_in(sp_arena *arena, const char *errors) {
    static const char *const marks[] = {"runtime error: ", "ERROR: AddressSanitizer: "};
    for (size_t i = 0; i < SP_COUNT_OF(marks); i++) {
        const char *mark = strstr(errors, marks[i]);
        if (!mark)
            continue;
        const char *words = mark + strlen(marks[i]);
        return sp_format(arena, "a sanitizer shows it to be undefined: %.*s",
                         (int)strcspn(words, i ? " :\n" : "\n"), words);
    }
    return NULL;
}

static const char *sanitizer_report(const trial *t) {
    sp_words flags =
        SP_WORDS("-O0", "-fsanitize=undefined,address", "-fno-sanitize-recover=all", "-o", t->path);
    sp_c_compiler usual = *t->compiler;
    usual.program = "cc";
    if (!build_with(t, t->compiler, flags) && !build_with(t, &usual, flags))
        return NULL;
    sp_child_result ran = start(t);
    free(ran.output);
    return report_in(t->arena, ran.errors);
}

static sp_shown_run run_both(sp_arena *arena, const sp_c_compiler *compiler, const char *text,
                             bool doubts) {
    sp_error error;
    trial t = {arena, compiler, text, .folder = sp_disk_temporary(arena, "storeproof-c", &error)};
    if (!t.folder)
        return (sp_shown_run){.obstacle = sp_strdup(arena, error.cause)};
    t.path = sp_format(arena, "%s/program", t.folder);
    sp_shown_run shown = sp_compare_builds(&(sp_two_builds){build, behaviour, &t, "-O0"});
    const char *report = shown.differ && doubts ? sanitizer_report(&t) : NULL;
    sp_disk_remove(t.folder);
    return report ? (sp_shown_run){.obstacle = report} : shown;
}

sp_shown_run sp_c_run_both(sp_arena *arena, const sp_c_compiler *compiler, const char *text) {
    return run_both(arena, compiler, text, true);
}

static const char *called_on(sp_arena *arena, const char *part, uint32_t first, uint32_t inputs) {
    return sp_c_program_text(arena, &(sp_c_program){&part, 1, first, .inputs = inputs});
}

void sp_c_complete(sp_arena *arena, const sp_c_compiler *compiler, const char **reduced,
                   const char **input) {
    sp_shown_run all =
        run_both(arena, compiler, called_on(arena, *reduced, 0, INPUTS_TRIED), false);
    uint32_t telling = sp_telling_line(&all);
    *reduced = called_on(arena, *reduced, telling, 1);
    *input = called_on(arena, *input, telling, 1);
}
