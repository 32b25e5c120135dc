#include "core/text/alone.h"

#include <string.h>

#include "core/text/text.h"

static void reach(sp_arena *arena, sp_module *view, const sp_global *global) {
    void **slot = sp_map_slot(arena, &view->globals_by_name, global->name, strlen(global->name));
    if (!*slot)
        SP_PUSH(arena, view->globals, (sp_global *)global);
    *slot = (void *)global;
}

char *sp_func_text_alone(const sp_func *func, const char *name) {
    sp_arena arena = {0};
    sp_module view = *func->module;
    view.arena = (sp_arena){0};
    view.globals_by_name = view.scalar_types = (sp_map){0};
    memset(&view.globals, 0, sizeof view.globals);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->op == SP_OP_GLOBAL)
                reach(&arena, &view, value->global);
    for (uint32_t i = 0; i < view.globals.count; i++) {
        const sp_contents *contents = view.globals.at[i]->contents;
        for (uint32_t r = 0; contents && r < contents->relocation_count; r++)
            reach(&arena, &view, contents->relocations[r].target);
    }
    sp_func alone = *func;
    alone.module = &view;
    char *text = sp_func_text_as(&alone, name);
    sp_arena_free(&view.arena);
    sp_arena_free(&arena);
    return text;
}
