// Reads the exporter's files. They lie in a cache, so nothing in them is trusted to be whole.
#include "bridge/go/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_IDS = 1 << 24 };

typedef struct pending {
    sp_go_block *block;
    sp_go_value *value; // NULL for the block's own list
    char *ids;
} pending;

typedef struct reader {
    sp_arena *arena;
    char *rest; // of the line
    bool damaged;
    sp_go_pair *pair;
    sp_go_side *side;
    const char *own_file;
    SP_VEC(const char *) files;
    SP_VEC(pending) lists;
} reader;

static char *field(reader *r) {
    r->damaged |= !r->rest;
    return r->rest ? strsep(&r->rest, "\t") : sp_strdup(r->arena, "");
}

static int64_t take_number(reader *r, char **text) {
    char *start = *text;
    int64_t number = strtoll(start, text, 10);
    r->damaged |= *text == start;
    return number;
}

static uint32_t take_below(reader *r, char **text, uint32_t limit) {
    int64_t number = take_number(r, text);
    r->damaged |= number < 0 || number >= limit;
    return r->damaged ? 0 : (uint32_t)number;
}

static int64_t number_field(reader *r) {
    return take_number(r, &(char *){field(r)});
}

static uint32_t field_below(reader *r, uint32_t limit) {
    return take_below(r, &(char *){field(r)}, limit);
}

static bool has_more(const reader *r, const char *text) {
    return !r->damaged && text[strspn(text, " ")];
}

static sp_go_head read_head(reader *r) {
    sp_go_head head = {0};
    head.package = field(r);
    head.function = field(r);
    head.pass = field(r);
    head.position.file = field(r);
    head.position.line = field_below(r, UINT32_MAX);
    head.arch = field(r);
    head.pointer_size = field_below(r, 9);
    head.big_endian = field_below(r, 2);
    head.entry = field_below(r, MOST_IDS);
    r->damaged |= head.pointer_size != 4 && head.pointer_size != 8;
    return head;
}

static void read_var(reader *r) {
    sp_go_var *var = SP_NEW(r->arena, sp_go_var);
    var->index = r->pair->vars.count;
    var->name = field(r);
    var->size = number_field(r);
    var->traits = field(r);
    r->damaged |= var->size < 0;
    for (char *offsets = field(r); has_more(r, offsets);)
        SP_PUSH(r->arena, var->pointers, take_number(r, &offsets));
    SP_PUSH(r->arena, r->pair->vars, var);
}

static sp_position read_position(reader *r) {
    uint32_t file = field_below(r, r->files.count), line = field_below(r, UINT32_MAX);
    return r->damaged ? (sp_position){0} : (sp_position){r->files.at[file], line};
}

static void read_block(reader *r) {
    sp_go_block *block = SP_NEW(r->arena, sp_go_block);
    block->id = field_below(r, MOST_IDS);
    block->kind = field(r);
    block->aux_int = number_field(r);
    block->aux = field(r);
    block->position = read_position(r);
    SP_PUSH(r->arena, r->lists, (pending){block, NULL, field(r)});
    SP_PUSH(r->arena, r->side->blocks, block);
    if (block->id >= r->side->block_limit)
        r->side->block_limit = block->id + 1;
}

static sp_go_shape read_shape(reader *r, char **text, const char *kinds) {
    sp_go_shape shape = {.kind = **text};
    r->damaged |= !shape.kind || !strchr(kinds, shape.kind);
    *text += !r->damaged;
    shape.size = take_number(r, text);
    r->damaged |= shape.size < 0;
    if (**text && strchr("MNPS", **text))
        shape.mark = *(*text)++;
    while (shape.kind == 'a' && !r->damaged && **text == '@') {
        ++*text;
        int64_t offset = take_number(r, text);
        sp_go_shape leaf = read_shape(r, text, "ip");
        leaf.offset = offset;
        r->damaged |= offset < 0 || offset >= shape.size;
        SP_PUSH(r->arena, shape.leaves, leaf);
    }
    r->damaged |= shape.kind == 'a' && (!shape.leaves.count || **text != ';');
    *text += shape.kind == 'a' && !r->damaged;
    return shape;
}

static void read_shapes(reader *r, sp_go_value *value) {
    char *text = field(r);
    value->is_tuple = *text == '(';
    for (text += value->is_tuple; *text && !r->damaged;) {
        sp_go_shape shape = read_shape(r, &text, "mvipa");
        SP_PUSH(r->arena, value->shapes, shape);
    }
    r->damaged |= !value->is_tuple && value->shapes.count != 1;
}

