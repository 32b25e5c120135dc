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

typedef struct sp_encoder {
    sp_terms terms;
    sp_map by_node, by_name;
    SP_VEC(sp_encoded_input) inputs; // as they were met
    const char *gap;                 // a table that has no row for the op, or NULL
    sp_term premise, failure;        // `given`; and `given` with a `show` that does not hold
} sp_encoder;

// Fills a zeroed encoder. Unless `op` is SP_ANY_OP, it is the value of the claim's `each`.
void sp_encode_claim(sp_encoder *encoder, const sp_claims *claims, const sp_claim *claim, sp_op op);
void sp_encoder_free(sp_encoder *encoder);
// A truth value for a flag, and otherwise 64 bits.
sp_term sp_encode(sp_encoder *encoder, const sp_expr *expr);
sp_term sp_encode_word(sp_encoder *encoder, const sp_expr *expr);

#endif
