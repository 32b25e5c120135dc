#include "core/machine/convention.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/format.h"
#include "core/ir/accesses.h"
#include "core/ir/spaces.h"

static const char routine_prefix[] = "sp.";

static const sp_op meanings[SP_MACH_OP_COUNT] = {
    [SP_M_ADD] = SP_OP_ADD,   [SP_M_SUB] = SP_OP_SUB,   [SP_M_AND] = SP_OP_AND,
    [SP_M_OR] = SP_OP_OR,     [SP_M_XOR] = SP_OP_XOR,   [SP_M_MUL] = SP_OP_MUL,
    [SP_M_UDIV] = SP_OP_UDIV, [SP_M_SDIV] = SP_OP_SDIV, [SP_M_UREM] = SP_OP_UREM,
    [SP_M_SREM] = SP_OP_SREM, [SP_M_SHL] = SP_OP_SHL,   [SP_M_LSHR] = SP_OP_LSHR,
    [SP_M_ASHR] = SP_OP_ASHR, [SP_M_UMIN] = SP_OP_UMIN, [SP_M_UMAX] = SP_OP_UMAX,
    [SP_M_SMIN] = SP_OP_SMIN, [SP_M_SMAX] = SP_OP_SMAX,
};

sp_op sp_meaning_of_arithmetic(sp_mach_op op) {
    return meanings[op];
}

sp_mach_op sp_arithmetic_for(sp_op op) {
    for (sp_mach_op each = SP_M_ADD; each <= SP_M_SMAX; each++)
        if (meanings[each] == (op == SP_OP_PTRADD ? SP_OP_ADD : op))
            return each;
    return SP_M_NOP;
}

sp_reg sp_pass_lane(sp_regs *taken, const sp_type *lane) {
    sp_regs class = lane->kind == SP_TYPE_FLOAT ? SP_FLOAT_REGS : ~SP_FLOAT_REGS;
    sp_regs left = SP_CALL_CLOBBERED & class & ~*taken;
    *taken |= left & -left;
    return left ? sp_first_reg(left) : SP_NO_REG;
}

uint64_t sp_lane_offset(const sp_lane *lane) {
    return lane->offset + lane->index * (lane->type->bits / 8);
}

bool sp_leaves_no_code(const sp_value *value) {
    switch (value->op) {
    case SP_OP_START:
    case SP_OP_ASSUME:
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
    case SP_OP_VARDEF:
    case SP_OP_KEEPALIVE:
    case SP_OP_SCOPE:
        return true;
    default:
        return value->type->kind == SP_TYPE_MEMORY;
    }
}

static bool is_plain_access(const sp_value *access, const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        uint32_t bits = type->lanes[i].type->bits;
        bool alone = type->lanes[i].unit_bits == bits;
        if (!sp_is_machine_width(alone ? (bits + 7) / 8 * 8 : bits))
            return false;
    }
    return !(access->flags & SP_VOLATILE) && !access->ordering && type->size < SP_BLOCK_REACH;
}

static bool is_short_clear(const sp_value *fill) {
    const sp_value *byte = fill->args[1], *length = fill->args[2];
    return !(fill->flags & SP_VOLATILE) && !fill->ordering && byte->op == SP_OP_CONST &&
           !sp_const_bits(byte) && length->op == SP_OP_CONST && sp_const_bits(length) >= 1 &&
           sp_const_bits(length) <= SP_MAX_BLOCK;
}

static bool has_instructions(const sp_value *value) {
    const sp_type *first = value->arg_count ? value->args[0]->type : value->type;
    bool whole = first->lane_count && sp_is_machine_width(first->lanes[0].type->bits);
    switch (value->op) {
    case SP_OP_LOAD:
        return is_plain_access(value, value->type);
    case SP_OP_STORE:
        return is_plain_access(value, value->args[1]->type);
    case SP_OP_FILL:
        return is_short_clear(value);
    case SP_OP_BITCAST:
        return first->lane_count == 1 && value->type->lane_count == 1;
    case SP_OP_CMP:
        return whole || value->aux < SP_SLT;
    case SP_OP_BSWAP:
        return whole;
    // The low bits of the first six do not depend on the width.
    case SP_OP_ADD:
    case SP_OP_SUB:
    case SP_OP_MUL:
    case SP_OP_AND:
    case SP_OP_OR:
    case SP_OP_XOR:
    case SP_OP_CONST:
    case SP_OP_UNDEF:
    case SP_OP_POISON:
    case SP_OP_GLOBAL:
    case SP_OP_LOCAL:
    case SP_OP_COPY:
    case SP_OP_PHI:
    case SP_OP_SELECT:
    case SP_OP_FREEZE:
    case SP_OP_ZEXT:
    case SP_OP_SEXT:
    case SP_OP_TRUNC:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
    case SP_OP_BUILD:
    case SP_OP_EXTRACT:
    case SP_OP_INSERT:
    case SP_OP_JUMP:
    case SP_OP_BRANCH:
    case SP_OP_SWITCH:
    case SP_OP_RETURN:
    case SP_OP_UNREACHABLE:
        return true;
    default:
        return sp_leaves_no_code(value) || (whole && sp_arithmetic_for(value->op));
    }
}

// Such as `i32`, or `i8@0+i32@4` with each lane's offset.
static const char *layout_words(sp_arena *arena, const sp_type *type) {
    const char *words = type->lane_count ? "" : "void";
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *lane = &type->lanes[i];
        words = sp_format(arena, "%s%s%c%u", words, i ? "+" : "",
                          "ifp"[lane->type->kind - SP_TYPE_INT], lane->type->bits);
        if (!sp_type_is_scalar(type))
            words = sp_format(arena, "%s@%" PRIu64, words, lane->offset);
    }
    return words;
}

