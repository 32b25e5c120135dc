// Spells attributes and metadata, leaving out the promises that the version of LLVM does not have.
#include "bridge/llvm/export/writer.h"

#include <inttypes.h>

// It goes ahead of a text that is not empty, and so parts it from the one before.
static const char *with_spaces(sp_exporter *ex, const sp_words *words) {
    return words->count ? sp_le_text(ex, " %s", sp_le_join(ex, words, " ")) : "";
}

static void add(sp_exporter *ex, sp_words *words, const char *word) {
    if (word)
        SP_PUSH(&ex->arena, *words, word);
}

static void add_number(sp_exporter *ex, sp_words *words, const char *before, uint64_t number,
                       const char *after) {
    if (number)
        add(ex, words, sp_le_text(ex, "%s%" PRIu64 "%s", before, number, after));
}

static const char *components(sp_exporter *ex, const char *address, const char *access) {
    return address && access ? sp_le_text(ex, "%s, %s", address, access)
           : address         ? address
           : access          ? access
                             : "none";
}

static const char *captures(sp_exporter *ex, uint32_t flags) {
    bool none = (flags & SP_ATTR_NOCAPTURE) == SP_ATTR_NOCAPTURE;
    if (ex->version < 21 || !(flags & SP_ATTR_NOCAPTURE))
        return none ? "nocapture" : NULL;
    const char *address = flags & SP_ATTR_KEEPS_NO_NULLNESS  ? NULL
                          : flags & SP_ATTR_KEEPS_NO_ADDRESS ? "address_is_null"
                                                             : "address";
    const char *access = flags & SP_ATTR_KEEPS_NO_ACCESS  ? NULL
                         : flags & SP_ATTR_KEEPS_NO_WRITE ? "read_provenance"
                                                          : "provenance";
    const char *kept = components(ex, address, access);
    const char *returned = components(ex, flags & SP_ATTR_RETURNS_NO_ADDRESS ? address : "address",
                                      flags & SP_ATTR_RETURNS_NO_ACCESS ? access : "provenance");
    return !strcmp(kept, returned) ? sp_le_text(ex, "captures(%s)", kept)
                                   : sp_le_text(ex, "captures(%s, ret: %s)", kept, returned);
}

static const char *initializes(sp_exporter *ex, const sp_attrs *attrs) {
    if (!attrs->initializes_count || ex->version < 19)
        return NULL;
    sp_words ranges = {0};
    for (uint32_t i = 0; i < attrs->initializes_count; i++) {
        sp_byte_range range = attrs->initializes[i];
        // LLVM wants neighbours joined.
        while (i + 1 < attrs->initializes_count && attrs->initializes[i + 1].start == range.end)
            range.end = attrs->initializes[++i].end;
        add(ex, &ranges, sp_le_text(ex, "(%" PRId64 ", %" PRId64 ")", range.start, range.end));
    }
    return sp_le_text(ex, "initializes(%s)", sp_le_join(ex, &ranges, ", "));
}

static void add_pointee_promises(sp_exporter *ex, sp_words *words, const sp_attrs *attrs) {
    uint32_t flags = attrs->flags;
    if (flags & SP_ATTR_NO_WRITE)
        add(ex, words, flags & SP_ATTR_NO_READ ? "readnone" : "readonly");
    else if (flags & SP_ATTR_NO_READ)
        add(ex, words, "writeonly");
    if ((flags & SP_ATTR_WRITABLE) && !(flags & SP_ATTR_NO_WRITE) && ex->version >= 18)
        add(ex, words, "writable");
    if ((flags & SP_ATTR_DEAD_ON_RETURN) && ex->version >= 21)
        add(ex, words, "dead_on_return");
    else if ((flags & SP_ATTR_DEAD_ON_UNWIND) && ex->version >= 18)
        add(ex, words, "dead_on_unwind");
    if (attrs->dead_bytes && !(flags & SP_ATTR_DEAD_ON_RETURN) && ex->version >= 23)
        add(ex, words, sp_le_text(ex, "dead_on_return(%" PRIu64 ")", attrs->dead_bytes));
    add(ex, words, flags & SP_ATTR_NOFREE ? "nofree" : NULL);
    add(ex, words, captures(ex, flags));
    add(ex, words, initializes(ex, attrs));
}

