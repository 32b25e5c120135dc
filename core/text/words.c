#include "core/text/words.h"

#include <stdlib.h>

#include "core/ir/intrinsics.h"
#include "core/ir/validate.h"

// clang-format off
#define FLAG(name, bits)          {name, SP_PROPERTY_FLAG, offsetof(OWNER, flags), bits}
#define CHOICE(name, field, bits) {name, SP_PROPERTY_CHOICE, offsetof(OWNER, field), bits}
#define FIELD(kind, field)        {#field, SP_PROPERTY_##kind, offsetof(OWNER, field), 0}
// clang-format on

_Static_assert(sizeof(sp_ordering) == sizeof(uint32_t) && sizeof(sp_heap_role) == sizeof(uint32_t),
               "choices are read and written as uint32_t");

#define OWNER sp_value
const sp_property sp_value_properties[] = {
    FLAG("nsw", SP_NSW),
    FLAG("nuw", SP_NUW),
    FLAG("exact", SP_EXACT),
    FLAG("disjoint", SP_DISJOINT),
    FLAG("nneg", SP_NNEG),
    FLAG("samesign", SP_SAMESIGN),
    FLAG("nonzero", SP_NONZERO),
    FLAG("inbounds", SP_INBOUNDS),
    FLAG("nusw", SP_NUSW),
    FLAG("tail", SP_TAIL),
    FLAG("volatile", SP_VOLATILE),
    FLAG("nontemporal", SP_NONTEMPORAL),
    FLAG("weak", SP_WEAK),
    CHOICE("unordered", ordering, SP_UNORDERED),
    CHOICE("monotonic", ordering, SP_MONOTONIC),
    CHOICE("acquire", ordering, SP_ACQUIRE),
    CHOICE("release", ordering, SP_RELEASE),
    CHOICE("acq_rel", ordering, SP_ACQ_REL),
    CHOICE("seq_cst", ordering, SP_SEQ_CST),
    FIELD(U64, align),
    FIELD(U64, source_align),
    FIELD(TEXT, text),
    FIELD(TEXT, unmodelled),
    {0},
};
#undef OWNER

// A word for several flags comes ahead of those for its parts, so the printer prefers it.
#define OWNER sp_attrs
const sp_property sp_attrs_properties[] = {
    FLAG("noundef", SP_ATTR_NOUNDEF),
    FLAG("nonnull", SP_ATTR_NONNULL),
    FLAG("noalias", SP_ATTR_NOALIAS),
    FLAG("readnone", SP_ATTR_NO_READ | SP_ATTR_NO_WRITE),
    FLAG("writeonly", SP_ATTR_NO_READ),
    FLAG("readonly", SP_ATTR_NO_WRITE),
    FLAG("writable", SP_ATTR_WRITABLE),
    FLAG("dead_on_unwind", SP_ATTR_DEAD_ON_UNWIND),
    FLAG("dead_on_return", SP_ATTR_DEAD_ON_RETURN),
    FLAG("returned", SP_ATTR_RETURNED),
    FLAG("nofree", SP_ATTR_NOFREE),
    FLAG("nocapture", SP_ATTR_NOCAPTURE),
    FLAG("keeps_no_write", SP_ATTR_KEEPS_NO_WRITE),
    FLAG("keeps_no_access", SP_ATTR_KEEPS_NO_ACCESS),
    FLAG("keeps_no_address", SP_ATTR_KEEPS_NO_ADDRESS),
    FLAG("keeps_no_nullness", SP_ATTR_KEEPS_NO_NULLNESS),
    FLAG("returns_no_access", SP_ATTR_RETURNS_NO_ACCESS),
    FLAG("returns_no_address", SP_ATTR_RETURNS_NO_ADDRESS),
    FLAG("byval", SP_ATTR_BYVAL),
    FLAG("sret", SP_ATTR_SRET),
    FIELD(U64, pointee_size),
    FIELD(U64, align),
    FIELD(U64, dereferenceable),
    FIELD(U64, dereferenceable_or_null),
    FIELD(U64, dead_bytes),
    FIELD(U32, extent_arg),
    FIELD(TEXT, abi),
    FIELD(TEXT, unmodelled),
    {0},
};
#undef OWNER

