// The importer's state, and what its files offer each other.
//
// Nothing is skipped in silence. Each attribute, flag and kind of metadata is modelled, or listed
// as meaningless, or named in an `unmodelled` or `abi` text; what cannot be expressed at all makes
// its function unsupported.
#ifndef SP_BRIDGE_LLVM_LINKED_IMPORT_H
#define SP_BRIDGE_LLVM_LINKED_IMPORT_H

#include <setjmp.h>

#include "bridge/llvm/linked/module.h"
#include "bridge/llvm/watch/log.h"
#include "core/base/words.h"
#include "core/ir/cfg.h"
#include "core/ir/edit.h"

// The lines of one `define` and of its instructions.
typedef struct sp_defined_lines {
    uint32_t line;
    const char *text; // from `define` on
    SP_VEC(uint32_t) instructions;
} sp_defined_lines;

typedef SP_VEC(sp_defined_lines) sp_source_lines;

typedef struct sp_block_import {
    LLVMBasicBlockRef source;
    sp_block *block; // NULL where it cannot be reached
    uint32_t first;  // how many instructions come before it
    uint32_t label;  // its place among those whose address is taken, from 1; or 0
    bool reached;
    LLVMValueRef brings; // to the phi at hand
} sp_block_import;

// What `memory(...)` says of the target's own state, such as AArch64's matrix registers.
typedef struct sp_target_memory {
    uint32_t denied; // a bit for reading and one for writing, for each of its two kinds
    bool named;      // the attribute does not leave it at the default
    bool special;    // it allows an access that it allows to no other kind of memory
} sp_target_memory;

// What lasts for the import of one function.
typedef struct sp_function_import {
    uint32_t definition; // its number among those of the module
    sp_map byte_homes;   // the local of each value of the byte type
    sp_arena arena;
    LLVMValueRef source;
    sp_func *func;
    sp_map values, blocks; // by LLVM's object
    sp_block_import **blocks_by_id;
    sp_cfg cfg;
    sp_map scope_ids;            // by metadata
    sp_value *constants_end;     // constants go ahead of this, at the top of the entry block
    sp_place place;              // where ops go
    sp_position position;        // that they get
    SP_VEC(LLVMValueRef) phis;   // whose operands are still to come
    sp_map metadata_texts;       // by node
    sp_map spelt_nodes;          // by text
    SP_VEC(sp_value *) frees;    // the `life.end`s that stand for a `stackrestore`
    bool reads_varargs;          // it calls `va_start`
    sp_target_memory target;     // what the function's own attributes say
    uint64_t caught_allocations; // a hash of what their landing pads take
    uint32_t pointer_masks, whole_overflow_pairs, calls_beyond_target_memory; // for its `kept`
    const char *unsupported;
    jmp_buf give_up;
} sp_function_import;

typedef struct sp_importer {
    sp_arena arena; // freed when the import ends
    sp_llvm_import_options options;
    LLVMModuleRef source;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    sp_module *module;
    sp_map types, globals, alias_types, index_ranges; // by LLVM's object
    const void **attribute_rules;                     // by kind
    sp_map attribute_texts, metadata_rules, sync_scopes;
    sp_map texts, shared, alias_shapes;    // by content
    SP_VEC(LLVMValueRef) unread_constants; // globals whose contents are still to come
    sp_map kept_inside;                    // addresses that are not seen to escape the module
    sp_map global_numbers;                 // the names of unnamed globals
    uint32_t unnamed_globals, renamed_alias_types;
    char *printed;      // the module's text, once something has needed it
    sp_map definitions; // in `printed`, by the name that they define
    sp_source_lines printed_lines;
    LLVMTypeRef byte_type;         // once something has needed it
    LLVMModuleRef printing_module; // for attributes that can only be printed
    sp_function_import *f;
} sp_importer;

static inline void *sp_li_get(const sp_map *map, const void *object) {
    return sp_map_get(map, (const void *)&object, sizeof object);
}

static inline void sp_li_put(sp_arena *arena, sp_map *map, const void *object, const void *value) {
    *sp_map_slot(arena, map, (const void *)&object, sizeof object) = (void *)value;
}

static inline sp_block_import *sp_li_block(const sp_importer *im, LLVMBasicBlockRef block) {
    return sp_li_get(&im->f->blocks, block);
}

// support.c

