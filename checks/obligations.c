// A pair's files share a stem, with a hash of their text. So runs and workers may share a folder,
// and a file is replaced only by one that says the same.
#include "checks/obligations.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/map.h"
#include "verify/identity.h"

// Writing a proof down takes longer than finding it.
static const double TIMEOUTS_TO_WRITE = 3;

// Adds scripts to `files`, under the ends of their names.
static bool transcribe(const sp_judging *judging, sp_func_pair pair, bool is_proof,
                       sp_loosenesses granted, const char *label, json_t *files) {
    sp_arena arena = {0};
    sp_scripts scripts = {.arena = &arena};
    sp_check_options options = judging->check;
    options.quick = !is_proof;
    bool found = sp_transcribe(sp_judging_checker(judging), pair.before, pair.after, &options,
                               granted, &scripts);
    uint32_t count = is_proof && found ? scripts.shown.count : 0;
    for (uint32_t i = 0; i < count; i++)
        sp_record_set(
            files, sp_format(&arena, "%s%04u", label, i + 1),
            sp_format(&arena, "; expect: unsat\n; obligation %u of %u: %s%s\n%s", i + 1, count,
                      i < scripts.goal_count ? "a goal is false" : "a term is folded wrongly",
                      granted ? ", with the known loosenesses granted" : "", scripts.shown.at[i]));
    if (!is_proof && scripts.unshown)
        sp_record_set(files, sp_format(&arena, "%sunproved", label),
                      sp_format(&arena, "; no proof: this is the last goal that was not shown\n%s",
                                scripts.unshown));
    sp_arena_free(&arena);
    return found || !is_proof;
}

static bool transcribe_way(const sp_judging *judging, sp_func_pair pair, const sp_result *result,
                           bool reversed, json_t *files) {
    sp_func_pair way = reversed ? (sp_func_pair){pair.after, .after = pair.before} : pair;
    return transcribe(judging, way, result->verdict == SP_PROVED, 0, reversed ? "reversed-" : "",
                      files) &&
           (!result->otherwise_proved ||
            transcribe(judging, way, true, way.after->module->loosenesses,
                       reversed ? "reversed-otherwise-" : "otherwise-", files));
}

void sp_attach_obligations(const sp_judging *judging, const sp_judged *judged, json_t *record) {
    const sp_result *result = &judged->result;
    sp_func_pair pair = {judged->src, .after = judged->tgt};
    if (!judged->src || judged->is_incomparable)
        return;
    json_t *private = json_object_get(record, "private"), *files = json_object();
    bool has_proof = result->verdict == SP_PROVED || result->otherwise_proved;
    sp_record_set_private(record, "decided", "yes");
    json_object_set_new(private, "scripts_owed", json_boolean(has_proof));
    sp_allow(judging, TIMEOUTS_TO_WRITE * judging->check.timeout);
    if (sp_identical(pair.before, pair.after) ||
        (transcribe_way(judging, pair, result, false, files) &&
         (!judging->check.equivalent || transcribe_way(judging, pair, result, true, files)))) {
        json_object_del(private, "scripts_owed");
        json_object_set(private, "scripts", files);
    }
    json_decref(files);
}

static const char *stem_of(sp_arena *arena, const json_t *record, json_t *files) {
    const char *function = sp_json_member(record, "function"),
               *pass = sp_json_member(record, "pass");
    const char *title = sp_format(arena, "%s%s%s", function, *pass ? "-" : "", pass), *end;
    uint64_t hash = sp_hash_bytes(title, strlen(title));
    const json_t *text;
    json_object_foreach(files, end, text) hash =
        sp_hash_mix(hash, sp_hash_bytes(json_string_value(text), json_string_length(text)));
    return sp_format(arena, "%s-%016" PRIx64, sp_file_stem(arena, title), hash);
}

// It is not flushed to the disk, which would take far longer than the proof.
static bool write_script(const char *aside, const char *path, const char *text, sp_error *error) {
    sigset_t usual = sp_hold_interrupts();
    bool written = sp_disk_write(aside, text, error) && sp_disk_move(aside, path, error);
    if (!written)
        unlink(aside);
    sp_release_interrupts(&usual);
    return written;
}

bool sp_keep_obligations(sp_checks *checks, json_t *record, sp_error *error) {
    json_t *private = json_object_get(record, "private");
    if (json_is_true(json_object_get(private, "scripts_owed")))
        sp_checks_omit(checks, "the obligations of @%s, whose proof could not be written in time",
                       sp_json_member(record, "function"));
    json_object_del(private, "scripts_owed");
    json_t *files = json_object_get(private, "scripts"), *text;
    if (!files)
        return true;
    sp_arena arena = {0};
    const char *folder = checks->plan.smt2, *end;
    const char *stem = stem_of(&arena, record, files);
    const char *aside = sp_format(&arena, "%s/.%s.%d.tmp", folder, stem, (int)getpid());
    json_t *paths = json_array();
    bool written = true;
    json_object_foreach(files, end, text) {
        const char *path = sp_format(&arena, "%s/%s-%s.smt2", folder, stem, end);
        written = written && write_script(aside, path, json_string_value(text), error);
        json_array_append_new(paths, sp_json_text(path));
    }
    if (written)
        json_object_set(record, "smt2", paths);
    json_decref(paths);
    json_object_del(private, "scripts");
    sp_arena_free(&arena);
    return written;
}
