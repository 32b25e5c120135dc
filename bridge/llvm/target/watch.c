#include "bridge/llvm/target/watch.h"

#include <stdlib.h>

#include "bridge/llvm/pipeline.h"
#include "bridge/llvm/target/opt.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/format.h"
#include "core/base/words.h"

// A debug build of `opt` can take seconds just to start.
enum { SECONDS = 30 };

typedef struct spelling {
    const char *plugin, *passes;
} spelling;

static int spell_in_plugin(void *context) {
    const spelling *job = context;
    int (*spell)(const char *);
    *(void **)&spell = sp_plugin_function(job->plugin, SP_PLUGIN_SPELL);
    return !spell || spell(job->passes);
}

static const char *first_line(sp_arena *arena, sp_child_result result) {
    const char *line = result.end == SP_CHILD_EXITED && !result.code && result.output_size
                           ? sp_strndup(arena, result.output, strcspn(result.output, "\n"))
                           : NULL;
    free(result.output);
    return line;
}

static const char *spell_linked(sp_arena *arena, const char *passes) {
    sp_plugin plugin;
    if (sp_llvm_chosen() || !sp_plugin_open(&plugin, ""))
        return NULL;
    sp_child child = {
        .body = spell_in_plugin, .context = &(spelling){plugin.path, passes}, .timeout = SECONDS};
    const char *spelt = first_line(arena, sp_child_run(&child));
    sp_plugin_close(&plugin);
    return spelt;
}

const char *sp_spell_pipeline(sp_arena *arena, const sp_target *target, const char *passes) {
    if (!target->spec.opt)
        return spell_linked(arena, sp_llvm_pipeline_to_run(arena, passes, target->llvm_version));
    sp_words options = SP_WORDS("-print-pipeline-passes", "-disable-output");
    return first_line(arena, sp_opt_run(target, passes, options, (sp_child){.timeout = SECONDS}));
}

// Another build of the same version may have been configured in a way that the plugin does not fit.
bool sp_takes_plugin(const sp_target *target) {
    sp_arena arena = {0};
    sp_plugin plugin = {0};
    bool takes = !target->spec.opt && spell_linked(&arena, "verify");
    if (target->spec.opt && sp_plugin_fits(target->version) &&
        sp_plugin_open(&plugin, SP_WATCH_BLAME)) {
        sp_words load = SP_WORDS(sp_format(&arena, "-load-pass-plugin=%s", plugin.path));
        takes = first_line(&arena,
                           sp_opt_run(target, "verify", load, (sp_child){.timeout = SECONDS})) &&
                sp_plugin_was_heard(&plugin);
    }
    sp_plugin_close(&plugin);
    sp_arena_free(&arena);
    return takes;
}
