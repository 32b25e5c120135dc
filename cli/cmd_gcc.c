// `storeproof gcc` and `storeproof g++`: compile as GCC would, and check what its memory passes
// did.
#include "bridge/gcc/target/build.h"
#include "bridge/gcc/target/gaps.h"
#include "cli/cc/stand_in.h"

static bool prepare(sp_stand_in *it, sp_error *error) {
    const sp_clang_arguments *arguments = &it->arguments;
    sp_gcc_build *build = it->own;
    bool is_watched = (arguments->compiles && arguments->optimizes) || arguments->has_lto;
    if (!sp_gcc_choose_passes(&it->arena, sp_option_text(it->options, "passes"), &build->gcc.passes,
                              error))
        return false;
    return !is_watched ||
           sp_gcc_find_plugin(&it->arena, &build->gcc, it->is_probe ? NULL : stderr, error) ||
           it->is_probe;
}

static bool compile(sp_stand_in *it, sp_error *error) {
    sp_gcc_build *build = it->own;
    bool ran = sp_gcc_run_build(build, it->arguments.given, error);
    it->program = build->gcc.program;
    it->status = build->status;
    it->seen = (sp_compilation){.runs = &build->seen,
                                .seconds = build->seconds,
                                .row = &sp_gcc_compiler,
                                .steps = &build->made};
    return ran;
}

static bool find_gaps(sp_stand_in *it, sp_error *error) {
    return sp_gcc_find_gaps(&it->seen.asked, &it->arguments, it->seen.runs, error);
}

sp_exit sp_stand_in_for_gcc(const sp_options *options, const char *program, bool is_cxx) {
    static const sp_driver driver = {prepare, compile, find_gaps, NULL};
    sp_gcc_build build = {0};
    build.gcc.program = sp_gcc_driver(&build.made.arena, program, is_cxx);
    sp_exit status = sp_stand_in_for(&driver, options, &build);
    sp_compiled_free(&(sp_target){.compiler = &sp_gcc_compiler}, &build.made);
    return status;
}

static sp_exit run(const sp_options *options) {
    return sp_stand_in_for_gcc(options, sp_option_text(options, "gcc"),
                               options->command == &sp_command_gxx);
}

static const sp_option own_options[] = {
    SP_GCC_OPTION,
    SP_BUILD_OPTIONS,
    {0},
};

#define DETAILS(name)                                                                              \
    "Runs `" name " ARGS...`, with the same outputs and diagnostics, and checks each\n"            \
    "run of a memory pass that changed a function's loads or stores. It works as `cc`\n"           \
    "does, and takes its options ahead of `" name "` or from the environment. --passes\n"          \
    "takes GCC's names, such as dse,store-merging. The first run with a GCC builds a\n"            \
    "plugin for it, which needs its headers: Debian's gcc-12-plugin-dev.\n\n"                      \
    "Exit status: 0 nothing harmful is refuted, and a line tells of what is not\n"                 \
    "proved; 1 a refutation has a harm of --fail-on; 2 GCC failed, the plugin cannot\n"            \
    "be built, or --passes or --function names nothing.\n"

const sp_command sp_command_gcc = {
    .name = "gcc",
    .summary = "compile C as GCC would, and check its memory passes",
    .details = DETAILS("gcc"),
    SP_STAND_IN(own_options, run),
};

const sp_command sp_command_gxx = {
    .name = "g++",
    .summary = "compile C++ as GCC would, and check its memory passes",
    .details = DETAILS("g++"),
    SP_STAND_IN(own_options, run),
};
