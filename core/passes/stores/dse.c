// dse: walks each block backwards with the set of dead ranges, which starts empty. A write inside a
// dead range goes, and a fill or copy with one end in one is trimmed. See core/rules/dead.rules.
#include "core/passes/stores/dse.h"

const char *const sp_dse_rule_names[] = {"remove-covered", "trim-front", "trim-back", NULL};

static void trim(sp_run *run, sp_value *write, const sp_op_facts *was, const sp_op_facts *now) {
    sp_place place = sp_ahead_of(write);
    uint32_t hints = write->flags;
    sp_value *args[3] = {sp_emit_ptradd(place, write->args[0], now->to.offset - was->to.offset),
                         write->args[1]};
    if (write->op != SP_OP_FILL)
        args[1] = sp_emit_ptradd(place, args[1], now->from.offset - was->from.offset);
    args[2] = sp_emit_const(place, write->args[2]->type, now->to.size);
    sp_touch(run, write);
    sp_become_write(write, write->op, args, now->to.align);
    write->flags = hints;
    write->source_align = write->op != SP_OP_FILL && now->from.align > 1 ? now->from.align : 0;
}

void sp_drop_dead_bytes(sp_run *run, const sp_dead *dead, sp_value *write, sp_op_facts *op) {
    const sp_rules *rules = &run->rules;
    sp_range_facts range;
    sp_op_facts trimmed;
    if (!(op->does & SP_IS_WRITES))
        return;
    uint64_t last = op->to.offset + (op->to.size ? op->to.size - 1 : 0);
    bool found = sp_dead_find(dead, &op->to.base, last, &range);
    if (found && SP_ASK(rules, remove_covered, op, &range)) {
        sp_remove_effect(run, write);
        *op = sp_describe(dead->objects, write);
        sp_rewrote(run, SP_REMOVE_COVERED);
        return;
    }
    if (write->op == SP_OP_STORE) // it has no length to trim, so this saves two searches
        return;
    found = sp_dead_find(dead, &op->to.base, op->to.offset, &range);
    if (found && SP_ASK(rules, trim_front, op, &range)) {
        SP_ASK_RECORD(&trimmed, rules, front_trimmed, op, &range);
        trim(run, write, op, &trimmed);
        *op = trimmed;
        sp_rewrote(run, SP_TRIM_FRONT);
    }
    found = sp_dead_find(dead, &op->to.base, last, &range);
    if (found && !run->stopped && SP_ASK(rules, trim_back, op, &range)) {
        SP_ASK_RECORD(&trimmed, rules, back_trimmed, op, &range);
        trim(run, write, op, &trimmed);
        *op = trimmed;
        sp_rewrote(run, SP_TRIM_BACK);
    }
}

void sp_run_dse(sp_run *run) {
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    sp_dead dead = sp_dead_new(&run->arena, &objects);
    for (uint32_t i = 0; i < objects.cfg.count; i++) {
        sp_dead_clear(&dead);
        SP_EACH_VALUE_BACKWARDS(value, objects.cfg.order[i]) {
            if (run->stopped)
                return;
            if (sp_is_inert(&objects, value)) {
                sp_dead_step_inert(&dead, value);
                continue;
            }
            sp_op_facts op = sp_describe(&objects, value);
            sp_drop_dead_bytes(run, &dead, value, &op);
            sp_dead_step(&dead, &op);
        }
    }
}
