// Plays the script on its standard input, up to the first take that goes wrong. It prints how that
// went, and ends, since the code under test may have spoilt anything.
static uint64_t pointers[SP_MOST_POINTERS], take;
static char letters[SP_MOST_GUARDS][SP_ROOM];

static void fail(sp_outcome outcome, uint64_t detail, uint64_t found) {
    print_number(outcome);
    print_number(take);
    print_number(detail);
    print_number(found);
    stop();
}

static unsigned char next_byte(void) {
    static unsigned char buffer[1 << 16];
    static long at, end;
    if (at == end) {
        end = sys(READ, 0, buffer, sizeof buffer, at = 0);
        if (end <= 0)
            fail(SP_CANNOT_RUN, 0, 0);
    }
    return buffer[at++];
}

static uint64_t next(void) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        unsigned char byte = next_byte();
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
}

static uint64_t next_value(void) {
    uint64_t base = pointers[next()];
    return base + next();
}

static void arrive(uint64_t callee) {
    next();
    uint64_t number = next();
    if (next() != callee)
        fail(SP_WRONG_STOP, number, callee);
}

static void play_guard(void) {
    uint64_t at = next(), size = next(), page = next(), pages_size = next();
    char *uses = letters[guard_count];
    for (uint64_t i = 0; i < size; i++)
        uses[i] = (char)next_byte();
    guard((unsigned char *)at, size, page, pages_size, uses);
}

static void play_sight(void) {
    uint64_t number = next(), size = next(), at = next_value(), value = next_value();
    uint64_t found = size ? get((unsigned char *)at, size) : storeproof_words[at];
    if ((found ^ value) & next())
        fail(SP_WRONG_SIGHT, number, found);
}

static void play_cue(uint64_t cue) {
    uint64_t a = cue == SP_CUE_PUT ? next_value() : next();
    if (cue == SP_CUE_TAKE) {
        take = a;
    } else if (cue == SP_CUE_PUT) {
        uint64_t size = next();
        put((unsigned char *)a, size, next_value());
    } else if (cue == SP_CUE_VOLATILE) {
        uint64_t size = next(), kind = next();
        expect_volatile((unsigned char *)a, size, kind, next());
    } else if (cue == SP_CUE_SET) {
        storeproof_words[a] = next_value();
    } else if (cue == SP_CUE_LEARN) {
        pointers[a] = storeproof_words[next()];
    } else if (cue == SP_CUE_LEARN_AT) {
        pointers[a] = get((unsigned char *)next_value(), 8);
    } else {
        uint64_t function = next();
        begin((int)next());
        ((void (*)(uint64_t))a)(function);
        arrive(0);
        finish();
    }
}

static void play(void) {
    for (uint64_t cue; (cue = next()) != SP_CUE_RETURN;) {
        if (cue == SP_CUE_DONE)
            fail(SP_AGREES, 0, 0);
        else if (cue == SP_CUE_GUARD)
            play_guard();
        else if (cue == SP_CUE_SEE)
            play_sight();
        else
            play_cue(cue);
    }
}

void storeproof_called(uint64_t callee) {
    pause();
    arrive(callee);
    play();
    resume();
}

void storeproof_main(void) {
    play();
}
