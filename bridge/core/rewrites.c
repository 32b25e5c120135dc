// Edge coverage sees that a rule fired. A situation adds what it fired on, so that an engine keeps
// the first program in which, say, a fill of a local is trimmed ahead of a call.
#include "bridge/core/rewrites.h"

enum { MANY_VALUES = 4 };

typedef struct walk {
    sp_func *before;
    sp_rewrite_visitor *visit;
    void *context;
} walk;

static bool show_pair(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    walk *w = context;
    bool go_on = w->visit(w->context, w->before, func, rewrite);
    sp_func_free(w->before);
    w->before = sp_func_clone(func);
    return go_on;
}

bool sp_each_rewrite(const sp_pipeline *pipeline, const sp_func *func, sp_rewrite_visitor *visit,
                     void *context, sp_error *error) {
    walk w = {sp_func_clone(func), visit, context};
    sp_func *copy = sp_func_clone(func);
    bool valid = sp_pipeline_run(pipeline, copy,
                                 &(sp_observer){.rewrote = show_pair, .context = &w}, NULL, error);
    sp_func_free(copy);
    sp_func_free(w.before);
    return valid;
}

static const sp_value *value_with_id(const sp_func *func, uint32_t id) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->id == id)
                return value;
    return NULL;
}

// 0 for a variable size, and then one class for each power of sixteen.
static uint64_t size_class(const sp_value *access) {
    uint64_t size = access->op == SP_OP_STORE ? access->args[1]->type->size : access->type->size;
    if (access->op == SP_OP_FILL || access->op == SP_OP_MEMCPY || access->op == SP_OP_MEMMOVE)
        size = access->args[2]->op == SP_OP_CONST ? (uint64_t)sp_const_bits(access->args[2]) : 0;
    uint64_t class = 0;
    for (; size; size >>= 4)
        class += 1;
    return class;
}

static uint64_t object_kind(const sp_value *pointer) {
    while (pointer->op == SP_OP_PTRADD)
        pointer = pointer->args[0];
    bool named =
        pointer->op == SP_OP_PARAM || pointer->op == SP_OP_LOCAL || pointer->op == SP_OP_GLOBAL;
    return named ? pointer->op : SP_OP_COUNT;
}

static uint64_t next_memory_op(const sp_value *value) {
    do
        value = value->next;
    while (value && !value->mem);
    return value ? value->op : SP_OP_COUNT;
}

uint64_t sp_situation(const sp_func *original, const sp_rewrite *rewrite) {
    uint64_t hash = sp_hash_mix(0, sp_rule_slot(rewrite));
    const sp_value *value =
        rewrite->value_count ? value_with_id(original, rewrite->values[0]) : NULL;
    if (!value || !value->mem || !value->arg_count)
        return hash;
    hash = sp_hash_mix(hash, value->op);
    hash = sp_hash_mix(hash, size_class(value));
    hash = sp_hash_mix(hash, object_kind(value->args[0]));
    hash = sp_hash_mix(hash, next_memory_op(value));
    hash = sp_hash_mix(hash, rewrite->value_count >= MANY_VALUES);
    return sp_hash_mix(hash, original->module->big_endian);
}
