#include "core/base/format.h"

#include <stdio.h>
#include <string.h>

char *sp_format_list(sp_arena *arena, const char *format, va_list args) {
    char start[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(start, sizeof start, format, args);
    size_t size = length > 0 ? (size_t)length : 0;
    char *text = sp_alloc(arena, 1, size + 1);
    if (size < sizeof start)
        memcpy(text, start, size);
    else
        vsnprintf(text, size + 1, format, again);
    va_end(again);
    return text;
}

char *sp_format(sp_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = sp_format_list(arena, format, args);
    va_end(args);
    return text;
}

const char *sp_join(sp_arena *arena, sp_words words) {
    size_t size = 1;
    for (uint32_t i = 0; i < words.count; i++)
        size += strlen(words.at[i]) + 1;
    char *joined = sp_alloc(arena, 1, size), *end = joined;
    for (uint32_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), words.at[i]);
    return joined;
}
