#include "bridge/gcc/target/row.h"

#include <stdlib.h>

#include "bridge/c/demo.h"
#include "bridge/c/generate/generate.h"
#include "bridge/c/program.h"
#include "bridge/c/run.h"
#include "bridge/gcc/target/cause.h"
#include "bridge/gcc/target/toolchain.h"
#include "bridge/gcc/target/verdict.h"
#include "bridge/system/disk.h"
#include "core/base/plain.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "fuzz/reduce/lines.h"

enum { LARGEST_PRINTED_BATCH = 4096 };

typedef struct bench {
    sp_gcc gcc;
    sp_c_compiler compiler;
} bench;

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, "gcc") || sp_starts_with(spec->text, "gcc:");
}

static bool open_gcc(sp_target *target, sp_error *error) {
    const sp_target_spec *spec = &target->spec;
    sp_arena *arena = &target->arena;
    bench *own = target->own = SP_NEW(arena, bench);
    const char *named = strchr(spec->text, ':');
    target->aim = named ? named + 1 : spec->passes;
    own->compiler = sp_c_compiler_for(arena, spec, "gcc");
    own->gcc.program = own->compiler.program;
    if (!sp_gcc_choose_passes(arena, target->aim, &own->gcc.passes, error) ||
        !sp_gcc_find_plugin(arena, &own->gcc, stderr, error))
        return false;
    target->version = own->gcc.version;
    target->title = sp_format(arena, "GCC %s", own->gcc.version);
    return true;
}

static bool baseline(sp_arena *arena, const char *path, sp_target_spec *spec, sp_error *error) {
    (void)arena, (void)error;
    spec->opt = path;
    return true;
}

sp_gcc_log sp_gcc_add_units(sp_compiled *made, FILE *log) {
    sp_gcc_log read = sp_gcc_read_log(&made->arena, made->own = log);
    for (const sp_gcc_run *it = read.runs.at; it < read.runs.at + read.runs.count; it++) {
        sp_unit unit = {it->function,
                        sp_strndup(&made->arena, it->function, strcspn(it->function, ".")), true,
                        sp_c_part_of(it->function), .own = it};
        SP_PUSH(&made->arena, made->units, unit);
    }
    return read;
}

static sp_child_result run_compiler(const sp_target *target, const char *file, const char *text,
                                    sp_arena *arena, FILE *log) {
    const bench *own = target->own;
    bool prints = !target->spec.is_fuzzed || strlen(text) <= LARGEST_PRINTED_BATCH;
    sp_words more = {0};
    SP_PUSH(arena, more, "-fdiagnostics-plain-output");
    SP_PUSH(arena, more, "-S");
    sp_gcc_add_plugin(arena, &own->gcc, log,
                      (const char *[]){"stop", prints ? "print" : NULL, NULL}, &more);
    return sp_c_compile_as(arena, &own->compiler, more, file, text);
}

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    FILE *log = sp_gcc_open_log(&made->error);
    made->status = SP_TARGET_REJECTED;
    if (!log)
        return;
    sp_child_result ran = run_compiler(target, file, text, &made->arena, log);
    bool is_whole = sp_gcc_add_units(made, log).units;
    made->errors = sp_strdup(&made->arena, ran.errors);
    if (ran.end == SP_CHILD_TIMED_OUT) {
        made->status = SP_TARGET_HUNG;
        made->cause = "the compiler does not end";
    } else if (ran.end == SP_CHILD_SIGNALLED || strstr(ran.errors, "internal compiler error")) {
        made->status = SP_TARGET_CRASHED;
        made->cause = sp_gcc_crash_cause(&made->arena, ran.errors);
    } else if (ran.end == SP_CHILD_EXITED && !ran.code && is_whole) {
        made->status = SP_TARGET_RAN;
    } else {
        made->units.count = 0;
        sp_fail(&made->error, file, 0,
                ran.code ? "GCC refuses it:\n%.900s" : "GCC ran no passes%.900s", ran.errors);
    }
}

static void release(sp_compiled *made) {
    if (made->own)
        fclose(made->own);
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const sp_gcc_run *run = unit->own;
    (void)coarse;
    visit(context, &(sp_step){run->function, run->pass, .position = run->position,
                              .changes_memory = run->changes_memory,
                              .is_routine = sp_gcc_is_routine(run->pass), .own = run,
                              .demangled = run->demangled});
}

static void describe(sp_arena *arena, const sp_gcc_run *run, const sp_gcc_node *pair,
                     sp_judged *judged) {
    const sp_counterexample *found = judged->result.counterexample;
    const sp_gcc_node *printed = sp_gcc_find(pair->first, "printed");
    json_object_set_new(judged->facts, "cause", sp_json_text(sp_gcc_cause(arena, pair, found)));
    if (found->fault.position.file)
        judged->position =
            (sp_position){sp_strdup(arena, found->fault.position.file), found->fault.position.line};
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fputs(judged->text, out);
    for (uint32_t side = 0; printed && side < 2; side++) {
        fprintf(out, "  GIMPLE %s %s:\n", side ? "after" : "before", run->instance);
        for (char *rest = sp_gcc_bytes(arena, sp_gcc_nth(printed, side), NULL), *line;
             (line = strsep(&rest, "\n"));) {
            if (!*line)
                continue;
            fputs("    ", out);
            sp_print_plain(out, line);
            fputc('\n', out);
        }
    }
    free(judged->text);
    judged->text = sp_text_close(&stream);
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    sp_arena arena = {0};
    char *text = sp_gcc_run_text(&arena, step->own);
    const sp_gcc_node *pair = text ? sp_gcc_parse(&arena, text) : NULL;
    sp_judged judged = {.result = {SP_UNKNOWN, true, .reason = "the plugin's log cannot be read"}};
    if (pair)
        judged = sp_gcc_judge(&arena, pair, step, judging);
    if (pair && judged.facts)
        describe(&arena, step->own, pair, &judged);
    judged.arena = arena;
    return judged;
}

static const char *text_of_step(sp_arena *arena, const sp_step *step) {
    return sp_gcc_run_text(arena, step->own);
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    return sp_c_generate_for(arena, target->aim, seed, index);
}

static sp_shown_run run(const sp_target *target, sp_arena *arena, const char *text) {
    return sp_c_run_both(arena, &((const bench *)target->own)->compiler, text);
}

static void complete(const sp_target *target, sp_arena *arena, const char **reduced,
                     const char **input) {
    sp_c_complete(arena, &((const bench *)target->own)->compiler, reduced, input);
}

static void demonstrate(sp_demo *demo) {
    sp_c_compiler compiler = sp_c_compiler_for(&demo->arena, &demo->spec, "gcc");
    sp_c_demonstrate(demo, &compiler);
    demo->title = "GCC";
    demo->namesakes = "?(*-)gcc?(-+([0-9]))";
}

const sp_compiler sp_gcc_compiler = {
    "gcc[:PASSES]",
    claims,
    open_gcc,
    .baseline = baseline,
    .demonstrate = demonstrate,
    .takes_opt = true,
    .takes_passes = true,
    .option = "gcc",
    .source = {compile, each_step, judge, generate, sp_reduce_lines, .release = release,
               .text_of_step = text_of_step, .assemble = sp_c_assemble, .complete = complete,
               .run = run, .extension = "c", .culprit = "cc1", .campaign_seconds = 0.1,
               .campaign_percent = 2, .language = "C", .sample = sp_c_sample},
};
