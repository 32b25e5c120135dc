// One table has the names that a body may use, and another the helpers that it may call.
#include "bridge/go/generate/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/source/text.h"
#include "core/base/arena.h"
#include "core/base/random.h"

const char *const sp_go_imports[] = {"encoding/binary", "fmt",     "math/bits", "runtime",
                                     "sync/atomic",     "syscall", "unsafe",    NULL};

typedef enum role { PARAMETER, RESULT, LOCAL, GLOBAL } role;
typedef enum draw { NONE, BITS, INDEX, COUNT, TRUTH, LENGTH } draw;

static const struct name {
    const char *name, *type;
    role role;
    draw draw;         // of what `main` gives for it
    const char *given; // the name of that, where it is not the value itself
    const char *setup, *shown;
} names[] = {
    {"p", "*T", PARAMETER, NONE, NULL, "p := sample()", "*p"},
    {"q", "*T", PARAMETER, TRUTH, "same", "q := new(T)\n\tif same {\n\t\tq = p\n\t}", "*q"},
    {"s", "[]uint8", PARAMETER, LENGTH, "lenS", "s := guarded[uint8](lenS)", "s"},
    {"t", "[]uint8", PARAMETER, LENGTH, "lenT", "t := guarded[uint8](lenT)", "t"},
    {"v", "[]uint16", PARAMETER, LENGTH, "lenV", "v := guarded[uint16](lenV)", "v"},
    {"m", "Mix", PARAMETER, NONE, NULL, "m := Mix{1, 2, 3, 4}", NULL},
    {"a", "[4]uint32", PARAMETER, NONE, NULL, "a := [4]uint32{5, 6, 7, 8}", NULL},
    {"x", "uint64", PARAMETER, BITS, NULL, NULL, NULL},
    {"y", "uint64", PARAMETER, BITS, NULL, NULL, NULL},
    {"i", "int", PARAMETER, INDEX, NULL, NULL, NULL},
    {"n", "uint", PARAMETER, COUNT, NULL, NULL, NULL},
    {"c", "bool", PARAMETER, TRUTH, NULL, NULL, NULL},
    {"d", "bool", PARAMETER, TRUTH, NULL, NULL, NULL},
    {"r", "uint64", RESULT, NONE, NULL, NULL, "r"},
    {"out", "[8]uint16", RESULT, NONE, NULL, NULL, "out"},
#define LOCAL_OF(name, type) {name, type, LOCAL, NONE, NULL, NULL, NULL}
    LOCAL_OF("u", "T"),
    LOCAL_OF("w", "T"),
    LOCAL_OF("e", "uint64"),
    LOCAL_OF("o", "uint64"),
    LOCAL_OF("buf", "[16]uint8"),
    LOCAL_OF("ref", "Ref"),
    LOCAL_OF("ref2", "Ref"),
    LOCAL_OF("at", "*T"),
    LOCAL_OF("word", "*uint64"),
    LOCAL_OF("part", "[]uint8"),
    LOCAL_OF("box", "any"),
    LOCAL_OF("j", "int"),
    LOCAL_OF("k", "uint"),
#define TEMPORARIES(stem, type)                                                                    \
    LOCAL_OF(stem "0", type), LOCAL_OF(stem "1", type), LOCAL_OF(stem "2", type),                  \
        LOCAL_OF(stem "3", type), LOCAL_OF(stem "4", type), LOCAL_OF(stem "5", type),              \
        LOCAL_OF(stem "6", type), LOCAL_OF(stem "7", type)
    TEMPORARIES("b", "uint8"),
    TEMPORARIES("h", "uint16"),
    TEMPORARIES("l", "uint32"),
    {"g", "T", GLOBAL, NONE, NULL, "g = T{}", "g"},
    {"far", "[1<<16 + 16]uint8", GLOBAL, NONE, NULL, "clear(far[:])", "far[:16], far[1<<16-16:]"},
    {"sum", "uint64", GLOBAL, NONE, NULL, "sum = 0", "sum"},
};

