// A replayed difference between two functions. It owns all that it points to, so it outlives them.
#ifndef SP_VERIFY_CONCRETE_COUNTEREXAMPLE_H
#define SP_VERIFY_CONCRETE_COUNTEREXAMPLE_H

#include "verify/concrete/input.h"

typedef enum sp_difference {
    SP_DIFFERENT_RESULT,
    SP_DIFFERENT_EXIT,     // the way out
    SP_DIFFERENT_EVENT,    // one is added, dropped or changed
    SP_DIFFERENT_ARGUMENT, // of an event
    SP_DIFFERENT_BYTE,     // seen by an event or on exit
    SP_AFTER_UNDEFINED,
    SP_AFTER_WRITES, // a shared byte that before leaves alone
    SP_AFTER_LOOPS,
    SP_DIFFERENT_COUNT, // of references, seen by a call or on exit
} sp_difference;

// An op, for people. `op` is NULL where there is none.
typedef struct sp_mention {
    const char *op; // such as "store" or "call @f"
    const char *block;
    sp_position position;
} sp_mention;

// One function's half of a difference.
typedef struct sp_account {
    const char *value; // the byte, result, argument or event, such as "0x2a" or "uninitialised"
    sp_mention at;     // the op that sees it, or that is undefined
    sp_mention writer; // the op that last wrote the byte
} sp_account;

// The name of a lane of input.args, and the bytes that before touches through it.
typedef struct sp_argument_note {
    const char *name;
    bool is_pointer;
    uint32_t width;
    int64_t start, end; // offsets in its object; equal where it touches none
} sp_argument_note;

typedef struct sp_counterexample {
    sp_arena arena;
    sp_input input; // replays it
    sp_difference kind;
    sp_harm harm;
    sp_looseness looseness; // where the harm is tolerated
    const char *summary;    // one sentence
    const char *place;      // the byte at issue, such as "%p+3"; may be NULL
    sp_account before, after;
    sp_mention fault; // the store at fault as far as the runs tell, or else the op that differs
    bool fault_in_after;
    const sp_argument_note *arguments; // for each of input.args
    const char *const *object_names;   // for each of input.objects
    const sp_mention *scripted;        // for each of input.scripts
    const char *const *made_names;     // for each of `made`
    SP_VEC(sp_site) made;              // the objects that scripts name by their sites
} sp_counterexample;

// Such as "byte" or "undefined".
const char *sp_difference_name(sp_difference kind);
// NULL is ignored.
void sp_counterexample_free(sp_counterexample *counterexample);
// Small numbers in decimal, and others in hexadecimal.
const char *sp_number_words(sp_arena *arena, sp_u128 bits, uint32_t width);

#endif
