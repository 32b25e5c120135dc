#include "bridge/pairs/scalable.h"

#include <stdlib.h>

#include "bridge/llvm/excerpt.h"
#include "bridge/llvm/scalable.h"
#include "verify/concrete/counterexample.h"
#include "verify/identity.h"

// Passes may take `vscale` for a power of two. This is for vectors of up to 1024 bits on AArch64.
enum { LARGEST_VSCALE = 8, VSCALES = 4 };

static bool is_scalable(const sp_func *func) {
    return func->unsupported && strstr(func->unsupported, SP_LLVM_SCALABLE);
}

bool sp_has_scalable_vectors(const sp_func_pair *pair) {
    const sp_pair_files *files = pair->files;
    return (is_scalable(pair->before) || is_scalable(pair->after)) && files->before &&
           files->before->llvm && files->after && files->after->llvm &&
           !sp_identical(pair->before, pair->after);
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
static void set_sides(sp_judged *judged) {
    for (int side = 0; side < 2; side++) {
        const sp_llvm_outline *outline =
            sp_llvm_outline_of(&judged->arena, sp_program_text(judged->files->fixed[side]));
        judged->sides[side] = sp_llvm_excerpt_of(outline, (side ? judged->tgt : judged->src)->name,
                                                 judged->src->name, false)
                                  .text;
    }
    judged->language = "ll";
}

// The files of one `vscale` last until the next, since a counterexample points into them.
static sp_result check_for(const sp_func_pair *pair, const sp_judging *judging, uint32_t vscale) {
    sp_pair_files *files = pair->files;
    sp_error error = {0};
    sp_allow(judging, SP_READING_SECONDS);
    for (int side = 0; side < 2; side++) {
        sp_program_free(files->fixed[side]);
        files->fixed[side] = fix(side ? files->after : files->before, vscale, &error);
    }
    sp_pair_files own = {files->fixed[0], files->fixed[1], files->sees_callees,
                         .granted = files->granted};
    sp_func_pair fixed = {sp_func_in(own.before, false, pair->before->name),
                          sp_func_in(own.after, false, pair->after->name), NULL, &own};
    if (!fixed.before || !fixed.after || is_scalable(fixed.before) || is_scalable(fixed.after) ||
        !sp_comparable(fixed.before, fixed.after, &error))
        return sp_undecided("not modelled: %s", *error.cause ? error.cause : "a scalable vector");
    sp_result result = sp_judge_in_files(&fixed, judging).result;
    files->shown[0] = own.shown[0], files->shown[1] = own.shown[1];
    return result;
}

void sp_judge_scalable(const sp_func_pair *pair, const sp_judging *judging, sp_judged *judged) {
    sp_judging each = *judging;
    each.check.timeout /= (double)VSCALES;
    uint32_t least, most, last = 0;
    sp_llvm_vscale_range(pair->files->before->llvm, pair->before->name, &least, &most);
    most = most < LARGEST_VSCALE ? most : LARGEST_VSCALE;
    sp_result open = {.verdict = SP_BOUNDED, .changed = true};
    double seconds = 0;
    for (uint32_t vscale = least; open.verdict != SP_REFUTED && (vscale <= most || !last);
         vscale *= 2) {
        sp_result result = check_for(pair, &each, last = vscale);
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
    judged->result = open;
    if (open.verdict == SP_REFUTED)
        set_sides(judged);
}
