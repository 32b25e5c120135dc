// Promises about values, calls and functions. In each struct, zero promises nothing.
#ifndef SP_CORE_IR_ATTRS_H
#define SP_CORE_IR_ATTRS_H

#include <stdbool.h>

#include "core/base/bits.h"

enum {
    SP_ATTR_NOUNDEF = 1 << 0,
    SP_ATTR_NONNULL = 1 << 1,
    SP_ATTR_NOALIAS = 1 << 2,
    SP_ATTR_NO_READ = 1 << 3,  // writeonly; with the next, readnone
    SP_ATTR_NO_WRITE = 1 << 4, // readonly
    SP_ATTR_WRITABLE = 1 << 5,
    SP_ATTR_DEAD_ON_UNWIND = 1 << 6,
    SP_ATTR_DEAD_ON_RETURN = 1 << 7,
    SP_ATTR_RETURNED = 1 << 8,
    SP_ATTR_NOFREE = 1 << 9,
    // What the callee does not capture. "Keeps" is by any way but its result.
    SP_ATTR_KEEPS_NO_WRITE = 1 << 10,    // at most read_provenance
    SP_ATTR_KEEPS_NO_ACCESS = 1 << 11,   // no provenance; set with the one above
    SP_ATTR_KEEPS_NO_ADDRESS = 1 << 12,  // at most address_is_null
    SP_ATTR_KEEPS_NO_NULLNESS = 1 << 13, // set with the one above
    SP_ATTR_RETURNS_NO_ACCESS = 1 << 14,
    SP_ATTR_RETURNS_NO_ADDRESS = 1 << 15,
    SP_ATTR_NOCAPTURE = SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS |
                        SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_KEEPS_NO_NULLNESS |
                        SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS,
    // These two change how the value is passed, so they cannot be dropped.
    SP_ATTR_BYVAL = 1 << 16,
    SP_ATTR_SRET = 1 << 17,
};

// From low up to, but without, high. It wraps where high is not above low.
typedef struct sp_value_range {
    sp_u128 low, high;
} sp_value_range;

typedef struct sp_byte_range {
    int64_t start, end;
} sp_byte_range;

// Of a parameter, an argument, a result or a loaded value.
typedef struct sp_attrs {
    uint32_t flags;
    uint32_t
        extent_arg; // the callee touches at most as many bytes as this operand of the call says
    uint64_t align;
    uint64_t dereferenceable;
    uint64_t dereferenceable_or_null;
    uint64_t pointee_size; // of byval and sret
    uint64_t dead_bytes;   // as both of the dead flags, for only this many bytes
    uint32_t range_count, initializes_count;
    const sp_value_range *ranges; // each lane lies in one of them
    const sp_byte_range *initializes;
    const char *abi;        // has no meaning here but must stay, such as `zeroext`
    const char *unmodelled; // has a meaning that is not modelled, such as `nofpclass(nan)`
} sp_attrs;

enum {
    SP_FN_NO_READ_ARG = 1 << 0,
    SP_FN_NO_WRITE_ARG = 1 << 1,
    SP_FN_NO_READ_OTHER = 1 << 2, // globals, the caller's memory, and what has escaped
    SP_FN_NO_WRITE_OTHER = 1 << 3,
    SP_FN_NO_READ_HIDDEN = 1 << 4, // memory that the module cannot name
    SP_FN_NO_WRITE_HIDDEN = 1 << 5,
    SP_FN_NO_READ_ERRNO = 1 << 6,
    SP_FN_NO_WRITE_ERRNO = 1 << 7,
    SP_FN_NOUNWIND = 1 << 8,
    SP_FN_WILLRETURN = 1 << 9, // it returns or unwinds
    SP_FN_NORETURN = 1 << 10,
    SP_FN_NOFREE = 1 << 11,
    SP_FN_NOSYNC = 1 << 12,
    SP_FN_SPECULATABLE = 1 << 13,
    SP_FN_MUSTPROGRESS = 1 << 14,
    SP_FN_LIBRARY = 1 << 15, // compilers know this callee by its name
    SP_FN_NO_READ =
        SP_FN_NO_READ_ARG | SP_FN_NO_READ_OTHER | SP_FN_NO_READ_HIDDEN | SP_FN_NO_READ_ERRNO,
    SP_FN_NO_WRITE =
        SP_FN_NO_WRITE_ARG | SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_HIDDEN | SP_FN_NO_WRITE_ERRNO,
    // It only computes its result, as `speculatable` says.
    SP_FN_ONLY_COMPUTES = SP_FN_NO_WRITE | SP_FN_NOFREE | SP_FN_NOUNWIND | SP_FN_WILLRETURN,
};

typedef enum sp_heap_role {
    SP_HEAP_NONE,
    SP_HEAP_ALLOC, // a new uninitialised block, or null
    SP_HEAP_ALLOC_ZEROED,
    SP_HEAP_REALLOC,
    SP_HEAP_FREE,
} sp_heap_role;

// Of a function, or of a call together with its callee's declaration.
typedef struct sp_effects {
    uint32_t flags;
    sp_heap_role heap;
    // Operands of the call, where 0, the callee, means none. The block has size times count bytes.
    uint32_t size_arg, count_arg, align_arg, freed_arg;
    const char *family; // of the allocator
} sp_effects;

extern const sp_attrs sp_no_attrs;
extern const sp_effects sp_no_effects;

// Whether all that `weak` promises follows from `strong`, and both pass the value the same way.
bool sp_attrs_imply(const sp_attrs *strong, const sp_attrs *weak);
bool sp_effects_imply(const sp_effects *strong, const sp_effects *weak);
// The bytes that a pointer with these attributes can certainly load.
uint64_t sp_attrs_dereferenceable(const sp_attrs *attrs);
// Either may be NULL.
bool sp_text_equal(const char *a, const char *b);

#endif
