// store-merging: a clear is moved past a call that stores another type to the same bytes.
#include <stdio.h>
#include <stdlib.h>

struct pair {
    short first;
    char second, third;
};

static __attribute__((noinline)) void reuse(void *block, int as_float) {
    if (as_float)
        ((float *)block)[1] = 1;
    else
        ((int *)block)[1] = 0;
}

__attribute__((noipa)) void prepare(void *block, int as_float) {
    ((struct pair *)block)[1] = (struct pair){};
    reuse(block, as_float);
    ((struct pair *)block)[0] = (struct pair){};
}

int main(void) {
    float *block = malloc(8);
    prepare(block, 1);
    printf("%g\n", block[1]);
    free(block);
}
