// What the records of a real pipeline come to: the share of its changes to memory that is proved,
// and the functions in which a miscompilation may still lie.
#ifndef SP_CLI_CHECK_SUSPECTS_H
#define SP_CLI_CHECK_SUSPECTS_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

// A zeroed one is empty.
typedef struct sp_suspects {
    uint64_t changes, proved; // records that have "memory"
    uint64_t otherwise;       // of the proved, those that need the compiler's loosenesses
    json_t *functions;        // an entry of sp_suspects_json for each source and name
} sp_suspects;

// `source` is what was compiled, or NULL where all is from one.
void sp_suspects_add(sp_suspects *suspects, const json_t *record, const char *source);
// Prints nothing without a change to memory. Refuted functions come first, and then those with the
// most runs that are not proved.
void sp_print_suspects(FILE *out, const sp_suspects *suspects);
// Adds the same to an object, as "memory" and "suspects".
void sp_suspects_json(const sp_suspects *suspects, json_t *object);
void sp_suspects_free(sp_suspects *suspects);

#endif
