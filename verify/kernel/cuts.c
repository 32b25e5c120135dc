// Cut points. A cut point is a state with variables of its own. Any state that is an instance of it
// is justified by it, which is how paths join and loops close.
#include <string.h>

#include "verify/kernel/kernel.h"

cut *sp_k_open_cut(kernel *k, const state *past) {
    cut *made = SP_NEW(k->c.arena, cut);
    made->past = (state){.at = {past->at[SRC], past->at[TGT]},
                         .history = past->history,
                         .memory = {past->memory[TGT], past->memory[TGT]},
                         .barriers = past->barriers};
    made->first_term = k->terms.count;
    made->last_record = k->records;
    return made;
}

lane sp_k_variable(kernel *k, cut *of, source from, lane like) {
    sp_terms *t = k->c.t;
    uint32_t width = like.bits->width;
    like.bits = sp_t_var(t, "at cut", width);
    like.undef = like.undef ? sp_t_const(t, width, 0) : sp_t_var(t, "undef at cut", width);
    like.varies = sp_t_nonzero(t, like.undef);
    like.poison = like.poison ? like.poison : sp_t_var(t, "poison at cut", SP_BOOL);
    like.object = like.object || !like.origins ? like.object
                                               : sp_t_var(t, "object at cut", SP_PROVENANCE_BITS);
    like.bytes = NULL;
    if (!of->state) {
        SP_PUSH(k->c.arena, of->variables, like);
        SP_PUSH(k->c.arena, of->sources, from);
    }
    return like;
}

const lane *sp_k_sources(kernel *k, const cut *of, const state *at) {
    lane *values = SP_NEW_ARRAY(k->c.arena, lane, of->sources.count + 1);
    for (uint32_t i = 0; i < of->sources.count; i++) {
        source from = of->sources.at[i];
        value found = sp_k_bound(at, from.slot);
        if (!found || from.lane >= from.slot->type->lane_count ||
            found[from.lane].bits->width != of->variables.at[i].bits->width)
            return NULL;
        values[i] = found[from.lane];
    }
    return values;
}

static void *copy_of(kernel *k, const void *items, uint32_t count, size_t size) {
    return sp_memdup(k->c.arena, items, count * size);
}

#define FREEZE(k, vec)                                                                             \
    ((vec).at = copy_of(k, (vec).at, (vec).capacity = (vec).count, sizeof *(vec).at))

static record record_of(hole it, const record *mirror) {
    record made = {
        .region = it.region, .maybe = !it.content, .labels = it.labels, .since = it.since};
    made.region.bounded = false;
    if (!it.region.object) {
        made.region = (region){.origins = it.region.origins};
        made.maybe = true;
    }
    if (it.content)
        made.content = *it.content;
    if (it.content && made.content.kind == IN_MEMORY && !made.content.memory)
        made.content.memory = mirror;
    return made;
}

state *sp_k_seal(kernel *k, cut *of) {
    invariant *inv = &of->sealed;
    if (of->state)
        return of->state;
    *inv = of->invariant;
    FREEZE(k, inv->bindings);
    FREEZE(k, inv->facts);
    FREEZE(k, inv->permits);
    FREEZE(k, inv->changed);
    FREEZE(k, inv->cells);
    FREEZE(k, inv->holes);
    FREEZE(k, inv->typed);
    FREEZE(k, inv->barriers);
    state *at = of->state = sp_k_copy(k, &of->past);
    at->is_cut = true;
    at->cut = of->number = ++k->cuts;
    at->escapes = inv->escapes;
    sp_k_set_debts(at, inv->owed);
    at->strayed = inv->strayed < of->number ? inv->strayed : of->number;
    for (side which = SRC; which <= TGT; which++)
        at->moved[which] = inv->moved[which] < of->number ? inv->moved[which] : 0;
    step s = sp_k_step_of(k, at, SRC);
    for (uint32_t i = 0; i < inv->barriers.count; i++)
        sp_c_barrier(&s, inv->barriers.at[i].origins, inv->barriers.at[i].kinds, NULL);
    for (const binding *it = inv->bindings.at; it < inv->bindings.at + inv->bindings.count; it++)
        sp_k_bind(k, at, it->slot, it->value);
    for (uint32_t i = 0; i < inv->facts.count; i++)
        sp_k_assume(k, at, inv->facts.at[i]);
    const record *memory = at->memory[TGT];
    for (uint32_t i = 0; i < inv->changed.count; i++) {
        inv->changed.at[i] =
            (hole){inv->changed.at[i].region, NULL, inv->changed.at[i].labels, of->past.barriers};
        memory = sp_k_push(k, memory, record_of(inv->changed.at[i], NULL));
    }
    for (uint32_t i = 0; i < inv->cells.count; i++) {
        record made = record_of(inv->cells.at[i], NULL);
        made.is_cell = true;
        made.since = at->barriers;
        memory = sp_k_push(k, memory, made);
    }
    at->aligned[TGT] = at->memory[TGT] = memory;
    for (uint32_t i = 0, typed = 0; i < inv->holes.count; i++) {
        record made = record_of(inv->holes.at[i], at->memory[TGT]);
        if (typed < inv->typed.count && inv->typed.at[typed] == i) {
            made.typing = ALL_BYTES;
            typed++;
        }
        memory = sp_k_push(k, memory, made);
    }
    at->aligned[SRC] = at->memory[SRC] = memory;
    for (uint32_t i = 0; i < inv->permits.count; i++)
        sp_k_permit(k, at, inv->permits.at[i]);
    return at;
}

