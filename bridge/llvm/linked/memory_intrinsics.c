// Imports the intrinsics that are memory ops or assumptions of our IR.
#include "bridge/llvm/linked/import.h"

#include <string.h>

static bool promises_something(const sp_attrs *attrs) {
    return !sp_attrs_imply(&sp_no_attrs, attrs);
}

// What must hold of any access anyway, or of every op that a call can become.
static sp_attrs beyond_access(sp_attrs attrs, uint32_t implied) {
    attrs.flags &= ~(implied | SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE | SP_ATTR_RETURNED);
    // A misaligned pointer is poison, which matters to an empty access only under `noundef`.
    if (!(attrs.flags & SP_ATTR_NOUNDEF))
        attrs.align = 0;
    attrs.abi = NULL;
    return attrs;
}

// An intrinsic's declaration says only what its op means. A library function's can say more, though
// C itself makes the operands of `memcpy` noalias.
static sp_signature transfer_signature(sp_importer *im, LLVMValueRef call, sp_op kind) {
    sp_signature site = sp_li_call_site(im, call);
    if (LLVMGetIntrinsicID(LLVMGetCalledValue(call)))
        return site;
    sp_li_add_attributes(im, &site, LLVMGetCalledValue(call));
    for (uint32_t i = 1; kind == SP_OP_MEMCPY && i <= 2; i++)
        site.operands[i].flags &= ~(uint32_t)SP_ATTR_NOALIAS;
    return site;
}

sp_value *sp_li_transfer(sp_importer *im, LLVMValueRef call, sp_op kind) {
    sp_signature site = transfer_signature(im, call, kind);
    sp_value *to = sp_li_operand(im, call, 0), *from = sp_li_operand(im, call, 1);
    if (kind == SP_OP_FILL)
        from = sp_li_resize(im, from, 8, SP_OP_ZEXT, 0);
    sp_value *length = sp_li_operand(im, call, 2);
    length = sp_li_resize(im, length, to->type->bits, SP_OP_ZEXT, SP_NUW);
    sp_value *op = SP_LI_EMIT(im, kind, &sp_void_type, to, from, length);
    op->align = site.operands[1].align;
    op->source_align = site.operands[2].align;
    bool is_volatile = site.operand_count > 4 && !LLVMIsNull(LLVMGetOperand(call, 3));
    op->flags = is_volatile ? SP_VOLATILE : 0U;
    sp_attrs operands[] = {beyond_access(site.operands[1], SP_ATTR_NO_READ),
                           beyond_access(site.operands[2], SP_ATTR_NO_WRITE),
                           beyond_access(site.operands[3], 0)};
    op->arg_attrs = sp_li_keep_attrs(im, operands, SP_COUNT_OF(operands));
    op->unmodelled = site.unmodelled;
    sp_li_mark_tail(im, call, op);
    for (uint32_t i = 1; i < 3; i++)
        if (operands[i].range_count && op->args[i] != sp_li_operand(im, call, i))
            sp_li_unsupported(im, "a range on a length or byte of another width");
    return op;
}

static sp_value *moved_by(sp_importer *im, sp_value *pointer, uint64_t offset) {
    const sp_type *type = sp_li_ints_like(im, pointer->type, pointer->type->bits);
    return offset ? SP_LI_EMIT(im, SP_OP_PTRADD, pointer->type, pointer,
                               sp_li_number(im, type, offset))
                  : pointer;
}

static void assume_apart(sp_importer *im, sp_value *to, sp_value *from, uint64_t length) {
    sp_value *below = sp_li_compare(im, SP_ULE, moved_by(im, to, length), from);
    sp_value *above = sp_li_compare(im, SP_ULE, moved_by(im, from, length), to);
    SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type,
               SP_LI_EMIT(im, SP_OP_OR, below->type, below, above));
}

