#include "bridge/gaps.h"

void sp_add_gap(sp_asked *asked, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sp_gap gap = {NULL, sp_format_list(asked->arena, format, args)};
    va_end(args);
    SP_PUSH(asked->arena, asked->gaps, gap);
}

sp_words sp_unseen_passes(const sp_asked *asked, const sp_pass_runs *runs) {
    sp_words unseen = {0};
    for (char *rest = sp_strdup(asked->arena, asked->passes); rest;) {
        const char *name = strsep(&rest, ",");
        if (!sp_watches_any_pass(name) && !sp_has_name(&runs->passes, name))
            SP_PUSH(asked->arena, unseen, name);
    }
    return unseen;
}

bool sp_find_missing_function(sp_asked *asked, const sp_pass_runs *runs, sp_error *error) {
    const char *name = asked->function;
    if (!name || sp_has_name(&runs->functions, name))
        return true;
    for (uint32_t i = 0; i < runs->pairs.count; i++)
        if (!strcmp(runs->pairs.at[i].function, name))
            return true; // a pass has made it
    const char *reason = sp_format(asked->arena, "no function `%s` is compiled here", name);
    if (!asked->is_one_of_many)
        return sp_fail(error, NULL, 0, "--function: %s", reason);
    sp_add_gap(asked, "%s", reason);
    return true;
}
