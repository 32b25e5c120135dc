// store-merging: a clear swallows the later stores of another type, and keeps its own type.
#include <stdio.h>
#include <stdlib.h>

struct ints {
    int at[4];
};

struct word {
    long value;
};

__attribute__((noipa)) long drain(void *block, struct word *seen) {
    long old = seen->value;
    *(struct ints *)block = (struct ints){};
    ((struct word *)block)[0].value = 0;
    ((struct word *)block)[1] = (struct word){};
    return old + seen->value;
}

int main(void) {
    struct word *block = malloc(2 * sizeof *block);
    block->value = 1;
    printf("%ld\n", drain(block, block));
    free(block);
}
