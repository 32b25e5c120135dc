// What the mutations share: the function's values in order, and ways to pick among them.
//
// A mutation either changes the function and returns true, or leaves it exactly as it was.
#ifndef SP_FUZZ_MUTATE_MUTATOR_H
#define SP_FUZZ_MUTATE_MUTATOR_H

#include "core/ir/cfg.h"
#include "core/ir/split.h"
#include "fuzz/generate/grow.h"
#include "fuzz/mutate/mutate.h"

typedef struct sp_mutator {
    sp_gen g;
    sp_features allowed;
    sp_cfg cfg;
    SP_VEC(sp_value *) values; // the parameters, then the reachable ops in reverse postorder
    uint32_t *order;           // by id: the place in `values`
    uint32_t *uses;            // by id: how many operands name it
} sp_mutator;

// A pointer as a constant distance from another.
typedef struct sp_mut_based {
    sp_value *base;
    int64_t offset;
} sp_mut_based;

typedef bool sp_mut_value_test(const sp_mutator *m, const sp_value *value);

#define SP_ALLOWS(m, feature) (((m)->allowed & SP_WITH(feature)) != 0)

void sp_mutator_begin(sp_mutator *m, sp_func *func, const sp_gen_settings *settings,
                      sp_choices *choices);
void sp_mutator_end(sp_mutator *m, bool changed);

// A modelled op that passes the test, or NULL. New code then goes ahead of it, where code can.
sp_value *sp_mut_pick(sp_mutator *m, sp_mut_value_test *test);
// Another value of the type that can be used at `user`, or NULL.
sp_value *sp_mut_pick_operand(sp_mutator *m, const sp_value *user, const sp_value *old);
// Mostly the nearest op before or after `op` that passes the test and touches the same base
// through the operand `theirs`; otherwise a farther one. NULL where there is none.
sp_value *sp_mut_pick_partner(sp_mutator *m, const sp_value *op, sp_value *pointer, int direction,
                              sp_mut_value_test *test, uint32_t theirs);
bool sp_mut_is_available(const sp_mutator *m, const sp_value *value, const sp_value *user);
bool sp_mut_operands_are_available(const sp_mutator *m, const sp_value *op, const sp_value *user);
sp_mut_value_test sp_mut_is_write, sp_mut_is_store, sp_mut_is_load, sp_mut_is_copy,
    sp_mut_is_block_write, sp_mut_is_access, sp_mut_is_call, sp_mut_can_be_preceded;
bool sp_mut_is_plain(const sp_value *access);
bool sp_mut_is_invoke(const sp_value *value);
sp_mut_based sp_mut_base_of(sp_value *pointer);
// The bytes that an access touches, or 0 where that varies.
uint64_t sp_mut_access_size(const sp_value *access);
sp_value *sp_mut_offset_by(sp_mutator *m, sp_value *pointer, int64_t distance);
// How far `to` lies beyond `from`, which has the same base. Past a million bytes, a million.
int64_t sp_mut_distance(sp_value *from, sp_value *to);
// Whether the access covers `size` bytes at a pointer with the same base.
bool sp_mut_holds(const sp_value *write, sp_value *pointer, uint64_t size);
// Most rewrites need a pair of ops, so they get several tries at finding one.
bool sp_mut_try_on(sp_mutator *m, sp_mut_value_test *test,
                   bool (*rewrite)(sp_mutator *, sp_value *));
// Removes a write, and gives its alignment and volatility to the one that takes its place.
sp_value *sp_mut_replace(sp_value *old, sp_value *replacement);
// Fills the generator's pools with what can be used at `anchor`, where its code then goes.
void sp_mut_resume_at(sp_mutator *m, sp_value *anchor);

#define SP_MUTATION(name, ...) bool sp_mutate_##name(sp_mutator *m);
#include "fuzz/mutate/mutations.def"
#undef SP_MUTATION

#endif
