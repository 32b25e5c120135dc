// Fuzz target: the `.ssa` and `.mach` parsers. Any bytes are refused with a cause, or give a module
// whose text parses again and then prints the same.
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/machine/machine.h"
#include "core/text/text.h"
#include "fuzz/targets/harness.h"

// Parses the text, and prints the module. Returns false where it is refused.
typedef bool reprinter(const char *text, size_t size, FILE *out, sp_error *error);

static bool reprint_ssa(const char *text, size_t size, FILE *out, sp_error *error) {
    sp_module *module = sp_parse("input", text, size, error);
    if (!module)
        return false;
    sp_print_module(out, module);
    sp_module_free(module);
    return true;
}

static bool reprint_mach(const char *text, size_t size, FILE *out, sp_error *error) {
    (void)size;
    sp_mach_module *module = sp_mach_parse("input", text, error);
    if (!module)
        return false;
    sp_print_mach_header(out, module->funcs.count && module->funcs.at[0]->big_endian);
    for (uint32_t i = 0; i < module->funcs.count; i++)
        sp_print_mach_func(out, module->funcs.at[i]);
    sp_mach_module_free(module);
    return true;
}

// NULL where it is refused.
static char *reprinted(reprinter *reprint, const char *text, size_t size, sp_error *error) {
    sp_text_stream stream;
    bool parsed = reprint(text, size, sp_text_open(&stream), error);
    char *printed = sp_text_close(&stream);
    if (parsed)
        return printed;
    free(printed);
    return NULL;
}

static void try_parser(reprinter *reprint, const char *text, size_t size) {
    sp_error error = {0};
    char *first = reprinted(reprint, text, size, &error);
    if (!first) {
        if (!error.cause[0])
            sp_harness_fail("parser", "refused without a cause");
        return;
    }
    char *second = reprinted(reprint, first, strlen(first), &error);
    if (!second) {
        fprintf(stderr, "%sline %u: %s\n", first, error.line, error.cause);
        sp_harness_fail("printer", "its text does not parse");
    }
    if (strcmp(first, second) != 0) {
        fprintf(stderr, "%s\n%s", first, second);
        sp_harness_fail("printer", "its text does not round-trip");
    }
    free(first);
    free(second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_parser(reprint_ssa, (const char *)data, size);
    char *terminated = strndup(size ? (const char *)data : "", size);
    if (!terminated)
        abort();
    try_parser(reprint_mach, terminated, size);
    free(terminated);
    return 0;
}
