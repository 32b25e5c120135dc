// Draws shapes from the table in shapes.def, by weight, among those that the program's features
// allow. Shapes nest: one may fill a gap in another, or a branch of it.
#include <string.h>

#include "fuzz/generate/builder.h"

typedef struct shape {
    const char *name;
    void (*emit)(sp_gen *g);
    uint16_t weight, gap_weight;
    sp_features needs;
    const char *passes;
} shape;

#define SP_IF_AIMED ((sp_features)1 << 31)
#define SP_NOT_FOR_LLVM ((sp_features)1 << 30)
#define ONLY_FOR_LLVM ((sp_features)1 << 29)
#define SP_FOR_LLVM (SP_IF_AIMED | ONLY_FOR_LLVM)
#define FEATURES_OF(shape) ((shape)->needs & (ONLY_FOR_LLVM - 1))
_Static_assert(SP_FEATURE_COUNT <= 29, "a feature has the bit of another need");

static const shape shapes[] = {
#define SP_SHAPE(name, ...) {#name, sp_shape_##name, __VA_ARGS__},
#include "fuzz/generate/shapes.def"
#undef SP_SHAPE
};

enum { SHAPE_COUNT = SP_COUNT_OF(shapes), MOST_FAVOUR = 12 };
_Static_assert(SP_COUNT_OF(shapes) <= SP_MAX_SHAPES, "SP_MAX_SHAPES is too small");

const char *sp_shape_name(uint32_t index) {
    return index < SHAPE_COUNT ? shapes[index].name : NULL;
}

static bool in_name(char c) {
    return c == '-' || (c >= 'a' && c <= 'z');
}

static bool names(const char *pipeline, const char *name, size_t length) {
    for (const char *at = pipeline; (at = strchr(at, *name)); at++)
        if (!strncmp(at, name, length) && !in_name(at[length]) &&
            (at == pipeline || !in_name(at[-1])))
            return true;
    return false;
}

bool sp_names_pass(const char *pipeline, const char *name) {
    return names(pipeline, name, strlen(name));
}

bool sp_gen_aims_at(const char *passes, const char *aim) {
    while (aim && *passes) {
        size_t length = strcspn(passes, " ");
        if (names(aim, passes, length))
            return true;
        passes += length + (passes[length] == ' ');
    }
    return false;
}

// LLVM's whole pipelines are aimed at by all of its shapes.
static bool is_aimed(const sp_gen *g, const shape *s, const char *aim) {
    if (!(s->needs & ONLY_FOR_LLVM))
        return sp_gen_aims_at(s->passes, aim);
    return g->llvm_version &&
           (sp_gen_aims_at(s->passes, aim) || sp_gen_aims_at("memory default", aim));
}

sp_features sp_gen_take_aim(sp_gen *g, const char *aim) {
    sp_features needed = 0;
    for (uint32_t i = 0; aim && i < SHAPE_COUNT; i++) {
        g->aimed[i] = is_aimed(g, &shapes[i], aim);
        needed |= g->aimed[i] ? FEATURES_OF(&shapes[i]) : 0;
        g->for_llvm_passes |= g->aimed[i] && (shapes[i].needs & ONLY_FOR_LLVM);
    }
    g->whole_atomics = sp_gen_aims_at("lower-atomics late", aim);
    return needed;
}

sp_features sp_gen_lead_features(sp_gen *g) {
    uint32_t sum = 0, index = 0;
    for (uint32_t i = 0; i < SHAPE_COUNT; i++)
        sum += g->aimed[i] ? shapes[i].weight : 0;
    for (uint32_t drawn = sp_gen_below(g, sum); !g->aimed[index] || drawn >= shapes[index].weight;
         index++)
        drawn -= g->aimed[index] ? shapes[index].weight : 0;
    return FEATURES_OF(&shapes[index]);
}

static bool is_allowed(const sp_gen *g, const shape *s, bool aimed) {
    return !(s->needs &
             ~(g->features | (aimed ? SP_FOR_LLVM : 0) | (g->llvm_version ? 0 : SP_NOT_FOR_LLVM)));
}

// The shapes that are aimed at share about two thirds of the weight.
void sp_gen_weigh_shapes(sp_gen *g) {
    const bool *aimed = g->aimed;
    uint32_t totals[2] = {0}, sum = 0, gap_sum = 0;
    for (uint32_t i = 0; i < SHAPE_COUNT; i++)
        totals[aimed[i]] += is_allowed(g, &shapes[i], aimed[i]) ? shapes[i].weight : 0;
    uint32_t favour = totals[1] ? sp_smaller(1 + 2 * totals[0] / totals[1], MOST_FAVOUR) : 1;
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        if (is_allowed(g, &shapes[i], aimed[i])) {
            sum += shapes[i].weight * (aimed[i] ? favour : 1);
            gap_sum += shapes[i].gap_weight;
        }
        g->weights[i] = (uint16_t)sum;
        g->gap_weights[i] = (uint16_t)gap_sum;
    }
}

static void emit_one_of(sp_gen *g, const uint16_t *sums) {
    uint32_t drawn = sp_gen_below(g, sums[SHAPE_COUNT - 1]), index = 0;
    while (sums[index] <= drawn)
        index++;
    const sp_construct *outer = g->open;
    g->used[index] = true;
    g->depth++;
    shapes[index].emit(g);
    sp_gen_close_to(g, outer);
    g->depth--;
}

void sp_gen_statement(sp_gen *g) {
    if (g->depth >= SP_MAX_NESTING || g->ops >= g->goal) {
        sp_shape_write(g);
        return;
    }
    uint32_t regions = g->regions.count;
    emit_one_of(g, g->weights);
    bool made_object = g->regions.count > regions &&
                       (g->regions.at[regions]->traits & (SP_REGION_LOCAL | SP_REGION_HEAP));
    if (made_object && sp_gen_chance(g, 65))
        sp_gen_release(g, regions);
}

void sp_gen_small_statement(sp_gen *g, sp_span span) {
    if (g->depth >= SP_MAX_NESTING)
        return;
    g->focus = span;
    emit_one_of(g, g->gap_weights);
}

void sp_gen_gap(sp_gen *g, sp_span span) {
    if (g->depth >= SP_MAX_NESTING || !sp_gen_chance(g, g->noise))
        return;
    if (SP_MAY(g, BRANCHES, 12))
        sp_gen_open_if(g, sp_gen_condition(g));
    else if (SP_MAY(g, LOOPS, 8))
        sp_gen_open_loop(g);
    else
        sp_gen_small_statement(g, span);
}

void sp_gen_obstacle(sp_gen *g, sp_span span) {
    if (sp_gen_chance(g, g->noise))
        sp_gen_small_statement(g, span);
}
