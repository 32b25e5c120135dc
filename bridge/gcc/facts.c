// What earlier passes have noted of SSA names: their ranges, and bits that are known. A value that
// belies them is poison, since GCC gives an uninitialised value whatever range suits it.
#include "bridge/gcc/importer.h"

static sp_value *in_range(importer *im, sp_value *value, const node *low) {
    sp_u128 first = sp_gcc_bits(low), last = low->next ? sp_gcc_bits(low->next) : first;
    if (value->type->kind == SP_TYPE_PTR)
        return sp_gcc_compare(im, SP_NE, value, sp_gcc_constant(im, value->type, 0));
    if (first)
        value = EMIT(im, SP_OP_SUB, value->type, value, sp_gcc_constant(im, value->type, first));
    return sp_gcc_compare(im, SP_ULE, value, sp_gcc_constant(im, value->type, last - first));
}

// An unknown predicate, so after may keep such a fact but not add it. To compute a pointer's
// alignment would let its object escape.
static sp_value *unknown_fact(importer *im, sp_value *value, const node *fact) {
    const char *name =
        sp_format(im->arena, "%s %s %s", fact->word, NTH(fact, 0)->word, NTH(fact, 1)->word);
    return sp_gcc_opaque(im, name, sp_int_type(im->module, 1), &(typed){value, 'u', NULL}, 1);
}

// NULL where it is not stated here. To refute, a pointer's alignment counts where that is used.
static sp_value *holds(importer *im, sp_value *value, const node *fact) {
    const sp_type *of = value->type;
    sp_value *any = NULL;
    if (sp_gcc_is(fact, "other") || (sp_gcc_is(fact, "bits") && of->kind != SP_TYPE_INT))
        return im->reading.to_refute ? NULL : unknown_fact(im, value, fact);
    if (sp_gcc_is(fact, "bits")) {
        sp_value *mask = sp_gcc_constant(im, of, sp_gcc_bits(NTH(fact, 0)));
        sp_value *masked = EMIT(im, SP_OP_AND, of, value, mask);
        return sp_gcc_compare(im, SP_EQ, masked,
                              sp_gcc_constant(im, of, sp_gcc_bits(NTH(fact, 1))));
    }
    for (const node *low = fact->first; sp_gcc_is(fact, "range") && low && low->next;
         low = low->next->next) {
        sp_value *inside = in_range(im, value, low);
        any = any ? EMIT(im, SP_OP_OR, inside->type, any, inside) : inside;
    }
    return any;
}

sp_value *sp_gcc_with_facts(importer *im, typed defined) {
    sp_value *value = defined.value, *all = NULL;
    if (!defined.facts || im->frame->caller)
        return value;
    im->made->has_facts = true;
    if (!im->reading.facts && !(im->reading.to_refute && im->is_before))
        return value;
    if (im->reading.to_refute && sp_gcc_find(defined.facts, "other"))
        return sp_gcc_opaque(im, "in its range", value->type, &defined, 1);
    SP_GCC_EACH(fact, defined.facts) {
        sp_value *one = holds(im, value, fact);
        all = !one ? all : all ? EMIT(im, SP_OP_AND, one->type, all, one) : one;
    }
    if (!all)
        return value;
    sp_value *poison = sp_gcc_emit(im, SP_OP_POISON, value->type, 0, NULL);
    sp_value *bound = EMIT(im, SP_OP_SELECT, value->type, all, value, poison);
    bound->name = value->name ? sp_format(im->arena, "%s.bound", value->name) : NULL;
    return bound;
}

typedef struct definition {
    const node *facts, *block;
} definition;

// Lists before's definitions. Of after's, it gives the first whose facts are not listed.
static const char *survey(sp_arena *arena, sp_map *all, bool is_after, const node *list,
                          const node *label) {
    SP_GCC_EACH(it, list->first) {
        const char *name = NTH(it, 0)->word, *found = NULL;
        const node *facts = sp_gcc_is(it, "def") ? NTH(it, 1)->next : NULL;
        if (!facts) {
            found = it->first ? survey(arena, all, is_after, it,
                                       sp_gcc_is(it, "block") ? it->first : label)
                              : NULL;
        } else if (!is_after) {
            *sp_map_slot(arena, all, name, strlen(name)) =
                sp_memdup(arena, &(definition){facts, label}, sizeof(definition));
        } else {
            // A range may hold only on the paths through its block.
            const definition *old = sp_map_get(all, name, strlen(name));
            bool is_kept =
                old && sp_gcc_same_nodes(old->facts, facts) && sp_gcc_is(old->block, label->word);
            found = is_kept ? NULL : name;
        }
        if (found)
            return found;
    }
    return NULL;
}

const char *sp_gcc_new_fact(sp_arena *arena, const node *pair) {
    sp_map all = {0};
    survey(arena, &all, false, NTH(NTH(pair, 2), 1), pair);
    return survey(arena, &all, true, NTH(NTH(pair, 3), 1), pair);
}
