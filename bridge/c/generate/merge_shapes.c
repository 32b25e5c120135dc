// What store merging and the byte-swap finder match: accesses to neighbouring places.
#include "bridge/c/generate/writer.h"

enum { LONGEST_RUN = 8 };

typedef struct run {
    place at[LONGEST_RUN];
    uint32_t count;
} run;

// Places from `first` on, in the order of their addresses. `wholes` is how often, in percent, an
// aggregate stands for all that is in it.
static run run_from(writer *w, place first, uint32_t count, uint32_t wholes) {
    run made = {.count = 0};
    const sp_c_spot *end = first.root->spots.at + first.root->spots.count;
    for (const sp_c_spot *spot = first.spot; spot < end && made.count < count; spot++) {
        bool is_taken =
            sp_cg_is_integer(spot) || (spot->up && chance(w, spot->inner ? wholes : 3 * wholes));
        if (!is_taken || !sp_cg_is_usable(w, spot))
            continue;
        made.at[made.count++] = (place){first.root, spot};
        spot += spot->inner;
    }
    return made;
}

static run any_run(writer *w, bool is_written, uint32_t count, uint32_t wholes) {
    place first = sp_cg_pick(w, (wish){sp_cg_is_scalar, .is_written = is_written});
    if (!first.spot)
        return (run){.count = 0};
    uint32_t before = (uint32_t)(first.spot - first.root->spots.at), back = below(w, count + 1);
    first.spot -= back < before ? back : before;
    run made = run_from(w, first, count, wholes);
    for (; made.count < count && first.spot->up; made = run_from(w, first, count, wholes))
        first.spot--;
    return made;
}

static uint32_t any_length(writer *w) {
    return chance(w, 50) ? 2U << below(w, 3) : 2 + below(w, 5);
}

static void draw_order(writer *w, uint32_t *order, uint32_t count) {
    uint32_t form = below(w, 4);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = form == 0 ? below(w, i + 1) : i;
        order[i] = order[other];
        order[other] = form == 1 ? count - 1 - i : i;
    }
}

// Where the place's bits lie in a number that the whole run spells.
static uint32_t shift_of(const run *in, uint32_t i, bool is_big_endian) {
    const sp_c_spot *spot = in->at[i].spot, *last = in->at[in->count - 1].spot;
    return (is_big_endian ? last->offset + last->bits - spot->offset - spot->bits
                          : spot->offset - in->at[0].spot->offset) %
           64;
}

typedef enum filling { CONSTANTS, ZEROS, PIECES, COPIES, ANYTHING } filling;

typedef struct plan {
    filling filling;
    run to, from[2];
    bool is_big_endian;
    const char *word;
    const char *sign;      // of the operator that joins two copies; may be NULL
    uint32_t inversions;   // in percent
    bool loads_come_first; // so that it does not matter whether the runs overlap
} plan;

static run source_for(writer *w, const run *to) {
    place first = sp_cg_twin(w, to->at[0], false);
    run from = run_from(w, first, to->count, 0);
    if (from.count > 1 && chance(w, 20)) {
        run mirrored = from;
        for (uint32_t i = 0; i < from.count; i++)
            from.at[i] = mirrored.at[from.count - 1 - i];
    }
    return from;
}

static const char *copied(writer *w, const plan *by, uint32_t side, uint32_t i) {
    const sp_c_spot *to = by->to.at[i].spot;
    if (i >= by->from[side].count)
        return sp_cg_constant(w, to->bits);
    place from = by->from[side].at[i];
    const char *value = by->loads_come_first
                            ? sp_cg_hold(w, from.spot->type->name, sp_cg_name(w, from))
                            : sp_cg_operand(w, from, to);
    return chance(w, by->inversions) ? TEXT("%c%s", to->type->kind == SP_C_BOOL ? '!' : '~', value)
                                     : value;
}

