// Integers of up to 128 bits, the widest that are computed with outside the solver.
#ifndef SP_CORE_BASE_BITS_H
#define SP_CORE_BASE_BITS_H

#include <stdint.h>

__extension__ typedef unsigned __int128 sp_u128;
__extension__ typedef __int128 sp_i128;

enum { SP_WORD_BITS = 128 };

static inline sp_u128 sp_low_bits(uint32_t width) {
    return width >= SP_WORD_BITS ? ~(sp_u128)0 : ((sp_u128)1 << width) - 1;
}

static inline sp_i128 sp_sign_extend(sp_u128 value, uint32_t width) {
    uint32_t spare = width && width < SP_WORD_BITS ? SP_WORD_BITS - width : 0;
    return (sp_i128)(value << spare) >> spare;
}

#endif
