// Puts what the player has found as a counterexample. Its "after" is llc's code.
#include <inttypes.h>
#include <string.h>

#include "bridge/llc/trial.h"
#include "core/base/format.h"

typedef struct account {
    sp_counterexample *found;
    sp_arena *arena;
    const sp_take *take;
    sp_mishap mishap;
    const char *cause;
} account;

static void say(account *a, sp_difference kind, const char *expected, const char *got,
                const char *summary) {
    a->found->kind = kind;
    a->found->before.value = sp_strdup(a->arena, expected);
    a->found->after.value = sp_strdup(a->arena, got);
    a->found->summary = summary;
}

// By the object that it is nearest to. NULL where it is near none.
static const char *place_of(const account *a, uint64_t address) {
    const sp_scene *scene = &a->take->scene;
    for (uint64_t reach = 0; reach <= SP_PAGE; reach = reach ? 8 * reach : 1) {
        for (uint32_t i = 1; i < scene->bases.count; i++) {
            const sp_base *base = &scene->bases.at[i];
            uint64_t offset = address - base->address;
            if (base->kind == SP_BASE_OBJECT && base->address &&
                offset - (uint64_t)base->start + reach <
                    (uint64_t)(base->end - base->start) + 2 * reach)
                return sp_strdup(a->arena,
                                 sp_datum_words(a->arena, scene, (sp_datum){offset, 0, i}));
        }
    }
    return NULL;
}

static const char *number(account *a, uint64_t bits) {
    return sp_format(a->arena, "0x%02" PRIx64, bits);
}

static void explain_sight(account *a) {
    const sp_scene *scene = &a->take->scene;
    const sp_sight *sight = &scene->sights.at[a->mishap.detail];
    sp_datum value = sight->bytes.value;
    const char *place = value.base ? place_of(a, a->mishap.found) : NULL;
    const char *expected =
        value.base ? sp_datum_words(a->arena, scene, value) : number(a, value.bits);
    const char *got = place ? place : number(a, a->mishap.found & value.known);
    bool is_call = scene->stops.at[sight->stop].op;
    sp_difference kind = sight->bytes.size ? SP_DIFFERENT_BYTE
                         : is_call         ? SP_DIFFERENT_ARGUMENT
                                           : SP_DIFFERENT_RESULT;
    say(a, kind, expected, got,
        sp_format(a->arena, "%s should be %s, but is %s", sp_sight_words(a->arena, scene, sight),
                  expected, got));
    if (sight->bytes.size)
        a->found->place = sp_strdup(a->arena, sp_datum_words(a->arena, scene, sight->bytes.at));
}

static void explain_volatile(account *a) {
    const sp_scene_access *access = a->take->due.at[a->mishap.detail].access;
    bool drops = a->mishap.outcome == SP_DROPS_VOLATILE;
    const char *op = access->op->op == SP_OP_LOAD    ? "volatile load"
                     : access->op->op == SP_OP_STORE ? "volatile store"
                                                     : "volatile fill or copy";
    a->found->place = sp_strdup(a->arena, sp_datum_words(a->arena, &a->take->scene, access->at));
    sp_position at = access->op->position;
    a->found->fault = (sp_mention){op, NULL, {sp_strdup(a->arena, at.file), at.line}};
    say(a, SP_DIFFERENT_EVENT, op, drops ? "no such access" : "more than one access",
        sp_format(a->arena, "the code %s the %s at %s",
                  drops ? "leaves out, or moves," : "repeats, or splits,", op, a->found->place));
    a->cause = access->writes ? (drops ? "drops a volatile write" : "repeats a volatile write")
                              : (drops ? "drops a volatile load" : "repeats a volatile load");
}

static void explain_stray(account *a) {
    const char *place = a->found->place = place_of(a, a->mishap.detail);
    place = place ? place : "no object";
    if (a->mishap.outcome == SP_CODE_TRAPS) {
        say(a, SP_DIFFERENT_EXIT, "returns", "traps",
            a->found->place
                ? sp_format(a->arena, "the code traps at %s, where it has no bytes", place)
                : "the code traps");
        a->cause = "traps";
    } else if (a->mishap.outcome == SP_CHANGES_BYTE) {
        say(a, SP_DIFFERENT_BYTE, "unchanged", number(a, a->mishap.found),
            sp_format(a->arena, "the code changes byte %s, which it should leave alone", place));
    } else {
        say(a, SP_AFTER_WRITES, "does not write it", "writes it",
            sp_format(a->arena, "the code writes byte %s back, though another thread may own it",
                      place));
        a->found->harm = SP_HARM_RACE;
        a->cause = "adds a write";
    }
}

static void explain(account *a) {
    const sp_scene *scene = &a->take->scene;
    sp_mishap *mishap = &a->mishap;
    // The code may have spoilt the player's own numbers.
    uint32_t limit = mishap->outcome == SP_WRONG_SIGHT  ? scene->sights.count
                     : mishap->outcome == SP_WRONG_STOP ? scene->stops.count
                                                        : a->take->due.count;
    if (mishap->outcome >= SP_DROPS_VOLATILE && mishap->outcome != SP_RUNS_ON &&
        mishap->detail >= limit)
        *mishap = (sp_mishap){.outcome = SP_CODE_TRAPS};
    if (mishap->outcome == SP_WRONG_SIGHT) {
        explain_sight(a);
    } else if (mishap->outcome == SP_WRONG_STOP) {
        const char *due = sp_strdup(a->arena, scene->stops.at[mishap->detail].name);
        say(a, SP_DIFFERENT_EVENT, due, mishap->found ? "another call" : "the end",
            sp_format(a->arena, "the code %s where %s%s is due",
                      mishap->found ? "makes another call" : "returns",
                      scene->stops.at[mishap->detail].op ? "the " : "", due));
        a->cause = "makes other calls";
    } else if (mishap->outcome == SP_RUNS_ON) {
        say(a, SP_AFTER_LOOPS, "returns", "runs on", "the code does not end");
        a->cause = "does not end";
    } else {
        (mishap->outcome >= SP_DROPS_VOLATILE ? explain_volatile : explain_stray)(a);
    }
}

sp_counterexample *sp_llc_counterexample(const sp_llc_trial *trial, const sp_tried *tried,
                                         const char **cause) {
    sp_arena arena = {0};
    sp_runner *runner = sp_runner_new();
    sp_take take =
        sp_plan_take(&arena, runner, trial->llc, &trial->image, tried->func, tried->fault.number);
    sp_counterexample *found = sp_scene_input(runner);
    account a = {found, &found->arena, &take, tried->fault, "gives a wrong value"};
    explain(&a);
    *cause = a.cause;
    sp_runner_free(runner);
    sp_arena_free(&arena);
    return found;
}
