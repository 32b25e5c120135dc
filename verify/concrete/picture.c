// Chooses the few objects, and the stretch of each, that say most about a difference. Nothing here
// bears on a verdict.
#include "verify/concrete/picture.h"

#include <string.h>

#include "verify/concrete/show.h"

enum { MOST_STRIPS = 4, STRIP_BYTES = 32, LEAD_BYTES = 8, MOST_WRITES = 64 };

typedef enum interest { UNWRITTEN, WRITTEN, DIFFERENT } interest;

typedef struct painter {
    sp_runner *runner;
    sp_arena *arena;
    const sp_mismatch *mismatch;
    uint32_t time[2];
} painter;

// After's object may be another, as where a local has been merged into its copy.
typedef struct subject {
    sp_object *objects[2];
    int64_t shift; // from before's offsets to after's
    int64_t focus;
    interest interest;
} subject;

// Before runs cautiously, so its unknown bits stand for any.
static bool allows(const sp_cell *before, const sp_cell *after) {
    if (((before->flags | after->flags) & SP_IS_VAGUE) || before->poison == UINT8_MAX)
        return true;
    if (after->poison & ~before->poison)
        return false;
    if (before->object && sp_is_made(before->object))
        return after->object != NULL;
    return !(((before->bits ^ after->bits) | after->unknown) & ~before->unknown & ~before->poison);
}

static sp_strip_byte byte_at(const painter *p, const subject *s, int64_t offset) {
    sp_strip_byte byte = {0};
    sp_cell cells[SP_STRIP_ROWS];
    for (int row = 0; row < SP_STRIP_ROWS; row++) {
        int side = row == SP_IN_AFTER ? SP_AFTER : SP_BEFORE;
        sp_machine *machine = &p->runner->machines[side];
        sp_object *object = s->objects[side];
        int64_t at = side == SP_AFTER ? offset + s->shift : offset;
        bool inside = at >= object->start && at < object->end;
        sp_span span = sp_find_span(machine, object, at, row == SP_ON_ENTRY ? 0 : p->time[side]);
        cells[row] = inside ? sp_span_cell(machine, &span, 0) : sp_poison_cell();
        byte.words[row] =
            inside ? sp_cell_words(p->arena, machine->world, &cells[row]) : "out of bounds";
        byte.written[row] = inside && span.writer;
    }
    byte.at_issue =
        s->objects[SP_BEFORE] == p->mismatch->object[SP_BEFORE] && offset == p->mismatch->offset[0];
    byte.differs = byte.at_issue || !allows(&cells[SP_IN_BEFORE], &cells[SP_IN_AFTER]);
    return byte;
}

// Looks at the start of each of the first writes for a byte that differs.
static subject subject_of(const painter *p, sp_object *object) {
    subject s = {.objects = {object, object}, .focus = object->start};
    for (int side = SP_BEFORE; side <= SP_AFTER; side++) {
        const sp_object_state *state = &object->state[side];
        for (uint32_t i = 0; i < state->log.count && i < MOST_WRITES; i++) {
            const sp_entry *entry = &state->log.at[i];
            int64_t start = entry->start > object->start ? entry->start : object->start;
            for (int64_t at = start;
                 at < entry->end && at < object->end && at - start < STRIP_BYTES; at++) {
                interest found = byte_at(p, &s, at).differs ? DIFFERENT : WRITTEN;
                s.focus = found > s.interest ? at : s.focus;
                s.interest = found > s.interest ? found : s.interest;
            }
        }
    }
    return s;
}

static sp_strip strip_of(const painter *p, const subject *s) {
    const sp_object *object = s->objects[SP_BEFORE];
    int64_t start = (s->focus - LEAD_BYTES) & -(int64_t)LEAD_BYTES;
    if (start + STRIP_BYTES > object->end)
        start = object->end - STRIP_BYTES;
    sp_strip strip = {.object = sp_object_words(p->arena, &p->runner->world, object),
                      .start = start > object->start ? start : object->start,
                      .object_start = object->start,
                      .object_end = object->end};
    for (int64_t at = strip.start; at < object->end && at - strip.start < STRIP_BYTES; at++)
        SP_PUSH(p->arena, strip.bytes, byte_at(p, s, at));
    return strip;
}

static bool is_data(const sp_object *object) {
    const sp_global *global = object->state[SP_BEFORE].global;
    return object->end > object->start && !(global && (global->flags & SP_GLOBAL_FUNCTION));
}

static void paint(const painter *p, sp_picture *picture) {
    const sp_mismatch *mismatch = p->mismatch;
    const sp_world *world = &p->runner->world;
    if (mismatch->object[SP_BEFORE]) {
        subject s = {{mismatch->object[SP_BEFORE], mismatch->object[SP_AFTER]},
                     mismatch->offset[SP_AFTER] - mismatch->offset[SP_BEFORE],
                     mismatch->offset[SP_BEFORE],
                     DIFFERENT};
        SP_PUSH(p->arena, picture->strips, strip_of(p, &s));
    }
    SP_VEC(subject) subjects = {0};
    for (uint32_t i = 0; i < world->objects.count; i++)
        if (world->objects.at[i] != mismatch->object[SP_BEFORE] && is_data(world->objects.at[i]))
            SP_PUSH(p->arena, subjects, subject_of(p, world->objects.at[i]));
    for (int wanted = DIFFERENT; wanted >= UNWRITTEN; wanted--)
        for (uint32_t i = 0; i < subjects.count && picture->strips.count < MOST_STRIPS; i++)
            if ((int)subjects.at[i].interest == wanted)
                SP_PUSH(p->arena, picture->strips, strip_of(p, &subjects.at[i]));
}

sp_picture sp_replay_pictured(sp_runner *runner, const sp_func *before, const sp_func *after,
                              const sp_input *input) {
    sp_runner_load(runner, before, after);
    if (!sp_input_refutes(runner, input))
        return (sp_picture){0};
    sp_picture picture = {.counterexample = sp_explain(runner)};
    const sp_machine *machines = runner->machines, *last = &machines[SP_AFTER];
    painter p = {runner,
                 &picture.counterexample->arena,
                 last->cause.found ? &last->cause : &last->mismatch,
                 {machines[SP_BEFORE].time, last->time}};
    sp_difference kind = p.mismatch->kind;
    picture.where_seen =
        kind == SP_DIFFERENT_BYTE || kind == SP_DIFFERENT_ARGUMENT || kind == SP_DIFFERENT_RESULT;
    if (picture.where_seen)
        memcpy(p.time, p.mismatch->time, sizeof p.time);
    paint(&p, &picture);
    return picture;
}
