// The core language. The elaboration gives an op its meaning by making these statements, and the
// kernel carries them out. They know nothing of attributes or flags, and the elaboration knows
// nothing of the other function.
#ifndef SP_VERIFY_SEMANTICS_CORE_H
#define SP_VERIFY_SEMANTICS_CORE_H

#include "verify/semantics/origins.h"
#include "verify/symbolic/symbolic.h"

typedef enum side { SRC, TGT } side;

// A scalar. It stands for a set of values, from which each use picks anew.
typedef struct lane {
    sp_term bits;   // one member of the set
    sp_term undef;  // a mask of the bits in which the members differ
    sp_term varies; // whether there is more than one, which is to say that the mask is not zero
    sp_term poison;
    sp_term object;           // of a pointer, and else NULL
    const origins *origins;   // likewise
    bool mixed;               // the set may lack some patterns of the bits under the mask
    const sp_sym_byte *bytes; // that it is made of, lowest first, where loose_bytes.c keeps them
} lane;

// One lane for each of a type's.
typedef const lane *value;

// `length` bytes from `address`. With no length it is all of the object, and with no object either,
// all objects of the origins.
typedef struct region {
    const origins *origins;
    sp_term object, address, length;
    bool bounded; // it is accessed, so it is no longer than an object
} region;

typedef SP_VEC(region) regions;

// A string of bytes, from `offset` on.
typedef struct content {
    enum { FILLED, OF_VALUE, OF_CONSTANT, IN_MEMORY } kind;
    union {
        const sp_sym_byte *byte;
        value value;
        const sp_global *global;
        const struct record *memory;
    };
    const sp_type *type; // of the value
    region from;         // in the memory. It has no length
    int64_t offset;
} content;

// Alias tags in names that both functions share, and a promise that is not modelled.
typedef struct labels {
    sp_tags tags;
    sp_term promise; // may be NULL
} labels;

// Each gives those before it.
typedef enum right { MAY_READ, MAY_WRITE_ATOMICALLY, MAY_WRITE } right;

// That every byte of a region may be accessed: it is in its live object, no other thread races with
// a write, and the labels are true of it.
typedef struct claim {
    region region;
    right right;
    sp_term guard;           // it is made only where this holds; NULL for always
    sp_term evident;         // where this holds, it is true of the object itself; may be NULL
    const labels *labels;    // may be NULL
    const content *contents; // that a write leaves
    bool exact;              // others can see them at once, so the claim is to write just these
    bool lasting;            // it holds until the function ends
} claim;

// What may end or begin the truth of claims about some objects. KILLS is a free of the function's
// own. OUTDATES is a change by other code, or a new life, which no unmodelled promise outlasts.
enum { FREES = 1, RELEASES = 2, ACQUIRES = 4, OUTDATES = 8, RESCOPES = 16, KILLS = 32 };
// Where stores set types, any write may give its bytes one that an earlier load did not find.
enum { SETS_TYPES = 128 };
// Each of these bits ends some type tags (retyping.c).
#define RETYPES (~UINT64_C(0xff))
// With RELEASES and ACQUIRES, it makes up an ordering.
enum { IN_TOTAL_ORDER = 64 };

enum { READS = 1, WRITES = 2 };

// What the world outside can reach. It holds for both functions at once.
typedef struct escapes {
    const origins *readable, *writable;
    const origins *stored;  // pointers to these may lie in private objects...
    const origins *holders; // ...of these
} escapes;

// One function, about to run `op`.
typedef struct step {
    struct frame *frame;
    struct context *c;
    sp_terms *t;
    const sp_value *op;
    escapes *escapes;
    struct state *state;
    struct kernel *kernel;
} step;

