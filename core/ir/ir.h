// Modules, functions, blocks and values.
//
// Values in a block are in order of execution. Memory is an SSA value: an op that takes memory
// names in `mem` the op that made the state, and only one state is live at a time. So the order
// and the `mem` links say the same thing, and sp_validate holds them to it. An op such as a call
// stands for its result in `args` and for its memory state in `mem`.
#ifndef SP_CORE_IR_IR_H
#define SP_CORE_IR_IR_H

#include "core/base/map.h"
#include "core/ir/attrs.h"
#include "core/ir/dialect.h"
#include "core/ir/ops.h"
#include "core/ir/tags.h"
#include "core/ir/type.h"

typedef struct sp_module sp_module;
typedef struct sp_func sp_func;
typedef struct sp_block sp_block;
typedef struct sp_value sp_value;
typedef struct sp_global sp_global;

typedef struct sp_position {
    const char *file;
    uint32_t line;
} sp_position;

enum {
    SP_GLOBAL_CONSTANT = 1 << 0,
    SP_GLOBAL_FUNCTION = 1 << 1,
    SP_GLOBAL_EXTERNAL = 1 << 2,  // defined elsewhere, so it may be larger than `size`
    SP_GLOBAL_UNCERTAIN = 1 << 3, // an alias or a weak reference: it may be null, or another global
    SP_GLOBAL_MERGED = 1 << 4,    // the linker may keep another's copy, with only this alignment
    SP_GLOBAL_PER_THREAD = 1 << 5,
    SP_GLOBAL_UNNAMED_ADDR = 1 << 6, // a constant that may share its address with another constant

    // What an optimizer may have learnt from the rest of the module. A counterexample must respect
    // these on either side. A proof holds for any use of the variable, and must not rest on them.
    SP_GLOBAL_INTERNAL = 1 << 7,  // no input points into it, and callees reach it only by arguments
    SP_GLOBAL_TRACKED = 1 << 8,   // every use was seen, so it may have been split or removed
    SP_GLOBAL_SETTABLE = 1 << 9,  // tracked, but callers can put any value in it
    SP_GLOBAL_UNREAD = 1 << 10,   // tracked, and some of its bytes may never be read
    SP_GLOBAL_SURVEYED = 1 << 11, // internal, but a callee may touch it unless it says otherwise
    SP_GLOBAL_MODULE_FACTS = SP_GLOBAL_SURVEYED | SP_GLOBAL_INTERNAL | SP_GLOBAL_TRACKED |
                             SP_GLOBAL_SETTABLE | SP_GLOBAL_UNREAD,
};

// A pointer among a constant's bytes.
typedef struct sp_relocation {
    uint64_t offset;
    const sp_global *target;
    int64_t addend;
} sp_relocation;

// What a constant holds. Arrays have a byte for each of the global's, or are NULL for all zero.
typedef struct sp_contents {
    const uint8_t *data;
    const uint8_t *undef, *poison; // masks of bits
    uint32_t relocation_count;
    const sp_relocation *relocations; // by rising offset
} sp_contents;

struct sp_global {
    const char *name;
    uint32_t flags, space;
    uint64_t size, align;
    const sp_contents *contents; // NULL unless it is a constant with known bytes
    const sp_contents *initial;  // of a tracked variable: bytes that it can hold on entry; or NULL
    // Stands for bytes of a constant that the optimizer knows and `contents` cannot hold, or NULL.
    const char *unmodelled;
    // Of a function: the surveyed variables that it leaves alone, with spaces between; may be NULL.
    const char *never_reads, *never_writes;
};

// Whether a counterexample may choose what the global holds on entry. If not, it holds `contents`
// or `initial`, and without those no difference may depend on its bytes.
static inline bool sp_global_starts_free(const sp_global *global) {
    return !global->contents && !global->unmodelled &&
           (global->flags & (SP_GLOBAL_TRACKED | SP_GLOBAL_SETTABLE)) != SP_GLOBAL_TRACKED;
}

