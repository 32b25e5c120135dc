// Spells the ops that are instructions in LLVM.
#include "bridge/llvm/export/writer.h"

#include <inttypes.h>

static const char *flags_of(sp_exporter *ex, const sp_value *op) {
    uint32_t wrap_since = op->op == SP_OP_TRUNC || op->op == SP_OP_PTRADD ? 19 : SP_LLVM_OLDEST;
    const struct {
        const char *name;
        uint32_t flag, since;
    } flags[] = {{" inbounds", SP_INBOUNDS, SP_LLVM_OLDEST},
                 {" nusw", op->flags & SP_INBOUNDS ? 0 : SP_NUSW, 19},
                 {" nuw", SP_NUW, wrap_since},
                 {" nsw", SP_NSW, wrap_since},
                 {" exact", SP_EXACT, SP_LLVM_OLDEST},
                 {" disjoint", SP_DISJOINT, 18},
                 {" nneg", SP_NNEG, 18},
                 {" samesign", SP_SAMESIGN, 20},
                 {" weak", SP_WEAK, SP_LLVM_OLDEST},
                 {" volatile", SP_VOLATILE, SP_LLVM_OLDEST}};
    const char *text = "";
    for (size_t i = 0; i < SP_COUNT_OF(flags); i++)
        if ((op->flags & flags[i].flag) && ex->version >= flags[i].since)
            text = sp_le_text(ex, "%s%s", text, flags[i].name);
    return text;
}

static const char *typed_operands(sp_exporter *ex, const sp_value *op) {
    sp_words operands = {0};
    for (uint32_t i = 0; i < op->arg_count; i++)
        SP_PUSH(&ex->arena, operands, sp_le_typed(ex, op->args[i]));
    return sp_le_join(ex, &operands, ", ");
}

static const char *ordering_name(uint64_t ordering) {
    static const char *const names[] = {"",         " unordered", " monotonic", " acquire",
                                        " release", " acq_rel",   " seq_cst"};
    return names[ordering];
}

// What follows the operands of an access or a fence.
static const char *access_tail(sp_exporter *ex, const sp_value *op) {
    const char *scope = op->op == SP_OP_RMW ? op->unmodelled : op->text;
    bool scoped = scope && sp_starts_with(scope, "syncscope(");
    return sp_le_text(
        ex, "%s%.*s%s%s%s", scoped ? " " : "", scoped ? (int)strcspn(scope, ")") + 1 : 0,
        scoped ? scope : "", ordering_name(op->ordering),
        op->op == SP_OP_CMPXCHG ? ordering_name(op->aux) : "",
        op->op == SP_OP_FENCE ? "" : sp_le_text(ex, ", align %" PRIu64, op->align ? op->align : 1));
}

static const char *access(sp_exporter *ex, const sp_value *op) {
    const char *flags = flags_of(ex, op), *tail = access_tail(ex, op);
    const char *atomic = op->ordering ? " atomic" : "";
    switch (op->op) {
    case SP_OP_LOAD:
        return sp_le_text(ex, "load%s%s %s, %s%s", atomic, flags, sp_le_type(ex, op->type),
                          sp_le_typed(ex, op->args[0]), tail);
    case SP_OP_STORE:
        return sp_le_text(ex, "store%s%s %s, %s%s", atomic, flags, sp_le_typed(ex, op->args[1]),
                          sp_le_typed(ex, op->args[0]), tail);
    case SP_OP_RMW:
        return sp_le_text(ex, "atomicrmw%s %s %s%s", flags, op->text, typed_operands(ex, op), tail);
    case SP_OP_CMPXCHG:
        return sp_le_text(ex, "cmpxchg%s %s%s", flags, typed_operands(ex, op), tail);
    default:
        return sp_le_text(ex, "fence%s", tail);
    }
}

