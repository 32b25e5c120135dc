// Each name draws from a stream of its own, so an input stays much the same as others are taken
// out.
#include "bridge/c/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "bridge/source/drawing.h"

enum { SPARE_ELEMENTS = 2 };

// An object that a later pointer may point into.
typedef struct host {
    sp_c_object object;
    const sp_c_type *type;
} host;

typedef struct drawer {
    sp_arena *arena;
    sp_random random;
    uint32_t number;
    bool c;
    uint32_t edges; // how often, in percent, a value is 0, 1 or all ones
    SP_VEC(host) hosts;
    sp_c_call call;
} drawer;

static void start_stream(drawer *w, const char *name) {
    w->random = sp_random_of_program(w->number, (unsigned char)*name);
    w->edges = chance(w, 70) ? 10 : 90;
}

static uint64_t any_bits(drawer *w, uint32_t bits) {
    const uint64_t edges[] = {0, 0, 1, UINT64_MAX};
    uint64_t value = chance(w, w->edges) ? edges[below(w, 4)] : sp_random_next(&w->random);
    return value & UINT64_MAX >> (64 - bits);
}

static const char *any_integer(drawer *w, uint32_t bits) {
    uint64_t low = any_bits(w, bits < 64 ? bits : 64),
             high = bits > 64 ? any_bits(w, bits - 64) : 0;
    return high ? TEXT("(u128)%#" PRIx64 " << 64 | %#" PRIx64, high, low)
                : TEXT(low > 9 ? "%#" PRIx64 : "%" PRIu64, low);
}

// Few letters, so that strings are sometimes equal.
static const char *any_string(drawer *w, uint32_t length) {
    const char *text = "";
    for (; length; length--)
        text = TEXT("%s%s", text, chance(w, 15) ? "\\0" : ONE_OF("a", "a", "b", "z"));
    return TEXT("\"%s\"", text);
}

static const char *initializer(drawer *w, const sp_c_type *type, uint32_t width) {
    if (type->kind == SP_C_INTEGER || type->kind == SP_C_BOOL)
        return any_integer(w, type->kind == SP_C_BOOL ? 1 : width ? width : 8 * type->size);
    if (type->kind == SP_C_REAL)
        return TEXT("%u.5", below(w, 9));
    if (type->kind == SP_C_COMPLEX) {
        uint32_t both = below(w, 100);
        return TEXT("%u + %ui", both / 10, both % 10);
    }
    if (sp_c_is_string(type))
        return any_string(w, type->count - 1);
    const char *list = "";
    for (uint32_t i = 0; i < type->count; i++)
        list = TEXT("%s, %s", list, initializer(w, type->element, 0));
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sp_c_member *member = &type->members.at[i];
        if (type->kind == SP_C_STRUCT && member->name)
            list = TEXT("%s, %s", list, initializer(w, member->type, member->width));
        else if (type->kind != SP_C_STRUCT && i == (type->kind == SP_C_VARIANT && w->c))
            list = TEXT(", .%s = %s", member->name, initializer(w, member->type, 0));
    }
    return TEXT("{%s}", *list ? list + 2 : "");
}

static void define(drawer *w, const char *name, const sp_c_type *type) {
    const char *value = initializer(w, type, 0);
    w->call.setup =
        TEXT("%sstatic %s = %s;\n", w->call.setup, sp_c_declarator(w->arena, type, name), value);
}

static sp_c_object add_object(drawer *w, const char *name, const sp_c_type *type, bool is_shared) {
    sp_c_object object = {name, TEXT("&%s", name), TEXT("sizeof %s", name)};
    SP_PUSH(w->arena, w->call.objects, object);
    if (is_shared)
        SP_PUSH(w->arena, w->hosts, (host){object, type});
    return object;
}

static void fill_global(drawer *w, const sp_c_declaration *global) {
    const char *first = TEXT("first_%c", *global->name);
    define(w, first, global->type);
    w->call.setup = TEXT("%s__builtin_memcpy(&%s, &%s, sizeof %s);\n", w->call.setup, global->name,
                         first, first);
    add_object(w, global->name, global->type, true);
}

