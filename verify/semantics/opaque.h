// What opaque.c and floats.c share. An opaque op is known by its text: a name, flags and types.
#ifndef SP_VERIFY_SEMANTICS_OPAQUE_H
#define SP_VERIFY_SEMANTICS_OPAQUE_H

#include "verify/semantics/semantics.h"

// A list has a space around every word.
bool sp_e_is_listed(const char *word, size_t length, const char *list);
// Whether the result may differ on equal operands: by the sign of a zero, by a fast-math flag, or
// in the bits of a NaN ("Behavior of Floating-Point NaN values").
bool sp_e_makes_choice(const context *c, const char *name, const sp_type *type);
// Only where an operand `varies` may the result.
lane *sp_e_unknown_result(step *s, sp_term token, const sp_type *type, sp_term varies);
// NULL unless the op is arithmetic that works on each lane by itself.
value sp_e_lane_by_lane(step *s, const value *args);

#endif
