// The importer's doubts can turn a verdict of the checker into `unknown`.
#include "bridge/go/target/verdict.h"

#include <stdlib.h>

#include "bridge/system/disk.h"
#include "core/text/text.h"
#include "verify/concrete/counterexample.h"

static const double FIRST_SHARE = 0.4;

// Most proofs need no help from types, and are the quicker and the stronger without it.
static sp_result check_import(sp_checker *checker, sp_go_import *import,
                              const sp_check_options *options) {
    sp_check_options limits = *options;
    if (!import->has_typed_accesses)
        return sp_check(checker, import->before, import->after, &limits);
    sp_check_options first = limits;
    first.quick = true;
    first.timeout *= FIRST_SHARE;
    sp_result plain = sp_check(checker, import->before, import->after, &first);
    if (plain.verdict == SP_PROVED)
        return plain;
    sp_result_free(&plain);
    sp_go_import typed = sp_go_import_with_types(import);
    sp_module_free(import->module);
    *import = typed;
    limits.timeout *= 1 - FIRST_SHARE;
    sp_result result = sp_check(checker, import->before, import->after, &limits);
    result.seconds += plain.seconds;
    return result;
}

sp_result sp_go_check(sp_checker *checker, sp_go_import *import, const sp_check_options *options) {
    sp_result result = {.verdict = SP_UNKNOWN, .changed = true};
    const char *why = import->obstacle;
    if (!why)
        result = check_import(checker, import, options);
    if (import->blur && result.verdict == SP_REFUTED)
        why = import->blur;
    else if (result.counterexample && result.counterexample->kind == SP_AFTER_UNDEFINED)
        why = import->doubt;
    else if (result.verdict == SP_PROVED)
        why = import->gap;
    if (why) {
        sp_result_free(&result);
        result.verdict = SP_UNKNOWN;
        snprintf(result.reason, sizeof result.reason, "not modelled: %s", why);
    }
    // Go's two sides differ, even where what differs is dead and so not in our IR.
    result.changed = true;
    return result;
}

const char *sp_go_function_name(sp_arena *arena, const sp_go_head *head) {
    return sp_format(arena, "%s.%s", head->package, head->function);
}

sp_position sp_go_fault_position(const sp_go_pair *pair, const sp_result *result) {
    const sp_counterexample *found = result->counterexample;
    return found && found->fault.position.line ? found->fault.position : pair->head.position;
}

static const sp_go_value *live_at(const sp_go_side *side, uint32_t id) {
    const sp_go_value *value = sp_go_value_at(side, id);
    return value && value->live ? value : NULL;
}

json_t *sp_go_changed_values(const sp_go_pair *pair, sp_position near) {
    const sp_go_side *before = &pair->sides[SP_GO_BEFORE], *after = &pair->sides[SP_GO_AFTER];
    sp_arena arena = {0};
    json_t *first = json_array(), *others = json_array();
    for (uint32_t id = 0; id < before->value_limit || id < after->value_limit; id++) {
        const sp_go_value *old = live_at(before, id), *new = live_at(after, id);
        // Operands that merely died with their users are no change of the pass.
        if ((!old && !new) ||
            sp_go_same_value(sp_go_value_at(before, id), sp_go_value_at(after, id)))
            continue;
        sp_position position = old ? old->position : new->position;
        json_t *change = json_pack("{si}", "line", (int)position.line);
        if (old)
            json_object_set_new(change, "before", sp_json_text(sp_go_value_text(&arena, old)));
        if (new)
            json_object_set_new(change, "after", sp_json_text(sp_go_value_text(&arena, new)));
        json_array_append_new(position.line == near.line ? first : others, change);
    }
    json_array_extend(first, others);
    json_decref(others);
    sp_arena_free(&arena);
    return first;
}
