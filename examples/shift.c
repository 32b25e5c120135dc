// Clang 22 drops the memmove at -O2, so window[23] does not get window[24].
#include <string.h>
void restart(char *window); // NOLINT(misc-use-internal-linkage): or it would be dropped
void restart(char *window) {
    memset(window, 0, 24);
    memmove(window, window + 1, 24);
}
