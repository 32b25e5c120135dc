// What the parts of the importer share.
#ifndef SP_BRIDGE_GCC_IMPORTER_H
#define SP_BRIDGE_GCC_IMPORTER_H

#include <setjmp.h>
#include <string.h>

#include "bridge/gcc/habits.h"
#include "bridge/gcc/import.h"
#include "core/base/format.h"
#include "core/ir/edit.h"

typedef sp_gcc_node node;

// `kind` is the first letter of the type's word, or of its lanes': u, s, w, t, p or f.
typedef struct type {
    const sp_type *ir; // NULL for an aggregate
    char kind;
    const node *aggregate;
} type;

typedef struct typed {
    sp_value *value;
    char kind;
    const node *facts; // of an SSA name; may be NULL
} typed;

// Some bits of memory.
typedef struct place {
    type type;
    sp_value *pointer; // to their first byte
    uint32_t bit;
    uint64_t bits, align;
    const node *ref; // NULL for memory of the importer's own
    bool is_volatile, is_reversed;
} place;

// Where an exception goes: to a block of a frame, or with no frame out of the function.
typedef struct handler {
    struct frame *frame;
    int64_t from, to;
    bool is_forbidden;
} handler;

typedef struct block {
    const node *source;
    const char *file;         // of its first statements
    sp_block *head;           // NULL until it is reached
    SP_VEC(int64_t) arrivals; // the label that each of the head's predecessors belongs to
} block;

// The function itself, or one inlined call.
typedef struct frame {
    struct frame *caller;
    const node *function;
    const char *prefix; // of its names
    sp_map names;       // SSA names, as `typed`
    sp_map blocks;
    SP_VEC(block *) reached;
    int64_t label; // of the block in hand
    handler outward;
    place result;           // where an aggregate is returned to; else it has no pointer
    sp_block *continuation; // of an inlined call, once some return is reached
    SP_VEC(sp_value *) returned;
} frame;

// A tagged access, for the promises that need all of them to be known.
typedef struct access {
    sp_tags *tags;
    const node *ref;
    const sp_value *root;
    bool is_before, is_restricted;
} access;

// A static variable whose address is never taken.
typedef struct unaliased {
    const node *declaration;
    sp_value *param;
} unaliased;

typedef struct importer {
    sp_arena *arena;
    sp_module *module;
    const node *pair;
    sp_gcc_reading reading;
    sp_gcc_import *made;
    sp_position start;
    sp_map symbols, untouched, callees, paths;
    SP_VEC(unaliased) statics;
    SP_VEC(access) accesses;
    SP_VEC(sp_value *) scope_ends; // the fills of clobbers that end a local's storage
    uint32_t throwers[2];          // statements of each side that are no calls, and may throw

    // Of the side in hand.
    bool is_before;
    sp_func *func;
    frame *frame;
    sp_block *at; // NULL after a statement that does not return
    sp_position position;
    handler handler; // of the statement in hand
    sp_map locals, aligned;
    size_t inlined; // statements so far
    jmp_buf stop;
} importer;

#define NTH sp_gcc_nth
#define EMIT(im, op, type, ...)                                                                    \
    sp_gcc_emit(im, op, type, SP_COUNT_OF(((sp_value *[]){__VA_ARGS__})),                          \
                (sp_value *[]){__VA_ARGS__})

static inline int64_t number_at(const node *list, uint32_t index) {
    return sp_gcc_number(NTH(list, index));
}

static inline bool is_signed(char kind) {
    return kind == 's' || kind == 'w' || kind == 't';
}

// values.c
_Noreturn void sp_gcc_refuse(importer *im, const char *what);
sp_value *sp_gcc_emit(importer *im, sp_op op, const sp_type *of, uint32_t count,
                      sp_value *const *args);
type sp_gcc_type(importer *im, const node *of);
const sp_type *sp_gcc_lane(const sp_type *of);
// The scalar, or a vector of it with as many lanes as `like` has.
const sp_type *sp_gcc_lanes_like(importer *im, const sp_type *scalar, const sp_type *like);
// In every lane.
sp_value *sp_gcc_constant(importer *im, const sp_type *of, sp_u128 bits);
// An integer as wide as a pointer.
sp_value *sp_gcc_word(importer *im, uint64_t number);
sp_value *sp_gcc_undef(importer *im, const sp_type *of);
sp_value *sp_gcc_compare(importer *im, sp_predicate predicate, sp_value *a, sp_value *b);
// Of an integer, or of each lane.
sp_value *sp_gcc_resize(importer *im, typed integer, uint32_t bits);
// The same bits as another type.
sp_value *sp_gcc_reinterpret(importer *im, sp_value *value, const sp_type *as);
sp_value *sp_gcc_member(importer *im, sp_value *whole, uint32_t index);
typed sp_gcc_value(importer *im, const node *operand);
// To an SSA name or to memory; `none` takes nothing.
void sp_gcc_assign(importer *im, const node *to, sp_value *value);
bool sp_gcc_has_flag(const importer *im, const char *flag);

