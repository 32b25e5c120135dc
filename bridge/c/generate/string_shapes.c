// What the strlen pass follows: the lengths of strings, through the calls and stores that change
// them. The last byte of a string is always 0, and each line alone stays within the others.
#include "bridge/c/generate/writer.h"

// The end of a string, from some byte on.
typedef struct tail {
    place in;
    const char *start;
    uint32_t least, most; // of the bytes before it
    uint32_t room;        // for letters, at the least
} tail;

static bool is_string(const sp_c_spot *spot) {
    return sp_c_is_string(spot->type);
}

// It has at most `longest` letters.
static tail tail_of(writer *w, place in, uint32_t longest) {
    static const counter steps[] = {{"i", SP_C_MOST_I}, {"d", 1}};
    uint32_t count = sp_c_usable_count(in.spot->type);
    uint32_t least = chance(w, 55) ? 0 : sp_cg_length(w, count - 1);
    least = count - least > longest ? count - longest : least;
    const char *address = sp_cg_address(w, in);
    tail made = {in, least ? TEXT("%s + %u", address, least) : address, least, least,
                 count - least};
    counter step = steps[below(w, SP_COUNT_OF(steps))];
    if (step.most < made.room && chance(w, 25))
        made = (tail){in, TEXT("%s + %s", made.start, step.name), least, least + step.most,
                      made.room - step.most};
    return made;
}

static place any_string(writer *w, place usual) {
    return chance(w, 50) ? usual : sp_cg_pick(w, (wish){.fits = is_string});
}

static const char *any_literal(writer *w, uint32_t most) {
    return sp_cg_letters(w, sp_cg_length(w, most));
}

// A string that fits in `to`, and does not overlap it.
static const char *source_for(writer *w, tail to) {
    place from = sp_cg_pick(w, (wish){is_string, .apart_from = to.in});
    if (from.spot && chance(w, 60))
        return tail_of(w, from, to.room).start;
    const char *literal = any_literal(w, to.room);
    return chance(w, 15) ? TEXT("(d ? %s : %s)", literal, any_literal(w, to.room)) : literal;
}

static const char *letter_in(writer *w, place string) {
    uint32_t count = sp_c_usable_count(string.spot->type),
             usual = chance(w, 40) ? 0 : sp_cg_length(w, count - 1);
    return sp_cg_element(
        w, string, chance(w, w->variation) ? sp_cg_index(w, count, usual) : TEXT("%u", usual));
}

static void store_letter(writer *w, place string) {
    const char *to = letter_in(w, string);
    LINE("%s = %s;", to,
         chance(w, 55)   ? ONE_OF("0", "0", "'a'", "'b'", "x | 1")
         : chance(w, 50) ? sp_cg_word(w)
                         : letter_in(w, any_string(w, string)));
}

static bool never_overlap(tail one, tail other, uint32_t size) {
    bool is_same = one.in.root == other.in.root && one.in.spot == other.in.spot;
    return sp_cg_are_apart(one.in, other.in) ||
           (is_same && (one.most + size <= other.least || other.most + size <= one.least));
}

static void move_letters(writer *w, tail to) {
    tail from = tail_of(w, any_string(w, to.in), UINT32_MAX);
    uint32_t size = sp_cg_length(w, from.room < to.room ? from.room : to.room);
    size += !size;
    uint32_t form = below(w, 4);
    if (form == 0)
        LINE("__builtin_memset(%s, %s, %u);", to.start, ONE_OF("0", "'a'", "x"), size);
    else if (form == 1)
        LINE("__builtin_memcpy(%s, %s, %u);", to.start, sp_cg_letters(w, size - below(w, 2) % size),
             size);
    else
        LINE("__builtin_mem%s(%s, %s, %u);", never_overlap(to, from, size) ? "cpy" : "move",
             to.start, from.start, size);
}