static sp_value *element_access(sp_importer *im, LLVMValueRef call, sp_value *op, uint64_t align,
                                uint64_t offset) {
    op->ordering = SP_UNORDERED;
    op->align = offset && (offset & -offset) < align ? offset & -offset : align;
    sp_li_append(im, &op->unmodelled, sp_li_add_metadata(im, call, op));
    return op;
}

// An element-atomic fill or copy of a few elements is an unordered access for each. With any other
// length it stays a call.
static sp_value *by_elements(sp_importer *im, LLVMValueRef call, sp_op kind) {
    enum { MOST_ELEMENTS = 64, LARGEST_ELEMENT = 16 };
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 3));
    uint64_t length =
        count && LLVMGetIntTypeWidth(LLVMTypeOf(count)) <= 64 ? LLVMConstIntGetZExtValue(count) : 0;
    sp_signature site = sp_li_call_site(im, call);
    bool fills = kind == SP_OP_FILL;
    sp_attrs rest[] = {beyond_access(site.operands[1], SP_ATTR_NO_READ),
                       beyond_access(site.operands[2], SP_ATTR_NO_WRITE)};
    sp_value *to = sp_li_operand(im, call, 0), *from = sp_li_operand(im, call, 1);
    if (!length || !size || size > LARGEST_ELEMENT || length % size ||
        length / size > MOST_ELEMENTS || site.unmodelled || promises_something(&rest[0]) ||
        promises_something(&rest[1]) || promises_something(&site.operands[3]) ||
        LLVMIsTailCall(call) ||
        (fills ? from->op != SP_OP_CONST : !sp_type_equal(to->type, from->type)))
        return NULL;
    if (kind == SP_OP_MEMCPY)
        assume_apart(im, to, from, length);
    const sp_type *type = sp_li_ints_like(im, to->type, fills ? (uint32_t)(8 * size) : 8);
    // A copy keeps poison to its own byte.
    if (!fills)
        type = sp_type_vector(&im->f->func->module->arena, type, (uint32_t)size);
    sp_value *elements[MOST_ELEMENTS], *op = NULL;
    for (uint64_t at = 0; at < length; at += size)
        elements[at / size] =
            fills
                ? sp_li_number(im, type, sp_low_bits(type->bits) / 0xFF * sp_const_bits(from))
                : element_access(im, call, SP_LI_EMIT(im, SP_OP_LOAD, type, moved_by(im, from, at)),
                                 site.operands[2].align, at);
    for (uint64_t at = 0; at < length; at += size)
        op = element_access(
            im, call,
            SP_LI_EMIT(im, SP_OP_STORE, &sp_void_type, moved_by(im, to, at), elements[at / size]),
            site.operands[1].align, at);
    return op;
}

static void note_other_promises(sp_importer *im, const sp_signature *site, sp_value *op) {
    op->unmodelled = site->unmodelled;
    for (uint32_t i = 0; i < site->operand_count; i++)
        if (promises_something(i ? &site->operands[i] : &site->result))
            sp_li_unsupported(im, "attributes on %s", sp_ops[op->op].name);
}

// `args` are the intrinsic's.
static sp_value *masked_access(sp_importer *im, LLVMValueRef call, sp_op kind,
                               const sp_signature *site, sp_value *const *args) {
    bool loads = kind == SP_OP_MASKED_LOAD;
    sp_value *op = loads ? SP_LI_EMIT(im, kind, args[2]->type, args[0], args[1], args[2])
                         : SP_LI_EMIT(im, kind, &sp_void_type, args[1], args[0], args[2]);
    note_other_promises(im, site, op);
    sp_li_append(im, &op->unmodelled, sp_li_fast_math(im, call));
    sp_li_mark_tail(im, call, op);
    return op;
}

