// An input: all that the world outside a function decides, as plain data.
//
// Any part may be left out. The seed then decides it when a run first needs it, by the type and
// attributes of the op that asks, so a zeroed sp_input is a whole input. Nothing in an input is
// trusted: a run rejects one that no caller or callee could bring about.
#ifndef SP_VERIFY_CONCRETE_INPUT_H
#define SP_VERIFY_CONCRETE_INPUT_H

#include "core/ir/ir.h"

// One execution of one op. It does not depend on value ids, so it survives printing and parsing.
typedef struct sp_site {
    sp_op op;
    uint32_t index; // among the function's ops of that kind, as listed; of a parameter, its own
    uint32_t turn;  // how often the op has run already
} sp_site;

typedef enum sp_lane_kind {
    SP_LANE_DATA, // also a pointer without an object, such as null
    SP_LANE_POISON,
    SP_LANE_OBJECT,  // a pointer into input.objects[index]
    SP_LANE_OPERAND, // in a script: relative to operand `index` of the op; a call's first is 1
    SP_LANE_MADE,    // in a script: into the escaped local, heap block or byval copy of `made`
    SP_LANE_UNDEF,   // uninitialised. `bits` is its value where it is granted to pick only once
} sp_lane_kind;

static inline bool sp_is_pointer_lane(sp_lane_kind kind) {
    return kind == SP_LANE_OBJECT || kind == SP_LANE_OPERAND || kind == SP_LANE_MADE;
}

typedef struct sp_input_lane {
    sp_u128 bits; // the data, or the pointer's offset as 64 bits
    sp_lane_kind kind;
    uint32_t index;
    sp_site made; // in before
} sp_input_lane;

typedef SP_VEC(sp_input_lane) sp_input_lanes;

// A few bytes: an integer of `size` bytes in the module's byte order, poison, or the bytes of a
// pointer as they lie in memory, from its `part`th on.
typedef struct sp_piece {
    sp_input_lane value;
    int64_t offset;
    uint8_t size; // 1 to 16
    uint8_t part;
} sp_piece;

// In any order. Where two overlap, the earlier in memory holds.
typedef SP_VEC(sp_piece) sp_pieces;

// A global, or a piece of the caller's memory.
typedef struct sp_input_object {
    const char *global; // its name, or NULL. A global's size and writability are the module's
    uint64_t address;   // of offset 0. With 0, the run picks an aligned one and adds `skew`
    uint32_t skew;
    int64_t start; // the offset of its first byte; mostly 0
    uint64_t size;
    bool read_only;
    bool fitted; // the three above are ignored, and become the least that before needs
    sp_pieces bytes;
    uint32_t references; // its count on entry; with 0, the seed decides
} sp_input_object;

typedef struct sp_write {
    sp_input_lane to;
    uint64_t size;
    sp_pieces bytes; // offsets count from `to`
} sp_write;

typedef enum sp_ending {
    SP_RETURNS,
    SP_UNWINDS,
    SP_NEVER_RETURNS,
    SP_UNWINDS_OUT, // with an exception that the call's landing does not take
    SP_JUMPS_BACK,  // by `longjmp`, to the function's last `setjmp`
} sp_ending;

// What the world does at a call, an allocation, a landing, a volatile access or an ordered atomic
// of before. After's op takes the script of the op that it refines. A callee always writes its
// `sret` and `initializes` bytes, listed or not. A volatile or ordered op writes before it reads.
typedef struct sp_script {
    sp_site site;
    sp_ending ending;
    bool fails; // an allocation gives null, or throws; a weak cmpxchg fails for no reason
    sp_input_lanes result; // of a call or a landing
    SP_VEC(sp_write) writes;
    sp_input_lanes frees;
} sp_script;

// What after picks where a freeze, or any other op, uses poison or uninitialised bits.
typedef struct sp_choice {
    sp_site site; // in after
    uint32_t lane;
    sp_u128 bits;
} sp_choice;

// Bytes that another thread keeps writing, atomically and with the value that they have, once
// before has had `since` events and until it next acquires.
typedef struct sp_contention {
    uint32_t object, since;
    int64_t offset;
    uint8_t size; // 0 where there are none
} sp_contention;

typedef struct sp_input {
    uint64_t seed;       // 0 picks the plainest: pointers apart, and callees that do nothing
    sp_input_lanes args; // the lanes of all parameters, in order
    SP_VEC(sp_input_object) objects;
    SP_VEC(sp_script) scripts;
    SP_VEC(sp_choice) choices;
    sp_contention contention;
} sp_input;

// Takes time in proportion to the function's size.
sp_site sp_site_of(const sp_value *value, uint32_t turn);

// Copies, with their pieces sorted and apart.
sp_pieces sp_pieces_copy(sp_arena *arena, sp_pieces pieces);
sp_input sp_input_copy(sp_arena *arena, const sp_input *input);

#endif
