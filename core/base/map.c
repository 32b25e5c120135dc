#include "core/base/map.h"

#include <string.h>

struct sp_map_entry {
    const void *key;
    void *value;
    uint32_t hash, size;
};

uint64_t sp_hash_bytes(const void *data, size_t size) {
    const char *bytes = data;
    uint64_t hash = size;
    for (; size >= sizeof hash; size -= sizeof hash, bytes += sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        hash = sp_hash_mix(hash, word);
    }
    uint64_t rest = 0;
    if (size)
        memcpy(&rest, bytes, size);
    return sp_hash_mix(hash, rest);
}

static struct sp_map_entry *find(const sp_map *map, const void *key, size_t size, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        struct sp_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->size == size && !memcmp(entry->key, key, size)))
            return entry;
    }
}

static void grow(sp_arena *arena, sp_map *map) {
    sp_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 32;
    map->entries = SP_NEW_ARRAY(arena, struct sp_map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        const struct sp_map_entry *entry = &old.entries[i];
        if (entry->key)
            *find(map, entry->key, entry->size, entry->hash) = *entry;
    }
}

void *sp_map_get(const sp_map *map, const void *key, size_t size) {
    return map->count ? find(map, key, size, (uint32_t)sp_hash_bytes(key, size))->value : NULL;
}

static struct sp_map_entry *entry_of(sp_arena *arena, sp_map *map, const void *key, size_t size) {
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint32_t hash = (uint32_t)sp_hash_bytes(key, size);
    struct sp_map_entry *entry = find(map, key, size, hash);
    if (!entry->key) {
        *entry = (struct sp_map_entry){sp_memdup(arena, key, size), NULL, hash, (uint32_t)size};
        map->count++;
    }
    return entry;
}

void **sp_map_slot(sp_arena *arena, sp_map *map, const void *key, size_t size) {
    return &entry_of(arena, map, key, size)->value;
}

const void *sp_map_intern(sp_arena *arena, sp_map *map, const void *key, size_t size) {
    return entry_of(arena, map, key, size)->key;
}
