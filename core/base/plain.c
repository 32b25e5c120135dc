#include "core/base/plain.h"

void sp_print_plain(FILE *out, const char *text) {
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if ((c < ' ' && c != '\n' && c != '\t') || c == '\x7f')
            fprintf(out, "\\%02x", c);
        else
            fputc(c, out);
    }
}
