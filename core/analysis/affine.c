// A narrow value can be extended piece by piece only where it does not wrap, so the extension that
// is wanted goes down with the walk, and each op must promise to keep it.
#include "core/analysis/affine.h"

#include "core/analysis/objects.h"

enum { MOST_VISITS = 128, LONGEST_CHAIN = 64 };

typedef struct walk {
    const sp_loops *loops;
    const sp_block *at;
    int visits;
} walk;

static bool integer(walk *w, const sp_value *value, sp_extension extension, sp_affine *sum);

static bool same_symbol(sp_symbol a, sp_symbol b) {
    return a.value == b.value && a.extension == b.extension;
}

bool sp_remove_symbols(sp_monomial *term, const sp_monomial *divisor) {
    sp_monomial rest = *term;
    uint32_t found = 0;
    rest.symbol_count = 0;
    for (uint32_t i = 0; i < term->symbol_count; i++) {
        if (found < divisor->symbol_count && same_symbol(term->symbols[i], divisor->symbols[found]))
            found++;
        else
            rest.symbols[rest.symbol_count++] = term->symbols[i];
    }
    if (found == divisor->symbol_count)
        *term = rest;
    return found == divisor->symbol_count;
}

bool sp_affine_add(sp_affine *sum, sp_monomial term) {
    for (sp_monomial *like = sum->terms; like < sum->terms + sum->count; like++) {
        sp_monomial rest = term;
        if (like->loop != term.loop || !sp_remove_symbols(&rest, like) || rest.symbol_count)
            continue;
        like->factor += term.factor;
        if (!like->factor)
            *like = sum->terms[--sum->count];
        return true;
    }
    if (term.factor && sum->count == SP_MOST_MONOMIALS)
        return false;
    if (term.factor)
        sum->terms[sum->count++] = term;
    return true;
}

static bool multiply(sp_monomial *term, const sp_monomial *by) {
    if ((term->loop && by->loop) || term->symbol_count + by->symbol_count > SP_MOST_SYMBOLS)
        return false;
    term->factor *= by->factor;
    term->loop = term->loop ? term->loop : by->loop;
    for (uint32_t i = 0; i < by->symbol_count; i++) {
        uint32_t place = term->symbol_count++;
        for (; place && term->symbols[place - 1].value->id > by->symbols[i].value->id; place--)
            term->symbols[place] = term->symbols[place - 1];
        term->symbols[place] = by->symbols[i];
    }
    return true;
}

// Adds `value` times `by` to the sum.
static bool add_multiple(walk *w, const sp_value *value, sp_extension extension, sp_monomial by,
                         sp_affine *sum) {
    sp_affine part = {0};
    if (!integer(w, value, extension, &part))
        return false;
    for (uint32_t i = 0; i < part.count; i++)
        if (!multiply(&part.terms[i], &by) || !sp_affine_add(sum, part.terms[i]))
            return false;
    return true;
}

static sp_monomial number(uint64_t factor) {
    return (sp_monomial){.factor = factor};
}

static bool keeps(const sp_value *op, sp_extension extension) {
    if (op->op == SP_OP_OR)
        return op->flags & SP_DISJOINT;
    return extension == SP_AS_IT_IS ||
           (op->flags & (extension == SP_SIGN_EXTENDED ? SP_NSW : SP_NUW));
}

// The loop that the phi heads, if the walk's block is in it.
static const sp_loop *loop_of(const walk *w, const sp_value *phi) {
    const sp_loop *loop = w->loops->of[phi->block->id];
    bool heads = loop && loop->head == phi->block && loop->simple;
    return heads && sp_loop_holds(w->loops, loop, w->at) ? loop : NULL;
}

// A counter that stops at a limit cannot wrap, whatever its op promises.
static bool stops_in_time(const walk *w, const sp_loop *loop, const sp_value *phi,
                          sp_extension extension) {
    sp_exit_test test;
    return sp_find_exit_test(w->loops, loop, &test) && test.counter == phi && test.step == 1 &&
           phi->type->bits > 1 && (!test.tests_next || test.starts_below) &&
           test.goes_on == (extension == SP_SIGN_EXTENDED ? SP_SLT : SP_ULT);
}

static bool counter(walk *w, const sp_value *phi, sp_extension extension, sp_affine *sum) {
    const sp_loop *loop = loop_of(w, phi);
    const sp_value *next = loop ? phi->args[loop->back] : phi;
    if ((next->op != SP_OP_ADD && next->op != SP_OP_SUB) || next->unmodelled)
        return false;
    bool swapped = next->op == SP_OP_ADD && next->args[1] == phi;
    bool is_exact =
        keeps(next, extension) || (next->op == SP_OP_ADD && stops_in_time(w, loop, phi, extension));
    sp_monomial turns = {.factor = next->op == SP_OP_ADD ? 1 : UINT64_MAX, .loop = loop};
    return next->args[swapped] == phi && is_exact &&
           add_multiple(w, next->args[!swapped], extension, turns, sum) &&
           add_multiple(w, phi->args[loop->entry], extension, number(1), sum);
}

