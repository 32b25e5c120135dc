// The replays run in workers, since a damaged file can crash LLVM's reader.
#include "cli/report/replays.h"

#include <stdlib.h>
#include <string.h>

#include "cli/common/workers.h"
#include "core/base/clock.h"
#include "fuzz/campaign/counterexample.h"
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

static json_t *picture_json(const sp_picture *picture) {
    char *text = sp_counterexample_text(picture->counterexample);
    json_t *strips = json_array();
    for (uint32_t i = 0; i < picture->strips.count; i++)
        json_array_append_new(strips, strip_json(&picture->strips.at[i]));
    json_t *json = json_pack(
        "{so so sb so}", "counterexample", sp_counterexample_json(picture->counterexample), "text",
        sp_json_text(text), "where_seen", picture->where_seen, "strips", strips);
    free(text);
    return json;
}

// The program is left for the caller to free, even where it lacks the function.
static const sp_func *load(sp_arena *arena, const sp_finding *finding, sp_finding_file file,
                           const char *name, sp_program **program) {
    const char *language = sp_json_member(finding->facts, "language"), *text = finding->texts[file];
    bool is_llvm = !strcmp(language, "ll");
    if (!text || (!is_llvm && strcmp(language, "ssa") != 0))
        return NULL;
    sp_error ignored;
    *program = sp_program_read(
        sp_format(arena, "%s.%s", file == SP_FILE_BEFORE ? "before" : "after", language), text,
        strlen(text), is_llvm ? SP_LANGUAGE_LL : SP_LANGUAGE_SSA, &ignored);
    const sp_module *module = *program ? sp_program_module(*program, false) : NULL;
    if (!module || !module->funcs.count)
        return NULL;
    return module->funcs.count == 1 ? module->funcs.at[0] : sp_module_func(module, name);
}

static json_t *replay(const sp_finding *finding) {
    const json_t *stored = json_object_get(finding->facts, "counterexample");
    const char *name = sp_json_member(finding->facts, "function");
    sp_arena arena = {0};
    sp_program *programs[2] = {0};
    sp_input input;
    sp_error ignored; // the page then does without the picture
    const sp_func *funcs[2] = {0};
    if (stored && sp_input_from_json(&arena, stored, NULL, &input, &ignored)) {
        funcs[0] = load(&arena, finding, SP_FILE_BEFORE, name, &programs[0]);
        funcs[1] = load(&arena, finding, SP_FILE_AFTER, name, &programs[1]);
    }
    json_t *json = NULL;
    if (funcs[0] && funcs[1] && sp_comparable(funcs[0], funcs[1], &ignored)) {
        bool reversed = json_is_true(json_object_get(finding->facts, "reversed"));
        sp_runner *runner = sp_runner_new();
        sp_picture picture = sp_replay_pictured(runner, funcs[reversed], funcs[!reversed], &input);
        json = picture.counterexample ? picture_json(&picture) : NULL;
        sp_counterexample_free(picture.counterexample);
        sp_runner_free(runner);
    }
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    sp_arena_free(&arena);
    return json;
}

static void run_task(void *context, sp_task *task) {
    const sp_digest *digest = context;
    json_int_t index = task->index;
    sp_task_risk(task, json_pack("{sI}", "index", index), sp_now() + REPLAY_SECONDS, 0);
    sp_task_record(task, json_pack("{sI so*}", "index", index, "replayed",
                                   replay(&digest->findings.at[index].kept)));
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context, (void)record, (void)loss, (void)signal;
}

static bool deliver(void *context, json_t *record) {
    sp_digest *digest = context;
    digest->findings.at[json_integer_value(json_object_get(record, "index"))].replayed =
        json_incref(json_object_get(record, "replayed"));
    return true;
}

bool sp_replay_findings(sp_digest *digest, const sp_options *options, sp_error *error) {
    sp_work work = {.count = digest->findings.count,
                    .jobs = options->jobs,
                    .memory = options->memory,
                    .context = digest,
                    .run = run_task,
                    .explain = explain_loss,
                    .deliver = deliver};
    return !work.count || sp_work_run(&work, error);
}
