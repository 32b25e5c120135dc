// A temporary folder in which single Go files are compiled, checked and run. It calls the compiler
// itself, which is many times faster than `go build`.
#ifndef SP_FUZZ_GO_BENCH_H
#define SP_FUZZ_GO_BENCH_H

#include <sys/types.h>

#include "bridge/go/dump.h"
#include "fuzz/go/toolchain.h"

typedef struct sp_go_bench {
    sp_go_toolchain go;
    const char *folder;
    pid_t sweeper; // removes the folder if this process ends without closing the bench
    int line;      // whose closing tells it so
} sp_go_bench;

// Close it whatever the result. Processes that are forked later may use it at the same time.
bool sp_go_bench_open(sp_go_bench *bench, const sp_go_setup *setup, sp_error *error);
void sp_go_bench_close(sp_go_bench *bench);
// One of these two comes first. They let sources import these packages, or those that this one
// does.
bool sp_go_bench_provide(sp_go_bench *bench, const char *const *packages, sp_error *error);
bool sp_go_bench_provide_for(sp_go_bench *bench, const char *source, sp_error *error);

typedef enum sp_go_status { SP_GO_COMPILED, SP_GO_REFUSED, SP_GO_CRASHED, SP_GO_HUNG } sp_go_status;

typedef struct sp_go_compilation {
    sp_go_status status;
    const char *errors;
    sp_go_index pairs; // which last until this process compiles again
} sp_go_compilation;

// Positions call the file `main.go`.
#define SP_GO_FILE "main.go"
sp_go_compilation sp_go_compile(sp_arena *arena, const sp_go_bench *bench, const char *source);

typedef struct sp_go_outputs {
    const char *obstacle;          // why the program cannot be run or compared, or NULL
    const char *optimized, *plain; // the second is under -N -l
    bool differ;
} sp_go_outputs;

// Builds the program both ways, and runs it.
sp_go_outputs sp_go_run_both(sp_arena *arena, const sp_go_bench *bench, const char *source);

#endif
