// Words for the things of a run, its trace, and its summary.
#include "verify/concrete/show.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LANES_SHOWN = 16, MOST_BYTES_SHOWN = 32, MOST_LINES = 200 };

const char *sp_value_name(sp_arena *arena, const sp_value *value) {
    if (value->name)
        return sp_format(arena, "%%%s", value->name);
    if (value->op == SP_OP_PARAM)
        return sp_format(arena, "%%%" PRIu64, value->aux);
    return sp_format(arena, "%%%s.line%u", sp_ops[value->op].name, value->position.line);
}

// A mangled name can be longer than the rest of the sentence.
static const char *shortened(sp_arena *arena, const char *name) {
    enum { LONGEST = 64 };
    return strlen(name) > LONGEST ? sp_format(arena, "%.*s...", LONGEST, name) : name;
}

const char *sp_op_words(sp_arena *arena, const sp_value *op) {
    if (op->op == SP_OP_PARAM)
        return sp_format(arena, "parameter %s", sp_value_name(arena, op));
    if (op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL)
        return sp_format(arena, "call @%s", shortened(arena, op->args[0]->global->name));
    const char *kind = op->flags & SP_VOLATILE                ? "volatile "
                       : op->ordering && op->op < SP_OP_FENCE ? "atomic "
                                                              : "";
    return sp_format(arena, "%s%s", kind, sp_ops[op->op].name);
}

// The first pointer parameter to the object's offset 0.
static const sp_value *first_pointer_to(const sp_world *world, const sp_object *object) {
    const sp_func *func = world->plan->func;
    for (uint32_t i = 0, lane = 0; i < func->params.count && lane < world->arg_scalars.count; i++) {
        const sp_value *param = func->params.at[i];
        const sp_scalar *pointer = &world->arg_scalars.at[lane];
        if (param->type->kind == SP_TYPE_PTR && pointer->object == object && !sp_offset_of(pointer))
            return param;
        lane += param->type->lane_count;
    }
    return NULL;
}

const char *sp_object_words(sp_arena *arena, const sp_world *world, const sp_object *object) {
    if (object->global)
        return sp_format(arena, "@%s", object->global);
    if (sp_is_made(object))
        return object->site.turn ? sp_format(arena, "%s#%u", sp_value_name(arena, object->maker),
                                             object->site.turn + 1)
                                 : sp_value_name(arena, object->maker);
    const sp_value *param = first_pointer_to(world, object);
    if (param)
        return sp_value_name(arena, param);
    return sp_format(arena, "object%u", object->index + 1);
}

const char *sp_place_words(sp_arena *arena, const sp_world *world, const sp_object *object,
                           int64_t offset) {
    const char *name = sp_object_words(arena, world, object);
    return offset ? sp_format(arena, "%s%+" PRId64, name, offset) : name;
}

