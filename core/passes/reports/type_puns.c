// type-puns: walks back from each load along every path, byte by byte, to the stores through the
// same base that wrote what it reads. Types are compared by the scalar that holds the byte, so
// loading a field of a stored struct is no pun. Fills and copies leave bytes of no type.
#include <stdlib.h>

#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/ir/accesses.h"
#include "core/passes/run.h"
#include "core/text/text.h"

enum { PUN, POSSIBLE_PUN };
const char *const sp_type_puns_rule_names[] = {"pun", "possible-pun", NULL};

enum { MOST_BYTES = 64, MOST_STEPS = 4096 };

// A set of the load's bytes, a bit for each.
typedef uint64_t bytes;

typedef struct path {
    const sp_value *at; // the next op to look at
    bytes wanted;
} path;

typedef struct visit {
    const sp_value *load;
    bytes wanted;
} visit;

typedef struct search {
    sp_run *run;
    sp_objects objects;
    visit *visits; // by block id
    SP_VEC(path) paths;
    const sp_value *load;
    sp_place_facts place;
    bytes unsure; // on some path they may come from anything but a store of another type
    const sp_value *store_of[MOST_BYTES];
} search;

static sp_op_facts describe(const search *s, const sp_value *value) {
    sp_value plain = *value;
    if (sp_is_intrinsic(value))
        sp_make_plain(&plain);
    return sp_describe(&s->objects, &plain);
}

// Returns the wanted bytes that the op writes for certain.
static bytes take_write(search *s, const sp_value *write, const sp_place_facts *to, bytes wanted) {
    bytes written = 0;
    for (uint32_t i = 0; i < MOST_BYTES && wanted >> i; i++) {
        uint64_t index = (s->place.offset + i - to->offset) & s->run->rules.machine.mask;
        if (!(wanted >> i & 1) || index >= to->size)
            continue;
        const sp_type *stored =
            sp_plain_op(write->op) == SP_OP_STORE ? sp_type_at(write->args[1]->type, index) : NULL;
        written |= (bytes)1 << i;
        if (!stored || sp_type_equal(stored, sp_type_at(s->load->type, i)))
            s->unsure |= (bytes)1 << i;
        else if (!s->store_of[i])
            s->store_of[i] = write;
    }
    return written;
}

// Returns the bytes that are still wanted ahead of the op. Ahead of its definition, the base has
// some other value.
static bytes step_back(search *s, const sp_value *at, bytes wanted) {
    if (at->op == SP_OP_START || (at->id == s->place.base.id && at->op != SP_OP_GLOBAL)) {
        s->unsure |= wanted;
        return 0;
    }
    if (s->run->rules.definitions->inert[at->op])
        return wanted;
    sp_op_facts op = describe(s, at);
    if ((op.does & (SP_IS_OVERWRITES | SP_IS_DISCARDS)) && op.to.exact &&
        op.to.base.id == s->place.base.id)
        wanted &= ~take_write(s, at, &op.to, wanted);
    else if (!SP_ASK(&s->run->rules, preserves, &op, &s->place))
        s->unsure |= wanted;
    s->unsure |= op.does & SP_IS_CHANGES && s->place.base.kind != SP_IS_PRIVATE ? wanted : 0;
    return wanted;
}

static void go_on(search *s, const sp_value *past, bytes wanted) {
    if (past->prev && wanted)
        SP_PUSH(&s->run->arena, s->paths, (path){past->prev, wanted});
    for (uint32_t i = 0; !past->prev && i < past->block->preds.count; i++) {
        const sp_block *pred = past->block->preds.at[i];
        visit *seen = &s->visits[pred->id];
        bytes known = seen->load == s->load ? seen->wanted : 0;
        *seen = (visit){s->load, known | wanted};
        if ((wanted & ~known) && s->objects.cfg.rank[pred->id] != SP_UNREACHED)
            SP_PUSH(&s->run->arena, s->paths, (path){pred->last, wanted & ~known});
    }
}

static const char *type_words(sp_arena *arena, const sp_type *type) {
    sp_text_stream stream;
    sp_print_type(sp_text_open(&stream), type);
    char *text = sp_text_close(&stream);
    const char *words = sp_strdup(arena, text);
    free(text);
    return words;
}

static void report(search *s, const sp_value *store, uint32_t rule) {
    sp_arena *arena = &s->run->arena;
    const sp_detail details[] = {
        {"loaded", SP_DETAIL_TEXT, .text = type_words(arena, s->load->type)},
        {"stored", SP_DETAIL_TEXT, .text = type_words(arena, store->args[1]->type)},
        {"stored_at", SP_DETAIL_NUMBER, .number = store->position.line}};
    const char *text =
        sp_format(arena, "it loads %s where line %u %s %s", details[0].text, store->position.line,
                  rule == PUN ? "stored" : "may have stored", details[1].text);
    sp_make_remark(s->run, (sp_remark){.rule_index = rule,
                                       .value = s->load,
                                       .text = text,
                                       .detail_count = SP_COUNT_OF(details),
                                       .details = details});
}

static void examine(search *s, const sp_value *load) {
    sp_op_facts op = describe(s, load);
    bytes typed = 0;
    for (uint32_t i = 0; i < MOST_BYTES; i++) {
        typed |= (bytes)(sp_type_at(load->type, i) != NULL) << i;
        s->store_of[i] = NULL;
    }
    s->load = load;
    s->place = op.from;
    s->unsure = op.does & SP_IS_CHANGES ? typed : 0;
    go_on(s, load, op.from.exact ? typed : 0);
    for (uint32_t steps = 0; s->paths.count; steps++) {
        path next = s->paths.at[--s->paths.count];
        if (steps < MOST_STEPS)
            go_on(s, next.at, step_back(s, next.at, next.wanted));
        else
            s->unsure |= next.wanted;
    }
    const sp_value *possible = NULL;
    for (uint32_t i = 0; i < MOST_BYTES; i++) {
        if (s->store_of[i] && !(s->unsure >> i & 1)) {
            report(s, s->store_of[i], PUN);
            return;
        }
        possible = possible ? possible : s->store_of[i];
    }
    if (possible)
        report(s, possible, POSSIBLE_PUN);
}

void sp_run_type_puns(sp_run *run) {
    search s = {.run = run,
                .objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL),
                .visits = SP_NEW_ARRAY(&run->arena, visit, run->func->block_limit)};
    SP_EACH_BLOCK(block, run->func)
        SP_EACH_VALUE(value, block)
            if (sp_plain_op(value->op) == SP_OP_LOAD &&
                s.objects.cfg.rank[block->id] != SP_UNREACHED)
                examine(&s, value);
}
