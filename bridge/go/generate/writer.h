// What the parts of the Go generator share. The names that they may use are listed in program.c.
#ifndef SP_BRIDGE_GO_GENERATE_WRITER_H
#define SP_BRIDGE_GO_GENERATE_WRITER_H

#include "bridge/go/dump.h"
#include "bridge/source/drawing.h"

typedef struct writer {
    sp_arena *arena;
    sp_random random;
    const char *body;
    uint32_t noise; // how often, in percent, something comes between the lines of a shape
} writer;

// Bytes that a shape works on, as an array or slice of one width.
typedef struct row {
    const char *array, *index; // `index` is added to each element's number; it may be empty
    uint32_t width, first;     // the width is in bytes
    uint32_t room;             // elements from `first` on
    bool is_fixed;             // an array with constant indices, so unsafe code may overlay it
} row;

#define LINE(...) sp_go_line(w, TEXT(__VA_ARGS__))

// generate.c
void sp_go_line(writer *w, const char *text);
// Now and then, a statement that reads, writes, may panic, or only looks as if it did.
void sp_go_noise(writer *w);
// With room for `count` elements, of at most 16 bytes in all. It may write lines that prepare it.
row sp_go_row(writer *w, uint32_t width, uint32_t count);
const char *sp_go_element(writer *w, const row *of, uint32_t number);
// `width` bytes at any offset of a fixed row.
const char *sp_go_overlaid(writer *w, const row *of, uint32_t offset, uint32_t width);
const char *sp_go_any_value(writer *w, uint32_t width);
const char *sp_go_any_constant(writer *w, uint32_t width);

// combine_shapes.c
void sp_go_store_run(writer *w);
void sp_go_load_tree(writer *w);
void sp_go_field_run(writer *w);

// dead_shapes.c
void sp_go_overwrites(writer *w);
void sp_go_carried_address(writer *w);
void sp_go_copy_chain(writer *w);
void sp_go_scanned_local(writer *w);
void sp_go_parameter_slots(writer *w);

#endif
