// Makes whole Go files from the bodies of generated functions.
//
// A body is statements, one a line, over a fixed set of names. The file declares just those that
// it uses, so a body stays valid when any statement is taken out.
#ifndef SP_BRIDGE_GO_GENERATE_PROGRAM_H
#define SP_BRIDGE_GO_GENERATE_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

// The packages that a program may import. It ends with NULL.
extern const char *const sp_go_imports[];

typedef struct sp_go_program {
    const char *const *bodies; // of f0, f1, ...; or of f, if there is only one
    uint32_t count;
    // `main` calls each function on these numbered inputs, and prints a line for each call. With
    // none, there is no `main`.
    uint32_t first_input, inputs;
} sp_go_program;

// The caller frees it.
char *sp_go_program_text(const sp_go_program *program);

#endif
