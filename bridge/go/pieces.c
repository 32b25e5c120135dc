// Emits a store that memcombine has widened as the narrow stores that tile it, cut and ordered like
// those that it replaced. The two sides then make the same writes, which the fast prover needs
// where other pointers may alias. Any tiling means the same, so a wrong guess costs only speed.
#include "bridge/go/importer.h"

enum { MOST_PIECES = 8 };

typedef struct piece {
    uint64_t offset;
    int64_t size;
    const sp_go_value *model;
} piece;

static uint64_t constant_part(const sp_go_value *address) {
    uint64_t sum = 0;
    for (; sp_go_is(address, "OffPtr") || sp_go_is(address, "AddPtr");
         address = address->args.at[0]) {
        if (!address->args.count)
            break;
        sum += (uint64_t)address->aux_int;
        const sp_go_value *index = address->args.at[address->args.count - 1];
        bool adds = sp_go_is(index, "Add64") || sp_go_is(index, "Add32");
        for (uint32_t i = 0; adds && i < index->args.count; i++)
            if (!strncmp(index->args.at[i]->op, "Const", 5))
                sum += (uint64_t)index->args.at[i]->aux_int;
    }
    return sum;
}

// Before's stores that end in this one's twin, the last first. Gives 0 unless they tile it.
static uint32_t find_pieces(const importer *m, const sp_go_value *store, piece *pieces) {
    const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], store->id);
    int64_t size = sp_go_stored_size(store), total = 0;
    uint32_t count = 0, covered = 0;
    for (; size <= MOST_PIECES && total < size && sp_go_stored_size(old); old = old->args.at[2]) {
        pieces[count] = (piece){constant_part(old->args.at[0]) - constant_part(store->args.at[0]),
                                sp_go_stored_size(old), old};
        piece last = pieces[count++];
        if (last.size > size || last.offset > (uint64_t)(size - last.size))
            return 0;
        covered |= ((1U << last.size) - 1) << last.offset;
        total += last.size;
    }
    return count > 1 && total == size && covered == (1U << size) - 1 ? count : 0;
}

sp_value *sp_go_store_in_pieces(importer *m, const sp_go_value *store, sp_value *address,
                                sp_value *stored) {
    piece pieces[MOST_PIECES];
    bool may_cut = m->which == SP_GO_AFTER && stored->type->kind == SP_TYPE_INT;
    sp_value *last = NULL;
    for (uint32_t i = may_cut ? find_pieces(m, store, pieces) : 0; i--;) {
        int64_t offset = (int64_t)pieces[i].offset, size = pieces[i].size;
        int64_t lowest =
            m->module->big_endian ? (int64_t)stored->type->size - offset - size : offset;
        sp_value *part =
            EMIT(m, LSHR, stored->type, stored, sp_go_constant(m, stored->type, 8 * lowest));
        part = EMIT(m, TRUNC, sp_go_bytes_type(m, size), part);
        last = EMIT(m, STORE, &sp_void_type, sp_go_offset(m, address, offset), part);
        last->name = sp_format(m->arena, "v%u", pieces[i].model->id);
    }
    return last ? last : EMIT(m, STORE, &sp_void_type, address, stored);
}
