// What the library's files share. The public functions and ops are the IR's own, under other names.
#ifndef SP_LIBRARY_INNER_H
#define SP_LIBRARY_INNER_H

#include "bridge/input/program.h"
#include "fuzz/generate/generate.h"
#include "library/storeproof.h"
#include "verify/check.h"

struct storeproof_module {
    sp_program *program;
    sp_module *ir; // the program's
};

struct storeproof_checker {
    sp_checker *checker;
    sp_check_options options;
    sp_loosenesses granted;
    sp_harms fail_on;
};

// module.c
extern const sp_gen_settings sp_public_generator;
// It returns NULL, for `return sp_give_error(...)`.
void *sp_give_error(storeproof_error *given, const sp_error *error);
storeproof_module *sp_module_from_stream(const char *name, FILE *in, storeproof_error *error);

// pass.c: a clone that the pass has changed, which the caller frees; NULL where it is not valid.
sp_func *sp_apply_pass(storeproof_pass pass, const sp_func *func, sp_error *error);

// check.c
// Frees what `outcome` holds.
storeproof_result *sp_public_result(sp_result *outcome, const sp_func *before,
                                    const sp_func *after);
storeproof_result *sp_invalid_result(const sp_func *before, const char *cause);

#endif
