// What the core's passes say about a program, for `opt`: the analyses' reports, and refusals.
#ifndef SP_CLI_REMARKS_H
#define SP_CLI_REMARKS_H

#include <stdio.h>

#include "core/passes/passes.h"

typedef struct sp_remarks {
    FILE *out;
    bool json;
    bool as_comments; // a program follows them
    bool refused;     // an error has been printed
} sp_remarks;

// For an observer whose context is an sp_remarks.
void sp_print_remark(void *remarks, const sp_func *func, const sp_remark *remark);

#endif
