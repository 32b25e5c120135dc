// A function as text under another name, as for the two sides of a finding.
#include <stdlib.h>

#include "core/base/stream.h"
#include "core/text/text.h"

char *sp_func_text_as(const sp_func *func, const char *name) {
    sp_func *copy = sp_func_clone(func);
    copy->name = name;
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    sp_print_funcs(out, &(const sp_func *){copy}, 1);
    char *text = sp_text_close(&stream);
    sp_func_free(copy);
    return text;
}
