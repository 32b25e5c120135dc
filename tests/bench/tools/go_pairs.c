// Works on the pairs that `storeproof go build` keeps in its cache.
//
//   go_pairs print FUNCTION PASS FILE...   one pair as `.ssa`, with @src and @tgt
//   go_pairs break COUNT SECONDS FILE...   deletes a live store from so many pairs, and checks each
#include <stdlib.h>

#include "bridge/go/schedule.h"
#include "bridge/go/target/verdict.h"
#include "core/base/random.h"
#include "core/text/text.h"

static int print_pair(const sp_go_index *index, const char *function, const char *pass) {
    sp_arena arena = {0};
    sp_error error;
    sp_go_pair *pair = NULL;
    for (uint32_t i = 0; !pair && i < index->count; i++)
        if (!strcmp(sp_go_function_name(&arena, &index->at[i].head), function) &&
            !strcmp(index->at[i].head.pass, pass))
            pair = sp_go_read_pair(&arena, &index->at[i], &error);
    sp_go_import import = pair ? sp_go_import_pair(&arena, pair)
                               : (sp_go_import){.obstacle = "there is no such pair"};
    if (import.obstacle)
        fprintf(stderr, "%s\n", import.obstacle);
    else
        sp_print_module(stdout, import.module);
    sp_module_free(import.module);
    sp_arena_free(&arena);
    return import.obstacle != NULL;
}

static const sp_go_value *base_of(const sp_go_value *address) {
    while (sp_go_is(address, "OffPtr") || sp_go_is(address, "AddPtr") ||
           sp_go_is(address, "Copy") || sp_go_is(address, "NilCheck"))
        address = address->args.at[0];
    return address;
}

static bool is_seen_outside(const sp_go_value *address) {
    address = base_of(address);
    if (sp_go_is(address, "LocalAddr"))
        return address->var && sp_go_has(address->var->traits, 'r');
    return !sp_go_is(address, "Phi") && !sp_go_is(address, "CondSelect") &&
           !sp_go_is(address, "SP") && !sp_go_is(address, "ConstNil");
}

static bool has_same_base(const sp_go_value *a, const sp_go_value *b) {
    a = base_of(a->args.at[0]);
    b = base_of(b->args.at[0]);
    return a == b || (a->var && a->var == b->var);
}

// Whether the place may hold the value already, as a result that is set to zero twice does.
static bool may_repeat(const sp_go_side *side, const sp_go_value *store) {
    const sp_go_value *stored = store->args.at[1];
    bool is_zero = !strncmp(stored->op, "Const", 5) && !stored->aux_int;
    for (uint32_t id = 0; id < side->value_limit; id++) {
        const sp_go_value *other = side->by_id[id];
        if (other && other->live && other != store &&
            ((sp_go_is(other, "Store") && (is_zero || other->args.at[1] == stored)) ||
             (sp_go_is(other, "Zero") && is_zero)) &&
            has_same_base(other, store))
            return true;
    }
    return sp_go_is(stored, "Load") && has_same_base(stored, store);
}

// By a rule of its own, not the checker's: the store is not to an auto, and no later write of its
// block comes between it and the next call or the return.
static bool is_live_store(const sp_go_block *block, uint32_t at) {
    const sp_go_value *store = block->order.at[at];
    if (!sp_go_is(store, "Store") || !strcmp(store->aux, "t0") ||
        !is_seen_outside(store->args.at[0]))
        return false;
    for (at++; at < block->order.count; at++) {
        const sp_go_value *next = block->order.at[at];
        if (sp_go_has(next->traits, 'c') || sp_go_is(next, "MakeResult"))
            return true;
        if (sp_go_is_memory(next) && !sp_go_is(next, "Copy"))
            return false;
    }
    return false;
}

