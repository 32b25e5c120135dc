// dse-global: dse's walk as a backward dataflow over the whole graph. An exit starts with the
// locals dead, and a branch with what is dead on all its ways. Loops start from "all is dead" and
// shrink to a fixed point, which is sound because "nothing sees it first" fails, if at all, after
// finitely many steps. Then stores of what is already there go. See core/rules/dead.rules.
#include <string.h>

#include "core/analysis/changes.h"
#include "core/passes/stores/dse.h"

enum { STORED_AGAIN = SP_DSE_RULES, STORED_BACK };
const char *const sp_dse_global_rule_names[] = {"remove-covered", "trim-front",  "trim-back",
                                                "stored-again",   "stored-back", NULL};

enum { MAX_ROUNDS = 32 };

typedef struct flow {
    sp_run *run;
    sp_objects objects;
    sp_dead dead;
    sp_range_list *entries; // by block id: what is dead at its start
    bool *known;            // by block id; otherwise all is taken as dead
    sp_range_list current, scratch;
    SP_VEC(sp_place_facts) locals;
} flow;

// Narrows `list` to what is also in `other`, and says whether that changed it.
static bool narrow(flow *f, sp_range_list *list, const sp_range_list *other) {
    f->scratch.count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        for (uint32_t j = 0; j < other->count && f->scratch.count < SP_DEAD_LIMIT; j++) {
            sp_range_facts both;
            if (list->at[i].base.id != other->at[j].base.id)
                continue;
            SP_ASK_RECORD(&both, &f->run->rules, meet, &list->at[i], &other->at[j]);
            if ((int64_t)both.lo < (int64_t)both.hi)
                SP_PUSH(&f->run->arena, f->scratch, both);
        }
    }
    bool changed =
        f->scratch.count != list->count ||
        (list->count && memcmp(f->scratch.at, list->at, list->count * sizeof *list->at) != 0);
    list->count = 0;
    for (uint32_t i = 0; i < f->scratch.count; i++)
        SP_PUSH(&f->run->arena, *list, f->scratch.at[i]);
    return changed;
}

static void add_place(flow *f, const sp_place_facts *place) {
    sp_range_facts range;
    SP_ASK_RECORD(&range, &f->run->rules, span, place);
    sp_dead_add(&f->dead, range);
}

// Sets the state just ahead of the block's terminator. Fails where no successor is known yet.
static bool start_block(flow *f, const sp_block *block) {
    sp_op_facts last = sp_describe(&f->objects, block->last);
    bool any = false;
    sp_dead_clear(&f->dead);
    for (uint32_t i = 0; !block->succs.count && i < f->locals.count; i++)
        if (SP_ASK(&f->run->rules, dead_at_exit, &last, &f->locals.at[i]))
            add_place(f, &f->locals.at[i]);
    if (!block->succs.count)
        return true;
    f->current.count = 0;
    for (uint32_t i = 0; i < block->succs.count; i++) {
        const sp_range_list *entry = &f->entries[block->succs.at[i]->id];
        if (!f->known[block->succs.at[i]->id])
            continue;
        for (uint32_t j = 0; !any && j < entry->count; j++)
            SP_PUSH(&f->run->arena, f->current, entry->at[j]);
        if (any)
            narrow(f, &f->current, entry);
        any = true;
    }
    for (uint32_t i = 0; i < f->current.count; i++)
        sp_dead_add(&f->dead, f->current.at[i]);
    sp_dead_step(&f->dead, &last);
    return any;
}

static void walk_block(flow *f, const sp_block *block, bool rewriting) {
    for (sp_value *value = block->last->prev; value && !f->run->stopped; value = value->prev) {
        if (sp_is_inert(&f->objects, value)) {
            sp_dead_step_inert(&f->dead, value);
            continue;
        }
        sp_op_facts op = sp_describe(&f->objects, value);
        if (rewriting)
            sp_drop_dead_bytes(f->run, &f->dead, value, &op);
        if (SP_ASK(&f->run->rules, ends_life, &op))
            add_place(f, &op.to);
        sp_dead_step(&f->dead, &op);
    }
}

