// The half of the validity check that looks at a whole function: its lists and edges, that each
// definition dominates its uses, and that one memory state is live at a time. It runs after every
// pass, so it takes linear time. Order means nothing in a block that cannot be reached.
#include "core/ir/validate.h"

#include "core/ir/cfg.h"

typedef struct validator {
    const sp_func *func;
    sp_error *error;
    sp_arena scratch;
    const sp_block **blocks; // by id: those in the function
    const sp_value **values;
    uint32_t *places; // by value id: rising within a block
    sp_cfg cfg;
} validator;

static bool func_fault(const validator *v, const char *cause) {
    return sp_fail(v->error, v->func->position.file, v->func->position.line, "in @%s: %s",
                   v->func->name, cause);
}

static bool value_fault(const validator *v, const sp_value *value, const char *cause) {
    sp_position at = value->position.line ? value->position : v->func->position;
    bool named = value->name && value->type->lane_count;
    return sp_fail(v->error, at.file, at.line, "invalid %s%s%s in @%s: %s", sp_ops[value->op].name,
                   named ? " %" : "", named ? value->name : "", v->func->name, cause);
}

static bool list_value(validator *v, const sp_value *value, uint32_t place) {
    if (value->op >= SP_OP_COUNT || !value->type)
        return func_fault(v, "a value has no op or no type");
    if (value->id >= v->func->value_limit || v->values[value->id])
        return value_fault(v, value, "its id is out of range or taken");
    v->values[value->id] = value;
    v->places[value->id] = place;
    return true;
}

static bool check_signature(validator *v) {
    for (uint32_t i = 0; i < v->func->params.count; i++) {
        const sp_value *param = v->func->params.at[i];
        if (!list_value(v, param, 0))
            return false;
        if (param->op != SP_OP_PARAM || param->aux != i || param->block)
            return value_fault(v, param, "it is listed as a parameter that it is not");
        const char *fault = sp_attrs_fault(sp_result_attrs(param), param->type);
        if (fault)
            return value_fault(v, param, fault);
    }
    const char *fault = sp_attrs_fault(&v->func->result_attrs, v->func->result);
    return !fault || func_fault(v, fault);
}

static const char *place_fault(const sp_value *value) {
    const sp_block *block = value->block;
    bool is_first = block == block->func->blocks.at[0] && !value->prev;
    if (is_first != (value->op == SP_OP_START))
        return "the entry block must begin with the one `start`";
    if (value->op == SP_OP_PHI && value->prev && value->prev->op != SP_OP_PHI)
        return "phis must come first in their block";
    if (value->op == SP_OP_PHI && value->arg_count != block->preds.count)
        return "it needs an operand for each edge into its block";
    if (value->op == SP_OP_CAUGHT && (!value->prev || value->prev->op != SP_OP_CALL))
        return "it must follow a call";
    if (sp_has_trait(value, SP_ENDS_BLOCK) != !value->next)
        return value->next ? "nothing may follow it in its block" : "its block has no terminator";
    if (!value->next && block->succs.count != sp_succ_count(value->op, value->arg_count))
        return "it has the wrong number of successors";
    return NULL;
}

static bool list_block(validator *v, const sp_block *block) {
    if (block->func != v->func || block->id >= v->func->block_limit || v->blocks[block->id])
        return func_fault(v, "a block is another function's, or its id is out of range or taken");
    if (!block->first)
        return func_fault(v, "a block is empty");
    v->blocks[block->id] = block;
    const sp_value *prev = NULL;
    uint32_t place = 0;
    for (const sp_value *value = block->first; value; prev = value, value = value->next) {
        if (!list_value(v, value, ++place))
            return false;
        if (value->block != block || value->prev != prev || (!value->next && block->last != value))
            return value_fault(v, value, "its block's list is broken");
        const char *fault = place_fault(value);
        if (fault)
            return value_fault(v, value, fault);
    }
    return true;
}

static bool has_block(const validator *v, const sp_block *block) {
    return block && block->id < v->func->block_limit && v->blocks[block->id] == block;
}

static bool has_value(const validator *v, const sp_value *value) {
    return value && value->id < v->func->value_limit && v->values[value->id] == value;
}

typedef struct edge_source {
    uint32_t block;
    const struct edge_source *next;
} edge_source;

// Whether the block's predecessors are the listed ones. `balance` is all zero, and stays so if so.
static bool has_preds(const validator *v, const sp_block *block, const edge_source *sources,
                      uint32_t *balance) {
    uint32_t count = 0;
    for (; sources; sources = sources->next, count++)
        balance[sources->block]++;
    for (uint32_t i = 0; i < block->preds.count; i++)
        if (!has_block(v, block->preds.at[i]) || !balance[block->preds.at[i]->id]--)
            return false;
    return count == block->preds.count;
}

