// Tells quickly whether a target left a function as it was.
#ifndef SP_FUZZ_CAMPAIGN_LIKENESS_H
#define SP_FUZZ_CAMPAIGN_LIKENESS_H

#include "core/ir/ir.h"

// The same ops in the same order, whatever their names and positions. The functions may be of
// different modules. It decides what is worth checking, and no proof rests on it.
bool sp_look_alike(const sp_func *a, const sp_func *b);

#endif
