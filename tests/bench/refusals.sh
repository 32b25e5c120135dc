#!/usr/bin/env bash
# Gives bad input to each command that reads a program, under a 4 GB cap. Each must exit with 2 and
# name the file. Prints the processor time of the slowest command for each input.
set -euo pipefail

root=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

repeat() { (set +o pipefail && yes "$2" | head -n "$1"); }

for kind in ssa ll bc mach; do
    : >"empty.$kind"
    head -c 100000 "$STOREPROOF" >"binary.$kind"
    truncate -s 20G "huge.$kind"
done
head -c -12 "$root/seeds/both-arms.ssa" >cut.ssa
head -c -12 "$root/seeds/machine/push.mach" >cut.mach
"$STOREPROOF" gen --seed 1 --count 1 --emit llvm >whole
sed '/^  ret/,$d' whole >cut.ll
llvm-as-22 whole -o whole.bitcode
head -c 600 whole.bitcode >cut.bc
{ printf 'ssa 1\nfunc @f(%%p: ' && repeat 5000000 '{' | tr -d '\n'; } >deep.ssa
{ printf '@g = global ' && repeat 5000000 '{' | tr -d '\n'; } >deep.ll
seq 300000 | awk '{ print "%t" $1 " = type { %t" $1 + 1 " }" }' >chain.ll
echo '@g = global <1000000000 x i8> splat (i8 1)' >wide.ll
printf 'ssa 1\nfunc @f(%%x: i65537) {\n  return\n}\n' >wide.ssa
{ echo 'define void @f(ptr %p) {' && repeat 1000001 '  store i8 0, ptr %p'; } >long.ll
{ printf 'ssa 1\nfunc @f(%%p: ptr) {\n' && repeat 1000001 '  store %p, i8 0'; } >long.ssa

ulimit -v 4000000
TIMEFORMAT='%U %S'
status=0
for file in *.ssa *.ll *.bc *.mach /dev/zero; do
    for command in check 'check --target core' opt run 'reduce --target core -o out'; do
        code=0
        # shellcheck disable=SC2086 # the command is several words
        { time "$STOREPROOF" $command "$file" >said 2>&1 || code=$?; } 2>>seconds
        ((code == 2)) && grep -qF "$file:" said && continue
        echo "$command $file exits with $code: $(head -n 1 said)"
        status=1
    done
    awk -v file="$file" '$1 + $2 > most { most = $1 + $2 } END { printf "%-12s %.2f s\n", file, most }' seconds
    rm seconds
done
exit $status
