// Writes HTML and XML so that text from a folder can only ever be text.
#ifndef SP_CLI_REPORT_MARKUP_H
#define SP_CLI_REPORT_MARKUP_H

#include <stdio.h>

#include "core/base/arena.h"

// As fprintf, but each `%s` is escaped, for content or for an attribute in double quotes. Markup
// must be in the format itself. It knows only `%s`, `%u`, `%lld`, `%.Nf` and `%%`.
__attribute__((format(printf, 2, 3))) void sp_markup(FILE *out, const char *format, ...);

// Such as "12,345".
const char *sp_count_words(sp_arena *arena, uint64_t count);
// Such as "1 finding" and "1,200 findings".
const char *sp_count_of(sp_arena *arena, uint64_t count, const char *noun);
// Such as "0.4 s", "12 min" and "3.5 h".
const char *sp_time_words(sp_arena *arena, double seconds);

#endif
