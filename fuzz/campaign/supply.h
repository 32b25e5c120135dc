// A campaign's programs. Each has an index, and is the same for the same seed, target and corpus.
#ifndef SP_FUZZ_CAMPAIGN_SUPPLY_H
#define SP_FUZZ_CAMPAIGN_SUPPLY_H

#include "fuzz/generate/generate.h"

enum { SP_MAX_GROUP = 128 };

// The functions of one corpus file that can serve as seeds, of which there is at least one. For a
// compiler that shows its steps, the whole file is one program instead, and is not mutated.
typedef struct sp_seed_file {
    const sp_func **at;
    uint32_t count, capacity;
    const char *path, *text;
} sp_seed_file;

typedef struct sp_supply {
    sp_gen_settings settings;
    uint64_t seed;
    uint32_t group_size; // how many programs share a module; it divides SP_MAX_GROUP
    SP_VEC(sp_seed_file) corpus;
} sp_supply;

// Functions of one module, which go to the target together.
typedef struct sp_group {
    sp_module *module; // NULL where the functions are clones
    uint32_t count;
    sp_func *funcs[SP_MAX_GROUP];
    char names[SP_MAX_GROUP][24];
} sp_group;

// `llvm_version` is 0 for a target that reads `.ssa`.
static inline sp_gen_settings sp_settings_for(uint32_t llvm_version, const char *aim) {
    // LLVM spreads a poison constant as it does an input's poison, and only the second is
    // tolerated.
    return (sp_gen_settings){.dialect = llvm_version ? SP_GEN_LLVM : SP_GEN_EITHER_DIALECT,
                             .llvm_version = llvm_version,
                             .no_poison_constants = llvm_version,
                             .aim = aim};
}

// Makes the programs from `first` on, up to `count` of them or to the end of their group. With a
// corpus, every other group is of its mutants.
void sp_supply_group(const sp_supply *supply, uint64_t first, uint64_t count, sp_group *group,
                     sp_gen_stats *stats);
void sp_group_free(sp_group *group);

#endif
