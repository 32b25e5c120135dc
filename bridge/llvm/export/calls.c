// Spells calls, and the ops that are intrinsics in LLVM. Promises stand at the call site, since
// two calls of one callee may differ in them.
#include "bridge/llvm/export/writer.h"

#include <stdlib.h>

void sp_le_declare(sp_exporter *ex, const char *name, const char *declaration) {
    void **slot = sp_map_slot(&ex->arena, &ex->declared, name, strlen(name));
    if (*slot)
        return;
    *slot = ex;
    if (declaration)
        SP_PUSH(&ex->arena, ex->declarations, declaration);
}

typedef struct {
    sp_words types, arguments;
} argument_list;

static void pass(sp_exporter *ex, argument_list *list, const char *type, const char *attrs,
                 const char *operand) {
    SP_PUSH(&ex->arena, list->types, type);
    SP_PUSH(&ex->arena, list->arguments, sp_le_text(ex, "%s%s %s", type, attrs, operand));
}

// `align` is that of the access, or 0.
static void pass_operand(sp_exporter *ex, argument_list *list, const sp_value *op, uint32_t operand,
                         uint64_t align) {
    const sp_value *value = op->args[operand];
    sp_attrs attrs = *sp_arg_attrs(op, operand);
    attrs.align = align > 1 && align > attrs.align ? align : attrs.align;
    pass(ex, list, sp_le_type(ex, value->type),
         sp_le_attrs(ex, &attrs, value->type, SP_ON_ARGUMENT), sp_le_operand(ex, value));
}

static argument_list all_operands(sp_exporter *ex, const sp_value *op) {
    argument_list list = {0};
    for (uint32_t i = 0; i < op->arg_count; i++)
        pass_operand(ex, &list, op, i, i ? op->source_align : op->align);
    return list;
}

// `head` is "call", with any words around it.
static const char *call_intrinsic(sp_exporter *ex, const char *head, const char *result,
                                  const char *name, const argument_list *list) {
    sp_le_declare(
        ex, name,
        sp_le_text(ex, "declare %s @%s(%s)", result, name, sp_le_join(ex, &list->types, ", ")));
    return sp_le_text(ex, "%s %s @%s(%s)", head, result, name,
                      sp_le_join(ex, &list->arguments, ", "));
}

