// store-forward: a load whose bytes were last written by one store takes that store's value, or
// the right part of it. See core/rules/reshape.rules.
#include "core/analysis/changes.h"
#include "core/passes/run.h"

enum { FORWARD_WHOLE, FORWARD_PART };
const char *const sp_store_forward_rule_names[] = {"forward-whole", "forward-part", NULL};

static void forward(sp_run *run, sp_objects *objects, sp_value *load) {
    sp_op_facts read = sp_describe(objects, load);
    const sp_value *store = sp_last_change(objects, load, &read.from);
    if (!store || store->op != SP_OP_STORE)
        return;
    sp_op_facts written = sp_describe(objects, store);
    sp_value *value = store->args[1];
    sp_shape_facts stored = sp_shape_of(value->type), loaded = sp_shape_of(load->type);
    uint64_t same_type = sp_type_equal(value->type, load->type);
    bool whole = SP_ASK(&run->rules, forward_whole, &written, &read, &same_type);
    if (!whole && !SP_ASK(&run->rules, forward_part, &written, &read, &stored, &loaded))
        return;
    if (!whole)
        value =
            sp_emit_slice(sp_ahead_of(load), value,
                          SP_ASK(&run->rules, forwarded_shift, &written, &read), load->type->bits);
    sp_touch(run, load);
    sp_become_copy(load, value);
    sp_rewrote(run, whole ? FORWARD_WHOLE : FORWARD_PART);
}

void sp_run_store_forward(sp_run *run) {
    sp_rewrite_each(run, SP_OP_LOAD, forward);
}
