// dead-locals and unread-locals: remove the writes and markers of a local that nothing live reads.
// Removing a write takes away its other operands' uses, which can leave another local dead, so
// this runs to a fixed point. See core/rules/locals.rules.
#include "core/passes/stores/locals.h"

#include "core/analysis/liveness.h"

enum { REMOVE_WRITES, REMOVE_UNUSED };

typedef struct write {
    sp_value *op;
    struct write *next;
} write;

typedef struct walk {
    sp_run *run;
    sp_objects objects;
    const bool *live;
    write **writes;     // by the id of the object
    bool unused_reader; // an op that is not live has more than an address from a local
    SP_VEC(sp_object *) pending;
} walk;

static void note_use(walk *w, sp_value *user, uint32_t operand) {
    const sp_object *object = sp_address_of(&w->objects, user->args[operand]).object;
    uint32_t use = object ? sp_use_of(&w->objects, user, operand) : SP_IS_FLOWS;
    if (use == SP_IS_FLOWS)
        return;
    if (!w->live[user->id]) {
        w->unused_reader |= object->value->op == SP_OP_LOCAL;
    } else if ((use == SP_IS_WRITTEN || use == SP_IS_MARKED) && user->mem &&
               user->type->kind == SP_TYPE_VOID) {
        write *added = SP_NEW(&w->run->arena, write);
        *added = (write){user, w->writes[object->value->id]};
        w->writes[object->value->id] = added;
    }
}

static void remove_writes(walk *w, const sp_object *local) {
    for (write *each = w->writes[local->value->id]; each; each = each->next) {
        if (each->op->op == SP_OP_COPY)
            continue;
        for (uint32_t i = 0; i < each->op->arg_count; i++) {
            sp_object *used = sp_address_of(&w->objects, each->op->args[i]).object;
            if (used && !--used->uses[sp_use_of(&w->objects, each->op, i)])
                SP_PUSH(&w->run->arena, w->pending, used);
        }
        sp_remove_effect(w->run, each->op);
    }
    w->writes[local->value->id] = NULL;
    sp_rewrote(w->run, REMOVE_WRITES);
}

void sp_remove_locals(sp_run *run, bool follow_addresses) {
    walk w = {.run = run,
              .live = sp_live_values(&run->arena, run->func),
              .writes = SP_NEW_ARRAY(&run->arena, write *, run->func->value_limit)};
    w.objects = sp_objects_of(&run->arena, &run->rules, run->func, w.live);
    for (uint32_t i = 0; i < w.objects.cfg.count; i++) {
        SP_EACH_VALUE(user, w.objects.cfg.order[i]) {
            for (uint32_t a = 0; a < user->arg_count; a++)
                note_use(&w, user, a);
        }
    }
    for (uint32_t i = w.objects.all.count; i--;)
        SP_PUSH(&run->arena, w.pending, w.objects.all.at[i]);
    while (w.pending.count && !run->stopped) {
        const sp_object *object = w.pending.at[--w.pending.count];
        sp_base_facts base = sp_base_of(&w.objects, object->value);
        uint64_t uses = sp_uses_of(object);
        if (!w.writes[object->value->id] ||
            !(follow_addresses ? SP_ASK(&run->rules, dead_local, &base, &uses)
                               : SP_ASK(&run->rules, unread_local, &base, &uses)))
            continue;
        // An unused load is no use, but it could be undefined on bytes that are no longer written.
        if (w.unused_reader)
            sp_remove_unused(run, w.live, REMOVE_UNUSED);
        w.unused_reader = false;
        if (!run->stopped)
            remove_writes(&w, object);
    }
}
