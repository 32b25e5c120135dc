// A function is a few shapes over objects of one random type. Each shape is something that a pass
// matches, or just fails to. Functions are kept small, so that they compile quickly and one fault
// seldom hides another.
#include "bridge/c/generate/generate.h"

#include "bridge/c/generate/writer.h"
#include "bridge/c/program.h"
#include "core/base/words.h"

enum { AIM_FACTOR = 5, INPUTS_OF_A_SAMPLE = 4 };

typedef struct shape {
    void (*write)(writer *w);
    uint32_t weight;
    sort likes[3]; // members that the type should have
    const char *passes;
} shape;

static const shape shapes[] = {
    {sp_cg_store_run, 22, {FIELDS, FIELDS, SORTS}, "store-merging memcpyopt"},
    {sp_cg_load_tree, 4, {ROW, ROW, SORTS}, "store-merging bswap aggressive-instcombine"},
    {sp_cg_overwrites, 12, {ROW, SORTS, SORTS}, "dse"},
    {sp_cg_liveness, 5, {ROW, INNER_ROW, SORTS}, "dse sink"},
    {sp_cg_forwarding, 8, {FIELDS, PUN, SORTS}, "fre pre gvn early-cse"},
    {sp_cg_copy_chain, 12, {VARIANT, INNER, SORTS}, "sra esra sroa dse memcpyopt"},
    {sp_cg_branches, 8, {SCALAR, SORTS, SORTS}, "pre sink cselim mldst-motion simplifycfg"},
    {sp_cg_invariant_loop, 5, {SCALAR, SORTS, SORTS}, "lim licm"},
    {sp_cg_sweep, 8, {ROW, ROW, INNER_ROW}, "ldist loop-idiom"},
    {sp_cg_strings, 10, {STRING, STRING, STRING}, "strlen instcombine"},
    {sp_cg_retyping, 6, {SCALAR, SCALAR, SCALAR}, "fre pre dse lim sink gvn"},
    {sp_cg_summary, 10, {FIELDS, INNER, SORTS}, "dse fre store-merging"},
    {sp_cg_nested_shape, 5, {SORTS, VARIANT, SORTS}, ""},
};

static uint32_t weight_of(const writer *w, const shape *of) {
    for (const char *name = w->aim; name && *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        if (sp_among_words(of->passes, name, length))
            return AIM_FACTOR * of->weight;
        name += length;
    }
    return of->weight;
}

static const shape *any_shape(writer *w) {
    uint32_t total = 0;
    for (size_t i = 0; i < SP_COUNT_OF(shapes); i++)
        total += weight_of(w, &shapes[i]);
    const shape *at = shapes;
    for (uint32_t drawn = below(w, total); drawn >= weight_of(w, at); at++)
        drawn -= weight_of(w, at);
    return at;
}

void sp_cg_shape(writer *w) {
    if (w->scope.depth < 3)
        any_shape(w)->write(w);
    else
        sp_cg_access(w);
}

static void declare(writer *w, const char *mark, const char *name, root made) {
    w->declarations =
        TEXT("%s@%s %s\n", w->declarations, mark, sp_c_declarator(w->arena, made.type, name));
    made.name = made.is_global || made.type->kind == SP_C_ARRAY ? name : TEXT("*%s", name);
    sp_cg_add_root(w, made);
}

// A pointer that is not restricted may lie in any earlier object that is not.
static void declare_objects(writer *w) {
    uint64_t shared = sp_cg_fresh_object(w);
    declare(w, "global", "g$",
            (root){.type = w->type, .objects = shared, chance(w, 30) ? 6 : 1, .is_global = true});
    const sp_c_spots *spots = &w->scope.roots.at[0]->spots;
    const sp_c_spot *focus = &spots->at[below(w, spots->count)];
    w->focus = focus->offset + below(w, focus->bits);
    for (const char *name = "pq"; *name; name++) {
        bool is_restricted = w->restricts && chance(w, 70);
        uint64_t own = sp_cg_fresh_object(w);
        shared |= is_restricted ? 0 : own;
        const sp_c_type *type = *name == 'q' && chance(w, 25)
                                    ? sp_cg_pick(w, (wish){.fits = sp_cg_can_be_passed}).spot->type
                                    : w->type;
        declare(
            w, is_restricted ? "restrict" : "pointer", TEXT("%c", *name),
            (root){.type = type, .objects = is_restricted ? own : shared, *name == 'p' ? 8 : 2});
    }
    if (chance(w, 8) && !(w->type->traits & SP_C_HAS_VARIANT)) {
        const char *value = sp_cg_long_initializer(w, w->type, true);
        w->declarations = TEXT("%s@static table$ static const %s = %s;\n", w->declarations,
                               sp_c_declarator(w->arena, w->type, "table$"), value);
        sp_cg_add_root(w, (root){"table$", NULL, w->type, sp_cg_fresh_object(w), 8,
                                 .is_global = true, .is_constant = true});
    }
}

const char *sp_c_generate_for(sp_arena *arena, const char *aim, uint64_t seed, uint64_t index) {
    sp_arena scratch = {0};
    writer *w = &(writer){&scratch,   sp_random_of_program(seed, index), aim, .declarations = "",
                          .body = "", .scope.exit = "return r;"};
    const shape *first = any_shape(w);
    w->type = sp_cg_any_type(w, first->likes[below(w, SP_COUNT_OF(first->likes))]);
    w->usual_bits = chance(w, 50) ? 0 : sp_random_next(&w->random);
    w->usual_length = 1 + below(w, 6);
    w->restricts = chance(w, 20);
    w->noise = chance(w, 50) ? 0 : 5 + below(w, 30);
    w->variation = chance(w, 60) ? 0 : 10 + below(w, 40);
    w->detours = chance(w, 80) ? 0 : 20 + below(w, 50);
    declare_objects(w);
    scope outer = w->scope;
    if (chance(w, 15))
        sp_cg_local(w, w->type);
    if (chance(w, 15))
        sp_cg_carrier(w);
    first->write(w);
    if (chance(w, 25))
        sp_cg_shape(w);
    sp_cg_close(w, outer, NULL);
    const char *part =
        sp_format(arena, "%s%s%s", sp_cg_record_declarations(w), w->declarations, w->body);
    sp_arena_free(&scratch);
    return part;
}

const char *sp_c_generate(sp_arena *arena, uint64_t seed, uint64_t index) {
    return sp_c_generate_for(arena, NULL, seed, index);
}

const char *sp_c_sample(sp_arena *arena, uint64_t seed, uint32_t count) {
    const char **parts = SP_NEW_ARRAY(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = sp_c_generate(arena, seed, i);
    return sp_c_program_text(arena, &(sp_c_program){parts, count, .inputs = INPUTS_OF_A_SAMPLE});
}
