// Formulas over booleans and bit-vectors, with SMT-LIB's meaning. Terms are hash-consed, so equal
// terms are one pointer, and the constructors fold what is constant. Nothing here calls the solver.
#ifndef SP_VERIFY_SMT_TERM_H
#define SP_VERIFY_SMT_TERM_H

#include <stdbool.h>

#include "core/base/bits.h"
#include "core/base/map.h"

typedef enum sp_term_kind {
    SP_T_CONST,
    SP_T_VAR,
    SP_T_APPLY, // an uninterpreted function
    SP_T_NOT,   // this and the next three take booleans or bit-vectors
    SP_T_AND,
    SP_T_OR,
    SP_T_XOR,
    SP_T_ITE,
    SP_T_EQ,
    SP_T_ULT,
    SP_T_SLT,
    SP_T_ADD,
    SP_T_SUB,
    SP_T_MUL,
    SP_T_UDIV,
    SP_T_SDIV,
    SP_T_UREM,
    SP_T_SREM,
    SP_T_SHL,
    SP_T_LSHR,
    SP_T_ASHR,
    SP_T_CONCAT,
    SP_T_EXTRACT,
    SP_T_SEXT,
} sp_term_kind;

enum { SP_BOOL = 0 }; // the width of a boolean
// The width of an integer without bounds. Only sp_t_var and sp_t_node make these: constants, which
// are signed, and ITE, EQ, SLT, ADD, SUB, MUL, and UDIV and UREM for SMT-LIB's div and mod.
#define SP_INTEGER UINT32_MAX

typedef const struct sp_term_node *sp_term;

struct sp_term_node {
    // A constant's bits (any above 128 are zero), an extract's lowest bit, or the number of a
    // variable or function.
    sp_u128 value;
    sp_term_kind kind;
    uint32_t width;
    uint32_t arg_count;
    uint32_t id;
    const char *name; // of a variable or function, for people
    sp_term args[];
};

// Owns terms. A zeroed one is empty.
typedef struct sp_terms {
    sp_arena arena;
    sp_term *table, truths[2];
    uint32_t *hashes; // beside the table
    uint32_t count, capacity, symbols;
    sp_map functions;
    bool lists_folds;
    SP_VEC(sp_term)
    folds; // for a second solver: that each term as it was asked for is what it gave
} sp_terms;

void sp_terms_free(sp_terms *t);

sp_term sp_t_bool(sp_terms *t, bool truth);
sp_term sp_t_const(sp_terms *t, uint32_t width, sp_u128 bits);
sp_term sp_t_ones(sp_terms *t, uint32_t width);
// A new variable on every call. The name is not copied.
sp_term sp_t_var(sp_terms *t, const char *name, uint32_t width);
// Functions of one name and one signature are the same function.
sp_term sp_t_apply(sp_terms *t, const char *name, uint32_t width, uint32_t count,
                   const sp_term *args);
#define SP_T_CALL(t, name, width, ...)                                                             \
    sp_t_apply(t, name, width, SP_COUNT_OF(((sp_term[]){__VA_ARGS__})), (sp_term[]){__VA_ARGS__})

sp_term sp_t_not(sp_terms *t, sp_term a);
sp_term sp_t_and(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_or(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_xor(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_implies(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_ite(sp_terms *t, sp_term condition, sp_term then, sp_term otherwise);
sp_term sp_t_eq(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_ne(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_ult(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_ule(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_slt(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_sle(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_is_zero(sp_terms *t, sp_term a);
sp_term sp_t_nonzero(sp_terms *t, sp_term a);
// The conjunction or disjunction of a list.
sp_term sp_t_join(sp_terms *t, sp_term_kind kind, uint32_t count, const sp_term *terms);
#define SP_T_ALL(t, ...)                                                                           \
    sp_t_join(t, SP_T_AND, SP_COUNT_OF(((sp_term[]){__VA_ARGS__})), (sp_term[]){__VA_ARGS__})
#define SP_T_ANY(t, ...)                                                                           \
    sp_t_join(t, SP_T_OR, SP_COUNT_OF(((sp_term[]){__VA_ARGS__})), (sp_term[]){__VA_ARGS__})

sp_term sp_t_add(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_sub(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_offset(sp_terms *t, sp_term a, int64_t by);
// Any kind from SP_T_ADD to SP_T_ASHR.
sp_term sp_t_arith(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b);

// `a` gives the high bits.
sp_term sp_t_concat(sp_terms *t, sp_term a, sp_term b);
sp_term sp_t_extract(sp_terms *t, sp_term a, uint32_t lowest, uint32_t width);
// To any width: a narrower one truncates.
sp_term sp_t_zext(sp_terms *t, sp_term a, uint32_t width);
sp_term sp_t_sext(sp_terms *t, sp_term a, uint32_t width);
// All ones where the condition holds, else zero.
sp_term sp_t_mask(sp_terms *t, sp_term condition, uint32_t width);

// The term of this shape, with no folding. For the constructors, and for an obligation that the
// solver should see as it stands.
sp_term sp_t_node(sp_terms *t, sp_term_kind kind, uint32_t width, sp_u128 value, uint32_t count,
                  const sp_term *args);

// For the constructors: gives `folded`, which they have made of this kind, value and operands.
sp_term sp_t_list_fold(sp_terms *t, sp_term folded, sp_term_kind kind, sp_u128 value,
                       uint32_t count, const sp_term *args);
#define SP_T_FOLDED(t, folded, kind, value, ...)                                                   \
    ((t)->lists_folds                                                                              \
         ? sp_t_list_fold(t, folded, kind, value, SP_COUNT_OF(((sp_term[]){__VA_ARGS__})),         \
                          (sp_term[]){__VA_ARGS__})                                                \
         : (folded))
#define SP_T_BINARY(name, fold, kind)                                                              \
    sp_term name(sp_terms *t, sp_term a, sp_term b) {                                              \
        return SP_T_FOLDED(t, fold(t, a, b), kind, 0, a, b);                                       \
    }

static inline bool sp_t_is_const(sp_term a) {
    return a->kind == SP_T_CONST;
}

// Also of a bit-vector that is the constant zero.
static inline bool sp_t_is_false(sp_term a) {
    return a->kind == SP_T_CONST && !a->value;
}

static inline bool sp_t_is_true(sp_term a) {
    return a->kind == SP_T_CONST && a->width <= SP_WORD_BITS &&
           a->value == sp_low_bits(a->width ? a->width : 1);
}

#endif