static void read_value(reader *r) {
    sp_go_value *value = SP_NEW(r->arena, sp_go_value);
    value->block = r->side->blocks.at[r->side->blocks.count - 1];
    value->id = field_below(r, MOST_IDS);
    value->op = field(r);
    value->aux_int = number_field(r);
    char *aux = field(r);
    value->aux = aux;
    if (*aux++ == 'n') {
        uint32_t index = take_below(r, &aux, r->pair->vars.count);
        value->var_offset = take_number(r, &aux);
        value->var = r->damaged ? NULL : r->pair->vars.at[index];
    }
    value->position = read_position(r);
    SP_PUSH(r->arena, r->lists, (pending){value->block, value, field(r)});
    read_shapes(r, value);
    value->traits = field(r);
    SP_PUSH(r->arena, value->block->values, value);
    if (value->id >= r->side->value_limit)
        r->side->value_limit = value->id + 1;
}

static sp_go_value *take_value(reader *r, char **ids) {
    return sp_go_value_at(r->side, take_below(r, ids, MOST_IDS));
}

static void link_block(reader *r, sp_go_block *block, char *ids, sp_go_block **blocks) {
    uint32_t controls = take_below(r, &ids, 3), succs = take_below(r, &ids, MOST_IDS);
    for (uint32_t i = 0; i < controls; i++)
        SP_PUSH(r->arena, block->controls, take_value(r, &ids));
    for (uint32_t i = 0; i < succs && !r->damaged; i++) {
        sp_go_block *to = blocks[take_below(r, &ids, r->side->block_limit)];
        SP_PUSH(r->arena, block->succs, (sp_go_edge){to, take_below(r, &ids, MOST_IDS)});
        r->damaged |= !to;
    }
}

static void finish_side(reader *r) {
    sp_go_side *side = r->side;
    sp_go_block **blocks = SP_NEW_ARRAY(r->arena, sp_go_block *, side->block_limit + 1);
    side->by_id = SP_NEW_ARRAY(r->arena, sp_go_value *, side->value_limit);
    for (uint32_t i = 0; i < r->lists.count; i++) {
        pending list = r->lists.at[i];
        if (list.value)
            side->by_id[list.value->id] = list.value;
        else
            blocks[list.block->id] = list.block;
    }
    for (uint32_t i = 0; i < r->lists.count; i++) {
        pending list = r->lists.at[i];
        if (!list.value)
            link_block(r, list.block, list.ids, blocks);
        while (list.value && has_more(r, list.ids))
            SP_PUSH(r->arena, list.value->args, take_value(r, &list.ids));
    }
    side->entry = r->pair->head.entry < side->block_limit ? blocks[r->pair->head.entry] : NULL;
    r->damaged |= !side->entry;
    r->lists.count = 0;
}

// Returns true at the pair's end.
static bool read_line(reader *r) {
    const char *word = field(r);
    sp_go_side *sides = r->pair->sides;
    if (!strcmp(word, "v") && r->side && r->side->blocks.count) {
        read_value(r);
    } else if (!strcmp(word, "b") && r->side) {
        read_block(r);
    } else if (!strcmp(word, "file")) {
        const char *file = field(r);
        SP_PUSH(r->arena, r->files, strcmp(file, r->own_file) ? file : r->pair->head.position.file);
    } else if (!strcmp(word, "var")) {
        read_var(r);
    } else if (!strcmp(word, "word")) {
        sp_go_word held = {.symbol = field(r)};
        held.offset = number_field(r);
        held.target = field(r);
        SP_PUSH(r->arena, r->pair->words, held);
    } else if (!strcmp(word, "before") && !r->side) {
        r->side = &sides[SP_GO_BEFORE];
    } else if (!strcmp(word, "after") && r->side == &sides[SP_GO_BEFORE]) {
        finish_side(r);
        r->side = &sides[SP_GO_AFTER];
    } else if (!strcmp(word, "end") && r->side == &sides[SP_GO_AFTER]) {
        finish_side(r);
        return true;
    } else {
        r->damaged = true;
    }
    return false;
}