static const char *hex_words(sp_arena *arena, sp_u128 bits) {
    if (bits >> 64)
        return sp_format(arena, "0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64), (uint64_t)bits);
    return sp_format(arena, "0x%" PRIx64, (uint64_t)bits);
}

const char *sp_number_words(sp_arena *arena, sp_u128 bits, uint32_t width) {
    enum { SMALL = 4096 };
    sp_i128 value = sp_sign_extend(bits, width);
    if (width > 8 && value < 0 && value > -SMALL)
        return sp_format(arena, "%d", (int)value);
    return bits < SMALL ? sp_format(arena, "%u", (unsigned)bits) : hex_words(arena, bits);
}

static const char *unknown_words(uint16_t flags) {
    return flags & SP_IS_UNDEF ? "uninitialised" : "any value";
}

const char *sp_scalar_words(sp_arena *arena, const sp_world *world, const sp_scalar *scalar,
                            const sp_type *type) {
    if (scalar->flags & SP_IS_UNUSABLE)
        return scalar->flags & SP_IS_POISON ? "poison" : "not known";
    if (scalar->object) {
        const char *place = sp_place_words(arena, world, scalar->object, sp_offset_of(scalar));
        return scalar->flags & SP_IS_POINTER ? place
                                             : sp_format(arena, "the bare address of %s", place);
    }
    if (scalar->unknown == sp_low_bits(type->bits))
        return unknown_words(scalar->flags);
    if (scalar->unknown)
        return sp_format(arena, "%s with bits %s %s",
                         hex_words(arena, scalar->bits & ~scalar->unknown),
                         hex_words(arena, scalar->unknown), unknown_words(scalar->flags));
    if (type->kind == SP_TYPE_PTR && !scalar->bits)
        return "null";
    return sp_number_words(arena, scalar->bits, type->bits);
}

const char *sp_cell_words(sp_arena *arena, const sp_world *world, const sp_cell *cell) {
    if (cell->flags & SP_IS_VAGUE)
        return "not known";
    if (cell->poison)
        return cell->poison == UINT8_MAX ? "poison"
                                         : sp_format(arena, "poison in bits 0x%02x", cell->poison);
    if (cell->object)
        return sp_format(
            arena, "byte %u of %s %s", cell->part,
            cell->flags & SP_IS_POINTER ? "a pointer to" : "the bare address of",
            sp_place_words(arena, world, cell->object, sp_offset_in(cell->object, cell->address)));
    if (cell->unknown == UINT8_MAX)
        return unknown_words(cell->flags);
    if (cell->unknown)
        return sp_format(arena, "0x%02x with bits 0x%02x %s", cell->bits & ~cell->unknown,
                         cell->unknown, unknown_words(cell->flags));
    return sp_format(arena, "0x%02x", cell->bits);
}

const char *sp_ending_words(sp_run_end end) {
    static const char *const words[] = {
        [SP_RUN_RETURNED] = "returns",       [SP_RUN_UNWOUND] = "unwinds",
        [SP_RUN_PANICKED] = "panics",        [SP_RUN_HALTED] = "never returns",
        [SP_RUN_UNDEFINED] = "is undefined", [SP_RUN_UNSURE] = "stops",
        [SP_RUN_TOO_LONG] = "stops",
    };
    return words[end];
}

// Names come from the input, and must not steer the terminal.
static void print_plain(FILE *out, const char *text) {
    for (; *text; text++)
        (void)fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, out);
}

static void print_lanes(FILE *out, const sp_machine *machine, const sp_scalar *lanes,
                        const sp_type *type) {
    bool is_list = !sp_type_is_scalar(type);
    (void)fputs(is_list ? "<" : "", out);
    for (uint32_t i = 0; i < type->lane_count && i < MOST_LANES_SHOWN; i++) {
        (void)fputs(i ? ", " : "", out);
        print_plain(
            out, sp_scalar_words(machine->arena, machine->world, &lanes[i], type->lanes[i].type));
    }
    (void)fputs(type->lane_count > MOST_LANES_SHOWN ? ", ...>" : is_list ? ">" : "", out);
}

static void print_operands(FILE *out, const sp_machine *machine, const sp_value *op,
                           sp_scalar *const *args) {
    uint32_t first = op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL;
    uint32_t end = op->op == SP_OP_SWITCH ? 1 : op->op == SP_OP_PHI ? 0 : op->arg_count;
    for (uint32_t i = first; i < end; i++) {
        (void)fputs(i == first ? " " : ", ", out);
        print_lanes(out, machine, args ? args[i] : sp_operand(machine, op, i), op->args[i]->type);
    }
}

