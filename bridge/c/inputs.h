// The numbered inputs of a part's function. On each of them it is defined.
#ifndef SP_BRIDGE_C_INPUTS_H
#define SP_BRIDGE_C_INPUTS_H

#include "bridge/c/part.h"

typedef struct sp_c_object {
    const char *name, *address, *size;
} sp_c_object;

typedef struct sp_c_argument {
    const char *text;
    const char *base, *object; // for a pointer: the address and the name of what it points into
} sp_c_argument;

typedef struct sp_c_call {
    const char *setup; // statements that make and fill the objects
    SP_VEC(sp_c_object) objects;
    SP_VEC(sp_c_argument) arguments;
} sp_c_call;

sp_c_call sp_c_draw_call(sp_arena *arena, const sp_c_part *part, uint32_t number);

#endif
