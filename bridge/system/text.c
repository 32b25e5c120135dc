#include "bridge/system/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/stream.h"
#include "core/base/words.h"

char *sp_read_stream(FILE *in, const char *name, size_t *size, sp_error *error) {
    struct stat status;
    bool too_large = !fstat(fileno(in), &status) && status.st_size > SP_MAX_INPUT_BYTES;
    sp_text_stream stream;
    FILE *copy = sp_text_open(&stream);
    char buffer[1 << 16];
    for (size_t total = 0; !too_large && !feof(in) && !ferror(in);) {
        size_t count = fread(buffer, 1, sizeof buffer, in);
        fwrite(buffer, 1, count, copy);
        total += count;
        too_large = total > SP_MAX_INPUT_BYTES;
    }
    int cause = errno;
    bool failed = ferror(in) || ferror(copy);
    char *data = sp_text_close(&stream);
    *size = stream.size;
    if (!failed && !too_large)
        return data;
    free(data);
    if (failed)
        sp_fail(error, name, 0, "cannot read: %s", strerror(cause));
    else
        sp_fail(error, name, 0, "larger than the limit, %d MiB", SP_MAX_INPUT_BYTES >> 20);
    return NULL;
}

size_t sp_byte_order_mark(const char *text) {
    static const char mark[] = "\xef\xbb\xbf";
    return sp_starts_with(text, mark) ? strlen(mark) : 0;
}

bool sp_check_text(const char *name, const char *text, size_t size, sp_error *error) {
    if (sp_starts_with(text, "\xff\xfe") || sp_starts_with(text, "\xfe\xff"))
        return sp_fail(error, name, 1, "the file is UTF-16: save it as UTF-8");
    if (strspn(text, " \t\r\n") == size)
        return sp_fail(error, name, 1, "the file is empty");
    uint32_t line = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        line++;
    if (strlen(text) < size)
        return sp_fail(error, name, line, "the file is binary, and not LLVM bitcode");
    if (line == 1 && strchr(text, '\r') && strchr(text, '\r')[1])
        return sp_fail(error, name, 1, "lines end in a bare carriage return: use LF or CRLF");
    return true;
}
