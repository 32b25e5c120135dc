#include "bridge/llc/toolchain.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/stage/filter.h"
#include "bridge/llvm/target/opt.h"
#include "bridge/system/path.h"
#include "core/base/embed.h"
#include "core/base/words.h"

SP_EMBED(sp_llc_protocol_text, "bridge/llc/runtime/protocol.h");
SP_EMBED(sp_llc_stage_text, "bridge/llc/runtime/stage.inc");
SP_EMBED(sp_llc_player_text, "bridge/llc/runtime/player.inc");

enum { TOOL_SECONDS = 60, OLDEST = 14, OPAQUE_POINTERS_SINCE = 15 };

static const sp_llc_machine machines[] = {
    {.name = "x86_64"},
    {.name = "aarch64"},
    {"riscv64", .llc_flags = {"-mattr=+m,+a,+f,+d,+c", "-target-abi=lp64d"}},
    {"s390x", .is_big_endian = true, .faults_tell_only_page = true},
};

sp_child_result sp_run_with(const char *program, sp_words first, sp_words more, sp_child child) {
    sp_arena arena = {0};
    const char **argv = SP_NEW_ARRAY(&arena, const char *, first.count + more.count + 2);
    argv[0] = program;
    for (uint32_t i = 0; i < first.count + more.count; i++)
        argv[i + 1] = i < first.count ? first.at[i] : more.at[i - first.count];
    child.argv = argv;
    sp_child_result result = sp_child_run(&child);
    sp_arena_free(&arena);
    return result;
}

// Whether the user has set the option of this flag, with or without a value.
static bool is_given(const sp_target_spec *spec, const char *flag) {
    const char *name = flag + strspn(flag, "-");
    size_t length = strcspn(name, "=");
    for (uint32_t i = 0; i < spec->opt_arg_count; i++) {
        const char *given = spec->opt_args[i] + strspn(spec->opt_args[i], "-");
        if (strcspn(given, "=") == length && !strncmp(given, name, length))
            return true;
    }
    return false;
}

// What GlobalISel cannot select yet is no fault: it falls back on SelectionDAG, as under Clang.
static void choose_flags(sp_llc *llc, const sp_target_spec *spec) {
    const char *defaults[] = {llc->machine->llc_flags[0], llc->machine->llc_flags[1],
                              llc->major < OPAQUE_POINTERS_SINCE ? "-opaque-pointers" : NULL,
                              is_given(spec, "global-isel") ? "-global-isel-abort=0" : NULL};
    SP_PUSH(llc->arena, llc->flags, sp_format(llc->arena, "-mtriple=%s", llc->triple));
    for (size_t i = 0; i < SP_COUNT_OF(defaults); i++)
        if (defaults[i] && (sp_starts_with(defaults[i], "-mattr") || !is_given(spec, defaults[i])))
            SP_PUSH(llc->arena, llc->flags, defaults[i]);
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        SP_PUSH(llc->arena, llc->flags, spec->opt_args[i]);
}

// Stopped after its first pass, llc prints the module with the layout that it has given it.
static bool find_layout(sp_llc *llc, sp_error *error) {
    static const char lead[] = "target datalayout = \"";
    sp_child_result said =
        sp_run_with(llc->program, llc->flags, SP_WORDS("-stop-after=pre-isel-intrinsic-lowering"),
                    (sp_child){.timeout = TOOL_SECONDS});
    const char *layout = strstr(said.output, lead);
    if (layout) {
        layout += strlen(lead);
        llc->layout = sp_strndup(llc->arena, layout, strcspn(layout, "\"\n"));
    }
    free(said.output);
    if (!layout)
        return sp_fail(error, NULL, 0, "%s refuses this triple or these arguments: %.*s",
                       llc->program, (int)strcspn(said.errors, "\n"), said.errors);
    return (strstr(llc->layout, "-m:e") && !strstr(llc->layout, "-p:32") &&
            (*llc->layout == 'E') == llc->machine->is_big_endian) ||
           sp_fail(error, NULL, 0,
                   "the code for %s cannot be run: it takes 64-bit ELF, as in %s-linux-gnu",
                   llc->triple, llc->machine->name);
}

