// A module's functions, compiled by llc and linked with the player into one program.
#ifndef SP_BRIDGE_LLC_IMAGE_H
#define SP_BRIDGE_LLC_IMAGE_H

#include <stdio.h>

#include "bridge/llc/toolchain.h"
#include "bridge/llvm/stage/glue.h"

// A variable that the module only declares is given this many bytes, unless it is larger.
enum { SP_EXTERNAL_SIZE = 2048 };

typedef struct sp_symbol {
    const char *name;
    uint64_t address;
    uint64_t room; // of a variable that has pages to itself, up to the next symbol; else 0
    // Of a function that the module defines: the number of its glue among the symbols.
    uint32_t entry;
    // Of one that it only declares: the player is told this number when it is called.
    uint32_t callee;
    sp_signature signature;
} sp_symbol;

// A file that is gone when its process ends, however that ends.
typedef struct sp_passing_file {
    FILE *file;
    char path[64];
} sp_passing_file;

// A zeroed one is empty.
typedef struct sp_image {
    sp_arena arena;
    const sp_module *module;
    SP_VEC(sp_symbol) symbols;
    sp_map numbers; // of the symbols, by name
    sp_passing_file program;
    // How llc has ended. If it has run, the obstacle says why there is no program, or is NULL.
    sp_target_status status;
    const char *errors, *obstacle;
} sp_image;

// `module` is the import of `text`. `flag` may be NULL.
void sp_image_build(sp_image *image, sp_llc *llc, const sp_module *module, const char *text,
                    const char *flag, double seconds);
// NULL where the program has none.
const sp_symbol *sp_image_symbol(const sp_image *image, const char *name);
void sp_image_free(sp_image *image);

#endif