// Whether other bytes left in a variable surely make a difference. A side is NULL where its module
// has no global of that name.
static inline bool sp_global_ends_observed(const sp_global *before, const sp_global *after) {
    uint32_t flags = (before ? before->flags : 0) | (after ? after->flags : 0);
    return !(flags & SP_GLOBAL_TRACKED) || (before && after && !(flags & SP_GLOBAL_UNREAD));
}

// All that a value points to, but for `args` and `block`, is immutable and lives in the module's
// arena, so that clones can share it.
struct sp_value {
    sp_op op;
    uint32_t id; // below func->value_limit; kept by clones and never reused
    uint32_t flags;
    uint32_t arg_count;
    const sp_type *type; // of the result: sp_void_type where there is none
    sp_value **args;
    sp_value *mem;
    sp_block *block;
    sp_value *prev, *next;

    uint64_t aux;                 // see ops.def
    uint64_t align, source_align; // of an access or a local, and of a copy's source; 0 means 1
    sp_ordering ordering;
    union {
        const uint64_t *words;     // const: (bits + 63) / 64 of them, lowest first; or NULL
        const sp_global *global;   // global
        const sp_effects *effects; // call; may be NULL
    };
    const sp_attrs *attrs;     // of a parameter, or of a load's or call's result; may be NULL
    const sp_attrs *arg_attrs; // of a call, fill or copy: one for each operand; may be NULL
    const sp_tags *tags;       // may be NULL
    // Part of the op's identity: an opaque op's name, a calling convention, an atomic's scope.
    const char *text;
    // Names a meaning or promise that is not modelled. Such an op matches only its like, and no
    // counterexample runs through it. One that starts with `!` is only a promise, and may be
    // dropped.
    const char *unmodelled;

    const char *name; // may be NULL, and need not be unique
    sp_position position;
};

struct sp_block {
    uint32_t id; // below func->block_limit
    const char *name;
    sp_func *func;
    sp_value *first, *last; // phis first, and a terminator last
    // An edge appears once in each list. The nth edge from A to B in A's succs is the nth in B's
    // preds.
    SP_VEC(sp_block *) preds, succs;
};

struct sp_func {
    sp_arena arena; // holds the function's blocks and values
    sp_module *module;
    const char *name;
    const sp_type *result;
    sp_attrs result_attrs;
    sp_effects effects;
    bool null_is_valid;
    const char *abi; // must stay as it is: calling convention, variable arguments, personality
    // These two stand in the way of a proof, and not of a counterexample. `unmodelled` names a
    // meaning that spans the body, such as a call that returns twice: only an identical function is
    // proved. `kept` sums up ops whose meaning is only approximated, and must be equal.
    const char *unmodelled, *kept;
    bool optnone; // passes leave it alone. That is no part of its meaning
    // Why the source could not be expressed in this IR, or NULL. The body is then one `unreachable`
    // that means nothing, and `source_hash` tells whether two such sources are the same.
    const char *unsupported;
    uint64_t source_hash[2];
    SP_VEC(sp_value *) params;
    SP_VEC(sp_block *) blocks; // the entry first; it has no predecessor
    uint32_t value_limit, block_limit;
    sp_position position;
};

struct sp_module {
    sp_arena arena;
    const char *file; // that it was read from; may be NULL
    sp_dialect dialect;
    sp_loosenesses loosenesses; // of the compiler whose IR this is; those of after's module count
    bool big_endian;
    uint32_t pointer_bits; // in address space 0
    // The machine whose costs an optimizer is to go by, as LLVM names it, and its extensions. They
    // are no part of the meaning, and either may be NULL.
    const char *triple, *features;
    SP_VEC(sp_global *) globals;
    SP_VEC(sp_func *) funcs;
    sp_map globals_by_name, funcs_by_name, scalar_types;
};

