// store-merging: a bit-field of over 64 bits loses its top when it is merged with its neighbours.
#include <stdio.h>

struct record {
    unsigned __int128 tag : 4, body : 115, mark : 4;
};

__attribute__((noipa)) void set(struct record *r, unsigned __int128 body) {
    r->tag = 8;
    r->body = body;
    r->mark = 1;
}

int main(void) {
    struct record r;
    set(&r, (unsigned __int128)5 << 100);
    printf("%d\n", (int)(r.body >> 100));
}
