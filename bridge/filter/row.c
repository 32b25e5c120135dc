// A shell command that filters `.ssa` or `.ll` from standard input to standard output.
#include "bridge/compiler.h"
#include "bridge/llvm/export.h"
#include "bridge/llvm/stage/filter.h"
#include "core/base/words.h"

// What a shell exits with.
enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static bool claims(const sp_target_spec *spec) {
    return sp_starts_with(spec->text, "cmd:") || sp_starts_with(spec->text, "cmd-ll:");
}

// A filter does not say which LLVM it is built on. It gets the newest spelling that it takes, so
// that text which it cannot read does not pass for a crash.
static void find_filter_version(sp_target *target) {
    static const struct {
        uint32_t version;
        const char *text;
    } probes[] = {
        {SP_LLVM_NEWEST, "define void @f(ptr captures(none) %p) {\n  %a = alloca i8\n"
                         "  call void @llvm.lifetime.start.p0(ptr %a)\n  ret void\n}\n"},
        {19, "define void @f(ptr initializes((0, 1)) %p) {\n  store i8 0, ptr %p\n  ret void\n}\n"},
        {SP_LLVM_OLDEST, "define void @f(ptr %p) {\n  ret void\n}\n"},
    };
    sp_target_status status = SP_TARGET_CRASHED;
    for (size_t i = 0; status == SP_TARGET_CRASHED && i < SP_COUNT_OF(probes); i++) {
        sp_error error;
        const char *text = probes[i].text;
        sp_program *probe = sp_program_read("probe.ll", text, strlen(text), SP_LANGUAGE_LL, &error);
        if (!probe)
            continue;
        sp_target_outcome outcome = sp_target_run(target, &target->whole, probe);
        status = outcome.status;
        if (status == SP_TARGET_RAN)
            target->llvm_version = probes[i].version;
        sp_target_outcome_free(&outcome);
        sp_program_free(probe);
    }
}

static bool open_filter(sp_target *target, sp_error *error) {
    const char *command = target->whole.text = strchr(target->spec.text, ':') + 1;
    if (!command[strspn(command, " \t")])
        return sp_fail(error, NULL, 0, "target `%s` needs a command", target->spec.text);
    if (sp_starts_with(target->spec.text, "cmd:"))
        return true;
    target->llvm_version = SP_LLVM_NEWEST;
    target->language = SP_LANGUAGE_LL;
    target->extension = "ll";
    if (!sp_llvm_available(error))
        return false;
    if (target->spec.is_written_for)
        find_filter_version(target);
    return true;
}

static sp_child_result start(const sp_filter_job *job, sp_child child) {
    child.input = sp_program_text(job->before);
    child.input_size = strlen(child.input);
    child.argv = (const char *[]){"/bin/sh", "-c", job->step->text, NULL};
    return sp_child_run(&child);
}

static bool refuses(const sp_filter_job *job, const sp_child_result *result) {
    (void)job;
    return result->code == CANNOT_RUN || result->code == NOT_FOUND;
}

static void demonstrate(sp_demo *demo) {
    sp_arena *arena = &demo->arena;
    const char *command = strchr(demo->spec.text, ':') + 1;
    const char *language = sp_json_member(demo->finding->facts, "language");
    sp_words argv = SP_WORDS("sh", "-c", command);
    demo->words[SP_DEMO_FAULTY] = sp_demo_words(demo, argv);
    demo->words[SP_DEMO_OFF] = "cat";
    demo->command = sp_format(arena, "%s <before.%s", demo->words[SP_DEMO_FAULTY], language);
    demo->compile = sp_format(arena, "%s\"$@\" <before.%s >after.%s", sp_demo_from_here(demo, argv),
                              language, language);
    if (!strcmp(language, "ll"))
        sp_stage_filter(demo, argv, NULL, false);
    else
        demo->obstacle = "only storeproof can run its output";
}

const sp_compiler sp_filter_compiler = {
    "cmd:COMMAND, cmd-ll:COMMAND",
    claims,
    open_filter,
    .is_command = true,
    .demonstrate = demonstrate,
    .ir = {.start = start, .refuses = refuses, .keeps_signatures = true},
};
