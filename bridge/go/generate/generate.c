// A function is a few shapes, each of which a pass matches or just fails to. They are kept small,
// so that one fault seldom hides another.
#include "bridge/go/generate/generate.h"

#include <inttypes.h>

#include "bridge/go/generate/writer.h"

static const struct {
    void (*write)(writer *w);
    uint32_t weight;
} shapes[] = {
    {sp_go_store_run, 28},    {sp_go_load_tree, 14},       {sp_go_field_run, 6},
    {sp_go_overwrites, 18},   {sp_go_carried_address, 20}, {sp_go_copy_chain, 6},
    {sp_go_scanned_local, 4}, {sp_go_parameter_slots, 4},
};

void sp_go_line(writer *w, const char *text) {
    w->body = TEXT("%s%s\n", w->body, text);
}

void sp_go_noise(writer *w) {
    if (!chance(w, w->noise))
        return;
    if (chance(w, 35)) {
        const char *source = ONE_OF("p.b", "q.b", "u.b", "g.b", "s", "buf", "p.h", "u.h", "out");
        LINE("r += uint64(%s[%s])", source, ONE_OF("0", "1", "2", "3", "5", "7", "i", "i&7"));
        return;
    }
    sp_go_line(w, ONE_OF("tick()", "look(p)", "look(&u)", "_ = s[3]", "_ = t[i]", "_ = *q", "sum++",
                         "q.b[1] = 9", "t[0] = 9", "bump(&p.b[2])", "r += x / y",
                         "r += atomic.LoadUint64(&q.q[0])", "atomic.AddUint32(&p.w[0], 1)",
                         "r += uint64(uintptr(unsafe.Pointer(&p.h)) - uintptr(unsafe.Pointer(p)))",
                         "if c {\nsum++\n}", "if d {\nreturn\n}", "if len(s) < 4 {\nreturn\n}",
                         "if x == y {\npanic(1)\n}", "r += uint64(bit(p.b == q.b))",
                         "r += uint64(bit(string(buf[:]) == string(s)))", "runtime.KeepAlive(&u)",
                         "for j = 0; j < i&3; j++ {\nr += y\n}", "r += uint64(bits.Len64(x))"));
}

const char *sp_go_any_constant(writer *w, uint32_t width) {
    uint64_t bits = sp_random_next(&w->random);
    uint64_t choices[] = {bits, bits, 0, 1, UINT64_MAX};
    return TEXT("%#" PRIx64,
                choices[below(w, SP_COUNT_OF(choices))] & UINT64_MAX >> (64 - 8 * width));
}

const char *sp_go_any_value(writer *w, uint32_t width) {
    if (chance(w, 40))
        return sp_go_any_constant(w, width);
    return TEXT("uint%u(%s)", 8 * width, ONE_OF("x", "y", "x >> 8", "x + y", "i", "q.q[1]"));
}

static row slice_row(writer *w, uint32_t width, uint32_t count) {
    row made = {width == 2 ? "v" : ONE_OF("s", "s", "t"), "", width, 0, count + 1, false};
    made.first = chance(w, 70) ? 0 : below(w, 4);
    made.index = ONE_OF("", "", "", "i+", "int(n)+", "i&3+", "2*i+", "len(t)+");
    if (width == 1 && chance(w, 20)) {
        LINE("part = %s[%s0:%s%u]", made.array, made.index, made.index, made.first + made.room);
        made.array = "part";
        made.index = "";
    } else if (chance(w, 60)) {
        LINE("_ = %s", sp_go_element(w, &made, chance(w, 85) ? count - 1 : below(w, count)));
    }
    return made;
}

row sp_go_row(writer *w, uint32_t width, uint32_t count) {
    static const char *const fields[] = {[1] = "b", [2] = "h", [4] = "w", [8] = "q"};
    static const char *const whole[] = {[1] = "buf", [2] = "out", [4] = "a", [8] = "p.q"};
    if (width <= 2 && chance(w, 30))
        return slice_row(w, width, count);
    uint32_t length = 16 / width, first = chance(w, 50) ? 0 : below(w, length - count + 1);
    row made = {whole[width], "", width, first, length - first, true};
    if (width == 1 && chance(w, 5)) { // dse keeps offsets in 16 bits
        made.array = "far";
        made.first += chance(w, 50) ? 65536 - 8 : 65536;
    } else if (chance(w, 85)) {
        made.array = TEXT("%s.%s", ONE_OF("p", "p", "p", "q", "u", "g"), fields[width]);
    }
    if (chance(w, 15)) {
        made.index = ONE_OF("i+", "i&1+", "int(n&1)+");
        made.is_fixed = false;
    }
    return made;
}

const char *sp_go_element(writer *w, const row *of, uint32_t number) {
    return TEXT("%s[%s%u]", of->array, of->index, of->first + number % of->room);
}

const char *sp_go_overlaid(writer *w, const row *of, uint32_t offset, uint32_t width) {
    if (width == of->width && offset % width == 0)
        return sp_go_element(w, of, offset / width);
    return TEXT("*(*uint%u)(unsafe.Add(unsafe.Pointer(&%s), %u))", 8 * width, of->array,
                of->first * of->width + offset);
}

static void write_shape(writer *w) {
    uint32_t total = 0, index = 0;
    for (size_t i = 0; i < SP_COUNT_OF(shapes); i++)
        total += shapes[i].weight;
    for (uint32_t drawn = below(w, total); drawn >= shapes[index].weight; index++)
        drawn -= shapes[index].weight;
    bool nested = chance(w, 15);
    if (nested)
        sp_go_line(w, ONE_OF("if c {", "if i < len(s) {", "for range t {", "if p != q {",
                             "for turn := 0; turn < 2; turn++ {"));
    shapes[index].write(w);
    if (nested)
        sp_go_line(w, "}");
}

const char *sp_go_generate(sp_arena *arena, uint64_t seed, uint64_t index) {
    writer *w = &(writer){arena, sp_random_of_program(seed, index), .body = ""};
    w->noise = chance(w, 50) ? 0 : 5 + below(w, 30);
    if (chance(w, 8))
        sp_go_line(w, ONE_OF("defer func() { recover() }()", "defer look(&u)", "defer take(u)",
                             "defer func() {\nrecover()\nr += uint64(u.b[1]) + e\n}()",
                             "for range t {\ndefer look(&w)\n}"));
    for (uint32_t count = chance(w, 60) ? 1 : 2 + below(w, 2); count; count--)
        write_shape(w);
    if (strstr(w->body, "u.") && chance(w, 50))
        sp_go_line(w, ONE_OF("look(&u)", "g = u", "take(u)", "r += uint64(u.b[i&15])"));
    if (strstr(w->body, "buf") && chance(w, 50))
        sp_go_line(w, ONE_OF("g.b = buf", "copy(t, buf[:])", "r += uint64(buf[i&15])"));
    return w->body;
}