// Values, and the ghost state that is held like them. Reading one that has none stops the step.
value sp_c_get(step *s, const sp_value *op);
void sp_c_set(step *s, const sp_value *op, value result);
// The latest event that threw.
sp_term sp_c_thrown(step *s);
// Names this stretch of the run. No loop goes round within one.
sp_term sp_c_stretch(step *s);
// Whether a local of the entry block is within its lifetime.
sp_term sp_c_alive(step *s, uint32_t index);
void sp_c_set_alive(step *s, uint32_t index, bool now);

// The function is undefined unless it holds.
void sp_c_require(step *s, sp_term condition);
// It is true by the way that objects are placed, or that memory works.
void sp_c_know(step *s, sp_term fact);
void sp_c_claim(step *s, claim claimed);
// Whether src is known to have written these bytes plainly, so that no other thread touches them.
bool sp_c_owns(step *s, region bytes);
// Whether the function itself surely made the latest write of all these bytes.
bool sp_c_has_written(step *s, region bytes);
// A claim that is true because the function has just made the object.
void sp_c_grant(step *s, claim granted);
// A free choice. `key` says what it is for, so that like choices can be matched.
sp_term sp_c_choose(step *s, sp_term key);
// The op has no meaning here, so there is no proof.
_Noreturn void sp_c_stop(step *s, const char *why);

// The bytes of a value of this type. Where one store of that type wrote them, `whole` gets its
// value instead.
const sp_sym_byte *sp_c_read(step *s, region from, const labels *with, const sp_type *type,
                             value *whole);
// Equal where nothing may have written the region in between.
sp_term sp_c_version(step *s, region of);
// What the region holds now.
content sp_c_contents(step *s, region from);
// `guard` may be NULL.
void sp_c_write(step *s, region to, content written, const labels *with, sp_term guard);
// Gives the origins of the pointers that it surely copies, or NULL where it may copy any.
const origins *sp_c_copy(step *s, region to, region from, const labels *written,
                         const labels *read);
// `scopes` says which begin anew. With no kinds it does nothing.
void sp_c_barrier(step *s, const origins *of, uint64_t kinds, const labels *scopes);

// What the world may do to a byte that it writes.
typedef enum change {
    TO_ANYTHING,
    TO_UNDEF,   // another thread may now be writing it. Or reading it, where the way READS
    FROM_UNDEF, // another thread has finished writing it
} change;

// A way for a callee, another thread or the caller to reach memory.
typedef struct way {
    region region;
    uint32_t how;     // READS and WRITES
    uint32_t operand; // through which, or NO_OPERAND
    change change;
    const labels *labels;
    // It reads none of these bytes, counted from the operand, and writes them all if it returns.
    uint32_t overwritten_count;
    const sp_byte_range *overwritten;
    bool blind;  // only the bytes show, and not where they lie
    bool copied; // it works on a copy that is made first
} way;

#define NO_OPERAND UINT32_MAX

// The world outside acts, or the function ends.
typedef struct event {
    sp_term name;
    uint32_t operand_count;
    const value *operands;
    const sp_type *const *types, *result;
    SP_VEC(way) ways;
    sp_term size;          // of the object that it makes
    const origins *unseen; // what is written through these does not show
    regions discarded;     // nor does what is written here
    const origins *shared; // what other threads could reach before it
    const labels *labels;  // that the op has
    const char *catches;   // which exceptions come back to this function, where not all do
    uint32_t order;        // that the op has itself
    uint32_t fenced;       // and that the fences next to it add
    uint32_t syncs;        // those of RELEASES and ACQUIRES that it or its callee may do
    bool may_return, may_unwind, may_halt;
    bool repeatable; // it changes nothing, and its outcome follows from what it is shown
    bool silent;     // nobody can tell whether it took place, but by the memory that it writes
    bool movable;    // it returns, and only its ways order it with another such event
    bool optional;   // it may also take place where there was none
} event;

// Where the function may go next.
typedef struct outcome {
    sp_term condition;
    uint32_t edge;        // of the op's block
    const sp_value *next; // in place of an edge
} outcome;

typedef SP_VEC(outcome) outcomes;

#endif
