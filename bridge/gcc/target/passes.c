#include "bridge/gcc/target/passes.h"

#include "core/base/format.h"
#include "core/base/words.h"

#define STORE_PASSES "dse store-merging"
#define MEMORY_PASSES STORE_PASSES " esra sra fre pre lim sink cselim ldist strlen"

// The other passes over one function in SSA form, in any of GCC 12 to 16.
static const char OTHER_PASSES[] =
    "backprop bswap ccp cdce cddce ch ch_vect copyprop cplxlower cunroll cunrolli dce dom "
    "ehcleanup "
    "ethread evrp fab forwprop ifcombine ifcvt iftoswitch isolate-paths ivcanon ivopts "
    "linterchange "
    "lsplit mergephi nrv objsz pcom phiopt phiprop powcabs reassoc recip sccopy sccp sincos slp "
    "slsr "
    "split-paths switchconv switchlower tailc tailr thread threadfull tracer uncprop unrolljam "
    "unswitch vect veclower2 vrp widening_mul";

static bool is_among(const char *names, const char *name) {
    return sp_among_words(names, name, strlen(name));
}

bool sp_gcc_is_routine(const char *pass) {
    return !is_among(STORE_PASSES, pass);
}

// Early SRA is SRA to a user.
bool sp_gcc_choose_passes(sp_arena *arena, const char *asked, sp_gcc_passes *passes,
                          sp_error *error) {
    char *names = sp_strdup(arena, "");
    passes->only_memory = !asked || !strcmp(asked, "memory");
    for (char *rest = sp_strdup(arena, asked ? asked : "memory"); rest;) {
        const char *name = strsep(&rest, ",");
        const char *meant = !strcmp(name, "memory") ? MEMORY_PASSES
                            : !strcmp(name, "all")  ? MEMORY_PASSES
                            : !strcmp(name, "sra")  ? "esra sra"
                                                    : name;
        if (meant == name && !is_among(MEMORY_PASSES, name) && !is_among(OTHER_PASSES, name))
            return sp_fail(error, NULL, 0,
                           "`%s` is no GIMPLE pass of GCC's: use memory, all, or names such as %s",
                           name, "dse,store-merging");
        names = sp_format(arena, "%s %s %s", names, meant, strcmp(name, "all") ? "" : OTHER_PASSES);
    }
    for (char *space = names; (space = strchr(space, ' '));)
        *space = ',';
    passes->names = names;
    return true;
}
