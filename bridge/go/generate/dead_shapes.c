// What dse and the two passes on autos match: writes that later ones cover, and locals that seem
// never to be read, whose addresses travel by every op that can carry one.
#include "bridge/go/generate/writer.h"

static void write_whole(writer *w, const row *of) {
    uint32_t bits = 8 * of->width, length = 16 / of->width;
    if (!strcmp(of->array, "far") || !strcmp(of->array, "part") || !strchr(of->array, '.')) {
        LINE("clear(%s[%u:%u])", of->array, of->first, of->first + 1 + below(w, of->room));
        return;
    }
    char owner = *of->array;
    switch (below(w, 5)) {
    case 0:
        LINE("%s%c = %s", strchr("pq", owner) ? "*" : "", owner,
             ONE_OF("T{}", "T{}", "w", "*q", "T{q: [2]uint64{x}}"));
        break;
    case 1:
        LINE("%s = q%s", of->array, of->array + 1);
        break;
    case 2:
        LINE("%s = [%u]uint%u{1: %s}", of->array, length, bits, sp_go_any_value(w, of->width));
        break;
    case 3:
        LINE("copy(%s[%u:], g%s[:])", of->array, below(w, length), of->array + 1);
        break;
    default:
        LINE("%s = [%u]uint%u{}", of->array, length, bits);
    }
}

// The writes crowd into a few bytes, so they cover each other in whole, in part, and but for a gap.
void sp_go_overwrites(writer *w) {
    uint32_t width = 1U << below(w, 4), count = width == 8 ? 2 : 8 / width;
    row to = sp_go_row(w, width, count);
    for (uint32_t left = 2 + below(w, 5); left; left--) {
        uint32_t size = to.is_fixed && chance(w, 60) ? 1U << below(w, 4) : width;
        if (chance(w, 20)) {
            write_whole(w, &to);
        } else {
            const char *place = size == width
                                    ? sp_go_element(w, &to, below(w, count > 3 ? 3 : count))
                                    : sp_go_overlaid(w, &to, below(w, 8 - size + 1), size);
            LINE("%s = %s", place, sp_go_any_value(w, size));
        }
        sp_go_noise(w);
    }
}

typedef struct carrier {
    const char *type, *name; // of the pointer
    const char *own, *other; // the address of a local, and another of its type
} carrier;

static void choose_between(writer *w, const carrier *by) {
    bool swapped = chance(w, 50);
    const char *first = swapped ? by->other : by->own, *second = swapped ? by->own : by->other;
    const char *test = ONE_OF("c", "c", "x < y", "i == 1", "p == q", "len(s) > 2");
    switch (below(w, 6)) {
    case 0:
        LINE("%s = pick(%s, %s, %s)", by->name, test, first, second);
        break;
    case 1:
        LINE("if %s {\n%s = %s\n} else {\n%s = %s\n}", test, by->name, first, by->name, second);
        break;
    case 2: // the call keeps this a phi
        LINE("%s = %s\nif %s {\ntick()\n%s = %s\n}", by->name, first, test, by->name, second);
        break;
    case 3:
        LINE("%s = %s\nfor range t {\n%s = %s\n}", by->name, first, by->name, second);
        break;
    default:
        LINE("%s = %s\nif %s {\n%s = %s\n}", by->name, first, test, by->name, second);
    }
}

static void carry(writer *w, const carrier *by) {
    const char *name = by->name, *type = by->type, *own = by->own;
    switch (below(w, 14)) {
    case 0:
        LINE("%s = %s", name, own);
        break;
    case 1:
        LINE("%s = (%s)(unsafe.Pointer(uintptr(unsafe.Pointer(%s)) + uintptr(i>>8)))", name, type,
             own);
        break;
    case 2:
        LINE("%s = (%s)(unsafe.Add(unsafe.Pointer(%s), i>>8))", name, type, own);
        break;
    case 3:
        LINE("box = %s\n%s = box.(%s)", own, name, type);
        break;
    case 4:
        LINE("%s = &unsafe.Slice(%s, 1)[i&1]", name, own);
        break;
    case 5:
        LINE("%s = [2]%s{%s, %s}[i&1]", name, type, own, by->other);
        break;
    case 6:
        LINE("%s = func() %s { return %s }()", name, type, own);
        break;
    default:
        choose_between(w, by);
    }
}

// Here an address decides where a write goes, or what it writes, without pointing there.
static void compare_addresses(writer *w, const carrier *by) {
    const char *test = TEXT("%s %s %s", by->name, ONE_OF("==", "!="), by->own);
    if (chance(w, 60))
        LINE("%s = %s", by->name, by->other);
    else
        choose_between(w, by);
    if (chance(w, 20))
        test = TEXT("%s != nil", by->name);
    else if (chance(w, 20))
        test = TEXT("&u.b[i&15] == %s", ONE_OF("&u.b[1]", "&p.b[1]", "&u.b[n&15]"));
    switch (below(w, 5)) {
    case 0:
        LINE("*pick(%s, &p.q[0], &g.q[1]) = x", test);
        break;
    case 1:
        LINE("p.w[0] = uint32(bit(%s))", test);
        break;
    case 2:
        LINE("j = 0\nif %s {\nj = 1\n}\n%s[j] = 7", test, ONE_OF("p.b", "g.h", "s", "out"));
        break;
    default:
        LINE("%s[bit(%s)&1] = 7", ONE_OF("p.b", "g.h", "w.q", "out"), test);
    }
}