// A gather or a scatter is one masked access for each lane, from the first to the last.
static sp_value *lane_by_lane(sp_importer *im, LLVMValueRef call, sp_op kind,
                              const sp_signature *site, sp_value *const *args, uint64_t align) {
    bool loads = kind == SP_OP_MASKED_LOAD;
    uint32_t count = args[0]->type->count;
    sp_value **lanes = SP_NEW_ARRAY(&im->f->arena, sp_value *, count), *op = NULL;
    for (uint32_t lane = 0; lane < count; lane++) {
        sp_value *own[3];
        for (uint32_t i = 0; i < SP_COUNT_OF(own); i++) {
            own[i] = sp_li_member(im, args[i], lane);
            if (i != (loads ? 0 : 1))
                own[i] =
                    sp_li_splat(im, sp_type_vector(&im->module->arena, own[i]->type, 1), own[i]);
        }
        op = masked_access(im, call, kind, site, own);
        op->align = align;
        sp_li_append(im, &op->unmodelled, sp_li_add_metadata(im, call, op));
        lanes[lane] = loads ? sp_li_member(im, op, 0) : NULL;
    }
    return loads ? sp_li_emit(im, SP_OP_BUILD, args[2]->type, count, lanes) : op;
}

// `args` are as those of `llvm.masked`. `align` holds unless the pointer has that attribute.
static sp_value *masked_with(sp_importer *im, LLVMValueRef call, sp_op kind, sp_value *const *args,
                             uint64_t align) {
    sp_signature site = sp_li_call_site(im, call);
    bool loads = kind == SP_OP_MASKED_LOAD;
    const sp_type *data = args[loads ? 2 : 0]->type;
    sp_attrs *pointer = &site.operands[loads ? 1 : 2];
    if (data->element->bits % 8 || site.result.flags || site.result.unmodelled ||
        (pointer->flags & SP_ATTR_NOUNDEF))
        return NULL;
    align = pointer->align ? pointer->align : align;
    *pointer = beyond_access(*pointer, loads ? SP_ATTR_NO_WRITE : SP_ATTR_NO_READ);
    // Passes add `nonnull` where it is evident.
    sp_attrs operands[3] = {{.flags = pointer->flags & SP_ATTR_NONNULL}};
    pointer->flags &= ~(uint32_t)SP_ATTR_NONNULL;
    if (args[loads ? 0 : 1]->type->kind == SP_TYPE_VECTOR) {
        sp_li_append(im, &site.unmodelled, operands[0].flags ? "nonnull" : NULL);
        return lane_by_lane(im, call, kind, &site, args, align);
    }
    sp_value *op = masked_access(im, call, kind, &site, args);
    op->arg_attrs = sp_li_keep_attrs(im, operands, SP_COUNT_OF(operands));
    op->align = align;
    return op;
}

static sp_value *masked(sp_importer *im, LLVMValueRef call, sp_op kind) {
    sp_value *args[3];
    for (uint32_t i = 0; i < SP_COUNT_OF(args); i++)
        args[i] = sp_li_operand(im, call, i);
    return masked_with(im, call, kind, args, 0);
}

