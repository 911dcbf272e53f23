# Makes and enters new Debian systems. The script that reads this sets `repository` and `folder`.
# shellcheck shell=sh disable=SC2154

step() { printf '\n== %s (%s)\n' "$1" "$(date +%T)"; }

# inside SYSTEM USER SCRIPT [ARGUMENTS]. The mounts are in a namespace of their own, so they end with the script.
inside() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount sh -ec '
        root=$1 user=$2 script=$3
        shift 3
        mount --bind "$root" "$root"
        mount -t proc proc "$root/proc"
        mount --rbind /dev "$root/dev"
        mount --rbind /sys "$root/sys"
        exec chroot "$root" env -i LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive /usr/sbin/runuser -u "$user" -- \
            env PATH=/usr/local/bin:/usr/bin:/usr/sbin sh -ec "cd; $script" sh "$@"' sh "$@" </dev/null
}

# new_system SYSTEM SUITE
new_system() {
    if [ ! -e "$folder/$2/etc/os-release" ] || [ -e "$folder/$2/debootstrap" ]; then
        debootstrap --variant=minbase "$2" "$folder/$2" >"$folder/debootstrap.log"
    fi
    rm -rf --one-file-system -- "$1"
    cp -a -- "$folder/$2" "$1"
    cp /etc/hosts /etc/resolv.conf "$1/etc"
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d" # packages start no services
    chmod +x "$1/usr/sbin/policy-rc.d"
    cp -- "$repository"/tests/packaging/*.sh "$1/srv"
    inside "$1" root 'useradd -m builder; useradd -m user; apt-get update -qq'
}
