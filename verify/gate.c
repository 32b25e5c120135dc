#include "verify/gate.h"

#include <stdio.h>

#include "verify/repeats.h"

sp_veto sp_gate(const sp_func *before, const sp_func *after, sp_loosenesses granted) {
    (void)granted;
    const char *repeated = sp_repeated_choice(before, after);
    sp_veto veto = {.passes = !repeated};
    if (repeated)
        snprintf(veto.reason, sizeof veto.reason,
                 "after computes `%.100s` more often, and its result may differ each time",
                 repeated);
    return veto;
}