void sp_trace_op(sp_machine *machine, const sp_value *op) {
    FILE *out = machine->trace;
    bool is_constant = op->op >= SP_OP_CONST && op->op <= SP_OP_GLOBAL;
    if (!machine->stopped && (is_constant || op->op == SP_OP_START || op->op == SP_OP_JUMP ||
                              op->type->kind == SP_TYPE_MEMORY))
        return;
    (void)fprintf(out, "%6u  ", op->position.line);
    if (op->type->lane_count && op->op != SP_OP_PARAM)
        print_plain(out, sp_format(machine->arena, "%s = ", sp_value_name(machine->arena, op)));
    print_plain(out, sp_op_words(machine->arena, op));
    print_operands(out, machine, op, NULL);
    if (machine->mismatch.found) {
        (void)fputs("  -> differs from before", out);
    } else if (machine->stopped) {
        (void)fprintf(out, "  -> %s%s", sp_ending_words(machine->end), machine->why ? ": " : "");
        print_plain(out, machine->why ? machine->why : "");
    } else if (machine->unwinding) {
        (void)fputs("  -> unwinds", out);
    } else if (op->type->lane_count && op->op != SP_OP_LOCAL) {
        (void)fputs("  -> ", out);
        print_lanes(out, machine, sp_lanes_of(machine, op), op->type);
    }
    (void)fputc('\n', out);
}

static const char *short_cell(sp_arena *arena, const sp_cell *cell) {
    if (cell->poison)
        return "!!";
    return cell->unknown || (cell->flags & SP_IS_VAGUE) ? "??"
                                                        : sp_format(arena, "%02x", cell->bits);
}

// Prints the written bytes from `start` on, up to a gap, and returns where it stopped.
static int64_t print_written(FILE *out, sp_machine *machine, sp_object *object, int64_t start) {
    sp_span span = sp_find_span(machine, object, start, machine->time);
    if (!span.writer)
        return start + span.length;
    (void)fputs("wrote ", out);
    print_plain(out, sp_place_words(machine->arena, machine->world, object, start));
    (void)fputc(':', out);
    if (span.length > MOST_BYTES_SHOWN && span.entry && span.entry->kind == SP_ENTRY_FILL) {
        int64_t length = span.length < object->end - start ? span.length : object->end - start;
        (void)fprintf(out, " %" PRId64 " times %s\n", length,
                      short_cell(machine->arena, &span.entry->fill));
        return start + length;
    }
    int64_t at = start;
    for (; span.writer && at < object->end && at - start < MOST_BYTES_SHOWN;) {
        sp_cell cell = sp_span_cell(machine, &span, 0);
        (void)fprintf(out, " %s", short_cell(machine->arena, &cell));
        span = sp_find_span(machine, object, ++at, machine->time);
    }
    (void)fputc('\n', out);
    return at;
}

void sp_print_run(sp_runner *runner, FILE *out) {
    sp_machine *machine = &runner->machines[SP_BEFORE];
    for (uint32_t i = 0; i < machine->events.count && i < MOST_LINES; i++) {
        print_plain(out, sp_op_words(machine->arena, machine->events.at[i]->op));
        print_operands(out, machine, machine->events.at[i]->op, machine->events.at[i]->args);
        (void)fputc('\n', out);
    }
    if (machine->events.count > MOST_LINES)
        (void)fprintf(out, "and %u more events\n", machine->events.count - MOST_LINES);
    for (uint32_t i = 0; i < runner->world.objects.count; i++) {
        sp_object *object = runner->world.objects.at[i];
        int64_t at = object->start;
        for (uint32_t lines = 0; at < object->end && lines < MOST_LINES; lines++)
            at = print_written(out, machine, object, at);
        (void)fputs(at < object->end ? "and more\n" : "", out);
    }
    (void)fputs(sp_ending_words(machine->end), out);
    if (machine->why) {
        (void)fprintf(out, " at line %u: ", machine->at->position.line);
        print_plain(out, machine->why);
    } else if (machine->end == SP_RUN_RETURNED && machine->result) {
        (void)fputc(' ', out);
        print_lanes(out, machine, machine->result, machine->result_type);
    }
    (void)fputc('\n', out);
}
