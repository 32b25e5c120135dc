// Tells an input's language.
#include "bridge/input/source.h"

#include <string.h>

#include "core/base/words.h"

bool sp_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot + 1, extension);
}

static bool is_bitcode(const char *bytes) {
    return sp_starts_with(bytes, "BC\xc0\xde") || sp_starts_with(bytes, "\xde\xc0\x17\x0b");
}

static sp_language language_of(const char *path, const char *text) {
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n"))
        text = strchrnul(text, '\n');
    // `opt` turns one language into another, so its output may be saved under the wrong name.
    if (sp_starts_with(text, "mach") || sp_has_extension(path, "mach"))
        return SP_LANGUAGE_MACH;
    if (sp_has_extension(path, "ssa"))
        return SP_LANGUAGE_SSA;
    if (sp_has_extension(path, "ll"))
        return SP_LANGUAGE_LL;
    return sp_starts_with(text, "ssa") || sp_starts_with(text, "func") ||
                   sp_starts_with(text, "global")
               ? SP_LANGUAGE_SSA
               : SP_LANGUAGE_LL;
}

bool sp_source_of(const char *name, const char *data, size_t size, sp_source *source,
                  sp_error *error) {
    size_t skipped = sp_byte_order_mark(data);
    *source = (sp_source){data + skipped, size - skipped, SP_LANGUAGE_BC};
    if (is_bitcode(data))
        return true;
    source->language = language_of(name, source->data);
    return sp_check_text(name, source->data, source->size, error);
}

sp_program *sp_program_parse(const char *name, const char *data, size_t size, sp_error *error) {
    sp_source source;
    return sp_source_of(name, data, size, &source, error)
               ? sp_program_read(name, source.data, source.size, source.language, error)
               : NULL;
}