typedef struct entering {
    kernel *k;
    state *at;
    const cut *into;
    const lane *values;
    uint32_t visit;
} entering;

static void set_instance(entering *e, sp_term term, sp_term image) {
    sp_k_note(e->k, term)->substituted = e->visit;
    sp_k_note(e->k, term)->instance = image;
}

static void map(entering *e, sp_term variable, sp_term image) {
    if (variable && variable->kind == SP_T_VAR && variable->id >= e->into->first_term && image)
        set_instance(e, variable, image);
}

static entering begin(kernel *k, state *at, const cut *into, const lane *values) {
    entering e = {k, at, into, values, ++k->marks};
    for (uint32_t i = 0; i < into->variables.count; i++) {
        lane it = into->variables.at[i];
        map(&e, it.bits, values[i].bits);
        map(&e, it.undef, values[i].undef);
        if (it.undef->kind == SP_T_VAR)
            set_instance(&e, it.varies->args[0], sp_t_not(k->c.t, values[i].varies));
        map(&e, it.poison, values[i].poison);
        map(&e, it.object, values[i].object);
    }
    return e;
}

// No term that is older than the cut point has its variables.
static sp_term instance(entering *e, sp_term term) {
    if (!term || term->id < e->into->first_term)
        return term;
    if (sp_k_note(e->k, term)->substituted == e->visit)
        return sp_k_note(e->k, term)->instance;
    sp_term *args = SP_NEW_ARRAY(e->k->c.arena, sp_term, term->arg_count);
    for (uint32_t i = 0; i < term->arg_count; i++)
        args[i] = instance(e, term->args[i]);
    sp_term image = sp_k_rebuild(e->k->c.t, term, args);
    sp_k_note(e->k, term)->substituted = e->visit;
    return sp_k_note(e->k, term)->instance = image;
}

sp_term sp_k_instance(kernel *k, const cut *of, const lane *values, sp_term term) {
    entering e = begin(k, NULL, of, values);
    return instance(&e, term);
}

static const sp_sym_byte *bytes_instance(entering *e, const sp_sym_byte *of, uint32_t count) {
    sp_sym_byte *bytes = of ? SP_NEW_ARRAY(e->k->c.arena, sp_sym_byte, count) : NULL;
    for (uint32_t i = 0; of && i < count; i++)
        bytes[i] = (sp_sym_byte){instance(e, of[i].data), instance(e, of[i].undef),
                                 instance(e, of[i].poison), instance(e, of[i].provenance),
                                 instance(e, of[i].part)};
    return bytes;
}

