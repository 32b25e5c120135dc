// What callees, other threads and the caller can reach.
#include "verify/paired/product.h"

enum { ERRNO_BYTES = 4 };

static bool callee_reaches(product *p, uint32_t index, const span *piece, node *root, uint8_t how) {
    const step *at = &p->steps.at[index];
    const sp_value *call = op_of(at);
    uint32_t flags = sp_call_effects(call)->flags;
    bool other = !(flags & (how == READS ? SP_FN_NO_READ_OTHER : SP_FN_NO_WRITE_OTHER));
    if (sp_pair_root_kind(root) == ROOT_OWN)
        return other && !((call->flags & SP_TAIL) && root->op->op == SP_OP_LOCAL) &&
               sp_pair_escaped(p, root, at, index, how);
    return other || (!(flags & (how == READS ? SP_FN_NO_READ_ERRNO : SP_FN_NO_WRITE_ERRNO)) &&
                     piece->whole <= ERRNO_BYTES);
}

static bool thread_reaches(product *p, uint32_t index, node *root, uint8_t how) {
    const sp_value *op = op_of(&p->steps.at[index]);
    bool own = sp_pair_root_kind(root) == ROOT_OWN;
    bool synchronises =
        op->ordering > SP_MONOTONIC && op->ordering != (how == READS ? SP_ACQUIRE : SP_RELEASE);
    if (how == WRITES)
        synchronises |= op->op == SP_OP_CMPXCHG && op->aux > SP_MONOTONIC;
    else // an earlier release also shows an object that gets out only now
        synchronises |= op->op == SP_OP_FENCE || (own && op->op != SP_OP_LOAD);
    return synchronises && (!own || sp_pair_escaped(p, root, &p->steps.at[index], index + 1, how));
}

static bool others_touch(product *p, uint32_t index, const span *piece, uint8_t how) {
    const step *at = &p->steps.at[index];
    const sp_value *op = op_of(at);
    const node_list *roots = sp_pair_roots(p, piece->base);
    bool reached = false;
    for (uint32_t i = 0; i < roots->count && !reached; i++)
        if (!(how == WRITES || piece->written) || !sp_pair_is_immutable(roots->at[i]))
            reached = op->op == SP_OP_CALL ? callee_reaches(p, index, piece, roots->at[i], how)
                                           : thread_reaches(p, index, roots->at[i], how);
    return reached && !(op->op == SP_OP_CALL && at->op[BEFORE] &&
                        sp_pair_tags_apart(p, piece, index, op->tags, how));
}

bool sp_pair_others_touch(product *p, uint32_t index, side s, const span *piece, uint8_t how) {
    const sp_value *op = p->steps.at[index].op[s];
    if (!op || (op->op != SP_OP_CALL && op->op != SP_OP_FENCE && op->ordering <= SP_UNORDERED))
        return false;
    return ((how & READS) && others_touch(p, index, piece, READS)) ||
           ((how & WRITES) && others_touch(p, index, piece, WRITES));
}

bool sp_pair_touches(product *p, uint32_t index, side s, const span *piece, uint8_t how) {
    EACH_ACCESS(each, &p->steps.at[index], s)
        if (((how & READS) && sp_pair_overlap(p, piece, each, READS).kind != APART) ||
            ((how & WRITES) && sp_pair_overlap(p, piece, each, WRITES).kind != APART))
            return true;
    return sp_pair_others_touch(p, index, s, piece, how);
}

static bool unwinds_out(const product *p, const sp_value *op) {
    if (p->a->func[BEFORE]->effects.flags & SP_FN_NOUNWIND)
        return false;
    return op->op == SP_OP_UNWIND || (op->op == SP_OP_CALL && sp_may_unwind_out(op));
}

bool sp_pair_caller_sees(product *p, uint32_t index, const span *piece) {
    const step *at = &p->steps.at[index];
    const sp_value *op = op_of(at);
    uint32_t hides = op->op == SP_OP_RETURN ? SP_ATTR_DEAD_ON_RETURN
                     : unwinds_out(p, op)   ? SP_ATTR_DEAD_ON_UNWIND
                                            : 0;
    if (!hides && op->op != SP_OP_PANIC && op->op != SP_OP_NILCHECK)
        return false;
    const node_list *roots = sp_pair_roots(p, piece->base);
    for (uint32_t i = 0; i < roots->count; i++) {
        node *root = roots->at[i];
        bool hidden = root->op->op == SP_OP_PARAM
                          ? sp_result_attrs(root->op)->flags & hides
                          : sp_pair_root_kind(root) == ROOT_OWN &&
                                !sp_pair_escaped(p, root, at, index + 1, READS);
        if (!hidden && !is_on_stack(root))
            return true;
    }
    return false;
}
