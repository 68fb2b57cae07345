# Usage: zsh -f complete.zsh FUNCTION_DIRECTORY LINE. Prints LINE as it stands after a Tab.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e"
zpty -w shell 'show() { print -r -- $BUFFER >line; print fin""ished }; zle -N show; bindkey "^T" show'
zpty -w shell 'PS1=rea""dy'
zpty -r shell output '*ready*'
zpty -n -w shell "$2"$'\t\C-t'
zpty -r shell output '*finished*'
zpty -d shell
cat line
