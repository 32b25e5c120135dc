// Some mistakes can be set off, and seen, in many unlike ways. Findings that show the same one of
// them share a folder, whatever else their reduced inputs hold.
#ifndef SP_RESULTS_FAMILY_H
#define SP_RESULTS_FAMILY_H

#include "verify/concrete/counterexample.h"

// The mistake in a few words, or NULL where the reduced pair shows none of those known.
const char *sp_family_of_rewrite(const sp_func *before, const sp_func *after,
                                 const sp_counterexample *counterexample);

// The family, where the difference is a volatile or atomic access that is gone; else NULL. Unlike
// the others it shows in a pair that is not reduced.
const char *sp_lost_event(const sp_func *before, const sp_func *after,
                          const sp_counterexample *counterexample);

// A store, a fill or a copy.
bool sp_is_write(const sp_value *value);
bool sp_is_undef_turned_poison(const sp_counterexample *found);
bool sp_has_unwinding_call(const sp_counterexample *counterexample);

#endif
