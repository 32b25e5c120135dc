// Clang 22 and 23 miscompile this at -O2: total(3) is 6, and they make it 203.
struct tally {
    long at[4];
};
void count(struct tally *tally, int is_first); // NOLINT(misc-use-internal-linkage): it is a library
long take(struct tally *tally);                // NOLINT(misc-use-internal-linkage)
long total(int turns);                         // NOLINT(misc-use-internal-linkage)

__attribute__((noinline)) void count(struct tally *tally, int is_first) {
    if (is_first)
        *tally = (struct tally){0};
    tally->at[0]++;
}

__attribute__((noinline)) long take(struct tally *tally) {
    long taken = tally->at[0];
    tally->at[0] = 100;
    return taken;
}

long total(int turns) {
    struct tally kept, copy;
    long sum = 0;
    for (int i = 0; i < turns; i++) {
        count(&kept, i == 0);
        copy = kept;
        sum += take(&copy);
    }
    return sum;
}
