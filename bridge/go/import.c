// Builds each side block by block: the phis, the ops along the memory chain with their operands as
// they are needed, the values that only later blocks use, and the jump.
#include <inttypes.h>

#include "bridge/go/importer.h"
#include "bridge/go/passes.h"
#include "core/ir/validate.h"

typedef struct span {
    sp_block *first, *last; // a nil check may split a block
} span;

static sp_value *control(importer *m, const sp_go_block *block, uint32_t index) {
    sp_value *value =
        index < block->controls.count ? sp_go_translate(m, block->controls.at[index]) : NULL;
    if (value && value->type->kind != SP_TYPE_VOID)
        return value;
    if (!m->obstacle)
        m->obstacle =
            sp_format(m->arena, "b%u, a %s block, lacks a control", block->id, block->kind);
    return sp_go_constant(m, m->word, 0);
}

static sp_value *condition(importer *m, const sp_go_block *block) {
    const sp_type *truth = sp_int_type(m->module, 1);
    if (!strcmp(block->kind, "Defer"))
        return sp_go_emit_call(m, &(call_plan){.callee = "runtime.notrecovered", .type = truth});
    sp_value *args[2] = {control(m, block, 0)};
    if (!strcmp(block->kind, "If")) {
        if (args[0]->op == SP_OP_ZEXT && args[0]->args[0]->type == truth)
            return args[0]->args[0];
        return sp_go_compare(m, SP_NE, args[0], sp_go_constant(m, args[0]->type, 0));
    }
    if (block->controls.count > 1)
        args[1] = control(m, block, 1);
    sp_value *taken = sp_go_emit(m, SP_OP_OPAQUE, truth, args[1] ? 2 : 1, args);
    taken->text = sp_format(m->arena, "%s[%" PRId64 "]%s", block->kind, block->aux_int, block->aux);
    return taken;
}

static void emit_return(importer *m, const sp_go_block *block) {
    const sp_go_value *made = block->controls.count ? block->controls.at[0] : NULL;
    bool has_results = made && sp_go_is(made, "MakeResult");
    sp_value *result = m->result->kind == SP_TYPE_VOID ? NULL : sp_go_constant(m, m->result, 0);
    uint32_t count = has_results ? sp_go_operand_count(made) : 0;
    if (has_results && count != m->result_count) {
        sp_go_give_up(m, made, "it has another number of results than its like");
    } else if (count) {
        sp_value **members = SP_NEW_ARRAY(m->arena, sp_value *, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] =
                sp_go_operand(m, made, i, count > 1 ? m->result->fields[i].type : m->result);
        result = count > 1 ? sp_go_emit(m, SP_OP_BUILD, m->result, count, members) : members[0];
    }
    sp_go_emit(m, SP_OP_RETURN, &sp_void_type, result != NULL, &result);
}

// The index is in range, so the first successor can stand for all that no case names.
static void emit_switch(importer *m, const sp_go_block *block) {
    sp_value **args = SP_NEW_ARRAY(m->arena, sp_value *, block->succs.count);
    args[0] = sp_go_coerce(m, control(m, block, 0), m->word);
    for (uint32_t i = 1; i < block->succs.count; i++)
        args[i] = sp_go_constant(m, m->word, i);
    sp_go_emit(m, SP_OP_SWITCH, &sp_void_type, block->succs.count, args);
}

static void end_block(importer *m, const sp_go_block *block) {
    uint32_t count = sp_go_succ_count(block);
    m->position = block->position;
    if (!count && !strcmp(block->kind, "Exit"))
        sp_go_emit(m, SP_OP_PANIC, &sp_void_type, 0, NULL);
    else if (!count)
        emit_return(m, block);
    else if (count == 1)
        sp_go_emit(m, SP_OP_JUMP, &sp_void_type, 0, NULL);
    else if (count > 2 || !strcasecmp(block->kind, "JumpTable"))
        emit_switch(m, block);
    else
        EMIT(m, BRANCH, &sp_void_type, condition(m, block));
}

static bool is_data_phi(const sp_go_value *value) {
    return value->live && !sp_go_is_memory(value) && sp_go_is(value, "Phi");
}

// Each leaf has a phi of its own, as it will once the compiler has taken the value apart.
static void emit_phis(importer *m, const sp_go_block *block) {
    for (uint32_t i = 0; i < block->values.count; i++) {
        const sp_go_value *value = block->values.at[i];
        if (!is_data_phi(value))
            continue;
        m->position = value->position;
        const sp_type *type = sp_go_type_of(m, value);
        bool is_whole = type->kind != SP_TYPE_STRUCT;
        for (uint32_t leaf = 0; leaf < (is_whole ? 1 : type->count); leaf++) {
            sp_value *phi = sp_go_emit(m, SP_OP_PHI, is_whole ? type : type->fields[leaf].type,
                                       block->preds.count, NULL);
            phi->name = sp_format(m->arena, is_whole ? "v%u" : "v%u.%u", value->id, leaf);
            m->values[value->id] = leaf ? m->values[value->id] : phi;
        }
    }
    for (uint32_t i = 0; i < block->values.count; i++) {
        const sp_go_value *value = block->values.at[i];
        const sp_type *type = is_data_phi(value) ? sp_go_type_of(m, value) : &sp_void_type;
        if (type->kind != SP_TYPE_STRUCT)
            continue;
        sp_value **leaves = SP_NEW_ARRAY(m->arena, sp_value *, type->count);
        for (uint32_t leaf = 0; leaf < type->count; leaf++)
            leaves[leaf] = leaf ? leaves[leaf - 1]->next : m->values[value->id];
        m->values[value->id] = sp_go_join_leaves(m, leaves, type->count);
    }
}

