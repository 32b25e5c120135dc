// dse: `wide` ends in the third byte, but the store to that byte is dropped.
#include <stdio.h>
#include <string.h>

union word {
    unsigned short halves[2];
    struct {
        int low : 5, wide : 16, high : 11;
    } fields;
};

__attribute__((noipa)) int wide_of(const unsigned short *upper) {
    union word w = {};
    memcpy(&w.halves[1], upper, 2);
    return w.fields.wide;
}

int main(void) {
    printf("%d\n", wide_of(&(unsigned short){1}));
}
