# shellcheck shell=bash disable=SC2154 # `storeproof completion bash` puts the tables ahead of this

# Offers what the word of a usage line, such as DIR or a|b, stands for.
_storeproof_offer() {
    local kind=$1 word=$2 choices='' lead=''
    case $kind:$word in
    LIST:*)
        lead=${word%"${word##*,}"}
        choices="all $_storeproof_llvm_passes"
        ;;
    T:core:* | *PASS*:*)
        [[ $word != *[:,]* ]] || lead=${word%"${word##*[:,]}"}
        choices=$("${COMP_WORDS[0]}" passes 2>/dev/null | cut -d' ' -f1)
        ;;
    T:llvm:*)
        lead=${word%"${word##*[:,]}"}
        choices=$_storeproof_llvm_passes
        ;;
    HARMS:*)
        lead=${word%"${word##*,}"}
        choices=$_storeproof_harms
        ;;
    T:*) choices=$_storeproof_targets ;;
    [a-z]*:*) choices=${kind//|/ } ;;
    DIR* | FINDING*)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$word")
        return
        ;;
    N:* | SECONDS:* | MIB:* | PERCENT:* | NAME:* | :*) return ;;
    *)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        return
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "$lead" -W "$choices" -- "${word#"$lead"}")
    [[ ${COMPREPLY[*]} != *: ]] || compopt -o nospace 2>/dev/null
    # Bash replaces only what follows the last colon.
    [[ $word != *:* || $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%:*}":}")
}

_storeproof() {
    local words=() word command=storeproof kind='' operands=0 i
    COMPREPLY=()
    # Bash has split the words at each colon and equals sign.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i > 1)) && [[ $word == [:=] || ${COMP_WORDS[i - 1]} == [:=] ]]; then
            words[-1]+=$word
        else
            words+=("$word")
        fi
    done
    for word in "${words[@]:0:${#words[@]}-1}"; do
        if [[ $kind ]]; then
            kind=
        elif [[ $word == -?* ]]; then
            kind=${_storeproof_values["$command $word"]-${_storeproof_values["storeproof $word"]-}}
        elif [[ $command == storeproof ]]; then
            command=$word
        else
            operands=$((operands + 1))
        fi
    done
    word=${words[-1]}
    if [[ $kind ]]; then
        _storeproof_offer "$kind" "$word"
    elif [[ $word == --*=* ]]; then
        _storeproof_offer "${_storeproof_values["$command ${word%%=*}"]-}" "${word#*=}"
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${_storeproof_options[$command]-}" -- "$word")
    else
        kind=${_storeproof_operands[$command]-}
        [[ $operands == 0 || $kind != [a-z]* ]] || kind=FILE
        _storeproof_offer "$kind" "$word"
    fi
}

complete -F _storeproof storeproof
