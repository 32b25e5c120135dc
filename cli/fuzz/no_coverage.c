// An LLVM or a plugin that was built for libFuzzer or AFL++ calls their hooks. These do nothing,
// and let the command load the same build, to reduce and recheck what the engine has found.
#include <stdint.h>

// NOLINTBEGIN(misc-use-internal-linkage): what the command loads uses them
uint8_t sp_ignored_coverage[1 << 16];
uint8_t *sp_afl_map __asm__("__afl_area_ptr") = sp_ignored_coverage;
_Thread_local uint32_t sp_afl_last __asm__("__afl_prev_loc");
_Thread_local uintptr_t sp_lowest_stack __asm__("__sancov_lowest_stack");

static void ignore(void) {
}

#define HOOK(name)                                                                                 \
    void sp_ignore_##name(void) __asm__("__sanitizer_cov_" #name) __attribute__((alias("ignor"     \
                                                                                       "e")));
#define SIZED_HOOKS(name) HOOK(name##1) HOOK(name##2) HOOK(name##4) HOOK(name##8)

// clang-format off
HOOK(8bit_counters_init) HOOK(pcs_init) HOOK(trace_pc_guard_init) HOOK(trace_pc_guard)
HOOK(trace_pc_indir) HOOK(trace_switch) HOOK(trace_gep) HOOK(trace_div4) HOOK(trace_div8)
SIZED_HOOKS(trace_cmp) SIZED_HOOKS(trace_const_cmp)
    // clang-format on
    // NOLINTEND(misc-use-internal-linkage)
