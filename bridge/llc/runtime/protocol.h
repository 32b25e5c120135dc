// What storeproof and the code that runs beside llc's agree on.
#ifndef SP_BRIDGE_LLC_RUNTIME_PROTOCOL_H
#define SP_BRIDGE_LLC_RUNTIME_PROTOCOL_H

// Each of the caller's objects has a slot to itself. Only the room in its middle is mapped.
#define SP_FIRST_SLOT 0x2000000000
enum { SP_PAGE = 4096, SP_SLOTS = 16, SP_SLOT_SIZE = 1 << 16, SP_ROOM = 1 << 15 };
#define SP_ROOM_OF(slot) (SP_FIRST_SLOT + (slot) * SP_SLOT_SIZE + (SP_SLOT_SIZE - SP_ROOM) / 2)
enum { SP_MOST_GUARDS = 32, SP_MOST_VOLATILE = 256, SP_MOST_POINTERS = 1024 };

// What a run of the interpreter does with a guarded byte.
enum { SP_UNUSED = '.', SP_ONLY_READ = 'r', SP_ONLY_WRITTEN = 'w', SP_READ_AND_WRITTEN = 'u' };

// Of a volatile access. A load may be one instruction with a store that follows it.
enum { SP_LOADS, SP_LOADS_AND_MAY_STORE, SP_STORES };

typedef enum sp_outcome {
    SP_AGREES,
    // The detail of these is an address.
    SP_CODE_TRAPS,
    SP_CHANGES_BYTE,
    SP_REWRITES_BYTE,
    // This is the number of the volatile access.
    SP_DROPS_VOLATILE,
    SP_ADDS_VOLATILE,
    SP_RUNS_ON,
    SP_WRONG_SIGHT, // the number of the sight
    SP_WRONG_STOP,  // the number of the stop that was due
    // These say nothing of the code.
    SP_LACKS_FUNCTION,
    SP_LACKS_INSTRUCTION,
    SP_TOO_BUSY,
    SP_CANNOT_RUN,
} sp_outcome;

// The player's script. Each cue and each operand is a number in LEB128. A pointer or a value is
// two: the number of a pointer that has been learnt, or 0, and what is added to that.
typedef enum sp_cue {
    SP_CUE_DONE,
    SP_CUE_TAKE,     // its number
    SP_CUE_PUT,      // pointer, size, value
    SP_CUE_GUARD,    // address, size, first page, size of the pages; then a letter for each byte
    SP_CUE_VOLATILE, // address, size, kind, how many accesses those bytes may have
    SP_CUE_SET,      // word, value
    SP_CUE_ENTER,    // the glue, the function, whether to watch
    SP_CUE_STOP,     // its number; that of its callee, or 0 for the end
    SP_CUE_LEARN,    // number, word
    SP_CUE_LEARN_AT, // number, pointer
    SP_CUE_SEE,      // number, size, pointer or word, value, mask
    SP_CUE_RETURN,
} sp_cue;

#endif