// Each uses only those after it.
static const struct {
    const char *name, *text;
} helpers[] = {
    {"guarded",
     "// guarded gives a slice that ends where a page does. The next page cannot be read.\n"
     "func guarded[E uint8 | uint16](n int) []E {\n"
     "\tpage := syscall.Getpagesize()\n"
     "\tmem, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, "
     "syscall.MAP_ANON|syscall.MAP_PRIVATE)\n"
     "\tif err != nil || syscall.Mprotect(mem[page:], syscall.PROT_NONE) != nil {\n"
     "\t\tpanic(\"no memory\")\n\t}\n"
     "\tall := unsafe.Slice((*E)(unsafe.Pointer(&mem[0])), page/int(unsafe.Sizeof(E(0))))\n"
     "\tfor i := range all {\n\t\tall[i] = E(7*i + n)\n\t}\n"
     "\treturn all[len(all)-n:]\n}"},
    {"sample",
     "func sample() *T {\n\tp := new(T)\n"
     "\tfor i := uintptr(0); i < unsafe.Offsetof(p.ok); i++ {\n"
     "\t\t*(*uint8)(unsafe.Add(unsafe.Pointer(p), i)) = uint8(i + 1)\n\t}\n\treturn p\n}"},
    {"look", "//go:noinline\nfunc look(p *T) { sum = 31*sum + uint64(p.b[1]) + uint64(p.h[2]) + "
             "p.q[0] + uint64(p.m.d) }"},
    {"take", "//go:noinline\nfunc take(t T) { sum = 31*sum + uint64(t.b[0]) + uint64(t.w[1]) + "
             "t.q[1] }"},
    {"make1", "//go:noinline\nfunc make1(x uint64) T { return T{q: [2]uint64{x, ^x}} }"},
    {"follow", "//go:noinline\nfunc follow(r *Ref) {\n\tif r.p != nil {\n\t\tsum += *r.p\n\t}\n"
               "\tsum += r.n[0]\n}"},
    {"tick", "//go:noinline\nfunc tick() { sum++ }"},
    {"bump", "func bump(p *uint8) { *p++ }"},
    {"pick", "func pick[E any](c bool, a, b *E) *E {\n\tif c {\n\t\treturn a\n\t}\n\treturn b\n}"},
    {"bit", "func bit(c bool) int {\n\tif c {\n\t\treturn 1\n\t}\n\treturn 0\n}"},
    {"g", "var g T"},
    {"far", "var far [1<<16 + 16]uint8"},
    {"sum", "var sum uint64"},
    {"Ref", "type Ref struct {\n\tp *uint64\n\tn [2]uint64\n\tq *T\n}"},
    {"T", "type T struct {\n\tb  [16]uint8\n\th  [8]uint16\n\tw  [4]uint32\n\tq  [2]uint64\n"
          "\tm  Mix\n\tf  [2]float32\n\tok [8]bool\n}"},
    {"Mix", "type Mix struct {\n\ta, b uint8\n\tc    uint16\n\td    uint32\n}"},
};

// Go refuses a local that is only ever assigned.
static bool reads(const char *body, const char *name) {
    for (const char *at = body; (at = sp_source_find(body, at, name)); at++)
        if (strncmp(at + strlen(name), " = ", 3) != 0 || (at > body && at[-1] == '*'))
            return true;
    return false;
}

static bool calls_helper_that_uses(const char *body, const char *name) {
    for (size_t i = 0; i < SP_COUNT_OF(helpers); i++)
        if (!strncmp(helpers[i].text, "//go:noinline", 13) &&
            sp_source_uses(body, helpers[i].name) && sp_source_uses(helpers[i].text, name))
            return true;
    return false;
}

static bool needs(const char *body, const struct name *name) {
    if (name->role == GLOBAL && calls_helper_that_uses(body, name->name))
        return true;
    return sp_source_uses(body, name->name) ||
           (!strcmp(name->name, "p") && sp_source_uses(body, "q"));
}

#define EACH_NEEDED(item, body)                                                                    \
    for (const struct name *item = names; item < names + SP_COUNT_OF(names); item++)               \
        if (needs(body, item))

// Returns how many there are.
static int print_list(FILE *out, const char *body, role wanted, bool with_types) {
    int count = 0;
    EACH_NEEDED(name, body) {
        if (name->role == wanted)
            fprintf(out, "%s%s%s%s", count++ ? ", " : "", name->name, with_types ? " " : "",
                    with_types ? name->type : "");
    }
    return count;
}

static void print_function(FILE *out, const char *body, const char *suffix) {
    bool has_results = sp_source_uses(body, "r") || sp_source_uses(body, "out");
    fprintf(out, "\n//go:noinline\nfunc f%s(", suffix);
    print_list(out, body, PARAMETER, true);
    fputs(has_results ? ") (" : "", out);
    print_list(out, body, RESULT, true);
    fputs(") {\n", out);
    EACH_NEEDED(name, body) {
        if (name->role == LOCAL)
            fprintf(out, "\tvar %s %s\n", name->name, name->type);
        if (name->role == LOCAL && !reads(body, name->name))
            fprintf(out, "\t_ = %s\n", name->name);
    }
    sp_source_indent(out, body, 1, "\t");
    fputs(has_results ? "\treturn\n}\n" : "}\n", out);
}

