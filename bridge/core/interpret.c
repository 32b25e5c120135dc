// `run` on our IR: reads a function's arguments from words, and interprets it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/core/tools.h"
#include "core/base/format.h"
#include "verify/concrete/concrete.h"

typedef struct reader {
    sp_arena *arena;
    const sp_func *func;
    sp_input input;
    sp_words names; // of the input's objects
} reader;

// Decimal, or hexadecimal after `0x`, with a sign or without. It must fit in `width` bits.
static bool read_integer(const char *text, uint32_t width, sp_u128 *bits) {
    bool negative = *text == '-';
    text += negative || *text == '+';
    unsigned base = strncmp(text, "0x", 2) == 0 ? 16 : 10;
    text += base == 16 ? 2 : 0;
    sp_u128 most = negative ? sp_low_bits(width - 1) + 1 : sp_low_bits(width);
    sp_u128 number = 0;
    for (const char *at = text; *at; at++) {
        int letter = tolower((unsigned char)*at);
        unsigned digit = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        if (!isxdigit(letter) || digit >= base || digit > most || number > (most - digit) / base)
            return false;
        number = number * base + digit;
    }
    *bits = (negative ? -number : number) & sp_low_bits(width);
    return *text;
}

static bool read_float(const char *text, uint32_t width, sp_u128 *bits) {
    if (strncmp(text, "0x", 2) == 0)
        return read_integer(text, width, bits);
    char *end;
    union {
        float narrow;
        double wide;
        uint32_t narrow_bits;
        uint64_t wide_bits;
    } number;
    if (width == 32)
        number.narrow = strtof(text, &end);
    else
        number.wide = strtod(text, &end);
    *bits = width == 32 ? number.narrow_bits : number.wide_bits;
    return (width == 32 || width == 64) && *text && !*end;
}

// Pairs of hexadecimal digits.
static bool read_bytes(reader *r, const char *text, sp_pieces *pieces) {
    pieces->count = 0;
    for (; text[0] && text[1]; text += 2) {
        sp_piece piece = {.offset = pieces->count, .size = 1};
        if (!read_integer((char[]){'0', 'x', text[0], text[1], 0}, 8, &piece.value.bits))
            return false;
        SP_PUSH(r->arena, *pieces, piece);
    }
    return !*text;
}

// NAME or @GLOBAL, then maybe +OFFSET or -OFFSET, then maybe =BYTES.
static bool read_pointer(reader *r, const char *text, sp_input_lane *lane) {
    size_t length = strcspn(text, "+-=");
    const char *name = sp_strndup(r->arena, text, length);
    const char *global = *name == '@' ? name + 1 : NULL;
    if (global ? !sp_module_global(r->func->module, global) : !isalpha((unsigned char)*name))
        return false;
    *lane = (sp_input_lane){.kind = SP_LANE_OBJECT};
    while (lane->index < r->names.count && strcmp(r->names.at[lane->index], name) != 0)
        lane->index++;
    if (lane->index == r->names.count) {
        SP_PUSH(r->arena, r->names, name);
        SP_PUSH(r->arena, r->input.objects, (sp_input_object){.global = global, .fitted = true});
    }
    text += length;
    length = strcspn(text, "=");
    if (length && !read_integer(sp_strndup(r->arena, text, length), 64, &lane->bits))
        return false;
    return !text[length] ||
           read_bytes(r, text + length + 1, &r->input.objects.at[lane->index].bytes);
}

static bool read_lane(reader *r, const char *text, const sp_type *type, sp_input_lane *lane) {
    if (strcmp(text, "poison") == 0 || strcmp(text, "undef") == 0) {
        lane->kind = *text == 'p' ? SP_LANE_POISON : SP_LANE_UNDEF;
        return sp_properties_of(r->func->module)->has_vague_inputs;
    }
    if (type->kind == SP_TYPE_PTR)
        return strcmp(text, "null") == 0 || read_pointer(r, text, lane);
    return type->kind == SP_TYPE_FLOAT ? read_float(text, type->bits, &lane->bits)
                                       : read_integer(text, type->bits, &lane->bits);
}

static bool read_argument(reader *r, uint32_t index, const char *text, sp_error *error) {
    const sp_type *type = r->func->params.at[index]->type;
    char *rest = sp_strdup(r->arena, text);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const char *part = strsep(&rest, ",");
        const sp_type *scalar = type->lanes[i].type;
        sp_input_lane lane = {0};
        if (!part || (rest && i + 1 == type->lane_count))
            return sp_fail(error, NULL, 0, "argument %u needs %u value%s", index + 1,
                           type->lane_count, type->lane_count == 1 ? "" : "s, with commas between");
        if (!read_lane(r, part, scalar, &lane))
            return sp_fail(error, NULL, 0, "argument %u: `%s` is not %s of %u bits", index + 1,
                           part,
                           scalar->kind == SP_TYPE_PTR     ? "a pointer"
                           : scalar->kind == SP_TYPE_FLOAT ? "a float"
                                                           : "an integer",
                           scalar->bits);
        SP_PUSH(r->arena, r->input.args, lane);
    }
    return true;
}

static bool read_input(reader *r, sp_words words, sp_error *error) {
    if (words.count > r->func->params.count)
        return sp_fail(error, NULL, 0, "@%s takes %u argument%s, not %u", r->func->name,
                       r->func->params.count, r->func->params.count == 1 ? "" : "s", words.count);
    for (uint32_t i = 0; i < words.count; i++)
        if (!read_argument(r, i, words.at[i], error))
            return false;
    return true;
}

static json_t *run_json(sp_arena *arena, const sp_func *func, const sp_run *run) {
    static const char *const ends[] = {"returned",  "unwound", "panicked", "halted",
                                       "undefined", "unsure",  "too long"};
    json_t *result = json_array();
    for (uint32_t i = 0; i < run->result_count; i++) {
        const sp_observed *lane = &run->result[i];
        json_array_append_new(
            result,
            json_string(lane->poison    ? "poison"
                        : lane->unknown ? "unknown"
                                        : sp_number_words(arena, lane->bits,
                                                          func->result->lanes[i].type->bits)));
    }
    return json_pack("{so ss so* sI sI so}", "function", sp_json_text(func->name), "end",
                     ends[run->end], "reason", run->why ? sp_json_text(run->why) : NULL, "line",
                     (json_int_t)run->at->position.line, "steps", (json_int_t)run->steps, "result",
                     result);
}

json_t *sp_core_interpret(sp_program *program, const sp_interpreting *how, sp_error *error) {
    sp_arena arena = {0};
    reader r = {&arena, sp_module_func(sp_program_module(program, false), how->function),
                .input.seed = how->seed};
    json_t *json = NULL;
    if (read_input(&r, how->arguments, error)) {
        sp_runner *runner = sp_runner_new();
        sp_run run = sp_run_func(runner, r.func, &r.input,
                                 &(sp_run_options){.steps = how->steps, .trace = how->trace});
        json = run_json(&arena, r.func, &run);
        if (how->out)
            sp_print_run(runner, how->out);
        sp_runner_free(runner);
    }
    sp_arena_free(&arena);
    return json;
}
