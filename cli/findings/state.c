#include "cli/findings/state.h"

#include <string.h>

#include "cli/common/output.h"
#include "results/harm.h"

const char *sp_state_name(sp_state state) {
    static const char *const names[SP_STATES] = {"fixed", "still failing", "undecided"};
    return names[state];
}

// Where output is only ever run, as a back end's is, there is no proof to wait for.
static bool passes_all_runs(const sp_diagnosis *now) {
    return now->steps && now->tested == now->steps && !now->finding.facts;
}

// A crash is over once the target runs, and a miscompilation once the output is proved. A known
// looseness that is left does not keep a worse fault alive.
static sp_state state_of(const json_t *facts, const sp_diagnosis *now) {
    bool was_tolerated = sp_finding_harm(facts) == SP_HARM_TOLERATED;
    if (now->finding.facts &&
        (was_tolerated || sp_finding_harm(now->finding.facts) != SP_HARM_TOLERATED))
        return SP_STILL_FAILING;
    bool is_right = now->verdict == SP_PROVED || (now->otherwise_proved && !was_tolerated) ||
                    passes_all_runs(now);
    bool was_wrong = strcmp(sp_json_member(facts, "kind"), "miscompile") == 0;
    return now->ran && (is_right || !was_wrong) ? SP_FIXED : SP_UNDECIDED;
}

static void print_json(const json_t *facts, const sp_diagnosis *now, sp_state state) {
    const json_t *fault = now->finding.facts ? now->finding.facts : facts;
    json_t *line =
        json_pack("{ss ss ss ss sO* ss ss ss* so sO*}", "finding", sp_json_member(facts, "name"),
                  "status", sp_state_name(state), "kind", sp_json_member(fault, "kind"), "harm",
                  sp_harm_name(sp_finding_harm(fault)), "looseness",
                  json_object_get(fault, "looseness"), "stored_harm",
                  sp_harm_name(sp_finding_harm(facts)), "verdict", sp_verdict_name(now->verdict),
                  "otherwise", now->otherwise_proved ? sp_verdict_name(SP_PROVED) : NULL, "reason",
                  sp_json_text(now->reason), "counterexample",
                  json_object_get(now->finding.facts, "counterexample"));
    sp_print_json(stdout, line);
    json_decref(line);
}

static const char *fault_words(sp_arena *arena, const json_t *facts, const json_t *fault) {
    sp_harm was = sp_finding_harm(facts), is = sp_finding_harm(fault);
    if (!json_object_get(fault, "counterexample"))
        return sp_json_member(fault, "kind");
    return sp_format(arena, "%s, %s%s%s", sp_json_member(fault, "kind"), sp_harm_name(is),
                     was == is ? "" : ", was ", was == is ? "" : sp_harm_name(was));
}

static void print_line(const json_t *facts, const sp_diagnosis *now, sp_state state) {
    sp_arena arena = {0};
    printf("%s: ", sp_json_member(facts, "name"));
    sp_print_coloured(stdout, sp_state_name(state), 0);
    if (state == SP_FIXED && now->finding.facts)
        sp_print_plain(stdout, sp_format(&arena, " (what is left is tolerated: %s)",
                                         sp_json_member(now->finding.facts, "looseness")));
    else if (state == SP_FIXED && passes_all_runs(now))
        sp_print_plain(stdout, sp_format(&arena, " (only tested): %s", now->reason));
    else if (state != SP_FIXED)
        sp_print_plain(stdout,
                       sp_format(&arena, " (%s)%s%.*s",
                                 now->finding.facts ? fault_words(&arena, facts, now->finding.facts)
                                                    : sp_verdict_name(now->verdict),
                                 *now->reason ? ": " : "", (int)strcspn(now->reason, "\n"),
                                 now->reason));
    putchar('\n');
    sp_arena_free(&arena);
}

sp_state sp_report_rechecked(const sp_options *options, const json_t *facts,
                             const sp_diagnosis *now, sp_rechecks *counts) {
    sp_state state = state_of(facts, now);
    (options->json ? print_json : print_line)(facts, now, state);
    counts->states[state]++;
    // A milder fault that still shows does not tell that the stored one is gone.
    counts->failing +=
        state == SP_STILL_FAILING &&
        (!options->has_fail_on || sp_finding_fails(now->finding.facts, options->fail_on) ||
         sp_finding_fails(facts, options->fail_on));
    return state;
}
