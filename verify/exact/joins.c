// Each use of an uninitialised input picks anew. That can only show where two picks meet in one
// value, so this follows the inputs forwards, as sets, and looks for an op that gets one twice.
#include "core/ir/cfg.h"
#include "verify/exact/encoder.h"

// A bit for each parameter, and one for all of memory and of what callees give.
typedef uint64_t inputs;
enum { MEMORY = 1, PARAMETER_BITS = 63 };

typedef struct flow {
    inputs *of; // by value id
    inputs stored;
    bool grew, joins;
} flow;

static void add(flow *f, inputs *set, inputs more) {
    f->grew |= (more & ~*set) != 0;
    *set |= more;
}

static void follow(flow *f, const sp_value *op) {
    if (op->op == SP_OP_FREEZE || op->op == SP_OP_LOCAL)
        return;
    inputs all = 0, twice = 0;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        inputs own = f->of[op->args[i]->id];
        // A select gives only one of its arms.
        twice |= own & (op->op == SP_OP_SELECT && i == 2 ? f->of[op->args[0]->id] : all);
        all |= own;
    }
    if (!sp_has_trait(op, SP_TAKES_MEMORY)) {
        f->joins |= twice && op->op != SP_OP_PHI;
        add(f, &f->of[op->id], all);
        return;
    }
    // An address that is uninitialised is undefined.
    for (uint32_t i = 1; i < op->arg_count; i++)
        add(f, &f->stored, f->of[op->args[i]->id]);
    f->joins |= (op->op == SP_OP_FILL && f->of[op->args[1]->id]) ||
                (op->op == SP_OP_RMW && f->of[op->args[1]->id]);
    if (op->type->lane_count && !(sp_result_attrs(op)->flags & SP_ATTR_NOUNDEF))
        add(f, &f->of[op->id], f->stored);
}

bool sp_x_uses_inputs_once(const sp_func *func) {
    sp_arena arena = {0};
    sp_cfg cfg = sp_cfg_of(&arena, func);
    flow f = {SP_NEW_ARRAY(&arena, inputs, func->value_limit), MEMORY, .grew = true};
    for (uint32_t i = 0; i < func->params.count; i++)
        if (!(sp_result_attrs(func->params.at[i])->flags & SP_ATTR_NOUNDEF))
            f.of[func->params.at[i]->id] = (inputs)2 << i % PARAMETER_BITS;
    while (f.grew && !f.joins) {
        f.grew = false;
        for (uint32_t rank = 0; rank < cfg.count; rank++)
            SP_EACH_VALUE(op, cfg.order[rank])
                follow(&f, op);
    }
    sp_arena_free(&arena);
    return !f.joins;
}
