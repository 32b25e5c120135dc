// A counterexample as text: the difference, the op at fault, and then the input.
#include "results/counterexample.h"

#include <inttypes.h>
#include <stdarg.h>

#include "core/base/plain.h"
#include "core/base/stream.h"

enum { MOST_PIECES = 12, MOST_ENTRIES = 24 };

typedef struct printer {
    FILE *out;
    const sp_counterexample *found;
    sp_arena arena;
} printer;

__attribute__((format(printf, 2, 3))) static void say(printer *p, const char *format, ...) {
    char text[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    sp_print_plain(p->out, text);
}

static void end_line(printer *p) {
    (void)fputc('\n', p->out);
}

static void say_mention(printer *p, const sp_mention *mention) {
    say(p, "%s", mention->op);
    if (mention->position.file && mention->position.line)
        say(p, " at %s:%u", mention->position.file, mention->position.line);
    else if (mention->position.line)
        say(p, " at line %u", mention->position.line);
    else if (mention->block)
        say(p, " in block %s", mention->block);
}

static void say_offset(printer *p, int64_t offset) {
    if (offset)
        say(p, "%+" PRId64, offset);
}

static const char *made_name(const sp_counterexample *found, sp_site site) {
    for (uint32_t i = 0; i < found->made.count; i++) {
        sp_site other = found->made.at[i];
        if (other.op == site.op && other.index == site.index && other.turn == site.turn)
            return found->made_names[i];
    }
    return "a local";
}

static void say_lane(printer *p, const sp_input_lane *lane, uint32_t width) {
    if (!sp_is_pointer_lane(lane->kind)) {
        say(p, "%s",
            lane->kind == SP_LANE_UNDEF ? "undef"
            : lane->kind                ? "poison"
                                        : sp_number_words(&p->arena, lane->bits, width));
        return;
    }
    if (lane->kind == SP_LANE_OPERAND && lane->index)
        say(p, "argument %u", lane->index);
    else if (lane->kind == SP_LANE_OPERAND)
        say(p, "its address");
    else if (lane->kind == SP_LANE_MADE)
        say(p, "%s", made_name(p->found, lane->made));
    else if (lane->index < p->found->input.objects.count)
        say(p, "%s", p->found->object_names[lane->index]);
    say_offset(p, (int64_t)lane->bits);
}

static bool is_zero(const sp_input_lane *lane) {
    return lane->kind == SP_LANE_DATA && !lane->bits;
}

static uint32_t count_shown(const sp_pieces *pieces) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < pieces->count; i++)
        count += !is_zero(&pieces->at[i].value);
    return count;
}

static void say_pieces(printer *p, const sp_pieces *pieces) {
    uint32_t shown = 0;
    for (uint32_t i = 0; i < pieces->count && shown < MOST_PIECES; i++) {
        const sp_piece *piece = &pieces->at[i];
        if (is_zero(&piece->value))
            continue;
        say(p, "%s", shown++ ? ", " : "");
        if (!sp_is_pointer_lane(piece->value.kind))
            say(p, "i%u ", 8U * piece->size);
        else if (piece->size == 1)
            say(p, "byte %u of a pointer to ", piece->part);
        else
            say(p, "a pointer to ");
        say_lane(p, &piece->value, 8U * piece->size);
        say(p, " at %+" PRId64, piece->offset);
    }
    if (count_shown(pieces) > shown)
        say(p, " and %u more", count_shown(pieces) - shown);
}

