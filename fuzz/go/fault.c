// Judges compilations and their pairs, and puts each fault as the facts of a finding.
#include "fuzz/go/fault.h"

#include <stdlib.h>

#include "fuzz/campaign/harm.h"
#include "fuzz/go/cause.h"
#include "fuzz/go/verdict.h"

void sp_go_lab_close(sp_go_lab *lab) {
    sp_checker_free(lab->checker);
    sp_go_bench_close(&lab->bench);
}

static json_t *facts_of(sp_arena *arena, const sp_go_lab *lab, const sp_go_pair *pair,
                        const sp_result *result) {
    sp_position position = sp_go_fault_position(pair, result);
    json_t *facts = json_pack("{ss so so so so si so so so*}", "kind", "miscompile", "pass",
                              sp_json_text(pair->head.pass), "cause",
                              sp_json_text(sp_go_cause(arena, pair, result->counterexample)),
                              "package", sp_json_text(pair->head.package), "function",
                              sp_json_text(sp_go_function_name(arena, &pair->head)), "line",
                              (int)position.line, "summary", sp_json_text(result->reason), "values",
                              sp_go_changed_values(pair, position), "counterexample",
                              lab->describe ? lab->describe(result->counterexample) : NULL);
    sp_finding_set_harm(facts, result->counterexample);
    return facts;
}

sp_verdict sp_go_judge_pair(sp_go_lab *lab, const sp_go_entry *entry, json_t **facts) {
    sp_arena arena = {0};
    sp_error error;
    sp_result result = {.verdict = SP_UNKNOWN};
    sp_go_pair *pair = sp_go_read_pair(&arena, entry, &error);
    *facts = NULL;
    if (pair) {
        lab->checker = lab->checker ? lab->checker : sp_checker_new();
        sp_go_import import = sp_go_import_pair(&arena, pair);
        result = sp_go_check(lab->checker, &import, &lab->check);
        sp_tally_note(lab->tally, pair->head.pass, result.verdict, result.reason);
        if (result.verdict == SP_REFUTED)
            *facts = facts_of(&arena, lab, pair, &result);
        sp_result_free(&result);
        sp_module_free(import.module);
    }
    sp_arena_free(&arena);
    return result.verdict;
}

json_t *sp_go_judge_end(const sp_go_compilation *compilation) {
    if (compilation->status != SP_GO_CRASHED && compilation->status != SP_GO_HUNG)
        return NULL;
    sp_arena arena = {0};
    bool hung = compilation->status == SP_GO_HUNG;
    json_t *cause = sp_json_text(hung ? "the compiler does not end"
                                      : sp_go_crash_cause(&arena, compilation->errors));
    sp_arena_free(&arena);
    return json_pack("{ss ss sO so so}", "kind", hung ? "hang" : "crash", "pass", "compile",
                     "cause", cause, "summary", cause, "errors", sp_json_text(compilation->errors));
}

static bool is_like(const json_t *like, const char *key, const char *text) {
    return !*sp_json_member(like, key) || !strcmp(sp_json_member(like, key), text);
}

static void take_if_like(sp_go_judgement *judgement, json_t *facts, const json_t *like) {
    if (facts && is_like(like, "cause", sp_json_member(facts, "cause")) &&
        is_like(like, "harm", sp_harm_name(sp_finding_harm(facts))) &&
        (!judgement->facts || sp_finding_harm(facts) < sp_finding_harm(judgement->facts))) {
        json_decref(judgement->facts);
        judgement->facts = facts;
    } else {
        json_decref(facts);
    }
}

static bool is_final(const sp_go_judgement *judgement, const json_t *like) {
    return judgement->facts &&
           (json_object_get(like, "harm") || sp_finding_harm(judgement->facts) == SP_HARM_VALUE);
}

sp_go_judgement sp_go_judge_file(sp_arena *arena, sp_go_lab *lab, const char *source,
                                 const json_t *like, const char *function) {
    sp_go_compilation made = sp_go_compile(arena, &lab->bench, source);
    sp_go_judgement judgement = {.verdict = made.status ? SP_UNKNOWN : SP_PROVED,
                                 .errors = made.status == SP_GO_REFUSED ? made.errors : NULL};
    take_if_like(&judgement, sp_go_judge_end(&made), like);
    for (uint32_t i = 0; !is_final(&judgement, like) && i < made.pairs.count; i++) {
        const sp_go_head *head = &made.pairs.at[i].head;
        if (!is_like(like, "pass", head->pass) || !sp_go_is_named(arena, head, function))
            continue;
        judgement.pairs++;
        json_t *facts;
        sp_verdict verdict = sp_go_judge_pair(lab, &made.pairs.at[i], &facts);
        if (judgement.verdict != SP_REFUTED &&
            (verdict == SP_REFUTED || verdict < judgement.verdict))
            judgement.verdict = verdict;
        take_if_like(&judgement, facts, like);
    }
    return judgement;
}

sp_go_judgement sp_go_judge_stored(sp_arena *arena, sp_go_lab *lab, const sp_finding *finding,
                                   const json_t *like) {
    const char *source = finding->texts[SP_FILE_BEFORE];
    const char *function = sp_json_member(finding->facts, "function");
    sp_go_judgement named = sp_go_judge_file(arena, lab, source, like, *function ? function : NULL);
    // Another compiler may have inlined it, or given a closure another name.
    return named.pairs || named.facts || named.errors || !*function
               ? named
               : sp_go_judge_file(arena, lab, source, like, NULL);
}
