#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool sp_fail(sp_error *error, const char *file, uint32_t line, const char *format, ...) {
    // Built apart, as the arguments may quote the error that this one replaces.
    sp_error filled = {.line = line};
    snprintf(filled.file, sizeof filled.file, "%s", file ? file : "");
    va_list args;
    va_start(args, format);
    vsnprintf(filled.cause, sizeof filled.cause, format, args);
    va_end(args);
    *error = filled;
    return false;
}
