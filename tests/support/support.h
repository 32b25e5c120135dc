// What the unit tests share: cmocka with the headers that it needs, and ways to get at the IR.
#ifndef SP_TESTS_SUPPORT_SUPPORT_H
#define SP_TESTS_SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/error.h"
#include "core/ir/ir.h"

// Parses `.ssa` text, whose header may be left out. Lines count from the text's own first.
sp_module *try_parse(const char *text, sp_error *error);
// These fail the test on an error, or where the name is not found.
sp_module *parse_or_fail(const char *text);
sp_func *func_or_fail(const sp_module *module, const char *name);
sp_value *value_or_fail(const sp_func *func, const char *name);
void assert_valid(const sp_func *func);
void assert_contains(const char *text, const char *part);

uint32_t count_ops(const sp_func *func, sp_op op);
// The caller frees the text.
char *read_text(const char *path);
char *module_text(const sp_module *module);
char *func_text(const sp_func *func);

#endif