static void carry_slice(writer *w) {
    LINE("part = %s",
         ONE_OF("buf[:]", "buf[i&7:]", "u.b[2:]", "make([]uint8, 8)", "[]uint8{1, 2, 3}"));
    if (chance(w, 60))
        LINE("if c {\npart = %s\n}", ONE_OF("p.b[:]", "s", "g.b[2:]", "w.b[:]", "part[1:]"));
    sp_go_line(w, ONE_OF("part[0] = uint8(x)", "part[1] = 7", "part[i] = 7", "copy(part, \"ab\")",
                         "*(*[2]uint8)(part) = [2]uint8{}", "*unsafe.SliceData(part) = 7"));
}

void sp_go_carried_address(writer *w) {
    carrier by = {"*T", "at", "&u", ONE_OF("p", "p", "&g", "&w", "&w", "nil")};
    bool is_word = chance(w, 45);
    if (is_word) {
        by = (carrier){"*uint64", "word", ONE_OF("&e", "&e", "&u.q[1]", "&u.q[i&1]", "&y"), NULL};
        by.other = ONE_OF("&p.q[0]", "&sum", "&o", "&r", "&w.q[0]", "nil");
    }
    if (chance(w, 12)) {
        carry_slice(w);
    } else if (chance(w, 25)) {
        compare_addresses(w, &by);
    } else {
        carry(w, &by);
        sp_go_noise(w);
        sp_go_line(w, is_word ? ONE_OF("*word = x", "*word = 7", "*word += x", "r += *word",
                                       "atomic.StoreUint64(word, x)")
                              : ONE_OF("at.b[1] = uint8(x)", "at.q[i&1] = x", "*at = T{}",
                                       "*at = *q", "at.m = m", "w = *at", "at.h = out", "_ = *at"));
    }
    sp_go_noise(w);
    if (chance(w, 40))
        sp_go_line(w, is_word
                          ? ONE_OF("r += e", "r += o", "r += w.q[0]")
                          : ONE_OF("g = w", "r += w.q[i&1]", "look(&w)", "r += uint64(u.b[1])"));
}

// A local that only a copy reads lives or dies with the copy's destination.
void sp_go_copy_chain(writer *w) {
    sp_go_line(w, ONE_OF("u = *p", "u.q[i&1] = x", "u = make1(x)", "u.b = p.b", "copy(u.b[:], s)"));
    for (uint32_t left = 1 + below(w, 4); left; left--) {
        sp_go_line(w, ONE_OF("w = u", "w = u", "u = w", "buf = w.b", "w.b = buf", "out = w.h",
                             "u, w = w, u", "w.h = u.h", "if c {\nw = u\n}", "w.q[1] = y",
                             "for range t {\nu.b = buf\nbuf = w.b\n}"));
        sp_go_noise(w);
    }
    if (chance(w, 70))
        sp_go_line(w, ONE_OF("*q = w", "take(w)", "r += w.q[i&1]", "g.b = buf", "r += u.q[0]",
                             "r += uint64(bit(w.b == p.b))", "_ = w"));
}

// The collector scans these pointers during the calls, though nothing may ever read them.
void sp_go_scanned_local(writer *w) {
    for (uint32_t left = 3 + below(w, 4); left; left--)
        sp_go_line(w, ONE_OF("ref = Ref{}", "ref = Ref{&e, [2]uint64{x}, p}", "ref.p = &p.q[0]",
                             "ref.q = q", "ref.n[i&1] = x", "ref2 = ref", "ref = ref2", "tick()",
                             "tick()", "follow(&ref)", "r += ref.n[i&1]", "r += ref2.n[0]",
                             "runtime.KeepAlive(&ref)", "_ = *pick(c, &ref, nil)", "e = y"));
}

void sp_go_parameter_slots(writer *w) {
    for (uint32_t left = 2 + below(w, 4); left; left--) {
        sp_go_line(w, ONE_OF("a[i&3] = uint32(x)", "a[1] = 7", "a = p.w", "a = [4]uint32{}",
                             "u.w = a", "r += uint64(a[1])", "r += uint64(a[n&3])", "bump(&m.b)",
                             "m = p.m", "q.m = m", "*pick(d, &x, &y) = 7", "r += x", "out[i&7] = 7",
                             "out = p.h", "*(*uint8)(unsafe.Pointer(&x)) = 7"));
        sp_go_noise(w);
    }
}