static void add_pointer_promises(sp_exporter *ex, sp_words *words, const sp_attrs *attrs) {
    add(ex, words, attrs->flags & SP_ATTR_NOALIAS ? "noalias" : NULL);
    add(ex, words, attrs->flags & SP_ATTR_NONNULL ? "nonnull" : NULL);
    add_number(ex, words, "dereferenceable(", attrs->dereferenceable, ")");
    add_number(ex, words, "dereferenceable_or_null(", attrs->dereferenceable_or_null, ")");
}

// The bounds of the one range, if there is just one and it leaves something out.
static bool range_bounds(sp_exporter *ex, const sp_attrs *attrs, uint32_t bits,
                         const char *bounds[2]) {
    if (attrs->range_count != 1 || bits > SP_WORD_BITS)
        return false;
    bounds[0] = sp_le_integer(ex, attrs->ranges[0].low & sp_low_bits(bits), bits + (bits == 1));
    bounds[1] = sp_le_integer(ex, attrs->ranges[0].high & sp_low_bits(bits), bits + (bits == 1));
    return strcmp(bounds[0], bounds[1]) != 0;
}

const char *sp_le_attrs(sp_exporter *ex, const sp_attrs *attrs, const sp_type *type,
                        sp_attrs_place place) {
    sp_words words = {0};
    const sp_type *lane = type->kind == SP_TYPE_VECTOR ? type->element : type;
    bool byval = attrs->flags & SP_ATTR_BYVAL;
    add(ex, &words, attrs->abi);
    if (byval || (attrs->flags & SP_ATTR_SRET))
        add(ex, &words,
            sp_le_text(ex, "%s([%" PRIu64 " x i8])", byval ? "byval" : "sret",
                       attrs->pointee_size));
    if (lane->kind == SP_TYPE_PTR && (place != SP_ON_DECLARATION || byval))
        add_number(ex, &words, "align ", attrs->align, "");
    if (place == SP_ON_DECLARATION || type->kind == SP_TYPE_VOID)
        return with_spaces(ex, &words);
    add(ex, &words, attrs->flags & SP_ATTR_NOUNDEF ? "noundef" : NULL);
    add(ex, &words,
        (attrs->flags & SP_ATTR_RETURNED) && place == SP_ON_ARGUMENT ? "returned" : NULL);
    if (type->kind == SP_TYPE_PTR)
        add_pointer_promises(ex, &words, attrs);
    if (type->kind == SP_TYPE_PTR && place == SP_ON_ARGUMENT)
        add_pointee_promises(ex, &words, attrs);
    const char *bounds[2];
    if (ex->version >= 19 && range_bounds(ex, attrs, lane->bits, bounds))
        add(ex, &words, sp_le_text(ex, "range(i%u %s, %s)", lane->bits, bounds[0], bounds[1]));
    return with_spaces(ex, &words);
}

const char *sp_le_operand_attrs(sp_exporter *ex, const sp_attrs *attrs, const sp_type *type,
                                const sp_effects *effects, uint32_t operand) {
    sp_attrs own = *attrs;
    if (effects->flags & SP_FN_NO_WRITE_ARG) // LLVM rejects the two together
        own.flags &= ~(uint32_t)SP_ATTR_WRITABLE;
    return sp_le_text(ex, "%s%s%s", sp_le_attrs(ex, &own, type, SP_ON_ARGUMENT),
                      operand == effects->align_arg ? " allocalign" : "",
                      operand == effects->freed_arg ? " allocptr" : "");
}

static const char *access_to(uint32_t flags, uint32_t no_read) {
    static const char *const names[] = {"readwrite", "write", "read", "none"};
    return names[flags / no_read & 3];
}