// Leaves the function's import at once.
__attribute__((format(printf, 2, 3))) _Noreturn void sp_li_unsupported(sp_importer *im,
                                                                       const char *format, ...);
// These give text that lives as long as the module, with one copy for all that are equal.
__attribute__((format(printf, 2, 3))) const char *sp_li_format(sp_importer *im, const char *format,
                                                               ...);
const char *sp_li_text(sp_importer *im, const char *text, size_t length);
const char *sp_li_take_message(sp_importer *im, char *message);
// Adds words to a text. Either may be NULL.
void sp_li_append(sp_importer *im, const char **text, const char *words);
// The module's one copy of these bytes, which must have no stray padding.
const void *sp_li_share(sp_importer *im, const void *data, size_t size);
const char *sp_li_printed_module(sp_importer *im);

sp_value *sp_li_emit(sp_importer *im, sp_op op, const sp_type *type, uint32_t arg_count,
                     sp_value *const *args);
#define SP_LI_EMIT(im, op, type, ...)                                                              \
    sp_li_emit(im, op, type, SP_COUNT_OF(((sp_value *[]){__VA_ARGS__})),                           \
               (sp_value *[]){__VA_ARGS__})
// The same number in every lane.
sp_value *sp_li_number(sp_importer *im, const sp_type *type, sp_u128 bits);
sp_value *sp_li_splat(sp_importer *im, const sp_type *type, sp_value *lane);
sp_value *sp_li_compare(sp_importer *im, sp_predicate predicate, sp_value *a, sp_value *b);
sp_value *sp_li_member(sp_importer *im, sp_value *whole, uint32_t index);
// Makes each lane `bits` wide, by `extension` or by a truncation with `flags`.
sp_value *sp_li_resize(sp_importer *im, sp_value *value, uint32_t bits, sp_op extension,
                       uint32_t flags);
// A value that nothing is known about, but that it depends only on `value`.
sp_value *sp_li_blur(sp_importer *im, sp_value *value, const char *unmodelled);

// types.c

const sp_type *sp_li_type(sp_importer *im, LLVMTypeRef type);
// Integers of that width: one, or as many as `shape` has if it is a vector.
const sp_type *sp_li_ints_like(sp_importer *im, const sp_type *shape, uint32_t bits);
uint64_t sp_li_allocated_size(sp_importer *im, LLVMTypeRef type);
// The type's text if it has a format that our types do not tell from `half` or `fp128`, else NULL.
const char *sp_li_rare_format(sp_importer *im, LLVMTypeRef type);
const char *sp_li_type_text(sp_importer *im, LLVMTypeRef type);

static inline const sp_type *sp_li_type_of(sp_importer *im, LLVMValueRef value) {
    return sp_li_type(im, LLVMTypeOf(value));
}

static inline uint32_t sp_li_lane_bits(const sp_type *type) {
    return type->kind == SP_TYPE_VECTOR ? type->element->bits : type->bits;
}

// constants.c

sp_value *sp_li_value(sp_importer *im, LLVMValueRef source);
// The bits of an integer or floating-point constant, lowest first, in the module's arena.
uint64_t *sp_li_words(sp_importer *im, LLVMValueRef constant);

static inline sp_value *sp_li_operand(sp_importer *im, LLVMValueRef user, uint32_t index) {
    return sp_li_value(im, LLVMGetOperand(user, index));
}

// globals.c

void sp_li_name_unnamed_globals(sp_importer *im);
const char *sp_li_global_name(sp_importer *im, LLVMValueRef global);
sp_value *sp_li_global(sp_importer *im, LLVMValueRef source);
// A callee that stands for something that is no function in LLVM.
sp_value *sp_li_made_up_callee(sp_importer *im, const char *name);
bool sp_li_has_label(LLVMBasicBlockRef block);
// The name of the made-up global that a `blockaddress` stands for.
const char *sp_li_label_name(sp_importer *im, LLVMValueRef block_address);
bool sp_li_is_interposable(LLVMValueRef global);
bool sp_li_is_internal(LLVMValueRef global);

// internals.c

