// The mutator library for AFL++ (AFL_CUSTOM_MUTATOR_LIBRARY).
#include <stdlib.h>

#include "core/base/random.h"
#include "core/base/words.h"
#include "fuzz/campaign/scoreboard.h"
#include "fuzz/targets/engines.h"
#include "fuzz/targets/llvm_encoding.h"

enum { ROOM = 16384, CROSSOVER_PERCENT = 20 };

typedef struct mutator {
    sp_random random;
    sp_coding encoding;
    uint8_t out[ROOM];
} mutator;

void *afl_custom_init(void *afl, unsigned seed) {
    (void)afl;
    mutator *m = malloc(sizeof *m);
    if (!m)
        return NULL;
    const char *target = getenv(SP_PASSES_VARIABLE);
    m->random = (sp_random){seed};
    m->encoding = target && sp_starts_with(target, SP_LLVM_PREFIX) ? sp_llvm_encoding(target)
                                                                   : (sp_coding){0};
    return m;
}

size_t afl_custom_fuzz(void *state, const uint8_t *data, size_t size, uint8_t **out,
                       const uint8_t *donor, size_t donor_size, size_t room) {
    mutator *m = state;
    bool cross = sp_random_percent(&m->random, CROSSOVER_PERCENT);
    *out = m->out;
    return sp_mutate_encoded(&m->encoding, (sp_bytes){data, size},
                             (sp_bytes){cross ? donor : NULL, donor_size},
                             sp_random_next(&m->random), m->out, room < ROOM ? room : ROOM);
}

void afl_custom_deinit(void *state) {
    free(state);
}
