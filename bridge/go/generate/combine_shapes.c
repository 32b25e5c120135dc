// What memcombine matches: runs of adjacent stores, of constants, of loads or of shifts of one
// value; and trees of `|` over shifted loads. Each part may be a little off.
#include "bridge/go/generate/writer.h"

enum { MOST_LANES = 8 };

typedef struct lane {
    uint32_t offset, width; // in bytes
    int shift;
} lane;

typedef struct run {
    lane lanes[MOST_LANES];
    uint32_t count, width, size; // `width` is 0 where the lanes differ in it
    uint32_t order[MOST_LANES];
} run;

static void choose_order(writer *w, run *made) {
    uint32_t way = below(w, 4);
    for (uint32_t i = 0; i < made->count; i++)
        made->order[i] = way == 1 ? made->count - 1 - i : i;
    for (uint32_t i = made->count; way == 2 && i > 1; i--) {
        uint32_t other = below(w, i), kept = made->order[i - 1];
        made->order[i - 1] = made->order[other];
        made->order[other] = kept;
    }
}

static void choose_shifts(writer *w, run *made) {
    bool big = chance(w, 40);
    int start = chance(w, 55) ? 0 : chance(w, 40) ? 8 * (int)below(w, 5) : (int)below(w, 9) - 2;
    // A step that ignores the lanes' width is wrong in a way that has been matched before.
    bool by_bytes = chance(w, 8);
    for (uint32_t i = 0; i < made->count; i++) {
        lane *at = &made->lanes[i];
        uint32_t bytes = big ? made->size - at->offset - at->width : at->offset;
        at->shift = start + 8 * (int)(by_bytes ? (big ? made->count - 1 - i : i) : bytes);
    }
}

static run choose_run(writer *w, bool may_mix) {
    static const uint32_t widths[] = {1, 1, 1, 1, 2, 2, 4};
    run made = {.width = may_mix && chance(w, 20) ? 0 : widths[below(w, SP_COUNT_OF(widths))]};
    uint32_t size = chance(w, 85) ? 2U << below(w, 3) : 2 + below(w, 7);
    while (made.count < 2 || made.size < size) {
        uint32_t width = made.width ? made.width : 1U << below(w, 3);
        if (made.size + width > MOST_LANES && made.count >= 2)
            break;
        made.lanes[made.count++] = (lane){made.size, width, 0};
        made.size += width;
    }
    choose_shifts(w, &made);
    choose_order(w, &made);
    lane *odd = &made.lanes[below(w, made.count)];
    if (chance(w, 8))
        odd->shift += chance(w, 50) ? 8 : 1;
    else if (chance(w, 8))
        odd->offset = made.lanes[below(w, made.count)].offset + (chance(w, 50) ? odd->width : 0);
    return made;
}

static row row_for(writer *w, const run *lanes) {
    if (lanes->width)
        return sp_go_row(w, lanes->width, lanes->count);
    return (row){ONE_OF("p.b", "q.b", "u.b", "g.b", "buf"), "", 1, 0, 16, true};
}

static const char *place(writer *w, const run *lanes, const row *of, const lane *at) {
    return lanes->width ? sp_go_element(w, of, at->offset / at->width)
                        : sp_go_overlaid(w, of, at->offset, at->width);
}

// A count that is a variable; or a constant, perhaps one that only sccp finds, after the rules that
// fold shifts have run for the last time. `late` is the value of k, or 0 if k is not set.
static const char *shifted(writer *w, const char *value, const char *op, int shift, int late) {
    if ((shift < 0 && !late) || chance(w, 3))
        return TEXT("%s%s%s", value, op, ONE_OF("n", "n", "(n&63)", "(n&7)", "uint8(n)", "y"));
    if (late)
        return TEXT("%s%s(k%+d)", value, op, shift - late);
    return shift ? TEXT("%s%s%d", value, op, shift) : value;
}

static int late_constant(writer *w) {
    if (!chance(w, 12))
        return 0;
    int value = 8 * (1 + (int)below(w, 3));
    LINE("k = %d\nfor j = 0; j < i; j++ {\nk = %d - k\n}", value, 2 * value);
    return value;
}

// Each value, read into a temporary if `early`, so that other statements can come before its use.
static void read_lanes(writer *w, const run *lanes, bool early, const char *values[MOST_LANES]) {
    static const char stems[] = {[1] = 'b', [2] = 'h', [4] = 'l'};
    row from = row_for(w, lanes);
    run turns = *lanes;
    choose_order(w, &turns);
    for (uint32_t turn = 0; turn < lanes->count; turn++) {
        uint32_t i = turns.order[turn];
        const lane *at = &lanes->lanes[i];
        if (chance(w, 2))
            from = row_for(w, lanes);
        values[i] = place(w, lanes, &from, at);
        if (!early)
            continue;
        LINE("%c%u = %s", stems[at->width], i, values[i]);
        values[i] = TEXT("%c%u", stems[at->width], i);
        sp_go_noise(w);
    }
    // In a block of their own, the stores are not parted by the loads' checks.
    if (early && chance(w, 50))
        sp_go_line(w, ONE_OF("if c {\nsum++\n}", "tick()", "_ = t[i]"));
}

