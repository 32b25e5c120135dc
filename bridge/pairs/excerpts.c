#include "bridge/pairs/excerpts.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/excerpt.h"

static bool target_repeats_fault(const sp_judged *judged, sp_program *before) {
    const sp_pair_files *files = judged->files;
    const char *name = judged->src->name;
    bool bodies_used = files->step->sees_callees;
    sp_target_outcome outcome = sp_target_run(files->target, files->step, before);
    bool repeats = sp_replays(sp_func_in(before, bodies_used, name),
                              sp_func_in(outcome.after, bodies_used, name), &judged->result);
    sp_target_outcome_free(&outcome);
    return repeats;
}

// `recheck` gives the first excerpt to the target, which may have needed what it leaves out.
static bool will_do(const sp_judged *judged, const sp_llvm_excerpt sides[2]) {
    const char *name = judged->src->name;
    sp_program *programs[2] = {0};
    for (int i = 0; i < 2 && sides[i].text; i++)
        programs[i] = sp_program_read("excerpt", sides[i].text, strlen(sides[i].text),
                                      SP_LANGUAGE_LL, &(sp_error){0});
    bool good =
        sp_replays(sp_func_in(programs[0], false, name), sp_func_in(programs[1], false, name),
                   &judged->result) &&
        (!judged->files->target || sides[0].is_closed || target_repeats_fault(judged, programs[0]));
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    return good;
}

static bool cut_out(sp_judged *judged, bool with_callees) {
    sp_pair_files *files = judged->files;
    sp_llvm_excerpt sides[2];
    for (int i = 0; i < 2; i++) {
        if (!files->outlines[i])
            files->outlines[i] = sp_llvm_outline_of(
                &files->arena, sp_program_text(i ? files->after : files->before));
        sides[i] = sp_llvm_excerpt_of(files->outlines[i], (i ? judged->tgt : judged->src)->name,
                                      judged->src->name, with_callees);
    }
    bool good = will_do(judged, sides);
    for (int i = 0; i < 2; i++) {
        judged->sides[i] = good ? sides[i].text : NULL;
        if (!good)
            free(sides[i].text);
    }
    judged->language = "ll";
    return good;
}

// LLVM's own text is kept where there is one, since `.ssa` does not say whose loosenesses count.
void sp_choose_excerpts(sp_judged *judged) {
    const sp_pair_files *files = judged->files;
    bool is_ll = files->before->llvm && files->after->llvm;
    if (is_ll && judged->src->module->funcs.count > 1 &&
        (cut_out(judged, false) || cut_out(judged, true)))
        return;
    if (!is_ll || files->after == files->before)
        sp_set_sides_alone(judged);
}