static void print_trial(FILE *out, const char *body, const char *suffix) {
    int count = 0;
    fprintf(out, "\nfunc try%s(", suffix);
    EACH_NEEDED(name, body) {
        const char *type = !name->given ? name->type : name->draw == TRUTH ? "bool" : "int";
        if (name->draw)
            fprintf(out, "%s%s %s", count++ ? ", " : "", name->given ? name->given : name->name,
                    type);
    }
    fputs(") {\n", out);
    EACH_NEEDED(name, body) {
        if (name->setup)
            fprintf(out, "\t%s\n", name->setup);
        if (name->role == RESULT)
            fprintf(out, "\tvar %s %s\n", name->name, name->type);
    }
    fputs("\tdefer func() { fmt.Println(\"panicked:\", recover() != nil", out);
    EACH_NEEDED(name, body) {
        if (name->shown)
            fprintf(out, ", %s", name->shown);
    }
    fputs(") }()\n\t", out);
    fputs(print_list(out, body, RESULT, false) ? " = " : "", out);
    fprintf(out, "f%s(", suffix);
    print_list(out, body, PARAMETER, false);
    fputs(")\n}\n", out);
}

// Each name draws from a stream of its own, so an input stays the same as others are taken out.
static void print_drawn(FILE *out, const struct name *name, uint32_t input) {
    sp_random random = {(uint64_t)input << 8 | (uint64_t)(name - names)};
    bool usual = sp_random_percent(&random, 50);
    if (name->draw == BITS)
        fprintf(out, "%#" PRIx64, sp_random_next(&random));
    else if (name->draw == TRUTH)
        fputs(usual ? "true" : "false", out);
    else if (name->draw == LENGTH)
        fprintf(out, "%u", usual ? 24 : sp_random_below(&random, 1 + sp_random_below(&random, 16)));
    else
        fprintf(out, "%u", sp_random_below(&random, usual ? 2 : name->draw == INDEX ? 9 : 70));
}

static const char *suffix_of(const sp_go_program *program, uint32_t index, char text[16]) {
    snprintf(text, 16, "%u", index);
    return program->count == 1 ? "" : text;
}

static void print_main(FILE *out, const sp_go_program *program) {
    char suffix[16];
    fputs("\nfunc main() {\n", out);
    for (uint32_t i = 0; i < program->count; i++) {
        for (uint32_t input = 0; input < program->inputs; input++) {
            int count = 0;
            fprintf(out, "\ttry%s(", suffix_of(program, i, suffix));
            EACH_NEEDED(name, program->bodies[i]) {
                if (!name->draw)
                    continue;
                fputs(count++ ? ", " : "", out);
                print_drawn(out, name, program->first_input + input);
            }
            fputs(")\n", out);
        }
    }
    fputs("}\n", out);
}

static void print_declarations(FILE *out, char *const *text, const sp_go_program *program) {
    char suffix[16];
    for (uint32_t i = 0; i < program->count; i++)
        print_function(out, program->bodies[i], suffix_of(program, i, suffix));
    for (uint32_t i = 0; program->inputs && i < program->count; i++)
        print_trial(out, program->bodies[i], suffix_of(program, i, suffix));
    if (program->inputs)
        print_main(out, program);
    for (size_t i = 0; i < SP_COUNT_OF(helpers); i++)
        if (!fflush(out) && sp_source_uses(*text, helpers[i].name))
            fprintf(out, "\n%s\n", helpers[i].text);
}

char *sp_go_program_text(const sp_go_program *program) {
    char *rest = NULL, *text = NULL;
    size_t rest_size = 0, size = 0;
    FILE *declarations = open_memstream(&rest, &rest_size), *out = open_memstream(&text, &size);
    if (!declarations || !out)
        abort();
    print_declarations(declarations, &rest, program);
    fclose(declarations);
    fputs("package main\n", out);
    const char *gap = "\n";
    for (const char *const *path = sp_go_imports; *path; path++) {
        const char *slash = strrchr(*path, '/');
        if (sp_source_uses(rest, slash ? slash + 1 : *path)) {
            fprintf(out, "%simport \"%s\"\n", gap, *path);
            gap = "";
        }
    }
    fputs(rest, out);
    fclose(out);
    free(rest);
    return text;
}
