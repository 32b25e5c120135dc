// A part is what the generator writes and the reducer cuts. It is C, but for these marks.
//
//   @type NAME TEXT      declares a struct or union, with a member to a line; a variant's starts
//   with V
//   @global DECLARATOR   declares an object that `main` fills and prints
//   @pointer DECLARATOR  gives the entry function a pointer to such an object; so does @restrict
//   @static NAME TEXT    defines a helper or a constant
//   $                    ends a name that is the part's own, and becomes its number
//   a tab                breaks a line where the reducer cannot
//   ! before a block     keeps the reducer from taking away its condition
//
// All other lines are the body of the entry function. They may use its result `r`, the names in
// sp_c_inputs, and those that program.c provides. Each line leaves every object with a valid value,
// and names whatever else it relies on. So a part that has lost lines is defined, or is refused.
#ifndef SP_BRIDGE_C_PART_H
#define SP_BRIDGE_C_PART_H

#include "bridge/c/types.h"

enum { SP_C_MOST_I = 3, SP_C_MOST_N = 4, SP_C_CELL_BYTES = 32 };

typedef struct sp_c_input {
    const char *name, *declarator;
    uint64_t most; // 0 for a pointer to SP_C_CELL_BYTES of allocated memory
} sp_c_input;

// It ends with a NULL name. `h` and `k` may be equal only if `c` is 1.
extern const sp_c_input sp_c_inputs[];

typedef enum sp_c_role { SP_C_TYPE, SP_C_GLOBAL, SP_C_POINTER, SP_C_STATIC } sp_c_role;

typedef struct sp_c_declaration {
    sp_c_role role;
    const char *name, *text;
    const sp_c_type *type; // NULL for a static
    bool is_restricted;
} sp_c_declaration;

typedef struct sp_c_part {
    SP_VEC(sp_c_declaration) declarations; // just those in use, in order
    SP_VEC(const sp_c_input *) inputs;     // the same
    const char *body;
    bool has_result;
    bool is_whole; // all of its own names are declared
} sp_c_part;

sp_c_part sp_c_read_part(sp_arena *arena, const char *text);
// The entry function's parameters, or just their names.
const char *sp_c_parameters(sp_arena *arena, const sp_c_part *part, bool with_types);

#endif
