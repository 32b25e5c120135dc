// Changes that no obligation is about. A pair with one is not called `bounded`.
#include "core/ir/compare.h"
#include "verify/exact/encoder.h"

static bool keeps_attrs(const sp_attrs *before, const sp_attrs *after) {
    uint32_t unchecked = SP_ATTR_NOALIAS | SP_ATTR_WRITABLE | SP_ATTR_RETURNED |
                         SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND;
    return !((before->flags ^ after->flags) &
             (SP_ATTR_BYVAL | SP_ATTR_SRET | (after->flags & unchecked))) &&
           before->pointee_size == after->pointee_size && sp_text_equal(before->abi, after->abi) &&
           (!(after->flags & SP_ATTR_BYVAL) || before->align == after->align);
}

static bool keeps_signature(const sp_func *before, const sp_func *after) {
    sp_effects unchecked = after->effects;
    unchecked.flags &= SP_FN_SPECULATABLE;
    bool keeps = sp_effects_imply(&before->effects, &unchecked) &&
                 sp_text_equal(before->abi, after->abi) &&
                 before->null_is_valid <= after->null_is_valid &&
                 keeps_attrs(&before->result_attrs, &after->result_attrs);
    for (uint32_t i = 0; keeps && i < before->params.count; i++)
        keeps = keeps_attrs(sp_result_attrs(before->params.at[i]),
                            sp_result_attrs(after->params.at[i]));
    return keeps;
}

static bool has_tags(const sp_func *func, const sp_tags *tags) {
    sp_arena arena = {0};
    sp_like_types like = {0};
    bool found = false;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            found = found || sp_tags_equal(&arena, &like, op->tags, tags);
    sp_arena_free(&arena);
    return found;
}

static bool has_unseen_op(const sp_func *func, const sp_func *before) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->ordering || (func == before ? sp_x_is_opaque(op) : op->unmodelled != NULL) ||
                (func != before && op->tags && !has_tags(before, op->tags)))
                return true;
    return false;
}

const char *sp_x_unseen_change(const sp_func *before, const sp_func *after) {
    if (!keeps_signature(before, after))
        return "the function's attributes or calling convention change";
    return has_unseen_op(before, before) || has_unseen_op(after, before)
               ? "an op is atomic, is not modelled, or has new alias tags"
               : NULL;
}
