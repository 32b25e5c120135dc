// Takes one op to its rule, and follows the edges between blocks ("Terminator Instructions").
#include <string.h>

#include "verify/semantics/semantics.h"

// A field that is added changes a size. The numbers are of 64-bit machines.
_Static_assert(
    sizeof(void *) != 8 ||
        (sizeof(sp_value) == 168 && sizeof(sp_attrs) == 88 && sizeof(sp_effects) == 32 &&
         sizeof(sp_tags) == 72 && sizeof(sp_global) == 72),
    "give the new field its meaning here and in verify/identity.c, and then update the size");

static bool has_only(uint32_t flags, uint32_t last_known) {
    return flags / 2 < last_known;
}

bool sp_e_is_known(const sp_value *op) {
    bool known = has_only(op->flags, SP_WEAK) &&
                 has_only(sp_result_attrs(op)->flags, SP_ATTR_SRET) &&
                 (op->op != SP_OP_CALL || has_only(sp_call_effects(op)->flags, SP_FN_LIBRARY)) &&
                 (op->op != SP_OP_GLOBAL || has_only(op->global->flags, SP_GLOBAL_SURVEYED)) &&
                 (!sp_e_is_fixed(op) || !(op->attrs || op->arg_attrs));
    for (uint32_t i = 0; op->arg_attrs && i < op->arg_count; i++)
        known &= has_only(op->arg_attrs[i].flags, SP_ATTR_SRET);
    return known && (op->op != SP_OP_PHI || !(op->attrs || op->arg_attrs));
}

const sp_value *sp_e_skip(const sp_value *op) {
    while (op->op == SP_OP_PHI || op->op == SP_OP_START || op->type->kind == SP_TYPE_MEMORY ||
           sp_e_is_fixed(op))
        op = op->next;
    return op;
}

const sp_value *sp_e_take_edge(step *s, const sp_block *from, uint32_t edge) {
    const sp_block *to = from->succs.at[edge];
    uint32_t index = sp_edge_index(from, edge), count = 0;
    const char *text = from->last->text;
    // What a loop promises ('llvm.loop' Metadata) counts where it goes round.
    if (text && strcmp(text, sp_e_progress_mark) != 0 &&
        s->frame->rank[to->id] <= s->frame->rank[from->id])
        sp_e_promise_bits(s, sp_e_pair(s->c, sp_c_stretch(s), sp_e_name(s->c, text)), 0, 1);
    SP_VEC(value) taken = {0};
    for (const sp_value *phi = to->first; phi->op == SP_OP_PHI; phi = phi->next) {
        if (phi->type->kind == SP_TYPE_MEMORY)
            continue;
        value incoming = sp_c_get(s, phi->args[index]);
        s->op = phi;
        SP_PUSH(s->c->arena, taken,
                phi->unmodelled ? sp_e_opaque(s, &incoming, 1, phi->unmodelled) : incoming);
    }
    for (const sp_value *phi = to->first; count < taken.count; phi = phi->next)
        if (phi->type->kind != SP_TYPE_MEMORY)
            sp_c_set(s, phi, taken.at[count++]);
    return sp_e_skip(to->first);
}

// To branch on poison or undef is undefined.
static sp_term tested(step *s, value condition) {
    sp_e_require_defined(s, *condition);
    return condition->bits;
}

static outcomes branch(step *s, const value *args) {
    const sp_value *op = s->op;
    sp_terms *t = s->t;
    outcomes all = {0};
    // Where all uses of an undef pick the same, it is enough that each pick takes the same case.
    bool by_cases = op->op == SP_OP_SWITCH && s->frame->side == TGT && !args[0]->mixed &&
                    sp_grants(s->c->granted, SP_LOOSE_UNDEF_USED_TWICE);
    sp_term bits = by_cases        ? args[0]->bits
                   : op->arg_count ? tested(s, args[0])
                                   : NULL,
            rest = sp_t_bool(t, true);
    for (uint32_t edge = 1; by_cases && edge < op->arg_count; edge++)
        sp_c_require(s, sp_t_implies(t, args[0]->varies,
                                     sp_t_eq(t, sp_t_eq(t, bits, args[edge]->bits),
                                             sp_t_eq(t, sp_t_xor(t, bits, args[0]->undef),
                                                     args[edge]->bits))));
    if (by_cases)
        sp_c_require(s, sp_t_not(t, args[0]->poison));
    for (uint32_t edge = 1; edge < op->block->succs.count; edge++) {
        sp_term taken =
            op->op == SP_OP_BRANCH ? sp_t_is_zero(t, bits) : sp_t_eq(t, bits, args[edge]->bits);
        SP_PUSH(s->c->arena, all, (outcome){taken, edge, NULL});
        rest = sp_t_and(t, rest, sp_t_not(t, taken));
    }
    SP_PUSH(s->c->arena, all, (outcome){rest, 0, NULL});
    return all;
}

static outcomes check_nil(step *s, value pointer) {
    outcomes all = {0};
    sp_term is_null = sp_t_is_zero(s->t, tested(s, pointer));
    sp_c_set(s, s->op, pointer);
    SP_PUSH(s->c->arena, all, (outcome){is_null, .next = &sp_e_panicking});
    SP_PUSH(s->c->arena, all, (outcome){sp_t_not(s->t, is_null), .next = sp_e_skip(s->op->next)});
    return all;
}