static bool product(walk *w, const sp_value *op, sp_extension extension, sp_affine *sum) {
    sp_affine left = {0};
    bool found = integer(w, op->args[0], extension, &left);
    for (uint32_t i = 0; found && i < left.count; i++)
        found = add_multiple(w, op->args[1], extension, left.terms[i], sum);
    return found;
}

static bool from_operands(walk *w, const sp_value *op, sp_extension extension, sp_affine *sum) {
    uint64_t bits;
    switch (op->op) {
    case SP_OP_CONST:
        bits = (uint64_t)sp_const_bits(op);
        return sp_affine_add(sum, number(extension == SP_ZERO_EXTENDED
                                             ? bits
                                             : (uint64_t)sp_sign_extend(bits, op->type->bits)));
    case SP_OP_COPY:
        return integer(w, op->args[0], extension, sum);
    case SP_OP_ADD:
    case SP_OP_OR:
    case SP_OP_SUB:
        return keeps(op, extension) && integer(w, op->args[0], extension, sum) &&
               add_multiple(w, op->args[1], extension, number(op->op == SP_OP_SUB ? UINT64_MAX : 1),
                            sum);
    case SP_OP_MUL:
        return keeps(op, extension) && product(w, op, extension, sum);
    case SP_OP_SHL:
        return keeps(op, extension) && sp_small_constant(op->args[1], &bits) &&
               bits < op->type->bits &&
               add_multiple(w, op->args[0], extension, number((uint64_t)1 << bits), sum);
    case SP_OP_SEXT:
        return extension != SP_ZERO_EXTENDED && integer(w, op->args[0], SP_SIGN_EXTENDED, sum);
    case SP_OP_ZEXT:
        return integer(w, op->args[0], SP_ZERO_EXTENDED, sum) ||
               ((op->flags & SP_NNEG) && integer(w, op->args[0], SP_SIGN_EXTENDED, sum));
    case SP_OP_TRUNC:
        return extension == SP_AS_IT_IS && integer(w, op->args[0], extension, sum);
    default:
        return op->op == SP_OP_PHI && counter(w, op, extension, sum);
    }
}

bool sp_is_fixed(const sp_loops *loops, const sp_value *value) {
    return !value->block || !loops->repeats[value->block->id] ||
           sp_is_modelled(value, SP_OP_GLOBAL) || sp_is_modelled(value, SP_OP_CONST);
}

// The sum must be empty, and stays so on failure.
static bool integer(walk *w, const sp_value *value, sp_extension extension, sp_affine *sum) {
    if (value->type->kind != SP_TYPE_INT || value->type->bits > 64)
        return false;
    if (w->visits++ < MOST_VISITS && !value->unmodelled && from_operands(w, value, extension, sum))
        return true;
    sum->count = 0;
    sp_monomial symbol = {.factor = 1, .symbol_count = 1, .symbols = {{value, extension}}};
    return sp_is_fixed(w->loops, value) && value->op != SP_OP_UNDEF && sp_affine_add(sum, symbol);
}

bool sp_affine_of(const sp_loops *loops, const sp_block *at, const sp_value *value,
                  sp_affine *sum) {
    sum->count = 0;
    return integer(&(walk){loops, at, 0}, value, SP_AS_IT_IS, sum);
}

bool sp_affine_address(const sp_loops *loops, const sp_block *at, const sp_value *pointer,
                       const sp_value **base, sp_affine *offset) {
    walk w = {loops, at, 0};
    bool affine = true;
    offset->count = 0;
    for (int i = 0; i < LONGEST_CHAIN && !pointer->unmodelled; i++) {
        const sp_loop *loop = pointer->op == SP_OP_PHI ? loop_of(&w, pointer) : NULL;
        const sp_value *step = loop ? pointer->args[loop->back] : pointer;
        bool steps =
            step->op == SP_OP_PTRADD && !step->unmodelled && (!loop || step->args[0] == pointer);
        if (steps)
            affine = affine && add_multiple(&w, step->args[1], SP_AS_IT_IS,
                                            (sp_monomial){.factor = 1, .loop = loop}, offset);
        else if (pointer->op != SP_OP_COPY && pointer->op != SP_OP_NILCHECK &&
                 pointer->op != SP_OP_SPACECAST)
            break;
        pointer = pointer->args[loop ? loop->entry : 0];
    }
    *base = pointer;
    return affine;
}
