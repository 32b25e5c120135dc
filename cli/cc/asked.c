#include "cli/cc/asked.h"

#include "bridge/clang/bitcode.h"
#include "cli/cc/caller.h"
#include "cli/check/tally.h"
#include "core/base/format.h"

typedef struct inquiry {
    sp_arena *arena;
    const sp_options *options;
    const char *compiler;
    bool loads_plugin;
    const sp_pass_runs *runs;
    sp_gaps *gaps;
} inquiry;

static void add_gap(const inquiry *q, const char *function, const char *reason) {
    SP_PUSH(q->arena, *q->gaps, (sp_gap){function, reason});
}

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

bool sp_are_known_passes(sp_arena *arena, const sp_options *options, sp_error *error) {
    for (char *rest = sp_strdup(arena, sp_option_text(options, "passes")); rest;) {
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
static bool find_idle_passes(const inquiry *q, sp_error *error) {
    for (char *rest = sp_strdup(q->arena, sp_option_text(q->options, "passes")); rest;) {
        const char *name = strsep(&rest, ",");
        if (sp_watches_any_pass(name) || sp_has_name(&q->runs->passes, name) ||
            (!q->runs->has_loops && fits_in(q->arena, "loop-mssa", name)))
            continue;
        if (is_class(name) && !q->loads_plugin)
            return sp_fail(error, NULL, 0, "--passes: `%s` is no pass of %s's pipeline", name,
                           q->compiler);
        add_gap(q, SP_WHOLE_UNIT,
                sp_format(q->arena, "`%s` was not seen in %s's pipeline", name, q->compiler));
    }
    return true;
}

// One file of a build cannot know that no other has the function.
static bool find_missing_function(const inquiry *q, sp_error *error) {
    const char *name = q->options->function;
    if (!name || sp_has_name(&q->runs->functions, name))
        return true;
    for (uint32_t i = 0; i < q->runs->pairs.count; i++)
        if (!strcmp(q->runs->pairs.at[i].function, name))
            return true; // a pass has made it
    const char *reason = sp_format(q->arena, "no function `%s` is compiled here", name);
    if (!sp_is_from_environment(q->options, "function") && !sp_is_under_build_tool())
        return sp_fail(error, NULL, 0, "--function: %s", reason);
    add_gap(q, SP_WHOLE_UNIT, reason);
    return true;
}

// A wrapper or a configuration file may have added `-flto`.
static bool defers_to_linker(const inquiry *q, const sp_clang_arguments *arguments) {
    if (arguments->links_bitcode || (arguments->has_lto && arguments->links_objects))
        return true;
    if (!q->runs->functions.count)
        return false;
    return arguments->has_lto || (!arguments->emits_llvm && arguments->outputs.count &&
                                  sp_holds_bitcode(arguments->outputs.at[0]));
}

bool sp_find_gaps(sp_arena *arena, const sp_options *options, const sp_clang_arguments *arguments,
                  const sp_clang_result *result, sp_gaps *gaps, sp_error *error) {
    const sp_pass_runs *runs = &result->runs;
    const inquiry q = {arena, options, "Clang", arguments->loads_plugin, runs, gaps};
    if (defers_to_linker(&q, arguments))
        add_gap(&q, SP_WHOLE_UNIT, "the passes that -flto leaves to the linker");
    for (uint32_t i = 0; i < runs->optnone.count; i++)
        if (!options->function || !strcmp(options->function, runs->optnone.at[i]))
            add_gap(&q, runs->optnone.at[i], "the function is marked optnone, so no pass ran");
    if (!runs->functions.count && !(arguments->compiles && arguments->optimizes))
        return true;
    if (result->missed) {
        add_gap(&q, SP_WHOLE_UNIT, sp_format(arena, "%s %s", result->program, result->missed));
        return true;
    }
    if (result->narrowed)
        add_gap(&q, SP_WHOLE_UNIT,
                sp_format(arena,
                          "passes other than %s, which %s is slow to show: give --passes memory",
                          result->narrowed, result->program));
    return find_missing_function(&q, error) &&
           (runs->functions.count <= runs->optnone.count || find_idle_passes(&q, error));
}

// A link with -flto is watched as a compilation is.
bool sp_find_gcc_gaps(sp_arena *arena, const sp_options *options,
                      const sp_clang_arguments *arguments, const sp_pass_runs *runs, sp_gaps *gaps,
                      sp_error *error) {
    const inquiry q = {arena, options, "GCC", false, runs, gaps};
    if (!arguments->compiles || !arguments->optimizes)
        return true;
    if (runs->pipelines < arguments->sources.count) {
        add_gap(&q, SP_WHOLE_UNIT, "GCC does not show all that its passes do");
        return true;
    }
    if (arguments->has_lto && !arguments->links)
        add_gap(
            &q, SP_WHOLE_UNIT,
            "the passes that -flto leaves to the linker, unless storeproof links with -flto too");
    for (char *rest = sp_strdup(arena, sp_option_text(options, "passes")); rest;) {
        const char *name = strsep(&rest, ",");
        if (runs->functions.count && !sp_watches_any_pass(name) &&
            !sp_has_name(&runs->passes, name))
            add_gap(&q, SP_WHOLE_UNIT,
                    sp_format(arena, "`%s` was not seen in GCC's pipeline", name));
    }
    return find_missing_function(&q, error);
}

bool sp_find_rustc_gaps(sp_arena *arena, const sp_options *options, const sp_rustc *rustc,
                        sp_gaps *gaps, sp_error *error) {
    const inquiry q = {arena, options, "rustc", false, &rustc->runs, gaps};
    if (rustc->defers_to_linker)
        add_gap(&q, SP_WHOLE_UNIT, "the passes that linker-plugin-lto leaves to the linker");
    if (rustc->missed)
        add_gap(&q, SP_WHOLE_UNIT, rustc->missed);
    return rustc->missed || (find_missing_function(&q, error) &&
                             (!rustc->runs.functions.count || find_idle_passes(&q, error)));
}
