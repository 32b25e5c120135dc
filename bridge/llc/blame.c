// `-opt-bisect-limit=N` makes llc skip every optional pass after the Nth. The one that brings the
// fault is found by halving.
#include "bridge/llc/blame.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "results/cause.h"

#define RUNNING "BISECT: running pass ("

// What follows the last `lead`, up to one of the `ends`. NULL where there is none.
static const char *last_after(sp_arena *arena, const char *text, const char *lead,
                              const char *ends) {
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, lead));)
        last = at += strlen(lead);
    return last ? sp_strndup(arena, last, strcspn(last, ends)) : NULL;
}

// The innermost frame that has a name, below those of the signal's handler.
static const char *frame_of(sp_arena *arena, const char *errors) {
    for (const char *at = errors; (at = strstr(at, " llvm::")); at++)
        if (strncmp(at, " llvm::sys::", strlen(" llvm::sys::")) != 0)
            return sp_strndup(arena, at + 1, strcspn(at + 1, "(<\n"));
    return NULL;
}

// What cannot be selected is told by its op. The rest of the line varies with the access.
static const char *words_of(sp_arena *arena, const char *errors) {
    sp_cause cause = sp_cause_of_message(errors);
    return sp_strndup(arena, cause.text,
                      strstr(cause.text, "Cannot select") ? strcspn(cause.text, "<(")
                                                          : strlen(cause.text));
}

const char *sp_llc_crash_cause(sp_arena *arena, const char *errors) {
    const char *frame = frame_of(arena, errors);
    if (strstr(errors, "LLVM ERROR") || strstr(errors, "Assertion") ||
        strstr(errors, "UNREACHABLE"))
        return words_of(arena, errors);
    return frame ? sp_format(arena, "dies in or below %s", frame) : "dies of a signal";
}

// The pass that has run last, if the fault shows with this limit; else NULL. `limit` may fall.
static const char *shows_at(sp_arena *arena, sp_llc *llc, sp_trial_plan plan, uint32_t *limit) {
    sp_llc_trial trial;
    plan.flag = sp_format(arena, "-opt-bisect-limit=%u", *limit);
    const char *pass = NULL;
    if (sp_llc_try(&trial, llc, &plan, &(sp_error){0}) && trial.tried.count &&
        trial.tried.at[0].fault.outcome) {
        char *line = (char *)last_after(arena, trial.image.errors, RUNNING, "\n");
        *limit = line ? (uint32_t)strtoul(line, &line, 10) : 0;
        char *end = line ? strstr(line, " on ") : NULL;
        pass = end && end > line + 2 ? sp_strndup(arena, line + 2, (size_t)(end - line - 2)) : "";
    }
    sp_llc_trial_free(&trial);
    return pass;
}

// "" where the fault shows with no optional pass at all.
static const char *bisect(sp_arena *arena, sp_llc *llc, sp_trial_plan plan) {
    uint32_t right = 0, wrong = INT32_MAX - 1, none = 0;
    const char *pass = shows_at(arena, llc, plan, &none) ? "" : shows_at(arena, llc, plan, &wrong);
    while (pass && *pass && wrong > right + 1) {
        uint32_t middle = right + (wrong - right) / 2;
        const char *last = shows_at(arena, llc, plan, &middle);
        *(last ? &wrong : &right) = middle;
        pass = last ? last : pass;
    }
    return pass ? pass : "";
}

void sp_llc_blame(sp_llc *llc, sp_trial_plan plan, json_t *facts) {
    sp_arena arena = {0};
    bool is_wrong = json_object_get(facts, "counterexample");
    plan.function = json_string_value(json_object_get(facts, "function"));
    const char *pass =
        is_wrong ? bisect(&arena, llc, plan)
                 : last_after(&arena, sp_json_member(facts, "errors"), "Running pass '", "'\n");
    if (pass && *pass)
        json_object_set_new(facts, "pass", sp_json_text(pass));
    sp_program *program = is_wrong ? sp_program_read(plan.file, plan.text, strlen(plan.text),
                                                     SP_LANGUAGE_LL, &(sp_error){0})
                                   : NULL;
    const sp_func *func =
        program ? sp_module_func(sp_program_module(program, false), plan.function) : NULL;
    if (func)
        json_object_set_new(
            facts, "cause",
            sp_json_text(sp_cause_with_needs(sp_json_member(facts, "cause"), func).text));
    sp_program_free(program);
    sp_arena_free(&arena);
}
