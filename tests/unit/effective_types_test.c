// Where stores set types, a pair can be wrong though no value differs, and only for some types that
// the caller left in memory. So small programs are run here on every aliasing and every such type,
// by a model that shares nothing with the prover or the interpreter.
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "tests/support/oracle.h"

static const double PAIRS = 600, SECONDS = 0.2;
enum { POINTERS = 3, MOST_OPS = 12, REGISTERS = 2 + MOST_OPS, MOST_TURNS = 2, RUNS = 10 };

enum { UNTYPED, INT, FLOAT, S_FIELD, T_FIELD, S_WHOLE, TYPES };
static const char *const tags[TYPES] = {"", "type=!4", "type=!5", "type=!6", "type=!7", "type=!8"};
static const uint32_t excluded[TYPES] = {
    [INT] = 1 << FLOAT,
    [FLOAT] = 1 << INT | 1 << S_FIELD | 1 << T_FIELD | 1 << S_WHOLE,
    [S_FIELD] = 1 << FLOAT | 1 << T_FIELD,
    [T_FIELD] = 1 << FLOAT | 1 << S_FIELD | 1 << S_WHOLE,
    [S_WHOLE] = 1 << FLOAT | 1 << T_FIELD,
};
static const char header[] =
    "ssa 1 gcc\nglobal @f function\nalias !0 \"int\"\nalias !1 \"float\"\nalias !2 \"S\"\n"
    "alias !3 \"T\"\nalias !4 path (!0)\nalias !5 path (!1)\nalias !6 path (!2:0, !0)\n"
    "alias !7 path (!3:0, !0)\nalias !8 path (!2, !0 held)\n"
    "func @test(%p0: ptr, %p1: ptr, %p2: ptr, %v0: i32, %v1: i32, %n: i8) -> i32 {\n"
    "b0:\n%blank = local size=4 align=4\n";

typedef enum kind { STORE, LOAD, COPY, CLOBBER, COPY_BLANK, CALL } kind;
typedef enum when { ALWAYS, IF_TURNS, EACH_TURN, WHENS } when;

typedef struct op {
    kind kind;
    when when;
    uint32_t to, from, type, source_type;
    uint32_t value; // the register that it stores or loads; the first two are parameters
} op;

typedef struct program {
    op ops[MOST_OPS];
    uint32_t count, result;
} program;

static void print_op(FILE *out, op it) {
    if (it.kind == STORE)
        fprintf(out, "store %%p%u, %%v%u align=4 %s\n", it.to, it.value, tags[it.type]);
    else if (it.kind == LOAD)
        fprintf(out, "%%v%u: i32 = load %%p%u align=4 %s\n", it.value, it.to, tags[it.type]);
    else if (it.kind == COPY)
        fprintf(out, "memmove %%p%u, %%p%u, 4 align=4 source_align=4 %s source=(%s)\n", it.to,
                it.from, tags[it.type], tags[it.source_type]);
    else if (it.kind == CLOBBER)
        fprintf(out, "fill %%p%u, undef, 4 align=4 %s\n", it.to, tags[it.type]);
    else if (it.kind == COPY_BLANK)
        fprintf(out, "memcpy %%p%u, %%blank, 4 align=4 %s source=()\n", it.to, tags[it.type]);
    else
        fputs("call @f readonly nounwind nosync nofree\n", out);
}

// Neighbours that run alike share their block.
static uint32_t run_end(const program *it, uint32_t first) {
    uint32_t end = first;
    while (end < it->count && it->ops[end].when == it->ops[first].when)
        end++;
    return end;
}

static char *program_text(const program *it) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(header, out);
    for (uint32_t i = 0, b = 0; i < it->count;) {
        when runs = it->ops[i].when;
        if (runs)
            fprintf(out, "%%c%u = cmp ne %%n, 0\nbranch %%c%u, in%u, b%u\nin%u:\n", b, b, b, b + 1,
                    b);
        if (runs == EACH_TURN)
            fprintf(out, "%%i%u: i8 = phi b%u: %%n, in%u: %%j%u\n", b, b, b, b);
        for (uint32_t end = run_end(it, i); i < end; i++)
            print_op(out, it->ops[i]);
        if (runs == EACH_TURN)
            fprintf(out, "%%j%u = sub %%i%u, 1\n%%d%u = cmp ne %%j%u, 0\nbranch %%d%u, in%u, b%u\n",
                    b, b, b, b, b, b, b + 1);
        if (runs == IF_TURNS)
            fprintf(out, "jump b%u\n", b + 1);
        if (runs)
            fprintf(out, "b%u:\n", ++b);
    }
    fprintf(out, "ret %%v%u\n}\n", it->result);
    fclose(out);
    return text;
}

enum { INDETERMINATE = 0, FIRST_IN_MEMORY = 3 };

typedef struct cell {
    uint32_t value;
    uint32_t refuses; // the types as which it may not be read
    uint32_t doubts;  // those that it may still refuse, since it became indeterminate
} cell;

typedef struct reading {
    const cell *of;
    cell found;
    uint32_t type;
} reading;

