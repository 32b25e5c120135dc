// Sets a program up: its dialect, features and signature. shapes.c then fills the body.
#include "fuzz/generate/builder.h"
#include "fuzz/generate/grow.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t percent;
    const char *dialects;
} features[] = {
#define SP_FEATURE(name, ...) {__VA_ARGS__},
#include "fuzz/generate/features.def"
#undef SP_FEATURE
};

const char *sp_feature_name(sp_feature feature) {
    return features[feature].name;
}

sp_module *sp_gen_module(const sp_gen_settings *settings, sp_choices *choices) {
    sp_module *real = sp_gen_real_machine(settings, choices);
    if (real)
        return real;
    bool go = settings->dialect == SP_GEN_GO;
    if (settings->dialect == SP_GEN_EITHER_DIALECT && !settings->llvm_version)
        go = sp_chance(choices, 30);
    bool big = settings->order == SP_GEN_BIG;
    if (settings->order == SP_GEN_EITHER_ORDER)
        big = sp_chance(choices, 30);
    uint32_t pointer_bits = settings->pointer_bits;
    if (!pointer_bits)
        pointer_bits = sp_chance(choices, 15) ? 32 : 64;
    return sp_module_new(go ? SP_DIALECT_GO : SP_DIALECT_LLVM, big, pointer_bits);
}

sp_features sp_allowed_features(const sp_module *module, const sp_gen_settings *settings) {
    sp_features allowed = 0;
    for (uint32_t i = 0; i < SP_FEATURE_COUNT; i++)
        if (strchr(features[i].dialects, module->dialect == SP_DIALECT_GO ? 'G' : 'L') &&
            !(settings->llvm_version && strchr(features[i].dialects, 'N')))
            allowed |= (sp_features)1 << i;
    return allowed & ~settings->banned;
}

// The fewer features an aim needs, the likelier each is.
static sp_features draw_features(sp_gen *g, const sp_gen_settings *settings) {
    sp_features drawn = settings->required, aimed = sp_gen_take_aim(g, settings->aim);
    if (g->for_llvm_passes) {
        // Few of LLVM's tests have these, and any of its shapes can.
        aimed |= SP_WITH(TAGS) | SP_WITH(ODD_WIDTHS);
        drawn |= sp_gen_lead_features(g);
    }
    for (uint32_t i = 0; i < SP_FEATURE_COUNT; i++) {
        uint32_t percent = features[i].percent;
        if (aimed >> i & 1)
            percent += (100 - percent) /
                       (uint32_t)((g->for_llvm_passes ? 4 : 2) + __builtin_popcount(aimed) / 3);
        drawn |= (sp_features)sp_gen_chance(g, percent) << i;
    }
    return drawn & sp_allowed_features(g->module, settings);
}

void sp_gen_begin(sp_gen *g, sp_module *module, const sp_gen_settings *settings,
                  sp_choices *choices) {
    *g = (sp_gen){.choices = choices,
                  .module = module,
                  .llvm_version = settings->llvm_version,
                  .no_poison_constants = settings->no_poison_constants,
                  .goal = settings->size ? settings->size : SP_DEFAULT_SIZE,
                  .pointer = sp_ptr_type(module)};
    g->offset = sp_gen_int(g, module->pointer_bits);
    g->features = draw_features(g, settings);
    g->reach = SP_PICK(g, 16, 8, 16, 32);
    g->noise = SP_PICK(g, 10, 20, 35, 60);
    g->oddity = SP_PICK(g, 6, 12, 25);
}

static void add_stats(const sp_gen *g, sp_gen_stats *stats) {
    stats->programs++;
    stats->memory_ops += g->ops;
    for (uint32_t i = 0; i < SP_FEATURE_COUNT; i++)
        stats->features[i] += g->features >> i & 1;
    for (uint32_t i = 0; i < SP_MAX_SHAPES; i++)
        stats->shapes[i] += g->used[i];
}

sp_func *sp_gen_func(sp_module *module, const char *name, const sp_gen_settings *settings,
                     sp_choices *choices, sp_gen_stats *stats) {
    sp_gen state, *g = &state;
    sp_gen_begin(g, module, settings, choices);
    sp_gen_weigh_shapes(g);
    const sp_type *result = sp_gen_chance(g, 30) ? &sp_void_type : sp_gen_int(g, 64);
    g->func = sp_module_add_func(module, name, result);
    g->place = (sp_place){sp_add_block(g->func, NULL), NULL};
    g->last_local = sp_emit(g->place, SP_OP_START, &sp_void_type, 0, NULL);
    if (!SP_HAS(g, UNWINDING) && SP_MAY(g, ATTRIBUTES, 30))
        g->func->effects.flags |= SP_FN_NOUNWIND;
    if (SP_MAY(g, ATTRIBUTES, 10))
        g->func->effects.flags |= SP_FN_MUSTPROGRESS;
    if (result != &sp_void_type)
        g->digest = sp_gen_number(g, result, 0);

    sp_gen_first_regions(g);
    // Some shapes add no memory op, and a string of bytes may draw only those.
    for (uint32_t left = 2 * g->goal; left && g->ops < g->goal; left--)
        sp_gen_statement(g);
    sp_gen_release(g, 1);
    sp_gen_return(g);
    sp_thread_memory(g->func);

    if (stats)
        add_stats(g, stats);
    sp_arena_free(&g->scratch);
    return g->func;
}

sp_module *sp_generate(const sp_gen_settings *settings, sp_choices *choices, sp_gen_stats *stats) {
    sp_module *module = sp_gen_module(settings, choices);
    sp_gen_func(module, "f", settings, choices, stats);
    return module;
}
