#include "bridge/demo.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/system/shell.h"
#include "results/trust.h"

bool sp_demo_is_miscompile(const sp_demo *demo) {
    return !strcmp(sp_json_member(demo->finding->facts, "kind"), sp_fault_name(SP_MISCOMPILE));
}

static const char *here(sp_arena *arena) {
    char *path = realpath(".", NULL);
    const char *kept = sp_strdup(arena, path ? path : ".");
    free(path);
    return kept;
}

void sp_demo_tool(sp_demo *demo, const char *variable, const char *program) {
    if (*program != '/' && strchr(program, '/'))
        program = sp_format(&demo->arena, "%s/%s", here(&demo->arena), program);
    SP_PUSH(&demo->arena, demo->tools, (sp_named_text){variable, program});
}

void sp_demo_file(sp_demo *demo, const char *name, const char *text) {
    SP_PUSH(&demo->arena, demo->files, (sp_named_text){name, sp_strdup(&demo->arena, text)});
}

const char *sp_demo_words(sp_demo *demo, sp_words words) {
    const char *line = "";
    for (uint32_t i = 0; i < words.count; i++)
        line = sp_format(&demo->arena, "%s%s%s", line, i ? " " : "",
                         sp_shell_word(&demo->arena, words.at[i]));
    return line;
}

const char *sp_demo_from_here(sp_demo *demo, sp_words words) {
    sp_arena *arena = &demo->arena;
    if (!sp_names_file_from_here(arena, words.at, words.count))
        return "";
    return sp_format(arena, "sh -c 'cd \"$0\" && exec \"$@\"' %s ",
                     sp_shell_word(arena, here(arena)));
}
