# without_cuda PROGRAM [ARGUMENT...]: the loader's cache might lead to this machine's own CUDA.
without_cuda() { /lib64/ld-linux-x86-64.so.2 --inhibit-cache "$@"; }

# Builds tests/fixtures/defer-launcher against the libcudart in $CUDA, and installs it in $1/usr.

launcher_by_libtool() {
    if [[ ! -d source ]]; then
        cp -r "$FIXTURES/defer-launcher" source
        autoreconf -i source &>/dev/null
    fi
    mkdir "$1"
    (cd "$1" && ../source/configure -q --prefix="$PWD/usr" "${@:2}" && make install >make.log 2>&1)
}

# launcher_runs DIR [ARGUMENT]
launcher_runs() { without_cuda "$PWD/$1/usr/bin/proxy" "${@:2}"; }
