// What the importer's files share.
#ifndef SP_BRIDGE_GO_IMPORTER_H
#define SP_BRIDGE_GO_IMPORTER_H

#include "bridge/go/import.h"
#include "bridge/go/schedule.h"
#include "core/ir/edit.h"

// A variable that the collector scans during a call.
typedef struct scan {
    const sp_go_var *var;
    bool live_before; // it is live in `after` in any case
    const struct scan *next;
} scan;

typedef struct importer {
    sp_arena *arena;
    sp_go_pair *pair;
    sp_module *module;
    const sp_type *pointer, *word;
    const char *obstacle, *doubt;
    bool passes_check; // some load is widened ahead of a bounds check, which settles any doubt
    bool rewrites;     // the pass may change any op, and knows all that Go's types say
    bool with_types;   // before's accesses get tags that say which of them those types keep apart
    bool has_kinds[2]; // it has some access of either kind
    const char *blur;
    bool stores_known;    // the address of one of these
    sp_map known_symbols; // whose bytes the compiler may know
    sp_value **old_calls; // by ID: before's

    // The same for both sides.
    bool *is_address;    // by before's IDs: an integer that is used as a pointer
    bool *var_used;      // by index
    bool *var_kept;      // by index: some VarLive names it
    bool *var_watched;   // by index: it has pointers, and the pass changed its writes
    bool defers;         // so a panic may run code that sees the frame
    int64_t area_size;   // of the outgoing arguments; 0 where no value points there
    sp_go_values inputs; // a value for each of the ops that have no operands and are not constant
    const sp_type *result;
    uint32_t result_count;
    const scan **scans; // by the ID of a call

    // Of the side that is being built.
    int which;
    sp_func *func;
    const sp_go_block *block;
    sp_place place;
    sp_position position;
    sp_value **values, **vars, *area;
    sp_map params; // by sp_go_op_name
    uint32_t nesting;
} importer;

