// Runs compiled code on guarded memory, with no C library, on x86-64, AArch64, RISC-V or s390x.
//
// The bytes around an object hold a pattern, and the pages around those are not mapped. A run that
// is watched has the objects' pages closed too. Each access then faults, is counted, and is let
// through for one instruction. After each the pattern changes, as if another thread had written it,
// so code that writes back what it has read there is found out.
#include <stddef.h>
#include <stdint.h>

static _Noreturn void fail(sp_outcome outcome, uint64_t detail, uint64_t found);
void storeproof_main(void);
uint64_t storeproof_words[1024];

// PC is where a signal's context holds the program counter, in words.
#if defined __x86_64__
enum { READ = 0, WRITE = 1, MMAP = 9, MPROTECT = 10, SIGACTION = 13, SIGALTSTACK = 131 };
enum { SETITIMER = 38, EXIT = 231, PC = 21, FLAGS = 22, STEP = 0x100 };
#define REGISTERS(X) X(number, "rax") X(a, "rdi") X(b, "rsi") X(c, "rdx") X(d, "r10") X(e, "r8") X(f, "r9")
#define SYSTEM_CALL "syscall" : "+r"(r_number) : OPERANDS, "r"(r_a) : "rcx", "r11", "memory"
#define RESULT r_number
#elif defined __s390x__
enum { READ = 3, WRITE = 4, MMAP = 90, MPROTECT = 125, SIGACTION = 174, SIGALTSTACK = 186 };
enum { SETITIMER = 104, EXIT = 248, PC = 6 };
#define REGISTERS(X) X(number, "r1") X(a, "r2") X(b, "r3") X(c, "r4") X(d, "r5") X(e, "r6") X(f, "r7")
#define INSTRUCTION "svc 0"
#define LENGTH(at) ((at)[0] < 0x40 ? 2 : (at)[0] < 0xc0 ? 4 : 6)
#define BREAKPOINT {0, 1}
#else
enum { READ = 63, WRITE = 64, MMAP = 222, MPROTECT = 226, SIGACTION = 134, SIGALTSTACK = 132 };
enum { SETITIMER = 103, EXIT = 94 };
#if defined __aarch64__
enum { PC = 55 };
#define REGISTERS(X) X(number, "x8") X(a, "x0") X(b, "x1") X(c, "x2") X(d, "x3") X(e, "x4") X(f, "x5")
#define INSTRUCTION "svc 0"
#define LENGTH(at) 4
#define BREAKPOINT {0, 0, 0x20, 0xd4}
#else
enum { PC = 22 };
#define REGISTERS(X) X(number, "a7") X(a, "a0") X(b, "a1") X(c, "a2") X(d, "a3") X(e, "a4") X(f, "a5")
#define INSTRUCTION "ecall"
#define LENGTH(at) (((at)[0] & 3) == 3 ? 4 : 2)
#define BREAKPOINT {0x02, 0x90}
#endif
#endif
#ifdef INSTRUCTION
#define SYSTEM_CALL INSTRUCTION : "+r"(r_a) : OPERANDS, "r"(r_number) : "memory"
#define RESULT r_a
#endif
#define OPERANDS "r"(r_b), "r"(r_c), "r"(r_d), "r"(r_e), "r"(r_f)
#define IN_REGISTER(name, place) register long r_##name __asm__(place) = name;

static long call_system(long number, long a, long b, long c, long d, long e, long f) {
    REGISTERS(IN_REGISTER)
    __asm__ volatile(SYSTEM_CALL);
    return RESULT;
}
#define sys(number, a, b, c, d) call_system(number, (long)(a), (long)(b), (long)(c), (long)(d), 0, 0)

enum { CLOSED = 0, READABLE = 1, WRITABLE = 3, RUNNABLE = 7 };
enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11, SIGVTALRM = 26 };
enum { MOST_STEPS = 2000 };

// The code under test may have its own of these.
__attribute__((weak)) void *memmove(void *to, const void *from, size_t size) {
    volatile unsigned char *a = to;
    const volatile unsigned char *b = from;
    for (size_t i = 0; i < size; i++)
        a[a < b ? i : size - 1 - i] = b[a < b ? i : size - 1 - i];
    return to;
}

__attribute__((weak)) void *memcpy(void *to, const void *from, size_t size) {
    return memmove(to, from, size);
}

__attribute__((weak)) void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((volatile unsigned char *)to)[i] = (unsigned char)byte;
    return to;
}

