# Follows a page of the manual. Load it after common.bash.
#
# In a `console` block, a line that starts with `$ ` is a command, and may go on after a backslash.
# The lines under it must be in its output, in that order, with any number standing for any other.
# `…` stands for any text. A command must exit with 0, unless it ends in `# exit N`.

# Prints the page's blocks of this kind, or only the nth.
guide_block() {
    awk -v fence="\`\`\`$2" -v wanted="${3:-0}" '
        /^```/ { inside = $0 == fence && (++seen == wanted || !wanted); next }
        inside' "$ROOT/$1"
}

without_numbers() {
    sed -E 's/[0-9]+(\.[0-9]+)?/N/g; s/ +/ /g; s/^ //'
}

follow_guide() {
    local line rest='' status expected part commands=0
    while IFS= read -r line <&4; do
        while [[ $line == '$ '*\\ ]] && IFS= read -r part <&4; do line=${line%\\}$part; done
        if [[ $line == '$ '* ]]; then
            expected=0 status=0 commands=$((commands + 1))
            [[ $line != *'# exit '* ]] || expected=${line##*# exit }
            eval "${line#'$ '}" >"$BATS_TEST_TMPDIR/.said" 2>&1 </dev/null || status=$?
            echo "$line" && cat "$BATS_TEST_TMPDIR/.said"
            ((status == expected)) || { echo "it exits with $status" && return 1; }
            rest=$(without_numbers <"$BATS_TEST_TMPDIR/.said")
            continue
        fi
        while IFS= read -r part; do
            [[ $rest == *"$part"* ]] || { echo "it does not print: $line" && return 1; }
            rest=${rest#*"$part"}
        done < <(without_numbers <<<"${line//…/$'\n'}")
    done 4< <(guide_block "$1" console "${2:-0}")
    ((commands))
}
