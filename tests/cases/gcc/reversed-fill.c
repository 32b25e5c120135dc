// fre: a field in reverse storage order is folded from memset's byte in the machine's own order.
#include <stdio.h>
#include <string.h>

struct __attribute__((scalar_storage_order("big-endian"))) header {
    unsigned version : 3, length : 24;
};

__attribute__((noipa)) unsigned filled_length(struct header *h) {
    memset(h, 0x80, sizeof *h);
    return h->length;
}

int main(void) {
    struct header h;
    printf("%x\n", filled_length(&h));
}