static void say_overlap(printer *p, uint32_t index) {
    const sp_counterexample *found = p->found;
    const sp_input_lane *lane = &found->input.args.at[index];
    const sp_argument_note *note = &found->arguments[index];
    for (uint32_t i = 0; i < index; i++) {
        const sp_input_lane *other = &found->input.args.at[i];
        if (other->kind != SP_LANE_OBJECT)
            continue;
        const sp_argument_note *earlier = &found->arguments[i];
        int64_t start = note->start > earlier->start ? note->start : earlier->start;
        int64_t end = note->end < earlier->end ? note->end : earlier->end;
        if (other->index == lane->index && start < end)
            say(p, "; the bytes used through it and through %s overlap by %" PRId64, earlier->name,
                end - start);
        if (other->index != lane->index &&
            found->input.objects.at[other->index].address + (uint64_t)other->bits ==
                found->input.objects.at[lane->index].address + (uint64_t)lane->bits)
            say(p, "; the same address as %s, in another object", earlier->name);
    }
}

static void say_shape(printer *p, const sp_input_object *object) {
    enum { USUAL_ALIGN = 16 };
    if (!object->size)
        say(p, "an empty object");
    else
        say(p, "%" PRIu64 " %sbyte%s", object->size, object->read_only ? "read-only " : "",
            object->size == 1 ? "" : "s");
    if (object->references)
        say(p, " with a reference count of %u", object->references);
    if (object->start)
        say(p, " from offset %" PRId64, object->start);
    if (object->address % USUAL_ALIGN)
        say(p, " at address 0x%" PRIx64, object->address);
}

static void print_argument(printer *p, uint32_t index) {
    const sp_counterexample *found = p->found;
    const sp_input_lane *lane = &found->input.args.at[index];
    const sp_argument_note *note = &found->arguments[index];
    say(p, "    %s ", note->name);
    if (lane->kind == SP_LANE_OBJECT &&
        sp_text_equal(found->object_names[lane->index], note->name)) {
        say(p, "points to ");
        say_shape(p, &found->input.objects.at[lane->index]);
    } else if (note->is_pointer && is_zero(lane)) {
        say(p, "= null");
    } else {
        say(p, "= ");
        say_lane(p, lane, note->width);
    }
    if (lane->kind == SP_LANE_OBJECT)
        say_overlap(p, index);
    end_line(p);
}

static bool is_argument_name(const sp_counterexample *found, const char *name) {
    for (uint32_t i = 0; i < found->input.args.count; i++)
        if (sp_text_equal(found->arguments[i].name, name))
            return true;
    return false;
}

static bool print_object(printer *p, uint32_t index) {
    const sp_input_object *object = &p->found->input.objects.at[index];
    const char *name = p->found->object_names[index];
    bool needs_shape = !object->global && object->size && !is_argument_name(p->found, name);
    if (!needs_shape && !count_shown(&object->bytes))
        return false;
    say(p, "    %s ", name);
    if (needs_shape) {
        say(p, "is ");
        say_shape(p, object);
    }
    if (count_shown(&object->bytes)) {
        say(p, "%sholds ", needs_shape ? ", and " : "");
        say_pieces(p, &object->bytes);
    }
    end_line(p);
    return true;
}

static bool is_idle(const sp_script *script) {
    for (uint32_t i = 0; i < script->result.count; i++)
        if (!is_zero(&script->result.at[i]))
            return false;
    return !script->ending && !script->fails && !script->writes.count && !script->frees.count;
}

static void say_deeds(printer *p, const sp_script *script) {
    for (uint32_t i = 0; i < script->writes.count; i++) {
        const sp_write *write = &script->writes.at[i];
        say(p, "writes %" PRIu64 " byte%s at ", write->size, write->size == 1 ? "" : "s");
        say_lane(p, &write->to, 64);
        if (count_shown(&write->bytes)) {
            say(p, " (");
            say_pieces(p, &write->bytes);
            say(p, ")");
        }
        say(p, ", ");
    }
    for (uint32_t i = 0; i < script->frees.count; i++) {
        say(p, "frees ");
        say_lane(p, &script->frees.at[i], 64);
        say(p, ", ");
    }
}

