// The replays run in workers, since a damaged file can crash LLVM's reader.
#include "cli/report/replays.h"

#include <string.h>

#include "bridge/system/tasks.h"
#include "cli/common/input.h"
#include "cli/report/facts.h"
#include "results/harm.h"

static const double REPLAY_SECONDS = 10;

// NULL on an error.
static sp_program *read_side(sp_arena *arena, const sp_finding *finding, sp_finding_file file,
                             sp_error *error) {
    const char *name = sp_finding_file_name(arena, finding->facts, file);
    const char *text = finding->texts[file];
    sp_finding_prefer_llvm(finding->facts);
    if (text)
        return sp_program_parse(name, text, strlen(text), error);
    sp_fail(error, name, 0, "it is missing");
    return NULL;
}

static bool can_replay(const json_t *facts) {
    return json_object_get(facts, "counterexample") && !sp_finding_is_source(facts) &&
           (strcmp(sp_json_member(facts, "language"), "ll") != 0 || sp_llvm_version());
}

// Gives the record its "replayed", or the "damage" that a file has. Where no difference shows, the
// page does without.
static void replay(const sp_digest_finding *digested, json_t *record) {
    const sp_finding *finding = &digested->kept;
    sp_arena arena = {0};
    sp_error error;
    sp_replaying how = {.facts = finding->facts,
                        .check = &(sp_check_options){.timeout = REPLAY_SECONDS / 2},
                        .draws = digested->is_drawn};
    sp_program **sides = how.pair.programs;
    sides[0] = read_side(&arena, finding, SP_FILE_BEFORE, &error);
    sides[1] = sides[0] ? read_side(&arena, finding, SP_FILE_AFTER, &error) : NULL;
    if (!sides[1])
        json_object_set_new(record, "damage",
                            json_pack("{so sI so}", "file", sp_json_text(error.file), "line",
                                      (json_int_t)error.line, "cause", sp_json_text(error.cause)));
    for (int i = 0; sides[1] && i < 2; i++) {
        sp_names names = {0};
        sp_select_names(&arena, sides[i], NULL, &names, &error);
        how.pair.names[i] =
            names.count == 1 ? names.at[0] : sp_json_member(finding->facts, "function");
    }
    json_t *shown =
        sides[1] ? sp_tools_for(NULL, sp_language_of_pair(sides))->replay(&how, &error) : NULL;
    if (json_object_get(shown, "counterexample"))
        json_object_set(record, "replayed", shown);
    json_decref(shown);
    sp_program_free(sides[0]);
    sp_program_free(sides[1]);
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
