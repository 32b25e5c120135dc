// A scene: one run of the interpreter, told so that real code can be put through the same. It says
// what a caller sets up, what each callee does, and what they should see.
//
// Values are told as 64-bit words. A lane takes one, or two if it is wider, the low one first.
#ifndef SP_VERIFY_CONCRETE_SCENE_H
#define SP_VERIFY_CONCRETE_SCENE_H

#include "verify/concrete/concrete.h"

// A number, or with a base a pointer, whose `bits` are then an offset from it.
typedef struct sp_datum {
    uint64_t bits, known; // the second is a mask
    uint32_t base;
} sp_datum;

typedef SP_VEC(sp_datum) sp_data;

// The address of a local or a heap block is the function's own choice, so it has to be learnt.
typedef enum sp_base_kind {
    SP_BASE_NONE,
    SP_BASE_OBJECT, // a global, or a piece of the caller's memory
    SP_BASE_HANDED, // what a stop gets as its word number `word`
    SP_BASE_LEFT,   // the pointer that a stop finds at `where`
} sp_base_kind;

typedef struct sp_base {
    sp_base_kind kind;
    const char *name; // of the object that it points into, such as "%p"
    int64_t offset;   // in that object
    // Of an object.
    const sp_global *global; // may be NULL
    uint64_t address;
    int64_t start, end;
    bool is_written;
    bool is_library;      // a function that the C library is to supply
    const sp_value *call; // the first that a stop makes of it, or NULL
    // Of the other two.
    uint32_t stop, word;
    sp_datum where;
} sp_base;

// At most eight, as an integer in the module's byte order.
typedef struct sp_bytes {
    sp_datum at;
    uint32_t size;
    sp_datum value;
} sp_bytes;

typedef SP_VEC(sp_bytes) sp_bytes_list;

// A point at which the world has a turn: a call, a volatile access, or the end.
typedef struct sp_stop_point {
    const sp_value *op; // NULL for the end
    const char *name;   // such as "call @g"
    sp_datum at;        // the callee
    bool is_event;
    sp_ending ending;
    sp_bytes_list writes;
    sp_data result;
} sp_stop_point;

// What a stop should find: bytes, or with a size of 0 one word of its arguments or of the result.
// Those of a volatile store are found once it is made.
typedef struct sp_sight {
    uint32_t stop, word;
    sp_bytes bytes;
    bool is_other; // it should be anything but that pointer
} sp_sight;

// One that the function makes of an object, or that a call does.
typedef struct sp_scene_access {
    const sp_value *op;
    sp_datum at;
    uint64_t size;
    bool writes;
} sp_scene_access;

typedef struct sp_scene {
    const sp_func *func;
    SP_VEC(sp_base) bases; // the first stands for none
    sp_data args;
    sp_bytes_list entry; // all that is read of the objects
    SP_VEC(sp_stop_point) stops;
    SP_VEC(sp_sight) sights; // in the order of their stops
    bool sees_uninitialised; // in after, at its one sight
    // These two are only of a whole run.
    SP_VEC(sp_scene_access) accesses;
    uint64_t made_size;   // of all its locals and heap blocks
    const char *obstacle; // why real code cannot be put through it, or NULL
} sp_scene;

// Before's run, up to the wrong value that the input shows in after. That is its one sight. It has
// none where the events or the way out differ.
sp_scene sp_scene_of_difference(sp_arena *arena, sp_runner *runner, const sp_func *before,
                                const sp_func *after, const sp_input *input);
// A run that returns, with all that is certain to be seen. On return each byte that it has written
// has a sight, if only one of which no bit is known.
sp_scene sp_scene_of_run(sp_arena *arena, sp_runner *runner, const sp_func *func,
                         const sp_input *input);
// After that: a counterexample that has the run's input, and is yet to say what differs. The caller
// frees it.
sp_counterexample *sp_scene_input(sp_runner *runner);

uint32_t sp_word_count(const sp_type *type);
// Such as "%p+3".
const char *sp_datum_words(sp_arena *arena, const sp_scene *scene, sp_datum pointer);
// Such as "the byte at %p+3, on return,".
const char *sp_sight_words(sp_arena *arena, const sp_scene *scene, const sp_sight *sight);

#endif