static void copy_string(writer *w, tail to) {
    const char *from = source_for(w, to);
    switch (below(w, 11)) {
    case 0:
        LINE("if (__builtin_strlen(%s) + __builtin_strlen(%s) <= %u) __builtin_strcat(%s, %s);",
             to.start, from, to.room, to.start, from);
        break;
    case 1: {
        uint32_t length = sp_cg_length(w, to.room);
        const char *first = sp_cg_letters(w, length);
        LINE("__builtin_strcpy(%s, %s);\t__builtin_strncat(%s, %s, %u);", to.start, first, to.start,
             from, to.room - length);
        break;
    }
    case 2:
        LINE("__builtin_memcpy(%s, %s, __builtin_strlen(%s)%s);", to.start, from, from,
             ONE_OF(" + 1", " + 1", ""));
        break;
    case 3:
        LINE("__builtin_strncpy(%s, %s, %u);", to.start, from, 1 + below(w, to.room));
        break;
    case 4:
        sp_cg_use(w, TEXT("(__builtin_stpcpy(%s, %s) - (%s))", to.start, from, to.start));
        break;
    case 5:
        sp_cg_use(w, TEXT("__builtin_snprintf(%s, %u, \"%%s\", %s)", to.start,
                          below(w, to.room + 2), from));
        break;
    case 6: {
        const char *length = sp_cg_hold(w, "u64", TEXT("__builtin_strlen(%s)", to.start));
        uint32_t more = sp_cg_length(w, to.room);
        const char *letters = sp_cg_letters(w, more);
        LINE("if (%s <= %u) __builtin_memcpy(%s + %s, %s, %u);", length, to.room - more, to.start,
             length, letters, more + below(w, 2));
        break;
    }
    default:
        LINE("__builtin_strcpy(%s, %s);", to.start, from);
    }
}

static void measure(writer *w, place string) {
    tail one = tail_of(w, string, UINT32_MAX);
    const char *other = chance(w, 50) ? any_literal(w, one.room + 1)
                                      : tail_of(w, sp_cg_twin(w, string, false), UINT32_MAX).start;
    const char *sign = ONE_OF("==", "==", "<");
    switch (below(w, 12)) {
    case 0:
        sp_cg_use(w, TEXT("(__builtin_strcmp(%s, %s) %s 0)", one.start, other, sign));
        break;
    case 1:
        sp_cg_use(w, TEXT("(__builtin_strncmp(%s, %s, %u) %s 0)", one.start, other,
                          below(w, one.room + 3), sign));
        break;
    case 2:
        sp_cg_use(w, TEXT("(__builtin_strchr(%s, 0) - (%s))", one.start, one.start));
        break;
    case 3:
        sp_cg_use(w, TEXT("(__builtin_strlen(%s) %s %u)", one.start, sign, below(w, one.room + 2)));
        break;
    case 4:
    case 5:
        sp_cg_hold(w, "char", letter_in(w, string));
        break;
    default:
        sp_cg_use(w, TEXT("__builtin_strlen(%s)", one.start));
    }
}

static void string_step(writer *w, place string) {
    uint32_t form = below(w, 10);
    if (form < 3)
        store_letter(w, string);
    else if (form < 5)
        move_letters(w, tail_of(w, string, UINT32_MAX));
    else if (form < 7)
        copy_string(w, tail_of(w, string, UINT32_MAX));
    else
        measure(w, string);
}

void sp_cg_strings(writer *w) {
    scope outer = w->scope;
    const wish written = {is_string, .is_written = true};
    if (!sp_cg_pick(w, written).spot || chance(w, 40))
        sp_cg_local(w, sp_c_array_of(w->arena, sp_c_basic_type("char"), 4 + below(w, 21)));
    place usual = sp_cg_pick(w, written);
    if (chance(w, 50)) { // so that its length is known
        const char *address = sp_cg_address(w, usual);
        LINE("__builtin_strcpy(%s, %s);", address,
             any_literal(w, sp_c_usable_count(usual.spot->type)));
    }
    for (uint32_t left = 1 + below(w, 5); left; left--) {
        bool is_guarded = chance(w, 10);
        scope around = is_guarded ? sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w))) : w->scope;
        string_step(w, chance(w, 60) ? usual : sp_cg_pick(w, written));
        if (is_guarded)
            sp_cg_close(w, around, "}");
        sp_cg_noise(w);
    }
    measure(w, usual);
    if (chance(w, 40))
        measure(w, any_string(w, usual));
    sp_cg_close(w, outer, NULL);
}
