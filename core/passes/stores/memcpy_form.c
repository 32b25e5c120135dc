// memcpy-form: the store of a loaded aggregate becomes a copy, and the load goes. See form_copy in
// core/rules/reshape.rules.
#include "core/analysis/changes.h"
#include "core/analysis/liveness.h"
#include "core/passes/run.h"

enum { FORM_COPY };
const char *const sp_memcpy_form_rule_names[] = {"form-copy", NULL};

static void form(sp_run *run, const sp_objects *objects, sp_value *store, uint64_t uses) {
    sp_value *load = store->args[1];
    sp_op_facts from = sp_describe(objects, load), to = sp_describe(objects, store), copy;
    sp_shape_facts type = sp_shape_of(load->type);
    if (!SP_ASK(&run->rules, form_copy, &from, &to, &type, &uses) ||
        !sp_unchanged_since(objects, load, store))
        return;
    SP_ASK_RECORD(&copy, &run->rules, formed_copy, &from, &to);
    sp_value *args[3] = {store->args[0], load->args[0],
                         sp_emit_offset(sp_ahead_of(store), store->args[0], copy.to.size)};
    sp_touch(run, store);
    sp_touch(run, load);
    sp_become_write(store, (sp_op)copy.code, args, copy.to.align);
    store->source_align = copy.from.align > 1 ? copy.from.align : 0;
    sp_unlink(load);
    sp_rewrote(run, FORM_COPY);
}

void sp_run_memcpy_form(sp_run *run) {
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    const uint32_t *uses = sp_use_counts(&run->arena, run->func);
    for (uint32_t i = 0; i < objects.cfg.count; i++) {
        SP_EACH_VALUE(store, objects.cfg.order[i]) {
            if (store->op == SP_OP_STORE && store->args[1]->op == SP_OP_LOAD && !run->stopped)
                form(run, &objects, store, uses[store->args[1]->id]);
        }
    }
}