// Sets the flags of SP_GLOBAL_MODULE_FACTS. Returns whether the initializer is to be its `initial`.
bool sp_li_add_variable_facts(sp_importer *im, LLVMValueRef variable, sp_global *global);
void sp_li_add_function_facts(sp_importer *im, LLVMValueRef function, sp_global *global);
// Whether a pass may have known what every caller passes, and does with the result.
// Whether all that it does at first is to release, and to wait for another thread's answer.
bool sp_li_waits_for_threads(LLVMValueRef function);
bool sp_li_callers_may_be_known(sp_importer *im, LLVMValueRef function);

// attributes.c

// The attributes of a function, or of a call together with its callee's.
typedef struct sp_signature {
    sp_attrs result;
    sp_attrs *operands; // 0 is the callee: its `abi` lists what must stay but has no meaning here
    uint32_t operand_count;
    sp_effects effects;
    const char *unmodelled;
    uint64_t allocation_kind;
    sp_target_memory target;
    bool may_return_pointer, builtin, no_builtin, null_is_valid;
} sp_signature;

// Of a function or of a call site alone, at LLVM's index. NULL where it is absent.
LLVMAttributeRef sp_li_attribute(LLVMValueRef holder, int index, const char *name);
sp_signature sp_li_signature(sp_importer *im, uint32_t argument_count);
// Adds the attributes of a function or of a call site.
void sp_li_add_attributes(sp_importer *im, sp_signature *signature, LLVMValueRef holder);
// Whether the allocator attributes say nothing but what holds of a function with these effects.
bool sp_li_heap_attributes_fit(const sp_signature *signature, const sp_effects *known);
// Spells the allocator attributes, for a call that leaves them unmodelled.
const char *sp_li_allocator_text(sp_importer *im, const sp_signature *signature);
// Turns allocator attributes into a heap role.
void sp_li_settle_heap_role(sp_importer *im, sp_signature *signature);
// NULL where they promise nothing.
const sp_attrs *sp_li_keep_attrs(sp_importer *im, const sp_attrs *attrs, uint32_t count);
const sp_effects *sp_li_share_effects(sp_importer *im, const sp_effects *effects);

// Whether the function or call has this attribute, which must be a kept one.
static inline bool sp_li_keeps(const sp_signature *signature, const char *attribute) {
    return sp_among_words(signature->operands[0].abi, attribute, strlen(attribute));
}

// passing.c

void sp_li_add_pointee_type(sp_importer *im, sp_attrs *attrs, LLVMValueRef holder, int index);
// Notes where the call passes a value otherwise than its callee declares.
void sp_li_add_site_passing(sp_importer *im, sp_signature *merged, LLVMValueRef call,
                            LLVMValueRef callee);

// spanning.c

// Only a function that is identical to this one is proved. `why` is as for sp_func.unmodelled.
void sp_li_bar_proofs(sp_importer *im, const char *why);
// Once the body is complete.
void sp_li_add_spanning_facts(sp_importer *im);

// bytes.c

// A scalar one.
bool sp_li_is_byte_type(sp_importer *im, LLVMTypeRef type);
// Whether it only moves values of the byte type, or their members, so that sp_li_bytes imports it.
bool sp_li_moves_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode);
sp_value *sp_li_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode);
// Once all blocks are imported.
void sp_li_fill_byte_phi(sp_importer *im, LLVMValueRef phi);

// newer.c

enum { SP_NEWEST_KNOWN_LLVM = 22 }; // the importer knows every flag of its instructions

// Makes the function unsupported if an instruction has a word that the importer has never seen.
void sp_li_refuse_new_words(sp_importer *im);
// An attribute whose value the open library encodes otherwise than LLVM 22, or NULL.
const char *sp_li_strange_encoding(void);

// attribute_values.c

const char *sp_li_attribute_text(sp_importer *im, LLVMAttributeRef attribute);
void sp_li_add_range(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute);
void sp_li_add_initializes(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute);
// Narrows `attrs` to values that lie in one of the ranges too.
void sp_li_narrow(sp_importer *im, sp_attrs *attrs, const sp_value_range *ranges, uint32_t count);

// metadata.c

// Puts the metadata on `op`, and names what of it is not modelled.
const char *sp_li_add_metadata(sp_importer *im, LLVMValueRef instruction, sp_value *op);
// Puts the promises of the terminator's `!llvm.loop` on `op`.
void sp_li_add_loop_promises(sp_importer *im, LLVMValueRef terminator, sp_value *op);
// Names the metadata on the function itself that is not ignored. May be NULL.
const char *sp_li_function_metadata(sp_importer *im);
const sp_tags *sp_li_declared_scopes(sp_importer *im, LLVMValueRef list);
const char *sp_li_metadata_text(sp_importer *im, LLVMValueRef metadata);

