// Reads the parts that lines are made of: numbers, types, properties, attributes and tags.
#include <inttypes.h>
#include <string.h>

#include "core/text/reader.h"

// Sizes within a type stay far enough from 2^64 that no sum or product of them wraps.
#define MAX_TYPE_SIZE ((uint64_t)1 << 40)

static uint32_t digit_value(char c) {
    if (c >= '0' && c <= '9')
        return (uint32_t)(c - '0');
    c |= 'a' ^ 'A';
    return c >= 'a' && c <= 'f' ? (uint32_t)(c - 'a' + 10) : UINT32_MAX;
}

// Returns what does not fit.
static uint64_t multiply_add(uint64_t *words, uint32_t count, uint32_t factor, uint64_t carry) {
    for (uint32_t i = 0; i < count; i++) {
        sp_u128 sum = (sp_u128)words[i] * factor + carry;
        words[i] = (uint64_t)sum;
        carry = (uint64_t)(sum >> 64);
    }
    return carry;
}

static void negate(uint64_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        words[i] = ~words[i];
    multiply_add(words, count, 1, 1);
}

// Reads a decimal or hex number into zeroed words. Returns whether it is other than zero.
static bool read_words(sp_reader *reader, uint64_t *words, uint32_t bits) {
    sp_token token = reader->token;
    size_t at = token.size && token.text[0] == '-';
    bool negative = at, overflows = false, nonzero = false;
    bool hex = token.size > at + 2 && !memcmp(token.text + at, "0x", 2);
    uint32_t base = hex ? 16 : 10, count = (bits + 63) / 64;
    bool valid = token.kind == SP_TOKEN_WORD && at < token.size;
    for (at += hex ? 2 : 0; valid && !overflows && at < token.size; at++) {
        uint32_t digit = digit_value(token.text[at]);
        valid = digit < base;
        nonzero |= digit != 0;
        overflows = nonzero && multiply_add(words, count, base, digit);
    }
    if (!valid) {
        sp_expected(reader, "a number");
        return false;
    }
    uint64_t mask = (uint64_t)sp_low_bits((bits - 1) % 64 + 1);
    overflows |= words[count - 1] > mask;
    if (negative && nonzero) {
        negate(words, count);
        words[count - 1] &= mask;
        overflows |= words[count - 1] <= mask >> 1;
    }
    if (overflows)
        sp_reject(reader, token.line, "%.*s does not fit in %u bits", SP_QUOTE(token), bits);
    sp_take(reader);
    return nonzero;
}

uint64_t sp_read_number(sp_reader *reader, uint64_t limit) {
    sp_token token = reader->token;
    uint64_t number = 0;
    if (read_words(reader, &number, 64) && (number > limit || token.text[0] == '-'))
        sp_reject(reader, token.line, "%.*s is not between 0 and the limit, %" PRIu64,
                  SP_QUOTE(token), limit);
    return reader->failed ? 0 : number;
}

int64_t sp_read_signed(sp_reader *reader) {
    uint64_t number = 0;
    read_words(reader, &number, 64);
    return (int64_t)number;
}

static sp_u128 read_u128(sp_reader *reader) {
    uint64_t words[2] = {0};
    read_words(reader, words, SP_WORD_BITS);
    return (sp_u128)words[1] << 64 | words[0];
}

const uint64_t *sp_read_bits(sp_reader *reader, uint32_t bits) {
    uint64_t *words = SP_NEW_ARRAY(&reader->module->arena, uint64_t, (bits + 63) / 64);
    return read_words(reader, words, bits) ? words : NULL;
}

bool sp_at_type(const sp_reader *reader) {
    const sp_token *token = &reader->token;
    if (token->kind != SP_TOKEN_WORD)
        return token->kind == '<' || token->kind == '[' || token->kind == '{';
    return sp_is_word(token, "ptr") ||
           (token->size > 1 && strchr("if", token->text[0]) && digit_value(token->text[1]) < 10);
}

static uint32_t read_width(sp_reader *reader) {
    uint32_t line = reader->token.line, bits = (uint32_t)sp_read_number(reader, SP_MAX_INT_BITS);
    if (!bits)
        sp_reject(reader, line, "a type needs at least one bit");
    return bits ? bits : 1;
}

static const sp_type *read_scalar(sp_reader *reader) {
    if (!sp_accept_word(reader, "ptr")) {
        sp_type_kind kind = reader->token.text[0] == 'i' ? SP_TYPE_INT : SP_TYPE_FLOAT;
        reader->token.text++;
        reader->token.size--;
        return sp_scalar_type(reader->module, kind, read_width(reader), 0);
    }
    if (!sp_accept(reader, '('))
        return sp_ptr_type(reader->module);
    uint32_t space = (uint32_t)sp_read_number(reader, UINT32_MAX);
    uint32_t line = reader->token.line, bits = reader->module->pointer_bits;
    if (sp_accept(reader, ','))
        bits = read_width(reader);
    if (bits % 8 || bits > 64)
        sp_reject(reader, line, "a pointer must be whole bytes, and at most 64 bits");
    sp_expect_mark(reader, ')');
    return sp_scalar_type(reader->module, SP_TYPE_PTR, bits, space);
}