typedef struct run {
    bool is_src, is_undefined, is_doubtful;
    cell cells[POINTERS], *place[POINTERS];
    uint32_t registers[REGISTERS];
    reading readings[MOST_OPS * MOST_TURNS];
    cell shown[MOST_OPS * MOST_TURNS + 1][POINTERS]; // to each callee, and to the caller
    uint32_t reading_count, shown_count;
} run;

// Where src reads what it may have left with another type, only the bits are held against tgt.
static uint32_t read_as(run *r, const cell *from, uint32_t type) {
    bool is_refused = from->refuses >> type & 1;
    r->is_undefined |= r->is_src && is_refused;
    r->is_doubtful |= r->is_src && from->doubts >> type & 1;
    r->readings[r->reading_count++] = (reading){from, *from, type};
    return is_refused && !r->is_doubtful ? INDETERMINATE : from->value;
}

// A store of src's that puts back what was read as its type may put back the old type too.
static void write_as(run *r, cell *to, uint32_t value, uint32_t type) {
    cell made = {value, excluded[type], value == INDETERMINATE ? to->refuses | to->doubts : 0};
    for (const reading *it = r->readings; r->is_src && it < r->readings + r->reading_count; it++) {
        if (it->of == to && it->found.value == value && !(excluded[type] & ~excluded[it->type])) {
            made.refuses |= it->found.refuses;
            made.doubts |= it->found.doubts;
        }
    }
    *to = made;
}

static void show(run *r) {
    memcpy(r->shown[r->shown_count++], r->cells, sizeof r->cells);
}

static void run_op(run *r, op it) {
    cell *to = r->place[it.to];
    if (it.kind == LOAD)
        r->registers[it.value] = read_as(r, to, it.type);
    else if (it.kind == CALL)
        show(r);
    else
        write_as(r, to,
                 it.kind == STORE  ? r->registers[it.value]
                 : it.kind == COPY ? read_as(r, r->place[it.from], it.source_type)
                                   : INDETERMINATE,
                 it.type);
}

typedef struct input {
    uint32_t places[POINTERS], types[POINTERS], turns;
} input;

static void run_program(run *r, const program *it, input given) {
    r->registers[0] = 1;
    r->registers[1] = 2;
    for (uint32_t i = 0; i < POINTERS; i++) {
        r->cells[i] = (cell){FIRST_IN_MEMORY + i, excluded[given.types[i]], 0};
        r->place[i] = &r->cells[given.places[i]];
    }
    for (uint32_t first = 0, end; first < it->count; first = end) {
        uint32_t turns[WHENS] = {1, given.turns > 0, given.turns};
        end = run_end(it, first);
        for (uint32_t turn = 0; turn < turns[it->ops[first].when]; turn++)
            for (uint32_t i = first; i < end; i++)
                run_op(r, it->ops[i]);
    }
    show(r);
}

static bool refines_on(const program *before, const program *after, input given) {
    run src = {.is_src = true};
    run_program(&src, before, given);
    if (src.is_undefined)
        return true;
    run tgt = {.is_doubtful = src.is_doubtful};
    run_program(&tgt, after, given);
    uint32_t result = src.registers[before->result];
    bool refines = src.shown_count == tgt.shown_count &&
                   (result == INDETERMINATE || result == tgt.registers[after->result]);
    for (uint32_t i = 0; refines && i < src.shown_count * POINTERS; i++) {
        cell a = src.shown[i / POINTERS][i % POINTERS], b = tgt.shown[i / POINTERS][i % POINTERS];
        refines = a.value == INDETERMINATE ||
                  (a.value == b.value && (src.is_doubtful || !(b.refuses & ~a.refuses)));
    }
    return refines;
}