static const char *call_for(sp_exporter *ex, const sp_value *op, const char *name,
                            const argument_list *list) {
    return call_intrinsic(ex, op->flags & SP_TAIL ? "tail call" : "call", sp_le_type(ex, op->type),
                          sp_le_text(ex, "llvm.%s", name), list);
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static const char *transfer(sp_exporter *ex, const sp_value *op) {
    argument_list list = all_operands(ex, op);
    pass(ex, &list, "i1", "", truth(op->flags & SP_VOLATILE));
    const char *to = sp_le_mangled(ex, op->args[0]->type),
               *size = sp_le_mangled(ex, op->args[2]->type);
    return call_for(ex, op,
                    op->op == SP_OP_FILL ? sp_le_text(ex, "memset.%s.%s", to, size)
                                         : sp_le_text(ex, "%s.%s.%s.%s", sp_ops[op->op].name, to,
                                                      sp_le_mangled(ex, op->args[1]->type), size),
                    &list);
}

// Before LLVM 22 the alignment is an argument.
static const char *masked(sp_exporter *ex, const sp_value *op) {
    bool loads = op->op == SP_OP_MASKED_LOAD;
    const sp_type *data = op->args[loads ? 2 : 1]->type;
    if (op->args[loads ? 1 : 2]->type->kind != SP_TYPE_VECTOR)
        return sp_le_refuse(ex, "a mask that is no vector");
    argument_list list = {0};
    if (!loads)
        pass_operand(ex, &list, op, 1, 0);
    pass_operand(ex, &list, op, 0, ex->version >= 22 ? op->align : 0);
    if (ex->version < 22)
        pass(ex, &list, "i32", "", sp_le_integer(ex, op->align ? op->align : 1, 32));
    for (uint32_t i = loads ? 1 : 2; i < op->arg_count; i++)
        pass_operand(ex, &list, op, i, 0);
    return call_for(ex, op,
                    sp_le_text(ex, "%s.%s.%s", sp_ops[op->op].name, sp_le_mangled(ex, data),
                               sp_le_mangled(ex, op->args[0]->type)),
                    &list);
}

// Before LLVM 22 the size is an argument.
static const char *lifetime(sp_exporter *ex, const sp_value *op) {
    const sp_value *local = op->args[0];
    argument_list list = {0};
    if (ex->version < 22)
        pass(ex, &list, "i64", "", local->arg_count ? "-1" : sp_le_integer(ex, local->aux, 64));
    pass_operand(ex, &list, op, 0, 0);
    return call_for(ex, op,
                    sp_le_text(ex, "lifetime.%s.%s", op->op == SP_OP_LIFE_START ? "start" : "end",
                               sp_le_mangled(ex, local->type)),
                    &list);
}

// LLVM declares one scope a call.
static const char *scopes(sp_exporter *ex, const sp_value *op) {
    const char *last = NULL;
    for (uint32_t i = 0; op->tags && i < op->tags->scope_count; i++) {
        if (last)
            sp_le_line(ex, "%s", last);
        argument_list list = {0};
        pass(ex, &list, "metadata", "", sp_le_scope_list(ex, &op->tags->scopes[i], 1));
        last = call_for(ex, op, "experimental.noalias.scope.decl", &list);
    }
    return last ? last : call_for(ex, op, "donothing", &(argument_list){0});
}

static const char *overflows(sp_exporter *ex, const sp_value *op) {
    static const char *const names[] = {"uadd", "sadd", "usub", "ssub", "umul", "smul"};
    const sp_type *type = op->args[0]->type;
    const char *pair = sp_le_text(ex, "{ %s, %s }", sp_le_type(ex, type), sp_le_type(ex, op->type));
    const char *name =
        sp_le_text(ex, "llvm.%s.with.overflow.%s", names[op->aux], sp_le_mangled(ex, type));
    const char *both = sp_le_local_name(ex, NULL, "v");
    argument_list list = all_operands(ex, op);
    sp_le_line(ex, "%s = %s", both, call_intrinsic(ex, "call", pair, name, &list));
    return sp_le_text(ex, "extractvalue %s %s, 1", pair, both);
}

static const char *arithmetic(sp_exporter *ex, const sp_value *op) {
    argument_list list = all_operands(ex, op);
    if (sp_ops[op->op].flags)
        pass(ex, &list, "i1", "", truth(op->flags));
    return call_for(
        ex, op, sp_le_text(ex, "%s.%s", sp_ops[op->op].name, sp_le_mangled(ex, op->type)), &list);
}

// The text is the intrinsic's name, and then any fast-math flags.
static const char *opaque(sp_exporter *ex, const sp_value *op) {
    size_t length = strcspn(op->text, " ");
    argument_list list = all_operands(ex, op);
    return call_intrinsic(ex, sp_le_text(ex, "call%s", op->text + length), sp_le_type(ex, op->type),
                          sp_strndup(&ex->arena, op->text, length), &list);
}

const char *sp_le_intrinsic_op(sp_exporter *ex, const sp_value *op) {
    argument_list list;
    switch (op->op) {
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        return transfer(ex, op);
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
        return masked(ex, op);
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
        return lifetime(ex, op);
    case SP_OP_SCOPE:
        return scopes(ex, op);
    case SP_OP_OVERFLOWS:
        return overflows(ex, op);
    case SP_OP_ASSUME:
        list = all_operands(ex, op);
        return call_for(ex, op, "assume", &list);
    case SP_OP_OPAQUE:
        return sp_starts_with(op->text, "llvm.") && op->arg_count ? opaque(ex, op) : NULL;
    default:
        return op->op >= SP_OP_UMIN && op->op <= SP_OP_BITREVERSE ? arithmetic(ex, op) : NULL;
    }
}

// With `declared`, each type has the attributes that must stand on a declaration too.
static const char *parameter_types(sp_exporter *ex, const sp_value *call, bool declared) {
    const char *fixed = sp_le_detail(ex, call->text, "variadic(");
    uint32_t count = fixed ? (uint32_t)strtoul(fixed, NULL, 10) : call->arg_count;
    sp_words types = {0};
    for (uint32_t i = 1; i < call->arg_count && i <= count; i++) {
        const sp_type *type = call->args[i]->type;
        const char *attrs =
            declared ? sp_le_attrs(ex, sp_arg_attrs(call, i), type, SP_ON_DECLARATION) : "";
        SP_PUSH(&ex->arena, types, sp_le_text(ex, "%s%s", sp_le_type(ex, type), attrs));
    }
    if (fixed)
        SP_PUSH(&ex->arena, types, "...");
    return sp_le_join(ex, &types, ", ");
}

static void declare_callee(sp_exporter *ex, const sp_value *call, const char *convention) {
    const sp_value *callee = call->args[0];
    if (callee->op != SP_OP_GLOBAL || !(callee->global->flags & SP_GLOBAL_FUNCTION))
        return;
    const sp_func *helper = sp_internal_callee(call);
    if (helper && !sp_map_get(&ex->declared, helper->name, strlen(helper->name))) {
        sp_le_declare(ex, helper->name, NULL);
        SP_PUSH(&ex->arena, ex->helpers, helper);
    }
    sp_le_declare(
        ex, callee->global->name,
        sp_le_text(ex, "declare%s%s%s %s %s(%s)%s",
                   callee->global->flags & SP_GLOBAL_UNCERTAIN ? " extern_weak" : "", convention,
                   sp_le_attrs(ex, sp_result_attrs(call), call->type, SP_ON_DECLARATION),
                   sp_le_type(ex, call->type), sp_le_operand(ex, callee),
                   parameter_types(ex, call, true),
                   sp_call_effects(call)->flags & SP_FN_SPECULATABLE ? " speculatable" : ""));
}

const char *sp_le_call(sp_exporter *ex, const sp_value *call) {
    const char *number = sp_le_detail(ex, call->text, "cc");
    const char *convention = number ? sp_le_text(ex, " cc %s", number) : "";
    declare_callee(ex, call, convention);
    sp_effects effects = *sp_call_effects(call);
    effects.flags &= ~(uint32_t)SP_FN_SPECULATABLE; // only a declaration can say so
    sp_words arguments = {0};
    for (uint32_t i = 1; i < call->arg_count; i++) {
        const sp_type *type = call->args[i]->type;
        const char *attrs = sp_le_operand_attrs(ex, sp_arg_attrs(call, i), type, &effects, i);
        SP_PUSH(&ex->arena, arguments,
                sp_le_text(ex, "%s%s %s", sp_le_type(ex, type), attrs,
                           sp_le_operand(ex, call->args[i])));
    }
    const char *type = sp_le_type(ex, call->type);
    if (sp_le_detail(ex, call->text, "variadic("))
        type = sp_le_text(ex, "%s (%s)", type, parameter_types(ex, call, false));
    bool caught = call->next->op == SP_OP_CAUGHT;
    const char *head = call->flags & SP_TAIL ? "tail call" : "call";
    const char *text =
        sp_le_text(ex, "%s%s%s %s %s(%s)%s", caught ? "invoke" : head, convention,
                   sp_le_attrs(ex, sp_result_attrs(call), call->type, SP_ON_RESULT), type,
                   sp_le_operand(ex, call->args[0]), sp_le_join(ex, &arguments, ", "),
                   sp_le_effects(ex, &effects, sp_arg_attrs(call, 0)->abi));
    if (!caught)
        return text;
    sp_block *const *succs = call->block->succs.at;
    return sp_le_text(ex, "%s to label %s unwind label %s", text, ex->labels[succs[0]->id],
                      ex->labels[succs[1]->id]);
}
