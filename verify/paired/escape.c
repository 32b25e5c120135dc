// From where on others can hold a pointer to one of the function's own objects.
//
// Whatever a shared step gets is the same on both sides, so it can have such a pointer only if both
// sides have let one out.
#include "verify/paired/product.h"

typedef struct use {
    const sp_value *user;
    uint32_t operand;
    const struct use *next;
} use;

struct users {
    const use **of; // by value id
    uint32_t *visit, visits;
};

struct escape {
    uint32_t *from[2]; // for reading and for writing, by block: a position in it, or NO_STEP
    bool shows_address;
};

static struct users *users_of(product *p, side s) {
    if (p->users[s])
        return p->users[s];
    struct users *users = p->users[s] = SP_NEW(p->arena, struct users);
    users->of = SP_NEW_ARRAY(p->arena, const use *, p->a->func[s]->value_limit);
    users->visit = SP_NEW_ARRAY(p->arena, uint32_t, p->a->func[s]->value_limit);
    for (uint32_t rank = 0; rank < p->a->cfg.count; rank++) {
        SP_EACH_VALUE(user, p->a->blocks[rank].of[s]) {
            for (uint32_t i = 0; i < user->arg_count; i++) {
                const use **first = &users->of[user->args[i]->id];
                if (user->args[i]->type->kind == SP_TYPE_PTR)
                    *first = sp_memdup(p->arena, &(use){user, i, *first}, sizeof(use));
            }
        }
    }
    return users;
}

uint32_t sp_pair_capture_flags(const sp_value *call, uint32_t operand_index) {
    uint32_t flags = sp_arg_attrs(call, operand_index)->flags;
    uint32_t belied = SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS;
    return flags & SP_ATTR_RETURNED ? flags & ~belied : flags;
}

uint8_t sp_pair_kept_by(const sp_value *call, uint32_t operand_index) {
    uint32_t flags = sp_pair_capture_flags(call, operand_index);
    const sp_effects *effects = sp_call_effects(call);
    if (!operand_index || (flags & SP_ATTR_BYVAL) ||
        (effects->heap == SP_HEAP_FREE && effects->freed_arg == operand_index))
        return 0;
    // Only a result that is a pointer is followed.
    if (!(flags & SP_ATTR_RETURNS_NO_ACCESS) && call->type->kind != SP_TYPE_VOID &&
        call->type->kind != SP_TYPE_PTR)
        return READS | WRITES;
    uint32_t has_no_way = SP_FN_NO_WRITE | SP_FN_NOUNWIND;
    if ((flags & SP_ATTR_KEEPS_NO_ACCESS) || (effects->flags & has_no_way) == has_no_way)
        return 0;
    return flags & SP_ATTR_KEEPS_NO_WRITE ? READS : READS | WRITES;
}

typedef struct effect {
    uint8_t lets_out;
    bool derives, shows_address;
} effect;

static effect effect_of_call(const sp_value *call, uint32_t operand_index) {
    uint32_t flags = sp_pair_capture_flags(call, operand_index);
    uint32_t hidden = SP_ATTR_KEEPS_NO_ADDRESS |
                      (call->type->kind == SP_TYPE_VOID ? 0 : SP_ATTR_RETURNS_NO_ADDRESS);
    return (effect){sp_pair_kept_by(call, operand_index),
                    call->type->kind == SP_TYPE_PTR && !(flags & SP_ATTR_RETURNS_NO_ACCESS),
                    !(flags & SP_ATTR_BYVAL) && (flags & hidden) != hidden};
}

