// An engine calls a plain function, so what is kept between calls is global here.
#include "fuzz/targets/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SITUATIONS = 1 << 14 };

sp_coding sp_harness_encoding;

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t situations[SITUATIONS];
// Where AFL++'s runtime is linked: this sets a byte of its coverage map.
extern void afl_mark(uint8_t value, uint32_t index) __asm__("__afl_coverage_interesting")
    __attribute__((weak));
extern uint32_t afl_map_size __asm__("__afl_map_size") __attribute__((weak));

void sp_harness_cover(uint64_t situation) {
    situations[situation % SITUATIONS] = 1;
    if (afl_mark && &afl_map_size)
        afl_mark(1, (uint32_t)(situation % SITUATIONS % afl_map_size));
}

sp_scoreboard *sp_harness_scoreboard(void) {
    static sp_scoreboard unwatched;
    const char *path = getenv(SP_SCOREBOARD_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return &unwatched;
    void *shared = mmap(NULL, sizeof unwatched, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return shared == MAP_FAILED ? &unwatched : shared;
}

// The choice depends only on the program, so that a crash file fails again.
bool sp_harness_proves(const sp_func *func, double percent) {
    const char *given = getenv(SP_PROVE_VARIABLE);
    uint64_t hash = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            uint64_t detail =
                value->op == SP_OP_CONST ? (uint64_t)sp_const_bits(value) : value->type->size;
            hash = sp_hash_mix(sp_hash_mix(hash, value->op), detail);
        }
    }
    return (double)(hash % 100) < (given ? strtod(given, NULL) : percent);
}

void sp_harness_fail(const char *where, const char *what) {
    uint64_t hash =
        sp_hash_mix(sp_hash_bytes(where, strlen(where)), sp_hash_bytes(what, strlen(what)));
    // ClusterFuzz reads this as a failed check. A failed assertion it would file as a security bug.
    fprintf(stderr, "[FATAL:storeproof] Check failed: %s: %s FuzzerHash=%08x\n", where, what,
            (unsigned)hash);
    abort();
}