static value value_instance(entering *e, const sp_type *type, value of) {
    lane *lanes = sp_e_new_value(&e->k->c, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        lanes[i] = (lane){instance(e, of[i].bits),
                          instance(e, of[i].undef),
                          instance(e, of[i].varies),
                          instance(e, of[i].poison),
                          instance(e, of[i].object),
                          of[i].origins,
                          of[i].mixed,
                          bytes_instance(e, of[i].bytes, of[i].bits->width / 8)};
    return lanes;
}

static region region_instance(entering *e, region of) {
    return (region){of.origins, instance(e, of.object), instance(e, of.address),
                    instance(e, of.length), false};
}

// The search is not believed about where bytes that it reads may lie.
static region vouched(entering *e, region of) {
    context *c = &e->k->c;
    const origin *known = sp_e_known_object(c, of.origins);
    of = region_instance(e, of);
    if (of.object && !(known && known->pointer->object == of.object)) {
        const origins *seen = sp_k_note(e->k, of.object)->origins;
        of.origins = sp_origins_or(&c->sets, of.origins, seen ? seen : c->all);
    }
    return of;
}

// The cut point's lanes must say no more of origins or undef than the state's do.
static bool is_covered(entering *e, const sp_type *type, value actual, value given, value general) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if ((given[i].bytes && given[i].bytes != actual[i].bytes) ||
            (general[i].undef == actual[i].undef && general[i].varies != actual[i].varies &&
             !sp_t_is_false(general[i].undef) && given[i].undef->kind != SP_T_VAR &&
             !sp_k_holds(e->k, e->at, sp_t_eq(e->k->c.t, general[i].varies, actual[i].varies))) ||
            !actual[i].object != !general[i].object || (actual[i].mixed && !general[i].mixed) ||
            (actual[i].object && !sp_origins_within(actual[i].origins, general[i].origins)))
            return false;
    return true;
}

// Src's values may be narrowed, and tgt's widened. The ghosts must be as they are.
static bool registers_fit(entering *e) {
    kernel *k = e->k;
    const invariant *inv = &e->into->sealed;
    uint32_t mark = ++k->marks;
    for (const binding *it = inv->bindings.at; it < inv->bindings.at + inv->bindings.count; it++) {
        const slot *in = it->slot;
        it->slot->mark = mark;
        value actual = sp_k_bound(e->at, in);
        if (!it->value)
            continue;
        value general = actual ? value_instance(e, in->type, it->value) : NULL;
        if (!actual || !is_covered(e, in->type, actual, it->value, general) ||
            ((!in->op || in->side == SRC) && !sp_k_refines(k, e->at, in->type, actual, general)) ||
            ((!in->op || in->side == TGT) && !sp_k_refines(k, e->at, in->type, general, actual)))
            return sp_k_fail(k, in->op,
                             "it is not shown to be as it was taken to be where paths meet");
    }
    for (const entry *it = e->at->history; it != e->into->past.history;
         it = (const entry *)it->link.older)
        if (it->kind == BINDING && it->slot->mark != mark && sp_k_bound(&e->into->past, it->slot))
            return sp_k_fail(k, it->slot->op, "it changes, but was taken not to");
    return true;
}

static bool lies_in(entering *e, const record *it, const hole *list, uint32_t count) {
    kernel *k = e->k;
    effort allowed = k->effort;
    bool found = false;
    for (int round = 0; round < 2; round++) {
        for (const hole *in = list; !found && in < list + count; in++) {
            // Only a range that grows is worth the solver's time.
            k->effort = round && in->content && in->region.length &&
                                (sp_k_size(in->region) < 0 || sp_k_size(it->region) < 0)
                            ? allowed
                            : BY_FOLDING;
            found = (!in->labels || (it->labels && sp_e_labels_imply(it->labels, in->labels) &&
                                     sp_k_descends(it->since, in->since) &&
                                     sp_k_descends(e->into->past.barriers, in->since))) &&
                    sp_k_contains(k, e->at, region_instance(e, in->region), it->region);
        }
    }
    k->effort = allowed;
    return found;
}

static bool is_held(entering *e, record general) {
    const record *memory = e->at->memory[SRC];
    return sp_k_agree(e->k, e->at, memory, general.region, sp_k_push(e->k, memory, general),
                      general.region);
}

static bool is_held_in_parts(entering *e, record general, region middle) {
    sp_terms *t = e->k->c.t;
    region whole = general.region, from = general.content.from, parts[GROWN_PARTS];
    bool copies = general.content.kind == IN_MEMORY && from.address;
    bool held = (copies || general.content.kind == FILLED) &&
                sp_k_has_grown(e->k, e->at, whole, middle, parts);
    for (int i = 0; held && i < GROWN_PARTS; i++) {
        general.region = parts[i];
        if (copies)
            general.content.from.address =
                sp_t_add(t, from.address, sp_t_sub(t, parts[i].address, whole.address));
        held = is_held(e, general);
    }
    return held;
}

