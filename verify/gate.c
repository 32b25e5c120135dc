// Each rule looks only at the text of the two functions, and may refuse a right rewrite.
#include "verify/gate.h"

#include <stdio.h>

#include "core/ir/intrinsics.h"
#include "verify/identity.h"
#include "verify/prints.h"
#include "verify/repeats.h"
#include "verify/unordered.h"

// An op is listed once the provers, the escape analyses and the rules below know what it does.
// There is no default, so the compiler names one that is not.
static bool is_known_op(sp_op op) {
    // clang-format off
    switch (op) {
    case SP_OP_PARAM: case SP_OP_CONST: case SP_OP_UNDEF: case SP_OP_POISON: case SP_OP_GLOBAL:
    case SP_OP_LOCAL: case SP_OP_COPY: case SP_OP_PHI: case SP_OP_ADD: case SP_OP_SUB:
    case SP_OP_MUL: case SP_OP_UDIV: case SP_OP_SDIV: case SP_OP_UREM: case SP_OP_SREM:
    case SP_OP_AND: case SP_OP_OR: case SP_OP_XOR: case SP_OP_SHL: case SP_OP_LSHR: case SP_OP_ASHR:
    case SP_OP_UMIN: case SP_OP_UMAX: case SP_OP_SMIN: case SP_OP_SMAX: case SP_OP_FSHL:
    case SP_OP_FSHR: case SP_OP_ABS: case SP_OP_CTPOP: case SP_OP_CTLZ: case SP_OP_CTTZ:
    case SP_OP_BSWAP: case SP_OP_BITREVERSE: case SP_OP_CMP: case SP_OP_OVERFLOWS:
    case SP_OP_SELECT: case SP_OP_FREEZE: case SP_OP_ZEXT: case SP_OP_SEXT: case SP_OP_TRUNC:
    case SP_OP_BITCAST: case SP_OP_PTRTOINT: case SP_OP_INTTOPTR: case SP_OP_PTRADD:
    case SP_OP_BUILD: case SP_OP_EXTRACT: case SP_OP_INSERT: case SP_OP_OPAQUE: case SP_OP_START:
    case SP_OP_LOAD: case SP_OP_STORE: case SP_OP_MASKED_LOAD: case SP_OP_MASKED_STORE:
    case SP_OP_FILL: case SP_OP_MEMCPY: case SP_OP_MEMMOVE: case SP_OP_RMW: case SP_OP_CMPXCHG:
    case SP_OP_FENCE: case SP_OP_CALL: case SP_OP_LANDING: case SP_OP_NILCHECK: case SP_OP_ASSUME:
    case SP_OP_LIFE_START: case SP_OP_LIFE_END: case SP_OP_VARDEF: case SP_OP_KEEPALIVE:
    case SP_OP_SCOPE: case SP_OP_SPACECAST: case SP_OP_ATOMIC_LOAD: case SP_OP_ATOMIC_STORE:
    case SP_OP_ATOMIC_RMW: case SP_OP_ATOMIC_CAS: case SP_OP_BOUNDSCHECK: case SP_OP_YIELD_DUE:
    case SP_OP_YIELD: case SP_OP_REF_RETAIN: case SP_OP_REF_RELEASE: case SP_OP_REF_UNOWNED:
    case SP_OP_JUMP: case SP_OP_BRANCH: case SP_OP_SWITCH: case SP_OP_CAUGHT: case SP_OP_RETURN:
    case SP_OP_UNWIND: case SP_OP_PANIC: case SP_OP_UNREACHABLE:
        return true;
    case SP_OP_COUNT:
        break;
    }
    // clang-format on
    return false;
}

// And for fields: one that is added changes a size. The numbers are of 64-bit machines.
_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(sp_value) == 168 && sizeof(sp_attrs) == 80 && sizeof(sp_effects) == 32 &&
                    sizeof(sp_tags) == 64 && sizeof(sp_global) == 56),
               "teach verify/identity.c and the provers the new field, and then update the size");

// The same for flags: each up to the one that is named here.
static bool has_only(uint32_t flags, uint32_t last_known) {
    return flags / 2 < last_known;
}

