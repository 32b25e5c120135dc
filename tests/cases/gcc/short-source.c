// dse: strncat may read more than its source holds, so that is taken not to be read at all.
#include <stdio.h>
#include <string.h>

__attribute__((noipa)) void append(char *to, int skipped) {
    char tail[6] = "abcde";
    strncat(to, tail + skipped, 12);
}

int main(void) {
    char text[16] = "";
    append(text, 2);
    printf("%d\n", !strcmp(text, "cde"));
}
