#include "core/text/print_parts.h"

#include <inttypes.h>

// Numbers nearer zero than this read better in decimal, and others in hex.
enum { DECIMAL_LIMIT = 1 << 16 };

void sp_print_string(FILE *out, const char *text) {
    fputc('"', out);
    for (; *text; text++) {
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            fprintf(out, "\\%02x", (unsigned char)*text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

void sp_print_name(FILE *out, const char *sigil, const char *name) {
    const char *end = name;
    while (sp_is_word_char(*end))
        end++;
    fputs(sigil, out);
    if (*end || end == name)
        sp_print_string(out, name);
    else
        fputs(name, out);
}

static void print_words(FILE *out, const uint64_t *words, uint32_t count) {
    while (count > 1 && !words[count - 1])
        count--;
    bool small = count == 1 && words[0] < DECIMAL_LIMIT;
    fprintf(out, small ? "%" PRIu64 : "0x%" PRIx64, words[--count]);
    while (count--)
        fprintf(out, "%016" PRIx64, words[count]);
}

static void print_u128(FILE *out, sp_u128 number) {
    print_words(out, (uint64_t[]){(uint64_t)number, (uint64_t)(number >> 64)}, 2);
}

void sp_print_constant(FILE *out, const sp_value *constant) {
    const sp_type *type = constant->type;
    sp_i128 number = sp_sign_extend(sp_const_bits(constant), type->bits);
    if (!sp_type_is_scalar(type))
        fputs("zero", out);
    else if (type->kind == SP_TYPE_PTR && !number)
        fputs("null", out);
    else if (!constant->words)
        fputc('0', out);
    else if (type->bits > 8 && type->bits <= SP_WORD_BITS && number < 0 && number >= -256)
        fprintf(out, "%d", (int)number);
    else
        print_words(out, constant->words, (type->bits + 63) / 64);
}

static void print_struct(FILE *out, const sp_type *type, uint32_t pointer_bits) {
    uint64_t end = 0;
    fputc('{', out);
    for (uint32_t i = 0; i < type->count; i++) {
        fputs(i ? ", " : "", out);
        sp_print_type_for(out, type->fields[i].type, pointer_bits);
        if (type->fields[i].offset != end)
            fprintf(out, " at=%" PRIu64, type->fields[i].offset);
        end = type->fields[i].offset + type->fields[i].type->size;
    }
    if (type->size != end)
        fprintf(out, " size=%" PRIu64, type->size);
    fputc('}', out);
}

void sp_print_type_for(FILE *out, const sp_type *type, uint32_t pointer_bits) {
    switch (type->kind) {
    case SP_TYPE_VOID:
    case SP_TYPE_MEMORY:
        fputs(type->kind == SP_TYPE_VOID ? "void" : "memory", out);
        break;
    case SP_TYPE_INT:
    case SP_TYPE_FLOAT:
        fprintf(out, "%c%u", type->kind == SP_TYPE_INT ? 'i' : 'f', type->bits);
        break;
    case SP_TYPE_PTR:
        fputs("ptr", out);
        if (pointer_bits && type->bits != pointer_bits)
            fprintf(out, "(%u, %u)", type->space, type->bits);
        else if (type->space)
            fprintf(out, "(%u)", type->space);
        break;
    case SP_TYPE_VECTOR:
    case SP_TYPE_ARRAY:
        fprintf(out, "%c%u x ", type->kind == SP_TYPE_VECTOR ? '<' : '[', type->count);
        sp_print_type_for(out, type->element, pointer_bits);
        if (type->kind == SP_TYPE_ARRAY && type->size != type->count * type->element->size)
            fprintf(out, " stride=%" PRIu64, type->size / type->count);
        fputc(type->kind == SP_TYPE_VECTOR ? '>' : ']', out);
        break;
    case SP_TYPE_STRUCT:
        print_struct(out, type, pointer_bits);
        break;
    }
}

void sp_print_type(FILE *out, const sp_type *type) {
    sp_print_type_for(out, type, 0);
}

// Words with `first` ahead of the first, and a space ahead of each other.
typedef struct word_list {
    FILE *out;
    const char *first;
    uint32_t flags_shown;
    bool begun;
} word_list;

static FILE *add_word(word_list *list, const char *word) {
    fputs(list->begun ? " " : list->first, list->out);
    fputs(word, list->out);
    list->begun = true;
    return list->out;
}

static void add_property(word_list *list, const sp_property *property, const void *field) {
    const uint32_t *small = field;
    const uint64_t *large = field;
    const char *const *text = field;
    if (property->kind == SP_PROPERTY_FLAG) {
        if (!(property->bits & ~*small) && (property->bits & ~list->flags_shown)) {
            add_word(list, property->name);
            list->flags_shown |= property->bits;
        }
    } else if (property->kind == SP_PROPERTY_CHOICE && *small == property->bits) {
        add_word(list, property->name);
    } else if (property->kind == SP_PROPERTY_U32 && *small) {
        fprintf(add_word(list, property->name), "=%u", *small);
    } else if (property->kind == SP_PROPERTY_U64 && *large) {
        fprintf(add_word(list, property->name), "=%" PRIu64, *large);
    } else if (property->kind == SP_PROPERTY_TEXT && *text) {
        fputc('=', add_word(list, property->name));
        sp_print_string(list->out, *text);
    }
}

static void add_properties(word_list *list, const sp_property *properties, const void *owner) {
    for (; properties->name; properties++)
        add_property(list, properties, (const char *)owner + properties->offset);
}

void sp_print_properties(FILE *out, const sp_property *properties, const void *owner) {
    add_properties(&(word_list){.out = out, .first = " "}, properties, owner);
}

void sp_print_attrs(FILE *out, const sp_attrs *attrs) {
    word_list list = {.out = out, .first = " ["};
    add_properties(&list, sp_attrs_properties, attrs);
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        if (!i)
            add_word(&list, "range=(");
        print_u128(out, attrs->ranges[i].low);
        fputc(':', out);
        print_u128(out, attrs->ranges[i].high);
        fputs(i + 1 < attrs->range_count ? ", " : ")", out);
    }
    for (uint32_t i = 0; i < attrs->initializes_count; i++) {
        if (!i)
            add_word(&list, "initializes=(");
        fprintf(out, "%" PRId64 ":%" PRId64 "%s", attrs->initializes[i].start,
                attrs->initializes[i].end, i + 1 < attrs->initializes_count ? ", " : ")");
    }
    if (list.begun)
        fputc(']', out);
}

static void print_bytes(FILE *out, const char *key, const uint8_t *bytes, uint64_t size) {
    if (!bytes)
        return;
    fprintf(out, " %s=\"", key);
    for (uint64_t i = 0; i < size; i++)
        fprintf(out, "%02x", bytes[i]);
    fputc('"', out);
}

void sp_print_global(FILE *out, const sp_global *global) {
    sp_print_name(out, "global @", global->name);
    sp_print_properties(out, sp_global_properties, global);
    const sp_contents *contents = global->contents ? global->contents : global->initial;
    if (!contents)
        return;
    if (!contents->data)
        fputs(" zero", out);
    print_bytes(out, "data", contents->data, global->size);
    print_bytes(out, "undef", contents->undef, global->size);
    print_bytes(out, "poison", contents->poison, global->size);
    for (uint32_t i = 0; i < contents->relocation_count; i++) {
        const sp_relocation *relocation = &contents->relocations[i];
        fprintf(out, "%s%" PRIu64 ": ", i ? ", " : " pointers=(", relocation->offset);
        sp_print_name(out, "@", relocation->target->name);
        if (relocation->addend)
            fprintf(out, " %" PRId64, relocation->addend);
    }
    if (contents->relocation_count)
        fputc(')', out);
}
