# Makes the scratch folder `work`.
# shellcheck shell=sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS TEXT COMMAND...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$@" >"$work/output" 2>&1 || status=$?
    echo >>"$work/output" # grep finds no empty text in an empty file
    if [ "$status" -ne "$wanted" ] || ! grep -qF -- "$text" "$work/output"; then
        cat "$work/output"
        echo "failed: $* gave status $status; expected $wanted and: $text"
        exit 1
    fi
    echo "ok: $*"
}
