#include "bridge/go/passes.h"

#include <string.h>

#include "core/base/format.h"

typedef enum family { NARROW, MEMORY, OTHER } family;

static const struct {
    const char *name;
    family family;
} passes[] = {
    {"early phielim and copyelim", OTHER},
    {"early phielim", OTHER},
    {"early copyelim", OTHER},
    {"early deadcode", OTHER},
    {"short circuit", OTHER},
    {"decompose user", OTHER},
    {"pre-opt deadcode", OTHER},
    {"opt", MEMORY},
    {"zero arg cse", OTHER},
    {"opt deadcode", OTHER},
    {"generic cse", MEMORY},
    {"phiopt", OTHER},
    {"gcse deadcode", OTHER},
    {"nilcheckelim", OTHER},
    {"prove", OTHER},
    {"divisible", OTHER},
    {"divmod", OTHER},
    {"middle opt", MEMORY},
    {"early fuse", OTHER},
    {"decompose builtin", MEMORY},
    {"branchelim", OTHER},
    {"late opt", MEMORY},
    {"dead auto elim", NARROW},
    {"sccp", OTHER},
    {"generic deadcode", OTHER},
    {"late fuse", OTHER},
    {"dse", NARROW},
    {"memcombine", NARROW},
    {"elim unread autos", NARROW},
};

enum { PASS_COUNT = SP_COUNT_OF(passes) };

static bool is_spelt(const char *name, const char *given) {
    while (*name && (*name == *given || (*name == ' ' && (*given == '-' || *given == '_'))))
        name++, given++;
    return !*name && !*given;
}

static size_t index_of(const char *given) {
    size_t i = 0;
    while (i < PASS_COUNT && !is_spelt(passes[i].name, given))
        i++;
    return i;
}

static family family_of(const char *pass) {
    return index_of(pass) < PASS_COUNT ? passes[index_of(pass)].family : OTHER;
}

bool sp_go_pass_rewrites(const char *pass) {
    return family_of(pass) != NARROW;
}

bool sp_go_is_memory_pass(const char *pass) {
    return family_of(pass) != OTHER;
}

// Versions of Go differ in their passes, so only one that is named has to be there.
const char *sp_go_watched_passes(sp_arena *arena, const char *list, sp_error *error) {
    bool named[PASS_COUNT] = {0}, all = false, memory = false;
    for (char *rest = sp_strdup(arena, list ? list : "memory"); rest;) {
        const char *given = strsep(&rest, ",");
        all |= !strcmp(given, "all");
        memory |= !strcmp(given, "memory");
        if (index_of(given) < PASS_COUNT) {
            named[index_of(given)] = true;
        } else if (strcmp(given, "all") != 0 && strcmp(given, "memory") != 0) {
            sp_fail(
                error, NULL, 0,
                "--passes: `%s` is no pass of Go's that can be checked: use memory, all, or names "
                "such as dse and late-opt",
                given);
            return NULL;
        }
    }
    const char *watched = "";
    for (size_t i = 0; i < PASS_COUNT; i++) {
        const char *letters = named[i] || ((all || memory) && passes[i].family == NARROW) ? ""
                              : all                                                       ? "o"
                              : memory && passes[i].family == MEMORY                      ? "mo"
                                                                                          : NULL;
        if (letters)
            watched = sp_format(arena, "%s%s%s:%s", watched, *watched ? "," : "", letters,
                                passes[i].name);
    }
    return watched;
}

static bool has_entry(const char *watched, const char *entry, size_t length, bool whole) {
    for (const char *at = watched; *at; at += *at == ',') {
        const char *start = whole ? at : strchr(at, ':') + 1;
        at = strchrnul(at, ',');
        if ((size_t)(at - start) == length && !strncmp(start, entry, length))
            return true;
    }
    return false;
}

bool sp_go_watches(const char *watched, const char *pass) {
    return has_entry(watched, pass, strlen(pass), false);
}

bool sp_go_is_part_of(const char *watched, const char *more) {
    for (const char *at = watched; *at; at += strcspn(at, ","), at += *at == ',')
        if (!has_entry(more, at, strcspn(at, ","), true))
            return false;
    return true;
}
