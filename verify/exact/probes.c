// The places at which two memories are compared. One address that the solver picks would do, and
// is tried first, as the two bytes are often one term. But to relate that address to several
// pointers the solver must reason about sums. So each byte that a short change writes is compared
// on its own, and the free address is left with the bytes that none of them touches.
#include "verify/exact/encoder.h"

enum { LARGEST_LISTED_OBJECT = 64, MOST_LISTED_BYTES = 600 };

typedef struct probed {
    sp_x_place place;
    sp_term premise;
} probed;

typedef SP_VEC(probed) probe_list;

typedef struct lister {
    sp_encoder *x;
    probe_list *probes;
    sp_arena scratch;
    sp_map seen; // changes and places
    sp_term touched;
} lister;

sp_x_place sp_x_probe(sp_encoder *x, uint32_t part) {
    sp_terms *t = x->t;
    if (part)
        return sp_x_at(x->objects.at[part - 1].number,
                       sp_t_add(t, x->objects.at[part - 1].base, x->probe.address));
    sp_term low = sp_t_extract(t, x->probe.object, 0, SP_OBJECT_BITS - 1);
    return sp_x_at(sp_t_zext(t, low, SP_OBJECT_BITS), x->probe.address);
}

static bool first_time(lister *l, const void *a, const void *b) {
    const void *key[] = {a, b};
    void **slot = sp_map_slot(&l->scratch, &l->seen, key, sizeof key);
    bool first = !*slot;
    *slot = l;
    return first;
}

static void list_change(lister *l, sp_x_memory change, sp_x_place probe) {
    sp_encoder *x = l->x;
    sp_term covers = sp_x_covers(x, change->to, change->length, probe);
    if (sp_t_is_false(covers))
        return;
    l->touched = sp_t_or(x->t, l->touched, covers);
    // A made object's part stands for that object alone, which keeps its tests simple.
    sp_term object = sp_t_is_const(probe.object) ? probe.object : change->to.object;
    for (uint64_t i = 0; i < change->length->value; i++) {
        sp_x_place place = sp_x_at(object, sp_x_further(x, change->to, i).address);
        if (first_time(l, place.object, place.address))
            SP_PUSH(&x->t->arena, *l->probes, (probed){place, sp_x_true(x)});
    }
}

static void list_changes(lister *l, sp_x_memory memory, sp_x_place probe) {
    for (; memory && first_time(l, memory, NULL); memory = memory->older) {
        if (memory->kind == SP_X_JOIN)
            list_changes(l, memory->source, probe);
        else if (sp_x_is_short(memory))
            list_change(l, memory, probe);
    }
}

static probe_list split_probe(sp_encoder *x, const sp_x_byte_rule *rule, uint32_t part) {
    probe_list probes = {0};
    sp_x_place probe = sp_x_probe(x, part);
    const sp_x_object *object = part ? &x->objects.at[part - 1] : NULL;
    sp_term size = object ? object->size[rule->side] : NULL;
    bool splits = !x->options->arrays;
    if (splits && size && sp_t_is_const(size) && size->value <= LARGEST_LISTED_OBJECT) {
        for (uint64_t i = 0; i < size->value; i++)
            SP_PUSH(
                &x->t->arena, probes,
                (probed){sp_x_further(x, sp_x_at(object->number, object->base), i), sp_x_true(x)});
        return probes;
    }
    lister l = {.x = x, .probes = &probes, .touched = sp_x_false(x)};
    // A call may find a stack object's bytes at another place in after.
    if (splits && sp_t_is_false(sp_x_is_on_stack(x, probe.object))) {
        list_changes(&l, rule->before, probe);
        list_changes(&l, rule->after, probe);
        probe.untouched = probes.count <= MOST_LISTED_BYTES;
    }
    sp_arena_free(&l.scratch);
    if (!probe.untouched)
        probes.count = 0;
    SP_PUSH(&x->t->arena, probes,
            (probed){probe, probe.untouched ? sp_t_not(x->t, l.touched) : sp_x_true(x)});
    return probes;
}

void sp_x_oblige_bytes(sp_encoder *x, sp_x_obligations *list, const sp_x_byte_rule *rule,
                       uint32_t part) {
    if (sp_t_is_false(rule->broken(rule->context, sp_x_probe(x, part))))
        return;
    probe_list probes = split_probe(x, rule, part);
    for (uint32_t i = 0; i < probes.count && !sp_x_exhausted(x); i++) {
        sp_x_place place = probes.at[i].place;
        sp_term broken = rule->broken(rule->context, place);
        if (sp_t_is_false(broken))
            continue;
        sp_term exists =
            SP_T_ALL(x->t, probes.at[i].premise, sp_x_alive(x, rule->before, place.object),
                     sp_x_inside(&x->sides[rule->side], place, sp_x_word(x, 1)));
        sp_x_oblige(x, list, (sp_x_obligation){rule->what, rule->op, broken, exists, false});
    }
}
