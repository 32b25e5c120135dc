// strlen: an array that holds an empty string is not cleared, though its later bytes are not zero.
#include <stdio.h>
#include <string.h>

struct user {
    _Bool known;
    char name[7];
} user = {0, "secret"};

__attribute__((noipa)) size_t forget(_Bool skipped) {
    strcpy(user.name, "");
    size_t length = strlen(user.name + skipped);
    user = (struct user){.known = 1, .name = ""};
    return length;
}

int main(void) {
    forget(0);
    printf("%d\n", user.name[1]);
}