static const char *memory(sp_exporter *ex, uint32_t flags) {
    if (ex->version < 21) // errno counts as other memory
        flags &= ~(~flags / SP_FN_NO_READ_ERRNO % 4 * SP_FN_NO_READ_OTHER);
    const struct {
        const char *name;
        uint32_t no_read, since;
    } places[] = {{"argmem", SP_FN_NO_READ_ARG, 16},
                  {"inaccessiblemem", SP_FN_NO_READ_HIDDEN, 16},
                  {"errnomem", SP_FN_NO_READ_ERRNO, 21},
                  {"target_mem0", SP_FN_NO_READ_HIDDEN, 22},
                  {"target_mem1", SP_FN_NO_READ_HIDDEN, 22}};
    const char *other = access_to(flags, SP_FN_NO_READ_OTHER);
    sp_words parts = {0};
    add(ex, &parts, other);
    for (size_t i = 0; i < SP_COUNT_OF(places); i++) {
        const char *access = access_to(flags, places[i].no_read);
        // The target's state is part of what we call hidden, and need not be named to be spared.
        bool spared = places[i].since == 22 && (flags & SP_FN_NO_READ_OTHER) &&
                      (flags & SP_FN_NO_WRITE_OTHER);
        if (access != other && ex->version >= places[i].since && !spared)
            add(ex, &parts, sp_le_text(ex, "%s: %s", places[i].name, access));
    }
    if (parts.count == 1 && other == access_to(0, 1))
        return NULL;
    return sp_le_text(ex, "memory(%s)", sp_le_join(ex, &parts, ", "));
}

static void add_heap_role(sp_exporter *ex, sp_words *words, const sp_effects *effects) {
    static const char *const kinds[] = {[SP_HEAP_ALLOC] = "alloc,uninitialized",
                                        [SP_HEAP_ALLOC_ZEROED] = "alloc,zeroed",
                                        [SP_HEAP_REALLOC] = "realloc",
                                        [SP_HEAP_FREE] = "free"};
    add(ex, words,
        sp_le_text(ex, "allockind(\"%s%s\")", kinds[effects->heap],
                   effects->align_arg ? ",aligned" : ""));
    if (effects->size_arg)
        add(ex, words,
            sp_le_text(ex, "allocsize(%u%s)", effects->size_arg - 1,
                       effects->count_arg ? sp_le_text(ex, ",%u", effects->count_arg - 1) : ""));
    if (effects->family)
        add(ex, words,
            sp_le_text(ex, "\"alloc-family\"=%s",
                       sp_le_quoted(ex, effects->family, strlen(effects->family))));
}

const char *sp_le_effects(sp_exporter *ex, const sp_effects *effects, const char *kept) {
    static const struct {
        uint32_t flag;
        const char *name;
    } flags[] = {{SP_FN_NOUNWIND, "nounwind"},
                 {SP_FN_WILLRETURN, "willreturn"},
                 {SP_FN_NORETURN, "noreturn"},
                 {SP_FN_NOFREE, "nofree"},
                 {SP_FN_NOSYNC, "nosync"},
                 {SP_FN_SPECULATABLE, "speculatable"},
                 {SP_FN_MUSTPROGRESS, "mustprogress"},
                 {0, "norecurse"},
                 {0, "nocallback"},
                 {0, "convergent"}};
    sp_words words = {0};
    for (size_t i = 0; i < SP_COUNT_OF(flags); i++)
        if ((effects->flags & flags[i].flag) ||
            (!flags[i].flag && sp_among_words(kept, flags[i].name, strlen(flags[i].name))))
            add(ex, &words, flags[i].name);
    add(ex, &words, memory(ex, effects->flags));
    if (effects->heap)
        add_heap_role(ex, &words, effects);
    return with_spaces(ex, &words);
}

// A node that names itself first is like no other. `key` tells such nodes apart.
static const char *node(sp_exporter *ex, const char *key, const char *operands) {
    const char *identity = sp_le_text(ex, "%s|%s", key ? key : "", operands);
    void **slot = sp_map_slot(&ex->arena, &ex->node_names, identity, strlen(identity));
    if (*slot)
        return *slot;
    const char *name = sp_le_text(ex, "!%u", ex->nodes.count);
    add(ex, &ex->nodes,
        key ? sp_le_text(ex, "%s = distinct !{%s%s%s}", name, name, *operands ? ", " : "", operands)
            : sp_le_text(ex, "%s = !{%s}", name, operands));
    return *slot = (void *)name;
}

