#!/usr/bin/env bats
# asneeded env and asneeded run.
# shellcheck disable=SC2016
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    export LINE="${ORDINARY[*]} $AS_NEEDED -o out"
}

# bats test_tags=tools
@test "a compiler is reached by its own name, by CC and by an absolute CC" {
    script toolchain/mycc 'exec /usr/bin/clang "$@"'
    for CC in clang /usr/bin/clang 'ccache clang -O1' "$PWD/toolchain/mycc"; do
        export CC
        asneeded run -- sh -c '$CC $LINE'
        lacks out libidle
    done
    unset CC
    asneeded run clang-16 "${ORDINARY[@]}" "$AS_NEEDED" -o out
    lacks out libidle
}

@test "CC does not come to mention the shims if PATH leads to the same compiler" {
    equal "$(CC='/usr/bin/gcc -O1' asneeded run printenv CC)" 'gcc -O1'
}

@test "a recorded shim still works after the command, whatever PATH is then" {
    script toolchain/clang 'echo mine >&2; exec /usr/bin/clang "$@"'
    shim=$(CC=$PWD/toolchain/clang asneeded run printenv CC)
    run -0 env PATH=/usr/bin "$shim" "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$output" mine
    lacks out libidle
    equal "$(CC=$PWD/toolchain/clang asneeded run clang -dumpversion 2>&1)" "$(clang -dumpversion)"
}

@test "using the shims twice changes nothing" {
    script 'my tools/cc' 'exec clang "$@"'
    export CC="$PWD/my tools/cc" CXX=/usr/bin/g++ CC_FOR_BUILD=gcc
    once=$(asneeded run env | grep -vE '^(_|ASNEEDED_RUN)=' | sort)
    equal "$(asneeded run asneeded run env | grep -vE '^(_|ASNEEDED_RUN)=' | sort)" "$once"
    equal "$(eval "$(asneeded env)" && eval "$(asneeded env)" && env | grep -vE '^(_|ASNEEDED_RUN)=' | sort)" "$once"
}

@test "a compiler's neighbours are found beside its shim" {
    script toolchain/my-linux-gcc 'exec gcc "$@"'
    for tool in gcc-ar strip llvm-ar-9; do script "toolchain/my-linux-$tool" "echo $tool"; done
    dir=$(dirname "$(CC=$PWD/toolchain/my-linux-gcc asneeded run printenv CC)")
    for tool in gcc-ar strip llvm-ar-9; do equal "$("$dir/my-linux-$tool")" $tool; done
}

# bats test_tags=tools
@test "in a cross build, the target's rules do not judge the build machine's programs" {
    rules 'deny libc'
    calls >main.c
    export CC=aarch64-linux-gnu-gcc
    run -1 asneeded run sh -c '$CC main.c'
    asneeded run gcc main.c
    export CC='clang --target=aarch64-linux-gnu' CC_FOR_BUILD=clang
    run -1 asneeded run sh -c '$CC main.c'
    asneeded run sh -c '$CC_FOR_BUILD main.c'
    export CC=clang
    run -1 asneeded run sh -c '$CC_FOR_BUILD main.c'
}

@test "run works with no HOME, and passes on the command's status" {
    env -u HOME -u XDG_CACHE_HOME asneeded run sh -c 'clang $LINE'
    lacks out libidle
    run -7 asneeded run sh -c 'exit 7'
    run -127 asneeded run no-such-command
    run -2 asneeded run --dir /dev/null/x true
}

# bats test_tags=tools
@test "ccache behind the wrapper still gets hits" {
    export CCACHE_DIR=$PWD/ccache
    calls >main.c
    for _ in 1 2; do asneeded ccache gcc -flto=thin -c main.c; done
    ccache --print-stats | grep -qP '^direct_cache_hit\t1$'
}

# bats test_tags=tools
@test "ccache's own masquerade causes no loop, before or after ours" {
    export CCACHE_DIR=$PWD/ccache
    calls >main.c
    mkdir ours theirs
    ln -s "$BUILD/bin/asneeded" ours/clang
    ln -s "$(type -P ccache)" theirs/clang
    for order in "$PWD/ours:$PWD/theirs" "$PWD/theirs:$PWD/ours"; do
        PATH=$order:$PATH timeout 30 clang -flto=4 -c main.c -o empty.o
        PATH=$order:$PATH ASNEEDED_LOG=log timeout 30 clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
        lacks out libidle
    done
    equal "$(wc -l <log)" 2
    PATH=$PWD/theirs:$PATH timeout 30 asneeded run sh -c 'clang $LINE'
    lacks out libidle
}

# bats test_tags=tools
@test "distcc behind the wrapper compiles on a server" {
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    # As root, distccd changes user and then needs a directory that anyone may use.
    TMPDIR=/tmp distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 1 \
        --enable-tcp-insecure --log-stderr --log-level info --lifetime 120 2>server.log >&2 3>&- &
    SERVER=$!
    until grep -q 'daemon started' server.log; do
        kill -0 $SERVER
        sleep 0.1
    done
    calls used >main.c
    DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 asneeded distcc gcc -flto=thin -c main.c
    gcc "${ORDINARY[@]}" -o out
    equal "$(./out)" used
    kill $SERVER
    wait $SERVER || true
    grep -q COMPILE_OK server.log
}

teardown() { [[ ! ${SERVER:-} ]] || kill "$SERVER" 2>/dev/null || true; }

# bats test_tags=tools
@test "mpicc works as the real tool, and under the shims its link is judged once" {
    rules 'warn deny libused'
    MPICH_CC=clang run -0 asneeded run asneeded mpicc.mpich "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(grep -c warning <<<"$output")" 1
    lacks out libidle
    equal "$(./out)" used
}

# bats test_tags=tools
@test "nvcc is handed no linker or LTO flag, and its output is judged" {
    command -v nvcc || skip 'nvcc is not installed'
    rules 'as-needed always' 'pin libidle' 'add-rpath libused' 'lto translate'
    script spy/nvcc "echo \"\$*\" >>'$PWD/calls'; exec '$(command -v nvcc)' \"\$@\""
    echo 'int main() { return 0; }' >main.cu
    run ! nvcc -flto=auto -c main.cu
    asneeded spy/nvcc -flto=auto -c main.cu
    asneeded spy/nvcc main.o -L. -lused -lidle -Xlinker --as-needed -o out
    ./out
    run ! grep -E -e '-Wl,|lto' calls
    rules 'deny libc'
    run -1 asneeded nvcc main.o -o out
}
