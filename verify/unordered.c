// Counts the ways by which each kind of load leads to each use of a value, and looks for uses that
// have lost the one kind and gained the other.
#include "verify/unordered.h"

#include <string.h>

// The ways by which plain and unordered loads lead to a value.
typedef struct ways {
    uint64_t plain, unordered;
} ways;

// By the print of a place where values are used, such as a store's address: after's, less before's.
typedef struct ledger {
    sp_map by_print;
    SP_VEC(ways *) all;
} ledger;

typedef struct balance {
    sp_arena *arena;
    ledger uses;
    ledger edges;   // the operands of phis again, by the block that they come from
    sp_map read[2]; // the addresses that are read plainly, and unordered
    bool read_both_ways;
} balance;

static void book(sp_arena *arena, ledger *in, uint64_t print, ways added, bool is_after) {
    void **slot = sp_map_slot(arena, &in->by_print, &print, sizeof print);
    if (!*slot) {
        *slot = SP_NEW(arena, ways);
        SP_PUSH(arena, in->all, *slot);
    }
    ways *sum = *slot;
    sum->plain += is_after ? added.plain : -added.plain;
    sum->unordered += is_after ? added.unordered : -added.unordered;
}

static void note_read(balance *b, uint64_t address, bool unordered) {
    *sp_map_slot(b->arena, &b->read[unordered], &address, sizeof address) = b;
    b->read_both_ways |= sp_map_get(&b->read[!unordered], &address, sizeof address) != NULL;
}

static void add_ways(ways *sum, ways more) {
    sum->plain += more.plain;
    sum->unordered += more.unordered;
}

static const sp_value *stem_of(const sp_value *pointer) {
    while (pointer->op == SP_OP_PTRADD || pointer->op == SP_OP_COPY ||
           pointer->op == SP_OP_SPACECAST)
        pointer = pointer->args[0];
    return pointer;
}

static bool is_copy(const sp_value *op) {
    return op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

// By value id. A store gives its value, and a copy what it reads.
static ways *find_ways(balance *b, const sp_prints *prints) {
    ways *of = SP_NEW_ARRAY(b->arena, ways, prints->func->value_limit);
    ways *held = SP_NEW_ARRAY(b->arena, ways, prints->func->value_limit); // by stem
    SP_EACH_REACHED(op, prints) {
        ways *own = &of[op->id];
        if ((sp_is_load(op) || is_copy(op)) && op->ordering <= SP_UNORDERED) {
            const sp_value *source = op->args[is_copy(op)];
            *own = (ways){!op->ordering, op->ordering == SP_UNORDERED};
            add_ways(own, held[stem_of(source)->id]);
            note_read(b, prints->of[source->id], op->ordering);
        } else {
            for (uint32_t i = sp_plain_op(op->op) == SP_OP_STORE; i < op->arg_count; i++)
                add_ways(own, of[op->args[i]->id]);
        }
        if (is_copy(op) || sp_plain_op(op->op) == SP_OP_STORE)
            add_ways(&held[stem_of(op->args[0])->id], *own);
    }
    return of;
}

static uint64_t print_of_block(const sp_block *block) {
    return block->name ? sp_hash_bytes(block->name, strlen(block->name)) : block->id;
}

static void book_side(balance *b, const sp_prints *prints, bool is_after) {
    const ways *of = find_ways(b, prints);
    SP_EACH_REACHED(op, prints) {
        bool stores = is_copy(op) || sp_plain_op(op->op) == SP_OP_STORE;
        bool in_order = op->op != SP_OP_PHI && !sp_has_trait(op, SP_COMMUTES);
        if (stores)
            book(b->arena, &b->uses, prints->of[op->args[0]->id], of[op->id], is_after);
        for (uint32_t i = 0; i < (stores ? 1 : op->arg_count); i++) {
            ways used = of[op->args[i]->id];
            book(b->arena, &b->uses, sp_hash_mix(sp_plain_op(op->op), in_order ? i : 0), used,
                 is_after);
            if (op->op == SP_OP_PHI)
                book(b->arena, &b->edges, print_of_block(op->block->preds.at[i]), used, is_after);
        }
    }
}

// Whether one place loses an unordered load and gains a plain one, or with `anywhere` any two do.
static bool trades(const ledger *in, bool anywhere) {
    bool lost = false, gained = false;
    for (uint32_t i = 0; i < in->all.count && !(lost && gained); i++) {
        lost = (anywhere && lost) || (int64_t)in->all.at[i]->unordered < 0;
        gained = (anywhere && gained) || (int64_t)in->all.at[i]->plain > 0;
    }
    return lost && gained;
}

bool sp_takes_plain_for_unordered(sp_arena *arena, const sp_prints sides[2]) {
    balance b = {.arena = arena};
    book_side(&b, &sides[0], false);
    book_side(&b, &sides[1], true);
    return trades(&b.uses, b.read_both_ways) || trades(&b.edges, false);
}
