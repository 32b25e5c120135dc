#!/usr/bin/env bats
# The command line, and input that is odd or bad.

load ../support/common
load ../support/programs

pair() {
    { overwrite src && overwrite tgt | without_first_store; } | ssa_file "$1"
}

@test "each command has help" {
    run -0 storeproof --help
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z+]*\) .*/\1/p' <<<"$output")
    [[ $commands == check* ]]
    for name in $commands; do
        run -0 storeproof "$name" --help
        says "Usage: storeproof $name"
    done
}

@test "bad usage exits 2 and names the cause" {
    pair pair.ssa
    while IFS='|' read -r words cause; do
        read -ra arguments <<<"$words"
        run -2 storeproof "${arguments[@]}" </dev/null
        says "$cause"
    done <<'END'
|a command is needed
chekc|unknown command `chekc`
check|too few arguments
check a b c|unexpected argument `c`
check pair.ssa --jsno|unknown option --jsno
check pair.ssa --json=1|--json takes no value
check pair.ssa --timeout|--timeout needs a value
check pair.ssa --timeout 0|--timeout needs seconds
check pair.ssa --timeout nan|--timeout needs seconds
check pair.ssa --jobs -1|--jobs needs a whole number
check pair.ssa --encoding slow|one of fast
check pair.ssa --target tcc|unknown target `tcc`
check pair.ssa --target core:nothing|nothing
check pair.ssa --target cmd:|needs a command
check pair.ssa --target core --opt opt|--opt needs
check pair.ssa pair.ssa --target core|give only one
check - -|only one file
check pair.ssa --function g|there is no function @g
END
}

@test "common options may come before the command" {
    pair pair.ssa
    run -0 storeproof --json --timeout=20 check pair.ssa
    json_holds '.[0].verdict == "proved"'
}

@test "output that cannot be written is an error" {
    pair pair.ssa
    run -2 sh -c 'storeproof check pair.ssa >/dev/full'
    says "cannot write"
    run -2 sh -c 'storeproof check pair.ssa --out kept >&-'
    run -0 jq --slurp 'map(.verdict)' kept/records/*.jsonl
    says proved
}

@test "source code gets the command that takes it" {
    echo 'package main' >main.go
    run -2 storeproof check main.go
    says 'main.go: error: it is Go source, which needs --target go'
    echo 'int x;' >main.CPP
    run -2 storeproof opt main.CPP
    says 'storeproof c++'
}

@test "a byte order mark, CRLF, any name and standard input all read the same" {
    pair pair.ssa
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' pair.ssa; } >WINDOWS.SSA
    cp pair.ssa -- '-no extension'
    for file in WINDOWS.SSA '-no extension' -; do
        run -0 storeproof check --json -- "$file" <pair.ssa
        json_holds 'map([.function, .verdict, .changed]) == [["src", "proved", true]]'
    done
}

@test "LLVM's text and bitcode read the same, by any name" {
    needs_llvm
    needs_program llvm-as-22
    { llvm_overwrite src && llvm_overwrite tgt | without_first_store; } >pair.ll
    llvm-as-22 pair.ll -o PAIR.BC
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' pair.ll; } >WINDOWS.LL
    for file in pair.ll PAIR.BC WINDOWS.LL; do
        run -0 storeproof check "$file"
        run -0 storeproof check - <"$file"
        says "1 proved"
    done
}

@test "bad input gets its file, line and cause" {
    overwrite f | sed 's/i32 2/%nothing/' | ssa_file bad.ssa
    run -2 storeproof check bad.ssa
    says "bad.ssa:4: error: %nothing is not defined"
    : >empty.ssa
    run -2 storeproof check empty.ssa
    says "empty.ssa:1: error: the file is empty"
    printf 'ssa 1\n\0\1' >binary.ll
    run -2 storeproof check binary.ll
    says "binary.ll:2: error: the file is binary"
    printf '\xff\xfes\0' >wide.ssa
    run -2 storeproof check wide.ssa
    says "UTF-16"
    run -2 storeproof check absent.ssa
    says "absent.ssa: error: cannot open"
    run -2 storeproof check .
    says "cannot read"
}

@test "functions that cannot be paired are bad input" {
    overwrite f | ssa_file f.ssa
    overwrite g | ssa_file g.ssa
    read_between f | ssa_file other.ssa
    run -2 storeproof check f.ssa g.ssa
    says "f.ssa:2: error: there is no @f in g.ssa"
    run -2 storeproof check f.ssa other.ssa
    says "other.ssa:2: error:"
    run -2 storeproof check f.ssa
    says "there is no @src"
}

@test "input past a limit is refused" {
    truncate -s 1G huge.ssa
    run -2 storeproof check huge.ssa
    says "larger than the limit"
    { printf '\n@g = global ' && head -c 200000 /dev/zero | tr '\0' '{'; } >deep.ll
    run -2 storeproof check deep.ll
    says "deep.ll:2: error: brackets nest deeper than the limit"
}

@test "damaged LLVM input is bad input" {
    needs_llvm
    needs_program llvm-as-22
    llvm_overwrite f | sed 's/i32 %y/i64 %y/' >bad.ll
    run -2 storeproof check bad.ll bad.ll
    says "bad.ll:4: error:"
    llvm_overwrite f | llvm-as-22 | head -c 400 >cut.bc
    run -2 storeproof check cut.bc cut.bc
    says "cut.bc: error:"
}
