// esra: the bytes of a field in reverse storage order are read as its value.
#include <stdio.h>
#include <string.h>

struct __attribute__((scalar_storage_order("big-endian"))) header {
    int kind, flags, length;
};

__attribute__((noipa)) void rewrite(struct header *h) {
    struct header copy = *h;
    memmove((char *)h + 8, (char *)&copy + 8, 4);
    int unused = copy.length;
    (void)unused;
}

int main(void) {
    struct header h = {.length = 1};
    rewrite(&h);
    printf("%x\n", h.length);
}
