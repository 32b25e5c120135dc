// The C library's string functions, where a constant string or length bounds their work. A call of
// src's that tgt has folded away is run as the loads and stores that C describes.
#include <string.h>

#include "verify/semantics/semantics.h"

enum { LONGEST = 256, LONGEST_COMPARED = 32, BYTE = 8 };

typedef struct call {
    step *s;
    const value *args;
    const sp_type *character;
    sp_term *poison; // of the result, where the function may compare all at once; else NULL
} call;

// A function of strings branches on each character.
static sp_term character_at(const call *it, uint32_t operand, uint64_t index, sp_term guard) {
    step *s = it->s;
    lane pointer = *it->args[operand];
    pointer.bits = sp_t_offset(s->t, pointer.bits, (int64_t)(index * it->character->size));
    lane found =
        *sp_e_load(s, pointer, it->character, 1, it->poison ? sp_t_bool(s->t, true) : guard);
    sp_term ill_defined = sp_t_and(s->t, guard, sp_e_ill_defined(s->c, found));
    if (it->poison)
        *it->poison = SP_T_ANY(s->t, *it->poison, found.poison, ill_defined);
    else
        sp_c_require(s, sp_t_not(s->t, ill_defined));
    return found.bits;
}

// NULL unless the string is a constant.
static sp_term length_of(const call *it, uint32_t operand) {
    for (uint64_t length = 0; length < LONGEST; length++) {
        sp_term found = character_at(it, operand, length, sp_t_bool(it->s->t, true));
        if (!sp_t_is_const(found) || !found->value)
            return sp_t_is_const(found) ? sp_e_word(it->s->c, length) : NULL;
    }
    return NULL;
}

// Only the result's sign is fixed, so src may give the first difference. `memcmp` may read all.
static sp_term compare(const call *it, uint64_t index, sp_u128 most, bool is_text, sp_term guard) {
    sp_terms *t = it->s->t;
    uint32_t width = it->s->op->type->bits;
    if (index == most || sp_t_is_false(guard) || index == LONGEST_COMPARED)
        return index == most || sp_t_is_false(guard) ? sp_t_const(t, width, 0) : NULL;
    sp_term a = character_at(it, 1, index, guard), b = character_at(it, 2, index, guard),
            same = sp_t_eq(t, a, b), ends = sp_t_is_zero(t, sp_t_is_const(a) ? a : b);
    sp_term rest = compare(it, index + 1, most, is_text,
                           SP_T_ALL(t, guard, same, is_text ? sp_t_not(t, ends) : same));
    if (rest && is_text)
        rest = sp_t_ite(t, ends, sp_t_const(t, width, 0), rest);
    return rest ? sp_t_ite(t, same, rest,
                           sp_t_sub(t, sp_t_zext(t, a, width), sp_t_zext(t, b, width)))
                : NULL;
}

static value copy(const call *it, bool gives_end) {
    step *s = it->s;
    sp_term length = length_of(it, 2), whole = length ? sp_t_offset(s->t, length, 1) : NULL;
    if (!whole)
        return NULL;
    sp_c_copy(s, sp_e_access(s, *it->args[1], whole, 1, (claim){.right = MAY_WRITE}),
              sp_e_access(s, *it->args[2], whole, 1, (claim){.right = MAY_READ}), NULL, NULL);
    lane *result = sp_memdup(s->c->arena, it->args[1], sizeof *result);
    result->bits = gives_end ? sp_t_add(s->t, result->bits, length) : result->bits;
    result->bytes = NULL;
    return result;
}

// A prototype has a letter for the result and for each operand: `p` for a pointer, else `i`.
static bool is(const sp_value *op, const char *name, const char *prototype) {
    bool fits = !strcmp(op->args[0]->global->name, name) && op->arg_count == strlen(prototype);
    for (uint32_t i = 0; fits && i < op->arg_count; i++) {
        const sp_type *type = i ? op->args[i]->type : op->type;
        fits = prototype[i] == 'p' ? type->kind == SP_TYPE_PTR && !type->space
                                   : type->kind == SP_TYPE_INT && type->bits > BYTE;
    }
    return fits;
}

value sp_e_run_string(step *s, const value *args) {
    const sp_value *op = s->op;
    if (op->op != SP_OP_CALL || op->args[0]->op != SP_OP_GLOBAL || op->unmodelled || op->tags ||
        !(sp_call_effects(op)->flags & SP_FN_LIBRARY))
        return NULL;
    bool is_wide =
        is(op, "wcslen", "ip") && sp_text_equal(sp_arg_attrs(op, 1)->abi, "wchar_size(4)");
    sp_term bits = NULL, yes = sp_t_bool(s->t, true), poison = sp_t_bool(s->t, false);
    bool is_text = is(op, "strncmp", "ippi"),
         is_memory = is(op, "memcmp", "ippi") || is(op, "bcmp", "ippi");
    call it = {s, args, sp_type_scalar(s->c->arena, SP_TYPE_INT, is_wide ? 4 * BYTE : BYTE, 0),
               is_memory ? &poison : NULL};
    if (is(op, "strcpy", "ppp") || is(op, "stpcpy", "ppp"))
        return copy(&it, is(op, "stpcpy", "ppp"));
    if (is_wide || is(op, "strlen", "ip"))
        bits = length_of(&it, 1);
    else if (is(op, "strcmp", "ipp"))
        bits = compare(&it, 0, UINT64_MAX, true, yes);
    else if ((is_text || is_memory) && op->args[3]->op == SP_OP_CONST)
        bits = compare(&it, 0, args[3]->bits->value, is_text, yes);
    lane result = bits ? sp_e_defined(s->c, sp_t_zext(s->t, bits, op->type->bits)) : (lane){0};
    result.poison = poison;
    return bits ? sp_memdup(s->c->arena, &result, sizeof result) : NULL;
}
