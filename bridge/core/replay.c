// Runs a stored counterexample again on two functions in our IR.
#include <stdlib.h>

#include "bridge/core/tools.h"
#include "results/counterexample.h"
#include "verify/concrete/picture.h"

static json_t *strip_json(const sp_strip *strip) {
    json_t *bytes = json_array();
    for (uint32_t i = 0; i < strip->bytes.count; i++) {
        const sp_strip_byte *byte = &strip->bytes.at[i];
        json_t *rows = json_array();
        for (int row = 0; row < SP_STRIP_ROWS; row++)
            json_array_append_new(
                rows, json_pack("[o b]", sp_json_text(byte->words[row]), byte->written[row]));
        json_array_append_new(bytes, json_pack("{so sb sb}", "rows", rows, "differs", byte->differs,
                                               "at_issue", byte->at_issue));
    }
    return json_pack("{so sI sb sb so}", "object", sp_json_text(strip->object), "start",
                     (json_int_t)strip->start, "more_before", strip->start > strip->object_start,
                     "more_after", strip->start + strip->bytes.count < strip->object_end, "bytes",
                     bytes);
}

static json_t *picture_json(const sp_picture *picture, bool draws) {
    const sp_counterexample *found = picture->counterexample;
    char *text = sp_counterexample_text(found);
    json_t *strips = json_array();
    for (uint32_t i = 0; draws && i < picture->strips.count; i++)
        json_array_append_new(strips, strip_json(&picture->strips.at[i]));
    json_t *json =
        json_pack("{so so so sb so}", "reason", sp_json_text(found->summary), "counterexample",
                  sp_counterexample_json(found), "text", sp_json_text(text), "where_seen",
                  picture->where_seen, "strips", strips);
    free(text);
    return json;
}

static json_t *run_both(const sp_replaying *how, const sp_func *before, const sp_func *after,
                        const sp_input *input) {
    sp_runner *runner = sp_runner_new();
    sp_comparison aloud = {.why_not = "the runs do not differ"};
    if (how->trace)
        aloud = sp_replay_aloud(runner, before, after, input, how->trace);
    sp_picture picture = how->trace ? (sp_picture){.counterexample = aloud.counterexample}
                                    : sp_replay_pictured(runner, before, after, input);
    json_t *json = picture.counterexample
                       ? picture_json(&picture, how->draws)
                       : json_pack("{so}", "reason", sp_json_text(aloud.why_not));
    sp_counterexample_free(picture.counterexample);
    sp_runner_free(runner);
    return json;
}

json_t *sp_core_replay(const sp_replaying *how, sp_error *error) {
    sp_arena arena = {0};
    sp_funcs sides[2] = {0};
    sp_input input;
    bool ready = true, reversed = json_is_true(json_object_get(how->facts, "reversed"));
    for (uint32_t side = 0; side < 2 && ready; side++)
        ready = sp_select_funcs(&arena, sp_program_module(how->pair.programs[side], false),
                                how->pair.names[side], &sides[side], error);
    ready = ready && sp_comparable(*sides[0].at, *sides[1].at, error) &&
            sp_input_from_json(&arena, json_object_get(how->facts, "counterexample"), how->file,
                               &input, error);
    json_t *json = ready ? run_both(how, *sides[reversed].at, *sides[!reversed].at, &input) : NULL;
    sp_arena_free(&arena);
    return json;
}
