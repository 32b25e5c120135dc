# Usage: zsh -f complete.zsh FOLDER
# Types each line of standard input, up to its `|`, after `storeproof` in an interactive zsh that has
# the folder's completions. Presses Tab, and prints the command line that results.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1:A} \$fpath); autoload -Uz compinit; compinit -u -D; bindkey -e"
zpty -w shell 'show() { print -r -- $BUFFER >>typed; BUFFER= }; zle -N show; bindkey ^T show'
while IFS='|' read -r typed rest; do
  zpty -w -n shell "storeproof $typed"$'\t\C-t'
done
zpty -w shell exit
zpty -r shell >/dev/null
cat typed
