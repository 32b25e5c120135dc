#include "checks/finding.h"

#include <string.h>

#include "core/base/map.h"
#include "results/folder.h"

enum { SMALLEST_SHARED = 16 * 1024 };

static void describe_target(json_t *facts, const sp_checks *checks) {
    const sp_target *target = checks->target;
    sp_record_set(facts, "version", target->version);
    sp_record_set(facts, "arch", target->arch);
    sp_record_set(facts, "opt", target->spec.opt);
    json_t *args = json_array();
    for (uint32_t i = 0; i < target->spec.opt_arg_count; i++)
        json_array_append_new(args, sp_json_text(target->spec.opt_args[i]));
    json_object_set_new(facts, "opt_args", args);
}

// Returns their extension. They are borrowed, so the finding must not be freed.
static const char *choose_texts(const sp_checks *checks, const json_t *record,
                                sp_finding *finding) {
    if (checks->whole) {
        finding->texts[SP_FILE_INPUT] = finding->texts[SP_FILE_BEFORE] =
            (char *)checks->whole->text;
        finding->original = *checks->whole->kept ? checks->whole->kept : NULL;
        return checks->whole->extension;
    }
    const json_t *private = json_object_get(record, "private");
    const char *before = json_string_value(json_object_get(private, "before"));
    const char *after = json_string_value(json_object_get(private, "after"));
    const char *language = json_string_value(json_object_get(private, "language"));
    const sp_pair_files *files = checks->files;
    if (!before && files) {
        before = sp_program_text(files->before);
        after = files->after ? sp_program_text(files->after) : after;
        language = sp_program_extension(files->before);
    } else if (!before) {
        before = checks->text;
        language = checks->target->spec.language;
    }
    finding->texts[SP_FILE_INPUT] = finding->texts[SP_FILE_BEFORE] = (char *)before;
    finding->texts[SP_FILE_AFTER] = (char *)after;
    return language;
}

static json_t *facts_of(const json_t *record) {
    static const char *const shared[] = {"kind",      "function", "pass",           "rule",
                                         "errors",    "reversed", "counterexample", "package",
                                         "file",      "line",     "values",         "source",
                                         "demangled", "harm",     "looseness",      "otherwise"};
    json_t *facts = json_pack("{si ss}", "format", SP_FINDING_FORMAT, "kind", "miscompile");
    for (size_t i = 0; i < SP_COUNT_OF(shared); i++)
        if (json_object_get(record, shared[i]))
            json_object_set(facts, shared[i], json_object_get(record, shared[i]));
    return facts;
}

static uint64_t hash_of_pair(const sp_finding *finding) {
    uint64_t hash = 0;
    for (int file = SP_FILE_BEFORE; file <= SP_FILE_AFTER && finding->texts[file]; file++)
        hash = sp_hash_mix(hash, sp_hash_bytes(finding->texts[file], strlen(finding->texts[file])));
    return hash;
}

// The caller frees its facts.
static sp_finding finding_of(const sp_checks *checks, const json_t *record) {
    sp_arena arena = {0};
    sp_finding finding = {.facts = facts_of(record)};
    json_t *facts = finding.facts;
    sp_record_set(facts, "language", choose_texts(checks, record, &finding));
    sp_record_set(facts, "summary", sp_json_member(record, "reason"));
    if (!json_object_get(facts, "source"))
        sp_record_set(facts, "source", checks->source);
    json_object_set_new(facts, "reduced", json_false());
    sp_record_set(facts, "target", sp_record_target(&arena, checks, record));
    if (checks->target)
        describe_target(facts, checks);
    sp_record_set(facts, "version", checks->llvm_version);
    // Unreduced inputs do not show whether two causes are one, so each pair is a finding.
    uint64_t hash =
        checks->whole && checks->whole->hash ? checks->whole->hash : hash_of_pair(&finding);
    if (checks->whole)
        checks->whole->hash = hash;
    sp_record_set(facts, "cause",
                  sp_format(&arena, "%s %08x", sp_json_member(facts, "function"), (unsigned)hash));
    sp_finding_christen(facts);
    sp_arena_free(&arena);
    return finding;
}

bool sp_is_known_by_name(const sp_checks *checks, const json_t *record) {
    if (!checks->whole && !json_object_get(json_object_get(record, "private"), "before"))
        return false;
    sp_finding finding = finding_of(checks, record);
    bool known = sp_known_name(&checks->known, finding.facts);
    json_decref(finding.facts);
    return known;
}

bool sp_keep_check_finding(sp_checks *checks, json_t *record, sp_error *error) {
    sp_arena arena = {0};
    sp_finding finding = finding_of(checks, record);
    json_t *facts = finding.facts;
    // By these, `report` tells a finding of an unfinished run from one that a later run did not
    // repeat.
    sp_record_set(facts, "records", sp_records_name(&arena, checks->records));
    json_object_set_new(facts, "time", sp_json_time());
    sp_finding_note_llvm(facts);
    sp_file(&checks->filer, &finding);
    sigset_t usual = sp_hold_interrupts();
    bool kept = sp_folder_add(checks->plan.out, &finding, error);
    sp_release_interrupts(&usual);
    if (kept)
        sp_record_set(
            record, "finding",
            sp_format(&arena, "%s/findings/%s", checks->plan.out, sp_json_member(facts, "name")));
    if (kept && checks->whole && strnlen(checks->whole->text, SMALLEST_SHARED) == SMALLEST_SHARED)
        snprintf(checks->whole->kept, sizeof checks->whole->kept, "%s",
                 sp_finding_path(&arena, sp_json_member(record, "finding"), facts, SP_FILE_BEFORE));
    memset(finding.texts, 0, sizeof finding.texts); // they are borrowed
    sp_finding_free(&finding);
    sp_arena_free(&arena);
    return kept;
}
