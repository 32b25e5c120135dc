#include "core/ir/dialect.h"

const sp_properties sp_dialects[SP_DIALECTS] = {
    [SP_DIALECT_LLVM] = {"llvm", .has_poison = true, .has_vague_inputs = true,
                         .floats_choose = true, .floats_are_named = true,
                         .casts_pick_objects = true, .odd_loads_are_typed = true,
                         .callees_are_declared = true},
    [SP_DIALECT_GO] = {"go", .quotient_wraps = true},
    // GIMPLE has one kind of indeterminate value, and an integer carries a pointer's provenance.
    [SP_DIALECT_GCC] = {"gcc", .has_poison = true, .overflow_is_undefined = true,
                        .floats_are_named = true, .callees_are_declared = true,
                        .stores_set_types = true, .library_looks_ahead = true,
                        .inherent = 1 << SP_LOOSE_UNINIT_TO_POISON | 1 << SP_LOOSE_POISON_SPREADS |
                                    1 << SP_LOOSE_POINTER_AS_INTEGER | 1 << SP_LOOSE_NAN_BITS},
};