#define OWNER sp_effects
const sp_property sp_effects_properties[] = {
    FLAG("readnone", SP_FN_NO_READ | SP_FN_NO_WRITE),
    FLAG("writeonly", SP_FN_NO_READ),
    FLAG("readonly", SP_FN_NO_WRITE),
    FLAG("argmemonly", (SP_FN_NO_READ | SP_FN_NO_WRITE) ^ (SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG)),
    FLAG("no_read_arg", SP_FN_NO_READ_ARG),
    FLAG("no_write_arg", SP_FN_NO_WRITE_ARG),
    FLAG("no_read_other", SP_FN_NO_READ_OTHER),
    FLAG("no_write_other", SP_FN_NO_WRITE_OTHER),
    FLAG("no_read_hidden", SP_FN_NO_READ_HIDDEN),
    FLAG("no_write_hidden", SP_FN_NO_WRITE_HIDDEN),
    FLAG("no_read_errno", SP_FN_NO_READ_ERRNO),
    FLAG("no_write_errno", SP_FN_NO_WRITE_ERRNO),
    FLAG("nounwind", SP_FN_NOUNWIND),
    FLAG("willreturn", SP_FN_WILLRETURN),
    FLAG("noreturn", SP_FN_NORETURN),
    FLAG("nofree", SP_FN_NOFREE),
    FLAG("nosync", SP_FN_NOSYNC),
    FLAG("speculatable", SP_FN_SPECULATABLE),
    FLAG("mustprogress", SP_FN_MUSTPROGRESS),
    FLAG("library", SP_FN_LIBRARY),
    CHOICE("alloc", heap, SP_HEAP_ALLOC),
    CHOICE("alloc_zeroed", heap, SP_HEAP_ALLOC_ZEROED),
    CHOICE("realloc", heap, SP_HEAP_REALLOC),
    CHOICE("free", heap, SP_HEAP_FREE),
    FIELD(U32, size_arg),
    FIELD(U32, count_arg),
    FIELD(U32, align_arg),
    FIELD(U32, freed_arg),
    FIELD(TEXT, family),
    {0},
};
#undef OWNER

#define OWNER sp_global
const sp_property sp_global_properties[] = {
    FLAG("constant", SP_GLOBAL_CONSTANT),
    FLAG("function", SP_GLOBAL_FUNCTION),
    FLAG("external", SP_GLOBAL_EXTERNAL),
    FLAG("uncertain", SP_GLOBAL_UNCERTAIN),
    FLAG("merged", SP_GLOBAL_MERGED),
    FLAG("per_thread", SP_GLOBAL_PER_THREAD),
    FLAG("unnamed_addr", SP_GLOBAL_UNNAMED_ADDR),
    FLAG("internal", SP_GLOBAL_INTERNAL),
    FLAG("tracked", SP_GLOBAL_TRACKED),
    FLAG("settable", SP_GLOBAL_SETTABLE),
    FLAG("unread", SP_GLOBAL_UNREAD),
    FIELD(U64, size),
    FIELD(U64, align),
    FIELD(U32, space),
    FIELD(TEXT, unmodelled),
    {0},
};
#undef OWNER

#define OWNER sp_func
const sp_property sp_func_properties[] = {
    FIELD(TEXT, abi), FIELD(TEXT, unmodelled), FIELD(TEXT, kept), FIELD(TEXT, unsupported), {0},
};
#undef OWNER

const char *const sp_predicate_names[] = {"eq",  "ne",  "ult", "ule", "ugt", "uge",
                                          "slt", "sle", "sgt", "sge", NULL};
const char *const sp_overflow_names[] = {"uadd", "sadd", "usub", "ssub", "umul", "smul", NULL};
const char *const sp_ordering_names[] = {"not_atomic", "unordered", "monotonic", "acquire",
                                         "release",    "acq_rel",   "seq_cst",   NULL};

const char *sp_aux_name(const sp_value *value) {
    const char *const *names = sp_ordering_names;
    if (sp_plain_op(value->op) != SP_OP_CMPXCHG)
        names = value->op == SP_OP_CMP ? sp_predicate_names : sp_overflow_names;
    for (uint64_t i = 0; *names && i < value->aux; i++)
        names++;
    return *names ? *names : "invalid";
}

const char *sp_aux_key(sp_op op) {
    if (op == SP_OP_LOCAL)
        return "size";
    return op == SP_OP_EXTRACT || op == SP_OP_INSERT ? "index" : NULL;
}

const sp_type *sp_implied_type(sp_module *module, const sp_value *user, uint32_t operand,
                               const sp_type *first) {
    switch (sp_operand_letter(user->op, operand)) {
    case 'r':
        return user->type;
    case 'p':
        return sp_ptr_type(module);
    case 'c':
    case 'm':
        return sp_int_type(module, 1);
    case 'b':
        return sp_int_type(module, 8);
    case 'o':
        return sp_int_type(module, module->pointer_bits);
    case 's':
        return first;
    default:
        return user->op == SP_OP_RETURN ? user->block->func->result : NULL;
    }
}

static int by_rising_key(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

void sp_sort_keys(uint64_t *keys, uint32_t count) {
    qsort(keys, count, sizeof *keys, by_rising_key);
}
