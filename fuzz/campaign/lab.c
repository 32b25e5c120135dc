// Opens a target, each of its passes, and their twins in the baseline.
#include "fuzz/campaign/lab.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "core/base/clock.h"
#include "fuzz/campaign/disk.h"

void sp_pulse_set(sp_pulse *pulse, sp_activity activity, double seconds) {
    if (!pulse)
        return;
    pulse->since = sp_now();
    pulse->seconds = seconds;
    pulse->activity = activity;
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

static sp_subject subject_of(sp_target *target) {
    const char *pass = target->pipeline     ? target->whole.text
                       : target->whole.name ? target->whole.name
                                            : "command";
    return (sp_subject){target->spec.text, pass, target, target->pipeline, NULL};
}

static bool open_subject(sp_subject *subject, sp_target_spec spec, const char *text,
                         sp_error *error) {
    spec.text = text;
    sp_target *target = sp_target_open(&spec, error);
    if (!target)
        return false;
    if (target->kind == SP_TARGET_CMD_LL)
        find_filter_version(target);
    *subject = subject_of(target);
    return true;
}

static bool open_passes(sp_lab *lab, sp_error *error) {
    const sp_target *target = lab->whole.target;
    for (uint32_t i = 0; target->passes.count > 1 && i < target->passes.count; i++)
        SP_PUSH(&lab->arena, lab->passes,
                subject_of(sp_target_narrow(target, &target->passes.at[i])));
    bool has_several = target->pipeline && strchr(target->whole.text, ',');
    for (const char *at = target->whole.text; has_several && *at; at += *at == ',') {
        int length = (int)strcspn(at, ",");
        sp_subject pass;
        if (!open_subject(&pass, target->spec, sp_format(&lab->arena, "core:%.*s", length, at),
                          error))
            return false;
        SP_PUSH(&lab->arena, lab->passes, pass);
        at += length;
    }
    return true;
}

// The baseline gets the target's arguments but for its plugins, and none if it refuses those.
static bool baseline_spec(sp_lab *lab, sp_target_spec *spec, sp_error *error) {
    *spec = lab->settings.target;
    sp_names args = {0};
    for (uint32_t i = 0; i < spec->opt_arg_count; i++) {
        const char *arg = spec->opt_args[i], *name = arg + strspn(arg, "-");
        size_t length = strcspn(name, "=");
        bool loads = name > arg &&
                     (length == strlen("load") || length == strlen("load-pass-plugin")) &&
                     strncmp(name, "load-pass-plugin", length) == 0;
        if (loads)
            i += !name[length];
        else
            SP_PUSH(&lab->arena, args, arg);
    }
    *spec = (sp_target_spec){"llvm:verify", lab->settings.baseline, args.at,
                             args.count,    spec->timeout,          false};
    sp_target *probe = sp_target_open(spec, error);
    if (!probe && args.count) {
        spec->opt_arg_count = 0;
        probe = sp_target_open(spec, error);
    }
    sp_target_close(probe);
    if (probe)
        return true;
    sp_error why = *error;
    return sp_fail(error, NULL, 0, "--baseline cannot be used: %s", why.cause);
}

static sp_subject *open_twin(sp_lab *lab, const sp_target_spec *spec, const char *text) {
    sp_subject twin;
    sp_error lacking;
    return open_subject(&twin, *spec, text, &lacking) ? sp_memdup(&lab->arena, &twin, sizeof twin)
                                                      : NULL;
}

// Another version of LLVM spells the parameters of its own pipelines in another way, so a pass's
// twin is the one of that name which has come as often.
static sp_subject *known_twin(sp_lab *lab, uint32_t index) {
    const sp_subject *theirs = lab->whole.baseline;
    const char *name = lab->passes.at[index].pass;
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += !strcmp(lab->passes.at[i].pass, name);
    const sp_target_step *found = NULL;
    for (uint32_t i = 0, seen = 0; theirs && i < theirs->target->passes.count && seen <= earlier;
         i++) {
        if (!strcmp(theirs->target->passes.at[i].name, name)) {
            found = &theirs->target->passes.at[i];
            seen++;
        }
    }
    if (!found)
        return NULL;
    sp_subject twin = subject_of(sp_target_narrow(theirs->target, found));
    return sp_memdup(&lab->arena, &twin, sizeof twin);
}

static bool open_baseline(sp_lab *lab, sp_error *error) {
    sp_target_kind kind = lab->whole.target->kind;
    if (kind != SP_TARGET_LLVM && kind != SP_TARGET_OPT)
        return sp_fail(error, NULL, 0, "--baseline needs a target of the form llvm:PASSES");
    sp_target_spec spec;
    if (!baseline_spec(lab, &spec, error))
        return false;
    lab->whole.baseline = open_twin(lab, &spec, lab->whole.text);
    const char *shared = NULL;
    for (uint32_t i = 0; i < lab->passes.count; i++) {
        sp_subject *pass = &lab->passes.at[i];
        pass->baseline = known_twin(lab, i);
        if (!pass->baseline)
            pass->baseline = open_twin(lab, &spec, pass->text);
        if (pass->baseline)
            shared = shared ? sp_format(&lab->arena, "%s,%s", shared, pass->target->whole.text)
                            : pass->text;
    }
    if (!lab->whole.baseline && shared)
        lab->whole.baseline = open_twin(lab, &spec, shared);
    return true;
}

static bool open_subjects(sp_lab *lab, sp_error *error) {
    const sp_target_spec *spec = &lab->settings.target;
    return open_subject(&lab->whole, *spec, spec->text, error) && open_passes(lab, error) &&
           (!lab->settings.baseline || open_baseline(lab, error));
}

bool sp_lab_open(sp_lab *lab, const sp_lab_settings *settings, sp_error *error) {
    *lab = (sp_lab){.settings = *settings, .runner = sp_runner_new()};
    if (open_subjects(lab, error))
        return true;
    sp_lab_close(lab);
    return false;
}

static void close_subject(const sp_subject *subject) {
    sp_target_close(subject->target);
    if (subject->baseline)
        sp_target_close(subject->baseline->target);
}

void sp_lab_close(sp_lab *lab) {
    for (uint32_t i = 0; i < lab->passes.count; i++)
        close_subject(&lab->passes.at[i]);
    close_subject(&lab->whole);
    sp_runner_free(lab->runner);
    if (lab->checker)
        sp_checker_free(lab->checker);
    sp_arena_free(&lab->arena);
    *lab = (sp_lab){0};
}
