// Clears up after an edit of LLVM's text.
#include <string.h>

#include "core/base/map.h"
#include "fuzz/reduce/listing.h"

typedef struct block {
    const char *name; // with its sigil
    uint32_t first, last;
    bool reached;
    SP_VEC(struct block *) preds;
} block;

typedef struct graph {
    sp_arena *arena;
    sp_listing listing;
    SP_VEC(block *) blocks;
    sp_map by_name;
} graph;

static void find_blocks(graph *g, uint32_t header) {
    for (uint32_t i = header + 1, end = sp_function_end(g->listing, header); i < end; i++) {
        const char *line = g->listing.at[i];
        if (sp_is_label(line)) {
            block *b = SP_NEW(g->arena, block);
            const char *bare = sp_strndup(g->arena, line, strlen(line) - 1);
            *b = (block){.name = sp_splice(g->arena, bare, bare, bare, "%"), .first = i};
            *sp_map_slot(g->arena, &g->by_name, b->name, strlen(b->name)) = b;
            SP_PUSH(g->arena, g->blocks, b);
        }
        if (line && g->blocks.count)
            g->blocks.at[g->blocks.count - 1]->last = i;
    }
}

static block *block_at(const graph *g, const char *name) {
    return sp_map_get(&g->by_name, name, (size_t)(sp_token_end(name) - name));
}

static void find_edges(graph *g) {
    SP_VEC(block *) queue = {0};
    SP_PUSH(g->arena, queue, g->blocks.at[0]);
    g->blocks.at[0]->reached = true;
    for (uint32_t i = 0; i < queue.count; i++)
        for (const char *at = g->listing.at[queue.at[i]->last]; (at = strstr(at, "label %"));
             at++) {
            block *succ = block_at(g, at + strlen("label "));
            if (!succ)
                continue;
            SP_PUSH(g->arena, succ->preds, queue.at[i]);
            if (!succ->reached)
                SP_PUSH(g->arena, queue, succ);
            succ->reached = true;
        }
}

// The `]` that closes the `[` at `open`, or the end of the line.
static const char *closing(const char *open) {
    const char *at = open;
    for (int depth = 0; *at && (depth += (*at == '[') - (*at == ']'));)
        at = sp_token_end(at);
    return at;
}

// Whether the edge that a phi's entry stands for is still there, and has no earlier entry.
static bool takes_edge(const block *b, const block *pred, bool *taken) {
    for (uint32_t i = 0; i < b->preds.count; i++)
        if (b->preds.at[i] == pred && !taken[i])
            return taken[i] = true;
    return false;
}

static const char *prune_phi(const graph *g, const block *b, const char *line) {
    bool *taken = SP_NEW_ARRAY(g->arena, bool, b->preds.count);
    for (const char *open = strchr(line, '['); open && *closing(open); open = strchr(open, '[')) {
        const char *end = closing(open) + 1;
        const char *name = memrchr(open, '%', (size_t)(end - open));
        const block *pred = name ? block_at(g, name) : NULL;
        if (!pred || takes_edge(b, pred, taken)) {
            open = end;
            continue;
        }
        if (sp_begins(end, ", ["))
            end += 2;
        else if (sp_begins(open - 2, ", "))
            open -= 2;
        size_t done = (size_t)(open - line);
        line = sp_splice(g->arena, line, open, end, "");
        open = line + done;
    }
    return line;
}

// Returns whether the block has a phi.
static bool prune_phis(const graph *g, const block *b) {
    bool has_phi = false;
    for (uint32_t i = b->first; i <= b->last; i++)
        if (g->listing.at[i] && strstr(g->listing.at[i], " = phi ")) {
            g->listing.at[i] = prune_phi(g, b, g->listing.at[i]);
            has_phi = true;
        }
    return has_phi;
}

static void join(const graph *g, block *first, block *second) {
    g->listing.at[first->last] = g->listing.at[second->first] = NULL;
    first->last = second->last;
    uint32_t end = g->blocks.at[g->blocks.count - 1]->last;
    for (uint32_t i = g->blocks.at[0]->first; i <= end; i++)
        if (g->listing.at[i])
            g->listing.at[i] =
                sp_replace_token(g->arena, g->listing.at[i], second->name, first->name);
}

void sp_tidy_blocks(sp_arena *arena, sp_listing listing, uint32_t header) {
    graph g = {.arena = arena, .listing = listing};
    find_blocks(&g, header);
    if (!g.blocks.count)
        return;
    find_edges(&g);
    bool *has_phi = SP_NEW_ARRAY(arena, bool, g.blocks.count);
    for (uint32_t i = 0; i < g.blocks.count; i++) {
        const block *b = g.blocks.at[i];
        for (uint32_t line = b->first; !b->reached && line <= b->last; line++)
            listing.at[line] = NULL;
        has_phi[i] = prune_phis(&g, b);
    }
    block *next = NULL;
    for (uint32_t i = g.blocks.count, next_index = 0; i--;) {
        block *b = g.blocks.at[i];
        if (!b->reached)
            continue;
        if (next && !has_phi[next_index] && next->preds.count == 1 && next->preds.at[0] == b &&
            sp_begins(listing.at[b->last], "br label "))
            join(&g, b, next);
        next = b;
        next_index = i;
    }
}

// The name that a top-level line defines, or NULL.
static const char *defined_name(const char *line) {
    if (sp_begins(line, "declare "))
        return strchr(line, '@');
    if (sp_begins(line, "attributes "))
        return strchr(line, '#');
    return strchr("@%$!", *line) && sp_begins(sp_token_end(line), " = ") ? line : NULL;
}

void sp_drop_unused_entities(sp_arena *arena, sp_listing listing) {
    sp_map unused = {0};
    SP_VEC(const char *) queue = {0};
    const char **kept = SP_NEW_ARRAY(arena, const char *, listing.count);
    bool inside = false;
    for (uint32_t i = 0; i < listing.count; i++) {
        const char *line = listing.at[i];
        const char *name = line && !inside ? defined_name(line) : NULL;
        inside = sp_begins(line, "define ") || (inside && !sp_begins(line, "}"));
        if (name && *name != '$')
            *sp_map_slot(arena, &unused, name, (size_t)(sp_token_end(name) - name)) =
                &listing.at[i];
        else if (line)
            SP_PUSH(arena, queue, kept[i] = line);
    }
    for (uint32_t i = 0; i < queue.count; i++)
        for (const char *at = queue.at[i]; *at; at = sp_token_end(at)) {
            const char **entity = sp_map_get(&unused, at, (size_t)(sp_token_end(at) - at));
            if (entity && !kept[entity - listing.at])
                SP_PUSH(arena, queue, kept[entity - listing.at] = *entity);
        }
    memcpy((void *)listing.at, (const void *)kept, listing.count * sizeof *kept);
}
