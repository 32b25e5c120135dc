// A program in a target's own language: our IR or LLVM's. It gives its text and its functions on
// demand, as most callers need only one of them.
#ifndef SP_BRIDGE_INPUT_PROGRAM_H
#define SP_BRIDGE_INPUT_PROGRAM_H

#include "bridge/llvm/llvm.h"
#include "bridge/system/disk.h"
#include "bridge/system/text.h"

typedef enum sp_language {
    SP_LANGUAGE_SSA,
    SP_LANGUAGE_LL,
    SP_LANGUAGE_BC,
    SP_LANGUAGE_MACH
} sp_language;

// It owns its members.
typedef struct sp_program {
    sp_language language;
    char *file;
    char *data; // as read, and terminated; NULL until sp_program_text where a pass made it
    size_t size;
    sp_llvm *llvm;               // NULL for `.ssa`
    sp_module *modules[2];       // by `bodies_used`
    char *printed;               // the text of bitcode
    struct sp_mach_module *mach; // of machine code, which has no `modules`
    bool without_lines;          // nobody will read its positions, so an import need not find them
} sp_program;

// Parses and validates. The name and the data are copied. NULL on an error.
sp_program *sp_program_read(const char *file, const char *data, size_t size, sp_language language,
                            sp_error *error);
// Whether it has functions in our IR, which sp_program_module gives.
bool sp_program_is_ir(const sp_program *program);
// Passes on a program that has, and frees any other. NULL stays NULL.
sp_program *sp_only_ir(sp_program *program, sp_error *error);
// These two take over the module. The first has no text.
sp_program *sp_program_of_module(sp_module *module);
sp_program *sp_program_of_llvm(const char *file, sp_llvm *llvm);
// "ssa", "ll" or "mach", for its text.
const char *sp_program_extension(const sp_program *program);
// Positions in the file follow.
void sp_program_rename(sp_program *program, const char *file);
// NULL is ignored.
void sp_program_free(sp_program *program);

// Both results belong to the program. sp_llvm_import_options explains `bodies_used`.
sp_module *sp_program_module(sp_program *program, bool bodies_used);
const char *sp_program_text(sp_program *program);

// In one file, `src` goes with `tgt`, and `src2` or `src_big` with `tgt2` or `tgt_big`. NULL for
// any other name.
const char *sp_twin_name(sp_arena *arena, const char *name);

typedef SP_VEC(sp_func *) sp_funcs;

// The function of this name, or with NULL all of them. Fails where there is none.
bool sp_select_funcs(sp_arena *arena, const sp_module *module, const char *name, sp_funcs *funcs,
                     sp_error *error);
// The same for their names, in any language.
bool sp_select_names(sp_arena *arena, sp_program *program, const char *name, sp_names *names,
                     sp_error *error);

#endif
