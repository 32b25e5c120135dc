// fre: a zero is not stored over a cleared struct, so the bytes do not become a float.
#include <stdio.h>
#include <stdlib.h>

struct pair {
    short first;
    char second, third;
};

__attribute__((noipa)) float recycle(void *block, float *same) {
    *same = 1;
    *(struct pair *)block = (struct pair){};
    *(float *)block = 0;
    return *same;
}

int main(void) {
    void *block = malloc(4);
    printf("%g\n", recycle(block, block));
    free(block);
}
