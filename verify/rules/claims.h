// The claims in *.proof, read together with the definitions that the passes run.
#ifndef SP_VERIFY_RULES_CLAIMS_H
#define SP_VERIFY_RULES_CLAIMS_H

#include "core/rules/definitions.h"

typedef struct sp_claim {
    const sp_declaration *declaration;
    const char *passes; // with spaces between them
    const char *rule, *title;
    sp_expansion expansion;
} sp_claim;

typedef struct sp_claims {
    sp_definitions definitions;
    SP_VEC(sp_claim) all;
} sp_claims;

// Fills a zeroed struct, which must not move. Free it after an error too.
bool sp_claims_read(sp_claims *claims, sp_error *error);
void sp_claims_free(sp_claims *claims);

// The claim, as if the passes' condition lacked the clause with this label.
sp_claim sp_claim_without(sp_claims *claims, const sp_claim *claim, const sp_lexeme *label);
bool sp_claim_needs(const sp_claim *claim, const sp_lexeme *label);
bool sp_claim_uses(const sp_claim *claim, const char *definition);
// The claim's first clause with this label, or NULL.
const sp_expr *sp_claim_clause(const sp_claim *claim, const char *label);
// Whether a list with spaces between its words has this one.
bool sp_lists(const char *list, const char *word);

#endif
