// What each pointer is based on, and what becomes of each object's address: the passes' alias and
// escape analysis. The steps are `advance` and `use_of` in core/rules.
#ifndef SP_CORE_ANALYSIS_OBJECTS_H
#define SP_CORE_ANALYSIS_OBJECTS_H

#include "core/ir/cfg.h"
#include "core/rules/definitions.h"

enum { SP_USE_COUNT = SP_IS_ESCAPES + 1 };

// A local, a global, or what a parameter points to.
typedef struct sp_object {
    sp_value *value;
    uint64_t kind;
    uint32_t uses[SP_USE_COUNT]; // how many operands of each use its address flows to
} sp_object;

typedef struct sp_address {
    sp_object *object; // NULL where it is not known
    uint64_t offset;
    uint32_t base; // the id of a value, plus one; 0 until it is known
} sp_address;

// It stays true while a pass adds pointers and removes uses.
typedef struct sp_objects {
    const sp_rules *rules;
    sp_func *func;
    sp_cfg cfg;
    uint32_t limit;
    sp_address *addresses; // by value id, below `limit`
    SP_VEC(sp_object *) all;
    bool has_op[SP_OP_COUNT]; // as the function was
} sp_objects;

// With `live`, by value id, the other values use nothing.
sp_objects sp_objects_of(sp_arena *arena, const sp_rules *rules, sp_func *func, const bool *live);

sp_address sp_address_of(const sp_objects *objects, const sp_value *pointer);
sp_base_facts sp_base_of(const sp_objects *objects, const sp_value *pointer);
uint32_t sp_use_of(const sp_objects *objects, const sp_value *user, uint32_t operand);
// The uses that the object has, a bit for each.
uint64_t sp_uses_of(const sp_object *object);

// Whether a call's operand holds a pointer, and has an attribute that is not modelled.
bool sp_passes_unmodelled(const sp_value *call, uint32_t operand);

// Whether the value is this op, and means just what the op does.
static inline bool sp_is_modelled(const sp_value *value, sp_op op) {
    return value->op == op && !value->unmodelled;
}

// What a copy stands for. It gives up on a long chain, which keeps the passes linear.
sp_value *sp_uncopied(const sp_value *value);
// Whether the value is a scalar constant of at most 64 bits.
bool sp_small_constant(const sp_value *value, uint64_t *bits);

#endif