// A gather or a scatter, at a base plus multiples of a stride. Lanes from a length on are off, and
// a length past the last lane is undefined.
static sp_value *strided(sp_importer *im, LLVMValueRef call, sp_op kind) {
    uint32_t first = kind == SP_OP_MASKED_STORE;
    LLVMTypeRef data = LLVMTypeOf(first ? LLVMGetOperand(call, 0) : call);
    uint64_t align = LLVMABIAlignmentOfType(im->layout, LLVMGetElementType(data));
    // A larger one may be meant for the base alone.
    if (sp_li_call_site(im, call).operands[first + 1].align > align)
        return NULL;
    sp_value *base = sp_li_operand(im, call, first), *mask = sp_li_operand(im, call, first + 2);
    sp_value *length = sp_li_operand(im, call, first + 3);
    sp_value *stride =
        sp_li_resize(im, sp_li_operand(im, call, first + 1), base->type->bits, SP_OP_SEXT, 0);
    uint32_t count = mask->type->count;
    sp_value **places = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    sp_value **on = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type,
               sp_li_compare(im, SP_ULE, length, sp_li_number(im, length->type, count)));
    for (uint32_t i = 0; i < count; i++) {
        places[i] = i ? SP_LI_EMIT(im, SP_OP_PTRADD, base->type, places[i - 1], stride) : base;
        sp_value *within = sp_li_compare(im, SP_ULT, sp_li_number(im, length->type, i), length);
        on[i] =
            SP_LI_EMIT(im, SP_OP_SELECT, within->type, within, sp_li_member(im, mask, i), within);
    }
    sp_value *pointers = sp_li_emit(
        im, SP_OP_BUILD, sp_type_vector(&im->module->arena, base->type, count), count, places);
    mask = sp_li_emit(im, SP_OP_BUILD, mask->type, count, on);
    sp_value *value = first ? sp_li_operand(im, call, 0)
                            : sp_li_emit(im, SP_OP_POISON, sp_li_type(im, data), 0, NULL);
    return masked_with(im, call, kind,
                       first ? (sp_value *[]){value, pointers, mask}
                             : (sp_value *[]){pointers, mask, value},
                       align);
}

// Stands for a call that does nothing.
static sp_value *nothing(sp_importer *im, LLVMValueRef call) {
    sp_li_expect_bare_call(im, call);
    return sp_li_number(im, sp_int_type(im->module, 1), 1);
}

// A prefetch has no effect, so poison in its pointer does no harm.
static sp_value *prefetch(sp_importer *im, LLVMValueRef call, sp_op unused) {
    (void)unused;
    sp_signature site = sp_li_call_site(im, call);
    site.operands[1].flags &= ~(uint32_t)SP_ATTR_NONNULL;
    site.operands[1] = beyond_access(site.operands[1], SP_ATTR_NO_WRITE);
    for (uint32_t i = 1; i < site.operand_count; i++)
        if (site.unmodelled || promises_something(&site.operands[i]))
            return NULL;
    return sp_li_number(im, sp_int_type(im->module, 1), 1);
}

static sp_value *lifetime(sp_importer *im, LLVMValueRef call, sp_op kind) {
    LLVMValueRef slot = LLVMGetOperand(call, 0);
    if (!LLVMIsAAllocaInst(slot)) // LLVM allows poison too
        return nothing(im, call);
    sp_signature site = sp_li_call_site(im, call);
    sp_value *op = SP_LI_EMIT(im, kind, &sp_void_type, sp_li_value(im, slot));
    // All these are true of a local.
    sp_attrs *attrs = &site.operands[1];
    attrs->flags &= ~(uint32_t)(SP_ATTR_NONNULL | SP_ATTR_NOUNDEF | SP_ATTR_NOCAPTURE);
    attrs->align = attrs->align <= op->args[0]->align ? 0 : attrs->align;
    note_other_promises(im, &site, op);
    return op;
}

// Comparing poison gives poison, and an uninitialised bit may differ from itself.
void sp_li_require_defined(sp_importer *im, sp_value *value) {
    const sp_type *type = value->type;
    if (value->op == SP_OP_CONST || value->op == SP_OP_GLOBAL)
        return;
    if (!sp_type_is_scalar(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            sp_li_require_defined(im, sp_li_member(im, value, i));
        return;
    }
    if (type->kind == SP_TYPE_FLOAT)
        value = SP_LI_EMIT(im, SP_OP_BITCAST, sp_int_type(im->module, type->bits), value);
    SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type, sp_li_compare(im, SP_EQ, value, value));
}

