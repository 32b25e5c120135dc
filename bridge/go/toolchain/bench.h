// A temporary folder in which single Go files are compiled, checked and run. It calls the compiler
// itself, which is many times faster than `go build`.
#ifndef SP_BRIDGE_GO_TOOLCHAIN_BENCH_H
#define SP_BRIDGE_GO_TOOLCHAIN_BENCH_H

#include <sys/types.h>

#include "bridge/go/dump.h"
#include "bridge/go/toolchain/toolchain.h"
#include "bridge/steps.h"

typedef struct sp_go_bench {
    sp_go_toolchain go;
    const char *folder;
    sp_words imports;
    uint32_t compilations;
    pid_t sweeper; // removes the folder if this process ends without closing the bench
    int line;      // whose closing tells it so
} sp_go_bench;

// Close it whatever the result. Processes that are forked later may use it at the same time.
bool sp_go_bench_open(sp_go_bench *bench, const sp_go_setup *setup, sp_error *error);
void sp_go_bench_close(sp_go_bench *bench);
// One of these two comes first. They let sources also import these packages, or those that this one
// does.
bool sp_go_bench_provide(sp_go_bench *bench, const char *const *packages, sp_error *error);
bool sp_go_bench_provide_for(sp_go_bench *bench, const char *source, sp_error *error);

typedef struct sp_go_compilation {
    sp_target_status status;
    const char *errors;
    sp_go_index pairs;
    const char *file; // that holds them, for the caller to remove; may be NULL
} sp_go_compilation;

// Positions call the file `main.go`.
#define SP_GO_FILE "main.go"
sp_go_compilation sp_go_compile(sp_arena *arena, sp_go_bench *bench, const char *source);

// Builds the program both ways, and runs it.
sp_shown_run sp_go_run_both(sp_arena *arena, const sp_go_bench *bench, const char *source);

#endif
