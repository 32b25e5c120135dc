// The promises that tie one access to others: alias tags, `noalias` and invariance. Each object
// keeps a list of the accesses that such a promise may be about.
#include "core/ir/compare.h"
#include "verify/concrete/sight.h"

enum { TOUCHES_PER_STEP = 32, DEEPEST_TYPE = 8, LONGEST_COMPARED = 4096 };

static bool lists_scope(const sp_scope *scopes, uint32_t count, uint32_t id) {
    for (uint32_t i = 0; i < count; i++)
        if (scopes[i].id == id)
            return true;
    return false;
}

static bool has_begun_since(const sp_machine *machine, uint32_t since, uint32_t id) {
    for (uint32_t i = machine->scopes_begun.count; i > since; i--) {
        const sp_tags *begun = machine->scopes_begun.at[i - 1];
        if (begun && lists_scope(begun->scopes, begun->scope_count, id))
            return true;
    }
    return false;
}

// Whether `avoider` stays apart from one of the scopes of `other` that has not begun anew.
static bool avoids_live_scope(const sp_machine *machine, const sp_tags *avoider,
                              const sp_tags *other, uint32_t since) {
    for (uint32_t i = 0; i < other->scope_count; i++)
        if (lists_scope(avoider->noalias, avoider->noalias_count, other->scopes[i].id) &&
            !has_begun_since(machine, since, other->scopes[i].id))
            return true;
    return false;
}

static bool scopes_clash(const sp_machine *machine, const sp_touch *old, const sp_tags *tags) {
    if (!old->tags || !tags || !sp_scopes_exclude(old->tags, tags))
        return false;
    if (machine->cautious)
        return avoids_live_scope(machine, old->tags, tags, old->scopes_begun) ||
               avoids_live_scope(machine, tags, old->tags, old->scopes_begun);
    if (old->outer_turns != machine->outer_turns &&
        sp_is_granted(machine, SP_LOOSE_VECTORIZER_SCOPES) &&
        (sp_is_versioned(old->tags) || sp_is_versioned(tags)))
        return false;
    return old->scopes_begun == machine->scopes_begun.count;
}

// Memory takes a new type from a write in between, or from a store through the very same pointer.
// No alias analysis gets as far as the tags there.
static bool is_retyped(sp_machine *machine, sp_object *object, const sp_touch *old,
                       const sp_touch *touch) {
    if (touch->op->op == SP_OP_STORE && old->op->op != SP_OP_CALL && old->op->arg_count &&
        old->op->args[0] == touch->op->args[0] && old->start == touch->start)
        return true;
    int64_t start = old->start > touch->start ? old->start : touch->start;
    int64_t end = old->end < touch->end ? old->end : touch->end;
    const sp_object_state *state = &object->state[machine->side];
    const sp_entry *entry = sp_earlier_write(state, start, &(uint32_t){state->log.count});
    // The lanes of one store are written one after another.
    return entry && entry->writer != old->op && entry->time > old->time && entry->end >= end;
}

static const sp_value *last_writer(const sp_object_state *state, int64_t offset) {
    const sp_entry *entry = sp_earlier_write(state, offset, &(uint32_t){state->log.count});
    return entry ? entry->writer : NULL;
}

// Where stores set types, only a read can be wrong.
static bool reads_other_type(sp_machine *machine, const sp_object *object, const sp_touch *old,
                             const sp_touch *touch) {
    if (touch->writes || !sp_types_exclude(old->tags, touch->tags))
        return false;
    bool found = false;
    for (int64_t at = old->start > touch->start ? old->start : touch->start;
         at < old->end && at < touch->end && !found; at++)
        found = last_writer(&object->state[machine->side], at) == old->op;
    return found;
}

