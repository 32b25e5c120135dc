// Fuzz target: the `.ssa` parser. Any bytes are refused with a cause, or give a module whose text
// parses again and then prints the same.
#include <stdlib.h>
#include <string.h>

#include "core/text/text.h"
#include "fuzz/targets/harness.h"

// Frees the module.
static char *text_of(sp_module *module) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    sp_print_module(out, module);
    fclose(out);
    sp_module_free(module);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_error error = {0};
    sp_module *module = sp_parse("input", (const char *)data, size, &error);
    if (!module) {
        if (!error.cause[0])
            sp_harness_fail("parser", "refused without a cause");
        return 0;
    }
    char *first = text_of(module);
    module = sp_parse("input", first, strlen(first), &error);
    if (!module) {
        fprintf(stderr, "%sline %u: %s\n", first, error.line, error.cause);
        sp_harness_fail("printer", "its text does not parse");
    }
    char *second = text_of(module);
    if (strcmp(first, second) != 0) {
        fprintf(stderr, "%s\n%s", first, second);
        sp_harness_fail("printer", "its text does not round-trip");
    }
    free(first);
    free(second);
    return 0;
}
