#!/usr/bin/env bash
# Plants code that Clang 22's memcpyopt miscompiles in the functions of real projects, builds them
# with `storeproof cc -O2`, and counts the functions that are refuted with the harm `value`.
#
# SOURCES names folders of C or C++ files that compile with CFLAGS alone. The code goes into one in
# EVERY of their functions (by default each), at each of the PLACES in turn:
#   start      first in the function, on a pointer that a global of its own holds
#   return     just before its last return, on the same pointer
#   parameter  first in the function, on its first pointer parameter. That wipes what the function
#              goes on to use, so that some are never defined. It has no goal
# It fails if under 99% are refuted at the start. RESULTS names a folder in which to keep the files.
set -euo pipefail

[[ -n ${SOURCES:-} ]] || { echo "skipped: SOURCES names no folder" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work=${RESULTS:-$scratch}
read -ra flags <<<"${CFLAGS:-} -w"
export STOREPROOF_OUT=$scratch/out XDG_CACHE_HOME=$scratch/cache

# list_functions FILE: for each that the file defines outside macros and templates, its name, its
# offsets, and its first pointer parameter.
list_functions() {
    clang-22 "${flags[@]}" -fsyntax-only -Xclang -ast-dump=json "$1" | jq --compact-output '
        def own: .offset and (.includedFrom | not);
        def declared: .inner[]? | ., (select(.kind | test("^(Namespace|LinkageSpec|CXXRecord)")) | declared);
        declared | select(.kind == "FunctionDecl" or .kind == "CXXMethodDecl")
        | select(.constexpr or .isImplicit or .explicitlyDefaulted | not)
        | (.inner[]? | select(.kind == "CompoundStmt" and (.range.begin | own) and (.range.end | own))) as $body
        | {name: .mangledName, start: ($body.range.begin.offset + 1),
           parameter: (first(.inner[] | select(.kind == "ParmVarDecl" and (.type.qualType | endswith("*"))) | .name) // null),
           last: (if .type.qualType | startswith("void (") then null
                  else [$body | .. | objects | select(.kind == "ReturnStmt") | .range.begin | select(own) | .offset] | max end),
           end: $body.range.end.offset}'
}

# plant FILE PLACE: prints the file with the code in each function of $scratch/chosen.
plant() {
    local done=0 offset code
    jq --raw-output '"extern char *planted\(.start);"' "$scratch/chosen"
    echo 'static inline __attribute__((always_inline)) int plant(char *w) {'
    echo '    __builtin_memset(w, 0, 24); __builtin_memmove(w, w + 1, 24); return 0; }'
    echo '#line 1'
    while read -r offset code; do
        head -c "$offset" "$1" | tail -c "+$((done + 1))"
        printf ' %s ' "$code"
        done=$offset
    done < <(jq --raw-output --arg place "$2" '
        if $place == "start" then "\(.start) plant(planted\(.start));"
        elif $place == "parameter" then "\(.start) plant((char *)\(.parameter));"
        elif .last then "\(.last) if (plant(planted\(.start))) {} else"
        else "\(.end) plant(planted\(.start));" end' "$scratch/chosen" | sort -n)
    tail -c "+$((done + 1))" "$1"
}

# judge FILE: a line for each chosen function, from the records in $scratch/records.
judge() {
    jq --raw-output --arg file "$1" --slurpfile records "$scratch/records" '
        .name as $name | [$records[] | select(.function == $name and .changed and .pass == "memcpyopt")]
        | if any(.counterexample.harm == "value") then "refuted"
          elif length == 0 then "unchanged"
          else "missed \($file) \($name): \(.[0].verdict), \(.[0].reason // "")" end' "$scratch/chosen"
}

for folder in $SOURCES; do
    for file in "$folder"/*.c "$folder"/*.cpp "$folder"/*.cc; do
        [[ ! -f $file ]] || list_functions "$file" | jq --compact-output --arg file "$file" '.file = $file'
    done
done | awk -v every="${EVERY:-1}" 'NR % every == 0' >"$scratch/functions"

status=0
for place in ${PLACES:-start return parameter}; do
    mkdir -p "$work/$place"
    while read -r file; do
        jq --compact-output --arg file "$file" --arg place "$place" \
            'select(.file == $file and ($place != "parameter" or .parameter))' "$scratch/functions" >"$scratch/chosen"
        copy=$work/$place/${file##*/}
        plant "$file" "$place" >"$copy"
        "$STOREPROOF" --json --keep-going cc -O2 "${flags[@]}" -I "${file%/*}" -c "$copy" -o "$scratch/object" \
            >"$scratch/records" 2>"$scratch/errors" || { cat "$scratch/errors" >&2 && exit 1; }
        judge "${file##*/}"
    done < <(jq --raw-output .file "$scratch/functions" | uniq) >"$work/$place/outcomes"
    awk -v place="$place" '
        { count[$1]++ } $1 == "missed"
        END {
            total = count["refuted"] + count["missed"]
            printf "%s: %d of %d refuted with the harm value; memcpyopt left %d more alone\n",
                place, count["refuted"], total, count["unchanged"]
            exit !total || (place == "start" && count["refuted"] < 0.99 * total)
        }' "$work/$place/outcomes" || status=1
done
exit "$status"
