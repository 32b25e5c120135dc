// Guesses what memory is like at a cut point: what tgt may have written, where src differs from it,
// and what src holds there.
#include "verify/search/guide.h"

enum { MOST_CHANGES = 24, MOST_HOLES = 256, LARGEST_CELL = 256, MOST_GUESSES = 256 };

typedef SP_VEC(hole) holes;

static bool is_rigid(const merging *m, const arrival *from, sp_term term) {
    // Only what was there from the start is the same in an earlier run of a loop.
    if (from->stale)
        return sp_s_is_rigid(&(merging){.loop = &m->s->start}, term);
    return sp_s_is_rigid(m, term);
}

// As much of the region as can be said at the cut point.
static region widened(const merging *m, const arrival *from, region of) {
    const origin *known = sp_e_known_object(&m->k->c, of.origins);
    if (is_rigid(m, from, of.object) && is_rigid(m, from, of.address) &&
        is_rigid(m, from, of.length))
        return of;
    if (known && known->exact_size)
        return sp_e_region(*known->pointer, known->size);
    return (region){.origins = of.origins,
                    .object = is_rigid(m, from, of.object) ? of.object : NULL};
}

static bool includes(const merging *m, const hole *whole, const hole *part) {
    return (!whole->labels || (part->labels && sp_e_labels_imply(part->labels, whole->labels) &&
                               sp_k_descends(part->since, whole->since))) &&
           sp_k_contains(m->k, &m->j.cut->past, whole->region, part->region);
}

static void add_region(merging *m, holes *list, hole added) {
    enum { NEAR = 64 };
    m->k->effort = BY_FOLDING;
    added.since = sp_k_common(added.since, m->j.cut->past.barriers);
    for (uint32_t i = list->count, seen = 0; i-- && seen++ < NEAR;) {
        if (includes(m, &list->at[i], &added))
            return;
        if (includes(m, &added, &list->at[i]))
            list->at[i] = list->at[--list->count];
    }
    SP_PUSH(m->s->arena, *list, added);
}

// Keeps only which objects, or then which origins.
static holes coarsened(merging *m, holes list, int level) {
    holes fewer = {0};
    const origins *all = m->k->c.none;
    for (const hole *it = list.at; it < list.at + list.count; it++) {
        all = sp_origins_or(&m->k->c.sets, all, it->region.origins);
        if (level < 2)
            add_region(m, &fewer,
                       (hole){.region.origins = it->region.origins,
                              .labels = level ? NULL : it->labels,
                              .since = it->since});
    }
    if (level == 2)
        SP_PUSH(m->s->arena, fewer, (hole){.region.origins = all});
    return fewer;
}

// A promise may be made anew in each turn.
static const labels *lasting_labels(const merging *m, const labels *of) {
    if (!of || !m->loop || sp_s_is_rigid(&(merging){.loop = &m->s->start}, of->promise))
        return of;
    return sp_memdup(m->s->arena, &(labels){.tags = of->tags}, sizeof *of);
}

static void guess_changes(merging *m) {
    holes list = {0};
    if (sp_s_is_blunt(m)) {
        context *c = &m->k->c;
        const origins *all = sp_origins_or(&c->sets, c->all, c->origins.at[HIDDEN].alone);
        SP_PUSH(m->s->arena, m->inv->changed, (hole){.region.origins = all});
        return;
    }
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        const record *end = (a->past ? a->past : &m->j.cut->past)->memory[TGT];
        for (const record *it = a->state->memory[TGT]; it != end;
             it = (const record *)it->link.older) {
            if (it->is_cell)
                continue;
            add_region(m, &list,
                       (hole){widened(m, a, it->region), NULL, lasting_labels(m, it->labels),
                              m->j.cut->past.barriers});
            for (int level = 0; list.count > (level ? 1U : 2U) * MOST_CHANGES; level++)
                list = coarsened(m, list, level);
        }
    }
    for (uint32_t i = sp_s_errs(m->s); i < list.count; i++)
        SP_PUSH(m->s->arena, m->inv->changed, list.at[i]);
}

