// Turns the expressions of one claim into solver terms.
#ifndef SP_VERIFY_RULES_ENCODE_H
#define SP_VERIFY_RULES_ENCODE_H

#include "verify/rules/claims.h"
#include "verify/smt/term.h"

#define SP_ANY_OP SP_OP_COUNT

typedef struct sp_encoded_input {
    const char *name;
    sp_term term;
} sp_encoded_input;

typedef struct sp_encoded_use {
    const char *name; // of an unknown function
    sp_term args[SP_MAX_PARAMS], result;
} sp_encoded_use;

// Zero it but for the first two fields.
typedef struct sp_encoder {
    bool integers; // words are integers, and otherwise bit-vectors
    bool widest;   // only the machine with the widest pointers, where no offset needs a remainder
    bool loose;    // an operation became a free integer, so only `unsat` can be believed
    sp_terms terms;
    sp_map by_node, by_name;
    SP_VEC(sp_encoded_input) inputs; // as they were met
    SP_VEC(sp_encoded_use) uses;
    SP_VEC(sp_term) bounds;   // that make each integer a word
    const char *gap;          // a table that has no row for the op, or NULL
    sp_term premise, failure; // `given`; and `given` with a `show` that does not hold
} sp_encoder;

// Unless `op` is SP_ANY_OP, it is the value of the claim's `each`. The machine is any whose
// pointers have one of SP_PROVED_WIDTHS.
void sp_encode_claim(sp_encoder *encoder, const sp_claim *claim, sp_op op);
void sp_encoder_free(sp_encoder *encoder);
// A truth value for a flag, and otherwise a word.
sp_term sp_encode(sp_encoder *encoder, const sp_expr *expr);
sp_term sp_encode_between(sp_encoder *e, sp_term a, int64_t low, int64_t high);

#endif
