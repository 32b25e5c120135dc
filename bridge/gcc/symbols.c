// Locals, globals and literals.
//
// No pointer can reach a static variable whose address is never taken. Such a one becomes a
// `noalias` parameter, which each callee that may name it is handed.
#include "bridge/gcc/importer.h"

enum { MOST_UNALIASED = 24 };

typedef struct symbol {
    const node *declaration;
    sp_global *global; // NULL for a local, or an unaliased static
    uint32_t index;    // of the latter
} symbol;

static symbol *find_symbol(const importer *im, const char *id) {
    return sp_map_get(&im->symbols, id, strlen(id));
}

static uint32_t flags_of(const node *declaration) {
    static const struct {
        const char *word;
        uint32_t flag;
    } words[] = {{"function", SP_GLOBAL_FUNCTION},     {"constant", SP_GLOBAL_CONSTANT},
                 {"external", SP_GLOBAL_EXTERNAL},     {"uncertain", SP_GLOBAL_UNCERTAIN},
                 {"per_thread", SP_GLOBAL_PER_THREAD}, {"unaliased", SP_GLOBAL_INTERNAL}};
    uint32_t flags = 0;
    for (size_t i = 0; i < SP_COUNT_OF(words); i++)
        flags |= list_has(declaration, words[i].word) ? words[i].flag : 0;
    return flags;
}

static void declare_global(importer *im, symbol *it) {
    const node *declaration = it->declaration;
    uint32_t flags = flags_of(declaration);
    uint64_t size = (uint64_t)number_at(declaration, 2);
    if (flags == SP_GLOBAL_INTERNAL && size && im->statics.count < MOST_UNALIASED) {
        it->index = im->statics.count;
        SP_PUSH(im->arena, im->statics, (unaliased){declaration, NULL});
        return;
    }
    const char *name = sp_gcc_bytes(im->arena, NTH(declaration, 1), NULL);
    if (sp_module_global(im->module, name))
        name = sp_format(im->arena, "%s.%s", name, NTH(declaration, 0)->word);
    it->global = sp_module_add_global(im->module, name, size, (uint64_t)number_at(declaration, 3));
    it->global->flags = flags;
    it->global->unmodelled = flags & SP_GLOBAL_CONSTANT ? "its contents" : NULL;
}

// A pass may raise a variable's alignment, which costs before nothing.
void sp_gcc_declare(importer *im, const node *declarations) {
    SP_GCC_EACH(it, declarations->first) {
        const char *id = NTH(it, 0)->word;
        if (sp_gcc_is(it, "untouched")) {
            const char *key = sp_format(im->arena, "%s %s", id, NTH(it, 1)->word);
            *sp_map_slot(im->arena, &im->untouched, key, strlen(key)) = im;
        }
        if (!sp_gcc_is(it, "local") && !sp_gcc_is(it, "global"))
            continue;
        symbol *known = find_symbol(im, id);
        if (!known) {
            known = *sp_map_slot(im->arena, &im->symbols, id, strlen(id)) =
                SP_NEW(im->arena, symbol);
            known->declaration = it;
            if (sp_gcc_is(it, "global"))
                declare_global(im, known);
        } else if (number_at(it, 3) > number_at(known->declaration, 3)) {
            known->declaration = it;
            if (known->global && !(known->global->flags & SP_GLOBAL_EXTERNAL))
                known->global->align = (uint64_t)number_at(it, 3);
        }
    }
}

static sp_global *literal(importer *im, const node *text) {
    const char *key = NTH(text, 1)->word;
    symbol *known = find_symbol(im, key);
    if (known)
        return known->global;
    size_t size;
    sp_contents *contents = SP_NEW(&im->module->arena, sp_contents);
    contents->data = (const uint8_t *)sp_gcc_bytes(&im->module->arena, NTH(text, 1), &size);
    sp_global *global = sp_module_add_global(
        im->module, sp_format(im->arena, ".text.%u", im->module->globals.count), size,
        (uint64_t)number_at(text, 0));
    global->flags = SP_GLOBAL_CONSTANT | SP_GLOBAL_UNNAMED_ADDR;
    global->contents = contents;
    *sp_map_slot(im->arena, &im->symbols, key, strlen(key)) =
        sp_memdup(im->arena, &(symbol){text, global, 0}, sizeof(symbol));
    return global;
}

