// A counterexample as JSON, and its input back from JSON. Numbers that may not fit a double are
// strings, and members that hold their default are left out.
#include "results/counterexample.h"

#include <inttypes.h>
#include <string.h>

#include "bridge/system/disk.h"

enum { FORMAT_VERSION = 1, MOST_DIGITS = SP_WORD_BITS / 4 };

static const char *const lane_kinds[] = {"data", "poison", "object", "operand", "made", "undef"};
static const char *const endings[] = {"returns", "unwinds", "never returns", "unwinds out",
                                      "jumps back"};

static json_t *hex_json(sp_u128 bits) {
    if (bits >> 64)
        return json_sprintf("0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64), (uint64_t)bits);
    return json_sprintf("0x%" PRIx64, (uint64_t)bits);
}

static json_t *offset_json(int64_t offset) {
    const int64_t exact = (int64_t)1 << 53;
    return offset > -exact && offset < exact ? json_integer(offset) : hex_json((uint64_t)offset);
}

static json_t *text_json(const char *text) {
    return text ? sp_json_text(text) : NULL;
}

static json_t *flag_json(bool flag) {
    return flag ? json_true() : NULL;
}

static json_t *site_json(sp_site site) {
    return json_pack("{ss sI sI}", "op", sp_ops[site.op].name, "index", (json_int_t)site.index,
                     "turn", (json_int_t)site.turn);
}

static bool has_bits(sp_lane_kind kind) {
    return kind == SP_LANE_DATA || kind == SP_LANE_UNDEF;
}

static json_t *lane_json(const sp_input_lane *lane) {
    bool is_pointer = sp_is_pointer_lane(lane->kind);
    bool has_index = is_pointer && lane->kind != SP_LANE_MADE;
    return json_pack("{ss so* so* so* so*}", "kind", lane_kinds[lane->kind], "bits",
                     has_bits(lane->kind) ? hex_json(lane->bits) : NULL, "index",
                     has_index ? json_integer(lane->index) : NULL, "made",
                     lane->kind == SP_LANE_MADE ? site_json(lane->made) : NULL, "offset",
                     is_pointer ? offset_json((int64_t)lane->bits) : NULL);
}

static json_t *append(json_t *array, json_t *item) {
    array = array ? array : json_array();
    json_array_append_new(array, item);
    return array;
}

// These give NULL for an empty list.
static json_t *lanes_json(const sp_input_lanes *lanes) {
    json_t *array = NULL;
    for (uint32_t i = 0; i < lanes->count; i++)
        array = append(array, lane_json(&lanes->at[i]));
    return array;
}

static json_t *pieces_json(const sp_pieces *pieces) {
    json_t *array = NULL;
    for (uint32_t i = 0; i < pieces->count; i++) {
        const sp_piece *piece = &pieces->at[i];
        array = append(array, json_pack("{so si so* so}", "offset", offset_json(piece->offset),
                                        "size", piece->size, "part",
                                        piece->part ? json_integer(piece->part) : NULL, "value",
                                        lane_json(&piece->value)));
    }
    return array;
}

static json_t *object_json(const sp_input_object *object, const char *name) {
    return json_pack("{so* so* so so so so* so* so*}", "name", text_json(name), "global",
                     text_json(object->global), "address", hex_json(object->address), "start",
                     offset_json(object->start), "size", offset_json((int64_t)object->size),
                     "read_only", flag_json(object->read_only), "references",
                     object->references ? offset_json(object->references) : NULL, "bytes",
                     pieces_json(&object->bytes));
}

static json_t *script_json(const sp_script *script) {
    json_t *writes = NULL;
    for (uint32_t i = 0; i < script->writes.count; i++) {
        const sp_write *write = &script->writes.at[i];
        writes = append(writes, json_pack("{so so so*}", "to", lane_json(&write->to), "size",
                                          offset_json((int64_t)write->size), "bytes",
                                          pieces_json(&write->bytes)));
    }
    return json_pack("{so ss so* so* so* so*}", "site", site_json(script->site), "ending",
                     endings[script->ending], "fails", flag_json(script->fails), "result",
                     lanes_json(&script->result), "writes", writes, "frees",
                     lanes_json(&script->frees));
}

static json_t *input_json(const sp_counterexample *counterexample) {
    const sp_input *input = &counterexample->input;
    json_t *args = lanes_json(&input->args);
    json_t *objects = NULL;
    json_t *scripts = NULL;
    json_t *choices = NULL;
    for (uint32_t i = 0; i < input->args.count; i++)
        json_object_set_new(json_array_get(args, i), "name",
                            text_json(counterexample->arguments[i].name));
    for (uint32_t i = 0; i < input->objects.count; i++)
        objects =
            append(objects, object_json(&input->objects.at[i], counterexample->object_names[i]));
    for (uint32_t i = 0; i < input->scripts.count; i++)
        scripts = append(scripts, script_json(&input->scripts.at[i]));
    for (uint32_t i = 0; i < input->choices.count; i++) {
        const sp_choice *choice = &input->choices.at[i];
        choices =
            append(choices, json_pack("{so sI so}", "site", site_json(choice->site), "lane",
                                      (json_int_t)choice->lane, "bits", hex_json(choice->bits)));
    }
    const sp_contention *c = &input->contention;
    json_t *contention = !c->size ? NULL
                                  : json_pack("{sI so si sI}", "object", (json_int_t)c->object,
                                              "offset", offset_json(c->offset), "size", c->size,
                                              "since", (json_int_t)c->since);
    return json_pack("{si so so* so* so* so* so*}", "version", FORMAT_VERSION, "seed",
                     hex_json(input->seed), "args", args, "objects", objects, "scripts", scripts,
                     "choices", choices, "contention", contention);
}

static json_t *mention_json(const sp_mention *mention) {
    if (!mention->op)
        return NULL;
    return json_pack("{so so* so* so*}", "op", text_json(mention->op), "block",
                     text_json(mention->block), "file", text_json(mention->position.file), "line",
                     mention->position.line ? json_integer(mention->position.line) : NULL);
}

static json_t *account_json(const sp_account *account) {
    return json_pack("{so* so* so*}", "value", text_json(account->value), "at",
                     mention_json(&account->at), "writer", mention_json(&account->writer));
}

json_t *sp_counterexample_json(const sp_counterexample *counterexample) {
    json_t *fault = mention_json(&counterexample->fault);
    if (fault)
        json_object_set_new(fault, "side",
                            json_string(counterexample->fault_in_after ? "after" : "before"));
    bool is_tolerated = counterexample->harm == SP_HARM_TOLERATED;
    return json_pack(
        "{ss ss ss* so so* so so so* so}", "kind", sp_difference_name(counterexample->kind), "harm",
        sp_harm_name(counterexample->harm), "looseness",
        is_tolerated ? sp_looseness_name(counterexample->looseness) : NULL, "summary",
        text_json(counterexample->summary), "place", text_json(counterexample->place), "before",
        account_json(&counterexample->before), "after", account_json(&counterexample->after),
        "fault", fault, "input", input_json(counterexample));
}

// Reading goes on past a fault, and the first member at fault is reported at the end.
typedef struct reader {
    sp_arena *arena;
    const char *fault;
} reader;

static int blame(reader *r, const char *key) {
    r->fault = r->fault ? r->fault : key;
    return 0;
}

static sp_u128 read_bits(reader *r, const json_t *object, const char *key) {
    const json_t *json = json_object_get(object, key);
    if (!json || json_is_integer(json))
        return (sp_u128)json_integer_value(json);
    const char *text = json_string_value(json);
    static const char digits[] = "0123456789abcdef";
    if (!text || strncmp(text, "0x", 2) != 0 || !text[2] || strlen(text + 2) > MOST_DIGITS ||
        text[2 + strspn(text + 2, digits)])
        return (sp_u128)blame(r, key);
    sp_u128 bits = 0;
    for (text += 2; *text; text++)
        bits = bits << 4 | (size_t)(strchr(digits, *text) - digits);
    return bits;
}

static uint32_t read_count(reader *r, const json_t *object, const char *key, uint32_t most) {
    sp_u128 count = read_bits(r, object, key);
    return count <= most ? (uint32_t)count : (uint32_t)blame(r, key);
}

static bool read_flag(reader *r, const json_t *object, const char *key) {
    const json_t *json = json_object_get(object, key);
    return json && !json_is_boolean(json) ? blame(r, key) : json_is_true(json);
}

static int read_choice(reader *r, const json_t *object, const char *key, const char *const *names,
                       int count) {
    for (int i = 0; i < count; i++)
        if (sp_text_equal(json_string_value(json_object_get(object, key)), names[i]))
            return i;
    return blame(r, key);
}

// The nth object of a list that may be absent, or NULL past its end.
static const json_t *read_item(reader *r, const json_t *object, const char *key, size_t index) {
    const json_t *list = json_object_get(object, key);
    const json_t *item = json_array_get(list, index);
    if ((list && !json_is_array(list)) || (item && !json_is_object(item)))
        blame(r, key);
    return r->fault ? NULL : item;
}

#define EACH_ITEM(r, object, key)                                                                  \
    for (size_t index = 0; (item = read_item(r, object, key, index)); index++)

static sp_site read_site(reader *r, const json_t *json) {
    const char *names[SP_OP_COUNT];
    for (int i = 0; i < SP_OP_COUNT; i++)
        names[i] = sp_ops[i].name;
    return (sp_site){(sp_op)read_choice(r, json, "op", names, SP_OP_COUNT),
                     read_count(r, json, "index", UINT32_MAX),
                     read_count(r, json, "turn", UINT32_MAX)};
}

static sp_input_lane read_lane(reader *r, const json_t *json) {
    sp_input_lane lane = {
        .kind = (sp_lane_kind)read_choice(r, json, "kind", lane_kinds, SP_COUNT_OF(lane_kinds)),
        .index = read_count(r, json, "index", UINT32_MAX)};
    lane.bits =
        has_bits(lane.kind) ? read_bits(r, json, "bits") : (uint64_t)read_bits(r, json, "offset");
    if (lane.kind == SP_LANE_MADE)
        lane.made = read_site(r, json_object_get(json, "made"));
    return lane;
}

static sp_input_lanes read_lanes(reader *r, const json_t *json, const char *key) {
    sp_input_lanes lanes = {0};
    const json_t *item;
    EACH_ITEM(r, json, key) {
        SP_PUSH(r->arena, lanes, read_lane(r, item));
    }
    return lanes;
}

static sp_pieces read_pieces(reader *r, const json_t *json) {
    sp_pieces pieces = {0};
    const json_t *item;
    EACH_ITEM(r, json, "bytes") {
        SP_PUSH(r->arena, pieces,
                (sp_piece){read_lane(r, json_object_get(item, "value")),
                           (int64_t)read_bits(r, item, "offset"),
                           (uint8_t)read_count(r, item, "size", UINT8_MAX),
                           (uint8_t)read_count(r, item, "part", UINT8_MAX)});
    }
    return pieces;
}

static sp_input_object read_object(reader *r, const json_t *json) {
    const json_t *global = json_object_get(json, "global");
    if (global && !json_is_string(global))
        blame(r, "global");
    return (sp_input_object){.global = sp_strdup(r->arena, json_string_value(global)),
                             .address = (uint64_t)read_bits(r, json, "address"),
                             .start = (int64_t)read_bits(r, json, "start"),
                             .size = (uint64_t)read_bits(r, json, "size"),
                             .read_only = read_flag(r, json, "read_only"),
                             .references = read_count(r, json, "references", UINT32_MAX),
                             .bytes = read_pieces(r, json)};
}

static sp_script read_script(reader *r, const json_t *json) {
    sp_script script = {
        .site = read_site(r, json_object_get(json, "site")),
        .ending = (sp_ending)read_choice(r, json, "ending", endings, SP_COUNT_OF(endings)),
        .fails = read_flag(r, json, "fails"),
        .result = read_lanes(r, json, "result"),
        .frees = read_lanes(r, json, "frees")};
    const json_t *item;
    EACH_ITEM(r, json, "writes") {
        SP_PUSH(r->arena, script.writes,
                (sp_write){read_lane(r, json_object_get(item, "to")),
                           (uint64_t)read_bits(r, item, "size"), read_pieces(r, item)});
    }
    return script;
}

bool sp_input_from_json(sp_arena *arena, const json_t *counterexample, const char *file,
                        sp_input *input, sp_error *error) {
    const json_t *json = json_object_get(counterexample, "input");
    if (!json_is_object(json))
        return sp_fail(error, file, 0, "the counterexample has no input");
    if (json_integer_value(json_object_get(json, "version")) != FORMAT_VERSION)
        return sp_fail(error, file, 0, "the counterexample's input is not of format version %d",
                       FORMAT_VERSION);
    reader r = {arena, NULL};
    *input = (sp_input){.seed = (uint64_t)read_bits(&r, json, "seed"),
                        .args = read_lanes(&r, json, "args")};
    const json_t *item;
    EACH_ITEM(&r, json, "objects") {
        SP_PUSH(arena, input->objects, read_object(&r, item));
    }
    EACH_ITEM(&r, json, "scripts") {
        SP_PUSH(arena, input->scripts, read_script(&r, item));
    }
    EACH_ITEM(&r, json, "choices") {
        SP_PUSH(arena, input->choices,
                (sp_choice){read_site(&r, json_object_get(item, "site")),
                            read_count(&r, item, "lane", UINT32_MAX), read_bits(&r, item, "bits")});
    }
    item = json_object_get(json, "contention");
    if (item && !json_is_object(item))
        blame(&r, "contention");
    input->contention = (sp_contention){
        read_count(&r, item, "object", UINT32_MAX), read_count(&r, item, "since", UINT32_MAX),
        (int64_t)read_bits(&r, item, "offset"), (uint8_t)read_count(&r, item, "size", UINT8_MAX)};
    return !r.fault ||
           sp_fail(error, file, 0, "the counterexample's input has a bad \"%s\"", r.fault);
}
