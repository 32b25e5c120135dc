#include "cli/report/markup.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"

// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
static void put_escaped(FILE *out, const char *text) {
    json_t *valid = sp_json_text(text);
    for (const char *at = json_string_value(valid); *at; at++) {
        unsigned char c = (unsigned char)*at;
        if (!strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3)) {
            fputc('?', out);
            at += 2;
        } else if (strchr("<>&\"'", c)) {
            fputs(c == '<'   ? "&lt;"
                  : c == '>' ? "&gt;"
                  : c == '&' ? "&amp;"
                  : c == '"' ? "&quot;"
                             : "&#39;",
                  out);
        } else if ((c < ' ' && c != '\n' && c != '\t') || c == '\x7f') {
            fprintf(out, "\\%02x", c);
        } else {
            fputc(c, out);
        }
    }
    json_decref(valid);
}

void sp_markup(FILE *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            fputc(*at, out);
        } else if (*at == 's') {
            put_escaped(out, va_arg(args, const char *));
        } else if (*at == 'u') {
            fprintf(out, "%u", va_arg(args, unsigned));
        } else if (*at == 'l') {
            fprintf(out, "%lld", va_arg(args, long long));
            at += strlen("ld");
        } else if (*at == '.') {
            fprintf(out, "%.*f", at[1] - '0', va_arg(args, double));
            at += strlen("Nf");
        } else {
            abort();
        }
    }
    va_end(args);
}

const char *sp_count_words(sp_arena *arena, uint64_t count) {
    if (count < 1000)
        return sp_format(arena, "%" PRIu64, count);
    return sp_format(arena, "%s,%03" PRIu64, sp_count_words(arena, count / 1000), count % 1000);
}

const char *sp_count_of(sp_arena *arena, uint64_t count, const char *noun) {
    return sp_format(arena, "%s %s%s", sp_count_words(arena, count), noun, count == 1 ? "" : "s");
}

const char *sp_time_words(sp_arena *arena, double seconds) {
    enum { MINUTE = 60, HOUR = 3600 };
    int unit = seconds < 2 * MINUTE ? 1 : seconds < 2 * HOUR ? MINUTE : HOUR;
    double amount = seconds / unit;
    return sp_format(arena, "%.*f %s", amount < 0.1 ? 3 : amount < 10, amount,
                     unit == 1        ? "s"
                     : unit == MINUTE ? "min"
                                      : "h");
}
