// store-split: the store of an aggregate or a vector becomes a store of each member. See
// split_store in core/rules/reshape.rules.
#include "core/passes/run.h"

enum { SPLIT_STORE };
const char *const sp_store_split_rule_names[] = {"split-store", NULL};

enum { MAX_MEMBERS = 64 };

// Emits the store of one member ahead of the whole store, and threads memory through it.
static void store_member(sp_run *run, sp_value *store, const sp_op_facts *op, uint32_t index) {
    sp_place place = sp_ahead_of(store);
    sp_field member = sp_type_member(store->args[1]->type, index);
    sp_op_facts piece;
    SP_ASK_RECORD(&piece, &run->rules, split_piece, op, &member.offset, &member.type->size);
    sp_value *value = SP_EMIT(place, SP_OP_EXTRACT, member.type, store->args[1]);
    value->aux = index;
    sp_value *address = sp_emit_ptradd(place, store->args[0], piece.to.offset - op->to.offset);
    sp_value *part = SP_EMIT(place, SP_OP_STORE, &sp_void_type, address, value);
    part->align = piece.to.align > 1 ? piece.to.align : 0;
    part->flags = piece.nontemporal ? SP_NONTEMPORAL : 0;
    part->tags = store->tags;
    part->mem = store->mem;
    store->mem = part;
}

static void split(sp_run *run, sp_objects *objects, sp_value *store) {
    const sp_type *type = store->args[1]->type;
    if (sp_type_is_scalar(type) || !type->count || type->count > MAX_MEMBERS)
        return;
    sp_op_facts op = sp_describe(objects, store);
    sp_shape_facts shape = sp_shape_of(type);
    if (!SP_ASK(&run->rules, split_store, &op, &shape))
        return;
    for (uint32_t i = 0; i < type->count; i++)
        store_member(run, store, &op, i);
    sp_remove_effect(run, store);
    sp_rewrote(run, SPLIT_STORE);
}

void sp_run_store_split(sp_run *run) {
    sp_rewrite_each(run, SP_OP_STORE, split);
}
