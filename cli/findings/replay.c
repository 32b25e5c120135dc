// Finds the pair and the input of a stored counterexample, and runs them aloud.
#include "cli/findings/replay.h"

#include <stdlib.h>
#include <string.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/target.h"
#include "cli/machine/machine.h"
#include "results/counterexample.h"
#include "results/finding.h"
#include "verify/concrete/concrete.h"

typedef struct replay {
    sp_arena arena;
    const char *path;
    json_t *facts;
    const char *files[2]; // without a second, the first has `src` and `tgt`
    sp_program *programs[2];
    const sp_func *funcs[2];
    sp_input input;
} replay;

static bool open_finding(replay *r, sp_error *error) {
    if (sp_disk_exists(r->path) && !sp_disk_is_folder(r->path))
        return sp_fail(error, r->path, 0,
                       "it is no finding's folder. If `check --json` printed it, name the files "
                       "that were checked after it");
    sp_finding finding;
    bool read = sp_finding_read(r->path, &finding, error);
    r->facts = read ? json_incref(finding.facts) : NULL;
    sp_finding_free(&finding);
    if (!read)
        return false;
    if (sp_finding_is_source(r->facts))
        return sp_fail(error, r->path, 0, "it is a whole program: `recheck` shows its fault");
    if (!json_object_get(r->facts, "counterexample"))
        return sp_fail(error, r->path, 0,
                       "it has no counterexample: `recheck` runs its target again");
    r->files[0] = sp_finding_path(&r->arena, r->path, r->facts, SP_FILE_BEFORE);
    r->files[1] = sp_finding_path(&r->arena, r->path, r->facts, SP_FILE_AFTER);
    return true;
}

static bool is_wanted(const json_t *result, const char *function) {
    return json_object_get(result, "counterexample") &&
           (!function || strcmp(sp_json_member(result, "function"), function) == 0);
}

static uint32_t line_at(const char *text, const char *at) {
    uint32_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

// Takes the first result with a counterexample. One may span lines, as `jq` prints it.
static bool find_result(replay *r, const char *text, const char *function, sp_error *error) {
    const char *at = sp_past_byte_order_mark(text);
    for (json_error_t fault; at[strspn(at, " \t\r\n")]; at += fault.position) {
        json_decref(r->facts);
        r->facts = json_loads(at, JSON_DISABLE_EOF_CHECK, &fault);
        if (!r->facts)
            return sp_fail(error, r->path, line_at(text, at) + (uint32_t)fault.line - 1, "%s",
                           fault.text);
        if (is_wanted(r->facts, function))
            return true;
    }
    return sp_fail(error, r->path, 0, "it holds no counterexample");
}

static bool open_results(replay *r, const sp_options *options, sp_error *error) {
    for (uint32_t i = 0; i < options->operands.count; i++)
        r->files[i] = options->operands.at[i];
    char *text = sp_load_text(r->path, error);
    bool found = text && find_result(r, text, options->function, error);
    free(text);
    return found;
}

const char *sp_replayed_twin(sp_arena *arena, const char *const files[2], const char *name,
                             sp_error *error) {
    const char *twin = files[1] ? name : sp_twin_name(arena, name);
    if (!twin)
        sp_fail(error, files[0], 0,
                "it has only one side of @%s: name the optimized file too, or replay the finding "
                "that `check --out` keeps",
                name);
    return twin;
}

static bool load_side(replay *r, int side, const char *name, sp_error *error) {
    if (r->files[side])
        r->programs[side] = sp_load_program(r->files[side], error);
    sp_program *program = r->programs[r->files[side] ? side : 0];
    sp_funcs funcs = {0};
    if (!program ||
        !sp_select_funcs(&r->arena, sp_program_module(program, false), name, &funcs, error))
        return false;
    r->funcs[side] = funcs.at[0];
    return true;
}

static bool load(replay *r, sp_error *error) {
    const char *name = json_string_value(json_object_get(r->facts, "function"));
    if (!load_side(r, 0, name || r->files[1] ? name : "src", error))
        return false;
    const char *twin = sp_replayed_twin(&r->arena, r->files, r->funcs[0]->name, error);
    return twin && load_side(r, 1, twin, error) && sp_comparable(r->funcs[0], r->funcs[1], error) &&
           sp_input_from_json(&r->arena, json_object_get(r->facts, "counterexample"), r->path,
                              &r->input, error);
}

static void print_outcome(const replay *r, const sp_comparison *outcome, bool as_json) {
    const sp_counterexample *found = outcome->counterexample;
    if (as_json) {
        json_t *line = json_pack("{so ss so so*}", "function", sp_json_text(r->funcs[0]->name),
                                 "verdict", sp_verdict_name(found ? SP_REFUTED : SP_UNKNOWN),
                                 "reason", sp_json_text(found ? found->summary : outcome->why_not),
                                 "counterexample", found ? sp_counterexample_json(found) : NULL);
        sp_print_json(stdout, line);
        json_decref(line);
    } else if (found) {
        puts("refuted:");
        sp_print_counterexample(stdout, found);
    } else {
        printf("no difference: ");
        sp_print_plain(stdout, outcome->why_not);
        putchar('\n');
    }
}

static sp_exit run_aloud(const replay *r, bool as_json) {
    bool reversed = json_is_true(json_object_get(r->facts, "reversed"));
    sp_runner *runner = sp_runner_new();
    sp_comparison outcome = sp_replay_aloud(runner, r->funcs[reversed], r->funcs[!reversed],
                                            &r->input, as_json ? stderr : stdout);
    print_outcome(r, &outcome, as_json);
    sp_exit status = outcome.counterexample ? SP_EXIT_FOUND : SP_EXIT_UNDECIDED;
    sp_counterexample_free(outcome.counterexample);
    sp_runner_free(runner);
    return status;
}

sp_exit sp_replay_command(const sp_options *options, const char *path) {
    if (options->operands.count > 2)
        return sp_refuse("--replay takes at most the two files that were checked");
    replay r = {.path = path};
    sp_error error;
    bool opened = options->operands.count
                      ? open_results(&r, options, &error)
                      : open_finding(&r, &error) && sp_use_llvm_of(options, r.facts, &error);
    sp_exit status;
    if (opened && sp_is_mach_counterexample(json_object_get(r.facts, "counterexample")))
        status = sp_replay_machine(options, r.facts, path, r.files);
    else
        status = opened && load(&r, &error) ? run_aloud(&r, options->json) : sp_complain(&error);
    sp_program_free(r.programs[0]);
    sp_program_free(r.programs[1]);
    json_decref(r.facts);
    sp_arena_free(&r.arena);
    return status;
}
