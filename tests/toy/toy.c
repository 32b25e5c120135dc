// A whole compiler in one file, as docs/adding-a-compiler.md describes it. A program is lines of
// `set CELL NUMBER` and `show CELL`. Its one pass drops a `set` whose cell is set again, and
// wrongly overlooks a `show` between the two unless TOY_IS_FIXED is set.
#include <stdlib.h>

#include "bridge/compiler.h"
#include "core/base/format.h"
#include "core/base/random.h"
#include "core/base/words.h"
#include "core/text/text.h"
#include "fuzz/reduce/lines.h"

enum { CELLS = 8, LINES = 12 };

typedef struct line {
    bool sets, is_dropped;
    unsigned long cell, number;
} line;

typedef struct program {
    const char *file;
    SP_VEC(line) lines;
} program;

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, "toy");
}

static bool open_toy(sp_target *target, sp_error *error) {
    (void)error;
    target->version = "1";
    return true;
}

static bool is_dead(const program *p, uint32_t index) {
    for (uint32_t i = index + 1; i < p->lines.count; i++)
        if (p->lines.at[i].cell == p->lines.at[index].cell &&
            (p->lines.at[i].sets || getenv("TOY_IS_FIXED")))
            return p->lines.at[i].sets;
    return false;
}

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    (void)target;
    program *p = SP_NEW(&made->arena, program);
    p->file = file;
    for (char *rest = sp_strdup(&made->arena, text); rest && *rest;) {
        char *words = strsep(&rest, "\n"), *end = strchrnul(words, ' ');
        line next = {sp_starts_with(words, "set "), .cell = strtoul(end, &end, 10)};
        next.number = next.sets ? strtoul(end, &end, 10) % 128 : 0;
        if (*end || next.cell >= CELLS || !(next.sets || sp_starts_with(words, "show "))) {
            made->status = SP_TARGET_REJECTED;
            sp_fail(&made->error, file, p->lines.count + 1, "expected `set` or `show`");
            return;
        }
        SP_PUSH(&made->arena, p->lines, next);
    }
    bool changes = false;
    for (uint32_t i = 0; i < p->lines.count; i++)
        changes |= p->lines.at[i].is_dropped = p->lines.at[i].sets && is_dead(p, i);
    if (changes)
        SP_PUSH(&made->arena, made->units, (sp_unit){"main", .is_step = true, .own = p});
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const program *p = unit->own;
    (void)coarse;
    visit(context,
          &(sp_step){"main", "drop", .position = {p->file, 1}, .changes_memory = true, .own = p});
}

static const char *add_side(sp_arena *arena, const char *text, const program *p, bool is_tgt) {
    text = sp_format(arena, "%sfunc @%s(%%cells: ptr) {\n", text, is_tgt ? "tgt" : "src");
    for (uint32_t i = 0; i < p->lines.count; i++) {
        const line *l = &p->lines.at[i];
        if (is_tgt && l->is_dropped)
            continue;
        text = sp_format(arena, "%s  %%at%u = ptradd %%cells, i64 %lu\n", text, i, l->cell);
        text = l->sets ? sp_format(arena, "%s  store %%at%u, i8 %lu\n", text, i, l->number)
                       : sp_format(arena, "%s  %%shown%u: i8 = load %%at%u volatile\n", text, i, i);
    }
    return sp_format(arena, "%s  ret\n}\n", text);
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    sp_arena arena = {0};
    const char *text = add_side(
        &arena, add_side(&arena, "ssa 1 llvm little ptr=64\n", step->own, false), step->own, true);
    sp_error error;
    sp_module *module = sp_parse("toy.ssa", text, strlen(text), &error);
    sp_arena_free(&arena);
    if (module)
        return sp_judge_pair(module, module->funcs.at[0], module->funcs.at[1], step, judging);
    sp_judged judged = {.result = {SP_UNKNOWN, .changed = true}};
    snprintf(judged.result.reason, sizeof judged.result.reason, "%.200s", error.cause);
    return judged;
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    (void)target;
    const char *text = "";
    for (uint64_t i = 0; i < LINES; i++) {
        unsigned lot = (unsigned)sp_hash_mix(sp_hash_mix(seed, index), i);
        text = lot % 4 ? sp_format(arena, "%sset %u %u\n", text, lot / 4 % CELLS, lot / 64 % 100)
                       : sp_format(arena, "%sshow %u\n", text, lot / 4 % CELLS);
    }
    return text;
}

extern const sp_compiler sp_toy_compiler; // as its row in compilers.def would declare it
const sp_compiler sp_toy_compiler = {
    "toy",
    claims,
    open_toy,
    .source = {compile, each_step, judge, generate, sp_reduce_lines, .extension = "toy",
               .culprit = "drop", .campaign_seconds = 1},
};
