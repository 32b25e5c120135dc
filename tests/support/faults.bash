# Pairs in LLVM's text with each harm, and an opt with a planted fault, for the tests of `check`.
# Load it after common.bash.

setup() {
    needs_llvm
    cd "$BATS_TEST_TMPDIR" || return
}

# These print @src and @tgt with this suffix.
wrong_value() {
    printf 'define i8 @%s() {\n  ret i8 %s\n}\n' "src$1" 1 "tgt$1" 2
}

wrong_alignment() {
    printf 'define void @%s(ptr %%p) {\n  store i32 1, ptr %%p, align %s\n  ret void\n}\n' "src$1" 1 "tgt$1" 4
}

# Uninitialised bytes may become poison.
dropped_undef() {
    printf 'define void @src%s(ptr %%p) {\n  store i8 undef, ptr %%p\n  ret void\n}\n' "$1"
    printf 'define void @tgt%s(ptr %%p) {\n  ret void\n}\n' "$1"
}

# Writes an opt of this name that edits the output of opt-22 with this sed script.
plant_opt() {
    printf '#!/bin/sh\nopt-22 "$@" | sed -E %q\n' "$2" | sed '1s/sh$/bash/' >"$1"
    chmod +x "$1"
}

# Prints a function of this name that stores this number.
llvm_store() {
    printf 'define void @%s(ptr %%p) {\n  store i32 %s, ptr %%p, align 4\n  ret void\n}\n' "$1" "$2"
}