static bool types_clash(sp_machine *machine, sp_object *object, const sp_touch *old,
                        const sp_touch *touch) {
    if (sp_properties_of(machine->func->module)->stores_set_types)
        return !machine->before && reads_other_type(machine, object, old, touch);
    if (!sp_types_exclude(old->tags, touch->tags) ||
        (machine->before && machine->before->has_retyped))
        return false;
    if (!is_retyped(machine, object, old, touch))
        return true;
    machine->has_retyped = true;
    return false;
}

static bool bases_clash(const sp_machine *machine, uint16_t a, uint16_t b) {
    return a != b && ((sp_base_attrs(machine, a)->flags | sp_base_attrs(machine, b)->flags) &
                      SP_ATTR_NOALIAS);
}

static const char *clash(sp_machine *machine, sp_object *object, const sp_touch *old,
                         const sp_touch *touch) {
    if (old->end <= touch->start || touch->end <= old->start || !(old->writes || touch->writes))
        return NULL;
    if (types_clash(machine, object, old, touch) || scopes_clash(machine, old, touch->tags))
        return "it overlaps an access that its alias tags exclude";
    if (object->state[machine->side].has_noalias && bases_clash(machine, old->param, touch->param))
        return "it overlaps an access that `noalias` excludes";
    if (machine->cautious && (old->is_invariant || touch->is_invariant))
        return "bytes that an invariant load reads are written";
    if (old->parallel_in && touch->parallel_in && old->parallel_in != touch->parallel_in &&
        (machine->cautious || old->parallel_in > machine->block_entered))
        return "it depends on another turn of a parallel loop";
    return NULL;
}

// One touch stands for all that an op makes of the same bytes, or of a run of neighbours.
static bool absorbs(sp_touch *old, const sp_touch *touch) {
    if (old->op != touch->op || old->param != touch->param || old->writes != touch->writes ||
        old->tags != touch->tags || old->parallel_in != touch->parallel_in)
        return false;
    bool is_same = old->start == touch->start && old->end == touch->end;
    bool is_next = old->start <= touch->end && touch->start <= old->end &&
                   old->scopes_begun == touch->scopes_begun &&
                   old->outer_turns == touch->outer_turns;
    if (!is_same && !is_next)
        return false;
    sp_touch both = *touch;
    both.start = old->start < touch->start ? old->start : touch->start;
    both.end = old->end > touch->end ? old->end : touch->end;
    *old = both;
    return true;
}

bool sp_check_aliasing(sp_machine *machine, uint16_t param, sp_access *access) {
    const sp_plan *plan = machine->plan;
    sp_object_state *state = &access->object->state[machine->side];
    bool may_vouch = !machine->before && plan->rival && plan->rival->has_type_tags &&
                     !access->object->is_private && !machine->world->terms.values_only;
    bool is_parallel = plan->marks[machine->at->id] & SP_MARK_PARALLEL;
    if (!(access->tags || is_parallel || state->has_noalias || plan->has_invariants || may_vouch) ||
        sp_seeks_values(machine))
        return true;
    sp_touch touch = {.start = access->start,
                      .end = access->start + (int64_t)access->size,
                      .tags = access->tags,
                      .op = machine->at,
                      .scopes_begun = machine->scopes_begun.count,
                      .outer_turns = machine->outer_turns,
                      .time = machine->time + access->writes,
                      .parallel_in = is_parallel ? machine->blocks_run + 1 : 0,
                      .param = param,
                      .writes = access->writes,
                      .is_invariant = plan->marks[machine->at->id] & SP_MARK_INVARIANT};
    machine->steps += state->touches.count / TOUCHES_PER_STEP;
    for (uint32_t i = 0; i < state->touches.count; i++) {
        const char *why = clash(machine, access->object, &state->touches.at[i], &touch);
        if (why)
            return sp_stop_undefined(machine, why);
        // GCC hoists a load to where it may be of the wrong type, if its value is not used there.
        access->gives_poison |=
            sp_properties_of(machine->func->module)->stores_set_types &&
            machine->at->op == SP_OP_LOAD &&
            reads_other_type(machine, access->object, &state->touches.at[i], &touch);
    }
    for (uint32_t i = state->touches.count; i--;)
        if (absorbs(&state->touches.at[i], &touch))
            return true;
    SP_PUSH(machine->arena, state->touches, touch);
    return true;
}

