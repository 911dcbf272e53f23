# shellcheck shell=bash source=/dev/null
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
. "$HEDDLE_SHELL/libexec/heddle/shell/enter.sh"