static const sp_type *read_nested_type(sp_reader *reader, uint32_t depth);

static const sp_type *read_sequence(sp_reader *reader, uint32_t depth) {
    sp_token open = sp_take(reader);
    uint32_t count = (uint32_t)sp_read_number(reader, SP_MAX_LANES);
    if (!sp_accept_word(reader, "x"))
        sp_expected(reader, "`x`");
    const sp_type *element = read_nested_type(reader, depth + 1);
    uint64_t stride = element->size;
    if (open.kind == '[' && sp_accept_key(reader, "stride"))
        stride = sp_read_number(reader, MAX_TYPE_SIZE);
    sp_expect_mark(reader, open.kind == '<' ? '>' : ']');
    if (open.kind == '<' && (!count || !sp_type_is_scalar(element)))
        sp_reject(reader, open.line, "a vector must hold one or more scalars");
    if (stride < element->size)
        sp_reject(reader, open.line, "an array's stride is less than its element's size");
    if (reader->failed)
        return NULL;
    uint64_t key[] = {(uint64_t)open.kind, (uintptr_t)element, count, stride};
    void **slot = sp_map_slot(&reader->scratch, &reader->types, key, sizeof key);
    sp_arena *arena = &reader->module->arena;
    if (!*slot)
        *slot = (void *)(open.kind == '<' ? sp_type_vector(arena, element, count)
                                          : sp_type_array(arena, element, count, stride));
    return *slot;
}

static const sp_type *read_struct(sp_reader *reader, uint32_t depth) {
    uint32_t line = sp_take(reader).line;
    SP_VEC(sp_field) fields = {0};
    uint64_t end = 0;
    while (fields.count ? sp_accept(reader, ',') : sp_at_type(reader)) {
        sp_field field = {read_nested_type(reader, depth + 1), end};
        if (sp_accept_key(reader, "at"))
            field.offset = sp_read_number(reader, MAX_TYPE_SIZE);
        if (field.offset < end)
            sp_reject(reader, line, "a struct's fields overlap");
        if (fields.count == SP_MAX_LANES || field.offset > MAX_TYPE_SIZE)
            return NULL;
        end = field.offset + field.type->size;
        SP_PUSH(&reader->scratch, fields, field);
    }
    uint64_t size = sp_accept_key(reader, "size") ? sp_read_number(reader, MAX_TYPE_SIZE) : end;
    if (size < end)
        sp_reject(reader, line, "a struct is smaller than its fields");
    sp_expect_mark(reader, '}');
    SP_PUSH(&reader->scratch, fields, (sp_field){NULL, size});
    void **slot =
        sp_map_slot(&reader->scratch, &reader->types, fields.at, fields.count * sizeof *fields.at);
    if (!*slot)
        *slot = (void *)sp_type_struct(&reader->module->arena, fields.at, fields.count - 1, size);
    return *slot;
}

static const sp_type *read_nested_type(sp_reader *reader, uint32_t depth) {
    uint32_t line = reader->token.line;
    const sp_type *type = NULL;
    if (depth > SP_MAX_NESTING)
        sp_reject(reader, line, "types nest deeper than the limit, %d", SP_MAX_NESTING);
    else if (!sp_at_type(reader))
        sp_expected(reader, "a type");
    else if (reader->token.kind == SP_TOKEN_WORD)
        type = read_scalar(reader);
    else
        type = (reader->token.kind == '{' ? read_struct : read_sequence)(reader, depth);
    if (type && type->size <= MAX_TYPE_SIZE)
        return type;
    sp_reject(reader, line, "a type is past the limit of %d lanes and 2^40 bytes", SP_MAX_LANES);
    return sp_int_type(reader->module, 1);
}

const sp_type *sp_read_type(sp_reader *reader) {
    return read_nested_type(reader, 0);
}

static void read_field(sp_reader *reader, const sp_property *property, void *field) {
    uint32_t *small = field;
    if (property->kind != SP_PROPERTY_FLAG && property->kind != SP_PROPERTY_CHOICE)
        sp_expect_mark(reader, '=');
    switch (property->kind) {
    case SP_PROPERTY_FLAG:
        *small |= property->bits;
        break;
    case SP_PROPERTY_CHOICE:
        if (*small)
            sp_reject(reader, reader->token.line, "`%s` clashes with an earlier word",
                      property->name);
        *small = property->bits;
        break;
    case SP_PROPERTY_U32:
        *small = (uint32_t)sp_read_number(reader, UINT32_MAX);
        break;
    case SP_PROPERTY_U64:
        *(uint64_t *)field = sp_read_number(reader, UINT64_MAX);
        break;
    case SP_PROPERTY_TEXT:
        *(const char **)field = sp_keep(reader, sp_expect(reader, SP_TOKEN_STRING, "a string"));
        break;
    }
}

bool sp_read_property(sp_reader *reader, const sp_property *properties, void *owner) {
    for (const sp_property *property = properties; property->name; property++)
        if (sp_accept_word(reader, property->name)) {
            read_field(reader, property, (char *)owner + property->offset);
            return true;
        }
    return false;
}

