// For the copies of source files that tests/faults/graft makes.
#ifndef TESTS_FAULTS_PLANT_H
#define TESTS_FAULTS_PLANT_H

#include <stdbool.h>

// Whether STOREPROOF_FAULT names this fault.
bool sp_is_planted(const char *name);

#endif
