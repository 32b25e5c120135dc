#include "tests/support/oracle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/format.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"
#include "verify/derived/derived.h"

enum { FEW_RUNS = 8, MANY_RUNS = 60 };
static const double SECONDS_TO_PROVE = 2, SECONDS_TO_ATTACK = 0.03;

static double setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 1;
}

int start_oracle(void **state) {
    oracle *with = *state = malloc(sizeof *with);
    if (!with)
        return 1;
    *with = (oracle){.programs = read_grammar("tests/support/programs.grammar"),
                     .solver = sp_solver_new(),
                     .runner = sp_runner_new(),
                     .random = {sp_hash_mix(0, (uint64_t)setting("ORACLE_SEED"))},
                     .scale = setting("ORACLE_SCALE")};
    return 0;
}

int finish_oracle(void **state) {
    oracle *with = *state;
    bool failed = with->wrong;
    printf("# %u pairs, %u shown to be wrong, %u of those proved\n", with->valid, with->refuted,
           with->wrong);
    sp_arena_free(&with->programs.arena);
    sp_arena_free(&with->arena);
    sp_solver_free(with->solver);
    sp_runner_free(with->runner);
    free(with);
    return failed;
}

bool is_proved(oracle *with, const sp_func *src, const sp_func *tgt, sp_proof_options how) {
    if (how.deadline == 0)
        how.deadline = sp_cpu_now() + SECONDS_TO_PROVE;
    return sp_find_proof(with->solver, src, tgt, &how).proved;
}

// With the loosenesses granted, a difference that they tolerate does not count.
static const char *difference(oracle *with, const sp_func *src, const sp_func *tgt, uint32_t runs,
                              sp_loosenesses granted) {
    tgt->module->loosenesses = granted;
    sp_search_options options = {runs, .seed = 1, .rough = true,
                                 .ignored = granted ? sp_harms_up_to(SP_HARM_TOLERATED) : 0};
    sp_counterexample *found = sp_search(with->runner, src, tgt, &options).counterexample;
    const char *summary = found ? sp_strdup(&with->arena, found->summary) : NULL;
    sp_counterexample_free(found);
    return summary;
}

bool is_wrongly_proved(oracle *with, const sp_func *src, const sp_func *tgt, attack how,
                       const char **why) {
    if (!sp_comparable(src, tgt, &(sp_error){0}) || sp_has_derived_ops(src) ||
        sp_has_derived_ops(tgt))
        return false;
    const char *shown =
        how.is_wrong ? "it is known to be wrong" : difference(with, src, tgt, FEW_RUNS, 0);
    with->valid++;
    with->refuted += shown != NULL;
    // The honest search comes first, then with the loosenesses, then with every tactic.
    enum { PLAIN, LOOSE, THOROUGH, MISCHIEVOUS };
    bool has_paths = src->blocks.count > 1 || tgt->blocks.count > 1;
    for (uint32_t i = PLAIN; i < MISCHIEVOUS + (shown && has_paths ? how.mischief : 0); i++) {
        if ((i == LOOSE && src->module->dialect != SP_DIALECT_LLVM) ||
            (i == THOROUGH && !how.thorough))
            continue;
        sp_proof_options options = {.deadline = sp_cpu_now() + SECONDS_TO_ATTACK,
                                    .granted = i == LOOSE ? SP_LLVM_LOOSENESSES : 0,
                                    .thorough = how.thorough && i % 4 == THOROUGH,
                                    .no_solver = !how.solver || i >= MISCHIEVOUS + 2 || i == LOOSE,
                                    .mischief = i < MISCHIEVOUS ? 0 : i};
        if (!is_proved(with, src, tgt, options))
            continue;
        *why = shown && i != LOOSE ? shown : difference(with, src, tgt, MANY_RUNS, options.granted);
        if (*why) {
            *why = sp_format(&with->arena, "%s (granted %d, thorough %d, mischief %" PRIu64 ")",
                             *why, i == LOOSE, options.thorough, options.mischief);
            return true;
        }
        if (i == PLAIN)
            break;
    }
    return false;
}

void report_wrong_proof(oracle *with, const char *why, const char *src, const char *tgt) {
    with->wrong++;
    printf("A wrong proof: %s\n--- src\n%s--- tgt\n%s---\n", why, src, tgt);
    fflush(stdout);
    if (with->scale <= 1)
        fail();
}

static bool texts_are_wrongly_proved(oracle *with, const char *const texts[2], attack how,
                                     const char **why) {
    sp_error error;
    sp_module *src = try_parse(texts[0], &error), *tgt = src ? try_parse(texts[1], &error) : NULL;
    bool wrong = tgt && is_wrongly_proved(with, func_or_fail(src, "test"),
                                          func_or_fail(tgt, "test"), how, why);
    sp_module_free(src);
    sp_module_free(tgt);
    return wrong;
}

static const char *without(sp_arena *arena, const char *text, const char *line) {
    const char *found = strstr(text, line);
    return found ? sp_format(arena, "%.*s%s", (int)(found - text), text, found + strlen(line) - 1)
                 : text;
}

// Drops lines, from both sides where both have them.
static void shrink(oracle *with, const char *texts[2], attack how, const char **why) {
    for (int round = 0; round < 4; round++) {
        const char *text = texts[round % 2];
        for (const char *end = strrchr(text, '\n'), *start;
             (start = memrchr(text, '\n', (size_t)(end - text))); end = start) {
            const char *line = sp_strndup(&with->arena, start, (size_t)(end - start) + 1);
            const char *fewer[] = {without(&with->arena, texts[0], line),
                                   without(&with->arena, texts[1], line)};
            if (strstr(fewer[0], "@test") && strstr(fewer[1], "@test") &&
                texts_are_wrongly_proved(with, fewer, how, why))
                memcpy((void *)texts, (const void *)fewer, sizeof fewer);
        }
    }
}

void attack_texts(oracle *with, const char *src, const char *tgt, attack how) {
    const char *texts[] = {src, tgt}, *why;
    if (strcmp(src, tgt) == 0 || !texts_are_wrongly_proved(with, texts, how, &why))
        return;
    const oracle counted = *with;
    if (!how.is_wrong)
        shrink(with, texts, how, &why);
    with->valid = counted.valid;
    with->refuted = counted.refuted;
    report_wrong_proof(with, why, texts[0], texts[1]);
}

draft draft_file(oracle *with, const char *line, uint64_t seed, char side, uint64_t redone) {
    draft made = {&with->programs, &with->arena, side, .redone = redone};
    add_derived(&made, "$Header", ~seed);
    made.choices.count = 0;
    add_text(&made, twin_declarations, strlen(twin_declarations));
    add_derived(&made, line, seed);
    return made;
}

void draft_pair(oracle *with, const char *line, const char *texts[2]) {
    uint64_t seed = sp_random_next(&with->random);
    draft src = draft_file(with, line, seed, '-', 0), tgt = draft_file(with, line, seed, '+', 0);
    texts[0] = text_of(&src);
    texts[1] = text_of(&tgt);
    for (int tries = 0;
         tries < 8 && (strcmp(texts[0], texts[1]) == 0 || sp_random_percent(&with->random, 15));
         tries++) {
        tgt = draft_file(with, line, seed, '+',
                         src.choices.at[sp_random_below(&with->random, src.choices.count)]);
        texts[1] = text_of(&tgt);
    }
}
