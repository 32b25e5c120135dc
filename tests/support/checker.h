// A cmocka group's set-up and tear-down, for tests whose state is one checker.
#ifndef SP_TESTS_SUPPORT_CHECKER_H
#define SP_TESTS_SUPPORT_CHECKER_H

#include "verify/check.h"

static inline int start_checker(void **state) {
    *state = sp_checker_new();
    return 0;
}

static inline int finish_checker(void **state) {
    sp_checker_free(*state);
    return 0;
}

#endif