// Whether the hole's content refines what src holds.
static bool holds_content(entering *e, const hole *it) {
    kernel *k = e->k;
    record general = record_of(*it, e->at->memory[TGT]);
    content *held = &general.content;
    general.region = vouched(e, it->region);
    if (held->kind == OF_VALUE) {
        held->value = value_instance(e, held->type, held->value);
    } else if (held->kind == IN_MEMORY) {
        if (it->content->memory && (held->memory->number > e->into->last_record))
            return false;
        held->from = vouched(e, held->from);
    } else if (held->kind == FILLED) {
        held->byte = bytes_instance(e, held->byte, 1);
    }
    // A load takes such a value whole, with its origins.
    for (uint32_t i = 0; held->kind == OF_VALUE && i < held->type->lane_count; i++) {
        value actual =
            held->value[i].object && general.region.length
                ? sp_k_peek(k, e->at, SRC, sp_k_part(k, general.region, -held->offset, 0), NULL,
                            held->type)
                : NULL;
        if (held->value[i].object &&
            (!actual || !sp_origins_within(actual[i].origins, held->value[i].origins)))
            return false;
    }
    for (const record *old = e->at->memory[SRC]; old != e->at->memory[TGT];
         old = (const record *)old->link.older)
        if (is_held_in_parts(e, general, old->region))
            return true;
    return is_held(e, general);
}

static bool cell_fits(entering *e, const hole *it) {
    const content *held = it->content;
    if (!held || held->kind != OF_VALUE || held->offset || !it->region.object ||
        sp_k_size(it->region) != (int64_t)held->type->size)
        return false;
    value general = value_instance(e, held->type, held->value),
          actual = sp_k_peek(e->k, e->at, TGT, vouched(e, it->region), it->labels, held->type);
    return is_covered(e, held->type, actual, held->value, general) &&
           sp_k_refines(e->k, e->at, held->type, actual, general) &&
           sp_k_refines(e->k, e->at, held->type, general, actual);
}

static bool holes_fit(entering *e) {
    const invariant *inv = &e->into->sealed;
    for (const record *it = e->at->memory[SRC]; it != e->at->memory[TGT];
         it = (const record *)it->link.older)
        if (!lies_in(e, it, inv->holes.at, inv->holes.count))
            return false;
    return true;
}

static bool memory_fits(entering *e) {
    kernel *k = e->k;
    state *at = e->at;
    const invariant *inv = &e->into->sealed;
    const record *past = e->into->past.memory[TGT];
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    sp_k_align(k, at);
    k->effort = allowed;
    bool fits = holes_fit(e);
    if (!fits)
        sp_k_align(k, at);
    fits = (fits || holes_fit(e)) && sp_k_descends(at->memory[TGT], past);
    for (const record *it = at->memory[TGT]; fits && it != past;
         it = (const record *)it->link.older)
        fits = it->is_cell || lies_in(e, it, inv->changed.at, inv->changed.count);
    for (const hole *it = inv->cells.at; fits && it < inv->cells.at + inv->cells.count; it++)
        fits = cell_fits(e, it);
    for (const hole *it = inv->holes.at; fits && it < inv->holes.at + inv->holes.count; it++)
        fits = !it->content || holds_content(e, it);
    for (const uint32_t *it = inv->typed.at; fits && it < inv->typed.at + inv->typed.count; it++)
        fits = *it < inv->holes.count && sp_k_has_type(k, at, vouched(e, inv->holes.at[*it].region),
                                                       inv->holes.at[*it].labels);
    return fits || sp_k_fail(k, at->at[TGT],
                             "memory is not shown to be as it was taken to be where paths meet");
}

static bool is_listed(const invariant *inv, const barrier *passed) {
    for (const barrier *it = inv->barriers.at; it < inv->barriers.at + inv->barriers.count; it++)
        if (!(passed->kinds & ~it->kinds) && sp_origins_within(passed->origins, it->origins))
            return true;
    return false;
}

