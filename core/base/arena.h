// A memory pool: many allocations, freed together. Growable arrays live in one too.
#ifndef SP_CORE_BASE_ARENA_H
#define SP_CORE_BASE_ARENA_H

#include <stddef.h>
#include <stdint.h>

// A zeroed sp_arena is an empty pool.
typedef struct sp_arena {
    struct sp_arena_chunk *chunks;
    char *next;
    size_t left;
    size_t total;
} sp_arena;

// Returns zeroed memory, never NULL: inputs are limited in size, so exhaustion aborts.
void *sp_alloc(sp_arena *arena, size_t count, size_t size);
void *sp_memdup(sp_arena *arena, const void *data, size_t size);
char *sp_strndup(sp_arena *arena, const char *text, size_t length);
// NULL stays NULL.
char *sp_strdup(sp_arena *arena, const char *text);
// Frees everything. The pool can be used again.
void sp_arena_free(sp_arena *arena);

#define SP_NEW(arena, type) ((type *)sp_alloc(arena, 1, sizeof(type)))
#define SP_NEW_ARRAY(arena, type, count) ((type *)sp_alloc(arena, count, sizeof(type)))
#define SP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A growable array. A zeroed one is empty.
#define SP_VEC(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

void *sp_vec_grow(sp_arena *arena, void *items, uint32_t *capacity, size_t item_size);

// Appends an item, which must not itself mention the array's count.
#define SP_PUSH(arena, vec, ...)                                                                   \
    do {                                                                                           \
        if ((vec).count == (vec).capacity)                                                         \
            (vec).at = sp_vec_grow(arena, (vec).at, &(vec).capacity, sizeof *(vec).at);            \
        (vec).at[(vec).count] = (__VA_ARGS__);                                                     \
        (vec).count++;                                                                             \
    } while (0)

#endif
