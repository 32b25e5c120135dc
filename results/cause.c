// A compiler does not say which of its rewrites went wrong, so the cause is read off the reduced
// pair. The reducer has taken out all that it could: a volatile access, an undef or a loop that is
// still there is one that the fault needs. Sizes, offsets, types, and the way in which the damage
// is observed vary within one fault, and are left out.
#include "results/cause.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/base/error.h"
#include "core/ir/cfg.h"
#include "results/family.h"

// The kinds of op by which a rewrite is described.
enum { LOCAL, CALL, WRITE, LOAD, OTHER_MEMORY_OP, ROLES };

// For this, `sret` is one of many ways to make the destination fit, and no need of its own.
static const char redirects[] = "redirects a call";
static const char *const role_names[ROLES] = {"local", "call", "write", "load"};

// clang-format off
#define EACH_NEED(X) \
    X(VOLATILE, "volatile")         X(ATOMIC, "atomic")             X(UNDEF, "undef") \
    X(POISON, "poison")             X(TYPE_TAGS, "type tags")       X(SCOPES, "scopes") \
    X(BYVAL, "byval")               X(INITIALIZES, "initializes")   X(TAIL, "tail call") \
    X(HEAP, "heap")                 X(LOOP, "loop")                 X(UNWINDING, "unwinding") \
    X(MASK, "mask")                 X(ODD_LANES, "odd lanes")       X(POINTER_CAST, "pointer cast") \
    X(POINTER_COMPARISON, "pointer comparison")     X(SRET, "sret") \
    X(VARIABLE_OFFSET, "variable offset")           X(VOLATILE_LOAD, "volatile load") \
    X(OVERLAP, "memmove")
#define AS_NAME(name, text) name,
#define AS_TEXT(name, text) text,
// clang-format on

enum { EACH_NEED(AS_NAME) NEEDS };
static const char *const need_names[NEEDS] = {EACH_NEED(AS_TEXT)};

static void append(sp_cause *cause, const char *separator, const char *word) {
    size_t length = strlen(cause->text);
    snprintf(cause->text + length, SP_CAUSE_SIZE - length, "%s%.100s", length ? separator : "",
             word);
}

static bool is_block_op(const sp_value *value) {
    return value->op == SP_OP_FILL || value->op == SP_OP_MEMCPY || value->op == SP_OP_MEMMOVE;
}

static int role_of(const sp_value *value) {
    if (sp_is_write(value))
        return WRITE;
    switch (value->op) {
    case SP_OP_LOAD:
    case SP_OP_MASKED_LOAD:
        return LOAD;
    case SP_OP_CALL:
        return CALL;
    case SP_OP_LOCAL:
        return LOCAL;
    default:
        return OTHER_MEMORY_OP;
    }
}

static void count_roles(const sp_func *func, int step, int counts[ROLES]) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            counts[role_of(value)] += step;
}

static const sp_value *base_of(const sp_value *pointer) {
    while (pointer->op == SP_OP_PTRADD)
        pointer = pointer->args[0];
    return pointer;
}

// A sum over the objects that calls are given.
static uint64_t call_operands(const sp_func *func) {
    uint64_t sum = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(call, block) {
            for (uint32_t i = 1; call->op == SP_OP_CALL && i < call->arg_count; i++) {
                const sp_value *base = base_of(call->args[i]);
                bool named = base->type->kind == SP_TYPE_PTR && base->name;
                sum += named ? sp_hash_bytes(base->name, strlen(base->name)) : 0;
            }
        }
    }
    return sum;
}

static uint64_t bytes_in_block_ops(const sp_func *func) {
    uint64_t sum = 0;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (is_block_op(value) && value->args[2]->op == SP_OP_CONST)
                sum += (uint64_t)sp_const_bits(value->args[2]);
    return sum;
}

static uint32_t count_loops(const sp_func *func) {
    sp_arena scratch = {0};
    sp_cfg cfg = sp_cfg_of(&scratch, func);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        bool is_head = false;
        for (uint32_t i = 0; i < cfg.order[rank]->preds.count; i++) {
            uint32_t from = cfg.rank[cfg.order[rank]->preds.at[i]->id];
            is_head |= from != SP_UNREACHED && from >= rank;
        }
        count += is_head;
    }
    sp_arena_free(&scratch);
    return count;
}

static bool has_vector(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->type->kind == SP_TYPE_VECTOR)
                return true;
    return false;
}

// What a pass does to the ops of a loop that it widens, copies or joins varies with all but its
// fault.
static const char *change_of_loops(const sp_func *before, const sp_func *after) {
    uint32_t old = count_loops(before), new = count_loops(after);
    if (old && !has_vector(before) && has_vector(after))
        return "widens a loop";
    return new > old && old ? "copies a loop" : new && new < old ? "joins loops" : NULL;
}

