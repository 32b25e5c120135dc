// The address spaces in which a garbage collector follows pointers, numbered as in Julia. They are
// views of address space 0: `spacecast` moves a pointer between them, and null reaches nothing.
#ifndef SP_CORE_IR_SPACES_H
#define SP_CORE_IR_SPACES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SP_SPACE_TRACKED = 10,       // the start of an object, which the pointer keeps alive
    SP_SPACE_DERIVED = 11,       // into an object that a tracked pointer keeps alive
    SP_SPACE_CALLEE_ROOTED = 12, // an argument that its callee must keep alive
    SP_SPACE_LOADED = 13,        // loaded from an object that keeps its target alive
};

static inline bool sp_is_collected_space(uint32_t space) {
    return space >= SP_SPACE_TRACKED && space <= SP_SPACE_LOADED;
}

static inline bool sp_null_is_valid_in(uint32_t space) {
    return space && !sp_is_collected_space(space);
}

#endif