static bool find_program(const char **found, const char *package, sp_error *error) {
    sp_arena arena = {0};
    bool is_there = sp_find_program(&arena, *found);
    sp_arena_free(&arena);
    return is_there || sp_fail(error, NULL, 0, "running llc's code needs %s: install Debian's %s",
                               *found, package);
}

static bool find_programs(sp_llc *llc, sp_error *error) {
    sp_arena *arena = llc->arena;
    llc->clang = sp_llvm_tool(arena, "clang", NULL, "");
    llc->linker = sp_llvm_tool(arena, "ld.lld", NULL, "");
#ifdef __x86_64__
    bool is_native = llc->machine == machines;
#else
    bool is_native = false;
#endif
    llc->qemu = is_native ? NULL : sp_format(arena, "qemu-%s", llc->machine->name);
    sp_words flags = SP_WORDS(sp_format(arena, "--target=%s-linux-gnu", llc->machine->name), "-O1",
                              "-w", "-ffreestanding", "-fno-pic", "-fno-stack-protector", "-c");
    for (uint32_t i = 0; i < flags.count; i++)
        SP_PUSH(arena, llc->runtime_flags, flags.at[i]);
    return find_program(&llc->clang, "clang-22", error) &&
           find_program(&llc->linker, "lld-22", error) &&
           (is_native || find_program(&llc->qemu, "qemu-user", error));
}

bool sp_llc_open(sp_llc *llc, sp_arena *arena, const sp_target_spec *spec, sp_error *error) {
    *llc = (sp_llc){arena, .triple = spec->text + strlen(SP_LLC_PREFIX)};
    size_t length = strcspn(llc->triple, "-");
    for (size_t i = 0; i < SP_COUNT_OF(machines); i++)
        if (strlen(machines[i].name) == length && !strncmp(llc->triple, machines[i].name, length))
            llc->machine = &machines[i];
    if (!llc->machine)
        return sp_fail(
            error, NULL, 0,
            "the code of `%s` cannot be run: use llc:x86_64, llc:aarch64, llc:riscv64 or "
            "llc:s390x",
            spec->text);
    llc->program = spec->opt ? spec->opt : sp_llvm_tool(arena, "llc", NULL, "");
    if (!spec->opt && !find_program(&llc->program, "llvm-22", error))
        return false;
    llc->version = sp_llvm_version_of(arena, llc->program, OLDEST, error);
    if (!llc->version)
        return false;
    llc->major = (uint32_t)strtoul(llc->version, NULL, 10);
    choose_flags(llc, spec);
    return find_layout(llc, error) && find_programs(llc, error);
}

const char *sp_llc_stage(sp_arena *arena) {
    return sp_format(arena, "%s\n%s", sp_llc_protocol_text, sp_llc_stage_text);
}

bool sp_llc_build_player(sp_llc *llc, sp_error *error) {
    if (llc->player)
        return true;
    const char *text =
        sp_format(llc->arena, "#define PLAYER\n%s%s", sp_llc_stage(llc->arena), sp_llc_player_text);
    sp_child_result built =
        sp_run_with(llc->clang, llc->runtime_flags, SP_WORDS("-x", "c", "-o", "-", "-"),
                    (sp_child){.input = text, .input_size = strlen(text), .timeout = TOOL_SECONDS});
    if (built.end == SP_CHILD_EXITED && !built.code) {
        llc->player = sp_memdup(llc->arena, built.output, built.output_size);
        llc->player_size = built.output_size;
    }
    free(built.output);
    return llc->player ||
           sp_fail(error, NULL, 0, "%s cannot build the code that runs llc's: %.600s", llc->clang,
                   built.errors);
}