static bool has_hole_at(const state *at, region of) {
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older)
        if (it->region.address == of.address && it->region.length == of.length)
            return true;
    return false;
}

// The region as an offset from one of the variables, where it is so on every path that has it.
static bool follow_variable(merging *m, uint32_t from, region *of) {
    int64_t distance;
    bool must = !is_rigid(m, &m->list.at[from], of->address);
    for (uint32_t i = 0; m->values[from] && sp_k_size(*of) > 0 && i < m->j.cut->sources.count;
         i++) {
        lane it = m->values[from][i];
        bool fits = it.object == of->object && sp_k_distance(sp_e_region(it, NULL), *of, &distance);
        for (uint32_t j = 0; fits && !must && j < m->list.count; j++)
            fits = !m->values[j] || has_hole_at(m->list.at[j].state,
                                                sp_k_part(m->k, sp_e_region(m->values[j][i], NULL),
                                                          distance, sp_k_size(*of)));
        if (fits) {
            *of = sp_k_part(m->k, sp_e_region(m->j.cut->variables.at[i], NULL), distance,
                            sp_k_size(*of));
            return true;
        }
    }
    return false;
}

region sp_s_region_in(merging *m, uint32_t at, region of) {
    sp_term *terms[] = {&of.object, &of.address, &of.length};
    for (size_t i = 0; i < SP_COUNT_OF(terms); i++)
        if (*terms[i])
            *terms[i] = sp_k_instance(m->k, m->j.cut, m->values[at], *terms[i]);
    return of;
}

static bool is_rigid_content(const merging *m, content it) {
    if (it.kind == FILLED)
        return sp_s_is_rigid(m, it.byte->data) && sp_s_is_rigid(m, it.byte->poison) &&
               sp_s_is_rigid(m, it.byte->undef);
    if (it.kind == IN_MEMORY)
        return (!m->loop || it.memory->number <= m->loop->records) && it.from.address &&
               sp_s_is_rigid(m, it.from.address);
    for (uint32_t i = 0; it.kind == OF_VALUE && i < it.type->lane_count; i++)
        if (!sp_s_is_rigid(m, it.value[i].bits))
            return false;
    return true;
}

// Whether src's bytes there may be narrowed to the content, in every arrival.
static bool always_holds(merging *m, region of, content held) {
    kernel *k = m->k;
    for (uint32_t i = 0; i < m->list.count; i++) {
        const state *at = m->list.at[i].state;
        if (!m->values[i])
            continue;
        record like = {.region = sp_s_region_in(m, i, of), .content = held};
        if (held.kind == IN_MEMORY && !held.memory) {
            like.content.memory = at->memory[TGT];
            like.content.from = sp_s_region_in(m, i, held.from);
        }
        if (!sp_k_agree(k, at, at->memory[SRC], like.region, sp_k_push(k, at->memory[SRC], like),
                        like.region))
            return sp_s_errs(m->s);
    }
    return true;
}

static void add_content(merging *m, region of, content held) {
    SP_PUSH(m->s->arena, m->inv->holes,
            (hole){.region = of, .content = sp_memdup(m->s->arena, &held, sizeof held)});
}

static bool guess_mirror(merging *m, region of) {
    const guide *g = m->s->guide;
    for (uint32_t i = 0, guesses = 0; i < g->mirrors.count && guesses < MOST_GUESSES; i++) {
        const mirror *it = &g->mirrors.at[i];
        value pointers[2];
        int64_t offsets[2] = {0}, distance;
        for (side which = SRC; which <= TGT; which++) {
            const sp_value *op = it->of[which];
            for (; op->op == SP_OP_PTRADD && op->args[1]->op == SP_OP_CONST; op = op->args[0])
                offsets[which] +=
                    (int64_t)sp_sign_extend(sp_const_bits(op->args[1]), op->args[1]->type->bits);
            pointers[which] = sp_k_value(m->k, &m->j.cut->past, which, op);
        }
        if (!pointers[SRC] || !pointers[TGT] ||
            !sp_k_distance(sp_e_region(*pointers[SRC], NULL), of, &distance))
            continue;
        guesses++;
        content held = {.kind = IN_MEMORY,
                        .from = sp_e_region(*pointers[TGT], NULL),
                        .offset = distance - offsets[SRC] + offsets[TGT]};
        if (always_holds(m, of, held))
            return add_content(m, of, held), true;
    }
    return false;
}

