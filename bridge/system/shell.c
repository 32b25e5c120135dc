// Quotes as a POSIX shell does.
#include "bridge/system/shell.h"

#include <ctype.h>
#include <string.h>

const char *sp_shell_word(sp_arena *arena, const char *text) {
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr("_-+=,./:", *at)))
        at++;
    if (*text && !*at)
        return text;
    char *word = sp_alloc(arena, strlen(text) + 1, sizeof "'\\''");
    char *end = stpcpy(word, "'");
    for (; *text; text++)
        end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, 0});
    *end = '\'';
    return word;
}
