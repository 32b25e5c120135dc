// Fuzz target: the core's passes against the concrete interpreter. It needs only libc.
#include "fuzz/targets/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_harness_run(data, size, NULL);
    return 0;
}
