#include "bridge/llvm/scalable.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/stream.h"
#include "core/base/words.h"

static const char *find(const char *line, const char *end, const char *words) {
    return memmem(line, (size_t)(end - line), words, strlen(words));
}

// The index of a part that is scalable itself counts in multiples of `vscale`. Returns where it
// stands, or NULL.
static const char *scaled_index(const char *line, const char *end) {
    const char *name = find(line, end, " @llvm.vector.insert.nxv");
    name = name ? name : find(line, end, " @llvm.vector.extract.nxv");
    const char *operands = name && !sp_starts_with(line, "declare ") ? find(name, end, "(") : NULL;
    if (!operands || !find(find(name, end, ".nxv") + 1, operands, ".nxv"))
        return NULL;
    const char *index = NULL;
    for (const char *at = operands; (at = find(at, end, ", i64 "));)
        index = at += strlen(", i64 ");
    return index;
}

// A call of `llvm.vscale` becomes a sum of constants.
static bool write_vscale(FILE *out, const char *line, const char *end, uint32_t vscale) {
    static const char name[] = " @llvm.vscale.i";
    const char *callee = find(line, end, name), *equals = callee ? find(line, callee, " = ") : NULL;
    if (!equals || !find(equals, callee, " call ") || find(line, callee, ";"))
        return false;
    unsigned long bits = strtoul(callee + strlen(name), NULL, 10);
    if (bits < 32 && vscale >> bits)
        fprintf(out, "%.*s = add i%lu poison, 0\n", (int)(equals - line), line, bits);
    else
        fprintf(out, "%.*s = add i%lu %" PRIu32 ", 0\n", (int)(equals - line), line, bits, vscale);
    return true;
}

static void write_line(FILE *out, const char *line, const char *end, uint32_t vscale) {
    const char *index = scaled_index(line, end);
    for (bool quoted = false; line < end;) {
        bool is_type = !quoted && sp_starts_with(line, SP_LLVM_SCALABLE);
        if (is_type || line == index) {
            char *rest;
            unsigned long long count =
                strtoull(line + (is_type ? strlen(SP_LLVM_SCALABLE) : 0), &rest, 10);
            fprintf(out, "%s%llu", is_type ? "<" : "", count * vscale);
            line = rest;
            index = is_type ? index : NULL;
        } else {
            quoted ^= *line == '"';
            fputc(*line++, out);
        }
    }
}

// LLVM's reader gives each intrinsic the name that its new types call for.
char *sp_llvm_fix_vscale(const char *text, uint32_t vscale) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    for (const char *end; *text; text = end) {
        end = strchrnul(text, '\n');
        end += *end == '\n';
        if (!write_vscale(out, text, end, vscale))
            write_line(out, text, end, vscale);
    }
    return sp_text_close(&stream);
}
