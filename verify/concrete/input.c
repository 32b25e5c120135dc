// Sites, and copies of inputs.
#include "verify/concrete/input.h"

#include <stdlib.h>

#include "core/ir/intrinsics.h"

sp_site sp_site_of(const sp_value *value, uint32_t turn) {
    sp_site site = {sp_plain_op(value->op), 0, turn};
    if (value->op == SP_OP_PARAM) {
        site.index = (uint32_t)value->aux;
        return site;
    }
    SP_EACH_BLOCK(block, value->block->func)
        SP_EACH_VALUE(other, block) {
            if (other == value)
                return site;
            site.index += sp_plain_op(other->op) == site.op;
        }
    return site;
}

#define OWN(arena, vec)                                                                            \
    ((vec).at = sp_memdup(arena, (vec).at, (vec).count * sizeof *(vec).at),                        \
     (vec).capacity = (vec).count)

static int by_offset(const void *a, const void *b) {
    int64_t left = ((const sp_piece *)a)->offset;
    int64_t right = ((const sp_piece *)b)->offset;
    return (left > right) - (left < right);
}

sp_pieces sp_pieces_copy(sp_arena *arena, sp_pieces pieces) {
    OWN(arena, pieces);
    qsort(pieces.at, pieces.count, sizeof *pieces.at, by_offset);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pieces.count; i++) {
        const sp_piece *last = kept ? &pieces.at[kept - 1] : NULL;
        if (!last || (uint64_t)pieces.at[i].offset - (uint64_t)last->offset >= last->size)
            pieces.at[kept++] = pieces.at[i];
    }
    pieces.count = kept;
    return pieces;
}

static void own_script(sp_arena *arena, sp_script *script) {
    OWN(arena, script->result);
    OWN(arena, script->frees);
    OWN(arena, script->writes);
    for (uint32_t i = 0; i < script->writes.count; i++)
        script->writes.at[i].bytes = sp_pieces_copy(arena, script->writes.at[i].bytes);
}

sp_input sp_input_copy(sp_arena *arena, const sp_input *input) {
    sp_input copy = *input;
    OWN(arena, copy.args);
    OWN(arena, copy.objects);
    OWN(arena, copy.scripts);
    OWN(arena, copy.choices);
    for (uint32_t i = 0; i < copy.objects.count; i++) {
        sp_input_object *object = &copy.objects.at[i];
        object->global = sp_strdup(arena, object->global);
        object->bytes = sp_pieces_copy(arena, object->bytes);
    }
    for (uint32_t i = 0; i < copy.scripts.count; i++)
        own_script(arena, &copy.scripts.at[i]);
    return copy;
}
