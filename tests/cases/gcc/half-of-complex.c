// dse: a store at a variable index loses its real part, because element 0 is overwritten.
#include <stdio.h>

struct point {
    _Complex int at;
};

struct path {
    struct point points[3];
};

__attribute__((noipa)) void mark(struct path *p, _Bool second) {
    p->points[second].at = 3i;
    p->points[0] = (struct point){};
}

int main(void) {
    struct path p = {{{7}, {7}, {7}}};
    mark(&p, 1);
    printf("%d\n", __real__ p.points[1].at);
}
