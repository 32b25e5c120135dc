#include "cli/common/colour.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/plain.h"

bool sp_is_terminal(FILE *out) {
    const char *term = getenv("TERM");
    return isatty(fileno(out)) && !(term && !strcmp(term, "dumb"));
}

static const char *colour_of(const char *word) {
    if (!strcmp(word, "proved") || !strcmp(word, "fixed"))
        return "\033[32m";
    if (!strcmp(word, "bounded") || !strcmp(word, "unknown") || !strcmp(word, "undecided"))
        return "\033[33m";
    return "\033[1;31m";
}

void sp_print_coloured(FILE *out, const char *word, int width) {
    const char *refusal = getenv("NO_COLOR");
    bool coloured = !(refusal && *refusal) && sp_is_terminal(out);
    int padding = width - (int)strlen(word);
    fputs(coloured ? colour_of(word) : "", out);
    sp_print_plain(out, word);
    fprintf(out, "%s%*s", coloured ? "\033[0m" : "", padding > 0 ? padding : 0, "");
}