bool sp_tags_forbid_read(const sp_machine *machine, const sp_object *object, int64_t offset,
                         const sp_tags *tags) {
    const sp_object_state *state = &object->state[machine->side];
    uint32_t place = tags ? state->log.count : 0;
    for (const sp_entry *entry; (entry = sp_earlier_write(state, offset, &place));)
        if (sp_tags_exclude(entry->writer->tags, tags))
            return true;
    return false;
}

// Before answers for any two pointers with one address, and after only for one parameter.
void sp_check_group(sp_machine *machine, const sp_value *op, const sp_scalar *value,
                    uint64_t size) {
    sp_grouped own = {op->args[0], sp_operand(machine, op, 0)->bits, *value, size};
    for (uint32_t i = 0; i < machine->grouped.count; i++) {
        const sp_grouped *old = &machine->grouped.at[i];
        if (old->address != own.address)
            continue;
        bool are_known =
            sp_is_known(&old->value) && sp_is_known(value) && old->size == size && size <= 8;
        bool differ = old->value.bits != value->bits;
        if (machine->cautious ? !are_known || differ
                              : are_known && differ && old->pointer == own.pointer &&
                                    own.pointer->op == SP_OP_PARAM)
            sp_break_promise(machine, "its value differs from another in its invariant group");
        return;
    }
    machine->steps += machine->grouped.count / TOUCHES_PER_STEP;
    SP_PUSH(machine->arena, machine->grouped, own);
}

typedef struct judge {
    sp_arena *arena;
    sp_like_types like;
} judge;

static bool same_type(judge *j, const sp_alias_type *a, const sp_alias_type *b) {
    return sp_tags_equal(j->arena, &j->like, &(sp_tags){.base = a}, &(sp_tags){.base = b});
}

static bool contains_type(judge *j, const sp_alias_type *outer, const sp_alias_type *inner,
                          uint32_t depth) {
    if (same_type(j, outer, inner))
        return true;
    for (uint32_t i = 0; depth && i < outer->member_count; i++)
        if (contains_type(j, outer->members[i].type, inner, depth - 1))
            return true;
    return !depth;
}

// Whether before's tag may exclude all that after's does. A scalar's one member is its parent.
static bool vouches(judge *j, const sp_tags *own, const sp_tags *tags) {
    if (!own || !own->access)
        return false;
    if (tags->base == tags->access)
        return contains_type(j, own->access, tags->access, DEEPEST_TYPE);
    return same_type(j, own->base, tags->base)
               ? own->offset == tags->offset
               : contains_type(j, own->base, tags->base, DEEPEST_TYPE);
}

// A type just under the root, as `char` is, aliases all others.
static bool excludes_any(const sp_tags *tags) {
    return tags && tags->access && tags->access->member_count &&
           tags->access->members[0].type->member_count;
}

// The caller may access the bytes too, with any tag that none of before's excludes.
static bool has_stronger_tag(judge *j, const sp_object *object, const sp_touch *touch) {
    const sp_object_state *state = &object->state[SP_BEFORE];
    bool is_shared = false;
    for (uint32_t i = 0; excludes_any(touch->tags) && i < state->touches.count; i++) {
        const sp_touch *own = &state->touches.at[i];
        if (own->end <= touch->start || touch->end <= own->start)
            continue;
        if (own->op->unmodelled && (!own->op->tags || !own->op->tags->field_count))
            return false;
        if (vouches(j, own->tags, touch->tags))
            return false;
        is_shared = true;
    }
    return is_shared;
}

