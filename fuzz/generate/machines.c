// Real machines, for the passes that do nothing unless a target says that it pays.
#include "fuzz/generate/builder.h"

static const char asking_passes[] =
    "aggressive-instcombine default expand-memcmp load-store-vectorizer loop-idiom loop-interchange"
    " loop-unroll loop-vectorize memory mergeicmps scalarize-masked-mem-intrin simplifycfg"
    " slp-vectorizer vector-combine";

// None has scalable vectors. Most programs are for x86-64, where their faults can be run.
static const struct {
    const char *triple, *features;
    uint32_t pointer_bits, weight;
    bool big_endian;
} machines[] = {
    {"x86_64-unknown-linux-gnu", NULL, 64, 4, false},
    {"x86_64-unknown-linux-gnu", "+avx2", 64, 5, false},
    {"x86_64-unknown-linux-gnu", "+avx512f,+avx512bw,+avx512vl", 64, 3, false},
    {"aarch64-unknown-linux-gnu", "+neon", 64, 4, false},
    {"aarch64_be-unknown-linux-gnu", "+neon", 64, 2, true},
    {"s390x-unknown-linux-gnu", "+vector", 64, 1, true},
    {"i686-unknown-linux-gnu", "+sse2", 32, 1, false},
    {"armv7-unknown-linux-gnueabihf", "+neon", 32, 1, false},
    {"armebv7-unknown-linux-gnueabihf", "+neon", 32, 1, true},
};

sp_module *sp_gen_real_machine(const sp_gen_settings *settings, sp_choices *choices) {
    if (!settings->llvm_version || !sp_gen_aims_at(asking_passes, settings->aim))
        return NULL;
    uint32_t sums[SP_COUNT_OF(machines)], sum = 0, index = 0;
    for (size_t i = 0; i < SP_COUNT_OF(machines); i++) {
        bool fits = settings->order != (machines[i].big_endian ? SP_GEN_LITTLE : SP_GEN_BIG) &&
                    (!settings->pointer_bits || settings->pointer_bits == machines[i].pointer_bits);
        sums[i] = sum += fits ? machines[i].weight : 0;
    }
    if (!sum)
        return NULL;
    for (uint32_t drawn = sp_choose(choices, sum); sums[index] <= drawn;)
        index++;
    sp_module *module =
        sp_module_new(SP_DIALECT_LLVM, machines[index].big_endian, machines[index].pointer_bits);
    module->triple = machines[index].triple;
    module->features = machines[index].features;
    return module;
}