// pure.c, address.c, memory.c, calls.c and the intrinsics: each gives the instruction's result.

// Takes constant expressions too.
sp_value *sp_li_pure(sp_importer *im, LLVMValueRef source, LLVMOpcode opcode);
const char *sp_li_fast_math(sp_importer *im, LLVMValueRef source);
sp_value *sp_li_address(sp_importer *im, LLVMValueRef source);
// The operand of a store. A pointer with `inrange` keeps its value here, where nothing indexes it.
sp_value *sp_li_stored_value(sp_value *value);
// Fails unless every index is a plain number.
bool sp_li_constant_offset(sp_importer *im, LLVMValueRef source, int64_t *offset);
sp_value *sp_li_memory(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode);
sp_value *sp_li_call(sp_importer *im, LLVMValueRef call);
// Sets SP_TAIL on the op that the call has become.
void sp_li_mark_tail(sp_importer *im, LLVMValueRef call, sp_value *op);
sp_value *sp_li_va_arg(sp_importer *im, LLVMValueRef instruction);
// NULL where the intrinsic is to be taken as a call.
sp_value *sp_li_pure_intrinsic(sp_importer *im, LLVMValueRef call, const char *name);
sp_value *sp_li_memory_intrinsic(sp_importer *im, LLVMValueRef call, const char *name);
// A fill or a copy from the call's first three arguments.
sp_value *sp_li_transfer(sp_importer *im, LLVMValueRef call, sp_op kind);
void sp_li_require_defined(sp_importer *im, sp_value *value);
// The attributes at the call itself. `unmodelled` names any that its callee's do not imply and that
// are not about an argument or the result.
sp_signature sp_li_call_site(sp_importer *im, LLVMValueRef call);
// For an intrinsic that becomes no op: gives up if the call has any attribute that promises
// something.
void sp_li_expect_bare_call(sp_importer *im, LLVMValueRef call);
// Whether an intrinsic's name, less "llvm.", is `stem` with nothing but types after it.
bool sp_li_is_intrinsic(const char *name, const char *stem);

// stack.c

// For `llvm.stacksave` and `llvm.stackrestore`. NULL for other calls.
sp_value *sp_li_stack_intrinsic(sp_importer *im, LLVMValueRef call);
bool sp_li_starts_varargs(sp_importer *im, LLVMValueRef function);

// freed_locals.c

void sp_li_check_freed_locals(sp_importer *im);

// library.c

bool sp_li_has_library_name(sp_importer *im, LLVMValueRef function);
// Adds what compilers know of the callee by its name. Gives the op that it is, or SP_OP_CALL.
sp_op sp_li_add_library_facts(sp_importer *im, sp_signature *signature, LLVMValueRef callee);

// body.c

// Whether it is a `br` to so many blocks.
bool sp_li_is_branch(LLVMValueRef instruction, unsigned successors);
void sp_li_body(sp_importer *im, const sp_defined_lines *lines, const char *file);
// What the landing pad takes, apart from `cleanup`. May be NULL.
const char *sp_li_clauses(sp_importer *im, LLVMValueRef pad);
sp_position sp_li_debug_position(sp_importer *im, LLVMValueRef value, sp_position otherwise);

// lines.c

const char *sp_li_next_line(const char *line);
// Of a name or number, quoted or not.
size_t sp_li_name_length(const char *text);
sp_source_lines sp_li_scan_lines(sp_arena *arena, const char *text);

// fingerprint.c

// Fills `definitions`, for each `@global`, `%type`, `!node` and `#group`, and `printed_lines`.
void sp_li_index_definitions(sp_importer *im);
// Of a line of the printed module, with the types and nodes that it names. Other globals count by
// their names. Alignment, `unnamed_addr`, debug information and blocks' names are left out.
void sp_li_hash_line(sp_importer *im, const char *line, uint64_t hash[2]);
// Of the function's text and of all that it refers to.
void sp_li_hash_source(sp_importer *im, uint32_t definition, uint64_t hash[2]);
// The same, of a global variable.
void sp_li_hash_variable(sp_importer *im, LLVMValueRef variable, uint64_t hash[2]);

#endif
