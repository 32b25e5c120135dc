// Verdicts by pass, and the reasons for the undecided ones. A tally holds no pointers, so it can
// lie in memory that a worker shares with its supervisor.
#ifndef SP_RESULTS_TALLY_H
#define SP_RESULTS_TALLY_H

#include <jansson.h>

#include "verify/check.h"

// Besides the verdicts: run on concrete inputs, and not given to the solver.
enum { SP_ONLY_TESTED = SP_VERDICTS, SP_OUTCOMES };
enum { SP_TALLY_ROWS = 64, SP_TALLY_TEXT = 256 };

// A zeroed one is empty. Once it is full, its last rows stand for all the rest.
typedef struct sp_tally {
    struct sp_tally_pass {
        char name[SP_TALLY_TEXT];
        uint64_t outcomes[SP_OUTCOMES];
    } passes[SP_TALLY_ROWS];
    struct sp_tally_reason {
        char example[SP_TALLY_TEXT]; // the first of those that differ only in names and numbers
        uint64_t key, count;
    } reasons[SP_TALLY_ROWS];
} sp_tally;

// A verdict's name, or "tested".
const char *sp_outcome_name(uint32_t outcome);
// The pass's counts, by outcome.
uint64_t *sp_tally_pass(sp_tally *tally, const char *pass);
void sp_tally_reason(sp_tally *tally, const char *reason, uint64_t count);
// Counts the outcome, and the reason if it is bounded or unknown. A NULL tally is ignored.
void sp_tally_note(sp_tally *tally, const char *pass, uint32_t outcome, const char *reason);

// Sets the members "passes" and "reasons" of `object`.
void sp_tally_to_json(const sp_tally *tally, json_t *object);
void sp_tally_add_json(sp_tally *tally, const json_t *object);
void sp_tally_add(sp_tally *tally, const sp_tally *more);

#endif