__attribute__((weak)) int memcmp(const void *left, const void *right, size_t size) {
    const volatile unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

__attribute__((weak)) int bcmp(const void *left, const void *right, size_t size) {
    return memcmp(left, right, size);
}

__attribute__((weak)) size_t strlen(const char *text) {
    size_t length = 0;
    while (((const volatile char *)text)[length])
        length++;
    return length;
}

// Stands for each function that nothing defines.
void storeproof_lacks(void) {
    fail(SP_LACKS_FUNCTION, 0, 0);
}

static struct guard {
    unsigned char *at, *kept; // the second has the bytes that are only read
    const char *uses;
    uint64_t size, page, pages_size;
    int is_written, access; // the second is what its pages allow for this instruction
    uint64_t fault;         // the address at which that instruction faulted
    unsigned char turn;     // of the pattern
} guards[SP_MOST_GUARDS];

static struct due {
    uint64_t at, size, kind, most, seen;
} due[SP_MOST_VOLATILE];

static const unsigned char *stepped; // the instruction that is let through
static unsigned char kept_bytes[SP_MOST_GUARDS * SP_ROOM];
static volatile int guard_count, due_count, next_due, is_watched, is_stepping, pauses, steps, ticks;

static void protect(const struct guard *g, int access) {
    if (sys(MPROTECT, g->page, g->pages_size, access, 0))
        fail(SP_CANNOT_RUN, 0, 0);
}

static unsigned char pattern(const struct guard *g, uint64_t index) {
    return (unsigned char)(0xa5 + 0x9d * (uint64_t)(g->at + index) + g->turn);
}

// What is read of these bytes must be there already. Only the pages that are given belong to them.
static void guard(unsigned char *at, uint64_t size, uint64_t page, uint64_t pages_size,
                  const char *uses) {
    struct guard *g = &guards[guard_count];
    *g = (struct guard){at, kept_bytes + guard_count++ * SP_ROOM, uses, size, page, pages_size};
    for (uint64_t i = 0; i < size; i++) {
        if (uses[i] == SP_UNUSED || uses[i] == SP_ONLY_WRITTEN)
            at[i] = pattern(g, i);
        g->kept[i] = at[i];
        g->is_written |= uses[i] == SP_ONLY_WRITTEN || uses[i] == SP_READ_AND_WRITTEN;
    }
}

// Fails where a byte that is not to be written has changed, and moves the pattern on.
static void inspect(struct guard *g) {
    g->turn++;
    for (uint64_t i = 0; i < g->size; i++) {
        if ((g->uses[i] == SP_UNUSED || g->uses[i] == SP_ONLY_READ) && g->at[i] != g->kept[i])
            fail(is_watched ? SP_REWRITES_BYTE : SP_CHANGES_BYTE, (uint64_t)(g->at + i), g->at[i]);
        if (g->uses[i] == SP_UNUSED)
            g->at[i] = g->kept[i] = pattern(g, i);
    }
}

// A `most` of 0 is no limit, since other accesses may have the same bytes.
static void expect_volatile(unsigned char *at, uint64_t size, uint64_t kind, uint64_t most) {
    due[due_count++] = (struct due){(uint64_t)at, size, kind, most, 0};
}

static int is_due(int index, uint64_t at, uint64_t kind) {
    return index < due_count && at - due[index].at < due[index].size && due[index].kind == kind;
}

// A fault does not tell whether an instruction that writes has read too. The plain stores have not.
static int is_plain_store(const unsigned char *at) {
#if defined __x86_64__
    while (*at == 0x66 || (*at & 0xf0) == 0x40)
        at++;
    return (*at & 0xfe) == 0x88 || (*at & 0xfe) == 0xc6;
#elif defined __s390x__
    return *at == 0x40 || *at == 0x42 || *at == 0x50 || *at == 0x92 || *at == 0xe5 ||
           (*at == 0xe3 && at[5] == 0x24);
#else
    return 1;
#endif
}

static void count_access(uint64_t at, int writes) {
    if ((!writes && is_due(next_due, at, SP_LOADS)) ||
        (!(writes && is_plain_store(stepped)) && is_due(next_due, at, SP_LOADS_AND_MAY_STORE)))
        next_due++;
    if (writes && is_due(next_due, at, SP_STORES))
        next_due++;
    for (int i = 0; i < due_count; i++)
        if (at - due[i].at < due[i].size && writes == (due[i].kind == SP_STORES) &&
            ++due[i].seen > due[i].most && due[i].most)
            fail(SP_ADDS_VOLATILE, (uint64_t)i, 0);
}

#ifdef BREAKPOINT
static const unsigned char breakpoint[] = BREAKPOINT;
static unsigned char *planted, replaced[sizeof breakpoint];

static void begin_step(uint64_t *context) {
    planted = (unsigned char *)context[PC] + LENGTH((unsigned char *)context[PC]);
    uint64_t page = (uint64_t)planted & -(uint64_t)SP_PAGE;
    if (sys(MPROTECT, page, (uint64_t)planted + sizeof breakpoint - page, RUNNABLE, 0))
        fail(SP_CANNOT_RUN, 0, 0);
    for (size_t i = 0; i < sizeof breakpoint; i++) {
        replaced[i] = planted[i];
        planted[i] = breakpoint[i];
    }
}

static void end_step(uint64_t *context) {
    for (size_t i = 0; i < sizeof breakpoint; i++)
        planted[i] = replaced[i];
    context[PC] = (uint64_t)planted;
}
#else
static void begin_step(uint64_t *context) {
    context[FLAGS] |= STEP;
}

static void end_step(uint64_t *context) {
    context[FLAGS] &= ~(uint64_t)STEP;
}
#endif

// An instruction that faults again on pages that can be read is writing.
static void on_fault(uint64_t at, uint64_t *context) {
    struct guard *g = guards;
    while (g < guards + guard_count && at - g->page >= g->pages_size)
        g++;
    if (!is_watched || g == guards + guard_count || g->access == WRITABLE)
        fail(SP_CODE_TRAPS, at, 0);
    if (g->access == READABLE && !g->is_written && g->pages_size == SP_ROOM)
        fail(SP_REWRITES_BYTE, at, 0);
    stepped = (const unsigned char *)context[PC];
    // A copy within one object reads at one address, and writes at another.
    if (g->access == READABLE && at != g->fault)
        count_access(g->fault, 0);
    g->access = g->access ? WRITABLE : READABLE;
    g->fault = at;
    protect(g, g->access);
    if (!is_stepping)
        begin_step(context);
    is_stepping = 1;
}

static void on_step(uint64_t *context) {
    end_step(context);
    is_stepping = 0;
    for (int access = READABLE; access <= WRITABLE; access += WRITABLE - READABLE) {
        for (struct guard *g = guards; g < guards + guard_count; g++) {
            if (g->access != access)
                continue;
            count_access(g->fault, access == WRITABLE);
            if (access != WRITABLE)
                protect(g, WRITABLE);
            inspect(g);
            protect(g, g->access = CLOSED);
        }
    }
    if (++steps > MOST_STEPS)
        fail(SP_TOO_BUSY, 0, 0);
}

// Only x86-64 has an instruction that surely means a trap, and is not one that this processor lacks.
static void on_signal(int signal, uint64_t *info, uint64_t *context) {
    if (signal == SIGVTALRM) {
        if (++ticks > 2)
            fail(is_watched ? SP_TOO_BUSY : SP_RUNS_ON, 0, 0);
    } else if (signal == SIGSEGV) {
        on_fault(info[2], context);
    } else if ((signal == SIGTRAP || signal == SIGILL) && is_stepping) {
        on_step(context);
    } else {
        const unsigned char *at = (const unsigned char *)context[PC];
        fail(signal == SIGILL && !(at[0] == 0x0f && at[1] == 0x0b) ? SP_LACKS_INSTRUCTION : SP_CODE_TRAPS,
             0, 0);
    }
}

// Between these two the objects can be used, though the run is watched.
static void pause(void) {
    for (int i = 0; is_watched && !pauses && i < guard_count; i++)
        protect(&guards[i], WRITABLE);
    pauses++;
}

static void resume(void) {
    pauses--;
    for (int i = 0; is_watched && !pauses && i < guard_count; i++)
        protect(&guards[i], CLOSED);
}

// What is left uninitialised is not to be right by chance, or by the run before.
__attribute__((noinline)) static void begin(int watches) {
    volatile uint64_t stack[256];
    for (int i = 0; i < 256; i++)
        stack[i] = 0xa5a5a5a5a5a5a5a5;
    is_watched = watches;
    next_due = steps = ticks = 0;
    pauses = 1;
    resume();
}

static void finish(void) {
    pause();
    for (int i = 0; i < guard_count; i++)
        inspect(&guards[i]);
    if (is_watched && next_due < due_count)
        fail(SP_DROPS_VOLATILE, (uint64_t)next_due, 0);
    is_watched = guard_count = due_count = 0;
}

static int byte_at(uint64_t index, uint64_t size) {
    return 8 * (int)(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? size - 1 - index : index);
}

static void put_bytes(unsigned char *at, uint64_t size, uint64_t value) {
    pause();
    for (uint64_t i = 0; i < size; i++)
        at[i] = (unsigned char)(value >> byte_at(i, size));
    resume();
}
#define put(at, size, value) put_bytes(at, size, (uint64_t)(value))

static uint64_t get(const unsigned char *at, uint64_t size) {
    uint64_t value = 0;
    pause();
    for (uint64_t i = 0; i < size; i++)
        value |= (uint64_t)at[i] << byte_at(i, size);
    resume();
    return value;
}

static _Noreturn void stop(void) {
    for (;;)
        sys(EXIT, 0, 0, 0, 0);
}

static void print(const char *text) {
    size_t length = 0;
    while (((const volatile char *)text)[length])
        length++;
    sys(WRITE, 1, text, length, 0);
}

static void print_number(uint64_t number) {
    char digits[20], *first = digits + sizeof digits - 1;
    for (*first = 0; number || !*first; number >>= 4)
        *--first = "0123456789abcdef"[number & 15];
    print(" 0x");
    print(first);
}

static void say(const char *text) {
    print(text);
    print("\n");
}

static void show(const char *text, uint64_t number) {
    print(text);
    print_number(number);
    print("\n");
}

static void map_slot(uint64_t at) {
    enum { PRIVATE_FIXED_ANONYMOUS = 0x32 };
#if defined __s390x__
    long made = sys(MMAP, ((long[]){(long)at, SP_ROOM, WRITABLE, PRIVATE_FIXED_ANONYMOUS, -1, 0}), 0, 0, 0);
#else
    long made = call_system(MMAP, (long)at, SP_ROOM, WRITABLE, PRIVATE_FIXED_ANONYMOUS, -1, 0);
#endif
    if (made != (long)at)
        fail(SP_CANNOT_RUN, 0, 0);
}

static void catch_signals(void) {
    enum { WITH_INFO = 4, ON_STACK = 0x08000000, RESTART = 0x10000000, RESTORER = 0x04000000 };
    static const int signals[] = {SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV, SIGVTALRM};
    static _Alignas(16) char stack[1 << 17];
    static uint64_t action[4], alternate[3], half_seconds[] = {0, 500000, 0, 500000};
    action[0] = (uint64_t)on_signal;
    action[1] = WITH_INFO | ON_STACK | RESTART;
#if defined __x86_64__
    void storeproof_restore(void);
    __asm__(".pushsection .text.restore, \"ax\"\n.globl storeproof_restore\n"
            "storeproof_restore: mov $15, %eax\nsyscall\n.popsection");
    action[1] |= RESTORER;
    action[2] = (uint64_t)storeproof_restore;
#endif
    alternate[0] = (uint64_t)stack;
    alternate[2] = sizeof stack;
    long failed = sys(SIGALTSTACK, alternate, 0, 0, 0);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        failed |= sys(SIGACTION, signals[i], action, 0, 8);
    if (failed || sys(SETITIMER, 1, half_seconds, 0, 0))
        fail(SP_CANNOT_RUN, 0, 0);
}

// On these two machines a stack protector reads through the thread pointer.
static void make_thread(void) {
    static uint64_t thread[16];
#if defined __x86_64__
    sys(158, 0x1002, thread, 0, 0);
#elif defined __s390x__
    __asm__ volatile("sar %%a0, %0\nsar %%a1, %1" : : "r"((uint64_t)thread >> 32), "r"(thread));
#endif
}

void storeproof_start(void) {
    for (uint64_t slot = 0; slot < SP_SLOTS; slot++)
        map_slot(SP_ROOM_OF(slot));
    catch_signals();
    make_thread();
    storeproof_main();
    stop();
}

#if defined __s390x__
__asm__(".globl _start\n_start: aghi %r15, -160\njg storeproof_start");
#elif defined __x86_64__
__asm__(".globl _start\n_start: call storeproof_start");
#elif defined __aarch64__
__asm__(".globl _start\n_start: b storeproof_start");
#else
__asm__(".globl _start\n_start: tail storeproof_start");
#endif

#ifndef PLAYER
static void fail(sp_outcome outcome, uint64_t detail, uint64_t found) {
    show(outcome == SP_CODE_TRAPS            ? "it traps at"
         : outcome == SP_CHANGES_BYTE   ? "it changes a byte that it should leave, at"
         : outcome == SP_REWRITES_BYTE  ? "it writes a byte that another thread may own, at"
         : outcome == SP_DROPS_VOLATILE ? "it leaves out, or moves, volatile access number"
         : outcome == SP_ADDS_VOLATILE  ? "it repeats, or splits, volatile access number"
         : outcome == SP_RUNS_ON        ? "it does not end:"
                                        : "it cannot be run here:",
         detail);
    stop();
}
#endif
