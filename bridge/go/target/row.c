// A generated program is the body of a function, and many are compiled as one file, since starting
// the compiler costs as much as about twenty.
#include "bridge/go/target/row.h"

#include <stdlib.h>
#include <unistd.h>

#include "bridge/go/generate/generate.h"
#include "bridge/go/generate/program.h"
#include "bridge/go/passes.h"
#include "bridge/go/target/cause.h"
#include "bridge/go/target/verdict.h"
#include "bridge/go/toolchain/bench.h"
#include "bridge/source/running.h"
#include "bridge/system/disk.h"
#include "bridge/system/shell.h"
#include "core/base/format.h"
#include "core/base/plain.h"
#include "core/base/stream.h"
#include "fuzz/reduce/lines.h"

enum { MOST_SHOWN = 12, INPUTS_TRIED = 200, INPUTS_OF_A_SAMPLE = 4 };

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, "go");
}

const char *sp_go_omission(const char *passes) {
    return passes && sp_lists(passes, "all") ? SP_GO_UNMODELLED_PASSES : NULL;
}

static bool open_go(sp_target *target, sp_error *error) {
    const sp_target_spec *spec = &target->spec;
    const char *passes = spec->passes                                           ? spec->passes
                         : spec->culprit && sp_go_is_memory_pass(spec->culprit) ? spec->culprit
                         : spec->is_fuzzed ? SP_GO_NARROW_PASSES
                                           : NULL;
    // An overlay in GOFLAGS is the patch under test, which a baseline lacks.
    sp_go_setup setup = {spec->toolchain ? "" : NULL, spec->jobs ? spec->jobs : 1, stderr, passes,
                         spec->toolchain};
    sp_go_bench *bench = target->own = SP_NEW(&target->arena, sp_go_bench);
    if (!sp_go_bench_open(bench, &setup, error))
        return false;
    target->version = bench->go.version;
    target->arch = bench->go.arch;
    target->title = sp_format(&target->arena, "%s for %s", bench->go.version, bench->go.arch);
    target->omission = sp_go_omission(passes);
    if (spec->arch && strcmp(spec->arch, target->arch) != 0)
        return sp_fail(error, NULL, 0, "it was found for another machine: set GOARCH=%s",
                       spec->arch);
    return true;
}

static void close_go(sp_target *target) {
    if (target->own)
        sp_go_bench_close(target->own);
}

static bool baseline(sp_arena *arena, const char *path, sp_target_spec *spec, sp_error *error) {
    (void)error;
    // It is run in other folders.
    char *whole = strchr(path, '/') ? realpath(path, NULL) : NULL;
    spec->toolchain = sp_strdup(arena, whole ? whole : path);
    free(whole);
    return true;
}

static bool prepare(const sp_target *target, const char *text, sp_error *error) {
    return text ? sp_go_bench_provide_for(target->own, text, error)
                : sp_go_bench_provide(target->own, sp_go_imports, error);
}

// A closure is named after its function, and a helper is in every file.
static uint32_t program_of(const char *function) {
    char *end = NULL;
    unsigned long number = *function == 'f' ? strtoul(function + 1, &end, 10) : 0;
    return end && (!*end || *end == '.') ? (uint32_t)number : UINT32_MAX;
}

void sp_go_add_units(sp_compiled *made, const sp_go_index *pairs) {
    for (const sp_go_entry *at = pairs->at; at != pairs->at + pairs->count; at++) {
        sp_unit unit = {sp_go_function_name(&made->arena, &at->head), at->head.function, true,
                        program_of(at->head.function), .own = at};
        SP_PUSH(&made->arena, made->units, unit);
    }
}

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    sp_go_compilation ran = sp_go_compile(&made->arena, target->own, text);
    made->own = (void *)ran.file;
    made->status = ran.status;
    made->errors = ran.errors;
    made->cause = ran.status == SP_TARGET_HUNG      ? "the compiler does not end"
                  : ran.status == SP_TARGET_CRASHED ? sp_go_crash_cause(&made->arena, ran.errors)
                                                    : NULL;
    size_t length = strlen(ran.errors);
    length -= length && ran.errors[length - 1] == '\n';
    if (ran.status == SP_TARGET_REJECTED)
        sp_fail(&made->error, file, 0, "Go refuses it, as " SP_GO_FILE ":\n%.*s",
                (int)(length < 900 ? length : 900), ran.errors);
    for (uint32_t i = 0; i < ran.pairs.count; i++)
        if (!strcmp(basename(ran.pairs.at[i].head.position.file), SP_GO_FILE))
            ran.pairs.at[i].shown_as = file;
    if (ran.pairs.count)
        sp_go_add_units(made, &ran.pairs);
}

static void release(sp_compiled *made) {
    if (made->own)
        unlink(made->own);
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const sp_go_entry *entry = unit->own;
    const sp_go_head *head = &entry->head;
    (void)coarse;
    visit(context,
          &(sp_step){unit->function,
                     head->pass,
                     NULL,
                     head->package,
                     {entry->shown_as ? entry->shown_as : head->position.file, head->position.line},
                     sp_go_is_memory_pass(head->pass),
                     sp_go_pass_rewrites(head->pass),
                     .own = entry});
}

static void print_values(FILE *out, const json_t *values) {
    size_t count = json_array_size(values);
    fputs("  The pass changed:\n", out);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const json_t *change = json_array_get(values, i);
        const char *before = sp_json_member(change, "before");
        const char *after = sp_json_member(change, "after");
        fprintf(out, "    line %d: ", (int)json_integer_value(json_object_get(change, "line")));
        sp_print_plain(out, *before ? before : "(new)");
        fputs("  =>  ", out);
        sp_print_plain(out, *after ? after : "(gone)");
        fputc('\n', out);
    }
    if (count > MOST_SHOWN)
        fprintf(out, "    and %zu more, which --json lists\n", count - MOST_SHOWN);
}

