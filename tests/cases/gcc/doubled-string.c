// strlen: a string that is lengthened with its own start keeps its old length.
#include <stdio.h>
#include <string.h>

__attribute__((noipa)) size_t doubled_length(void) {
    char text[8];
    memset(text, 0, sizeof text);
    strcpy(text, "abcd");
    memcpy(text + 4, text, 3);
    return strlen(text);
}

int main(void) {
    printf("%zu\n", doubled_length());
}
