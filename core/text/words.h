// The text form's vocabulary. The parser and the printer read the same tables, so that what one
// writes the other reads.
#ifndef SP_CORE_TEXT_WORDS_H
#define SP_CORE_TEXT_WORDS_H

#include "core/ir/ir.h"

typedef enum sp_property_kind {
    SP_PROPERTY_FLAG,   // `name` sets `bits` in a uint32_t
    SP_PROPERTY_CHOICE, // `name` makes an enum equal to `bits`
    SP_PROPERTY_U32,    // name=12
    SP_PROPERTY_U64,
    SP_PROPERTY_TEXT, // name="text"
} sp_property_kind;

// A field of a struct, which is left out of the text where it is zero.
typedef struct sp_property {
    const char *name;
    sp_property_kind kind;
    size_t offset;
    uint32_t bits;
} sp_property;

// Each list ends with a NULL name.
extern const sp_property sp_value_properties[], sp_attrs_properties[], sp_effects_properties[],
    sp_global_properties[], sp_func_properties[];
extern const char *const sp_predicate_names[], *const sp_overflow_names[],
                                                   *const sp_ordering_names[];

// The word for the `aux` of a cmp, an overflows or a cmpxchg.
const char *sp_aux_name(const sp_value *value);
// The key under which the op's `aux` is a number, or NULL.
const char *sp_aux_key(sp_op op);
// The type that a literal has as this operand if it states none, or NULL where it must state one.
// `first` is the type of operand 0, if known.
const sp_type *sp_implied_type(sp_module *module, const sp_value *user, uint32_t operand,
                               const sp_type *first);

// A phi's operands are written in the order of their blocks, which these keys give.
void sp_sort_keys(uint64_t *keys, uint32_t count);

static inline bool sp_is_word_char(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.';
}

#endif
