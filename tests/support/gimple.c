#include "tests/support/gimple.h"

#include <stdlib.h>
#include <string.h>

_Noreturn void gimple_give_up(const char *what, const char *why) {
    (void)fprintf(stderr, "%s: %s\n", what, why);
    exit(2);
}

sp_gcc gimple_compiler(sp_arena *arena, sp_gcc_passes passes) {
    const char *named = getenv("STOREPROOF_GCC");
    sp_gcc gcc = {named ? named : "gcc", .passes = passes};
    sp_error error;
    if (sp_gcc_find_plugin(arena, &gcc, stderr, &error))
        return gcc;
    if (!strstr(error.cause, "lacks the headers"))
        gimple_give_up(gcc.program, error.cause);
    printf("skipped: %s\n", error.cause);
    exit(0);
}

sp_words gimple_options(sp_arena *arena, const sp_gcc *gcc, FILE *log) {
    sp_words options = {0};
    SP_PUSH(arena, options, "-S");
    sp_gcc_add_plugin(arena, gcc, log, (const char *[]){"stop", NULL}, &options);
    return options;
}

const sp_gcc_node *gimple_pair(sp_arena *arena, const sp_gcc_run *run) {
    char *text = sp_gcc_run_text(arena, run);
    const sp_gcc_node *pair = text ? sp_gcc_parse(arena, text) : NULL;
    if (!pair)
        gimple_give_up(run->function, "the plugin's log cannot be read");
    return pair;
}