// Only the first kind of op that changes in number is named: the others tend to follow from it.
static void describe_change(sp_cause *cause, const sp_func *before, const sp_func *after) {
    int gained[ROLES] = {0}, role = 0;
    count_roles(before, -1, gained);
    count_roles(after, 1, gained);
    // Trimming a write, and dropping it, come from the same wrong belief.
    if (!gained[WRITE] && bytes_in_block_ops(after) < bytes_in_block_ops(before))
        gained[WRITE] = -1;
    while (role < OTHER_MEMORY_OP && !gained[role])
        role++;
    const char *of_loops = change_of_loops(before, after);
    if (of_loops) {
        append(cause, "", of_loops);
    } else if (!gained[CALL] && !gained[LOCAL] && call_operands(before) != call_operands(after)) {
        append(cause, "", redirects);
    } else if (role < OTHER_MEMORY_OP) {
        append(cause, "", gained[role] < 0 ? "drops a" : "adds a");
        append(cause, " ", role_names[role]);
    } else {
        append(cause, "", "changes an op");
    }
}

static void note_attrs(const sp_attrs *attrs, bool needs[NEEDS]) {
    needs[BYVAL] |= (attrs->flags & SP_ATTR_BYVAL) != 0;
    needs[INITIALIZES] |= attrs->initializes_count != 0;
}

static bool has_odd_lanes(const sp_type *type) {
    return type->kind == SP_TYPE_VECTOR && type->element->bits % 8;
}

static void note_needs(const sp_value *value, bool needs[NEEDS]) {
    sp_op op = value->op;
    needs[OVERLAP] |= op == SP_OP_MEMMOVE;
    needs[op == SP_OP_LOAD ? VOLATILE_LOAD : VOLATILE] |= (value->flags & SP_VOLATILE) != 0;
    needs[ATOMIC] |= value->ordering != SP_NOT_ATOMIC;
    needs[UNDEF] |= op == SP_OP_UNDEF;
    needs[POISON] |= op == SP_OP_POISON;
    needs[POINTER_COMPARISON] |= op == SP_OP_CMP && value->args[0]->type->kind == SP_TYPE_PTR;
    needs[POINTER_CAST] |= op == SP_OP_PTRTOINT || op == SP_OP_INTTOPTR;
    needs[TYPE_TAGS] |= value->tags && value->tags->base;
    needs[SCOPES] |= value->tags && value->tags->scope_count + value->tags->noalias_count;
    needs[TAIL] |= (value->flags & SP_TAIL) != 0;
    needs[HEAP] |= op == SP_OP_CALL && sp_call_effects(value)->heap;
    needs[MASK] |= op == SP_OP_MASKED_LOAD || op == SP_OP_MASKED_STORE;
    needs[ODD_LANES] |= op == SP_OP_STORE && has_odd_lanes(value->args[1]->type);
    needs[VARIABLE_OFFSET] |= op == SP_OP_PTRADD && value->args[1]->op != SP_OP_CONST;
    for (uint32_t i = 0; i < value->arg_count; i++)
        note_attrs(sp_arg_attrs(value, i), needs);
}

uint32_t sp_needs_of(const sp_func *func) {
    sp_arena scratch = {0};
    bool needs[NEEDS] = {[LOOP] = sp_cfg_of(&scratch, func).has_cycle};
    sp_arena_free(&scratch);
    for (uint32_t i = 0; i < func->params.count; i++)
        needs[SRET] |= (sp_result_attrs(func->params.at[i])->flags & SP_ATTR_SRET) != 0;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            note_needs(value, needs);
    uint32_t bits = 0;
    for (int n = 0; n < NEEDS; n++)
        bits |= (uint32_t)needs[n] << n;
    return bits;
}

static void name_needs(sp_cause *cause, uint32_t needs) {
    const char *separator = "; with ";
    for (int n = 0; n < NEEDS; n++) {
        if (!(needs >> n & 1))
            continue;
        append(cause, separator, need_names[n]);
        separator = ", ";
    }
}

static void describe_needs(sp_cause *cause, const sp_func *func, const sp_counterexample *found,
                           bool changes_loops) {
    uint32_t needs = sp_needs_of(func);
    // A call may unwind only to end a loop that the reducer has made endless.
    if (sp_has_unwinding_call(found) &&
        (!(needs >> LOOP & 1) || strstr(found->summary, "unwinding")))
        needs |= 1U << UNWINDING;
    needs &= ~((uint32_t)(strcmp(cause->text, redirects) == 0) << SRET);
    // Whether a reduced loop still steps through memory is chance.
    name_needs(cause, needs & ~((uint32_t)changes_loops << VARIABLE_OFFSET));
}

sp_cause sp_cause_with_needs(const char *what, const sp_func *func) {
    sp_cause cause = {0};
    append(&cause, "", what);
    name_needs(&cause, sp_needs_of(func));
    return cause;
}

static bool writes_undef(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (role_of(value) == WRITE && value->args[1]->op == SP_OP_UNDEF)
                return true;
    return false;
}

