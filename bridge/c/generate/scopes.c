// Lines, names and blocks. No name is used twice, so a line that is lost uncovers no other.
#include "bridge/c/generate/writer.h"
#include "bridge/source/text.h"

void sp_cg_line(writer *w, const char *text) {
    w->body = TEXT("%s%s\n", w->body, text);
}

const char *sp_cg_fresh(writer *w, const char *stem) {
    return TEXT("%s%u", stem, ++w->names);
}

// Two that share a bit are merely not known to be apart.
uint64_t sp_cg_fresh_object(writer *w) {
    return (uint64_t)1 << w->objects++ % 64;
}

const root *sp_cg_add_root(writer *w, root made) {
    made.spots = sp_c_spots_of(w->arena, made.type);
    const root *kept = sp_memdup(w->arena, &made, sizeof made);
    SP_PUSH(w->arena, w->scope.roots, kept);
    return kept;
}

scope sp_cg_open(writer *w, const char *line) {
    scope outer = w->scope;
    sp_cg_line(w, line);
    w->scope.depth++;
    return outer;
}

static void reveal(writer *w, const root *local) {
    place whole = {local, local->spots.at};
    if (chance(w, 60))
        sp_cg_load(w, whole);
    for (uint32_t left = below(w, 3); left; left--)
        sp_cg_load(w, sp_cg_pick(w, (wish){.in = local}));
}

void sp_cg_close(writer *w, scope outer, const char *line) {
    while (w->scope.roots.count > outer.roots.count) {
        const root *last = w->scope.roots.at[w->scope.roots.count - 1];
        if (last->is_local)
            reveal(w, last);
        if (last->ending)
            sp_cg_line(w, last->ending);
        w->scope.roots.count--;
    }
    for (uint32_t i = outer.values.count; i < w->scope.values.count; i++) {
        const char *name = w->scope.values.at[i],
                   *declared = sp_source_find(w->body, w->body, name);
        if (declared && !sp_source_find(w->body, declared + 1, name))
            sp_cg_use(w, name);
    }
    if (line)
        sp_cg_line(w, line);
    w->scope = outer;
}

scope sp_cg_open_case(writer *w, bool c) {
    scope outer = sp_cg_open(w, c ? "!if (c) {" : "!if (!c) {");
    w->scope.when = c ? SP_C_IF_C : SP_C_UNLESS_C;
    return outer;
}
