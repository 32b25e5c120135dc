#include "bridge/gcc/target/build.h"

#include <unistd.h>

#include "bridge/gcc/target/row.h"
#include "bridge/system/foreground.h"
#include "core/base/clock.h"
#include "core/base/format.h"

const char *sp_gcc_driver(sp_arena *arena, const char *named, bool is_cxx) {
    char *program = sp_strdup(arena, named ? named : "gcc");
    char *name = strstr(basename(program), "gcc");
    if (is_cxx && !strcmp(basename(program), "cc"))
        return sp_format(arena, "%.*s++", (int)strlen(program) - 1, program);
    if (is_cxx && name)
        name[1] = name[2] = '+';
    return program;
}

bool sp_gcc_run_build(sp_gcc_build *build, sp_words arguments, sp_error *error) {
    sp_arena *arena = &build->made.arena;
    FILE *log = build->gcc.plugin ? sp_gcc_open_log(error) : NULL;
    if (build->gcc.plugin && !log)
        return false;
    sp_words argv = {0};
    SP_PUSH(arena, argv, build->gcc.program);
    if (log)
        sp_gcc_add_plugin(arena, &build->gcc, log, (const char *[]){"print", NULL}, &argv);
    for (uint32_t i = 0; i < arguments.count; i++)
        SP_PUSH(arena, argv, arguments.at[i]);
    SP_PUSH(arena, argv, NULL);
    double earlier = sp_children_seconds();
    bool ran = sp_foreground_run(
        &(sp_foreground){
            argv.at, log ? sp_without_ccache(arena) : (const char *const *)environ, {0}},
        &build->status, error);
    if (!ran)
        sp_fail(error, NULL, 0, "%s. Install it, or name another with --gcc or STOREPROOF_GCC",
                sp_strdup(arena, error->cause));
    sp_gcc_log read = log ? sp_gcc_add_units(&build->made, log) : (sp_gcc_log){0};
    build->seconds = sp_children_seconds() - earlier - read.seconds;
    build->seen = (sp_pass_runs){.unchanged = read.unchanged,
                                 .pipelines = read.units,
                                 .functions = read.functions,
                                 .passes = read.passes};
    return ran;
}
