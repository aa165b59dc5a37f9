# shellcheck shell=bash
# Sourced by the scripts that set up a fresh Debian machine.

# shellcheck disable=SC2034
BUILD_PACKAGES=(gcc libc6-dev make pkg-config libelf-dev libpcre2-dev libjson-c-dev)

# Says which of the named Debian packages are missing, and installs them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed. These are needed: $*"
        return
    fi
    local package present missing=() as_root=()
    # A name that a package provides counts too: Debian 12's binutils provides binutils-gold.
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' | sed -n 's/^installed//p' | tr ',\n' ' ')
    for package; do
        [[ "$present ${missing[*]} " == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt-get: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