// arithmetic.c
typed sp_gcc_compute(importer *im, const node *expression);
sp_value *sp_gcc_opaque(importer *im, const char *name, const sp_type *result, const typed *args,
                        uint32_t count);

// vectors.c
// Puts the bits of one integer into a wider one.
sp_value *sp_gcc_splice(importer *im, sp_value *whole, sp_value *part, uint32_t shift);
// NULL where it is no op on the parts of a value.
sp_value *sp_gcc_rearrange(importer *im, const node *expression, const sp_type *result,
                           const typed *args, uint32_t count);

// facts.c
sp_value *sp_gcc_with_facts(importer *im, typed defined);

// symbols.c
void sp_gcc_declare(importer *im, const node *declarations);
void sp_gcc_add_contents(importer *im, const node *declarations);
// Of a local, a global or a literal.
sp_value *sp_gcc_address_of(importer *im, const node *name);
void sp_gcc_place_local(importer *im, const node *name, sp_value *pointer);
// A local of the importer's own. Those of one name and size are one.
sp_value *sp_gcc_temporary(importer *im, const char *name, uint64_t size, uint64_t align);
// A function of the importer's own.
sp_value *sp_gcc_routine(importer *im, const char *name);

// memory.c
sp_value *sp_gcc_offset(importer *im, sp_value *pointer, uint64_t bytes);
sp_value *sp_gcc_address(importer *im, const node *address);
place sp_gcc_place(importer *im, const node *ref);
place sp_gcc_place_at(type of, sp_value *pointer);
sp_value *sp_gcc_load(importer *im, place from);
void sp_gcc_store(importer *im, place to, sp_value *value);
void sp_gcc_copy(importer *im, place to, place from);
// With no byte it makes them indeterminate.
sp_value *sp_gcc_fill(importer *im, place to, sp_value *byte);

// aliasing.c
const sp_alias_type *sp_gcc_path(importer *im, const node *path);
// NULL where it promises nothing.
sp_tags *sp_gcc_tags(importer *im, place of);
// Once both sides are imported.
void sp_gcc_add_scopes(importer *im);

// calls.c
void sp_gcc_call(importer *im, const node *statement);
void sp_gcc_assembly(importer *im, const node *statement);

// effects.c
sp_effects sp_gcc_effects(importer *im, const node *call);
sp_attrs sp_gcc_argument_attrs(importer *im, const node *call, uint32_t index, bool gives_pointer);
// False where the callee cannot reach the variable.
bool sp_gcc_static_attrs(importer *im, const node *call, const node *variable, sp_attrs *attrs);

// builtins.c
// Returns whether other ops now stand for the call.
bool sp_gcc_expand_builtin(importer *im, const node *call);
// Adds what C says of the callee.
void sp_gcc_know_library(importer *im, const node *call, sp_value *op, sp_effects *effects,
                         sp_attrs *attrs);

// statements.c
void sp_gcc_assignment(importer *im, const node *statement);
// From anything but memory.
void sp_gcc_store_aggregate(importer *im, place to, const node *value);
// Under -fnon-call-exceptions: throws where the statement would trap.
void sp_gcc_trap(importer *im, const node *lhs, const node *rhs);

// control.c
sp_block *sp_gcc_new_block(importer *im, const char *role);
void sp_gcc_jump(importer *im, sp_block *to);
// Goes on in the block for where it holds, and gives that for where it does not.
sp_block *sp_gcc_branch(importer *im, sp_value *condition, const char *role);
// Ends the block in hand, by way of the statement's handler.
void sp_gcc_throw(importer *im, int64_t region);
void sp_gcc_run_frame(importer *im, frame *it);

// import.c
// Gives a parameter its value, or for an aggregate the address of its copy.
void sp_gcc_bind_parameter(importer *im, const node *param, sp_value *value);

// lifetimes.c
// Once both sides are imported.
void sp_gcc_end_lifetimes(importer *im);

// A call's list has its line, its result, its type, its callee, its arguments, and then its flags.
static inline const node *call_flag(const node *call, const char *word) {
    return sp_gcc_find(NTH(call, 4)->next, word);
}

static inline bool list_has(const node *list, const char *word) {
    return list && sp_gcc_find(list->first, word);
}

#endif
