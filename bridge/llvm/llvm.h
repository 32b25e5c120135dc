// LLVM modules: reading, optimizing, printing and importing them. docs/llvm.md says how LLVM's IR
// maps to ours. In a build without LLVM 22, sp_llvm_read fails and says what to install.
#ifndef SP_BRIDGE_LLVM_LLVM_H
#define SP_BRIDGE_LLVM_LLVM_H

#include "core/base/error.h"
#include "core/ir/ir.h"

enum { SP_MAX_FUNCTION_SIZE = 1000000 }; // instructions

// A module in LLVM's own form. It and its clones are for one thread, and are freed in any order.
typedef struct sp_llvm sp_llvm;

#define SP_WHERE_TO_GET_LLVM                                                                       \
    "Install LLVM 22 or later and run make: Debian's llvm-22-dev, or where your distribution "     \
    "lacks "                                                                                       \
    "that, apt.llvm.org's or a build of your own that LLVM_CONFIG names"

// Of the library in use, such as "22.1.0"; or NULL in a build without LLVM.
const char *sp_llvm_version(void);
// The major version that storeproof and its plugin were built for.
unsigned sp_llvm_built_for(void);
// Opens the library, unless it is open. Fails where there is none, and says what to install.
bool sp_llvm_available(sp_error *error);
// Uses this libLLVM, or with NULL the one that storeproof was built for. Fails once another is
// open.
bool sp_llvm_choose(const char *path, sp_error *error);
// Its path, or NULL where it is storeproof's own.
const char *sp_llvm_chosen(void);

// Reads text or bitcode, and runs LLVM's verifier. `file` names the data in errors and positions.
sp_llvm *sp_llvm_read(const char *file, const char *data, size_t size, sp_error *error);
// Where the data had no data layout: the one that it was read with. That is its triple's, or else
// empty. NULL for any other module.
const char *sp_llvm_unstated_layout(const sp_llvm *llvm);
sp_llvm *sp_llvm_clone(const sp_llvm *llvm);
// NULL is ignored.
void sp_llvm_free(sp_llvm *llvm);
// The module as `.ll` text, which the caller frees.
char *sp_llvm_print(const sp_llvm *llvm);

typedef enum sp_llvm_outcome {
    SP_LLVM_RAN,
    SP_LLVM_BAD_PIPELINE, // nothing ran
    SP_LLVM_INVALID,      // the passes reported an error, or left IR that the verifier rejects
} sp_llvm_outcome;

// Runs passes, spelt as for `opt -passes=`, in this process: a pass that crashes takes it down.
// From then on, positions without debug information are lines of what sp_llvm_print gives.
sp_llvm_outcome sp_llvm_run(sp_llvm *llvm, const char *passes, sp_error *error);

// Our own plugin can run passes in LLVM's stead.
typedef struct sp_llvm_host {
    void *run;                  // its SP_PLUGIN_RUN; with NULL, LLVM runs them
    bool watches;               // as its file says
    const char *const *plugins; // the paths of the user's, ending with NULL; may be NULL
} sp_llvm_host;

sp_llvm_outcome sp_llvm_run_hosted(sp_llvm *llvm, const char *passes, const sp_llvm_host *host,
                                   sp_error *error);

// Named metadata that marks one function cut out around a function pass. The rest of its module may
// do anything with its variables, and the pass knew only whether their addresses escape.
#define SP_LLVM_EXCERPT "storeproof.excerpt"

typedef struct sp_llvm_import_options {
    // Records what a pass may know from the rest of the module: calls to the module's own functions
    // are `unmodelled`, and internal variables get SP_GLOBAL_MODULE_FACTS. Set it on both sides of
    // a pass that may have looked that far (sp_llvm_pass.sees_callees), so that this cannot refute.
    bool bodies_used;
    const char *function; // import only this one; may be NULL
    const char *file;     // names the module in positions; NULL for the name that it was read under
    bool without_lines;   // of the text, which take a third of the time to find
} sp_llvm_import_options;

// Every defined function, each valid or marked `unsupported`. The result does not depend on
// `llvm`, and is never NULL. `options` may be NULL.
sp_module *sp_llvm_import(const sp_llvm *llvm, const sp_llvm_import_options *options);

typedef struct sp_llvm_change {
    const char *symbol; // NULL where it is about the module as a whole
    const char *reason; // such as "the variable @g has another initializer or definition"
} sp_llvm_change;

typedef SP_VEC(sp_llvm_change) sp_llvm_changes;

// What differs outside the bodies of functions, and so may change the program though every function
// is proved. Declarations and internal symbols may come and go. A function that `before` defines
// and `after` does not is left for the caller to report.
sp_llvm_changes sp_llvm_module_changes(sp_arena *arena, const sp_llvm *before,
                                       const sp_llvm *after);
// What the function's `vscale_range` says, or else 1 and UINT32_MAX.
void sp_llvm_vscale_range(const sp_llvm *llvm, const char *function, uint32_t *least,
                          uint32_t *most);
// Gives `before` those of the new promises of `after` that we can confirm from the module
// ourselves: that an address is not significant, that a function does not recurse, and a calling
// convention that all callers share. Call it before any import.
void sp_llvm_adopt_facts(sp_llvm *before, const sp_llvm *after);
// Whether nothing can miss a function of `before` that `after` has dropped or, unused, emptied.
bool sp_llvm_may_drop(const sp_llvm *before, const sp_llvm *after, const char *function);

#endif
