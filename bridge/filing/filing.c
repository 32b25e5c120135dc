// A script is kept only once it has been seen to fail with the pass and to succeed without it. The
// exceptions are a hang, and a whole program: its row has run that already, or else it is the
// user's, and may do anything.
#include "bridge/filing/filing.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/compiler.h"
#include "bridge/filing/papers.h"
#include "results/harm.h"
#include "results/trust.h"

enum { MOST_SURVEYED = 10, MOST_RUN = 100, MOST_ATTEMPTS = 5, MOST_TRIES = 4 };

typedef enum effort { ONLY_WRITE, RUN, SURVEY } effort;

static sp_demo demo_of(const sp_finding *finding, uint32_t attempt) {
    const json_t *facts = finding->facts, *args = json_object_get(facts, "opt_args");
    sp_demo demo = {.finding = finding, .attempt = attempt};
    const char *alone = json_object_get(facts, "reduced_target") ? "reduced_target" : "target";
    sp_words words = {0};
    for (size_t i = 0; i < json_array_size(args); i++)
        SP_PUSH(&demo.arena, words, json_string_value(json_array_get(args, i)));
    demo.spec = (sp_target_spec){json_string_value(json_object_get(facts, alone)),
                                 json_string_value(json_object_get(facts, "opt")), words.at,
                                 words.count, .language = sp_json_member(facts, "language")};
    return demo;
}

static void conclude(json_t *facts, bool shown, const char *words) {
    json_object_update_new(facts, json_pack("{sb so}", "shown", shown, "run", sp_json_text(words)));
}

static const char *why_not_shown(sp_demo *demo, const char *script, sp_script_run *faulty) {
    *faulty = sp_run_script(demo, script, SP_DEMO_FAULTY, NULL);
    if (faulty->status == SP_SCRIPT_FIXED)
        return sp_demo_is_miscompile(demo) ? "the program printed what it should"
                                           : "the stock compiler did not fail on it";
    if (faulty->status != SP_SCRIPT_SHOWS) {
        demo->can_retry = false;
        return sp_format(&demo->arena, "the program was not built: %s", faulty->complaint);
    }
    bool is_checked = !sp_demo_is_miscompile(demo) || !demo->expected || demo->off_may_fail;
    return is_checked || sp_run_script(demo, script, SP_DEMO_OFF, NULL).status == SP_SCRIPT_FIXED
               ? NULL
               : "the program went wrong without the pass too";
}

static bool try_script(sp_demo *demo, const char *script) {
    json_t *facts = demo->finding->facts;
    sp_script_run faulty;
    const char *why_not = why_not_shown(demo, script, &faulty);
    conclude(facts, !why_not,
             why_not                       ? why_not
             : sp_demo_is_miscompile(demo) ? "it prints something else than it should"
                                           : "the stock compiler fails on it");
    if (!why_not && faulty.got)
        json_object_update_new(facts, json_pack("{so so}", "output", sp_json_text(faulty.got),
                                                "right_output", sp_json_text(faulty.expected)));
    return !why_not;
}

// Whether the script is to be kept.
static bool vouch_for(sp_demo *demo, const sp_compiler *row, const char *script) {
    json_t *facts = demo->finding->facts;
    if (!strcmp(sp_json_member(facts, "kind"), sp_fault_name(SP_HANG))) {
        conclude(facts, true, "the compiler outlasted its time limit");
        return true;
    }
    if (!row->source.run || !sp_demo_is_miscompile(demo))
        return try_script(demo, script);
    if (json_object_get(facts, "shown"))
        return json_is_true(json_object_get(facts, "shown"));
    conclude(facts, false, "the program was not run, since it is your own. reproduce.sh runs it");
    return true;
}

static void find_script(sp_demo *demo, const sp_compiler *row, sp_finding *finding) {
    json_t *facts = finding->facts;
    bool is_blocked = demo->obstacle && sp_demo_is_miscompile(demo);
    char *script = demo->compile && !is_blocked ? sp_script_of(demo) : NULL;
    if (script && vouch_for(demo, row, script))
        finding->papers[SP_PAPER_SCRIPT] = script;
    else
        free(script);
    if (is_blocked && !json_object_get(facts, "shown"))
        conclude(facts, false,
                 sp_format(&demo->arena, "the program was not run: %s", demo->obstacle));
}

static void file(sp_filer *filer, sp_finding *finding, effort most) {
    json_t *facts = finding->facts;
    sp_demo demo = demo_of(finding, 0);
    const sp_compiler *row = sp_compiler_for(&demo.spec);
    if (row && row->runs_input)
        sp_trust(SP_RUNNABLE_SOURCE, (const char *[]){finding->texts[SP_FILE_BEFORE]}, 1);
    demo.only_words = most == ONLY_WRITE;
    while (row && row->demonstrate) {
        row->demonstrate(&demo);
        if (demo.only_words)
            break;
        find_script(&demo, row, finding);
        uint32_t next = demo.attempt + 1;
        if (finding->papers[SP_PAPER_SCRIPT] || !demo.can_retry || next == MOST_ATTEMPTS)
            break;
        sp_arena_free(&demo.arena);
        demo = demo_of(finding, next);
    }
    if (!json_object_get(facts, "shown"))
        json_object_set_new(facts, "shown", json_false());
    bool is_shown = json_is_true(json_object_get(facts, "shown"));
    if (most == SURVEY && strcmp(sp_json_member(facts, "kind"), sp_fault_name(SP_HANG)) != 0)
        sp_survey(filer, &demo, is_shown ? finding->papers[SP_PAPER_SCRIPT] : NULL);
    finding->papers[SP_PAPER_REPORT] = sp_report_of(&demo, most != ONLY_WRITE);
    sp_arena_free(&demo.arena);
}

void sp_file(sp_filer *filer, sp_finding *finding) {
    bool is_tolerated = sp_finding_harm(finding->facts) == SP_HARM_TOLERATED;
    filer->filed += !is_tolerated;
    if (filer->filed > MOST_RUN && !is_tolerated)
        conclude(finding->facts, false,
                 "the program was not run, as there are so many findings: check it by itself");
    file(filer, finding,
         is_tolerated || filer->filed > MOST_RUN ? ONLY_WRITE
         : filer->filed > MOST_SURVEYED          ? RUN
                                                 : SURVEY);
}

static bool may_replace(sp_filer *filer, const json_t *facts, const json_t *kept) {
    if (json_object_get(facts, "shown"))
        return sp_finding_is_smaller(facts, kept);
    if (json_integer_value(json_object_get(facts, "instructions")) <
        json_integer_value(json_object_get(kept, "instructions")))
        return true;
    const char *name = sp_json_member(facts, "name");
    uint8_t *tries = &filer->tries[sp_hash_bytes(name, strlen(name)) % SP_COUNT_OF(filer->tries)];
    bool may_show = sp_finding_harm(facts) == SP_HARM_VALUE && *tries < MOST_TRIES &&
                    json_object_get(kept, "run") && !json_is_true(json_object_get(kept, "shown"));
    *tries += may_show;
    return may_show;
}

bool sp_file_if_better(sp_filer *filer, sp_finding *finding, const json_t *kept) {
    if (kept && !may_replace(filer, finding->facts, kept))
        return false;
    file(filer, finding, sp_finding_harm(finding->facts) == SP_HARM_TOLERATED ? RUN : SURVEY);
    return true;
}
