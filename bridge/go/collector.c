// What the garbage collector sees. During a call it scans the pointers of each variable that is
// live, whether or not the program ever reads them.
//
// So where a pass changed the writes to such a variable, both sides hand its pointers to an event
// ahead of each call that it is live across in `after`. A variable that only `after` keeps live
// there must hold nil. Liveness is Go's: any use of the address but to write, back to a VarDef. A
// use of another variable that holds the address counts too.
#include "bridge/go/importer.h"

enum { TO_VAR = 1, TO_HOLDER = 2 };

// The ways to one variable on one side, whatever the order of the ops.
typedef struct ways {
    const sp_go_side *side;
    const sp_go_var *var;
    uint8_t *leads; // by ID: where the value may point
    bool *holds;    // by a variable's index: it may hold a pointer that leads there
} ways;

// The variable that the pointer surely points into, or NULL.
static const sp_go_var *pointee_of(const sp_go_side *side, const sp_go_value *value) {
    for (uint32_t steps = 0; value && value->args.count && steps < side->value_limit; steps++) {
        if (value->var)
            return sp_go_has(value->traits, 'a') ? value->var : NULL;
        if (!sp_go_is(value, "OffPtr") && !sp_go_is(value, "AddPtr") &&
            !sp_go_is(value, "PtrIndex") && !sp_go_is(value, "Copy") &&
            !sp_go_is(value, "NilCheck"))
            break;
        value = value->args.at[0];
    }
    return NULL;
}

static const sp_go_var *written_by(const sp_go_side *side, const sp_go_value *value) {
    if (value->var)
        return strpbrk(value->traits, "ra") ? NULL : value->var;
    return sp_go_writes_first_operand(value) ? pointee_of(side, value->args.at[0]) : NULL;
}

static uint8_t operands_lead(const ways *w, const sp_go_value *value, uint32_t first) {
    uint8_t leads = 0;
    for (uint32_t i = first; i < value->args.count; i++)
        if (value->args.at[i])
            leads |= w->leads[value->args.at[i]->id];
    return leads;
}

static uint8_t result_leads(const ways *w, const sp_go_value *value) {
    if (value->var && sp_go_has(value->traits, 'a'))
        return (value->var == w->var ? TO_VAR : 0) | (w->holds[value->var->index] ? TO_HOLDER : 0);
    uint8_t leads = operands_lead(w, value, 0);
    if (!leads || value->is_tuple || !strchr("pa", value->shapes.at[0].kind))
        return 0;
    if (sp_go_is(value, "Load") || sp_go_is(value, "Dereference"))
        return leads & TO_HOLDER ? TO_VAR | TO_HOLDER : 0;
    return leads;
}

// The variable that the op copies a leading pointer into, or NULL.
static const sp_go_var *holder_made_by(const ways *w, const sp_go_value *value) {
    uint8_t leads = operands_lead(w, value, 1);
    if (!leads || !sp_go_writes_first_operand(value) ||
        (sp_go_is(value, "Move") && !(leads & TO_HOLDER)))
        return NULL;
    return pointee_of(w->side, value->args.at[0]);
}

static ways find_ways(importer *m, int which, const sp_go_var *var) {
    ways w = {.side = &m->pair->sides[which], .var = var};
    w.leads = SP_NEW_ARRAY(m->arena, uint8_t, w.side->value_limit);
    w.holds = SP_NEW_ARRAY(m->arena, bool, m->pair->vars.count);
    for (bool changed = true; changed;) {
        changed = false;
        EACH_LIVE(value, w.side) {
            uint8_t leads = result_leads(&w, value);
            const sp_go_var *holder = holder_made_by(&w, value);
            changed |= (leads & ~w.leads[value->id]) || (holder && !w.holds[holder->index]);
            w.leads[value->id] |= leads;
            if (holder)
                w.holds[holder->index] = true;
        }
    }
    return w;
}

