#include "tests/support/twins.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"

enum { MARGIN = 3 };

const char twin_declarations[] =
    "global @f function\nglobal @g function\n"
    "global @data size=8 align=8\nglobal @flag size=4 align=4\n"
    "global @sevens constant size=4 data=\"07070707\"\n"
    "global @digits constant size=4 data=\"01020304\"\n"
    "alias !0 \"root\"\nalias !1 \"a\" (!0)\nalias !2 \"b\" (!0)\n"
    "alias !3 \"kind of a\" (!1)\nalias !4 \"pair\" (!1:0, !1:4)\n"
    "alias !5 \"int\"\nalias !6 \"float\"\nalias !7 \"s\"\n"
    "alias !int path (!5)\nalias !float path (!6)\nalias !s path (!7, !5 held)\n"
    "alias !s.a path (!7:0, !5)\nalias !s.b path (!7:4, !5)\n";

sp_module *twin_module(const twins *both, char twin, char side) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool begun = false;
    for (size_t i = 0; i < both->count; i++) {
        const char *line = both->lines[i];
        if ((line[0] != ' ' && line[0] != side) || (line[1] != ' ' && line[1] != twin))
            continue;
        if (line[MARGIN] == '(' && !begun)
            fprintf(out, "%sfunc @test%s {\nentry:\n", twin_declarations, line + MARGIN);
        else
            fprintf(out, "%s\n", line + MARGIN);
        begun |= line[MARGIN] == '(';
    }
    fputs("}\n", out);
    fclose(out);
    sp_module *module = parse_or_fail(text);
    free(text);
    return module;
}

bool expects_unknown(const char *name, char reason[LONGEST_TWIN_LINE]) {
    const char *mark = strstr(name, "(unknown: ");
    return mark && sscanf(mark, "(unknown: %255[^)]", reason) == 1;
}

FILE *open_twins(const char *path) {
    FILE *in = fopen(path, "r");
    if (!in)
        fail_msg("cannot open %s", path);
    return in;
}

bool read_twins(FILE *in, twins *both) {
    if (!fgets(both->name, sizeof both->name, in))
        return false;
    both->name[strcspn(both->name, "\n")] = 0;
    for (both->count = 0; both->count < MOST_TWIN_LINES; both->count++) {
        char *line = both->lines[both->count];
        if (!fgets(line, LONGEST_TWIN_LINE, in))
            break;
        line[strcspn(line, "\n")] = 0;
        if (!line[0])
            break;
        assert_true(strlen(line) > MARGIN && both->count + 1 < MOST_TWIN_LINES);
    }
    return true;
}
