# zsh comes here by ZDOTDIR, goes on with the user's own files, and enters heddle before its first prompt.
if [[ -n ${HEDDLE_ZDOTDIR-} ]]; then ZDOTDIR=$HEDDLE_ZDOTDIR; else unset ZDOTDIR; fi
unset HEDDLE_ZDOTDIR
if [[ -f ${ZDOTDIR-$HOME}/.zshenv ]]; then . "${ZDOTDIR-$HOME}/.zshenv"; fi
_heddle_enter() {
    precmd_functions=(${precmd_functions:#_heddle_enter})
    . "$HEDDLE_SHELL/libexec/heddle/shell/enter.sh"
}
precmd_functions+=(_heddle_enter)
