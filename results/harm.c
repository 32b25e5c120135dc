// Reads and sets a finding's harm, and finds it out where the finding is older than harms are.
#include "results/harm.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/input/program.h"
#include "bridge/system/child.h"
#include "results/cause.h"
#include "results/counterexample.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"

static const double REPLAY_SECONDS = 60;

static bool is_miscompile(const json_t *facts) {
    return strcmp(sp_json_member(facts, "kind"), "miscompile") == 0;
}

sp_harm sp_finding_harm(const json_t *facts) {
    sp_harm harm = SP_HARM_VALUE;
    if (is_miscompile(facts))
        sp_harm_named(sp_json_member(facts, "harm"), &harm);
    return harm;
}

bool sp_finding_fails(const json_t *facts, sp_harms fail_on) {
    return !is_miscompile(facts) || sp_harms_have(fail_on, sp_finding_harm(facts));
}

void sp_finding_set_harm(json_t *facts, const sp_counterexample *found) {
    json_object_set_new(facts, "harm", json_string(sp_harm_name(found->harm)));
    if (found->harm == SP_HARM_TOLERATED)
        json_object_set_new(facts, "looseness", json_string(sp_looseness_name(found->looseness)));
}

static void print_replay(const json_t *facts, const sp_func *before, const sp_func *after) {
    sp_arena arena = {0};
    sp_input input;
    sp_error ignored;
    if (!sp_comparable(before, after, &ignored) ||
        !sp_input_from_json(&arena, json_object_get(facts, "counterexample"), NULL, &input,
                            &ignored))
        return;
    sp_counterexample *found = sp_replay(sp_runner_new(), before, after, &input).counterexample;
    if (!found)
        return;
    json_t *learnt = json_object();
    sp_finding_set_harm(learnt, found);
    if (json_is_true(json_object_get(facts, "reduced")) && !json_object_get(facts, "rule"))
        sp_finding_set_change(learnt, before, after, found);
    json_dumpf(learnt, stdout, 0);
}

// In a child, which frees nothing.
static int replay_in_child(void *context) {
    const sp_finding *finding = context;
    sp_program *programs[2];
    const sp_func *funcs[2];
    if (sp_finding_pair(finding, programs, funcs)) {
        bool reversed = json_is_true(json_object_get(finding->facts, "reversed"));
        print_replay(finding->facts, funcs[reversed], funcs[!reversed]);
    }
    return 0;
}

// For what cannot be replayed as IR: machine code, and Go's source.
static sp_harm harm_of_difference(const json_t *counterexample) {
    const char *kind = sp_json_member(counterexample, "kind");
    return !strcmp(kind, sp_difference_name(SP_AFTER_UNDEFINED)) ? SP_HARM_UNDEFINED
           : !strcmp(kind, sp_difference_name(SP_AFTER_WRITES))  ? SP_HARM_RACE
                                                                 : SP_HARM_VALUE;
}

void sp_finding_learn_harm(sp_finding *finding) {
    json_t *facts = finding->facts;
    const json_t *counterexample = json_object_get(facts, "counterexample");
    if (json_object_get(facts, "harm"))
        return;
    json_object_set_new(facts, "harm",
                        json_string(sp_harm_name(harm_of_difference(counterexample))));
    if (!counterexample)
        return;
    sp_child_result replay = sp_child_run(
        &(sp_child){.body = replay_in_child, .context = finding, .timeout = REPLAY_SECONDS});
    json_object_update_new(facts, json_loads(replay.output, 0, NULL));
    free(replay.output);
}

bool sp_each_finding(const char *path,
                     void (*visit)(void *context, const char *folder, const sp_finding *finding),
                     void *context, sp_error *error) {
    sp_arena arena = {0};
    sp_names folders = {0};
    bool read = sp_finding_folders(&arena, path, &folders, error);
    for (uint32_t i = 0; read && i < folders.count; i++) {
        sp_finding finding;
        read = sp_finding_read(folders.at[i], &finding, error);
        if (read) {
            sp_finding_learn_harm(&finding);
            visit(context, folders.at[i], &finding);
        }
        sp_finding_free(&finding);
    }
    sp_arena_free(&arena);
    return read;
}