static void build_block(importer *m, const sp_go_block *block) {
    m->block = block;
    emit_phis(m, block);
    for (uint32_t i = 0; i < block->order.count; i++)
        sp_go_translate(m, block->order.at[i]);
    for (uint32_t i = 0; i < block->values.count; i++) {
        const sp_go_value *value = block->values.at[i];
        if (value->live && (value->args.count || strpbrk(value->traits, "csn")) &&
            !sp_go_is_memory(value) && !sp_go_memory_arg(value) && !sp_go_is_stack_pointer(value))
            sp_go_translate(m, value);
    }
    end_block(m, block);
}

static void link_block(importer *m, const sp_go_block *block, const span *spans) {
    sp_block *from = spans[block->id].last;
    m->block = block;
    m->place = sp_ahead_of(from->last);
    for (uint32_t i = 0; i < sp_go_succ_count(block); i++) {
        sp_go_edge edge = block->succs.at[i];
        sp_block *to = spans[edge.to->id].first;
        sp_add_edge(from, to);
        for (uint32_t j = 0; edge.to->preds.count && j < edge.to->values.count; j++) {
            const sp_go_value *value = edge.to->values.at[j];
            if (!is_data_phi(value))
                continue;
            sp_value *phis = m->values[value->id];
            sp_value *brought = sp_go_operand(m, value, edge.index, phis->type);
            for (uint32_t leaf = 0; leaf < sp_go_leaf_count(phis); leaf++)
                sp_go_leaf(m, phis, leaf)->args[to->preds.count - 1] = sp_go_leaf(m, brought, leaf);
        }
    }
}

static sp_func *build_side(importer *m, int which) {
    const sp_go_side *side = &m->pair->sides[which];
    m->which = which;
    m->func = sp_module_add_func(m->module, which == SP_GO_BEFORE ? "src" : "tgt", m->result);
    m->position = m->func->position = m->pair->head.position;
    m->values = SP_NEW_ARRAY(m->arena, sp_value *, side->value_limit);
    span *spans = SP_NEW_ARRAY(m->arena, span, side->block_limit);
    for (uint32_t i = 0; i < side->blocks.count; i++) {
        const sp_go_block *block = side->blocks.at[i];
        spans[block->id].first = sp_add_block(m->func, sp_format(m->arena, "b%u", block->id));
        m->place = (sp_place){spans[block->id].first, NULL};
        if (!i)
            sp_go_open_frame(m);
        build_block(m, block);
        spans[block->id].last = m->place.block;
    }
    for (uint32_t i = 0; i < side->blocks.count; i++)
        link_block(m, side->blocks.at[i], spans);
    if (!m->obstacle && side->entry->preds.count)
        m->obstacle = "the entry block has a predecessor";
    if (m->obstacle)
        return m->func;
    sp_thread_memory(m->func);
    sp_error error;
    if (!sp_validate(m->func, &error))
        m->obstacle = sp_format(m->arena, "it is not valid: %s", error.cause);
    return m->func;
}

static sp_go_import import_pair(sp_arena *arena, sp_go_pair *pair, bool with_types) {
    uint32_t bits = pair->head.pointer_size * 8;
    sp_module *module = sp_module_new(SP_DIALECT_GO, pair->head.big_endian, bits);
    sp_go_import result = {arena, pair, .module = module};
    for (int which = SP_GO_BEFORE; which <= SP_GO_AFTER && !result.obstacle && !pair->is_scheduled;
         which++) {
        const char *why = sp_go_schedule(arena, &pair->sides[which]);
        if (why)
            result.obstacle = sp_format(arena, "%s the pass, %s", which ? "after" : "before", why);
    }
    if (result.obstacle)
        return result;
    importer m = {arena, pair, module, sp_ptr_type(module), .word = sp_int_type(module, bits)};
    pair->is_scheduled = true;
    m.rewrites = sp_go_pass_rewrites(pair->head.pass);
    m.with_types = with_types;
    m.old_calls = SP_NEW_ARRAY(arena, sp_value *, pair->sides[SP_GO_BEFORE].value_limit);
    sp_go_survey(&m);
    sp_go_plan_scans(&m);
    result.before = build_side(&m, SP_GO_BEFORE);
    result.after = build_side(&m, SP_GO_AFTER);
    result.obstacle = m.obstacle;
    result.doubt = m.passes_check ? NULL : m.doubt;
    result.blur = sp_go_is_memory_pass(pair->head.pass) ? m.blur : "all that this pass may know";
    result.has_typed_accesses = m.has_kinds[0] && m.has_kinds[1];
    result.gap = sp_go_proof_gap(&m);
    return result;
}

sp_go_import sp_go_import_pair(sp_arena *arena, sp_go_pair *pair) {
    return import_pair(arena, pair, false);
}

sp_go_import sp_go_import_with_types(const sp_go_import *plain) {
    return import_pair(plain->arena, plain->pair, true);
}