#define EACH_LIVE(name, side)                                                                      \
    for (uint32_t name##_id = 0; name##_id < (side)->value_limit; name##_id++)                     \
        for (sp_go_value *name = (side)->by_id[name##_id]; name && name->live; name = NULL)

// emit.c
sp_value *sp_go_emit(importer *m, sp_op op, const sp_type *type, uint32_t count,
                     sp_value *const *args);
#define EMIT(m, op, type, ...)                                                                     \
    sp_go_emit(m, SP_OP_##op, type, SP_COUNT_OF(((sp_value *[]){__VA_ARGS__})),                    \
               (sp_value *[]){__VA_ARGS__})
sp_value *sp_go_constant(importer *m, const sp_type *type, int64_t number);
sp_value *sp_go_offset(importer *m, sp_value *pointer, int64_t offset);
sp_value *sp_go_advance(importer *m, sp_value *base, sp_value *index);
sp_value *sp_go_compare(importer *m, sp_predicate predicate, sp_value *left, sp_value *right);
// Go's SSA is loosely typed: integers stand for pointers, and for integers of other widths.
// What lies above a value's own width is unknown.
sp_value *sp_go_coerce(importer *m, sp_value *value, const sp_type *type);
const sp_type *sp_go_bytes_type(importer *m, int64_t size);
const sp_type *sp_go_shape_type(importer *m, sp_go_shape shape);
// Void for none, and the member itself for one.
const sp_type *sp_go_struct_type(importer *m, const sp_type *const *members, uint32_t count);
// Without the memory that a tuple ends in.
const sp_type *sp_go_type_of(importer *m, const sp_go_value *value);
sp_value *sp_go_global(importer *m, const char *name, int64_t size, uint32_t flags);
// The op with its aux, which tells two ops apart where we give them no meaning.
const char *sp_go_op_name(importer *m, const sp_go_value *value);
// Records the first obstacle, and gives a value to go on with.
sp_value *sp_go_give_up(importer *m, const sp_go_value *value, const char *why);

// ops.c
// Emits the value, and first its operands, unless that is done.
sp_value *sp_go_translate(importer *m, const sp_go_value *value);
sp_value *sp_go_operand(importer *m, const sp_go_value *value, uint32_t index, const sp_type *type);
// The operands ahead of the memory state.
uint32_t sp_go_operand_count(const sp_go_value *value);
// 0 for NULL, and for any value but a live Store.
int64_t sp_go_stored_size(const sp_go_value *value);
bool sp_go_is_input(const sp_go_value *value);
bool sp_go_is_stack_pointer(const sp_go_value *value);

// arithmetic.c
// NULL where the op is not one of these.
sp_value *sp_go_arithmetic(importer *m, const sp_go_value *value);

// calls.c
enum {
    ENDS = SP_FN_WILLRETURN | SP_FN_NOUNWIND | SP_FN_NOSYNC,
    WRITES_ONLY_ARGS = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ARG,
    READS_ONLY_ARGS = SP_FN_NO_READ & ~SP_FN_NO_READ_ARG,
    // What it writes is hidden from the program, and only makes it an event.
    ONLY_LOOKS = ENDS | SP_FN_NO_READ | (SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_HIDDEN),
};
typedef struct call_plan {
    const char *callee;
    const sp_type *type;
    uint32_t effects;
    SP_VEC(sp_value *) args;
    SP_VEC(sp_attrs) attrs;
} call_plan;
void sp_go_pass(importer *m, call_plan *plan, sp_value *arg, uint32_t flags);
sp_value *sp_go_emit_call(importer *m, call_plan *plan);
sp_value *sp_go_call(importer *m, const sp_go_value *value);
sp_value *sp_go_unknown_op(importer *m, const sp_go_value *value);
sp_value *sp_go_nil_check(importer *m, const sp_go_value *value);

// aggregates.c
// A struct, a slice, a string or an interface is an IR struct of its scalars.
uint32_t sp_go_leaf_count(const sp_value *value);
sp_value *sp_go_leaf(importer *m, sp_value *value, uint32_t index);
sp_value *sp_go_join_leaves(importer *m, sp_value *const *leaves, uint32_t count);
// For the ops that make one or take it apart. NULL for any other.
sp_value *sp_go_aggregate_op(importer *m, const sp_go_value *value);
sp_value *sp_go_string_data(importer *m, const char *aux);

// knowledge.c: what Go's rules know, and its SSA does not say.
// These four give before a promise.
void sp_go_know_not_nil(importer *m, sp_value *pointer);
void sp_go_know_truth(importer *m, sp_value *operand);
void sp_go_assume(importer *m, sp_value *truth);
void sp_go_tag_access(importer *m, sp_value *access, const sp_go_value *value);
// The meaning of a call into the runtime that the pass has replaced, or NULL.
sp_value *sp_go_replaced_call(importer *m, const sp_go_value *call);
sp_value *sp_go_known_result(importer *m, const sp_go_value *call, sp_value *result);
// For an op whose meaning, or the memory that it reads, the compiler knows better than we do.
void sp_go_note_unknown(importer *m, const sp_go_value *value);
void sp_go_note_read(importer *m, const sp_go_value *value, const sp_value *address);
sp_value *sp_go_known_symbol(importer *m, const char *name, int64_t size);
// The pointer that a read-only symbol holds at this address, or NULL.
sp_value *sp_go_known_word(importer *m, const sp_value *address);
void sp_go_note_store(importer *m, const sp_value *stored);
void sp_go_spoil_padding(importer *m, sp_value *address, sp_go_shape shape);
bool sp_go_is_never_nil(const sp_go_value *pointer);

// pieces.c
sp_value *sp_go_store_in_pieces(importer *m, const sp_go_value *store, sp_value *address,
                                sp_value *stored);

// machine.c
// A lowered load or store straight to the frame. NULL where the op is none that we know.
sp_value *sp_go_frame_access(importer *m, const sp_go_value *value);

// frame.c
void sp_go_survey(importer *m);
// Makes the parameters and the locals.
void sp_go_open_frame(importer *m);

// collector.c
void sp_go_plan_scans(importer *m);
void sp_go_emit_scans(importer *m, const sp_go_value *call);
sp_value *sp_go_var_def(importer *m, const sp_go_value *value);
sp_value *sp_go_var_live(importer *m, const sp_go_value *value);
sp_value *sp_go_keep_alive(importer *m, const sp_go_value *value);

// changes.c
bool sp_go_writes_first_operand(const sp_go_value *value);
// Whether the other side lacks this value, or has it otherwise, its memory state aside.
bool sp_go_is_changed(const importer *m, int which, const sp_go_value *value);
const char *sp_go_proof_gap(const importer *m);

// widening.c
// For a load of before: the size that after's twin has, if Go's types show that to be safe; or 0.
int64_t sp_go_safe_widening(importer *m, const sp_go_value *load);

#endif