static effect effect_of(const use *u) {
    const sp_value *user = u->user;
    effect worst = {READS | WRITES, false, true};
    if (user->op == SP_OP_CALL)
        return effect_of_call(user, u->operand);
    if (user->unmodelled && sp_is_pure(user))
        return worst;
    switch (user->op) {
    case SP_OP_COPY:
    case SP_OP_PHI:
    case SP_OP_SELECT:
    case SP_OP_PTRADD:
    case SP_OP_NILCHECK:
        return user->type->kind == SP_TYPE_PTR && !user->unmodelled ? (effect){.derives = true}
                                                                    : worst;
    case SP_OP_CMP:
        return (effect){.shows_address = true};
    case SP_OP_STORE:
    case SP_OP_MASKED_STORE:
    case SP_OP_MASKED_LOAD:
    case SP_OP_RMW:
    case SP_OP_CMPXCHG:
        return u->operand || (user->flags & SP_VOLATILE) ? worst : (effect){0};
    case SP_OP_LOAD:
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
    case SP_OP_VARDEF:
    case SP_OP_KEEPALIVE:
        return user->flags & SP_VOLATILE ? worst : (effect){0};
    default:
        return worst;
    }
}

static uint32_t *never(product *p) {
    uint32_t *from = SP_NEW_ARRAY(p->arena, uint32_t, p->a->cfg.count);
    for (uint32_t rank = 0; rank < p->a->cfg.count; rank++)
        from[rank] = NO_STEP;
    return from;
}

static void let_out(product *p, uint32_t *from, uint32_t rank, uint32_t position) {
    SP_VEC(uint32_t) pending = {0};
    if (from[rank] == NO_STEP)
        SP_PUSH(p->arena, pending, rank);
    from[rank] = position < from[rank] ? position : from[rank];
    while (pending.count) {
        const block *b = &p->a->blocks[pending.at[--pending.count]];
        for (uint32_t i = 0; i < b->succs.count; i++) {
            uint32_t succ = b->succs.at[i].to;
            if (from[succ] == NO_STEP)
                SP_PUSH(p->arena, pending, succ);
            from[succ] = p->a->blocks[succ].first;
        }
    }
}

static void note_use(product *p, side s, struct escape *escape, const sp_value *user, effect e) {
    uint32_t position = p->position[s][user->id], rank = p->steps.at[position].block;
    position += p->steps.at[position].op[s] == user;
    escape->shows_address |= e.shows_address;
    for (int level = 0; level < 2; level++) {
        if (!(e.lets_out & (level ? WRITES : READS)))
            continue;
        if (!escape->from[level])
            escape->from[level] = never(p);
        let_out(p, escape->from[level], rank, position);
    }
}

static const struct escape *escape_of(product *p, node *root, side s) {
    if (root->escape[s])
        return root->escape[s];
    struct escape *escape = root->escape[s] = SP_NEW(p->arena, struct escape);
    struct users *users = users_of(p, s);
    SP_VEC(const sp_value *) pending = {0};
    users->visits++;
    if (root->of[s])
        SP_PUSH(p->arena, pending, root->of[s]);
    while (pending.count) {
        for (const use *u = users->of[pending.at[--pending.count]->id]; u; u = u->next) {
            effect e = effect_of(u);
            note_use(p, s, escape, u->user, e);
            if (e.derives && users->visit[u->user->id] != users->visits) {
                users->visit[u->user->id] = users->visits;
                SP_PUSH(p->arena, pending, u->user);
            }
        }
    }
    return escape;
}

bool sp_pair_escaped(product *p, node *root, const step *user, uint32_t position, uint8_t how) {
    EACH_SIDE(s) {
        const uint32_t *from = user->op[s] ? escape_of(p, root, s)->from[how == WRITES] : NULL;
        if (user->op[s] && (!from || from[user->block] > position))
            return false;
    }
    return true;
}

bool sp_pair_escapes(product *p, node *root) {
    return escape_of(p, root, BEFORE)->from[0] || escape_of(p, root, AFTER)->from[0];
}

bool sp_pair_is_private(product *p, node *pointer) {
    const node_list *roots = sp_pair_roots(p, pointer);
    for (uint32_t i = 0; i < roots->count; i++)
        if (sp_pair_root_kind(roots->at[i]) != ROOT_OWN || sp_pair_escapes(p, roots->at[i]))
            return false;
    return true;
}

bool sp_pair_shows_address(product *p, node *root, side s) {
    return escape_of(p, root, s)->shows_address;
}
