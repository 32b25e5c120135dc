#ifndef SP_CORE_BASE_FORMAT_H
#define SP_CORE_BASE_FORMAT_H

#include <stdarg.h>

#include "core/base/arena.h"

// As sprintf, into the arena.
__attribute__((format(printf, 2, 3))) char *sp_format(sp_arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *sp_format_list(sp_arena *arena, const char *format,
                                                           va_list args);

typedef SP_VEC(const char *) sp_words;

#define SP_WORDS(...)                                                                              \
    ((sp_words){(const char *[]){__VA_ARGS__}, SP_COUNT_OF(((const char *[]){__VA_ARGS__})), 0})

// With a space between them.
const char *sp_join(sp_arena *arena, sp_words words);

#endif