// This depends on memory, and holds only where it stands. So it is a call that does nothing, and
// has the attribute on its argument.
static void assume_dereferenceable(sp_importer *im, const char *tag, sp_value *const *args,
                                   uint32_t count) {
    if (count != 2 || args[0]->type->kind != SP_TYPE_PTR || args[1]->op != SP_OP_CONST ||
        sp_const_bits(args[1]) > INT32_MAX)
        sp_li_unsupported(im, "an assumed \"%s\" of a varying or huge size", tag);
    sp_attrs operands[] = {{0}, {.flags = SP_ATTR_NOCAPTURE}};
    *(strcmp(tag, "dereferenceable") ? &operands[1].dereferenceable_or_null
                                     : &operands[1].dereferenceable) =
        (uint64_t)sp_const_bits(args[1]);
    sp_effects effects = {.flags = SP_FN_NO_READ | SP_FN_NO_WRITE | SP_FN_NOFREE | SP_FN_NOUNWIND |
                                   SP_FN_WILLRETURN | SP_FN_NOSYNC};
    sp_value *op = SP_LI_EMIT(im, SP_OP_CALL, &sp_void_type,
                              sp_li_made_up_callee(im, "llvm.assume dereferenceable"), args[0]);
    op->effects = sp_li_share_effects(im, &effects);
    op->arg_attrs = sp_li_keep_attrs(im, operands, SP_COUNT_OF(operands));
}

// The low bits that an alignment clears. One that is no power of two admits only null.
static sp_value *alignment_mask(sp_importer *im, sp_value *align) {
    const sp_type *type = align->type;
    sp_value *one = sp_li_number(im, type, 1);
    sp_value *is_power = sp_li_compare(im, SP_EQ, SP_LI_EMIT(im, SP_OP_CTPOP, type, align), one);
    return SP_LI_EMIT(im, SP_OP_SELECT, type, is_power, SP_LI_EMIT(im, SP_OP_SUB, type, align, one),
                      sp_li_number(im, type, ~(sp_u128)0));
}

// The operands are a pointer, an alignment, and perhaps an offset to take from the pointer first.
static sp_value *is_aligned(sp_importer *im, sp_value *const *args, uint32_t count) {
    uint32_t width = args[0]->type->bits;
    sp_value *address = SP_LI_EMIT(im, SP_OP_PTRTOINT, sp_int_type(im->module, width), args[0]);
    if (count > 2)
        address = SP_LI_EMIT(im, SP_OP_SUB, address->type, address,
                             sp_li_resize(im, args[2], width, SP_OP_SEXT, 0));
    width = args[1]->type->bits > width ? args[1]->type->bits : width;
    address = sp_li_resize(im, address, width, SP_OP_ZEXT, 0);
    sp_value *mask = alignment_mask(im, sp_li_resize(im, args[1], width, SP_OP_ZEXT, 0));
    return sp_li_compare(im, SP_EQ, SP_LI_EMIT(im, SP_OP_AND, mask->type, address, mask),
                         sp_li_number(im, mask->type, 0));
}

// Any other bundle is an assumption of unknown truth about its operands.
static void assume_bundle(sp_importer *im, const char *tag, const LLVMValueRef *operands,
                          uint32_t count) {
    if (!strcmp(tag, "ignore") || !strcmp(tag, "cold"))
        return;
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    for (uint32_t i = 0; i < count; i++)
        args[i] = sp_li_value(im, operands[i]);
    sp_value *holds;
    if (!strcmp(tag, "noundef") && count == 1) {
        sp_li_require_defined(im, args[0]);
        return;
    }
    if (sp_starts_with(tag, "dereferenceable")) {
        assume_dereferenceable(im, tag, args, count);
        return;
    }
    if (!strcmp(tag, "nonnull") && count == 1) {
        sp_value *null = sp_li_value(im, LLVMConstNull(LLVMTypeOf(operands[0])));
        holds = sp_li_compare(im, SP_NE, args[0], null);
    } else if (!strcmp(tag, "align") && count >= 2 && args[1]->type->bits <= SP_WORD_BITS) {
        holds = is_aligned(im, args, count);
    } else {
        holds = sp_li_emit(im, SP_OP_OPAQUE, sp_int_type(im->module, 1), count, args);
        holds->text = sp_li_format(im, "assume \"%s\"", tag);
    }
    SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type, holds);
}