static const char *alias_type(sp_exporter *ex, const sp_alias_type *type) {
    const char *known = sp_map_get(&ex->node_names, (const void *)&type, sizeof type);
    if (known)
        return known;
    sp_words parts = {0};
    add(ex, &parts, sp_le_text(ex, "!%s", sp_le_quoted(ex, type->name, strlen(type->name))));
    for (uint32_t i = 0; i < type->member_count; i++)
        add(ex, &parts,
            sp_le_text(ex, "%s, i64 %" PRIu64, alias_type(ex, type->members[i].type),
                       type->members[i].offset));
    known = node(ex, NULL, sp_le_join(ex, &parts, ", "));
    *sp_map_slot(&ex->arena, &ex->node_names, (const void *)&type, sizeof type) = (void *)known;
    return known;
}

const char *sp_le_scope_list(sp_exporter *ex, const sp_scope *scopes, uint32_t count) {
    sp_words names = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *domain = node(ex, sp_le_text(ex, "domain %u", scopes[i].domain), "");
        add(ex, &names, node(ex, sp_le_text(ex, "scope %u", scopes[i].id), domain));
    }
    return node(ex, NULL, sp_le_join(ex, &names, ", "));
}

static void attach(sp_exporter *ex, sp_words *list, const char *kind, const char *name) {
    add(ex, list, sp_le_text(ex, ", !%s %s", kind, name));
}

static void attach_tags(sp_exporter *ex, sp_words *list, const sp_tags *tags) {
    if (tags->access) {
        const char *base = alias_type(ex, tags->base), *access = alias_type(ex, tags->access);
        attach(ex, list, "tbaa",
               node(ex, NULL, sp_le_text(ex, "%s, %s, i64 %" PRIu64, base, access, tags->offset)));
    }
    if (tags->scope_count)
        attach(ex, list, "alias.scope", sp_le_scope_list(ex, tags->scopes, tags->scope_count));
    if (tags->noalias_count)
        attach(ex, list, "noalias", sp_le_scope_list(ex, tags->noalias, tags->noalias_count));
}

static void attach_number(sp_exporter *ex, sp_words *list, const char *kind, uint64_t number) {
    if (number)
        attach(ex, list, kind, node(ex, NULL, sp_le_text(ex, "i64 %" PRIu64, number)));
}

static void attach_load_promises(sp_exporter *ex, sp_words *list, const sp_value *load) {
    const sp_attrs *attrs = sp_result_attrs(load);
    uint32_t bits = load->type->bits;
    const char *bounds[2];
    if (attrs->flags & SP_ATTR_NOUNDEF)
        attach(ex, list, "noundef", node(ex, NULL, ""));
    if (load->type->kind == SP_TYPE_INT && range_bounds(ex, attrs, bits, bounds))
        attach(ex, list, "range",
               node(ex, NULL, sp_le_text(ex, "i%u %s, i%u %s", bits, bounds[0], bits, bounds[1])));
    if (load->type->kind != SP_TYPE_PTR)
        return;
    if (attrs->flags & SP_ATTR_NONNULL)
        attach(ex, list, "nonnull", node(ex, NULL, ""));
    attach_number(ex, list, "align", attrs->align);
    attach_number(ex, list, "dereferenceable", attrs->dereferenceable);
    attach_number(ex, list, "dereferenceable_or_null", attrs->dereferenceable_or_null);
}

const char *sp_le_metadata(sp_exporter *ex, const sp_value *value) {
    static const char progress[] = "llvm.loop.mustprogress";
    sp_words list = {0};
    if (value->tags && value->op != SP_OP_SCOPE)
        attach_tags(ex, &list, value->tags);
    if (value->op == SP_OP_LOAD)
        attach_load_promises(ex, &list, value);
    if (value->flags & SP_NONTEMPORAL)
        attach(ex, &list, "nontemporal", node(ex, NULL, "i32 1"));
    if (sp_has_trait(value, SP_ENDS_BLOCK) &&
        sp_among_words(value->text, progress, strlen(progress)))
        attach(ex, &list, "llvm.loop",
               node(ex, sp_le_text(ex, "loop %u", ex->lines.count),
                    node(ex, NULL, sp_le_text(ex, "!\"%s\"", progress))));
    return sp_le_join(ex, &list, "");
}