static bool is_known_value(const sp_value *op) {
    bool known = is_known_op(op->op) && has_only(op->flags, SP_WEAK) &&
                 has_only(sp_result_attrs(op)->flags, SP_ATTR_SRET) &&
                 (op->op != SP_OP_CALL || has_only(sp_call_effects(op)->flags, SP_FN_LIBRARY));
    known &= op->op != SP_OP_GLOBAL || has_only(op->global->flags, SP_GLOBAL_UNREAD);
    for (uint32_t i = 0; op->arg_attrs && i < op->arg_count; i++)
        known &= has_only(op->arg_attrs[i].flags, SP_ATTR_SRET);
    return known;
}

// What a function has that some rule is about.
typedef struct contents {
    bool unknown, odd_loads, unordered_loads;
} contents;

static bool has_odd_width(const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (type->lanes[i].unit_bits % 8)
            return true;
    return false;
}

static contents contents_of(const sp_func *func) {
    contents found = {.unknown = !has_only(func->effects.flags, SP_FN_LIBRARY) ||
                                 !has_only(func->result_attrs.flags, SP_ATTR_SRET)};
    for (uint32_t i = 0; i < func->params.count; i++)
        found.unknown |= !is_known_value(func->params.at[i]);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(op, block) {
            found.unknown |= !is_known_value(op);
            found.odd_loads |= sp_is_load(op) && has_odd_width(op->type);
            found.unordered_loads |= sp_is_load(op) && op->ordering == SP_UNORDERED;
        }
    }
    return found;
}

static uint64_t access_print(const sp_prints *prints, const sp_value *op) {
    return sp_hash_mix(prints->of[op->args[0]->id], sp_accessed_type(op)->bits);
}

// A load of a width such as `i1` is undefined unless the bytes were stored as that type, and the
// provers take it for the low bits of any.
static bool adds_odd_load(sp_arena *arena, const sp_prints sides[2]) {
    sp_map old = {0};
    SP_EACH_REACHED(op, &sides[0])
    if (sp_is_load(op) || op->op == SP_OP_STORE)
        *sp_map_slot(arena, &old, &(uint64_t){access_print(&sides[0], op)}, sizeof(uint64_t)) = op;
    SP_EACH_REACHED(op, &sides[1])
    if (sp_is_load(op) && has_odd_width(op->type) &&
        !sp_map_get(&old, &(uint64_t){access_print(&sides[1], op)}, sizeof(uint64_t)))
        return true;
    return false;
}

static const char *objection(sp_arena *arena, const sp_func *before, const sp_func *after) {
    contents old = contents_of(before), new = contents_of(after);
    if (old.unknown || new.unknown)
        return "not modelled: an op, flag or attribute that the provers do not know";
    if (!new.odd_loads && !old.unordered_loads)
        return NULL;
    sp_prints sides[] = {sp_prints_of(arena, before), sp_prints_of(arena, after)};
    if (new.odd_loads && adds_odd_load(arena, sides))
        return "after loads part of a byte, which may not have been stored as that type";
    if (old.unordered_loads && sp_takes_plain_for_unordered(arena, sides))
        return "after may use a plain load's value in place of an atomic one's";
    return NULL;
}

sp_veto sp_gate(const sp_func *before, const sp_func *after, sp_loosenesses granted) {
    sp_arena arena = {0};
    const char *reason = objection(&arena, before, after);
    sp_arena_free(&arena);
    const char *repeated = sp_repeated_choice(before, after, granted);
    const char *unmodelled = sp_unmodelled_change(before, after);
    sp_veto veto = {.passes = !reason && !repeated && !unmodelled};
    if (unmodelled)
        snprintf(veto.reason, sizeof veto.reason, "not modelled: %s", unmodelled);
    else if (reason)
        snprintf(veto.reason, sizeof veto.reason, "%s", reason);
    else if (repeated)
        snprintf(veto.reason, sizeof veto.reason,
                 "after computes `%.100s` more often, and its result may differ each time",
                 repeated);
    return veto;
}
