// Lists of names, kept as one string with spaces between them.
#ifndef SP_CORE_BASE_WORDS_H
#define SP_CORE_BASE_WORDS_H

#include <stdbool.h>
#include <string.h>

// Whether `phrase` stands in `text` with a space or an end on each side.
static inline bool sp_has_phrase(const char *text, const char *phrase, size_t length) {
    for (const char *at = text; (at = memmem(at, strlen(at), phrase, length)); at++)
        if ((at == text || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

// `words` may be NULL.
static inline bool sp_among_words(const char *words, const char *word, size_t length) {
    return words && length && !memchr(word, ' ', length) && sp_has_phrase(words, word, length);
}

static inline bool sp_starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

#endif
