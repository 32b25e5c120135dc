// One run: the meaning of each op, by the file that gives it.
//
// A cautious run stands for all of a function's free choices, and stops at whatever may be
// undefined. Any other run makes its choices, and stops as undefined only where that is certain.
// Functions that return a bool give false once the run has stopped.
#ifndef SP_VERIFY_CONCRETE_MACHINE_H
#define SP_VERIFY_CONCRETE_MACHINE_H

#include "verify/concrete/world.h"

// machine.c: the caller sets `world`, `plan`, `side`, `cautious` and `step_limit`, and zeroes the
// rest but for `before` and `trace`.
void sp_machine_run(sp_machine *machine);

// boundary.c: the function's own parameters, result and promises.
bool sp_enter(sp_machine *machine);
void sp_leave(sp_machine *machine, sp_run_end end, const sp_value *op);
// A lane that breaks a promise becomes poison, or stops the run.
bool sp_keep_promises(sp_machine *machine, sp_scalar *lanes, const sp_type *type,
                      const sp_attrs *attrs);
// The same for the value of a parameter, a load or a call.
bool sp_keep_result_promises(sp_machine *machine, const sp_value *op);
// Stops the run unless the value is a single one. Its bits may still be unknown.
bool sp_need_defined(sp_machine *machine, const sp_scalar *scalar, const char *why);
bool sp_need_known(sp_machine *machine, const sp_scalar *scalar, const char *why);

// integers.c, floats.c, pointers.c and pure.c: ops that touch no memory.
sp_scalar sp_integer_op(sp_machine *machine, const sp_value *op, const sp_scalar *args);
// The bits of the op's result that the input's poison in its operands reaches.
sp_scalar sp_confine_poison(const sp_machine *machine, const sp_value *op, const sp_scalar *args);
// Of mathematics: returns whether C leaves the result no freedom, and the run knows it.
bool sp_run_exact_function(sp_machine *machine, const sp_call *call, sp_scalar *result);
sp_scalar sp_float_op(sp_machine *machine, const sp_value *op, const sp_scalar *args);
bool sp_predicate_holds(sp_predicate predicate, sp_u128 a, sp_u128 b, uint32_t width);
sp_scalar sp_pointer_to(const sp_machine *machine, sp_object *object, int64_t offset);
sp_scalar sp_pointer_add(const sp_machine *machine, const sp_value *op, const sp_scalar *args);
sp_scalar sp_address_compare(const sp_machine *machine, const sp_value *op, const sp_scalar *args);
bool sp_points_inside(const sp_scalar *pointer, bool or_at_end);
sp_object *sp_make_object(sp_machine *machine, const sp_value *maker, sp_object_kind kind,
                          uint64_t size, uint64_t align);
void sp_run_global(sp_machine *machine, const sp_value *op);
// A run that is not cautious gives each use of an uninitialised bit a value.
sp_scalar sp_use(sp_machine *machine, const sp_value *op, sp_scalar scalar, uint32_t lane);
// Any one value, which is the same wherever it is seen.
sp_scalar sp_free_pick(sp_machine *machine, uint32_t width);
void sp_run_pure(sp_machine *machine, const sp_value *op);

// undef.c. The first is told when an op of after picks uninitialised bits. The second then runs
// that op again for each op that uses its value.
void sp_note_undef_use(sp_machine *after, const sp_value *op);
void sp_pick_anew(sp_machine *after, const sp_value *user, const sp_value *value);
// Whether no choice of before's finished run gives `value`, which it had as `left`, those bits.
bool sp_is_no_member(sp_machine *before, const sp_value *value, const sp_scalar *left,
                     const sp_scalar *right);

static inline const sp_type *sp_lane_type(const sp_type *type) {
    return type->lanes[0].type;
}

static inline sp_scalar sp_poison(void) {
    return (sp_scalar){.flags = SP_IS_POISON};
}