static bool ghosts_fit(entering *e) {
    kernel *k = e->k;
    state *at = e->at;
    const invariant *inv = &e->into->sealed;
    const barrier *past = e->into->past.barriers;
    bool fits = sp_k_descends(at->barriers, past) &&
                sp_origins_within(at->escapes.readable, inv->escapes.readable) &&
                sp_origins_within(at->escapes.writable, inv->escapes.writable) &&
                sp_origins_within(at->escapes.stored, inv->escapes.stored) &&
                sp_origins_within(at->escapes.holders, inv->escapes.holders) &&
                // What has escaped holds no pointer to what has not.
                (!sp_origins_meet(inv->escapes.readable, at->escapes.holders) ||
                 sp_origins_within(at->escapes.stored, inv->escapes.writable));
    for (const barrier *it = at->barriers; fits && it != past; it = (const barrier *)it->link.older)
        fits = is_listed(inv, it);
    for (uint32_t i = 0; fits && i < inv->facts.count; i++)
        fits = sp_k_holds(k, at, instance(e, inv->facts.at[i]));
    for (uint32_t i = 0; fits && i < inv->permits.count; i++) {
        claim given = inv->permits.at[i];
        claim needed = {.region = region_instance(e, given.region),
                        .right = given.right,
                        .labels = given.labels,
                        .guard = instance(e, given.guard),
                        .lasting = given.lasting};
        fits = !given.contents && sp_k_permitted(k, at, &needed, at->barriers);
    }
    return fits ||
           sp_k_fail(k, at->at[TGT], "what was taken to hold where paths meet is not shown");
}

static bool debts_fit(entering *e, bool goes_back) {
    if (sp_k_settle(e->k, e->at))
        return true;
    debts carried = e->into->sealed.owed, owed = e->at->owed;
    for (uint32_t i = 0; i < owed.count; i++) {
        uint32_t j = 0;
        while (j < carried.count && carried.at[j] != owed.at[i])
            j++;
        if (goes_back || j == carried.count || owed.at[i]->age > e->into->first_term)
            return false;
    }
    return true;
}

// A run that goes on for ever comes back to some oldest cut point again and again. If both sides
// have moved each time, both run for ever, which a finite part forbids to the side that stays in
// it.
static bool makes_progress(entering *e) {
    kernel *k = e->k;
    const state *at = e->at;
    bool moved[] = {at->moved[SRC] >= e->into->number, at->moved[TGT] >= e->into->number};
    sp_term measure = e->into->sealed.measure;
    bool is_finite[2];
    for (side which = SRC; which <= TGT; which++)
        is_finite[which] =
            at->at[which]->block && k->frames[which].finite_parts[at->at[which]->block->id];
    if ((moved[SRC] &&
         ((moved[TGT] && !is_finite[TGT]) || (is_finite[SRC] && at->strayed < e->into->number))) ||
        (measure && measure->width != SP_BOOL &&
         sp_k_holds(k, at, sp_t_ult(k->c.t, instance(e, measure), measure))))
        return true;
    sp_k_fail(k, at->at[moved[TGT]],
              moved[SRC] && moved[TGT]
                  ? "this loop must end, but is not shown to"
                  : "only one function has this loop, and it is not shown to end");
    k->endless = true;
    return false;
}

bool sp_k_enter(kernel *k, state *at, const cut *into) {
    const state *general = into->state;
    const lane *values = sp_k_sources(k, into, at);
    if (!sp_k_reopen(k, at) || !general || !values || at->at[SRC] != general->at[SRC] ||
        at->at[TGT] != general->at[TGT] || !sp_k_descends(at->history, into->past.history) ||
        at->moved[SRC] < general->moved[SRC] || at->moved[TGT] < general->moved[TGT] ||
        (at->strayed > general->strayed && general->strayed < into->number))
        return sp_k_fail(k, at->at[TGT], "the paths do not meet");
    entering e = begin(k, at, into, values);
    bool goes_back = into->number <= at->cut;
    if (!registers_fit(&e) || !ghosts_fit(&e) || !memory_fits(&e) || !debts_fit(&e, goes_back) ||
        (goes_back && !makes_progress(&e)))
        return false;
    SP_PUSH(k->c.arena, at->next, into->state);
    at->status = JUSTIFIED;
    return true;
}