static bool print_script(printer *p, uint32_t index) {
    static const char *const endings[] = {"returns", "unwinds", "never returns",
                                          "unwinds past its landing",
                                          "jumps back to the last setjmp"};
    const sp_script *script = &p->found->input.scripts.at[index];
    if (is_idle(script))
        return false;
    say(p, "    ");
    say_mention(p, &p->found->scripted[index]);
    if (script->site.turn)
        say(p, ", run %u", script->site.turn + 1);
    say(p, ": %s", script->site.op == SP_OP_CALL || !script->writes.count ? "" : "the world ");
    say_deeds(p, script);
    say(p, "%s", script->fails ? "fails" : endings[script->ending]);
    for (uint32_t i = 0; i < script->result.count && !script->ending && i < MOST_PIECES; i++) {
        say(p, "%s", i ? ", " : " ");
        say_lane(p, &script->result.at[i], 64);
    }
    end_line(p);
    return true;
}

static bool print_choice(printer *p, uint32_t index) {
    const sp_choice *choice = &p->found->input.choices.at[index];
    if (!choice->bits)
        return false;
    say(p, "    after's %s number %u takes %s for bits that have no value",
        sp_ops[choice->site.op].name, choice->site.index + 1,
        sp_number_words(&p->arena, choice->bits, SP_WORD_BITS));
    end_line(p);
    return true;
}

static bool print_contention(printer *p) {
    const sp_contention *c = &p->found->input.contention;
    if (!c->size || c->object >= p->found->input.objects.count)
        return false;
    say(p, "    another thread writes %u byte%s at %s", c->size, c->size == 1 ? "" : "s",
        p->found->object_names[c->object]);
    say_offset(p, c->offset);
    if (c->since)
        say(p, ", after event number %u", c->since);
    end_line(p);
    return true;
}

static uint32_t print_some(printer *p, uint32_t count, bool (*print)(printer *, uint32_t)) {
    uint32_t shown = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (shown == MOST_ENTRIES) {
            say(p, "    and more, which --json gives");
            end_line(p);
            break;
        }
        shown += print(p, i);
    }
    return shown;
}

static void print_line(printer *p, const char *label, const sp_mention *mention) {
    if (!mention->op)
        return;
    say(p, "  %s", label);
    say_mention(p, mention);
    end_line(p);
}

void sp_print_counterexample(FILE *out, const sp_counterexample *counterexample) {
    printer p = {.out = out, .found = counterexample};
    const sp_input *input = &counterexample->input;
    say(&p, "  %s", counterexample->summary);
    end_line(&p);
    say(&p, "  harm: %s", sp_harm_name(counterexample->harm));
    if (counterexample->harm == SP_HARM_TOLERATED)
        say(&p, " (%s: %s)", sp_looseness_name(counterexample->looseness),
            sp_looseness_words(counterexample->looseness));
    end_line(&p);
    print_line(&p, counterexample->fault_in_after ? "at fault: after's " : "at fault: before's ",
               &counterexample->fault);
    if (counterexample->kind == SP_DIFFERENT_BYTE) {
        print_line(&p, "before's byte is from: ", &counterexample->before.writer);
        print_line(&p, "after's byte is from: ", &counterexample->after.writer);
    }
    if (counterexample->kind != SP_DIFFERENT_EVENT && counterexample->kind != SP_AFTER_WRITES)
        print_line(&p, "seen at: after's ", &counterexample->after.at);
    say(&p, "  input (what is not listed is zero, or not read):");
    end_line(&p);
    for (uint32_t i = 0; i < input->args.count; i++)
        print_argument(&p, i);
    uint32_t shown = input->args.count + print_some(&p, input->objects.count, print_object);
    shown += print_some(&p, input->scripts.count, print_script);
    shown += print_some(&p, input->choices.count, print_choice);
    shown += print_contention(&p);
    if (!shown) {
        say(&p, "    nothing more");
        end_line(&p);
    }
    sp_arena_free(&p.arena);
}

char *sp_counterexample_text(const sp_counterexample *counterexample) {
    sp_text_stream stream;
    sp_print_counterexample(sp_text_open(&stream), counterexample);
    return sp_text_close(&stream);
}