// Poison of the input's in the bits of `mask`, where that is granted not to spread.
static inline sp_scalar sp_partly_poison(sp_u128 bits, sp_u128 mask) {
    return (sp_scalar){
        .bits = bits & ~mask, .unknown = mask, .flags = mask ? SP_IS_POISON | SP_IS_BROUGHT : 0};
}

static inline bool sp_is_own_poison(uint16_t flags) {
    return (flags & (SP_IS_POISON | SP_IS_BROUGHT)) == SP_IS_POISON;
}

// A lane of the input, as this run takes it.
static inline sp_scalar sp_brought(const sp_machine *machine, sp_scalar lane, uint32_t width) {
    return (lane.flags & SP_IS_POISON) && sp_is_granted(machine, SP_LOOSE_POISON_SPREADS)
               ? sp_partly_poison(0, sp_low_bits(width))
               : lane;
}

// Whether uninitialised bits with these flags have one value, in `bits`, at all their uses.
static inline bool sp_picks_once(const sp_machine *machine, uint16_t flags) {
    return (flags & SP_IS_INPUT) && sp_is_granted(machine, SP_LOOSE_UNDEF_USED_TWICE);
}

static inline sp_scalar sp_vague(void) {
    return (sp_scalar){.flags = SP_IS_VAGUE};
}

// memory.c: the logs. Nothing here checks that an access is defined.
typedef struct sp_span {
    const sp_entry *entry; // NULL for an object's first contents
    sp_object *object;     // that holds it, at the end of any copies
    sp_supply *supply;     // where the world supplies the bytes
    int64_t index;         // in the entry's bytes, the supply or the object
    int64_t length;        // this many bytes from here on lie in the same way
    const sp_value *writer;
} sp_span;

// The last entry ahead of `*place` in the log that has written the byte, or NULL. It moves
// `*place`.
const sp_entry *sp_earlier_write(const sp_object_state *state, int64_t offset, uint32_t *place);
sp_span sp_find_span(sp_machine *machine, sp_object *object, int64_t offset, uint32_t time);
sp_cell sp_span_cell(sp_machine *machine, const sp_span *span, int64_t index);
sp_cell sp_read_cell(sp_machine *machine, sp_object *object, int64_t offset, uint32_t time);
// The caller fills in what the kind needs.
sp_entry *sp_log_write(sp_machine *machine, sp_object *object, int64_t start, uint64_t size,
                       sp_entry_kind kind);
void sp_write_fill(sp_machine *machine, sp_object *object, int64_t start, uint64_t size,
                   sp_cell cell);
// Makes up to `size` bytes poison, if the pointer has an object.
void sp_discard_bytes(sp_machine *machine, const sp_scalar *pointer, uint64_t size);
void sp_write_copy(sp_machine *machine, sp_object *to, int64_t start, sp_object *from,
                   int64_t from_start, uint64_t size);
void sp_write_scalar(sp_machine *machine, sp_object *object, int64_t start, const sp_scalar *scalar,
                     uint32_t width);
void sp_write_value(sp_machine *machine, sp_object *object, int64_t start, const sp_type *type,
                    const sp_scalar *lanes);
sp_scalar sp_read_scalar(sp_machine *machine, sp_object *object, int64_t start,
                         const sp_need *need);
// `need` has the whole value's type.
void sp_read_value(sp_machine *machine, sp_object *object, int64_t start, sp_need need,
                   sp_scalar *lanes);
void sp_end_life(sp_machine *machine, sp_object *object);

// cells.c: values as bytes. A unit is a scalar or a vector.
sp_cell sp_scalar_cell(const sp_scalar *scalar, uint32_t width, uint32_t index, bool big_endian);
sp_scalar sp_cells_scalar(const sp_cell *cells, const sp_type *type, bool big_endian);
void sp_unit_to_cells(const sp_lane *layout, const sp_scalar *lanes, sp_cell *cells,
                      bool big_endian);