static const char *insertion(sp_exporter *ex, const sp_type *type, const char *whole,
                             const sp_value *member, uint64_t index) {
    bool vector = type->kind == SP_TYPE_VECTOR;
    return sp_le_text(ex, "insert%s %s %s, %s, %s%" PRIu64, vector ? "element" : "value",
                      sp_le_type(ex, type), whole, sp_le_typed(ex, member), vector ? "i32 " : "",
                      index);
}

static const char *build(sp_exporter *ex, const sp_value *op) {
    const char *last = insertion(ex, op->type, "poison", op->args[0], 0);
    for (uint32_t i = 1; i < op->arg_count; i++) {
        const char *part = sp_le_local_name(ex, NULL, "v");
        sp_le_line(ex, "%s = %s", part, last);
        last = insertion(ex, op->type, part, op->args[i], i);
    }
    return last;
}

static const char *extraction(sp_exporter *ex, const sp_value *op) {
    bool vector = op->args[0]->type->kind == SP_TYPE_VECTOR;
    return sp_le_text(ex, "extract%s %s, %s%" PRIu64, vector ? "element" : "value",
                      sp_le_typed(ex, op->args[0]), vector ? "i32 " : "", op->aux);
}

static const char *phi(sp_exporter *ex, const sp_value *op) {
    sp_words edges = {0};
    for (uint32_t i = 0; i < op->arg_count; i++) {
        const char *label = ex->labels[op->block->preds.at[i]->id];
        for (uint32_t j = 0; label && j < i; j++)
            if (op->block->preds.at[j] == op->block->preds.at[i] &&
                strcmp(sp_le_operand(ex, op->args[j]), sp_le_operand(ex, op->args[i])) != 0)
                return sp_le_refuse(ex, "a phi with two values from one block");
        if (label)
            SP_PUSH(&ex->arena, edges,
                    sp_le_text(ex, "[ %s, %s ]", sp_le_operand(ex, op->args[i]), label));
    }
    return sp_le_text(ex, "phi %s %s", sp_le_type(ex, op->type), sp_le_join(ex, &edges, ", "));
}

// The importer's text for a floating-point op is the instruction without its operands.
static const char *floating(sp_exporter *ex, const sp_value *op) {
    static const char names[] = " fneg fadd fsub fmul fdiv frem fcmp fptoui fptosi uitofp sitofp"
                                " fptrunc fpext ";
    size_t name_length = strcspn(op->text, " ");
    if (!sp_among_words(names, op->text, name_length) || !op->text[name_length] || !op->arg_count ||
        strstr(op->text, "bfloat"))
        return sp_le_refuse(ex, sp_le_text(ex, "the opaque op \"%s\"", op->text));
    const char *to = strstr(op->text, " to "), *first = sp_le_operand(ex, op->args[0]);
    int head = (int)(to ? (size_t)(to - op->text) : strlen(op->text));
    if (op->arg_count == 1)
        return sp_le_text(ex, "%.*s %s%s", head, op->text, first, to ? to : "");
    return sp_le_text(ex, "%.*s %s, %s", head, op->text, first, sp_le_operand(ex, op->args[1]));
}

static const char *label_of(const sp_exporter *ex, const sp_value *op, uint32_t succ) {
    return ex->labels[op->block->succs.at[succ]->id];
}

static const char *switch_on(sp_exporter *ex, const sp_value *op) {
    sp_words cases = {0};
    for (uint32_t i = 1; i < op->arg_count; i++)
        SP_PUSH(&ex->arena, cases,
                sp_le_text(ex, "%s, label %s ", sp_le_typed(ex, op->args[i]), label_of(ex, op, i)));
    return sp_le_text(ex, "switch %s, label %s [ %s]", sp_le_typed(ex, op->args[0]),
                      label_of(ex, op, 0), sp_le_join(ex, &cases, ""));
}

