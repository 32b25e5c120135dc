// Fuzz target: the reader of stored counterexamples. An input is one line that `check --json`
// printed, and then the `.ssa` text with @src and @tgt. It is refused with a cause, or it replays,
// whether or not it fits the two functions.
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/text/text.h"
#include "fuzz/targets/harness.h"
#include "results/counterexample.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"

static void replay(const sp_func *before, const sp_func *after, const sp_input *input) {
    sp_text_stream steps;
    sp_runner *runner = sp_runner_new();
    sp_counterexample *found =
        sp_replay_aloud(runner, before, after, input, sp_text_open(&steps)).counterexample;
    if (found) {
        free(sp_counterexample_text(found));
        json_decref(sp_counterexample_json(found));
    }
    sp_counterexample_free(found);
    sp_runner_free(runner);
    free(sp_text_close(&steps));
}

static void try_record(const json_t *record, const sp_module *module) {
    const sp_func *before = sp_module_func(module, "src"), *after = sp_module_func(module, "tgt");
    sp_error error = {0};
    if (!before || !after || !sp_comparable(before, after, &error))
        return;
    sp_arena arena = {0};
    sp_input input;
    if (sp_input_from_json(&arena, json_object_get(record, "counterexample"), "input", &input,
                           &error))
        replay(before, after, &input);
    else if (!error.cause[0])
        sp_harness_fail("counterexample", "refused without a cause");
    sp_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = size ? memchr(data, '\n', size) : NULL;
    size_t length = end ? (size_t)(end - data) : 0;
    json_t *record = end ? json_loadb((const char *)data, length, 0, NULL) : NULL;
    sp_error error;
    sp_module *module = record ? sp_parse("input", (const char *)end, size - length, &error) : NULL;
    if (module)
        try_record(record, module);
    sp_module_free(module);
    json_decref(record);
    return 0;
}
