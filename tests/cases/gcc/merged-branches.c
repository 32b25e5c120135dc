// pre: two stores that differ only in their type become one, of the wrong type.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noipa)) long overwrite(void *block, int at, int as_long, long value) {
    long *second = (long *)block + 1;
    *second = 1;
    if (as_long)
        ((long *)block)[at] = value;
    else
        ((long long *)block)[at] = value;
    return as_long ? *second : 0;
}

int main(void) {
    void *block = malloc(16);
    printf("%ld\n", overwrite(block, 1, 1, 7));
    free(block);
}
