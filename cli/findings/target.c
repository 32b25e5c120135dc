#include "cli/findings/target.h"

#include "fuzz/campaign/disk.h"

sp_target_spec sp_finding_target(sp_arena *arena, const sp_options *options, const json_t *facts) {
    sp_target_spec spec = options->target;
    spec.isolated = true;
    if (!spec.text)
        spec.text = sp_json_member(
            facts, json_object_get(facts, "reduced_target") ? "reduced_target" : "target");
    if (options->target.text && !spec.opt && !spec.opt_arg_count)
        return spec;
    if (!spec.opt)
        spec.opt = json_string_value(json_object_get(facts, "opt"));
    if (spec.opt_arg_count)
        return spec;
    sp_texts args = {0};
    const json_t *stored = json_object_get(facts, "opt_args");
    for (size_t i = 0; json_is_string(json_array_get(stored, i)); i++)
        SP_PUSH(arena, args, json_string_value(json_array_get(stored, i)));
    spec.opt_args = args.at;
    spec.opt_arg_count = args.count;
    return spec;
}
