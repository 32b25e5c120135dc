// esra: a union is copied as one of its members, whose padding is another member's data.
#include <stdio.h>

struct sparse {
    char tag;
    long value;
};

union either {
    struct sparse sparse;
    struct {
        char tag;
        int count;
    } dense;
};

__attribute__((noipa)) void copy(union either *to, const union either *from, int is_dense) {
    union either held = *from;
    struct sparse unused = {};
    if (!is_dense)
        unused = held.sparse;
    (void)unused;
    *to = held;
}

int main(void) {
    union either from = {.dense.count = 7}, to = {};
    copy(&to, &from, 1);
    printf("%d\n", to.dense.count);
}
