// Calls of the C library's functions on strings and blocks, which passes know by name.
#include "fuzz/generate/builder.h"

typedef struct routine {
    const char *name;
    // The result, and then each operand. d: the bytes that are written    s: a string
    // b: a block    n: a length    z: the size of d's object    c: a character    i: an int
    const char *form;
} routine;

static const routine writers[] = {
    {"strcpy", "dds"},   {"stpcpy", "dds"},         {"strncpy", "ddsn"},       {"stpncpy", "ddsn"},
    {"strcat", "dds"},   {"strncat", "ddsn"},       {"mempcpy", "ddbn"},       {"memset", "ddcn"},
    {"memmove", "ddbn"}, {"__memset_chk", "ddcnz"}, {"__memcpy_chk", "ddbnz"}, {"bzero", "-dn"},
};
static const routine readers[] = {
    {"strlen", "ns"},    {"strnlen", "nsn"}, {"strcmp", "iss"},
    {"strncmp", "issn"}, {"strchr", "ssc"},  {"memchr", "bbcn"},
};
static const routine comparisons[] = {{"memcmp", "ibbn"}, {"bcmp", "ibbn"}};

enum { LONGEST = 15, MOST_OPERANDS = 5 };

// Constant, or in memory with a zero at its end.
static sp_span string_of(sp_gen *g, uint32_t size) {
    if (sp_gen_chance(g, 60))
        return sp_whole(sp_gen_string_region(g, size));
    sp_span span = sp_gen_span(g, size, SP_TO_WRITE);
    if (!sp_span_is_written(span) || sp_gen_chance(g, 25))
        sp_gen_write(g, span);
    sp_gen_store(g, sp_part(span, size - 1, 1), sp_gen_number(g, sp_gen_int(g, 8), 0));
    return span;
}

static sp_value *operand(sp_gen *g, char kind, sp_span to, uint32_t size) {
    switch (kind) {
    case 'd':
        return sp_gen_address(g, to);
    case 's':
        return sp_gen_address(g, string_of(g, 1 + sp_gen_below(g, size)));
    case 'b':
        return sp_gen_address(g, sp_gen_chance(g, 30) ? string_of(g, size)
                                                      : sp_gen_span(g, size, SP_TO_READ));
    case 'n':
        return SP_MAY(g, LENGTHS, 40) ? sp_gen_bounded(g, size)
                                      : sp_gen_number(g, g->offset, size - sp_gen_chance(g, 15));
    case 'z':
        return sp_gen_number(g, g->offset, sp_gen_chance(g, 50) ? to.size : ~(sp_u128)0);
    default:
        return sp_gen_chance(g, 50)
                   ? sp_gen_input(g, sp_gen_int(g, 32))
                   : sp_gen_number(g, sp_gen_int(g, 32), SP_PICK(g, 0, 'a', 'b', 0x100, 0xFF));
    }
}

// Only the sign of a comparison means anything, and of `bcmp` only whether it is zero.
static void observe_result(sp_gen *g, const routine *r, sp_value *call) {
    if (*r->form == 'i') {
        sp_predicate predicate = *r->name == 'b' || sp_gen_chance(g, 50)
                                     ? SP_PICK(g, SP_EQ, SP_NE)
                                     : SP_PICK(g, SP_SLT, SP_SGT, SP_SGE, SP_SLE);
        call = sp_gen_compare(g, predicate, call, sp_gen_number(g, call->type, 0));
    } else if (*r->form != 'n') {
        bool against_start = *r->form == 'd' || sp_gen_chance(g, 30);
        sp_value *other = against_start ? call->args[1] : sp_gen_constant(g, g->pointer);
        call = sp_gen_compare(g, SP_EQ, call, other);
    }
    sp_gen_observe(g, call, true);
}

static void call_routine(sp_gen *g, const routine *r, sp_span to, uint32_t size) {
    sp_value *args[MOST_OPERANDS] = {0};
    uint32_t count = 1;
    for (; r->form[count]; count++)
        args[count] = operand(g, r->form[count], to, size);
    const sp_type *result = *r->form == '-'   ? &sp_void_type
                            : *r->form == 'i' ? sp_gen_int(g, 32)
                            : *r->form == 'n' ? g->offset
                                              : g->pointer;
    sp_value *call = sp_gen_library_call(g, r->name, to.region != NULL, result, count, args);
    if (result != &sp_void_type && (!to.region || sp_gen_chance(g, 25)))
        observe_result(g, r, call);
}

// Its bytes may have been written before, and may be read or written after.
void sp_shape_string_write(sp_gen *g) {
    uint32_t size = 1 + sp_gen_below(g, LONGEST);
    const routine *r = &writers[sp_gen_below(g, SP_COUNT_OF(writers))];
    sp_span to = sp_gen_span(g, 2 * size, SP_TO_WRITE);
    if (SP_MAY(g, FILLS, 50))
        sp_gen_fill(g, to, sp_gen_number(g, sp_gen_int(g, 8), 0), NULL);
    else
        sp_gen_store(g, sp_part(to, sp_gen_below(g, size), 1),
                     sp_gen_number(g, sp_gen_int(g, 8), 0));
    call_routine(g, r, to, size);
    sp_gen_small_statement(g, sp_part(to, 0, size));
}

void sp_shape_string_read(sp_gen *g) {
    const routine *r = &readers[sp_gen_below(g, SP_COUNT_OF(readers))];
    call_routine(g, r, (sp_span){0}, 1 + sp_gen_below(g, LONGEST));
}

void sp_shape_compared_blocks(sp_gen *g) {
    const routine *r = &comparisons[sp_gen_chance(g, 25)];
    call_routine(g, r, (sp_span){0},
                 sp_gen_chance(g, 50) ? sp_gen_access_size(g) : sp_gen_block_size(g));
}
