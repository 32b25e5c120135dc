// What every proof must pass, whichever prover made it: the rewrites that the provers' model of
// programs cannot tell from right ones. docs/proofs.md lists them.
#ifndef SP_VERIFY_GATE_H
#define SP_VERIFY_GATE_H

#include "core/ir/ir.h"

typedef struct sp_veto {
    bool passes;
    char reason[200];
} sp_veto;

sp_veto sp_gate(const sp_func *before, const sp_func *after, sp_loosenesses granted);

#endif