static bool check_edges(validator *v) {
    const edge_source **sources =
        SP_NEW_ARRAY(&v->scratch, const edge_source *, v->func->block_limit);
    SP_EACH_BLOCK(block, v->func) {
        edge_source *edges = SP_NEW_ARRAY(&v->scratch, edge_source, block->succs.count);
        for (uint32_t i = 0; i < block->succs.count; i++) {
            const sp_block *succ = block->succs.at[i];
            if (!has_block(v, succ) || succ == v->func->blocks.at[0])
                return value_fault(v, block->last, "it leads to the entry, or to a removed block");
            edges[i] = (edge_source){block->id, sources[succ->id]};
            sources[succ->id] = &edges[i];
        }
    }
    uint32_t *balance = SP_NEW_ARRAY(&v->scratch, uint32_t, v->func->block_limit);
    SP_EACH_BLOCK(block, v->func) {
        if (!has_preds(v, block, sources[block->id], balance))
            return value_fault(v, block->first, "its block's predecessors do not match the edges");
    }
    return true;
}

static bool is_reached(const validator *v, const sp_block *block) {
    return v->cfg.rank[block->id] != SP_UNREACHED;
}

static bool is_available(const validator *v, const sp_value *user, uint32_t index) {
    const sp_value *operand = user->args[index];
    bool on_edge = user->op == SP_OP_PHI;
    const sp_block *at = on_edge ? user->block->preds.at[index] : user->block;
    if (!operand->block || !is_reached(v, at))
        return true;
    if (operand->block == at)
        return on_edge || v->places[operand->id] < v->places[user->id];
    return is_reached(v, operand->block) && sp_dominates(&v->cfg, operand->block, at);
}

static bool check_value(const validator *v, const sp_value *value) {
    for (uint32_t i = 0; i < value->arg_count; i++) {
        if (!has_value(v, value->args[i]))
            return value_fault(v, value, "an operand is not in the function");
        if (!is_available(v, value, i))
            return value_fault(v, value, "an operand is not defined on every path to it");
    }
    if (sp_has_trait(value, SP_TAKES_MEMORY) ? !has_value(v, value->mem) : value->mem != NULL)
        return value_fault(v, value,
                           sp_has_trait(value, SP_TAKES_MEMORY) ? "it needs a memory state"
                                                                : "it takes no memory state");
    const char *fault = sp_op_fault(value);
    return !fault || value_fault(v, value, fault);
}

static const sp_value *memory_phi(const sp_block *block) {
    for (const sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next)
        if (phi->type->kind == SP_TYPE_MEMORY)
            return phi;
    return NULL;
}

// Follows the live state from the block's entry to its end.
static bool follow_memory(const validator *v, const sp_block *block, const sp_value **state) {
    SP_EACH_VALUE(value, block) {
        bool is_state = value->type->kind == SP_TYPE_MEMORY;
        if (is_state && value->op == SP_OP_PHI && value != *state)
            return value_fault(v, value, "its block already has a phi of memory states");
        const sp_value *taken = is_state && value->op == SP_OP_COPY ? value->args[0] : value->mem;
        if (taken && taken != *state)
            return value_fault(v, value, "it takes a memory state that is not the live one");
        if (sp_makes_memory(value))
            *state = value;
    }
    return true;
}

static bool check_memory(validator *v) {
    const sp_value **first = SP_NEW_ARRAY(&v->scratch, const sp_value *, v->func->block_limit);
    const sp_value **last = SP_NEW_ARRAY(&v->scratch, const sp_value *, v->func->block_limit);
    for (uint32_t i = 0; i < v->cfg.count; i++) {
        const sp_block *block = v->cfg.order[i];
        const sp_value *state = memory_phi(block);
        for (uint32_t p = 0; !state && p < block->preds.count; p++)
            state = last[block->preds.at[p]->id];
        first[block->id] = state;
        if (!follow_memory(v, block, &state))
            return false;
        last[block->id] = state;
    }
    for (uint32_t i = 1; i < v->cfg.count; i++) {
        const sp_block *block = v->cfg.order[i];
        const sp_value *phi = memory_phi(block);
        for (uint32_t p = 0; p < block->preds.count; p++) {
            const sp_value *arriving = last[block->preds.at[p]->id];
            if (arriving && arriving != (phi ? phi->args[p] : first[block->id]))
                return value_fault(v, phi ? phi : block->first,
                                   "its block does not take the memory state of each edge");
        }
    }
    return true;
}

static bool check_func(validator *v) {
    if (!v->func->blocks.count)
        return func_fault(v, "there is no block");
    if (!check_signature(v))
        return false;
    SP_EACH_BLOCK(block, v->func) {
        if (!list_block(v, block))
            return false;
    }
    if (!check_edges(v))
        return false;
    v->cfg = sp_cfg_of(&v->scratch, v->func);
    SP_EACH_BLOCK(block, v->func) {
        SP_EACH_VALUE(value, block) {
            if (!check_value(v, value))
                return false;
        }
    }
    return check_memory(v);
}

bool sp_validate(const sp_func *func, sp_error *error) {
    validator v = {.func = func, .error = error};
    v.blocks = SP_NEW_ARRAY(&v.scratch, const sp_block *, func->block_limit);
    v.values = SP_NEW_ARRAY(&v.scratch, const sp_value *, func->value_limit);
    v.places = SP_NEW_ARRAY(&v.scratch, uint32_t, func->value_limit);
    bool valid = check_func(&v);
    sp_arena_free(&v.scratch);
    return valid;
}