static sp_value *assumption(sp_importer *im, LLVMValueRef call) {
    for (unsigned i = 0; i < LLVMGetNumOperandBundles(call); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, i);
        size_t length;
        const char *tag = LLVMGetOperandBundleTag(bundle, &length);
        tag = sp_li_text(im, tag, length);
        uint32_t count = LLVMGetNumOperandBundleArgs(bundle);
        LLVMValueRef *operands = SP_NEW_ARRAY(&im->f->arena, LLVMValueRef, count);
        for (uint32_t j = 0; j < count; j++)
            operands[j] = LLVMGetOperandBundleArgAtIndex(bundle, j);
        LLVMDisposeOperandBundle(bundle);
        assume_bundle(im, tag, operands, count);
    }
    sp_signature site = sp_li_call_site(im, call);
    sp_value *op = SP_LI_EMIT(im, SP_OP_ASSUME, &sp_void_type, sp_li_operand(im, call, 0));
    site.operands[1].flags &= ~(uint32_t)SP_ATTR_NOUNDEF;
    note_other_promises(im, &site, op);
    return op;
}

static sp_value *scope(sp_importer *im, LLVMValueRef call) {
    sp_signature site = sp_li_call_site(im, call);
    sp_value *op = sp_li_emit(im, SP_OP_SCOPE, &sp_void_type, 0, NULL);
    op->tags = sp_li_declared_scopes(im, LLVMGetOperand(call, 0));
    note_other_promises(im, &site, op);
    return op;
}

sp_value *sp_li_memory_intrinsic(sp_importer *im, LLVMValueRef call, const char *name) {
    static const struct {
        const char *stem;
        sp_value *(*import)(sp_importer *, LLVMValueRef, sp_op);
        sp_op op;
    } rules[] = {
        {"lifetime.start", lifetime, SP_OP_LIFE_START},
        {"lifetime.end", lifetime, SP_OP_LIFE_END},
        {"memset", sp_li_transfer, SP_OP_FILL},
        {"memset.inline", sp_li_transfer, SP_OP_FILL},
        {"memcpy", sp_li_transfer, SP_OP_MEMCPY},
        {"memcpy.inline", sp_li_transfer, SP_OP_MEMCPY},
        {"memmove", sp_li_transfer, SP_OP_MEMMOVE},
        {"memset.element.unordered.atomic", by_elements, SP_OP_FILL},
        {"memcpy.element.unordered.atomic", by_elements, SP_OP_MEMCPY},
        {"memmove.element.unordered.atomic", by_elements, SP_OP_MEMMOVE},
        {"prefetch", prefetch, SP_OP_CALL},
        {"masked.load", masked, SP_OP_MASKED_LOAD},
        {"masked.store", masked, SP_OP_MASKED_STORE},
        {"masked.gather", masked, SP_OP_MASKED_LOAD},
        {"masked.scatter", masked, SP_OP_MASKED_STORE},
        {"experimental.vp.strided.load", strided, SP_OP_MASKED_LOAD},
        {"experimental.vp.strided.store", strided, SP_OP_MASKED_STORE},
    };
    for (size_t i = 0; i < SP_COUNT_OF(rules); i++)
        if (sp_li_is_intrinsic(name, rules[i].stem))
            return rules[i].import(im, call, rules[i].op);
    if (!strcmp(name, "assume"))
        return assumption(im, call);
    if (!strcmp(name, "experimental.noalias.scope.decl"))
        return scope(im, call);
    if (!strcmp(name, "donothing"))
        return nothing(im, call);
    // As calls, these could not reach locals or leave by another way, which they do.
    if (sp_starts_with(name, "coro.") || sp_starts_with(name, "local") ||
        sp_starts_with(name, "eh.sjlj"))
        sp_li_unsupported(im, "llvm.%s", name);
    return sp_li_stack_intrinsic(im, call);
}
