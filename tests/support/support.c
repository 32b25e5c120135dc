#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#include "core/ir/validate.h"
#include "core/text/text.h"

sp_module *try_parse(const char *text, sp_error *error) {
    if (!strncmp(text, "ssa ", 4) || strstr(text, "\nssa "))
        return sp_parse("test.ssa", text, strlen(text), error);
    char *whole = NULL;
    assert_true(asprintf(&whole, "ssa 1\n%s", text) > 0);
    sp_module *module = sp_parse("test.ssa", whole, strlen(whole), error);
    free(whole);
    if (!module)
        error->line--;
    return module;
}

sp_module *parse_or_fail(const char *text) {
    sp_error error;
    sp_module *module = try_parse(text, &error);
    if (!module)
        fail_msg("line %u: %s\n%s", error.line, error.cause, text);
    return module;
}

sp_func *func_or_fail(const sp_module *module, const char *name) {
    sp_func *func = sp_module_func(module, name);
    if (!func)
        fail_msg("there is no function @%s", name);
    return func;
}

sp_value *value_or_fail(const sp_func *func, const char *name) {
    for (uint32_t i = 0; i < func->params.count; i++)
        if (sp_text_equal(func->params.at[i]->name, name))
            return func->params.at[i];
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (sp_text_equal(value->name, name))
                return value;
        }
    }
    fail_msg("there is no %%%s in @%s", name, func->name);
    return NULL;
}

void assert_valid(const sp_func *func) {
    sp_error error;
    if (!sp_validate(func, &error))
        fail_msg("%s\n%s", error.cause, func_text(func));
}

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text ? text : "(nothing)");
}

uint32_t count_ops(const sp_func *func, sp_op op) {
    uint32_t count = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            count += value->op == op;
        }
    }
    return count;
}

static char *text_of(const sp_module *module, const sp_func *func) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    if (func)
        sp_print_funcs(out, &func, 1);
    else
        sp_print_module(out, module);
    assert_int_equal(fclose(out), 0);
    return text;
}

char *module_text(const sp_module *module) {
    return text_of(module, NULL);
}

char *func_text(const sp_func *func) {
    return text_of(NULL, func);
}

char *read_text(const char *path) {
    enum { MOST = 1 << 16 };
    char *text = calloc(MOST, 1);
    FILE *in = fopen(path, "r");
    size_t size = in && text ? fread(text, 1, MOST - 1, in) : 0;
    if (in)
        fclose(in);
    if (!size || size == MOST - 1)
        fail_msg("cannot read %s", path);
    return text;
}
