// Fuzz target: the reader and importer of what Go's exporter writes. Any bytes are refused with a
// cause, or give pairs that each have an obstacle or are two valid functions.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bridge/go/import.h"
#include "core/ir/validate.h"
#include "fuzz/targets/harness.h"

static void try_pair(const sp_go_entry *entry) {
    sp_arena arena = {0};
    sp_error error = {0};
    sp_go_pair *pair = sp_go_read_pair(&arena, entry, &error);
    if (!pair && !error.cause[0])
        sp_harness_fail("Go's pairs", "refused without a cause");
    sp_go_import import = pair ? sp_go_import_pair(&arena, pair) : (sp_go_import){0};
    if (pair && !import.obstacle &&
        !(sp_validate(import.before, &error) && sp_validate(import.after, &error))) {
        fprintf(stderr, "%s\n", error.cause);
        sp_harness_fail("Go's importer", "its function is not valid");
    }
    sp_module_free(import.module);
    sp_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("pairs", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    sp_arena arena = {0};
    sp_go_index index = {0};
    sp_error error = {0};
    if (!sp_go_index_file(&arena, sp_format(&arena, "/proc/self/fd/%d", file), &index, &error) &&
        !error.cause[0])
        sp_harness_fail("Go's pairs", "refused without a cause");
    for (uint32_t i = 0; i < index.count; i++)
        try_pair(&index.at[i]);
    sp_arena_free(&arena);
    close(file);
    return 0;
}
