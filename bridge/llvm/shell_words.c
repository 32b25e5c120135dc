#include "bridge/llvm/shell_words.h"

#include <ctype.h>
#include <string.h>

char *sp_next_shell_word(sp_arena *arena, const char **text, const char *operators) {
    const char *at = *text;
    while (isspace((unsigned char)*at))
        at++;
    if (!*at)
        return NULL;
    if (strchr(operators, *at)) {
        *text = at + 1;
        return sp_strndup(arena, at, 1);
    }
    SP_VEC(char) word = {0};
    for (char quote = 0; *at && (quote || !(isspace((unsigned char)*at) || strchr(operators, *at)));
         at++) {
        if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            at += *at == '\\' && at[1] && quote != '\'';
            SP_PUSH(arena, word, *at);
        }
    }
    SP_PUSH(arena, word, 0);
    *text = at;
    return word.at;
}
