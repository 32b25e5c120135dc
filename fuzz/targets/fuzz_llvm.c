// Fuzz target: the readers of LLVM's text and of its `RUN` lines. Any bytes are refused with a
// cause, or give functions that are the same on a second import, and whose `.ssa` text parses.
// LLVM's own parser crashes on some damaged text, which the command reports as bad input, so expect
// a few crashes with no frame of ours above sp_llvm_read.
#include <stdlib.h>
#include <string.h>

#include "bridge/input/program.h"
#include "bridge/llvm/lit.h"
#include "core/text/text.h"
#include "fuzz/targets/harness.h"
#include "verify/identity.h"

static void require_text_parses(const sp_func *func) {
    char *text = sp_func_text_as(func, func->name);
    sp_error error;
    sp_module *module = sp_parse("printed", text, strlen(text), &error);
    if (!module) {
        fprintf(stderr, "%sline %u: %s\n", text, error.line, error.cause);
        sp_harness_fail("importer", "its text does not parse");
    }
    sp_module_free(module);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_error error = {0};
    // Bitcode is read in a fork, which is too slow here and is no code of ours.
    if (size && (data[0] == 'B' || data[0] == 0xDE))
        return 0;
    sp_arena arena = {0};
    sp_lit_read(&arena, sp_strndup(&arena, size ? (const char *)data : "", size));
    sp_arena_free(&arena);
    sp_program *program =
        sp_program_read("input", (const char *)data, size, SP_LANGUAGE_LL, &error);
    if (!program) {
        if (!error.cause[0])
            sp_harness_fail("reader", "refused without a cause");
        return 0;
    }
    const sp_module *first = sp_program_module(program, false);
    sp_module *second = sp_llvm_import(program->llvm, NULL);
    for (uint32_t i = 0; i < first->funcs.count; i++) {
        if (!sp_identical(first->funcs.at[i], second->funcs.at[i]))
            sp_harness_fail("importer", "two imports differ");
        require_text_parses(first->funcs.at[i]);
    }
    sp_module_free(second);
    sp_program_free(program);
    return 0;
}