static const char *with_number(sp_arena *arena, const char *name, const char *key,
                               uint64_t number) {
    return number ? sp_format(arena, "%s.%s%" PRIu64, name, key, number) : name;
}

static const char *routine_name(sp_arena *arena, const sp_value *value) {
    const char *name = sp_format(arena, "%s%s%s%s.%s", routine_prefix, sp_ops[value->op].name,
                                 value->text ? "." : "", value->text ? value->text : "",
                                 layout_words(arena, value->type));
    for (uint32_t i = 0; i < value->arg_count; i++)
        name = sp_format(arena, "%s.%s", name, layout_words(arena, value->args[i]->type));
    name = sp_format(arena, "%s%s%s", name, value->flags & SP_VOLATILE ? ".volatile" : "",
                     value->flags & SP_WEAK ? ".weak" : "");
    name = with_number(arena, name, "order", value->ordering);
    name = with_number(arena, name, "kind", value->aux);
    name = with_number(arena, name, "align", value->align > 1 ? value->align : 0);
    return with_number(arena, name, "from", value->source_align > 1 ? value->source_align : 0);
}

sp_callee sp_callee_for(sp_arena *arena, const sp_value *value) {
    if (value->op == SP_OP_CALL && value->args[0]->op == SP_OP_GLOBAL)
        return (sp_callee){value->args[0]->global->name, 1};
    return (sp_callee){has_instructions(value) ? NULL : routine_name(arena, value), 0};
}

bool sp_is_routine(const char *symbol) {
    return strncmp(symbol, routine_prefix, strlen(routine_prefix)) == 0;
}

static bool can_pass(sp_regs *taken, const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (sp_pass_lane(taken, type->lanes[i].type) == SP_NO_REG)
            return false;
    return true;
}

// An attribute that is not modelled could be like `byval`, but only on a pointer.
static const char *attribute_obstacle(const sp_attrs *attrs, const sp_type *type) {
    if (attrs->flags & SP_ATTR_BYVAL)
        return "the machine has no `byval`";
    return attrs->unmodelled && sp_type_has_pointer(type) ? "a pointer's attribute is not modelled"
                                                          : NULL;
}

static const char *type_obstacle(const sp_value *value) {
    for (uint32_t i = 0; i < value->type->lane_count; i++)
        if (value->type->lanes[i].type->bits > 64)
            return "no register holds a scalar of over 64 bits";
    return attribute_obstacle(sp_result_attrs(value), value->type);
}

static const char *call_obstacle(const sp_value *value) {
    sp_regs taken = 0;
    bool direct = value->op == SP_OP_CALL && value->args[0]->op == SP_OP_GLOBAL;
    for (uint32_t i = direct; i < value->arg_count; i++) {
        const char *why = attribute_obstacle(sp_arg_attrs(value, i), value->args[i]->type);
        if (why)
            return why;
        if (!can_pass(&taken, value->args[i]->type))
            return "the operands do not fit in 16 integer and 8 float registers";
    }
    return can_pass(&(sp_regs){0}, value->type)
               ? NULL
               : "the result does not fit in 16 integer and 8 float registers";
}

static bool accesses_another_memory(const sp_value *value) {
    sp_extent extents[SP_MOST_EXTENTS];
    for (uint32_t i = sp_extents_of(value, extents); i--;) {
        uint32_t space = value->args[extents[i].operand]->type->space;
        if (space && !sp_is_collected_space(space))
            return true;
    }
    return false;
}

static const char *obstacle(const sp_value *value, const sp_cfg *cfg) {
    if (value->op == SP_OP_CAUGHT || value->op == SP_OP_LANDING || value->op == SP_OP_UNWIND)
        return "the machine has no exceptions";
    if (value->unmodelled && !sp_is_only_promise(value->unmodelled))
        return "its meaning is not modelled";
    if (accesses_another_memory(value))
        return "the machine has no memory in other address spaces";
    if (value->op == SP_OP_GLOBAL && sp_is_routine(value->global->name))
        return "names that start with `sp.` are kept for routines";
    if (value->op == SP_OP_LOCAL &&
        (value->arg_count || (cfg->has_cycle && cfg->rank[value->block->id])))
        return "a slot has a fixed size, and is made once";
    if (value->op == SP_OP_LOCAL &&
        (value->aux > SP_MAX_SHARED_FRAME || value->align > SP_MAX_MACH_ALIGN))
        return "no slot is so large, or so well aligned";
    const char *why = type_obstacle(value);
    bool passes = value->op == SP_OP_RETURN || !has_instructions(value);
    return why || !passes ? why : call_obstacle(value);
}

static bool refuse(const sp_func *func, sp_position position, const char *what, const char *why,
                   sp_error *error) {
    return sp_fail(error, position.file ? position.file : func->module->file, position.line,
                   "cannot lower %s of @%s: %s", what, func->name, why);
}

bool sp_can_lower(const sp_func *func, const sp_cfg *cfg, sp_error *error) {
    if (func->unsupported)
        return refuse(func, func->position, "the body", func->unsupported, error);
    sp_regs taken = 0;
    for (uint32_t i = 0; i < func->params.count; i++) {
        const char *why = type_obstacle(func->params.at[i]);
        if (why || !can_pass(&taken, func->params.at[i]->type))
            return refuse(func, func->position, "the parameters",
                          why ? why : "they do not fit in 16 integer and 8 float registers", error);
    }
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        SP_EACH_VALUE(value, cfg->order[rank]) {
            const char *why = obstacle(value, cfg);
            if (why)
                return refuse(func, value->position, sp_ops[value->op].name, why, error);
        }
    }
    return true;
}
