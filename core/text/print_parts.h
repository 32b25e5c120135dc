// Writes the parts that lines are made of. Properties come with a space ahead of them.
#ifndef SP_CORE_TEXT_PRINT_PARTS_H
#define SP_CORE_TEXT_PRINT_PARTS_H

#include "core/text/text.h"
#include "core/text/words.h"

void sp_print_string(FILE *out, const char *text);
// In quotes where it is not a plain word.
void sp_print_name(FILE *out, const char *sigil, const char *name);
void sp_print_constant(FILE *out, const sp_value *constant);
// A pointer type is short where it is as wide as `pointer_bits`, or that is 0.
void sp_print_type_for(FILE *out, const sp_type *type, uint32_t pointer_bits);
void sp_print_properties(FILE *out, const sp_property *properties, const void *owner);
void sp_print_attrs(FILE *out, const sp_attrs *attrs);
void sp_print_global(FILE *out, const sp_global *global);

#endif
