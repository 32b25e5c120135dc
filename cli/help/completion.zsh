# Offers what the word of a usage line, such as DIR or a|b, stands for. `_arguments` puts options of
# its own ahead of that word.
_storeproof_offer() {
  local kind=$argv[-1]
  if [[ $kind == T ]] && compset -P 'llvm:'; then
    compset -P '*,'
    compadd -qS, -a llvm_passes
  elif [[ $kind == LIST ]]; then
    compset -P '*,'
    compadd -qS, -- all $llvm_passes
  elif [[ $kind == *PASS* ]] || { [[ $kind == T ]] && compset -P 'core:' }; then
    compset -P '*,'
    compadd -qS, -- ${${(f)"$(_call_program passes ${(q)program} passes)"}%% *}
  elif [[ $kind == HARMS ]]; then
    compset -P '*,'
    compadd -qS, -a harms
  else
    case $kind in
      T) compadd -S '' -- ${(M)targets:#*:}; compadd -- ${targets:#*:} ;;
      [[:lower:]]*) compadd -- ${(s:|:)kind} ;;
      DIR*|FINDING*) _files -/ ;;
      N|SECONDS|MIB|PERCENT|NAME) _message $kind ;;
      *) _files ;;
    esac
  fi
}

_storeproof() {
  local curcontext=$curcontext program=$words[1] state state_descr line
  local -a specs subcommands targets llvm_passes harms
  local -A opt_args
  _storeproof_tables storeproof
  _arguments -C $specs '(-)1:command:->command' '(-)*::argument:->argument' && return
  case $state in
    command) _describe command subcommands ;;
    argument) _storeproof_tables $words[1] && _arguments $specs ;;
  esac
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _storeproof "$@"
else
  compdef _storeproof storeproof
fi
