// Walks each block forwards, holding back groups of writes, one group to a base. A group is closed
// by the first op that does not avoid it. See core/rules/merge.rules.
#include "core/passes/stores/merge.h"

#include <stdlib.h>

enum { MAX_GROUPS = 4, MAX_MEMBERS = 256 };

typedef struct group {
    sp_place_facts extent;
    SP_VEC(sp_held) members;
} group;

typedef struct search {
    sp_run *run;
    const sp_objects *objects;
    const sp_merger *merger;
    group groups[MAX_GROUPS];
    uint32_t next_evicted;
} search;

static int by_offset(const void *left, const void *right) {
    const sp_held *a = *(sp_held *const *)left, *b = *(sp_held *const *)right;
    if (a->piece.at.offset == b->piece.at.offset)
        return a->order < b->order ? -1 : 1;
    return (int64_t)a->piece.at.offset < (int64_t)b->piece.at.offset ? -1 : 1;
}

// The longest run from the first member that no write outside it overlaps.
static sp_write_run longest_run(const search *s, sp_held *const *members, uint32_t count) {
    sp_write_run best = {.members = members, .count = 1};
    sp_piece_facts piece = members[0]->piece;
    const sp_held *last = members[0];
    for (uint32_t i = 1; i < count && members[0]->stands_alone; i++) {
        if (!s->merger->join(&s->run->rules, &piece, &members[i]->piece))
            break;
        last = members[i]->order > last->order ? members[i] : last;
        bool fits = !s->merger->whole_words || !(piece.at.size & (piece.at.size - 1));
        if (fits && (i + 1 == count || members[i + 1]->stands_alone))
            best = (sp_write_run){members, i + 1, last->write, piece};
    }
    return best;
}

static void close_group(search *s, group *g) {
    sp_held *sorted[MAX_MEMBERS];
    uint32_t count = g->members.count;
    g->members.count = 0;
    if (count < 2)
        return;
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = &g->members.at[i];
        s->merger->describe(s->objects, sorted[i]->write, &sorted[i]->piece);
    }
    qsort((void *)sorted, count, sizeof *sorted, by_offset);
    const sp_place_facts *furthest = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const sp_place_facts *at = &sorted[i]->piece.at;
        sorted[i]->stands_alone = !furthest || SP_ASK(&s->run->rules, lies_after, at, furthest);
        if (!furthest || SP_ASK(&s->run->rules, ends_later, at, furthest))
            furthest = at;
    }
    for (uint32_t i = 0; i < count && !s->run->stopped;) {
        sp_write_run found = longest_run(s, sorted + i, count - i);
        if (found.count > 1)
            s->merger->merge(s->run, s->objects, &found);
        i += found.count;
    }
}

static void hold(search *s, group *g, sp_value *write, const sp_place_facts *at) {
    for (uint32_t i = 0; !g && i < MAX_GROUPS; i++)
        g = s->groups[i].members.count ? NULL : &s->groups[i];
    if (!g || g->members.count == MAX_MEMBERS) {
        g = g ? g : &s->groups[s->next_evicted++ % MAX_GROUPS];
        close_group(s, g);
    }
    uint32_t order = g->members.count;
    if (order)
        SP_ASK_RECORD(&g->extent, &s->run->rules, enclosing, &g->extent, at);
    else
        g->extent = *at;
    SP_PUSH(&s->run->arena, g->members, (sp_held){.write = write, .order = order, .piece.at = *at});
}

static void visit(search *s, sp_value *value) {
    sp_op_facts op = sp_describe(s->objects, value);
    bool sinks = (value->op == SP_OP_STORE || value->op == SP_OP_FILL) &&
                 SP_ASK(&s->run->rules, can_sink, &op);
    group *own = NULL;
    for (group *g = s->groups; g < s->groups + MAX_GROUPS; g++) {
        if (!g->members.count)
            continue;
        if (sinks && g->extent.base.id == op.to.base.id)
            own = g;
        else if (!SP_ASK(&s->run->rules, avoids, &op, &g->extent))
            close_group(s, g);
    }
    if (sinks)
        hold(s, own, value, &op.to);
}

void sp_merge_writes(sp_run *run, const sp_objects *objects, const sp_merger *merger) {
    search s = {.run = run, .objects = objects, .merger = merger};
    for (uint32_t i = 0; i < objects->cfg.count; i++) {
        SP_EACH_VALUE(value, objects->cfg.order[i]) {
            if (!sp_is_inert(objects, value) && !run->stopped)
                visit(&s, value);
        }
        for (uint32_t g = 0; g < MAX_GROUPS; g++)
            close_group(&s, &s.groups[g]);
    }
}

void sp_replace_run(sp_run *run, const sp_write_run *writes, sp_op op, sp_value *value,
                    sp_value *length) {
    sp_value *args[3] = {writes->members[0]->write->args[0], value, length};
    for (uint32_t i = 0; i < writes->count; i++) {
        sp_value *write = writes->members[i]->write;
        if (write == writes->last)
            sp_touch(run, write);
        else
            sp_remove_effect(run, write);
    }
    sp_become_write(writes->last, op, args, writes->piece.at.align);
}
