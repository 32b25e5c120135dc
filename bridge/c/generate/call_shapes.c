// Helpers: ones that are inlined, ones whose summaries the caller relies on, and opaque ones.
#include "bridge/c/generate/writer.h"
#include "bridge/source/text.h"

typedef struct parameter {
    const char *name, *argument;
    const root *root;
    bool by_value;
} parameter;

static bool is_record(const sp_c_spot *spot) {
    return spot->type->kind >= SP_C_STRUCT;
}

static bool is_whole(const sp_c_spot *spot) {
    return !spot->up && sp_cg_can_be_passed(spot);
}

// The caller names the argument. `inner` gets the root.
static parameter pass(writer *w, scope *inner, uint32_t weight) {
    place given = sp_cg_pick(w, (wish){.fits = is_record});
    parameter made = {sp_cg_fresh(w, "p"), .by_value = given.spot && chance(w, 15)};
    if (!made.by_value)
        given = sp_cg_pick(
            w, (wish){chance(w, 75) ? is_whole : sp_cg_can_be_passed, .is_written = true});
    if (!given.spot)
        return (parameter){0};
    const sp_c_type *type = given.spot->type;
    made.argument = made.by_value ? sp_cg_name(w, given) : sp_cg_address(w, given);
    scope outer = w->scope;
    w->scope = *inner;
    made.root = sp_cg_add_root(
        w, (root){made.by_value || !type->name ? made.name : TEXT("*%s", made.name), NULL, type,
                  made.by_value ? sp_cg_fresh_object(w) : given.root->objects, .weight = weight});
    *inner = w->scope;
    w->scope = outer;
    return made;
}

static const char *declarator_of(writer *w, const scope *inner, const parameter *of) {
    if (of->by_value)
        return sp_c_declarator(w->arena, of->root->type, of->name);
    bool is_alone = w->restricts;
    for (uint32_t i = 0; i < inner->roots.count; i++)
        is_alone &=
            inner->roots.at[i] == of->root || !(inner->roots.at[i]->objects & of->root->objects);
    return TEXT("%s *%s%s", sp_c_pointee(of->root->type)->name, is_alone ? "restrict " : "",
                of->name);
}

typedef struct helper {
    scope inner;
    parameter parameters[2];
    place result; // no place where it returns `r` or nothing
    const char *body;
} helper;

static void write_body(writer *w, helper *made, void (*shape)(writer *w)) {
    const char *outer_body = w->body;
    scope outer = w->scope;
    w->body = "";
    w->scope = made->inner;
    shape(w);
    sp_cg_close(w, made->inner, NULL);
    place returned =
        made->result.spot ? sp_cg_pick(w, (wish){.type = made->result.spot->type}) : made->result;
    made->result = returned.spot ? made->result : returned;
    const char *value = returned.spot ? sp_cg_exact_name(w, returned) : "r";
    bool has_r = sp_source_uses(w->body, "r");
    made->body = TEXT("%s\n%s%s}", has_r ? "\tu64 r = 0;" : "", w->body,
                      returned.spot || has_r ? TEXT("return %s;\t", value) : "");
    w->body = outer_body;
    w->scope = outer;
}

const char *sp_cg_define(writer *w, const char *type, const char *parameters, const char *body) {
    const char *name = TEXT("%s$", sp_cg_fresh(w, "help"));
    w->declarations =
        TEXT("%s@static %s static %s%s%s(%s) {%s\n", w->declarations, name,
             chance(w, 70) ? "__attribute__((noinline)) " : "", type, name, parameters, body);
    return name;
}

static void define_and_call(writer *w, const helper *made) {
    const char *list = "", *arguments = "";
    for (const parameter *at = made->parameters; at < made->parameters + 2; at++) {
        if (!at->name || !sp_source_uses(made->body, at->name))
            continue;
        list = TEXT("%s, %s", list, declarator_of(w, &made->inner, at));
        arguments = TEXT("%s, %s", arguments, at->argument);
    }
    for (const sp_c_input *input = sp_c_inputs; input->name; input++) {
        if (!sp_source_uses(made->body, input->name))
            continue;
        bool is_fixed = input->most > 1 && chance(w, 15);
        list = TEXT("%s, %s", list, input->declarator);
        arguments = TEXT("%s, %s", arguments, is_fixed ? ONE_OF("0", "1", "3") : input->name);
    }
    bool has_r = sp_source_uses(made->body, "r");
    const char *type = made->result.spot ? made->result.spot->type->name : has_r ? "u64" : "void";
    const char *name = sp_cg_define(w, TEXT("%s ", type), *list ? list + 2 : "void", made->body);
    const char *call = TEXT("%s(%s)", name, *arguments ? arguments + 2 : "");
    if (made->result.spot)
        LINE("%s = %s;", sp_cg_name(w, made->result), call);
    else if (has_r && chance(w, 85))
        sp_cg_use(w, call);
    else
        LINE("%s;", call);
}

void sp_cg_outline(writer *w, void (*shape)(writer *w)) {
    helper made = {.inner = {.when = w->scope.when, .depth = w->scope.depth + 1}};
    for (uint32_t i = 0; i < w->scope.roots.count; i++)
        if (w->scope.roots.at[i]->is_global)
            SP_PUSH(w->arena, made.inner.roots, w->scope.roots.at[i]);
    made.parameters[0] = pass(w, &made.inner, 24);
    if (chance(w, 40))
        made.parameters[1] = pass(w, &made.inner, 6);
    if (chance(w, 15))
        made.result = sp_cg_pick(w, (wish){is_record, .is_written = true});
    write_body(w, &made, shape);
    define_and_call(w, &made);
}

static void helper_shape(writer *w) {
    uint32_t form = below(w, 10);
    if (form < 4)
        sp_cg_store_run(w);
    else if (form < 7)
        sp_cg_shape(w);
    for (uint32_t left = form < 7 ? 0 : 1 + below(w, 2); left; left--)
        sp_cg_access(w);
}

// What the helper may read, may write and must write decides the accesses on either side.
void sp_cg_summary(writer *w) {
    for (uint32_t left = 1 + below(w, 2); left; left--)
        sp_cg_write(w);
    sp_cg_outline(w, helper_shape);
    for (uint32_t left = below(w, 3); left; left--) {
        if (chance(w, 65))
            sp_cg_read(w);
        else
            sp_cg_write(w);
    }
}