// "Object Lifetime": a dead local reads as poison.
static void mark_lifetime(step *s, lane local) {
    bool starts = s->op->op == SP_OP_LIFE_START;
    sp_e_renew(s, local, starts ? s->c->undef_byte : s->c->poison_byte,
               starts ? ACQUIRES : RELEASES);
    sp_c_set_alive(s, sp_only_origin(local.origins), starts);
}

// The text form lets any op have these, but only some give them a meaning.
static bool has_strays(const sp_value *op) {
    bool is_access = op->op >= SP_OP_LOAD && op->op <= SP_OP_MEMMOVE;
    bool computes = !sp_has_trait(op, SP_UNIQUE | SP_KEPT | SP_TAKES_MEMORY | SP_ENDS_BLOCK);
    return (op->attrs && op->op != SP_OP_LOAD) || (op->tags && !is_access) ||
           (op->arg_attrs && (!is_access || op->op <= SP_OP_STORE)) ||
           (op->unmodelled && !is_access && !computes);
}

outcomes sp_e_run(step *s) {
    const sp_value *op = s->op;
    value *args = SP_NEW_ARRAY(s->c->arena, value, op->arg_count), result = NULL;
    for (uint32_t i = 0; i < op->arg_count; i++)
        args[i] = sp_e_promised(s, op->args[i]->type, sp_c_get(s, op->args[i]), sp_arg_attrs(op, i),
                                false);
    if (has_strays(op))
        sp_c_stop(s,
                  op->unmodelled ? op->unmodelled : "an op has attributes that it takes none of");
    // clang-format off
    switch (op->op) {
    case SP_OP_CONST: case SP_OP_UNDEF: case SP_OP_POISON: case SP_OP_COPY:
    case SP_OP_ADD: case SP_OP_SUB: case SP_OP_MUL: case SP_OP_UDIV: case SP_OP_SDIV: case SP_OP_UREM:
    case SP_OP_SREM: case SP_OP_AND: case SP_OP_OR: case SP_OP_XOR: case SP_OP_SHL: case SP_OP_LSHR:
    case SP_OP_ASHR: case SP_OP_UMIN: case SP_OP_UMAX: case SP_OP_SMIN: case SP_OP_SMAX: case SP_OP_FSHL:
    case SP_OP_FSHR: case SP_OP_ABS: case SP_OP_CTPOP: case SP_OP_CTLZ: case SP_OP_CTTZ: case SP_OP_BSWAP:
    case SP_OP_BITREVERSE: case SP_OP_CMP: case SP_OP_OVERFLOWS: case SP_OP_SELECT: case SP_OP_ZEXT:
    case SP_OP_SEXT: case SP_OP_TRUNC: case SP_OP_BITCAST: case SP_OP_PTRTOINT: case SP_OP_INTTOPTR:
    case SP_OP_PTRADD: case SP_OP_BUILD: case SP_OP_EXTRACT: case SP_OP_INSERT: case SP_OP_OPAQUE:
        if (op->op <= SP_OP_POISON || (op->unmodelled && sp_has_trait(op, SP_TRAPS)))
            sp_c_stop(s, op->unmodelled);
        result = sp_e_compute(s, args);
        break;
    case SP_OP_FREEZE:
        result = sp_e_freeze(s, args[0]);
        break;
    case SP_OP_LOAD: case SP_OP_STORE: case SP_OP_MASKED_LOAD: case SP_OP_MASKED_STORE:
    case SP_OP_FILL: case SP_OP_MEMCPY: case SP_OP_MEMMOVE:
        result = sp_e_run_access(s, args);
        break;
    case SP_OP_LANDING:
        if (!sp_c_thrown(s))
            sp_c_stop(s, "a landing has no exception");
        result = sp_e_exception(s, op->type);
        break;
    case SP_OP_ASSUME:
        sp_c_require(s, sp_t_nonzero(s->t, tested(s, args[0])));
        break;
    case SP_OP_UNREACHABLE:
        sp_c_require(s, sp_t_bool(s->t, false));
        sp_c_stop(s, "it is reached");
        break;
    case SP_OP_LIFE_START: case SP_OP_LIFE_END:
        mark_lifetime(s, *args[0]);
        break;
    case SP_OP_VARDEF: case SP_OP_KEEPALIVE:
        break;
    case SP_OP_NILCHECK:
        return check_nil(s, args[0]);
    case SP_OP_JUMP: case SP_OP_BRANCH: case SP_OP_SWITCH:
        return branch(s, args);
    // These are events, exits, or no steps at all.
    case SP_OP_PARAM: case SP_OP_GLOBAL: case SP_OP_LOCAL: case SP_OP_PHI: case SP_OP_START: case SP_OP_RMW:
    case SP_OP_CMPXCHG: case SP_OP_FENCE: case SP_OP_CALL: case SP_OP_SCOPE: case SP_OP_CAUGHT:
    case SP_OP_RETURN: case SP_OP_UNWIND: case SP_OP_PANIC:
    // These have been restated.
    case SP_OP_SPACECAST: case SP_OP_ATOMIC_LOAD: case SP_OP_ATOMIC_STORE: case SP_OP_ATOMIC_RMW:
    case SP_OP_ATOMIC_CAS: case SP_OP_BOUNDSCHECK: case SP_OP_YIELD_DUE: case SP_OP_YIELD:
    case SP_OP_REF_RETAIN: case SP_OP_REF_RELEASE: case SP_OP_REF_UNOWNED: case SP_OP_COUNT:
        sp_c_stop(s, "it is not modelled");
    }
    // clang-format on
    if (result)
        sp_c_set(s, op, sp_e_promised(s, op->type, result, sp_result_attrs(op), false));
    return (outcomes){0};
}
