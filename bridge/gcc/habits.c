#include "bridge/gcc/habits.h"

#include "core/base/words.h"

// All but the last only keep a counterexample from counting. A proof may rest on the last.
static const char *const passes_with[SP_GCC_HABITS] = {
    // SRA names the fields of a struct that was stored whole, which is wrong only if another
    // overlaps that in part. Store merging loads bytes of any type, only to mask them out.
    [SP_GCC_LOADS_ANY_TYPE] = "esra sra store-merging",
    [SP_GCC_COPIES_ANY_TYPE] = "esra sra",
    // It takes a `bool` to keep any byte.
    [SP_GCC_STORES_BOOLS_BACK] = "cselim",
    // It takes it that a callee returns, where it moves arithmetic that may overflow.
    [SP_GCC_HOISTS_OVERFLOW] = "pre",
    // It knows what `printf` and its kin write, which no run does.
    [SP_GCC_WORKS_OUT_TEXT] = "strlen",
    // They may know what the callers of a clone have in memory.
    [SP_GCC_KNOWS_CALLERS] = "fre pre",
    // It loads a bit-field's neighbours with the field's type, as if that could not be new.
    [SP_GCC_LOADS_NEIGHBOURS] = "store-merging",
};

bool sp_gcc_has_habit(const char *pass, sp_gcc_habit habit) {
    return pass && sp_among_words(passes_with[habit], pass, strlen(pass));
}
