#include "core/base/format.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *sp_format(sp_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = NULL;
    if (vasprintf(&text, format, args) < 0)
        abort();
    va_end(args);
    char *kept = sp_strdup(arena, text);
    free(text);
    return kept;
}
