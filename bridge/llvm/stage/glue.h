// Functions in LLVM's IR that stand between C and a signature that C cannot spell. They pass each
// value as a scene's words, in the array SP_GLUE_WORDS.
#ifndef SP_BRIDGE_LLVM_STAGE_GLUE_H
#define SP_BRIDGE_LLVM_STAGE_GLUE_H

#include "core/base/error.h"
#include "core/ir/ir.h"

#define SP_GLUE_WORDS "storeproof_words"
enum { SP_MOST_WORDS = 1024 };

typedef struct sp_passed {
    const sp_type *type;
    const sp_attrs *attrs;
} sp_passed;

typedef struct sp_signature {
    sp_passed result;
    SP_VEC(sp_passed) params;
    const char *convention; // such as "cc8"; NULL for C's
    const char *obstacle;   // why not even the glue can pass its values, or NULL
} sp_signature;

sp_signature sp_signature_of_func(sp_arena *arena, const sp_func *func);
sp_signature sp_signature_of_call(sp_arena *arena, const sp_value *call);
bool sp_signatures_agree(const sp_signature *a, const sp_signature *b);
// Whether it is passed as C passes a pointer, or an integer of at most 64 bits.
bool sp_is_plain_word(sp_passed passed);
bool sp_is_sign_extended(sp_passed passed);

// These add a function of that name to `glue`, a module that is made for them.
// `void name(ptr function)` calls the function on the words, and leaves its result there.
void sp_glue_entry(sp_module *glue, const char *name, const sp_signature *signature);
// A callee, which leaves its arguments there, calls `void handler(i64 number)`, and returns what
// is there then.
void sp_glue_callee(sp_module *glue, const char *name, const sp_signature *signature,
                    const char *handler, uint32_t number);
// `ptr name()` gives the address of a global. With a size, the glue defines that as a variable.
void sp_glue_address(sp_module *glue, const char *name, const sp_global *global, uint64_t size);
// It names no data layout, so it can be appended to another module's text. NULL on an error.
const char *sp_glue_text(sp_arena *arena, const sp_module *glue, sp_error *error);

#endif