// The ID of one of after's live stores, or 0.
static uint32_t choose_store(const sp_go_entry *entry, sp_random *random) {
    sp_arena arena = {0};
    sp_error error;
    sp_go_pair *pair = sp_go_read_pair(&arena, entry, &error);
    sp_go_side *side = pair ? &pair->sides[SP_GO_AFTER] : NULL;
    uint32_t chosen = 0, seen = 0,
             blocks = side && !sp_go_schedule(&arena, side) ? side->blocks.count : 0;
    for (uint32_t i = 0; i < blocks; i++)
        for (uint32_t j = 0; j < side->blocks.at[i]->order.count; j++)
            if (is_live_store(side->blocks.at[i], j) &&
                !may_repeat(side, side->blocks.at[i]->order.at[j]) &&
                !sp_random_below(random, ++seen))
                chosen = side->blocks.at[i]->order.at[j]->id;
    sp_arena_free(&arena);
    return chosen;
}

static sp_verdict check_without(sp_checker *checker, const sp_go_entry *entry, uint32_t id,
                                double seconds) {
    sp_arena arena = {0};
    sp_error error;
    sp_go_pair *pair = sp_go_read_pair(&arena, entry, &error);
    sp_go_value *store = pair->sides[SP_GO_AFTER].by_id[id];
    store->op = "Copy";
    store->args.at[0] = store->args.at[2];
    store->args.count = 1;
    sp_go_import import = sp_go_import_pair(&arena, pair);
    sp_result result = sp_go_check(checker, &import, &(sp_check_options){.timeout = seconds});
    if (result.verdict != SP_REFUTED)
        printf("%s: %s, %s, without v%u: %s\n", sp_verdict_name(result.verdict),
               sp_go_function_name(&arena, &entry->head), entry->head.pass, id, result.reason);
    fflush(stdout);
    sp_result_free(&result);
    sp_module_free(import.module);
    sp_arena_free(&arena);
    return result.verdict;
}

static int by_name(const void *left, const void *right) {
    const sp_go_head *a = &((const sp_go_entry *)left)->head,
                     *b = &((const sp_go_entry *)right)->head;
    int order = strcmp(a->package, b->package);
    order = order ? order : strcmp(a->function, b->function);
    return order ? order : strcmp(a->pass, b->pass);
}

static int break_pairs(sp_go_index *index, uint32_t wanted, double seconds) {
    sp_checker *checker = sp_checker_new();
    sp_random random = {1};
    uint32_t counts[SP_VERDICTS] = {0}, done = 0;
    if (index->count)
        qsort(index->at, index->count, sizeof *index->at, by_name);
    while (done < wanted && index->count) {
        uint32_t drawn = sp_random_below(&random, index->count);
        sp_go_entry entry = index->at[drawn];
        index->at[drawn] = index->at[--index->count];
        uint32_t id = choose_store(&entry, &random);
        if (id)
            counts[check_without(checker, &entry, id, seconds)]++;
        done += id != 0;
    }
    printf("%u broken pairs: %u proved, %u refuted, %u bounded, %u unknown\n", done,
           counts[SP_PROVED], counts[SP_REFUTED], counts[SP_BOUNDED], counts[SP_UNKNOWN]);
    sp_checker_free(checker);
    return counts[SP_PROVED] || done < wanted;
}

int main(int argc, char **argv) {
    if (argc < 5 || (strcmp(argv[1], "print") != 0 && strcmp(argv[1], "break") != 0)) {
        fputs("usage: go_pairs print FUNCTION PASS FILE... | break COUNT SECONDS FILE...\n",
              stderr);
        return 2;
    }
    sp_arena arena = {0};
    sp_go_index index = {0};
    sp_error error;
    int status = 0;
    for (int i = 4; !status && i < argc; i++)
        status = sp_go_index_file(&arena, argv[i], &index, &error) ? 0 : 2;
    if (status)
        fprintf(stderr, "%s: %s\n", error.file, error.cause);
    else if (!strcmp(argv[1], "print"))
        status = print_pair(&index, argv[2], argv[3]);
    else
        status = break_pairs(&index, (uint32_t)strtoul(argv[2], NULL, 10), strtod(argv[3], NULL));
    sp_arena_free(&arena);
    return status;
}