// Before's paths may be of another module, whose like types are other objects.
static bool paths_exclude(judge *j, const sp_tags *own, const sp_tags *tags) {
    if (!own || !tags || !own->access || !tags->access || same_type(j, own->access, tags->access))
        return false;
    sp_alias_type path = *tags->access;
    sp_alias_member *members = SP_NEW_ARRAY(j->arena, sp_alias_member, path.member_count);
    for (uint32_t i = 0; i < path.member_count; i++) {
        members[i] = path.members[i];
        for (uint32_t k = 0; k < own->access->member_count; k++)
            if (same_type(j, own->access->members[k].type, path.members[i].type))
                members[i].type = own->access->members[k].type;
    }
    path.members = members;
    return path.is_path && sp_types_exclude(own, &(sp_tags){.base = &path, .access = &path});
}

// The caller may read the bytes as before last wrote them.
static bool leaves_other_type(judge *j, sp_machine *after, sp_object *object,
                              const sp_touch *touch) {
    const sp_value *fits = NULL;
    for (int64_t at = touch->start;
         touch->writes && at < touch->end && at < touch->start + LONGEST_COMPARED; at++) {
        const sp_value *own = last_writer(&object->state[SP_BEFORE], at);
        if (!own || own == fits || last_writer(&object->state[SP_AFTER], at) != touch->op)
            continue;
        if (!paths_exclude(j, own->tags, touch->tags))
            fits = own;
        else if (!object->state[SP_BEFORE].dead && !sp_is_discarded(after->before, object) &&
                 sp_read_cell(after->before, object, at, after->before->time).unknown != UINT8_MAX)
            return true;
    }
    return false;
}

static bool changes_invariant(sp_machine *after, sp_object *object, const sp_touch *touch) {
    if (!touch->is_invariant || object->state[SP_AFTER].was_dead)
        return false;
    sp_cell first = sp_read_cell(after, object, touch->start, 0);
    sp_cell last = sp_read_cell(after, object, touch->start, after->time);
    return !((first.flags | last.flags) & SP_IS_VAGUE) &&
           ((first.bits ^ last.bits) &
            ~(first.unknown | first.poison | last.unknown | last.poison));
}

static bool blame(sp_machine *after, const sp_value *op, const char *why) {
    after->mismatch = (sp_mismatch){
        .found = true, .kind = SP_AFTER_UNDEFINED, .why = why, .at = {after->before->at, op}};
    return true;
}

static bool tags_a_call(sp_machine *after) {
    for (uint32_t i = 0; i < after->events.count; i++) {
        const sp_value *op = after->events.at[i]->op;
        const sp_call *own = after->before->events.at[i];
        if (op->op == SP_OP_CALL && excludes_any(op->tags) && !own->op->tags &&
            !(own->flags & SP_FN_NO_WRITE_OTHER))
            return blame(after, op, "the callee may write other types than its tag allows");
    }
    return false;
}

bool sp_breaks_lasting_promise(sp_machine *after) {
    judge j = {.arena = after->arena};
    bool sets_types = sp_properties_of(after->func->module)->stores_set_types;
    for (uint32_t i = 0; i < after->world->objects.count; i++) {
        sp_object *object = after->world->objects.at[i];
        const sp_object_state *state = &object->state[SP_AFTER];
        for (uint32_t k = 0;
             !object->is_private && !sp_is_constant(object) && k < state->touches.count; k++) {
            const sp_touch *touch = &state->touches.at[k];
            if (sets_types && leaves_other_type(&j, after, object, touch))
                return blame(after, touch->op,
                             "it leaves the bytes with another type than before does");
            if (!sets_types && has_stronger_tag(&j, object, touch))
                return blame(after, touch->op,
                             "its type tag excludes accesses by the caller that before allows");
            if (changes_invariant(after, object, touch))
                return blame(after, touch->op, "the bytes that it calls invariant change");
        }
    }
    return !sp_seeks_values(after) && tags_a_call(after);
}
