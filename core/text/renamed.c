// A function as text under another name, as for the two sides of a finding.
#include <stdlib.h>

#include "core/text/text.h"

char *sp_func_text_as(const sp_func *func, const char *name) {
    sp_func *copy = sp_func_clone(func);
    copy->name = name;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    sp_print_funcs(out, &(const sp_func *){copy}, 1);
    fclose(out);
    sp_func_free(copy);
    return text;
}
