// Sorts failures by what can be told of them at once.
#include "fuzz/campaign/symptom.h"

#include <string.h>

#include "results/cause.h"
#include "results/family.h"

static uint64_t mix_text(uint64_t hash, const char *text) {
    return text ? sp_hash_mix(hash, sp_hash_bytes(text, strlen(text))) : hash;
}

static uint64_t hash_of(const sp_trial *trial, const sp_fault *fault) {
    const sp_counterexample *found = fault->counterexample;
    if (!found)
        return mix_text(fault->kind, sp_cause_of_message(trial->message).text);
    uint64_t hash = sp_hash_mix(fault->kind, found->harm);
    if (found->harm == SP_HARM_TOLERATED)
        return sp_hash_mix(hash, found->looseness);
    hash = mix_text(sp_hash_mix(hash, found->kind), fault->rule);
    hash = mix_text(hash, sp_lost_event(fault->before, fault->after, found));
    const char *op = found->fault.op; // without a callee's name, which varies
    return op ? sp_hash_mix(hash, sp_hash_bytes(op, strcspn(op, "@"))) : hash;
}

uint64_t sp_symptom_hash(const sp_trial *trial, const sp_fault *fault, const char *pass) {
    return mix_text(hash_of(trial, fault), pass);
}

// Once the table is full, a new symptom takes the place of an old one.
sp_symptom *sp_symptom_of(sp_symptoms *symptoms, uint64_t hash) {
    sp_symptom *row = symptoms->at, *last = row + SP_SYMPTOM_SLOTS - 1;
    hash |= 1;
    while (row < last && row->hash && row->hash != hash)
        row++;
    if (row->hash != hash)
        *row = (sp_symptom){.hash = hash};
    return row;
}

bool sp_could_be_repeat(const sp_symptom *symptom, uint32_t needs) {
    for (uint32_t i = 0; i < symptom->needs_count; i++)
        if (!(symptom->needs[i] & ~needs))
            return true;
    return symptom->needs_count == SP_SYMPTOM_CAUSES;
}

void sp_symptom_note(sp_symptom *symptom, uint32_t needs, uint64_t microseconds) {
    symptom->microseconds += microseconds;
    if (!sp_could_be_repeat(symptom, needs))
        symptom->needs[symptom->needs_count++] = needs;
}

// It may go on for as long as capping all at its level would keep within the share.
bool sp_symptom_has_time(const sp_symptoms *symptoms, const sp_symptom *symptom, uint64_t share) {
    uint64_t capped = 0;
    for (int i = 0; i < SP_SYMPTOM_SLOTS; i++)
        capped += symptoms->at[i].microseconds < symptom->microseconds
                      ? symptoms->at[i].microseconds
                      : symptom->microseconds;
    return capped <= share;
}