static bool refines(const program *before, const program *after) {
    static const uint32_t aliasings[][POINTERS] = {
        {0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {0, 1, 2}};
    for (size_t i = 0; i < SP_COUNT_OF(aliasings); i++) {
        uint32_t cases = (MOST_TURNS + 1) * TYPES * (i ? TYPES : 1U) * (i == 4 ? TYPES : 1U);
        for (uint32_t n = 0; n < cases; n++) {
            input given = {.turns = n % (MOST_TURNS + 1)};
            for (uint32_t j = 0, rest = n / (MOST_TURNS + 1); j < POINTERS; j++, rest /= TYPES) {
                given.places[j] = aliasings[i][j];
                given.types[j] = rest % TYPES;
            }
            if (!refines_on(before, after, given))
                return false;
        }
    }
    return true;
}

// Whether the two do the same where all accesses are apart, so that the prover has work to do.
static bool is_plausible(program before, program after) {
    for (uint32_t i = 0; i < MOST_OPS; i++)
        before.ops[i].type = before.ops[i].source_type = after.ops[i].type =
            after.ops[i].source_type = UNTYPED;
    return refines_on(&before, &after, (input){{0, 1, 2}, .turns = 0}) &&
           refines_on(&before, &after, (input){{0, 1, 2}, .turns = MOST_TURNS});
}

static uint32_t any_value(sp_random *random, const program *in, uint32_t ahead_of) {
    uint32_t value = sp_random_percent(random, 20);
    for (uint32_t i = 0; i < ahead_of; i++)
        if (in->ops[i].kind == LOAD && sp_random_percent(random, 60))
            value = in->ops[i].value;
    return value;
}

static uint32_t any_pointer(sp_random *random) {
    return sp_random_percent(random, 50) ? 0 : sp_random_below(random, POINTERS);
}

static void insert_op(sp_random *random, program *into, uint32_t at, uint32_t *registers) {
    static const kind kinds[] = {STORE, STORE, STORE, STORE, STORE, STORE,   STORE,      LOAD,
                                 LOAD,  LOAD,  LOAD,  COPY,  COPY,  CLOBBER, COPY_BLANK, CALL};
    op made = {.kind = kinds[sp_random_below(random, SP_COUNT_OF(kinds))]};
    made.to = any_pointer(random);
    made.from = any_pointer(random);
    made.type = sp_random_percent(random, 30) ? INT : sp_random_below(random, TYPES);
    made.source_type = sp_random_percent(random, 50) ? made.type : sp_random_below(random, TYPES);
    made.value = made.kind == LOAD ? (*registers)++ : any_value(random, into, at);
    if (made.kind != LOAD && sp_random_percent(random, 25))
        made.when = sp_random_below(random, WHENS);
    memmove(into->ops + at + 1, into->ops + at, (into->count++ - at) * sizeof made);
    into->ops[at] = made;
}

static void mutate(sp_random *random, program *it, uint32_t *registers) {
    uint32_t at = sp_random_below(random, it->count);
    op *chosen = &it->ops[at], old = *chosen;
    switch (sp_random_below(random, 8)) {
    case 0:
    case 1:
        *chosen = it->ops[at - (at > 0)];
        it->ops[at - (at > 0)] = old;
        return;
    case 2:
    case 3:
        if (it->count > 1)
            memmove(chosen, chosen + 1, (--it->count - at) * sizeof old);
        return;
    case 4:
        *(sp_random_percent(random, 70) ? &chosen->type : &chosen->source_type) =
            sp_random_below(random, TYPES);
        return;
    case 5:
        insert_op(random, it, at, registers);
        return;
    case 6:
        chosen->when = old.kind == LOAD || old.when ? ALWAYS : sp_random_below(random, WHENS);
        return;
    default:
        it->result = any_value(random, it, it->count);
    }
}

// The parser rejects a register that is used ahead of its load.
static void judge(oracle *with, const program *before, const program *after, uint32_t *proved) {
    char *texts[] = {program_text(before), program_text(after)};
    sp_error error;
    sp_module *modules[] = {parse_or_fail(texts[0]), try_parse(texts[1], &error)};
    if (modules[1]) {
        const sp_func *src = func_or_fail(modules[0], "test"),
                      *tgt = func_or_fail(modules[1], "test");
        bool is_right = refines(before, after);
        sp_proof_options how = {sp_cpu_now() + SECONDS,
                                .thorough = sp_random_percent(&with->random, 25),
                                .granted = sp_properties_of(modules[1])->inherent};
        if (!is_right && sp_random_percent(&with->random, 25))
            how.mischief = sp_random_next(&with->random);
        bool is_proved = sp_find_proof(with->solver, src, tgt, &how).proved;
        if (is_proved && !is_right)
            report_wrong_proof(with, "the model of types refutes it", texts[0], texts[1]);
        else if (is_proved && sp_search(with->runner, src, tgt, &(sp_search_options){.runs = RUNS})
                                  .counterexample)
            report_wrong_proof(with, "the interpreter refutes it", texts[0], texts[1]);
        with->valid++;
        with->refuted += !is_right;
        *proved += is_proved;
        sp_module_free(modules[1]);
    }
    sp_module_free(modules[0]);
    free(texts[0]);
    free(texts[1]);
}

static void no_pair_that_leaves_or_reads_a_wrong_type_is_proved(void **state) {
    oracle *with = *state;
    sp_random *random = &with->random;
    uint32_t proved = 0;
    while (with->valid < PAIRS * with->scale) {
        program before = {0};
        uint32_t registers = 2;
        for (uint32_t count = 2 + sp_random_below(random, 5); before.count < count;)
            insert_op(random, &before, before.count, &registers);
        before.result = any_value(random, &before, before.count);
        program after = before;
        for (uint32_t changes = 1 + sp_random_below(random, 3); changes--;)
            mutate(random, &after, &registers);
        if (memcmp(&before, &after, sizeof before) != 0 && is_plausible(before, after) &&
            (!refines(&before, &after) || sp_random_percent(random, 10)))
            judge(with, &before, &after, &proved);
    }
    print_message("%u of %u right pairs are proved\n", proved, with->valid - with->refuted);
    assert_true(with->refuted > with->valid / 2 && proved > (with->valid - with->refuted) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ORACLE_TEST(no_pair_that_leaves_or_reads_a_wrong_type_is_proved)};
    return cmocka_run_group_tests_name("effective types", tests, NULL, NULL);
}
