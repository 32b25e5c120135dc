// Looks for a proof that tgt refines src. Nothing here is trusted: the kernel checks each move, so
// a poor guess costs the proof and nothing else.
#ifndef SP_VERIFY_SEARCH_SEARCH_H
#define SP_VERIFY_SEARCH_SEARCH_H

#include "core/ir/ir.h"
#include "verify/smt/scripts.h"
#include "verify/smt/solver.h"

typedef struct sp_proof_options {
    double deadline; // of sp_cpu_now
    bool no_cache;
    bool thorough; // try the slow ways, and skip the quick one
    bool unrolled; // src's loops end soon, so only follow each path to its end
    sp_loosenesses granted;
    sp_scripts *scripts; // may be NULL
    // For tests of the kernel: seeds the wrong moves that the search then makes. 0 for none.
    uint64_t mischief;
    bool no_solver; // what does not fold is not shown, which is far quicker
} sp_proof_options;

typedef struct sp_proof {
    bool proved;        // only the kernel sets it
    bool meets_padding; // likewise: tgt may lose some, so this proof is one of two
    bool may_try_harder;
    const char *tactic; // the last that was tried, for tests
    char reason[256];
} sp_proof;

// For sp_find_proof. With `loses_padding`, each struct's copy leaves poison in its padding.
sp_proof sp_try_tactics(sp_solver *solver, const sp_func *src, const sp_func *tgt,
                        const sp_proof_options *options, bool loses_padding);

#endif
