#include "core/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 4 << 20, GRAIN = alignof(max_align_t) };

struct sp_arena_chunk {
    struct sp_arena_chunk *next;
    alignas(max_align_t) char bytes[];
};

static _Noreturn void out_of_memory(void) {
    fputs("storeproof: out of memory\n", stderr);
    abort();
}

static void add_chunk(sp_arena *arena, size_t needed) {
    size_t size = arena->total < FIRST_CHUNK ? FIRST_CHUNK : arena->total;
    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (size < needed)
        size = needed;
    struct sp_arena_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        out_of_memory();
    chunk->next = arena->chunks;
    *arena = (sp_arena){chunk, chunk->bytes, size, arena->total + size};
}

void *sp_alloc(sp_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        out_of_memory();
    bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
    if (bytes > arena->left || !arena->next)
        add_chunk(arena, bytes);
    char *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memset(memory, 0, bytes);
}

void *sp_memdup(sp_arena *arena, const void *data, size_t size) {
    void *copy = sp_alloc(arena, 1, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *sp_strndup(sp_arena *arena, const char *text, size_t length) {
    return memcpy(sp_alloc(arena, 1, length + 1), text, length);
}

char *sp_strdup(sp_arena *arena, const char *text) {
    return text ? sp_strndup(arena, text, strlen(text)) : NULL;
}

void sp_arena_free(sp_arena *arena) {
    for (struct sp_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (sp_arena){0};
}

void *sp_vec_grow(sp_arena *arena, void *items, uint32_t *capacity, size_t item_size) {
    if (*capacity > UINT32_MAX / 2)
        out_of_memory();
    uint32_t larger = *capacity ? 2 * *capacity : 4;
    void *moved = sp_alloc(arena, larger, item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}
