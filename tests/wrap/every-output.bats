#!/usr/bin/env bats
# Whatever a link writes is judged, or the wrapper says that it is not.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "a dynamic output is judged although its line says -static" {
    line=(-shared -static main.o -L. "-Wl,-Bdynamic" -lused -o out)
    clang "${line[@]}"
    needs out libused
    rules 'deny libused'
    run -1 asneeded clang "${line[@]}"
    [[ ! -e out ]]
}

@test "an output that cannot be known gets a warning, if a rule could have failed it" {
    run -0 asneeded clang @<(echo "${ORDINARY[*]}" -o out)
    equal "$output" ''
    rules 'deny libused'
    run -0 asneeded clang @<(echo "${ORDINARY[*]}" -o out)
    has warning 'no rule has been applied'
    needs out libused
    run -0 asneeded clang "${ORDINARY[@]}" -o /dev/null
    equal "$output" ''
}

@test "a link under a watched call is judged, unless it is that call's own" {
    rules 'deny libidle'
    printf 'all:\n\tasneeded clang %s -o made\n' "${ORDINARY[*]}" >Makefile
    run -2 asneeded make all
    has '[denied'
    [[ ! -e made ]]
    script outer 'exec asneeded clang "$@"'
    ASNEEDED_LOG=$PWD/log run -1 asneeded ./outer "${ORDINARY[@]}" -o out
    equal "$(grep -c denied <<<"$output") $(wc -l <log)" '1 1'
}

# bats test_tags=long
@test "an output that cannot be judged for want of memory is deleted, and no file is called damaged" {
    [[ ! ${ASNEEDED_SANITIZED:-} ]] || skip 'the sanitizers need more address space than the limit'
    python3 -c 'for n in range(150000): print(".globl s{0}_{1}\ns{0}_{1}: ret".format(n, "x" * 100))' | as -o big.o
    ld -shared -z noexecstack big.o -soname libbig.so -o libbig.so
    library libused.so "$(says used)" -lbig
    rules 'deny libbig'
    # The limit is the wrapper's alone.
    script unlimited 'ulimit -S -v unlimited; exec gcc "$@"'
    for limit in 12 16 20 24; do
        run -2 bash -c "ulimit -S -v $((limit * 1024)); asneeded ./unlimited -shared main.o -L. -lused -o out"
        has 'out of memory' deleted
        has_no damaged
        [[ ! -e out ]]
    done
}

@test "a link is judged although all of its inputs are the compiler's" {
    script mpicc 'exec clang "$@" -L. -lused'
    rules 'deny libused'
    run -1 asneeded ./mpicc -shared -o out.so
    [[ ! -e out.so ]]
}

@test "the log and the verbose lines name the rules file, or say that there is none" {
    export ASNEEDED_LOG=$PWD/log ASNEEDED_VERBOSE=1
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    equal "$output" 'asneeded: out: there is no rules file'
    rules 'keep libidle'
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    equal "$output" "asneeded: out: the rules are in $PWD/asneeded.rules"
    equal "$(jq -r .rules log | xargs)" "null $PWD/asneeded.rules"
}

@test "hand-written probes are known, the rules can name more, and meson dist builds real outputs" {
    rules 'probe try-*' 'deny libused'
    for probe in CMakeFiles/hdf5/compiler_has_h5_c objs/autotest ffconf.AbCdEfGh/test ztest1234 try-1 \
        config-temp/qemu-conf.exe go-link-123/a.out go-build456/b001/_cgo_.o \
        meson-private/dist-build/meson-private/sanitycheckc.exe; do
        mkdir -p "$(dirname $probe)"
        run -0 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o $probe
        equal "$output" ''
        needs $probe libidle
    done
    for real in objs/nginx ztest meson-private/dist-build/app go-build456/b001/exe/a.out; do
        mkdir -p "$(dirname $real)"
        run -1 asneeded clang "${ORDINARY[@]}" -o $real
    done
}

@test "a link whose objects are all in nvcc's options file is judged" {
    script nvcc "exec clang \"@\$2\" \"\${@:3}\""
    echo "${ORDINARY[@]}" >objects
    rules 'deny libused'
    for option in --options-file -optf; do
        run -1 asneeded ./nvcc $option objects -o out
        has 'out needs libused.so'
    done
    echo "${ORDINARY[@]}" -o out >objects
    run -1 asneeded ./nvcc -optf objects
    has 'out needs libused.so'
}

@test "an output that cannot be read keeps its libraries, and says so" {
    # GNU ld then leaves out even the DT_NULL that ends the dynamic array.
    run -0 asneeded clang "${ORDINARY[@]}" -Wl,--spare-dynamic-tags=0 "$AS_NEEDED" -o out
    has 'warning: out: no library is dropped: out is damaged'
    needs out libidle
}
