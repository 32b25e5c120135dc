#include "verify/semantics/origins.h"

#include <string.h>

enum { WORD = 64 };

static uint64_t word_of(const origins *set, uint32_t index) {
    return index - set->first < set->count ? set->words[index - set->first] : 0;
}

// The scratch holds a spare word, and then those of the set from `first` on.
static const origins *intern(origin_sets *sets, uint32_t first) {
    uint64_t *key = sets->scratch.at;
    uint32_t count = sets->scratch.count - 1;
    for (; count && !key[1]; count--, first++)
        key++;
    while (count && !key[count])
        count--;
    memcpy(key, &(origins){count ? first : 0, count}, sizeof *key);
    return sp_map_intern(&sets->arena, &sets->known, key, (count + 1) * sizeof *key);
}

static void begin(origin_sets *sets) {
    sets->scratch.count = 0;
    SP_PUSH(&sets->arena, sets->scratch, 0);
}

const origins *sp_no_origins(origin_sets *sets) {
    begin(sets);
    return intern(sets, 0);
}

const origins *sp_one_origin(origin_sets *sets, uint32_t origin) {
    begin(sets);
    SP_PUSH(&sets->arena, sets->scratch, UINT64_C(1) << origin % WORD);
    return intern(sets, origin / WORD);
}

const origins *sp_origins_or(origin_sets *sets, const origins *a, const origins *b) {
    if (sp_origins_within(b, a))
        return a;
    if (sp_origins_within(a, b))
        return b;
    uint32_t first = a->first < b->first ? a->first : b->first;
    begin(sets);
    for (uint32_t i = first; i < a->first + a->count || i < b->first + b->count; i++)
        SP_PUSH(&sets->arena, sets->scratch, word_of(a, i) | word_of(b, i));
    return intern(sets, first);
}

static const origins *masked(origin_sets *sets, const origins *a, const origins *b, uint64_t flip) {
    begin(sets);
    for (uint32_t i = 0; i < a->count; i++)
        SP_PUSH(&sets->arena, sets->scratch, a->words[i] & (word_of(b, a->first + i) ^ flip));
    return intern(sets, a->first);
}

const origins *sp_origins_and(origin_sets *sets, const origins *a, const origins *b) {
    return sp_origins_within(a, b) ? a : masked(sets, a, b, 0);
}

const origins *sp_origins_without(origin_sets *sets, const origins *a, const origins *b) {
    return sp_origins_meet(a, b) ? masked(sets, a, b, UINT64_MAX) : a;
}

bool sp_origins_meet(const origins *a, const origins *b) {
    for (uint32_t i = a->first > b->first ? a->first : b->first;
         i < a->first + a->count && i < b->first + b->count; i++)
        if (a->words[i - a->first] & b->words[i - b->first])
            return true;
    return false;
}

bool sp_origins_within(const origins *part, const origins *whole) {
    for (uint32_t i = 0; part != whole && i < part->count; i++)
        if (part->words[i] & ~word_of(whole, part->first + i))
            return false;
    return true;
}

uint32_t sp_next_origin(const origins *set, uint32_t from) {
    for (uint32_t i = from / WORD > set->first ? from / WORD : set->first;
         i < set->first + set->count; i++) {
        uint64_t word =
            word_of(set, i) & (i == from / WORD ? UINT64_MAX << from % WORD : UINT64_MAX);
        if (word)
            return i * WORD + (uint32_t)__builtin_ctzll(word);
    }
    return NO_ORIGIN;
}

uint32_t sp_only_origin(const origins *set) {
    return set->count == 1 && !(set->words[0] & (set->words[0] - 1)) ? sp_next_origin(set, 0)
                                                                     : NO_ORIGIN;
}
