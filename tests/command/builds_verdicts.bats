#!/usr/bin/env bats
# `storeproof cc` on sources that Clang 22 miscompiles, and on some that it does not.
# Runs once: the unit tests run the checker under the sanitizers.
# shellcheck disable=SC2086 # some values are several words

load ../support/common
load ../support/guides
load ../support/sources

setup() {
    set_up_build
    unset STOREPROOF_PASSES STOREPROOF_TIMEOUT
}

# Clang drops the memmove, with this statement ahead of it.
is_refuted_after() {
    cat >shift.c <<END
#include <stdarg.h>
#include <string.h>
struct item { int a; long b; char c; };
static int calls;
int count(void) { return calls; }
void use(char *), take(va_list);
void restart(char *w, struct item *to, struct item *from, unsigned long a, unsigned long b, ...) {
    $1 { memset(w, 0, 24); memmove(w, w + 1, 24); }
}
END
    for words in -O2 -Og '-O2 --coverage' '-O2 -fprofile-generate'; do
        echo "$1 $words"
        run -1 storeproof --json cc $words -c shift.c
        says '"harm":"value"'
    done
}

@test "what has no part in a miscompilation does not hide it" {
    is_refuted_after 'calls++;'
    is_refuted_after '*to = *from;'
    is_refuted_after '__asm__ volatile("" ::: "memory");'
    is_refuted_after 'va_list rest; va_start(rest, b); take(rest); va_end(rest);'
    is_refuted_after 'for (int i = 0; i < 5000; i++) use(w);'
}

@test "a miscompilation on a narrow path is found" {
    is_refuted_after 'if (b > 1000 && a / b == 54321 && a % b == 999)'
}

@test "correct code fails no build, whichever passes are checked" {
    cat >correct.c <<'END'
__attribute__((noinline)) static int get(int *p) { return p ? *p : 0; }
void fill(int *);
int use(void) { int x; fill(&x); return get(&x); }

void copy(char *to, const char *from) { __builtin_memcpy(to, from, 4); }
struct pair { char tag; short n; };
void assign(struct pair *a, const struct pair *b) { *a = *b; }

static struct { const char *text; unsigned long at; } last;
void note(const char *t, unsigned long at) { last.text = t; last.at = at; }
const char *where(void) { return last.text + last.at; }
END
    passes=instcombine,sroa,early-cse,gvn,licm,simplifycfg,sccp,dse,memcpyopt,infer-alignment
    run -0 storeproof --timeout 2 --passes $passes --out results cc -O2 -c correct.c
    records results
    json_holds 'any(.harm == "tolerated") and any(.verdict == "proved")'
}
