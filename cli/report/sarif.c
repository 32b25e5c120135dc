// SARIF 2.1.0: a result for each finding, at the user's source line where that is known, and else
// in the finding's own file. Undecided checks are no defects, so they are only counted.
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "cli/report/facts.h"
#include "core/base/version.h"

static const struct rule {
    const char *id, *name, *meaning;
} rules[] = {
    {"miscompile", "Miscompilation",
     "A pass changed what a function does. The difference has been replayed on an interpreter."},
    {"crash", "OptimizerCrash", "The optimizer died, or exited with an error, on valid input."},
    {"hang", "OptimizerHang", "The optimizer did not end in time."},
    {"invalid", "InvalidOutput", "The optimizer's output is not valid IR."},
};

typedef struct writer {
    sp_arena arena;
    const sp_digest *digest;
} writer;

// In a message, braces are placeholders unless doubled, and `[text](uri)` is a link.
static json_t *message(writer *w, const char *text) {
    char *plain = sp_alloc(&w->arena, strlen(text) + 1, 2), *end = plain;
    bool has_link = strstr(text, "](");
    for (; *text; *end++ = *text++) {
        if (*text == '{' || *text == '}')
            *end++ = *text;
        else if (has_link && strchr("[]\\", *text))
            *end++ = '\\';
    }
    return json_pack("{so}", "text", sp_json_text(plain));
}

static json_t *uri(writer *w, const char *path) {
    char *text = sp_alloc(&w->arena, strlen(path) + sizeof "file://", strlen("%00"));
    char *end = stpcpy(text, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        unsigned char c = (unsigned char)*path;
        end += sprintf(end, isalnum(c) || strchr("/-._~", c) ? "%c" : "%%%02X", c);
    }
    return json_string(text);
}

static json_t *physical_location(writer *w, const char *path, uint32_t line) {
    path = sp_path_from_here(w->digest, path);
    return json_pack("{s{so ss*} s{sI}}", "artifactLocation", "uri", uri(w, path), "uriBaseId",
                     *path == '/' ? NULL : "SRCROOT", "region", "startLine",
                     (json_int_t)(line ? line : 1));
}

static json_t *own_file(writer *w, const sp_digest_finding *finding, sp_finding_file file) {
    if (!finding->kept.texts[file])
        return NULL;
    return physical_location(w,
                             sp_finding_path(&w->arena, finding->folder, finding->kept.facts, file),
                             sp_finding_fault_line(finding, file));
}

static json_t *location(writer *w, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    sp_position source = sp_finding_source_from_here(&w->arena, w->digest, finding);
    json_t *physical = source.file ? physical_location(w, source.file, source.line)
                                   : own_file(w, finding, SP_FILE_BEFORE);
    json_t *logical =
        !*sp_json_member(facts, "function")
            ? NULL
            : json_pack("[{ss ss ss}]", "name", sp_facts_function(facts), "decoratedName",
                        sp_json_member(facts, "function"), "kind", "function");
    return json_pack("{so* so*}", "physicalLocation", physical, "logicalLocations", logical);
}

static json_t *related_locations(writer *w, const sp_digest_finding *finding) {
    json_t *list = json_array();
    for (sp_finding_file file = SP_FILE_BEFORE; file <= SP_FILE_AFTER; file++) {
        json_t *physical = own_file(w, finding, file);
        const char *words = file == SP_FILE_BEFORE ? "before the pass" : "after the pass";
        if (physical)
            json_array_append_new(list, json_pack("{si so so}", "id", (int)file, "physicalLocation",
                                                  physical, "message", message(w, words)));
    }
    return list;
}

// A campaign names a finding by its cause. The name of any other changes when its lines move. The
// last has the harm, so that dismissing a tolerated finding does not dismiss a worse one.
static json_t *fingerprints(writer *w, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    const char *name = sp_json_member(facts, "name");
    const char *lasting = sp_facts_are_generated(facts)
                              ? name
                              : sp_format(&w->arena, "%s %s %s", sp_json_member(facts, "kind"),
                                          sp_facts_pass(facts), sp_json_member(facts, "function"));
    const char *with_harm = sp_format(&w->arena, "%s %s", lasting, sp_harm_name(finding->harm));
    // GitHub's code scanning reads only this one, in the form HASH:OCCURRENCE.
    const char *for_github =
        sp_format(&w->arena, "%016" PRIx64 ":1", sp_hash_bytes(with_harm, strlen(with_harm)));
    return json_pack("{ss ss ss ss}", "storeproofFinding/v1", name, "storeproofFinding/v2", lasting,
                     "storeproofFinding/v3", with_harm, "primaryLocationLineHash", for_github);
}

static const char *level_of(const sp_digest_finding *finding) {
    return finding->fails ? "error" : finding->harm == SP_HARM_TOLERATED ? "note" : "warning";
}

static json_t *result(writer *w, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    const char *command = sp_finding_command(&w->arena, finding);
    const char *text = sp_facts_headline(&w->arena, facts);
    if (command)
        text = sp_format(&w->arena, "%s\nReplay: %s", text, command);
    json_t *properties = json_pack("{ss sO* so* so}", "pass", sp_facts_pass(facts), "function",
                                   json_object_get(facts, "function"), "replay",
                                   command ? sp_json_text(command) : NULL, "details",
                                   sp_json_text(sp_finding_details(&w->arena, finding)));
    json_object_update_new(properties, sp_facts_harm_json(facts));
    return json_pack("{ss ss so s[o] so so so}", "ruleId", sp_json_member(facts, "kind"), "level",
                     level_of(finding), "message", message(w, text), "locations",
                     location(w, finding), "relatedLocations", related_locations(w, finding),
                     "partialFingerprints", fingerprints(w, finding), "properties", properties);
}

static json_t *driver(writer *w) {
    json_t *list = json_array();
    for (size_t i = 0; i < SP_COUNT_OF(rules); i++)
        json_array_append_new(
            list, json_pack("{ss ss so so so s{ss}}", "id", rules[i].id, "name", rules[i].name,
                            "shortDescription", message(w, rules[i].meaning), "fullDescription",
                            message(w, rules[i].meaning), "help",
                            message(w, "Run the command in the result's message to see the fault."),
                            "defaultConfiguration", "level", "error"));
    return json_pack("{ss ss so}", "name", "storeproof", "version", SP_VERSION, "rules", list);
}

static json_t *invocation(writer *w, const sp_digest *digest) {
    json_t *notes = json_array();
    for (uint32_t i = 0; i < digest->damaged.count; i++)
        json_array_append_new(notes, json_pack("{ss so}", "level", "error", "message",
                                               message(w, digest->damaged.at[i])));
    return json_pack("{sb so}", "executionSuccessful", !digest->damaged.count,
                     "toolExecutionNotifications", notes);
}

void sp_write_sarif(FILE *out, const sp_digest *digest) {
    writer w = {.digest = digest};
    json_t *results = json_array();
    for (uint32_t i = 0; i < digest->findings.count; i++)
        json_array_append_new(results, result(&w, &digest->findings.at[i]));
    json_t *run = json_pack("{s{so} s[o] s{s{so}} so so}", "tool", "driver", driver(&w),
                            "invocations", invocation(&w, digest), "originalUriBaseIds", "SRCROOT",
                            "uri", uri(&w, digest->here), "results", results, "properties",
                            sp_digest_totals(digest));
    json_t *log = json_pack("{ss ss s[o]}", "$schema",
                            "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                            "sarif-schema-2.1.0.json",
                            "version", "2.1.0", "runs", run);
    json_dumpf(log, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(log);
    sp_arena_free(&w.arena);
}
