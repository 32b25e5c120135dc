// Ranks a difference, by trying its input on ever stricter terms. The first to show one name the
// harm, so a lesser difference cannot hide a worse one that comes later in the run.
//
//   value      no other thread runs, and after may break its promises and give poison
//   undefined  no other thread runs
//   race       other threads run
//   tolerated  the compiler's loosenesses, which the three above grant, are not granted
#include "verify/concrete/runner.h"

sp_terms sp_terms_for(const sp_runner *runner, sp_harm harm) {
    const sp_module *module = runner->plans[SP_AFTER].func->module;
    sp_loosenesses known = module->loosenesses;
    // What rests on a choice that after is free to make is no wrong value, granted or not.
    if (harm == SP_HARM_VALUE)
        known |= 1U << SP_LOOSE_UNDEF_USED_TWICE | 1U << SP_LOOSE_NAN_BITS;
    return (sp_terms){.values_only = harm == SP_HARM_VALUE,
                      .alone = harm < SP_HARM_RACE,
                      .granted = (harm == SP_HARM_TOLERATED ? 0 : known) |
                                 sp_properties_of(module)->inherent};
}

static bool differs_granting(sp_runner *runner, sp_attempt trial, sp_loosenesses granted) {
    trial.terms.granted = granted;
    return sp_run_both(runner, &trial);
}

// The first that is enough alone, or else the last that the others cannot do without.
static sp_looseness name_looseness(sp_runner *runner, sp_attempt trial, sp_loosenesses known) {
    for (sp_looseness each = 0; each < SP_LOOSENESSES; each++)
        if (sp_grants(known, each) && !differs_granting(runner, trial, 1U << each))
            return each;
    sp_looseness last = SP_LOOSENESSES - 1;
    while (last &&
           !(sp_grants(known, last) && differs_granting(runner, trial, known & ((1U << last) - 1))))
        last--;
    return last;
}

static bool is_tolerated(sp_runner *runner, sp_attempt trial) {
    sp_loosenesses known = runner->plans[SP_AFTER].func->module->loosenesses;
    trial.terms = (sp_terms){.alone = true};
    if (!known)
        return false;
    if (!sp_run_both(runner, &trial)) {
        trial.terms.alone = false;
        if (!sp_run_both(runner, &trial))
            return false;
    }
    runner->looseness = name_looseness(runner, trial, known);
    return sp_run_both(runner, &trial);
}

bool sp_rank(sp_runner *runner, sp_attempt trial, sp_harm least) {
    trial.trail = NULL;
    runner->looseness = 0;
    for (runner->harm = SP_HARM_VALUE; runner->harm <= least; runner->harm++) {
        trial.terms = sp_terms_for(runner, runner->harm);
        if (runner->harm == SP_HARM_TOLERATED ? is_tolerated(runner, trial)
                                              : sp_run_both(runner, &trial))
            return true;
    }
    return false;
}
