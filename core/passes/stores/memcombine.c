// memcombine, for stores: a run of narrow stores of constants, of slices of one value, or of
// adjacent loads becomes one store where the last of them was. See core/rules/merge.rules.
#include "core/passes/stores/memcombine.h"

#include "core/analysis/changes.h"
#include "core/passes/stores/merge.h"

const char *const sp_memcombine_rule_names[] = {"merge-literals", "merge-slices", "merge-copies",
                                                "merge-loads", NULL};

// The value that `stored` is cut from, and from which bit.
static sp_value *slice_source(const sp_value *stored, uint64_t *shift) {
    sp_value *source = sp_uncopied(stored);
    *shift = 0;
    if (source->op == SP_OP_TRUNC && !source->unmodelled)
        source = sp_uncopied(source->args[0]);
    bool shifts = (source->op == SP_OP_LSHR || source->op == SP_OP_ASHR) && !source->unmodelled;
    if (shifts && sp_small_constant(source->args[1], shift) && *shift < source->type->bits)
        return sp_uncopied(source->args[0]);
    *shift = 0;
    return source;
}

static void describe(const sp_objects *objects, const sp_value *write, sp_piece_facts *piece) {
    const sp_value *stored = sp_uncopied(write->args[1]);
    if (write->op != SP_OP_STORE)
        return;
    if (sp_small_constant(stored, &piece->bits)) {
        piece->form = stored->type->bits % 8 ? SP_IS_OTHER : SP_IS_LITERAL;
    } else if (sp_is_whole_byte_integer(stored->type) && stored->op == SP_OP_LOAD) {
        sp_op_facts load = sp_describe(objects, stored);
        piece->form = SP_ASK(objects->rules, can_widen, &load, piece) ? SP_IS_LOADED : SP_IS_OTHER;
        piece->from = load.from;
    } else if (sp_is_whole_byte_integer(stored->type)) {
        const sp_value *source = slice_source(stored, &piece->shift);
        piece->form = SP_IS_SLICE;
        piece->source = source->id;
        piece->width = source->type->bits;
        piece->descending = objects->rules->machine.big_endian;
    }
}

static bool join(const sp_rules *rules, sp_piece_facts *low, const sp_piece_facts *high) {
    bool joins = low->form == SP_IS_LITERAL ? SP_ASK(rules, join_literals, low, high)
                 : low->form == SP_IS_SLICE ? SP_ASK(rules, join_slices, low, high)
                                            : SP_ASK(rules, join_copies, low, high);
    if (joins)
        SP_ASK_RECORD(low, rules, joined, low, high);
    return joins;
}

// The wide copy reads where the last store was. The run's own stores do not matter: one that is
// ahead of a load was held back across it.
static bool source_is_kept(const sp_objects *objects, const sp_write_run *writes) {
    uint32_t loads = 0;
    const sp_value *value = writes->last;
    for (uint32_t steps = 0; value && steps < 4 * SP_LOOK_BACK; value = value->prev, steps++) {
        bool own = false;
        for (uint32_t i = 0; i < writes->count; i++) {
            const sp_value *store = writes->members[i]->write;
            own |= value == store;
            loads += value == sp_uncopied(store->args[1]);
        }
        if (loads == writes->count)
            return true;
        if (own || sp_is_inert(objects, value))
            continue;
        sp_op_facts op = sp_describe(objects, value);
        if (!SP_ASK(objects->rules, preserves, &op, &writes->piece.from))
            return false;
    }
    return false;
}

static void merge_copies(sp_run *run, const sp_write_run *writes, const sp_type *wide) {
    sp_place place = sp_ahead_of(writes->last);
    const sp_value *lowest = sp_uncopied(writes->members[0]->write->args[1]);
    sp_value *source = lowest->args[0];
    if (SP_ASK(&run->rules, copies_bytewise, &writes->piece)) {
        sp_replace_run(run, writes, SP_OP_MEMMOVE, source,
                       sp_emit_offset(place, source, writes->piece.at.size));
        writes->last->source_align = lowest->align;
    } else {
        sp_value *load = SP_EMIT(place, SP_OP_LOAD, wide, source);
        load->mem = writes->last->mem;
        load->align = lowest->align;
        sp_replace_run(run, writes, SP_OP_STORE, load, NULL);
    }
    sp_rewrote(run, SP_MERGE_COPIES);
}

static void merge(sp_run *run, const sp_objects *objects, const sp_write_run *writes) {
    const sp_piece_facts *piece = &writes->piece;
    if (piece->at.size < 2 || piece->at.size > SP_MAX_INT_BITS / 8)
        return;
    const sp_type *wide = sp_int_type(run->func->module, (uint32_t)piece->at.size * 8);
    sp_place place = sp_ahead_of(writes->last);
    if (piece->form == SP_IS_LITERAL) {
        sp_replace_run(run, writes, SP_OP_STORE, sp_emit_const(place, wide, piece->bits), NULL);
        sp_rewrote(run, SP_MERGE_LITERALS);
    } else if (piece->form == SP_IS_SLICE) {
        sp_value *source = slice_source(writes->members[0]->write->args[1], &(uint64_t){0});
        sp_value *value = sp_emit_slice(place, source, piece->shift, wide->bits);
        if (SP_ASK(&run->rules, needs_swap, piece))
            value = SP_EMIT(place, SP_OP_BSWAP, wide, value);
        sp_replace_run(run, writes, SP_OP_STORE, value, NULL);
        sp_rewrote(run, SP_MERGE_SLICES);
    } else if (source_is_kept(objects, writes)) {
        merge_copies(run, writes, wide);
    }
}

void sp_run_memcombine(sp_run *run) {
    static const sp_merger merger = {describe, join, true, merge};
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    if (objects.has_op[SP_OP_OR])
        sp_combine_loads(run, &objects);
    sp_merge_writes(run, &objects, &merger);
}
