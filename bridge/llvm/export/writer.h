// The exporter's state, and what its files offer each other. Parts of a line are built as texts,
// which live until the export ends. After a refusal the work goes on, and nothing is written.
#ifndef SP_BRIDGE_LLVM_EXPORT_WRITER_H
#define SP_BRIDGE_LLVM_EXPORT_WRITER_H

#include "bridge/llvm/export.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "core/ir/cfg.h"
#include "core/ir/internal.h"

typedef struct sp_exporter {
    sp_arena arena;
    const sp_module *module;
    uint32_t version;
    sp_error *error;
    bool refused;
    sp_position position; // of what is being written

    sp_words lines, declarations, nodes;
    sp_map declared;                   // functions by name, defined ones too
    sp_map node_names;                 // by content
    SP_VEC(const sp_global *) globals; // in the order of their first use
    sp_map used_globals;
    SP_VEC(const sp_func *) helpers; // internal functions that are called, and so written too

    // Of the function at hand.
    bool in_helper;
    const char **operands, **labels; // by id
    sp_map local_names;
    const sp_type **held; // by id: the one type that a local is accessed as, or sp_void_type
    uint32_t *uses;       // by id
} sp_exporter;

// text.c

__attribute__((format(printf, 2, 3))) const char *sp_le_text(sp_exporter *ex, const char *format,
                                                             ...);
// A line of the body, indented.
__attribute__((format(printf, 2, 3))) void sp_le_line(sp_exporter *ex, const char *format, ...);
// Gives a text to go on with.
const char *sp_le_refuse(sp_exporter *ex, const char *what);
const char *sp_le_join(sp_exporter *ex, const sp_words *texts, const char *between);
const char *sp_le_quoted(sp_exporter *ex, const void *bytes, size_t size);
const char *sp_le_symbol(sp_exporter *ex, const char *name);
// A name that nothing in the function has yet, with its `%`. `wish` may be NULL.
const char *sp_le_local_name(sp_exporter *ex, const char *wish, const char *stem);
// What stands between `start` and the next ')' or space, in a text that may be NULL. NULL if
// absent.
const char *sp_le_detail(sp_exporter *ex, const char *text, const char *start);

// values.c

const char *sp_le_layout(sp_exporter *ex);
const char *sp_le_type(sp_exporter *ex, const sp_type *type);
// As in the name of an intrinsic: "v4i32".
const char *sp_le_mangled(sp_exporter *ex, const sp_type *type);
const char *sp_le_integer(sp_exporter *ex, sp_u128 bits, uint32_t width);
// Whether it is written where it is used, and so has no line.
bool sp_le_is_inline(const sp_value *value);
const char *sp_le_operand(sp_exporter *ex, const sp_value *value);
// The operand after its type.
const char *sp_le_typed(sp_exporter *ex, const sp_value *value);
const char *sp_le_use_global(sp_exporter *ex, const sp_global *global);
// NULL for a function that is declared already.
const char *sp_le_global(sp_exporter *ex, const sp_global *global);

// Bytes from one element of this type to the next.
uint64_t sp_le_stride(const sp_type *type);

// idioms.c

// Comes before the rest of these, for each function.
void sp_le_survey(sp_exporter *ex, const sp_func *func);
// Whether it is a product that the address after it spells as a typed index, and so has no line.
bool sp_le_is_scaled_index(const sp_exporter *ex, const sp_value *op);
// Such as "i32, ptr %p, i64 %i".
const char *sp_le_indexed(sp_exporter *ex, const sp_value *ptradd);
const char *sp_le_local_type(sp_exporter *ex, const sp_value *local);
// NULL where the module names none that takes our data layout.
const char *sp_le_triple(const sp_module *module);

// promises.c. Each text is empty, or begins with what parts it from the text before.

typedef enum sp_attrs_place { SP_ON_RESULT, SP_ON_ARGUMENT, SP_ON_DECLARATION } sp_attrs_place;

const char *sp_le_attrs(sp_exporter *ex, const sp_attrs *attrs, const sp_type *type,
                        sp_attrs_place place);
// Of a call's or a function's operand, with those that its heap role gives it.
const char *sp_le_operand_attrs(sp_exporter *ex, const sp_attrs *attrs, const sp_type *type,
                                const sp_effects *effects, uint32_t operand);
// `kept` is an `abi` text, and may be NULL.
const char *sp_le_effects(sp_exporter *ex, const sp_effects *effects, const char *kept);
const char *sp_le_metadata(sp_exporter *ex, const sp_value *value);
const char *sp_le_scope_list(sp_exporter *ex, const sp_scope *scopes, uint32_t count);

// ops.c and calls.c. Each gives the op's last instruction, and writes any before it.

const char *sp_le_op(sp_exporter *ex, const sp_value *op);
const char *sp_le_call(sp_exporter *ex, const sp_value *call);
// For the ops that LLVM spells as intrinsics; NULL for others.
const char *sp_le_intrinsic_op(sp_exporter *ex, const sp_value *op);
// `declaration` is used if the name is new.
void sp_le_declare(sp_exporter *ex, const char *name, const char *declaration);

#endif
