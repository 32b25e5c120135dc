#include "cli/findings/target.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/compiler.h"
#include "bridge/system/shell.h"
#include "core/base/plain.h"
#include "core/base/words.h"
#include "results/harm.h"
#include "results/trust.h"

static sp_target_spec completed(sp_arena *arena, sp_target_spec spec, const json_t *facts) {
    bool is_whole = spec.text && !spec.opt && !spec.opt_arg_count;
    spec.isolated = true;
    if (!spec.text)
        spec.text = sp_json_member(
            facts, json_object_get(facts, "reduced_target") ? "reduced_target" : "target");
    spec.language = sp_json_member(facts, "language");
    spec.culprit = sp_json_member(facts, "pass");
    spec.arch = json_string_value(json_object_get(facts, "arch"));
    // `check --out` once left out the target of a whole program, whose language tells it.
    for (const sp_compiler *const *row = sp_compilers; !*spec.text && *row; row++)
        if (sp_finding_is_source(facts) && sp_text_equal((*row)->source.extension, spec.language))
            spec.text = (*row)->forms;
    if (is_whole)
        return spec;
    if (!spec.opt)
        spec.opt = json_string_value(json_object_get(facts, "opt"));
    if (spec.opt_arg_count)
        return spec;
    sp_words args = {0};
    const json_t *stored = json_object_get(facts, "opt_args");
    for (size_t i = 0; json_is_string(json_array_get(stored, i)); i++)
        SP_PUSH(arena, args, json_string_value(json_array_get(stored, i)));
    spec.opt_args = args.at;
    spec.opt_arg_count = args.count;
    return spec;
}

static bool is_own_input(const char *path) {
    char *text = sp_disk_read(path, &(sp_error){0});
    bool is_own = text && sp_is_trusted(SP_RUNNABLE_SOURCE, (const char *[]){text}, 1);
    free(text);
    return is_own;
}

// The options that would give again what is not trusted; "" where all is.
static const char *untrusted_options(sp_arena *arena, const sp_target_spec *given,
                                     const sp_target_spec *spec, const char *before) {
    const char *words = "";
    const sp_compiler *row = sp_compiler_for(spec);
    // With --target, the finding's own program and arguments count for nothing.
    bool needs_all = !given->text && row && row->runs_input && !is_own_input(before);
    if (needs_all || (!given->text && row && row->is_command &&
                      !sp_is_trusted(SP_RUNNABLE_COMMAND, &spec->text, 1)))
        words = sp_format(arena, " --target %s", sp_shell_word(arena, spec->text));
    if (!given->opt && spec->opt && (needs_all || !sp_is_trusted(SP_RUNNABLE_OPT, &spec->opt, 1)))
        words = sp_format(arena, "%s --opt %s", words, sp_shell_word(arena, spec->opt));
    if (given->opt_arg_count || !spec->opt_arg_count ||
        (!needs_all && sp_is_trusted(SP_RUNNABLE_ARGUMENTS, spec->opt_args, spec->opt_arg_count)))
        return words;
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        words = sp_format(arena, "%s --opt-arg %s", words, sp_shell_word(arena, spec->opt_args[i]));
    return words;
}

bool sp_use_llvm_of(const sp_options *options, const json_t *facts, sp_error *error) {
    return options->target.text || options->target.opt || sp_option_text(options, "llvm") ||
           sp_finding_choose_llvm(facts, error);
}

bool sp_finding_target(sp_arena *arena, const sp_options *options, const char *folder,
                       const json_t *facts, sp_target_spec *spec, sp_error *error) {
    *spec = completed(arena, options->target, facts);
    if (!*spec->text)
        return sp_fail(error, folder, 0, "it names no target: give one with --target");
    const char *words = untrusted_options(arena, &options->target, spec,
                                          sp_finding_path(arena, folder, facts, SP_FILE_BEFORE));
    return !*words || sp_fail(error, folder, 0,
                              "it names a command that no run of yours has recorded, so that was "
                              "not run. If you trust it, add:%s",
                              words);
}

const char *sp_finding_function(const json_t *facts) {
    const char *name = sp_json_member(facts, "function");
    return *name && strcmp(name, "*") != 0 ? name : NULL;
}

static void print_member(FILE *out, const char *lead, const json_t *facts, const char *key) {
    const char *text = sp_json_member(facts, key);
    if (!*text)
        return;
    fputs(lead, out);
    sp_print_plain(out, text);
    if (text[strlen(text) - 1] != '\n')
        fputc('\n', out);
}

void sp_print_diagnosis(FILE *out, const sp_diagnosis *found) {
    const json_t *facts = found->finding.facts;
    if (found->text)
        sp_print_plain(out, found->text);
    else
        print_member(out, "  ", facts, "summary");
    print_member(out, "  When run, ", facts, "run");
    print_member(out, "  It prints:  ", facts, "output");
    print_member(out, "  and should: ", facts, "right_output");
}