void sp_cells_to_unit(const sp_lane *layout, const sp_cell *cells, sp_scalar *lanes,
                      bool big_endian);

static inline sp_cell sp_undef_cell(void) {
    return (sp_cell){.unknown = UINT8_MAX, .flags = SP_IS_UNDEF};
}

static inline sp_cell sp_poison_cell(void) {
    return (sp_cell){.poison = UINT8_MAX};
}

// access.c: whether an access is defined.
typedef struct sp_access {
    uint64_t size, align;
    bool writes;
    bool by_tail_call;
    bool for_byval; // the LangRef does not say whose read that is
    const sp_tags *tags;
    // Set by the check:
    sp_object *object;
    int64_t start;
    bool gives_poison; // it reads what the function has promised only to write
} sp_access;

static inline void sp_widen(sp_byte_range *range, const sp_access *access) {
    int64_t end = access->start + (int64_t)access->size;
    if (range->start == range->end)
        *range = (sp_byte_range){access->start, end};
    range->start = access->start < range->start ? access->start : range->start;
    range->end = end > range->end ? end : range->end;
}

bool sp_check_access(sp_machine *machine, const sp_scalar *pointer, sp_access *access);
// Checks only that the bytes lie in an object that has not been freed.
bool sp_check_bounds(sp_machine *machine, const sp_scalar *pointer, sp_access *access);
bool sp_is_aligned(const sp_machine *machine, const sp_scalar *pointer, uint64_t align);
// The one that is not private and holds this address, or NULL.
sp_object *sp_object_at(const sp_world *world, sp_u128 address);
// Whether the function's own attributes let it, or a callee, touch the object in this way.
bool sp_func_may_touch(const sp_machine *machine, const sp_object *object, uint16_t param,
                       bool writes);

// aliasing.c
bool sp_check_aliasing(sp_machine *machine, uint16_t param, sp_access *access);
void sp_check_group(sp_machine *machine, const sp_value *op, const sp_scalar *value, uint64_t size);
// At the end of after's run: whether its tags or invariant loads are false of what the caller and
// the callees may do. It fills in the mismatch if so.
bool sp_breaks_lasting_promise(sp_machine *after);
// Whether alias tags forbid a read of this byte, at any point of the finished run.
bool sp_tags_forbid_read(const sp_machine *machine, const sp_object *object, int64_t offset,
                         const sp_tags *tags);

// spelt.c. The first returns whether the opaque op is one that it has run.
bool sp_run_spelt_op(sp_machine *machine, const sp_value *op);
bool sp_leaves_index_range(const sp_machine *machine, const sp_value *op, const sp_access *access);
void sp_limit_capture(sp_machine *machine, const sp_value *store, const sp_access *access);
// The constant that holds these bytes of a function's prefix data, or NULL.
sp_object *sp_prefix_holding(const sp_machine *machine, const sp_object *function, int64_t start,
                             uint64_t size);
extern const char sp_forbids_target_state[];
// Why after's call is undefined for the way in which it passes an argument, or NULL.
const char *sp_fault_in_passing(const sp_machine *after, const sp_call *expected,
                                const sp_call *found);

// effects.c, heap.c, library.c and calls.c: ops that touch memory.
void sp_run_memory_op(sp_machine *machine, const sp_value *op);
// A pure op or a plain access on integers that no lane can hold. Their values are not known.
void sp_run_wide(sp_machine *machine, const sp_value *op);
void sp_run_heap_call(sp_machine *machine, sp_call *call);
bool sp_free_block(sp_machine *machine, const sp_scalar *pointer, const char *family);
// Whether the call is to run as one of any unknown callee.
bool sp_is_scripted_library(const sp_machine *machine, const sp_call *call);
// Whether its arguments have values, and its pointers bytes. Compilers infer that from such a call.
bool sp_has_sound_arguments(const sp_machine *machine, const sp_call *call);
void sp_run_library_call(sp_machine *machine, const sp_call *call);
void sp_run_call(sp_machine *machine, const sp_value *op);
void sp_run_landing(sp_machine *machine, const sp_value *op);
// A volatile or ordered access of `size` bytes, or a fence, up to the access itself.
bool sp_run_access_event(sp_machine *machine, const sp_value *op, uint64_t size);

