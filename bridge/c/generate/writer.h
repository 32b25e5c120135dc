// What the files of the C generator share. bridge/c/part.h has the rules that each line must keep.
#ifndef SP_BRIDGE_C_GENERATE_WRITER_H
#define SP_BRIDGE_C_GENERATE_WRITER_H

#include <string.h>

#include "bridge/c/part.h"
#include "bridge/source/drawing.h"

// An object that the function can name. Two of one type are the same or apart, but for arrays,
// which may overlap by whole elements.
typedef struct root {
    const char *name;  // an lvalue such as "u" or "*p"; for an array, anything that takes an index
    const char *shift; // follows each index of an array, as in " + i"; may be NULL
    const sp_c_type *type;
    uint64_t objects; // a bit for each that it may lie in
    uint32_t weight;
    bool is_local, is_global, is_constant;
    const char *ending; // a line for the end of its scope; may be NULL
    sp_c_spots spots;
} root;

typedef struct place {
    const root *root;
    const sp_c_spot *spot; // NULL for no place
} place;

// A variable that is never negative.
typedef struct counter {
    const char *name;
    uint32_t most;
} counter;

typedef struct scope {
    SP_VEC(const root *) roots;
    SP_VEC(const char *) values; // integer variables
    counter counters[2];         // of the innermost loop, and the one around it
    sp_c_when when;              // what is known of `c`
    uint32_t depth;
    const char *exit; // a statement that returns; NULL where none may
} scope;

typedef struct record {
    const sp_c_type *type;
    bool is_pinned; // something relies on its layout, so it may lose no member
} record;

typedef struct writer {
    sp_arena *arena;
    sp_random random;
    const char *aim;
    SP_VEC(record) records;
    const char *declarations, *body;
    scope scope;
    uint32_t names, objects;
    const sp_c_type *type; // of most roots
    uint32_t focus;        // the bit of that type around which accesses crowd
    uint64_t usual_bits;   // of many constants, so that a store may change nothing
    uint32_t usual_length; // of many strings, copies and offsets, so that they meet at their ends
    bool restricts;        // pointers may be restricted, and so are never compared
    bool in_variant;       // while the type of one is drawn
    struct heap *heap;     // for a helper of sp_cg_retyping
    // How often, in percent: something comes between the lines of a shape; an index is not a
    // constant; an access goes through a pointer of its own.
    uint32_t noise, variation, detours;
} writer;

#define LINE(...) sp_cg_line(w, TEXT(__VA_ARGS__))

// What a member may be.
typedef enum sort {
    SCALAR,
    FIELDS,
    ROW,
    STRING,
    INNER,
    INNER_ROW,
    PUN,
    VARIANT,
    EXOTIC,
    SORTS
} sort;

// generate.c
void sp_cg_shape(writer *w);

// records.c
const sp_c_type *sp_cg_any_integer(writer *w);
// With a member of this sort. SORTS stands for any.
const sp_c_type *sp_cg_any_type(writer *w, sort wanted);
// A struct or a number of this size, with no padding and no bad bits.
const sp_c_type *sp_cg_dense_type(writer *w, uint32_t size, bool is_struct);
// A struct that holds just an array of integers, of this size in all.
const sp_c_type *sp_cg_row_type(writer *w, uint32_t size);
void sp_cg_pin(writer *w, const sp_c_type *type);
const char *sp_cg_record_declarations(writer *w);

// scopes.c
void sp_cg_line(writer *w, const char *text);
const char *sp_cg_fresh(writer *w, const char *stem);
uint64_t sp_cg_fresh_object(writer *w);
const root *sp_cg_add_root(writer *w, root made);
// Writes the line, and returns the scope that sp_cg_close goes back to.
scope sp_cg_open(writer *w, const char *line);
// The same for a block in which `c` has this value.
scope sp_cg_open_case(writer *w, bool c);
// Gives the scope's locals and values a use, and writes the line, unless that is NULL.
void sp_cg_close(writer *w, scope outer, const char *line);

// places.c
typedef struct wish {
    bool (*fits)(const sp_c_spot *spot); // may be NULL
    bool is_written;
    const sp_c_type *type; // may be NULL
    const root *in;        // may be NULL
    place apart_from;      // may be no place
} wish;