// A variable does not keep the bytes that its value was made of.
static value as_entered(const merging *m, const state *at, const slot *in) {
    lane *lanes = sp_memdup(m->s->arena, sp_k_bound(at, in), in->type->lane_count * sizeof *lanes);
    for (uint32_t i = 0; i < in->type->lane_count; i++)
        lanes[i].bytes = NULL;
    return lanes;
}

// Two guesses for one byte would hide each other.
static bool is_guessed(const merging *m, uint32_t first, region cell) {
    int64_t distance;
    for (const hole *it = m->inv->holes.at + first; it < m->inv->holes.at + m->inv->holes.count;
         it++)
        if (sp_k_distance(cell, it->region, &distance) && distance < sp_k_size(cell) &&
            -distance < sp_k_size(it->region))
            return true;
    return false;
}

static void guess_cell(merging *m, region cell, binding held_in) {
    kernel *k = m->k;
    const sp_type *type = held_in.slot->type;
    lane *lanes = sp_memdup(m->s->arena, held_in.value, type->lane_count * sizeof *lanes);
    for (uint32_t j = 0; j < m->list.count; j++) {
        const state *at = m->list.at[j].state;
        region own = m->values[j] ? sp_s_region_in(m, j, cell) : cell;
        value held = sp_k_peek(k, at, SRC, own, NULL, type);
        record like = {
            .region = own,
            .content = {.kind = OF_VALUE, .value = as_entered(m, at, held_in.slot), .type = type}};
        if ((m->values[j] || is_rigid(m, &m->list.at[j], cell.address)) &&
            !(sp_k_refines(k, at, type, held, like.content.value) &&
              sp_k_agree(k, at, at->memory[SRC], own, sp_k_push(k, at->memory[SRC], like), own)))
            return;
        for (uint32_t n = 0; n < type->lane_count; n++)
            if (lanes[n].object)
                lanes[n].origins = sp_origins_or(&k->c.sets, lanes[n].origins, held[n].origins);
    }
    add_content(m, cell, (content){.kind = OF_VALUE, .value = lanes, .type = type});
}

// A cell of src's may hold what tgt keeps in a register.
static void guess_cells(merging *m, uint32_t first, region of) {
    int64_t size = sp_k_size(of);
    uint32_t guesses = 0;
    for (uint32_t i = 0; i < m->inv->bindings.count && size <= LARGEST_CELL; i++) {
        binding it = m->inv->bindings.at[i];
        if (!it.value || !it.slot->op || it.slot->side != TGT ||
            it.value == sp_k_bound(m->list.at->state, it.slot))
            continue;
        int64_t own = (int64_t)it.slot->type->size;
        for (int64_t start = 0; start + own <= size && guesses++ < MOST_GUESSES; start += own)
            if (!is_guessed(m, first, sp_k_part(m->k, of, start, own)))
                guess_cell(m, sp_k_part(m->k, of, start, own), it);
    }
}

// The same pointer may have been read back, with less known of where it is from.
static content with_all_origins(merging *m, region of, content held) {
    if (held.kind != OF_VALUE)
        return held;
    lane *lanes = sp_memdup(m->s->arena, held.value, held.type->lane_count * sizeof *lanes);
    held.value = lanes;
    for (uint32_t n = 0; n < held.type->lane_count; n++) {
        for (uint32_t i = 0; lanes[n].object && i < m->list.count; i++) {
            if (!m->values[i])
                continue;
            region whole = sp_k_part(m->k, sp_s_region_in(m, i, of), -held.offset, 0);
            value actual = sp_k_peek(m->k, m->list.at[i].state, SRC, whole, NULL, held.type);
            lanes[n].origins = sp_origins_or(&m->k->c.sets, lanes[n].origins, actual[n].origins);
        }
    }
    return held;
}

