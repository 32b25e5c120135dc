#include "bridge/c/demo.h"

#include "bridge/source/text.h"
#include "bridge/system/shell.h"
#include "core/base/format.h"

void sp_c_demonstrate(sp_demo *demo, const sp_c_compiler *compiler) {
    sp_arena *arena = &demo->arena;
    if (!sp_finding_is_source(demo->finding->facts)) {
        demo->obstacle = "it holds one step of a build, and no program";
        return;
    }
    sp_words given = {(const char **)compiler->flags, compiler->flag_count, 0};
    const char *flags = sp_demo_words(demo, given);
    bool runs = sp_demo_is_miscompile(demo);
    sp_demo_tool(demo, "CC", compiler->program);
    demo->whole = "the optimizer";
    demo->words[SP_DEMO_FAULTY] = "";
    demo->words[SP_DEMO_OFF] = "-O0";
    demo->command = sp_format(arena, "%s %s %sbefore.c", sp_shell_word(arena, compiler->program),
                              flags, runs ? "" : "-c ");
    demo->compile =
        sp_format(arena, "%s\"$CC\" %s \"$@\" -w -o \"$PWD/program\" \"$PWD/before.c\" %s",
                  sp_demo_from_here(demo, given), flags, runs ? "-lm" : "-c");
    if (runs && !sp_source_uses(demo->finding->texts[SP_FILE_BEFORE], "main"))
        demo->obstacle = "it is no whole program";
}
