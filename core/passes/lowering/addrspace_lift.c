// addrspace-lift: a pointer in a collected address space that was only cast from a plain pointer
// needs no collector. An access through it gets a plain twin of the pointer, made by the same
// offsets, selects and phis. What is then unused is left for deadcode.
#include "core/ir/accesses.h"
#include "core/ir/spaces.h"
#include "core/passes/run.h"

enum { LIFT_ACCESS };
const char *const sp_addrspace_lift_rule_names[] = {"lift-access", NULL};

typedef struct use {
    sp_value *user;
    struct use *next;
} use;

typedef struct lifter {
    sp_run *run;
    bool *liftable;   // by value id
    use **users;      // by value id: the pointers that are made from it
    sp_value **twins; // by value id
    SP_VEC(sp_value *) pending;
} lifter;

static bool is_collected(const sp_value *value) {
    return value->type->kind == SP_TYPE_PTR && sp_is_collected_space(value->type->space);
}

static bool is_cast(const sp_value *value) {
    return value->op == SP_OP_SPACECAST || value->op == SP_OP_COPY;
}

static bool passes_pointer_on(const sp_value *value) {
    return is_collected(value) && !value->unmodelled &&
           (is_cast(value) || value->op == SP_OP_PTRADD || value->op == SP_OP_SELECT ||
            value->op == SP_OP_PHI);
}

static void note_sources(lifter *l, sp_value *pointer) {
    for (uint32_t i = 0; i < pointer->arg_count; i++) {
        const sp_value *source = pointer->args[i];
        if (!is_collected(source))
            continue;
        use *added = SP_NEW(&l->run->arena, use);
        *added = (use){pointer, l->users[source->id]};
        l->users[source->id] = added;
    }
}

// All are taken as liftable, and then struck out from the collected pointers that come from
// anywhere else. So a phi in a loop needs only the ways in. Unreached code is struck out too.
static void find_liftable(lifter *l, const sp_cfg *cfg) {
    sp_func *func = l->run->func;
    sp_arena *arena = &l->run->arena;
    for (uint32_t i = 0; i < func->params.count; i++)
        SP_PUSH(arena, l->pending, func->params.at[i]);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            l->liftable[value->id] =
                passes_pointer_on(value) && cfg->rank[block->id] != SP_UNREACHED;
            if (l->liftable[value->id])
                note_sources(l, value);
            else if (is_collected(value))
                SP_PUSH(arena, l->pending, value);
        }
    }
    while (l->pending.count) {
        const sp_value *struck = l->pending.at[--l->pending.count];
        for (const use *each = l->users[struck->id]; each; each = each->next) {
            if (l->liftable[each->user->id])
                SP_PUSH(arena, l->pending, each->user);
            l->liftable[each->user->id] = false;
        }
    }
}

// A new twin still has the old operands, and waits in `pending`.
static sp_value *twin_of(lifter *l, sp_value *pointer) {
    while (is_collected(pointer) && is_cast(pointer))
        pointer = pointer->args[0];
    if (!is_collected(pointer))
        return pointer;
    sp_value **twin = &l->twins[pointer->id];
    if (!*twin) {
        *twin = sp_emit_again(sp_ahead_of(pointer->next), pointer);
        (*twin)->type = sp_scalar_type(l->run->func->module, SP_TYPE_PTR, pointer->type->bits, 0);
        SP_PUSH(&l->run->arena, l->pending, *twin);
    }
    return *twin;
}

static void lift(lifter *l, sp_value *access, uint32_t operand) {
    sp_touch(l->run, access);
    access->args[operand] = twin_of(l, access->args[operand]);
    while (l->pending.count) {
        sp_value *twin = l->pending.at[--l->pending.count];
        for (uint32_t i = 0; i < twin->arg_count; i++)
            twin->args[i] = twin_of(l, twin->args[i]);
    }
}

void sp_run_addrspace_lift(sp_run *run) {
    uint32_t limit = run->func->value_limit;
    lifter l = {.run = run,
                .liftable = SP_NEW_ARRAY(&run->arena, bool, limit),
                .users = SP_NEW_ARRAY(&run->arena, use *, limit),
                .twins = SP_NEW_ARRAY(&run->arena, sp_value *, limit)};
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    find_liftable(&l, &cfg);
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        SP_EACH_VALUE(access, cfg.order[rank]) {
            sp_extent extents[SP_MOST_EXTENTS];
            for (uint32_t i = access->unmodelled ? 0 : sp_extents_of(access, extents); i--;)
                if (l.liftable[access->args[extents[i].operand]->id])
                    lift(&l, access, extents[i].operand);
        }
    }
    if (run->touched.count)
        sp_rewrote(run, LIFT_ACCESS);
}
