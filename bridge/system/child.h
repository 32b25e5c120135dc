// Runs a program, or a function in a fork, to its end: with given input, and a time limit.
#ifndef SP_BRIDGE_SYSTEM_CHILD_H
#define SP_BRIDGE_SYSTEM_CHILD_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sp_child {
    const char *const *argv;    // looked up on PATH; or NULL, to call `body`
    int (*body)(void *context); // returns the exit status
    void *context;
    const char *input;
    size_t input_size;
    // Gets all of its standard error, with the context. May be NULL.
    void (*hear)(void *context, const char *bytes, size_t size);
    double timeout; // seconds, as an sp_stopwatch counts them
} sp_child;

typedef enum sp_child_end {
    SP_CHILD_EXITED,
    SP_CHILD_SIGNALLED,
    SP_CHILD_TIMED_OUT,
    SP_CHILD_FLOODED, // it wrote more than an input may hold
    SP_CHILD_NOT_STARTED,
} sp_child_end;

typedef struct sp_child_result {
    sp_child_end end;
    int code;     // the exit status, the signal, or errno
    char *output; // terminated, and never NULL; the caller frees it
    size_t output_size;
    char errors[3072]; // the start of its standard error
} sp_child_result;

// The child and all that it starts are killed on return, and also if this process dies first.
sp_child_result sp_child_run(const sp_child *child);

#endif
