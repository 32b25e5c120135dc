// What the mutator takes from the generator.
#ifndef SP_FUZZ_GENERATE_GROW_H
#define SP_FUZZ_GENERATE_GROW_H

#include "fuzz/generate/builder.h"

sp_features sp_allowed_features(const sp_module *module, const sp_gen_settings *settings);
// Draws the features, and leaves the function and the place for the caller to set.
void sp_gen_begin(sp_gen *g, sp_module *module, const sp_gen_settings *settings,
                  sp_choices *choices);

#endif
