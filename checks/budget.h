// Shares out a build's time among its rationed units, in two rounds: a quick look at each, and a
// closer one at those that stay open.
#ifndef SP_CHECKS_BUDGET_H
#define SP_CHECKS_BUDGET_H

#include "checks/checks.h"

typedef struct sp_budget_item {
    const sp_unit *unit;
    double share;   // of what is left at its turn; zero where it has no part in that
    json_t *record; // the best so far
} sp_budget_item;

typedef struct sp_budget {
    SP_VEC(sp_budget_item *) round;
    uint32_t heard; // of the round's records
    bool closer;
    double seconds, least; // what all of our processes may take in all, and a round in any case
    double left;           // a worker counts down its own copy
} sp_budget;

// Once `round` has the items. With no seconds, none gets a share. With any, each must be one step.
void sp_budget_begin(sp_budget *budget, double seconds);
// Cuts the limits down to the item's share.
void sp_budget_limit(const sp_budget *budget, const sp_budget_item *item, sp_check_options *limits);
// Takes the next record of the round. Returns whether there is time for more.
bool sp_budget_hold(sp_budget *budget, json_t *record);
// Makes the second round. Returns false where there is none.
bool sp_budget_look_closer(sp_budget *budget, sp_harms fail_on);

#endif
