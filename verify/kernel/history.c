// A state's history: its registers, facts and permits. Each entry is also listed under what it is
// about, and counts for the states whose history it is in.
#include "verify/kernel/kernel.h"

static uint32_t depth_of(const link *list) {
    return list ? list->depth : 0;
}

// The skips make a skew-binary ladder, so any tail is found in logarithmic time.
const link *sp_k_link(link *added, const link *older) {
    const link *skip = older ? older->skip : NULL;
    bool even = skip && older->depth - skip->depth == skip->depth - depth_of(skip->skip);
    *added = (link){older, even ? skip->skip : older, depth_of(older) + 1};
    return added;
}

static const link *tail_at(const link *list, uint32_t depth) {
    while (depth_of(list) > depth)
        list = depth_of(list->skip) >= depth ? list->skip : list->older;
    return list;
}

bool sp_k_descends(const void *list, const void *tail) {
    return tail_at(list, depth_of(tail)) == tail;
}

const void *sp_k_common(const void *a, const void *b) {
    const link *x = tail_at(a, depth_of(b)), *y = tail_at(b, depth_of(a));
    while (x != y) {
        bool far = x->skip != y->skip;
        x = far ? x->skip : x->older;
        y = far ? y->skip : y->older;
    }
    return x;
}

entry *sp_k_add(kernel *k, state *at, slot *about, entry added) {
    entry *made = sp_memdup(k->c.arena, &added, sizeof added);
    sp_k_link(&made->link, (const link *)at->history);
    made->slot = about;
    made->namesake = about->newest;
    if (!about->newest || made->link.depth < about->shallowest)
        about->shallowest = made->link.depth;
    at->history = about->newest = made;
    return made;
}

const entry *sp_k_find(const state *at, const entry *first) {
    if (first && first->slot->shallowest > depth_of((const link *)at->history))
        return NULL;
    while (first && !sp_k_descends(at->history, first))
        first = first->namesake;
    return first;
}

// Each of a thousand branches may have an entry of its own. To miss a fact or a permit is safe.
const entry *sp_k_find_recent(const state *at, const entry *first) {
    enum { LATEST = 64 };
    for (uint32_t i = 0; first && i < LATEST; i++, first = first->namesake)
        if (sp_k_descends(at->history, first))
            return first;
    return NULL;
}

slot *sp_k_slot(kernel *k, sp_term about) {
    while (k->about.count <= about->id)
        SP_PUSH(k->c.arena, k->about, NULL);
    slot **found = &k->about.at[about->id];
    return *found ? *found : (*found = SP_NEW(k->c.arena, slot));
}

slot *sp_k_register(kernel *k, side which, const sp_value *op) {
    slot *it = &k->registers[which][op->id];
    it->op = op;
    it->type = op->type;
    it->side = which;
    return it;
}

value sp_k_bound(const state *at, const slot *in) {
    const entry *found = sp_k_find(at, in->newest);
    return found ? found->value : NULL;
}

value sp_k_value(kernel *k, const state *at, side which, const sp_value *op) {
    return sp_e_is_fixed(op) ? sp_e_fixed(&k->c, &k->frames[which], op)
                             : sp_k_bound(at, sp_k_register(k, which, op));
}

void sp_k_bind(kernel *k, state *at, slot *in, value to) {
    for (uint32_t i = 0; to && i < in->type->lane_count; i++) {
        const origins **known = to[i].object ? &sp_k_note(k, to[i].object)->origins : NULL;
        if (known)
            *known = sp_origins_or(&k->c.sets, *known ? *known : k->c.none, to[i].origins);
    }
    sp_k_add(k, at, in, (entry){.kind = BINDING, .value = to});
}

bool sp_k_fail(kernel *k, const sp_value *where, const char *why) {
    k->why = why;
    k->where = where;
    k->endless = false;
    return false;
}