static void describe(sp_arena *arena, const sp_go_pair *pair, sp_judged *judged) {
    sp_position position = sp_go_fault_position(pair, &judged->result);
    json_t *values = sp_go_changed_values(pair, position);
    sp_go_cause cause = sp_go_cause_of(arena, pair, judged->result.counterexample);
    json_object_update_new(judged->facts,
                           json_pack("{so ss* so}", "cause", sp_json_text(cause.words), "change",
                                     cause.is_general ? sp_go_setting(arena, pair) : NULL, "values",
                                     values));
    judged->position = position;
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fputs(judged->text, out);
    print_values(out, values);
    free(judged->text);
    judged->text = sp_text_close(&stream);
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    sp_judged judged = {.result = {SP_UNKNOWN, .changed = true}};
    sp_error error;
    sp_go_pair *pair = sp_go_read_pair(&judged.arena, step->own, &error);
    if (!pair) {
        snprintf(judged.result.reason, sizeof judged.result.reason, "%.120s: %.120s", error.file,
                 error.cause);
        return judged;
    }
    sp_arena arena = judged.arena;
    sp_go_import import = sp_go_import_pair(&arena, pair);
    sp_result result = sp_go_check(sp_judging_checker(judging), &import, &judging->check);
    judged = sp_judged_pair(import.module, import.obstacle ? NULL : import.before, import.after,
                            step, judging, result);
    if (judged.facts)
        describe(&arena, pair, &judged);
    judged.arena = arena;
    return judged;
}

static const char *text_of_step(sp_arena *arena, const sp_step *step) {
    return sp_go_pair_text(arena, step->own);
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    (void)target;
    return sp_go_generate(arena, seed, index);
}

static const char *text_of(sp_arena *arena, sp_go_program program) {
    char *text = sp_go_program_text(&program);
    const char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}

static const char *assemble(sp_arena *arena, const char *const *parts, uint32_t count) {
    return text_of(arena, (sp_go_program){.bodies = parts, .count = count});
}

static const char *sample(sp_arena *arena, uint64_t seed, uint32_t count) {
    const char **bodies = SP_NEW_ARRAY(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        bodies[i] = sp_go_generate(arena, seed, i);
    return text_of(arena, (sp_go_program){bodies, count, 0, INPUTS_OF_A_SAMPLE});
}

static sp_shown_run run(const sp_target *target, sp_arena *arena, const char *text) {
    return sp_go_run_both(arena, target->own, text);
}

// Each input prints one line, and `main` keeps the first that differs.
static void complete(const sp_target *target, sp_arena *arena, const char **reduced,
                     const char **input) {
    sp_shown_run all =
        run(target, arena, text_of(arena, (sp_go_program){reduced, 1, 0, INPUTS_TRIED}));
    uint32_t telling = sp_telling_line(&all);
    *reduced = text_of(arena, (sp_go_program){reduced, 1, telling, 1});
    *input = text_of(arena, (sp_go_program){input, 1, telling, 1});
}

static uint32_t unused_line(const char *complaint) {
    const char *words = complaint ? strstr(complaint, " and not used") : NULL;
    if (!words || words > strchrnul(complaint, '\n') ||
        strncmp(complaint, SP_GO_FILE ":", sizeof SP_GO_FILE) != 0)
        return 0;
    return (uint32_t)strtoul(complaint + sizeof SP_GO_FILE, NULL, 10);
}

static char *reduce(const char *text, const sp_text_oracle *oracle) {
    return sp_reduce_lines_of(&(sp_line_syntax){"//go:", unused_line}, text, oracle);
}

static void demonstrate(sp_demo *demo) {
    const json_t *facts = demo->finding->facts;
    const char *text = demo->finding->texts[SP_FILE_BEFORE];
    const char *arch = sp_shell_word(&demo->arena, sp_json_member(facts, "arch"));
    if (!sp_finding_is_source(facts)) {
        demo->obstacle = "it holds one step of a build, and no program";
        return;
    }
    sp_demo_tool(demo, "GO", "go");
    demo->namesakes = "@(go|go1.*)";
    demo->version_word = "version";
    demo->whole = "the optimizer";
    demo->words[SP_DEMO_FAULTY] = "";
    demo->words[SP_DEMO_OFF] = "-gcflags='-N -l'";
    demo->command = sp_format(&demo->arena, "GOARCH=%s go build before.go", arch);
    demo->compile =
        sp_format(&demo->arena,
                  "env GOARCH=%s CGO_ENABLED=0 \"$GO\" build \"$@\" -o program before.go", arch);
    demo->run = "env GOTRACEBACK=none ./program";
    demo->filter = "sed '/^\\[signal /d; /^unexpected fault address/d; /^goroutine /q'";
    if (!strstr(text, "package main") || !strstr(text, "func main()"))
        demo->obstacle = "it is no whole program";
}

const sp_compiler sp_go_compiler = {
    "go",
    claims,
    open_go,
    close_go,
    baseline,
    .takes_passes = true,
    .demonstrate = demonstrate,
    .source = {compile, each_step, judge, generate, reduce, prepare, release, text_of_step,
               .assemble = assemble, .complete = complete, .run = run, .extension = "go",
               .culprit = "compile", .language = "Go", .sample = sample,
               // Many quick proofs find more than a few slow ones.
               .campaign_seconds = 0.25},
};
