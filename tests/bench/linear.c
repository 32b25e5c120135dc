// Passes on one block of many stores, in several layouts: processor time and peak memory. The time
// includes the validity check after each pass, and the memory includes the function itself.
//
//   linear [STORES [PASSES]]
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/ir/edit.h"
#include "core/passes/passes.h"

typedef enum layout { ADJACENT, TWICE, SCATTERED, READ_BACK, LAYOUTS } layout;
static const char *const names[] = {"adjacent bytes", "each written twice", "scattered",
                                    "a load every 8"};

static uint64_t offset_of(layout kind, uint64_t i, uint64_t count) {
    if (kind == SCATTERED)
        return sp_hash_mix(sp_hash_mix(0, i), 0) % (4 * count);
    return kind == TWICE ? i % (count / 2 + 1) : i;
}

static sp_func *many_stores(sp_module *module, layout kind, uint64_t count) {
    sp_func *func = sp_module_add_func(module, "f", &sp_void_type);
    sp_value *base = sp_add_param(func, "p", sp_ptr_type(module), NULL), *bytes[256];
    sp_place end = {sp_add_block(func, "entry"), NULL};
    for (uint32_t i = 0; i < 256; i++)
        bytes[i] = sp_emit_const(end, sp_int_type(module, 8), i);
    for (uint64_t i = 0; i < count; i++) {
        sp_value *offset = sp_emit_const(end, sp_int_type(module, 64), offset_of(kind, i, count));
        sp_value *address = SP_EMIT(end, SP_OP_PTRADD, base->type, base, offset);
        SP_EMIT(end, SP_OP_STORE, &sp_void_type, address, bytes[i * 7 % 256]);
        if (kind == READ_BACK && i % 8 == 7)
            SP_EMIT(end, SP_OP_LOAD, bytes[0]->type, address);
    }
    sp_emit(end, SP_OP_RETURN, &sp_void_type, 0, NULL);
    sp_thread_memory(func);
    return func;
}

static bool measure(const sp_pipeline *pipeline, layout kind, uint64_t count) {
    sp_func *func = many_stores(sp_module_new(SP_DIALECT_LLVM, false, 64), kind, count);
    uint64_t rewrites = 0;
    sp_error error;
    clock_t start = clock();
    bool valid = sp_pipeline_run(pipeline, func, NULL, &rewrites, &error);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%8" PRIu64 " stores, %-20s %5.2f s %4ld MB %7" PRIu64 " rewrites %s\n", count,
           names[kind], (double)(clock() - start) / CLOCKS_PER_SEC, usage.ru_maxrss / 1024,
           rewrites, valid ? "" : error.cause);
    return fflush(stdout) == 0 && valid;
}

int main(int argc, char **argv) {
    uint64_t most = argc > 1 ? strtoull(argv[1], NULL, 10) : 1000000;
    sp_error error;
    sp_pipeline *pipeline = sp_pipeline_parse(argc > 2 ? argv[2] : "dse,memcombine", &error);
    int status = !pipeline;
    // Each is measured in a process of its own, so that the peak is its own.
    for (uint32_t run = 0; run < 2 * LAYOUTS && !status; run++) {
        pid_t child = fork();
        if (!child)
            _exit(!measure(pipeline, run / 2, run % 2 ? most : most / 10));
        if (child < 0 || waitpid(child, &status, 0) < 0)
            status = 1;
    }
    sp_pipeline_free(pipeline);
    return status != 0;
}
