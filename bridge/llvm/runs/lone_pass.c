#include "bridge/llvm/runs/lone_pass.h"

#include <string.h>

#include "verify/identity.h"

// It has every pass of Clang's other levels.
#define USUAL_TARGET "llvm:default<O3>"

sp_target_step sp_plain_pass(sp_arena *arena, const char *name) {
    return (sp_target_step){name, sp_format(arena, "llvm:%s", name), name, .sees_callees = true};
}

static bool does_the_same(const sp_target *target, const sp_target_step *step,
                          const sp_judged *judged) {
    sp_target_outcome outcome = sp_target_run(target, step, judged->files->before);
    const sp_func *after = sp_func_in(outcome.after, false, judged->tgt->name);
    bool same = judged->result.counterexample ? sp_replays(judged->src, after, &judged->result)
                                              : after && sp_identical(judged->tgt, after);
    sp_target_outcome_free(&outcome);
    return same;
}

// Opening it takes longer than most checks, so a worker keeps it to its end. It runs in the
// worker itself, whose record stands by in case that crashes.
static const sp_target *usual_target(double seconds) {
    static sp_target *usual;
    if (!usual)
        usual = sp_target_open(&(sp_target_spec){USUAL_TARGET, .timeout = seconds}, &(sp_error){0});
    return usual;
}

sp_target_step sp_find_lone_pass(const sp_judged *judged, double seconds) {
    const sp_target_step *plain = judged->files->step;
    const sp_target *target = judged->files->target ? judged->files->target : usual_target(seconds);
    if (!target || does_the_same(target, plain, judged))
        return *plain;
    for (uint32_t i = 0; i < target->passes.count; i++) {
        const sp_target_step *pass = &target->passes.at[i];
        if (!strcmp(pass->name, plain->name) && does_the_same(target, pass, judged))
            return *pass;
    }
    return *plain;
}
