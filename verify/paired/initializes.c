// The first write to bytes that a parameter `initializes` must be a plain one. So a volatile or
// atomic write that may be based on it needs each plain write that before makes there.
#include "verify/paired/product.h"

static bool may_be_based_on(product *p, const access *write, const sp_value *param) {
    const node_list *roots = sp_pair_roots(p, write->span.base);
    bool may_come_back = !(sp_result_attrs(param)->flags & SP_ATTR_KEEPS_NO_ACCESS);
    for (uint32_t i = 0; i < roots->count; i++)
        if (roots->at[i]->of[AFTER] == param ||
            (may_come_back && sp_pair_root_kind(roots->at[i]) == ROOT_FOREIGN))
            return true;
    return false;
}

static bool keeps_plain_writes(product *p, const access *write, const sp_value *param) {
    if (!may_be_based_on(p, write, param))
        return true;
    for (uint32_t i = 0; i < p->changes.count; i++)
        if (may_be_based_on(p, p->changes.at[i], param))
            return sp_pair_fail(p, write->op,
                                "may come first to bytes that it must not initialize");
    return true;
}

static bool keeps_promise(product *p, const sp_value *param) {
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        EACH_ACCESS(each, at, AFTER) {
            bool is_plain = !each->op->ordering && !(each->op->flags & SP_VOLATILE);
            if (!is_plain && sp_has_trait(each->op, SP_MAKES_MEMORY) && (each->how & WRITES) &&
                !keeps_plain_writes(p, each, param))
                return false;
        }
    }
    return true;
}

bool sp_pair_initializes_holds(product *p) {
    const sp_func *after = p->a->func[AFTER];
    for (uint32_t i = 0; i < after->params.count; i++)
        if (sp_result_attrs(after->params.at[i])->initializes_count &&
            !keeps_promise(p, after->params.at[i]))
            return false;
    return true;
}
