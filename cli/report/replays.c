// The replays run in workers, since a damaged file can crash LLVM's reader.
#include "cli/report/replays.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/machine/stages.h"
#include "bridge/system/tasks.h"
#include "cli/common/input.h"
#include "cli/report/facts.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/concrete/picture.h"

static const double REPLAY_SECONDS = 10;

static json_t *strip_json(const sp_strip *strip) {
    json_t *bytes = json_array();
    for (uint32_t i = 0; i < strip->bytes.count; i++) {
        const sp_strip_byte *byte = &strip->bytes.at[i];
        json_t *rows = json_array();
        for (int row = 0; row < SP_STRIP_ROWS; row++)
            json_array_append_new(
                rows, json_pack("[o b]", sp_json_text(byte->words[row]), byte->written[row]));
        json_array_append_new(bytes, json_pack("{so sb sb}", "rows", rows, "differs", byte->differs,
                                               "at_issue", byte->at_issue));
    }
    return json_pack("{so sI sb sb so}", "object", sp_json_text(strip->object), "start",
                     (json_int_t)strip->start, "more_before", strip->start > strip->object_start,
                     "more_after", strip->start + strip->bytes.count < strip->object_end, "bytes",
                     bytes);
}

static json_t *picture_json(const sp_picture *picture, bool is_drawn) {
    char *text = sp_counterexample_text(picture->counterexample);
    json_t *strips = json_array();
    for (uint32_t i = 0; is_drawn && i < picture->strips.count; i++)
        json_array_append_new(strips, strip_json(&picture->strips.at[i]));
    json_t *json = json_pack(
        "{so so sb so}", "counterexample", sp_counterexample_json(picture->counterexample), "text",
        sp_json_text(text), "where_seen", picture->where_seen, "strips", strips);
    free(text);
    return json;
}

// NULL on an error.
static sp_program *read_side(sp_arena *arena, const sp_finding *finding, sp_finding_file file,
                             sp_error *error) {
    const char *name = sp_finding_file_name(arena, finding->facts, file);
    const char *text = finding->texts[file];
    sp_finding_prefer_llvm(finding->facts);
    if (text)
        return sp_any_program_of_text(name, text, error);
    sp_fail(error, name, 0, "it is missing");
    return NULL;
}

static const sp_func *func_in(sp_program *program, const char *name) {
    const sp_module *module = sp_program_module(program, false);
    return module->funcs.count == 1 ? module->funcs.at[0] : sp_module_func(module, name);
}

static const sp_mach_func *code_in(const sp_program *program, const char *name) {
    const sp_mach_module *module = program->mach;
    return module->funcs.count == 1 ? module->funcs.at[0] : sp_mach_func_named(module, name);
}

// These two give NULL where no difference shows, and the page then does without. The programs are
// in the order of the counterexample.
static json_t *replay_ir(sp_arena *arena, const sp_digest_finding *finding,
                         sp_program *const programs[2]) {
    const json_t *facts = finding->kept.facts;
    const char *name = sp_json_member(facts, "function");
    const sp_func *before = func_in(programs[0], name), *after = func_in(programs[1], name);
    sp_input input;
    sp_error ignored;
    if (!before || !after || !sp_comparable(before, after, &ignored) ||
        !sp_input_from_json(arena, json_object_get(facts, "counterexample"), NULL, &input,
                            &ignored))
        return NULL;
    sp_runner *runner = sp_runner_new();
    sp_picture picture = sp_replay_pictured(runner, before, after, &input);
    json_t *json = picture.counterexample ? picture_json(&picture, finding->is_drawn) : NULL;
    sp_counterexample_free(picture.counterexample);
    sp_runner_free(runner);
    return json;
}

static json_t *replay_code(sp_arena *arena, const json_t *facts, sp_program *const programs[2]) {
    const char *name = sp_json_member(facts, "function");
    const sp_mach_func *before = code_in(programs[0], name), *after = code_in(programs[1], name);
    sp_mach_input input;
    sp_error ignored;
    if (!before || !after || !sp_mach_comparable(before, after, &ignored) ||
        !sp_mach_input_from_json(arena, json_object_get(facts, "counterexample"), NULL, &input,
                                 &ignored))
        return NULL;
    sp_mach_difference *found = sp_mach_replay(before, after, &input, NULL);
    if (!found)
        return NULL;
    char *text = sp_mach_difference_text(found);
    json_t *json = json_pack("{so so}", "counterexample", sp_mach_difference_json(found), "text",
                             sp_json_text(text));
    free(text);
    sp_mach_difference_free(found);
    return json;
}