// jumps.c: `setjmp` and `longjmp`.
void sp_note_jump_target(sp_machine *machine, const sp_call *call);
bool sp_may_jump_back(const sp_machine *machine, const sp_call *call);
bool sp_jump_back(sp_machine *machine, const sp_call *call);

// runtime.c: reference counts, and the checks that instrumentation adds.
void sp_run_counting(sp_machine *machine, const sp_value *op);
void sp_run_keepalive(sp_machine *machine, const sp_value *op);
void sp_run_boundscheck(sp_machine *machine, const sp_value *op);
// Of a heap block or a given object: as the call with this number found it, or with 0 as it is.
uint64_t sp_count_at(const sp_machine *machine, sp_object *object, uint32_t call);

// callee.c: what attributes let a callee, or another thread, do.
uint32_t sp_event_flags(const sp_machine *machine, const sp_value *op);
bool sp_changes_hidden_state(const sp_call *call);
bool sp_may_unwind(const sp_call *call);
// The operand's attribute flags, with what the call's effects and the caller's promises add.
uint32_t sp_operand_flags(const sp_machine *machine, const sp_call *call, uint32_t operand);
bool sp_may_halt(const sp_call *call);
bool sp_may_write_through(const sp_machine *machine, const sp_call *call, uint32_t operand);
// Whether the callee may touch this internal variable by its name.
bool sp_reaches_variable(const sp_call *call, const sp_object *object, bool to_write);
bool sp_may_write_unnamed(const sp_machine *machine, const sp_call *call, const sp_object *object);
bool sp_may_free(const sp_call *call);
bool sp_may_return_operand(const sp_machine *machine, const sp_call *call, uint32_t operand);
// How many bytes from the operand on the op may touch; SP_FAR where it may touch the whole object.
uint64_t sp_operand_extent(const sp_call *call, uint32_t operand);
void sp_note_escapes(sp_machine *machine, const sp_call *call);

// script.c chooses what the world does, and perform.c does it.
sp_act *sp_begin_act(sp_machine *machine, const sp_value *op);
void sp_script_call(sp_machine *machine, sp_call *call);
void sp_script_result(sp_machine *machine, const sp_value *op, const sp_call *call, sp_act *act);
// The local or heap block that before has made there, or NULL.
sp_object *sp_made_at(const sp_machine *machine, sp_site site);
bool sp_perform(sp_machine *machine, const sp_call *call);
// Sends the call's exception to its landing, or out of the function.
bool sp_unwind(sp_machine *machine, const sp_call *call);
// `call` may be NULL.
bool sp_take_result(sp_machine *machine, const sp_value *op, const sp_call *call, sp_act *act);

// compare.c and sight.c: differences between the runs. They fill in after's `mismatch`.
bool sp_same_callee(const sp_call *a, const sp_call *b);
// Stops after's run if the events differ. `expected` is NULL where before has no more.
bool sp_match_event(sp_machine *after, const sp_call *expected, const sp_call *found);
// Whether a callee could certainly tell the calls apart. The machines may be the same.
bool sp_calls_differ(sp_machine *first, const sp_call *a, sp_machine *second, const sp_call *b,
                     sp_mismatch *mismatch);
void sp_compare_endings(sp_machine *after);

// atomics.c
bool sp_is_used(const sp_value *op);

// leeway.c: why the difference that after's run has found may be allowed, or NULL.
const char *sp_find_leeway(const sp_machine *after);
// inference.c: whether before calls a library function that after knows more about.
bool sp_may_rest_on_inference(const sp_machine *after);

// show.c
void sp_trace_op(sp_machine *machine, const sp_value *op);

#endif
