// An `llc` for one machine, and the programs that link and run its code.
#ifndef SP_BRIDGE_LLC_TOOLCHAIN_H
#define SP_BRIDGE_LLC_TOOLCHAIN_H

#include "bridge/system/child.h"
#include "bridge/target.h"

#define SP_LLC_PREFIX "llc:"

typedef struct sp_llc_machine {
    const char *name;
    const char *llc_flags[2]; // that make it the machine that Linux needs; may be NULL
    bool is_big_endian;
    bool faults_tell_only_page;
} sp_llc_machine;

typedef struct sp_llc {
    sp_arena *arena;
    const sp_llc_machine *machine;
    const char *program, *triple, *version, *layout;
    uint32_t major;
    sp_words flags;                    // all but those of its input and output
    const char *clang, *linker, *qemu; // the last is NULL where the code runs natively
    sp_words runtime_flags;            // for Clang
    const char *player;                // an object file, once it is built
    size_t player_size;
    sp_words lacking; // the functions that links have found undefined so far
} sp_llc;

// Asks llc for its version and its data layout, and finds the other programs.
bool sp_llc_open(sp_llc *llc, sp_arena *arena, const sp_target_spec *spec, sp_error *error);
bool sp_llc_build_player(sp_llc *llc, sp_error *error);
// The source that a caller needs in the place of a C library.
const char *sp_llc_stage(sp_arena *arena);

// Runs the program with the first words, and then the others.
sp_child_result sp_run_with(const char *program, sp_words first, sp_words more, sp_child child);

#endif