static bool can_replay(const json_t *facts) {
    const char *language = sp_json_member(facts, "language");
    return json_object_get(facts, "counterexample") &&
           (!strcmp(language, "ssa") || !strcmp(language, "mach") ||
            (!strcmp(language, "ll") && sp_llvm_version()));
}

// Gives the record its "replayed", or the "damage" that a file has.
static void replay(const sp_digest_finding *digested, json_t *record) {
    const sp_finding *finding = &digested->kept;
    sp_arena arena = {0};
    sp_error error;
    sp_program *before = read_side(&arena, finding, SP_FILE_BEFORE, &error);
    sp_program *after = before ? read_side(&arena, finding, SP_FILE_AFTER, &error) : NULL;
    bool reversed = json_is_true(json_object_get(finding->facts, "reversed"));
    sp_program *const programs[] = {reversed ? after : before, reversed ? before : after};
    if (!after)
        json_object_set_new(record, "damage",
                            json_pack("{so sI so}", "file", sp_json_text(error.file), "line",
                                      (json_int_t)error.line, "cause", sp_json_text(error.cause)));
    else if (!before->mach == !after->mach) // the SSA interpreter takes no machine input
        json_object_set_new(record, "replayed",
                            before->mach ? replay_code(&arena, finding->facts, programs)
                                         : replay_ir(&arena, digested, programs));
    sp_program_free(before);
    sp_program_free(after);
    sp_arena_free(&arena);
}

static sp_digest_finding *finding_of(sp_digest *digest, const json_t *record) {
    return &digest->findings.at[json_integer_value(json_object_get(record, "index"))];
}

static json_t *begin_task(const sp_task *task) {
    json_t *record = json_pack("{sI}", "index", (json_int_t)task->index);
    sp_task_limit(task, json_incref(record), REPLAY_SECONDS, 0);
    return record;
}

static void run_replay(void *context, sp_task *task) {
    json_t *record = begin_task(task);
    const sp_digest_finding *finding = finding_of(context, record);
    if (finding->folder && can_replay(finding->kept.facts))
        replay(finding, record);
    sp_task_record(task, record);
}

static void learn_harm(void *context, sp_task *task) {
    json_t *record = begin_task(task);
    sp_finding *kept = &finding_of(context, record)->kept;
    sp_finding_learn_harm(kept);
    json_object_set_new(record, "learnt", sp_facts_harm_json(kept->facts));
    sp_task_record(task, record);
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context, (void)signal;
    if (loss == SP_LOST_CRASH)
        json_object_set_new(record, "damage", json_pack("{ss}", "cause", "its replay crashed"));
}

static bool deliver(void *context, json_t *record) {
    sp_digest *digest = context;
    sp_digest_finding *finding = finding_of(digest, record);
    finding->replayed = json_incref(json_object_get(record, "replayed"));
    json_object_update(finding->kept.facts, json_object_get(record, "learnt"));
    const json_t *damage = json_object_get(record, "damage");
    if (damage) {
        sp_error error;
        sp_fail(&error,
                sp_format(&digest->arena, "%s/%s", finding->folder, sp_json_member(damage, "file")),
                sp_json_line(damage), "%s", sp_json_member(damage, "cause"));
        sp_digest_damage(digest, "is not replayed", &error);
    }
    return true;
}

static bool run_for_each(sp_digest *digest, const sp_options *options,
                         void (*run)(void *, sp_task *), sp_error *error) {
    sp_work work = {.count = digest->findings.count,
                    .jobs = options->jobs,
                    .memory = options->memory,
                    .context = digest,
                    .run = run,
                    .explain = explain_loss,
                    .deliver = deliver};
    return !work.count || sp_work_run(&work, error);
}

bool sp_learn_harms(sp_digest *digest, const sp_options *options, sp_error *error) {
    for (uint32_t i = 0; i < digest->findings.count; i++)
        if (!json_object_get(digest->findings.at[i].kept.facts, "harm"))
            return run_for_each(digest, options, learn_harm, error);
    return true;
}

bool sp_replay_findings(sp_digest *digest, const sp_options *options, sp_error *error) {
    return run_for_each(digest, options, run_replay, error);
}