static const char *terminator(sp_exporter *ex, const sp_value *op) {
    switch (op->op) {
    case SP_OP_JUMP:
        return sp_le_text(ex, "br label %s", label_of(ex, op, 0));
    case SP_OP_BRANCH:
        return sp_le_text(ex, "br %s, label %s, label %s", sp_le_typed(ex, op->args[0]),
                          label_of(ex, op, 0), label_of(ex, op, 1));
    case SP_OP_SWITCH:
        return switch_on(ex, op);
    case SP_OP_RETURN:
        return sp_le_text(ex, "ret %s", op->arg_count ? typed_operands(ex, op) : "void");
    case SP_OP_UNWIND:
        return sp_le_text(ex, "resume %s",
                          op->arg_count ? typed_operands(ex, op) : "{ ptr, i32 } zeroinitializer");
    case SP_OP_UNREACHABLE:
        return "unreachable";
    default:
        return sp_le_refuse(ex, sp_ops[op->op].name);
    }
}

static const char *arithmetic(sp_exporter *ex, const sp_value *op) {
    static const char *const predicates[] = {" eq",  " ne",  " ult", " ule", " ugt",
                                             " uge", " slt", " sle", " sgt", " sge"};
    const char *name = op->op == SP_OP_CMP ? "icmp" : sp_ops[op->op].name;
    const char *head =
        sp_le_text(ex, "%s%s%s %s", name, flags_of(ex, op),
                   op->op == SP_OP_CMP ? predicates[op->aux] : "", sp_le_typed(ex, op->args[0]));
    return op->arg_count == 1 ? sp_le_text(ex, "%s to %s", head, sp_le_type(ex, op->type))
                              : sp_le_text(ex, "%s, %s", head, sp_le_operand(ex, op->args[1]));
}

static const char *instruction(sp_exporter *ex, const sp_value *op) {
    switch (op->op) {
    case SP_OP_LOCAL:
        return sp_le_text(
            ex, "alloca %s%s%s, align %" PRIu64 "%s", sp_le_local_type(ex, op),
            op->arg_count ? ", " : "", typed_operands(ex, op), op->align ? op->align : 1,
            op->type->space ? sp_le_text(ex, ", addrspace(%u)", op->type->space) : "");
    case SP_OP_PHI:
        return phi(ex, op);
    case SP_OP_SELECT:
    case SP_OP_FREEZE:
        return sp_le_text(ex, "%s %s", sp_ops[op->op].name, typed_operands(ex, op));
    case SP_OP_PTRADD:
        return sp_le_text(ex, "getelementptr%s %s", flags_of(ex, op), sp_le_indexed(ex, op));
    case SP_OP_BUILD:
        return build(ex, op);
    case SP_OP_EXTRACT:
        return extraction(ex, op);
    case SP_OP_INSERT:
        return insertion(ex, op->type, sp_le_operand(ex, op->args[0]), op->args[1], op->aux);
    case SP_OP_OPAQUE:
        return floating(ex, op);
    case SP_OP_LOAD:
    case SP_OP_STORE:
    case SP_OP_RMW:
    case SP_OP_CMPXCHG:
    case SP_OP_FENCE:
        return access(ex, op);
    case SP_OP_CALL:
        return sp_le_call(ex, op);
    default:
        return sp_has_trait(op, SP_LANEWISE) || op->op == SP_OP_BITCAST ? arithmetic(ex, op)
                                                                        : terminator(ex, op);
    }
}

const char *sp_le_op(sp_exporter *ex, const sp_value *op) {
    // Metadata, which begins with a '!', is only ever a promise.
    if (op->unmodelled && op->unmodelled[0] != '!' &&
        !sp_starts_with(op->unmodelled, "syncscope(") &&
        !(sp_internal_callee(op) && !strcmp(op->unmodelled, SP_CALLEES_BODY)))
        return sp_le_refuse(ex, sp_le_text(ex, "what is not modelled: %s", op->unmodelled));
    const char *text = sp_le_intrinsic_op(ex, op);
    return text ? text : instruction(ex, op);
}
