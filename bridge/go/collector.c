// What the garbage collector sees. During a call it scans the pointers of each variable that is
// live, whether or not the program ever reads them.
//
// So where a pass changed the writes to such a variable, both sides hand its pointers to an event
// ahead of each call that it is live across in `after`. A variable that only `after` keeps live
// there must hold nil. Liveness is Go's: any use of the address but to write, back to a VarDef.
#include "bridge/go/importer.h"

// What a scan writes is hidden from the program, and only makes it an event.
enum {
    ONLY_LOOKS = SP_FN_NOUNWIND | SP_FN_WILLRETURN | SP_FN_NOSYNC | SP_FN_NO_READ |
                 (SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_HIDDEN)
};

static const sp_go_var *pointee_of(const sp_go_side *side, const sp_go_value *value) {
    for (uint32_t steps = 0; value && value->args.count && steps < side->value_limit; steps++) {
        if (value->var)
            return sp_go_has(value->traits, 'a') ? value->var : NULL;
        if (!sp_go_is(value, "OffPtr") && !sp_go_is(value, "AddPtr") && !sp_go_is(value, "Copy") &&
            !sp_go_is(value, "NilCheck"))
            break;
        value = value->args.at[0];
    }
    return NULL;
}

static bool writes_first_operand(const sp_go_value *value) {
    return sp_go_is(value, "Store") || sp_go_is(value, "Zero") || sp_go_is(value, "Move");
}

static const sp_go_var *written_by(const sp_go_side *side, const sp_go_value *value) {
    if (value->var)
        return strpbrk(value->traits, "ra") ? NULL : value->var;
    return value->args.count && writes_first_operand(value) ? pointee_of(side, value->args.at[0])
                                                            : NULL;
}

static bool is_live_ahead_of(const sp_go_side *side, const sp_go_value *value, const sp_go_var *var,
                             bool live, uint32_t pointer_size) {
    if (value->var == var && strpbrk(value->traits, "ra"))
        return true;
    for (uint32_t i = writes_first_operand(value); i < sp_go_operand_count(value); i++)
        if (pointee_of(side, value->args.at[i]) == var)
            return true;
    // A variable of one word has no VarDef: any store sets all of it.
    return live && !(written_by(side, value) == var &&
                     (sp_go_is(value, "VarDef") || var->size == pointer_size));
}

// By ID: the calls that the variable is live across.
static bool *live_across(importer *m, const sp_go_side *side, const sp_go_var *var) {
    bool *across = SP_NEW_ARRAY(m->arena, bool, side->value_limit);
    bool *on_entry = SP_NEW_ARRAY(m->arena, bool, side->block_limit);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = side->blocks.count; i--;) {
            const sp_go_block *block = side->blocks.at[i];
            bool live = false;
            for (uint32_t j = 0; j < sp_go_succ_count(block); j++)
                live |= on_entry[block->succs.at[j].to->id];
            for (uint32_t j = block->order.count; j--;) {
                const sp_go_value *value = block->order.at[j];
                across[value->id] = live && sp_go_has(value->traits, 'c');
                live = is_live_ahead_of(side, value, var, live, m->pair->head.pointer_size);
            }
            changed |= live != on_entry[block->id];
            on_entry[block->id] = live;
        }
    }
    return across;
}

static void plan_var(importer *m, const sp_go_var *var) {
    const sp_go_side *before = &m->pair->sides[SP_GO_BEFORE], *after = &m->pair->sides[SP_GO_AFTER];
    const bool *now = live_across(m, after, var), *once = NULL;
    for (uint32_t id = 0; id < after->value_limit && id < before->value_limit; id++) {
        if (!now[id])
            continue;
        once = once ? once : live_across(m, before, var);
        m->scans[id] = sp_memdup(m->arena, &(scan){var, once[id], m->scans[id]}, sizeof(scan));
    }
}

void sp_go_plan_scans(importer *m) {
    const sp_go_side *before = &m->pair->sides[SP_GO_BEFORE], *after = &m->pair->sides[SP_GO_AFTER];
    m->scans = SP_NEW_ARRAY(m->arena, const scan *, before->value_limit + after->value_limit);
    bool *planned = SP_NEW_ARRAY(m->arena, bool, m->pair->vars.count);
    EACH_LIVE(value, before) {
        const sp_go_var *var = sp_go_is_memory(value) ? written_by(before, value) : NULL;
        const sp_go_value *twin = sp_go_value_at(after, value->id);
        if (!var || !var->pointers.count || planned[var->index] || !m->var_used[var->index] ||
            (twin && twin->live && sp_go_is(twin, value->op)))
            continue;
        planned[var->index] = true;
        plan_var(m, var);
    }
}

void sp_go_emit_scans(importer *m, const sp_go_value *call) {
    for (const scan *s = m->scans[call->id]; s; s = s->next) {
        bool whole = sp_go_has(s->var->traits, 'm');
        bool scanned = m->which == SP_GO_AFTER || s->live_before;
        call_plan plan = {sp_format(m->arena, "the collector's scan of %s", s->var->name),
                          .effects = ONLY_LOOKS};
        if (whole)
            plan.effects &= ~(uint32_t)SP_FN_NO_READ_ARG;
        for (uint32_t i = 0; i < (whole ? 1 : s->var->pointers.count); i++) {
            sp_value *seen = scanned ? m->vars[s->var->index] : sp_go_constant(m, m->pointer, 0);
            if (scanned && !whole)
                seen = EMIT(m, LOAD, m->pointer, sp_go_offset(m, seen, s->var->pointers.at[i]));
            sp_go_pass(m, &plan, seen, SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS);
        }
        sp_go_emit_call(m, &plan);
    }
}
