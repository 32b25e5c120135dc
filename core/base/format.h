#ifndef SP_CORE_BASE_FORMAT_H
#define SP_CORE_BASE_FORMAT_H

#include <stdarg.h>

#include "core/base/arena.h"

// As sprintf, into the arena.
__attribute__((format(printf, 2, 3))) char *sp_format(sp_arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *sp_format_list(sp_arena *arena, const char *format,
                                                           va_list args);

#endif