static bool update_block(flow *f, const sp_block *block) {
    if (!start_block(f, block))
        return false;
    walk_block(f, block, false);
    sp_range_list *entry = &f->entries[block->id];
    bool was_known = f->known[block->id];
    f->known[block->id] = true;
    sp_dead_list(&f->dead, was_known ? &f->current : entry);
    return !was_known || narrow(f, entry, &f->current);
}

// Nothing is dead on the way into a loop with no way out.
static void settle_endless_blocks(flow *f) {
    const sp_cfg *cfg = &f->objects.cfg;
    SP_VEC(const sp_block *) leaving = {0};
    for (uint32_t i = 0; i < cfg->count; i++) {
        f->known[cfg->order[i]->id] = cfg->order[i]->succs.count;
        if (!cfg->order[i]->succs.count)
            SP_PUSH(&f->run->arena, leaving, cfg->order[i]);
    }
    while (leaving.count) {
        const sp_block *block = leaving.at[--leaving.count];
        for (uint32_t i = 0; i < block->preds.count; i++) {
            if (f->known[block->preds.at[i]->id])
                SP_PUSH(&f->run->arena, leaving, block->preds.at[i]);
            f->known[block->preds.at[i]->id] = false;
        }
    }
}

static bool solve(flow *f) {
    const sp_cfg *cfg = &f->objects.cfg;
    settle_endless_blocks(f);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool changed = false;
        for (uint32_t i = cfg->count; --i;)
            changed |= update_block(f, cfg->order[i]);
        if (!changed || !cfg->has_cycle)
            return true;
    }
    return false;
}

static bool same_value(const sp_value *a, const sp_value *b) {
    uint64_t a_bits, b_bits;
    return sp_uncopied(a) == sp_uncopied(b) ||
           (sp_type_equal(a->type, b->type) && sp_small_constant(a, &a_bits) &&
            sp_small_constant(b, &b_bits) && a_bits == b_bits);
}

static void remove_if_idle(sp_run *run, sp_objects *objects, sp_value *store) {
    sp_op_facts op = sp_describe(objects, store), other;
    const sp_value *load = sp_uncopied(store->args[1]);
    if (load->op == SP_OP_LOAD) {
        sp_shape_facts type = sp_shape_of(load->type);
        other = sp_describe(objects, load);
        if (SP_ASK(&run->rules, stored_back, &op, &other, &type) &&
            sp_unchanged_since(objects, load, store)) {
            sp_remove_effect(run, store);
            sp_rewrote(run, STORED_BACK);
            return;
        }
    }
    const sp_value *earlier = sp_last_change(objects, store, &op.to);
    if (!earlier || earlier->op != SP_OP_STORE)
        return;
    other = sp_describe(objects, earlier);
    uint64_t same = same_value(store->args[1], earlier->args[1]);
    if (SP_ASK(&run->rules, stored_again, &op, &other, &same)) {
        sp_remove_effect(run, store);
        sp_rewrote(run, STORED_AGAIN);
    }
}

void sp_run_dse_global(sp_run *run) {
    sp_rewrite_each(run, SP_OP_STORE, remove_if_idle);
    flow f = {.run = run,
              .objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL),
              .entries = SP_NEW_ARRAY(&run->arena, sp_range_list, run->func->block_limit),
              .known = SP_NEW_ARRAY(&run->arena, bool, run->func->block_limit)};
    f.dead = sp_dead_new(&run->arena, &f.objects);
    for (uint32_t i = f.objects.all.count; i-- && f.locals.count < SP_DEAD_LIMIT;) {
        const sp_object *object = f.objects.all.at[i];
        if (object->uses[SP_IS_WRITTEN])
            SP_PUSH(&run->arena, f.locals, sp_whole_of(&f.objects, object->value));
    }
    if (run->stopped || !solve(&f))
        return;
    for (uint32_t i = f.objects.cfg.count; i--;) {
        start_block(&f, f.objects.cfg.order[i]);
        walk_block(&f, f.objects.cfg.order[i], true);
    }
}
