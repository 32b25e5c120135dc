#include "bridge/llvm/runs/names.h"

#include "bridge/target.h"

static bool is_class(const char *name) {
    return strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static bool fits_in(sp_arena *arena, const char *adaptor, const char *name) {
    sp_error error;
    sp_target_spec spec = {.text = sp_format(arena, "llvm:%s(%s)", adaptor, name)};
    sp_target *target = sp_target_open(&spec, &error);
    bool fits = target;
    sp_target_close(target);
    return fits;
}

bool sp_are_known_passes(sp_arena *arena, const char *passes, sp_error *error) {
    for (char *rest = sp_strdup(arena, passes); rest;) {
        const char *name = strsep(&rest, ",");
        if (!*name || strpbrk(name, "<>() \n"))
            return sp_fail(error, NULL, 0, "--passes needs plain names with commas, not `%s`",
                           name);
        if (!is_class(name) && !sp_watches_any_pass(name) && !fits_in(arena, "function", name))
            return sp_fail(error, NULL, 0, "--passes: `%s` is no function or loop pass", name);
    }
    return true;
}

// A class may be a plugin's, so only the pipeline can tell whether there is one.
bool sp_find_idle_passes(sp_asked *asked, const sp_pass_runs *runs, const char *compiler,
                         bool loads_plugin, sp_error *error) {
    sp_words unseen = sp_unseen_passes(asked, runs);
    for (uint32_t i = 0; i < unseen.count; i++) {
        const char *name = unseen.at[i];
        if (!runs->has_loops && fits_in(asked->arena, "loop-mssa", name))
            continue;
        if (is_class(name) && !loads_plugin)
            return sp_fail(error, NULL, 0, "--passes: `%s` is no pass of %s's pipeline", name,
                           compiler);
        sp_add_gap(asked, "`%s` was not seen in %s's pipeline", name, compiler);
    }
    return true;
}