static void shift_lanes(writer *w, const run *lanes, const char *values[MOST_LANES]) {
    const char *source = ONE_OF("x", "x", "x", "uint32(x)", "uint32(x)", "uint16(x)", "int64(x)",
                                "int32(x)", "(x>>3)", "(x>>n)", "(x+y)", "uint64(int16(x))");
    int late = late_constant(w);
    for (uint32_t i = 0; i < lanes->count; i++) {
        const lane *at = &lanes->lanes[i];
        const char *part = shifted(w, chance(w, 2) ? "y" : source, ">>", at->shift, late);
        values[i] = TEXT("uint%u(%s)", 8 * at->width, part);
    }
}

void sp_go_store_run(writer *w) {
    run lanes = choose_run(w, true);
    const char *values[MOST_LANES];
    uint32_t source = below(w, 10);
    if (source < 5)
        shift_lanes(w, &lanes, values);
    else if (source < 8)
        read_lanes(w, &lanes, chance(w, 75), values);
    else
        for (uint32_t i = 0; i < lanes.count; i++)
            values[i] = sp_go_any_constant(w, lanes.lanes[i].width);
    row to = row_for(w, &lanes);
    for (uint32_t turn = 0; turn < lanes.count; turn++) {
        uint32_t i = lanes.order[turn];
        if (chance(w, 2))
            to = row_for(w, &lanes);
        LINE("%s = %s", place(w, &lanes, &to, &lanes.lanes[i]), values[i]);
        if (chance(w, 30))
            sp_go_noise(w);
    }
}

static const char *join(writer *w, const char **terms, uint32_t count) {
    if (count == 1)
        return terms[0];
    uint32_t left = chance(w, 70) ? count - 1 : 1 + below(w, count - 1);
    const char *first = join(w, terms, left), *second = join(w, terms + left, count - left);
    const char *op = chance(w, 97) ? "|" : ONE_OF("+", "^");
    return count - left > 1 ? TEXT("%s %s (%s)", first, op, second)
                            : TEXT("%s %s %s", first, op, second);
}

void sp_go_load_tree(writer *w) {
    run lanes = choose_run(w, chance(w, 20));
    const char *values[MOST_LANES], *terms[MOST_LANES + 1];
    uint32_t bits = chance(w, 50)                     ? 64
                    : lanes.size > 4                  ? 64
                    : lanes.size > 2 || chance(w, 40) ? 32
                                                      : 16;
    int late = late_constant(w);
    read_lanes(w, &lanes, chance(w, 40), values);
    for (uint32_t turn = 0; turn < lanes.count; turn++) {
        const lane *at = &lanes.lanes[lanes.order[turn]];
        const char *value = values[lanes.order[turn]];
        if (chance(w, 3))
            value = TEXT("int%u(%s)", 8 * at->width, value);
        terms[turn] = shifted(w, TEXT("uint%u(%s)", bits, value), "<<", at->shift, late);
    }
    uint32_t count = lanes.count;
    if (chance(w, 15))
        terms[count++] = TEXT("uint%u(y)", bits);
    LINE("r ^= uint64(%s)", join(w, terms, count));
    if (chance(w, 10))
        LINE("sum += uint64(%s)", values[0]);
}

// The same in the forms that people write: fields, booleans, floats, and encoding/binary.
void sp_go_field_run(writer *w) {
    const char *to = ONE_OF("p", "q", "u", "g"), *from = ONE_OF("p", "q", "w", "g");
    const char *order = ONE_OF("Little", "Big"), *other = ONE_OF("Little", "Big");
    uint32_t bits = 16U << below(w, 3);
    switch (below(w, 7)) {
    case 0:
        LINE("%s.m = Mix{%s}", to,
             ONE_OF("1, 0xfe, 0x8003, 4",
                    "uint8(x), uint8(x >> 8), uint16(x >> 16), uint32(x >> 32)",
                    "uint8(x >> 56), uint8(x >> 48), uint16(x >> 32), uint32(x)",
                    "m.a, m.b, m.c, m.d", "q.m.b, q.m.a, q.m.c, q.m.d"));
        break;
    case 1:
        LINE("%s.m = %s.m", to, from);
        break;
    case 2:
        for (uint32_t i = 0; i < bits / 8; i++)
            LINE("%s.ok[%u] = %s", to, i, chance(w, 4) ? "c" : ONE_OF("true", "false"));
        break;
    case 3:
        LINE("%s.f[0], %s.f[1] = %s", to, to,
             ONE_OF("q.f[0], q.f[1]", "1.5, -2", "q.f[1], q.f[0]"));
        break;
    case 4:
        LINE("binary.%sEndian.PutUint%u(%s, uint%u(x))", order, bits,
             ONE_OF("s", "s[i:]", "p.b[3:]", "buf[:]"), bits);
        break;
    case 5:
        LINE("binary.%sEndian.PutUint%u(%s.b[1:], binary.%sEndian.Uint%u(%s))", order, bits, to,
             other, bits, ONE_OF("s", "t[i:]", "p.b[:]"));
        break;
    default:
        to = ONE_OF("s[:0]", "buf[:2]");
        LINE("part = append(%s, %s)", to, ONE_OF("1, 2, 3, 4", "uint8(x>>8), uint8(x)"));
        sp_go_line(w, "r += uint64(len(part))");
    }
}
