// The generator: valid, mostly defined functions, dense in overlapping and adjacent stores.
#ifndef SP_FUZZ_GENERATE_GENERATE_H
#define SP_FUZZ_GENERATE_GENERATE_H

#include "core/ir/ir.h"
#include "fuzz/generate/choices.h"

typedef enum sp_feature {
#define SP_FEATURE(name, ...) SP_FEATURE_##name,
#include "fuzz/generate/features.def"
#undef SP_FEATURE
    SP_FEATURE_COUNT
} sp_feature;

// A set of features.
typedef uint32_t sp_features;
#define SP_WITH(name) ((sp_features)1 << SP_FEATURE_##name)

typedef enum sp_gen_dialect { SP_GEN_EITHER_DIALECT, SP_GEN_LLVM, SP_GEN_GO } sp_gen_dialect;
typedef enum sp_gen_order { SP_GEN_EITHER_ORDER, SP_GEN_LITTLE, SP_GEN_BIG } sp_gen_order;

// A zeroed struct holds the defaults.
typedef struct sp_gen_settings {
    uint32_t size;        // about this many memory ops; 0 means 20
    sp_features required; // on in every program whose dialect has them
    sp_features banned;   // never on. Each program draws a subset of the others
    sp_gen_dialect dialect;
    sp_gen_order order;
    uint32_t pointer_bits;    // 32 or 64; 0 means either
    uint32_t llvm_version;    // if not 0, only what this major version of LLVM can express
    bool no_poison_constants; // undef in their place
    const char *aim; // passes, with commas between them, whose shapes to favour; may be NULL
} sp_gen_settings;

enum { SP_DEFAULT_SIZE = 20, SP_MAX_SHAPES = 112 };

// Each count is of programs.
typedef struct sp_gen_stats {
    uint64_t programs, memory_ops;
    uint64_t features[SP_FEATURE_COUNT];
    uint64_t shapes[SP_MAX_SHAPES];
} sp_gen_stats;

// An empty module with a dialect, byte order and pointer width that the settings allow.
sp_module *sp_gen_module(const sp_gen_settings *settings, sp_choices *choices);
// Adds a function, and the globals that it needs, to a module from sp_gen_module. The name must
// be new. `stats` is added to, and may be NULL.
sp_func *sp_gen_func(sp_module *module, const char *name, const sp_gen_settings *settings,
                     sp_choices *choices, sp_gen_stats *stats);
// Both of the above: a module whose one function is `f`.
sp_module *sp_generate(const sp_gen_settings *settings, sp_choices *choices, sp_gen_stats *stats);

const char *sp_feature_name(sp_feature feature);
// NULL past the last shape.
const char *sp_shape_name(uint32_t index);
// Whether the text of a pipeline, ours or LLVM's, holds this whole name.
bool sp_names_pass(const char *pipeline, const char *name);

#endif
