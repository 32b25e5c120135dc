#include "bridge/source/running.h"

#include <string.h>

#include "core/base/format.h"

sp_shown_run sp_compare_builds(const sp_two_builds *builds) {
    if (!builds->build(builds->context, true))
        return (sp_shown_run){.obstacle = "it does not build into a program"};
    const char *plain = builds->run(builds->context);
    const char *again = plain ? builds->run(builds->context) : NULL;
    if (!again || strcmp(plain, again) != 0)
        return (sp_shown_run){.obstacle =
                                  plain ? "its output changes from run to run" : "it does not end"};
    if (!builds->build(builds->context, false))
        return (sp_shown_run){.obstacle = "it does not build with optimization"};
    const char *optimized = builds->run(builds->context);
    optimized = optimized ? optimized : "(it does not end)\n";
    return (sp_shown_run){NULL, optimized, plain, builds->plain_flags,
                          strcmp(optimized, plain) != 0};
}

const char *sp_behaviour(sp_arena *arena, const char *output, const sp_child_result *ran) {
    if (ran->end != SP_CHILD_EXITED && ran->end != SP_CHILD_SIGNALLED)
        return NULL;
    if (ran->end == SP_CHILD_EXITED && !ran->code)
        return sp_strdup(arena, output);
    return sp_format(arena, "%s(%s %d)\n", output,
                     ran->end == SP_CHILD_EXITED ? "exit status" : "signal", ran->code);
}

uint32_t sp_telling_line(const sp_shown_run *shown) {
    uint32_t line = 0;
    for (size_t i = 0; shown->differ && shown->plain[i] == shown->optimized[i]; i++)
        line += shown->plain[i] == '\n';
    return line;
}
