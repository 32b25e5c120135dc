#include "cli/go/gen.h"

#include <stdlib.h>

#include "bridge/go/generate/generate.h"
#include "bridge/go/generate/program.h"
#include "cli/common/output.h"

enum { MOST_FUNCTIONS = 10000, INPUTS_A_FUNCTION = 4 };

sp_exit sp_gen_go(const sp_options *options) {
    static const char *const for_ir[] = {"size",    "passes",     "with",         "without",
                                         "dialect", "byte-order", "pointer-bits", "llvm-version",
                                         "stats",   "json"};
    for (size_t i = 0; i < SP_COUNT_OF(for_ir); i++)
        if (sp_option_text(options, for_ir[i]))
            return sp_refuse("--%s does not apply to --emit go", for_ir[i]);
    uint64_t seed = 0, count = 1;
    sp_error error;
    if (!sp_option_number(options, "seed", 0, UINT64_MAX, &seed, &error) ||
        !sp_option_number(options, "count", 1, MOST_FUNCTIONS, &count, &error))
        return sp_complain(&error);
    sp_arena arena = {0};
    const char **bodies = SP_NEW_ARRAY(&arena, const char *, count);
    for (uint64_t i = 0; i < count; i++)
        bodies[i] = sp_go_generate(&arena, seed, i);
    char *text =
        sp_go_program_text(&(sp_go_program){bodies, (uint32_t)count, 0, INPUTS_A_FUNCTION});
    fputs(text, stdout);
    free(text);
    sp_arena_free(&arena);
    return SP_EXIT_OK;
}
