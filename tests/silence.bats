#!/usr/bin/env bats
# A link is judged whatever its line looks like, and what cannot be done is said.
load helpers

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

@test "add-rpath on a stubs directory, and a strip that is undone, say so" {
    library stubs/libcuda.so "$(says used)"
    rules 'add-rpath libcuda'
    run -0 asneeded clang main.o -Lstubs -lcuda -o out
    has 'warning: out: "add-rpath" at asneeded.rules:1 adds nothing' stubs
    equal "$(run_path out)" ''
    rules 'strip -lused'
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    has warning 'undone: remove -lused' '"strip" at asneeded.rules:1'
    rules 'strip -lidle'
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    equal "$output" ''
}

@test "pin and drop reach a library that the compiler adds" {
    printf 'print *, 1\nend\n' >main.f90
    gfortran "$LATE" main.f90 -o control
    lacks control libquadmath
    rules 'pin libquadmath libidle'
    run -0 asneeded gfortran "$LATE" main.f90 -o out
    equal "$output" ''
    needs out libquadmath
    ./out
    rules 'drop libstdc++'
    asneeded clang++ "${ORDINARY[@]}" -o out
    equal "$(needed out)" 'libused.so libidle.so libm.so.6 libgcc_s.so.1 libc.so.6'
}

@test "pin reaches a library that a linker script has under AS_NEEDED, or says that it does not" {
    echo 'GROUP ( libused.so AS_NEEDED ( libidle.so ) )' >libboth.so
    for linker in "${LINKERS[@]}"; do
        rules ''
        asneeded clang -fuse-ld="$linker" main.o -L. -lboth -o out
        lacks out libidle
        rules 'pin libidle'
        run -0 asneeded clang -fuse-ld="$linker" main.o -L. -lboth -o out
        if [[ $linker == mold ]]; then has 'names libidle.so, but the linker leaves it out'; else needs out libidle; fi
    done
}

@test "a link is judged although all of its inputs are the compiler's" {
    script mpicc 'exec clang "$@" -L. -lused'
    rules 'deny libused'
    run -1 asneeded ./mpicc -shared -o out.so
    [[ ! -e out.so ]]
}

@test "deferring is not advised for a library that the compiler's own constructor calls" {
    rules 'deny libcudart'
    for name in cudaFree __cudaRegisterFatBinary; do
        library libcudart.so "$(says $name)"
        object kernel.o "$(calls $name)"
        run -1 asneeded clang kernel.o -L. -lcudart -o out
        if [[ $name == cudaFree ]]; then has 'can be deferred'; else has_no deferred; fi
    done
}

@test "a drop that an unreadable library blocks, and a rule on a line that is not understood, say so" {
    library gone/libgone.so "$(says gone)"
    library libused.so "$(says used)" -Lgone -lgone
    rules 'drop libidle'
    run -0 asneeded clang -shared "${ORDINARY[@]}" -o out
    has 'warning: out: "drop" names libidle.so, but it stays' libgone.so
    run -0 asneeded clang -shared -L. -lidle -o out -- main.o
    has 'the rule at asneeded.rules:1 is not applied'
    needs out libidle
    ASNEEDED_LOG=$PWD/log asneeded clang -shared -L. -lidle -o out -- main.o
    needs out libidle
}

@test "a rule knows a library by its name on the line" {
    library libpng16.so.16 "$(says used)"
    ln -s libpng16.so.16 libpng.so
    rules 'deny -lpng'
    asneeded clang main.o libpng16.so.16 -o out
    run -1 asneeded clang main.o -L. -lpng -o out
    rules 'require -lpng'
    asneeded clang main.o -L. -lpng -o out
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
        run -0 asneeded clang "${ORDINARY[@]}" "$LATE" -o $probe
        equal "$output" ''
        needs $probe libidle
    done
    for real in objs/nginx ztest meson-private/dist-build/app go-build456/b001/exe/a.out; do
        mkdir -p "$(dirname $real)"
        run -1 asneeded clang "${ORDINARY[@]}" -o $real
    done
}

@test "drop-rpath takes entries out however they are written, and says when it cannot" {
    rules 'drop-rpath */stubs'
    for linker in "${LINKERS[@]}"; do
        for spelling in -Wl,-rpath,/a:/x/stubs:/b '-Wl,-rpath=/a -Wl,-rpath -Wl,/x/stubs -Wl,-R/b' \
            '-Xlinker -rpath -Xlinker /a:/b:/x/stubs' '-rpath /x/stubs:/a:/b'; do
            read -ra flags <<<"$spelling"
            run -0 asneeded clang -fuse-ld="$linker" main.o -L. -lused "${flags[@]}" -o out
            equal "$output$(run_path out)" /a:/b
        done
    done
    script mpicc 'exec clang "$@" -Wl,-rpath,/x/stubs'
    run -0 asneeded ./mpicc main.o -L. -lused -o out
    has warning 'names /x/stubs, but it is still in the run path'
}

@test "a failed link is told of an older copy that an earlier -L picked" {
    library old/libused.so "$(says other)"
    rules 'deny libcuda'
    for linker in "${LINKERS[@]}"; do
        run -1 asneeded clang -fuse-ld="$linker" -Lold "${ORDINARY[@]}" -o out
        has 'note: main.o uses used, which ./libused.so defines; but an earlier -L gives old/libused.so'
    done
    object bad.o "$(calls absent)"
    run -1 asneeded clang bad.o -Lold "${ORDINARY[@]:1}" -o out
    has_no asneeded:
}

