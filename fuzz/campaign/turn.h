// The stretch of a campaign in which one lineup of its target is in use.
#ifndef SP_FUZZ_CAMPAIGN_TURN_H
#define SP_FUZZ_CAMPAIGN_TURN_H

#include "fuzz/triage/context.h"

// It must stay where it is until its end.
typedef struct sp_turn {
    sp_context *ctx; // to use: the campaign's, where the lineup is the target itself
    sp_lineup lineup;
    sp_context *base, own;
} sp_turn;

// For a target without lineups, every number gives the target itself, with no aim.
void sp_turn_begin(sp_turn *turn, sp_context *base, uint64_t number);
// The same for the turn's passes but one. Fails where they do not open.
bool sp_turn_without(sp_turn *turn, sp_context *base, uint32_t pass);
void sp_turn_end(sp_turn *turn);

#endif
