// A libFuzzer mutator for text. Few changes of single bytes get past a parser, so most changes here
// put one word or line of the input in the place of another, or change a number.
#include <ctype.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/random.h"
#include "fuzz/targets/engines.h"

enum { LONGEST_PIECE = 400 };

typedef struct span {
    size_t start, end;
} span;

static int in_word(int c) {
    return isalnum(c) || c == '_' || c == '.' || c == '%' || c == '@';
}

static int in_line(int c) {
    return c != '\n';
}

// The first run of such bytes at or after a random place. It may be empty.
static span pick(sp_random *random, const uint8_t *data, size_t size, int (*belongs)(int)) {
    size_t start = sp_random_below(random, (uint32_t)size);
    while (start < size && !belongs(data[start]))
        start++;
    size_t end = start;
    while (start && belongs(data[start - 1]))
        start--;
    while (end < size && belongs(data[end]))
        end++;
    return (span){start, end};
}

static size_t replace(uint8_t *data, size_t size, size_t room, span old, const void *piece,
                      size_t length) {
    uint8_t copy[LONGEST_PIECE];
    size_t new_size = size - (old.end - old.start) + length;
    if (length > sizeof copy || new_size > room)
        return size;
    memcpy(copy, piece, length);
    memmove(data + old.start + length, data + old.end, size - old.end);
    memcpy(data + old.start, copy, length);
    return new_size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const numbers[] = {
        "0",    "1",     "2",     "3",          "7",          "8",
        "63",   "64",    "65",    "128",        "129",        "4096",
        "4097", "65536", "65537", "2147483648", "4294967296", "9223372036854775807"};
    sp_random random = {seed};
    uint32_t choice = sp_random_below(&random, 4);
    if (!size || !choice)
        return LLVMFuzzerMutate(data, size, room);
    if (choice == 1) {
        const char *number = numbers[sp_random_below(&random, SP_COUNT_OF(numbers))];
        return replace(data, size, room, pick(&random, data, size, isdigit), number,
                       strlen(number));
    }
    int (*belongs)(int) = choice == 2 ? in_word : in_line;
    span from = pick(&random, data, size, belongs), to = pick(&random, data, size, belongs);
    return replace(data, size, room, to, data + from.start, from.end - from.start);
}
