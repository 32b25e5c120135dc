#include "cli/findings/state.h"

#include <string.h>

#include "cli/common/output.h"
#include "fuzz/campaign/disk.h"

const char *sp_state_name(sp_state state) {
    static const char *const names[SP_STATES] = {"fixed", "still failing", "undecided"};
    return names[state];
}

sp_rechecked sp_rechecked_of(const json_t *fault, sp_verdict verdict, const char *reason) {
    if (!fault)
        return (sp_rechecked){verdict == SP_PROVED ? SP_FIXED : SP_UNDECIDED, verdict,
                              .reason = reason};
    return (sp_rechecked){SP_STILL_FAILING, verdict, sp_json_member(fault, "kind"), reason,
                          json_object_get(fault, "counterexample")};
}

void sp_print_rechecked(const sp_options *options, const json_t *facts, const sp_rechecked *now) {
    const char *name = sp_json_member(facts, "name"), *verdict = sp_verdict_name(now->verdict);
    if (options->json) {
        json_t *line = json_pack(
            "{ss ss ss ss so sO*}", "finding", name, "status", sp_state_name(now->state), "kind",
            now->kind ? now->kind : sp_json_member(facts, "kind"), "verdict", verdict, "reason",
            sp_json_text(now->reason), "counterexample", now->counterexample);
        sp_print_json(stdout, line);
        json_decref(line);
        return;
    }
    sp_arena arena = {0};
    printf("%s: ", name);
    sp_print_coloured(stdout, sp_state_name(now->state), 0);
    if (now->state != SP_FIXED)
        sp_print_plain(stdout, sp_format(&arena, " (%s)%s%.*s", now->kind ? now->kind : verdict,
                                         *now->reason ? ": " : "", (int)strcspn(now->reason, "\n"),
                                         now->reason));
    putchar('\n');
    sp_arena_free(&arena);
}
