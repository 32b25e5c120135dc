// `storeproof cc` and `storeproof c++`: compile as Clang would, and check what its memory passes
// did.
#include "bridge/clang/gaps.h"
#include "bridge/gcc/target/toolchain.h"
#include "bridge/llvm/runs/names.h"
#include "bridge/llvm/target/newer.h"
#include "cli/cc/stand_in.h"
#include "cli/common/output.h"

typedef struct compilation {
    sp_clang_result result;
    bool has_followed;
    sp_error misfit; // of Clang's own library
} compilation;

static void follow_clang(sp_stand_in *it) {
    compilation *c = it->own;
    const char *clang = sp_option_text(it->options, "clang");
    if (!c->has_followed && !sp_option_text(it->options, "llvm"))
        sp_llvm_follow(&clang, 1, &c->misfit);
    c->has_followed = true;
}

static bool prepare(sp_stand_in *it, sp_error *error) {
    const char *passes = sp_option_text(it->options, "passes");
    if (passes && strcmp(passes, SP_WATCH_MEMORY) != 0 && strcmp(passes, SP_WATCH_ALL) != 0)
        follow_clang(it); // to look up their names
    return (sp_llvm_version() || sp_llvm_available(error)) &&
           sp_are_known_passes(&it->arena, passes, error);
}

static bool compile(sp_stand_in *it, sp_error *error) {
    const char *passes = sp_option_text(it->options, "passes");
    sp_clang clang = {sp_option_text(it->options, "clang"), it->options->command == &sp_command_cxx,
                      passes ? passes : SP_WATCH_MEMORY, .may_narrow = !passes};
    sp_clang_result *result = &((compilation *)it->own)->result;
    bool ran = sp_clang_compile(&clang, &it->arguments, result, error);
    it->program = result->program;
    it->status = result->status;
    it->seen = (sp_compilation){
        .version = result->version, .runs = &result->runs, .seconds = result->seconds};
    return ran;
}

static bool find_gaps(sp_stand_in *it, sp_error *error) {
    return sp_clang_find_gaps(&it->seen.asked, &it->arguments, &((compilation *)it->own)->result,
                              error);
}

static void before_checks(sp_stand_in *it) {
    const compilation *c = it->own;
    if (c->result.runs.pairs.count)
        follow_clang(it);
    if (*c->misfit.cause)
        sp_warn("%s", c->misfit.cause);
}

static sp_exit run(const sp_options *options) {
    static const sp_driver driver = {prepare, compile, find_gaps, before_checks};
    const char *clang = sp_option_text(options, "clang"), *gcc = sp_option_text(options, "gcc");
    if (clang ? sp_is_gcc(clang) : gcc != NULL)
        return sp_stand_in_for_gcc(options, clang ? clang : gcc,
                                   options->command == &sp_command_cxx);
    compilation c = {0};
    sp_exit status = sp_stand_in_for(&driver, options, &c);
    sp_arena_free(&c.result.runs.arena);
    return status;
}

static const sp_option own_options[] = {
    {"clang", "PATH", "compile with this Clang (default clang-22), or GCC", 0, 0},
    SP_GCC_OPTION,
    SP_BUILD_OPTIONS,
    {0},
};

#define DETAILS(name, program)                                                                     \
    "Runs `" program " ARGS...`, with the same outputs and diagnostics, and checks\n"              \
    "each run of a pass that changed a function's loads or stores. The options below\n"            \
    "go ahead of `" name "`, or in the environment: STOREPROOF_OUT=DIR for --out DIR,\n"           \
    "STOREPROOF_KEEP_GOING=1 for --keep-going, and so on. Results gather in that\n"                \
    "folder, by default ~/.cache/storeproof/builds, and what it holds is not checked\n"            \
    "again. Without --timeout, the checks of a file stop at about four times Clang's\n"            \
    "own time, and none takes over 2 s. --jobs is 1 by default.\n\n"                               \
    "Exit status: 0 nothing harmful is refuted, and a line tells of what is not\n"                 \
    "proved; 1 a refutation has a harm of --fail-on, by default any but `tolerated`;\n"            \
    "2 Clang failed, or --passes or --function names nothing.\n"

const sp_command sp_command_cc = {
    .name = "cc",
    .summary = "compile C as Clang would, and check its memory passes",
    .details = DETAILS("cc", "clang-22"),
    SP_STAND_IN(own_options, run),
};

const sp_command sp_command_cxx = {
    .name = "c++",
    .summary = "compile C++ as Clang would, and check its memory passes",
    .details = DETAILS("c++", "clang++-22"),
    SP_STAND_IN(own_options, run),
};
