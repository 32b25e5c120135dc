// Values that may be poison or uninitialised, and the pure ops on them.
#ifndef SP_VERIFY_EXACT_VALUES_H
#define SP_VERIFY_EXACT_VALUES_H

#include "verify/symbolic/symbolic.h"

// values.c
// The unknown function `name` of the arguments, or with none a new unknown. It may be poison.
sp_sym_lane sp_x_unknown_lane(sp_symbolic *s, const char *name, const sp_type *type,
                              bool may_be_undef, uint32_t count, const sp_term *args);
sp_sym_lane *sp_x_unknown(sp_symbolic *s, const char *name, const sp_type *type, bool may_be_undef,
                          uint32_t count, const sp_term *args);
sp_sym_byte sp_x_unknown_byte(sp_symbolic *s, const char *name, sp_term object, sp_term address);
sp_sym_lane sp_x_choose(sp_symbolic *s, sp_term condition, sp_sym_lane then, sp_sym_lane otherwise);
sp_sym_value sp_x_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                               sp_sym_value then, sp_sym_value otherwise);
// Poison, or with an uninitialised bit.
sp_term sp_x_ill_defined(sp_symbolic *s, sp_sym_lane lane);
// Poison where `nonnull`, `align` or `range` is broken.
sp_sym_value sp_x_with_attrs(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                             const sp_attrs *attrs);
// Whether the value, with its attributes applied, breaks their promise that it is well defined.
sp_term sp_x_breaks_noundef(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                            const sp_attrs *attrs);

// pure.c
// Whether the op's result is a function of its operands that sp_x_pure knows.
bool sp_x_is_pure(const sp_value *op);
sp_sym_value sp_x_pure(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);
// Whether a pure op is undefined on these operands.
sp_term sp_x_traps(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);
sp_sym_value sp_x_freeze(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                         sp_sym_value choice);

#endif
