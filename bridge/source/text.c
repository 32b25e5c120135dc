#include "bridge/source/text.h"

#include <ctype.h>
#include <string.h>

bool sp_is_name_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

const char *sp_source_find(const char *text, const char *from, const char *name) {
    size_t length = strlen(name);
    for (const char *at = from; (at = strstr(at, name)); at++)
        if (!sp_is_name_letter(at[length]) &&
            (at == text || !(sp_is_name_letter(at[-1]) || at[-1] == '.')))
            return at;
    return NULL;
}

bool sp_source_uses(const char *text, const char *name) {
    return sp_source_find(text, text, name);
}

void sp_source_indent(FILE *out, const char *lines, int depth, const char *unit) {
    for (const char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1) {
        bool is_label = !strncmp(line, "case ", 5) || !strncmp(line, "default:", 8);
        depth -= *line == '}';
        for (int i = is_label; i < depth; i++)
            fputs(unit, out);
        fwrite(line, 1, (size_t)(end + 1 - line), out);
        depth += end > line && end[-1] == '{';
    }
}
