// Opens a target, each of its passes, and their twins in the baseline.
#include "fuzz/triage/lab.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/system/disk.h"
#include "core/base/clock.h"
#include "core/base/words.h"

void sp_pulse_set(sp_pulse *pulse, sp_activity activity, double seconds) {
    if (!pulse)
        return;
    pulse->since = sp_now();
    pulse->seconds = seconds;
    pulse->activity = activity;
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
    spec.is_written_for = true;
    sp_target *target = sp_target_open(&spec, error);
    if (!target)
        return false;
    *subject = subject_of(target);
    return true;
}

static bool open_passes(sp_lab *lab, sp_error *error) {
    const sp_target *target = lab->whole.target;
    for (uint32_t i = 0; target->passes.count > 1 && i < target->passes.count; i++)
        SP_PUSH(&lab->arena, lab->passes,
                subject_of(sp_target_narrow(target, &target->passes.at[i])));
    for (uint32_t i = 0; i < target->parts.count; i++) {
        sp_subject pass;
        if (!open_subject(&pass, target->spec, target->parts.at[i], error))
            return false;
        SP_PUSH(&lab->arena, lab->passes, pass);
    }
    return true;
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

static bool unusable(sp_error *error) {
    sp_error why = *error;
    return sp_fail(error, NULL, 0, "--baseline cannot be used: %s", why.cause);
}

// Passes that are built in have another build of storeproof as their baseline.
static bool is_storeproof(const char *path, sp_error *error) {
    sp_child_result said = sp_child_run(
        &(sp_child){(const char *[]){path, "--version", NULL}, .timeout = SP_PATIENCE_SECONDS});
    bool fits = sp_starts_with(said.output, "storeproof ");
    free(said.output);
    return fits || sp_fail(error, NULL, 0, "%s is no build of storeproof", path);
}

static bool open_baseline(sp_lab *lab, sp_error *error) {
    const sp_compiler *row = lab->whole.target->compiler;
    const char *path = lab->settings.baseline;
    if (!row->baseline && !sp_shows_steps(row))
        return sp_fail(error, NULL, 0, "--baseline needs a target of the form llvm:PASSES");
    if (!row->baseline)
        return is_storeproof(path, error) || unusable(error);
    sp_target_spec spec = lab->settings.target;
    if (!row->baseline(&lab->arena, path, &spec, error))
        return unusable(error);
    if (sp_shows_steps(row)) {
        lab->whole.baseline = SP_NEW(&lab->arena, sp_subject);
        return open_subject(lab->whole.baseline, spec, spec.text, error) || unusable(error);
    }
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

bool sp_lab_prepare(const sp_lab *lab, const char *text, sp_error *error) {
    const sp_subject *whole = &lab->whole;
    const sp_source_part *row = &whole->target->compiler->source;
    return !row->prepare ||
           (row->prepare(whole->target, text, error) &&
            (!whole->baseline || row->prepare(whole->baseline->target, text, error)));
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