static bool is_live_ahead_of(const ways *w, const sp_go_value *value, bool live,
                             uint32_t pointer_size) {
    if (value->var && (value->var == w->var || w->holds[value->var->index]) &&
        strpbrk(value->traits, "ra"))
        return true;
    if (operands_lead(w, value, sp_go_writes_first_operand(value)))
        return true;
    // A variable of one word has no VarDef: any store sets all of it.
    bool sets_all = w->var->size == pointer_size || sp_go_is(value, "VarDef");
    return live && !(sets_all && written_by(w->side, value) == w->var);
}

// By ID: the calls that the variable is live across.
static bool *live_across(importer *m, const ways *w) {
    const sp_go_side *side = w->side;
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
                live = is_live_ahead_of(w, value, live, m->pair->head.pointer_size);
            }
            changed |= live != on_entry[block->id];
            on_entry[block->id] = live;
        }
    }
    return across;
}

static bool may_write(const ways *w, const sp_go_values *changes) {
    for (uint32_t i = 0; i < changes->count; i++) {
        const sp_go_value *value = changes->at[i];
        if (written_by(w->side, value) == w->var ||
            (sp_go_writes_first_operand(value) && w->leads[value->args.at[0]->id] & TO_VAR))
            return true;
    }
    return false;
}

static void plan_var(importer *m, const sp_go_var *var, const sp_go_values *changes) {
    ways before = find_ways(m, SP_GO_BEFORE, var), after = find_ways(m, SP_GO_AFTER, var);
    if (!may_write(&before, &changes[SP_GO_BEFORE]) && !may_write(&after, &changes[SP_GO_AFTER]))
        return;
    m->var_watched[var->index] = true;
    const bool *now = live_across(m, &after), *once = NULL;
    for (uint32_t id = 0; id < after.side->value_limit && id < before.side->value_limit; id++) {
        if (!now[id])
            continue;
        once = once ? once : live_across(m, &before);
        m->scans[id] = sp_memdup(m->arena, &(scan){var, once[id], m->scans[id]}, sizeof(scan));
    }
}

void sp_go_plan_scans(importer *m) {
    const sp_go_side *sides = m->pair->sides;
    m->scans = SP_NEW_ARRAY(m->arena, const scan *, sides[0].value_limit + sides[1].value_limit);
    m->var_watched = SP_NEW_ARRAY(m->arena, bool, m->pair->vars.count);
    sp_go_values changes[2] = {0};
    for (int which = SP_GO_BEFORE; which <= SP_GO_AFTER; which++) {
        EACH_LIVE(value, &sides[which]) {
            if (sp_go_is_memory(value) && sp_go_is_changed(m, which, value))
                SP_PUSH(m->arena, changes[which], value);
        }
    }
    for (uint32_t i = 0; i < m->pair->vars.count; i++)
        if (m->var_used[i] && m->pair->vars.at[i]->pointers.count)
            plan_var(m, m->pair->vars.at[i], changes);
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

// An auto is dead ahead of its VarDef, so its pointers may be stale and its slot another's.
sp_value *sp_go_var_def(importer *m, const sp_go_value *value) {
    const sp_go_var *var = value->var;
    if (!var || !m->var_watched[var->index] || strpbrk(var->traits, "pr") ||
        sp_go_is_changed(m, m->which, value))
        return NULL;
    call_plan plan = {"VarDef", .effects = ENDS | WRITES_ONLY_ARGS | SP_FN_NO_READ};
    sp_go_pass(m, &plan, m->vars[var->index], SP_ATTR_NOCAPTURE);
    return sp_go_emit_call(m, &plan);
}

sp_value *sp_go_var_live(importer *m, const sp_go_value *value) {
    if (!value->var)
        return sp_go_give_up(m, value, "it names no variable");
    call_plan plan = {"VarLive", .effects = ONLY_LOOKS & ~SP_FN_NO_READ_ARG};
    sp_go_pass(m, &plan, m->vars[value->var->index], SP_ATTR_NOCAPTURE);
    return sp_go_emit_call(m, &plan);
}

sp_value *sp_go_keep_alive(importer *m, const sp_go_value *value) {
    call_plan plan = {"KeepAlive", .effects = ONLY_LOOKS};
    sp_go_pass(m, &plan, sp_go_operand(m, value, 0, NULL),
               SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS);
    return sp_go_emit_call(m, &plan);
}
