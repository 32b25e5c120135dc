#include "results/record.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "results/counterexample.h"

void sp_record_set(json_t *record, const char *key, const char *text) {
    if (text && *text)
        json_object_set_new(record, key, sp_json_text(text));
}

json_t *sp_record_new(const char *function, const char *pass, const char *rule) {
    json_t *record =
        json_pack("{so ss sb sf s{}}", "function", sp_json_text(function), "verdict",
                  sp_verdict_name(SP_UNKNOWN), "changed", true, "seconds", 0.0, "private");
    sp_record_set(record, "pass", pass);
    sp_record_set(record, "rule", rule);
    return record;
}

void sp_record_set_private(json_t *record, const char *key, const char *text) {
    sp_record_set(json_object_get(record, "private"), key, text);
}

void sp_record_set_position(json_t *record, sp_position position) {
    if (!position.file || !position.line)
        return;
    sp_record_set(record, "file", position.file);
    json_object_set_new(record, "line", json_integer(position.line));
}

json_t *sp_record_stored(json_t *record) {
    json_t *private = json_object_get(record, "private");
    if (!json_object_get(private, "stored"))
        json_object_set_new(private, "stored", json_object());
    return json_object_get(private, "stored");
}

void sp_record_set_counterexample(json_t *record, json_t *counterexample, const char *text) {
    sp_record_set(record, "harm", sp_harm_name(sp_record_harm(counterexample)));
    sp_record_set(record, "looseness", sp_json_member(counterexample, "looseness"));
    json_object_set(record, "counterexample", counterexample);
    sp_record_set_private(record, "text", text);
}

void sp_record_set_result(json_t *record, const sp_result *result) {
    sp_record_set(record, "verdict", sp_verdict_name(result->verdict));
    json_object_set_new(record, "changed", json_boolean(result->changed));
    json_object_set_new(record, "seconds", json_real(result->seconds));
    json_object_set_new(record, "queries", json_integer(result->queries));
    sp_record_set(record, "reason", result->reason);
    if (result->reversed)
        json_object_set_new(record, "reversed", json_true());
    if (result->otherwise_proved && result->verdict != SP_PROVED)
        sp_record_set(record, "otherwise", sp_verdict_name(SP_PROVED));
    if (!result->counterexample || json_object_get(record, "counterexample"))
        return;
    json_t *counterexample = sp_counterexample_json(result->counterexample);
    char *text = sp_counterexample_text(result->counterexample);
    sp_record_set_counterexample(record, counterexample, text);
    json_decref(counterexample);
    free(text);
}

sp_verdict sp_record_verdict(const json_t *record) {
    sp_verdict verdict = SP_PROVED;
    while (verdict != SP_UNKNOWN &&
           strcmp(sp_verdict_name(verdict), sp_json_member(record, "verdict")) != 0)
        verdict--;
    return verdict;
}

sp_harm sp_record_harm(const json_t *record) {
    sp_harm harm = SP_HARM_VALUE;
    sp_harm_named(sp_json_member(record, "harm"), &harm);
    return harm;
}

bool sp_record_is_finding(const json_t *record) {
    return (json_object_get(record, "kind") || sp_record_verdict(record) == SP_REFUTED) &&
           !json_object_get(record, "known") && !json_object_get(record, "inherited");
}

bool sp_record_fails(const json_t *record, sp_harms fail_on) {
    return sp_record_is_finding(record) &&
           (json_object_get(record, "kind") || sp_harms_have(fail_on, sp_record_harm(record)));
}

bool sp_record_is_proof(const json_t *record, sp_harms fail_on) {
    return sp_record_verdict(record) == SP_PROVED ||
           (json_object_get(record, "otherwise") && !sp_harms_have(fail_on, SP_HARM_TOLERATED));
}