static bool can_hold(const sp_c_spot *spot, const sp_c_type *type) {
    if (type->kind != SP_C_ARRAY || sp_c_is_string(type))
        return spot->has_pointer && sp_c_same_type(spot->type, type);
    return spot->has_pointer && spot->type->kind == SP_C_ARRAY &&
           spot->type->count >= type->count && sp_c_same_type(spot->type->element, type->element);
}

// Its text is NULL where the host has no room for the type.
static sp_c_argument pointer_into(drawer *w, const host *in, const sp_c_type *type) {
    sp_c_spots spots = sp_c_spots_of(w->arena, in->type);
    const sp_c_spot *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < spots.count; i++)
        if (can_hold(&spots.at[i], type) && !below(w, ++seen))
            chosen = &spots.at[i];
    if (!chosen)
        return (sp_c_argument){0};
    const char *path = sp_c_path(w->arena, in->object.name, chosen);
    return (sp_c_argument){
        type->kind == SP_C_ARRAY
            ? TEXT("&%s[%u]", path, below(w, chosen->type->count - type->count + 1))
            : TEXT("&%s", path),
        in->object.address, in->object.name};
}

static sp_c_argument draw_pointer(drawer *w, const sp_c_declaration *pointer) {
    const sp_c_type *type = pointer->type;
    for (uint32_t i = w->hosts.count; i-- && !pointer->is_restricted;) {
        sp_c_argument shared = pointer_into(w, &w->hosts.at[i], type);
        if (shared.text && chance(w, 40))
            return shared;
    }
    if (type->kind == SP_C_ARRAY && !sp_c_is_string(type))
        type = sp_c_array_of(w->arena, type->element, type->count + SPARE_ELEMENTS);
    const char *name = TEXT("at_%s", pointer->name);
    define(w, name, type);
    host own = {add_object(w, name, type, !pointer->is_restricted), type};
    return pointer_into(w, &own, pointer->type);
}

static sp_c_argument draw_cells(drawer *w, const char *name) {
    const sp_c_argument *last =
        w->call.arguments.count ? &w->call.arguments.at[w->call.arguments.count - 1] : NULL;
    if (w->c && last && !strcmp(last->text, "h") && chance(w, 75))
        return *last;
    w->call.setup = TEXT("%svoid *%s = __builtin_memset(__builtin_malloc(%d), %u, %d);\n",
                         w->call.setup, name, SP_C_CELL_BYTES, below(w, 128), SP_C_CELL_BYTES);
    SP_PUSH(w->arena, w->call.objects, (sp_c_object){name, name, TEXT("%d", SP_C_CELL_BYTES)});
    return (sp_c_argument){name, name, name};
}

static sp_c_argument draw_input(drawer *w, const sp_c_input *input) {
    if (!input->most)
        return draw_cells(w, input->name);
    uint64_t value = *input->name == 'c'         ? w->c
                     : input->most == UINT64_MAX ? any_bits(w, 64)
                                                 : below(w, (uint32_t)input->most + 1);
    return (sp_c_argument){.text = TEXT(value > 9 ? "%#" PRIx64 : "%" PRIu64, value)};
}

sp_c_call sp_c_draw_call(sp_arena *arena, const sp_c_part *part, uint32_t number) {
    drawer *w = &(drawer){arena, .number = number, .c = number % 2, .call.setup = ""};
    for (uint32_t i = 0; i < part->declarations.count; i++) {
        const sp_c_declaration *declared = &part->declarations.at[i];
        start_stream(w, declared->name);
        if (declared->role == SP_C_GLOBAL)
            fill_global(w, declared);
        if (declared->role == SP_C_POINTER) {
            sp_c_argument argument = draw_pointer(w, declared);
            SP_PUSH(arena, w->call.arguments, argument);
        }
    }
    for (uint32_t i = 0; i < part->inputs.count; i++) {
        start_stream(w, part->inputs.at[i]->name);
        sp_c_argument argument = draw_input(w, part->inputs.at[i]);
        SP_PUSH(arena, w->call.arguments, argument);
    }
    return w->call;
}