void sp_gcc_add_contents(importer *im, const node *declarations) {
    sp_arena *kept = &im->module->arena;
    SP_GCC_EACH(it, declarations->first) {
        const symbol *known = sp_gcc_is(it, "contents") ? find_symbol(im, NTH(it, 0)->word) : NULL;
        if (!known || !known->global || known->global->contents)
            continue;
        size_t size;
        const uint8_t *data = (const uint8_t *)sp_gcc_bytes(kept, NTH(it, 1), &size);
        SP_VEC(sp_relocation) pointers = {0};
        bool is_whole = size == known->global->size;
        SP_GCC_EACH(pointer, NTH(it, 1)->next) {
            const node *name = NTH(pointer, 1);
            const symbol *target = find_symbol(im, name->word);
            sp_relocation made = {(uint64_t)number_at(pointer, 0),
                                  name->is_list ? literal(im, name)
                                  : target      ? target->global
                                                : NULL,
                                  number_at(pointer, 2)};
            is_whole &= made.target &&
                        (!pointers.count || pointers.at[pointers.count - 1].offset < made.offset);
            SP_PUSH(kept, pointers, made);
        }
        if (!is_whole)
            continue;
        sp_contents contents = {data, .relocation_count = pointers.count, pointers.at};
        known->global->contents = sp_memdup(kept, &contents, sizeof contents);
        known->global->unmodelled = NULL;
    }
}

static sp_value *use_global(importer *im, const sp_global *global) {
    sp_value *made = sp_gcc_emit(im, SP_OP_GLOBAL, sp_ptr_type(im->module), 0, NULL);
    made->global = global;
    return made;
}

static sp_value *local(importer *im, const char *key, const char *name, uint64_t size,
                       uint64_t align) {
    sp_value *made = sp_map_get(&im->locals, key, strlen(key));
    if (made)
        return made;
    sp_block *entry = im->func->blocks.at[0];
    made = sp_emit((sp_place){entry, entry->first}, SP_OP_LOCAL, sp_ptr_type(im->module), 0, NULL);
    made->aux = size;
    made->align = align;
    made->name = name;
    made->position = im->position;
    return *sp_map_slot(im->arena, &im->locals, key, strlen(key)) = made;
}

// A function that is inlined into itself has locals of its own.
static const char *key_of(const importer *im, const node *name) {
    return im->frame->caller ? sp_format(im->arena, "%s%s", im->frame->prefix, name->word)
                             : name->word;
}

void sp_gcc_place_local(importer *im, const node *name, sp_value *pointer) {
    const char *key = key_of(im, name);
    *sp_map_slot(im->arena, &im->locals, key, strlen(key)) = pointer;
}

sp_value *sp_gcc_address_of(importer *im, const node *name) {
    if (name->is_list)
        return use_global(im, literal(im, name));
    const symbol *known = find_symbol(im, name->word);
    if (!known)
        sp_gcc_refuse(im, "a symbol that is not declared");
    const node *declaration = known->declaration;
    if (sp_gcc_is(declaration, "global"))
        return known->global ? use_global(im, known->global) : im->statics.at[known->index].param;
    const char *key = key_of(im, name);
    sp_value *made = sp_map_get(&im->locals, key, strlen(key));
    return made ? made
                : local(im, key,
                        sp_format(im->arena, "%s%s.%s", im->frame->prefix,
                                  sp_gcc_bytes(im->arena, NTH(declaration, 1), NULL),
                                  name->word + 1),
                        (uint64_t)number_at(declaration, 2), (uint64_t)number_at(declaration, 3));
}

sp_value *sp_gcc_temporary(importer *im, const char *name, uint64_t size, uint64_t align) {
    name =
        sp_format(im->arena, "%s%s.%zu.%zu", im->frame->prefix, name, (size_t)size, (size_t)align);
    return local(im, name, name, size, align);
}

sp_value *sp_gcc_routine(importer *im, const char *name) {
    name = sp_format(im->arena, ".%s", name);
    sp_global *global = sp_module_global(im->module, name);
    if (!global) {
        global = sp_module_add_global(im->module, name, 0, 1);
        global->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL;
    }
    return use_global(im, global);
}
