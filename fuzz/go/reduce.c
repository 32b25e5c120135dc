// Reduction keeps the checker's verdict and cause. Running then tells whether the fault reaches the
// program's output, as later passes may yet hide it.
#include <stdlib.h>

#include "core/base/clock.h"
#include "fuzz/go/fault.h"
#include "fuzz/go/program.h"
#include "fuzz/go/shrink.h"

enum { INPUTS_TRIED = 200, LONGEST_OUTPUT = 2000 };

typedef struct reduction {
    sp_go_lab *lab;
    const json_t *like;
    const char *function;
    bool is_body, must_show;
} reduction;

static const char *program_of(sp_arena *arena, const char *body, uint32_t first, uint32_t inputs) {
    char *text = sp_go_program_text(&(sp_go_program){&body, 1, first, inputs});
    const char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}

static sp_go_outputs run_both(sp_arena *arena, const sp_go_lab *lab, const char *source) {
    if (lab->never_runs)
        return (sp_go_outputs){.obstacle = "no run of yours has recorded it. If you trust it, "
                                           "reduce the finding's before.go with --target go"};
    return sp_go_run_both(arena, &lab->bench, source);
}

static uint32_t unused_line_in(const char *errors) {
    const char *end = errors ? strchrnul(errors, '\n') : NULL;
    const char *words = errors ? strstr(errors, " and not used") : NULL;
    if (!words || words > end || strncmp(errors, SP_GO_FILE ":", sizeof SP_GO_FILE) != 0)
        return 0;
    return (uint32_t)strtoul(errors + sizeof SP_GO_FILE, NULL, 10);
}

static bool keeps_fault(void *context, const char *text, uint32_t *unused_line) {
    const reduction *r = context;
    sp_arena arena = {0};
    const char *source = r->is_body ? program_of(&arena, text, 0, 0) : text;
    sp_go_judgement judgement = sp_go_judge_file(&arena, r->lab, source, r->like, r->function);
    *unused_line = r->is_body ? 0 : unused_line_in(judgement.errors);
    bool keeps = judgement.facts && (!r->must_show || run_both(&arena, r->lab, source).differ);
    json_decref(judgement.facts);
    sp_arena_free(&arena);
    return keeps;
}

static uint32_t count_lines(const char *text, const char *end) {
    uint32_t count = 0;
    for (; *text && text != end; text++)
        count += *text == '\n';
    return count;
}

static void describe_run(sp_arena *arena, json_t *facts, sp_go_outputs outputs) {
    const char *words =
        outputs.obstacle ? sp_format(arena, "the program was not run: %s", outputs.obstacle)
        : outputs.differ ? "its output differs from that under -gcflags='-N -l'"
                         : "its output is the same as under -gcflags='-N -l': later passes hide "
                           "the fault, or it takes an input that was not tried";
    json_object_update_new(facts, json_pack("{sb ss}", "shown", outputs.differ, "run", words));
    if (outputs.differ)
        json_object_update_new(
            facts,
            json_pack("{so so}", "output",
                      sp_json_text(sp_format(arena, "%.*s", LONGEST_OUTPUT, outputs.optimized)),
                      "right_output",
                      sp_json_text(sp_format(arena, "%.*s", LONGEST_OUTPUT, outputs.plain))));
}

// Judges the final program, so that the facts are about its lines.
static bool conclude(sp_arena *arena, const reduction *r, const char *input, const char *program,
                     sp_finding *finding) {
    json_t *facts = sp_go_judge_file(arena, r->lab, program, r->like, r->function).facts;
    if (!facts)
        return false;
    const sp_go_toolchain *go = &r->lab->bench.go;
    if (!strcmp(sp_json_member(facts, "kind"), "miscompile"))
        describe_run(arena, facts, run_both(arena, r->lab, program));
    json_object_update_new(facts, json_pack("{si ss ss ss so so si}", "format", SP_FINDING_FORMAT,
                                            "language", "go", "file", "before.go", "target", "go",
                                            "version", sp_json_text(go->version), "arch",
                                            sp_json_text(go->arch), "instructions",
                                            (int)count_lines(program, NULL)));
    sp_finding_christen(facts);
    *finding = (sp_finding){.facts = facts, {[SP_FILE_INPUT] = strdup(input), strdup(program)}};
    return true;
}

static void note_effort(sp_finding *finding, const sp_go_shrinking *job, double began) {
    json_object_update_new(finding->facts, json_pack("{sb sf}", "reduced", job->finished,
                                                     "reduce_seconds", sp_now() - began));
}

// Each input prints one line. Gives 0 where none differs.
static uint32_t telling_input(sp_arena *arena, const reduction *r, const char *body) {
    sp_go_outputs outputs = run_both(arena, r->lab, program_of(arena, body, 0, INPUTS_TRIED));
    if (!outputs.differ)
        return 0;
    const char *plain = outputs.plain;
    for (const char *other = outputs.optimized; *plain == *other; other++)
        plain++;
    return count_lines(outputs.plain, plain);
}

bool sp_go_reduce_body(sp_go_lab *lab, const char *body, const json_t *like, double deadline,
                       sp_finding *finding) {
    sp_arena arena = {0};
    double began = sp_now();
    // The cause is surer once the other changes are gone, so only the pass and the harm must stay.
    bool crashes = json_object_get(like, "errors");
    json_t *pass = json_pack("{sO sO*}", "pass", json_object_get(like, "pass"), "harm",
                             json_object_get(like, "harm"));
    reduction r = {lab, like, NULL, .is_body = true};
    sp_go_shrinking job = {keeps_fault, &r, deadline, false};
    const char *small = sp_go_shrink(&arena, body, &job);
    r.like = crashes ? like : pass;
    small = crashes ? small : sp_go_shrink(&arena, small, &job);
    uint32_t input = crashes ? 0 : telling_input(&arena, &r, small);
    bool found = conclude(&arena, &r, program_of(&arena, body, input, 1),
                          program_of(&arena, small, input, 1), finding);
    if (found)
        note_effort(finding, &job, began);
    json_decref(pass);
    sp_arena_free(&arena);
    return found;
}

bool sp_go_reduce_file(sp_go_lab *lab, const char *source, const json_t *like, double deadline,
                       sp_finding *finding) {
    sp_arena arena = {0};
    double began = sp_now();
    reduction r = {lab, like, .function = json_string_value(json_object_get(like, "function"))};
    r.must_show = !json_object_get(like, "errors") && run_both(&arena, lab, source).differ;
    sp_go_shrinking job = {keeps_fault, &r, deadline, false};
    bool found = conclude(&arena, &r, source, sp_go_shrink(&arena, source, &job), finding);
    if (found)
        note_effort(finding, &job, began);
    sp_arena_free(&arena);
    return found;
}
