// Finds the pair and the input of a stored counterexample, and runs them aloud.
#include "cli/findings/replay.h"

#include <stdlib.h>
#include <string.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/target.h"
#include "results/finding.h"

typedef struct replay {
    sp_arena arena;
    const char *path;
    json_t *facts;
    const char *files[2]; // without a second, the first has `src` and `tgt`
    sp_named_pair pair;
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
    const char *at = text + sp_byte_order_mark(text);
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

static bool load(replay *r, sp_error *error) {
    sp_program **programs = r->pair.programs;
    const char *name = json_string_value(json_object_get(r->facts, "function"));
    sp_names names = {0};
    programs[0] = sp_load_any_program(r->files[0], error);
    if (!programs[0] ||
        !sp_select_names(&r->arena, programs[0], name || r->files[1] ? name : "src", &names, error))
        return false;
    r->pair.names[0] = r->pair.names[1] = names.at[0];
    if (r->files[1])
        return (programs[1] = sp_load_any_program(r->files[1], error));
    programs[1] = programs[0];
    r->pair.names[1] = sp_twin_name(&r->arena, names.at[0]);
    return r->pair.names[1] ||
           sp_fail(
               error, r->files[0], 0,
               "it has only one side of @%s: name the optimized file too, or replay the finding "
               "that `check --out` keeps",
               names.at[0]);
}

static sp_exit run_aloud(const replay *r, const sp_options *options) {
    sp_error error;
    sp_replaying how = {r->pair, r->facts, r->path, &options->check,
                        .trace = options->json ? stderr : stdout};
    json_t *shown = sp_tools_for(NULL, sp_language_of_pair(r->pair.programs))->replay(&how, &error);
    if (!shown)
        return sp_complain(&error);
    json_t *found = json_object_get(shown, "counterexample");
    json_t *line = json_pack("{so ss sO sO*}", "function", sp_json_text(r->pair.names[0]),
                             "verdict", sp_verdict_name(found ? SP_REFUTED : SP_UNKNOWN), "reason",
                             json_object_get(shown, "reason"), "counterexample", found);
    if (options->json) {
        sp_print_json(stdout, line);
    } else {
        fputs(found ? "refuted:\n" : "no difference: ", stdout);
        sp_print_plain(stdout, sp_json_member(shown, found ? "text" : "reason"));
        fputs(found ? "" : "\n", stdout);
    }
    json_decref(line);
    json_decref(shown);
    return found ? SP_EXIT_FOUND : SP_EXIT_UNDECIDED;
}

sp_exit sp_replay_command(const sp_options *options, const char *path) {
    if (options->operands.count > 2)
        return sp_refuse("--replay takes at most the two files that were checked");
    replay r = {.path = path};
    sp_error error;
    bool opened = options->operands.count
                      ? open_results(&r, options, &error)
                      : open_finding(&r, &error) && sp_use_llvm_of(options, r.facts, &error);
    sp_exit status = opened && load(&r, &error) ? run_aloud(&r, options) : sp_complain(&error);
    if (r.files[1])
        sp_program_free(r.pair.programs[1]);
    sp_program_free(r.pair.programs[0]);
    json_decref(r.facts);
    sp_arena_free(&r.arena);
    return status;
}
