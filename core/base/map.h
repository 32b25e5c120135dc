// A hash table from byte strings to pointers, kept in an arena. Keys are compared in full.
#ifndef SP_CORE_BASE_MAP_H
#define SP_CORE_BASE_MAP_H

#include "core/base/arena.h"

// A zeroed sp_map is empty.
typedef struct sp_map {
    struct sp_map_entry *entries;
    uint32_t count, capacity;
} sp_map;

// NULL where the key is absent. A struct used as a key must have no padding, or be zeroed first.
void *sp_map_get(const sp_map *map, const void *key, size_t size);
// The key's slot, holding NULL if the key is new. It is valid until the next insertion.
void **sp_map_slot(sp_arena *arena, sp_map *map, const void *key, size_t size);

// The map's own copy of the key, which is one object for equal keys.
const void *sp_map_intern(sp_arena *arena, sp_map *map, const void *key, size_t size);

uint64_t sp_hash_bytes(const void *data, size_t size);

static inline uint64_t sp_hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ (hash >> 31) ^ word) * 0x9E3779B97F4A7C15U + 0x632BE59BD9B4E019U;
    return hash ^ (hash >> 29);
}

#endif
