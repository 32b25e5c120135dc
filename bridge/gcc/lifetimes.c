// A clobber that ends a local's storage lets GCC give the slot to another, so a later store through
// a pointer is undefined. But to name the local again, as a loop does, brings it back. So only a
// local that is never named after its end, on either side, gets a `life.end`. For the others the
// clobber just makes the bytes indeterminate.
#include "bridge/gcc/importer.h"

enum { MOST_WORK = 1 << 22 };

static bool ends_whole_local(const sp_value *fill) {
    return fill->args[0]->op == SP_OP_LOCAL && !fill->args[0]->arg_count &&
           sp_const_bits(fill->args[2]) == fill->args[0]->aux;
}

// A phi's operand counts where the phi is, which errs towards a mention.
static bool names_from(const sp_value *op, const sp_value *local, const sp_map *ends,
                       size_t *work) {
    for (; op; op = op->next, ++*work)
        for (uint32_t i = 0; i < op->arg_count; i++)
            if (op->args[i] == local && !sp_map_get(ends, (const void *)&op, sizeof(void *)))
                return true;
    return *work > MOST_WORK;
}

static bool is_named_later(const sp_value *end, const sp_map *ends, size_t *work) {
    sp_arena scratch = {0};
    bool *seen = SP_NEW_ARRAY(&scratch, bool, end->block->func->block_limit);
    SP_VEC(const sp_block *) pending = {0};
    SP_PUSH(&scratch, pending, end->block);
    bool is_named = names_from(end->next, end->args[0], ends, work);
    while (pending.count && !is_named) {
        const sp_block *from = pending.at[--pending.count];
        for (uint32_t i = 0; i < from->succs.count && !is_named; i++) {
            const sp_block *to = from->succs.at[i];
            if (seen[to->id])
                continue;
            seen[to->id] = true;
            is_named = to == end->block || names_from(to->first, end->args[0], ends, work);
            SP_PUSH(&scratch, pending, to);
        }
    }
    sp_arena_free(&scratch);
    return is_named;
}

void sp_gcc_end_lifetimes(importer *im) {
    sp_map ends = {0}, revived = {0};
    sp_value **first = im->scope_ends.at, **last = first + im->scope_ends.count;
    size_t work = 0;
    for (sp_value **it = first; it < last; it++)
        *sp_map_slot(im->arena, &ends, (const void *)it, sizeof(void *)) = im;
    for (sp_value **it = first; it < last; it++) {
        const char *name = (*it)->args[0]->name;
        if (ends_whole_local(*it) && (work > MOST_WORK || is_named_later(*it, &ends, &work)))
            *sp_map_slot(im->arena, &revived, name, strlen(name)) = im;
    }
    for (sp_value **it = first; it < last; it++) {
        sp_value *end = *it;
        if (!ends_whole_local(end) ||
            sp_map_get(&revived, end->args[0]->name, strlen(end->args[0]->name)))
            continue;
        end->op = SP_OP_LIFE_END;
        end->arg_count = 1;
        end->align = 0;
        end->tags = NULL;
    }
}
