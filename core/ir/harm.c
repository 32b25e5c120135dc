#include "core/ir/harm.h"

#include <string.h>

static const struct {
    const char *name, *words;
} loosenesses[] = {
#define SP_LOOSENESS(id, name, words) {name, words},
#include "core/ir/looseness.def"
#undef SP_LOOSENESS
};

const char *sp_harm_name(sp_harm harm) {
    static const char *const names[SP_HARMS] = {"value", "undefined", "race", "tolerated"};
    return names[harm];
}

bool sp_harm_named(const char *name, sp_harm *harm) {
    for (sp_harm each = SP_HARM_VALUE; name && each < SP_HARMS; each++) {
        if (!strcmp(name, sp_harm_name(each))) {
            *harm = each;
            return true;
        }
    }
    return false;
}

const char *sp_looseness_name(sp_looseness looseness) {
    return loosenesses[looseness].name;
}

const char *sp_looseness_words(sp_looseness looseness) {
    return loosenesses[looseness].words;
}
