// Reduces LLVM's text as text. It is for faults that do not survive the trip through our IR, such
// as one that needs a target triple, a callee's body or an instruction that we do not model.
#ifndef SP_FUZZ_REDUCE_TEXT_H
#define SP_FUZZ_REDUCE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sp_text_oracle {
    // Candidates need not parse.
    bool (*fails)(void *context, const char *text);
    void *context;
    double deadline; // a reading of sp_now(); 0 for none
    // What the compiler said of the last candidate, if it refused that. May be NULL.
    const char *(*complaint)(void *context);
    // Marks those of the text's functions that may have the fault, all in one run. May be NULL.
    void (*screen)(void *context, const char *text, const char *const *functions, uint32_t count,
                   bool *marks);
} sp_text_oracle;

// `text` must have the fault. The caller frees the result.
char *sp_reduce_text(const char *text, const sp_text_oracle *oracle);

#endif
