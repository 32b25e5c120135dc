// Counts the ways by which each kind of load leads to each use of a value, and looks for uses that
// have lost the one kind and gained the other.
#include "verify/unordered.h"

#include <string.h>

// The ways by which plain and unordered loads lead to a value.
typedef struct ways {
    uint64_t plain, unordered;
} ways;

// By the print of a place where values are used, such as a store's address: after's, less before's.
typedef struct balance {
    sp_arena *arena;
    sp_map by_print;
    SP_VEC(ways *) all;
    sp_map read[2]; // the addresses that are read plainly, and unordered
    bool read_both_ways;
} balance;

static void book(balance *b, uint64_t print, ways added, bool is_after) {
    void **slot = sp_map_slot(b->arena, &b->by_print, &print, sizeof print);
    if (!*slot) {
        *slot = SP_NEW(b->arena, ways);
        SP_PUSH(b->arena, b->all, *slot);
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

// Tells an op's operands apart, in a way that outlasts most changes to the graph.
static uint64_t place_of(const sp_value *op, uint32_t operand) {
    if (op->op != SP_OP_PHI)
        return sp_has_trait(op, SP_COMMUTES) ? 0 : operand;
    const sp_block *from = op->block->preds.at[operand];
    return from->name ? sp_hash_bytes(from->name, strlen(from->name)) : from->id;
}

static void book_side(balance *b, const sp_prints *prints, bool is_after) {
    const ways *of = find_ways(b, prints);
    SP_EACH_REACHED(op, prints) {
        bool stores = is_copy(op) || sp_plain_op(op->op) == SP_OP_STORE;
        if (stores)
            book(b, prints->of[op->args[0]->id], of[op->id], is_after);
        for (uint32_t i = 0; i < (stores ? 1 : op->arg_count); i++) {
            book(b, sp_hash_mix(sp_plain_op(op->op), place_of(op, i)), of[op->args[i]->id],
                 is_after);
        }
    }
}

bool sp_takes_plain_for_unordered(sp_arena *arena, const sp_prints sides[2]) {
    balance b = {.arena = arena};
    book_side(&b, &sides[0], false);
    book_side(&b, &sides[1], true);
    bool lost = false, gained = false;
    for (uint32_t i = 0; i < b.all.count; i++) {
        bool loses = (int64_t)b.all.at[i]->unordered < 0, gains = (int64_t)b.all.at[i]->plain > 0;
        if (loses && gains)
            return true;
        lost |= loses;
        gained |= gains;
    }
    return lost && gained && b.read_both_ways;
}