static void read_ranges(sp_reader *reader, sp_attrs *attrs) {
    SP_VEC(sp_value_range) ranges = {0};
    while (sp_next_item(reader, ranges.count)) {
        sp_u128 low = read_u128(reader);
        sp_expect_mark(reader, ':');
        SP_PUSH(&reader->module->arena, ranges, (sp_value_range){low, read_u128(reader)});
    }
    attrs->ranges = ranges.at;
    attrs->range_count = ranges.count;
}

static void read_initializes(sp_reader *reader, sp_attrs *attrs) {
    SP_VEC(sp_byte_range) ranges = {0};
    while (sp_next_item(reader, ranges.count)) {
        int64_t start = sp_read_signed(reader);
        sp_expect_mark(reader, ':');
        SP_PUSH(&reader->module->arena, ranges, (sp_byte_range){start, sp_read_signed(reader)});
    }
    attrs->initializes = ranges.at;
    attrs->initializes_count = ranges.count;
}

bool sp_read_attrs(sp_reader *reader, sp_attrs *attrs) {
    if (!sp_accept(reader, '['))
        return false;
    while (!reader->failed && !sp_accept(reader, ']')) {
        if (sp_accept_key(reader, "range"))
            read_ranges(reader, attrs);
        else if (sp_accept_key(reader, "initializes"))
            read_initializes(reader, attrs);
        else if (!sp_read_property(reader, sp_attrs_properties, attrs))
            sp_expected(reader, "an attribute or `]`");
    }
    return true;
}

const sp_alias_type *sp_read_alias_type(sp_reader *reader) {
    static const sp_alias_type stand_in = {0};
    sp_token name = sp_expect(reader, '!', "an alias type, such as !0");
    const sp_alias_type *type = sp_map_get(&reader->alias_types, name.text, name.size);
    if (!type)
        sp_reject(reader, name.line, "!%.*s is not declared above", SP_QUOTE(name));
    return type ? type : &stand_in;
}

static const sp_scope *read_scopes(sp_reader *reader, uint32_t *count) {
    SP_VEC(sp_scope) scopes = {0};
    while (sp_next_item(reader, scopes.count)) {
        sp_scope scope = {.id = (uint32_t)sp_read_number(reader, UINT32_MAX)};
        sp_expect_mark(reader, ':');
        scope.domain = (uint32_t)sp_read_number(reader, UINT32_MAX);
        SP_PUSH(&reader->module->arena, scopes, scope);
    }
    *count = scopes.count;
    return scopes.at;
}

static void read_type_tag(sp_reader *reader, const sp_alias_type **base,
                          const sp_alias_type **access, uint64_t *offset) {
    *base = *access = sp_read_alias_type(reader);
    if (sp_accept_key(reader, "in")) {
        *base = sp_read_alias_type(reader);
        sp_expect_mark(reader, ':');
        *offset = sp_read_number(reader, UINT64_MAX);
    }
}

static void read_tagged_fields(sp_reader *reader, sp_tags *tags) {
    SP_VEC(sp_tagged_field) fields = {0};
    while (sp_next_item(reader, fields.count)) {
        sp_tagged_field field = {.start = sp_read_number(reader, MAX_TYPE_SIZE)};
        sp_expect_mark(reader, ':');
        field.size = sp_read_number(reader, MAX_TYPE_SIZE);
        read_type_tag(reader, &field.base, &field.access, &field.offset);
        SP_PUSH(&reader->module->arena, fields, field);
    }
    tags->fields = fields.at;
    tags->field_count = fields.count;
}

static bool read_own_tag(sp_reader *reader, sp_tags *tags) {
    if (sp_accept_key(reader, "scopes"))
        tags->scopes = read_scopes(reader, &tags->scope_count);
    else if (sp_accept_key(reader, "noalias"))
        tags->noalias = read_scopes(reader, &tags->noalias_count);
    else if (sp_accept_key(reader, "type"))
        read_type_tag(reader, &tags->base, &tags->access, &tags->offset);
    else if (sp_accept_key(reader, "fields"))
        read_tagged_fields(reader, tags);
    else
        return false;
    return true;
}

bool sp_read_tag(sp_reader *reader, sp_tags *tags) {
    if (!sp_accept_key(reader, "source"))
        return read_own_tag(reader, tags);
    sp_tags *source = SP_NEW(&reader->module->arena, sp_tags);
    sp_expect_mark(reader, '(');
    while (!reader->failed && read_own_tag(reader, source)) {
    }
    sp_expect_mark(reader, ')');
    tags->source = source;
    return true;
}

bool sp_read_position(sp_reader *reader, sp_position *position) {
    if (!sp_accept_key(reader, "at"))
        return false;
    position->file = sp_keep(reader, sp_expect(reader, SP_TOKEN_STRING, "a file name in quotes"));
    sp_expect_mark(reader, ':');
    position->line = (uint32_t)sp_read_number(reader, UINT32_MAX);
    return true;
}