@test "a failed link is told of an underlinked library that has lost its support" {
    library libleaning.so 'void idle(void); void leaning(void) { idle(); }'
    library libused.so "$(says used)" -lidle "-Wl,-rpath,$PWD"
    object both.o "$(calls used leaning)"
    rules 'deny libcuda'
    asneeded clang both.o -L. -lused -lleaning -o out
    library libused.so "$(says used)"
    run -1 asneeded clang both.o -L. -lused -lleaning -o out
    has 'note: libleaning.so is underlinked: it uses idle without needing ./libidle.so'
}

@test "deny names the object that pulled a member in" {
    object gpu.o 'void used(void); void gpu(void) { used(); }'
    ar rcs libmpl.a gpu.o
    object proxy.o "$(calls gpu)"
    rules 'deny libused'
    run -1 asneeded clang proxy.o libmpl.a -L. -lused -o out
    has 'libmpl.a(gpu.o) uses used, and proxy.o brings it in for gpu'
}

@test "the linker is known by asking it" {
    mkdir lld
    ln -s "$(command -v ld.lld)" lld/ld
    object bitcode.o "$(says used)" -flto
    run -1 asneeded gcc -shared main.o bitcode.o -o out
    asneeded gcc -Blld main.o bitcode.o -o out
    equal "$(./out)" used
    script rhel/ld '[[ $* != *--version* ]] || { echo "GNU ld version 2.30-123.el8"; exit; }; exec ld.bfd "$@"'
    run -1 gcc -Brhel "${ORDINARY[@]}" -Wl,--thinlto-jobs=2 -o out
    asneeded gcc -Brhel "${ORDINARY[@]}" -Wl,--thinlto-jobs=2 -o out
}

@test "libraries are found in the directories that a compiler's script or specs add" {
    ordinary
    mkdir 'mpi lib'
    mv lib*.so 'mpi lib'
    script mpicc "exec clang \"\$@\" '-L$PWD/mpi lib' -lused"
    rules 'as-needed always' 'deny libcuda*'
    run -0 asneeded ./mpicc main.o -lidle -o out
    equal "$output" ''
    lacks out libidle
    library 'mpi lib/libcudart.so' "$(says gpu)"
    library 'mpi lib/libused.so' "$(says used)" '-Lmpi lib' -lcudart
    run -1 asneeded ./mpicc main.o -o out
    has 'out -> libused.so -> libcudart.so'
    ASNEEDED_LOG=$PWD/log asneeded musl-gcc -shared main.o -lm -o out
    equal "$(jq -r '.libraries[].name' log)" libc.so
}

@test "deny judges the copy that a compiler's script links, although the system has a namesake" {
    library opt/libcudart.so "$(says gpu)"
    library opt/libz.so.1 "$(says used)" -Lopt -lcudart
    ln -s libz.so.1 opt/libz.so
    script mpicc "exec clang \"\$@\" -L$PWD/opt -lz -Wl,-rpath-link,$PWD/opt"
    rules 'deny libcuda*'
    run -1 asneeded ./mpicc main.o -o out
    has 'out -> libz.so.1 -> libcudart.so'
}

@test "add-rpath says so if the compiler supplies the library, and the loader will not find it" {
    library opt/libmpi.so "$(says used)"
    script mpicc "exec clang \"\$@\" -L$PWD/opt -lmpi -lz"
    rules 'add-rpath libmpi libz' 'deny libcuda*'
    run -0 asneeded ./mpicc main.o -o out
    has '"add-rpath" at asneeded.rules:1 adds nothing for libmpi.so' "$PWD/opt"
    has_no libz
    run -0 asneeded ./mpicc main.o "-Wl,-rpath,$PWD/opt" -o out
    equal "$output" ''
    ./out
}

@test "a link that fails gets no note about an undefined name that its line allows" {
    library libunder.so 'void idle(void); void under(void) { idle(); }'
    library old/libused.so 'int old;'
    object again.o "$(calls used)"
    rules 'deny libcuda*'
    run -1 asneeded clang -shared main.o again.o -Lold -L. -lused -lunder -o out
    has_no note:
    run -1 asneeded clang main.o again.o -L. -lused -lunder -Wl,--allow-shlib-undefined -o out
    has_no note:
    run -1 asneeded clang main.o -L. -lused -lunder -o out
    has 'note: libunder.so is underlinked'
    for flag in -Wl,-z,defs -Wl,--no-undefined; do
        run -1 asneeded clang -shared main.o -Lold -L. -lused $flag -o out
        has 'note: main.o uses used' 'an earlier -L'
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
    run -0 asneeded ./nvcc -optf objects
    has 'no rule has been applied'
}

@test "an output that cannot be read keeps its libraries, and says so" {
    # GNU ld then leaves out even the DT_NULL that ends the dynamic array.
    run -0 asneeded clang "${ORDINARY[@]}" -Wl,--spare-dynamic-tags=0 "$LATE" -o out
    has 'warning: out: no library is dropped: out is damaged'
    needs out libidle
}

@test "drop-rpath does not wake an LD_RUN_PATH that the line overrides" {
    export LD_RUN_PATH=/asleep
    line=(main.o -L. -lused "-Wl,-rpath,/x/stubs" -o out)
    clang "${line[@]}"
    equal "$(run_path out)" /x/stubs
    rules 'drop-rpath */stubs'
    asneeded clang "${line[@]}"
    equal "$(run_path out)" ''
    asneeded clang main.o -L. -lused -o out
    equal "$(run_path out)" /asleep
}