#define SP_EACH_BLOCK(name, func)                                                                  \
    for (sp_block **name##_at = (func)->blocks.at, *name;                                          \
         (func)->blocks.count && name##_at < (func)->blocks.at + (func)->blocks.count &&           \
         (name = *name##_at);                                                                      \
         name##_at++)
// The body of these two may remove the current value.
#define SP_EACH_VALUE(name, block)                                                                 \
    for (sp_value *name = (block)->first, *name##_next; name && (name##_next = name->next, 1);     \
         name = name##_next)
#define SP_EACH_VALUE_BACKWARDS(name, block)                                                       \
    for (sp_value *name = (block)->last, *name##_prev; name && (name##_prev = name->prev, 1);      \
         name = name##_prev)

sp_module *sp_module_new(sp_dialect dialect, bool big_endian, uint32_t pointer_bits);
// Frees the module's functions too. Its clones must be freed first. NULL is ignored.
void sp_module_free(sp_module *module);
// These two copy the name, which must be new.
sp_global *sp_module_add_global(sp_module *module, const char *name, uint64_t size, uint64_t align);
sp_func *sp_module_add_func(sp_module *module, const char *name, const sp_type *result);
sp_global *sp_module_global(const sp_module *module, const char *name);
sp_func *sp_module_func(const sp_module *module, const char *name);

const sp_type *sp_scalar_type(sp_module *module, sp_type_kind kind, uint32_t bits, uint32_t space);
const sp_type *sp_int_type(sp_module *module, uint32_t bits);
const sp_type *sp_ptr_type(sp_module *module);

// A copy with the same ids, which belongs to the same module but is not listed in it.
sp_func *sp_func_clone(const sp_func *func);
// For clones only. NULL is ignored.
void sp_func_free(sp_func *func);
// Gives a listed function the body of its clone, and frees the clone.
void sp_func_replace(sp_func *func, sp_func *clone);

static inline const sp_properties *sp_properties_of(const sp_module *module) {
    return &sp_dialects[module->dialect];
}

static inline bool sp_has_trait(const sp_value *value, uint32_t traits) {
    return sp_ops[value->op].traits & traits;
}

static inline bool sp_is_only_promise(const char *unmodelled) {
    return unmodelled[0] == '!';
}

// A volatile access, or an atomic op that is more than unordered.
static inline bool sp_is_ordered(const sp_value *value) {
    return (value->flags & SP_VOLATILE) || value->ordering > SP_UNORDERED;
}

static inline bool sp_makes_memory(const sp_value *value) {
    return sp_has_trait(value, SP_MAKES_MEMORY) || value->type->kind == SP_TYPE_MEMORY ||
           sp_is_ordered(value);
}

static inline const sp_attrs *sp_result_attrs(const sp_value *value) {
    return value->attrs ? value->attrs : &sp_no_attrs;
}

static inline const sp_attrs *sp_arg_attrs(const sp_value *value, uint32_t operand) {
    return value->arg_attrs ? &value->arg_attrs[operand] : &sp_no_attrs;
}

static inline const sp_effects *sp_call_effects(const sp_value *call) {
    return call->effects ? call->effects : &sp_no_effects;
}

// The low 128 bits of a constant.
static inline sp_u128 sp_const_bits(const sp_value *constant) {
    if (!constant->words)
        return 0;
    sp_u128 high = constant->type->bits > 64 ? constant->words[1] : 0;
    return high << 64 | constant->words[0];
}

// Whether an exception from this call can leave the function at once: nothing catches it, or its
// landing takes only the types that it lists.
bool sp_may_unwind_out(const sp_value *call);

// Of a function imported for a pass that saw its whole module: whether the import may record more
// than a plain one does.
bool sp_rests_on_module(const sp_func *func);

// Which of the successor's preds, and so which operand of its phis, the block's nth edge is.
uint32_t sp_edge_index(const sp_block *block, uint32_t succ);

#endif
