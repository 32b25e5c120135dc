#include "core/ir/split.h"

sp_block *sp_split_ahead_of(sp_value *value) {
    sp_block *head = value->block, *tail = sp_add_block(head->func, NULL);
    for (sp_value *next; value; value = next) {
        next = value->next;
        sp_unlink(value);
        sp_insert((sp_place){tail, NULL}, value);
    }
    for (uint32_t i = 0; i < head->succs.count; i++) {
        sp_block *succ = head->succs.at[i];
        SP_PUSH(&head->func->arena, tail->succs, succ);
        for (uint32_t j = 0; j < succ->preds.count; j++)
            if (succ->preds.at[j] == head)
                succ->preds.at[j] = tail;
    }
    head->succs.count = 0;
    return tail;
}
