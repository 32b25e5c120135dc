// Flat memory as terms. A state is a term that names all of memory, under a layer of writes at
// known distances from one base. The layer is kept in one form, so two sequences of writes that
// leave the same bytes through one base give the same term. Nothing is assumed of different bases.
#ifndef SP_VERIFY_MACHINE_FLAT_H
#define SP_VERIFY_MACHINE_FLAT_H

#include "verify/smt/term.h"

// Offsets are far too small for two of one base to meet by wrapping.
typedef struct sp_flat_span {
    sp_term base;
    int64_t start, end;
} sp_flat_span;

typedef struct sp_flat_piece {
    int64_t start, end;
    sp_term value; // as a load of those bytes gives it; NULL for zeros
} sp_flat_piece;

typedef struct sp_flat {
    sp_terms *t;
    bool big_endian;
    sp_term under, base;
    SP_VEC(sp_flat_piece) pieces; // in order and apart, and no two of zeros touch
    sp_term whole;                // the state with its layer, once that is asked for
} sp_flat;

sp_flat_span sp_flat_span_at(sp_terms *t, sp_term address, uint64_t size);
// All of memory as it is named by this term.
sp_flat sp_flat_of(sp_terms *t, bool big_endian, sp_term state);
sp_flat sp_flat_copy(const sp_flat *memory);
sp_term sp_flat_whole(sp_flat *memory);
// At most 8 bytes, but for the zeros that NULL stands for.
void sp_flat_write(sp_flat *memory, sp_flat_span span, sp_term value);
sp_term sp_flat_read(sp_flat *memory, sp_flat_span span);

#endif
