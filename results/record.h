// The result of one check: the JSON object that --json prints. A member "private" is not printed.
// It has the counterexample's "text", the "before" and "after" of a finding, and in "stored" the
// members that only the folder's copy gets.
#ifndef SP_RESULTS_RECORD_H
#define SP_RESULTS_RECORD_H

#include <jansson.h>

#include "core/ir/harm.h"
#include "verify/check.h"

// The function of a record that is about no single one.
#define SP_WHOLE_UNIT "*"

// An `unknown` with no reason yet. `pass` and `rule` may be NULL.
json_t *sp_record_new(const char *function, const char *pass, const char *rule);
// These two do nothing with NULL or an empty text.
void sp_record_set(json_t *record, const char *key, const char *text);
void sp_record_set_private(json_t *record, const char *key, const char *text);
void sp_record_set_result(json_t *record, const sp_result *result);
// With its harm. sp_record_set_result does this where the counterexample is of our IR.
void sp_record_set_counterexample(json_t *record, json_t *counterexample, const char *text);
void sp_record_set_position(json_t *record, sp_position position);
// The members that the record has in DIR/records alone, to add to.
json_t *sp_record_stored(json_t *record);

sp_verdict sp_record_verdict(const json_t *record);
// Of a record or its counterexample. One that does not say has the worst.
sp_harm sp_record_harm(const json_t *record);
// A refutation or a failure of the target, and neither known nor inherited.
bool sp_record_is_finding(const json_t *record);
// A finding, but for a refutation with another harm than these.
bool sp_record_fails(const json_t *record, sp_harms fail_on);
// Outright, or with the known loosenesses where they fail nothing.
bool sp_record_is_proof(const json_t *record, sp_harms fail_on);

#endif
