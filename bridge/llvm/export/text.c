// Builds the exporter's texts and names.
#include "bridge/llvm/export/writer.h"

#include "core/base/format.h"

#include <ctype.h>
#include <stdarg.h>

const char *sp_le_text(sp_exporter *ex, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_format_list(&ex->arena, format, arguments);
    va_end(arguments);
    return text;
}

void sp_le_line(sp_exporter *ex, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = sp_format_list(&ex->arena, format, arguments);
    va_end(arguments);
    SP_PUSH(&ex->arena, ex->lines, sp_format(&ex->arena, "  %s", line));
}

const char *sp_le_refuse(sp_exporter *ex, const char *what) {
    if (!ex->refused)
        sp_fail(ex->error, ex->position.file, ex->position.line, "LLVM's IR cannot express %s",
                what);
    ex->refused = true;
    return "";
}

const char *sp_le_join(sp_exporter *ex, const sp_words *texts, const char *between) {
    size_t size = 1;
    for (uint32_t i = 0; i < texts->count; i++)
        size += strlen(texts->at[i]) + strlen(between);
    char *whole = sp_alloc(&ex->arena, 1, size), *end = whole;
    for (uint32_t i = 0; i < texts->count; i++)
        end = stpcpy(stpcpy(end, i ? between : ""), texts->at[i]);
    return whole;
}

const char *sp_le_quoted(sp_exporter *ex, const void *bytes, size_t size) {
    char *text = sp_alloc(&ex->arena, 3, size + 1), *end = text;
    *end++ = '"';
    for (const uint8_t *byte = bytes; size--; byte++) {
        bool plain = *byte >= ' ' && *byte <= '~' && *byte != '"' && *byte != '\\';
        end += snprintf(end, sizeof "\\00", plain ? "%c" : "\\%02X", *byte);
    }
    *end = '"';
    return text;
}

static bool needs_no_quotes(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-$._", *at))
            return false;
    return *name && !isdigit((unsigned char)*name);
}

const char *sp_le_symbol(sp_exporter *ex, const char *name) {
    return sp_le_text(ex, "@%s",
                      needs_no_quotes(name) ? name : sp_le_quoted(ex, name, strlen(name)));
}

const char *sp_le_local_name(sp_exporter *ex, const char *wish, const char *stem) {
    bool usable = wish && needs_no_quotes(wish);
    for (uint32_t number = ex->local_names.count;; number++, usable = false) {
        const char *name =
            usable ? sp_le_text(ex, "%%%s", wish) : sp_le_text(ex, "%%%s%u", stem, number);
        void **slot = sp_map_slot(&ex->arena, &ex->local_names, name, strlen(name));
        if (!*slot)
            return *slot = (void *)name;
    }
}

const char *sp_le_detail(sp_exporter *ex, const char *text, const char *start) {
    for (const char *at = text; at && (at = strstr(at, start)); at++) {
        const char *detail = at + strlen(start);
        if (at == text || at[-1] == ' ')
            return sp_strndup(&ex->arena, detail, strcspn(detail, ") "));
    }
    return NULL;
}
