// A lineup is opened as if it were the campaign's target, so its findings name it, and replay
// without knowing of lineups.
#include "fuzz/campaign/turn.h"

#include <string.h>

// The solver is dear to start, so it is lent.
static bool open_lineup(sp_turn *turn) {
    sp_context *base = turn->base;
    sp_context_settings settings = base->settings;
    settings.target.text = turn->lineup.target;
    sp_pulse_set(base->pulse, SP_MAKING, 2 * settings.target.timeout + SP_PATIENCE_SECONDS);
    if (!*turn->lineup.target || !sp_context_open(&turn->own, &settings, &(sp_error){0}))
        return false;
    turn->ctx = &turn->own;
    turn->own.checker = base->checker;
    turn->own.guarded = base->guarded;
    turn->own.pulse = base->pulse;
    return true;
}

void sp_turn_begin(sp_turn *turn, sp_context *base, uint64_t number) {
    const sp_target *target = base->whole.target;
    *turn = (sp_turn){base, .base = base};
    if (!target->lineups)
        return;
    turn->lineup = target->lineups->numbered(number, target->llvm_version);
    // Where the target's own passes cannot be listed, none could be blamed for its faults.
    while (number > target->lineups->pass_count && !*turn->lineup.target && !base->passes.count)
        turn->lineup = target->lineups->numbered(++number, target->llvm_version);
    open_lineup(turn);
}

bool sp_turn_without(sp_turn *turn, sp_context *base, uint32_t pass) {
    *turn = (sp_turn){base, .base = base};
    char *text = turn->lineup.target;
    for (uint32_t i = 0; i < base->passes.count; i++) {
        const sp_target_step *step = &base->passes.at[i].target->whole;
        size_t length = strlen(text);
        if (i != pass)
            snprintf(text + length, sizeof turn->lineup.target - length, "%s%s", length ? "," : "",
                     length ? step->text : step->target);
    }
    return open_lineup(turn);
}

void sp_turn_end(sp_turn *turn) {
    if (turn->ctx == turn->base)
        return;
    turn->base->checker = turn->own.checker;
    turn->own.checker = NULL;
    sp_context_close(&turn->own);
}
