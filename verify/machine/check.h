// Decides whether machine code refines other machine code, or the SSA that it was lowered from.
#ifndef SP_VERIFY_MACHINE_CHECK_H
#define SP_VERIFY_MACHINE_CHECK_H

#include "verify/check.h"
#include "verify/machine/difference.h"

typedef struct sp_mach_result {
    sp_result plain;                // without a counterexample
    sp_mach_difference *difference; // for `refuted`; the caller frees it
} sp_mach_result;

// What checks share, made as it is needed. A zeroed one is ready. It is for one thread.
typedef struct sp_mach_checker {
    struct sp_solver *solver;
    sp_checker *general;
} sp_mach_checker;

void sp_mach_checker_close(sp_mach_checker *checker);

// Fails where the two differ in byte order, or in their slots.
bool sp_mach_comparable(const sp_mach_func *before, const sp_mach_func *after, sp_error *error);
// The functions must be valid and comparable. Under `quick`, the general checker is left out.
sp_mach_result sp_mach_check(sp_mach_checker *checker, const sp_mach_func *before,
                             const sp_mach_func *after, const sp_check_options *options);
// Both must be valid, and of one byte order.
sp_mach_result sp_check_lowering(sp_mach_checker *checker, const sp_func *source,
                                 const sp_mach_func *lowered, const sp_check_options *options);

#endif
