// store-retype: the store of a bit cast stores the cast's operand. See retype_store in
// core/rules/reshape.rules.
#include "core/passes/run.h"

enum { RETYPE_STORE };
const char *const sp_store_retype_rule_names[] = {"retype-store", NULL};

static void retype(sp_run *run, sp_objects *objects, sp_value *store) {
    const sp_value *cast = sp_uncopied(store->args[1]);
    if (cast->op != SP_OP_BITCAST || cast->unmodelled)
        return;
    sp_op_facts op = sp_describe(objects, store);
    sp_shape_facts own = sp_shape_of(cast->args[0]->type);
    if (!SP_ASK(&run->rules, retype_store, &op, &own))
        return;
    sp_touch(run, store);
    store->args[1] = cast->args[0];
    store->attrs = store->arg_attrs = NULL;
    sp_rewrote(run, RETYPE_STORE);
}

void sp_run_store_retype(sp_run *run) {
    sp_rewrite_each(run, SP_OP_STORE, retype);
}