bool sp_cg_is_scalar(const sp_c_spot *spot);
bool sp_cg_is_integer(const sp_c_spot *spot);
bool sp_cg_is_aggregate(const sp_c_spot *spot);
// Each of its bits is part of a value, and may be anything.
bool sp_cg_is_dense(const sp_c_spot *spot);
bool sp_cg_is_usable(const writer *w, const sp_c_spot *spot);
bool sp_cg_are_apart(place one, place other);
place sp_cg_pick(writer *w, wish wanted);
// The same spot in another root if it can be, or else one of its type; at worst the place itself.
place sp_cg_twin(writer *w, place of, bool is_written);
// Either may write a line first. An index may be any that is in bounds.
const char *sp_cg_name(writer *w, place at);
const char *sp_cg_address(writer *w, place at);
// With the spot's own indices, and no line.
const char *sp_cg_exact_name(writer *w, place at);
const char *sp_cg_element(writer *w, place array, const char *index);
const char *sp_cg_size(writer *w, const sp_c_type *type);
// An index below `count`, which is not `usual` alone unless nothing else fits.
const char *sp_cg_index(writer *w, uint32_t count, uint32_t usual);

// values.c
const char *sp_cg_constant(writer *w, uint32_t bits);
// From 0 to `most`.
uint32_t sp_cg_length(writer *w, uint32_t most);
// A string literal with this many letters.
const char *sp_cg_letters(writer *w, uint32_t count);
// A u64 that is no constant.
const char *sp_cg_word(writer *w);
// The place's integer, for a store to `to`, to which only bitwise operators may be applied.
const char *sp_cg_operand(writer *w, place from, const sp_c_spot *to);
// An expression that may be assigned to the place, which is no array.
const char *sp_cg_value(writer *w, place to);
// In braces. The type has no variant.
const char *sp_cg_initializer(writer *w, const sp_c_type *type, bool is_constant);
// The same, with a line for each member that a reducer may take. A statement may have only one.
const char *sp_cg_long_initializer(writer *w, const sp_c_type *type, bool is_constant);
const char *sp_cg_condition(writer *w);

// accesses.c
void sp_cg_store(writer *w, place to);
void sp_cg_load(writer *w, place from);
// Between places of one type.
void sp_cg_copy(writer *w, place to, place from);
// Adds an integer to the function's result.
void sp_cg_use(writer *w, const char *value);
// Declares a variable that later values may use.
const char *sp_cg_hold(writer *w, const char *type, const char *value);
// At any place, by any means.
void sp_cg_write(writer *w);
void sp_cg_read(writer *w);
void sp_cg_access(writer *w);
// Now and then, a statement that reads, writes, leaves, or only looks as if it did.
void sp_cg_noise(writer *w);

// bytes.c
void sp_cg_write_all_bytes(writer *w, place to);
// Of an array of bytes. Returns false for any other place.
bool sp_cg_write_letters(writer *w, place to);
void sp_cg_copy_bytes(writer *w, place to, place from);
// Both return false where there is no place for it.
bool sp_cg_write_bytes(writer *w);
bool sp_cg_read_bytes(writer *w);

// merge_shapes.c
void sp_cg_store_run(writer *w);
void sp_cg_load_tree(writer *w);

// flow_shapes.c
void sp_cg_overwrites(writer *w);
void sp_cg_liveness(writer *w);
void sp_cg_forwarding(writer *w);
void sp_cg_branches(writer *w);
void sp_cg_nested_shape(writer *w);

// loop_shapes.c
// Its counter stays below `count`, if that is not 0. sp_cg_close ends it.
scope sp_cg_open_loop(writer *w, uint32_t count);
void sp_cg_invariant_loop(writer *w);
void sp_cg_sweep(writer *w);

// object_shapes.c
const root *sp_cg_local(writer *w, const sp_c_type *type);
// A pointer to an array is one to its first element, which must not be an array itself.
bool sp_cg_can_be_passed(const sp_c_spot *spot);
void sp_cg_carrier(writer *w);
void sp_cg_copy_chain(writer *w);

// call_shapes.c
// Returns the new helper's name. `type` ends with a space or a star, and `body` with the last
// brace.
const char *sp_cg_define(writer *w, const char *type, const char *parameters, const char *body);
// Writes a helper whose body `shape` writes, and a call of it.
void sp_cg_outline(writer *w, void (*shape)(writer *w));
void sp_cg_summary(writer *w);

// string_shapes.c
void sp_cg_strings(writer *w);

// retype_shapes.c
void sp_cg_retyping(writer *w);

#endif
