#include "cli/check/scalable.h"

#include <stdlib.h>

#include "bridge/llvm/excerpt.h"
#include "bridge/llvm/scalable.h"
#include "verify/concrete/counterexample.h"
#include "verify/identity.h"

// Passes may take `vscale` for a power of two. This is for vectors of up to 1024 bits on AArch64.
enum { LARGEST_VSCALE = 8, VSCALES = 4, READING_SECONDS = 60 };

static bool is_scalable(const sp_func *func) {
    return func->unsupported && strstr(func->unsupported, SP_LLVM_SCALABLE);
}

bool sp_has_scalable_vectors(sp_func_pair pair, sp_pair_files files) {
    return !pair.obstacle && files.before && files.before->llvm && files.after->llvm &&
           (is_scalable(pair.before) || is_scalable(pair.after)) &&
           !sp_identical(pair.before, pair.after);
}

static sp_program *fix(sp_program *program, uint32_t vscale, sp_error *error) {
    char *text = sp_llvm_fix_vscale(sp_program_text(program), vscale);
    sp_program *fixed = sp_program_read(program->file, text, strlen(text), SP_LANGUAGE_LL, error);
    free(text);
    return fixed;
}

static void say(sp_result *result, const char *lead, uint32_t vscale, const char *reason) {
    char text[sizeof result->reason];
    snprintf(text, sizeof text, "%s %u%s%.180s", lead, vscale, *reason ? ": " : "", reason);
    memcpy(result->reason, text, sizeof text);
}

// In a finding, both sides have before's name.
static void attach_files(const sp_checking *c, sp_func_pair fixed, json_t *record) {
    static const char *const keys[] = {"before", "after"};
    for (int side = 0; side < 2; side++) {
        sp_arena arena = {0};
        const sp_llvm_outline *outline =
            sp_llvm_outline_of(&arena, sp_program_text(c->fixed[side]));
        char *text = sp_llvm_excerpt_of(outline, (side ? fixed.after : fixed.before)->name,
                                        fixed.before->name, false)
                         .text;
        sp_record_set_private(record, keys[side], text);
        free(text);
        sp_arena_free(&arena);
    }
    sp_record_set_private(record, "language", "ll");
}

void sp_free_fixed_files(sp_checking *c) {
    for (int side = 0; side < 2; side++) {
        sp_program_free(c->fixed[side]);
        c->fixed[side] = NULL;
    }
}

// The files of one `vscale` last until the next, since a counterexample points into them.
static sp_result check_for(sp_checking *c, const sp_task *task, json_t *record, sp_func_pair pair,
                           sp_pair_files files, uint32_t vscale) {
    sp_error error = {0};
    sp_begin_risk(task, record, READING_SECONDS, 0);
    sp_free_fixed_files(c);
    c->fixed[0] = fix(files.before, vscale, &error);
    c->fixed[1] = c->fixed[0] ? fix(files.after, vscale, &error) : NULL;
    sp_func_pair fixed = {0};
    if (c->fixed[1]) {
        fixed.before = sp_module_func(sp_program_module(c->fixed[0], false), pair.before->name);
        fixed.after = sp_module_func(sp_program_module(c->fixed[1], false), pair.after->name);
    }
    sp_result result = {.verdict = SP_UNKNOWN, .changed = true};
    if (!fixed.before || !fixed.after || is_scalable(fixed.before) || is_scalable(fixed.after) ||
        !sp_comparable(fixed.before, fixed.after, &error)) {
        snprintf(result.reason, sizeof result.reason, "not modelled: %.200s",
                 *error.cause ? error.cause : "a scalable vector");
        return result;
    }
    result = sp_check_pair(c, task, record, fixed,
                           (sp_pair_files){c->fixed[0], c->fixed[1], files.sees_callees});
    if (result.verdict == SP_REFUTED && result.counterexample->harm != SP_HARM_TOLERATED)
        attach_files(c, fixed, record);
    return result;
}

sp_result sp_check_scalable(sp_checking *c, const sp_task *task, json_t *record, sp_func_pair pair,
                            sp_pair_files files) {
    const sp_check_options *usual = c->limits;
    sp_check_options limits = usual ? *usual : c->report->options->check;
    limits.timeout /= (double)VSCALES;
    c->limits = &limits;
    uint32_t least, most, last = 0;
    sp_llvm_vscale_range(files.before->llvm, pair.before->name, &least, &most);
    most = most < LARGEST_VSCALE ? most : LARGEST_VSCALE;
    sp_result open = {.verdict = SP_BOUNDED, .changed = true};
    double seconds = 0;
    for (uint32_t vscale = least; open.verdict != SP_REFUTED && (vscale <= most || !last);
         vscale *= 2) {
        sp_result result = check_for(c, task, record, pair, files, last = vscale);
        seconds += result.seconds;
        bool is_harmful =
            result.verdict == SP_REFUTED && result.counterexample->harm != SP_HARM_TOLERATED;
        // A tolerated difference must not hide a worse one at the next `vscale`.
        if (result.verdict == SP_REFUTED && !is_harmful) {
            sp_result_free(&result);
            result.verdict = SP_UNKNOWN;
        }
        if (is_harmful || (result.verdict != SP_PROVED && !*open.reason)) {
            open = result;
            say(&open, "where vscale is", vscale, result.reason);
        }
    }
    if (!*open.reason)
        say(&open, "no difference for any vscale that is a power of two up to", last, "");
    open.seconds = seconds;
    open.otherwise_proved = false;
    c->limits = usual;
    return open;
}