static sp_go_pair *parse_pair(sp_arena *arena, const sp_go_entry *entry, char *text,
                              sp_error *error) {
    reader r = {arena, strsep(&text, "\n"), .pair = SP_NEW(arena, sp_go_pair)};
    r.damaged = strcmp(field(&r), "pair") != 0;
    r.pair->head = read_head(&r);
    r.own_file = r.pair->head.position.file;
    if (entry->shown_as)
        r.pair->head.position.file = entry->shown_as;
    uint32_t line = 1;
    for (bool ended = false; !ended && !r.damaged; line++) {
        r.rest = strsep(&text, "\n");
        ended = read_line(&r);
    }
    if (r.damaged)
        sp_fail(error, entry->path, 0, "line %u of the pair for %s is damaged", line,
                r.pair->head.function);
    return r.damaged ? NULL : r.pair;
}

char *sp_go_pair_text(sp_arena *arena, const sp_go_entry *entry) {
    char *text = sp_alloc(arena, entry->size + 1, 1);
    FILE *in = fopen(entry->path, "re");
    bool whole = in && !fseeko(in, (off_t)entry->start, SEEK_SET) &&
                 fread(text, 1, entry->size, in) == entry->size;
    if (in)
        fclose(in);
    return whole ? text : NULL;
}

sp_go_pair *sp_go_read_pair(sp_arena *arena, const sp_go_entry *entry, sp_error *error) {
    char *text = sp_go_pair_text(arena, entry);
    if (!text)
        sp_fail(error, entry->path, 0, "cannot read the pair for %s", entry->head.function);
    return text ? parse_pair(arena, entry, text, error) : NULL;
}

static bool index_lines(sp_arena *arena, FILE *in, const char *path, sp_go_index *index) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, in);
    reader r = {arena, .damaged = length < 0 || strcmp(line, "storeproof-go\t1\n") != 0};
    sp_go_entry entry = {.path = path};
    bool done = false;
    for (uint64_t at = (uint64_t)length; !r.damaged && (length = getline(&line, &capacity, in)) > 0;
         at += (uint64_t)length) {
        done = !strcmp(line, "done\n");
        if (!strncmp(line, "pair\t", 5)) {
            r.damaged = entry.start;
            r.rest = sp_strndup(arena, line + 5, (size_t)length - 5);
            entry = (sp_go_entry){read_head(&r), path, .start = at};
        } else if (!strcmp(line, "end\n")) {
            r.damaged = !entry.start;
            entry.size = at + (uint64_t)length - entry.start;
            SP_PUSH(arena, *index, entry);
            entry.start = 0;
        }
    }
    free(line);
    return done && !r.damaged && !entry.start;
}

bool sp_go_index_file(sp_arena *arena, const char *path, sp_go_index *index, sp_error *error) {
    FILE *in = fopen(path, "re");
    if (!in)
        return sp_fail(error, path, 0, "cannot be read: %s", strerror(errno));
    uint32_t count = index->count;
    bool whole = index_lines(arena, in, sp_strdup(arena, path), index);
    fclose(in);
    if (!whole)
        index->count = count;
    return whole || sp_fail(error, path, 0, "is damaged, or from another version of the exporter");
}

const char *sp_go_value_text(sp_arena *arena, const sp_go_value *value) {
    const char *text = sp_format(arena, "v%u = %s", value->id, value->op);
    if (sp_go_is(value, "Load") && !value->is_tuple && value->shapes.at[0].kind == 'i')
        text = sp_format(arena, "%s <%" PRId64 " bytes>", text, value->shapes.at[0].size);
    if (value->aux_int || !strncmp(value->op, "Const", 5))
        text = sp_format(arena, "%s [%" PRId64 "]", text, value->aux_int);
    if (*value->aux)
        text = sp_format(arena, "%s {%s%s}", text, value->var ? value->var->name : value->aux + 1,
                         *value->aux == 't' ? " bytes" : "");
    for (uint32_t i = 0; i < value->args.count; i++)
        text = value->args.at[i] ? sp_format(arena, "%s v%u", text, value->args.at[i]->id)
                                 : sp_format(arena, "%s invalid", text);
    return text;
}

bool sp_go_same_value(const sp_go_value *a, const sp_go_value *b) {
    if (!a || !b || !sp_go_is(a, b->op) || a->aux_int != b->aux_int ||
        strcmp(a->aux, b->aux) != 0 || a->args.count != b->args.count ||
        a->shapes.count != b->shapes.count)
        return false;
    for (uint32_t i = 0; i < a->shapes.count; i++)
        if (a->shapes.at[i].kind != b->shapes.at[i].kind ||
            a->shapes.at[i].size != b->shapes.at[i].size)
            return false;
    for (uint32_t i = 0; i < a->args.count; i++)
        if (!a->args.at[i] || !b->args.at[i] || a->args.at[i]->id != b->args.at[i]->id)
            return false;
    return true;
}