static void guess_contents(merging *m, region of) {
    kernel *k = m->k;
    k->effort = BY_FOLDING;
    if (!of.length || guess_mirror(m, of))
        return;
    uint32_t count = m->inv->holes.count;
    guess_cells(m, count, of);
    const state *first = m->list.at->state;
    pieces parts = sp_k_read(k, first, first->memory[SRC], sp_s_region_in(m, 0, of), NULL);
    for (const piece *it = parts.at; it < parts.at + parts.count && parts.count <= MOST_GUESSES;
         it++) {
        region part = sp_k_part(k, of, it->start, it->size);
        content held = it->content;
        k->effort = BY_FOLDING;
        // Where src's bytes are undef on one path, it is the other path that tells.
        for (uint32_t i = 1;
             i < m->list.count && held.kind == FILLED &&
             !sp_t_is_false(sp_t_or(k->c.t, held.byte->undef, held.byte->poison)) && !m->loop;
             i++) {
            pieces other = sp_k_read(k, m->list.at[i].state, m->list.at[i].state->memory[SRC],
                                     sp_s_region_in(m, i, part), NULL);
            held = other.count == 1 && other.at->content.kind == FILLED &&
                           other.at->content.byte == k->c.undef_byte
                       ? other.at->content
                       : held;
        }
        if (!is_guessed(m, count, part) && is_rigid_content(m, held) && always_holds(m, part, held))
            add_content(m, part, with_all_origins(m, part, held));
    }
    k->effort = m->s->tactic.guessed;
    if (k->effort)
        guess_cells(m, count, of);
}

static bool is_always_typed(merging *m, const hole *it) {
    if (!m->k->c.rules->stores_set_types || !it->content || !it->labels)
        return false;
    for (uint32_t i = 0; i < m->list.count; i++)
        if (m->values[i] &&
            !sp_k_has_type(m->k, m->list.at[i].state, sp_s_region_in(m, i, it->region), it->labels))
            return sp_s_errs(m->s);
    return true;
}

void sp_s_guess_memory(merging *m) {
    holes list = {0};
    guess_changes(m);
    for (uint32_t i = 0; i < m->list.count; i++) {
        const arrival *a = &m->list.at[i];
        const state *at = a->state;
        if (at->memory[SRC] != at->aligned[SRC] || at->memory[TGT] != at->aligned[TGT])
            continue;
        for (const record *it = at->memory[SRC]; it != at->memory[TGT];
             it = (const record *)it->link.older) {
            hole added = {it->region, NULL, it->labels, it->since};
            if (a->stale && (!is_rigid(m, a, it->region.object) ||
                             !sp_e_known_object(&m->k->c, it->region.origins)))
                continue;
            if (!follow_variable(m, i, &added.region))
                added.region = widened(m, a, it->region);
            add_region(m, &list, added);
        }
    }
    if (list.count > MOST_HOLES)
        list = coarsened(m, list, 2);
    for (uint32_t i = sp_s_errs(m->s); i < list.count; i++)
        SP_PUSH(m->s->arena, m->inv->holes, list.at[i]);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t first = m->inv->holes.count;
        guess_contents(m, list.at[i].region);
        for (hole *it = m->inv->holes.at + first; it < m->inv->holes.at + m->inv->holes.count; it++)
            *it = (hole){it->region, it->content, list.at[i].labels, list.at[i].since};
    }
    for (uint32_t i = 0; i < m->inv->holes.count; i++)
        if (is_always_typed(m, &m->inv->holes.at[i]))
            SP_PUSH(m->s->arena, m->inv->typed, i);
}
