// A function while it is being read. Names may be used ahead of their definitions, so operands
// and edges are only noted at first, and linked once the body has ended.
#ifndef SP_CORE_TEXT_BODY_H
#define SP_CORE_TEXT_BODY_H

#include "core/text/reader.h"

typedef struct sp_operand_text {
    sp_token name;     // of a value or a memory state, unless there is a literal
    sp_value *literal; // already in a block
    sp_token label;    // of a phi's predecessor
    sp_attrs *attrs;
} sp_operand_text;

typedef struct sp_op_text {
    sp_value *value;
    SP_VEC(sp_operand_text) operands;
    SP_VEC(sp_token) succs;
    sp_token mem;
    sp_position position; // as stated, and set last, so that errors name the line of the text
} sp_op_text;

typedef struct sp_body {
    sp_reader *reader;
    sp_func *func;
    sp_arena scratch;
    sp_map values, states, blocks; // by name
    SP_VEC(sp_op_text) ops;
    bool names_memory;
} sp_body;

// parse_op.c
void sp_define(sp_body *body, sp_token name, sp_value *value);
// NULL where the name is not defined yet.
sp_value *sp_defined(const sp_body *body, sp_token name);
void sp_read_op(sp_body *body, sp_block *block);

#endif