// NULL for a store of any kind.
static const char *planned_value(writer *w, const plan *by, uint32_t i) {
    const sp_c_spot *to = by->to.at[i].spot;
    if (by->filling == ZEROS && to->type->name && !(to->type->traits & SP_C_HAS_VARIANT))
        return to->type->kind <= SP_C_COMPLEX ? "0" : TEXT("(%s){}", to->type->name);
    if (by->filling == ANYTHING || !sp_cg_is_integer(to) || chance(w, 8))
        return NULL;
    if (by->filling == CONSTANTS)
        return sp_cg_constant(w, to->type->kind == SP_C_BOOL ? 1 : to->bits);
    if (by->filling == PIECES) {
        uint32_t shift = shift_of(&by->to, i, by->is_big_endian);
        return shift ? TEXT("%s >> %u", by->word, shift) : by->word;
    }
    const char *value = copied(w, by, 0, i);
    if (by->sign)
        value = TEXT("%s %s %s", value, by->sign, copied(w, by, 1, i));
    if (by->sign && chance(w, by->inversions / 2))
        value = TEXT("%c(%s)", to->type->kind == SP_C_BOOL ? '!' : '~', value);
    return value;
}

static const char *word_to_split(writer *w) {
    const char *word = sp_cg_word(w), *type = ONE_OF("u64", "u64", "unsigned", "int", "long");
    if (chance(w, 15))
        word = TEXT("__builtin_bswap%s(%s)", ONE_OF("16", "32", "64"), word);
    if (strlen(word) == 1 && chance(w, 70))
        return word;
    return TEXT("(u64)%s", sp_cg_hold(w, type, word));
}

static plan any_plan(writer *w) {
    static const filling fillings[] = {CONSTANTS, CONSTANTS, CONSTANTS, ZEROS,    PIECES,  PIECES,
                                       COPIES,    COPIES,    COPIES,    ANYTHING, ANYTHING};
    plan made = {.filling = fillings[below(w, SP_COUNT_OF(fillings))]};
    uint32_t length = any_length(w);
    made.to = any_run(w, true, length, made.filling == PIECES || made.filling == COPIES ? 0 : 50);
    made.is_big_endian = chance(w, 50);
    made.word = made.filling == PIECES ? word_to_split(w) : NULL;
    if (made.filling != COPIES || !made.to.count)
        return made;
    made.from[0] = chance(w, 20) ? made.to : source_for(w, &made.to);
    made.sign = chance(w, 45) ? ONE_OF("^", "|", "&") : NULL;
    if (chance(w, 60))
        made.from[1] = source_for(w, &made.to);
    made.inversions = chance(w, 60) ? 0 : 50 * (1 + below(w, 2));
    made.loads_come_first = chance(w, 50);
    return made;
}

void sp_cg_store_run(writer *w) {
    uint32_t variation = w->variation, order[LONGEST_RUN] = {0};
    w->variation = 0;
    plan by = any_plan(w);
    const char *values[LONGEST_RUN];
    for (uint32_t i = 0; i < by.to.count; i++)
        values[i] = planned_value(w, &by, i);
    draw_order(w, order, by.to.count);
    for (uint32_t i = 0; i < by.to.count; i++) {
        place to = by.to.at[order[i]];
        w->variation = 0;
        if (values[order[i]] && !chance(w, 4))
            LINE("%s = %s;", sp_cg_name(w, to), values[order[i]]);
        else if (by.filling != CONSTANTS || !sp_cg_write_letters(w, to))
            sp_cg_store(w, to);
        w->variation = variation;
        sp_cg_noise(w);
    }
    w->variation = variation;
}

void sp_cg_load_tree(writer *w) {
    uint32_t order[LONGEST_RUN] = {0};
    run from = any_run(w, false, any_length(w), 0);
    bool is_big_endian = chance(w, 60), holds = chance(w, 30);
    const char *sign = ONE_OF("|", "|", "|", "^", "+"), *tree = NULL;
    draw_order(w, order, from.count);
    for (uint32_t i = 0; i < from.count; i++) {
        place at = from.at[order[i]];
        const char *term = sp_cg_exact_name(w, at);
        if (holds) {
            term = sp_cg_hold(w, at.spot->type->name, term);
            sp_cg_noise(w);
        }
        if (at.spot->bits < 64 && chance(w, at.spot->type->is_signed ? 80 : 5))
            term = TEXT("(%s & %#llx)", term, (1ULL << at.spot->bits) - 1);
        term = TEXT("((u64)%s << %u)", term,
                    chance(w, 95) ? shift_of(&from, order[i], is_big_endian) : 8 * below(w, 8));
        tree = tree ? TEXT("%s %s %s", tree, sign, term) : term;
    }
    if (tree)
        sp_cg_use(w,
                  sp_cg_hold(w, ONE_OF("u64", "u64", "unsigned", "unsigned short", "int"), tree));
    if (chance(w, 40))
        sp_cg_store_run(w);
}
