// The log of rewrites, and the shared edits.
#include "core/passes/run.h"

void sp_touch(sp_run *run, const sp_value *value) {
    if (!run->touched.count)
        run->position = value->position;
    SP_PUSH(&run->arena, run->touched, value->id);
}

void sp_rewrote(sp_run *run, uint32_t rule) {
    sp_rewrite rewrite = {.pass = run->pass,
                          .rule = run->pass->rules[rule],
                          .rule_index = rule,
                          .value_count = run->touched.count,
                          .values = run->touched.at,
                          .position = run->position};
    run->cancelled = run->observer && run->observer->rewrote &&
                     !run->observer->rewrote(run->observer->context, run->func, &rewrite);
    run->stopped = ++run->made == run->allowed || run->cancelled;
    run->touched.count = 0;
}

void sp_rewrote_order(sp_run *run, uint32_t rule) {
    if (!run->touched.count)
        return;
    sp_thread_memory(run->func);
    sp_rewrote(run, rule);
}

void sp_make_remark(sp_run *run, sp_remark remark) {
    remark.pass = run->pass;
    if (run->observer && run->observer->remarked)
        run->observer->remarked(run->observer->context, run->func, &remark);
}

void sp_rewrite_each(sp_run *run, sp_op op,
                     void (*rewrite)(sp_run *run, sp_objects *objects, sp_value *value)) {
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    for (uint32_t i = 0; i < objects.cfg.count; i++) {
        SP_EACH_VALUE(value, objects.cfg.order[i]) {
            if (value->op == op && !run->stopped)
                rewrite(run, &objects, value);
        }
    }
}

void sp_remove_effect(sp_run *run, sp_value *value) {
    sp_touch(run, value);
    sp_become_memory_copy(value);
}

void sp_remove_unused(sp_run *run, const bool *live, uint32_t rule) {
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            if (live[value->id])
                continue;
            sp_touch(run, value);
            sp_unlink(value);
        }
    }
    if (run->touched.count)
        sp_rewrote(run, rule);
}

sp_value *sp_replacement_of(sp_value **replacements, sp_value *value) {
    sp_value *last = value;
    while (replacements[last->id])
        last = replacements[last->id];
    while (value != last) {
        sp_value *next = replacements[value->id];
        replacements[value->id] = last;
        value = next;
    }
    return last;
}

void sp_replace_values(sp_run *run, sp_value **replacements, uint32_t rule) {
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            if (replacements[value->id]) {
                sp_touch(run, value);
                sp_unlink(value);
                continue;
            }
            for (uint32_t i = 0; i < value->arg_count; i++)
                value->args[i] = sp_replacement_of(replacements, value->args[i]);
            if (value->mem)
                value->mem = sp_replacement_of(replacements, value->mem);
        }
    }
    if (run->touched.count)
        sp_rewrote(run, rule);
}

sp_value *sp_emit_again(sp_place place, const sp_value *value) {
    sp_value *copy = sp_emit(place, value->op, value->type, value->arg_count, value->args);
    sp_value placed = *copy;
    *copy = *value;
    copy->id = placed.id;
    copy->args = placed.args;
    copy->block = placed.block;
    copy->prev = placed.prev;
    copy->next = placed.next;
    return copy;
}

sp_place sp_end_of(sp_block *block) {
    return sp_ahead_of(block->last->op == SP_OP_CAUGHT ? block->last->prev : block->last);
}

sp_value *sp_emit_offset(sp_place place, const sp_value *pointer, uint64_t offset) {
    return sp_emit_const(place, sp_int_type(place.block->func->module, pointer->type->bits),
                         offset);
}

sp_value *sp_emit_ptradd(sp_place place, sp_value *pointer, uint64_t offset) {
    if (!offset)
        return pointer;
    sp_value *by = sp_emit_offset(place, pointer, offset);
    return SP_EMIT(place, SP_OP_PTRADD, pointer->type, pointer, by);
}

sp_value *sp_emit_slice(sp_place place, sp_value *integer, uint64_t shift, uint32_t bits) {
    if (shift) {
        sp_value *by = sp_emit_const(place, integer->type, shift);
        integer = SP_EMIT(place, SP_OP_LSHR, integer->type, integer, by);
    }
    if (bits == integer->type->bits)
        return integer;
    return SP_EMIT(place, bits < integer->type->bits ? SP_OP_TRUNC : SP_OP_ZEXT,
                   sp_int_type(place.block->func->module, bits), integer);
}

void sp_become_write(sp_value *write, sp_op op, sp_value *const args[3], uint64_t align) {
    uint32_t count = op == SP_OP_STORE ? 2 : 3;
    sp_value **own = (sp_value **)sp_memdup(&write->block->func->arena, (const void *)args,
                                            count * sizeof *args);
    *write = (sp_value){.op = op,
                        .id = write->id,
                        .arg_count = count,
                        .type = write->type,
                        .args = own,
                        .mem = write->mem,
                        .block = write->block,
                        .prev = write->prev,
                        .next = write->next,
                        .align = align > 1 ? align : 0,
                        .position = write->position};
}
