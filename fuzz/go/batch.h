// Generates many functions, compiles them as one file, and checks all that the passes changed.
#ifndef SP_FUZZ_GO_BATCH_H
#define SP_FUZZ_GO_BATCH_H

#include "fuzz/campaign/counts.h"
#include "fuzz/go/fault.h"

// Starting the compiler costs as much as about twenty functions.
enum { SP_GO_BATCH = 100 };

// Adds to `counts`, where a program is a function and has the worst verdict of its pairs. Appends
// to `suspects` the facts of each fault, with the function's index as "program".
void sp_go_run_batch(sp_go_lab *lab, uint64_t seed, uint64_t first, uint32_t count,
                     sp_counts *counts, json_t *suspects);

#endif
