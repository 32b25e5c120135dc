#!/usr/bin/env bats
# The man page, completion, colour and --version.
# Runs once: it is mostly the time of other tools.

load ../support/common
load ../support/programs

@test "the man page is clean, and has every command and option" {
    needs_program mandoc
    storeproof man >storeproof.1
    run -0 mandoc -Tlint -Wwarning storeproof.1
    run -0 sh -c "mandoc -Tascii storeproof.1 | sed 's/.\x08//g'"
    for name in $(storeproof --help | sed -n '/^Commands:/,/^$/s/^  \([a-z+]*\) .*/\1/p'); do
        says "storeproof $name"
        for option in $(storeproof --help "$name" | grep -oE -- '^  (-., )?--[a-z0-9-]+' | grep -o -- '--.*'); do
            says "$option"
        done
    done
}

# Each line is what has been typed, and all that is then offered.
completions() {
    mkdir folder && touch file.ll
    cat <<'END'
rep|report
--json fuz|fuzz
--jobs 2 fuz|fuzz
fuzz --eng|--engine
fuzz --engine l|libfuzzer
report --format=s|sarif
report f|folder
check fi|file.ll
check file.ll --target core:dse,memcom|memcombine
fuzz --target llvm:memc|memcpyopt
check --fail-on value,ra|race
check --kno|--known
go b|build
completion z|zsh
END
}

@test "bash completes commands, options and their values" {
    # shellcheck disable=SC1090 # it is made here
    source <(storeproof completion bash)
    COMP_WORDBREAKS=' :='
    while IFS='|' read -r typed offered; do
        typed=${typed//:/ : }
        read -ra COMP_WORDS <<<"storeproof ${typed//=/ = }"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _storeproof || true
        echo "$typed: ${COMPREPLY[*]}"
        [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]#*,} == "$offered" ]]
    done < <(completions)
}

@test "zsh completes the same" {
    needs_program zsh
    mkdir site && storeproof completion zsh >site/_storeproof
    completions >cases
    run -0 timeout 120 zsh -f "$ROOT/tests/support/complete.zsh" site <cases
    mapfile -t expected < <(cut -d'|' -f2 cases)
    for i in "${!expected[@]}"; do
        [[ ${lines[i]} =~ [\ :,=]${expected[i]}[\ /,=]*$ ]]
    done
}

@test "verdicts have colour on a terminal, unless NO_COLOR is set" {
    needs_program script
    { overwrite src && overwrite tgt | without_first_store; } | ssa_file pair.ssa
    NO_COLOR='' TERM=xterm run -0 script -qec 'storeproof check pair.ssa' /dev/null
    says $'\e[32mproved\e[0m   src'
    NO_COLOR=1 TERM=xterm run -0 script -qec 'storeproof check pair.ssa' /dev/null
    says 'proved   src'
    NO_COLOR='' TERM=xterm run -0 storeproof check pair.ssa
    [[ $output != *$'\e'* ]]
}

@test "--version names the solver and LLVM" {
    run -0 storeproof --version
    [[ $output =~ ^storeproof\ [0-9.]+\ \(Z3\ [0-9.]+,\ (LLVM\ 22[0-9.]+|no\ LLVM)\)$ ]]
}
