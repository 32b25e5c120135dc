// Errors are values: where the fault is, and what it is.
#ifndef SP_CORE_BASE_ERROR_H
#define SP_CORE_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sp_error {
    char file[1024]; // empty where no file is at fault
    uint32_t line;   // 0 where no line is
    char cause[1024];
} sp_error;

// In a cause, ahead of a quote of the text at fault.
#define SP_QUOTE_FOLLOWS " -- at: "

// Fills in the error and returns false, for `return sp_fail(...)`. `file` may be NULL.
__attribute__((format(printf, 4, 5))) bool sp_fail(sp_error *error, const char *file, uint32_t line,
                                                   const char *format, ...);

#endif
