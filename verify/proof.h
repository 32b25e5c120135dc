// A proof that tgt refines src, out of as many of the kernel's as that takes.
#ifndef SP_VERIFY_PROOF_H
#define SP_VERIFY_PROOF_H

#include "verify/search/search.h"

// The functions must be valid and comparable, and have no derived op.
sp_proof sp_find_proof(sp_solver *solver, const sp_func *src, const sp_func *tgt,
                       const sp_proof_options *options);

#endif