sp_cause sp_cause_of_rewrite(const sp_func *before, const sp_func *after,
                             const sp_counterexample *counterexample) {
    sp_cause cause = {0};
    sp_difference kind = counterexample->kind;
    const char *broken_rule = strrchr(counterexample->summary, ':');
    // Which rule the output breaks says more than the many ways of getting it to.
    if (kind == SP_AFTER_UNDEFINED && broken_rule) {
        append(&cause, "", "undefined:");
        append(&cause, " ", sp_cause_of_message(broken_rule + 1).text);
        return cause;
    }
    describe_change(&cause, before, after);
    bool changes_loops = change_of_loops(before, after);
    if (sp_is_undef_turned_poison(counterexample))
        append(&cause, "; ",
               writes_undef(before) ? "a written undef becomes poison" : "undef becomes poison");
    else
        describe_needs(&cause, before, counterexample, changes_loops);
    if ((kind == SP_AFTER_WRITES && !changes_loops) || kind == SP_AFTER_UNDEFINED)
        append(&cause, "; ", kind == SP_AFTER_WRITES ? "a new write" : "undefined");
    return cause;
}

// Whether it comes and goes with the types, offsets and blocks that one fault happens to meet.
static bool is_incidental(const sp_value *value) {
    switch (value->op) {
    case SP_OP_CONST:
    case SP_OP_UNDEF:
    case SP_OP_POISON:
    case SP_OP_GLOBAL:
    case SP_OP_LOCAL:
    case SP_OP_COPY:
    case SP_OP_PHI:
    case SP_OP_ZEXT:
    case SP_OP_TRUNC:
    case SP_OP_BITCAST:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
    case SP_OP_PTRADD:
    case SP_OP_BUILD:
    case SP_OP_EXTRACT:
    case SP_OP_INSERT:
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
        return true;
    default:
        return !value->next;
    }
}

static void count_ops(const sp_func *func, int step, int counts[SP_OP_COUNT]) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            counts[value->op] += is_incidental(value) ? 0 : step;
}

// Stores that are merged into a fill on the way to a fault are no part of it, so an op on memory
// that is added counts for less than one that is dropped. Copies come late in the table of ops.
static json_t *change_of(const int gained[SP_OP_COUNT], const char *op_at_fault) {
    const char *added = NULL, *dropped = NULL;
    for (int op = 0; op < SP_OP_COUNT; op++) {
        if (gained[op] > 0 && !(sp_ops[op].traits & SP_TAKES_MEMORY))
            return json_sprintf("adds %s", sp_ops[op].name);
        added = gained[op] > 0 ? sp_ops[op].name : added;
        dropped = gained[op] < 0 ? sp_ops[op].name : dropped;
    }
    return dropped ? json_sprintf("drops %s", dropped)
           : added ? json_sprintf("adds %s", added)
                   : json_sprintf("alters %.*s", (int)strcspn(op_at_fault, " "), op_at_fault);
}

void sp_finding_set_change(json_t *facts, const sp_func *before, const sp_func *after,
                           const sp_counterexample *counterexample) {
    if (counterexample->harm != SP_HARM_VALUE || change_of_loops(before, after) ||
        sp_family_of_rewrite(before, after, counterexample))
        return;
    int gained[SP_OP_COUNT] = {0};
    count_ops(before, -1, gained);
    count_ops(after, 1, gained);
    // A pass that works on a loop adds arithmetic for its addresses, as their types require.
    for (int op = 0, has_loop = count_loops(before) > 0; has_loop && op < SP_OP_COUNT; op++)
        gained[op] = sp_ops[op].traits & SP_TAKES_MEMORY ? gained[op] : 0;
    const char *op = counterexample->fault.op;
    json_object_set_new(facts, "change", change_of(gained, op ? op : ""));
}

static const char *telling_line(const char *message) {
    static const char *const signs[] = {"Assertion", "UNREACHABLE", "LLVM ERROR", "ERROR:"};
    for (size_t i = 0; i < SP_COUNT_OF(signs); i++) {
        const char *found = strstr(message, signs[i]);
        if (found)
            return found;
    }
    return message + strspn(message, " \n");
}

sp_cause sp_cause_of_message(const char *message) {
    sp_cause cause = {0};
    size_t length = 0;
    const char *at = telling_line(message), *quote = strstr(at, SP_QUOTE_FOLLOWS);
    while (*at && *at != '\n' && (!quote || at < quote) && length < SP_CAUSE_SIZE - 1) {
        size_t word = strcspn(at, " \n");
        if (strcspn(at, "%@/0123456789") >= word)
            for (size_t i = 0; i <= word && length < SP_CAUSE_SIZE - 1; i++)
                cause.text[length++] = isprint((unsigned char)at[i]) ? at[i] : ' ';
        at += word + (at[word] == ' ');
    }
    while (length && cause.text[length - 1] == ' ')
        cause.text[--length] = '\0';
    return cause;
}

uint32_t sp_count_instructions(const sp_func *func) {
    uint32_t count = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            sp_op op = value->op;
            count += op != SP_OP_CONST && op != SP_OP_UNDEF && op != SP_OP_POISON &&
                     op != SP_OP_GLOBAL && op != SP_OP_START && op != SP_OP_CAUGHT &&
                     value->type->kind != SP_TYPE_MEMORY;
        }
    }
    return count;
}
