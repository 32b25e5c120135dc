// The memory of a counterexample's two runs, byte by byte, for drawing.
#ifndef SP_VERIFY_CONCRETE_PICTURE_H
#define SP_VERIFY_CONCRETE_PICTURE_H

#include "verify/concrete/concrete.h"

enum { SP_ON_ENTRY, SP_IN_BEFORE, SP_IN_AFTER, SP_STRIP_ROWS };

typedef struct sp_strip_byte {
    const char *words[SP_STRIP_ROWS]; // such as "0x2a" or "poison"
    bool written[SP_STRIP_ROWS];
    bool differs;  // after's is not one that before's allows
    bool at_issue; // it is the counterexample's `place`
} sp_strip_byte;

// Neighbouring bytes of one object.
typedef struct sp_strip {
    const char *object;
    int64_t start, object_start, object_end;
    SP_VEC(sp_strip_byte) bytes;
} sp_strip;

// It lives in its counterexample's arena.
typedef struct sp_picture {
    sp_counterexample *counterexample; // the caller frees it; NULL where the runs do not differ
    bool where_seen;         // the bytes are as the observer saw them, not as the runs ended
    SP_VEC(sp_strip) strips; // the most telling first
} sp_picture;

// Replays the input as it is.
sp_picture sp_replay_pictured(sp_runner *runner, const sp_func *before, const sp_func *after,
                              const sp_input *input);

#endif
