// memset-merge: a run of stores and fills of one repeated byte becomes one fill, where the last of
// them was. See core/rules/merge.rules.
#include "core/passes/stores/merge.h"

enum { MERGE_FILLS };
const char *const sp_memset_merge_rule_names[] = {"merge-fills", NULL};

// A piece's `source` is a constant byte, or this plus the id of a byte that is not constant.
enum { FIRST_VALUE = 256 };

static void describe(const sp_objects *objects, const sp_value *write, sp_piece_facts *piece) {
    const sp_value *value = sp_uncopied(write->args[1]);
    bool is_byte = value->type->kind == SP_TYPE_INT && value->type->bits == 8;
    bool is_constant = sp_is_modelled(value, SP_OP_CONST);
    bool repeats = is_byte || (is_constant && !value->words);
    if (sp_small_constant(value, &piece->bits))
        repeats |= value->type->bits % 8 == 0 && SP_ASK(objects->rules, repeats, piece);
    piece->form = repeats ? SP_IS_REPEATED : SP_IS_OTHER;
    piece->source = is_constant ? (uint8_t)piece->bits : (uint64_t)FIRST_VALUE + value->id;
}

static bool join(const sp_rules *rules, sp_piece_facts *low, const sp_piece_facts *high) {
    bool joins = SP_ASK(rules, join_fills, low, high);
    if (joins)
        SP_ASK_RECORD(low, rules, joined_fill, low, high);
    return joins;
}

static void merge(sp_run *run, const sp_objects *objects, const sp_write_run *writes) {
    const sp_value *lowest = writes->members[0]->write;
    sp_place place = sp_ahead_of(writes->last);
    sp_value *byte =
        writes->piece.source < FIRST_VALUE
            ? sp_emit_const(place, sp_int_type(objects->func->module, 8), writes->piece.source)
            : lowest->args[1];
    sp_replace_run(run, writes, SP_OP_FILL, byte,
                   sp_emit_offset(place, lowest->args[0], writes->piece.at.size));
    sp_rewrote(run, MERGE_FILLS);
}

void sp_run_memset_merge(sp_run *run) {
    static const sp_merger merger = {describe, join, false, merge};
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    sp_merge_writes(run, &objects, &merger);
}
