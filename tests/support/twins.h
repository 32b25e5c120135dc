// Reads `.twins` files, whose format tests/cases/README.md gives.
#ifndef SP_TESTS_SUPPORT_TWINS_H
#define SP_TESTS_SUPPORT_TWINS_H

#include <stdio.h>

#include "core/ir/ir.h"

enum { MOST_TWIN_LINES = 64, LONGEST_TWIN_LINE = 256 };

typedef struct twins {
    char name[LONGEST_TWIN_LINE];
    char lines[MOST_TWIN_LINES][LONGEST_TWIN_LINE];
    size_t count;
} twins;

// The globals and alias types that every twin may use.
extern const char twin_declarations[];

FILE *open_twins(const char *path);
// False at the end of the file.
bool read_twins(FILE *in, twins *both);
// The module of `@test`, for the twin `r` or `w` and the side `-` or `+`.
sp_module *twin_module(const twins *both, char twin, char side);
// Whether the name has the mark `(unknown: REASON)`, whose reason is then copied.
bool expects_unknown(const char *name, char reason[LONGEST_TWIN_LINE]);

#endif
