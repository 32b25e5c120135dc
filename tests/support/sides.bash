# shellcheck shell=bash disable=SC2154 # `run` sets status and output
# Both sides of a pair from one module, which has [[text]] of before only, <<text>> of after only,
# and `; ` for a line's end.

# Writes before.ll and after.ll from the module on standard input.
write_sides() {
    needs_llvm
    sed -E 's/\[\[/\x01/g; s/\]\]/\x02/g; s/<</\x03/g; s/>>/\x04/g; s/; /\n/g' >both
    sed -zE 's/\x03[^\x04]*\x04//g; s/[\x01\x02]//g' both >before.ll
    sed -zE 's/\x01[^\x02]*\x02//g; s/[\x03\x04]//g' both >after.ll
}

# Checks the module on standard input, and expects one of the exit statuses whose digits are given.
# A search that must find nothing gets little time.
gives() {
    write_sides
    run storeproof check --timeout "$([[ $1 == *3* ]] && echo 0.5 || echo 20)" before.ll after.ll
    [[ $1 == *$status* ]] || {
        printf 'exit status %s, and not one of %s:\n%s\n' "$status" "$1" "$output"
        cat after.ll
        return 1
    }
}

never_proved() { gives 13; }
never_refuted() { gives 03; }
