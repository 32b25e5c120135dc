// Which writes give bytes another type ('tbaa' Metadata).
//
// A type tag T that is true of some bytes stays true of them across a write with the tag W if
//   - W implies T, for then the write leaves T on the bytes that it meets; or
//   - W excludes T, for then it meets none. But a write through a pointer that the function also
//     uses with an excluded tag plainly reuses the memory, and counts as one with no tag.
// Any other write ends T. So of two tags that are true of a byte at once, each is implied by every
// write of that byte since its own access, or up to it. If they excluded each other and one was a
// write's, two such accesses would follow each other with no write in between, which is undefined.
//
// Where stores set types, as in GIMPLE, W may meet any bytes, and a load is undefined if T excludes
// the last write of one of its own. Then T holds on past no write. It holds back past a W that it
// excludes, since that was not the last, and any write that came over it ends T too. Such a W
// promises nothing, and verify/kernel/types.c compares the types that the two sides leave.
#include "verify/semantics/semantics.h"

enum { FIRST_TYPE_BIT = 8, TYPE_BITS = 64 - FIRST_TYPE_BIT };

typedef struct type_tag {
    const labels *labels;
    uint64_t kind;  // of the barriers that end it. Tags that share one only end sooner
    uint64_t ended; // by a write that has it, once that `is_weighed`
    bool is_weighed;
} type_tag;

typedef SP_VEC(const type_tag *) type_tags;

typedef struct key {
    const void *of, *within;
    uint64_t offset;
} key;

static key key_of(const labels *with) {
    return (key){with->tags.access, with->tags.base, with->tags.offset};
}

static type_tag *find_tag(const context *c, const labels *with) {
    key name = with ? key_of(with) : (key){0};
    return name.of ? sp_map_get(&c->type_names, &name, sizeof name) : NULL;
}

const sp_value *sp_e_constant_base(const sp_value *pointer, uint64_t *offset) {
    const sp_value *at = pointer;
    for (; at->op == SP_OP_PTRADD && at->args[1]->op == SP_OP_CONST; at = at->args[0])
        *offset += (uint64_t)sp_sign_extend(sp_const_bits(at->args[1]), at->args[1]->type->bits);
    return at;
}

// An access's first byte, as a constant offset from one of the function's values.
static key place_of(const sp_value *pointer, uint64_t offset) {
    const sp_value *base = sp_e_constant_base(pointer, &offset);
    return (key){base->op == SP_OP_GLOBAL ? (const void *)base->global : base, NULL, offset};
}

static bool has_place(const sp_value *op) {
    return op->arg_count && op->op != SP_OP_CALL;
}

static void note_place(step *s, key place, const type_tag *tag) {
    sp_arena *arena = s->c->arena;
    void **slot = sp_map_slot(arena, &s->frame->types_at, &place, sizeof place);
    type_tags *used = *slot ? *slot : (*slot = SP_NEW(arena, type_tags));
    for (uint32_t i = 0; i < used->count; i++)
        if (used->at[i] == tag)
            return;
    SP_PUSH(arena, *used, tag);
}

static void note_tag(step *s, sp_tagged_field field) {
    context *c = s->c;
    const labels *with = sp_e_field_labels(s, &field);
    type_tag *tag = find_tag(c, with);
    if (!tag) {
        key name = key_of(with);
        tag = *sp_map_slot(c->arena, &c->type_names, &name, sizeof name) =
            SP_NEW(c->arena, type_tag);
        tag->labels = with;
        tag->kind = UINT64_C(1) << (FIRST_TYPE_BIT + c->type_tags.count % TYPE_BITS);
        SP_PUSH(c->arena, c->type_tags, tag);
    }
    if (!has_place(s->op) || s->frame->rank[s->op->block->id] == SP_UNREACHED)
        return;
    note_place(s, place_of(s->op->args[0], field.start), tag);
    if (s->op->op == SP_OP_MEMCPY || s->op->op == SP_OP_MEMMOVE)
        note_place(s, place_of(s->op->args[1], field.start), tag);
}

void sp_e_note_types(step *s) {
    const sp_tags *tags = s->op->tags;
    if (tags && tags->access)
        note_tag(s, (sp_tagged_field){0, 0, tags->base, tags->access, tags->offset});
    if (tags && tags->source && tags->source->access)
        note_tag(s, (sp_tagged_field){0, 0, tags->source->base, tags->source->access,
                                      tags->source->offset});
    for (size_t i = 0; tags && i < tags->field_count; i++)
        if (tags->fields[i].access)
            note_tag(s, tags->fields[i]);
}

static bool plainly_reuses(const step *s, const labels *with) {
    key place = has_place(s->op) ? place_of(s->op->args[0], 0) : (key){0};
    const type_tags *used = sp_map_get(&s->frame->types_at, &place, sizeof place);
    for (uint32_t i = 0; used && i < used->count; i++)
        if (sp_types_exclude(&used->at[i]->labels->tags, &with->tags))
            return true;
    return false;
}

uint64_t sp_e_retyped_by(const step *s, const labels *with) {
    const context *c = s->c;
    if (s->frame->side == TGT || !c->type_tags.count)
        return 0;
    type_tag *own = find_tag(c, with);
    bool sets = c->rules->stores_set_types;
    if (!own || s->op->tags->field_count || (!sets && plainly_reuses(s, with)))
        return RETYPES;
    for (uint32_t i = 0; !own->is_weighed && i < c->type_tags.count; i++) {
        const type_tag *other = c->type_tags.at[i];
        if ((sets || !sp_e_type_implies(with, other->labels)) &&
            !sp_types_exclude(&with->tags, &other->labels->tags))
            own->ended |= other->kind;
    }
    own->is_weighed = true;
    return own->ended | (sets ? SETS_TYPES : 0);
}

uint64_t sp_e_ends_of(const context *c, const labels *with, bool onwards) {
    if (!with)
        return 0;
    const type_tag *own = find_tag(c, with);
    uint64_t of_type = own ? own->kind : with->tags.access ? RETYPES : 0;
    return of_type | (of_type && onwards ? SETS_TYPES : 0) | RESCOPES |
           (with->promise ? OUTDATES : 0);
}

const labels *sp_e_binding_writes(context *c, const labels *with) {
    if (!with || !c->rules->stores_set_types)
        return with;
    if (!with->promise && !with->tags.scope_count && !with->tags.noalias_count)
        return NULL;
    labels *rest = sp_memdup(c->arena, with, sizeof *with);
    rest->tags.base = rest->tags.access = NULL;
    return rest;
}
